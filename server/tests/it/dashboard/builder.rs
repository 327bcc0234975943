//! Builds the study that `participant::whole_study` then takes.

use anyhow::Result;
use tacit_gaze::Method;
use tacit_protocol::stimulus::Stimulus;
use tacit_protocol::study::{
    AnswerFormat, SiteSource, StepKind, Study, StudyState, StudySummary, TargetPattern, Text,
};
use tacit_tests::shop::{self, Shop};
use tacit_tests::{Api, drawn};

use super::Dashboard;
use crate::fixtures::picture;

/// Gives the open study, and the link to give Prolific. `redirect` is for those who complete it.
pub async fn build_everything(
    page: &Dashboard,
    api: &Api,
    shop: &Shop,
    redirect: &str,
) -> Result<(Study, String)> {
    page.push("New study").await?;
    page.enter("Name", "Everything").await?;
    page.confirm("Create study").await?;
    add_steps(page, shop).await?;
    adjust_settings(page, redirect).await?;
    // A detour through another page loses nothing.
    page.press("Studies").await?;
    page.click(".tile").await?;
    page.save().await?;
    add_reference_gaze(page).await?;
    page.push("Open study").await?;
    page.wait_for_text("Close study").await?;
    page.push("Link").await?;
    let link = page.offered().await?;
    page.finish().await?;

    let id = api.list::<StudySummary>("/studies").await?[0].id;
    let study = api.get(&format!("/studies/{id}")).await?;
    expect_as_built(api, &study, shop).await?;
    Ok((study, link))
}

async fn add_media(page: &Dashboard) -> Result<()> {
    page.push("Video").await?;
    page.push("Save").await?;
    page.wait_for_text("choose or upload a file").await?;
    page.upload("Upload a video", "notes.mp4", b"This is no video.").await?;
    page.wait_for(".item [role=alert]").await?;
    let video = drawn("clip.avi", "testsrc=s=160x100:d=1:r=10", &[])?;
    page.upload("Upload a video", "clip.avi", &video).await?;
    page.holds("document.querySelector('video.poster')?.duration > 0.5").await?;

    page.push("Picture").await?;
    page.upload("Upload a picture", "poster.png", &picture("red")?).await?;
    page.enter("Seconds on screen", "0.5").await?;
    page.tick("Shuffle").await?;
    page.tick("Primed").await?;
    page.wait_for("img.poster").await?;
    page.click(".item:has(img.poster) [title='Duplicate step']").await?;
    for condition in ["Primed", "Control"] {
        page.tick(condition).await?;
    }
    Ok(())
}

async fn add_websites(page: &Dashboard, shop: &Shop) -> Result<()> {
    const UPLOAD: &str = "Upload a zip, page or screenshot";
    let address = shop.server.url("/");
    let add = async || {
        page.push("Website").await?;
        page.enter("Task", "Find a tea that you would like to try.").await?;
        page.enter("Time limit in seconds", "600").await
    };
    add().await?;
    page.upload(UPLOAD, "shop.zip", &shop::archive()?).await?;
    page.wait_for_text("Open the site").await?;

    add().await?;
    let screenshot = drawn("tall.png", "testsrc=s=900x5000", &["-frames:v", "1"])?;
    page.upload(UPLOAD, "tall.png", &screenshot).await?;
    page.wait_for_text("Open the site").await?;

    add().await?;
    page.enter("Page width in pixels", "1200").await?;
    page.push("Import from an address").await?;
    page.enter("Address", &address).await?;
    page.confirm("Import").await?;
    page.wait_for_text("Open the site").await?;

    add().await?;
    page.push("Live site").await?;
    page.enter("Address", &address).await?;
    page.push("Check the site").await?;
    page.wait_for(".item [role=alert]").await?;
    shop.add_script(&page.url);
    page.push("Check the site").await?;
    page.wait_for_text("its script answers").await
}

async fn add_steps(page: &Dashboard, shop: &Shop) -> Result<()> {
    for condition in ["Control", "Primed"] {
        page.push("Add condition").await?;
        page.enter("Name", condition).await?;
        page.confirm("Add").await?;
    }
    page.click(".item:nth-child(2) .opener").await?;
    page.choose("Targets", "A moving target").await?;
    page.push("Instructions").await?;
    page.enter("Title", "Welcome").await?;
    page.enter("Text", "Watch as you would at home.").await?;
    page.click(".item:nth-child(2) [title='Move up']").await?;
    add_media(page).await?;
    add_websites(page, shop).await?;
    page.push("Question").await?;
    page.enter("Question", "Which teas?").await?;
    page.choose("Answer", "A choice").await?;
    page.enter("Options", "Green\nBlack\nHerbal").await?;
    page.tick("Allow several").await?;
    page.push("Explicit calibration").await?;
    page.push("Debrief").await?;
    page.enter("Text", "It was about tea.").await
}

