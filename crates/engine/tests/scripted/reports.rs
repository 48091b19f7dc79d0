//! What is said of survivors, and of the tests themselves.

use unnoticed_engine::{Examine, Request};
use unnoticed_model::{Difference, Evidence, Id, Judgement, TestRecord, TurnAway};

use crate::checkout::Checkout;
use crate::{SECRET, has_own_process};

crate::scenarios![
    a_survivor_comes_with_what_the_tests_saw,
    tests_are_judged_by_what_they_kill,
    a_changed_result_is_only_claimed_where_both_are_known,
    a_test_is_credited_with_every_way_of_noticing,
    whole_files_have_all_their_idle_tests_named,
    an_outcome_comes_with_its_reason,
    a_list_is_in_order_and_runs_nothing,
    no_secret_is_reported,
];

fn a_survivor_comes_with_what_the_tests_saw() {
    let mut checkout = Checkout::new();
    let code = "a probed; b probed; c; d; e import; f inside:xyz; g inside:xy; h inside:w; i; \
                j fate:edit; k fate:off";
    let tests = "t runs:ab value:10,9 enters:x; u runs:a differs:b value:9 enters:xy; \
                 v runs:ad; w changes:c value:1,2,3,4,5,6,7; z_parse runs:a fails:i";
    checkout.project("p", code, tests);
    let judged = checkout.judge().mutants;
    let seen: Vec<_> = judged.iter().flat_map(|it| it.evidence.clone()).collect();
    let [a, b, c, d, e, f, g, h] = &seen[..] else { panic!("only survivors of a switch have any") };
    assert_eq!((a.test_count, a.hits, a.values.join(" ")), (4, 8, "9 10".to_owned()));
    assert_eq!(
        [a, b, c, d].map(|it| (it.difference, it.result_changed)),
        [
            (Difference::Never, None),
            (Difference::Seen, Some(false)),
            (Difference::Seen, Some(true)),
            (Difference::Unknown, Some(false)),
        ]
    );
    assert_eq!(c.values.concat(), "123456");
    assert_eq!((d.at_import, e.at_import, e.hits), (false, true, 1));
    let nearest = [a, b, f, g, h].map(|it| it.tests.concat());
    assert_eq!(nearest, ["::z_parse::t::u", "::u", "::u", "::u", "::z_parse"]);
    let parting = |it: &Evidence| match it.turn_away.as_ref().unwrap() {
        TurnAway::NeverEnters(block) => format!("before {}", block.entry),
        TurnAway::LeavesEarly(block) => format!("in {}", block.entry),
    };
    assert_eq!([f, g, h].map(parting), ["before z", "in y", "before w"]);
    assert_eq!(judged[10].features, ["std"]);
}

/// Each as its name, what it reaches, what it kills, and what only it kills.
pub fn records(judgement: &Judgement) -> Vec<String> {
    let letters = |ids: &[Id]| {
        let among = judgement.mutants.iter().filter(|it| ids.contains(&it.mutant.id));
        among.map(|it| &*it.mutant.original).collect::<String>()
    };
    let record = |it: &TestRecord| {
        let alone = it.alone_kills.as_deref().map_or("?".to_owned(), letters);
        format!("{} {}/{}/{alone}", it.name, letters(&it.reaches), letters(&it.kills))
    };
    judgement.tests.iter().map(record).collect()
}

fn tests_are_judged_by_what_they_kill() {
    let mut checkout = Checkout::new();
    let tests = "s[1] runs:a; s[2] fails:b; t fails:ab; u fails:b spins:c; v idle runs:ab; \
                 w idle; y; x needs:y runs:a";
    checkout.project("p", "a; b; c", tests);
    let idle = "p/tests.toy::w //?";
    let rounds: [(_, &[_]); 4] = [
        (Examine::None, &[]),
        (Examine::ChangedUntilKill, &["::v ab//?", idle]),
        (Examine::Changed, &["::s ab/b/?", "::t ab/ab/?", "::u bc/bc/?", "::v ab//?", idle]),
        (Examine::All, &["::s ab/b/", "::t ab/ab/a", "::u bc/bc/c", "::v ab//", idle]),
    ];
    for (examine, expected) in rounds {
        checkout.request.examine = examine;
        let judgement = checkout.judge();
        assert_eq!(records(&judgement), expected, "{examine:?}");
        for test in &judgement.tests {
            assert_eq!(test.asserts, !test.name.ends_with(['v', 'w']));
            assert!(test.changed && test.file.as_deref() == Some("p/tests.toy"));
        }
    }
}

