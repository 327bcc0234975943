//! The pages for those who are not signed in.

use tacit_protocol::account::{Account, AuthState, SignIn, SignUp};

use crate::api;
use crate::ui::*;

fn entrance(title: &str, about: &str, content: AnyView) -> AnyView {
    document().set_title(&format!("{title} · Tacit"));
    view! { <main class="entrance">{brand()}{card(title, about, content)}</main> }.into_any()
}

/// Records who is signed in now. Asking again drops any reply that set out before the change.
pub fn switch(auth: Remote<AuthState>, account: Option<Account>) {
    auth.set(AuthState { account, needs_setup: false });
    auth.reload();
}

fn email_field(email: Bind<String>) -> AnyView {
    Field::new("Email").required().input("email", "username", email)
}

pub fn sign_in(auth: Remote<AuthState>) -> AnyView {
    let [email, password] = [(); 2].map(|()| Bind::new(String::new()));
    let fields = views![
        email_field(email),
        Field::new("Password")
            .hint("If you have lost it, whoever runs this server can set a new one.")
            .required()
            .input("password", "current-password", password),
    ];
    let form = form("Sign in", fields, move || async move {
        let request = SignIn { email: email.peek(), password: password.peek() };
        switch(auth, Some(api::post("/auth/sign-in".into(), request).await?));
        Ok(())
    });
    entrance("Sign in", "", form)
}

/// Reached by the set-up link or by an invitation.
pub fn sign_up(auth: Remote<AuthState>) -> AnyView {
    let [name, email, password] = [(); 3].map(|()| Bind::new(String::new()));
    let fields = views![
        Field::new("Name").required().input("text", "name", name),
        email_field(email),
        super::new_password("Password", password),
    ];
    let go = address::navigator();
    let form = form("Create account", fields, move || async move {
        let token = location_hash().unwrap_or_default();
        let request =
            SignUp { token, email: email.peek(), name: name.peek(), password: password.peek() };
        switch(auth, Some(api::post("/auth/sign-up".into(), request).await?));
        go("/");
        Ok(())
    });
    if address::segment(0)() == "setup" {
        entrance("Welcome to Tacit", "Create the first administrator's account.", form)
    } else {
        entrance("You are invited", "Use the email address that the invitation was made for.", form)
    }
}

pub fn needs_setup() -> AnyView {
    let help = "Nobody has an account yet. When the server started, it printed a one-time link. \
        Open that link to create the first administrator.";
    entrance("Finish setting up", "", prose(help))
}
