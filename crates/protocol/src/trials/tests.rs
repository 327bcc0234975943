use proptest::prelude::*;
use uuid::Uuid;

use super::*;

fn choice(rows: &[&str]) -> Trials {
    let split = |line: &str| line.split(';').map(str::to_owned).collect::<Vec<_>>();
    let mut trials = Trials::new(Template::Choice);
    trials.set_table(Sheet {
        columns: split(rows[0]),
        rows: rows[1..].iter().map(|row| split(row)).collect(),
    });
    trials.files.push(NamedFile { name: "Apple.PNG".into(), stimulus: Uuid::from_u128(1) });
    trials
}

#[test]
fn each_fault_names_its_row_and_column() {
    let mut trials = choice(&[
        "Left;Right;Time (ms);answer",
        "img/apple.png;Pear;1,5;f",
        "plum.png;x;;",
        "a;b;1,200;",
        "a;b;9;k",
        "a;b;1.200;",
        ";;;",
    ]);
    (trials.screens[1].duration_ms, trials.screens[1].correct) =
        ("{time_ms}".into(), "{answer}".into());
    let faults: Vec<_> = trials.faults().into_iter().map(|fault| fault.0).collect();
    assert_eq!(
        faults,
        [
            "row 2, column left: no file named plum.png has been added.",
            "row 3, column time_ms: `1,200` is not a plain number of milliseconds, up to an hour.",
            "row 4, column answer: `k` is no key, slot or role of that screen.",
            "row 5, column time_ms: `1.200` is not a plain number of milliseconds, up to an hour.",
            "row 6 shows nothing; remove it if it is a note or a total.",
        ]
    );
    trials.screens[1].sound = "{audio}".into();
    assert_eq!(trials.faults()[0].0, "the table has no column `audio`.");
    trials.screens[0].duration_ms.clear();
    assert!(trials.faults()[0].0.starts_with("nothing is sure to end the screen cross"));
}

#[test]
fn the_right_response_moves_with_its_content() {
    let mut trials = choice(&["left;right;answer", "apple.png;Pear;f", "apple.png;Pear;pear"]);
    trials.screens[1].correct = "{answer}".into();
    let screen = |row, rotation| trials.trial(row, rotation).unwrap().screens.remove(1);
    assert_eq!(screen(0, 0).correct, ["left", "f"]);
    assert_eq!(screen(0, 1).correct, ["right", "j"]);
    assert_eq!(screen(1, 1).correct, ["left", "f"]);
    assert_eq!(
        (&screen(0, 1).slots[0].name[..], &screen(0, 1).slots[0].content),
        ("left", &Content::Text("Pear".into()))
    );
    assert_eq!(trials.screens[1].chosen(1, "f").unwrap().name, "right");
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn rows_are_shuffled_within_blocks_and_lists_and_places_are_balanced(seed: u64) {
        let rows: Vec<_> = (0..40).map(|row| format!("a;b;{};{};", ["A", "B"][row % 2], row / 2 % 2)).collect();
        let lines = ["left;right;list;block;practice"].into_iter().chain(rows.iter().map(String::as_str));
        let mut trials = choice(&Vec::from_iter(lines.chain(["a;b;;;yes"])));
        (trials.counterbalance, trials.break_every) = (true, Some(6));
        let mut moved = [0; 40];
        for number in 0..4 {
            let plan = trials.plan(Turn { condition: None, number, seed });
            let (practice, rest) = plan.split_first().unwrap();
            prop_assert!(practice.practice && rest.len() == 20);
            prop_assert!(rest.iter().all(|trial| trial.row % 2 == number % 2));
            prop_assert!(rest.is_sorted_by_key(|trial| trial.row / 2 % 2) && !rest[..10].is_sorted_by_key(|trial| trial.row));
            prop_assert_eq!(Vec::from_iter((0..21).filter(|&at| plan[at].after_break)), [1, 7, 11, 17]);
            prop_assert_eq!(rest.iter().map(|trial| trial.rotation % 2).sum::<u32>(), 10);
            rest.iter().for_each(|trial| moved[trial.row as usize] += trial.rotation % 2);
        }
        prop_assert_eq!(moved, [1; 40]);
        let named = trials.plan(Turn { condition: Some("B"), number: 0, seed });
        prop_assert!(named[1..].iter().all(|trial| trial.row % 2 == 1));
    }
}
