//! The job that fits one session.

use std::sync::Arc;

use serde::Deserialize;
use sqlx::PgPool;
use sqlx::types::Json;
use tacit_gaze::Method;
use tacit_pipeline::FitSettings;
use tacit_protocol::session::{Session, SessionState};
use uuid::Uuid;

use super::erased;
use super::inputs::Inputs;
use super::store::{Order, Purpose, adopt, fit_and_store};
use crate::db::sql;
use crate::jobs::{Done, Task};
use crate::studies::StoredStudy;
use crate::{App, Result, sessions};

/// The fields of [`Task::Calibrate`].
#[derive(Clone, Copy)]
pub struct Request {
    pub method: Option<Method>,
    pub forced: bool,
    pub asked: bool,
}

/// What a session has been fitted with.
pub(super) struct History {
    /// The method whose gaze its results use.
    own: Method,
    latest: Vec<Latest>,
    study: StoredStudy,
}

/// A method's latest version.
#[derive(Deserialize)]
struct Latest {
    method: Method,
    complete: bool,
    settings: FitSettings,
    /// Whether any of the method's versions drew on somebody who has been erased.
    outdated: bool,
    /// Whether an erasure could take any.
    dependent: bool,
}

impl History {
    pub async fn load(db: &PgPool, session: &Session) -> Result<Self> {
        let study = StoredStudy::load(db, session.study_id).await?;
        let own = sql("select to_jsonb(method) from sessions where id = $1 and method is not null");
        let own: Option<Json<Method>> = own.bind(session.id).values(db).await?.pop();
        let latest = sql("select distinct on (method) method, complete, settings,
                bool_or(outdated) over versions as outdated,
                bool_or(cohort_size > 0) over versions as dependent
             from calibrations where session_id = $1
             window versions as (partition by method) order by method, version desc");
        let latest = latest.bind(session.id).all(db).await?;
        Ok(Self { own: own.map_or(study.settings.method, |own| own.0), latest, study })
    }

    /// Those of the method's last fit of the whole session, or else the study's.
    pub fn settings(&self, method: Method) -> FitSettings {
        let last = self.latest.iter().find(|last| last.method == method && last.complete);
        last.map_or_else(|| FitSettings::from(&self.study.settings), |last| last.settings.clone())
    }

    fn methods(&self, holds: fn(&Latest) -> bool) -> Vec<Method> {
        self.latest.iter().filter(|last| holds(last)).map(|last| last.method).collect()
    }

    /// The fits that a request comes to, with that which the results use first.
    fn orders(&self, session: &Session, request: Request) -> Vec<Order> {
        let study = &self.study.settings;
        let wanted = match request.method {
            Some(method) => vec![method],
            None if request.asked => study.methods(),
            None if session.state == SessionState::Running => vec![self.own],
            None => [vec![self.own], study.methods()].concat(),
        };
        let mut orders = Vec::<Order>::new();
        for method in [wanted.clone(), self.methods(|last| last.outdated)].concat() {
            let asked = request.asked && wanted.contains(&method);
            let settings = if asked { FitSettings::from(study) } else { self.settings(method) };
            let purpose = match method {
                _ if asked && method == study.method => Purpose::NewResults,
                _ if method == self.own => Purpose::Results,
                _ => Purpose::Comparison,
            };
            if orders.iter().all(|order| order.method != method) {
                orders.push(Order { method, settings, purpose });
            }
        }
        orders
    }
}

pub async fn calibrate(app: &App, session: Uuid, request: Request) -> Result<Done> {
    let Some(session) = sessions::load(&app.db, session).await? else { return Ok(Done::Yes) };
    let history = History::load(&app.db, &session).await?;
    let orders = history.orders(&session, request);
    if session.features_deleted {
        erased::fall_back(&app.db, &session).await?;
    } else if let Done::NotYet = fit_each(app, &session, &orders, request.forced).await? {
        return Ok(Done::NotYet);
    }
    // The method may have had the right fit already, or be past fitting again.
    if let Some(order) = orders.iter().find(|order| order.purpose == Purpose::NewResults) {
        let mut tx = app.db.begin().await?;
        let study = StoredStudy::lock(&mut tx, session.study_id).await?;
        adopt(&mut tx, &study, session.id, order).await?;
        tx.commit().await?;
    }
    if history.latest.iter().any(|last| last.outdated) {
        Task::Analyse { session: session.id }.enqueue(&app.db).await?;
    }
    Ok(Done::Yes)
}

/// Fits without the cohort, while the features are still there, in case one of it is erased later.
pub async fn fit_fallbacks(app: &App, session: &Session) -> Result<Done> {
    let history = History::load(&app.db, session).await?;
    let order =
        |method| Order { method, settings: history.settings(method), purpose: Purpose::Fallback };
    let orders: Vec<_> = history.methods(|last| last.dependent).into_iter().map(order).collect();
    let earlier = sql("delete from calibrations where session_id = $1 and version = 0");
    earlier.bind(session.id).run(&app.db).await?;
    fit_each(app, session, &orders, true).await
}

/// Unless `forced`, inputs that have been fitted before give no new version.
async fn fit_each(app: &App, session: &Session, orders: &[Order], forced: bool) -> Result<Done> {
    for alike in orders.chunk_by(|a, b| a.settings.use_in_fit == b.settings.use_in_fit) {
        let Some(inputs) = Inputs::gather(app, session, &alike[0].settings).await? else {
            return Ok(Done::NotYet);
        };
        let is_fallback = alike[0].purpose == Purpose::Fallback;
        let inputs = Arc::new(if is_fallback { inputs.without_cohort() } else { inputs });
        for order in alike {
            let same = sql("select inputs = $3 and not outdated from calibrations
                 where session_id = $1 and method = $2 order by version desc limit 1");
            let hash = inputs.hash(order.method, &order.settings)?;
            let same = same.bind(session.id).bind(order.method.name()).bind(&hash);
            if forced || same.values::<bool>(&app.db).await? != [true] {
                fit_and_store(app, inputs.clone(), order.clone(), hash).await?;
            }
        }
    }
    Ok(Done::Yes)
}
