//! Which methods calibrate a study's sessions, on what, and with which settings.

use tacit_gaze::Method;
use tacit_gaze::methods::choi::ChoiSettings;
use tacit_gaze::methods::wang_ji::{Kappa, Variant, WangJiSettings};
use tacit_gaze::methods::{MapSource, Settings};
use tacit_protocol::calibration::Recalibrate;
use tacit_protocol::study::{Design, QualityGate, Step};

use super::{Draft, beside, editable, group};
use crate::api;
use crate::ui::*;

fn about(method: Method) -> &'static str {
    match method {
        Method::Fused => "Recommended. Uses all that the study knows about where people look.",
        Method::WangJi => "Wang and Ji: a 3D eye model under four constraints.",
        Method::Choi => "Choi et al.: clusters of eye images, saliency and a Gaussian process.",
        Method::Sugano => "Choi's baseline, with hard clusters.",
        Method::CentrePrior => "A baseline that takes gaze to gather at the screen's centre.",
        Method::SaliencyPrior => "A baseline that takes gaze to follow saliency.",
        Method::Explicit => "Fitted on the targets of a calibration step, which the study needs.",
    }
}

pub fn section(draft: Draft) -> AnyView {
    let main = draft.settings.part(|all| &mut all.method);
    let compared = draft.settings.part(|all| &mut all.compare_methods);
    let options = choices(Method::ALL.iter().map(|method| (*method, method.name())));
    let others = move |main| {
        let tick = |&method: &Method| {
            Field::new(method.name()).hint(about(method)).check(compared.has(method))
        };
        block("halves tight", list(Method::ALL.iter().filter(|method| **method != main).map(tick)))
    };
    let methods = views![
        Field::new("Method that the results use").select(options, main),
        live(move || muted(about(main.get()))),
        view! { <h3>"Also fit, for comparison"</h3> },
        keyed(move || main.get(), others),
    ];
    let about_methods =
        "Changes apply to later fits. Recalibrate to apply them to earlier sessions.";
    let about_fit = "A fit can swallow part of an effect, so what differs by condition stays out \
        unless you say otherwise. Gaze on it is recorded all the same.";
    views![
        card_with("Methods", about_methods, recalibrate(draft), editable(draft, methods)),
        group(
            draft,
            "What the fit may use",
            about_fit,
            draft.design.keyed(|all| all, move |all| fitted(draft, all))
        ),
        group(
            draft,
            "The warm-up",
            "It ends once a person has followed it well enough.",
            warmup(draft)
        ),
        method_settings(draft),
    ]
}

fn warmup(draft: Draft) -> AnyView {
    let options = draft.design.part(|design| &mut design.presentation.warmup);
    let has_gate =
        options.map(|all| all.gate.is_some(), |all, on| all.gate = on.then(QualityGate::default));
    let gate = options
        .map(|all| all.gate.unwrap_or_default(), |all, gate| all.gate = all.gate.and(Some(gate)));
    let limits = move || {
        beside(views![
            Field::new("Largest error to pass (°)")
                .hint("Of a rough fit at the firefly's stops.")
                .number(1.0..=10.0, gate.part(|all| &mut all.max_error_deg)),
            Field::new("Attempts")
                .hint("The first one included.")
                .count(1..=5, gate.part(|all| &mut all.attempts)),
        ])
    };
    views![
        Field::new("Play chimes").hint("They hold children's attention.").check(options.part(|all| &mut all.sound)),
        Field::new("Let the firefly come back between steps")
            .hint("For six seconds, after a change of posture or light, or minutes with nothing to fit on.")
            .check(options.part(|all| &mut all.refresh)),
        Field::new("Screen out those whose warm-up is not good enough")
            .hint("They first get advice and try again. Set their code under Recruitment.")
            .check(has_gate),
        when(move || has_gate.get(), limits),
    ]
}

fn recalibrate(draft: Draft) -> AnyView {
    let consequence = "Your changes are saved, and each session is fitted and analysed with the \
        study's present methods and settings, so its results may change. Earlier versions and \
        frozen analyses stay as they are.";
    let run = move || async move {
        draft.save().await?;
        api::post::<()>(draft.study.path("/calibrations"), Recalibrate::default()).await?;
        overlay::toast("Recalibrating in the background");
        Ok(())
    };
    let ask = move || {
        overlay::confirm("Recalibrate all sessions?".into(), consequence, "Recalibrate", run)
    };
    draft.study.for_owner(|| button("Recalibrate all").on(ask))
}

