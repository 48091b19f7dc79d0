//! What is said of survivors, and of the tests themselves.

use unnoticed_engine::Examine;
use unnoticed_model::{Difference, Evidence, Id, Judgement, TestRecord, TurnAway};

use crate::checkout::Checkout;

crate::scenarios![
    a_survivor_comes_with_what_the_tests_saw,
    tests_are_judged_by_what_they_kill,
    a_weakened_test_loses_kills_in_unchanged_code,
];

fn a_survivor_comes_with_what_the_tests_saw() {
    let mut checkout = Checkout::new();
    let code = "a probed; b probed; c; d; e import; f inside:xyz; g inside:xy; h inside:w; i; \
                j fate:edit; k fate:off";
    let tests = "t runs:ab value:10,9 enters:x; u runs:a differs:b value:9 enters:xy; \
                 v runs:ad; w changes:c; z_parse runs:a fails:i";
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

fn a_weakened_test_loses_kills_in_unchanged_code() {
    let mut checkout = Checkout::new();
    checkout.project("p", "a; b; c", "t fails:ab runs:c; u idle");
    checkout.commit();
    checkout.project("p", "a; b; c", "t fails:b runs:ac; u idle");
    (checkout.request.lost_kills, checkout.request.examine) = (true, Examine::All);
    let judgement = checkout.judge();
    let [lost] = &judgement.mutants[..] else { panic!("one kill is lost, and no more is said") };
    assert_eq!((&*lost.mutant.original, lost.outcome.name()), ("a", "survived"));
    assert_eq!(lost.killed_on_base_by.as_deref(), Some("::t"));
    assert_eq!(records(&judgement), [""; 0], "an idle test is no news unless it has changed");
}
