//! Uploads become playable, can be sought in, and are refused if they are something else.

use anyhow::{Context, Result};
use reqwest::{Method, StatusCode};
use tacit_protocol::ProblemCode;
use tacit_protocol::stimulus::{Stimulus, StimulusKind};
use tacit_protocol::study::{Design, Step, StepKind, Study};
use tacit_tests::{Api, Server, drawn, refusal};

use crate::fixtures::picture;

#[tokio::test]
async fn an_avi_becomes_an_mp4_that_is_served_in_parts() -> Result<()> {
    let api = Server::shared()?.api();
    let study = api.create_study("Video").await?;
    let video =
        api.upload(&study, "clip.avi", drawn("clip.avi", "testsrc=s=160x90:d=1", &[])?).await?;
    let media = video.media.context("no media")?;
    assert_eq!((video.kind, media.width, media.height), (StimulusKind::Video, 160, 90));

    let nobody = Api::new(&api.url);
    let fetch = |range| nobody.raw(Method::GET, &media.url).header("range", range).send();
    let whole = nobody.raw(Method::GET, &media.url).send().await?;
    assert_eq!(whole.headers()["content-type"], "video/mp4");
    let whole = whole.bytes().await?;
    let part = fetch("bytes=4-7").await?;
    assert_eq!(part.status(), StatusCode::PARTIAL_CONTENT);
    assert_eq!(part.bytes().await?, "ftyp");
    assert_eq!(fetch("bytes=-10").await?.bytes().await?, whole[whole.len() - 10..]);
    assert_eq!(fetch("bytes=99999999-").await?.status(), StatusCode::RANGE_NOT_SATISFIABLE);
    Ok(())
}

#[tokio::test]
async fn a_file_that_is_no_video_is_refused_with_what_to_use() -> Result<()> {
    let api = Server::shared()?.api();
    let study = api.create_study("Text").await?;
    let problem = refusal(api.upload(&study, "notes.mp4", b"only some words".to_vec()).await)?;
    assert!(problem.code == ProblemCode::Invalid && problem.detail.contains("MP4"), "{problem:?}");
    assert!(refusal(api.upload(&study, "empty.mp4", Vec::new()).await)?.detail.contains("empty"));
    assert_eq!(api.list::<Stimulus>(&format!("/studies/{}/stimuli", study.summary.id)).await?, []);
    Ok(())
}

#[tokio::test]
async fn a_copy_of_a_study_keeps_its_stimuli_when_the_original_is_erased() -> Result<()> {
    let server = Server::shared()?;
    let api = server.api();
    let study = api.create_study("Original").await?;
    let shown = api.upload(&study, "red.png", picture("red")?).await?;
    let spare = api.upload(&study, "same.png", picture("red")?).await?;
    let design = |kind| Design { steps: vec![Step::new("shown", kind)], ..Design::default() };
    let as_video =
        api.open_study(&study, design(StepKind::Video { stimulus: shown.id, muted: true }));
    assert_eq!(refusal(as_video.await)?.errors[0].field, "design.steps.0.stimulus");
    let design = design(StepKind::Picture { stimulus: shown.id, duration_ms: 500 });
    api.open_study(&study, design.clone()).await?;
    assert_eq!(
        refusal(api.delete(&format!("/stimuli/{}", shown.id)).await)?.code,
        ProblemCode::Conflict
    );
    api.delete(&format!("/stimuli/{}", spare.id)).await?;

    let path = format!("/studies/{}", study.summary.id);
    let copy: Study = api.post(&format!("{path}/duplicate"), &()).await?;
    assert_eq!(refusal(api.open_study(&copy, design).await)?.code, ProblemCode::Invalid);
    api.delete(&path).await?;
    let files = server.data_dir().join(format!("files{path}"));
    tacit_tests::eventually("the files are deleted", async || Ok((!files.exists()).then_some(())))
        .await?;

    let copied = api.prepared(copy.design.steps[0].stimulus().context("no stimulus")?).await?;
    let fetch = |stimulus: Stimulus| {
        api.raw(Method::GET, &stimulus.media.map(|media| media.url).unwrap_or_default()).send()
    };
    assert_eq!(fetch(copied).await?.bytes().await?, picture("red")?);
    assert_eq!(fetch(shown).await?.status(), StatusCode::NOT_FOUND);
    Ok(())
}

#[tokio::test]
async fn no_metadata_reaches_a_browser_from_a_new_upload_an_old_one_or_a_site() -> Result<()> {
    let server = Server::shared()?;
    let api = server.api();
    let study = api.create_study("Private").await?;
    let mut photo = drawn("a.jpg", "testsrc=s=160x100", &["-frames:v", "1"])?;
    let exif = b"\xff\xe1\0\x28Exif\0\0II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0\x06\0\0\0\0\0\0\0SECRET";
    photo.splice(2..2, *exif);
    let in_stream = "h264_metadata=sei_user_data=086f3693-b7b3-4f2c-9653-21492feee5b8+SECRET";
    let options = ["-pix_fmt", "yuv420p", "-metadata", "title=SECRET", "-bsf:v", in_stream];
    let video = drawn("a.mp4", "testsrc=s=160x90:d=1", &options)?;
    let fetch_clean = async |url: &str| {
        let bytes = api.raw(Method::GET, url).send().await?.error_for_status()?.bytes().await?;
        assert!(bytes.len() > 1_000 && !bytes.windows(6).any(|word| word == b"SECRET"), "{url}");
        anyhow::Ok(bytes)
    };

    let mut site = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, bytes) in [("index.html", b"<p>".as_slice()), ("a.jpg", &photo), ("a.mp4", &video)] {
        site.start_file(name, zip::write::SimpleFileOptions::default())?;
        std::io::Write::write_all(&mut site, bytes)?;
    }
    let site = api.upload_site(&study, "site.zip", site.finish()?.into_inner()).await?;
    let root = site.media.context("no media")?.url;
    for (name, bytes, size) in [("a.jpg", photo, (100, 160)), ("a.mp4", video, (160, 90))] {
        fetch_clean(&format!("{root}{name}")).await?;
        let stimulus = api.upload(&study, name, bytes).await?;
        let media = stimulus.media.context("no media")?;
        assert_eq!((media.width, media.height), size);
        let new = fetch_clean(&media.url).await?;

        // The files as an earlier Tacit stored them.
        let hash = server
            .sql(&format!("select content_hash from stimuli where id = '{}'", stimulus.id))?;
        let folder = server.data_dir().join(format!("files/studies/{}/{hash}", study.summary.id));
        std::fs::remove_file(folder.join("shown-1"))?;
        if stimulus.kind == StimulusKind::Video {
            std::fs::copy(folder.join("original"), folder.join("playable"))?;
        }
        assert_eq!(fetch_clean(&media.url).await?, new);
    }
    Ok(())
}
