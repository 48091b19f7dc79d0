//! Which trials it takes to reach an outcome.
//!
//! `a:tu` runs the tests `t` and `u` apart with the mutant `a` on, `ab=tu` runs them together, and
//! `:t` is a control. `~` is beside other workers, `^` from import on, and `*` sealed.

use unnoticed_engine::Examine;

use crate::checkout::{Checkout, Row};

crate::scenarios![
    a_kill_takes_a_failure_a_control_and_a_repeat,
    the_likeliest_tests_go_first_and_the_rest_by_the_cheapest_way,
    survivors_share_a_run_unless_they_clash,
    a_failed_batch_is_shared_out,
    beside_other_workers_only_a_sealed_failure_counts,
    what_scouts_settle_is_not_tried_again,
    a_test_is_examined_no_further_than_was_asked,
    nothing_runs_after_an_interrupt,
    only_a_real_edit_that_fails_is_repeated_and_controlled,
];

/// Compares the trials that have one of `signs`, in any order if some ran side by side.
fn expect(rows: &[Row], signs: &[char], prepare: impl Fn(&mut Checkout)) {
    let mut checkout = Checkout::of(rows);
    prepare(&mut checkout);
    checkout.judge();
    let (log, mut wrong) = (checkout.runner.log(), String::new());
    for (folder, [shows, .., expected]) in rows.iter().enumerate() {
        let own = log.trials.iter().filter(|it| it.0 == folder.to_string() && it.1.contains(signs));
        let mut trials: Vec<_> = own.map(|it| &*it.1).collect();
        let mut expected: Vec<_> = expected.split_whitespace().collect();
        if trials.iter().any(|it| it.starts_with('~')) {
            trials.sort_unstable();
            expected.sort_unstable();
        }
        if trials != expected {
            wrong += &format!("\n{shows}, but ran {}", trials.join(" "));
        }
    }
    assert!(wrong.is_empty(), "{wrong}");
}

const ALL: &[char] = &[':', '='];

fn a_kill_takes_a_failure_a_control_and_a_repeat() {
    #[rustfmt::skip]
    let rows = &[
        ["one control serves many", "a; b", "t fails:ab", "a:t :t a:t b:t b:t"],
        ["a count of steps needs no repeat", "a", "t spins:a takes:1 alone:1", "a:t :t"],
        ["nor where it is a little slower alone", "a", "s; t spins:a takes:1 alone:2.04", "a:t :t"],
        ["but where it is much slower", "a", "s; t spins:a takes:1 alone:2.05", "a:t :t a:t"],
        ["a test with outside state has two controls, and one at the end",
         "a", "t port fails:a", "a:t :t :t a:t :t"],
        ["a slower one does without the second", "a", "t port fails:a takes:0.1", "a:t :t a:t :t"],
        ["a slow one does without both", "a", "t port fails:a takes:1", "a:t :t a:t"],
        ["a control may take as long as the suite, and teaches the repeat",
         "a", "s apart takes:20; t apart alone:15 fails:a", "a:t :t a:t"],
        ["a file that fails to import does so for one test",
         "a import fatal", "t collected; u; z takes:9", "^a:tuz ^:t ^a:t"],
        ["any other failure at import falls on all",
         "a import fatal", "t; u; z takes:9", "^a:tuz ^:tuz ^a:tuz"],
        ["a count of steps outside tests has nothing to compare with",
         "a import fatal", "t loops", "^a:t ^:t ^a:t"],
        ["one test with outside state is enough for a second control",
         "a import fatal", "t port takes:0.001; u takes:0.002; z takes:0.09",
         "^a:tuz ^:tuz ^:tuz ^a:tuz"],
        ["after a false alarm the search goes on",
         "a", "t apart runs:a flakes:2; u apart fails:a takes:1", "a:tu :t a:t a:tu :u a:u"],
        ["a test that needs another is tried apart only once",
         "a; b", "t; u needs:t runs:ab", "a:u :u b=tu a=tu"],
    ];
    expect(rows, ALL, |_| {});
}

fn the_likeliest_tests_go_first_and_the_rest_by_the_cheapest_way() {
    #[rustfmt::skip]
    let rows = &[
        ["the first try ends past a tenth of the suite's time",
         "a", "t runs:a takes:1; u runs:a takes:2; v runs:a takes:3; z takes:4", "a:tu a:v a=tuvz"],
        ["the rest may take half of it",
         "a", "t runs:a takes:2; u runs:a takes:5; z takes:3", "a:t a:u a=tuz"],
        ["and past that the whole suite stands in",
         "a; b", "t runs:ab takes:2; u runs:ab takes:6; z takes:2", "a:t b:t a=tuz b=tuz"],
        ["unless they have a process each", "a", "t apart runs:a; u apart runs:a takes:0.02", "a:t a:u"],
        ["even one of them",
         "a", "t runs:a; u runs:a takes:0.02; v apart runs:a takes:0.03", "a:t a:uv a=tu"],
        ["or no known file", "a", "t runs:a; u homeless runs:a takes:0.02", "a:t a:u a=tu"],
        ["code at import is first tried on one file, then on what reaches it",
         "a import", "t; u file:b runs:a takes:9; v file:b takes:2; w takes:3; z file:b takes:99",
         "^a:tw ^a:u ^a=tuvwz"],
        ["a killer of a neighbour goes first",
         "a; b", "t apart runs:ab; u apart fails:ab takes:0.02", "a:t a:u :u a:u b:u b:u"],
        ["a test that is alone in its process needs no second run", "a", "t runs:a; u group:b", "a:t"],
    ];
    expect(rows, ALL, |_| {});
}

