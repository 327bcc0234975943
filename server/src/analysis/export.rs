//! Exports, for the API and the command line.

use std::collections::BTreeMap;
use std::io;

use futures::FutureExt;
use sqlx::PgPool;
use sqlx::types::Json as Stored;
use tacit_export::{Sessions, Sink, Study};
use tacit_gaze::Sample;
use tacit_pipeline::{Entry, Scanpath, Track};
use tacit_protocol::analysis::{ExportQuery, Scope};
use tacit_protocol::timeline::{Answer, StepSpan};
use tokio::runtime::Handle;

use super::roster::AnalysisSet;
use super::store::unpack;
use crate::db::{sql, word};
use crate::sessions::Record;
use crate::{Result, audit};

/// An export that is logged and ready to be written.
pub struct Export {
    study: Study,
    query: ExportQuery,
    db: PgPool,
}

impl Export {
    pub async fn new(
        db: &PgPool,
        roster: &AnalysisSet,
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

    fn looks(&self, entry: &Entry) -> io::Result<Vec<(String, Scanpath)>> {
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
