//! Background work that waits, runs or has failed.

use tacit_protocol::Paged;
use tacit_protocol::operations::{Job, JobState};

use crate::api;
use crate::study::OpenStudy;
use crate::ui::*;

/// A line on every tab while some job has failed. The server lists those first.
pub fn alarm(study: OpenStudy) -> AnyView {
    let jobs =
        Remote::<Paged<Job>>::at(move || study.path("/jobs?limit=1")).refreshing(10, |_| true);
    live(move || {
        let failed = jobs.get().and_then(|jobs| jobs.items.first().cloned());
        let Some(job) = failed.filter(|job| job.state == JobState::Failed) else {
            return nothing();
        };
        let text = format!("A background job has failed: {}", job.error.unwrap_or_default());
        block(
            "failure",
            views![notice(Tone::Warning, text), button("See jobs").to(study.href("/manage"))],
        )
    })
}

pub fn card(study: OpenStudy) -> AnyView {
    let (pager, task) = (Pager::new(), Task::new());
    let jobs =
        Remote::<Paged<Job>>::at(move || pager.query(study.path("/jobs"))).refreshing(3, |_| true);
    let content = jobs.view(move |page| {
        if page.total == 0 {
            return empty(
                Icon::Check,
                "All work is done",
                "No job is waiting, and none has failed.",
            );
        }
        let columns = ["Job", "For", "State", "Attempts", "Since", "Reason"].map(Column::text);
        views![table(&columns, page.items.iter().map(|job| line(study, job))), pager.view(page)]
    });
    let any_failed =
        move || jobs.get().is_some_and(|page| page.items.iter().any(|job| job.error.is_some()));
    let retry = study.for_owner(|| {
        button("Retry failed jobs").disabled(move || !any_failed()).on(move || {
            task.run(async move {
                api::post(study.path("/jobs/retry"), ()).await.map(|()| jobs.reload())
            });
        })
    });
    let about = "Preparing uploads, fitting calibrations and analysing gaze. A job that fails holds up no other.";
    card_with("Background jobs", about, retry, views![task.error(), content])
}

fn line(study: OpenStudy, job: &Job) -> Vec<AnyView> {
    let subject = match (job.session_id, job.stimulus_id) {
        (Some(id), _) => study.link(format!("/sessions/{id}"), "A session"),
        (_, Some(id)) => study.stimulus(id).map(|stimulus| stimulus.name).into_any(),
        _ => "The study".into_any(),
    };
    let tone = match job.state {
        JobState::Waiting => Tone::Neutral,
        JobState::Running => Tone::Accent,
        JobState::Failed => Tone::Bad,
    };
    cells![
        format::words(&job.kind),
        subject,
        badge(tone, format::label(job.state)),
        job.attempts.to_string(),
        format::moment(job.created_at),
        job.error.clone(),
    ]
}
