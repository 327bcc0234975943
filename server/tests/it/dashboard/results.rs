use anyhow::{Context, Result};
use tacit_demo::shop;
use tacit_gaze::geometry::StimulusPoint;
use tacit_gaze::viewing::StimulusFixation;
use tacit_protocol::analysis::{Area, Areas, Region, Surface};
use tacit_protocol::calibration::Recalibrate;
use tacit_protocol::event::{Event, EventKind, TargetPurpose};
use tacit_protocol::operations::{Job, JobState};
use tacit_protocol::participation::{CheckReport, CheckStage};
use tacit_protocol::session::Session;
use tacit_protocol::study::{Design, SiteSource, Step, StepKind, Study, TargetPattern};
use tacit_tests::{Api, Server, Take, drawn, eventually};
use uuid::Uuid;

use super::{Dashboard, POSTER_MS, poster_study, view_poster};
use crate::fixtures::picture;

/// Where everyone looks in the picture, and in the first and the second half of the video.
const POSTER: StimulusPoint = StimulusPoint::new(0.25, 0.3);
const FILM: [StimulusPoint; 2] = [StimulusPoint::new(0.2, 0.5), StimulusPoint::new(0.8, 0.5)];
/// The middle of a product's card, in the shop's page.
const WOOL: StimulusPoint = StimulusPoint::new(0.5, 0.77);
const SHOWN_MS: u32 = 4_000;

/// Scrolls to the foot of the shop and looks at the wool.
fn browse(take: &mut Take) {
    let (mut view, elements) = shop::layout(take.path.screen.rect());
    view.scroll.y = view.page_height - view.viewport.height;
    let span = take.path.fixate(view.page_rect().screen_from_stimulus(WOOL), SHOWN_MS.into());
    let events = [
        EventKind::Page { url: String::new() },
        EventKind::Layout { elements },
        EventKind::View(view),
    ];
    take.step("shop", span.clone(), events.map(|kind| Event::new(span.start, kind)).into());
}

/// A study of a video, a picture and a website that three simulated people have taken.
async fn taken_study(api: &Api) -> Result<Study> {
    let study = api.create_study("Results").await?;
    let video = drawn("film.mp4", "color=gray:s=160x100:d=4:r=5", &[])?;
    let video =
        StepKind::Video { stimulus: api.upload(&study, "film.mp4", video).await?.id, muted: true };
    let poster = api.upload(&study, "poster.png", picture("gray")?).await?.id;
    let poster = StepKind::Picture { stimulus: poster, duration_ms: SHOWN_MS };
    let stimulus = api.upload_site(&study, "shop.html", shop::HTML.into()).await?.id;
    let (source, task) = (SiteSource::Hosted { stimulus }, String::new());
    let site = StepKind::Website { source, task, time_limit_ms: SHOWN_MS, page_width: None };
    let mut design = Design { conditions: vec!["A".into(), "B".into()], ..Design::default() };
    design.steps.splice(
        1..1,
        [Step::new("film", video), Step::new("poster", poster), Step::new("shop", site)],
    );
    let study = api.open_study(&study, design).await?;
    for seed in 0..3 {
        let mut take = Take::new(seed);
        take.watch("warm-up", |path| path.warmup(0.9));
        for (step, points) in [("film", FILM), ("poster", [POSTER; 2])] {
            let half_ms = f64::from(SHOWN_MS) / 2.0;
            let fixation = |half: usize| StimulusFixation {
                viewer: 0,
                start_ms: half as f64 * half_ms,
                duration_ms: half_ms,
                point: points[half],
            };
            take.watch(step, |path| {
                path.replay(&[fixation(0), fixation(1)], path.screen.rect(), SHOWN_MS.into())
            });
        }
        browse(&mut take);
        take.targets("validation", TargetPurpose::Validation, &TargetPattern::Thirteen.points());
        take.perform(api, &api.join(&study, &[]).await?).await?;
    }
    api.settled(&study).await?;
    Ok(study)
}

async fn explore_gaze(page: &Dashboard) -> Result<()> {
    page.push("Gaze").await?;
    for view in ["Heatmap", "Replay"] {
        page.push(view).await?;
        for (time_ms, point) in [1_000, 3_200].into_iter().zip(FILM) {
            page.seek(time_ms).await?;
            page.draws_near(point).await?;
        }
    }
    page.push("Heatmap").await?;
    page.push("Website: /").await?;
    page.wait_for_text("Show the page itself").await?;
    page.draws_near(WOOL).await?;
    page.push("Picture").await?;
    page.wait_for(".surface img").await?;
    page.draws_near(POSTER).await?;
    page.push("Scanpaths").await?;
    page.choose("Participant", "p0002").await?;
    page.draws_near(POSTER).await?;
    page.push("Download PNG").await?;
    assert!(page.downloaded("Picture scanpaths, p0002.png").await?.starts_with(b"\x89PNG"));
    Ok(())
}