fn survivors_share_a_run_unless_they_clash() {
    #[rustfmt::skip]
    let rows = &[
        ["strangers share", "a; b; c", "t runs:abc; u; v group:b; w apart runs:a", "abc=tu"],
        ["one switch has one setting", "a; b mark:0", "t runs:ab; u", "a=tu b=tu"],
        ["edits that overlap", "a spans:12; b", "t runs:ab; u", "a=tu b=tu"],
        ["edits that only touch", "a spans:11; b", "t runs:ab; u", "ab=tu"],
        ["a guard and what it guards", "a; b inside:1", "t runs:ab; u", "a=tu b=tu"],
        ["whichever comes first", "a inside:2; b", "t runs:ab; u", "a=tu b=tu"],
        ["a block that another line guards", "a; b inside:7", "t runs:ab; u", "ab=tu"],
        ["given a choice, one function's mutants part",
         "a; b mark:0 in:f; c", "t runs:abc; u", "a=tu bc=tu"],
        ["what makes shared state runs alone",
         "a; b global; c; d", "t runs:abd shares:c; u", "b=tu c=tu ad=tu"],
        ["though only one test makes it", "a; b", "t shares:a runs:b; u runs:a", "a=tu b=tu"],
        ["a test that came unasked need not run it", "a; b", "t runs:ab brings:u; u", "ab=tu"],
        ["earlier files are left out", "a; b", "s file:b; t runs:a; u file:c runs:b", "ab=tu"],
        ["for a single one too", "a", "s file:b; t runs:a; u", "a=tu"],
        ["unless a test is known to need another",
         "a; b; c", "r file:b; s needs:r runs:c; t runs:ab", "c=rst ab=rst"],
        ["a suite that fails by itself gets three more tries",
         "a", "t runs:a breaks:2", "a=t a=t =t a=t =t a=t =t"],
        ["a hidden one gets another run", "a; b behind:a; c", "t runs:abc; u", "abc=tu b=tu"],
    ];
    expect(rows, &['='], |_| {});
    #[rustfmt::skip]
    let rows = &[
        ["each worker gets a batch", "a; b", "t runs:ab; u", "~a=tu ~b=tu"],
        ["a lone one counts as a batch", "a; b; c global", "t runs:abc; u", "~ab=tu ~c=tu"],
    ];
    expect(rows, &['='], |checkout| checkout.settings.jobs = 2);
}

fn a_failed_batch_is_shared_out() {
    #[rustfmt::skip]
    let rows = &[
        ["the failed test is tried after each one's first",
         "a; b", "t runs:ab; u sees:a", "a:t b:t ab=tu a:tu b:tu :tu a:tu b=tu"],
        ["but not for one that it infects, or that comes later",
         "a; b; c", "t runs:ab; u sees:a runs:b; v runs:c; z takes:9",
         "a:t b:tu c:v abc=tuvz a:tu :tu a:tu bc=tuvz"],
        ["if that shows nothing, those that ran in the failed test part",
         "a; b; c", "t runs:ac; u runs:b; v runs:ac flakes:4; z takes:9",
         "a:tv b:u c:tv abc=tuvz b:uv bc=tuvz a=tuvz"],
    ];
    expect(rows, ALL, |_| {});
}