fn fitted(draft: Draft, design: Design) -> AnyView {
    let tick = |step: &Step| {
        let (id, differs) = (StoredValue::new(step.id.clone()), design.differs_by_condition(step));
        let used = draft.settings.map(
            move |all| all.use_in_fit.get(&*id.read_value()).copied().unwrap_or(!differs),
            move |all, used| {
                all.use_in_fit.remove(&*id.read_value());
                all.use_in_fit.extend((used == differs).then(|| (id.get_value(), used)));
            },
        );
        let summary = super::step::summary(draft.study, &step.kind);
        let caution = if differs { " · differs by condition" } else { "" };
        Field::new(step.title()).hint(summary + caution).check(used)
    };
    list(design.steps.iter().filter(|step| step.kind.is_stimulus()).map(tick))
}

fn method_settings(draft: Draft) -> AnyView {
    let settings = draft.settings.part(|all| &mut all.method_settings);
    let sources = choices([
        (MapSource::Saliency, "Saliency alone, as in the papers"),
        (MapSource::Attention, "All that the study knows"),
    ]);
    let controls = views![
        Field::new("Maps for choi, sugano and saliency-prior")
            .select(sources, settings.part(|all| &mut all.maps)),
        folded("Wang and Ji", wang_ji(settings.part(|all| &mut all.wang_ji))),
        folded("Choi and Sugano", choi(settings.part(|all| &mut all.choi))),
    ];
    let reset = button("Restore defaults").disabled(move || settings.get() == Settings::default());
    let reset = draft.study.for_owner(|| reset.on(move || settings.set(Settings::default())));
    card_with(
        "Settings of the papers' methods",
        "The fused method has none.",
        reset,
        editable(draft, controls),
    )
}

fn wang_ji(settings: Bind<WangJiSettings>) -> AnyView {
    let variants = choices([
        (Variant::RegionMiddle, "The middle of the feasible region (the most accurate)"),
        (Variant::Refitted, "Hard EM, refitting the regression"),
        (Variant::Frozen, "Hard EM, with the regression frozen"),
    ]);
    let weight =
        |label, value| Field::new(label).hint("0 turns it off.").number(0.0..=1000.0, value);
    let kappa = |name: &str, kappa: Bind<Kappa>| {
        let angle =
            |axis, value| Field::new(format!("{name} {axis} (°)")).number(-30.0..=30.0, value);
        let yaw = angle("yaw", kappa.part(|kappa| &mut kappa.yaw_deg));
        block("stack", views![yaw, angle("pitch", kappa.part(|kappa| &mut kappa.pitch_deg))])
    };
    views![
        Field::new("Variant").select(variants, settings.part(|all| &mut all.variant)),
        beside(views![
            weight("Complementary gaze weight", settings.part(|all| &mut all.complementary_weight)),
            weight("Centre prior weight", settings.part(|all| &mut all.centre_weight)),
            Field::new("Most iterations")
                .count(1..=5000, settings.part(|all| &mut all.max_iterations)),
        ]),
        Field::new("Gaze stays on the screen")
            .check(settings.part(|all| &mut all.boundary_constraint)),
        Field::new("Kappa stays within its bounds")
            .check(settings.part(|all| &mut all.angular_constraint)),
        beside(views![
            kappa("Lowest", settings.part(|all| &mut all.bounds.low)),
            kappa("Highest", settings.part(|all| &mut all.bounds.high)),
            kappa("Starting", settings.part(|all| &mut all.average_kappa)),
        ]),
        beside(views![
            Field::new("Slack for webcams (°)")
                .hint("Widens the bounds.")
                .number(0.0..=40.0, settings.part(|all| &mut all.webcam_slack_deg)),
            Field::new("Spread for webcams")
                .hint("The gaze's deviation, as a share of the screen.")
                .number(0.05..=0.5, settings.part(|all| &mut all.webcam_spread)),
        ]),
    ]
}

fn choi(settings: Bind<ChoiSettings>) -> AnyView {
    beside(views![
        Field::new("Distance for a new cluster")
            .number(0.01..=2.0, settings.part(|all| &mut all.new_cluster_distance)),
        Field::new("Most clusters").count(10..=1000, settings.part(|all| &mut all.most_clusters)),
        Field::new("Fewest samples in a cluster")
            .count(1..=1000, settings.part(|all| &mut all.smallest_cluster)),
        Field::new("Pooled covariance, in samples")
            .number(1.0..=10_000.0, settings.part(|all| &mut all.pooled_samples)),
        Field::new("Iterations").count(1..=200, settings.part(|all| &mut all.iterations)),
    ])
}
