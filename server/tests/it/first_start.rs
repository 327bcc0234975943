//! A new installation, from its first start to a calibration.

use anyhow::{Context, Result};
use reqwest::Method;
use tacit_gaze::calibration::State;
use tacit_protocol::ProblemCode;
use tacit_protocol::account::{AuthState, SignUp};
use tacit_protocol::calibration::{CalibrationDocument, SessionGaze};
use tacit_protocol::event::TargetPurpose;
use tacit_protocol::session::{Session, SessionState};
use tacit_protocol::study::{Study, StudySummary, TargetPattern};
use tacit_tests::process::{output, tacit};
use tacit_tests::{Api, PASSWORD, Server, Take, refusal};

#[tokio::test]
async fn the_sample_study_gives_a_calibration_and_the_setup_link_works_once() -> Result<()> {
    let mut server = Server::start(&[])?;
    let (api, nobody) = (server.api(), Api::new(&server.url));
    assert!(nobody.raw(Method::GET, "/healthz").send().await?.status().is_success());
    let listed = api.list::<StudySummary>("/studies").await?.remove(0);
    assert_eq!(server.sample_link()?, format!("{}{}", server.url, listed.link));
    let study: Study = api.get(&format!("/studies/{}", listed.id)).await?;

    let joined = nobody.join(&study, &[]).await?;
    let video = joined.plan.steps[1].media.as_ref().context("the video cannot be shown")?;
    assert!(nobody.raw(Method::GET, &video.url).send().await?.status().is_success());
    let mut take = Take::new(1);
    take.watch("warm-up", |path| path.warmup(0.9));
    let targets =
        take.targets("validation", TargetPurpose::Validation, &TargetPattern::Thirteen.points());
    let recording = take.perform(&nobody, &joined).await?;

    api.settled(&study).await?;
    let document: CalibrationDocument =
        api.get(&format!("/subjects/{}/calibration", joined.plan.subject_id)).await?;
    assert_eq!((document.calibration.state, document.complete), (State::Ready, true));
    // The span holds the jumps between targets too, so it is scored against the true gaze.
    let error_deg = recording.error_deg(&document.calibration, targets).context("no gaze")?;
    assert!(error_deg < 4.0, "{error_deg}");

    let session = api.list::<Session>(&format!("/studies/{}/sessions", listed.id)).await?.remove(0);
    assert_eq!(
        (session.state, session.samples),
        (SessionState::Finished, recording.samples.len() as u64)
    );
    assert_eq!(session.last_step.as_deref(), Some("validation"));
    let gaze: SessionGaze = api.get(&format!("/sessions/{}/gaze", session.id)).await?;
    let applied = recording.samples.iter().map(|sample| document.calibration.gaze(sample).point());
    assert!(gaze.points.iter().map(|each| each.point).eq(applied));

    assert!(nobody.get::<AuthState>("/auth").await?.needs_setup);
    let token = server.setup_link()?.split_once('#').context("no token")?.1.to_owned();
    let form = |email: &str| SignUp {
        token: token.clone(),
        email: email.into(),
        name: "A".into(),
        password: PASSWORD.into(),
    };
    let (_, cookie) = nobody.log_in("/auth/sign-up", &form("a@lab.example")).await?;
    assert_eq!(
        refusal(nobody.log_in("/auth/sign-up", &form("b@lab.example")).await)?.code,
        ProblemCode::Forbidden
    );

    assert!(server.process.stop()?.success());
    assert!(!server.cluster().join("postmaster.pid").exists());
    server.start_again()?;
    assert!(server.setup_link().is_err());
    let administrator = Api::new(&server.url).with_header("cookie", &cookie);
    assert_eq!(administrator.list::<StudySummary>("/studies").await?.len(), 1);
    Ok(())
}

#[test]
fn what_is_missing_or_taken_is_named_with_its_remedy() -> Result<()> {
    let folder = Server::folder()?;
    let complaint = |arguments: &[&str]| -> Result<String> {
        let failure = output(tacit()?.args(arguments).env("TACIT_DATA_DIR", folder.path()));
        Ok(failure.err().context("it succeeded")?.to_string())
    };
    let taken = std::net::TcpListener::bind("127.0.0.1:0")?;
    let address = taken.local_addr()?.to_string();
    assert!(complaint(&["serve", "--listen", &address])?.contains("another port with --listen"));

    let empty = folder.path().to_string_lossy();
    assert!(
        complaint(&["serve", "--listen", "127.0.0.1:0", "--models-dir", &empty])?
            .contains("--models-dir")
    );
    let url = format!("postgres://localhost/none?host={empty}");
    assert!(
        complaint(&["token", "create", "--database-url", &url])?.contains("check DATABASE_URL")
    );
    assert!(complaint(&["token", "list"])?.contains("holds no installation"));
    Ok(())
}
