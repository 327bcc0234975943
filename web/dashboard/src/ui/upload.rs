//! Choosing files and sending them, with progress.

use std::rc::Rc;

use serde::de::DeserializeOwned;
use web_sys::File;

use super::*;
use crate::api;

/// A button that uploads the chosen file to the address that `path` makes of its name.
pub fn upload_button<T: DeserializeOwned + 'static>(
    label: &'static str,
    accept: &'static str,
    method: &'static str,
    path: impl Fn(&str) -> String + 'static,
    done: impl Fn(T) + Copy + 'static,
) -> AnyView {
    file_picker(label, accept, false, move |file, report| {
        let path = path(&file.name());
        async move { api::upload(method, &path, &file, report).await.map(done) }
    })
}

/// Takes the fraction of a file that has gone.
pub type Report = Box<dyn Fn(f64)>;

/// A button that gives each chosen file to `send`, one after another. One that fails stops no other.
pub fn file_picker<F: Future<Output = api::Result<()>> + 'static>(
    label: &'static str,
    accept: &'static str,
    multiple: bool,
    send: impl Fn(File, Report) -> F + 'static,
) -> AnyView {
    let (task, sent, send) = (Task::new(), RwSignal::new((String::new(), 0.0)), Rc::new(send));
    let send_all = move |files: Vec<File>| {
        let send = send.clone();
        task.run(async move {
            let (count, mut failures) = (files.len() as f64, Vec::new());
            for (done, file) in (0_u32..).zip(files) {
                let (name, own) = (file.name(), file.name());
                let report = move |fraction: f64| {
                    let verb = if fraction < 1.0 { "Uploading" } else { "Reading" };
                    sent.try_set((format!("{verb} {own}"), (f64::from(done) + fraction) / count));
                };
                report(0.0);
                let failure = send(file, Box::new(report)).await.err();
                failures.extend(failure.map(|error| {
                    if multiple { format!("{name}: {error}") } else { error.to_string() }
                }));
            }
            if failures.is_empty() { Ok(()) } else { Err(api::invalid(failures.join("\n"))) }
        });
    };
    picker(label, accept, multiple, task, sent, Box::new(send_all))
}

fn picker(
    label: &'static str,
    accept: &'static str,
    multiple: bool,
    task: Task,
    sent: RwSignal<(String, f64)>,
    send: Box<dyn Fn(Vec<File>)>,
) -> AnyView {
    let bar = live(move || {
        let (name, fraction) = sent.get();
        if task.busy() { progress(name, fraction) } else { nothing() }
    });
    view! {
        <div class="upload">
            <label class="button">
                {Icon::Upload.view()}
                <span>{label}</span>
                <input
                    type="file"
                    accept=accept
                    multiple=multiple
                    disabled=move || task.busy()
                    on:change:target=move |event| {
                        let input = event.target();
                        if let Some(files) = input.files() {
                            send((0..files.length()).filter_map(|index| files.get(index)).collect());
                        }
                        input.set_value("");
                    }
                />
            </label>
            {bar}
            {task.error()}
        </div>
    }
    .into_any()
}
