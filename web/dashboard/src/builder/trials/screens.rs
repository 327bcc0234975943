//! The editor of a trial's screens.

use tacit_protocol::trials::{Marker, Place, ScreenKind, Slot, TrialScreen};

use super::entries;
use crate::builder::beside;
use crate::ui::*;

pub fn editor(screens: Bind<Vec<TrialScreen>>) -> AnyView {
    let screen = move |index: usize, own: Bind<TrialScreen>| {
        let earlier = icon_button(Icon::Up, "Show it earlier").disabled(move || index == 0);
        let tools = views![
            earlier.on(move || screens.update(|all| all.swap(index - 1, index))),
            icon_button(Icon::Trash, "Remove screen").on(move || screens.remove(index)),
        ];
        card_with(&format!("Screen {}", index + 1), "", tools, fields(own))
    };
    let add = move || {
        screens.update(|all| {
            let name = format!("screen_{}", all.len() + 1);
            all.push(TrialScreen {
                name,
                slots: Slot::layout(1),
                duration_ms: "1000".into(),
                ..TrialScreen::default()
            });
        });
    };
    views![
        muted("In any field, {column} stands for that column's cell in the row."),
        screens.each(screen),
        row(button("Add a screen").icon(Icon::Plus).on(add)),
    ]
}

fn fields(screen: Bind<TrialScreen>) -> AnyView {
    let text = |label: &str, field| Field::new(label).text(screen.part(field));
    let check = move |label: &str, field| Field::new(label).check(screen.part(field));
    let kinds = [
        (ScreenKind::Cross, "A cross"),
        (ScreenKind::AttentionGetter, "An attention-getter"),
        (ScreenKind::Slots, "Pictures, videos or text"),
    ];
    let kind = screen.map(
        |screen| screen.kind,
        |screen, kind| {
            screen.kind = kind;
            screen.slots = if kind == ScreenKind::Slots { Slot::layout(1) } else { Vec::new() };
        },
    );
    let has_slots = move || kind.get() == ScreenKind::Slots;
    let marker = |marker: Bind<Marker>| {
        views![
            Field::new("Marker").placeholder("word").text(marker.part(|marker| &mut marker.name)),
            Field::new("Milliseconds into the sound, or else the screen")
                .text(marker.part(|marker| &mut marker.at_ms)),
        ]
    };
    views![
        beside(views![
            text("Name", |screen| &mut screen.name),
            Field::new("It shows").select(choices(kinds), kind)
        ]),
        when(has_slots, move || slots(screen.part(|screen| &mut screen.slots))),
        beside(views![
            text("Sound file", |screen| &mut screen.sound),
            text("It starts after (ms)", |screen| &mut screen.sound_at_ms)
        ]),
        entries(screen.part(|screen| &mut screen.markers), "marker", Marker::default, marker),
        beside(views![
            text("Ends after (ms)", |screen| &mut screen.duration_ms),
            text("Ends on these keys", |screen| &mut screen.keys),
            text("The right key, slot or role", |screen| &mut screen.correct),
        ]),
        beside(views![
            check("Ends on a click", |screen| &mut screen.ends_on_click),
            check("Ends with its sound or video", |screen| &mut screen.ends_with_media),
            when(
                move || !has_slots(),
                move || check("Ends when the eyes rest on it", |screen| &mut screen.ends_on_gaze)
            ),
        ]),
    ]
}

fn slots(slots: Bind<Vec<Slot>>) -> AnyView {
    let layout = |(count, label): (usize, &str)| {
        button(label).on(move || {
            let typed = slots.peek().into_iter().filter(|slot| {
                slot.content != format!("{{{}}}", slot.name) || !slot.key.is_empty()
            });
            let mut new = Slot::layout(count);
            for (slot, Slot { content, key, .. }) in new.iter_mut().zip(typed) {
                (slot.content, slot.key) = (content, key);
            }
            slots.set(new);
        })
    };
    let fields = |slot: Bind<Slot>| {
        let place = slot.part(|slot| &mut slot.place);
        let side = |label: &str, side: fn(&mut Place) -> &mut f64| {
            Field::new(label).number(0.0..=100.0, place.part(side).percent())
        };
        views![
            Field::new("Slot").text(slot.part(|slot| &mut slot.name)),
            Field::new("File or text").text(slot.part(|slot| &mut slot.content)),
            Field::new("Its key").text(slot.part(|slot| &mut slot.key)),
            side("Left %", |place| &mut place.left),
            side("Top %", |place| &mut place.top),
            side("Width %", |place| &mut place.width),
            side("Height %", |place| &mut place.height),
        ]
    };
    let blank = || Slot {
        place: Place { left: 0.4, top: 0.4, width: 0.2, height: 0.2 },
        ..Slot::default()
    };
    views![
        row(list([(1, "One slot"), (2, "Two slots"), (4, "Four slots")].map(layout))),
        entries(slots, "slot", blank, fields)
    ]
}
