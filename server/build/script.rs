//! Joins JavaScript modules into one classic script, which any site can load with a plain tag.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

/// The folder's `main.js` after all that it imports, in a scope of their own. The modules import
/// only by name, in one line each, and share that scope.
pub fn join(folder: &Path) -> Result<String> {
    let mut script = String::from("(() => {\n'use strict';\n");
    append(folder, "main.js", &mut Vec::new(), &mut script)?;
    Ok(script + "})();\n")
}

fn append(folder: &Path, name: &str, added: &mut Vec<String>, script: &mut String) -> Result<()> {
    if added.iter().any(|earlier| earlier == name) {
        return Ok(());
    }
    added.push(name.to_owned());
    let source = fs::read_to_string(folder.join(name)).with_context(|| format!("no {name}"))?;
    let (imports, code): (Vec<_>, Vec<_>) =
        source.lines().partition(|line| line.starts_with("import "));
    for line in imports {
        let module = line.split('\'').nth(1).and_then(|path| path.strip_prefix("./"));
        append(folder, module.with_context(|| format!("{name} has `{line}`"))?, added, script)?;
    }
    for line in code {
        script.extend([line.strip_prefix("export ").unwrap_or(line), "\n"]);
    }
    Ok(())
}
