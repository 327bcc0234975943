//! A study's sessions as the results know them: now, or as they were frozen.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use sqlx::PgPool;
use sqlx::types::Json;
use tacit_gaze::Method;
use tacit_gaze::measures::Area;
use tacit_pipeline::{Entry, QualityMeasures};
use tacit_protocol::analysis::{ExclusionRules, MethodError, Scope, SessionQuality};
use tacit_protocol::study::Design;
use uuid::Uuid;

use crate::db::sql;
use crate::studies::{self, StoredStudy};
use crate::{App, Error, Result};

/// All but the sessions.
#[derive(Clone, Serialize, Deserialize)]
pub struct Settings {
    pub study_name: String,
    /// Of the program.
    pub version: String,
    pub method: Method,
    pub rules: ExclusionRules,
    pub design: Design,
    /// A frozen analysis's areas, by surface.
    pub areas: Option<BTreeMap<String, Vec<Area>>>,
}

pub struct AnalysisSet {
    pub study: Uuid,
    pub analysis: Option<Uuid>,
    /// No other roster has it, so it can name what is worked out from this one.
    pub stamp: Uuid,
    pub settings: Settings,
    revision: u32,
    /// In order of starting, each with its mark from `session_marks`.
    marked: Vec<(i64, Arc<Entry>)>,
}

#[derive(Deserialize)]
struct Row {
    mark: i64,
    quality: SessionQuality,
    fits: Option<Vec<Fit>>,
}

#[derive(Deserialize)]
pub struct Fit {
    id: Uuid,
    pub method: Method,
    version: u32,
    figures: QualityMeasures,
}

impl Settings {
    /// A session under the latest of its fits by each method.
    pub fn entry(&self, quality: SessionQuality, fits: Vec<Fit>) -> Entry {
        let (mut quality, mut figures) = (SessionQuality { methods: Vec::new(), ..quality }, None);
        for fit in fits {
            let (ready, measured_error_deg) =
                (fit.figures.failure.is_none(), fit.figures.measured_error_deg);
            quality.methods.push(MethodError { method: fit.method, ready, measured_error_deg });
            if fit.method == self.method {
                (quality.calibration_id, quality.calibration_version) =
                    (Some(fit.id), Some(fit.version));
                figures = Some(fit.figures);
            }
        }
        Entry::judge(quality, figures, &self.rules)
    }
}

pub async fn rules(db: &PgPool, study: Uuid) -> Result<ExclusionRules> {
    let rules = sql("select rules from exclusion_rules where study_id = $1").bind(study);
    Ok(rules.values::<Json<ExclusionRules>>(db).await?.pop().unwrap_or_default().0)
}

impl AnalysisSet {
    pub async fn of(app: &App, study: &StoredStudy, scope: &Scope) -> Result<Arc<Self>> {
        let renew = |held: Option<Arc<Self>>| async {
            match held {
                Some(held) if held.holds(&app.db, study).await? => Ok(held),
                Some(held) if scope.analysis.is_none() => {
                    current(&app.db, study, Some(&held)).await.map(Arc::new)
                }
                _ => Self::load(&app.db, study, scope.analysis).await.map(Arc::new),
            }
        };
        app.caches.studies.renew((study.id, scope.analysis, study.settings.method), renew).await
    }

    pub async fn load(db: &PgPool, study: &StoredStudy, analysis: Option<Uuid>) -> Result<Self> {
        match analysis {
            Some(analysis) => frozen(db, study, analysis).await,
            None => current(db, study, None).await,
        }
    }

    fn new(
        study: &StoredStudy,
        analysis: Option<Uuid>,
        settings: Settings,
        mut marked: Vec<(i64, Arc<Entry>)>,
    ) -> Self {
        marked.sort_by_key(|(_, entry)| (entry.quality.started_at, entry.quality.session_id));
        let (study, revision) = (study.id, study.revision);
        Self { study, analysis, stamp: Uuid::new_v4(), settings, revision, marked }
    }

