mod folding;
mod notes;
mod remedies;

use unnoticed_model::Difference::{Never, Seen, Unknown};
use unnoticed_model::{Cause, Finding, Judged, Outcome, Verdict};

use crate::samples::{Sample, TEST, block, names, report, survivor};

fn only(mutants: impl IntoIterator<Item = Judged>) -> Finding {
    let findings = report(mutants).findings;
    assert_eq!(findings.len(), 1, "{findings:#?}");
    findings[0].clone()
}

fn edit(original: &str, replacement: &str) -> impl FnOnce(&mut Judged) {
    |it| (it.mutant.original, it.mutant.replacement) = (original.into(), replacement.into())
}

/// The mutants of each finding, as in "lead other | next".
fn grouped(mutants: impl IntoIterator<Item = Judged>) -> String {
    let findings = report(mutants).findings;
    findings.iter().map(|it| names(&it.mutants).join(" ")).collect::<Vec<_>>().join(" | ")
}

fn forced(id: &str, line: u32, truth: &str) -> Judged {
    survivor(id, line).operator("condition").with(edit("late", truth))
}

fn deleted(id: &str, line: u32, statement: &str) -> Judged {
    survivor(id, line).operator("statement").with(edit(statement, ""))
}

fn body(id: &str, stand_in: &str) -> Judged {
    survivor(id, 2).operator("body").with(edit("{ work() }", &format!("{{ {stand_in} }}")))
}

fn lost(id: &str, line: u32) -> Judged {
    survivor(id, line).with(|it| it.killed_on_base_by = Some("test_old".to_owned()))
}

#[test]
fn a_missing_input_is_named_with_the_values_seen() {
    let finding = only([survivor("a", 2).seen(Never).witness("age == 18").with(|it| {
        it.evidence.as_mut().unwrap().values = ["7", "30", "41"].map(String::from).into();
    })]);
    assert_eq!(finding.cause, Cause::NeverDiffers);
    assert_eq!(finding.message, "no test stands on this boundary");
    assert_eq!(
        finding.notes,
        ["3 tests ran this line 5 times, and `age == 18` never held (age was 7, 30, 41)"]
    );
    assert_eq!(finding.remedy, format!("add a case with `age == 18`; nearest test: {TEST}"));
    assert_eq!(finding.replay.unwrap(), "unnoticed recheck a");
}

#[test]
fn a_changed_result_asks_for_an_assertion_and_not_for_an_input() {
    let finding = only([survivor("a", 2)
        .seen(Seen)
        .witness("age == 18")
        .with(edit(">=", ">"))
        .with(|it| it.evidence.as_mut().unwrap().result_changed = Some(true))]);
    assert_eq!(finding.cause, Cause::NotAsserted);
    assert!(finding.notes[0].contains("`adult` returned something else"));
    assert_eq!(
        finding.remedy,
        format!("assert the exact result of `adult` in {TEST}, to notice `>` in place of `>=`")
    );
}

#[test]
fn without_a_probe_nothing_is_claimed_about_values() {
    let finding = only([survivor("a", 2).seen(Unknown)]);
    assert_eq!(finding.cause, Cause::Survives);
    assert_eq!(finding.notes, ["3 tests ran this line 5 times, and no test fails with the edit"]);
    assert!(finding.remedy.starts_with("add a case on the boundary"));
}

#[test]
fn an_unentered_block_takes_in_its_condition_and_names_every_case() {
    let (outer, inner) = (block(2, "`age < 0` is true"), block(3, "`strict` is true"));
    let forced =
        survivor("forced", 2).seen(Never).with(|it| it.mutant.replacement = "False".into());
    let found = report([
        forced,
        survivor("edge", 2).seen(Never).witness("age == 0"),
        survivor("inside", 3).behind(&[&outer]),
        survivor("deeper", 4).behind(&[&outer, &inner]),
        survivor("after", 6).seen(Never),
    ]);
    let [finding, after] = found.findings.as_slice() else { panic!("{found:#?}") };
    assert_eq!(names(&finding.mutants), ["inside", "forced", "edge", "deeper"]);
    assert_eq!(finding.message, "there is no test in which `age < 0` is true");
    assert!(
        finding.notes[0].starts_with(&format!("{TEST} comes nearest and turns away at line 2"))
    );
    assert!(finding.remedy.contains("`age == 0` (line 2)"));
    assert!(finding.remedy.contains("`strict` is true (line 4)"));
    assert_eq!(names(&after.mutants), ["after"]);
}

