//! Downloads, the methods paragraph, and frozen analyses.

use tacit_protocol::analysis::{
    Analysis, ExportFormat, ExportQuery, MethodsParagraph, NewAnalysis,
};
use tacit_protocol::study::Step;
use tacit_protocol::trials::{Trials, distinct};

use super::experiment::Window;
use crate::api;
use crate::study::Filter;
use crate::ui::*;

pub fn page(filter: Filter) -> AnyView {
    views![
        filter.view(|filter| block("halves", views![download(filter), paragraph(filter)])),
        frozen(filter)
    ]
}

fn download(filter: Filter) -> AnyView {
    let (query, window) =
        (Bind::new(ExportQuery::default()), Window::in_address(filter.study.address));
    let events = distinct(
        filter
            .study
            .get()
            .design
            .steps
            .iter()
            .filter_map(Step::trials)
            .flat_map(Trials::event_names),
    );
    let alignment = (!events.is_empty()).then(|| folded("Time course", window.controls(events)));
    let formats = choices([
        (ExportFormat::Csv, "CSV"),
        (ExportFormat::Parquet, "Parquet"),
        (ExportFormat::Bids, "BIDS"),
    ]);
    let contents = "Gaze, fixations, answers, quality, and a table for statistics with one row for \
        each participant, trial and area of interest (AOI). A data dictionary and the methods \
        paragraph come with them.";
    let personal = || {
        views![
            Field::new("Add recruitment ids")
                .hint("They link the data to people. Without them there are only pseudonyms.")
                .check(query.part(|all| &mut all.recruitment_ids)),
            Field::new("Add raw eye features")
                .hint("Large, and personal data: they hold tiny images of the eyes.")
                .check(query.part(|all| &mut all.features)),
        ]
    };
    let link = live(move || {
        let ExportQuery { format, recruitment_ids, features } = query.get();
        let flag = |wanted: bool| wanted.then(|| wanted.to_string());
        let parameters = [
            ("format", Some(format::name(format))),
            ("recruitment_ids", flag(recruitment_ids)),
            ("features", flag(features)),
        ];
        let address = api::url(&api::query(window.query(filter.path("/export")), &parameters));
        row(button("Download zip").primary().icon(Icon::Download).downloads(address))
    });
    let format = segmented("Format", formats, query.part(|all| &mut all.format));
    card(
        "Export",
        "Each export is logged.",
        views![prose(contents), format, alignment, filter.study.for_owner(personal), link],
    )
}

fn paragraph(filter: Filter) -> AnyView {
    let text = Remote::<MethodsParagraph>::at(move || filter.path("/methods-paragraph"));
    let copy = live(move || {
        text.get().map_or_else(nothing, |paragraph| copy_button("Copy", paragraph.text.clone()))
    });
    let about = "For a paper, filled from this data's own figures.";
    card_with("Methods paragraph", about, copy, text.view(|paragraph| prose(&paragraph.text)))
}

fn frozen(filter: Filter) -> AnyView {
    let content = filter.analyses.view(move |all| match all.as_slice() {
        [] => empty(Icon::Lock, "Nothing is frozen", "Freeze the data that a paper reports."),
        all => {
            let columns = Column::many(&["Name", "Frozen", "Method"], &["Sessions", ""]);
            table(&columns, all.iter().map(|analysis| line(filter, analysis)))
        }
    });
    let freeze = filter
        .study
        .for_owner(|| button("Freeze an analysis").icon(Icon::Lock).on(move || freeze(filter)));
    let about = "Sessions, calibration versions, exclusions, areas and settings as they were at one \
        moment. Its views and exports stay the same while recruitment goes on.";
    card_with("Frozen analyses", about, freeze, content)
}

fn line(filter: Filter, analysis: &Analysis) -> Vec<AnyView> {
    let (id, title) = (analysis.id, format!("Delete “{}”?", analysis.name));
    let is_chosen = move || filter.analysis.get() == Some(id.to_string());
    let delete = move || {
        let consequence = "The sessions stay, but its exports cannot be made again.";
        overlay::confirm(title.clone(), consequence, "Delete", move || async move {
            api::delete(format!("/analyses/{id}")).await?;
            filter
                .analysis
                .update(|chosen| drop(chosen.take_if(|chosen| *chosen == id.to_string())));
            filter.analyses.reload();
            Ok(())
        });
    };
    let amended = analysis.amended.then(|| {
        let erased = badge(Tone::Warning, format!("Amended: {} erased", analysis.erased));
        views![erased, analysis.amended_at.map(|at| muted(format::moment(at)))]
    });
    let actions = views![
        button("Use").disabled(is_chosen).on(move || filter.analysis.set(Some(id.to_string()))),
        filter.study.for_owner(|| icon_button(Icon::Trash, "Delete analysis").on(delete)),
    ];
    cells![
        row(views![view! { <span class="label">{analysis.name.clone()}</span> }, amended]),
        format::moment(analysis.created_at),
        analysis.method.name(),
        analysis.sessions.to_string(),
        row(actions),
    ]
}

fn freeze(filter: Filter) {
    overlay::open("Freeze an analysis", move || {
        let name = Bind::new(String::new());
        let field =
            Field::new("Name").hint("It holds every condition, as the study is now.").required();
        form("Freeze", field.text(name), move || async move {
            api::post::<Analysis>(
                filter.study.path("/analyses"),
                NewAnalysis { name: name.peek() },
            )
            .await?;
            filter.analyses.reload();
            overlay::close();
            Ok(())
        })
    });
}
