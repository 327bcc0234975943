//! Measures the screen, by a bank card held against it or by its diagonal.

use leptos::prelude::*;
use tacit_gaze::geometry::Screen;
use tacit_protocol::study::Text;

use crate::browser;
use crate::camera::Camera;
use crate::presenter::{Presenter, Stop};
use crate::texts::{paragraphs, say};
use crate::ui::{self, Layer, Reply};

/// ISO/IEC 7810 ID-1.
const CARD_WIDTH_MM: f64 = 85.6;
const MM_PER_INCH: f64 = 25.4;
const DIAGONALS_IN: std::ops::RangeInclusive<f64> = 7.0..=100.0;

#[derive(Clone, Copy)]
enum Choice {
    /// The card covers this share of the screen's width.
    Card(f64),
    DiagonalIn(f64),
    OtherWay,
    Unknown,
}

/// A size that does not suit the distance at which the person sits is asked for once more, and then
/// left unknown.
pub async fn measure(presenter: &mut Presenter, camera: &Camera) -> Result<(), Stop> {
    let mut _notice = None;
    for _ in 0..2 {
        let Some(width_mm) = ask(presenter).await? else { break };
        let screen = Screen { width_mm, ..presenter.screen() };
        if camera.distance_mm().is_none_or(|distance_mm| screen.suits_distance(distance_mm)) {
            presenter.set_width_mm(width_mm);
            break;
        }
        _notice = Some(ui::notice(Text::SizeUnlikely));
    }
    Ok(())
}

async fn ask(presenter: &Presenter) -> Result<Option<f64>, Stop> {
    let guess = CARD_WIDTH_MM / presenter.screen().width_mm;
    let mut by_card = true;
    loop {
        let mut page = Layer::Page
            .ask(move |reply| if by_card { card(reply, guess) } else { diagonal(reply) });
        match presenter.play(&mut page).await? {
            Choice::Card(share) => return Ok(Some(CARD_WIDTH_MM / share)),
            Choice::DiagonalIn(inches) => {
                let screen = browser::viewport();
                return Ok(Some(
                    inches * MM_PER_INCH * screen.width / screen.width.hypot(screen.height),
                ));
            }
            Choice::OtherWay => by_card = !by_card,
            Choice::Unknown => return Ok(None),
        }
    }
}

fn card(reply: Reply<Choice>, guess: f64) -> AnyView {
    // A slider that was never moved has measured nothing.
    let share = RwSignal::new(None);
    let body = view! {
        {paragraphs(&say(Text::CardBody))}
        <input
            type="range"
            min="0.07"
            max="0.5"
            step="0.001"
            prop:value=guess
            aria-label=say(Text::CardSlider)
            on:input=move |event| share.set(event_target_value(&event).parse::<f64>().ok())
        />
    };
    let accept =
        Box::new(move || reply.send(share.get_untracked().map_or(Choice::Unknown, Choice::Card)));
    let actions = vec![
        ui::button(
            "primary",
            Text::CardMatches,
            Signal::derive(move || share.get().is_some()),
            accept,
        ),
        reply.button("", Text::NoCard, Choice::OtherWay),
    ];
    let width = move || format!("{}vw", 100.0 * share.get().unwrap_or(guess));
    view! {
        <div class="measuring">
            {ui::sheet(say(Text::ScreenTitle), body.into_any(), actions)}
            <div class="bank-card" style:width=width></div>
        </div>
    }
    .into_any()
}

fn diagonal(reply: Reply<Choice>) -> AnyView {
    let inches = RwSignal::new(None);
    let typed = move |event| {
        let number = event_target_value(&event).trim().replace(',', ".").parse::<f64>().ok();
        inches.set(number.filter(|number| DIAGONALS_IN.contains(number)));
    };
    let body = view! {
        {paragraphs(&say(Text::DiagonalBody))}
        <label class="field">
            {say(Text::DiagonalLabel)}
            <input inputmode="decimal" placeholder="15.6" on:input=typed />
        </label>
    };
    let accept = Box::new(move || {
        reply.send(inches.get_untracked().map_or(Choice::Unknown, Choice::DiagonalIn))
    });
    let actions = vec![
        ui::button(
            "primary",
            Text::Continue,
            Signal::derive(move || inches.get().is_some()),
            accept,
        ),
        reply.button("", Text::SizeUnknown, Choice::Unknown),
        reply.button("quiet", Text::Back, Choice::OtherWay),
    ];
    ui::sheet(say(Text::ScreenTitle), body.into_any(), actions)
}
