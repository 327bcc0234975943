use anyhow::{Context, Result};
use tacit_protocol::analysis::{AreaResults, LearningCurve, Overview, SessionQuality, Surface};
use tacit_protocol::study::StudySummary;
use tacit_tests::Server;
use tacit_tests::process::output;

use super::rows;

#[tokio::test]
async fn the_demo_shows_its_effect_and_exports_from_the_command_line() -> Result<()> {
    let server = Server::start(&[])?;
    output(&mut server.command(&["demo"])?)?;
    let api = server.api();
    let studies: Vec<StudySummary> = api.list("/studies?name=demo").await?;
    let path = format!("/studies/{}", studies[0].id);
    let overview: Overview = api.get(&format!("{path}/overview")).await?;
    assert!(overview.simulated && overview.total.included >= 15, "{overview:?}");
    assert_eq!((overview.total.started, overview.total.dropped_out), (20, 2));
    assert_eq!(overview.steps.iter().map(|step| step.left_here).sum::<u32>(), 2);
    assert!(overview.measured_error_deg.context("no error")?.median < 4.0);

    let surfaces: Vec<Surface> = api.list(&format!("{path}/surfaces")).await?;
    for (step, area) in [("video", "Sheep"), ("shop", "Wool")] {
        let surface = surfaces.iter().find(|surface| surface.step == step).context(step)?;
        let results: AreaResults =
            api.get(&format!("{path}/surfaces/{}/area-results", surface.id)).await?;
        let area = results.areas.iter().find(|result| result.name == area).context(area)?;
        let dwell =
            |index: usize| area.conditions[index].dwell_ms.as_ref().map_or(0.0, |dwell| dwell.mean);
        assert!(dwell(1) > 1.2 * dwell(0), "{step}: {} against {}", dwell(1), dwell(0));
    }
    let first: Vec<SessionQuality> = api.list(&format!("{path}/quality?limit=1")).await?;
    let curve: LearningCurve =
        api.get(&format!("/sessions/{}/learning-curve", first[0].session_id)).await?;
    let (early, late) = (&curve.points[0], curve.points.last().context("no curve")?);
    assert!(
        late.ready && late.measured_error_deg < early.measured_error_deg.or(Some(f64::MAX)),
        "{curve:?}"
    );

    let folder = tempfile::tempdir()?;
    let out = folder.path().to_str().context("the folder's name is not text")?;
    let export =
        |study| output(&mut server.command(&["export", study, "--format", "bids", "--out", out])?);
    assert!(
        format!("{:#}", export("absent").err().context("exported")?)
            .contains("No study has the name")
    );
    export("demo")?;
    assert_eq!(
        rows(&std::fs::read(folder.path().join("derivatives/tacit/quality.csv"))?)?.len(),
        20
    );
    assert!(folder.path().join("sub-p0001/beh/sub-p0001_task-viewing_run-1_events.tsv").exists());
    assert!(
        format!("{:#}", export("demo").err().context("exported twice")?).contains("is not empty")
    );
    Ok(())
}
