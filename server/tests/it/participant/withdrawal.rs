//! A request to delete one's data reaches one study, and is kept until the server confirms it.

use anyhow::Result;
use tacit_protocol::session::Session;
use tacit_protocol::study::Text;
use tacit_tests::eventually;

use super::Lab;
use super::obstacles::{PERSON, with_codes};
use crate::fixtures::open_study;

#[tokio::test]
async fn a_receipt_deletes_nothing_on_another_studys_link() -> Result<()> {
    let mut lab = Lab::new().await?;
    lab.publish(with_codes()).await?;
    let (api, other) = open_study(with_codes()).await?;
    let link = [("PROLIFIC_PID", "5f3a")];
    let (own, foreign) = (api.join(&lab.study, &link).await?, api.join(&other, &link).await?);
    let browser = &lab.browser;
    browser.goto(lab.link(PERSON)).await?;
    browser.choose(Text::WithdrawEarlier).await?;
    for (receipt, answer, left, shot) in [
        (&foreign.receipt, Text::UnknownReceipt, 1, "participant-foreign-receipt"),
        (&own.receipt, Text::WithdrawnTitle, 0, "participant-withdrawn"),
    ] {
        browser.fill("input", receipt).await?;
        browser.choose(Text::DeleteForGood).await?;
        browser.read(answer).await?;
        browser.wait_for_text(&lab.study.summary.link).await?;
        browser.shoot(shot).await?;
        assert_eq!(lab.sessions().await?.len(), left);
        api.get::<Session>(&format!("/sessions/{}", foreign.plan.session_id)).await?;
    }
    Ok(())
}

#[tokio::test]
async fn a_request_outlives_the_page_and_a_lost_reply() -> Result<()> {
    let mut lab = Lab::new().await?;
    lab.publish(with_codes()).await?;
    let browser = &lab.browser;
    // Each round shows too that the link lets a person whose data was deleted begin anew.
    for (mishap, arrives, query, page) in [
        ("goOffline", false, PERSON, "code-Withdrawn"),
        ("loseReplies", true, PERSON, "code-Withdrawn"),
        ("goOffline", false, "?PROLIFIC_PID=next-at-this-computer", Text::ConsentTitle.english()),
    ] {
        lab.visit(PERSON).await?;
        browser.begin_study().await?;
        browser.choose(Text::Pause).await?;
        browser.choose(Text::Stop).await?;
        browser.wait_for_text("the study no longer knows that you took part").await?;
        browser.execute(include_str!("mishaps.js"), vec![]).await?;
        browser.evaluate::<()>(&format!("mishaps.{mishap}()")).await?;
        browser.choose(Text::StopAndDelete).await?;
        browser.read(Text::Deleting).await?;
        browser.shoot("participant-deleting").await?;
        eventually("the server has heard what it will hear", async || {
            Ok((lab.sessions().await?.is_empty() == arrives).then_some(()))
        })
        .await?;

        browser.goto(lab.link(query)).await?;
        browser.wait_for_text(page).await?;
        assert_eq!(lab.sessions().await?, []);
        assert_eq!(browser.evaluate::<u32>("localStorage.length").await?, 0);
    }
    Ok(())
}
