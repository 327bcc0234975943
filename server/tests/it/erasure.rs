//! What an erasure takes from other people's results, and what it leaves them.

use anyhow::{Context, Result};
use tacit_gaze::calibration::State;
use tacit_protocol::ProblemCode;
use tacit_protocol::analysis::{Analysis, NewAnalysis, SessionQuality};
use tacit_protocol::calibration::{CalibrationDocument, CalibrationSummary, SessionGaze};
use tacit_tests::{Server, refusal};

use crate::calibrations::{study_with_a_picture, watching_the_picture};
use crate::fixtures::delete_features;

#[tokio::test]
async fn no_version_that_drew_on_an_erased_subject_remains() -> Result<()> {
    let (server, (api, study)) = (Server::shared()?, study_with_a_picture().await?);
    let path = format!("/studies/{}", study.summary.id);
    let mut people = Vec::new();
    for seed in 1..=3 {
        let joined = api.join(&study, &[]).await?;
        watching_the_picture(seed).perform(&api, &joined).await?;
        api.settled(&study).await?;
        people.push(joined.plan);
    }
    let [erased, expired, intact] = [0, 1, 2].map(|index| &people[index]);
    let versions = async |session| {
        api.list::<CalibrationSummary>(&format!("/sessions/{session}/calibrations")).await
    };
    let gaze = async |session| api.get::<SessionGaze>(&format!("/sessions/{session}/gaze")).await;
    let analysis: Analysis =
        api.post(&format!("{path}/analyses"), &NewAnalysis { name: "Before".into() }).await?;
    let scopes = [String::new(), format!("?analysis={}", analysis.id)];
    let results = async |scope| api.list::<SessionQuality>(&format!("{path}/quality{scope}")).await;

    let (listed, shown) = (versions(expired.session_id).await?, gaze(expired.session_id).await?);
    delete_features(server, &study, expired.session_id).await?;
    assert_eq!(versions(expired.session_id).await?, listed, "the fallback fit is not shown");
    let before = [listed, versions(intact.session_id).await?];

    api.delete(&format!("/subjects/{}", erased.subject_id)).await?;
    for scope in &scopes {
        assert!(results(scope).await?.iter().all(|row| row.calibration_id.is_some()));
    }
    api.settled(&study).await?;
    for version in before.iter().flatten().filter(|version| version.cohort_size > 0) {
        let gone = api.get::<CalibrationDocument>(&format!("/calibrations/{}", version.id)).await;
        assert_eq!(refusal(gone)?.code, ProblemCode::NotFound);
    }
    // One falls back on their own data; the other is fitted again with the cohort that is left.
    for ((plan, cohort_size), before) in [(expired, 0), (intact, 1)].into_iter().zip(&before) {
        let latest = gaze(plan.session_id).await?.calibration.context("no calibration")?;
        assert_eq!((latest.state, latest.cohort_size), (State::Ready, cohort_size));
        assert!(before[0].cohort_size > cohort_size && before[0].version < latest.version);
        for scope in &scopes {
            let used = |row: &SessionQuality| row.calibration_id == Some(latest.id);
            assert!(results(scope).await?.iter().any(used), "{scope}");
        }
    }
    let kept = gaze(expired.session_id).await?.points;
    let moved: Vec<_> = (kept.iter().zip(&shown.points))
        .filter_map(|(now, then)| Some(now.point?.distance(then.point?)))
        .collect();
    assert!(moved.len() * 10 > shown.points.len() * 8);
    assert!(moved.iter().sum::<f64>() / (moved.len() as f64) < 50.0);
    let traces =
        format!("select count(*) from calibrations c where c::text ~ '{}'", erased.subject_id);
    assert_eq!(server.sql(&traces)?, "0");
    Ok(())
}
