//! Fills the screens with one row, or says what is wrong with it.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::sheet::next_column;
use super::{Place, ScreenKind, Sheet, Slot, TrialScreen, Trials, distinct};
use crate::limits;
use crate::stimulus::StimulusKind;

const LONGEST_MS: f64 = 3_600_000.0;

/// A row as one person is to see it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct PlannedTrial {
    /// From 0.
    pub row: u32,
    /// By how many places the slots' contents have moved.
    pub rotation: u32,
    pub practice: bool,
    /// Whether a break comes before it.
    pub after_break: bool,
    pub screens: Vec<PlannedScreen>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct PlannedScreen {
    pub kind: ScreenKind,
    pub slots: Vec<PlannedSlot>,
    pub sound: Option<Uuid>,
    pub sound_at_ms: f64,
    pub duration_ms: Option<f64>,
    pub ends_with_media: bool,
    pub keys: Vec<String>,
    pub ends_on_click: bool,
    pub ends_on_gaze: bool,
    /// The responses that are right. Participants get them only for practice.
    pub correct: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct PlannedSlot {
    /// That of the place, which a click on it gives as its response.
    pub name: String,
    pub place: Place,
    pub content: Content,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
#[cfg_attr(feature = "schema", schema(as = SlotContent))]
pub enum Content {
    Text(String),
    Picture(Uuid),
    Video(Uuid),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Fault(pub String);

/// A key as browsers name it, in lower case, with `space` for the space bar.
pub fn key_name(key: &str) -> String {
    match key.trim().to_lowercase().as_str() {
        "" | "spacebar" => "space".to_owned(),
        side @ ("left" | "right" | "up" | "down") => format!("arrow{side}"),
        "return" => "enter".to_owned(),
        name => name.to_owned(),
    }
}

/// Those of a list with spaces or commas between.
pub fn key_names(list: &str) -> Vec<String> {
    list.split([' ', ',']).filter(|key| !key.is_empty()).map(key_name).collect()
}

impl PlannedTrial {
    pub fn files(&self) -> impl Iterator<Item = (Uuid, StimulusKind)> {
        self.screens.iter().flat_map(|screen| {
            let shown = screen.slots.iter().filter_map(|slot| match slot.content {
                Content::Text(_) => None,
                Content::Picture(id) => Some((id, StimulusKind::Picture)),
                Content::Video(id) => Some((id, StimulusKind::Video)),
            });
            shown.chain(screen.sound.map(|id| (id, StimulusKind::Sound)))
        })
    }
}

/// One row's view of the fields.
pub(super) struct Row<'a> {
    pub trials: &'a Trials,
    pub index: usize,
}

impl Row<'_> {
    fn fault(&self, field: &str, problem: &str) -> Fault {
        Fault(match next_column(field) {
            Some((_, column, _)) => format!("row {}, column {column}: {problem}.", self.index + 1),
            None => format!("{problem}."),
        })
    }

    pub fn text(&self, field: &str) -> Result<String, Fault> {
        let lacking = |column| Fault(format!("the table has no column `{column}`."));
        self.trials.table.fill(field, self.index).map_err(lacking)
    }

    fn time_ms(&self, field: &str) -> Result<Option<f64>, Fault> {
        let text = self.text(field)?;
        if text.is_empty() {
            return Ok(None);
        }
        // `1,200` may have a decimal comma or group thousands, and so may `1.200`.
        let groups = |mark, most| {
            text.split_once(mark)
                .is_some_and(|(whole, rest)| whole.len() <= most && rest.len() == 3)
        };
        let is_unclear = groups(',', 3) || groups('.', 2);
        let ms =
            text.replacen(',', ".", 1).parse().ok().filter(|ms| (0.0..=LONGEST_MS).contains(ms));
        let problem = format!("`{text}` is not a plain number of milliseconds, up to an hour");
        ms.filter(|_| !is_unclear).map(Some).ok_or_else(|| self.fault(field, &problem))
    }

    pub fn is_practice(&self) -> Result<bool, Fault> {
        let field = &self.trials.practice;
        match self.text(field)?.to_lowercase().as_str() {
            "" | "0" | "no" | "n" | "false" => Ok(false),
            "1" | "yes" | "y" | "true" | "x" | "practice" => Ok(true),
            other => Err(self.fault(field, &format!("`{other}` is neither yes nor no"))),
        }
    }

    fn file(&self, field: &str, name: &str) -> Result<Uuid, Fault> {
        let problem = || self.fault(field, &format!("no file named {name} has been added"));
        self.trials.file(name).ok_or_else(problem)
    }

    fn content(&self, field: &str) -> Result<Content, Fault> {
        let text = self.text(field)?;
        Ok(match StimulusKind::by_name(&text) {
            Some(StimulusKind::Picture) => Content::Picture(self.file(field, &text)?),
            Some(StimulusKind::Video) => Content::Video(self.file(field, &text)?),
            Some(_) => return Err(self.fault(field, &format!("{text} cannot be shown in a slot"))),
            None => Content::Text(text),
        })
    }

    /// The slot that a text names, by its name or by its content.
    fn slot<'a>(
        &self,
        slots: impl Iterator<Item = &'a Slot> + Clone,
        text: &str,
    ) -> Option<&'a Slot> {
        let holds =
            |slot: &&Slot| self.text(&slot.content).is_ok_and(|own| own.eq_ignore_ascii_case(text));
        slots
            .clone()
            .find(|slot| Sheet::is_same_name(&slot.name, text))
            .or_else(|| slots.clone().find(holds))
    }

    fn roles(&self) -> Result<Vec<(String, String)>, Fault> {
        let Trials { screens, roles, .. } = self.trials;
        let mut found = Vec::new();
        for role in roles {
            let (text, slots) =
                (self.text(&role.slot)?, screens.iter().flat_map(|screen| &screen.slots));
            if !text.is_empty() {
                let problem = format!("`{text}` is neither a slot nor what one shows");
                let slot =
                    self.slot(slots, &text).ok_or_else(|| self.fault(&role.slot, &problem))?;
                found.push((role.name.clone(), slot.name.clone()));
            }
        }
        Ok(found)
    }

    fn correct(
        &self,
        screen: &TrialScreen,
        keys: &[String],
        rotation: u32,
    ) -> Result<Vec<String>, Fault> {
        let text = self.text(&screen.correct)?;
        if text.is_empty() {
            return Ok(Vec::new());
        }
        let role = self.roles()?.into_iter().find(|(role, _)| Sheet::is_same_name(role, &text));
        let named = self.slot(screen.slots.iter(), role.as_ref().map_or(&text, |(_, slot)| slot));
        let slot = named.or(screen.slots.iter().find(|slot| slot.has_key(&text)));
        match screen.slots.iter().position(|own| Some(own) == slot) {
            Some(own) => {
                let place = screen.place_of(own, rotation);
                let key = (!place.key.trim().is_empty()).then(|| key_name(&place.key));
                Ok([place.name.clone()].into_iter().chain(key).collect())
            }
            None if keys.contains(&key_name(&text)) => Ok(vec![key_name(&text)]),
            None => Err(self.fault(
                &screen.correct,
                &format!("`{text}` is no key, slot or role of that screen"),
            )),
        }
    }

    fn screen(&self, screen: &TrialScreen, rotation: u32) -> Result<PlannedScreen, Fault> {
        let mut slots = Vec::new();
        for (own, slot) in screen.slots.iter().enumerate() {
            let Slot { name, place, .. } = screen.place_of(own, rotation);
            slots.push(PlannedSlot {
                name: name.clone(),
                place: *place,
                content: self.content(&slot.content)?,
            });
        }
        // Their order must not give away which content belongs where.
        slots.rotate_right(rotation as usize % screen.slots.len().max(1));
        let sound = self.text(&screen.sound)?;
        let own = screen.slots.iter().map(|slot| slot.key.trim()).filter(|key| !key.is_empty());
        let keys =
            distinct(key_names(&self.text(&screen.keys)?).into_iter().chain(own.map(key_name)));
        screen.markers.iter().try_for_each(|marker| self.time_ms(&marker.at_ms).map(drop))?;
        let planned = PlannedScreen {
            kind: screen.kind,
            sound: (!sound.is_empty()).then(|| self.file(&screen.sound, &sound)).transpose()?,
            sound_at_ms: self.time_ms(&screen.sound_at_ms)?.unwrap_or(0.0),
            duration_ms: self.time_ms(&screen.duration_ms)?,
            ends_with_media: screen.ends_with_media,
            ends_on_click: screen.ends_on_click,
            ends_on_gaze: screen.ends_on_gaze && screen.kind != ScreenKind::Slots,
            correct: self.correct(screen, &keys, rotation)?,
            keys,
            slots,
        };
        let has_media = planned.sound.is_some()
            || planned.slots.iter().any(|slot| matches!(slot.content, Content::Video(_)));
        let can_be_clicked = planned.kind != ScreenKind::Slots || !planned.slots.is_empty();
        let ends = planned.duration_ms.is_some()
            || (planned.ends_with_media && has_media)
            || (planned.ends_on_click && can_be_clicked)
            || !planned.keys.is_empty();
        let problem =
            format!("nothing is sure to end the screen {}; give it a duration", screen.name);
        let field = if screen.duration_ms.is_empty() { &screen.sound } else { &screen.duration_ms };
        if ends { Ok(planned) } else { Err(self.fault(field, &problem)) }
    }
}

