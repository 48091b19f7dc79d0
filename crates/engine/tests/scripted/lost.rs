//! Kills in unchanged code that a change to the tests loses.

use unnoticed_engine::Examine;
use unnoticed_model::Judgement;

use crate::checkout::{Checkout, count, outcomes};
use crate::language::Runner;
use crate::reports::records;

crate::scenarios![
    a_weakened_test_loses_kills_in_unchanged_code,
    only_blocking_mutants_of_unchanged_production_code_are_at_stake,
    the_code_nearest_to_the_test_comes_first,
    the_search_is_limited,
    lost_kills_and_idle_tests_are_asked_for_apart,
    a_base_that_cannot_tell_is_a_notice,
];

/// The tests on the base, and then at head.
fn weakened(code: &str, before: &str, after: &str) -> Checkout {
    let mut checkout = Checkout::new();
    checkout.project("p", code, before);
    checkout.commit();
    checkout.project("p", code, after);
    checkout.request.lost_kills = true;
    checkout
}

fn lost(judgement: &Judgement) -> String {
    let lost = judgement.mutants.iter().filter(|it| it.killed_on_base_by.is_some());
    lost.map(|it| &*it.mutant.original).collect()
}

fn a_weakened_test_loses_kills_in_unchanged_code() {
    let others = "u idle; v neighbour fails:c";
    let before = format!("t misplaced fails:ab runs:c; {others}");
    let mut checkout = weakened("a; b; c", &before, &format!("t fails:b runs:ac; {others}"));
    checkout.request.examine = Examine::All;
    // A search that is cut short is not remembered.
    checkout.runner.interrupt_at = Some('a');
    checkout.judge();
    checkout.runner.interrupt_at = None;
    let judgement = checkout.judge();
    let [lost] = &judgement.mutants[..] else { panic!("one kill is lost, and no more is said") };
    assert_eq!((&*lost.mutant.original, lost.outcome.name()), ("a", "survived"));
    assert_eq!(lost.killed_on_base_by.as_deref(), Some("::t"));
    assert_eq!(judgement.sources["p/code.toy"].text, "a\nb\nc\n");
    assert_eq!(records(&judgement), [""; 0], "an idle test is no news unless it has changed");
    assert_eq!(checkout.runner.log().builds, ["abc", "abc", "ab"]);
    assert_eq!(outcomes(&checkout.judge(), "p"), "survived");
    assert_eq!(checkout.ran(), "", "the base's kills are remembered");
    checkout.project("p", "a; b; c", &format!("t red; {others}"));
    assert_eq!(outcomes(&checkout.judge(), "p"), "inconclusive inconclusive");
}

fn only_blocking_mutants_of_unchanged_production_code_are_at_stake() {
    let code = "a; b advisory; c skip; d global; e in:f; k; l";
    let mut checkout = weakened(code, "t fails:abcdefghijkl", "t fails:abcdefghijkl");
    let files = [("example.toy", "f"), ("made.toy", "# @generated; g"), ("notes.txt", "h")];
    for (file, text) in files.into_iter().chain([("excluded.toy", "i"), ("gone.toy", "j")]) {
        checkout.write(&format!("p/{file}"), text);
    }
    checkout.write("p/unkilled.toy", "m");
    checkout.commit();
    std::fs::remove_file(checkout.repository.root().join("p/gone.toy")).unwrap();
    checkout.project("p", "a; b advisory; c skip; d global; e in:f more; k skip; l", "t");
    let excluded = globset::Glob::new("p/excluded.toy").unwrap();
    checkout.settings.exclude = globset::GlobSet::new([excluded]).unwrap();
    let judgement = checkout.judge();
    assert_eq!(checkout.runner.log().builds[0], "aklm");
    assert_eq!(lost(&judgement), "al");
    assert!(!judgement.sources.contains_key("p/unkilled.toy"));
    checkout.request.all = Some(vec!["p".to_owned()]);
    assert_eq!(lost(&checkout.judge()), "", "what is judged anyway is not judged twice");
}

fn the_code_nearest_to_the_test_comes_first() {
    let code = "a in:stranger; b in:Type.__init__; c in:m::v2__ calls:Type; d in:one calls:v2__";
    let mut checkout = weakened(code, "t calls:one", "t calls:one");
    // The last function ends where its file does.
    std::fs::write(checkout.repository.root().join("p/code.toy"), code.replace("; ", "\n"))
        .unwrap();
    checkout.commit();
    checkout.write("p/tests.toy", "# tests; t");
    checkout.judge();
    assert_eq!(checkout.runner.log().builds, ["dcba"]);
}

fn the_search_is_limited() {
    let names = |count| (0..count).map(|it| char::from_u32(0x4e00 + it).unwrap());
    let code: String = names(401).map(|it| format!("{it}; ")).collect();
    let all: String = names(401).skip(100).collect();
    let mut checkout = weakened(&code, &format!("t fails:{all}"), "t");
    assert_eq!(lost(&checkout.judge()), all.chars().take(60).collect::<String>());
    assert_eq!(checkout.runner.log().builds[0].chars().count(), 400);

    let mut checkout = weakened("", "t calls:near", "t calls:near");
    (0..41).for_each(|at| checkout.write(&format!("p/{at}.toy"), "a"));
    checkout.write("p/z.toy", "z in:near; y in:far");
    checkout.commit();
    checkout.project("p", "", "t");
    checkout.judge();
    assert_eq!(checkout.runner.log().builds, ["zy".to_owned() + &"a".repeat(39)], "of 40 files");
}

fn a_base_that_cannot_tell_is_a_notice() {
    let mut checkout = weakened("a", "t red", "t");
    assert_eq!(count(&checkout.judge().notices, "the base's tests fail"), 1);
    checkout.base_runner = Some(Runner::default());
    checkout.base_runner.as_mut().unwrap().has_command = true;
    assert_eq!(count(&checkout.judge().notices, "a test command"), 1);
    checkout.project("p", "b", "t red");
    assert_eq!(count(&checkout.judge().notices, "lost kills"), 0, "no test is weakened");
    assert_eq!(count(&weakened("", "t red", "t").judge().notices, "lost kills"), 0, "no code");
    assert!(weakened("a", "t crash", "t").try_judge(&|_| {}).is_err());
    assert_eq!(count(&weakened("a", "t misused", "t").judge().notices, "do not build"), 1);
    let mut checkout = weakened("a", "t runs:a", "t");
    checkout.block_in_cache("base-kills-toy", "p");
    assert!(checkout.try_judge(&|_| {}).is_err());
}

fn lost_kills_and_idle_tests_are_asked_for_apart() {
    let mut checkout = weakened("a", "t fails:a", "t idle");
    let judgement = checkout.judge();
    assert_eq!((&*lost(&judgement), judgement.tests.len()), ("a", 0));
    (checkout.request.lost_kills, checkout.request.examine) = (false, Examine::Changed);
    checkout.project("p", "a", "t idle takes:1");
    let judgement = checkout.judge();
    assert_eq!((&*lost(&judgement), judgement.tests.len(), &*checkout.ran()), ("", 1, ""));
}
