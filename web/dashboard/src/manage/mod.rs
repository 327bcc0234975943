//! Who may see a study, what was done with its data, and copying or erasing it.

pub mod jobs;

use tacit_protocol::Paged;
use tacit_protocol::account::{Member, Role, Share};
use tacit_protocol::operations::AuditEntry;
use tacit_protocol::study::Study;

use crate::api;
use crate::builder::Draft;
use crate::study::OpenStudy;
use crate::ui::*;

const ROLES: [(Role, &str); 2] = [
    (Role::Viewer, "Viewer: sees and exports results"),
    (Role::Owner, "Owner: also edits, shares and erases"),
];

pub fn page(study: OpenStudy) -> AnyView {
    let owners = || views![audit(study), block("halves", views![duplicate(study), erase(study)])];
    views![members(study), jobs::card(study), study.for_owner(owners)]
}

fn members(study: OpenStudy) -> AnyView {
    let members = Remote::<Vec<Member>>::all(move || study.path("/members"));
    let line = move |member: &Member| {
        let account = member.account.clone();
        let (name, email) = (account.name.clone(), account.email.clone());
        let remove = move || {
            let (title, id) = (format!("Remove {}?", account.name), account.id);
            overlay::confirm(
                title,
                "They lose all access to this study.",
                "Remove",
                move || async move {
                    api::delete(study.path(&format!("/members/{id}")))
                        .await
                        .map(|()| members.reload())
                },
            );
        };
        let remove = study.for_owner(|| button("Remove").danger().on(remove));
        cells![name, email, badge(Tone::Neutral, format::label(member.role)), remove]
    };
    let content = members.view(move |all| {
        let columns =
            [Column::text("Name"), Column::text("Email"), Column::text("Role"), Column::end("")];
        table(&columns, all.iter().map(line))
    });
    let add =
        study.for_owner(|| button("Share").icon(Icon::People).on(move || share(study, members)));
    card_with("People with access", "Nobody else can see this study.", add, content)
}

fn share(study: OpenStudy, members: Remote<Vec<Member>>) {
    overlay::open("Share this study", move || {
        let share = Bind::new(Share { email: String::new(), role: Role::Viewer });
        let fields = views![
            Field::new("Email")
                .hint("Of an existing account. Sharing again changes the role.")
                .required()
                .input("email", "off", share.part(|share| &mut share.email)),
            Field::new("Role").select(choices(ROLES), share.part(|share| &mut share.role)),
        ];
        form("Share", fields, move || async move {
            api::post::<Member>(study.path("/members"), share.peek()).await?;
            members.reload();
            overlay::close();
            Ok(())
        })
    });
}

fn audit(study: OpenStudy) -> AnyView {
    let pager = Pager::new();
    let entries = Remote::<Paged<AuditEntry>>::at(move || pager.query(study.path("/audit")));
    let line = |entry: &AuditEntry| {
        let AuditEntry { at, actor, action, detail, .. } = entry.clone();
        cells![format::moment(at), actor, action_label(&action), detail]
    };
    let content = entries.view(move |page| match page.total {
        0 => empty(
            Icon::Text,
            "Nothing yet",
            "No data has been exported, erased or worked out again.",
        ),
        _ => {
            let columns = ["When", "Who", "What", "Detail"].map(Column::text);
            views![table(&columns, page.items.iter().map(line)), pager.view(page)]
        }
    });
    let about = "Every export, erasure and reading of recruitment ids, and all that changed \
        earlier results.";
    card("Audit log", about, content)
}

fn action_label(action: &str) -> String {
    match action {
        "recalibrate" => "Recalibration".into(),
        "reanalyse" => "Reanalysis".into(),
        "refit" => "Automatic refit".into(),
        other => format::words(other),
    }
}

fn duplicate(study: OpenStudy) -> AnyView {
    let (task, go) = (Task::new(), address::navigator());
    let copy = button("Duplicate").icon(Icon::Copy).disabled(move || task.busy()).on(move || {
        task.run(async move {
            let copy: Study = api::post(study.path("/duplicate"), ()).await?;
            go(&format!("/studies/{}/design", copy.summary.id));
            Ok(())
        });
    });
    let about = "A new draft with the same design, settings and files, and no sessions.";
    card_with("Duplicate the study", about, copy, task.error())
}

fn erase(study: OpenStudy) -> AnyView {
    let about = "Deletes its design, files, sessions and all that derives from them, for good.";
    let ask = move || {
        let (typed, go) = (Bind::new(String::new()), address::navigator());
        let name = study.get().summary.name.clone();
        let field = Field::new("Name of the study").hint(format!("Type “{name}” to confirm."));
        form("Erase for good", views![notice(Tone::Warning, about), field.text(typed)], move || {
            let confirmed = typed.peek().trim() == name.trim();
            async move {
                if !confirmed {
                    return Err(api::invalid("That is not the study's name."));
                }
                api::delete(study.path("")).await?;
                Draft::forget(study.id);
                go("/");
                overlay::toast("Study erased");
                Ok(())
            }
        })
    };
    let open = button("Erase study").danger().icon(Icon::Trash);
    card_with(
        "Erase the study",
        about,
        open.on(move || overlay::open("Erase this study?", ask)),
        nothing(),
    )
}
