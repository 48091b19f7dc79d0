//! What a finding claims about the tests.

use unnoticed_model::Evidence;

use super::*;

#[test]
fn a_finding_stands_at_its_lead_and_names_each_test_once() {
    let other = lost("b", 3).evidence(|it| it.tests = vec!["test_new".into(), TEST.into()]);
    let finding = only([lost("a", 2).seen(Never).with(|it| it.mutant.column = 9), other]);
    assert_eq!((&*finding.file, finding.line, finding.column), ("src/age.py", 2, 9));
    assert_eq!(finding.rule, "boundary");
    assert_eq!(finding.tests, ["test_old", TEST, "test_new"]);
}

#[test]
fn each_gap_has_its_own_cause_and_headline() {
    let a = || survivor("a", 2);
    let gated =
        a().outcome(Outcome::NotBuilt).with(|it| it.features = vec!["x".into(), "y".into()]);
    let reasoned = a().operator("named").with(|it| it.detail = Some("off by one".into()));
    let script = a().with(|it| (it.mutant.function, it.mutant.blocks) = (None, vec![]));
    for (mutant, cause, headline) in [
        (lost("a", 2), Cause::LostKill, "`adult` is no longer checked by test_old"),
        (gated, Cause::NotBuilt, "no test is built with the feature `x,y`"),
        (a().left_before(), Cause::NotReached, "no test reaches this code in `adult`"),
        (script.behind(&[&block(1, "x")]), Cause::NotReached, "there is no test in which x"),
        (body("a", "0").seen(Seen), Cause::NotAsserted, "the body of `adult` can be replaced"),
        (forced("a", 2, "false").seen(Seen), Cause::NotAsserted, "tests take this branch"),
        (reasoned, Cause::Survives, "no test notices this edit: off by one"),
        (a().operator("named"), Cause::Survives, "no test notices this edit"),
        (a().operator("unlisted"), Cause::Survives, "no test notices this edit"),
        (a().seen(Seen), Cause::NotAsserted, "this edit changes a value, and no test checks it"),
    ] {
        let finding = only([mutant]);
        assert_eq!(finding.cause, cause, "{headline}");
        assert!(finding.message.starts_with(headline), "{}", finding.message);
    }
}

#[test]
fn a_blocking_lead_does_not_hide_the_cause_that_advice_shows() {
    let inside = survivor("inside", 3).behind(&[&block(2, "`late` is true")]);
    assert_eq!(only([survivor("if", 2), inside.advisory()]).cause, Cause::NotReached);
    let whole = body("body", "0").seen(Seen).advisory();
    assert_eq!(only([whole, survivor("a", 3)]).cause, Cause::NotAsserted);
}

#[test]
fn the_first_note_says_how_the_line_ran_and_what_the_probe_saw() {
    let note = |difference, edit: fn(&mut Evidence)| {
        only([survivor("a", 2).seen(difference).evidence(edit)]).notes.remove(0)
    };
    assert_eq!(only([survivor("a", 2)]).notes, ["the whole suite passes with this edit"]);
    for (note, expected) in [
        (note(Unknown, |it| it.test_count = 0), "the whole suite ran, and no test fails"),
        (
            note(Unknown, |it| (it.test_count, it.at_import) = (0, true)),
            "line runs when its module",
        ),
        (note(Unknown, |it| it.at_import = true), "3 tests ran this line 5 times, and"),
        (note(Unknown, |it| it.hits = 0), "3 tests ran this line, and"),
        (note(Unknown, |it| (it.test_count, it.hits) = (1, 1)), "1 test ran this line once, and"),
        (note(Never, |_| ()), "times, and the edit never changed a value"),
        (
            note(Seen, |it| it.tests.clear()),
            "times; the edit changed a value, yet the suite passed",
        ),
        (note(Seen, |it| it.result_changed = Some(false)), "thirty, but not the result of `adult`"),
    ] {
        assert!(note.contains(expected), "{note}");
    }
}

#[test]
fn a_site_adds_each_further_diagnosis_once() {
    let edge = |id, input| survivor(id, 2).seen(Never).witness(input);
    let finding = only([edge("a", "x"), edge("b", "y"), edge("c", "x"), edge("d", "y")]);
    let first = "3 tests ran this line 5 times, and `x` never held";
    assert_eq!(finding.notes, [first, "`y` never held"]);
}

#[test]
fn unreached_code_says_where_the_tests_part_from_it() {
    let a = || survivor("a", 3);
    let behind = || a().behind(&[&block(2, "`late` is true")]);
    for (mutant, parting) in [
        (a().outcome(Outcome::Unreached), "no test runs this code"),
        (a().behind(&[&block(1, "`adult` is called")]), "the function never runs"),
        (behind().evidence(|it| it.tests.clear()), "no test takes the branch at line 2"),
        (
            a().left_before(),
            "there are tests in which `adult` is called (line 1), but none gets to this code",
        ),
    ] {
        assert_eq!(
            only([mutant]).notes,
            [format!("{parting}, so nothing notices 1 edit on line 3")]
        );
    }
    assert!(only([behind().operator("named")]).notes[0].ends_with("turns away at line 2"));
    let closed_off = only([behind().with(|it| it.mutant.conditional = true)]);
    assert!(closed_off.notes[1].starts_with("it does not block"));
}

#[test]
fn a_folded_finding_counts_its_edits_and_keeps_only_missing_inputs() {
    let branch = block(2, "`late` is true");
    let others = [
        survivor("input", 3).seen(Never).witness("x"),
        forced("nested", 4, "true").seen(Never).witness("y"),
        survivor("unchecked", 5).seen(Seen).witness("z"),
        survivor("mute", 6).seen(Never),
    ]
    .map(|it| it.within(&branch));
    for (lead, subject, folded) in [
        (body("a", "0"), "it", "5 edits survive in it, on lines 2 to 6"),
        (
            forced("a", 2, "false"),
            "this line",
            "5 edits survive in the branch and its condition, on lines 2 to 6",
        ),
    ] {
        let lead = lead.seen(Seen);
        let [alone] = &only([lead.clone()]).notes[..] else { panic!() };
        assert!(alone.starts_with(&format!("3 tests ran {subject} 5 times")), "{alone}");
        let notes = only([lead].into_iter().chain(others.clone())).notes;
        assert_eq!(notes, [alone, folded, "`x` never held", "`y` never held"]);
    }
    assert!(only([body("a", "true").seen(Seen)]).notes[0].starts_with("3 tests ran it 5 times"));
}

#[test]
fn an_unentered_branch_does_not_repeat_its_own_condition() {
    let finding = only([
        forced("if", 2, "false").seen(Never).witness("late"),
        survivor("edge", 2).seen(Never).witness("x"),
        survivor("inside", 3).behind(&[&block(2, "`late` is true")]),
    ]);
    assert_eq!(finding.notes[1..], ["`x` never held"]);
}

#[test]
fn lost_kills_and_features_say_how_much_they_cover() {
    let note = only([lost("a", 2), lost("b", 5)]).notes.remove(0);
    assert!(note.starts_with("on the base test_old noticed 2 edits on lines 2 to 5"), "{note}");
    let gated = [("b.rs", 2), ("a.rs", 3), ("b.rs", 4)].map(|(file, line)| {
        let unbuilt = survivor(file, line).outcome(Outcome::NotBuilt);
        unbuilt.with(|it| (it.mutant.file, it.features) = (file.into(), vec!["tls".into()]))
    });
    assert_eq!(only(gated).notes, ["3 edits in a.rs and b.rs could not be tried while it is off"]);
}
