//! Wang and Ji's closer look at their constraints: section 5.5.

use anyhow::Context;
use tacit_bench_science::page::{Page, Table};
use tacit_gaze::geometry::ScreenPx;
use tacit_gaze::methods::Parameters;
use tacit_gaze::methods::wang_ji::{
    EyeModel, Kappa, KappaRegion, KappaSearch, Variant, WangJiSettings,
};
use tacit_gaze::statistics::mean;
use tacit_gaze::{Calibration, Method};
use tacit_sim::MONITOR;

use crate::plot::{Mark, Panel, Points, draw};
use crate::stimuli::Pattern;
use crate::subjects::{Lab, Protocol, SubjectRun, VARIANTS, eye_model, variant};
use crate::two_places;

pub fn run(lab: &Lab, page: &mut Page) -> anyhow::Result<()> {
    solution_space(lab)?;
    before_and_after(lab, page)?;
    dropped(lab, page)
}

fn search(fit: &Calibration) -> anyhow::Result<&KappaSearch> {
    eye_model(fit)?.search.as_ref().context("the calibration has no search")
}

/// Fig. 8.
fn solution_space(lab: &Lab) -> anyhow::Result<()> {
    let at = |kappa: Kappa| (kappa.yaw_deg, kappa.pitch_deg);
    let mut panels = Vec::new();
    for pattern in [Pattern::Centred, Pattern::Video, Pattern::Web] {
        let run = lab.subject_run(lab.protocol(pattern), 1);
        let fit = run.fit(Method::WangJi, variant(Variant::Refitted));
        let (search, explicit) = (search(&fit)?, run.fit(Method::Explicit, Default::default()));
        let mut panel = Panel::new(
            pattern.name(),
            ("yaw (degrees)", -8.5..8.5),
            ("pitch (degrees)", -8.5..8.5),
        );
        for piece in contours(search) {
            panel = panel.with("", Mark::Contour, piece);
        }
        let ((left, bottom), (right, top)) =
            (at(search.feasible_region.low), at(search.feasible_region.high));
        let region = [(left, bottom), (right, bottom), (right, top), (left, top), (left, bottom)];
        panels.push(
            panel
                .with("feasible region", Mark::Line, region)
                .with("iterations", Mark::Line, search.path.iter().copied().map(at))
                .with("estimate", Mark::Point, [at(eye_model(&fit)?.kappa)])
                .with("9 explicit points", Mark::Point, [at(eye_model(&explicit)?.kappa)]),
        );
    }
    draw("solution-space", &panels)
}

/// Level lines of the objective, cell by cell.
fn contours(
    KappaSearch { objective, bounds: KappaRegion { low, high }, .. }: &KappaSearch,
) -> Vec<Points> {
    let last = objective.len() - 1;
    let least = objective.iter().flatten().copied().fold(f32::MAX, f32::min);
    let height = |(x, y): (usize, usize)| f64::from(objective[y][x] - least).sqrt();
    let mut pieces = Vec::new();
    for (x, y) in (0..last).flat_map(|x| (0..last).map(move |y| (x, y))) {
        let corners = [(x, y), (x + 1, y), (x + 1, y + 1), (x, y + 1), (x, y)];
        for level in (1..8).map(|level| 30.0 * f64::from(level)) {
            let crossing = |side: &[(usize, usize)]| {
                let share = (level - height(side[0])) / (height(side[1]) - height(side[0]));
                let mix =
                    |a: usize, b: usize| (a as f64 + (b as f64 - a as f64) * share) / last as f64;
                let yaw = low.yaw_deg + (high.yaw_deg - low.yaw_deg) * mix(side[0].0, side[1].0);
                let pitch =
                    low.pitch_deg + (high.pitch_deg - low.pitch_deg) * mix(side[0].1, side[1].1);
                (0.0..1.0).contains(&share).then_some((yaw, pitch))
            };
            pieces.push(corners.windows(2).filter_map(crossing).collect::<Points>());
        }
    }
    pieces.retain(|piece| piece.len() > 1);
    pieces
}

