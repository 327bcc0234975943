//! Downloads, the methods paragraph, and frozen analyses.

use tacit_protocol::analysis::{
    Analysis, ExportFormat, ExportQuery, MethodsParagraph, NewAnalysis,
};

use super::Lens;
use crate::api;
use crate::ui::*;

pub fn page(lens: Lens) -> AnyView {
    views![lens.tab(|lens| block("halves", views![download(lens), paragraph(lens)])), frozen(lens)]
}

fn download(lens: Lens) -> AnyView {
    let query = Bind::new(ExportQuery::default());
    let formats = choices([
        (ExportFormat::Csv, "CSV"),
        (ExportFormat::Parquet, "Parquet"),
        (ExportFormat::Bids, "BIDS"),
    ]);
    let contents = "Gaze, fixations, answers, quality, and a table for statistics with one row for \
        each participant, trial and area. A data dictionary and the methods paragraph come with them.";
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
        let address = api::url(&api::query(lens.path("/export"), &parameters));
        row(button("Download zip").primary().icon(Icon::Download).downloads(address))
    });
    let format = segmented("Format", formats, query.part(|all| &mut all.format));
    card(
        "Export",
        "Each export is logged.",
        views![prose(contents), format, lens.study.for_owner(personal), link],
    )
}

fn paragraph(lens: Lens) -> AnyView {
    let text = Remote::<MethodsParagraph>::at(move || lens.path("/methods-paragraph"));
    let copy = live(move || {
        text.get().map_or_else(nothing, |paragraph| copy_button("Copy", paragraph.text.clone()))
    });
    let about = "For a paper, filled from this data's own figures.";
    card_with("Methods paragraph", about, copy, text.view(|paragraph| prose(&paragraph.text)))
}

fn frozen(lens: Lens) -> AnyView {
    let content = lens.analyses.view(move |all| match all.as_slice() {
        [] => empty(Icon::Lock, "Nothing is frozen", "Freeze the data that a paper reports."),
        all => {
            let columns = Column::many(&["Name", "Frozen", "Method"], &["Sessions", ""]);
            table(&columns, all.iter().map(|analysis| line(lens, analysis)))
        }
    });
    let freeze = lens
        .study
        .for_owner(|| button("Freeze an analysis").icon(Icon::Lock).on(move || freeze(lens)));
    let about = "Sessions, calibration versions, exclusions, areas and settings as they were at one \
        moment. Its views and exports stay the same while recruitment goes on.";
    card_with("Frozen analyses", about, freeze, content)
}

fn line(lens: Lens, analysis: &Analysis) -> Vec<AnyView> {
    let (id, title) = (analysis.id, format!("Delete “{}”?", analysis.name));
    let delete = move || {
        let consequence = "The sessions stay, but its exports cannot be made again.";
        overlay::confirm(title.clone(), consequence, "Delete", move || async move {
            api::delete(format!("/analyses/{id}")).await?;
            lens.analysis.update(|chosen| *chosen = chosen.filter(|chosen| *chosen != id));
            lens.analyses.reload();
            Ok(())
        });
    };
    let amended = analysis
        .amended
        .then(|| badge(Tone::Warning, format!("Amended: {} erased", analysis.erased)));
    let actions = views![
        button("Use")
            .disabled(move || lens.analysis.get() == Some(id))
            .on(move || lens.analysis.set(Some(id))),
        lens.study.for_owner(|| icon_button(Icon::Trash, "Delete analysis").on(delete)),
    ];
    cells![
        row(views![view! { <span class="label">{analysis.name.clone()}</span> }, amended]),
        format::moment(analysis.created_at),
        analysis.method.name(),
        analysis.sessions.to_string(),
        row(actions),
    ]
}

fn freeze(lens: Lens) {
    overlay::open("Freeze an analysis", move || {
        let name = Bind::new(String::new());
        let field =
            Field::new("Name").hint("It holds every condition, as the study is now.").required();
        form("Freeze", field.text(name), move || async move {
            api::post::<Analysis>(lens.study.path("/analyses"), NewAnalysis { name: name.peek() })
                .await?;
            lens.analyses.reload();
            overlay::close();
            Ok(())
        })
    });
}
