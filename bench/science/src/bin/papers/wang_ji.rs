//! Wang and Ji's accuracy experiments: sections 5.2 to 5.4, and 5.6.

use tacit_bench_science::page::{Page, Table};
use tacit_gaze::Method;
use tacit_gaze::methods::wang_ji::{Kappa, Variant};
use tacit_gaze::statistics::{mean, variance};
use tacit_sim::MONITOR;

use crate::plot::{Mark, Panel, draw};
use crate::stimuli::Pattern;
use crate::subjects::{Lab, Protocol, SubjectRun, VARIANTS, eye_model, variant};
use crate::two_places;

const ERROR: &str = "error (degrees)";

pub fn run(lab: &Lab, page: &mut Page) -> anyhow::Result<()> {
    patterns(lab, page)?;
    noise_levels(lab)?;
    by_subject(lab, page)?;
    by_samples(lab, page)?;
    comparison(lab, page)
}

/// Fig. 3, and Fig. 4 at the level of 1 degree.
fn patterns(lab: &Lab, page: &mut Page) -> anyhow::Result<()> {
    let spread = Pattern::ALL.map(|pattern| {
        let run = lab.subject_run(lab.protocol(pattern), 0);
        let watched = run.recording.during(run.viewing.presentations[0].start_ms..f64::MAX);
        let gaze = watched.map(|(_, truth)| MONITOR.rect().stimulus_from_screen(truth.gaze));
        Panel::screen(pattern.name()).with("", Mark::Dots, gaze.step_by(3).map(|at| (at.x, at.y)))
    });
    draw("patterns", &spread)?;

    let mut table = Table::new(["method"].into_iter().chain(Pattern::ALL.map(Pattern::name)));
    table.row("the paper", ["about 1.0", "the worst", "1.5", "1.5"]);
    for (glances, note) in [(0.0, ""), (0.05, ", 5% glances away")] {
        let errors = Pattern::ALL.map(|pattern| {
            let protocol = Protocol { glances, ..lab.protocol(pattern) };
            lab.means(protocol, |run| [run.variants_deg(), vec![run.explicit_deg()]].concat())
        });
        let row = |index: usize| errors.iter().map(move |errors| two_places(errors[index]));
        if glances == 0.0 {
            table.row("9 explicit points", row(VARIANTS.len()));
        }
        for (index, (_, name)) in VARIANTS.iter().enumerate() {
            table.row(format!("{name}{note}"), row(index));
        }
    }
    page.put("patterns", table)
}

/// Fig. 4.
fn noise_levels(lab: &Lab) -> anyhow::Result<()> {
    let levels = [0.6, 1.0, 1.5, 2.0].map(|level| (level, lab.noise_for(level)));
    let errors = Pattern::ALL.map(|pattern| {
        let protocol = |noise_px| Protocol { noise_px, ..lab.protocol(pattern) };
        levels.map(|(level, noise_px)| {
            (level, lab.means(protocol(noise_px), SubjectRun::variants_deg))
        })
    });
    let panel = |index: usize| {
        let panel =
            Panel::new(VARIANTS[index].1, ("noise level (degrees)", 0.5..2.1), (ERROR, 0.0..5.0));
        let panel = Pattern::ALL.iter().zip(&errors).fold(panel, |panel, (pattern, errors)| {
            panel.with(pattern.name(), Mark::Line, errors.iter().map(|at| (at.0, at.1[index])))
        });
        panel.with("9 explicit points", Mark::Line, levels.map(|(level, _)| (level, level)))
    };
    draw("noise", &[0, 1, 2].map(panel))
}

