use anyhow::Result;
use reqwest::Method;
use tacit_tests::shop::zip;
use tacit_tests::{Server, refusal};

use super::{fetch, root};

#[tokio::test]
async fn an_archive_is_hosted_as_people_pack_it_and_its_faults_are_listed() -> Result<()> {
    let api = Server::shared()?.api();
    let study = api.create_study("Archive").await?;
    let page =
        "<img src=IMG/tea%20cup.png><img src=/gone.png><script src=//cdn.invalid/a.js></script>";
    let archive = zip([
        ("My site\\dist\\home.html", page),
        ("My site\\dist\\img\\tea cup.png", "picture"),
        ("My site/dist/.env", "secret"),
        ("__MACOSX/My site/._home.html", "clutter"),
    ])?;
    let site = api.upload_site(&study, "site.zip", archive).await?;

    let (_, served) = fetch(&api, &site, "").await?;
    assert!(served.contains(&format!("{}IMG/tea%20cup.png", root(&site)?)), "{served}");
    assert_eq!(fetch(&api, &site, "IMG/tea%20cup.png").await?, (200, "picture".to_owned()));
    assert_eq!(fetch(&api, &site, ".env").await?.0, 404);
    let expected = [
        "http://cdn.invalid/a.js is on another server and will not load. Add it to the upload.",
        "gone.png is not in the upload.",
    ];
    assert_eq!(site.warnings, expected);

    for path in ["home.html", "img/tea%20cup.png", "gone.png"] {
        let response = api.raw(Method::GET, &format!("{}{path}", root(&site)?)).send().await?;
        let policy = response.headers()["content-security-policy"].to_str()?;
        assert!(policy.starts_with("sandbox allow-scripts allow-forms;"), "{path}: {policy}");
    }
    api.delete(&format!("/stimuli/{}", site.id)).await?;
    assert_eq!(fetch(&api, &site, "home.html").await?.0, 404);
    Ok(())
}

#[tokio::test]
async fn a_screenshot_becomes_a_page() -> Result<()> {
    let api = Server::shared()?.api();
    let study = api.create_study("Screenshot").await?;
    let mut picture = std::io::Cursor::new(Vec::new());
    image::GrayImage::new(200, 9_000).write_to(&mut picture, image::ImageFormat::Png)?;
    let site = api.upload_site(&study, "page.png", picture.into_inner()).await?;
    assert!(fetch(&api, &site, "").await?.1.contains("<img id=\"screenshot\""));
    assert!(fetch(&api, &site, "screenshot").await?.1.contains("PNG"));
    assert!(site.warnings.is_empty(), "{:?}", site.warnings);
    Ok(())
}

#[tokio::test]
async fn what_is_no_site_is_refused_with_the_reason() -> Result<()> {
    let api = Server::shared()?.api();
    let study = api.create_study("No site").await?;
    let whole = zip([("index.html", "<p>")])?;
    for (bytes, reason) in [
        (b"%PDF-1.7 <<".to_vec(), "must be a zip archive"),
        (whole[..whole.len() / 2].to_vec(), "cannot be read"),
        (zip([("notes.txt", "")])?, "no HTML page"),
        (zip([("a.html", ""), ("b.html", "")])?, "could be the first page"),
        (zip([("../index.html", "")])?, "outside the archive"),
        (zip([("index.html", vec![0; 25_000_001])])?, "larger than the 25 MB"),
        (zip((0..5_001).map(|number| (format!("{number}.html"), "")))?, "5000 files"),
    ] {
        let problem = refusal(api.upload_site(&study, "upload", bytes).await)?;
        assert!(format!("{problem:?}").contains(reason), "{problem:?}");
    }
    Ok(())
}