#[test]
fn an_uncalled_function_asks_for_each_case_once() {
    let (body, branch) = (block(1, "`adult` is called"), block(2, "`age > 3` is true"));
    let finding = only([
        survivor("condition", 2).behind(&[&body]).witness("age > 3"),
        survivor("inside", 3).behind(&[&body, &branch]),
    ]);
    assert_eq!(finding.message, "no test calls `adult`");
    assert_eq!(finding.remedy.matches("`age > 3`").count(), 1);
}

#[test]
fn a_body_that_can_go_takes_in_its_function_and_no_other() {
    let other = survivor("other", 9).with(|it| it.mutant.function.as_mut().unwrap().start = 800);
    let body = survivor("body", 2).operator("body").seen(Seen);
    let found = report([body, survivor("edge", 3).seen(Never).witness("age == 18"), other]);
    assert_eq!(names(&found.findings[0].mutants), ["body", "edge"]);
    assert!(found.findings[0].remedy.contains("`age == 18` (line 3)"));
    assert_eq!(names(&found.findings[1].mutants), ["other"]);
}

#[test]
fn a_blocking_mutant_leads_and_advice_alone_passes() {
    let advice = survivor("advice", 2).seen(Never).advisory();
    let finding = only([advice.clone(), survivor("blocker", 2)]);
    assert_eq!((finding.id.0.as_str(), finding.blocking), ("blocker", true));
    assert_eq!(report([advice]).verdict, Verdict::Pass);
}

#[test]
fn a_class_that_recurs_is_named_on_each_of_its_findings() {
    let findings = report([survivor("a", 2), survivor("b", 4), survivor("c", 7)]).findings;
    let note = "one of 3 boundary gaps in `adult` (lines 2 to 7): fix them together".to_owned();
    assert_eq!(findings.iter().filter(|finding| finding.notes.contains(&note)).count(), 3);
}

#[test]
fn lost_kills_give_one_finding_for_each_test() {
    let lost = |id, line, test: &str| {
        survivor(id, line).with(|it| it.killed_on_base_by = Some(test.to_owned()))
    };
    let findings = report([lost("a", 2, "one"), lost("b", 3, "one"), lost("c", 4, "two")]).findings;
    assert_eq!(findings.iter().map(|it| it.mutants.len()).collect::<Vec<_>>(), [2, 1]);
    assert!(findings.iter().all(|it| it.blocking && it.cause == Cause::LostKill));
}

