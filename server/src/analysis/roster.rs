//! A study's sessions as the results know them: now, or as they were frozen.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use sqlx::PgPool;
use sqlx::types::Json;
use tacit_analysis::{Entry, Figures};
use tacit_gaze::Method;
use tacit_gaze::measures::Area;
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

pub struct Roster {
    pub study: Uuid,
    /// Changes whenever anything else here does.
    pub stamp: String,
    pub settings: Settings,
    /// In order of starting.
    pub entries: Vec<Entry>,
}

#[derive(Deserialize)]
struct Row {
    quality: SessionQuality,
    fits: Option<Vec<Fit>>,
}

#[derive(Deserialize)]
struct Fit {
    id: Uuid,
    method: Method,
    version: u32,
    figures: Figures,
}

pub async fn rules(db: &PgPool, study: Uuid) -> Result<ExclusionRules> {
    let rules = sql("select rules from exclusion_rules where study_id = $1").bind(study);
    Ok(rules.values::<Json<ExclusionRules>>(db).await?.pop().unwrap_or_default().0)
}

impl Roster {
    pub async fn of(app: &App, study: &StoredStudy, scope: &Scope) -> Result<Arc<Self>> {
        let stamp = stamp(&app.db, study, scope.analysis).await?;
        let load = Self::load_as(&app.db, study, scope.analysis, stamp.clone());
        app.caches.small.get(&stamp, load).await
    }

    pub async fn load(db: &PgPool, study: &StoredStudy, analysis: Option<Uuid>) -> Result<Self> {
        Self::load_as(db, study, analysis, stamp(db, study, analysis).await?).await
    }

    async fn load_as(
        db: &PgPool,
        study: &StoredStudy,
        analysis: Option<Uuid>,
        stamp: String,
    ) -> Result<Self> {
        let (settings, mut entries) = match analysis {
            Some(analysis) => frozen(db, analysis).await?,
            None => current(db, study).await?,
        };
        entries.sort_by_key(|entry| (entry.quality.started_at, entry.quality.session_id));
        Ok(Self { study: study.id, stamp, settings, entries })
    }

    /// Whether excluded or not.
    pub fn within(&self, scope: &Scope) -> Vec<&Entry> {
        let wanted = |Entry { quality, .. }: &&Entry| {
            scope.session.is_none_or(|session| session == quality.session_id)
                && (scope.condition.is_none() || scope.condition == quality.condition)
        };
        self.entries.iter().filter(wanted).collect()
    }

    /// The sessions whose gaze a view shows, each under its calibration.
    pub fn shown(&self, scope: &Scope) -> Vec<(Uuid, &SessionQuality)> {
        let rows = self.within(scope).into_iter().map(|entry| &entry.quality);
        let shown = rows.filter(|row| row.exclusion.is_none() || scope.session.is_some());
        shown.filter_map(|row| Some((row.calibration_id?, row))).collect()
    }

    pub fn methods_paragraph(&self, scope: &Scope) -> String {
        let Settings { version, method, rules, .. } = &self.settings;
        tacit_analysis::methods_paragraph(version, *method, rules, &self.within(scope))
    }
}

async fn stamp(db: &PgPool, study: &StoredStudy, analysis: Option<Uuid>) -> Result<String> {
    if let Some(analysis) = analysis {
        let left = sql("select sessions from analysis_documents where id = $1 and study_id = $2");
        let left: Option<i64> = left.bind(analysis).bind(study.id).values(db).await?.pop();
        return Ok(format!("{analysis} {}", left.ok_or_else(|| Error::not_found("analysis"))?));
    }
    let state = sql("select concat_ws(' ',
            (select sum(uuid_hash_extended(id, reached * 16 + length(state) + ascii(state) * 65536::bigint))
             from sessions where study_id = $1 and not preview),
            (select count(*) from summaries where study_id = $1),
            (select sum(uuid_hash_extended(session_id, jsonb_hash_extended(decision, 0)))
             from manual_exclusions where study_id = $1),
            (select rules from exclusion_rules where study_id = $1))");
    let state: String = state.bind(study.id).value(db).await?;
    Ok(format!("{} {} {} {state} {}", study.id, study.revision, study.settings.method, study.name))
}

async fn frozen(db: &PgPool, analysis: Uuid) -> Result<(Settings, Vec<Entry>)> {
    let settings = sql("select settings from analyses where id = $1").bind(analysis);
    let settings: Option<Json<Settings>> = settings.values(db).await?.pop();
    let entries = sql("select entry from analysis_sessions where analysis_id = $1").bind(analysis);
    let entries = entries.values::<Json<Entry>>(db).await?.into_iter().map(|entry| entry.0);
    Ok((settings.ok_or_else(|| Error::not_found("analysis"))?.0, entries.collect()))
}

async fn current(db: &PgPool, study: &StoredStudy) -> Result<(Settings, Vec<Entry>)> {
    let settings = Settings {
        study_name: study.name.clone(),
        version: env!("CARGO_PKG_VERSION").to_owned(),
        method: study.settings.method,
        rules: rules(db, study.id).await?,
        design: studies::design(db, study.id, study.revision).await?,
        areas: None,
    };
    let rows = sql("select json_build_object(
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
         where s.study_id = $1 and not s.preview");
    let entry = |Row { mut quality, fits }: Row| {
        let mut figures = None;
        for fit in fits.unwrap_or_default() {
            let (ready, measured_error_deg) =
                (fit.figures.failure.is_none(), fit.figures.measured_error_deg);
            quality.methods.push(MethodError { method: fit.method, ready, measured_error_deg });
            if fit.method == settings.method {
                (quality.calibration_id, quality.calibration_version) =
                    (Some(fit.id), Some(fit.version));
                figures = Some(fit.figures);
            }
        }
        Entry::judge(quality, figures, &settings.rules)
    };
    let entries = rows.bind(study.id).all(db).await?.into_iter().map(entry).collect();
    Ok((settings, entries))
}
