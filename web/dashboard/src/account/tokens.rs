//! Bearer tokens for scripts.

use tacit_protocol::account::{NewToken, Scope, Token};
use tacit_protocol::study::StudySummary;

use crate::api;
use crate::ui::*;

type Studies = Remote<Vec<StudySummary>>;

const SCOPES: [(Scope, &str); 2] = [(Scope::Read, "Read"), (Scope::Write, "Read and write")];

pub fn card() -> AnyView {
    let tokens = Remote::<Vec<Token>>::all(|| "/tokens".into());
    let studies = Studies::all(|| "/studies".into());
    let line = move |token: &Token| {
        let scope = SCOPES.iter().find(|(scope, _)| *scope == token.scope).map(|(_, name)| *name);
        let study_id = token.study_id;
        let study = move || match study_id {
            Some(id) => Some(studies.get()?.iter().find(|study| study.id == id)?.name.clone()),
            None => Some("All".to_owned()),
        };
        let (what, path) = (format!("“{}”", token.name), format!("/tokens/{}", token.id));
        let consequence = "Scripts that use this token lose their access at once.";
        let revoke = super::revoke(what, consequence, path, move || tokens.reload());
        cells![token.name.clone(), scope, study, format::moment(token.created_at), revoke]
    };
    let content = tokens.view(move |all| match all.as_slice() {
        [] => empty(Icon::Lock, "No tokens", "A token lets R, Python or curl act in your name."),
        all => {
            let columns = Column::many(&["Name", "Access", "Studies", "Created"], &[""]);
            table(&columns, all.iter().map(line))
        }
    });
    let actions = views![
        button("API reference").opens("/api/docs".into()),
        button("New token").primary().icon(Icon::Plus).on(move || create(tokens, studies)),
    ];
    card_with("API tokens", "Send one as “Authorization: Bearer TOKEN”.", actions, content)
}

fn create(tokens: Remote<Vec<Token>>, studies: Studies) {
    overlay::open("New token", move || {
        let token = Bind::new(NewToken { name: String::new(), scope: Scope::Read, study_id: None });
        let mut reach = choices([(None, "All my studies")]);
        let studies = studies.peek().unwrap_or_default();
        reach.extend(studies.iter().map(|study| (Some(study.id), study.name.clone())));
        let fields = views![
            Field::new("Name").required().text(token.part(|token| &mut token.name)),
            Field::new("Access").select(choices(SCOPES), token.part(|token| &mut token.scope)),
            Field::new("Studies").select(reach, token.part(|token| &mut token.study_id)),
        ];
        form("Create token", fields, move || async move {
            let created: Token = api::post("/tokens".into(), token.peek()).await?;
            tokens.reload();
            let advice = "Copy it now. Only its hash is kept, so it cannot be shown again.";
            super::reveal("Your token", advice, created.secret.unwrap_or_default());
            Ok(())
        })
    });
}
