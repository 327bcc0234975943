//! People who come back: after a reply that was lost, and after their place was freed.

use anyhow::Result;
use futures::future::{join_all, try_join_all};
use tacit_protocol::ProblemCode;
use tacit_protocol::participation::{CheckCounts, CheckReport, CheckStage, Join, Joined, Plan};
use tacit_protocol::session::{Session, SessionState};
use tacit_protocol::study::{Design, Outcome, Platform, Recruitment};
use tacit_sim::LAPTOP;
use tacit_tests::{Api, Client, Server, refusal};
use uuid::Uuid;

use crate::fixtures::{adjust, empty_second, open_study, participant};

#[tokio::test]
async fn joining_again_with_the_same_key_gives_the_same_session() -> Result<()> {
    let recruitment = Recruitment::preset(Platform::Prolific);
    let (api, study) = open_study(Design { recruitment, ..Design::default() }).await?;
    adjust(&api, &study, |settings| settings.participant_limit = Some(1)).await?;
    let (nobody, path) = (Api::new(&api.url), format!("/join/{}", study.summary.slug));
    let join = async |key| {
        let parameters = [("PROLIFIC_PID".to_owned(), "5f3a".to_owned())].into();
        let form = Join { revision: study.summary.revision, key, parameters, ..Join::default() };
        nobody.post::<Joined>(&path, &form).await
    };
    let report = async |key, stage| {
        nobody.put::<()>(&format!("{path}/camera-check"), &CheckReport { key, stage }).await?;
        let counts = format!("/studies/{}/camera-checks", study.summary.id);
        let counts = api.get::<CheckCounts>(&counts).await?.stages.into_iter();
        anyhow::Ok(counts.map(|count| (count.stage, count.browsers)).collect::<Vec<_>>())
    };
    let key = Uuid::new_v4();
    report(key, CheckStage::Waiting).await?;
    assert_eq!(report(key, CheckStage::FaceSeen).await?, [(CheckStage::FaceSeen, 1)]);

    let replies = try_join_all([Some(key); 3].map(&join)).await?;
    assert!(replies.iter().all(|reply| *reply == replies[0]));
    assert_eq!(report(key, CheckStage::FaceSeen).await?, [], "one who joined has not dropped out");
    Client::new(&api, &replies[0]).start_run(LAPTOP, None).await?;
    api.open_study(
        &study,
        Design { steps: study.design.steps[..1].into(), ..study.design.clone() },
    )
    .await?;
    assert_eq!(join(Some(key)).await?, replies[0], "though the study is full, and has changed");

    let stranger = Join {
        revision: study.summary.revision + 1,
        key: Some(Uuid::new_v4()),
        parameters: [("PROLIFIC_PID".to_owned(), "5f3a".to_owned())].into(),
        ..Join::default()
    };
    let refused = refusal(nobody.post::<Joined>(&path, &stranger).await)?;
    assert_eq!(refused.code, ProblemCode::AlreadyJoined);
    assert_eq!(refusal(join(Some(Uuid::nil())).await)?.code, ProblemCode::Invalid);
    Ok(())
}

#[tokio::test]
async fn those_who_return_keep_their_data_but_get_only_the_places_that_are_left() -> Result<()> {
    let (api, study) = open_study(Design::default()).await?;
    adjust(&api, &study, |settings| settings.participant_limit = Some(3)).await?;
    let mut away = try_join_all((0..3).map(|_| participant(&api, &study, &[]))).await?;
    let id = study.summary.id;
    Server::shared()?
        .sql(&format!("update sessions set state = 'abandoned' where study_id = '{id}'"))?;
    try_join_all((0..2).map(|_| api.join(&study, &[]))).await?;

    let late = empty_second(0);
    try_join_all(away.iter_mut().map(|(_, client)| client.post(&late))).await?;
    let mut outcomes = Vec::new();
    for (_, client) in &mut away {
        let session: Session = api.get(&client.path).await?;
        let plan: Plan = client.api.get(&format!("{}/plan", client.path)).await?;
        assert_eq!(session.samples, 10);
        assert_eq!(plan.place_lost, session.state == SessionState::Abandoned);
        if plan.place_lost {
            assert_eq!(refusal(client.start_run(LAPTOP, None).await)?.code, ProblemCode::StudyFull);
        }
    }
    for ending in join_all(away.iter().map(|(_, client)| client.finish())).await {
        outcomes.push(ending?.outcome);
    }
    outcomes.sort();
    assert_eq!(outcomes, [Outcome::Completed, Outcome::Full, Outcome::Full]);
    api.settled(&study).await
}
