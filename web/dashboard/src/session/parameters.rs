//! What a calibration found, in each method's own terms.

use tacit_gaze::Calibration;
use tacit_gaze::methods::Parameters;
use tacit_gaze::methods::choi::{Cluster, ClusterModel};
use tacit_protocol::calibration::{CalibrationDocument, SetupCalibration};

use super::{OpenSession, kappa};
use crate::api;
use crate::stimulus::{canvas::canvas, heat};
use crate::ui::*;

pub fn card(open: OpenSession) -> AnyView {
    keyed(
        move || open.calibration_id(),
        |id| {
            let Some(id) = id else { return nothing() };
            Remote::<CalibrationDocument>::at(move || format!("/calibrations/{id}")).once(describe)
        },
    )
}

fn describe(document: &CalibrationDocument) -> AnyView {
    let CalibrationDocument { calibration, other_setups, .. } = document;
    let content = match other_setups.as_slice() {
        [] => parameters(calibration),
        others => {
            let about = "The camera, the screen or the tracker changed during this session. Each \
                setup is fitted on its own samples.";
            views![
                notice(Tone::Neutral, about),
                setup(&document.camera, "the last setup".into(), calibration),
                list(others.iter().map(other_setup)),
            ]
        }
    };
    let delay = "The delay within the fit is the camera's lag plus the eye's own. Times \
        are corrected by the camera's lag alone.";
    let download = button("Download JSON").icon(Icon::Download);
    card_with(
        "Parameters",
        &format!("Of {}, version {}.", calibration.method, document.version),
        download.downloads(api::url(&format!("/calibrations/{}", document.id))),
        views![content, muted(delay)],
    )
}

fn other_setup(other: &SetupCalibration) -> AnyView {
    let stretches = other.stretches.iter().map(|stretch| {
        let ends = [stretch.start_ms, stretch.end_ms];
        ends.map(|ms| format::clock(ms.max(0.0))).join(" to ")
    });
    setup(&other.camera, stretches.collect::<Vec<_>>().join(" and "), &other.calibration)
}

fn setup(camera: &Option<String>, when: String, calibration: &Calibration) -> AnyView {
    let (camera, screen) = (camera.as_deref().unwrap_or("Unnamed camera"), calibration.screen);
    let (width, height) = (screen.width_mm / 10.0, screen.height_mm / 10.0);
    let title = format!("{camera}, on a screen of {width:.1} × {height:.1} cm: {when}");
    views![
        row(views![view! { <h3>{title}</h3> }, super::calibration_badge(calibration.state)]),
        calibration.message.as_ref().map(|why| notice(Tone::Warning, why)),
        parameters(calibration),
    ]
}

fn parameters(calibration: &Calibration) -> AnyView {
    let viewing = calibration.period.map(|period| period.end_ms - period.start_ms);
    let mut figures = vec![
        ("Samples fitted", calibration.samples_used.to_string()),
        ("Period", format::or_missing(viewing, format::duration)),
        ("Delay within the fit", format!("{:.0} ms", calibration.lag_ms)),
        ("Feature version", calibration.feature_version.to_string()),
    ];
    let picture = match &calibration.parameters {
        Some(Parameters::Eye(model)) => kappa::view(model, &mut figures),
        Some(Parameters::GaussianProcess(model)) => clusters(model, &mut figures),
        _ => nothing(),
    };
    let json = serde_json::to_string_pretty(&calibration.parameters).unwrap_or_default();
    views![
        facts(figures),
        picture,
        folded("All parameters", view! { <pre tabindex="0">{json}</pre> }.into_any())
    ]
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
