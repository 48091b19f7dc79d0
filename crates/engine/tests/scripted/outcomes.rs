//! The outcomes that `docs/outcomes.md` promises. Each row is a project of one run.

use unnoticed_model::Judgement;

use crate::checkout::{Checkout, outcomes};

crate::scenarios![
    outcomes_depend_on_neither_jobs_nor_scouts,
    what_scouts_settle_is_not_tried_again,
    a_flaky_test_kills_nothing,
    real_edits_take_what_no_switch_can,
    a_suite_that_cannot_judge_is_a_problem,
];

/// What it shows, its mutants, its tests, and the outcomes.
type Row = [&'static str; 4];

#[rustfmt::skip]
const STEADY: &[Row] = &[
    ["a test fails, passes, runs away or never comes",
     "a; b; c; d; e", "t runs:ab; u fails:a spins:c hangs:d",
     "killed::u survived timeout::u timeout::u unreached"],
    ["the build settles what it can",
     "a fate:unviable; b fate:equal; c fate:off", "t", "unviable skipped not-built"],
    ["a mutant that never differs is not run",
     "a probed; b probed; c probed", "t spins:ab differs:b fails:c", "survived timeout::t killed::t"],
    ["tests with a process each are all tried",
     "a; b", "t apart runs:ab; u apart runs:ab; v apart runs:b fails:a", "killed::v survived"],
    ["the last of many tests is tried",
     "a; b", "t runs:ab; u runs:ab; v runs:ab; w fails:a", "killed::w survived"],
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
    ["a test that needs another kills only what it fails after it",
     "a; b", "t; u needs:t runs:b fails:a; v", "killed::u survived"],
    ["a test that needs another may be run unasked",
     "a", "t; u needs:t; v runs:a brings:u", "survived"],
    ["one survivor does not hide another's effect",
     "a; b behind:a; c", "t runs:abc; u sees:b", "survived killed::u survived"],
    ["nor does it by hiding it from some tests",
     "a; b behind:a; c", "s; t runs:abc; u sees:b; v direct runs:b; w; x; y",
     "survived killed::u survived"],
    ["survivors that hide each other both get a run",
     "a behind:b; b behind:a", "t runs:ab; u", "survived survived"],
    ["a collision between slots is no kill",
     "a; b; c", "t port runs:ab fails:c; u", "survived survived killed::t"],
    ["being slow is no timeout", "a; b", "t slowed:ab; u litters", "survived survived"],
    ["nor is doing alone what another test did for it", "a", "t; u lazy runs:a", "survived"],
    ["what one mutant leaves in the worktree kills no other",
     "a; b; c", "t tidy soils:a runs:bc", "survived survived survived"],
];

fn judge(checkout: &mut Checkout, rows: &[Row]) -> Judgement {
    let judgement = checkout.judge();
    let how = &checkout.runner.settings;
    for (folder, [shows, .., expected]) in rows.iter().enumerate() {
        assert_eq!(outcomes(&judgement, &folder.to_string()), *expected, "{shows} {how}");
    }
    judgement
}

fn checkout(rows: &[Row]) -> Checkout {
    let mut checkout = Checkout::new();
    for (folder, [_, code, tests, _]) in rows.iter().enumerate() {
        checkout.project(&folder.to_string(), code, tests);
    }
    checkout
}

fn count(texts: &[String], words: &str) -> usize {
    texts.iter().filter(|text| text.contains(words)).count()
}

fn outcomes_depend_on_neither_jobs_nor_scouts() {
    let mut checkout = checkout(STEADY);
    for (jobs, eager) in [(2, false), (1, false), (2, true)] {
        (checkout.settings.jobs, checkout.runner.eager) = (jobs, eager);
        checkout.runner.settings = format!("(jobs: {jobs}, eager: {eager})");
        let judgement = judge(&mut checkout, STEADY);
        assert_eq!(judgement.problems, [""; 0]);
        assert_eq!(count(&judgement.notices, "one at a time"), jobs - 1);
        assert!(!checkout.ran().contains('!'), "a switch needs no real edit");
    }
}

fn what_scouts_settle_is_not_tried_again() {
    let rows = &[["", "a; b", "t apart fails:a; u apart runs:b; v", "killed::t survived"]];
    let mut checkout = checkout(rows);
    (checkout.settings.jobs, checkout.runner.eager) = (2, true);
    judge(&mut checkout, rows);
    // Each runs for the baseline first. A kill takes a failure, a control and a repeat.
    assert_eq!(checkout.runner.log.lock().unwrap().concat(), "ttttuuv");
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
        ["a flaky test can still kill", "a; b", "t runs:a fails:b flakes:2", "survived killed::t"],
        ["a test that has begun to fail by itself", "a", "t runs:a breaks:2", "inconclusive"],
        ["a test that does not clean up after a failure",
         "a; b", "t fails:a spoils:b", "inconclusive inconclusive"],
        ["a baseline gets a second try", "a", "t fails:a flakes:1", "killed::t"],
        ["a real edit's failure must repeat itself", "a fate:edit", "t flakes:2", "survived"],
        ["a real edit's control must pass", "a fate:edit", "t breaks:2", "inconclusive"],
    ];
    let mut checkout = checkout(rows);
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
        ["a switch that is never met again", "l behind:l", "t runs:l", "survived"],
        ["a slower way is tried first", "i", "t unforkable fails:i", "killed::t"],
        ["all is edited if only the instrumented suite fails",
         "j; k", "t unswitchable fails:j", "killed::t survived"],
    ];
    let mut checkout = checkout(rows);
    let notices = judge(&mut checkout, rows).notices;
    assert_eq!(checkout.ran(), "!a !b !c !d !e !g !h !j !k !l !x !z r s t");
    assert_eq!(count(&notices, "2/code.toy fails them: ::r, ::s"), 1);
    assert_eq!(count(&notices, "only when instrumented (::t)"), 1);
}

fn a_suite_that_cannot_judge_is_a_problem() {
    let rows = &[
        ["found no toy tests in 0", "a", "", "inconclusive"],
        [
            "the tests in 1 fail with no edit",
            "a; b",
            "t fails:ab; u red",
            "inconclusive inconclusive",
        ],
        ["even if 2/code.toy cannot be imported", "a fate:edit elsewhere", "t", "inconclusive"],
    ];
    let mut checkout = checkout(rows);
    // What scouts kill before the baseline turns red does not count.
    (checkout.settings.jobs, checkout.runner.eager) = (2, true);
    let Judgement { problems, notices, .. } = judge(&mut checkout, rows);
    assert_eq!(count(&notices, "instrumented"), 0);
    assert_eq!(rows.map(|row| count(&problems, row[0])), [1; 3]);
}
