//! Earlier results change only when somebody asks, and then the log says so.

use anyhow::{Context, Result};
use serde_json::json;
use tacit_gaze::Method;
use tacit_protocol::Paged;
use tacit_protocol::analysis::{
    AnalysisStatus, AreaResults, Heatmap, SessionQuality, Surface, Trial, TrialExclusion,
};
use tacit_protocol::calibration::{Recalibrate, SessionGaze};
use tacit_protocol::event::{EventKind, TargetPurpose};
use tacit_protocol::operations::AuditEntry;
use tacit_protocol::study::{StepKind, StudyChange, StudyState, TargetPattern};
use tacit_tests::{Server, Take, refusal};

use super::{Lab, left_part, rows};
use crate::calibrations::{study_with_a_picture, watching_the_picture};
use crate::fixtures::{Row, adjust, delete_features, export, reanalyse};

fn numbers(rows: &[Row], column: &str) -> Vec<f64> {
    rows.iter().filter_map(|row| row[column].parse().ok()).collect()
}

#[tokio::test]
async fn new_settings_reach_a_session_without_its_features_and_only_on_request() -> Result<()> {
    let lab = Lab::new(StepKind::Warmup).await?;
    let session = lab.looker(1, "a", 600.0).await?.session;
    lab.mark(left_part(0.5)).await?;
    let gaze = async || lab.api.get::<SessionGaze>(&format!("/sessions/{}/gaze", session.id)).await;
    let (before, gaze_before) = (lab.export("").await?, gaze().await?);
    delete_features(Server::shared()?, &lab.study, session.id).await?;
    let set = async |settings| lab.put(&format!("{}/analysis-settings", lab.path), &settings).await;
    assert_eq!(refusal(set(json!({ "max_trial_data_loss": 50 })).await)?.status, 422);
    set(json!({ "min_fixation_ms": 800, "camera_lag_ms": 150 })).await?;
    lab.api.settled(&lab.study).await?;
    assert!(lab.export("").await? == before);
    let status: AnalysisStatus = lab.get("reanalysis").await?;
    assert_eq!((status.sessions, status.other_settings, status.earlier_version), (1, 1, 0));

    reanalyse(&lab.api, &lab.study).await?;
    assert_eq!(
        lab.get::<AnalysisStatus>("reanalysis").await?,
        AnalysisStatus { sessions: 1, ..Default::default() }
    );
    let (after, gaze_after) = (lab.export("").await?, gaze().await?);
    assert_eq!(gaze_after.calibration, gaze_before.calibration);
    assert!((gaze_before.points[9].time_ms - gaze_after.points[9].time_ms - 100.0).abs() < 1e-6);
    let durations = numbers(&rows(&after["fixations.csv"])?, "duration");
    assert!(!durations.is_empty() && durations.iter().all(|&ms| ms >= 799.0), "{durations:?}");
    assert_eq!(rows(&before["areas.csv"])?[0]["status"], "looked");
    assert_eq!(rows(&after["areas.csv"])?[0]["status"], "never_looked");
    let paragraph = String::from_utf8_lossy(&after["methods.txt"]);
    assert!(paragraph.contains("at least 800 ms") && paragraph.contains("latency of 150 ms"));
    let log: Vec<AuditEntry> = lab.api.list(&format!("{}/audit", lab.path)).await?;
    assert!(log.iter().any(|entry| entry.action == "reanalyse"));

    set(json!({})).await?;
    reanalyse(&lab.api, &lab.study).await?;
    assert!(lab.export("").await? == before);
    Ok(())
}

