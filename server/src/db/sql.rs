//! Queries whose rows are read as JSON, so that the protocol's types need no second mapping.

use serde::Serialize;
use serde::de::DeserializeOwned;
use sqlx::error::BoxDynError;
use sqlx::postgres::PgArguments;
use sqlx::types::Json;
use sqlx::{Arguments, AssertSqlSafe, Encode, PgExecutor, PgPool, Postgres, Type};
use tacit_protocol::{Paged, Paging};

use crate::Result;

/// A statement and its arguments. Its text is a constant, so values can only be bound.
pub struct Sql {
    text: &'static str,
    arguments: Result<PgArguments, BoxDynError>,
}

pub fn sql(text: &'static str) -> Sql {
    Sql { text, arguments: Ok(PgArguments::default()) }
}

/// The name under which a plain enum's variant is sent and stored.
pub fn word(variant: impl Serialize) -> Option<String> {
    serde_json::to_value(variant).ok()?.as_str().map(str::to_owned)
}

impl Sql {
    pub fn bind<'q>(mut self, value: impl Encode<'q, Postgres> + Type<Postgres>) -> Self {
        self.arguments = self.arguments.and_then(|mut all| all.add(value).map(|()| all));
        self
    }

    /// Gives the number of rows that it changed.
    pub async fn run(self, db: impl PgExecutor<'_>) -> Result<u64> {
        let arguments = self.arguments.map_err(sqlx::Error::Encode)?;
        Ok(sqlx::query_with(self.text, arguments).execute(db).await?.rows_affected())
    }

    /// Each row's columns are the fields of `T`.
    pub async fn all<T: Row>(self, db: impl PgExecutor<'_>) -> Result<Vec<T>> {
        documents(self.text, self.arguments.map_err(sqlx::Error::Encode)?, db).await
    }

    pub async fn optional<T: Row>(self, db: impl PgExecutor<'_>) -> Result<Option<T>> {
        Ok(self.all(db).await?.pop())
    }

    pub async fn one<T: Row>(self, db: impl PgExecutor<'_>) -> Result<T> {
        Ok(self.optional(db).await?.ok_or(sqlx::Error::RowNotFound)?)
    }

    /// The first column of each row.
    pub async fn values<T: Value>(self, db: impl PgExecutor<'_>) -> Result<Vec<T>> {
        let arguments = self.arguments.map_err(sqlx::Error::Encode)?;
        Ok(sqlx::query_scalar_with(self.text, arguments).fetch_all(db).await?)
    }

    /// The first column of the only row.
    pub async fn value<T: Value>(self, db: impl PgExecutor<'_>) -> Result<T> {
        Ok(self.values(db).await?.pop().ok_or(sqlx::Error::RowNotFound)?)
    }

    /// One page of a query that ends in `order by`.
    pub async fn page<T: Row>(self, db: &PgPool, paging: Paging) -> Result<Paged<T>> {
        let mut arguments = self.arguments.map_err(sqlx::Error::Encode)?;
        let count = AssertSqlSafe(format!("select count(*) from ({}) counted", self.text));
        let total = sqlx::query_scalar_with(count, arguments.clone()).fetch_one(db).await?;
        let bound = arguments.len();
        let text = format!("{} limit ${} offset ${}", self.text, bound + 1, bound + 2);
        for number in [paging.limit(), paging.offset()] {
            arguments.add(number).map_err(sqlx::Error::Encode)?;
        }
        Ok(paging.page(documents(&text, arguments, db).await?, total))
    }
}

async fn documents<T: Row>(
    text: &str,
    arguments: PgArguments,
    db: impl PgExecutor<'_>,
) -> Result<Vec<T>> {
    let text = AssertSqlSafe(format!("with found as ({text}) select to_json(found) from found"));
    let rows: Vec<Json<T>> = sqlx::query_scalar_with(text, arguments).fetch_all(db).await?;
    Ok(rows.into_iter().map(|row| row.0).collect())
}

pub trait Row: DeserializeOwned + Send + Unpin + 'static {}
impl<T: DeserializeOwned + Send + Unpin + 'static> Row for T {}

pub trait Value: for<'r> sqlx::Decode<'r, Postgres> + Type<Postgres> + Send + Unpin {}
impl<T: for<'r> sqlx::Decode<'r, Postgres> + Type<Postgres> + Send + Unpin> Value for T {}
