//! Signing up, in and out.

use axum::Json;
use axum::extract::State;
use axum::http::{HeaderMap, HeaderName, StatusCode, header};
use axum_extra::extract::CookieJar;
use tacit_protocol::ProblemCode;
use tacit_protocol::account::{Account, AuthState, PasswordChange, SignIn, SignUp};
use utoipa_axum::routes;
use uuid::Uuid;

use crate::access::{Admin, SignedIn};
use crate::accounts::{
    Credential, LOGIN_COOKIE, LOGIN_DAYS, checked_email, needs_setup, normalised, password,
};
use crate::db::sql;
use crate::http::origin::{ForeignOrigin, is_secure};
use crate::http::{Input, Routes};
use crate::names::checked_name;
use crate::rate::Address;
use crate::{App, Error, Result, secret};

type SetCookie = [(HeaderName, String); 1];

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(get_auth_state))
        .routes(routes!(sign_up))
        .routes(routes!(sign_in))
        .routes(routes!(sign_out))
        .routes(routes!(change_password))
}

/// Say who is calling
#[utoipa::path(get, path = "/auth", security(()), responses((status = 200, body = AuthState)))]
async fn get_auth_state(State(app): State<App>, admin: Result<Admin>) -> Result<Json<AuthState>> {
    let account = match admin {
        Ok(admin) => admin.account,
        Err(Error::Refused(_)) => None,
        Err(error) => return Err(error),
    };
    Ok(Json(AuthState { account, needs_setup: needs_setup(&app.db).await? }))
}

/// Create an account from the set-up link or an invitation
#[utoipa::path(post, path = "/auth/sign-up", security(()), request_body = SignUp, responses((status = 201, body = Account)))]
async fn sign_up(
    State(app): State<App>,
    origin: ForeignOrigin,
    address: Address,
    headers: HeaderMap,
    Input(form): Input<SignUp>,
) -> Result<(StatusCode, SetCookie, Json<Account>)> {
    origin.refuse()?;
    app.rates.sign_ins.check(&address)?;
    let (email, name) = (checked_email(&form.email)?, checked_name("name", &form.name)?);
    let password_hash = password::hash("password", form.password).await?;

    let mut tx = app.db.begin().await?;
    sql("lock table accounts in share row exclusive mode").run(&mut *tx).await?;
    let first = needs_setup(&mut *tx).await?;
    let used = sql("delete from credentials where hash = $1 and expires_at > now()
            and (kind = 'setup' and $2 or kind = 'invitation' and name = $3)");
    if used.bind(secret::hash(&form.token)).bind(first).bind(&email).run(&mut *tx).await? == 0 {
        return Err(Error::forbidden(
            "This link is used up, has expired, or is for another email address. Ask for a new one.",
        ));
    }
    let account = Account { id: Uuid::new_v4(), email, name };
    sql("insert into accounts (id, email, name, password_hash) values ($1, $2, $3, $4)")
        .bind(account.id)
        .bind(&account.email)
        .bind(&account.name)
        .bind(password_hash)
        .run(&mut *tx)
        .await?;
    crate::accounts::adopt_studies(&mut tx).await?;
    tx.commit().await?;
    Ok((StatusCode::CREATED, log_in(&app, &headers, account.id).await?, Json(account)))
}

/// Sign in, for a cookie
#[utoipa::path(post, path = "/auth/sign-in", security(()), request_body = SignIn, responses((status = 200, body = Account)))]
async fn sign_in(
    State(app): State<App>,
    origin: ForeignOrigin,
    address: Address,
    headers: HeaderMap,
    Input(form): Input<SignIn>,
) -> Result<(SetCookie, Json<Account>)> {
    origin.refuse()?;
    let wrong =
        || Error::refused(ProblemCode::Unauthenticated, "The email address or password is wrong.");
    let id =
        guess(&app, address, &normalised(&form.email), form.password).await?.ok_or_else(wrong)?;
    let account = sql("select id, email, name from accounts where id = $1").bind(id);
    Ok((log_in(&app, &headers, id).await?, Json(account.one(&app.db).await?)))
}

/// Sign out
#[utoipa::path(post, path = "/auth/sign-out", security(()), responses((status = 204)))]
async fn sign_out(State(app): State<App>, cookies: CookieJar) -> Result<(StatusCode, SetCookie)> {
    let login = cookies.get(LOGIN_COOKIE).map(|login| secret::hash(login.value()));
    sql("delete from credentials where hash = $1 and kind = 'login'")
        .bind(login)
        .run(&app.db)
        .await?;
    Ok((StatusCode::NO_CONTENT, cookie("", 0, false)))
}

/// Change the password, and sign out everywhere else
#[utoipa::path(post, path = "/auth/password", security(("cookie" = [])), request_body = PasswordChange, responses((status = 204)))]
async fn change_password(
    State(app): State<App>,
    SignedIn(account): SignedIn,
    address: Address,
    headers: HeaderMap,
    Input(form): Input<PasswordChange>,
) -> Result<(StatusCode, SetCookie)> {
    if guess(&app, address, &account.email, form.current_password).await?.is_none() {
        return Err(Error::invalid("current_password", "The current password is wrong."));
    }
    password::change_password(&app.db, account.id, form.new_password).await?;
    Ok((StatusCode::NO_CONTENT, log_in(&app, &headers, account.id).await?))
}

async fn guess(app: &App, address: Address, email: &str, password: String) -> Result<Option<Uuid>> {
    app.rates.passwords.check(&(address, secret::hash(email)))?;
    app.rates.sign_ins.check(&address)?;
    password::verify(&app.db, email, password).await
}

async fn log_in(app: &App, headers: &HeaderMap, account: Uuid) -> Result<SetCookie> {
    let login = Credential::Login { account }.issue(&app.db).await?;
    Ok(cookie(&login.secret, LOGIN_DAYS, is_secure(app, headers)))
}

fn cookie(value: &str, days: i64, secure: bool) -> SetCookie {
    let (seconds, secure) = (days * 86_400, if secure { "; Secure" } else { "" });
    let attributes = format!("Max-Age={seconds}; Path=/; HttpOnly; SameSite=Strict{secure}");
    [(header::SET_COOKIE, format!("{LOGIN_COOKIE}={value}; {attributes}"))]
}
