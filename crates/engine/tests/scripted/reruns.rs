//! What a run keeps from the one before.

use unnoticed_engine::Examine;

use crate::checkout::{Checkout, count, outcomes};
use crate::reports::records;

crate::scenarios![
    outcomes_hold_until_something_they_depend_on_changes,
    after_an_edit_to_tests_only_these_run,
    an_added_test_leaves_the_evidence_of_the_others,
    all_runs_again_where_the_last_run_knew_too_little,
    only_an_edit_that_is_plainly_to_tests_alone_keeps_kills,
    an_edit_outside_test_functions_keeps_nothing,
    an_update_that_is_cut_short_keeps_nothing,
    the_last_killer_is_tried_first,
    a_kill_by_a_real_edit_is_not_reviewed_by_switches,
    only_what_is_inconclusive_or_asked_for_runs_again,
    an_update_adds_to_what_the_other_tests_showed,
    a_history_that_cannot_be_saved_is_an_error,
    a_rerun_keeps_what_was_learnt_of_the_suite,
    a_second_baseline_repeats_no_notice,
];

#[track_caller]
fn expect(checkout: &mut Checkout, expected: &str, ran: &str) {
    assert_eq!((&*outcomes(&checkout.judge(), "p"), &*checkout.ran()), (expected, ran));
}

fn outcomes_hold_until_something_they_depend_on_changes() {
    let (checkout, both) = (&mut Checkout::new(), "killed::t survived");
    checkout.project("p", "a; b", "t apart fails:a; u apart runs:b");
    checkout.runner.interrupt_at = Some('b');
    let cut_short = checkout.judge();
    assert_eq!(outcomes(&cut_short, "p"), "killed::t inconclusive");
    assert!(cut_short.problems[0].starts_with("interrupted"));
    checkout.runner.interrupt_at = Some('a');
    expect(checkout, both, "t u");
    checkout.write(".unnoticed/decision", "");
    expect(checkout, both, "");
    // Asked for by name, a survivor runs anew.
    checkout.request.only = Some(cut_short.mutants.into_iter().map(|it| it.mutant).collect());
    expect(checkout, both, "t u");
    (checkout.request.only, checkout.runner.interrupt_at) = (None, None);
    for file in ["../toolchain", "p/data.txt"] {
        checkout.write(file, "");
        expect(checkout, both, "t u");
    }
    checkout.settings.plain = true;
    expect(checkout, both, "!a !b t u");
    expect(checkout, both, "");
}

fn after_an_edit_to_tests_only_these_run() {
    let checkout = &mut Checkout::new();
    checkout.request.examine = Examine::Changed;
    let (before, after) = ("killed::t survived unreached", "killed::t killed::v survived");
    let steps = [
        ("t fails:a; u runs:b", before, "t u"),
        ("t fails:a; u runs:b; v fails:b runs:c", after, "v"),
        // The kill of an edited test is in doubt, and one that did not run may make up for it.
        ("t fails:a; u runs:b; v fails:b runs:ac", after, "v"),
        ("t fails:a; u runs:b; v runs:abc", "killed::t survived survived", "t u v"),
        // A new test that is not seen to pass settles nothing.
        ("t fails:a; u runs:b; v runs:abc; w ignored; x", "killed::t survived survived", "t u v x"),
        // A helper may change what any test of its file does.
        ("# helper; t fails:a; u runs:b; v runs:abc", "killed::t survived survived", "t u v"),
        ("# helper; u runs:b; v runs:abc", "survived survived survived", "u v"),
    ];
    for (tests, expected, ran) in steps {
        checkout.project("p", "a; b; c", tests);
        expect(checkout, expected, ran);
    }
    checkout.project("p", "a; b; c", "# helper; u runs:b; v runs:abc; w fails:c");
    assert_eq!(records(&checkout.judge()), ["::u b//?", "::v abc//?", "::w c/c/?"]);
}

