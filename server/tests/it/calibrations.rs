//! Methods side by side, infrared rigs, and what a study's stimuli and cohort add to a fit.

use anyhow::{Context, Result};
use reqwest::{Method as Verb, StatusCode};
use serde_json::Value;
use tacit_gaze::Method;
use tacit_gaze::calibration::{Reason, State};
use tacit_gaze::sample::Reading;
use tacit_protocol::ProblemCode;
use tacit_protocol::calibration::{
    CalibrationDocument, CalibrationSummary, Recalibrate, SessionGaze,
};
use tacit_protocol::participation::{Join, Joined};
use tacit_protocol::session::NewSession;
use tacit_protocol::stimulus::Stimulus;
use tacit_protocol::study::{Design, Step, StepKind, Study, StudyChange, StudyState};
use tacit_sim::{InfraredSubject, MONITOR, corner_lights_rig};
use tacit_tests::{Api, Client, Server, Stream, Take, refusal};

use crate::fixtures::{adjust, open_study, participant, picture};

#[tokio::test]
async fn methods_stand_side_by_side_and_every_version_keeps_its_address() -> Result<()> {
    let (api, study) = open_study(Design::default()).await?;
    adjust(&api, &study, |settings| settings.compare_methods = vec![Method::Explicit]).await?;
    let joined = api.join(&study, &[]).await?;
    Take::default_study(3).0.perform(&api, &joined).await?;
    api.settled(&study).await?;
    let latest = format!("/subjects/{}/calibration", joined.plan.subject_id);
    let by = async |method: Method| {
        api.get::<CalibrationDocument>(&format!("{latest}?method={method}")).await
    };
    // It has only validation targets, which fit nothing.
    assert_eq!(by(Method::Explicit).await?.calibration.state, State::Failed);
    assert_eq!(refusal(by(Method::Choi).await)?.code, ProblemCode::NotFound);

    let first = by(Method::Fused).await?;
    let tag = api.request(Verb::GET, &latest).send().await?.headers()["etag"].clone();
    let status = async || {
        anyhow::Ok(
            api.request(Verb::GET, &latest).header("if-none-match", &tag).send().await?.status(),
        )
    };
    api.post::<()>(&format!("/studies/{}/calibrations", study.summary.id), &Recalibrate::default())
        .await?;
    api.settled(&study).await?;
    assert_eq!(status().await?, StatusCode::NOT_MODIFIED);

    let versions = format!("/sessions/{}/calibrations", joined.plan.session_id);
    for method in [Method::Fused, Method::Choi] {
        api.post::<()>(&versions, &Recalibrate { method: Some(method) }).await?;
    }
    api.settled(&study).await?;
    assert_eq!(status().await?, StatusCode::OK);
    assert_eq!(by(Method::Fused).await?.version, first.version + 1);
    assert_eq!(
        api.get::<CalibrationDocument>(&format!("/calibrations/{}", first.id)).await?,
        first
    );
    assert_eq!(api.list::<CalibrationSummary>(&format!("{versions}?method=choi")).await?.len(), 1);
    Ok(())
}

#[tokio::test]
async fn an_infrared_rig_posts_pupils_and_glints_and_gets_kappa() -> Result<()> {
    let api = Server::shared()?.api();
    let study = api.create_study("Rig").await?;
    let out_of_range = adjust(&api, &study, |settings| settings.abandon_after_minutes = 0).await;
    assert_eq!(refusal(out_of_range)?.code, ProblemCode::Invalid);
    adjust(&api, &study, |settings| settings.method = Method::WangJi).await?;
    let new = NewSession { external_id: Some("lab-7".into()), ..NewSession::default() };
    let joined: Joined = api.post(&format!("/studies/{}/sessions", study.summary.id), &new).await?;

    let (mut take, rig, subject) =
        (Take::on(MONITOR, 4), corner_lights_rig(&MONITOR), InfraredSubject::textbook(4));
    take.path.uniform(60_000.0);
    let mut client = Client::new(&api, &joined);
    client.start_run(MONITOR, Some(rig.clone())).await?;
    for batch in take.batches(1, &subject.record(&rig, &take.path).samples) {
        client.post(&batch).await?;
    }
    client.finish().await?;
    let document = serde_json::to_value(api.final_calibration(joined.plan.session_id).await?)?;
    assert_eq!(document["state"], "ready", "{document}");
    let kappa = |axis| document["parameters"]["kappa"][axis].as_f64().context("no kappa");
    assert!(
        (kappa("yaw_deg")? - subject.kappa_yaw_deg).abs() < 1.5,
        "{}",
        document["parameters"]["kappa"]
    );
    assert!(
        (kappa("pitch_deg")? - subject.kappa_pitch_deg).abs() < 1.5,
        "{}",
        document["parameters"]["kappa"]
    );

    let again: Joined = api.post(&format!("/studies/{}/sessions", study.summary.id), &new).await?;
    let latest: Value =
        api.get(&format!("/subjects/{}/calibration", joined.plan.subject_id)).await?;
    assert_eq!(
        (&latest["session_id"], &latest["state"]),
        (&again.plan.session_id.to_string().into(), &"collecting".into())
    );
    Ok(())
}

