//! What the manual and the OpenAPI document tell a client's author is true.

use std::collections::HashSet;
use std::process::Command;

use anyhow::{Context, Result};
use reqwest::Method;
use serde::Deserialize;
use serde_json::{Value, json};
use tacit_gaze::geometry::ScreenPx;
use tacit_protocol::calibration::SessionGaze;
use tacit_protocol::study::Study;
use tacit_protocol::{Problem, ProblemCode};
use tacit_tests::process::output;
use tacit_tests::{Api, Server, Take, refusal};
use uuid::Uuid;

/// Clients rest on the document, so a change to it must be seen and meant.
#[tokio::test]
async fn the_openapi_document_is_its_snapshot() -> Result<()> {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/openapi.snap");
    let mut document: Value = Server::shared()?.api().get("/openapi.json").await?;
    document.sort_all_objects();
    document["info"]["version"].take();
    let served = format!("{document:#}\n");
    if std::fs::read_to_string(path).ok().as_ref() != Some(&served) {
        std::fs::write(format!("{path}.new"), served)?;
        anyhow::bail!("The API has changed. If that is meant, move {path}.new over {path}.");
    }
    Ok(())
}

#[tokio::test]
async fn the_python_client_gets_the_servers_gaze_from_the_document_alone() -> Result<()> {
    #[derive(Deserialize)]
    struct Printed {
        session_id: Uuid,
        gaze: Vec<Option<(f64, f64)>>,
    }

    let server = Server::shared()?;
    let study = server.api().create_study("Python").await?.summary.id.to_string();
    let (take, _) = Take::default_study(8);
    let (recording, file) = (take.record(), tempfile::NamedTempFile::new()?);
    let batches = take.batches(1, &recording.samples);
    std::fs::write(
        &file,
        json!({ "run": { "screen": recording.screen }, "batches": batches }).to_string(),
    )?;
    let mut python = Command::new("python3");
    python
        .arg(concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/examples/client.py"))
        .env("no_proxy", "*");
    let printed = output(python.args([&server.url, &server.token, &study]).arg(file.path()))?;
    let printed: Printed = serde_json::from_str(&printed)?;

    let served: SessionGaze =
        server.api().get(&format!("/sessions/{}/gaze", printed.session_id)).await?;
    assert_eq!(served.points.len(), printed.gaze.len());
    assert!(printed.gaze.iter().flatten().count() > 1_000);
    for (served, own) in served.points.iter().zip(printed.gaze) {
        match (served.point, own) {
            (Some(point), Some((x, y))) => {
                assert!(point.distance(ScreenPx::new(x, y)) < 0.01, "{served:?}: {x}, {y}")
            }
            (point, own) => assert_eq!((point, own), (None, None)),
        }
    }
    Ok(())
}

#[tokio::test]
async fn the_bodies_in_the_manuals_curl_commands_are_accepted() -> Result<()> {
    let api = Server::shared()?.api();
    let (study, mut session) =
        (api.create_study("curl").await?.summary.id.to_string(), String::new());
    let mut posted = 0;
    for command in include_str!("../../../docs/api.md").split("\napi \"") {
        let Some((path, rest)) = command.split_once("\" --json '") else { continue };
        let body: Value = serde_json::from_str(rest.split('\'').next().unwrap_or_default())?;
        let answer: Value =
            api.post(&path.replace("$STUDY", &study).replace("$SESSION", &session), &body).await?;
        session = answer["plan"]["session_id"].as_str().map_or(session, str::to_owned);
        posted += 1;
    }
    assert_eq!(posted, 4);
    Ok(())
}

#[tokio::test]
async fn the_document_is_whole_and_can_be_browsed() -> Result<()> {
    let nobody = Api::new(&Server::shared()?.url);
    let document: Value = nobody.get("/openapi.json").await?;
    for reference in document.to_string().split("\"$ref\":\"#").skip(1) {
        let pointer = reference.split('"').next().unwrap_or_default();
        assert!(document.pointer(pointer).is_some(), "{pointer}");
    }
    let mut names = HashSet::new();
    let paths = document["paths"].as_object().context("no paths")?;
    for operation in paths.values().filter_map(Value::as_object).flat_map(|item| item.values()) {
        assert!(
            names.insert(operation["operationId"].to_string()) && operation["summary"].is_string(),
            "{operation}"
        );
    }
    assert!(
        nobody.raw(Method::GET, "/api/docs").send().await?.text().await?.contains("swagger-ui")
    );
    Ok(())
}

#[tokio::test]
async fn every_kind_of_bad_request_gets_a_problem_that_names_the_cause() -> Result<()> {
    let api = Server::shared()?.api();
    let post = async |body: String| -> Result<Problem> {
        let request =
            api.request(Method::POST, "/studies").header("content-type", "application/json");
        refusal(Api::send::<Study>(request.body(body)).await)
    };
    let cases = [
        ("{".to_owned(), ProblemCode::Malformed, "EOF"),
        (r#"{"name": "A", "desing": {}}"#.to_owned(), ProblemCode::Invalid, "desing"),
        (
            r#"{"name": "A", "settings": {"method": "magic"}}"#.to_owned(),
            ProblemCode::Invalid,
            "wang-ji",
        ),
        (
            r#"{"name": "A", "design": {"conditions": ["\u0000"]}}"#.to_owned(),
            ProblemCode::Invalid,
            "NUL",
        ),
        (
            json!({ "name": "A", "design": [] }).to_string(),
            ProblemCode::Invalid,
            "body.design must be an object",
        ),
        (json!({ "name": " " }).to_string(), ProblemCode::Invalid, "name"),
    ];
    for (body, code, cause) in cases {
        let problem = post(body).await?;
        assert!(problem.code == code && problem.detail.contains(cause), "{problem:?}");
    }
    assert_eq!(refusal(api.get::<Value>("/nowhere").await)?.code, ProblemCode::NotFound);
    assert_eq!(refusal(api.delete("/studies").await)?.code, ProblemCode::MethodNotAllowed);
    assert_eq!(
        refusal(api.get::<Value>("/studies?limit=many").await)?.code,
        ProblemCode::Malformed
    );
    Ok(())
}
