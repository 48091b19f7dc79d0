//! Which survivors share a finding, and which of them leads.

use super::*;

#[test]
fn the_lead_is_the_mutant_that_says_most_and_the_rest_follow_by_position() {
    let at = |id, offset| survivor(id, 2).with(|it| it.mutant.start += offset);
    assert_eq!(grouped([at("b", 1), at("a", 0), at("seen", 2).seen(Never)]), "seen a b");
    assert_eq!(grouped([at("a", 0), at("input", 1).witness("age == 18")]), "input a");
    assert_eq!(grouped([at("input", 0).witness("x"), at("seen", 1).seen(Seen)]), "seen input");
    assert_eq!(grouped([survivor("a", 1).witness("x"), body("body", "0")]), "body a");
    assert_eq!(grouped([lost("a", 2), lost("b", 3).witness("x")]), "a b");
    let skip = forced("skip", 2, "false").seen(Seen).with(|it| it.mutant.end += 9);
    assert_eq!(grouped([at("a", 0), skip]), "skip a");
}

#[test]
fn survivors_of_different_causes_stay_apart() {
    let unreached = |id, line| survivor(id, line).outcome(Outcome::Unreached);
    let named = |id| survivor(id, 2).operator("named");
    let gated = |id, feature: &str| {
        survivor(id, 2).outcome(Outcome::NotBuilt).with(|it| it.features = vec![feature.into()])
    };
    let abroad = survivor("b", 2).with(|it| it.mutant.file = "tools.py".into());
    for (mutants, expected) in [
        (vec![named("a"), named("b")], "a | b"),
        (vec![gated("a", "gzip"), gated("b", "tls")], "a | b"),
        (vec![lost("a", 2), lost("b", 3).elsewhere()], "a | b"),
        (vec![body("a", "0"), abroad], "a | b"),
        (vec![unreached("a", 2), unreached("b", 3), unreached("c", 4).elsewhere()], "a b | c"),
        (vec![body("a", "0").outcome(Outcome::Unreached), survivor("b", 3)], "a | b"),
        (vec![survivor("a", 2).with(edit("x", "")), survivor("b", 2).with(edit("y", ""))], "a b"),
    ] {
        assert_eq!(grouped(mutants), expected);
    }
}

#[test]
fn calls_are_told_apart_by_their_whole_name() {
    let call = |id, name| survivor(id, 2).operator("chain").with(edit(name, ""));
    assert_eq!(grouped([call("a", ".trim_end()"), call("b", ".trim_start()")]), "a | b");
}

#[test]
fn only_a_skip_that_tests_take_and_miss_speaks_for_its_branch() {
    let branch = block(2, "`late` is true");
    let then = || survivor("then", 3).within(&branch);
    let skip = || forced("if", 2, "false").seen(Seen);
    assert_eq!(grouped([skip(), then()]), "if then");
    for apart in [
        skip().seen(Never),
        skip().operator("negation"),
        skip().with(|it| it.killed_on_base_by = Some("test".into())),
        skip().elsewhere(),
        skip().with(|it| it.mutant.blocks = vec![block(0, "`early` is true")]),
        skip().with(|it| it.mutant.end = branch.start + 1),
        forced("if", 2, "true").seen(Seen),
    ] {
        assert_eq!(grouped([apart, then()]), "if | then");
    }
    assert_eq!(grouped([skip().with(|it| it.mutant.end = branch.start), then()]), "if then");
}

#[test]
fn the_outermost_skip_takes_in_the_others() {
    let (outer, inner) = (block(2, "`late` is true"), block(3, "`cold` is true"));
    let mutants = [
        forced("outer", 2, "false").seen(Seen),
        forced("inner", 3, "false").seen(Seen).within(&outer),
        survivor("deep", 4).within(&outer).within(&inner),
    ];
    assert_eq!(grouped(mutants), "outer inner deep");
}

#[test]
fn a_statement_takes_in_edits_up_to_its_ends_if_tests_run_it() {
    let whole = || deleted("whole", 2, "save(a)").with(|it| it.mutant.end = 220);
    let part = |start, end| {
        survivor("part", 2)
            .with(|it| (it.mutant.site, it.mutant.start, it.mutant.end) = (205, start, end))
    };
    assert_eq!(grouped([whole(), part(200, 220)]), "whole part");
    assert_eq!(grouped([whole(), part(199, 210)]), "whole | part");
    assert_eq!(grouped([whole(), part(210, 221)]), "whole | part");
    let unreached = whole().outcome(Outcome::Unreached);
    assert_eq!(grouped([unreached, survivor("a", 2), part(205, 210)]), "whole | a | part");
}

