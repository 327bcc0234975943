//! The things that gaze is shown on, and their areas.

use serde::Deserialize;
use sqlx::PgPool;
use tacit_gaze::measures::Area;
use tacit_pipeline::StimulusSurface;
use tacit_protocol::analysis::Areas;
use tacit_protocol::study::Design;
use uuid::Uuid;

use super::set::AnalysisSet;
use super::store::add_surfaces;
use crate::db::sql;
use crate::{Error, Result};

#[derive(Deserialize)]
pub struct StoredSurface {
    #[serde(flatten)]
    pub surface: StimulusSurface,
    pub areas: Vec<Area>,
    pub areas_revision: u32,
}

/// All of a study's surfaces, without their elements; or the one that is asked for, with them.
pub async fn stored(
    db: &PgPool,
    study: Uuid,
    design: &Design,
    id: Option<&str>,
) -> Result<Vec<StoredSurface>> {
    let seen = sql("select id, step, source, areas, areas_revision, case when $2::text is null then '[]' else elements end as elements
         from surfaces where study_id = $1 and id = coalesce($2::text, id) order by id");
    let mut surfaces: Vec<StoredSurface> = seen.bind(study).bind(id).all(db).await?;
    for surface in design.steps.iter().filter_map(StimulusSurface::of_step) {
        if id.is_none_or(|id| id == surface.id)
            && surfaces.iter().all(|seen| seen.surface.id != surface.id)
        {
            surfaces.push(StoredSurface { surface, areas: Vec::new(), areas_revision: 0 });
        }
    }
    Ok(surfaces)
}

impl AnalysisSet {
    /// With the areas of a frozen analysis, if this is one.
    pub async fn surfaces(&self, db: &PgPool, id: Option<&str>) -> Result<Vec<StoredSurface>> {
        let mut surfaces = stored(db, self.study, &self.settings.design, id).await?;
        if let Some(frozen) = &self.settings.areas {
            for surface in &mut surfaces {
                surface.areas = frozen.get(&surface.surface.id).cloned().unwrap_or_default();
            }
        }
        Ok(surfaces)
    }

    pub async fn surface(&self, db: &PgPool, id: &str) -> Result<StoredSurface> {
        self.surfaces(db, Some(id)).await?.pop().ok_or_else(|| Error::not_found("surface"))
    }
}

/// Gives the new revision. A save that changes nothing, as when a reply was lost, is never stale.
pub async fn set_areas(
    db: &PgPool,
    study: Uuid,
    surface: StimulusSurface,
    new: &Areas,
) -> Result<u32> {
    Area::check_all(&new.areas).map_err(|fault| Error::invalid("areas", fault.to_string()))?;
    let (id, mut tx) = (surface.id.clone(), db.begin().await?);
    add_surfaces(&mut *tx, study, &[surface]).await?;
    let set = sql("update surfaces set areas = $3, areas_revision = areas_revision + (areas <> $3)::int
         where study_id = $1 and id = $2 and (areas_revision = coalesce($4, areas_revision) or areas = $3)
         returning areas_revision");
    let set = set.bind(study).bind(id).bind(sqlx::types::Json(&new.areas));
    let revision = set.bind(new.revision.map(i64::from)).values::<i32>(&mut *tx).await?.pop();
    let stale =
        "Someone else has changed these areas since you loaded them, so your change was not saved.";
    let revision = revision.ok_or_else(|| Error::conflict(stale))?;
    tx.commit().await?;
    Ok(revision.unsigned_abs())
}
