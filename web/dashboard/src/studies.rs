//! The list of studies.

use tacit_protocol::account::Role;
use tacit_protocol::study::{NewStudy, Study, StudySummary};

use crate::ui::*;
use crate::{api, study};

pub fn page() -> AnyView {
    let studies = Remote::<Vec<StudySummary>>::all(|| "/studies".into()).refreshing(15, |_| true);
    let content = studies.view(|all| match all.as_slice() {
        [] => {
            let help = "Create one, or ask a colleague to share theirs with you.";
            block("card", empty(Icon::Eye, "No studies yet", help))
        }
        all => block("tiles", list(all.iter().map(tile))),
    });
    let detail = muted("Those that you own, and those shared with you.");
    let new = button("New study").primary().icon(Icon::Plus).on(create);
    views![heading("Studies", detail, new), content]
}

fn tile(study: &StudySummary) -> AnyView {
    let counts = study.sessions;
    let figures = facts(vec![
        ("Finished", counts.finished.to_string()),
        ("Running", counts.running.to_string()),
        ("Abandoned", counts.abandoned.to_string()),
    ]);
    let shared = if study.role == Role::Viewer { " · view only" } else { "" };
    view! {
        <a class="card tile" href=format!("/studies/{}", study.id)>
            <header>
                <div>
                    <h2>{study.name.clone()}</h2>
                    <p>{format!("Created {}{shared}", format::moment(study.created_at))}</p>
                </div>
                {study::state_badge(study.state)}
            </header>
            {figures}
        </a>
    }
    .into_any()
}

fn create() {
    overlay::open("New study", || {
        let (name, go) = (Bind::new(String::new()), address::navigator());
        let field = Field::new("Name").hint("Participants do not see it.").required().text(name);
        form("Create study", field, move || async move {
            let request = NewStudy { name: name.peek(), ..NewStudy::default() };
            let study: Study = api::post("/studies".into(), request).await?;
            go(&format!("/studies/{}/design", study.summary.id));
            Ok(())
        })
    });
}
