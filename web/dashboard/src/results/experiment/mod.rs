//! The results of Trials steps: looks over time, and responses and looks on the whole.

mod summary;
mod time_course;

use tacit_protocol::study::Step;
pub use time_course::Window;

use crate::api;
use crate::study::Filter;
use crate::ui::*;

/// One step's results, split by a column or not.
#[derive(Clone, Copy)]
struct Chosen {
    filter: Filter,
    step: StoredValue<Step>,
    column: Bind<Option<String>>,
}

impl Chosen {
    fn path(self, rest: &str) -> String {
        let path = self.filter.path(&format!("/steps/{}{rest}", self.step.read_value().id));
        api::query(path, &[("column", self.column.get())])
    }
}

/// Those of its parts that there are.
fn label<'a>(parts: impl IntoIterator<Item = Option<&'a str>>) -> String {
    let parts =
        parts.into_iter().flatten().map(|part| if part.is_empty() { "(empty)" } else { part });
    Vec::from_iter(parts).join(" · ")
}

pub fn page(filter: Filter) -> AnyView {
    filter.view(|filter| {
        let (address, study) = (filter.study.address, filter.study.get());
        let steps = Vec::from_iter(
            study.design.steps.iter().filter(|step| step.trials().is_some()).cloned(),
        );
        let id = address.parameter("step", &["event", "column", "first", "second"]);
        let names =
            Vec::from_iter((0..).zip(&steps).map(|(index, step)| {
                ((index > 0).then(|| step.id.clone()), step.title().to_owned())
            }));
        let picker = (names.len() > 1).then(|| segmented("Step", names, id));
        let show = move |id: Option<String>| {
            let Some(step) =
                steps.iter().find(|step| Some(&step.id) == id.as_ref()).or(steps.first())
            else {
                return block(
                    "card",
                    empty(Icon::Shapes, "No trials", "Add a Trials step to the design."),
                );
            };
            let column = address.parameter("column", &["first", "second"]);
            let chosen = Chosen { filter, step: StoredValue::new(step.clone()), column };
            views![time_course::card(chosen), summary::cards(chosen)]
        };
        views![picker, keyed(move || id.get(), show)]
    })
}
