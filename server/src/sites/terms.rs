//! What is known to be a site's own: all that a copy's files hold, or that previews saw of a live
//! site. See [`tacit_protocol::site_terms`].

use std::collections::BTreeSet;

use anyhow::Context;
use futures::{StreamExt, TryStreamExt, stream};
use sqlx::PgPool;
use tacit_protocol::batch::Batch;
use tacit_protocol::event::EventKind;
use tacit_protocol::site_terms::{MAX_TERMS, hash, of_address, of_selector};
use tacit_protocol::study::{Design, SiteSource, StepKind};
use uuid::Uuid;

use super::copy::{Copy, Entry, file_key};
use super::references;
use crate::background::blocking;
use crate::db::sql;
use crate::files::Key;
use crate::stimuli::StoredStimulus;
use crate::{App, Result};

/// Its name holds the version of its format.
const FILE: &str = "terms-1.json";
const READS_AT_ONCE: usize = 8;

/// The file that lists a copy's terms. A copy that has none yet is read through for it.
pub(super) async fn of_copy(app: &App, stored: &StoredStimulus, copy: &Copy) -> Result<Key> {
    let key = stored.file(FILE);
    if app.files.exists(&key).await? {
        return Ok(key);
    }
    let (mut terms, mut texts) = (BTreeSet::new(), Vec::new());
    for (path, entry) in &copy.entries {
        terms.extend(of_address(path));
        if let Entry::File { number, media_type } = entry
            && (references::is_html(media_type) || references::is_script(media_type))
        {
            texts.push((!references::is_html(media_type), file_key(stored, *number)));
        }
    }
    // Pages go first, in case a large library uses the room up.
    texts.sort();
    let read = |(_, file): (bool, Key)| {
        let files = app.files.clone();
        async move { files.read(&file).await }
    };
    let mut texts = stream::iter(texts).map(read).buffered(READS_AT_ONCE);
    while terms.len() < MAX_TERMS
        && let Some(bytes) = texts.try_next().await?
    {
        let found = blocking(move || of_text(&String::from_utf8_lossy(&bytes))).await?;
        terms.extend(found.into_iter().take(MAX_TERMS));
    }
    app.files.write(&key, serde_json::to_vec(&terms).context("terms cannot be written")?).await?;
    Ok(key)
}

/// A file's words, and the parts of the addresses that stand in it.
fn of_text(text: &str) -> BTreeSet<u32> {
    let words = text.split(|letter: char| !letter.is_alphanumeric()).map(hash);
    let tokens = text.split(|letter: char| letter.is_whitespace() || "\"'`<>".contains(letter));
    words.chain(tokens.filter(|token| token.contains(['/', '?'])).flat_map(of_address)).collect()
}

/// What participants may report of a design's live sites: the addresses that it names, and what the
/// study's previews saw.
pub async fn of_live_sites(db: &PgPool, study: Uuid, design: &Design) -> Result<Vec<u32>> {
    let named = design.steps.iter().filter_map(|step| match &step.kind {
        StepKind::Website { source: SiteSource::Live { url }, .. } => Some(of_address(url)),
        _ => None,
    });
    let mut terms: BTreeSet<u32> = named.flatten().collect();
    if terms.is_empty() {
        return Ok(Vec::new());
    }
    let unread = sql("select id from sessions s where study_id = $1 and preview
         and bytes > coalesce((select bytes from preview_terms where session_id = s.id), 0)");
    for preview in unread.bind(study).values::<Uuid>(db).await? {
        read_preview(db, preview).await?;
    }
    // The earliest go first, so that a term that has been allowed stays so.
    let seen =
        sql("select term from preview_terms join sessions on id = session_id, unnest(terms) term
         where study_id = $1 group by term order by min(started_at), term limit $2");
    let seen = seen.bind(study).bind(MAX_TERMS as i64).values::<i32>(db).await?;
    terms.extend(seen.into_iter().map(i32::cast_unsigned));
    Ok(terms.into_iter().collect())
}

async fn read_preview(db: &PgPool, session: Uuid) -> Result<()> {
    // Counted first, so that a batch that arrives meanwhile has the preview read again.
    let bytes = sql("select bytes from sessions where id = $1").bind(session);
    let bytes = bytes.values::<i64>(db).await?.pop();
    let bodies = sql("select body from batches where session_id = $1").bind(session);
    let bodies = bodies.values::<Vec<u8>>(db).await?;
    let terms = blocking(move || of_batches(&bodies)).await??;
    let keep = sql("insert into preview_terms (session_id, bytes, terms)
         select id, $2, $3 from sessions where id = $1
         on conflict (session_id) do update set bytes = excluded.bytes, terms = excluded.terms");
    keep.bind(session).bind(bytes).bind(terms).run(db).await.map(drop)
}

fn of_batches(bodies: &[Vec<u8>]) -> Result<Vec<i32>> {
    let mut terms = BTreeSet::new();
    for body in bodies {
        for event in Batch::decode(body).context("a stored batch is damaged")?.events {
            match event.kind {
                EventKind::Page { url } => terms.extend(of_address(&url)),
                EventKind::Layout { elements } | EventKind::PaintedLayout { elements, .. } => {
                    for element in elements {
                        terms.extend(of_selector(&element.selector).chain([hash(&element.label)]));
                    }
                }
                EventKind::SiteTerms { hashes } => terms.extend(hashes),
                _ => {}
            }
        }
    }
    Ok(terms.into_iter().take(MAX_TERMS).map(u32::cast_signed).collect())
}
