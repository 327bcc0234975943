//! Lists come a page at a time.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Copy, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
pub struct Paging {
    /// How many items to skip.
    pub offset: Option<u32>,
    /// 100 by default; more than 1,000 counts as 1,000.
    pub limit: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Paged<T> {
    pub items: Vec<T>,
    /// How many items match, on all pages.
    pub total: u64,
    /// The `offset` of the next page, if there is one.
    pub next_offset: Option<u64>,
}

impl Paging {
    pub fn offset(self) -> i64 {
        self.offset.unwrap_or(0).into()
    }

    pub fn limit(self) -> i64 {
        self.limit.unwrap_or(100).clamp(1, 1_000).into()
    }

    pub fn page<T>(self, items: Vec<T>, total: i64) -> Paged<T> {
        let next = self.offset() + items.len() as i64;
        Paged { items, total: total as u64, next_offset: (next < total).then_some(next as u64) }
    }
}
