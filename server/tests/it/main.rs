//! Tests of a real `tacit` on a real Postgres, one module to an area.

mod access;
mod accounts;
mod backups;
mod calibrations;
mod dashboard;
mod erasure;
mod first_start;
mod fixtures;
mod identities;
mod ingest;
mod leftovers;
mod manual;
mod module;
mod operations;
mod participant;
mod recruitment;
mod results;
mod returning;
mod several_machines;
mod sites;
mod statements;
mod stimuli;
mod stored;