#[tokio::test]
async fn a_step_that_differs_by_condition_stays_out_of_the_fit_unless_asked_for() -> Result<()> {
    let mut design = Design { conditions: vec!["A".into(), "B".into()], ..Design::default() };
    design.steps[0].conditions = vec!["A".into()];
    let (api, study) = open_study(design).await?;
    let new = NewSession { condition: Some("A".into()), ..NewSession::default() };
    let joined: Joined = api.post(&format!("/studies/{}/sessions", study.summary.id), &new).await?;
    Take::default_study(5).0.perform(&api, &joined).await?;
    let kept_out = api.final_calibration(joined.plan.session_id).await?.calibration;
    assert_eq!((kept_out.reason, kept_out.samples_used), (Some(Reason::TooLittleViewing), 0));

    adjust(&api, &study, |settings| settings.use_in_fit = [("warm-up".to_owned(), true)].into())
        .await?;
    api.post::<()>(&format!("/studies/{}/calibrations", study.summary.id), &Recalibrate::default())
        .await?;
    api.settled(&study).await?;
    assert_eq!(
        api.final_calibration(joined.plan.session_id).await?.calibration.state,
        State::Ready
    );
    Ok(())
}

#[tokio::test]
async fn the_cohort_and_reference_gaze_help_earlier_sessions() -> Result<()> {
    let (api, study) = study_with_a_picture().await?;
    let stimulus = study.design.steps[1].stimulus().context("no picture")?;
    let mut people = Vec::new();
    let mut take_part = async |seed| {
        let joined = api.join(&study, &[]).await?;
        watching_the_picture(seed).perform(&api, &joined).await?;
        people.push(joined.plan);
        api.settled(&study).await
    };
    for seed in 1..=3 {
        take_part(seed).await?;
    }
    let sizes = async |count: usize| {
        api.settled(&study).await?;
        let mut sizes = Vec::new();
        for plan in &people[..count] {
            sizes.push(api.final_calibration(plan.session_id).await?.cohort_size);
        }
        anyhow::Ok(sizes)
    };
    // The second doubled the cohort and the third did not.
    assert_eq!(sizes(3).await?, [1, 1, 2]);
    api.change_study(
        &study,
        StudyChange { state: Some(StudyState::Closed), ..StudyChange::default() },
    )
    .await?;
    assert_eq!(sizes(3).await?, [2, 2, 2]);

    let before = api.final_calibration(people[0].session_id).await?;
    let upload = |text| {
        Api::send::<Stimulus>(
            api.request(Verb::PUT, &format!("/stimuli/{stimulus}/reference-gaze")).body(text),
        )
    };
    assert_eq!(refusal(upload("who,when\n1,2\n").await)?.code, ProblemCode::Invalid);
    let reference = "viewer,start_ms,duration_ms,x,y\na,0,9000,0.5,0.5\nb,0,9000,0.4,0.5\n";
    assert_eq!(upload(reference).await?.reference_viewers, 2);
    api.settled(&study).await?;
    assert_ne!(api.final_calibration(people[0].session_id).await?.calibration, before.calibration);
    Ok(())
}

#[tokio::test]
async fn garbage_gets_a_named_failure_and_neither_it_nor_a_preview_enters_the_cohort() -> Result<()>
{
    let (api, study) = study_with_a_picture().await?;
    adjust(&api, &study, |settings| settings.compare_methods = Method::ALL.to_vec()).await?;
    let take = watching_the_picture(9);
    let wild = [f32::NAN, f32::INFINITY, f32::MAX, -1e30, 0.0, 1e-40, 0.3];
    let mut samples = take.record().samples;
    for (index, sample) in samples.iter_mut().enumerate() {
        if let Reading::Webcam(features) = &mut sample.reading {
            let value = |period: usize| wild[index / period % wild.len()];
            (features.head.position.z, features.head.yaw_rad) = (value(1), value(7));
            features.eyes = Default::default();
            features.eyes[0].iris.x = value(3);
        }
    }
    let (vandal, mut client) = participant(&api, &study, &[]).await?;
    let mut stream = Stream::open(&api.url, &vandal.token).await?;
    for batch in take.batches(1, &samples) {
        stream.store(&batch).await?;
        client.sent += 1;
    }
    client.finish().await?;
    api.settled(&study).await?;
    for method in Method::ALL {
        let found: CalibrationDocument =
            api.get(&format!("{}/calibration?method={method}", client.path)).await?;
        assert!(found.complete && found.calibration.state == State::Failed, "{method}");
    }
    api.get::<SessionGaze>(&format!("{}/gaze", client.path)).await?;

    adjust(&api, &study, |_| {}).await?;
    let preview = study.preview_link.rsplit('=').next().map(str::to_owned);
    let form = Join { revision: study.summary.revision, preview, ..Join::default() };
    let preview: Joined = api.post(&format!("/join/{}", study.summary.slug), &form).await?;
    for joined in [preview, api.join(&study, &[]).await?] {
        take.perform(&api, &joined).await?;
        let document = api.final_calibration(joined.plan.session_id).await?;
        assert_eq!((document.calibration.state, document.cohort_size), (State::Ready, 0));
    }
    api.settled(&study).await
}

pub async fn study_with_a_picture() -> Result<(Api, Study)> {
    let api = Server::shared()?.api();
    let study = api.create_study("Cohort").await?;
    let stimulus = api.upload(&study, "grey.png", picture("gray")?).await?.id;
    let mut design = Design::default();
    design
        .steps
        .insert(1, Step::new("picture", StepKind::Picture { stimulus, duration_ms: 9_000 }));
    let study = api.open_study(&study, design).await?;
    Ok((api, study))
}

pub fn watching_the_picture(seed: u64) -> Take {
    let mut take = Take::new(seed);
    take.watch("warm-up", |path| path.warmup(0.9));
    take.watch("picture", |path| path.centred(9_000.0));
    take
}
