//! Choosing a file and sending it, with progress.

use serde::de::DeserializeOwned;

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
    let task = Task::new();
    let sent = RwSignal::new((String::new(), 0.0));
    let send = move |file: web_sys::File| {
        let (path, name) = (path(&file.name()), format!("Uploading {}", file.name()));
        sent.set((name, 0.0));
        let report = move |fraction| sent.update(|sent| sent.1 = fraction);
        task.run(async move { api::upload(method, &path, &file, report).await.map(done) });
    };
    picker(label, accept, task, sent, Box::new(send))
}

fn picker(
    label: &'static str,
    accept: &'static str,
    task: Task,
    sent: RwSignal<(String, f64)>,
    send: Box<dyn Fn(web_sys::File)>,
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
                    disabled=move || task.busy()
                    on:change:target=move |event| {
                        let input = event.target();
                        if let Some(file) = input.files().and_then(|files| files.get(0)) {
                            send(file);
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
