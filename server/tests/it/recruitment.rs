//! Who gets a session, with which condition, and where they go afterwards.

use anyhow::Result;
use futures::future::{join_all, try_join_all};
use tacit_protocol::operations::AuditEntry;
use tacit_protocol::participation::{
    Availability, Ending, Join, Joined, Plan, Welcome, Withdrawal,
};
use tacit_protocol::session::{Session, SessionState, Subject};
use tacit_protocol::study::{Design, Outcome, Platform, Recruitment, Step, StepKind, Study};
use tacit_protocol::{Paged, ProblemCode};
use tacit_tests::{Api, Server, eventually, refusal};

use crate::fixtures::{adjust, empty_second, open_study, participant};

pub fn prolific() -> Design {
    let mut recruitment = Recruitment::preset(Platform::Prolific);
    for (outcome, exit) in &mut recruitment.exits {
        exit.code = Some(format!("{outcome:?}"));
    }
    Design { recruitment, ..Design::default() }
}

async fn sessions(api: &Api, study: &Study, query: &str) -> Result<Paged<Session>> {
    api.get(&format!("/studies/{}/sessions?{query}", study.summary.id)).await
}

#[tokio::test]
async fn one_id_gets_one_session_and_knowing_it_opens_no_data() -> Result<()> {
    let (api, study) = open_study(prolific()).await?;
    let link = [("PROLIFIC_PID", "secret-pid-1"), ("STUDY_ID", "s"), ("utm_source", "mail")];
    assert!(refusal(api.join(&study, &[]).await)?.detail.contains("PROLIFIC_PID"));
    let welcome: Welcome =
        api.get(&format!("/join/{}?PROLIFIC_PID=secret-pid-1", study.summary.slug)).await?;
    assert!(
        !welcome.exits.contains_key(&Outcome::Completed)
            && welcome.exits.contains_key(&Outcome::Declined)
    );

    // Until a run has begun, the person may change browsers.
    let lost = api.join(&study, &link).await?;
    let stale = tacit_tests::Client::new(&api, &lost);
    let joined = api.join(&study, &link).await?;
    assert_eq!(joined.plan.session_id, lost.plan.session_id);
    assert_eq!(refusal(stale.finish().await)?.code, ProblemCode::Unauthenticated);
    let mut client = tacit_tests::Client::new(&api, &joined);
    client.start_run(tacit_sim::LAPTOP, None).await?;
    assert_eq!(refusal(api.join(&study, &link).await)?.code, ProblemCode::AlreadyJoined);

    let ending: Ending =
        client.api.post(&format!("{}/finish", client.path), &serde_json::json!({})).await?;
    assert_eq!(
        ending.exit.redirect.as_deref(),
        Some("https://app.prolific.com/submissions/complete?cc=Completed")
    );
    let found = api
        .list::<Subject>(&format!(
            "/studies/{}/subjects?external_id=secret-pid-1",
            study.summary.id
        ))
        .await?;
    assert!(found[0].parameters.keys().eq(["PROLIFIC_PID", "STUDY_ID"]));
    let log = Server::shared()?.process.log();
    assert!(!log.contains("secret-pid") && !log.contains(&joined.token));
    Ok(())
}

