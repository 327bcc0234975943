//! Whose data the results show. It is in the address, and holds from one page to the next.

use tacit_gaze::Method;
use tacit_protocol::analysis::{Analysis, Factor, Overview};

use super::OpenStudy;
use crate::api;
use crate::ui::address::OFFSET;
use crate::ui::*;

/// Parameters of the address.
const ANALYSIS: &str = "analysis";
const BY: &str = "by";
pub const CONDITION: &str = "condition";
pub const SURFACE: &str = "stimulus";
pub const PARTICIPANT: &str = "participant";

#[derive(Clone, Copy)]
pub struct Filter {
    pub study: OpenStudy,
    pub analyses: Remote<Vec<Analysis>>,
    /// The id of a frozen analysis, in place of the study as it is now.
    pub analysis: Bind<Option<String>>,
    /// What people are grouped by, if not by their conditions.
    pub by: Bind<Option<String>>,
    /// The only condition or group that is shown.
    pub condition: Bind<Option<String>>,
    pub factors: Remote<Vec<Factor>>,
}

impl Filter {
    pub fn on(study: OpenStudy) -> Self {
        let analysis = study.address.parameter(ANALYSIS, &[OFFSET, PARTICIPANT]);
        let revision = Memo::new(move |_| study.get().summary.revision);
        let factors = Remote::all(move || {
            revision.track();
            api::query(study.path("/factors"), &[("analysis", analysis.get())])
        });
        Self {
            study,
            factors,
            by: study.address.parameter(BY, &[OFFSET, PARTICIPANT, CONDITION]),
            analyses: Remote::all(move || study.path("/analyses")),
            analysis,
            condition: study.address.parameter(CONDITION, &[OFFSET, PARTICIPANT]),
        }
    }

    /// A path below the study that asks for this data.
    pub fn path(self, rest: &str) -> String {
        self.path_of_group(rest, self.condition.get())
    }

    /// The same for one condition or group, or for all.
    pub fn path_of_group(self, rest: &str, group: Option<String>) -> String {
        let only = if self.is_split() { "group" } else { "condition" };
        api::query(self.in_analysis(self.study.path(rest)), &[(BY, self.by.get()), (only, group)])
    }

    pub fn is_split(self) -> bool {
        self.by.with(Option::is_some)
    }

    /// The conditions or groups of the chosen analysis, also removed ones that have sessions.
    pub fn groups(self) -> Signal<Vec<String>> {
        let revision = Memo::new(move |_| self.study.get().summary.revision);
        let overview = Remote::<Overview>::at(move || {
            revision.track();
            self.path_of_group("/overview", None)
        });
        Signal::derive(move || {
            let overview = overview.get();
            overview
                .iter()
                .flat_map(|all| &all.conditions)
                .filter_map(|one| one.condition.clone())
                .collect()
        })
    }

    /// Any path of the API, asking for the chosen analysis in every condition.
    pub fn in_analysis(self, path: String) -> String {
        api::query(path, &[("analysis", self.analysis.get())])
    }

    pub fn is_frozen(self) -> bool {
        self.analysis.with(Option::is_some)
    }

    /// Whether exclusions, calibrations and areas of interest may be changed.
    pub fn is_editable(self) -> bool {
        self.study.is_owner && !self.is_frozen()
    }

    fn frozen(self) -> Option<Analysis> {
        let id = self.analysis.get()?;
        self.analyses.get()?.iter().find(|analysis| analysis.id.to_string() == id).cloned()
    }

    /// The study's method, now or when it was frozen.
    pub fn method(self) -> Method {
        self.frozen().map_or_else(|| self.study.get().settings.method, |frozen| frozen.method)
    }

    /// What is chosen, in words for a file's name.
    pub fn description(self) -> impl Iterator<Item = String> {
        let frozen = self.frozen().map(|Analysis { name, amended, .. }| {
            format!("frozen {name}{}", if amended { " (amended)" } else { "" })
        });
        let noun = if self.is_split() { "group" } else { "condition" };
        self.condition.get().map(|name| format!("{noun} {name}")).into_iter().chain(frozen)
    }

    /// What `content` makes of the data, built afresh when another is chosen.
    pub fn view(self, content: impl Fn(Self) -> AnyView + Send + Sync + 'static) -> AnyView {
        let exists = move || match self.is_frozen() {
            true => self.analyses.get().map(|_| self.frozen().is_some()),
            false => Some(true),
        };
        keyed(
            move || (self.analysis.get(), self.by.get(), self.condition.get(), exists()),
            move |(.., exists)| match exists {
                None => self.analyses.status(),
                Some(false) => self.leave_frozen(
                    "There is no such frozen analysis",
                    "It has been deleted, or the address is mistyped.",
                ),
                Some(true) => {
                    // An erasure may have amended one.
                    self.analyses.reload();
                    content(self)
                }
            },
        )
    }

    /// Says why a frozen analysis has nothing to show, and offers the present data.
    pub fn leave_frozen(self, title: &'static str, help: &str) -> AnyView {
        let leave = button("Show the study as it is now").on(move || self.analysis.set(None));
        block("card", views![empty(Icon::Lock, title, help), block("row centred", leave)])
    }

    pub fn analysis_control(self) -> AnyView {
        let options = move || {
            let all = self.analyses.get().unwrap_or_default();
            let mut options = choices([(None, "As it is now")]);
            let option =
                |one: &Analysis| (Some(one.id.to_string()), format!("Frozen: {}", one.name));
            options.extend(all.iter().map(option));
            including(options, self.analysis.get(), |_| "Frozen".into())
        };
        keyed(options, move |options| select("Data", options, self.analysis))
    }

    /// Says so if an erasure has changed the chosen analysis.
    pub fn amendment(self) -> AnyView {
        live(move || {
            let Some(frozen) = self.frozen().filter(|frozen| frozen.amended) else {
                return nothing();
            };
            let when = frozen.amended_at.map(|at| format!(" on {}", format::moment(at)));
            let text = format!(
                "Amended by an erasure{}. Its figures may differ from those of earlier exports.",
                when.unwrap_or_default()
            );
            notice(Tone::Warning, text)
        })
    }

    pub fn group_controls(self) -> AnyView {
        let factors = move || {
            let all = self.factors.get().unwrap_or_default();
            let option = |(index, one): (usize, &Factor)| {
                ((index > 0).then(|| one.key.clone()), one.name.clone())
            };
            including(all.iter().enumerate().map(option).collect(), self.by.get(), |key| key)
        };
        let groups = self.groups();
        let options = move || {
            let mut options = choices([(None, "All")]);
            options.extend(groups.get().into_iter().map(|name| (Some(name.clone()), name)));
            (
                if self.is_split() { "Group" } else { "Condition" },
                including(options, self.condition.get(), |name| name),
            )
        };
        views![
            keyed(factors, move |options| select("Split by", options, self.by)),
            keyed(options, move |(label, options)| select(label, options, self.condition)),
        ]
    }
}

type Options = Vec<(Option<String>, String)>;

/// The address can choose what is not on offer, and the control must still show that.
fn including(mut options: Options, chosen: Option<String>, label: fn(String) -> String) -> Options {
    if options.iter().all(|(value, _)| *value != chosen) {
        options.extend(chosen.map(|value| (Some(value.clone()), label(value))));
    }
    options
}

/// Nothing if there is no choice.
fn select(label: &str, options: Options, value: Bind<Option<String>>) -> AnyView {
    if options.len() > 1 { Field::new(label).select(options, value) } else { nothing() }
}