#[test]
fn an_unentered_branch_takes_in_only_a_condition_that_changed_no_value() {
    let mut branch = block(2, "`late` is true");
    branch.start = 302;
    let inside = || survivor("inside", 4).behind(&[&branch]);
    let shifted = |line| survivor("if", line).with(|it| it.mutant.end = 303);
    for (mutants, expected) in [
        (vec![survivor("if", 3)], "inside if"),
        (vec![shifted(2)], "inside if"),
        (vec![shifted(3)], "if | inside"),
        (vec![survivor("above", 1)], "above | inside"),
        (vec![survivor("if", 2).elsewhere()], "if | inside"),
        (vec![survivor("if", 2).seen(Seen), survivor("too", 2)], "if too | inside"),
        (vec![lost("if", 2)], "if | inside"),
    ] {
        assert_eq!(grouped(mutants.into_iter().chain([inside()])), expected);
    }
    let earlier = survivor("earlier", 1).behind(&[&block(0, "`early` is true")]);
    assert_eq!(grouped([earlier, survivor("if", 2), inside()]), "earlier | inside if");
}

#[test]
fn code_that_tests_leave_before_takes_in_only_a_guard_that_always_held() {
    let guard = || forced("guard", 3, "true");
    let after = || survivor("after", 4).left_before();
    assert_eq!(grouped([guard().with(|it| it.mutant.end = 400), after()]), "after guard");
    for apart in [
        guard().seen(Seen),
        guard().with(|it| it.mutant.end = 401),
        guard().within(&block(2, "`early` is true")),
        guard().operator("named"),
        guard().with(|it| it.killed_on_base_by = Some("test".into())),
        forced("guard", 3, "false"),
    ] {
        assert_eq!(grouped([apart, after()]), "guard | after");
    }
    let branch = block(2, "`early` is true");
    let nested = [guard().within(&branch), survivor("after", 4).within(&branch).left_before()];
    assert_eq!(grouped(nested), "after guard");
    let unentered = [guard().within(&branch), survivor("after", 4).behind(&[&branch])];
    assert_eq!(grouped(unentered), "guard | after");
}

#[test]
fn a_branch_joins_the_innermost_code_that_tests_leave_before_it() {
    let (outer, inner) = (block(2, "`late` is true"), block(5, "`cold` is true"));
    let left = |id, line| survivor(id, line).within(&outer).left_before();
    let inside = || survivor("inside", 6).within(&outer).behind(&[&inner]);
    assert_eq!(grouped([left("a", 4), inside(), left("b", 8)]), "a inside b");
    assert_eq!(grouped([inside(), left("b", 8)]), "inside | b");
}

#[test]
fn statements_are_neighbours_within_one_block_however_long_they_are() {
    let first = || deleted("a", 2, "save(\n)");
    assert_eq!(grouped([first(), deleted("b", 4, "log()")]), "a b");
    for apart in [
        deleted("b", 5, "log()"),
        deleted("b", 4, "log()").elsewhere(),
        deleted("b", 4, "log()").within(&block(3, "`late` is true")),
        deleted("b", 4, "log()").operator("chain"),
        deleted("b", 4, "log()").outcome(Outcome::Unreached),
    ] {
        assert_eq!(grouped([first(), apart]), "a | b");
    }
}

#[test]
fn only_deleted_writes_to_one_attribute_in_one_function_are_a_patch() {
    let set = || deleted("set", 4, "self.mode = raw;");
    assert_eq!(grouped([deleted("save", 2, "old = self.mode;"), set()]), "save set");
    assert_eq!(grouped([deleted("query", 2, "self.mode = f('a = 1');"), set()]), "query set");
    assert_eq!(grouped([deleted("set", 2, "self.mode = self.mode")]), "set");
    assert_eq!(grouped([deleted("a", 2, "mode = raw"), deleted("b", 4, "mode = old")]), "a | b");
    let reset = || deleted("reset", 8, "self.mode = old;");
    for apart in
        [reset().elsewhere(), reset().operator("assignment"), reset().outcome(Outcome::Unreached)]
    {
        assert_eq!(grouped([set(), apart]), "set | reset");
    }
}

#[test]
fn no_mutant_is_lost_where_two_groups_would_join_each_other() {
    let swap = [deleted("a", 2, "self.x = self.y"), deleted("b", 4, "self.y = self.x")];
    assert_eq!(grouped(swap), "a b");
}

#[test]
fn a_class_is_one_operator_at_several_sites_of_one_function() {
    let outside = |id, line| survivor(id, line).with(|it| it.mutant.function = None);
    let findings = report([
        survivor("a", 2),
        survivor("b", 3).operator("negation"),
        survivor("c", 4).elsewhere(),
        lost("d", 5),
        outside("e", 6),
        outside("f", 7),
        survivor("g", 2).with(|it| it.mutant.file = "tools.py".into()),
    ])
    .findings;
    assert_eq!(findings.iter().map(|it| it.notes.len()).collect::<Vec<_>>(), [1; 7]);
}

#[test]
fn arms_on_consecutive_lines_are_one_table() {
    let arm = |id, line| deleted(id, line, "0 => 1,").operator("match-arm");
    assert_eq!(grouped([arm("a", 2), arm("b", 3), arm("c", 5)]), "a b | c");
}