impl Trials {
    pub fn file(&self, name: &str) -> Option<Uuid> {
        fn letters(path: &str) -> impl Iterator<Item = char> {
            path.rsplit(['/', '\\']).take(1).flat_map(str::chars).flat_map(char::to_lowercase)
        }
        let name: String = letters(name).collect();
        let exact = self.files.iter().find(|file| file.name == name);
        let found =
            exact.or_else(|| self.files.iter().find(|file| letters(&file.name).eq(name.chars())));
        found.map(|file| file.stimulus)
    }

    pub fn trial(&self, row: u32, rotation: u32) -> Result<PlannedTrial, Fault> {
        let own = Row { trials: self, index: row as usize };
        own.roles()?;
        [&self.block, &self.list].into_iter().try_for_each(|field| own.text(field).map(drop))?;
        let screens = self.screens.iter().map(|screen| own.screen(screen, rotation));
        let screens: Vec<_> = screens.collect::<Result<_, _>>()?;
        let mut slots = screens.iter().flat_map(|screen| &screen.slots).peekable();
        if slots.peek().is_some()
            && slots.all(|slot| slot.content == Content::Text(String::new()))
            && screens.iter().all(|screen| screen.sound.is_none())
        {
            return Err(Fault(format!(
                "row {} shows nothing; remove it if it is a note or a total.",
                row + 1
            )));
        }
        Ok(PlannedTrial {
            row,
            rotation,
            practice: own.is_practice()?,
            after_break: false,
            screens,
        })
    }

