//! Where and when an area of interest (AOI) is, as fields and buttons.

use tacit_protocol::analysis::{Area, Keyframe, Region, Shape};

use super::shape::{self, Grip};
use super::{Editor, keyframes};
use crate::ui::*;

/// One drawn area in the editor.
#[derive(Clone, Copy)]
struct Drawn {
    editor: Editor,
    index: usize,
    keys: Bind<Vec<Keyframe>>,
    /// Its shape at the player's time.
    now: Memo<Option<Shape>>,
}

/// When an area shows, in words.
pub fn periods(region: &Region) -> String {
    let Region::Shape { keyframes } = region else { return String::new() };
    let period = |&(start_ms, end_ms): &(f64, Option<f64>)| {
        format!("{} to {}", format::clock(start_ms), end_ms.map_or("the end".into(), format::clock))
    };
    match keyframes::periods(keyframes).as_slice() {
        [] => "Never shown".into(),
        [(0.0, None)] => "The whole time".into(),
        all => format!("From {}", all.iter().map(period).collect::<Vec<_>>().join(", ")),
    }
}

pub fn fields(editor: Editor, index: usize, area: Bind<Area>) -> AnyView {
    let keys = variant!(area.part(|area| &mut area.region), Region::Shape { keyframes });
    let Some(keys) = keys else { return nothing() };
    let now = Memo::new(move |_| area.with(|area| area.region.shape_at(editor.time_ms())));
    let drawn = Drawn { editor, index, keys, now };
    views![
        when(move || now.read().is_some(), move || drawn.bounds()),
        editor.shown.stimulus.moves().then(|| drawn.timing()),
        when(move || drawn.corner_count() > 0, move || drawn.corners()),
    ]
}

fn percent(fraction: f64) -> f64 {
    (fraction * 1e3).round() / 10.0
}

impl Drawn {
    fn edit(self, edit: impl FnOnce(&mut Vec<Keyframe>)) {
        self.editor.edit_keyframes(self.index, edit);
    }

    fn bounds(self) -> AnyView {
        let side = move |(place, label): (usize, &str)| {
            let value = Bind::derived(
                move || self.now.get().map_or(0.0, |shape| percent(shape.bounds()[place])),
                move |percent| {
                    let Some(shape) = self.now.get_untracked() else { return };
                    let mut bounds = shape.bounds();
                    bounds[place] = percent / 100.0;
                    self.editor.reshape(self.index, Some(shape::fitted(&shape, bounds)));
                },
            );
            Field::new(label).number(if place < 2 { -100.0..=100.0 } else { 0.1..=100.0 }, value)
        };
        let sides = ["Left (%)", "Top (%)", "Width (%)", "Height (%)"];
        block("pairs", list(sides.into_iter().enumerate().map(side)))
    }

    /// Of a polygon; 0 otherwise.
    fn corner_count(self) -> usize {
        match &*self.now.read() {
            Some(Shape::Polygon { points }) => points.len(),
            _ => 0,
        }
    }

    fn corners(self) -> AnyView {
        let corner = Bind::new(0).map(
            move |chosen: usize| chosen.min(self.corner_count().saturating_sub(1)),
            |chosen, new| *chosen = new,
        );
        let handle = move |wanted: Grip| {
            let shape = self.now.get()?;
            let (_, at) = shape::handles(&shape).into_iter().find(|(grip, _)| *grip == wanted)?;
            Some((shape, at))
        };
        let coordinate = move |label, is_x: bool| {
            let read = move || {
                let at = handle(Grip::Corner(corner.get())).map(|(_, at)| at);
                at.map_or(0.0, |at| percent(if is_x { at.x } else { at.y }))
            };
            let write = move |percent: f64| {
                let grip = Grip::Corner(corner.peek());
                let Some((shape, from)) = handle(grip) else { return };
                let mut to = from;
                *(if is_x { &mut to.x } else { &mut to.y }) = percent / 100.0;
                self.editor.reshape(self.index, Some(shape::dragged(&shape, grip, from, to)));
            };
            Field::new(label).number(-100.0..=200.0, Bind::derived(read, write))
        };
        let add = move || {
            let side = corner.peek();
            let Some((shape, at)) = handle(Grip::Side(side)) else { return };
            self.editor.add_corner(
                self.index,
                side,
                shape::dragged(&shape, Grip::Side(side), at, at),
            );
            corner.set(side + 1);
        };
        let picker = move |count| {
            let numbers = (0..count).map(|index: usize| (index, (index + 1).to_string()));
            Field::new("Corner").select(numbers.collect(), corner)
        };
        let buttons = views![
            button("Add a corner after it").on(add),
            button("Remove the corner")
                .disabled(move || self.corner_count() <= 3)
                .on(move || self.editor.remove_corner(self.index, corner.peek())),
        ];
        let content = views![
            keyed(move || self.corner_count(), picker),
            block("pairs", views![coordinate("Across (%)", true), coordinate("Down (%)", false)]),
            row(buttons),
        ];
        folded("Corners", content)
    }

    fn timing(self) -> AnyView {
        let Self { editor, keys, .. } = self;
        let chips = live(move || list(keys.get().iter().map(|key| self.chip(key))));
        let toggle = keyed(
            move || self.now.read().is_some(),
            move |shows| if shows { self.hide_button() } else { self.show_button() },
        );
        let throughout = button("Show the whole time")
            .disabled(move || keys.with(|all| all.iter().all(|key| key.shape.is_some())))
            .on(move || self.edit(|all| all.retain(|key| key.shape.is_some())));
        let jumps = move || {
            let text = "Its keyframes differ in their number of corners, so it jumps between them.";
            let mend = || row(button("Make it glide").on(move || self.edit(|_| ())));
            views![notice(Tone::Warning, text), editor.editable.then(mend)]
        };
        view! {
            <div class="field">
                <span class="label">"Keyframes"</span>
                <small>"Go to another time and move the area. It glides between keyframes."</small>
            </div>
            {row(chips)}
            {row(views![toggle, throughout])}
            {when(move || keys.with(|all| keyframes::jumps(all)), jumps)}
        }
        .into_any()
    }

    /// An area keeps one keyframe with a shape, or it could never be shown again.
    fn can_lose(self, time_ms: f64) -> bool {
        self.keys.with(|all| all.iter().any(|key| key.shape.is_some() && key.time_ms != time_ms))
    }

    fn chip(self, key: &Keyframe) -> AnyView {
        let time_ms = key.time_ms;
        let label = format::clock(time_ms) + if key.shape.is_some() { "" } else { " hidden" };
        row(views![
            button(label).on(move || self.editor.shown.stimulus.player.seek(time_ms)),
            icon_button(Icon::Close, "Remove keyframe")
                .disabled(move || !self.can_lose(time_ms))
                .on(move || self.edit(|all| all.retain(|key| key.time_ms != time_ms))),
        ])
    }

    fn hide_button(self) -> AnyView {
        button("Hide from here")
            .disabled(move || !self.can_lose(self.editor.time_ms()))
            .on(move || self.editor.reshape(self.index, None))
    }

    fn show_button(self) -> AnyView {
        button("Show from here").on(move || {
            let distance = |key: &&Keyframe| (key.time_ms - self.editor.time_ms()).abs() as u64;
            let all = self.keys.peek();
            let nearest = all.iter().filter(|key| key.shape.is_some()).min_by_key(distance);
            self.editor.reshape(self.index, nearest.and_then(|key| key.shape.clone()));
        })
    }
}