/// For each scored sample the feature-based, the model-based and the true gaze: before, then after.
fn estimates(run: &SubjectRun, which: Variant) -> Option<[Vec<[ScreenPx; 3]>; 2]> {
    let after = run.fit(Method::WangJi, variant(which));
    let (model, search) = (eye_model(&after).ok()?, search(&after).ok()?);
    let average = Box::new(EyeModel { kappa: search.path[0], ..model.clone() });
    let before = Calibration { parameters: Some(Parameters::Eye(average)), ..after.clone() };
    let stages = [(&before, &search.initial_regression), (&after, &search.regression)];
    Some(stages.map(|(calibration, regression)| {
        let scored = run.scored.iter().flat_map(|t| run.recording.during(t.start_ms..t.end_ms));
        let both = scored.filter_map(|(sample, truth)| {
            let by_features = model.feature_based(regression, &MONITOR, sample)?;
            Some([by_features, calibration.gaze(sample).point()?, truth.gaze])
        });
        both.collect()
    }))
}

/// Table 2, and Figs. 9 and 10.
fn before_and_after(lab: &Lab, page: &mut Page) -> anyhow::Result<()> {
    let protocol = lab.protocol(Pattern::Video);
    let mut table =
        Table::new(["pixels", "features to model", "features to truth", "model to truth"]);
    table.row("the paper, Fig. 9, before", [64.9, 196.9, 208.7]);
    table.row("the paper, Fig. 9, after", [8.6, 64.3, 64.8]);
    table.row("the paper, Fig. 10, before", [9.5, 216.9, 216.8]);
    table.row("the paper, Fig. 10, after", [9.2, 65.1, 66.9]);
    let mut panels = Vec::new();
    for (name, which, stage) in [
        ("before", Variant::Frozen, 0),
        ("after, A frozen", Variant::Frozen, 1),
        ("after, A refitted", Variant::Refitted, 1),
    ] {
        let points =
            |run: &SubjectRun| estimates(run, which).map_or(Vec::new(), |both| both[stage].clone());
        let distances = lab.means(protocol, |run| {
            let points = points(run);
            [(0, 1), (0, 2), (1, 2)]
                .map(|(a, b)| mean(points.iter().map(|p| p[a].distance(p[b]))))
                .to_vec()
        });
        table.row(name, distances.iter().map(|distance| format!("{distance:.1}")));
        let points = points(&lab.subject_run(protocol, 1));
        let dots = |index: usize| {
            let fractions = points
                .iter()
                .step_by(2)
                .map(move |p| MONITOR.rect().stimulus_from_screen(p[index]));
            fractions.map(|at| (at.x, at.y))
        };
        let panel = Panel::new(name, ("screen x", -0.15..1.15), ("screen y", 1.25..-0.25));
        let panel = panel.with("feature-based", Mark::Dots, dots(0)).with(
            "model-based",
            Mark::Dots,
            dots(1),
        );
        panels.push(panel.with("truth", Mark::Dots, dots(2)));
    }
    draw("before-after", &panels)?;
    page.put("before-after", table)
}

/// Figs. 11 and 12.
fn dropped(lab: &Lab, page: &mut Page) -> anyhow::Result<()> {
    let drops: [fn(&mut WangJiSettings); 5] = [
        |_| (),
        |settings| settings.complementary_weight = 0.0,
        |settings| settings.centre_weight = 0.0,
        |settings| settings.boundary_constraint = false,
        |settings| settings.angular_constraint = false,
    ];
    let mut table =
        Table::new(["", "all four", "no complementary", "no centre", "no boundary", "no angular"]);
    table.row("the paper, 800 samples", ["", "worse", "worse", "much worse", "the same"]);
    table.row("the paper, 200 samples", ["", "", "", "", "worse"]);
    for (samples, pattern) in [800, 200].into_iter().flat_map(|n| Pattern::NATURAL.map(|p| (n, p)))
    {
        let errors = lab.means(Protocol { samples, ..lab.protocol(pattern) }, |run| {
            let without = |which, drop: fn(&mut WangJiSettings)| {
                let mut settings = variant(which);
                drop(&mut settings);
                run.wang_ji_deg(settings)
            };
            VARIANTS.iter().flat_map(|&(which, _)| drops.map(|drop| without(which, drop))).collect()
        });
        for ((_, name), errors) in VARIANTS.iter().zip(errors.chunks(drops.len())) {
            let name = format!("{samples}, {}, {name}", pattern.name());
            table.row(name, errors.iter().copied().map(two_places));
        }
    }
    page.put("dropped", table)
}
