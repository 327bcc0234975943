//! The three designs that most webcam studies have.

use super::{Marker, Place, Role, ScreenKind, Sheet, Slot, TrialScreen, Trials};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Template {
    VisualWorld,
    Choice,
    PreferentialLooking,
}

/// Each place is a little less than its part of the screen, so that gaze between two is in neither.
const GAP: f64 = 0.03;

impl Slot {
    /// One, two or four slots that fill the screen, each showing the column of its name. They go
    /// round the screen, as counterbalancing moves them.
    pub fn layout(count: usize) -> Vec<Self> {
        let parts: &[(&str, [f64; 4])] = match count {
            1 => &[("centre", [0.0, 0.0, 1.0, 1.0])],
            2 => &[("left", [0.0, 0.1, 0.5, 0.8]), ("right", [0.5, 0.1, 0.5, 0.8])],
            _ => &[
                ("top_left", [0.0, 0.0, 0.5, 0.5]),
                ("top_right", [0.5, 0.0, 0.5, 0.5]),
                ("bottom_right", [0.5, 0.5, 0.5, 0.5]),
                ("bottom_left", [0.0, 0.5, 0.5, 0.5]),
            ],
        };
        let slot = |&(name, [left, top, width, height]): &(&str, [f64; 4])| {
            let [left, top, width, height] =
                [left + GAP, top + GAP, width - 2.0 * GAP, height - 2.0 * GAP]
                    .map(|share| (share * 100.0).round() / 100.0);
            let place = Place { left, top, width, height };
            Self { name: name.into(), content: format!("{{{name}}}"), place, key: String::new() }
        };
        parts.iter().map(slot).collect()
    }
}

impl Template {
    pub const ALL: [Self; 3] = [Self::VisualWorld, Self::Choice, Self::PreferentialLooking];

    pub fn title(self) -> &'static str {
        match self {
            Self::VisualWorld => "Visual world",
            Self::Choice => "Choice",
            Self::PreferentialLooking => "Preferential looking",
        }
    }

    /// Those that its table needs.
    pub fn columns(self) -> &'static str {
        match self {
            Self::VisualWorld => {
                "top_left, top_right, bottom_left, bottom_right, audio, onset_ms, target, competitor"
            }
            Self::Choice => "left, right",
            Self::PreferentialLooking => "left, right, audio, target",
        }
    }

    /// With this design's screens and roles in place of its own.
    pub fn apply(self, trials: &mut Trials) {
        let screen =
            |name: &str, kind| TrialScreen { name: name.into(), kind, ..TrialScreen::default() };
        let cross = TrialScreen { duration_ms: "700".into(), ..screen("cross", ScreenKind::Cross) };
        let pictures = |count| TrialScreen {
            slots: Slot::layout(count),
            ..screen("pictures", ScreenKind::Slots)
        };
        let (screens, roles): (_, &[&str]) = match self {
            Self::VisualWorld => {
                let pictures = TrialScreen {
                    sound: "{audio}".into(),
                    sound_at_ms: "1000".into(),
                    markers: vec![Marker { name: "word".into(), at_ms: "{onset_ms}".into() }],
                    ends_on_click: true,
                    correct: "{target}".into(),
                    ..pictures(4)
                };
                ([cross, pictures], &["target", "competitor"])
            }
            Self::Choice => {
                let mut pictures = pictures(2);
                pictures
                    .slots
                    .iter_mut()
                    .zip(["f", "j"])
                    .for_each(|(slot, key)| slot.key = key.into());
                ([cross, pictures], &[])
            }
            Self::PreferentialLooking => {
                let getter = TrialScreen {
                    duration_ms: "4000".into(),
                    ends_on_gaze: true,
                    ..screen("attention", ScreenKind::AttentionGetter)
                };
                let pictures = TrialScreen {
                    sound: "{audio}".into(),
                    duration_ms: "8000".into(),
                    ..pictures(2)
                };
                ([getter, pictures], &["target"])
            }
        };
        let role = |name: &&str| Role { name: name.to_string(), slot: format!("{{{name}}}") };
        (trials.screens, trials.roles) = (screens.into(), roles.iter().map(role).collect());
    }
}

impl Trials {
    pub fn new(template: Template) -> Self {
        let mut trials = Self { shuffle_rows: true, ..Self::default() };
        template.apply(&mut trials);
        trials
    }

    /// Takes a table, whose columns `block`, `list` and `practice` have those parts unless others do.
    pub fn set_table(&mut self, table: Sheet) {
        for (field, name) in
            [(&mut self.block, "block"), (&mut self.list, "list"), (&mut self.practice, "practice")]
        {
            let usual = format!("{{{name}}}");
            if field.is_empty() || *field == usual {
                *field = table.column(name).map_or(String::new(), |_| usual);
            }
        }
        self.table = table;
    }
}
