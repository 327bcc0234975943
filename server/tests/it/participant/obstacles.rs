//! People who cannot or will not take part are told what to do, and each gets their own code.

use anyhow::Result;
use serde_json::json;
use tacit_protocol::participation::{CheckCount, CheckCounts, CheckStage};
use tacit_protocol::study::{
    Design, Exit, Outcome, Platform, Recruitment, SiteSource, Step, StepKind, StudyChange,
    StudyState, Text,
};
use tacit_tests::browser::Options;
use tacit_tests::{Server, eventually};

use super::{Lab, page, unmeasured};

pub(super) const PERSON: &str = "?PROLIFIC_PID=5f3a";

/// Each outcome's code is its name.
pub(super) fn with_codes() -> Design {
    let exit =
        |outcome| (outcome, Exit { code: Some(format!("code-{outcome:?}")), redirect: None });
    let exits = Outcome::ALL.map(exit).into();
    let recruitment = Recruitment { exits, ..Recruitment::preset(Platform::Prolific) };
    Design { recruitment, ..unmeasured(vec![Step::new("hello", page("Hello"))]) }
}

async fn expect_drop_out(lab: &Lab, stage: CheckStage) -> Result<()> {
    let path = format!("/studies/{}/camera-checks", lab.study.summary.id);
    eventually("the drop-out is counted", async || {
        let counts: CheckCounts = lab.api.get(&path).await?;
        Ok((counts.stages == [CheckCount { stage, browsers: 1 }]).then_some(()))
    })
    .await
}

#[tokio::test]
async fn those_who_never_start_are_at_most_counted() -> Result<()> {
    let refusing = ["--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream=deny"];
    let options = Options { arguments: refusing.map(String::from).into(), ..Options::default() };
    let mut lab = Lab::on(Server::shared()?, &options).await?;
    lab.publish(with_codes()).await?;
    let browser = &lab.browser;

    browser.goto(format!("{}/s/no-such-study", lab.api.url)).await?;
    browser.read(Text::NotFound).await?;
    browser.goto(lab.link("")).await?;
    browser.read(Text::MissingId).await?;

    browser.goto(lab.link(PERSON)).await?;
    browser.choose(Text::ConsentDecline).await?;
    browser.wait_for_text("code-Declined").await?;
    let own_requests =
        "performance.getEntriesByType('resource').filter(it => it.name.includes('/api/'))";
    assert_eq!(browser.evaluate::<u32>(&format!("{own_requests}.length")).await?, 1, "the welcome");

    browser.goto(lab.link(PERSON)).await?;
    browser.choose(Text::ConsentAgree).await?;
    browser.read(Text::CameraRefused).await?;
    browser.wait_for_text("allow the camera, and try again").await?;
    browser.shoot("participant-camera-refused").await?;
    browser.choose(Text::GiveUp).await?;
    browser.wait_for_text("code-Incompatible").await?;
    expect_drop_out(&lab, CheckStage::CameraRefused).await?;

    let closing = StudyChange { state: Some(StudyState::Closed), ..StudyChange::default() };
    lab.api.change_study(&lab.study, closing).await?;
    browser.goto(lab.link(PERSON)).await?;
    browser.wait_for_text("code-Full").await?;
    assert_eq!(lab.sessions().await?, []);
    Ok(())
}

#[tokio::test]
async fn another_camera_can_be_chosen_and_an_old_browser_is_told_before_consent() -> Result<()> {
    let two =
        ["--use-fake-device-for-media-stream=device-count=2", "--use-fake-ui-for-media-stream"];
    let options = Options { arguments: two.map(String::from).into(), ..Options::default() };
    let mut lab = Lab::on(Server::shared()?, &options).await?;
    lab.publish(with_codes()).await?;
    let browser = &lab.browser;
    browser.goto(lab.link(PERSON)).await?;
    browser.choose(Text::ConsentAgree).await?;
    expect_drop_out(&lab, CheckStage::NoFace).await?;
    browser.click("select option:nth-child(2)").await?;
    let switched = browser.until("the second camera", || async {
        let mirrored = "document.querySelector('.mirror video').srcObject.getTracks()[0].label";
        anyhow::ensure!(browser.evaluate::<String>(mirrored).await? == "fake_device_1");
        Ok(())
    });
    switched.await?;

    let old = json!({ "source": "delete HTMLVideoElement.prototype.requestVideoFrameCallback" });
    browser.cdp().send_raw("Page.addScriptToEvaluateOnNewDocument", old).await?;
    browser.goto(lab.link(PERSON)).await?;
    browser.read(Text::UnsupportedBrowser).await?;
    browser.choose(Text::GiveUp).await?;
    browser.wait_for_text("code-Incompatible").await
}

