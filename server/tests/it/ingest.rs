//! Batches are stored once, in the sender's own session, or refused with the reason.

use anyhow::Result;
use tacit_protocol::batch::Batch;
use tacit_protocol::calibration::{CalibrationDocument, SessionGaze};
use tacit_protocol::event::{Event, EventKind};
use tacit_protocol::participation::Plan;
use tacit_protocol::session::Session;
use tacit_protocol::stream::Reply;
use tacit_protocol::study::Design;
use tacit_protocol::{ProblemCode, limits};
use tacit_sim::LAPTOP;
use tacit_tests::{Stream, Take, eventually, refusal};

use crate::fixtures::{empty_second, open_study, participant};

#[tokio::test]
async fn a_batch_is_stored_once_however_often_and_by_whatever_way_it_comes() -> Result<()> {
    let (api, study) = open_study(Design::default()).await?;
    let (joined, mut client) = participant(&api, &study, &[]).await?;
    let mut streams = [
        Stream::open(&api.url, &joined.token).await?,
        Stream::open(&api.url, &joined.token).await?,
    ];
    let numbers = [2, 0, 0, 1, 2, 2];
    for number in numbers {
        for stream in &mut streams {
            stream.send(empty_second(number).encode()).await?;
        }
    }
    client.post(&empty_second(1)).await?;
    for stream in &mut streams {
        for _ in numbers {
            assert!(matches!(stream.reply().await?, Reply::Ack { run: 1, .. }));
        }
    }
    assert_eq!(api.get::<Session>(&client.path).await?.samples, 30);
    let gaze: SessionGaze = api.get(&format!("{}/gaze", client.path)).await?;
    assert!(
        gaze.points.iter().map(|point| point.time_ms).eq((0..30).map(|i| f64::from(i) * 100.0))
    );

    let other_bytes = Batch { number: 1, ..empty_second(5) };
    assert_eq!(refusal(streams[0].store(&other_bytes).await)?.code, ProblemCode::Conflict);
    Ok(())
}

#[tokio::test]
async fn a_session_finishes_only_with_all_its_batches_and_then_takes_no_more() -> Result<()> {
    let (api, study) = open_study(Design::default()).await?;
    let (_, mut client) = participant(&api, &study, &[]).await?;
    client.post(&empty_second(1)).await?;
    assert_eq!(refusal(client.finish().await)?.code, ProblemCode::BatchesMissing);
    client.post(&empty_second(0)).await?;
    assert_eq!(client.finish().await?, client.finish().await?);
    client.post(&empty_second(0)).await?;
    assert_eq!(refusal(client.post(&empty_second(2)).await)?.code, ProblemCode::Conflict);
    Ok(())
}

#[tokio::test]
async fn a_bad_batch_is_refused_by_its_number_and_the_stream_goes_on() -> Result<()> {
    let (api, study) = open_study(Design::default()).await?;
    let (joined, mut client) = participant(&api, &study, &[]).await?;
    let mut stream = Stream::open(&api.url, &joined.token).await?;
    let event = |time_ms, kind| Batch::new(1, 0, Vec::new(), vec![Event::new(time_ms, kind)]);
    let huge = EventKind::Page { url: "x".repeat(limits::BATCH_BYTES) };
    let cases = [
        (Batch { run: 9, ..empty_second(0) }, "no run 9"),
        (Batch { run: u32::MAX, ..empty_second(0) }, "no run"),
        (Batch { feature_version: 0, ..empty_second(0) }, "version 0"),
        (event(f64::NAN, EventKind::Paused), "impossible"),
        (event(limits::SESSION_MS * 2.0, EventKind::Paused), "within 4 hours"),
        (event(0.0, huge), "at most"),
    ];
    for (batch, reason) in cases {
        let problem = refusal(stream.store(&batch).await)?;
        assert!(problem.detail.contains(reason) && !problem.code.is_temporary(), "{problem:?}");
    }
    stream.store(&empty_second(0)).await?;
    let mistyped = event(0.0, EventKind::StepStarted { step: "warmup".into() });
    assert!(refusal(client.post(&mistyped).await)?.detail.contains("only: warm-up, validation"));
    Ok(())
}

#[tokio::test]
async fn a_reload_resumes_after_the_last_whole_step_on_a_later_clock() -> Result<()> {
    let (api, study) = open_study(Design::default()).await?;
    let (_, mut client) = participant(&api, &study, &[]).await?;
    let (take, _) = Take::default_study(2);
    for batch in &take.batches(1, &take.record().samples)[..45] {
        client.post(batch).await?;
    }
    let interim = eventually("a running session is calibrated", async || {
        let latest: CalibrationDocument =
            client.api.get(&format!("{}/calibration", client.path)).await?;
        Ok((latest.version > 0).then_some(latest))
    });
    assert!(!interim.await?.complete);

    let plan: Plan = client.api.get(&format!("{}/plan", client.path)).await?;
    assert_eq!(plan.completed_steps, ["warm-up"]);
    let second = client.start_run(LAPTOP, None).await?;
    assert!(second.number == 2 && second.offset_ms > 44_900.0, "{second:?}");
    client.post(&Batch { run: 2, ..empty_second(0) }).await?;
    let gaze: SessionGaze = api.get(&format!("{}/gaze", client.path)).await?;
    assert!(gaze.points.is_sorted_by(|a, b| a.time_ms < b.time_ms));
    assert!(gaze.points.iter().rev().take(10).all(|point| point.status == "no_face"));
    Ok(())
}
