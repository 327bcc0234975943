//! Exports, for the API and the command line.

use std::collections::BTreeMap;
use std::io::{self, BufWriter};

use axum::Json;
use axum::body::Body;
use axum::extract::{Query, State};
use axum::http::header;
use axum::response::IntoResponse;
use futures::{FutureExt, StreamExt};
use sqlx::PgPool;
use sqlx::types::Json as Stored;
use tacit_analysis::{Entry, Looks, Track};
use tacit_export::{Sessions, Sink, Study, Zip};
use tacit_gaze::Sample;
use tacit_protocol::account::Role;
use tacit_protocol::analysis::{ExportQuery, MethodsParagraph, Scope};
use tacit_protocol::timeline::{Answer, StepSpan};
use tokio::runtime::Handle;
use tokio_util::io::{ReaderStream, SyncIoBridge};
use utoipa_axum::routes;

use super::roster::Roster;
use super::store::unpack;
use crate::access::Viewer;
use crate::db::{sql, word};
use crate::http::Routes;
use crate::sessions::Record;
use crate::{App, Error, Result, audit};

const CHUNK_BYTES: usize = 64 * 1024;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(export_study)).routes(routes!(get_methods_paragraph))
}

/// An export that is logged and ready to be written.
pub struct Export {
    study: Study,
    query: ExportQuery,
    db: PgPool,
}

impl Export {
    pub async fn new(
        db: &PgPool,
        roster: &Roster,
        scope: &Scope,
        query: ExportQuery,
        actor: &str,
    ) -> Result<Self> {
        let surfaces = roster.surfaces(db, None).await?.into_iter();
        let study = Study {
            name: roster.settings.study_name.clone(),
            version: roster.settings.version.clone(),
            method: roster.settings.method,
            methods_paragraph: roster.methods_paragraph(scope),
            entries: roster.within(scope).into_iter().cloned().collect(),
            surfaces: surfaces.map(|surface| (surface.stage, surface.areas)).collect(),
        };
        let detail = [
            word(query.format),
            Some(format!("{} sessions", study.entries.len())),
            scope.analysis.map(|analysis| format!("analysis {analysis}")),
            query.recruitment_ids.then(|| "with recruitment ids".to_owned()),
            query.features.then(|| "with eye features".to_owned()),
        ];
        let detail = detail.into_iter().flatten().collect::<Vec<_>>().join(", ");
        audit::record(db, actor, "export", roster.study, &detail).await?;
        Ok(Self { study, query, db: db.clone() })
    }

    /// Starts at once, on a thread that may block.
    pub fn write(
        self,
        mut sink: impl Sink + Send + 'static,
    ) -> impl Future<Output = anyhow::Result<()>> {
        let reader = Reader { db: self.db, runtime: Handle::current() };
        let write = move || tacit_export::export(&self.study, &reader, &self.query, &mut sink);
        tokio::task::spawn_blocking(write).map(|written| Ok(written??))
    }
}

/// Export a study's tables as a zip archive
///
/// It holds a data dictionary and a methods paragraph too. The export is logged.
#[utoipa::path(get, path = "/studies/{id}/export", params(ExportQuery, Scope), responses((status = 200, content_type = "application/zip", body = String)))]
async fn export_study(
    State(app): State<App>,
    access: Viewer,
    Query(query): Query<ExportQuery>,
    Query(scope): Query<Scope>,
) -> Result<impl IntoResponse> {
    if (query.recruitment_ids || query.features) && access.role != Role::Owner {
        return Err(Error::forbidden("Only an owner can export recruitment ids or eye features."));
    }
    let roster = Roster::of(&app, &access.study, &scope).await?;
    let name = access.study.name.replace(|letter: char| !letter.is_ascii_alphanumeric(), "-");
    let file =
        format!("attachment; filename=\"{name}-{}.zip\"", word(query.format).unwrap_or_default());
    let export = Export::new(&app.db, &roster, &scope, query, access.caller.name()).await?;
    let (writer, reader) = tokio::io::duplex(CHUNK_BYTES);
    let written =
        export.write(Zip::new(BufWriter::with_capacity(CHUNK_BYTES, SyncIoBridge::new(writer))));
    // A failure breaks the response off, so that half an export cannot pass for a whole one.
    let ending = written.into_stream().filter_map(async |written| {
        let error = written.err()?;
        tracing::error!(error = format!("{error:#}"), "export failed");
        Some(Err(io::Error::other(error)))
    });
    let body = Body::from_stream(ReaderStream::with_capacity(reader, CHUNK_BYTES).chain(ending));
    let headers =
        [(header::CONTENT_TYPE, "application/zip"), (header::CONTENT_ENCODING, "identity")];
    Ok((headers, [(header::CONTENT_DISPOSITION, file)], body))
}

