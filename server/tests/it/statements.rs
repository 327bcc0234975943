//! Every SQL statement in the server's source, planned by Postgres against the migrated schema.
//!
//! A statement is found wherever a string literal begins like one. Postgres must be able to tell
//! each parameter's type from the statement alone, so some need a cast, such as `$1::uuid`.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::{Result, anyhow};
use proc_macro2::{TokenStream, TokenTree};
use regex::Regex;
use sqlx::{AssertSqlSafe, Connection, PgConnection};
use tacit_tests::Server;

const SOURCE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/src");
/// Only these put statements together as they run: one wraps checked statements, and the other
/// takes the names of tables from the database's own catalogue.
const ASSEMBLING: [&str; 2] = ["db/sql.rs", "backup"];

static START: LazyLock<Result<Regex, regex::Error>> = LazyLock::new(|| {
    let words = r"select\s|insert\s+into\s|update\s.*\sset\s|delete\s+from\s|merge\s+into\s|lock\s+table\s|with\s.*\sas\s.*\(";
    Regex::new(&format!(r"(?s)^[\s(]*({words}|SELECT\s|INSERT\s|UPDATE\s|DELETE\s|WITH\s)"))
});

struct Statement {
    file: PathBuf,
    line: usize,
    text: String,
    /// Whether it is only a template or a part.
    is_assembled: bool,
}

fn statements_under(folder: &Path) -> Result<Vec<Statement>> {
    let mut found = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() {
            found.extend(statements_under(&path)?);
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            found.extend(statements_in(path.strip_prefix(SOURCE)?, &fs::read_to_string(&path)?)?);
        }
    }
    Ok(found)
}

fn statements_in(file: &Path, source: &str) -> Result<Vec<Statement>> {
    let (start, mut literals) = (START.as_ref()?, Vec::new());
    let tokens = source.parse().map_err(|error| anyhow!("{}: {error}", file.display()))?;
    collect_literals(tokens, "", &mut literals);
    let statements = literals.into_iter().filter_map(|(caller, literal)| {
        let before = &source[..source.find(&literal.to_string())?];
        let syn::Lit::Str(text) = syn::Lit::new(literal) else { return None };
        let is_sql = caller == "sql" || (caller != "doc" && start.is_match(&text.value()));
        is_sql.then(|| Statement {
            file: file.to_owned(),
            line: before.matches('\n').count() + 1,
            text: text.value(),
            is_assembled: ["format", "concat"].contains(&caller.as_str()),
        })
    });
    Ok(statements.collect())
}

/// Each literal with the name that comes last before it, such as that of the function that takes it.
fn collect_literals(
    tokens: TokenStream,
    caller: &str,
    found: &mut Vec<(String, proc_macro2::Literal)>,
) {
    let mut name = caller.to_owned();
    for token in tokens {
        match token {
            TokenTree::Ident(ident) => name = ident.to_string(),
            TokenTree::Punct(mark) if name != "doc" && mark.as_char() != '!' => name.clear(),
            TokenTree::Punct(_) => {}
            TokenTree::Group(group) => collect_literals(group.stream(), &name, found),
            TokenTree::Literal(literal) => found.push((name.clone(), literal)),
        }
    }
}

/// Planning finds what parsing does not, such as an `on conflict` without its constraint.
async fn plan(db: &mut PgConnection, statement: &str) -> sqlx::Result<()> {
    let run = |text: String| sqlx::raw_sql(AssertSqlSafe(text));
    if statement.starts_with("lock ") {
        let mut tx = db.begin().await?;
        return run(statement.to_owned()).execute(&mut *tx).await.map(drop);
    }
    let name = format!("checked_{}", uuid::Uuid::new_v4().simple());
    run(format!("prepare {name} as {statement}")).execute(&mut *db).await?;
    let count = "select cardinality(parameter_types) from pg_prepared_statements where name = $1";
    let count: i32 = sqlx::query_scalar(count).bind(&name).fetch_one(&mut *db).await?;
    let nulls = vec!["null"; count as usize].join(", ");
    let arguments = if count == 0 { nulls } else { format!("({nulls})") };
    run(format!("explain execute {name} {arguments}")).execute(db).await.map(drop)
}

async fn faults(statements: &[Statement]) -> Result<Vec<String>> {
    let mut db = PgConnection::connect(&Server::shared()?.database_url()).await?;
    sqlx::raw_sql("set plan_cache_mode = force_generic_plan").execute(&mut db).await?;
    let mut faults = Vec::new();
    for Statement { file, line, text, is_assembled } in statements {
        let fault = match is_assembled {
            false => plan(&mut db, text).await.err().map(|error| error.to_string()),
            true if ASSEMBLING.iter().any(|allowed| file.starts_with(allowed)) => None,
            true => Some("a statement that is put together cannot be checked".to_owned()),
        };
        faults.extend(fault.map(|fault| format!("{}:{line}: {fault}\n{text}", file.display())));
    }
    Ok(faults)
}

#[tokio::test]
async fn every_statement_fits_the_schema() -> Result<()> {
    let statements = statements_under(Path::new(SOURCE))?;
    println!("{} statements", statements.len());
    assert!(statements.len() > 150, "only {} were found", statements.len());
    let faults = faults(&statements).await?;
    assert!(faults.is_empty(), "{}", faults.join("\n\n"));
    Ok(())
}

#[tokio::test]
async fn a_broken_statement_is_named_with_its_place() -> Result<()> {
    let source = r#"
        /// select nothing from a comment
        const SOUND: &str = "select id from studies where slug = $1";
        const RENAMED: &str = "select title from studies";
        fn f() {
            sql("selcet 1").bind("with recruitment ids");
            select! { _ = query("insert into jobs (task) values ($1) on conflict (error) do nothing") => {} }
            let assembled = format!("delete from {table}");
        }"#;
    let faults = faults(&statements_in(Path::new("broken.rs"), source)?).await?;
    let expected = [(4, "\"title\""), (6, "syntax"), (7, "ON CONFLICT"), (8, "put together")];
    assert_eq!(faults.len(), expected.len(), "{faults:#?}");
    for (fault, (line, cause)) in faults.iter().zip(expected) {
        assert!(
            fault.starts_with(&format!("broken.rs:{line}:")) && fault.contains(cause),
            "{fault}"
        );
    }
    Ok(())
}