    /// Whether nothing has changed since it was read.
    async fn holds(&self, db: &PgPool, study: &StoredStudy) -> Result<bool> {
        let held = self.marked.iter().fold(0, |all, (mark, _)| all ^ mark);
        if let Some(analysis) = self.analysis {
            // Only an erasure changes it, and that removes or changes a mark.
            let now = sql("select coalesce(bit_xor(mark), 0) from analyses a
                    left join analysis_sessions on analysis_id = a.id
                    left join session_marks m on m.id = session_id
                 where a.id = $1 group by a.id");
            return Ok(now.bind(analysis).values::<i64>(db).await? == [held]);
        }
        let now = "select coalesce(bit_xor(mark), 0), (select rules from exclusion_rules where study_id = $1)
             from session_marks where study_id = $1";
        let (marks, rules): (i64, Option<Json<ExclusionRules>>) =
            sqlx::query_as(now).bind(study.id).fetch_one(db).await?;
        Ok(marks == held
            && rules.unwrap_or_default().0 == self.settings.rules
            && (study.revision, &study.name) == (self.revision, &self.settings.study_name))
    }

    pub fn entries(&self) -> impl ExactSizeIterator<Item = &Entry> {
        self.marked.iter().map(|(_, entry)| &**entry)
    }

    pub fn calibrations(&self) -> impl Iterator<Item = Uuid> {
        self.entries().filter_map(|entry| entry.quality.calibration_id)
    }

    /// Whether excluded or not.
    pub fn within(&self, scope: &Scope) -> Vec<&Entry> {
        let wanted = |Entry { quality, .. }: &&Entry| {
            scope.session.is_none_or(|session| session == quality.session_id)
                && (scope.condition.is_none() || scope.condition == quality.condition)
        };
        self.entries().filter(wanted).collect()
    }

    /// The sessions whose gaze a view shows, each under its calibration.
    pub fn shown(&self, scope: &Scope) -> Vec<(Uuid, &SessionQuality)> {
        let rows = self.within(scope).into_iter().map(|entry| &entry.quality);
        let shown = rows.filter(|row| row.exclusion.is_none() || scope.session.is_some());
        shown.filter_map(|row| Some((row.calibration_id?, row))).collect()
    }

    pub fn methods_paragraph(&self, scope: &Scope) -> String {
        let Settings { version, method, rules, .. } = &self.settings;
        tacit_pipeline::methods_paragraph(version, *method, rules, &self.within(scope))
    }
}

async fn frozen(db: &PgPool, study: &StoredStudy, analysis: Uuid) -> Result<AnalysisSet> {
    let settings = sql("select settings from analyses where id = $1 and study_id = $2");
    let settings: Option<Json<Settings>> =
        settings.bind(analysis).bind(study.id).values(db).await?.pop();
    let settings = settings.ok_or_else(|| Error::not_found("analysis"))?.0;
    let entries = "select mark, entry from analysis_sessions join session_marks on id = session_id
         where analysis_id = $1";
    let entries: Vec<(i64, Json<Arc<Entry>>)> =
        sqlx::query_as(entries).bind(analysis).fetch_all(db).await?;
    let marked = entries.into_iter().map(|(mark, entry)| (mark, entry.0)).collect();
    Ok(AnalysisSet::new(study, Some(analysis), settings, marked))
}

/// Reads only the sessions that have changed since `earlier`, which is of the same method.
async fn current(
    db: &PgPool,
    study: &StoredStudy,
    earlier: Option<&AnalysisSet>,
) -> Result<AnalysisSet> {
    let settings = Settings {
        study_name: study.name.clone(),
        version: env!("CARGO_PKG_VERSION").to_owned(),
        method: study.settings.method,
        rules: rules(db, study.id).await?,
        design: studies::design(db, study.id, study.revision).await?,
        areas: None,
    };
    let marks = "select coalesce(array_agg(id), '{}'), coalesce(array_agg(mark), '{}')
         from session_marks where study_id = $1";
    let (ids, marks): (Vec<Uuid>, Vec<i64>) =
        sqlx::query_as(marks).bind(study.id).fetch_one(db).await?;
    let mut unread: HashSet<i64> = marks.iter().copied().collect();
    let held = earlier.iter().flat_map(|earlier| &earlier.marked);
    let mut marked: Vec<_> = held.filter(|(mark, _)| unread.remove(mark)).cloned().collect();
    if earlier.is_some_and(|earlier| earlier.settings.rules != settings.rules) {
        for (_, entry) in &mut marked {
            let Entry { quality, figures } = Entry::clone(entry);
            *entry = Arc::new(Entry::judge(quality, figures, &settings.rules));
        }
    }
    let changed = ids.into_iter().zip(marks).filter(|(_, mark)| unread.contains(mark));
    let changed: Vec<Uuid> = changed.map(|(id, _)| id).collect();
    if !changed.is_empty() {
        marked.extend(read(db, &changed, &settings).await?);
    }
    Ok(AnalysisSet::new(study, None, settings, marked))
}

async fn read(
    db: &PgPool,
    sessions: &[Uuid],
    settings: &Settings,
) -> Result<Vec<(i64, Arc<Entry>)>> {
    let rows = sql("select (select mark from session_marks where id = s.id), json_build_object(
                'session_id', s.id, 'subject_id', subject_id, 'pseudonym', pseudonym,
                'condition', condition, 'state', state, 'outcome', outcome, 'simulated', simulated,
                'started_at', started_at, 'steps', steps, 'last_step', steps[reached],
                'manual', decision, 'reasons', '[]'::json, 'methods', '[]'::json,
                'degrees_estimated', false) as quality,
            (select json_agg(latest) from (
                select distinct on (method) c.id, method, version, figures
                from calibrations c join summaries on calibration_id = c.id
                where c.session_id = s.id and s.state <> 'running'
                order by method, version desc) latest) as fits
         from sessions s join subjects on subjects.id = subject_id
            left join manual_exclusions on session_id = s.id
         where s.id = any($1)");
    let entry = |Row { mark, quality, fits }: Row| {
        (mark, Arc::new(settings.entry(quality, fits.unwrap_or_default())))
    };
    Ok(rows.bind(sessions).all(db).await?.into_iter().map(entry).collect())
}
