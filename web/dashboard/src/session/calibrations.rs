//! Every version of a session's calibration, by every method.

use tacit_gaze::Method;
use tacit_protocol::calibration::{CalibrationSummary, Recalibrate};

use super::Visit;
use crate::api;
use crate::ui::*;

pub fn card(visit: Visit) -> AnyView {
    let all = Remote::<Vec<CalibrationSummary>>::all(move || visit.path("/calibrations"));
    let (older, method, task) =
        (Bind::new(false), Bind::new(visit.study.get().settings.method), Task::new());
    let versions = live(move || {
        let Some(all) = all.get() else { return nothing() };
        if all.is_empty() {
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
            older.get() || is_latest(one) || visit.calibration_id() == Some(one.id)
        };
        let columns = Column::many(
            &["Method", "State", "Fitted"],
            &["Other viewers", "Expected error (90%)", ""],
        );
        let by = |method| all.iter().filter(move |one| one.method == method);
        let in_order = Method::ALL.iter().copied().flat_map(by);
        table(&columns, in_order.filter(listed).map(|one| line(visit, one)))
    });
    let recalibrate = || {
        let methods = choices(Method::ALL.iter().map(|method| (*method, method.name())));
        let ask = button("Recalibrate").disabled(move || task.busy()).on(move || {
            let request = Recalibrate { method: Some(method.peek()) };
            task.run(async move {
                api::post::<()>(visit.path("/calibrations"), request).await?;
                overlay::toast("The new version appears here once it is fitted");
                Ok(())
            });
        });
        views![Field::new("Method").select(methods, method), ask]
    };
    let content = views![
        task.error(),
        all.refreshing(3, |_| true).status(),
        versions,
        Field::new("List earlier versions").check(older),
    ];
    let about = "A version never changes. Expected error is estimated without targets; it is no measurement.";
    card_with("Calibrations", about, visit.study.for_owner(recalibrate), content)
}

fn line(visit: Visit, one: &CalibrationSummary) -> Vec<AnyView> {
    let (id, why) = (one.id, one.message.clone().map(|why| view! { <small>{why}</small> }));
    let expected = format::or_missing(one.expected_error, |error| {
        format!("{:.1}° ({:.1} to {:.1})", error.mean_deg, error.low_deg, error.high_deg)
    });
    let choice = if visit.calibration_id() == Some(id) {
        badge(Tone::Accent, "On this page")
    } else {
        let one = one.clone();
        button("Show").on(move || visit.chosen.set(Some(one.clone())))
    };
    cells![
        view! { <span class="label">{one.method.name()}</span>{muted(format!(" version {}", one.version))} },
        views![super::calibration_badge(one), why],
        format::moment(one.created_at) + if one.complete { "" } else { ", interim" },
        one.cohort_size.to_string(),
        expected,
        choice,
    ]
}
