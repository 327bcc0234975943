//! Every version of a session's calibration, by every method.

use tacit_gaze::Method;
use tacit_protocol::calibration::{CalibrationSummary, Recalibrate};

use super::OpenSession;
use crate::api;
use crate::ui::*;

pub fn card(open: OpenSession) -> AnyView {
    let (all, is_frozen) = (open.versions, open.filter.is_frozen());
    let (older, method, task) =
        (Bind::new(false), Bind::new(open.study.get().settings.method), Task::new());
    let versions = live(move || {
        let Some(all) = all.get() else { return nothing() };
        if all.is_empty() || (is_frozen && open.calibration_id().is_none()) {
            return empty(
                Icon::Target,
                "No calibration yet",
                "The first comes after a little viewing.",
            );
        }
        let is_latest = |one: &CalibrationSummary| {
            all.iter().all(|other| other.method != one.method || other.version <= one.version)
        };
        let listed = |one: &&CalibrationSummary| {
            open.calibration_id() == Some(one.id) || (!is_frozen && (older.get() || is_latest(one)))
        };
        let columns = Column::many(
            &["Method", "State", "Fitted"],
            &["Other viewers", "Expected error (90%)", ""],
        );
        let by = |method| all.iter().filter(move |one| one.method == method);
        let in_order = Method::ALL.iter().copied().flat_map(by);
        table(&columns, in_order.filter(listed).map(|one| line(open, one)))
    });
    let recalibrate = || {
        let methods = choices(Method::ALL.iter().map(|method| (*method, method.name())));
        let ask = button("Recalibrate").disabled(move || task.busy()).on(move || {
            let request = Recalibrate { method: Some(method.peek()) };
            task.run(async move {
                api::post::<()>(open.path("/calibrations"), request).await?;
                overlay::toast("The new version appears here once it is fitted");
                Ok(())
            });
        });
        views![Field::new("Method").select(methods, method), ask]
    };
    let content = views![
        task.error(),
        all.status(),
        versions,
        match is_frozen {
            true => muted("Only the version in the frozen analysis is listed."),
            false => Field::new("List earlier versions").check(older),
        },
    ];
    let about = "A version never changes. Expected error is estimated without targets; it is no measurement.";
    card_with(
        "Calibrations",
        about,
        open.filter.is_editable().then(recalibrate).into_any(),
        content,
    )
}

fn line(open: OpenSession, one: &CalibrationSummary) -> Vec<AnyView> {
    let (id, why) = (one.id, one.message.clone().map(|why| view! { <small>{why}</small> }));
    let expected = format::or_missing(one.expected_error, |error| {
        format!("{:.1}° ({:.1} to {:.1})", error.mean_deg, error.low_deg, error.high_deg)
    });
    let choice = if open.calibration_id() == Some(id) {
        badge(Tone::Accent, "On this page")
    } else {
        let one = one.clone();
        button("Show").on(move || open.chosen.set(Some(one.clone())))
    };
    cells![
        view! { <span class="label">{one.method.name()}</span>{muted(format!(" version {}", one.version))} },
        views![super::calibration_badge(one.state), why],
        format::moment(one.created_at) + if one.complete { "" } else { ", interim" },
        one.cohort_size.to_string(),
        expected,
        choice,
    ]
}
