use anyhow::{Context, Result};
use serde_json::{Value, json};
use tacit_protocol::analysis::{Analysis, ExclusionRules, NewAnalysis};
use tacit_protocol::calibration::{Recalibrate, SessionGaze};
use tacit_protocol::operations::AuditEntry;
use tacit_protocol::study::StepKind;

use super::{Files, Lab, left_part, rows};
use crate::fixtures::reanalyse;

#[tokio::test]
async fn tables_hold_every_sample_and_no_identity_unless_asked() -> Result<()> {
    let lab = Lab::new(StepKind::Warmup).await?;
    let first = lab.looker(1, "a", 2000.0).await?;
    lab.looker(2, "=b", 0.0).await?;
    lab.mark(left_part(0.5)).await?;
    let files = lab.export("format=csv").await?;
    assert!(files.values().all(|file| !String::from_utf8_lossy(file).contains("recruit-")));

    let served: SessionGaze = lab.api.get(&format!("/sessions/{}/gaze", first.session.id)).await?;
    let mut gaze = rows(&files["gaze.csv"])?;
    gaze.retain(|row| row["subject"] == first.session.pseudonym);
    assert_eq!(gaze.len(), first.recording.samples.len());
    for (row, point) in gaze.iter().zip(&served.points) {
        assert_eq!(row["status"], point.status);
        let miss = point.point.map(|point| (row["x"].parse().unwrap_or(f64::NAN) - point.x).abs());
        assert!(miss.map_or(row["x"].is_empty(), |miss| miss < 0.011), "{row:?}");
    }
    let areas = rows(&files["areas.csv"])?;
    let told: Vec<_> = areas.iter().map(|row| [&row["condition"], &row["status"]]).collect();
    assert_eq!(told, [["a", "looked"], ["'=b", "never_looked"]]);
    assert_eq!([&areas[1]["dwell"], &areas[1]["first_fixation"]], ["0.0", ""]);

    let asked = lab.export("recruitment_ids=true&features=true").await?;
    assert!(rows(&asked["recruitment.csv"])?[0]["value"].starts_with("recruit-"));
    let dictionary = rows(&asked["dictionary.csv"])?;
    for table in ["gaze", "fixations", "quality", "areas", "features", "recruitment"] {
        let described = dictionary.iter().filter(|row| row["table"] == table).count();
        assert_eq!(rows(&asked[&format!("{table}.csv")])?[0].len(), described);
    }
    let log: Vec<AuditEntry> = lab.api.list(&format!("{}/audit", lab.path)).await?;
    assert_eq!(log[0].detail, "csv, 2 sessions, with recruitment ids, with eye features");
    Ok(())
}

#[tokio::test]
async fn a_frozen_analysis_changes_only_by_erasure() -> Result<()> {
    let lab = Lab::new(StepKind::Warmup).await?;
    let first = lab.looker(1, "a", 2000.0).await?;
    lab.looker(2, "a", 1000.0).await?;
    lab.mark(left_part(0.5)).await?;
    let frozen: Analysis = lab
        .api
        .post(&format!("{}/analyses", lab.path), &NewAnalysis { name: "First".into() })
        .await?;
    let exports = async || -> Result<_> {
        let export =
            async |format| lab.export(&format!("format={format}&analysis={}", frozen.id)).await;
        Ok([export("csv").await?, export("parquet").await?, export("bids").await?])
    };
    let before = exports().await?;
    let live = lab.export("format=csv").await?;
    let differing = before[0].iter().filter(|(name, file)| live[*name] != **file);
    assert_eq!(Vec::from_iter(differing.map(|(name, _)| name)), ["export.json"]);
    let contents = |files: &Files| serde_json::from_slice::<Value>(&files["export.json"]);
    assert_eq!(contents(&before[0])?["frozen_analysis"]["name"], "First");
    assert_eq!(contents(&live)?["frozen_analysis"], Value::Null);
    let narrowed = format!("{}/export?analysis={}&condition=a", lab.path, frozen.id);
    let narrowed = lab.api.request(reqwest::Method::GET, &narrowed).send().await?;
    assert!(narrowed.headers()["content-disposition"].to_str()?.contains("Lab-First-a-csv.zip"));

    lab.api
        .post::<()>(
            &format!("/sessions/{}/calibrations", first.session.id),
            &Recalibrate::default(),
        )
        .await?;
    lab.looker(3, "a", 500.0).await?;
    lab.mark(left_part(0.9)).await?;
    let rules = ExclusionRules { min_rate_hz: Some(100.0), ..Default::default() };
    lab.put(&format!("{}/exclusion-rules", lab.path), &rules).await?;
    lab.put(&format!("{}/analysis-settings", lab.path), &json!({ "camera_lag_ms": 200 })).await?;
    reanalyse(&lab.api, &lab.study).await?;
    assert!(exports().await? == before);
    assert_eq!(
        rows(&lab.export("").await?["quality.csv"])?[0]["calibration_version"].parse::<u32>()? - 1,
        rows(&before[0]["quality.csv"])?[0]["calibration_version"].parse::<u32>()?
    );

    lab.api.delete(&format!("/subjects/{}", first.session.subject_id)).await?;
    let amended: Analysis = lab.api.get(&format!("/analyses/{}", frozen.id)).await?;
    assert_eq!(
        (frozen.amended, amended.amended, amended.sessions, amended.erased),
        (false, true, 1, 1)
    );
    let [after, ..] = exports().await?;
    let when = amended.amended_at.context("no time")?;
    assert_eq!(
        contents(&after)?["frozen_analysis"]["amended"],
        json!({ "at": when, "erased_sessions": 1 })
    );
    let said = format!("amended after it was frozen, last on {}", when.date_naive());
    assert!(String::from_utf8_lossy(&after["methods.txt"]).contains(&said));
    assert!(
        after
            .values()
            .all(|file| !String::from_utf8_lossy(file).contains(&first.session.pseudonym))
    );
    Ok(())
}