fn beside_other_workers_only_a_sealed_failure_counts() {
    #[rustfmt::skip]
    let rows = &[
        ["a sealed repeat", "a; b", "t fails:a; u apart runs:b", "~a:t ~:t* ~a:t* ~b:u"],
        ["a count of steps needs no seal", "a; b", "t spins:a; u apart runs:b", "~a:t ~:t ~b:u"],
        ["lateness is judged alone", "a; b", "t hangs:a; u apart runs:b", "~a:t ~b:u :t a:t"],
        ["so is a test that fails when sealed",
         "a; b", "t port fails:a takes:1; u apart runs:b", "~a:t ~:t* ~b:u :t a:t"],
        ["and one that cannot be sealed",
         "a; b", "t unsealed fails:a; u apart runs:b", "~a:t ~:t* ~b:u :t a:t"],
        ["all is done again after a write to the worktree",
         "a; b", "t soils:a; u apart runs:b", "~a:t ~b:u a:t b:u"],
        ["a failure in the whole suite is verified on the spot",
         "a import; b import in:f", "t; u sees:a takes:0.02",
         "~^a:t ~^b:t ~^a=tu ~^b=tu ~^:u* ~^a:u*"],
        ["code at import meets its neighbours' killers before the whole suite",
         "a import; b import; c import; d import; e",
         "t runs:abcd shares:e takes:2; u homeless fails:b sees:a runs:d takes:99",
         "~^a:t ~^b:t ~^b:u ~^:u* ~^b:u* ~^c:t ~^d:t ~^d:u ~e:t \
          ~^a:u ~^a:u* ~^c:u ~^c=tu ~^d=tu ~e=tu"],
    ];
    expect(rows, ALL, |checkout| checkout.settings.jobs = 2);
    #[rustfmt::skip]
    let rows = &[
        ["one job has one worker", "a; b", "t apart runs:ab; u apart sleeps takes:9", "a:t b:t"],
        ["unless the tests mostly wait", "a; b", "t apart runs:ab sleeps takes:9", "~a:t ~b:t"],
        ["for more than half of their time",
         "a; b", "t apart runs:a sleeps takes:4; u apart runs:b takes:5", "a:t b:u"],
    ];
    expect(rows, ALL, |_| {});
}

fn what_scouts_settle_is_not_tried_again() {
    #[rustfmt::skip]
    let rows = &[
        ["a kill", "a", "t fails:a; u apart fails:a", "~a:t*"],
        ["a pass", "a", "t runs:a; u apart runs:a", "~a:t* ~a:u*"],
        ["a suspicion waits for the end", "a", "t hangs:a; u apart runs:a takes:1", "~a:t* a:tu :t a:t"],
        ["so does a trial that was not sealed", "a", "t unsealed fails:a", "~a:t* a:t :t a:t"],
        ["and code at import", "a import", "t fails:a", "^a:t ^:t ^a:t"],
        ["none starts once the baseline is over", "a", "t last fails:a", "a:t"],
        ["none counts if the baseline wrote to the worktree", "a", "t fails:a; u dirty", "~a:t* a:t"],
        ["their killers go first",
         "a; b import", "t runs:ab last; u fails:ab takes:0.02", "~a:u* ^b:u ^:u ^b:u"],
    ];
    expect(rows, ALL, |it| (it.settings.jobs, it.runner.eager) = (2, true));
}

fn a_test_is_examined_no_further_than_was_asked() {
    #[rustfmt::skip]
    let rows = &[
        ["a known killer", "a; b", "t apart fails:a runs:b; u apart fails:b takes:0.02", "a:t a:t b:t b:u b:u"],
        ["one kill is enough, and runaways come last",
         "a; b", "t apart spins:a fails:b; u apart fails:ab takes:1", "a:tu b:tu b:t b:u"],
        ["all tests share one trial, whatever else the runner brings",
         "a", "t fails:a; u runs:a brings:n takes:1; v runs:a takes:2; n ignored", "a:tu a:t a:uv"],
        ["a survivor tells nothing", "a", "t apart runs:a", "a:t"],
    ];
    expect(rows, &['a', 'b'], |it| it.request.examine = Examine::ChangedUntilKill);
}

fn nothing_runs_after_an_interrupt() {
    // Each with the number of its trials, of which each in turn is the one that is interrupted.
    let ways = [
        ("a", "t; u needs:t fails:a", 7),
        ("a; b", "t runs:ab flakes:2,4,5", 8),
        ("a", "t port fails:a; u fails:a takes:0.02", 7),
    ];
    let stops = ways.iter().flat_map(|way| (1..=way.2).map(move |last| (way, last)));
    let mut checkout = Checkout::new();
    for (at, ((code, tests, _), last)) in stops.clone().enumerate() {
        checkout.project(&at.to_string(), code, &format!("{tests} stops:{last}"));
    }
    checkout.request.examine = Examine::Changed;
    checkout.judge();
    assert!(!checkout.ran().contains('!'));
    for (at, (way, last)) in stops.enumerate() {
        let trials =
            checkout.runner.log().trials.iter().filter(|it| it.0 == at.to_string()).count();
        assert_eq!(trials, last, "{way:?}");
    }
}

fn only_a_real_edit_that_fails_is_repeated_and_controlled() {
    let rows = &[
        ["a survivor in each of two files", "a fate:edit", "t noted", "t !a t !z t"],
        ["a runaway", "b fate:edit", "u noted hangs:b", "u !b u !b u u"],
        ["switches that were placed wrongly need no plain run", "c", "v misplaced", "v"],
    ];
    let mut checkout = Checkout::of(rows);
    checkout.write("0/more.toy", "z fate:edit");
    assert_eq!(checkout.judge().notices.iter().filter(|it| it.contains("own")).count(), 1);
    assert_eq!(checkout.runner.log().ran.join(" "), rows.map(|row| row[3]).join(" "));
}
