//! What a finding asks its reader to add.

use unnoticed_model::Evidence;

use super::*;

/// The steps, without the pointer to the nearest test.
fn steps(mutants: impl IntoIterator<Item = Judged>) -> Vec<String> {
    let remedy = only(mutants).remedy;
    remedy.split("; ").filter(|it| !it.starts_with("nearest test")).map(str::to_owned).collect()
}

#[test]
fn a_lone_survivor_gets_the_one_step_that_its_evidence_supports() {
    let a = || survivor("a", 2).with(edit("<", "<="));
    for (mutant, step) in [
        (a().witness("x"), "assert the outcome of a case with `x`"),
        (a().seen(Never), "add a case on the boundary, to notice `<=` in place of `<`"),
        (a().operator("named"), "add a test, to notice `<=` in place of `<`"),
        (deleted("a", 2, "save();"), "assert the effect of `save()`"),
        (body("a", ""), "assert an effect of `adult`"),
        (body("a", "0"), "assert a result or an effect of `adult` that `0` would not give"),
        (
            body("a", "0").seen(Never),
            "add a case in which `adult` does something other than `0`, and assert it",
        ),
        (
            forced("a", 2, "false").seen(Seen),
            "assert a result or an effect of `adult` that needs `late` to be true",
        ),
    ] {
        assert_eq!(steps([mutant]), [step]);
    }
    assert_eq!(
        steps([lost("a", 2)])[0],
        "restore test_old, or check the same behaviour of `adult` elsewhere"
    );
    let gated =
        a().outcome(Outcome::NotBuilt).with(|it| it.features = vec!["x".into(), "y".into()]);
    assert!(steps([gated])[0].ends_with("or pass `--features x,y`"));
}

#[test]
fn unreached_code_asks_for_the_way_in() {
    let behind = |line| survivor("a", line).behind(&[&block(2, "`late` is true")]);
    for (mutant, goal) in [
        (survivor("a", 2).behind(&[&block(1, "`adult` is called")]), "that calls `adult`"),
        (behind(3), "in which `late` is true"),
        (behind(3).operator("named"), "in which `late` is true"),
        (behind(4), "in which `late` is true and line 4 runs"),
        (survivor("a", 4).left_before(), "that gets to line 4 of `adult`"),
        (survivor("a", 4).within(&block(2, "x")).left_before(), "that gets to line 4 of `adult`"),
        (body("a", "0").witness("x").outcome(Outcome::Unreached), "that gets to line 2 of `adult`"),
    ] {
        assert_eq!(steps([mutant]), [format!("add a test {goal}, and assert what happens")]);
    }
}

#[test]
fn an_unchecked_value_asks_for_an_assertion_in_one_test_where_that_will_do() {
    let unchecked = |id, tests: &[&str], result_changed| {
        let tests = tests.iter().map(|it| it.to_string()).collect();
        let mutant = survivor(id, 2).with(edit(id, "")).seen(Seen);
        mutant.evidence(|it| (it.tests, it.result_changed) = (tests, result_changed))
    };
    let more = "assert more of what `adult` returns or does in";
    assert_eq!(
        steps([
            unchecked("a", &["one"], None),
            unchecked("b", &["two", "one"], None),
            unchecked("c", &["three", "four"], None),
            unchecked("d", &[], None),
        ]),
        [
            format!("{more} one, to notice the loss of `a` and the loss of `b`"),
            format!("{more} three, to notice the loss of `c`"),
            format!("{more} a test, to notice the loss of `d`"),
        ]
    );
    let masked = steps([unchecked("a", &["one"], Some(false))]).remove(0);
    assert!(masked.contains("decides the result of `adult`, or assert its side effect in one"));
}

#[test]
fn a_body_lists_what_its_assertion_leaves_open_with_blocking_needs_first() {
    let (outer, inner) = (block(7, "`late` is true"), block(8, "`cold` is true"));
    let input = |id, line| survivor(id, line).seen(Never).witness(id);
    let found = steps([
        body("body", "").seen(Seen),
        input("advice", 3).advisory(),
        input("y", 5),
        input("x", 4).with(|it| it.mutant.start = 550),
        input("y", 6),
        input("x", 7),
        survivor("unchecked", 6).seen(Seen),
        deleted("step", 7, "save()"),
        survivor("deep", 9).behind(&[&outer, &inner]),
    ]);
    let expected = [
        "assert an effect of `adult`",
        "add a case for each of `x` (lines 4 and 7), `y` (lines 5 and 6) and `advice` (line 3)",
        "assert the effect of `save()` (line 7)",
        "cover the case in which `cold` is true (line 9)",
    ];
    assert_eq!(found, expected);
}

#[test]
fn taking_a_branch_is_all_that_its_forced_condition_needs() {
    let inside = survivor("inside", 3).behind(&[&block(2, "`late` is true")]);
    for truth in ["True", "false"] {
        assert_eq!(steps([forced("if", 2, truth), inside.clone()]).len(), 1);
    }
    let guarded = steps([forced("if", 2, "true"), survivor("after", 4).left_before()]);
    assert!(guarded[1].ends_with("what it does, to notice `true` in place of `late` (line 2)"));
}

#[test]
fn a_skipped_branch_still_asks_for_what_its_other_edits_need() {
    let then = survivor("then", 3).within(&block(2, "`late` is true")).seen(Never).witness("x");
    let found = steps([forced("if", 2, "false").seen(Seen), then]);
    assert_eq!(found[1..], ["add a case with `x` (line 3)"]);
}

#[test]
fn the_nearest_test_is_named_unless_a_step_has_named_it() {
    let tests = |it: &mut Evidence| it.tests = vec!["near".into(), "far".into()];
    let finding = only([survivor("a", 3).behind(&[&block(2, "x")]).evidence(tests)]);
    assert!(finding.notes[0].starts_with("near comes nearest"));
    assert!(finding.remedy.ends_with("; nearest test: near"));
    let sharper = only([survivor("a", 2).seen(Seen), survivor("b", 2).seen(Never).witness("x")]);
    assert_eq!(sharper.remedy.matches(TEST).count(), 1);
}
