//! Experiments: a table with a row for each trial, and the screens that show a row.
//!
//! Every text of a screen is a *field*, in which `{column}` stands for that column's cell.

mod order;
mod resolve;
mod sheet;
mod templates;
#[cfg(test)]
mod tests;

pub use order::Turn;
pub use resolve::{Content, Fault, PlannedScreen, PlannedSlot, PlannedTrial, key_name, key_names};
use serde::{Deserialize, Serialize};
pub use sheet::Sheet;
use tacit_gaze::geometry::StimulusPoint;
pub use templates::Template;
use uuid::Uuid;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(default)]
pub struct Trials {
    pub table: Sheet,
    /// The uploads that the table and the screens can name.
    pub files: Vec<NamedFile>,
    pub screens: Vec<TrialScreen>,
    pub roles: Vec<Role>,
    /// Whether the rows of each block come in a random order.
    pub shuffle_rows: bool,
    /// Whether the slots' contents move round by one place from row to row and from person to person.
    pub counterbalance: bool,
    /// A field. Rows with one value come together, in the order in which the values first appear,
    /// with a break between two blocks.
    pub block: String,
    /// A field. Each person gets the rows of one list, and those that have none.
    pub list: String,
    /// A field. Where it is yes, the row comes first, gets feedback, and stays out of the results.
    pub practice: String,
    /// A further break after so many trials of one block.
    pub break_every: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct NamedFile {
    /// Letter case and folders do not count.
    pub name: String,
    pub stimulus: Uuid,
}

/// It ends with whichever of its endings comes first.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(default, deny_unknown_fields)]
pub struct TrialScreen {
    /// Names its onset as an event.
    pub name: String,
    pub kind: ScreenKind,
    pub slots: Vec<Slot>,
    pub sound: String,
    /// From the screen's onset.
    pub sound_at_ms: String,
    pub markers: Vec<Marker>,
    pub duration_ms: String,
    pub ends_with_media: bool,
    /// Those that end it, with spaces between. A slot's own key does too.
    pub keys: String,
    pub ends_on_click: bool,
    /// Once the eyes have rested on the cross. It needs `duration_ms` as a time-out.
    pub ends_on_gaze: bool,
    /// The right response: a key, a slot, a role or a slot's content.
    pub correct: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum ScreenKind {
    Cross,
    AttentionGetter,
    #[default]
    Slots,
}

/// A place on the screen, which is also an area of interest.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Slot {
    pub name: String,
    /// The name of a picture or a video, or else text.
    pub content: String,
    pub place: Place,
    /// The key that chooses whatever is in this place.
    pub key: String,
}

/// In fractions of the screen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Place {
    pub left: f64,
    pub top: f64,
    pub width: f64,
    pub height: f64,
}

/// A moment to align gaze to, such as a word's onset.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Marker {
    pub name: String,
    /// From the start of the screen's sound, or of the screen if it has none.
    pub at_ms: String,
}

/// What a slot's content means in a row. Results pool by role.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Role {
    pub name: String,
    /// A field that gives the slot's name or its content. It is empty in a row without this role.
    pub slot: String,
}

impl ScreenKind {
    /// By which the stylesheet draws it.
    pub fn class(self) -> &'static str {
        match self {
            Self::Cross => "cross",
            Self::AttentionGetter => "attention-getter",
            Self::Slots => "slots",
        }
    }
}

impl Place {
    /// As CSS.
    pub fn style(&self) -> String {
        let [left, top, width, height] =
            [self.left, self.top, self.width, self.height].map(|share| share * 100.0);
        format!("left: {left}%; top: {top}%; width: {width}%; height: {height}%")
    }

    pub fn contains(&self, point: StimulusPoint) -> bool {
        (0.0..self.width).contains(&(point.x - self.left))
            && (0.0..self.height).contains(&(point.y - self.top))
    }

    pub fn centre(&self) -> StimulusPoint {
        StimulusPoint::new(self.left + self.width / 2.0, self.top + self.height / 2.0)
    }
}

impl TrialScreen {
    /// The slot in whose place the content of the slot `own` is shown.
    pub fn place_of(&self, own: usize, rotation: u32) -> &Slot {
        &self.slots[(own + rotation as usize) % self.slots.len()]
    }

    /// The slot whose content is shown in the first place that `is_it`.
    pub fn shown_at(&self, rotation: u32, is_it: impl Fn(&Slot) -> bool) -> Option<&Slot> {
        let own = (0..self.slots.len()).find(|&own| is_it(self.place_of(own, rotation)))?;
        Some(&self.slots[own])
    }

    /// The slot whose content a response chose. A click gives a place's name, and a key may be a place's.
    pub fn chosen(&self, rotation: u32, response: &str) -> Option<&Slot> {
        self.shown_at(rotation, |place| place.name == response || place.has_key(response))
    }
}

impl Slot {
    fn has_key(&self, key: &str) -> bool {
        !self.key.trim().is_empty() && key_name(&self.key) == key_name(key)
    }
}

impl Trials {
    /// Of all screens, each once.
    pub fn slot_names(&self) -> Vec<&str> {
        distinct(
            self.screens.iter().flat_map(|screen| &screen.slots).map(|slot| slot.name.as_str()),
        )
    }

    /// What gaze can be aligned to, in a trial's order.
    pub fn event_names(&self) -> Vec<String> {
        let of_screen = |screen: &TrialScreen| {
            let sound = (!screen.sound.is_empty()).then(|| screen.sound_event());
            let markers = screen.markers.iter().map(|marker| marker.name.clone());
            Vec::from_iter([screen.name.clone()].into_iter().chain(sound).chain(markers))
        };
        let response =
            self.screens.iter().any(TrialScreen::takes_response).then(|| RESPONSE.into());
        self.screens.iter().flat_map(of_screen).chain(response).collect()
    }

    /// The first marker, or else the onset of the first screen with most slots.
    pub fn usual_event(&self) -> Option<&str> {
        let marker = self.screens.iter().flat_map(|screen| &screen.markers).next();
        let screen = self.screens.iter().rev().max_by_key(|screen| screen.slots.len());
        marker.map(|marker| marker.name.as_str()).or(screen.map(|screen| screen.name.as_str()))
    }
}

/// The event of a trial's last response.
pub const RESPONSE: &str = "response";

impl TrialScreen {
    pub fn sound_event(&self) -> String {
        format!("{}_sound", self.name)
    }

    pub fn takes_response(&self) -> bool {
        self.kind == ScreenKind::Slots
            && (self.ends_on_click
                || !self.keys.is_empty()
                || self.slots.iter().any(|slot| !slot.key.is_empty()))
    }
}

/// In the order in which they first appear.
pub fn distinct<T: Clone + Eq + std::hash::Hash>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut seen = std::collections::HashSet::new();
    items.into_iter().filter(|item| seen.insert(item.clone())).collect()
}
