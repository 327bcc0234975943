//! A study's log.

use axum::Json;
use axum::extract::{Query, State};
use tacit_protocol::operations::AuditEntry;
use tacit_protocol::{Paged, Paging};
use utoipa_axum::routes;

use crate::access::Owner;
use crate::db::sql;
use crate::http::Routes;
use crate::{App, Result};

pub fn routes() -> Routes {
    Routes::new().routes(routes!(list_audit_entries))
}

/// List a study's exports, erasures and changes of earlier results
#[utoipa::path(get, path = "/studies/{id}/audit", params(Paging), responses((status = 200, body = Paged<AuditEntry>)))]
async fn list_audit_entries(
    State(app): State<App>,
    access: Owner,
    Query(paging): Query<Paging>,
) -> Result<Json<Paged<AuditEntry>>> {
    let entries = sql("select * from audit_log where study_id = $1 order by at desc");
    Ok(Json(entries.bind(access.study.id).page(&app.db, paging).await?))
}
