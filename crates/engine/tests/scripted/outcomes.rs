//! The outcomes that `docs/outcomes.md` promises. Each row is a project of one run.

use std::time::Instant;

use unnoticed_model::{Id, Judgement, Mutant};

use crate::checkout::{Checkout, Row, count, outcomes};

crate::scenarios![
    each_way_to_end_has_its_outcome,
    state_carries_an_effect_to_other_tests,
    survivors_do_not_hide_each_other,
    what_is_not_the_mutants_doing_is_no_kill,
    what_a_mutant_leaves_in_the_worktree_kills_no_other,
    a_project_meets_nothing_that_the_one_before_left,
    what_scouts_learn_of_a_flaky_test_is_kept,
    a_flaky_test_kills_nothing,
    real_edits_take_what_no_switch_can,
    a_test_command_leaves_only_real_edits,
    a_real_edit_gets_a_multiple_of_the_usual_time,
    a_machine_that_slows_down_causes_no_timeout,
    a_named_mutant_of_any_file_is_a_real_edit,
];

#[rustfmt::skip]
const ENDS: &[Row] = &[
    ["a test fails, passes, runs away or never comes",
     "a; b; c; d; e", "t runs:ab; u fails:a spins:c hangs:d",
     "killed::u survived timeout::u timeout::u unreached"],
    ["the build settles what it can",
     "a fate:unviable; b fate:equal; c fate:off; d", "t fails:d",
     "unviable skipped not-built killed::t"],
    ["a mutant that never differs is not run",
     "a probed; b probed; c probed", "t spins:ab differs:b fails:c", "survived timeout::t killed::t"],
    ["tests with a process each are all tried",
     "a; b", "t apart runs:ab; u apart runs:ab; v apart runs:b fails:a", "killed::v survived"],
    ["the last of many tests is tried",
     "a; b", "t runs:ab; u runs:ab; v runs:ab; w fails:a", "killed::w survived"],
];

#[rustfmt::skip]
const STATE: &[Row] = &[
    ["state carries an effect to a test that never runs the code",
     "a; b; c; d", "t runs:abcd; u; v sees:c; w", "survived survived killed::v survived"],
    ["so does state that only a later test leaves",
     "a; b; c", "t runs:abc; u runs:b; v sees:b needs:u; w; x; y", "survived killed::v survived"],
    ["so does state that a test leaves after one in another file",
     "a; b", "s file:other; t needs:s runs:ab; u sees:a", "killed::u survived"],
    ["so does a shared fixture", "a; b", "t shares:ab; u sees:a", "killed::u survived"],
    ["a survivor is not blamed for the state that another leaves",
     "a; b; c; d", "t runs:ab; u runs:cd sees:a; v; w; x", "killed::u survived survived survived"],
    ["code outside functions, under tests with a process each",
     "a global", "t apart runs:a; u", "survived"],
    ["code at import meets every test",
     "a import global; b import global; c import global", "t; u; v; w sees:ac",
     "killed::w survived killed::w"],
    ["a failure outside any test counts", "a import fatal; b", "t runs:b", "killed::import survived"],
];

#[rustfmt::skip]
const HIDING: &[Row] = &[
    ["a test that needs another kills only what it fails after it",
     "a; b", "t; u needs:t runs:b fails:a; v", "killed::u survived"],
    ["a test that needs another may be run unasked",
     "a", "t; u needs:t; v runs:a brings:u", "survived"],
    ["one survivor does not hide another's effect",
     "a; b behind:a; c", "t runs:abc; u sees:b", "survived killed::u survived"],
    ["nor does it by hiding it from some tests",
     "a; b behind:a; c", "s; t runs:abc; u sees:b; v direct runs:b; w; x; y",
     "survived killed::u survived"],
    ["nor from a group of which the runner tells as a whole",
     "a; b behind:a", "t runs:ab lumped; u sees:b; v direct runs:b group:y; z takes:9",
     "survived killed::u"],
    ["survivors that hide each other both get a run",
     "a behind:b; b behind:a", "t runs:ab; u", "survived survived"],
    ["a test with a process of its own is not left out for the whole suite",
     "a", "t runs:a; u runs:a; v runs:a; w apart fails:a takes:0.02", "killed::w"],
    ["nor is one that needs a test in an earlier file",
     "a; b", "s file:other; t needs:s runs:ab; u sees:b", "survived killed::u"],
];

#[rustfmt::skip]
const INNOCENT: &[Row] = &[
    ["a collision that only the mutant brings about", "a; b", "t leaks:ab", "survived survived"],
    ["a collision between slots is no kill",
     "a; b; c", "t port runs:ab fails:c; u", "survived survived killed::t"],
    ["a group that takes longer as a whole than its tests do has not run away",
     "a", "t runs:a lumped together:5; u takes:0.1", "survived"],
    ["being slow is no timeout", "a; b", "t slowed:ab; u litters", "survived survived"],
    ["nor is doing alone what another test did for it", "a", "t; u alone:1 runs:a", "survived"],
    ["nor is being slow on the second try", "a; b", "t slowed:a flakes:2; u runs:b", "survived survived"],
];

