use anyhow::Result;
use tacit_gaze::Method;
use tacit_protocol::stimulus::Stimulus;
use tacit_protocol::study::{
    AnswerFormat, Outcome, StepKind, Study, StudyState, TargetPattern, Text,
};
use tacit_tests::Server;

use super::Dashboard;
use crate::fixtures::{drawn, picture};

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
    page.enter("Seconds on screen", "2.5").await?;
    page.tick("Shuffle").await?;
    page.tick("Primed").await?;
    page.wait_for("img.poster").await.map(drop)
}

#[tokio::test]
async fn a_study_is_built_with_every_kind_of_step() -> Result<()> {
    let (page, api) = Dashboard::signed_in(Server::shared()?).await?;
    let path = format!("/studies/{}", api.create_study("Everything").await?.summary.id);
    page.visit(&format!("{path}/design")).await?;
    for condition in ["Control", "Primed"] {
        page.push("Add condition").await?;
        page.enter("Name", condition).await?;
        page.confirm("Add").await?;
    }
    page.push("Instructions").await?;
    page.enter("Title", "Welcome").await?;
    page.enter("Text", "Watch as you would at home.").await?;
    page.click(".item:nth-child(2) [title='Move up']").await?;
    add_media(&page).await?;
    page.push("Question").await?;
    page.enter("Question", "Which did you like?").await?;
    page.choose("Answer", "A choice").await?;
    page.enter("Options", "The video\nThe poster").await?;
    page.push("Explicit calibration").await?;
    page.choose("Targets", "A moving target").await?;
    page.push("Debrief").await?;
    page.enter("Text", "Thank you.").await?;

    page.push("Consent and texts").await?;
    page.enter("Consent text", "Ich stimme zu.").await?;
    page.push("Recruitment").await?;
    page.push("Prolific").await?;
    page.enter("Completed: code", "C0DE").await?;
    page.enter("Most participants", "300").await?;
    page.push("Calibration").await?;
    page.tick("choi").await?;
    page.tick("clip").await?;
    page.push("Wang and Ji").await?;
    page.enter("Centre prior weight", "0").await?;
    page.push("Name and privacy").await?;
    page.enter("Days to keep eye features", "30").await?;
    // A detour through another page loses nothing.
    page.press("Studies").await?;
    page.click(".tile").await?;
    page.save().await?;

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
    page.wait_for_text("Add a step").await?;
    page.push("Open study").await?;
    page.wait_for_text("Close study").await?;
    page.push("Link").await?;
    let link = page.offered().await?;

    let Study { summary, design, settings, .. } = api.get(&path).await?;
    assert_eq!(summary.state, StudyState::Open);
    assert!(
        link.contains(&format!("{}?PROLIFIC_PID={{{{%PROLIFIC_PID%}}}}", summary.link)),
        "{link}"
    );
    let kinds: Vec<_> = design.steps.iter().map(|step| &step.kind).collect();
    let [
        StepKind::Instructions { title, .. },
        StepKind::Warmup,
        StepKind::Video { .. },
        StepKind::Picture { stimulus, duration_ms: 2_500 },
        StepKind::Question(question),
        StepKind::Calibration { pattern: TargetPattern::Moving },
        StepKind::Validation { .. },
        StepKind::Debrief { .. },
    ] = kinds.as_slice()
    else {
        panic!("{kinds:#?}");
    };
    assert_eq!(title, "Welcome");
    let options = vec!["The video".into(), "The poster".into()];
    assert_eq!(question.format, AnswerFormat::Choice { options, multiple: false });
    assert!(design.steps[3].shuffle && design.steps[3].conditions == ["Primed"]);
    assert_eq!(api.get::<Stimulus>(&format!("/stimuli/{stimulus}")).await?.reference_viewers, 2);
    assert_eq!(design.presentation.text(Text::ConsentBody), "Ich stimme zu.");
    assert_eq!(design.recruitment.exits[&Outcome::Completed].code.as_deref(), Some("C0DE"));
    assert_eq!(settings.participant_limit, Some(300));
    assert_eq!(settings.compare_methods, [Method::Choi]);
    assert_eq!(settings.method_settings.wang_ji.centre_weight, 0.0);
    assert_eq!(settings.retention.delete_features_after_days, Some(30));
    let fitted = [1, 2, 3].map(|step| settings.fits_on(&design, &design.steps[step]));
    assert_eq!(fitted, [true, false, false]);
    page.finish().await
}
