//! libFuzzer's search on the target that `TACIT_FUZZ` names. It puts the seed into `./corpus`.

#![no_main]

use std::sync::LazyLock;
use std::{env, fs, process};

use tacit_fuzz::{TARGETS, Target};

static TARGET: LazyLock<&Target> = LazyLock::new(|| {
    let name = env::var("TACIT_FUZZ").unwrap_or_default();
    TARGETS.iter().find(|target| target.name == name).unwrap_or_else(|| {
        eprintln!("Name one of: {}", TARGETS.each_ref().map(|target| target.name).join(" "));
        process::exit(2)
    })
});

libfuzzer_sys::fuzz_target!(
    init: fs::write("corpus/seed", (TARGET.seed)()).expect("there is a corpus folder"),
    |bytes: &[u8]| {
        (TARGET.check)(bytes);
    }
);
