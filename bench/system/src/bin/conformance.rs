//! Lets Schemathesis, from PyPI, test a server against its own OpenAPI document.

use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use serde_json::json;
use tacit_bench_system::report;
use tacit_protocol::account::SignIn;
use tacit_protocol::study::Design;
use tacit_tests::process::output;
use tacit_tests::{Api, PASSWORD, Server, Take};

/// Requests that fit the schema can still be refused for what a schema cannot say, such as a step
/// that names no upload, so acceptance is not among the checks.
const NOT_CHECKED: &str = "positive_data_acceptance";
/// These two fetch the address that they are given, which must not be a random one.
const FETCHING: &str = "/site-(imports|checks)$";
/// These would take away what the other operations are tried on.
const DESTROYING: &str = "^(erase_study|erase_subject|delete_stimulus|sign_out)$";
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
    std::fs::write(environment.join("schemathesis.toml"), real_ids(&api).await?)?;
    let run = |selection| schemathesis(&environment, &server, &cookie, selection);
    let passed =
        [run("--exclude-operation-id-regex")?, run("--include-operation-id-regex")?] == [true; 2];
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
    let ids = [
        ("studies", "id", study.summary.id.to_string()),
        ("stimuli", "id", stimulus.id.to_string()),
        ("subjects", "id", joined.plan.subject_id.to_string()),
        ("sessions", "id", joined.plan.session_id.to_string()),
        ("calibrations", "id", calibration.id.to_string()),
        ("join", "slug", study.summary.slug),
    ];
    let aim = |(area, name, value)| {
        format!(
            "[[operations]]\ninclude-path-regex = '^/api/v1/{area}/'\nparameters = {{ 'path.{name}' = '{value}' }}\n"
        )
    };
    Ok(ids.map(aim).concat())
}

fn schemathesis(
    environment: &Path,
    server: &Server,
    cookie: &str,
    selection: &str,
) -> Result<bool> {
    let mut command = Command::new(environment.join("bin/schemathesis"));
    command.current_dir(environment).args(["run", &format!("{}/api/v1/openapi.json", server.url)]);
    command.args(["--header", &format!("Cookie: {cookie}"), "--max-examples", "25"]);
    command.args([
        "--phases",
        "coverage,fuzzing",
        "--checks",
        "all",
        "--exclude-checks",
        NOT_CHECKED,
    ]);
    Ok(command.args(["--exclude-path-regex", FETCHING, selection, DESTROYING]).status()?.success())
}