/// Table 1 and Fig. 5.
fn by_subject(lab: &Lab, page: &mut Page) -> anyhow::Result<()> {
    const NAMES: [&str; 3] = ["9 points", "video", "web"];
    let kappa = |Kappa { pitch_deg, yaw_deg }| format!("{pitch_deg:.1}, {yaw_deg:.1}");
    let header = ["subject", "true kappa", "9 points", "video", "web"];
    let mut table = Table::new(header.into_iter().chain(["error: 9 points", "video", "web"]));
    let mut errors = Vec::new();
    for seed in 0..14 {
        let [video, web] =
            Pattern::NATURAL.map(|pattern| lab.subject_run(lab.protocol(pattern), seed));
        let fits = [(&video, Method::Explicit), (&video, Method::WangJi), (&web, Method::WangJi)]
            .map(|(run, method)| (run, run.fit(method, variant(Variant::RegionMiddle))));
        let (pitch_deg, yaw_deg) = (video.subject.kappa_pitch_deg, video.subject.kappa_yaw_deg);
        let mut cells = vec![kappa(Kappa { pitch_deg, yaw_deg })];
        for (_, fit) in &fits {
            cells.push(kappa(eye_model(fit)?.kappa));
        }
        let error = fits.map(|(run, fit)| run.error_deg(&fit));
        table.row(seed + 1, cells.into_iter().chain(error.map(two_places)));
        errors.push(error);
    }
    let summary = [0, 1, 2].map(|index| {
        let middle = mean(errors.iter().map(|error| error[index]));
        let deviation = variance(errors.iter().map(|error| error[index])).sqrt();
        format!("{middle:.2} ± {deviation:.2}")
    });
    table.row("mean", ["", "", "", "", &summary[0], &summary[1], &summary[2]]);
    table.row("the paper", ["", "", "", "", "1.18 ± 0.43", "1.36 ± 0.48", "1.32 ± 0.47"]);
    let panel = (0..3).fold(
        Panel::new("error by subject", ("subject", 0.0..15.0), (ERROR, 0.0..4.0)),
        |panel, i| {
            panel.with(
                NAMES[i],
                Mark::Point,
                errors.iter().zip(1..).map(|(error, n)| (f64::from(n), error[i])),
            )
        },
    );
    draw("subjects", &[panel])?;
    page.put("subjects", table)
}

/// Figs. 6 and 7.
fn by_samples(lab: &Lab, page: &mut Page) -> anyhow::Result<()> {
    const COUNTS: [u32; 6] = [120, 250, 500, 1000, 1500, 2000];
    let samples = || ("samples", 0.0..2050.0);
    let protocol = |pattern, samples| Protocol { samples, ..lab.protocol(pattern) };
    let mut table =
        Table::new(["samples".to_owned()].into_iter().chain(COUNTS.map(|n| n.to_string())));
    let mut panels = Vec::new();
    for pattern in Pattern::NATURAL {
        let errors =
            COUNTS.map(|count| lab.means(protocol(pattern, count), SubjectRun::variants_deg));
        let mut panel =
            Panel::new(format!("all subjects, {}", pattern.name()), samples(), (ERROR, 0.0..5.0));
        for (index, (_, name)) in VARIANTS.iter().enumerate() {
            let errors = errors.iter().map(|errors| errors[index]);
            table.row(format!("{}, {name}", pattern.name()), errors.clone().map(two_places));
            panel = panel.with(name, Mark::Line, COUNTS.map(f64::from).into_iter().zip(errors));
        }
        panels.push(panel);
    }
    draw("samples", &panels)?;

    let mut kappas = Vec::new();
    for count in (120..=2040).step_by(80) {
        let fit = lab
            .subject_run(protocol(Pattern::Video, count), 0)
            .fit(Method::WangJi, variant(Variant::RegionMiddle));
        kappas.push((f64::from(count), eye_model(&fit)?.kappa));
    }
    let truth = lab.subject_run(protocol(Pattern::Video, 0), 0).subject;
    let panel = |title, axis: fn(&Kappa) -> f64, truth: f64| {
        Panel::new(title, samples(), ("degrees", truth - 5.0..truth + 5.0))
            .with(
                "region's middle",
                Mark::Line,
                kappas.iter().map(|(count, kappa)| (*count, axis(kappa))),
            )
            .with("truth", Mark::Line, [(0.0, truth), (2050.0, truth)])
    };
    let pitch = panel("kappa's pitch", |kappa| kappa.pitch_deg, truth.kappa_pitch_deg);
    draw("kappa", &[pitch, panel("kappa's yaw", |kappa| kappa.yaw_deg, truth.kappa_yaw_deg)])?;
    page.put("samples", table)
}

/// Table 3.
fn comparison(lab: &Lab, page: &mut Page) -> anyhow::Result<()> {
    let others = [
        (Method::SaliencyPrior, "1.7"),
        (Method::CentrePrior, "2.5"),
        (Method::Explicit, "1.18"),
        (Method::Fused, ""),
    ];
    let errors = lab.means(lab.protocol(Pattern::Video), |run| {
        let error = |(method, _)| run.error_deg(&run.fit(method, Default::default()));
        [run.variants_deg(), others.map(error).to_vec()].concat()
    });
    let variants = VARIANTS.map(|(_, name)| (format!("`wang-ji`, {name}"), "1.3"));
    let rows =
        variants.into_iter().chain(others.map(|(method, paper)| (format!("`{method}`"), paper)));
    let mut table = Table::new(["method", "ours", "the paper"]);
    rows.zip(errors)
        .for_each(|((name, paper), error)| table.row(name, [&two_places(error), paper]));
    page.put("comparison", table)
}
