//! A study's results: its quality, gaze, areas of interest and exports.

pub mod areas;
pub mod exclusions;
pub mod exports;
pub mod gaze;
pub mod overview;
pub mod quality;
mod surfaces;

use tacit_protocol::analysis::Analysis;
use uuid::Uuid;

use crate::api;
use crate::study::Open;
use crate::ui::*;

/// Whose data the results show. It stays the same from one tab to the next.
#[derive(Clone, Copy)]
pub struct Lens {
    study: Open,
    analyses: Remote<Vec<Analysis>>,
    /// A frozen analysis, in place of the study as it is now.
    analysis: Bind<Option<Uuid>>,
    condition: Bind<Option<String>>,
    /// The id of the stimulus or page that was chosen last.
    surface: Bind<Option<String>>,
}

impl Lens {
    pub fn on(study: Open) -> Self {
        Self {
            study,
            analyses: Remote::all(move || study.path("/analyses")),
            analysis: Bind::new(None),
            condition: Bind::new(None),
            surface: Bind::new(None),
        }
    }

    /// A path below the study that asks for this data.
    fn path(self, rest: &str) -> String {
        let scope = [
            ("analysis", self.analysis.get().map(String::from)),
            ("condition", self.condition.get()),
        ];
        api::query(self.study.path(rest), &scope)
    }

    /// Whether exclusions and areas may be changed.
    fn is_editable(self) -> bool {
        self.study.is_owner && self.analysis.get().is_none()
    }

    /// What `content` makes of the data, built afresh when another is chosen.
    fn tab(self, content: fn(Self) -> AnyView) -> AnyView {
        keyed(
            move || (self.analysis.get(), self.condition.get()),
            move |_| {
                // An erasure may have amended one.
                self.analyses.reload();
                content(self)
            },
        )
    }

    pub fn controls(self) -> AnyView {
        let frozen = move || self.analyses.get().unwrap_or_default();
        let data = keyed(frozen, move |frozen| {
            let mut options = choices([(None, "As it is now")]);
            options
                .extend(frozen.iter().map(|one| (Some(one.id), format!("Frozen: {}", one.name))));
            (!frozen.is_empty())
                .then(|| Field::new("Data").select(options, self.analysis))
                .into_any()
        });
        let amended =
            move || frozen().iter().any(|one| one.amended && self.analysis.get() == Some(one.id));
        let controls = views![
            when(amended, || badge(Tone::Warning, "Amended by an erasure")),
            data,
            self.study.condition_filter(self.condition),
        ];
        block("toolbar", controls)
    }
}