#[tokio::test]
async fn a_crowd_fills_the_conditions_evenly_and_an_abandoned_place_is_freed() -> Result<()> {
    let page = |id: &str| Step {
        shuffle: true,
        ..Step::new(id, StepKind::Instructions { title: id.into(), text: id.into() })
    };
    let only_a = Step { conditions: vec!["A".into()], ..page("only-a") };
    let conditions = ["A", "B", "C"].map(String::from).into();
    let design = Design {
        steps: vec![page("1"), page("2"), page("3"), only_a],
        conditions,
        ..Design::default()
    };
    let (api, study) = open_study(design).await?;
    adjust(&api, &study, |settings| settings.participant_limit = Some(18)).await?;
    let (admitted, refused): (Vec<_>, Vec<_>) =
        join_all((0..24).map(|_| api.join(&study, &[]))).await.into_iter().partition(Result::is_ok);
    assert_eq!(admitted.len(), 18);
    for result in refused {
        assert_eq!(refusal(result)?.code, ProblemCode::StudyFull);
    }
    for condition in ["A", "B", "C"] {
        let page = sessions(&api, &study, &format!("condition={condition}&limit=4")).await?;
        assert_eq!((page.total, page.items.len(), page.next_offset), (6, 4, Some(4)));
        assert!(
            page.items
                .iter()
                .all(|session| session.steps.contains(&"only-a".into()) == (condition == "A"))
        );
    }
    let all = sessions(&api, &study, "").await?.items;
    assert!(all.iter().any(|session| session.steps[0] != all[0].steps[0]));
    let plans = try_join_all(
        all.iter()
            .map(async |session| api.get::<Plan>(&format!("/sessions/{}/plan", session.id)).await),
    );
    for (session, plan) in all.iter().zip(plans.await?) {
        assert!(plan.steps.iter().map(|planned| &planned.step.id).eq(&session.steps));
    }

    let silent = &all[0];
    Server::shared()?.sql(&format!(
        "update sessions set last_seen_at = now() - interval '1 hour' where id = '{}'",
        silent.id
    ))?;
    let newcomer =
        eventually("the place is free", async || Ok(api.join(&study, &[]).await.ok())).await?;
    let session = async |id| api.get::<Session>(&format!("/sessions/{id}")).await;
    assert_eq!(session(newcomer.plan.session_id).await?.condition, silent.condition);
    assert_eq!(session(silent.id).await?.state, SessionState::Abandoned);
    Ok(())
}

#[tokio::test]
async fn an_edit_leaves_earlier_sessions_as_they_were_and_asks_for_consent_anew() -> Result<()> {
    let (api, study) = open_study(Design::default()).await?;
    let early = api.join(&study, &[]).await?;
    assert_eq!(api.open_study(&study, Design::default()).await?.summary.revision, 1);
    let mut design =
        Design { steps: vec![Step::new("other", StepKind::Warmup)], ..Design::default() };
    design.presentation.texts.insert("consent_body".into(), "Einverstanden?".into());
    let edited = api.open_study(&study, design).await?;

    assert_eq!(
        api.get::<Plan>(&format!("/sessions/{}/plan", early.plan.session_id)).await?,
        early.plan
    );
    assert_eq!(refusal(api.join(&study, &[]).await)?.code, ProblemCode::ConsentOutdated);
    assert_eq!(api.join(&edited, &[]).await?.plan.steps[0].step.id, "other");
    let listed = sessions(&api, &study, "").await?.items;
    assert!(
        listed
            .iter()
            .map(|session| (session.revision, session.consented_at.is_some()))
            .eq([(2, true), (1, true)])
    );
    Ok(())
}

#[tokio::test]
async fn a_draft_opens_only_to_its_preview_link_whose_sessions_are_not_counted() -> Result<()> {
    let api = Server::shared()?.api();
    let study = api.create_study("Draft").await?;
    let path = format!("/join/{}", study.summary.slug);
    assert_eq!(api.get::<Welcome>(&path).await?.availability, Availability::Closed);
    assert_eq!(refusal(api.join(&study, &[]).await)?.code, ProblemCode::StudyNotOpen);
    let form = |key: &str| Join { revision: 1, preview: Some(key.to_owned()), ..Join::default() };
    assert_eq!(
        refusal(api.post::<Joined>(&path, &form("guess")).await)?.code,
        ProblemCode::NotFound
    );
    let key = study.preview_link.rsplit('=').next().unwrap_or_default();
    assert!(api.post::<Joined>(&path, &form(key)).await?.plan.preview);
    assert_eq!(
        (
            sessions(&api, &study, "").await?.total,
            sessions(&api, &study, "preview=true").await?.total
        ),
        (0, 1)
    );
    assert_eq!(
        api.get::<Study>(&format!("/studies/{}", study.summary.id)).await?.summary.sessions.running,
        0
    );
    Ok(())
}