async fn draw_areas(page: &Dashboard, api: &Api, path: &str) -> Result<()> {
    page.push("Areas").await?;
    page.push("Rectangle").await?;
    page.enter("Width (%)", "1").await?;
    page.wait_for_text("Too small").await?;
    for (side, percent) in
        [("Left (%)", "0"), ("Top (%)", "0"), ("Width (%)", "55"), ("Height (%)", "70")]
    {
        page.enter(side, percent).await?;
    }
    page.push("Looked at all").await?;
    page.holds("/Area 1 . A\\s+100 /.test(document.querySelector('.chart-rows')?.innerText)")
        .await?;

    page.push("Website: /").await?;
    page.push_in_row("Wool", "Make an area").await?;
    page.holds("/Wool . A\\s+[2-4][.]/.test(document.querySelector('.chart-rows')?.innerText)")
        .await?;

    page.push("Video").await?;
    page.wait_for_text("No areas").await?;
    for (time_ms, (from, to)) in [(0, (-300, -100)), (3_000, (-200, 200))] {
        page.seek(time_ms).await?;
        let pad = page.wait_for(".sketch").await?;
        page.execute("arguments[0].scrollIntoView({ block: 'center' })", [pad.to_json()?]).await?;
        let press = page.action_chain().move_to_element_with_offset(
            &pad,
            from,
            if time_ms == 0 { -80 } else { 0 },
        );
        press
            .click_and_hold()
            .move_to_element_with_offset(&pad, to, 80)
            .release()
            .perform()
            .await?;
    }
    let surfaces: Vec<Surface> = api.list(&format!("{path}/surfaces")).await?;
    let film = surfaces.iter().find(|surface| surface.step == "film").context("no film")?;
    let region = eventually("the area has two keyframes", async || {
        let Areas { mut areas, .. } =
            api.get(&format!("{path}/surfaces/{}/areas", film.id)).await?;
        let moves =
            |region: &Region| matches!(region, Region::Shape { keyframes } if keyframes.len() == 2);
        Ok(areas.pop().map(|area| area.region).filter(moves))
    })
    .await?;
    let left = |time_ms| region.shape_at(time_ms).map(|shape| shape.bounds()[0]);
    assert!(left(0.0) < Some(0.25) && left(3_000.0) > Some(0.5), "{region:?}");

    // A colleague saves, and the next change here must not undo that.
    let saved = format!("{path}/surfaces/{}/areas", film.id);
    let theirs = vec![Area { name: "A colleague's".into(), region }];
    let theirs: Areas = api.put(&saved, &Areas { areas: theirs, revision: None }).await?;
    page.push("Ellipse").await?;
    page.wait_for_text("Someone else has changed these areas").await?;
    page.shoot("dashboard-stale-areas").await?;
    assert_eq!(api.get::<Areas>(&saved).await?, theirs);
    page.push("Load their areas").await?;
    page.wait_for_text("A colleague's").await?;
    page.push("Ellipse").await?;
    eventually("both areas are saved", async || {
        Ok((api.get::<Areas>(&saved).await?.areas.len() == 2).then_some(()))
    })
    .await?;
    super::polygon::draw_late(page, api, &saved).await
}

/// A session's record is damaged until its job has failed, and then mended.
async fn retry_a_failed_job(
    page: &Dashboard,
    server: &Server,
    api: &Api,
    study: &Study,
) -> Result<()> {
    let id = study.summary.id;
    let session = api.list::<Session>(&format!("/studies/{id}/sessions")).await?[0].id;
    let change = |body| {
        server.sql(&format!(
            "update batches set body = {body} where session_id = '{session}' and number = 0"
        ))
    };
    change(r"'\xffffffffffffffff'::bytea || body")?;
    api.post::<()>(&format!("/sessions/{session}/calibrations"), &Recalibrate::default()).await?;
    eventually("the job has failed", async || {
        server.sql(&format!("update jobs set run_at = now() where study_id = '{id}'"))?;
        let jobs = api.list::<Job>(&format!("/studies/{id}/jobs")).await?;
        Ok(jobs.into_iter().find(|job| job.state == JobState::Failed))
    })
    .await?;
    page.refresh().await?;
    page.holds(
        "/job has failed.*batch is damaged/.test(document.querySelector('.failure')?.innerText)",
    )
    .await?;
    page.shoot("dashboard-failed-job").await?;
    page.push("See jobs").await?;
    page.wait_for_text("Attempts").await?;
    change("substring(body from 9)")?;
    page.push("Retry failed jobs").await?;
    page.wait_for_text("All work is done").await?;
    page.holds("!document.querySelector('.failure')").await
}

async fn inspect_session(page: &Dashboard) -> Result<()> {
    page.push("p0001").await?;
    for figure in ["Validation targets", "Error against viewing time", "Head position over time"] {
        page.wait_for(&format!("svg[aria-label^='{figure}']")).await?;
    }
    page.seek(3_200).await?;
    page.draws_near(FILM[1]).await?;
    page.holds("Math.abs(document.querySelector('.surface video').currentTime - 3.2) < 0.1")
        .await?;
    for (method, figure) in
        [("wang-ji", "svg[aria-label*='feasible region']"), ("choi", ".thumbnails canvas")]
    {
        page.choose("Method", method).await?;
        page.push("Recalibrate").await?;
        page.push_in_row(method, "Show").await?;
        page.wait_for(figure).await?;
        if method == "wang-ji" {
            read_feasible_region(page).await?;
        }
    }
    Ok(())
}

