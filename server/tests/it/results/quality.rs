use anyhow::{Context, Result};
use tacit_protocol::Paged;
use tacit_protocol::analysis::{
    ExclusionRules, Heatmap, ManualExclusion, Overview, SessionQuality, SessionReport, Trial,
};
use tacit_protocol::calibration::Recalibrate;
use tacit_protocol::study::StepKind;
use tacit_tests::{Take, refusal};

use super::{Lab, left_part, rows};

#[tokio::test]
async fn the_measured_error_is_the_true_error() -> Result<()> {
    let lab = Lab::new(StepKind::Warmup).await?;
    let sitting = lab.looker(1, "a", 1000.0).await?;
    let calibration = lab.api.final_calibration(sitting.session.id).await?.calibration;
    let truth = sitting.recording.error_deg(&calibration, sitting.validation).context("no gaze")?;
    let report: SessionReport =
        lab.api.get(&format!("/sessions/{}/report", sitting.session.id)).await?;
    let measured = report.validation.context("no validation")?;
    assert!((measured.mean_error.deg / truth - 1.0).abs() < 0.15, "{truth} {measured:?}");
    assert!(measured.accuracy.deg < measured.mean_error.deg && measured.targets.len() == 13);
    assert!((27.0..30.1).contains(&report.rate_hz.context("no rate")?) && report.head.len() > 100);

    let overview: Overview = lab.get("overview").await?;
    assert_eq!(
        overview.measured_error_deg.map(|errors| errors.median),
        Some(measured.mean_error.deg)
    );
    assert_eq!(overview.expected_error_deg, None);
    Ok(())
}

#[tokio::test]
async fn exclusions_are_counted_by_condition_and_every_view_respects_them() -> Result<()> {
    let lab = Lab::new(StepKind::Warmup).await?;
    lab.looker(1, "a", 1000.0).await?;
    lab.looker(2, "=b", 1000.0).await?;
    // Without targets to fit, this calibration fails.
    let joined = lab
        .api
        .post(&format!("{}/sessions", lab.path), &serde_json::json!({ "condition": "a" }))
        .await?;
    Take::default_study(3).0.perform(&lab.api, &joined).await?;
    lab.api.settled(&lab.study).await?;
    let surface = lab.mark(left_part(0.5)).await?;
    let shown = async || -> Result<_> {
        let overview: Overview = lab.get("overview").await?;
        let heatmap: Heatmap = lab.get(&format!("{surface}/heatmap")).await?;
        let exported = rows(&lab.export("").await?["areas.csv"])?.len() as u32;
        assert_eq!([heatmap.trials, exported], [overview.total.included; 2]);
        let counts = overview
            .conditions
            .iter()
            .map(|c| [c.included, c.excluded_by_rule, c.excluded_by_hand]);
        Ok(counts.collect::<Vec<_>>())
    };
    assert_eq!(shown().await?, [[1, 1, 0], [1, 0, 0]]);

    let sorted: Paged<SessionQuality> =
        lab.get("quality?sort=measured_error&descending=true").await?;
    let [worse, better, failed] = sorted.items.as_slice() else { panic!("{sorted:?}") };
    assert!(worse.measured_error_deg > better.measured_error_deg);
    assert!(failed.reasons[0].contains("calibration targets"));

    let rules_path = format!("{}/exclusion-rules", lab.path);
    let strict = ExclusionRules { max_measured_error_deg: Some(0.1), ..Default::default() };
    lab.put(&rules_path, &strict).await?;
    assert_eq!(shown().await?, [[0, 2, 0], [0, 1, 0]]);
    let of_b =
        sorted.items.iter().find(|row| row.condition.as_deref() == Some("=b")).context("no b")?;
    let by_hand = format!("/sessions/{}/exclusion", of_b.session_id);
    lab.put(&by_hand, &ManualExclusion { excluded: false, note: String::new() }).await?;
    assert_eq!(shown().await?, [[0, 2, 0], [1, 0, 0]]);
    lab.put(&rules_path, &ExclusionRules::default()).await?;
    lab.put(&by_hand, &ManualExclusion { excluded: true, note: "Asleep".into() }).await?;
    assert_eq!(shown().await?, [[1, 1, 0], [0, 0, 1]]);
    lab.api.delete(&by_hand).await?;
    assert_eq!(shown().await?, [[1, 1, 0], [1, 0, 0]]);

    // What is held of the earlier sessions must neither outlive them nor hide newer ones.
    lab.api.delete(&format!("/subjects/{}", of_b.subject_id)).await?;
    assert_eq!(shown().await?, [[1, 1, 0], [0, 0, 0]]);
    let newer = lab.looker(4, "=b", 1000.0).await?.session.id;
    assert_eq!(shown().await?, [[1, 1, 0], [1, 0, 0]]);
    lab.api.post::<()>(&format!("/sessions/{newer}/calibrations"), &Recalibrate::default()).await?;
    lab.api.settled(&lab.study).await?;
    let latest = lab.api.final_calibration(newer).await?.id;
    let trials: Paged<Trial> = lab.get(&format!("{surface}/trials")).await?;
    assert_eq!((trials.total, trials.items[1].calibration_id), (2, latest));

    let percent = ExclusionRules { max_data_loss: Some(30.0), ..Default::default() };
    assert_eq!(refusal(lab.put(&rules_path, &percent).await)?.status, 422);
    Ok(())
}