/// Get a methods paragraph filled from the study's own figures
#[utoipa::path(get, path = "/studies/{id}/methods-paragraph", params(Scope), responses((status = 200, body = MethodsParagraph)))]
async fn get_methods_paragraph(
    State(app): State<App>,
    access: Viewer,
    Query(scope): Query<Scope>,
) -> Result<Json<MethodsParagraph>> {
    let roster = Roster::of(&app, &access.study, &scope).await?;
    let paragraph = async { Ok(MethodsParagraph { text: roster.methods_paragraph(&scope) }) };
    Ok(Json(MethodsParagraph::clone(
        &*app.caches.small.get((&roster.stamp, &scope), paragraph).await?,
    )))
}

struct Reader {
    db: PgPool,
    runtime: Handle,
}

impl Reader {
    fn wait<T>(&self, read: impl Future<Output = Result<T>>) -> io::Result<T> {
        self.runtime.block_on(read).map_err(io::Error::other)
    }

    /// Rows of a name and a packed value.
    fn packed<K, T>(&self, query: &'static str, entry: &Entry) -> io::Result<Vec<(K, T)>>
    where
        K: crate::db::Value,
        T: serde::de::DeserializeOwned,
    {
        self.wait(async {
            let rows = sqlx::query_as::<_, (K, Vec<u8>)>(query).bind(entry.quality.calibration_id);
            let rows = rows.fetch_all(&self.db).await?.into_iter();
            rows.map(|(name, bytes)| Ok((name, unpack(&bytes)?))).collect()
        })
    }
}

impl Sessions for Reader {
    fn events(&self, entry: &Entry) -> io::Result<(Vec<StepSpan>, Vec<Answer>)> {
        let events = sql(
            "select jsonb_build_array(steps, answers) from summaries where calibration_id = $1",
        );
        let mut events: Vec<Stored<_>> =
            self.wait(events.bind(entry.quality.calibration_id).values(&self.db))?;
        Ok(events.pop().unwrap_or_default().0)
    }

    fn looks(&self, entry: &Entry) -> io::Result<Vec<(String, Looks)>> {
        self.packed(
            "select surface_id, looks from trials where calibration_id = $1 order by 1",
            entry,
        )
    }

    fn tracks(&self, entry: &Entry) -> io::Result<Vec<(Option<String>, Track)>> {
        let tracks = "select surface_id, track from trials where calibration_id = $1
             union all select null, rest from summaries where calibration_id = $1 order by 1";
        self.packed(tracks, entry)
    }

    fn samples(&self, entry: &Entry) -> io::Result<Vec<Sample>> {
        Ok(self.wait(Record::load(&self.db, entry.quality.session_id))?.samples)
    }

    fn recruitment(&self, entry: &Entry) -> io::Result<BTreeMap<String, String>> {
        let ids = sql(
            "select parameters || jsonb_strip_nulls(jsonb_build_object('external_id', external_id))
             from subjects where id = $1",
        );
        let mut ids: Vec<Stored<_>> =
            self.wait(ids.bind(entry.quality.subject_id).values(&self.db))?;
        Ok(ids.pop().unwrap_or_default().0)
    }
}
