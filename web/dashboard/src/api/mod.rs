//! The REST client. Paths are given without `/api/v1`.

mod upload;

use std::sync::LazyLock;

use gloo_net::http::{Method, RequestBuilder};
use leptos::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tacit_protocol::{API, Paged, Problem, ProblemCode};

pub use upload::upload;

pub type Error = Problem;
pub type Result<T> = std::result::Result<T, Error>;

/// Fires when the server says that nobody is signed in.
pub static SIGNED_OUT: LazyLock<ArcTrigger> = LazyLock::new(ArcTrigger::new);

pub fn url(path: &str) -> String {
    format!("{API}{path}")
}

/// A path on this server as a whole address.
pub fn absolute(path: &str) -> String {
    window().location().origin().unwrap_or_default() + path
}

/// Adds the parameters that have a value.
pub fn query(mut path: String, parameters: &[(&str, Option<String>)]) -> String {
    for (name, value) in parameters {
        if let Some(value) = value {
            let separator = if path.contains('?') { '&' } else { '?' };
            path += &format!("{separator}{name}={}", js_sys::encode_uri_component(value));
        }
    }
    path
}

/// A fault that the dashboard finds before it asks the server.
pub fn invalid(detail: impl Into<String>) -> Error {
    Problem::new(ProblemCode::Invalid, detail)
}

pub async fn get<T: DeserializeOwned>(path: String) -> Result<T> {
    parse(&send(Method::GET, &path, None).await?)
}

/// Every page of a list.
pub async fn get_all<T: DeserializeOwned>(path: String) -> Result<Vec<T>> {
    let (mut items, mut next) = (Vec::new(), Some(0));
    while let Some(offset) = next {
        let paging = [("offset", Some(offset.to_string())), ("limit", Some("1000".into()))];
        let page: Paged<T> = get(query(path.clone(), &paging)).await?;
        items.extend(page.items);
        next = page.next_offset;
    }
    Ok(items)
}

pub async fn post<T: DeserializeOwned>(path: String, body: impl Serialize) -> Result<T> {
    parse(&send(Method::POST, &path, Some(encode(body)?)).await?)
}

pub async fn put<T: DeserializeOwned>(path: String, body: impl Serialize) -> Result<T> {
    parse(&send(Method::PUT, &path, Some(encode(body)?)).await?)
}

pub async fn patch<T: DeserializeOwned>(path: String, body: impl Serialize) -> Result<T> {
    parse(&send(Method::PATCH, &path, Some(encode(body)?)).await?)
}

pub async fn delete(path: String) -> Result<()> {
    send(Method::DELETE, &path, None).await.map(drop)
}

async fn send(method: Method, path: &str, body: Option<String>) -> Result<String> {
    let builder = RequestBuilder::new(&url(path)).method(method);
    let request = match body {
        Some(body) => builder.header("Content-Type", "application/json").body(body),
        None => builder.build(),
    };
    let response = request.map_err(unreachable)?.send().await.map_err(unreachable)?;
    accept(response.status(), response.text().await.map_err(unreachable)?)
}

fn unreachable<E>(_: E) -> Error {
    let detail = "The server cannot be reached. Check your connection, and that Tacit is running.";
    Problem::new(ProblemCode::Unavailable, detail)
}

fn accept(status: u16, body: String) -> Result<String> {
    if status < 400 {
        return Ok(body);
    }
    let problem = serde_json::from_str(&body).unwrap_or_else(|_| {
        let detail = format!("The server, or a proxy before it, answered with status {status}.");
        Problem::new(ProblemCode::Unavailable, detail)
    });
    if problem.code == ProblemCode::Unauthenticated {
        SIGNED_OUT.notify();
    }
    Err(problem)
}

fn encode(body: impl Serialize) -> Result<String> {
    serde_json::to_string(&body).map_err(|error| invalid(error.to_string()))
}

/// An empty body reads as `()`.
fn parse<T: DeserializeOwned>(body: &str) -> Result<T> {
    serde_json::from_str(if body.is_empty() { "null" } else { body }).map_err(|error| {
        let detail = format!("The server's answer cannot be read ({error}). Reload the page.");
        Problem::new(ProblemCode::Malformed, detail)
    })
}
