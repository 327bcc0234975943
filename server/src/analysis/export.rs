//! Exports, for the API and the command line.

use std::collections::BTreeMap;
use std::io;

use futures::FutureExt;
use sqlx::PgPool;
use sqlx::types::Json as Stored;
use tacit_export::Sink;
use tacit_gaze::Sample;
use tacit_pipeline::Track;
use tacit_pipeline::experiment::RowLooks;
use tacit_pipeline::results::Entry;
use tacit_pipeline::tables::{Sessions, StoredTrial, Study};
use tacit_protocol::analysis::{Alignment, ExportQuery, Scope, TrialExclusion};
use tacit_protocol::session::SessionState;
use tacit_protocol::timeline::{Answer, StepSpan, Timeline};
use tokio::runtime::Handle;

use super::groups;
use super::set::AnalysisSet;
use super::store::{looks, unpack};
use crate::db::{sql, word};
use crate::{Error, Result, audit, sessions, stimuli};

/// An export that is logged and ready to be written.
pub struct Export {
    study: Study,
    query: ExportQuery,
    db: PgPool,
}

impl Export {
    pub async fn new(
        db: &PgPool,
        set: &AnalysisSet,
        scope: &Scope,
        query: ExportQuery,
        alignment: Alignment,
        actor: &str,
    ) -> Result<Self> {
        let surfaces = set.surfaces(db, None).await?.into_iter();
        let uploads = stimuli::of_study(db, set.study).await?.into_iter();
        let study = Study {
            name: set.settings.study_name.clone(),
            version: set.settings.version.clone(),
            method: set.settings.method,
            rules: set.settings.rules.clone(),
            methods_paragraph: set.methods_paragraph(scope),
            frozen: set.frozen.clone(),
            condition: scope.condition.clone(),
            by: groups::factor(scope).map(str::to_owned),
            group: scope.group.clone(),
            alignment,
            entries: set.within(scope).into_iter().cloned().collect(),
            designs: set.designs(db).await?,
            file_names: uploads.map(|(id, upload)| (id, upload.stimulus.name)).collect(),
            surfaces: surfaces.map(|stored| (stored.surface, stored.areas)).collect(),
        };
        let steps =
            study.designs.values().chain([&set.settings.design]).flat_map(|design| &design.steps);
        Error::check(study.alignment.faults(steps.filter_map(|step| step.trials())))?;
        let detail = [
            word(query.format),
            Some(format!("{} sessions", study.entries.len())),
            scope.analysis.map(|analysis| format!("analysis {analysis}")),
            study.by.as_ref().map(|by| format!("by {by}")),
            query.recruitment_ids.then(|| "with recruitment ids".to_owned()),
            query.features.then(|| "with eye features".to_owned()),
        ];
        let detail = detail.into_iter().flatten().collect::<Vec<_>>().join(", ");
        audit::record(db, actor, "export", set.study, &detail).await?;
        Ok(Self { study, query, db: db.clone() })
    }

    /// Names the study, and the frozen analysis and the condition if there are any.
    pub fn name(&self) -> String {
        let Study { name, frozen, condition, group, .. } = &self.study;
        let amended =
            frozen.as_ref().and_then(|frozen| frozen.amended).map(|_| "amended".to_owned());
        let frozen = frozen.as_ref().map(|frozen| frozen.name.clone());
        let parts = [
            Some(name.clone()),
            frozen,
            amended,
            condition.clone(),
            group.clone(),
            word(self.query.format),
        ];
        let plain = |part: String| {
            part.chars()
                .map(|letter| if letter.is_alphanumeric() { letter } else { '-' })
                .take(60)
                .collect()
        };
        parts.into_iter().flatten().map(plain).collect::<Vec<String>>().join("-")
    }

    /// Starts at once, on a thread that may block.
    pub fn write(
        self,
        mut sink: impl Sink + Send + 'static,
    ) -> impl Future<Output = anyhow::Result<()>> {
        let reader = Reader {
            db: self.db,
            runtime: Handle::current(),
            is_frozen: self.study.frozen.is_some(),
        };
        let write = move || tacit_export::export(&self.study, &reader, &self.query, &mut sink);
        tokio::task::spawn_blocking(write).map(|written| Ok(written??))
    }
}

struct Reader {
    db: PgPool,
    runtime: Handle,
    is_frozen: bool,
}

impl Reader {
    fn wait<T>(&self, read: impl Future<Output = Result<T>>) -> io::Result<T> {
        self.runtime.block_on(read).map_err(io::Error::other)
    }
}

impl Sessions for Reader {
    fn events(&self, entry: &Entry) -> io::Result<(Vec<StepSpan>, Vec<Answer>)> {
        let Some(calibration) = entry.quality.calibration_id else {
            // What a session went on to do after the freezing is no part of a frozen analysis.
            if self.is_frozen && entry.quality.state != SessionState::Finished {
                return Ok(Default::default());
            }
            return self.timeline(entry).map(|timeline| (timeline.steps, timeline.answers));
        };
        let events = sql(
            "select jsonb_build_array(steps, answers) from summaries where calibration_id = $1",
        );
        let mut events: Vec<Stored<_>> = self.wait(events.bind(calibration).values(&self.db))?;
        Ok(events.pop().unwrap_or_default().0)
    }

    fn timeline(&self, entry: &Entry) -> io::Result<Timeline> {
        Ok(self.wait(sessions::record(&self.db, entry.quality.session_id))?.timeline)
    }

    fn trials(&self, entry: &Entry) -> io::Result<Vec<StoredTrial>> {
        self.wait(async {
            let rows = "select surface_id, exclusion, quality, scanpath from trials where result_id = $1 order by 1";
            let rows = sqlx::query_as(rows).bind(entry.result.map(|result| result.id));
            let trial = |(surface, exclusion, quality, scanpath): (_, Option<Stored<TrialExclusion>>, Stored<_>, Vec<u8>)| {
                Ok(StoredTrial::new(surface, exclusion.map(|why| why.0), &quality.0, unpack(&scanpath)?))
            };
            rows.fetch_all(&self.db).await?.into_iter().map(trial).collect()
        })
    }

    fn rows(&self, entry: &Entry) -> io::Result<Vec<RowLooks>> {
        let mut found =
            self.wait(looks(&self.db, entry.result.map(|result| result.id).as_slice()))?;
        Ok(found.pop().unwrap_or_default().1)
    }

    fn tracks(&self, entry: &Entry) -> io::Result<Vec<(Option<String>, Track)>> {
        self.wait(async {
            let rows = "select surface_id, track from trials where result_id = $1
                 union all select null, rest from results where id = $1 order by 1";
            let rows =
                sqlx::query_as::<_, (_, Vec<u8>)>(rows).bind(entry.result.map(|result| result.id));
            let rows = rows.fetch_all(&self.db).await?.into_iter();
            rows.map(|(surface, track)| Ok((surface, unpack(&track)?))).collect()
        })
    }

    fn samples(&self, entry: &Entry) -> io::Result<Vec<Sample>> {
        Ok(self.wait(sessions::record(&self.db, entry.quality.session_id))?.samples)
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