fn an_added_test_leaves_the_evidence_of_the_others() {
    let (checkout, code) = (&mut Checkout::new(), "a; b import fatal; c fate:edit; d fate:edit");
    checkout.project("p", code, "t neighbour changes:a; u fails:c");
    checkout.judge();
    checkout.project("p", code, "t neighbour changes:a; u fails:c; v runs:a fails:d");
    let judgement = checkout.judge();
    assert_eq!(outcomes(&judgement, "p"), "survived killed::import killed::u killed::v");
    assert_eq!(checkout.ran(), "!d t u v");
    checkout.project("p", code, "t neighbour changes:a; u fails:c; v runs:a fails:d; w red");
    assert!(checkout.judge().problems[0].contains("::w"));
    let evidence = judgement.mutants[0].evidence.as_ref().unwrap();
    assert_eq!((evidence.test_count, evidence.result_changed), (2, Some(true)));
}

fn all_runs_again_where_the_last_run_knew_too_little() {
    let checkout = &mut Checkout::new();
    checkout.project("p", "a", "t unswitchable fails:a");
    checkout.judge();
    checkout.project("p", "a", "t fails:a");
    expect(checkout, "killed::t", "t");
    checkout.project("p", "a", "t fails:a; u runs:a");
    checkout.request.examine = Examine::Changed;
    assert_eq!(records(&checkout.judge()), ["::t a/a/?", "::u a//?"]);
}

fn only_an_edit_that_is_plainly_to_tests_alone_keeps_kills() {
    let checkout = &mut Checkout::new();
    // `t` is in a file that never changes, so it runs only when all does.
    checkout.project("p", "a fickle", "t fails:a");
    checkout.judge();
    let steps = [
        ("# tests; u", "u"),
        ("# tests; ; u", ""),
        ("# tests; # helper; u", "u"),
        ("# tests; # helper; u; v", "v"),
        ("# tests; # helper; u", "t u"),
        ("# tests; # other helper; u", "t u"),
        ("# tests; # other helper; u; v; v", "t u v"),
        ("# tests; # other helper; u; v takes:1", "t u v"),
        ("# tests; # other helper; u lent", "t u"),
        ("# tests; # other helper; u feature", "!a t u"),
    ];
    for (tests, ran) in steps {
        checkout.write("p/more_tests.toy", tests);
        expect(checkout, "killed::t", ran);
    }
}

fn an_edit_outside_test_functions_keeps_nothing() {
    let checkout = &mut Checkout::new();
    checkout.project("p", "a", "t fails:a");
    checkout.write("p/example.toy", "# tests; x");
    checkout.judge();
    checkout.write(".unnoticed/decision", "");
    let steps = [
        ("p/example.toy", "# tests; # helper; x"),
        ("p/helpers_for_tests.toy", "# helper"),
        // Within a text, a blank line or a last space counts.
        ("p/helpers_for_tests.toy", "# helper; # more"),
        ("p/helpers_for_tests.toy", "# helper; ; # more"),
        ("p/helpers_for_tests.toy", "# helper ; ; # more"),
        ("p/helpers_for_tests.toy", "# helper"),
        ("p/empty.other", ""),
    ];
    for (file, text) in steps {
        checkout.write(file, text);
        expect(checkout, "killed::t", "t");
    }
    let root = checkout.repository.root();
    std::fs::remove_file(root.join("p/helpers_for_tests.toy")).unwrap();
    checkout.write("p/renamed_tests.toy", "# helper");
    expect(checkout, "killed::t", "t");
    checkout.runner.settings = "other".to_owned();
    expect(checkout, "killed::t", "t");
}

fn an_update_that_is_cut_short_keeps_nothing() {
    let checkout = &mut Checkout::new();
    checkout.project("p", "a; b", "t fails:ab; u fails:a takes:1");
    checkout.judge();
    checkout.project("p", "a; b", "t apart runs:ab; u fails:a takes:1");
    checkout.runner.interrupt_at = Some('b');
    expect(checkout, "inconclusive inconclusive", "t");
    checkout.runner.interrupt_at = None;
    expect(checkout, "killed::u survived", "t u");
    // Nor does an update build on a run that was cut short.
    checkout.project("p", "a; b; c", "t fails:a; u runs:bc");
    checkout.runner.interrupt_at = Some('c');
    checkout.judge();
    checkout.project("p", "a; b; c", "t fails:a; u runs:bc; v");
    checkout.runner.interrupt_at = None;
    expect(checkout, "killed::t survived survived", "t u v");
}