fn a_changed_result_is_only_claimed_where_both_are_known() {
    let mut checkout = Checkout::new();
    let tests = "t apart blurs:ae; u apart blurred changes:b; v apart void runs:c; \
                 w apart runs:de; x apart changes:f; y apart blurs:f";
    checkout.project("p", "a; b; c; d; e; f", tests);
    checkout.project(
        "q",
        "g import; h global; i void; j import",
        "t changes:gi takes:2; u runs:hj takes:2; v changes:h takes:9",
    );
    checkout.project("r", "k import", "t runs:k; u; v takes:9");
    let judged = checkout.judge().mutants;
    let changed = judged.iter().map(|it| it.evidence.as_ref().unwrap().result_changed);
    let (yes, no) = (Some(true), Some(false));
    assert_eq!(
        changed.collect::<Vec<_>>(),
        [None, None, None, no, None, yes, yes, yes, None, no, no]
    );
}

fn a_test_is_credited_with_every_way_of_noticing() {
    let mut checkout = Checkout::new();
    let tests = "t spins:a runs:b; u spins:a; v fails:a; w runs:a; x runs:c";
    checkout.project("p", "c; a; b import fatal", tests);
    checkout.request.examine = Examine::Changed;
    let expected = ["::t ab/ab/?", "::u a/a/?", "::v a/a/?", "::w a//?", "::x c//?"];
    assert_eq!(records(&checkout.judge()), expected);
    checkout.project("p", "a", "t fails:a; u fails:a takes:1 stops:4");
    assert_eq!(records(&checkout.judge()), [""; 0], "an exam that is cut short accuses no test");
}

fn whole_files_have_all_their_idle_tests_named() {
    let mut checkout = Checkout::new();
    checkout.project("p", "a", "t fails:a; u idle; v idle skip; w idle runs:a");
    checkout.write("p/example.toy", "# tests; x idle");
    checkout.write("p/notes.txt", "# tests; y idle");
    checkout.commit();
    checkout.request = Request { examine: Examine::All, ..Request::whole_repository() };
    let judgement = checkout.judge();
    assert_eq!(records(&judgement), ["::t a/a/a", "::w a//", "p/tests.toy::u //?"]);
    let places: Vec<_> = judgement.tests.iter().map(|it| (it.line, it.changed)).collect();
    assert_eq!(places, [1, 4, 2].map(|line| (Some(line), false)));
    checkout.project("p", "a", "t fails:a; u idle; z idle takes:1");
    assert_eq!(
        records(&checkout.judge()),
        ["::t a/a/a", "p/tests.toy::u //?", "p/tests.toy::z //?"]
    );
    checkout.project("p", "a", "t file:unknown runs:a");
    let unplaced = checkout.judge().tests.remove(0);
    assert_eq!((unplaced.line, unplaced.changed, unplaced.asserts), (None, false, true));
}

fn an_outcome_comes_with_its_reason() {
    let mut checkout = Checkout::new();
    checkout.project("p", "a; b; c; d fate:equal; e fate:unviable", "t fails:a spins:b hangs:c");
    let judged = checkout.judge().mutants;
    let details = [0, 1, 2, 4].map(|at| judged[at].detail.as_deref().unwrap());
    let by_count = "ran far more steps than without the edit";
    assert_eq!(details, ["it failed", by_count, "it did not end", "error"]);
    assert_eq!(judged[3].mutant.skip.as_ref().unwrap().filter, "equivalent");
}

fn a_list_is_in_order_and_runs_nothing() {
    let mut checkout = Checkout::new();
    checkout.project("p", "a; b skip; c", "t fails:a");
    assert_eq!(
        crate::checkout::outcomes(&checkout.list(), "p"),
        "inconclusive skipped inconclusive"
    );
    assert_eq!(checkout.ran(), "");
    checkout.write("p/x.y.toy", "d");
    checkout.write("p/toy", "e");
    assert_eq!(checkout.list().mutants.last().unwrap().mutant.original, "d");
    assert_eq!(checkout.list().mutants.len(), 4, "the last ending tells the language");
}

fn no_secret_is_reported() {
    if !has_own_process("no_secret_is_reported") {
        return;
    }
    let mut checkout = Checkout::new();
    let tests = format!("t[{SECRET}] fails:a runs:b; r[{SECRET}] reader");
    checkout.project("p", "a; b; c fate:edit", &tests);
    checkout.project("q", "a", &format!("t[{SECRET}] red"));
    let judgement = checkout.judge();
    let said = format!("{:?}", (judgement.mutants, judgement.notices, judgement.problems));
    assert_eq!((said.matches(SECRET).count(), said.matches("[TOY_TOKEN]").count()), (0, 4));
}
