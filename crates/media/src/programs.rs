//! Finds the programs that Tacit runs.

use std::env;
use std::path::PathBuf;

/// Where programs are looked for, in order: PATH, the executable's own folder, and the `.tools`
/// that `./dev` fills in a checkout whose `target` holds the executable.
pub fn folders() -> Vec<PathBuf> {
    let mut folders: Vec<_> = env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect();
    if let Ok(executable) = env::current_exe().and_then(|path| path.canonicalize()) {
        folders.extend(executable.parent().map(PathBuf::from));
        let target = executable.ancestors().find(|folder| folder.ends_with("target"));
        folders.extend(target.map(|target| target.with_file_name(".tools").join("bin")));
    }
    folders
}

pub fn find(name: &str) -> Option<PathBuf> {
    let file = format!("{name}{}", env::consts::EXE_SUFFIX);
    folders().into_iter().map(|folder| folder.join(&file)).find(|path| path.is_file())
}