#[tokio::test]
async fn a_receipt_erases_its_holder_and_is_logged() -> Result<()> {
    let (api, study) = open_study(prolific()).await?;
    let (joined, mut client) = participant(&api, &study, &[("PROLIFIC_PID", "leaves")]).await?;
    client.post(&empty_second(0)).await?;
    client.finish().await?;
    api.settled(&study).await?;
    let (nobody, form) = (
        Api::new(&api.url),
        Withdrawal { receipt: joined.receipt.to_lowercase(), ..Withdrawal::default() },
    );
    assert_eq!(
        nobody.post::<Ending>("/withdrawals", &form).await?.exit.code.as_deref(),
        Some("Withdrawn")
    );
    assert_eq!(
        refusal(nobody.post::<Ending>("/withdrawals", &form).await)?.code,
        ProblemCode::NotFound
    );

    let everything = "select string_agg(query_to_xml(format('select t::text from %s t', relid::regclass), false, false, '')::text, '') from pg_stat_user_tables";
    let (session, subject) = (joined.plan.session_id, joined.plan.subject_id);
    assert_eq!(
        Server::shared()?.sql(&format!("select ({everything}) ~ '{session}|{subject}'"))?,
        "f"
    );
    let entry =
        api.list::<AuditEntry>(&format!("/studies/{}/audit", study.summary.id)).await?.remove(0);
    assert_eq!(
        [entry.actor, entry.action, entry.detail],
        ["participant", "erase_subject", "p0001"]
    );
    Ok(())
}

#[tokio::test]
async fn a_withdrawal_on_one_studys_link_erases_only_there_and_can_be_repeated() -> Result<()> {
    let mut design = prolific();
    let back = Some("https://lab.example/?id={PROLIFIC_PID}".to_owned());
    design.recruitment.exits.entry(Outcome::Withdrawn).or_default().redirect = back;
    let ((api, own), (_, other)) = (open_study(design).await?, open_study(prolific()).await?);
    let link = [("PROLIFIC_PID", "in-both")];
    let receipt = api.join(&own, &link).await?.receipt;
    api.join(&other, &link).await?;
    let withdraw = async |study: &Study| {
        let parameters = link.map(|(name, value)| (name.to_owned(), value.to_owned())).into();
        let slug = Some(study.summary.slug.clone());
        let form = Withdrawal { receipt: receipt.clone(), slug, parameters };
        Api::new(&api.url).post::<Ending>("/withdrawals", &form).await
    };
    let totals = async || {
        anyhow::Ok([sessions(&api, &own, "").await?.total, sessions(&api, &other, "").await?.total])
    };

    assert_eq!(refusal(withdraw(&other).await)?.code, ProblemCode::NotFound);
    assert_eq!(totals().await?, [1, 1]);
    let ending = withdraw(&own).await?;
    assert_eq!(ending.exit.redirect.as_deref(), Some("https://lab.example/?id=in-both"));
    assert_eq!(totals().await?, [0, 1]);
    assert_eq!(withdraw(&own).await?, ending);
    assert_eq!(refusal(withdraw(&other).await)?.code, ProblemCode::NotFound);
    assert!(!Server::shared()?.sql("select * from withdrawals")?.contains("in-both"));
    Ok(())
}

#[tokio::test]
async fn joining_is_limited_for_one_address_but_not_before_a_lecture_hall_is_in() -> Result<()> {
    let (api, study) = open_study(Design::default()).await?;
    let hall = api.with_header("x-forwarded-for", "192.0.2.7");
    let mut attempts = 0;
    while refusal(hall.post::<Joined>("/join/none", &Join::default()).await)?.code
        != ProblemCode::RateLimited
    {
        attempts += 1;
        assert!(attempts < 3_000);
    }
    assert!(attempts >= 1_000);
    api.with_header("x-forwarded-for", "192.0.2.8").join(&study, &[]).await?;
    Ok(())
}
