//! The routes that a participant uses. A request is repeated for as long as it may yet succeed.

use futures::StreamExt;
use futures::channel::mpsc;
use gloo_net::http::{Request, RequestBuilder};
use serde::de::DeserializeOwned;
use tacit_client::retry_delay_ms;
use tacit_protocol::calibration::CalibrationDocument;
use tacit_protocol::participation::{
    CheckReport, CheckStage, Ending, Join, Joined, Plan, Welcome, Withdrawal,
};
use tacit_protocol::session::{Finish, NewRun, Run};
use tacit_protocol::study::Text;
use tacit_protocol::{API, Problem, ProblemCode};
use uuid::Uuid;

use crate::browser::{self, Sleep};
use crate::link::Link;
use crate::storage::Credentials;
use crate::ui;

pub type Answer<T> = Result<T, Problem>;

pub async fn welcome(link: &Link) -> Answer<Welcome> {
    let preview = link.parameters.get("preview").map(|key| ("preview", key));
    call(&|| Request::get(&join_path(link)).query(preview).build()).await
}

pub async fn join(link: &Link, join: &Join) -> Answer<Joined> {
    call(&|| Request::post(&join_path(link)).json(join)).await
}

/// Gives a function that reports the camera check's stages, in order and in the background. They
/// are only counted, so each is tried once.
pub fn check_reporter(link: &Link, key: Uuid) -> impl Fn(CheckStage) + use<> {
    let (sender, mut stages) = mpsc::channel(16);
    let (path, is_preview) = (format!("{}/camera-check", join_path(link)), link.is_preview());
    wasm_bindgen_futures::spawn_local(async move {
        while let Some(stage) = stages.next().await.filter(|_| !is_preview) {
            attempt(Request::put(&path).json(&CheckReport { key, stage })).await;
        }
    });
    move |stage| drop(sender.clone().try_send(stage))
}

pub async fn plan(credentials: &Credentials) -> Answer<Plan> {
    call(&|| own(Request::get, credentials, "plan").build()).await
}

pub async fn begin_run(credentials: &Credentials, run: &NewRun) -> Answer<Run> {
    let now = || NewRun { clock_ms: browser::now_ms(), ..run.clone() };
    call(&|| own(Request::post, credentials, "runs").json(&now())).await
}

pub async fn finish(credentials: &Credentials, finish: &Finish) -> Answer<Ending> {
    call(&|| own(Request::post, credentials, "finish").json(finish)).await
}

pub async fn calibration(credentials: &Credentials) -> Answer<CalibrationDocument> {
    call(&|| own(Request::get, credentials, "calibration").build()).await
}

pub async fn withdraw(withdrawal: &Withdrawal) -> Answer<Ending> {
    call(&|| Request::post(&format!("{API}/withdrawals")).json(withdrawal)).await
}

fn join_path(link: &Link) -> String {
    format!("{API}/join/{}", link.slug)
}

fn own(
    method: fn(&str) -> RequestBuilder,
    credentials: &Credentials,
    route: &str,
) -> RequestBuilder {
    method(&format!("{API}/sessions/{}/{route}", credentials.session_id))
        .header("authorization", &format!("Bearer {}", credentials.token))
}

type Built = Result<Request, gloo_net::Error>;

async fn call<T: DeserializeOwned>(request: &dyn Fn() -> Built) -> Answer<T> {
    let body = patiently(request).await?;
    serde_json::from_str(&body)
        .map_err(|error| Problem::new(ProblemCode::Malformed, error.to_string()))
}

async fn patiently(request: &dyn Fn() -> Built) -> Answer<String> {
    let (mut failures, mut notice) = (0, None);
    loop {
        match attempt(request()).await {
            Some(Err(problem)) if problem.code.is_temporary() => {}
            Some(answer) => return answer,
            None => {}
        }
        notice.get_or_insert_with(|| ui::notice(Text::Reconnecting));
        Sleep::new(retry_delay_ms(failures, js_sys::Math::random())).await;
        failures += 1;
    }
}

/// Gives nothing if the server was not reached; a proxy's error page counts as that.
async fn attempt(request: Built) -> Option<Answer<String>> {
    let response = request.ok()?.send().await.ok()?;
    let body = response.text().await.ok()?;
    Some(if response.ok() { Ok(body) } else { Err(serde_json::from_str(&body).ok()?) })
}
