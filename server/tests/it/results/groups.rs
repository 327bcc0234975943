//! Results split by an answer, a link's parameter or a tag.

use anyhow::{Context, Result};
use reqwest::Method;
use serde_json::json;
use tacit_protocol::ProblemCode;
use tacit_protocol::account::{Member, Role, Share};
use tacit_protocol::analysis::{Analysis, AnswerSummary, Factor, Overview, Tagged};
use tacit_protocol::event::{Event, EventKind};
use tacit_protocol::study::{AnswerFormat, Design, Question, Step, StepKind};
use tacit_tests::browser::Browser;
use tacit_tests::{Api, Server, Take, refusal};

use crate::dashboard::Dashboard;
use crate::fixtures::{export, rows};

#[tokio::test]
async fn every_factor_splits_and_filters_and_a_frozen_analysis_keeps_its_tags() -> Result<()> {
    let server = Server::shared()?;
    let ((owner, api), (other, viewer)) =
        (server.administrator().await?, server.administrator().await?);
    let format =
        AnswerFormat::Scale { min: -3, max: 3, min_label: String::new(), max_label: String::new() };
    let question =
        StepKind::Question(Question { prompt: "How tired?".into(), format, required: true });
    let mut design = Design {
        steps: vec![Step::new("warm-up", StepKind::Warmup), Step::new("tired", question)],
        ..Design::default()
    };
    (design.recruitment.id_parameter, design.recruitment.other_parameters) =
        (Some("id".into()), vec!["site".into()]);
    let study = api.open_study(&api.create_study("Groups").await?, design).await?;
    let path = format!("/studies/{}", study.summary.id);
    api.post::<Member>(
        &format!("{path}/members"),
        &Share { email: other.email, role: Role::Viewer },
    )
    .await?;
    for (seed, (site, answer)) in (0..).zip([("north", "-2"), ("north", "1"), ("south", "1")]) {
        let mut take = Take::new(seed);
        take.watch("warm-up", |path| path.warmup(0.9));
        let span = take.path.centred(1_000.0);
        take.step(
            "tired",
            span.clone(),
            vec![Event::new(span.end, EventKind::Answer { values: vec![answer.into()] })],
        );
        take.perform(
            &api,
            &api.join(&study, &[("id", &format!("secret-{seed}")), ("site", site)]).await?,
        )
        .await?;
    }
    api.settled(&study).await?;
    let tag = async |table: &'static str| {
        Api::send::<Tagged>(api.request(Method::PUT, &format!("{path}/tags")).body(table)).await
    };
    let groups = async |api: &Api, query: &str| {
        let overview: Overview = api.get(&format!("{path}/overview?{query}")).await?;
        let each = overview
            .conditions
            .into_iter()
            .map(|one| format!("{} {}", one.condition.unwrap_or_default(), one.started));
        anyhow::Ok(Vec::from_iter(each).join(", "))
    };

    let tagged =
        tag("Age;Prolific;Name\nold;secret-0;p0001\nyoung;secret-2;p0003\nold;stranger;\n").await?;
    assert_eq!(tagged, Tagged { subjects: 2, unknown: vec!["stranger".into()] });
    let keys = async |api: &Api| {
        anyhow::Ok(Vec::from_iter(
            api.list::<Factor>(&format!("{path}/factors"))
                .await?
                .into_iter()
                .map(|factor| factor.key),
        ))
    };
    assert_eq!(keys(&viewer).await?, ["condition", "answer:tired", "tag:Age"]);
    assert!(keys(&api).await?.contains(&"parameter:site".to_owned()));
    assert_eq!(groups(&viewer, "by=answer:tired").await?, "-2 1, 1 2");
    assert_eq!(groups(&viewer, "by=tag:Age").await?, "old 1, (none) 1, young 1");
    assert_eq!(groups(&api, "by=parameter:site&group=north").await?, "north 2");
    assert_eq!(refusal(groups(&viewer, "by=parameter:id").await)?.code, ProblemCode::Forbidden);
    assert_eq!(refusal(groups(&api, "by=tag:Height").await)?.code, ProblemCode::Invalid);

    let answers: Vec<AnswerSummary> =
        api.list(&format!("{path}/answers?by=parameter:site")).await?;
    let north = &answers[0].groups[0];
    assert_eq!((north.sessions, north.mean.as_ref().context("no mean")?.mean), (2, -0.5));

    let page = Dashboard::with(Browser::chromium().await?, server)?;
    page.sign_in(&owner.email).await?;
    page.visit(&format!("{path}/answers?by=parameter:site")).await?;
    page.wait_for_text("The mean is -0.50").await?;
    page.shoot("dashboard-answers").await?;
    drop(page);

    let frozen: Analysis =
        api.post(&format!("{path}/analyses"), &json!({ "name": "Frozen" })).await?;
    assert!(
        format!("{:#}", tag("who,Age\np0001,a\np0001,b").await.expect_err("it is unclear"))
            .contains("two rows")
    );
    tag("who,Age\np0002,=middle").await?;
    assert_eq!(groups(&api, "by=tag:Age").await?, "(none) 2, =middle 1");
    assert_eq!(
        groups(&api, &format!("by=tag:Age&analysis={}", frozen.id)).await?,
        "old 1, (none) 1, young 1"
    );
    let quality =
        rows(&export(&api, &study, "format=csv&by=tag:Age&group=%3Dmiddle").await?["quality.csv"])?;
    assert_eq!(
        Vec::from_iter(quality.iter().map(|row| (&*row["subject"], &*row["group"]))),
        [("p0002", "'=middle")]
    );
    Ok(())
}