fn judge(checkout: &mut Checkout, rows: &[Row]) -> Judgement {
    let judgement = checkout.judge();
    let how = &checkout.runner.settings;
    for (folder, [shows, .., expected]) in rows.iter().enumerate() {
        assert_eq!(outcomes(&judgement, &folder.to_string()), *expected, "{shows} {how}");
    }
    judgement
}

/// Outcomes depend on neither jobs nor scouts. Gives how often mutants had to run one at a time.
fn judge_every_way(rows: &[Row]) -> usize {
    let judge_with = |(jobs, eager)| {
        let mut checkout = Checkout::of(rows);
        (checkout.settings.jobs, checkout.runner.eager) = (jobs, eager);
        checkout.runner.settings = format!("(jobs: {jobs}, eager: {eager})");
        let judgement = judge(&mut checkout, rows);
        assert_eq!(judgement.problems, [""; 0]);
        assert!(!checkout.ran().contains('!'), "a switch needs no real edit");
        count(&judgement.notices, "one at a time")
    };
    [(2, false), (1, false), (2, true)].map(judge_with).iter().sum()
}

fn each_way_to_end_has_its_outcome() {
    assert_eq!(judge_every_way(ENDS), 0);
}

fn state_carries_an_effect_to_other_tests() {
    assert_eq!(judge_every_way(STATE), 0);
}

fn survivors_do_not_hide_each_other() {
    assert_eq!(judge_every_way(HIDING), 0);
}

fn what_is_not_the_mutants_doing_is_no_kill() {
    assert_eq!(judge_every_way(INNOCENT), 0);
}

fn what_a_mutant_leaves_in_the_worktree_kills_no_other() {
    let rows = &[["", "a; b; c", "t tidy soils:a runs:bc", "survived survived survived"]];
    assert_eq!(judge_every_way(rows), 2);
    assert_eq!(judge_every_way(&[["nor does the baseline", "a", "t dirty runs:a", "survived"]]), 2);
}

fn a_project_meets_nothing_that_the_one_before_left() {
    let rows = &[["", "a", "t ignored spills", "inconclusive"], ["", "b", "t tidy", "unreached"]];
    let mut checkout = Checkout::of(rows);
    judge(&mut checkout, rows);
    assert_eq!(checkout.runner.log().ran, ["t"], "its baseline passes at once");
}

fn what_scouts_learn_of_a_flaky_test_is_kept() {
    let tests = "t apart runs:ab flakes:2,4,5; u apart runs:c";
    let rows = &[["", "a; b; c", tests, "survived survived survived"]];
    let mut checkout = Checkout::of(rows);
    (checkout.settings.jobs, checkout.runner.eager) = (2, true);
    judge(&mut checkout, rows);
}

fn a_flaky_test_kills_nothing() {
    // The baseline is a test's first turn.
    #[rustfmt::skip]
    let rows = &[
        ["a failure must repeat itself", "a", "t runs:a flakes:2", "survived"],
        ["a test with outside state may fail by turns", "a", "t port runs:a flakes:2,4", "survived"],
        ["a batch of survivors may fail by chance", "a; b", "t runs:ab; u flakes:2", "survived survived"],
        ["once flaky, a test must fail eight times",
         "a", "t runs:a flakes:2,5,7,9,11,13,15,17,19", "survived"],
        ["a kill is reviewed when its test turns out flaky",
         "a; b", "t runs:ab flakes:2,4,5", "survived survived"],
        ["so must one that has failed the whole suite by itself",
         "b", "t runs:b flakes:2,3,4,5,6,7,8,10", "survived"],
        ["a flaky test can still kill", "a; b", "t runs:a fails:b flakes:2", "survived killed::t"],
        ["a test that has begun to fail by itself", "a", "t runs:a breaks:2", "inconclusive"],
        ["a test that does not clean up after a failure",
         "a; b", "t fails:a spoils:b", "inconclusive inconclusive"],
        ["a baseline gets a second try", "a", "t fails:a flakes:1", "killed::t"],
        ["with none of what the first left behind", "a", "t tidy messy fails:a flakes:1", "killed::t"],
        ["a real edit's failure must repeat itself", "a fate:edit", "t flakes:2", "survived"],
        ["a test that fails once beside a reworded file is no kill",
         "a fate:edit", "t flakes:2,3,4", "survived"],
        ["a real edit's control must pass", "a fate:edit", "t breaks:2", "inconclusive"],
    ];
    let mut checkout = Checkout::of(rows);
    let judgement = judge(&mut checkout, rows);
    assert!(!checkout.ran().contains("!b"), "flakiness calls for no real edit");
    let open = judgement.mutants.iter().filter(|it| it.outcome.name() == "inconclusive");
    let reasons: Vec<_> = open.flat_map(|it| it.detail.clone()).collect();
    assert_eq!(count(&reasons, "::t passed at first"), 4);
}

