//! What participants can be split by: an answer, a parameter of their link, or a tag.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use sqlx::PgPool;
use sqlx::types::Json;
use tacit_pipeline::results::Entry;
use tacit_protocol::analysis::{Factor, Scope, Tagged};
use tacit_protocol::study::{Design, StepKind};
use tacit_protocol::timeline::Answer;
use tacit_protocol::trials::Sheet;
use uuid::Uuid;

use crate::db::sql;
use crate::studies::StoredStudy;
use crate::{Error, Result};

const CONDITION: &str = "condition";
const ANSWER: &str = "answer:";
const PARAMETER: &str = "parameter:";
const TAG: &str = "tag:";

/// What a scope splits by, unless that is the condition.
pub fn factor(scope: &Scope) -> Option<&str> {
    scope.by.as_deref().filter(|by| *by != CONDITION)
}

/// The parameter that a scope splits by. Its values may tell who somebody is.
pub fn parameter(scope: &Scope) -> Option<&str> {
    factor(scope)?.strip_prefix(PARAMETER)
}

/// By calibration.
pub async fn answers(db: &PgPool, entries: &[&Entry]) -> Result<HashMap<Uuid, Json<Vec<Answer>>>> {
    let ids = Vec::from_iter(entries.iter().filter_map(|entry| entry.quality.calibration_id));
    let answers = sqlx::query_as(
        "select calibration_id, answers from summaries where calibration_id = any($1)",
    );
    Ok(answers.bind(ids).fetch_all(db).await?.into_iter().collect())
}

/// By subject.
async fn parameters(
    db: &PgPool,
    entries: &[&Entry],
) -> Result<HashMap<Uuid, Json<BTreeMap<String, String>>>> {
    let ids = Vec::from_iter(entries.iter().map(|entry| entry.quality.subject_id));
    let parameters = sqlx::query_as("select id, parameters from subjects where id = any($1)");
    Ok(parameters.bind(ids).fetch_all(db).await?.into_iter().collect())
}

pub async fn factors(
    db: &PgPool,
    design: &Design,
    entries: &[&Entry],
    with_parameters: bool,
) -> Result<Vec<Factor>> {
    let mut factors = vec![Factor { key: CONDITION.into(), name: "Condition".into() }];
    for step in &design.steps {
        if let StepKind::Question(question) = &step.kind {
            let title = if step.name.is_empty() { &question.prompt } else { &step.name };
            let name = format!("Answer: {}", String::from_iter(title.chars().take(40)));
            factors.push(Factor { key: format!("{ANSWER}{}", step.id), name });
        }
    }
    let parameters = if with_parameters { parameters(db, entries).await? } else { HashMap::new() };
    let parameters = BTreeSet::from_iter(parameters.values().flat_map(|own| own.keys()));
    let tags = BTreeSet::from_iter(entries.iter().flat_map(|entry| entry.tags.keys()));
    for (prefix, title, names) in [(PARAMETER, "Link", parameters), (TAG, "Tag", tags)] {
        factors.extend(names.iter().map(|name| Factor {
            key: format!("{prefix}{name}"),
            name: format!("{title}: {name}"),
        }));
    }
    Ok(factors)
}

