//! Every route of the OpenAPI document, called by everyone who must not get in.

use anyhow::{Context, Result};
use reqwest::{Method, StatusCode};
use serde_json::{Value, json};
use tacit_protocol::account::{Member, NewToken, Role, Scope, Share, Token};
use tacit_protocol::analysis::Analysis;
use tacit_protocol::participation::Welcome;
use tacit_protocol::study::{Design, StudySummary};
use tacit_protocol::{API, ProblemCode};
use tacit_tests::{Api, Server, Stream, refusal};
use uuid::Uuid;

use crate::fixtures::{adjust, empty_second, open_study, participant, picture};

/// These need no credential, or carry it in their address or body.
const PUBLIC: [&str; 9] = [
    "get /auth",
    "post /auth/sign-in",
    "post /auth/sign-out",
    "post /auth/sign-up",
    "get /join/{slug}",
    "post /join/{slug}",
    "put /join/{slug}/camera-check",
    "post /withdrawals",
    "get /stream",
];
const OWN_SESSION: [&str; 6] = [
    "get /sessions/{id}/plan",
    "get /sessions/{id}/calibration",
    "get /calibrations/{id}",
    "post /sessions/{id}/runs",
    "post /sessions/{id}/batches",
    "post /sessions/{id}/finish",
];
/// These concern the caller's own account, and no study.
const OWN_ACCOUNT: [&str; 3] = ["auth", "invitations", "tokens"];
const OWNER_READS: [&str; 1] = ["get /studies/{id}/audit"];

#[tokio::test]
async fn every_route_lets_in_only_those_it_is_for() -> Result<()> {
    let server = Server::shared()?;
    let nobody = Api::new(&server.url);
    let [(owner_account, owner), (viewer_account, viewer), (_, stranger)] = [
        server.administrator().await?,
        server.administrator().await?,
        server.administrator().await?,
    ];
    let study = owner.open_study(&owner.create_study("Guarded").await?, Design::default()).await?;
    let other_study = owner.create_study("Another").await?;
    stranger.create_study("A stranger's").await?;
    let share = Share { email: viewer_account.email, role: Role::Viewer };
    owner.post::<Member>(&format!("/studies/{}/members", study.summary.id), &share).await?;
    let stimulus = owner.upload(&study, "blue.png", picture("blue")?).await?;
    let (joined, mut own) = participant(&nobody, &study, &[]).await?;
    let (_, other) = participant(&nobody, &study, &[]).await?;
    own.post(&empty_second(0)).await?;
    own.finish().await?;
    let calibration = owner.final_calibration(joined.plan.session_id).await?;
    let analyses = format!("/studies/{}/analyses", study.summary.id);
    let analysis: Analysis = owner.post(&analyses, &json!({ "name": "Frozen" })).await?;
    let token = async |scope, study_id| {
        let token: Token =
            owner.post("/tokens", &NewToken { name: "Test".into(), scope, study_id }).await?;
        anyhow::Ok(nobody.with_token(&token.secret.unwrap_or_default()))
    };
    let (reader, confined) =
        (token(Scope::Read, None).await?, token(Scope::Write, Some(other_study.summary.id)).await?);
    let forged = owner.with_header("origin", "https://elsewhere.example");
    let sandboxed = owner.with_header("origin", "null");

    let document: Value = nobody.get("/openapi.json").await?;
    let mut walked = 0;
    for (path, item) in document["paths"].as_object().context("no paths")? {
        let pattern = path.strip_prefix(API).context("a path outside the API")?;
        let area = pattern.split('/').nth(1).unwrap_or_default();
        let id = match area {
            "studies" => study.summary.id,
            "stimuli" => stimulus.id,
            "subjects" => joined.plan.subject_id,
            "sessions" => joined.plan.session_id,
            "calibrations" => calibration.id,
            "analyses" => analysis.id,
            _ => Uuid::nil(),
        };
        let fill = |part: &str| match part {
            "{id}" => id.to_string(),
            "{account}" => owner_account.id.to_string(),
            part if part.starts_with('{') => "1".to_owned(),
            part => part.to_owned(),
        };
        let address = pattern.split('/').map(fill).collect::<Vec<_>>().join("/");
        for (verb, operation) in item.as_object().context("no operations")? {
            let route = format!("{verb} {pattern}");
            let method: Method = verb.to_uppercase().parse()?;
            let status = async |api: &Api| {
                anyhow::Ok(
                    api.request(method.clone(), &address)
                        .json(&json!({}))
                        .send()
                        .await?
                        .status()
                        .as_u16(),
                )
            };
            assert_eq!([status(&forged).await?, status(&sandboxed).await?], [403; 2], "{route}");
            assert_eq!(
                PUBLIC.contains(&route.as_str()),
                operation["security"] == json!([{}]),
                "{route}"
            );
            if PUBLIC.contains(&route.as_str()) {
                continue;
            }
            walked += 1;
            assert_eq!(status(&nobody).await?, 401, "{route} as nobody");
            assert!(
                matches!(status(&other.api).await?, 403 | 404),
                "{route} as another participant"
            );
            let own_route = OWN_SESSION.contains(&route.as_str());
            assert_eq!(
                matches!(status(&own.api).await?, 403 | 404),
                !own_route,
                "{route} as its participant"
            );
            if verb != "get" || OWN_ACCOUNT.contains(&area) {
                assert_eq!(status(&reader).await?, 403, "{route} with a token that only reads");
            }
            if OWN_ACCOUNT.contains(&area) || pattern == "/studies" {
                continue;
            }
            assert_eq!(status(&stranger).await?, 404, "{route} as another study's owner");
            assert_eq!(status(&confined).await?, 404, "{route} with another study's token");
            let for_owners = verb != "get" || OWNER_READS.contains(&route.as_str());
            assert_eq!(status(&viewer).await? == 403, for_owners, "{route} as a viewer");
        }
    }
    assert!(walked > 40, "{walked}");

    let names = async |api: &Api| {
        let studies = api.list::<StudySummary>("/studies").await?;
        anyhow::Ok(studies.into_iter().map(|study| study.name).collect::<Vec<_>>())
    };
    assert_eq!(names(&stranger).await?, ["A stranger's"]);
    assert_eq!(names(&viewer).await?, ["Guarded"]);
    assert_eq!(names(&confined).await?, ["Another"]);
    Ok(())
}

