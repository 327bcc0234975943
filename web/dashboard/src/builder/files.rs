//! A study's videos, pictures, sounds and hosted sites, and their reference gaze.

use tacit_protocol::stimulus::{Stimulus, StimulusKind, StimulusState};
use uuid::Uuid;

use super::{Draft, website};
use crate::api;
use crate::study::OpenStudy;
use crate::ui::*;

/// Chooses among the files of one kind, or adds one.
pub fn picker(study: OpenStudy, kind: StimulusKind, chosen: Bind<Uuid>) -> AnyView {
    let (label, upload, accept) = match kind {
        StimulusKind::Video => ("Video", "Upload a video", "video/*,.mkv,.avi,.mov,.gif"),
        StimulusKind::Picture => ("Picture", "Upload a picture", "image/*"),
        StimulusKind::Sound => ("Sound", "Upload a sound", "audio/*"),
        StimulusKind::Site => {
            ("Site", "Upload a zip, page or screenshot", ".zip,.html,.htm,image/*")
        }
    };
    let options = move || {
        let all = study.stimuli.get().unwrap_or_default();
        let fitting = all.iter().filter(|file| file.kind == kind || file.id == chosen.get());
        let mut options = choices([(Uuid::nil(), "Choose a file…")]);
        options.extend(fitting.map(|file| (file.id, file.name.clone())));
        options
    };
    let added = move |stimulus: Stimulus| {
        chosen.set(stimulus.id);
        study.stimuli.reload();
    };
    let is_site = kind == StimulusKind::Site;
    let path = move |name: &str| {
        let parameters = [("name", Some(name.into())), ("site", Some(is_site.to_string()))];
        api::query(study.path("/stimuli"), &parameters)
    };
    let import = || {
        button("Import from an address").icon(Icon::Globe).on(move || website::import(study, added))
    };
    let file = move || study.stimulus(chosen.get());
    views![
        keyed(options, move |options| Field::new(label).select(options, chosen)),
        row(views![is_site.then(import), upload_button(upload, accept, "POST", path, added)]),
        keyed(move || file().and_then(|file| Some((file.kind, file.media?.url))), poster),
        live(move || file().map_or_else(nothing, |file| views![state(&file), warnings(&file)])),
    ]
}

fn poster(media: Option<(StimulusKind, String)>) -> AnyView {
    match media {
        None => nothing(),
        Some((StimulusKind::Video, url)) => {
            view! { <video class="poster" src=url controls preload="metadata"></video> }.into_any()
        }
        Some((StimulusKind::Picture, url)) => {
            view! { <img class="poster" src=url alt="The chosen picture" /> }.into_any()
        }
        Some((StimulusKind::Sound, url)) => view! { <audio src=url controls></audio> }.into_any(),
        Some((StimulusKind::Site, url)) => row(button("Open the site").icon(Icon::Eye).opens(url)),
    }
}

fn state(file: &Stimulus) -> AnyView {
    match file.state {
        StimulusState::Processing => progress("Preparing".into(), file.progress.into()),
        StimulusState::Ready => row(badge(Tone::Good, "Ready")),
        StimulusState::Failed => notice(Tone::Bad, file.error.clone().unwrap_or_default()),
    }
}

pub fn warnings(file: &Stimulus) -> AnyView {
    if file.warnings.is_empty() {
        return nothing();
    }
    notice(Tone::Warning, format!("What fails in {}:\n{}", file.name, file.warnings.join("\n")))
}

pub fn section(draft: Draft) -> AnyView {
    let study = draft.study;
    let content = study.stimuli.view(move |files| match files.as_slice() {
        [] => empty(
            Icon::Upload,
            "No files yet",
            "Add a video, picture or website step to upload one.",
        ),
        files => {
            let columns = [
                Column::text("File"),
                Column::text("State"),
                Column::text("Reference gaze"),
                Column::end(""),
            ];
            table(&columns, files.iter().map(|file| line(study, file)))
        }
    });
    let about = "Reference gaze, recorded from other people with a trusted tracker, tells Tacit \
        where viewers look in a file, and makes calibrations better.";
    card("Files", about, content)
}

fn line(study: OpenStudy, file: &Stimulus) -> Vec<AnyView> {
    let mut details = vec![format::label(file.kind), format::bytes(file.bytes)];
    if let Some(media) = file.media.as_ref().filter(|media| media.width > 0) {
        details.push(format!("{} × {}", media.width, media.height));
        details.extend(media.duration_ms.map(format::duration));
    }
    let name = view! { <span class="label">{file.name.clone()}</span><small>{details.join(" · ")}</small> };
    let (id, title) = (file.id, format!("Delete {}?", file.name));
    let can_be_seen = file.kind != StimulusKind::Sound;
    let viewers = match file.reference_viewers {
        0 => muted("None"),
        count => format::count(count, "viewer").into_any(),
    };
    let delete = move || {
        let consequence = "A file that a saved step shows, or has shown, cannot be deleted.";
        overlay::confirm(title.clone(), consequence, "Delete", move || async move {
            api::delete(format!("/stimuli/{id}")).await.map(|()| study.stimuli.reload())
        });
    };
    let actions = study.for_owner(|| {
        let reference =
            can_be_seen.then(|| button("Reference gaze").on(move || reference_gaze(study, id)));
        row(views![reference, icon_button(Icon::Trash, "Delete file").on(delete)])
    });
    cells![name, state(file), viewers, actions]
}

fn reference_gaze(study: OpenStudy, id: Uuid) {
    let path = move || format!("/stimuli/{id}/reference-gaze");
    let changed = move |text: String| {
        study.stimuli.reload();
        overlay::close();
        overlay::toast(text);
    };
    overlay::open("Reference gaze", move || {
        let task = Task::new();
        let stored = move |file: Stimulus| {
            changed(format!(
                "Stored the gaze of {}",
                format::count(file.reference_viewers, "viewer")
            ));
        };
        let remove = || {
            button("Remove").danger().on(move || {
                task.run(
                    async move { api::delete(path()).await.map(|()| changed("Removed".into())) },
                );
            })
        };
        let has_some = study.stimulus(id).is_some_and(|file| file.reference_viewers > 0);
        views![
            prose(
                "A CSV file with one fixation to a row. Times run from the start of the stimulus; \
                x and y are fractions of it, from its top left corner. It replaces any earlier file."
            ),
            view! { <pre>"viewer,start_ms,duration_ms,x,y\n1,120,260,0.48,0.31"</pre> },
            upload_button("Upload a CSV file", ".csv,.tsv,.txt", "PUT", move |_| path(), stored),
            task.error(),
            row(has_some.then(remove).into_any()),
        ]
    });
}
