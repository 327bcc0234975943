//! A table of trials.

use tacit_protocol::limits::TRIAL_ROWS;
use tacit_protocol::trials::{Sheet, Template, Trials, Turn};

pub fn seed() -> Vec<u8> {
    b"Choices\nblock;left;right;ms;practice\n1;tea;\"a; b\";250,5;yes\n2;milk;water;1000;\n".into()
}

pub fn check(bytes: &[u8]) -> bool {
    let Ok((columns, rows)) = tacit_media::read_sheet(bytes, TRIAL_ROWS) else { return false };
    assert!(rows.iter().all(|row| row.len() == columns.len()));
    let mut trials = Trials::new(Template::Choice);
    trials.screens[0].duration_ms = "{ms}".into();
    trials.set_table(Sheet { columns, rows });
    if !trials.faults().is_empty() {
        return false;
    }
    let plan = trials.plan(Turn { condition: None, number: 1, seed: 1 });
    assert!(!trials.lists().is_empty() || plan.len() == trials.table.rows.len());
    assert!(plan.iter().all(|trial| trial.screens[0].duration_ms.is_some_and(f64::is_finite)));
    true
}