#[tokio::test]
async fn the_stream_takes_only_a_sessions_token_and_writes_only_to_that_session() -> Result<()> {
    let server = Server::shared()?;
    let (api, study) = open_study(Design::default()).await?;
    let (with_run, client) = participant(&api, &study, &[]).await?;
    let without_run = api.join(&study, &[]).await?;
    assert_eq!(
        refusal(Stream::open(&api.url, "session_guess").await)?.code,
        ProblemCode::Unauthenticated
    );
    assert_eq!(refusal(Stream::open(&api.url, &server.token).await)?.code, ProblemCode::Forbidden);
    for origin in ["https://elsewhere.example", "null"] {
        assert!(Stream::open_from(&api.url, &with_run.token, Some(origin)).await.is_err());
    }
    let mut stream = Stream::open_from(&api.url, &without_run.token, Some(&api.url)).await?;
    assert_eq!(refusal(stream.store(&empty_second(0)).await)?.code, ProblemCode::Invalid);
    assert_eq!(api.get::<Value>(&client.path).await?["samples"], 0);
    Ok(())
}

#[tokio::test]
async fn an_allowed_origin_reaches_its_own_study_and_never_with_a_cookie() -> Result<()> {
    const LAB: &str = "https://allowed.example";
    let (_, owner) = Server::shared()?.administrator().await?;
    let study = owner.open_study(&owner.create_study("Embedded").await?, Design::default()).await?;
    adjust(&owner, &study, |settings| settings.allowed_origins = vec![LAB.to_owned()]).await?;
    let (_, other) = open_study(Design::default()).await?;

    let page = Api::new(&owner.url).with_header("origin", LAB);
    let preflight =
        page.request(Method::OPTIONS, &format!("/join/{}", study.summary.slug)).send().await?;
    assert_eq!(preflight.status(), StatusCode::NO_CONTENT);
    assert_eq!(preflight.headers()["access-control-allow-origin"], LAB);
    assert!(!preflight.headers().contains_key("access-control-allow-credentials"));
    let (joined, _) = participant(&page, &study, &[]).await?;
    Stream::open_from(&page.url, &joined.token, Some(LAB)).await?.store(&empty_second(0)).await?;

    let elsewhere = page.get::<Welcome>(&format!("/join/{}", other.summary.slug)).await;
    assert_eq!(refusal(elsewhere)?.code, ProblemCode::Forbidden);
    let riding =
        owner.with_header("origin", LAB).delete(&format!("/studies/{}", study.summary.id)).await;
    assert_eq!(refusal(riding)?.code, ProblemCode::Unauthenticated);
    Ok(())
}
