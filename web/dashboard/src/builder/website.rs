//! The editor of a website step, and its three sources.

use std::time::Duration;

use tacit_protocol::site_message::SiteMessage;
use tacit_protocol::stimulus::{SiteAddress, SiteCheck, Stimulus, StimulusKind};
use tacit_protocol::study::SiteSource::{self, Hosted, Live};
use tacit_protocol::study::StepKind::{self, Website};
use uuid::Uuid;

use super::{beside, files, seconds};
use crate::api;
use crate::study::OpenStudy;
use crate::ui::*;

/// What a live site's owner adds to each page.
const SCRIPT: &str = "/app/site/observer.js";
/// How long a live site has to load and answer.
const PATIENCE: Duration = Duration::from_secs(15);

pub fn editor(study: OpenStudy, kind: Bind<StepKind>) -> Option<AnyView> {
    let source = variant!(kind, Website { source })?;
    let is_live = source.map(
        |source| matches!(source, Live { .. }),
        |source, live| match (live, &source) {
            (true, Hosted { .. }) => *source = Live { url: String::new() },
            (false, Live { .. }) => *source = Hosted { stimulus: Uuid::nil() },
            _ => {}
        },
    );
    let sorts = choices([(false, "Uploaded or imported"), (true, "Live site")]);
    Some(views![
        segmented("Source", sorts, is_live),
        keyed(move || is_live.get(), move |_| source_editor(study, source).into_any()),
        Field::new("Task")
            .hint("What participants are asked to do on the site.")
            .paragraphs(2, variant!(kind, Website { task })?),
        beside(views![
            Field::new("Time limit in seconds")
                .number(1.0..=3_600.0, seconds(variant!(kind, Website { time_limit_ms })?)),
            Field::new("Page width in pixels")
                .placeholder("The window's own")
                .hint("A fixed width gives everyone the same layout.")
                .optional_count(320..=3_840, variant!(kind, Website { page_width })?),
        ]),
    ])
}

fn source_editor(study: OpenStudy, source: Bind<SiteSource>) -> Option<AnyView> {
    Some(match source.peek() {
        Hosted { .. } => {
            files::picker(study, StimulusKind::Site, variant!(source, Hosted { stimulus })?)
        }
        Live { .. } => live_site(study, variant!(source, Live { url })?),
    })
}

pub fn import(study: OpenStudy, done: impl Fn(Stimulus) + Copy + Send + Sync + 'static) {
    overlay::open("Import a site", move || {
        let url = Bind::new(String::new());
        let field = Field::new("Address")
            .placeholder("https://shop.example/")
            .hint("Tacit keeps a frozen copy, so that everyone sees the same.")
            .required()
            .input("url", "url", url);
        form("Import", field, move || async move {
            done(api::post(study.path("/site-imports"), SiteAddress { url: url.peek() }).await?);
            overlay::close();
            Ok(())
        })
    });
}

fn live_site(study: OpenStudy, url: Bind<String>) -> AnyView {
    let (task, checked) = (Task::new(), Bind::new(None::<(String, SiteCheck)>));
    let check =
        button("Check the site").disabled(move || task.busy() || url.with(String::is_empty));
    let check = check.on(move || {
        checked.set(None);
        task.run(async move {
            let url = url.peek();
            let report = api::post(study.path("/site-checks"), SiteAddress { url: url.clone() });
            checked.set(Some((url, report.await?)));
            Ok(())
        });
    });
    let current = move || checked.get().filter(|(address, _)| *address == url.get());
    let snippet = format!("<script src=\"{}\"></script>", api::absolute(SCRIPT));
    views![
        Field::new("Address").placeholder("https://shop.example/").input("url", "url", url),
        prose("The site's owner adds this line to every page, and lets this server frame them."),
        copyable("Script for the site", snippet),
        prose(
            "Preview the study and browse the site before you open it. Only the words and addresses that a preview has seen are recorded of participants."
        ),
        row(views![check, when(move || task.busy(), || muted("Checking…"))]),
        task.error(),
        keyed(current, |checked| checked.map_or_else(nothing, |(url, check)| report(url, check))),
    ]
}

/// The server's findings, and a trial in this browser, which has the last word: a script can be
/// added by another script, and a browser can refuse what a server does not.
fn report(url: String, check: SiteCheck) -> AnyView {
    let problems = move || list(check.problems.iter().map(|problem| notice(Tone::Bad, problem)));
    if !check.can_be_framed {
        return problems();
    }
    // Framed with its own origin, a page of this server would act as the administrator.
    let origin = web_sys::Url::new(&url).map(|url| url.origin());
    if origin.is_err() || origin.ok() == window().location().origin().ok() {
        return notice(Tone::Bad, "A live site must be on another server than Tacit.");
    }
    let (frame, answered, overdue) = (NodeRef::new(), Bind::new(false), Bind::new(false));
    listen_to_site(frame, move |message| {
        if matches!(message, SiteMessage::Page { .. }) {
            answered.set(true);
        }
    });
    set_timeout(move || overdue.set(true), PATIENCE);
    let verdict = live(move || match (answered.get(), check.has_script, overdue.get()) {
        (true, ..) => notice(Tone::Good, "The site can be framed, and its script answers."),
        (_, false, _) => problems(),
        (_, _, false) => notice(Tone::Neutral, "Waiting for the script to answer…"),
        _ => notice(
            Tone::Bad,
            "The page has the script, but it does not answer. The site's content security policy may block it.",
        ),
    });
    view! {
        {verdict}
        <iframe class="site-check" node_ref=frame sandbox="allow-scripts allow-forms allow-same-origin" src=url title="The live site"></iframe>
    }
    .into_any()
}

/// What will not work in the sites that the saved design shows.
pub fn site_warnings(study: OpenStudy) -> AnyView {
    let shown = study.get();
    let sites = shown.design.steps.iter().filter_map(|step| study.stimulus(step.stimulus()?));
    list(sites.map(|site| files::warnings(&site)))
}
