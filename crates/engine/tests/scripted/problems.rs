//! What is said when a suite cannot judge.

use unnoticed_model::Judgement;

use crate::checkout::{Checkout, count};
use crate::has_own_process;

crate::scenarios![
    a_suite_that_cannot_judge_is_a_problem,
    a_red_test_is_compared_with_the_base,
    a_failure_that_confinement_may_cause_gets_a_hint,
    tests_write_only_where_they_are_allowed,
    a_tool_that_crashes_is_an_error,
];

fn a_suite_that_cannot_judge_is_a_problem() {
    let rows = &[
        ["", "a", "", "found no toy tests in 0"],
        ["", "a; b", "t fails:ab; u red", "the tests in 1 fail with no edit"],
        ["", "a fate:edit elsewhere", "t", "even if 2/code.toy cannot be imported"],
        ["", "a", "t red build:fails", "the tests in 3 do not build"],
        ["", "a", "t red build:hangs", "the build in 4 did not end"],
        ["", "a", "t endless", "::t reaches a cap"],
    ];
    let mut checkout = Checkout::of(rows);
    checkout.write("code.toy", "a");
    // What scouts kill before the baseline turns red does not count.
    (checkout.settings.jobs, checkout.runner.eager) = (2, true);
    let Judgement { problems, notices, mutants, .. } = checkout.judge();
    assert!(mutants.iter().all(|it| it.was_not_run()));
    assert_eq!(count(&notices, "instrumented"), 0);
    assert_eq!(rows.map(|row| count(&problems, row[3])), [1; 6]);
    assert_eq!(count(&problems, "found no toy tests; add one"), 1, "the top folder has no name");
}

fn a_red_test_is_compared_with_the_base() {
    let red = |count| (1..=count).map(|it| format!("t{it} red; ")).collect::<String>();
    let rows = [
        ("t red; u", "t red; u red", "::t (already red on the base)\n  ::u (not red on the base)"),
        ("t", "t red", "::t (not red on the base)"),
        ("", "t red", "::t (not red on the base)"),
        ("t red nameless", "u red", "::u (already red on the base)"),
        ("t red", "t red nameless", "the suite (already red on the base)"),
        ("t build:fails", "t red", "::t (the base could not be run)"),
        ("", &red(10), "::t10 (not red on the base)"),
        ("", &red(12), "::t10 (not red on the base)\n  and 2 more"),
    ];
    let mut checkout = Checkout::new();
    (0..).zip(rows).for_each(|(at, row)| checkout.project(&at.to_string(), "", row.0));
    checkout.commit();
    (0..).zip(rows).for_each(|(at, row)| checkout.project(&at.to_string(), "a", row.1));
    let problems = checkout.judge().problems;
    for (at, (.., ending)) in rows.into_iter().enumerate() {
        assert!(problems[at].trim_end().ends_with(ending), "{}", problems[at]);
    }
}

fn a_failure_that_confinement_may_cause_gets_a_hint() {
    if !has_own_process("a_failure_that_confinement_may_cause_gets_a_hint") {
        return;
    }
    let rows = &[
        ["", "a", "t red says:Permission+denied", "`writable`"],
        ["", "a", "t red says:MemoryError", "`memory-mb`"],
        ["", "a", "t red says:no+TOY_TOKEN", "TOY_TOKEN is kept from tests"],
        ["", "a", "t red build:fails says:No+such+file", "for the tests: target"],
        ["", "a", "t red says:no+HOME", ""],
    ];
    let mut checkout = Checkout::of(rows);
    assert_eq!(count(&checkout.judge().problems, "`carry`"), 0, "nothing was left behind");
    checkout.write(".gitignore", "target");
    checkout.write("target/data", "");
    let problems = checkout.judge().problems;
    for (at, [.., hint]) in rows.iter().enumerate() {
        let hints: Vec<_> = problems[at].lines().filter(|it| it.starts_with("hint:")).collect();
        assert_eq!(hints.len(), usize::from(!hint.is_empty()), "{hints:?}");
        assert!(hints.concat().contains(hint), "{hints:?}");
    }
}

fn tests_write_only_where_they_are_allowed() {
    if !has_own_process("tests_write_only_where_they_are_allowed") {
        return;
    }
    let mut checkout = Checkout::new();
    let root = checkout.repository.root().to_owned();
    let from_home = root.strip_prefix(std::env::temp_dir().canonicalize().unwrap()).unwrap();
    checkout.settings.tests.writable = vec!["one".to_owned(), format!("~/{from_home}/two")];
    checkout.write("one/kept", "");
    checkout.write("two/kept", "");
    let tests = format!("t writes:new; u writes:{root}/one/new; v writes:{root}/two/new");
    checkout.project("p", "a", &tests);
    checkout.project("q", "a", &format!("w writes:{root}/new; x writes:{root}/.git/new"));
    let Judgement { problems, notices, .. } = checkout.judge();
    // A system that cannot confine says so.
    let refused = usize::from(notices.is_empty());
    let failed = ["::t", "::u", "::v", "::w", "::x"].map(|test| count(&problems, test));
    assert_eq!(failed, [0, 0, 0, refused, refused]);
}

fn a_tool_that_crashes_is_an_error() {
    let mut checkout = Checkout::of(&[["", "a", "t crash", ""]]);
    assert_eq!(checkout.try_judge(&|_| {}).err().unwrap().to_string(), "the tool crashed");
    checkout.project("0", "a fate:edit build:crashes", "t");
    assert!(checkout.try_judge(&|_| {}).is_err());
}
