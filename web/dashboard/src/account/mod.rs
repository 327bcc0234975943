//! An administrator's own account.

pub mod entrance;
pub mod invitations;
mod tokens;

use tacit_protocol::account::{Account, PasswordChange};
use tacit_protocol::limits::PASSWORD_MIN_LENGTH;

use crate::api;
use crate::ui::*;

pub fn page(account: &Account) -> AnyView {
    let detail = muted(format!("{} · {}", account.name, account.email));
    let change = button("Change password").icon(Icon::Lock).on(change_password);
    views![heading("Account", detail, change), tokens::card()]
}

fn new_password(label: &'static str, password: Bind<String>) -> AnyView {
    Field::new(label).hint(format!("At least {PASSWORD_MIN_LENGTH} characters.")).required().input(
        "password",
        "new-password",
        password,
    )
}

fn change_password() {
    overlay::open("Change password", || {
        let [current, new] = [(); 2].map(|()| Bind::new(String::new()));
        let fields = views![
            Field::new("Current password").required().input(
                "password",
                "current-password",
                current
            ),
            new_password("New password", new),
        ];
        form("Change", fields, move || async move {
            let change =
                PasswordChange { current_password: current.peek(), new_password: new.peek() };
            api::post::<()>("/auth/password".into(), change).await?;
            overlay::close();
            overlay::toast("Password changed");
            Ok(())
        })
    });
}

/// Shows what the server gives out only once.
fn reveal(title: &'static str, advice: &'static str, secret: String) {
    overlay::open(title, move || {
        let done = button("Done").primary().on(overlay::close);
        views![prose(advice), copyable(title, secret.clone()), row(done)]
    });
}

/// A button that asks, deletes `path`, and reloads the list.
fn revoke(
    what: String,
    consequence: &'static str,
    path: String,
    reload: impl Fn() + Copy + Send + Sync + 'static,
) -> AnyView {
    button("Revoke").danger().on(move || {
        let path = path.clone();
        overlay::confirm(format!("Revoke {what}?"), consequence, "Revoke", move || {
            let deleted = api::delete(path.clone());
            async move { deleted.await.map(|()| reload()) }
        });
    })
}
