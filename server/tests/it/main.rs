//! Tests of a real `tacit` on a real Postgres, one module to an area.

mod first_start;
mod fixtures;
mod ingest;
mod stimuli;