/// Each entry's group.
pub(super) async fn values(
    db: &PgPool,
    design: &Design,
    entries: &[&Entry],
    by: &str,
) -> Result<Vec<String>> {
    let values: Vec<Option<String>> = if let Some(step) = by.strip_prefix(ANSWER) {
        let answers = answers(db, entries).await?;
        let own = |entry: &&Entry| {
            let all = answers.get(&entry.quality.calibration_id?)?;
            Some(all.iter().rfind(|answer| answer.step == step)?.values.join("; "))
        };
        entries.iter().map(own).collect()
    } else if let Some(name) = by.strip_prefix(PARAMETER) {
        let parameters = parameters(db, entries).await?;
        entries
            .iter()
            .map(|entry| parameters.get(&entry.quality.subject_id)?.get(name).cloned())
            .collect()
    } else {
        entries.iter().map(|entry| entry.tags.get(by.strip_prefix(TAG)?).cloned()).collect()
    };
    let is_asked = by.strip_prefix(ANSWER).is_some_and(|step| design.step(step).is_some());
    if !is_asked && values.iter().all(Option::is_none) {
        return Err(Error::invalid(
            "by",
            format!("Nobody has a value of `{by}`. Choose one of the study's factors."),
        ));
    }
    let named = |value: Option<String>| {
        value.filter(|value| !value.is_empty()).unwrap_or_else(|| Factor::NONE.into())
    };
    Ok(values.into_iter().map(named).collect())
}

/// Replaces the study's tags. Also gives whether the table names people by their recruitment ids.
pub async fn set_tags(db: &PgPool, study: Uuid, table: &Sheet) -> Result<(Tagged, bool)> {
    let mut tx = db.begin().await?;
    StoredStudy::lock(&mut tx, study).await?;
    let subjects = sqlx::query_as(
        "select id, pseudonym, external_id from subjects where study_id = $1 and not preview",
    );
    let subjects: Vec<(Uuid, String, Option<String>)> =
        subjects.bind(study).fetch_all(&mut *tx).await?;
    let pseudonyms: HashMap<_, _> =
        subjects.iter().map(|(id, name, _)| (name.to_lowercase(), *id)).collect();
    let ids: HashMap<_, _> =
        subjects.iter().filter_map(|(id, _, name)| Some((name.as_deref()?, *id))).collect();
    let subject =
        |name: &str| pseudonyms.get(&name.to_lowercase()).or_else(|| ids.get(name)).copied();
    let (rows, columns) = (0..table.rows.len(), 0..table.columns.len());
    let named_in = |&column: &usize| {
        BTreeSet::from_iter(rows.clone().filter_map(|row| subject(table.cell(row, column))))
    };
    let key = columns.clone().rev().max_by_key(|column| named_in(column).len());
    if key.is_some_and(|key| named_in(&key).is_empty()) {
        return Err(Error::invalid(
            "file",
            "No column holds this study's pseudonyms or recruitment ids.",
        ));
    }
    let key = key.unwrap_or(0);
    // Viewers see tags, so a second column that names the same people must not become one.
    let names_them = |column| {
        let is_same = |&row: &usize| {
            subject(table.cell(row, column))
                .is_some_and(|id| Some(id) == subject(table.cell(row, key)))
        };
        rows.clone().filter(is_same).count() * 2 > named_in(&key).len()
    };
    let columns: Vec<_> = columns.filter(|&column| !names_them(column)).collect();
    let (mut tags, mut unknown, mut has_ids) = (HashMap::new(), Vec::new(), false);
    for row in rows.clone() {
        let name = table.cell(row, key);
        let own: BTreeMap<_, _> = columns
            .iter()
            .map(|&column| (&table.columns[column], table.cell(row, column)))
            .collect();
        has_ids |= ids.contains_key(name);
        match subject(name) {
            None => unknown.push(name.to_owned()),
            Some(id) if *tags.entry(id).or_insert_with(|| own.clone()) != own => {
                return Err(Error::invalid(
                    "file",
                    format!("{name} has two rows that differ. Keep one."),
                ));
            }
            Some(_) => {}
        }
    }
    let update = sql("with changed as (
            update subjects set tags = coalesce($2::jsonb -> id::text, '{}')
            where study_id = $1 and tags <> coalesce($2::jsonb -> id::text, '{}') returning id)
         update sessions set edition = default where subject_id in (table changed)");
    update.bind(study).bind(Json(&tags)).run(&mut *tx).await?;
    tx.commit().await?;
    Ok((Tagged { subjects: tags.len() as u32, unknown }, has_ids))
}