#[tokio::test]
async fn saved_settings_reach_earlier_sessions_only_by_recalibrating() -> Result<()> {
    let (api, study) = study_with_a_picture().await?;
    let path = format!("/studies/{}", study.summary.id);
    let first = api.join(&study, &[]).await?;
    watching_the_picture(1).perform(&api, &first).await?;
    // Whoever sees the calibration finds the session in the results.
    let original = api.final_calibration(first.plan.session_id).await?;
    let used = async || {
        anyhow::Ok(api.list::<SessionQuality>(&format!("{path}/quality")).await?.remove(0))
    };
    assert_eq!(used().await?.calibration_id, Some(original.id));

    let recalibrate = async || {
        api.post::<()>(&format!("{path}/calibrations"), &Recalibrate::default()).await?;
        api.settled(&study).await
    };
    adjust(&api, &study, |settings| {
        settings.method_settings.maps = tacit_gaze::methods::MapSource::Attention
    })
    .await?;
    recalibrate().await?;
    assert_eq!(used().await?.calibration_id, Some(original.id), "fused has no such setting");

    let before = export(&api, &study, "").await?;
    adjust(&api, &study, |settings| {
        settings.method = Method::CentrePrior;
        settings.use_in_fit = [("picture".to_owned(), false)].into();
    })
    .await?;
    api.settled(&study).await?;
    assert!(export(&api, &study, "").await? == before);
    assert_eq!(api.get::<AnalysisStatus>(&format!("{path}/reanalysis")).await?.other_method, 1);

    // A refit for another reason keeps the session's own method and settings.
    let stimulus = study.design.steps[1].stimulus().context("no picture")?;
    api.delete(&format!("/stimuli/{stimulus}/reference-gaze")).await?;
    let close = StudyChange { state: Some(StudyState::Closed), ..StudyChange::default() };
    api.change_study(&study, close).await?;
    api.settled(&study).await?;
    assert_eq!(used().await?.calibration_id, Some(original.id));

    recalibrate().await?;
    assert_eq!(used().await?.method, Some(Method::CentrePrior));
    let log: Vec<AuditEntry> = api.list(&format!("{path}/audit")).await?;
    let actions: Vec<_> = log
        .iter()
        .map(|entry| entry.action.as_str())
        .filter(|action| *action != "export")
        .collect();
    assert_eq!(actions, ["recalibrate", "refit", "refit", "recalibrate"]);
    Ok(())
}

#[tokio::test]
async fn a_trial_that_is_cut_short_or_mostly_gaps_is_marked_and_out_of_the_means() -> Result<()> {
    let lab = Lab::new(StepKind::Warmup).await?;
    lab.looker(1, "a", 3000.0).await?;
    let mut ids = Vec::new();
    for quits in [true, false] {
        let mut take = Take::new(2);
        take.targets("calibration", TargetPurpose::Calibration, &TargetPattern::Thirteen.points());
        let span = take.watch("trial", |path| path.fixate(path.screen.centre(), 6000.0));
        take.events.pop_if(|event| quits && matches!(event.kind, EventKind::StepEnded { .. }));
        let mut samples = take.record().samples;
        samples.retain(|sample| quits || sample.time_ms < span.start + 2000.0);
        let joined =
            lab.api.post(&format!("{}/sessions", lab.path), &json!({ "condition": "a" })).await?;
        take.send(&lab.api, &joined, &samples).await?;
        ids.push(joined.plan.session_id);
    }
    lab.api.settled(&lab.study).await?;
    let surface = lab.mark(left_part(0.3)).await?;
    let counted = async || -> Result<_> {
        let results: AreaResults = lab.get(&format!("{surface}/area-results")).await?;
        let looked = results.areas[0].conditions[0].looked.clone().context("nobody")?;
        let listed = lab.get::<Paged<Surface>>("surfaces").await?.items.remove(0);
        let heatmap: Heatmap = lab.get(&format!("{surface}/heatmap")).await?;
        assert_eq!(
            [heatmap.trials, listed.trials, 3 - listed.excluded_trials],
            [looked.participants; 3]
        );
        Ok((looked.participants, looked.mean))
    };
    assert_eq!(counted().await?, (1, 1.0));
    let areas = rows(&lab.export("").await?["areas.csv"])?;
    let told: Vec<_> = areas[1..]
        .iter()
        .map(|row| ["status", "dwell", "trial_exclusion"].map(|name| &row[name]))
        .collect();
    assert_eq!(told, [["excluded", "", "cut_short"], ["excluded", "", "data_loss"]]);
    let own: Paged<Trial> = lab.get(&format!("{surface}/trials?session={}", ids[0])).await?;
    assert_eq!(own.items[0].exclusion, Some(TrialExclusion::CutShort));

    let all = json!({ "include_cut_short": true, "max_trial_data_loss": 1 });
    lab.put(&format!("{}/analysis-settings", lab.path), &all).await?;
    reanalyse(&lab.api, &lab.study).await?;
    assert_eq!(counted().await?, (3, 1.0 / 3.0));
    Ok(())
}