async fn adjust_settings(page: &Dashboard, redirect: &str) -> Result<()> {
    page.push("Consent and texts").await?;
    page.enter("Consent text", "Ich stimme zu.").await?;
    page.push("Recruitment").await?;
    page.push("Prolific").await?;
    page.enter("Completed: code", "C1X9").await?;
    page.enter("Completed: redirect", redirect).await?;
    page.enter("Most participants", "300").await?;
    page.push("Calibration").await?;
    page.tick("explicit").await?;
    page.tick("clip").await?;
    page.push("Wang and Ji").await?;
    page.enter("Centre prior weight", "0").await?;
    page.push("Name and privacy").await?;
    page.enter("Days to keep eye features", "30").await
}

async fn add_reference_gaze(page: &Dashboard) -> Result<()> {
    page.push("Design").await?;
    page.holds("location.pathname.endsWith('/design')").await?;
    page.push("Files").await?;
    page.push_in_row("poster.png", "Reference gaze").await?;
    let looks = b"viewer,start_ms,duration_ms,x,y\na,0,200,0.5,0.5\nb,0,200,0.4,0.5\n";
    page.upload("Upload a CSV file", "gaze.csv", looks).await?;
    page.wait_for_text("Stored the gaze of 2 viewers").await?;
    page.refresh().await?;
    page.wait_for_text("2 viewers").await?;
    page.back().await?;
    page.wait_for_text("Add a step").await
}

async fn expect_as_built(api: &Api, study: &Study, shop: &Shop) -> Result<()> {
    use StepKind::{Picture, Website};
    let Study { summary, design, settings, .. } = study;
    assert_eq!(summary.state, StudyState::Open);
    let kinds: Vec<_> = design.steps.iter().map(|step| &step.kind).collect();
    let [
        StepKind::Instructions { .. },
        StepKind::Warmup,
        StepKind::Video { .. },
        Picture { stimulus: poster, duration_ms: 500 },
        Picture { .. },
        Website { source: SiteSource::Hosted { stimulus: uploaded }, page_width: None, .. },
        Website { source: SiteSource::Hosted { .. }, time_limit_ms: 600_000, .. },
        Website {
            source: SiteSource::Hosted { stimulus: imported }, page_width: Some(1_200), ..
        },
        Website { source: SiteSource::Live { url }, .. },
        StepKind::Question(question),
        StepKind::Calibration { pattern: TargetPattern::Nine },
        StepKind::Validation { pattern: TargetPattern::Moving },
        StepKind::Debrief { .. },
    ] = kinds.as_slice()
    else {
        panic!("{kinds:#?}");
    };
    let file = async |id| api.get::<Stimulus>(&format!("/stimuli/{id}")).await;
    assert_eq!(file(poster).await?.reference_viewers, 2);
    assert_eq!(*url, shop.server.url("/"));
    let origins = [file(uploaded).await?.source_url, file(imported).await?.source_url];
    assert_eq!(origins, [None, Some(url.clone())]);
    let options = ["Green", "Black", "Herbal"].map(String::from).into();
    assert_eq!(question.format, AnswerFormat::Choice { options, multiple: true });
    for (step, condition) in design.steps[3..].iter().zip(["Primed", "Control"]) {
        assert!(step.shuffle && step.conditions == [condition], "{step:?}");
    }
    assert_eq!(design.presentation.text(Text::ConsentBody), "Ich stimme zu.");
    assert_eq!(settings.participant_limit, Some(300));
    assert_eq!(settings.compare_methods, [Method::Explicit]);
    assert_eq!(settings.method_settings.wang_ji.centre_weight, 0.0);
    assert_eq!(settings.retention.delete_features_after_days, Some(30));
    let fit = tacit_pipeline::FitSettings::from(settings);
    let fitted = [1, 2, 3].map(|step| fit.usable(design, &design.steps[step].id).is_some());
    assert_eq!(
        fitted,
        [true, false, true],
        "the clip was kept out, and both conditions see the poster"
    );
    Ok(())
}
