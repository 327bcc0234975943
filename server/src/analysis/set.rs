//! A study's sessions as the results know them: now, or as they were frozen.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use sqlx::PgPool;
use sqlx::types::Json;
use tacit_gaze::Method;
use tacit_gaze::measures::Area;
use tacit_pipeline::results::{Amendment, Entry, Methods};
use tacit_pipeline::tables::Frozen;
use tacit_protocol::analysis::{Analysis, ExclusionRules, Scope, SessionQuality};
use tacit_protocol::study::{Design, Revision};
use uuid::Uuid;

use super::{entries, groups};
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
    pub frozen: Option<Frozen>,
    /// No other set has it, so it can name what is worked out from this one.
    pub stamp: Uuid,
    pub settings: Settings,
    revision: u32,
    /// In order of starting, each with its cache key from `session_marks`.
    keyed: Vec<(i64, Arc<Entry>)>,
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
        let set = app
            .caches
            .studies
            .renew((study.id, scope.analysis, study.settings.method), renew)
            .await?;
        match groups::factor(scope) {
            Some(by) => app.caches.studies.get((set.stamp, by), set.split(&app.db, by)).await,
            None => Ok(set),
        }
    }

    /// The same sessions, each in its group of a factor.
    pub async fn split(&self, db: &PgPool, by: &str) -> Result<Self> {
        let groups =
            groups::values(db, &self.settings.design, &Vec::from_iter(self.entries()), by).await?;
        let relabel = |((mark, entry), group): (&(i64, Arc<Entry>), String)| {
            let mut entry = Entry::clone(entry);
            entry.quality.group = Some(group);
            (*mark, Arc::new(entry))
        };
        let keyed = self.keyed.iter().zip(groups).map(relabel).collect();
        Ok(Self {
            frozen: self.frozen.clone(),
            stamp: Uuid::new_v4(),
            settings: self.settings.clone(),
            keyed,
            ..*self
        })
    }

    pub async fn load(db: &PgPool, study: &StoredStudy, analysis: Option<Uuid>) -> Result<Self> {
        match analysis {
            Some(analysis) => frozen(db, study, analysis).await,
            None => current(db, study, None).await,
        }
    }

    fn new(
        study: &StoredStudy,
        frozen: Option<Frozen>,
        settings: Settings,
        mut keyed: Vec<(i64, Arc<Entry>)>,
    ) -> Self {
        keyed.sort_by_key(|(_, entry)| (entry.quality.started_at, entry.quality.session_id));
        let (study, revision) = (study.id, study.revision);
        Self { study, frozen, stamp: Uuid::new_v4(), settings, revision, keyed }
    }

    /// Whether nothing has changed since it was read.
    async fn holds(&self, db: &PgPool, study: &StoredStudy) -> Result<bool> {
        let held = self.keyed.iter().fold(0, |all, (mark, _)| all ^ mark);
        if let Some(analysis) = self.analysis() {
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
        self.keyed.iter().map(|(_, entry)| &**entry)
    }

    pub fn analysis(&self) -> Option<Uuid> {
        self.frozen.as_ref().map(|frozen| frozen.id)
    }

    /// The ids of its sessions' results.
    pub fn results(&self) -> impl Iterator<Item = Uuid> {
        self.entries().filter_map(|entry| Some(entry.result?.id))
    }

    /// Those that its sessions saw, by revision.
    pub async fn designs(&self, db: &PgPool) -> Result<BTreeMap<u32, Design>> {
        let seen: HashSet<i64> = self.entries().map(|entry| entry.revision.into()).collect();
        let revisions = sql("select * from revisions where study_id = $1 and number = any($2)");
        let revisions: Vec<Revision> =
            revisions.bind(self.study).bind(Vec::from_iter(seen)).all(db).await?;
        Ok(revisions.into_iter().map(|revision| (revision.number, revision.design)).collect())
    }

    /// Whether excluded or not.
    pub fn within(&self, scope: &Scope) -> Vec<&Entry> {
        let wanted = |Entry { quality, .. }: &&Entry| {
            scope.session.is_none_or(|session| session == quality.session_id)
                && (scope.condition.is_none() || scope.condition == quality.condition)
                && (scope.group.is_none() || scope.group == *quality.group())
        };
        self.entries().filter(wanted).collect()
    }

    /// The sessions whose gaze a view shows.
    pub fn shown_entries(&self, scope: &Scope) -> impl Iterator<Item = &Entry> + use<'_> {
        let is_named = scope.session.is_some();
        self.within(scope)
            .into_iter()
            .filter(move |entry| entry.quality.exclusion.is_none() || is_named)
    }

    /// Those that have a result, each under its id.
    pub fn shown(&self, scope: &Scope) -> Vec<(Uuid, &SessionQuality)> {
        self.shown_entries(scope)
            .filter_map(|entry| Some((entry.result?.id, &entry.quality)))
            .collect()
    }

    pub fn methods_paragraph(&self, scope: &Scope) -> String {
        let Settings { version, rules, design, .. } = &self.settings;
        let (entries, condition) = (&self.within(scope), scope.condition.as_deref());
        let amendment = self.frozen.as_ref().and_then(|frozen| frozen.amended);
        let group = scope
            .group
            .as_deref()
            .map(|group| (groups::factor(scope).unwrap_or("condition"), group));
        Methods { version, rules, design, entries, condition, group, amendment }.paragraph()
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
    let keyed = entries.into_iter().map(|(mark, entry)| (mark, entry.0)).collect();
    let about = sql(super::frozen::BY_ID).bind(analysis).optional(db).await?;
    let Analysis { id, name, created_at, amended_at, erased, .. } =
        about.ok_or_else(|| Error::not_found("analysis"))?;
    let amended = amended_at.map(|at| Amendment { at, erased_sessions: erased });
    Ok(AnalysisSet::new(
        study,
        Some(Frozen { id, name, frozen_at: created_at, amended }),
        settings,
        keyed,
    ))
}

/// Reads only the sessions that have changed since `earlier`.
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
    let held = earlier.iter().flat_map(|earlier| &earlier.keyed);
    let mut keyed: Vec<_> = held.filter(|(mark, _)| unread.remove(mark)).cloned().collect();
    if earlier.is_some_and(|earlier| earlier.settings.rules != settings.rules) {
        for (_, entry) in &mut keyed {
            *entry = Arc::new(Entry::clone(entry).judged(&settings.rules));
        }
    }
    let changed = ids.into_iter().zip(marks).filter(|(_, mark)| unread.contains(mark));
    let changed: Vec<Uuid> = changed.map(|(id, _)| id).collect();
    if !changed.is_empty() {
        keyed.extend(entries::read(db, &changed, &settings.rules).await?);
    }
    Ok(AnalysisSet::new(study, None, settings, keyed))
}
