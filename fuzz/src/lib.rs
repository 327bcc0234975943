//! What must hold of each reader, whatever it is given.
//!
//! `./dev fuzz NAME` searches for input that breaks it. The tests damage each seed at random, and
//! replay what searches have found, which is kept in `found/NAME`.

mod batch;
mod gaze_file;
mod recording;
mod trials;

pub struct Target {
    pub name: &'static str,
    /// Good input, from which a search starts.
    pub seed: fn() -> Vec<u8>,
    /// Says whether the reader took the input, and panics if it misbehaved.
    pub check: fn(&[u8]) -> bool,
}

pub static TARGETS: [Target; 4] = [
    Target { name: "batch", seed: batch::seed, check: batch::check },
    Target { name: "gaze-file", seed: gaze_file::seed, check: gaze_file::check },
    Target { name: "recording", seed: recording::seed, check: recording::check },
    Target { name: "trials", seed: trials::seed, check: trials::check },
];

#[cfg(test)]
mod tests {
    use std::fs;

    use proptest::prelude::*;
    use proptest::sample::{Index, select};
    use proptest::test_runner::RngSeed;

    use super::TARGETS;

    #[test]
    fn each_seed_is_taken_and_nothing_that_was_found_breaks_its_reader_again() {
        for target in &TARGETS {
            assert!((target.check)(&(target.seed)()), "{}", target.name);
            let found = format!("{}/found/{}", env!("CARGO_MANIFEST_DIR"), target.name);
            for file in fs::read_dir(found).into_iter().flatten() {
                let path = file.unwrap().path();
                println!("{}", path.display());
                (target.check)(&fs::read(path).unwrap());
            }
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn a_damaged_seed_is_refused_or_read_soundly(
            damage in prop::collection::vec((any::<Index>(), prop_oneof![any::<u8>(), select(&b"\",;\n\0\x7f\xff-e9.infa"[..])]), 1..8),
        ) {
            for target in &TARGETS {
                let mut bytes = (target.seed)();
                damage.iter().for_each(|(place, byte)| *place.get_mut(&mut bytes) = *byte);
                (target.check)(&bytes);
            }
        }
    }
}
