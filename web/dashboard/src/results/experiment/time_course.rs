//! The share of looks to each role from an event, and the test between two curves.

use tacit_protocol::analysis::{Cluster, Curve, TimeCourse};

use super::{Chosen, label};
use crate::api;
use crate::chart::{Axis, Plot, legend};
use crate::results::estimates::draw_shares;
use crate::ui::*;

const LEVEL: f64 = 0.05;
const MOST_CURVES: usize = 24;

/// Which stretch of each trial is binned. The view and the export share it.
#[derive(Clone, Copy)]
pub struct Window([(&'static str, Bind<Option<String>>); 4]);

impl Window {
    pub fn in_address(address: Address) -> Self {
        Self(
            ["event", "from_ms", "to_ms", "bin_ms"]
                .map(|name| (name, address.parameter(name, &[]))),
        )
    }

    pub fn query(self, path: String) -> String {
        api::query(path, &self.0.map(|(name, value)| (name, value.get())))
    }

    pub fn controls(self, events: Vec<String>) -> AnyView {
        block("fields", self.fields(events, "The usual one"))
    }

    fn fields(self, events: Vec<String>, usual: &str) -> AnyView {
        let [event, from, to, bin] = self.0.map(|(_, value)| value);
        let others =
            events.into_iter().filter(|name| name != usual).map(|name| (Some(name.clone()), name));
        let time = |label: &str, usual: &str, lowest: f64, value: Bind<Option<String>>| {
            Field::new(label).placeholder(usual).optional_number(lowest..=600_000.0, value.parsed())
        };
        views![
            Field::new("From the event")
                .select([(None, usual.to_owned())].into_iter().chain(others).collect(), event),
            time("Start (ms)", "-500", -600_000.0, from),
            time("End (ms)", "2000", -600_000.0, to),
            time("Bin (ms)", "50", 1.0, bin),
        ]
    }
}

fn name(curve: &Curve) -> String {
    label([Some(curve.role.as_str()), curve.group.as_deref(), curve.value.as_deref()])
}

pub fn card(chosen: Chosen) -> AnyView {
    let (address, step) = (chosen.filter.study.address, chosen.step.get_value());
    let Some(trials) = step.trials() else { return nothing() };
    let window = Window::in_address(address);
    let pair = ["first", "second"].map(|name| (name, address.parameter(name, &[])));
    let course = Remote::<TimeCourse>::at(move || {
        api::query(
            window.query(chosen.path("/time-course")),
            &pair.map(|(name, value)| (name, value.get())),
        )
    });
    let mut columns = choices([(None, "None")]);
    columns.extend(trials.table.columns.iter().map(|name| (Some(name.clone()), name.clone())));
    let controls = views![
        window.fields(trials.event_names(), trials.usual_event().unwrap_or_default()),
        Field::new("Split by column").select(columns, chosen.column),
    ];
    let names = move || {
        course.get().map_or_else(Vec::new, |course| course.curves.iter().map(name).collect())
    };
    let contrast = keyed(names, move |names| {
        let curves = (0_usize..).map(|index| Some(index.to_string())).zip(names);
        let options =
            Vec::from_iter([(None, "Choose a curve…".to_owned())].into_iter().chain(curves));
        let [first, second] = pair.map(|(_, value)| value);
        let fields = || {
            views![
                Field::new("Test").select(options.clone(), first),
                Field::new("Against").select(options.clone(), second)
            ]
        };
        if options.len() > 2 { block("fields", fields()) } else { nothing() }
    });
    let is_asked = move || pair.iter().all(|(_, value)| value.with(Option::is_some));
    let verdict = live(move || {
        course.get().filter(|_| is_asked()).map_or_else(nothing, |course| test(&course))
    });
    let about = "The share of valid samples in each role's slot: means over participants, with 95% confidence intervals.";
    crate::ui::card(
        "Time course",
        about,
        views![block("fields", controls), course.view(chart), contrast, verdict],
    )
}

fn extent_ms(course: &TimeCourse, cluster: &Cluster) -> (f64, f64) {
    let start_ms = |bin: usize| course.from_ms + bin as f64 * course.bin_ms;
    (start_ms(cluster.first_bin), start_ms(cluster.last_bin + 1))
}

fn chart(course: &TimeCourse) -> AnyView {
    let Some(first) = course.curves.first() else {
        return empty(
            Icon::Eye,
            "No gaze yet",
            "A session appears here once it has ended and is calibrated, unless it is excluded.",
        );
    };
    let shown = &course.curves[..course.curves.len().min(MOST_CURVES)];
    let time_ms = |bins: f64| course.from_ms + bins * course.bin_ms;
    let time =
        Axis::covering("Time from the event (ms)", [0.0, first.shares.len() as f64].map(time_ms));
    let mut plot = Plot::new(time, Axis::from_zero("Share (%)", [100.0])).wide();
    for cluster in
        course.test.iter().flat_map(|test| &test.clusters).filter(|cluster| cluster.p < LEVEL)
    {
        plot.cell(extent_ms(course, cluster), (0.0, 100.0), 0.08);
    }
    draw_shares(&mut plot, &Vec::from_iter(shown.iter().map(|curve| &curve.shares[..])), time_ms);
    views![
        plot.view(&format!("Each role's share of looks over time from {}", course.event)),
        legend(shown.iter().map(name).enumerate()),
        (shown.len() < course.curves.len()).then(|| muted(format!(
            "These are the first {MOST_CURVES} of {} curves.",
            course.curves.len()
        ))),
    ]
}

fn test(course: &TimeCourse) -> AnyView {
    let Some(test) = &course.test else {
        return muted("The test needs two different curves, each of two participants or more.");
    };
    let line = |cluster: &Cluster| {
        let (from_ms, to_ms) = extent_ms(course, cluster);
        let p = if cluster.p < 0.001 { "< 0.001".to_owned() } else { format!("{:.3}", cluster.p) };
        cells![format!("{from_ms} to {to_ms} ms"), format!("{:.1}", cluster.mass), p]
    };
    let differs = test.clusters.iter().any(|cluster| cluster.p < LEVEL);
    let text = format!(
        "{} This is a cluster-based permutation test {} participants. A cluster's edges do not say when a difference begins or ends.",
        if differs { "The curves differ." } else { "No difference was found." },
        if test.paired { "within" } else { "between" },
    );
    let clusters = (!test.clusters.is_empty()).then(|| {
        table(&Column::many(&["Cluster"], &["Sum of t", "p"]), test.clusters.iter().map(line))
    });
    views![notice(Tone::Neutral, text), clusters]
}
