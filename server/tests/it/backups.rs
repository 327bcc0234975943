//! A backup of one study.

use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result};
use reqwest::Method;
use serde_json::{Value, json};
use tacit_protocol::analysis::{ExclusionRules, Overview};
use tacit_protocol::study::{Design, Study};
use tacit_tests::process::output;
use tacit_tests::{Server, Take};

use crate::fixtures::picture;

/// How many rows each table has, but for those that say who did what.
fn rows(server: &Server) -> Result<String> {
    server.sql(
        "select relname, query_to_xml('select count(*) from ' || relname, false, true, '')
         from pg_stat_user_tables where relname not in ('audit_log', 'jobs') order by 1",
    )
}

fn restore(server: &Server, archive: &Path) -> Result<String> {
    output(server.command(&["restore"])?.arg(archive))
}

#[tokio::test]
async fn an_erased_study_comes_back_whole_beside_the_others() -> Result<()> {
    let server = Server::start(&["--no-sample"])?;
    let (_, api) = server.administrator().await?;
    let mut studies = Vec::new();
    for (name, colour) in [("Other", "blue"), ("Mine", "red")] {
        let study = api.open_study(&api.create_study(name).await?, Design::default()).await?;
        let media = api.upload(&study, "a.png", picture(colour)?).await?.media.context("none")?;
        let joined = api.join(&study, &[]).await?;
        Take::default_study(6).0.perform(&api, &joined).await?;
        api.settled(&study).await?;
        studies.push((study, media.url, joined.plan.session_id));
    }
    let [(other, ..), (study, media, session)] = studies.as_slice() else { unreachable!() };
    let path = format!("/studies/{}", study.summary.id);
    api.put::<Value>(&format!("{path}/exclusion-rules"), &ExclusionRules::default()).await?;
    api.put::<()>(&format!("/sessions/{session}/exclusion"), &json!({ "excluded": false })).await?;
    api.post::<Value>(&format!("{path}/analyses"), &json!({ "name": "First" })).await?;
    let download = async |path: &str| {
        anyhow::Ok(api.raw(Method::GET, path).send().await?.error_for_status()?.bytes().await?)
    };
    let export = format!("/api/v1{path}/export?features=true&recruitment_ids=true");
    let before = (rows(&server)?, download(&export).await?, api.get::<Study>(&path).await?);

    let folder = tempfile::tempdir()?;
    let (archive, cut) = (folder.path().join("mine.tar"), folder.path().join("cut.tar"));
    output(server.command(&["backup", "--study", "Mine", "--out"])?.arg(&archive))?;
    let bytes = std::fs::read(&archive)?;
    let text = String::from_utf8_lossy(&bytes);
    assert!(!text.contains(&other.summary.id.to_string()) && !text.contains("$argon2"));
    assert!(restore(&server, &archive).is_err_and(|error| error.to_string().contains("already")));

    api.delete(&path).await?;
    std::fs::write(&cut, &bytes[..bytes.len() / 2])?;
    assert!(restore(&server, &cut).is_err_and(|error| error.to_string().contains("cut short")));
    // One digit changes: of a sample, of a count in the manifest, or of a checksum.
    for (entry, offset) in [("tables/batches", 2_000), ("\"sessions\"", 0), ("SHA256SUMS", 512)] {
        let start = bytes.windows(entry.len()).position(|name| name == entry.as_bytes());
        let mut changed = bytes.clone();
        let rest = &mut changed[start.context("no such entry")? + offset..];
        *rest.iter_mut().find(|byte| byte.is_ascii_digit()).context("no digit")? ^= 1;
        std::fs::write(&cut, changed)?;
        let refused = restore(&server, &cut);
        assert!(refused.is_err_and(|error| error.to_string().contains("has changed")), "{entry}");
    }
    assert!(api.get::<Study>(&path).await.is_err());

    restore(&server, &archive)?;
    let after = (rows(&server)?, download(&export).await?, api.get::<Study>(&path).await?);
    assert!(after == before, "{} against {}", after.0, before.0);
    assert_eq!(download(media).await?, picture("red")?);
    assert_eq!(server.sql("select count(*) - count(distinct at) from audit_log")?, "0");

    // A study of an earlier schema is brought up to date on its way in.
    let id = as_one_study(include_bytes!("../stored/schema-2.tar"), &cut)?;
    restore(&server, &cut)?;
    let overview: Overview = server.api().get(&format!("/studies/{id}/overview")).await?;
    assert_eq!(overview.total.included, 1);
    Ok(())
}

/// Writes the backup of an installation with one study as that study's, and gives its id.
fn as_one_study(whole: &[u8], out: &Path) -> Result<String> {
    let mut files = Vec::new();
    for entry in tar::Archive::new(whole).entries()? {
        let (mut entry, mut bytes) = (entry?, Vec::new());
        entry.read_to_end(&mut bytes)?;
        files.push((entry.header().clone(), entry.path()?.into_owned(), bytes));
    }
    let studies = files.iter().find(|file| file.1.ends_with("tables/studies")).context("none")?;
    let id = String::from_utf8(studies.2[..36].to_vec())?;
    let mut manifest: Value = serde_json::from_slice(&files[0].2)?;
    manifest["study"] = json!({ "id": id, "name": "Stored", "members": {} });
    files[0].2 = manifest.to_string().into_bytes();
    let mut archive = tar::Builder::new(std::fs::File::create(out)?);
    for (mut header, path, bytes) in files {
        header.set_size(bytes.len() as u64);
        archive.append_data(&mut header, path, bytes.as_slice())?;
    }
    archive.finish()?;
    Ok(id)
}