/// The close-up's axes reach at most a few degrees beyond the region, however small that is.
async fn read_feasible_region(page: &Dashboard) -> Result<()> {
    const MEASURE: &str = "(() => {
        const plot = document.querySelector('svg[aria-label^=Close-up]');
        plot.scrollIntoView({ block: 'center' });
        const labels = [...plot.querySelectorAll('text[text-anchor=middle]')];
        const ticks = labels.map(label => Number(label.textContent)).filter(isFinite);
        const share = plot.querySelector('.region').getBBox().width / plot.querySelector('.rule').getBBox().width;
        return [ticks.at(-1) - ticks[0], share];
    })()";
    let [axis_deg, share]: [f64; 2] = page.evaluate(MEASURE).await?;
    assert!(axis_deg <= 4.0 || share > 0.4, "it covers {share} of {axis_deg}°");
    page.shoot("dashboard-feasible-region").await.map(drop)
}

#[tokio::test]
async fn every_view_shows_a_taken_study() -> Result<()> {
    let server = Server::shared()?;
    let (account, api) = server.administrator().await?;
    let study = taken_study(&api).await?;
    let path = format!("/studies/{}", study.summary.id);
    let refused = CheckReport { key: Uuid::new_v4(), stage: CheckStage::CameraRefused };
    api.put::<()>(&format!("/join/{}/camera-check", study.summary.slug), &refused).await?;
    let page = Dashboard::of(server).await?;
    page.sign_in(&account.email).await?;
    page.click(".tile").await?;
    page.wait_for("svg[aria-label^='3 sessions: median']").await?;
    page.wait_for_text("Camera not allowed").await?;
    page.evaluate::<()>("void scrollTo(0, 1e4)").await?;
    page.shoot("dashboard-drop-outs").await?;
    retry_a_failed_job(&page, server, &api, &study).await?;
    explore_gaze(&page).await?;
    draw_areas(&page, &api, &path).await?;
    page.push("Warm-up").await?;
    page.wait_for_text("No areas").await?;
    page.push("Copy from…").await?;
    page.choose("From", "Picture").await?;
    page.confirm("Copy").await?;
    page.shows("Width (%)", "55").await?;
    page.wait_for_text("B less A").await?;

    page.push("Exports").await?;
    page.push("Freeze an analysis").await?;
    page.enter("Name", "First look").await?;
    page.confirm("Freeze").await?;
    page.push("Download zip").await?;
    assert!(page.downloaded(".zip").await?.starts_with(b"PK"));

    page.push("Sessions").await?;
    for first in ["p0001", "p0003"] {
        page.push("Subject").await?;
        page.holds(&format!("document.querySelector('tbody a').textContent == '{first}'")).await?;
    }
    page.push("Include or exclude p0002").await?;
    page.push("Exclude").await?;
    page.confirm("Apply").await?;
    page.push("Exclusion rules").await?;
    page.enter("Lowest rate (Hz)", "500").await?;
    page.confirm("Apply rules").await?;
    page.wait_for_text("Excluded by rule").await?;
    page.wait_for_text("Excluded by hand").await?;

    inspect_session(&page).await?;
    page.push("Erase subject").await?;
    page.confirm("Erase for good").await?;
    page.push("Overview").await?;
    page.wait_for_text("2 excluded").await?;
    page.choose("Data", "Frozen: First look").await?;
    page.wait_for("svg[aria-label^='2 sessions: median']").await?;
    page.wait_for_text("Amended by an erasure").await?;
    page.push("Manage").await?;
    page.holds("/Export.*Eras|Eras.*Export/s.test([...document.querySelectorAll('tbody')].pop()?.innerText)").await?;
    page.finish().await
}

#[tokio::test]
async fn scanpaths_hold_the_first_people_until_all_are_loaded() -> Result<()> {
    let server = Server::shared()?;
    let (account, api) = server.administrator().await?;
    let study = poster_study(&api, &[]).await?;
    for seed in 0..26 {
        let point = if seed == 25 { FILM[1] } else { POSTER };
        view_poster(&api, &study, seed, point, POSTER_MS).await?;
    }
    api.settled(&study).await?;
    let page = Dashboard::of(server).await?;
    page.sign_in(&account.email).await?;
    page.click(".tile").await?;
    page.push("Gaze").await?;
    page.push("Scanpaths").await?;
    page.wait_for_text("the first 25 of 26 participants").await?;
    page.push("Load all").await?;
    page.choose("Participant", "p0026").await?;
    page.draws_near(FILM[1]).await?;
    page.holds("!/Load all|Loading participants/.test(document.body.innerText)").await?;
    page.shoot("dashboard-load-all").await?;
    page.finish().await
}
