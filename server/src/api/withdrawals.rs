//! What the holder of a receipt can do.

use axum::Json;
use axum::extract::State;
use tacit_protocol::ProblemCode;
use tacit_protocol::participation::{Ending, Withdrawal};
use tacit_protocol::session::Session;
use tacit_protocol::study::{Exit, Outcome};
use utoipa_axum::routes;

use super::join::follow_link;
use crate::db::sql;
use crate::http::origin::ForeignOrigin;
use crate::http::{Input, Routes};
use crate::rate::Address;
use crate::studies::StoredStudy;
use crate::{App, Error, Result, erasure, secret, sessions};

pub fn routes() -> Routes {
    Routes::new().routes(routes!(withdraw))
}

/// Withdraw, and have all one's data erased
///
/// With `slug`, only that study's data is erased, and asking again succeeds again.
#[utoipa::path(post, path = "/withdrawals", security(()), request_body = Withdrawal, responses((status = 200, body = Ending)))]
async fn withdraw(
    State(app): State<App>,
    origin: ForeignOrigin,
    address: Address,
    Input(Withdrawal { receipt, slug, parameters }): Input<Withdrawal>,
) -> Result<Json<Ending>> {
    app.rates.joins.check(&address)?;
    let (db, receipt) = (&app.db, secret::receipt_hash(&receipt));
    let study = match slug {
        Some(slug) => Some(follow_link(&app, &origin, &slug, None).await?.0.id),
        None => None,
    };
    let session = sql(
        "select * from session_documents where id = (
            select id from sessions where receipt_hash = $1 and study_id = coalesce($2, study_id))",
    );
    let exit = match session.bind(&receipt).bind(study).optional::<Session>(db).await? {
        Some(session) => {
            origin.check(&StoredStudy::load(db, session.study_id).await?.settings)?;
            erase(&app, &session, &receipt).await?
        }
        None => {
            let earlier =
                sql("select exit from withdrawals where receipt_hash = $1 and study_id = $2");
            let earlier: Option<sqlx::types::Json<Exit>> =
                earlier.bind(&receipt).bind(study).values(db).await?.pop();
            earlier.ok_or_else(|| unknown(study.is_some()))?.filled(&parameters)
        }
    };
    Ok(Json(Ending { outcome: Outcome::Withdrawn, exit }))
}

async fn erase(app: &App, session: &Session, receipt: &[u8]) -> Result<Exit> {
    let exit = sessions::exit(&app.db, session, Outcome::Withdrawn).await?;
    let filled = exit.filled(&sessions::link_parameters(&app.db, session).await?);
    // It is stored first, and counts only once the receipt's session is gone.
    sql("insert into withdrawals (receipt_hash, study_id, exit) values ($1, $2, $3)
         on conflict (receipt_hash) do nothing")
    .bind(receipt)
    .bind(session.study_id)
    .bind(sqlx::types::Json(exit))
    .run(&app.db)
    .await?;
    erasure::erase_subject(&app.db, session.study_id, session.subject_id, "participant").await?;
    Ok(filled)
}

fn unknown(in_one_study: bool) -> Error {
    let data = if in_one_study { "No data in this study" } else { "No data" };
    let detail = format!("{data} has this receipt code. Check it; or the data is already deleted.");
    Error::refused(ProblemCode::NotFound, detail)
}