#[tokio::test]
async fn a_failed_model_and_a_lost_camera_are_named() -> Result<()> {
    let mut lab = Lab::new().await?;
    lab.publish(with_codes()).await?;
    let (browser, devtools) = (&lab.browser, lab.browser.cdp());
    devtools.send_raw("Network.enable", json!({})).await?;

    devtools.send_raw("Network.setBlockedURLs", json!({ "urls": ["*/networks.bin"] })).await?;
    lab.visit(PERSON).await?;
    browser.choose(Text::ConsentAgree).await?;
    browser.read(Text::TrackerFailed).await?;
    browser.expect_camera_off().await?;
    assert_eq!(lab.sessions().await?, []);
    expect_drop_out(&lab, CheckStage::TrackerFailed).await?;

    devtools.send_raw("Network.setBlockedURLs", json!({ "urls": [] })).await?;
    browser.choose(Text::TryAgain).await?;
    browser.pass_camera_check().await?;
    browser.wait_for_text("Hello").await?;
    browser.evaluate::<()>("drawnFace.tracks.at(-1).stop()").await?;
    browser.read(Text::CameraLost).await?;
    browser.choose(Text::GiveUp).await?;
    browser.wait_for_text("code-Incompatible").await?;
    assert_eq!(lab.sessions().await?[0].outcome, Some(Outcome::Incompatible));
    Ok(())
}

#[tokio::test]
async fn data_is_deleted_on_the_spot_or_later_by_receipt() -> Result<()> {
    let mut lab = Lab::new().await?;
    lab.publish(with_codes()).await?;
    let browser = &lab.browser;
    let stop = async |person, how| {
        lab.visit(person).await?;
        browser.begin_study().await?;
        browser.choose(Text::Pause).await?;
        browser.choose(Text::Stop).await?;
        browser.choose(how).await
    };

    stop(PERSON, Text::StopAndDelete).await?;
    browser.wait_for_text("code-Withdrawn").await?;
    browser.expect_camera_off().await?;
    assert_eq!(lab.sessions().await?, []);

    stop("?PROLIFIC_PID=second", Text::StopAndKeep).await?;
    browser.wait_for_text("code-LeftEarly").await?;
    browser.expect_camera_off().await?;
    let receipt = browser.wait_for(".receipt:not(.exit) code").await?.text().await?;
    assert_eq!(lab.sessions().await?[0].outcome, Some(Outcome::LeftEarly));

    // As from another computer: the id alone opens nothing, and the receipt does.
    browser.evaluate::<()>("localStorage.clear()").await?;
    lab.visit("?PROLIFIC_PID=second").await?;
    browser.choose(Text::ConsentAgree).await?;
    browser.choose(Text::Continue).await?;
    browser.read(Text::AlreadyJoined).await?;
    browser.expect_camera_off().await?;
    browser.goto(lab.link("")).await?;
    browser.choose(Text::WithdrawEarlier).await?;
    for (code, answer) in [("mistyped", Text::UnknownReceipt), (&receipt, Text::WithdrawnTitle)] {
        browser.fill("input", code).await?;
        browser.choose(Text::DeleteForGood).await?;
        browser.read(answer).await?;
    }
    assert_eq!(lab.sessions().await?, []);
    Ok(())
}

#[tokio::test]
async fn a_translated_preview_lists_a_sites_faults_and_reaches_no_other_origin() -> Result<()> {
    let mut lab = Lab::new().await?;
    let mut design = with_codes();
    let broken = "<h1>Sale</h1><script>drawTheSale()</script>";
    let stimulus = lab.api.upload_site(&lab.study, "sale.html", broken.into()).await?.id;
    for (id, time_limit_ms) in [("leisurely", 600_000), ("hurried", 1_000)] {
        let (source, task) = (SiteSource::Hosted { stimulus }, format!("Have a {id} look."));
        let site = StepKind::Website { source, task, time_limit_ms, page_width: None };
        design.steps.push(Step::new(id, site));
    }
    let title = "<b>قبل أن تبدأ</b>";
    (design.presentation.language, design.presentation.right_to_left) = ("ar".into(), true);
    design.presentation.texts.insert(Text::ConsentTitle.key().into(), title.into());
    lab.publish(design).await?;
    let (browser, origin) = (&lab.browser, &lab.api.url);

    browser.visit_with_face(&format!("{origin}{}", lab.study.preview_link), lab.screen).await?;
    browser.wait_for_text(title).await?;
    let direction = "[document.documentElement.lang, document.dir]";
    assert_eq!(browser.evaluate::<[String; 2]>(direction).await?, ["ar", "rtl"]);
    browser.begin_study().await?;
    browser.wait_for_text("Hello").await?;
    browser.choose(Text::Continue).await?;
    browser.choose(Text::Start).await?;
    browser.wait_for_text("drawTheSale").await?;
    browser.shoot("participant-preview").await?;
    browser.choose(Text::TaskDone).await?;
    browser.choose(Text::Start).await?;
    browser.wait_for_text("PREVIEW").await?;
    assert_eq!(lab.sessions().await?, []);
    assert!(!browser.errors().await?.concat().contains("Content Security Policy"));

    // To a browser, this same server under another name is another origin.
    let elsewhere = origin.replace("127.0.0.1", "localhost");
    let reach =
        format!("fetch('{elsewhere}/healthz', {{mode: 'no-cors'}}).then(() => true, () => false)");
    assert!(!browser.evaluate::<bool>(&reach).await?);
    assert!(browser.errors().await?.concat().contains("Content Security Policy"));
    Ok(())
}
