//! A session's gaze, played over what was on the screen.

use tacit_protocol::calibration::SessionGaze;
use tacit_protocol::study::Design;
use tacit_protocol::timeline::Timeline;

use super::OpenSession;
use super::clip::{self, Clip};
use crate::api;
use crate::stimulus::{Backdrop, StimulusView};
use crate::ui::*;

pub fn card(open: OpenSession, design: &Design, timeline: &Timeline) -> AnyView {
    let (design, timeline) = (design.clone(), StoredValue::new(timeline.clone()));
    let clips = move || clip::cut(open.study, &design, &timeline.read_value());
    keyed(clips, move |clips| {
        if clips.is_empty() {
            let help = "Gaze can be played once a stimulus has been shown.";
            return crate::ui::card("Replay", "", empty(Icon::Play, "Nothing was shown yet", help));
        }
        let is_stimulus =
            |clip: &Clip| !matches!(clip.scene.backdrop, Backdrop::Warmup | Backdrop::Targets(_));
        let chosen = Bind::new(clips.iter().position(is_stimulus).unwrap_or(0));
        let titles = clips.iter().map(|clip| clip.title.clone()).enumerate().collect();
        let stimulus =
            keyed(move || chosen.get(), move |index| play(open, clips[index].clone(), timeline));
        card_with("Replay", "", Field::new("Step").select(titles, chosen), stimulus)
    })
}

fn play(open: OpenSession, clip: Clip, timeline: StoredValue<Timeline>) -> AnyView {
    let step = clip.step.clone();
    let gaze = Remote::<SessionGaze>::at(move || {
        api::query(open.calibrated_path("/gaze"), &[("step", Some(step.clone()))])
    });
    let stimulus = StimulusView::new(clip.scene.clone(), clip.duration_ms);
    let trail = Memo::new(move |_| Some(clip.trail(&timeline.read_value(), &gaze.get()?.points)));
    let time_ms = stimulus.player.time_ms;
    stimulus.follow(move |time_ms| trail.read().as_ref()?.window_at(time_ms));
    let draw = move |pen: &_| {
        trail.read().as_ref().map_or(Ok(()), |trail| trail.draw(pen, time_ms.get(), 0, true))
    };
    let source = gaze.view(move |gaze| match &gaze.calibration {
        None => notice(Tone::Neutral, "There is no calibration yet, so there is no gaze to draw."),
        Some(used) => views![
            muted(format!("Gaze by {}, version {}.", used.method, used.version)),
            used.message
                .as_ref()
                .map(|why| notice(Tone::Warning, format!("Do not trust it. {why}"))),
        ],
    });
    views![
        stimulus.view("Gaze over the stimulus", draw, nothing()),
        stimulus.player.controls(),
        source
    ]
}
