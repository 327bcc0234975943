//! Signing in, invitations, tokens and sharing.

use anyhow::{Context, Result};
use reqwest::Method;
use tacit_protocol::ProblemCode;
use tacit_protocol::account::{
    AuthState, Invitation, Member, NewInvitation, NewToken, PasswordChange, Role, Scope, Share,
    SignIn, SignUp, Token,
};
use tacit_protocol::study::{Study, StudySummary};
use tacit_tests::process::output;
use tacit_tests::{Api, PASSWORD, Server, refusal};

async fn sign_in(api: &Api, email: &str, password: &str) -> Result<Api> {
    let form = SignIn { email: email.to_owned(), password: password.to_owned() };
    Ok(api.with_header("cookie", &api.log_in("/auth/sign-in", &form).await?.1))
}

async fn is_signed_in(api: &Api) -> Result<bool> {
    Ok(api.get::<AuthState>("/auth").await?.account.is_some())
}

#[tokio::test]
async fn a_new_password_signs_out_everywhere_else_also_from_the_command_line() -> Result<()> {
    let server = Server::shared()?;
    let (nobody, (account, here)) = (Api::new(&server.url), server.administrator().await?);
    let there = sign_in(&nobody, &format!(" {} ", account.email.to_uppercase()), PASSWORD).await?;
    let change = |current: &str, new: &str| PasswordChange {
        current_password: current.into(),
        new_password: new.into(),
    };
    for (form, field) in [
        (change("wrong", "long enough now"), "current_password"),
        (change(PASSWORD, "short"), "new_password"),
    ] {
        assert_eq!(refusal(here.post::<()>("/auth/password", &form).await)?.errors[0].field, field);
    }
    let new_token = NewToken { name: "R".into(), scope: Scope::Read, study_id: None };
    let token = here.post::<Token>("/tokens", &new_token).await?.secret.context("no secret")?;
    let script = nobody.with_token(&token);
    here.post::<Invitation>("/invitations", &NewInvitation { email: "new@lab.example".into() })
        .await?;
    here.post::<()>("/auth/password", &change(PASSWORD, "long enough now")).await?;
    assert!(!is_signed_in(&there).await? && is_signed_in(&script).await?);

    let again = sign_in(&nobody, &account.email, "long enough now").await?;
    let password = output(&mut server.command(&["account", "reset-password", &account.email])?)?;
    assert!(!is_signed_in(&again).await? && !is_signed_in(&script).await?);
    let last = sign_in(&nobody, &account.email, &password).await?;
    assert!(last.list::<Invitation>("/invitations").await?.is_empty());
    last.post::<()>("/auth/sign-out", &()).await?;
    assert!(!is_signed_in(&last).await?);
    Ok(())
}

#[tokio::test]
async fn guessing_one_password_locks_out_neither_the_room_nor_its_owner_elsewhere() -> Result<()> {
    let server = Server::shared()?;
    let ((target, _), (neighbour, _)) =
        (server.administrator().await?, server.administrator().await?);
    let from = |address| Api::new(&server.url).with_header("x-forwarded-for", address);
    let mut guesses = 0;
    while refusal(sign_in(&from("192.0.2.1"), &target.email, "a guess").await)?.code
        != ProblemCode::RateLimited
    {
        guesses += 1;
        assert!(guesses < 30);
    }
    sign_in(&from("192.0.2.1"), &neighbour.email, PASSWORD).await?;
    sign_in(&from("192.0.2.2"), &target.email, PASSWORD).await?;
    Ok(())
}

#[tokio::test]
async fn behind_a_tls_proxy_the_cookie_is_secure() -> Result<()> {
    let server = Server::shared()?;
    let form = SignIn { email: server.administrator().await?.0.email, password: PASSWORD.into() };
    let proxied = Api::new(&server.url)
        .with_header("host", "tacit.example")
        .with_header("origin", "https://tacit.example");
    let response = proxied.request(Method::POST, "/auth/sign-in").json(&form).send().await?;
    let cookie = response.cookies().next().context("no cookie")?;
    assert!(cookie.secure() && cookie.http_only() && cookie.same_site_strict());
    Ok(())
}

#[tokio::test]
async fn an_invitation_is_for_one_address_and_can_be_taken_back() -> Result<()> {
    let server = Server::shared()?;
    let (nobody, (_, host)) = (Api::new(&server.url), server.administrator().await?);
    let invitation: Invitation =
        host.post("/invitations", &NewInvitation { email: "guest@lab.example".into() }).await?;
    let token = invitation.link.context("no link")?.replace("/invitation#", "");
    let form = |email: &str| SignUp {
        token: token.clone(),
        email: email.into(),
        name: "Guest".into(),
        password: PASSWORD.into(),
    };
    assert_eq!(
        refusal(nobody.log_in("/auth/sign-up", &form("other@lab.example")).await)?.code,
        ProblemCode::Forbidden
    );
    assert_eq!(
        refusal(nobody.with_token(&token).list::<StudySummary>("/studies").await)?.code,
        ProblemCode::Unauthenticated
    );
    host.delete(&format!("/invitations/{}", invitation.id)).await?;
    assert_eq!(
        refusal(nobody.log_in("/auth/sign-up", &form("guest@lab.example")).await)?.code,
        ProblemCode::Forbidden
    );
    Ok(())
}

#[tokio::test]
async fn a_token_is_stored_hashed_and_dies_with_its_revocation_or_its_owners_access() -> Result<()>
{
    let server = Server::shared()?;
    let ((owner_account, owner), (account, colleague)) =
        (server.administrator().await?, server.administrator().await?);
    let study = format!("/studies/{}", owner.create_study("Shared").await?.summary.id);
    owner
        .post::<Member>(
            &format!("{study}/members"),
            &Share { email: account.email.clone(), role: Role::Viewer },
        )
        .await?;
    let token: Token = colleague
        .post("/tokens", &NewToken { name: "R".into(), scope: Scope::Read, study_id: None })
        .await?;
    let secret = token.secret.context("no secret")?;
    assert!(!server.sql("select * from credentials")?.contains(&secret));
    assert_eq!(colleague.list::<Token>("/tokens").await?[0].secret, None);

    let client = Api::new(&server.url).with_token(&secret);
    assert_eq!(client.get::<Study>(&study).await?.summary.role, Role::Viewer);
    let last_owner = owner.delete(&format!("{study}/members/{}", owner_account.id)).await;
    assert_eq!(refusal(last_owner)?.code, ProblemCode::Conflict);
    owner.delete(&format!("{study}/members/{}", account.id)).await?;
    assert_eq!(refusal(client.get::<Study>(&study).await)?.code, ProblemCode::NotFound);
    assert_eq!(
        refusal(owner.delete(&format!("/tokens/{}", token.id)).await)?.code,
        ProblemCode::NotFound
    );
    colleague.delete(&format!("/tokens/{}", token.id)).await?;
    assert_eq!(refusal(client.get::<Study>(&study).await)?.code, ProblemCode::Unauthenticated);

    output(&mut server.command(&["account", "delete", &owner_account.email])?)?;
    assert!(!is_signed_in(&owner).await?);
    assert_eq!(
        server.api().list::<Member>(&format!("{study}/members")).await?[0].role,
        Role::Owner
    );
    Ok(())
}
