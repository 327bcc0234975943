use anyhow::Result;
use tacit_protocol::ProblemCode;
use tacit_protocol::account::{Member, Role, Share};
use tacit_protocol::study::StudySummary;
use tacit_tests::{Api, PASSWORD, Server, refusal};

use super::Dashboard;

async fn sign_up(page: &Dashboard, link: &str, name: &str, email: &str) -> Result<()> {
    page.goto(link).await?;
    page.enter("Name", name).await?;
    page.enter("Email", email).await?;
    page.enter("Password", PASSWORD).await?;
    page.push("Create account").await?;
    page.wait_for_text("No studies yet").await
}

#[tokio::test]
async fn the_first_administrator_invites_shares_and_erases() -> Result<()> {
    const NAME: &str = "<b>Posters</b>";
    let server = Server::start(&["--no-sample"])?;
    let page = Dashboard::of(&server).await?;
    page.visit("/").await?;
    page.wait_for_text("Finish setting up").await?;
    sign_up(&page, &server.setup_link()?, "Owner", "owner@lab.example").await?;
    page.push("New study").await?;
    page.enter("Name", NAME).await?;
    page.confirm("Create study").await?;
    page.wait_for_text(NAME).await?;

    page.press("Account").await?;
    page.push("New token").await?;
    page.enter("Name", "Analysis script").await?;
    page.push("Create token").await?;
    let script = Api::new(&server.url).with_token(&page.offered().await?);
    assert_eq!(script.list::<StudySummary>("/studies").await?[0].name, NAME);
    assert_eq!(refusal(script.create_study("Other").await)?.code, ProblemCode::Forbidden);
    page.confirm("Done").await?;
    page.push("Revoke").await?;
    page.confirm("Revoke").await?;
    let revoked = refusal(script.list::<StudySummary>("/studies").await)?;
    assert_eq!(revoked.code, ProblemCode::Unauthenticated);

    page.press("Invitations").await?;
    page.push("Invite").await?;
    page.enter("Email", "viewer@lab.example").await?;
    page.push("Create link").await?;
    sign_up(&page, &page.offered().await?, "Viewer", "viewer@lab.example").await?;

    page.press("Sign out").await?;
    page.enter("Email", "owner@lab.example").await?;
    page.enter("Password", "not the password").await?;
    page.push("Sign in").await?;
    page.wait_for("[role=alert]").await?;
    page.sign_in("owner@lab.example").await?;
    page.click(".tile").await?;
    page.push("Manage").await?;
    page.push("Share").await?;
    page.enter("Email", "viewer@lab.example").await?;
    page.confirm("Share").await?;
    page.wait_for_text("viewer@lab.example").await?;

    page.push("Duplicate").await?;
    page.wait_for_text("Add a step").await?;
    page.push("Manage").await?;
    page.push("Erase study").await?;
    page.push("Erase for good").await?;
    page.wait_for_text("That is not the study's name.").await?;
    let studies = server.api().list::<StudySummary>("/studies").await?;
    assert_eq!(studies.len(), 2);
    page.enter("Name of the study", &page.wait_for("h1").await?.text().await?).await?;
    page.confirm("Erase for good").await?;
    assert_eq!(server.api().list::<StudySummary>("/studies").await?[0].name, NAME);

    page.press("Sign out").await?;
    page.wait_for(".entrance").await?;
    page.sign_in("viewer@lab.example").await?;
    page.click(".tile").await?;
    page.push("Design").await?;
    page.click(".opener").await?;
    page.wait_for(".item fieldset:disabled").await?;
    assert!(!page.text().await?.contains("Open study"));
    page.finish().await
}

#[tokio::test]
async fn an_unsaved_draft_never_reaches_the_next_account() -> Result<()> {
    let server = Server::shared()?;
    let ((first, api), (second, _)) =
        (server.administrator().await?, server.administrator().await?);
    let study = api.create_study("Shared").await?.summary.id;
    let share = Share { email: second.email.clone(), role: Role::Owner };
    api.post::<Member>(&format!("/studies/{study}/members"), &share).await?;
    let page = Dashboard::of(server).await?;
    let find_name = async |name| {
        page.click(".tile").await?;
        page.push("Design").await?;
        page.push("Name and privacy").await?;
        page.shows("Name", name).await
    };

    page.sign_in(&first.email).await?;
    find_name("Shared").await?;
    page.enter("Name", "The first's secret").await?;
    page.press("Sign out").await?;
    page.wait_for_text("Discard your changes to “Shared”?").await?;
    page.shoot("dashboard-sign-out").await?;
    page.confirm("Cancel").await?;
    page.shows("Name", "The first's secret").await?;
    page.press("Sign out").await?;
    page.confirm("Discard and sign out").await?;
    page.sign_in_here(&second.email).await?;
    find_name("Shared").await?;

    // An expired sign-in keeps the draft for its own account, and for no other.
    page.enter("Name", "The second's secret").await?;
    page.delete_all_cookies().await?;
    page.sign_in_here(&second.email).await?;
    page.shows("Name", "The second's secret").await?;
    page.delete_all_cookies().await?;
    page.sign_in_here(&first.email).await?;
    find_name("Shared").await?;
    page.finish().await
}
