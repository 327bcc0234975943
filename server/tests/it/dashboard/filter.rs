//! What is chosen is in the address, and holds on every page.

use anyhow::{Context, Result};
use tacit_gaze::geometry::StimulusPoint;
use tacit_protocol::analysis::{Analysis, ExclusionRules, NewAnalysis, SessionQuality};
use tacit_protocol::calibration::Recalibrate;
use tacit_protocol::study::Design;
use tacit_tests::{Api, Server};

use super::{Dashboard, POSTER_MS, poster_study, view_poster};

/// A name that is spoilt unless it is encoded and decoded exactly once.
const REMOVED: &str = "B & 5%25";
const MIDDLE: StimulusPoint = StimulusPoint::new(0.5, 0.5);

async fn lists(page: &Dashboard, pseudonyms: &str) -> Result<()> {
    let links = "[...document.querySelectorAll('tbody a')].map(link => link.textContent)";
    page.holds(&format!("{links}.join(' ') == '{pseudonyms}'")).await
}

async fn set_rules_and_keep_one(page: &Dashboard, api: &Api, path: &str) -> Result<()> {
    page.push("Exclusion rules").await?;
    page.wait_for_text("cannot apply: the study's method, explicit,").await?;
    page.enter("Most data loss (%)", "3.125").await?;
    page.enter("Lowest rate (Hz)", "500").await?;
    page.confirm("Apply rules").await?;
    let rules: ExclusionRules = api.get(&format!("{path}/exclusion-rules")).await?;
    assert_eq!(rules.max_data_loss, Some(0.03125));
    page.push("Exclusion rules").await?;
    page.shows("Most data loss (%)", "3.125").await?;
    page.shoot("dashboard-rules").await?;
    page.confirm("Apply rules").await?;
    page.push("Include or exclude p0001").await?;
    page.push("Keep").await?;
    page.enter("Reason", "The camera was fine.").await?;
    page.confirm("Apply").await?;
    page.holds(
        "/The camera was fine.*Kept by hand/s.test(document.querySelector('tbody tr').innerText)",
    )
    .await?;
    page.shoot("dashboard-kept").await.map(drop)
}

#[tokio::test]
async fn the_chosen_data_survives_reloads_and_holds_on_every_page() -> Result<()> {
    let server = Server::shared()?;
    let (account, api) = server.administrator().await?;
    let study = poster_study(&api, &["A", REMOVED]).await?;
    let path = format!("/studies/{}", study.summary.id);
    for seed in 0..2 {
        view_poster(&api, &study, seed, MIDDLE, POSTER_MS).await?;
    }
    api.settled(&study).await?;
    let paper = NewAnalysis { name: "Paper".into() };
    let paper: Analysis = api.post(&format!("{path}/analyses"), &paper).await?;
    let design = Design { conditions: vec!["A".into(), "C".into()], ..study.design.clone() };
    let study = api.open_study(&study, design).await?;
    view_poster(&api, &study, 2, MIDDLE, POSTER_MS).await?;
    let frozen: Vec<SessionQuality> =
        api.list(&format!("{path}/quality?analysis={}", paper.id)).await?;
    let row =
        frozen.iter().find(|row| row.condition.as_deref() == Some(REMOVED)).context("no row")?;
    let versions = format!("/sessions/{}/calibrations", row.session_id);
    api.post::<()>(&versions, &Recalibrate::default()).await?;
    api.settled(&study).await?;

    let page = Dashboard::of(server).await?;
    page.sign_in(&account.email).await?;
    page.visit(&format!("{path}/sessions")).await?;
    set_rules_and_keep_one(&page, &api, &path).await?;
    let conditions =
        "[...document.querySelectorAll('.tabbar label:last-child option')].map(one => one.text)";
    page.holds(&format!("{conditions}.join() == 'All,A,C,{REMOVED}'")).await?;
    page.push("Subject").await?;
    page.push("Subject").await?;
    lists(&page, "p0003 p0002 p0001").await?;
    page.choose("Show", "Excluded").await?;
    page.refresh().await?;
    lists(&page, "p0003 p0002").await?;
    page.back().await?;
    lists(&page, "p0003 p0002 p0001").await?;
    page.forward().await?;
    page.choose("Show", "All").await?;
    page.holds("!location.search.includes('excluded')").await?;

    page.push("p0003").await?;
    page.choose("Data", "Frozen: Paper").await?;
    page.wait_for_text("This session is not in the frozen analysis").await?;
    page.shoot("dashboard-not-frozen").await?;
    page.push("Sessions").await?;
    lists(&page, "p0002 p0001").await?;
    page.holds(&format!("{conditions}.join() == 'All,A,{REMOVED}'")).await?;
    page.choose("Condition", REMOVED).await?;
    page.refresh().await?;
    lists(&page, &row.pseudonym).await?;
    page.shows("Condition", REMOVED).await?;

    page.push(&row.pseudonym).await?;
    page.refresh().await?;
    let version = row.calibration_version.context("it is not calibrated")?;
    assert!(api.final_calibration(row.session_id).await?.version > version);
    page.wait_for_text(&format!("By explicit, version {version}")).await?;
    page.wait_for_text(&format!("Gaze by explicit, version {version}.")).await?;
    page.wait_for_text("Included").await?;
    assert!(!page.text().await?.contains("Recalibrate"));
    page.shoot("dashboard-frozen-session").await?;

    page.push("Manage").await?;
    page.push("Gaze").await?;
    page.push("Scanpaths").await?;
    page.refresh().await?;
    page.draws_near(MIDDLE).await?;
    page.push("Download PNG").await?;
    page.downloaded(&format!("Picture scanpaths, condition {REMOVED}, frozen Paper.png")).await?;
    page.push("Exports").await?;
    let download =
        "new URL(document.querySelector('a[download]')?.href ?? location.origin).searchParams";
    page.holds(&format!(
        "{download}.get('analysis') == '{}' && {download}.get('condition') == '{REMOVED}'",
        paper.id
    ))
    .await?;

    api.delete(&format!("/analyses/{}", paper.id)).await?;
    page.refresh().await?;
    page.wait_for_text("There is no such frozen analysis").await?;
    page.push("Show the study as it is now").await?;
    page.wait_for_text("Download zip").await?;
    page.finish().await
}
