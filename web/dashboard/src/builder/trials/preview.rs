//! Any row's screens, as participants will see them. It needs no camera.

use tacit_protocol::limits::TRIAL_ROWS;
use tacit_protocol::trials::{Content, PlannedScreen, PlannedSlot, Trials};
use uuid::Uuid;

use crate::builder::beside;
use crate::study::OpenStudy;
use crate::ui::*;

pub fn view(study: OpenStudy, trials: Bind<Trials>) -> AnyView {
    let number = Bind::new(1_u32);
    let shown = move || {
        let row = number.get() - 1;
        let trial = trials
            .with(|trials| (trials.table.rows.len() > row as usize).then(|| trials.trial(row, 0)));
        let files = trial.iter().flatten().flat_map(|trial| trial.files());
        let urls: Vec<_> =
            files.filter_map(|(id, _)| Some((id, study.stimulus(id)?.media?.url))).collect();
        (trial, urls)
    };
    let board = keyed(shown, |(trial, urls)| match trial {
        None => muted("The table has no such row."),
        Some(Err(_)) => muted("This row has a fault, so it cannot be shown yet."),
        Some(Ok(trial)) => {
            block("storyboard", list(trial.screens.iter().map(|own| screen(own, &urls))))
        }
    });
    views![beside(Field::new("Preview row").count(1..=TRIAL_ROWS as u32, number)), board]
}

fn screen(screen: &PlannedScreen, urls: &[(Uuid, String)]) -> AnyView {
    let url = |id: &Uuid| urls.iter().find(|(known, _)| known == id).map(|(_, url)| url.clone());
    let slot = |slot: &PlannedSlot| {
        let content = match &slot.content {
            Content::Text(text) => text.clone().into_any(),
            Content::Picture(id) => view! { <img src=url(id) alt=slot.name.clone() /> }.into_any(),
            Content::Video(id) => {
                view! { <video src=url(id) autoplay loop prop:muted=true></video> }.into_any()
            }
        };
        let (element, style) = (NodeRef::<leptos::html::Div>::new(), slot.place.style());
        element.on_load(move |element| web_sys::HtmlElement::style(&element).set_css_text(&style));
        view! { <div class="slot" node_ref=element>{content}</div> }.into_any()
    };
    let endings = [
        screen.duration_ms.map(|ms| format!("after {ms} ms")),
        screen.ends_with_media.then(|| "with its sound or video".to_owned()),
        (!screen.keys.is_empty()).then(|| format!("on {}", screen.keys.join(" or "))),
        screen.ends_on_click.then(|| "on a click".to_owned()),
        screen.ends_on_gaze.then(|| "when the eyes rest on it".to_owned()),
    ];
    let mut caption =
        format!("It ends {}.", Vec::from_iter(endings.into_iter().flatten()).join(", or "));
    caption.extend(
        screen.sound.map(|_| format!(" Its sound starts after {} ms.", screen.sound_at_ms)),
    );
    caption.extend(screen.correct.first().map(|right| format!(" The right response is {right}.")));
    let sound =
        screen.sound.as_ref().and_then(url).map(|url| view! { <audio src=url controls></audio> });
    view! {
        <figure>
            <div class="trial"><div class=screen.kind.class()>{list(screen.slots.iter().map(slot))}</div></div>
            {sound}
            <figcaption class="muted">{caption}</figcaption>
        </figure>
    }
    .into_any()
}
