//! Inviting further administrators.

use tacit_protocol::account::{Invitation, NewInvitation};

use crate::api;
use crate::ui::*;

pub fn page() -> AnyView {
    let invitations = Remote::<Vec<Invitation>>::all(|| "/invitations".into());
    let line = move |invitation: &Invitation| {
        let (email, path) = (invitation.email.clone(), format!("/invitations/{}", invitation.id));
        let what = format!("the invitation of {email}");
        let revoke =
            super::revoke(what, "Its link stops working.", path, move || invitations.reload());
        cells![email, format::moment(invitation.expires_at), revoke]
    };
    let pending = invitations.view(move |all| match all.as_slice() {
        [] => {
            empty(Icon::People, "No open invitations", "Invite a colleague to get a link for them.")
        }
        all => table(
            &[Column::text("Email"), Column::text("Expires"), Column::end("")],
            all.iter().map(line),
        ),
    });
    let detail = muted("A new administrator sees only the studies that are shared with them.");
    let invite = button("Invite").primary().icon(Icon::Plus).on(move || invite(invitations));
    views![heading("Invitations", detail, invite), card("Not yet accepted", "", pending)]
}

fn invite(invitations: Remote<Vec<Invitation>>) {
    overlay::open("Invite an administrator", move || {
        let email = Bind::new(String::new());
        let field = Field::new("Email").required().input("email", "off", email);
        form("Create link", field, move || async move {
            let request = NewInvitation { email: email.peek() };
            let invitation: Invitation = api::post("/invitations".into(), request).await?;
            invitations.reload();
            let advice = "Send this link yourself. It works once, and is not shown again.";
            super::reveal(
                "Invitation link",
                advice,
                api::absolute(&invitation.link.unwrap_or_default()),
            );
            Ok(())
        })
    });
}
