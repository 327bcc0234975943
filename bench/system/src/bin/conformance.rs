//! Lets Schemathesis, from PyPI, test a server against its own OpenAPI document.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use tacit_bench_system::report;
use tacit_protocol::account::SignIn;
use tacit_protocol::study::Design;
use tacit_tests::process::output;
use tacit_tests::{Api, PASSWORD, Server, Take};

/// Requests that fit the schema can still be refused for what a schema cannot say, such as a step
/// that names no upload, so acceptance is not among the checks.
const NOT_CHECKED: &str = "positive_data_acceptance";
/// Routes with this in their path fetch the address that they are given, which must not be a random one.
const FETCHING: &str = "/site-";
/// These would take away what the others are tried on, so each is tried alone afterwards.
const DESTROYING: [&str; 5] =
    ["delete_analysis", "delete_stimulus", "erase_subject", "erase_study", "sign_out"];
/// DELETE is never tried as a method that a path lacks, since it is hidden on some that have it.
const SETTINGS: &str = "[phases.coverage]\nunexpected-methods = ['PUT', 'TRACE']\n";
/// A small grey square.
const PICTURE: &[u8] = include_bytes!("conformance.png");

#[tokio::main]
async fn main() -> Result<()> {
    let environment = std::path::absolute("target/bench/schemathesis")?;
    output(Command::new("python3").args(["-m", "venv"]).arg(&environment))?;
    output(Command::new(environment.join("bin/pip")).args(["install", "--quiet", "schemathesis"]))?;

    let server = Server::start(&["--no-sample"])?;
    let (account, api) = server.administrator().await?;
    let form = SignIn { email: account.email, password: PASSWORD.to_owned() };
    let (_, cookie) = api.log_in("/auth/sign-in", &form).await?;
    let login = cookie.split_once('=').map_or("", |(_, value)| value);
    let token = output(&mut server.command(&["token", "create", "--account", &form.email])?)?;
    let credentials = format!(
        "[auth.openapi.token]\nbearer = '{token}'\n[auth.openapi.cookie]\napi_key = '{login}'\n"
    );
    std::fs::write(
        environment.join("schemathesis.toml"),
        format!("{SETTINGS}{credentials}{}", real_ids(&api).await?),
    )?;
    let document: Value = api.get("/openapi.json").await?;
    let run = |chosen: &dyn Fn(&str) -> bool| {
        std::fs::write(
            environment.join("openapi.json"),
            only(document.clone(), chosen).to_string(),
        )?;
        schemathesis(&environment, &server)
    };
    let mut passed = run(&|operation| !DESTROYING.contains(&operation))?;
    for last in DESTROYING {
        passed &= run(&|operation| operation == last)?;
    }
    report("conformance", &json!({ "passed": passed }))?;
    ensure!(passed, "{}", server.process.log());
    Ok(())
}

/// Fills a study, and gives the settings that aim each route at it.
async fn real_ids(api: &Api) -> Result<String> {
    let study = api.open_study(&api.create_study("Conformance").await?, Design::default()).await?;
    let stimulus = api.upload(&study, "grey.png", PICTURE.to_vec()).await?;
    let joined = api.join(&study, &[]).await?;
    Take::default_study(0).0.perform(api, &joined).await?;
    let calibration = api.final_calibration(joined.plan.session_id).await?;
    let analysis: Value = api
        .post(&format!("/studies/{}/analyses", study.summary.id), &json!({ "name": "Frozen" }))
        .await?;
    let surfaces: Value = api.get(&format!("/studies/{}/surfaces", study.summary.id)).await?;
    let surface = surfaces["items"][0]["id"].as_str().context("the study has no surface")?;
    let ids = [
        ("studies", "id", study.summary.id.to_string()),
        ("stimuli", "id", stimulus.id.to_string()),
        ("subjects", "id", joined.plan.subject_id.to_string()),
        ("sessions", "id", joined.plan.session_id.to_string()),
        ("calibrations", "id", calibration.id.to_string()),
        ("analyses", "id", analysis["id"].as_str().unwrap_or_default().to_owned()),
        ("join", "slug", study.summary.slug),
    ];
    let aim = |(area, name, value)| {
        format!(
            "[[operations]]\ninclude-path-regex = '^/api/v1/{area}/'\nparameters = {{ 'path.{name}' = '{value}' }}\n"
        )
    };
    Ok(format!("[parameters]\n'path.surface' = '{surface}'\n{}", ids.map(aim).concat()))
}

/// The document with only the chosen operations.
fn only(mut document: Value, chosen: &dyn Fn(&str) -> bool) -> Value {
    if let Some(paths) = document["paths"].as_object_mut() {
        paths.retain(|path, item| {
            let Some(operations) = item.as_object_mut() else { return false };
            operations.retain(|_, operation| operation["operationId"].as_str().is_some_and(chosen));
            !operations.is_empty() && !path.contains(FETCHING)
        });
    }
    document
}

fn schemathesis(environment: &Path, server: &Server) -> Result<bool> {
    let mut command = Command::new(environment.join("bin/schemathesis"));
    command.current_dir(environment).args(["run", "openapi.json", "--url", &server.url]);
    command.args(["--max-examples", "25"]);
    command.args([
        "--phases",
        "coverage,fuzzing",
        "--checks",
        "all",
        "--exclude-checks",
        NOT_CHECKED,
    ]);
    Ok(command.status()?.success())
}
