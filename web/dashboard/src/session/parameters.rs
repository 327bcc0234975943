//! What a calibration found, in each method's own terms.

use tacit_gaze::methods::Parameters;
use tacit_gaze::methods::choi::{Cluster, ClusterModel};
use tacit_gaze::methods::wang_ji::{EyeModel, Kappa, KappaRegion, KappaSearch};
use tacit_protocol::calibration::CalibrationDocument;

use super::Visit;
use crate::api;
use crate::chart::{Axis, Plot, legend};
use crate::stage::{canvas::canvas, heat};
use crate::ui::*;

pub fn card(visit: Visit) -> AnyView {
    keyed(
        move || visit.calibration_id(),
        |id| {
            let Some(id) = id else { return nothing() };
            Remote::<CalibrationDocument>::at(move || format!("/calibrations/{id}")).once(describe)
        },
    )
}

fn describe(document: &CalibrationDocument) -> AnyView {
    let calibration = &document.calibration;
    let viewing = calibration.period.map(|period| period.end_ms - period.start_ms);
    let mut figures = vec![
        ("Samples fitted", calibration.samples_used.to_string()),
        ("Period", format::or_missing(viewing, format::duration)),
        ("Camera lag", format!("{:.0} ms", calibration.lag_ms)),
        ("Feature version", calibration.feature_version.to_string()),
    ];
    let picture = match &calibration.parameters {
        Some(Parameters::Eye(model)) => eye(model, &mut figures),
        Some(Parameters::GaussianProcess(model)) => clusters(model, &mut figures),
        _ => nothing(),
    };
    let json = serde_json::to_string_pretty(&calibration.parameters).unwrap_or_default();
    let download = button("Download JSON").icon(Icon::Download);
    card_with(
        "Parameters",
        &format!("Of {}, version {}.", calibration.method, document.version),
        download.downloads(api::url(&format!("/calibrations/{}", document.id))),
        views![
            facts(figures),
            picture,
            folded("All parameters", view! { <pre tabindex="0">{json}</pre> }.into_any())
        ],
    )
}

fn eye(model: &EyeModel, figures: &mut Vec<(&str, String)>) -> AnyView {
    figures.extend([
        ("Kappa, yaw", format::degrees(model.kappa.yaw_deg)),
        ("Kappa, pitch", format::degrees(model.kappa.pitch_deg)),
        ("Gains", format!("{:.2}, {:.2}", model.gains[0], model.gains[1])),
    ]);
    let Some(search) = &model.search else { return nothing() };
    let ending = if search.converged { "" } else { ", not converged" };
    figures.push(("Iterations", format!("{}{ending}", search.iterations)));
    let about = "The shading is Wang and Ji's objective over the bounds of kappa; darker is lower. \
        The feasible region is where the gaze also stays on the screen.";
    let key = legend([(1, "Feasible region"), (2, "Path of the search"), (3, "Kappa")]);
    block(
        "halves",
        views![solution_space(search, model.kappa), block("stack", views![prose(about), key])],
    )
}

fn solution_space(search: &KappaSearch, found: Kappa) -> AnyView {
    let at = |kappa: &Kappa| (kappa.yaw_deg, kappa.pitch_deg);
    let sides =
        |KappaRegion { low, high }| ((low.yaw_deg, high.yaw_deg), (low.pitch_deg, high.pitch_deg));
    let (yaw, pitch) = sides(search.bounds);
    let mut plot = Plot::new(
        Axis::covering("Yaw (°)", [yaw.0, yaw.1, found.yaw_deg]),
        Axis::covering("Pitch (°)", [pitch.0, pitch.1, found.pitch_deg]),
    );
    let values = || search.objective.iter().flatten().map(|value| f64::from(*value));
    let (least, most) = (values().fold(f64::MAX, f64::min), values().fold(f64::MIN, f64::max));
    let cell = |(low, high): (f64, f64), index: usize, count: usize| {
        let step = (high - low) / (count.max(2) - 1) as f64;
        let centre = low + step * index as f64;
        ((centre - step / 2.0).max(low), (centre + step / 2.0).min(high))
    };
    for (row, line) in search.objective.iter().enumerate() {
        for (column, value) in line.iter().enumerate() {
            let height = ((f64::from(*value) - least) / (most - least).max(1e-9)).sqrt();
            let (x, y) = (cell(yaw, column, line.len()), cell(pitch, row, search.objective.len()));
            plot.cell(x, y, 0.03 + 0.6 * (1.0 - height));
        }
    }
    let (yaw, pitch) = sides(search.feasible_region);
    plot.outline(1, yaw, pitch);
    plot.line(2, &search.path.iter().map(at).collect::<Vec<_>>());
    plot.dot(3, at(&found), "Kappa".into());
    plot.view("The objective and the feasible region of kappa")
}

fn clusters(model: &ClusterModel, figures: &mut Vec<(&str, String)>) -> AnyView {
    figures.extend([
        ("Clusters", model.clusters.len().to_string()),
        ("Kernel length", format!("{:.2}", model.length)),
        ("Noise", format!("{:.0} px", model.noise_px)),
    ]);
    let thumbnail = |cluster: &Cluster| {
        let (columns, rows) = (cluster.map.first()?.len(), cluster.map.len());
        let values = cluster.map.concat();
        let peak = format!("Peak at {:.0}, {:.0} px", cluster.point.x, cluster.point.y);
        let size = (columns as f64 * 8.0, rows as f64 * 8.0);
        let map = canvas(NodeRef::new(), size, peak.clone(), move |pen| {
            heat::draw(pen, columns, &values)
        });
        let caption = format!("{:.0} samples", cluster.size);
        Some(view! { <div title=peak>{map}<small>{caption}</small></div> }.into_any())
    };
    views![
        prose(
            "The largest clusters of eye images, each with the saliency that it gathered over the screen."
        ),
        block("thumbnails", list(model.clusters.iter().filter_map(thumbnail))),
    ]
}