#[test]
fn code_behind_a_feature_blocks_and_code_for_another_platform_does_not() {
    let unbuilt = |id, line| survivor(id, line).outcome(Outcome::NotBuilt);
    let gated = |id, line| unbuilt(id, line).with(|it| it.features = vec!["tls".into()]);
    let finding = only([gated("a", 2), gated("b", 9), unbuilt("c", 12)]);
    assert_eq!((finding.blocking, names(&finding.mutants)), (true, vec!["a", "b"]));
    assert!(finding.remedy.contains(r#"`[rust] features = ["tls"]`"#));
}

#[test]
fn each_call_of_a_chain_has_its_own_finding_and_is_named() {
    let call = |id, operator, old, new| survivor(id, 2).operator(operator).with(edit(old, new));
    let found = report([
        call("dropped", "chain", ".trim()", ""),
        call("halved", "near-miss", "trim", "trim_start"),
        call("other", "near-miss", "starts_with", "ends_with"),
    ]);
    let trim = found.findings.iter().find(|it| it.id.0 == "dropped").unwrap();
    assert_eq!((found.findings.len(), names(&trim.mutants)), (2, vec!["dropped", "halved"]));
    assert!(trim.remedy.contains("really changes, to notice the loss of `.trim()`; "));
    assert!(trim.remedy.ends_with("different results, to notice `trim_start` in place of `trim`"));
}

#[test]
fn a_branch_that_can_be_skipped_takes_in_its_survivors() {
    let inside = |id, line, block| survivor(id, line).with(|it| it.mutant.blocks.push(block));
    let found = report([
        survivor("skip", 2).operator("condition").with(edit("late", "False")).seen(Seen),
        inside("then", 3, block(2, "`late` is true")),
        inside("else", 5, block(2, "`late` is false")),
        inside("later", 7, block(6, "`late` is true")),
    ]);
    let groups: Vec<_> = found.findings.iter().map(|it| names(&it.mutants)).collect();
    assert_eq!(groups, [vec!["skip", "then"], vec!["else"], vec!["later"]]);
    assert!(found.findings[0].remedy.contains("that needs `late` to be true"));
}

#[test]
fn code_after_a_guard_that_always_holds_takes_in_that_guard() {
    let guard = |id, line| survivor(id, line).operator("condition").with(edit("done", "true"));
    let after = survivor("after", 6).left_before();
    let found = report([guard("earlier", 2), guard("guard", 4), after]);
    let groups: Vec<_> = found.findings.iter().map(|it| names(&it.mutants)).collect();
    assert_eq!(groups, [vec!["earlier"], vec!["after", "guard"]]);
}

#[test]
fn a_statement_that_can_go_takes_in_the_edits_within_it() {
    let whole = survivor("whole", 2).operator("statement").with(|it| it.mutant.end += 20);
    let part = survivor("part", 2).with(|it| (it.mutant.site, it.mutant.end) = (205, 210));
    assert_eq!(names(&only([whole, part]).mutants), ["whole", "part"]);
}

#[test]
fn a_predicate_folds_only_if_both_answers_survive_and_keeps_its_missing_inputs() {
    let body = |answer| survivor(answer, 2).operator("body").with(edit("age >= 18", answer));
    let edge = survivor("edge", 2).seen(Never).witness("age == 18").with(|it| {
        it.evidence.as_mut().unwrap().values = vec!["30".into()];
    });
    let missing = "`age == 18` never held (age was 30)";
    let [stuck, boundary] = &report([body("true"), edge.clone()]).findings[..] else { panic!() };
    assert_eq!(stuck.message, "`adult` can always return `true`, and no test fails");
    assert_eq!(stuck.remedy, "assert a case in which `adult` returns `false`");
    assert!(boundary.notes[0].ends_with(missing));

    let folded = only([body("true"), body("false"), edge]);
    assert!(folded.notes.contains(&missing.to_owned()));
    assert!(folded.remedy.contains("add a case with `age == 18`"));
}

#[test]
fn code_for_another_environment_blocks_only_where_tests_reach_it() {
    let branch = block(2, "`PY312` is true");
    let marked = |id| survivor(id, 3).with(|it| it.mutant.conditional = true);
    let check = survivor("check", 2).seen(Never);
    assert!(!only([check, marked("a").behind(&[&branch])]).blocking);
    assert!(only([marked("a")]).blocking);
    assert!(only([marked("a").behind(&[&branch]), survivor("b", 4).behind(&[&branch])]).blocking);
}

#[test]
fn statements_in_a_row_that_can_go_are_one_finding() {
    let gone = |id, line| survivor(id, line).operator("statement").with(edit(id, ""));
    let found = report([gone("detach", 2), gone("attach", 3), gone("count", 4), gone("far", 6)]);
    let groups: Vec<_> = found.findings.iter().map(|it| names(&it.mutants)).collect();
    assert_eq!(groups, [vec!["detach", "attach", "count"], vec!["far"]]);
    assert!(found.findings[0].remedy.contains("assert the effect of `attach`"));
}

#[test]
fn saving_setting_and_restoring_an_attribute_are_one_finding() {
    let gone = |id, line, text| survivor(id, line).operator("statement").with(edit(text, "pass"));
    let found = report([
        survivor("save", 2).operator("assignment").with(edit("sys.stdout", "None")),
        gone("set", 4, "sys.stdout = buffer"),
        gone("other", 6, "sys.stderr = buffer"),
        gone("restore", 8, "sys.stdout = old"),
    ]);
    let groups: Vec<_> = found.findings.iter().map(|it| names(&it.mutants)).collect();
    assert_eq!(groups, [vec!["save", "set", "restore"], vec!["other"]]);
}

#[test]
fn a_branch_that_tests_leave_before_is_a_part_of_the_code_around_it() {
    let left = survivor("condition", 5).left_before();
    let found = report([
        survivor("earlier", 3).behind(&[&block(2, "`early` is true")]),
        left,
        survivor("inside", 6).behind(&[&block(5, "`late` is true")]),
    ]);
    let groups: Vec<_> = found.findings.iter().map(|it| names(&it.mutants)).collect();
    assert_eq!(groups, [vec!["earlier"], vec!["condition", "inside"]]);
    assert!(found.findings[1].remedy.contains("`late` is true (line 6)"));
}