fn real_edits_take_what_no_switch_can() {
    #[rustfmt::skip]
    let rows = &[
        ["each way that a real edit ends",
         "a fate:edit; b fate:edit; c fate:edit; d fate:edit build:fails; e fate:edit build:hangs",
         "t fails:a hangs:c", "killed::t survived timeout::t unviable inconclusive"],
        ["constants of one value share an edit",
         "x fate:edit value:1; y fate:edit value:1; z fate:edit value:2", "t fails:xy",
         "killed::t killed::t survived"],
        ["tests of the source's text are set aside",
         "a fate:edit; b fate:edit", "r reader; s reader; t fails:a", "killed::t survived"],
        ["past its switches, only a kill counts",
         "f; g; h", "t bypass fails:f runs:g", "killed::t survived survived"],
        ["so it does when a flaky test's kill is taken back",
         "m; n", "t runs:mn flakes:2,4,5; s bypass past:m", "killed::s survived"],
        ["what one edit leaves in the worktree kills no other",
         "a fate:edit; b fate:edit", "t tidy soils:a", "survived survived"],
        ["a test of the text that has no name cannot be set aside",
         "a fate:edit", "r reader nameless", "inconclusive"],
        ["switches that were placed wrongly are placed again",
         "o", "t misplaced noted fails:o", "killed::t"],
        ["all is edited if no switch can be placed", "p", "t unplaceable fails:p", "killed::t"],
        ["a switch that is never met again", "l behind:l", "t runs:l", "survived"],
        ["not even by a flaky test", "q behind:q", "t runs:q flakes:3", "survived"],
        ["a slower way is tried first", "i", "t unforkable fails:i", "killed::t"],
        ["all is edited if only the instrumented suite fails",
         "j; k", "t unswitchable fails:j", "killed::t survived"],
    ];
    let mut checkout = Checkout::of(rows);
    let notices = judge(&mut checkout, rows).notices;
    assert_eq!(checkout.ran(), "!a !b !c !d !e !g !h !j !k !l !m !n !p !q !x !z r s t");
    assert_eq!(count(&notices, "2/code.toy fails them: ::r, ::s"), 1);
    assert_eq!(count(&notices, "only when instrumented (::t)"), 1);
    assert_eq!(count(&notices, "only when instrumented (error)"), 1);
    assert_eq!(count(&notices, "the runner's own"), 1);
}

fn a_test_command_leaves_only_real_edits() {
    let rows = &[
        ["it may name no test", "a; b", "t nameless fails:a", "killedthe test command survived"],
        ["a language may have no canary", "c elsewhere", "t", "survived"],
        ["tests see what lies beside the checkout", "d", "t sibling", "survived"],
    ];
    let mut checkout = Checkout::of(rows);
    (checkout.runner.has_command, checkout.runner.lacks_canary) = (true, true);
    checkout.write("../toolchain", "");
    judge(&mut checkout, rows);
    assert_eq!(checkout.runner.log().builds, [""; 0]);
}

fn a_real_edit_gets_a_multiple_of_the_usual_time() {
    let rows = &[["", "a fate:edit", "t takes:100", "survived"]];
    let (mut checkout, started) = (Checkout::of(rows), Instant::now());
    judge(&mut checkout, rows);
    let [tests, build] = checkout.runner.log().deadlines[0].map(|it| it.unwrap().as_secs_f64());
    for usual in [(tests - 5.0) / 3.0, (build - 30.0) / 5.0] {
        assert!(100.0 < usual && usual < 100.0 + started.elapsed().as_secs_f64(), "{usual}");
    }
}

fn a_machine_that_slows_down_causes_no_timeout() {
    let rows = &[["", "a; b; c build:fails", "t busy hangs:b", "survived timeout::t unviable"]];
    let mut checkout = Checkout::of(rows);
    checkout.settings.plain = true;
    judge(&mut checkout, rows);
}

fn a_named_mutant_of_any_file_is_a_real_edit() {
    let mut checkout = Checkout::new();
    checkout.project("p", "a", "t fails:a; r reader");
    checkout.write("p/data.txt", "x");
    checkout.judge();
    let (file, replacement) = ("p/data.txt".to_owned(), "x edited".to_owned());
    let (id, operator) = (Id::of(["x"]), Mutant::NAMED.to_owned());
    checkout.request.named =
        vec![Mutant { id, file, end: 1, replacement, operator, ..Mutant::default() }];
    checkout.request.only = Some(Vec::new());
    let [judged] = &checkout.judge().mutants[..] else { panic!("no other was asked for") };
    assert_eq!(judged.killed_by.as_deref(), Some("::r"), "the text of data is its meaning");
    assert_eq!(checkout.runner.log().builds, [""; 0]);
    checkout.request = Default::default();
    checkout.judge();
    assert_eq!(checkout.ran(), "", "the change's own outcomes are still known");
    checkout.request.named = vec![judged.mutant.clone()];
    checkout.judge();
    assert_eq!(checkout.runner.log().builds.len(), 1, "the others keep their switches");
}