fn the_last_killer_is_tried_first() {
    let checkout = &mut Checkout::new();
    checkout.project("p", "a", "t runs:a; u fails:a");
    checkout.judge();
    checkout.project("p", "a; b", "t runs:a; u fails:a");
    checkout.judge();
    assert_eq!(checkout.runner.log().trials[0].1, "a:u");
}

fn a_rerun_keeps_what_was_learnt_of_the_suite() {
    let checkout = &mut Checkout::new();
    checkout.request.examine = Examine::Changed;
    checkout.project("p", "a; b", "t noted bypass fails:a");
    checkout.judge();
    expect(checkout, "killed::t survived", "");
    checkout.project("p", "a; b", "t noted bypass fails:a; u past:b");
    let judgement = checkout.judge();
    assert_eq!(outcomes(&judgement, "p"), "killed::t killed::u");
    assert_eq!(count(&judgement.notices, "the runner's own"), 1);
    checkout.project("p", "a; b", "t noted bypass fails:a; u runs:ab");
    assert_eq!(records(&checkout.judge()), ["::t a/a/?", "::u ab//?"]);
}

fn an_update_adds_to_what_the_other_tests_showed() {
    let update = |code, kept, before, after| {
        let mut checkout = Checkout::new();
        checkout.request.examine = Examine::Changed;
        checkout.project("p", code, &format!("{kept}; {before}"));
        checkout.judge();
        checkout.project("p", code, &format!("{kept}; {after}"));
        let judgement = checkout.judge();
        assert_eq!(checkout.runner.log().builds.len(), 1, "it does not start over");
        judgement
    };
    let judgement = update("a", "t apart changes:a", "", "u apart runs:a");
    assert_eq!(judgement.mutants[0].evidence.as_ref().unwrap().result_changed, Some(true));
    assert_eq!(outcomes(&update("a", "t neighbour runs:a", "", "u sees:a"), "p"), "killed::u");
    let judgement = update("a; b fate:edit", "t fails:a", "u fails:ab takes:1", "u runs:ab");
    assert_eq!(outcomes(&judgement, "p"), "killed::t survived");
    assert_eq!(records(&judgement), ["::t a/a/?", "::u a//?"]);
    assert_eq!(outcomes(&update("a", "t runs:a", "", "u"), "p"), "survived");
    assert_eq!(outcomes(&update("a", "t", "", "u bypass past:a"), "p"), "killed::u");
}

fn a_history_that_cannot_be_saved_is_an_error() {
    let mut checkout = Checkout::of(&[["", "a", "t", ""]]);
    checkout.block_in_cache("history-toy", "0");
    assert!(checkout.try_judge(&|_| {}).is_err());
}

fn only_what_is_inconclusive_or_asked_for_runs_again() {
    let (checkout, all) = (&mut Checkout::new(), "inconclusive survived survived");
    checkout.project("p", "a fate:edit build:hangs; b fate:edit; c fate:edit", "t");
    let asked = checkout.judge().mutants.remove(1).mutant;
    expect(checkout, all, "!a t");
    checkout.request.only = Some(vec![asked]);
    expect(checkout, "survived", "!b t");
    checkout.request.only = None;
    expect(checkout, all, "!a t");
}

fn a_kill_by_a_real_edit_is_not_reviewed_by_switches() {
    let checkout = &mut Checkout::new();
    checkout.project("p", "a fate:edit; b", "t past:a runs:b flakes:2");
    let all = checkout.judge().mutants.into_iter().map(|it| it.mutant);
    checkout.request.only = Some(all.collect());
    expect(checkout, "killed::t survived", "t");
}

fn a_second_baseline_repeats_no_notice() {
    let mut checkout = Checkout::of(&[["", "a", "t unforkable noted runs:a", ""]]);
    let first = checkout.judge();
    checkout.request.only = Some(first.mutants.into_iter().map(|it| it.mutant).collect());
    assert_eq!(checkout.judge().notices, first.notices);
}
