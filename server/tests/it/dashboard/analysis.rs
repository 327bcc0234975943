//! The analysis settings, trials that do not count, and sessions with several setups.

use anyhow::Result;
use tacit_gaze::Method;
use tacit_gaze::geometry::StimulusPoint;
use tacit_protocol::analysis::AnalysisSettings;
use tacit_protocol::event::TargetPurpose;
use tacit_protocol::study::TargetPattern;
use tacit_sim::{LAPTOP, MONITOR};
use tacit_tests::{Client, Server, Take};

use super::{Dashboard, POSTER_MS, poster_study, view_poster};
use crate::fixtures::adjust;

const LEFT: StimulusPoint = StimulusPoint::new(0.2, 0.5);
const RIGHT: StimulusPoint = StimulusPoint::new(0.8, 0.5);

#[tokio::test]
async fn a_trial_that_was_cut_short_counts_only_once_the_owner_analyses_again() -> Result<()> {
    let server = Server::shared()?;
    let (account, api) = server.administrator().await?;
    let study = poster_study(&api, &[]).await?;
    let path = format!("/studies/{}", study.summary.id);
    view_poster(&api, &study, 0, LEFT, POSTER_MS).await?;
    view_poster(&api, &study, 1, RIGHT, POSTER_MS / 3).await?;
    api.settled(&study).await?;
    let page = Dashboard::of(server).await?;
    page.sign_in(&account.email).await?;

    page.visit(&format!("{path}/sessions")).await?;
    page.push("p0002").await?;
    page.wait_for_text("did not see it to its end").await?;
    page.shoot("dashboard-cut-short").await?;
    page.push("Picture").await?;
    page.wait_for_text("This trial does not count").await?;
    page.push("Scanpaths").await?;
    page.draws_near(RIGHT).await?;
    page.shoot("dashboard-cut-short-gaze").await?;
    page.choose("Participant", "Everyone").await?;
    page.draws_near(LEFT).await?;

    page.push("Analysis").await?;
    page.tick("Count trials that were cut short").await?;
    page.enter("Most data loss in a trial (%)", "62.5").await?;
    page.push("Save for later sessions only").await?;
    page.wait_for_text("were used for 2 of 2 sessions").await?;
    let saved: AnalysisSettings = api.get(&format!("{path}/analysis-settings")).await?;
    let expected = AnalysisSettings {
        include_cut_short: true,
        max_trial_data_loss: 0.625,
        ..Default::default()
    };
    assert_eq!(saved, expected);
    page.push("Gaze").await?;
    page.wait_for_text("1 of 2 trials").await?;
    page.push("Analysis settings").await?;
    page.push("Save and analyse again").await?;
    page.confirm("Analyse again").await?;
    page.wait_for_text("up to date").await?;
    page.shoot("dashboard-analysis").await?;
    page.push("Gaze").await?;
    page.push("Heatmap").await?;
    page.wait_for_text("of 2 participants").await?;

    for table in ["sessions", "results"] {
        server.sql(&format!(
            "update {table} set recipe = jsonb_set(recipe, '{{version}}', '1') where study_id = '{}'",
            study.summary.id
        ))?;
    }
    adjust(&api, &study, |settings| settings.method = Method::Choi).await?;
    page.visit(&format!("{path}/sessions")).await?;
    page.wait_for_text("A better analysis is available for 2 of 2 sessions").await?;
    page.wait_for_text("Another method than choi").await?;
    page.wait_for_text("By explicit").await?;
    page.shoot("dashboard-better-analysis").await?;
    page.push("Manage").await?;
    page.wait_for_text("Reanalysis").await?;
    page.finish().await
}

#[tokio::test]
async fn a_session_that_moved_to_another_screen_shows_both_setups() -> Result<()> {
    let server = Server::shared()?;
    let (account, api) = server.administrator().await?;
    let study = poster_study(&api, &[]).await?;
    let joined = api.join(&study, &[]).await?;
    let mut client = Client::new(&api, &joined);
    for screen in [LAPTOP, MONITOR] {
        let mut take = Take::on(screen, 0);
        take.targets("targets", TargetPurpose::Calibration, &TargetPattern::Nine.points());
        let run = client.start_run(screen, None).await?;
        for batch in take.batches(run.number, &take.record().samples) {
            client.post(&batch).await?;
        }
    }
    client.finish().await?;
    api.settled(&study).await?;
    let page = Dashboard::of(server).await?;
    page.sign_in(&account.email).await?;
    page.visit(&format!("/studies/{}/sessions/{}", study.summary.id, joined.plan.session_id))
        .await?;
    for (screen, when) in [(LAPTOP, "0:00."), (MONITOR, "the last setup")] {
        page.wait_for_text(&format!("× {:.1} cm: {when}", screen.height_mm / 10.0)).await?;
    }
    page.evaluate::<()>("void document.querySelector('h3:has(+ .badge)').scrollIntoView()").await?;
    page.shoot("dashboard-setups").await?;
    page.finish().await
}
