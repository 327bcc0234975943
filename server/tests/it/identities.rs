//! Who gets recruitment ids and completion codes, and for how long.

use anyhow::{Context, Result};
use serde_json::Value;
use tacit_protocol::ProblemCode;
use tacit_protocol::account::{Account, Member, Role, Share};
use tacit_protocol::operations::AuditEntry;
use tacit_protocol::participation::{Ending, Join, Joined, Plan, Welcome, Withdrawal};
use tacit_protocol::study::{Design, Exit, Outcome, Platform, Recruitment, Study};
use tacit_tests::process::output;
use tacit_tests::{Api, Client, Server, refusal};

use crate::fixtures::{open_study, participant};
use crate::recruitment::prolific;

async fn share(owner: &Api, study: &Study, account: &Account, role: Role) -> Result<()> {
    let path = format!("/studies/{}/members", study.summary.id);
    owner.post::<Member>(&path, &Share { email: account.email.clone(), role }).await.map(drop)
}

fn preview_key(study: &Study) -> Option<String> {
    study.preview_link.rsplit('=').next().map(str::to_owned)
}

async fn preview(api: &Api, study: &Study) -> Result<Joined> {
    let form =
        Join { revision: study.summary.revision, preview: preview_key(study), ..Join::default() };
    Api::new(&api.url).post(&format!("/join/{}", study.summary.slug), &form).await
}

#[tokio::test]
async fn only_owners_get_recruitment_ids_and_each_time_is_logged() -> Result<()> {
    let server = Server::shared()?;
    let ((owner_account, owner), (account, viewer)) =
        (server.administrator().await?, server.administrator().await?);
    let design = Design { recruitment: Recruitment::preset(Platform::Sona), ..Design::default() };
    let study = owner.open_study(&owner.create_study("Named").await?, design).await?;
    share(&owner, &study, &account, Role::Viewer).await?;
    let (joined, client) = participant(&owner, &study, &[("survey_code", "recruit-1")]).await?;
    let redirect = client.finish().await?.exit.redirect;
    assert!(redirect.is_some_and(|url| url.ends_with("recruit-1")));

    let path = format!("/studies/{}", study.summary.id);
    let (subjects, audit) = (format!("{path}/subjects"), format!("{path}/audit"));
    let subject = format!("/subjects/{}", joined.plan.subject_id);
    for (earlier, route) in
        [&subjects, &subject, &format!("{}/plan", client.path)].iter().enumerate()
    {
        assert!(!viewer.get::<Value>(route).await?.to_string().contains("recruit-1"), "{route}");
        assert!(owner.get::<Value>(route).await?.to_string().contains("recruit-1"), "{route}");
        let log: Vec<AuditEntry> = owner.list(&audit).await?;
        assert_eq!(log.len(), earlier + 1, "{route}");
        let AuditEntry { actor, action, detail, .. } = &log[0];
        assert_eq!(
            [actor, action, detail],
            [&owner_account.email, "read_recruitment_ids", "p0001"]
        );
    }
    let search = viewer.get::<Value>(&format!("{subjects}?external_id=recruit-1")).await;
    assert_eq!(refusal(search)?.code, ProblemCode::Forbidden);
    Ok(())
}

#[tokio::test]
async fn a_preview_ends_with_its_holders_access() -> Result<()> {
    let server = Server::shared()?;
    let (_, owner) = server.administrator().await?;
    let study = owner.open_study(&owner.create_study("Shown").await?, Design::default()).await?;
    let path = format!("/studies/{}", study.summary.id);
    let (_, bystander) = participant(&owner, &study, &[]).await?;
    let plan =
        async |client: &Client| client.api.get::<Plan>(&format!("{}/plan", client.path)).await;
    for is_deleted in [false, true] {
        let (account, viewer) = server.administrator().await?;
        share(&owner, &study, &account, Role::Owner).await?;
        let kept: Study = viewer.get(&path).await?;
        share(&owner, &study, &account, Role::Viewer).await?;
        let open = Client::new(&Api::new(&owner.url), &preview(&viewer, &kept).await?);
        plan(&open).await?;

        if is_deleted {
            output(&mut server.command(&["account", "delete", &account.email])?)?;
        } else {
            owner.delete(&format!("{path}/members/{}", account.id)).await?;
        }
        assert_eq!(refusal(preview(&viewer, &kept).await)?.code, ProblemCode::NotFound);
        assert_eq!(refusal(plan(&open).await)?.code, ProblemCode::Unauthenticated);
        preview(&owner, &owner.get(&path).await?).await?;
        plan(&bystander).await?;
    }
    Ok(())
}

#[tokio::test]
async fn a_preview_earns_neither_a_code_nor_credit() -> Result<()> {
    let stand_in = Exit {
        code: Some("PREVIEW".to_owned()),
        redirect: Some("https://app.prolific.com/submissions/complete?cc=PREVIEW".to_owned()),
    };
    let sona = Design { recruitment: Recruitment::preset(Platform::Sona), ..Design::default() };
    for (design, expected) in [(prolific(), stand_in), (sona, Exit::default())] {
        let (api, study) = open_study(design).await?;
        let key = preview_key(&study).context("no key")?;
        let welcome: Welcome =
            api.get(&format!("/join/{}?preview={key}", study.summary.slug)).await?;
        assert_eq!(
            welcome.exits.get(&Outcome::Declined).and_then(|exit| exit.code.clone()),
            expected.code
        );
        let joined = preview(&api, &study).await?;
        assert_eq!(Client::new(&api, &joined).finish().await?.exit, expected);
        let form = Withdrawal { receipt: joined.receipt, ..Withdrawal::default() };
        assert_eq!(api.post::<Ending>("/withdrawals", &form).await?.exit, expected);
    }
    Ok(())
}
