//! Trials steps: each row's gaze by slot, and what is made of many people's rows.

mod looks;
mod reading;
mod summary;
mod time_course;

pub use looks::{Look, RowLooks, SlotFixation};
pub use reading::{Experiment, Reading};
pub use summary::summaries;
use tacit_protocol::analysis::SessionQuality;
pub use time_course::time_course;

/// One session's rows of one step, with the table that it saw.
#[derive(Clone, Copy)]
pub struct Performance<'a> {
    pub session: &'a SessionQuality,
    pub experiment: &'a Experiment<'a>,
    /// Of all its steps.
    pub rows: &'a [RowLooks],
}

/// A group of participants, and a value of a column.
type Cell<'a> = (Option<&'a str>, Option<&'a str>);

impl<'a> Performance<'a> {
    /// Each with its cell. Results are split by group only if there is something to compare.
    fn readings(self, column: Option<&str>) -> impl Iterator<Item = (Cell<'a>, Reading<'a>)> {
        let (table, session) = (&self.experiment.trials.table, self.session);
        let place = column.map(|name| table.column(name));
        // Lists are conditions only so that they are balanced, and are pooled.
        let is_list =
            session.group.is_none() && self.experiment.is_list(session.condition.as_deref());
        let group = session.group().as_deref().filter(|_| !is_list);
        self.rows.iter().filter_map(move |looks| {
            let value = place
                .map(|place| place.map_or("", |place| table.cell(looks.span.row as usize, place)));
            Some(((group, value), self.experiment.read(looks)?))
        })
    }
}