    /// A row's roles, each with the name of the slot whose content has it. With no roles, each slot
    /// is its own.
    pub fn roles_of(&self, row: u32) -> Vec<(String, String)> {
        if self.roles.is_empty() {
            return self.slot_names().into_iter().map(|name| (name.into(), name.into())).collect();
        }
        Row { trials: self, index: row as usize }.roles().unwrap_or_default()
    }

    /// When a marker of a row comes, if the row has it.
    pub fn marker_ms(&self, marker: &super::Marker, row: u32) -> Option<f64> {
        Row { trials: self, index: row as usize }.time_ms(&marker.at_ms).ok()?
    }

    /// Those of the template, or else each row's first.
    pub fn faults(&self) -> Vec<Fault> {
        if let Some(problem) = self.template_fault() {
            return vec![Fault(problem)];
        }
        let rows = (0..self.table.rows.len() as u32).filter_map(|row| self.trial(row, 0).err());
        distinct(rows)
    }

    fn template_fault(&self) -> Option<String> {
        fn are_names<'a>(mut names: impl Iterator<Item = &'a String>) -> bool {
            let mut seen = HashSet::new();
            names.all(|name| {
                !name.trim().is_empty() && name.len() <= limits::NAME_LENGTH && seen.insert(name)
            })
        }
        let Self { table, screens, roles, files, .. } = self;
        let on_screen = |Place { left, top, width, height }: Place| {
            left >= 0.0
                && top >= 0.0
                && width > 0.0
                && height > 0.0
                && (left + width).max(top + height) < 1.001
        };
        let (rows, columns, most) =
            (limits::TRIAL_ROWS, limits::TRIAL_COLUMNS, limits::TRIAL_PARTS);
        let parts = [screens.len(), roles.len(), self.slot_names().len()].into_iter();
        let parts = parts
            .chain(screens.iter().flat_map(|screen| [screen.slots.len(), screen.markers.len()]));
        let problem = if table.rows.is_empty() {
            "upload a table with a row for each trial.".to_owned()
        } else if table.rows.len() > rows
            || table.columns.len() > columns
            || files.len() > limits::TRIAL_FILES
        {
            format!(
                "a table has at most {rows} rows, {columns} columns and {} files.",
                limits::TRIAL_FILES
            )
        } else if screens.is_empty() || parts.max() > Some(most) {
            format!(
                "a trial has from 1 to {most} screens, and at most {most} slots, roles and markers."
            )
        } else if !are_names(table.columns.iter()) {
            "each column needs a short name of its own.".to_owned()
        } else if !are_names(self.event_names().iter()) {
            "each screen and each marker needs a name of its own, other than `response`.".to_owned()
        } else if !screens
            .iter()
            .all(|screen| are_names(screen.slots.iter().map(|slot| &slot.name)))
            || roles.iter().any(|role| role.name.trim().is_empty())
        {
            "each role needs a name, and each slot of a screen one of its own.".to_owned()
        } else if !screens.iter().flat_map(|screen| &screen.slots).all(|slot| on_screen(slot.place))
        {
            "each slot must lie within the screen.".to_owned()
        } else if self.break_every == Some(0) {
            "a break comes after one trial at the least.".to_owned()
        } else {
            return None;
        };
        Some(problem)
    }
}
