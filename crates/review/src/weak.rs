//! Advice about tests that run code without checking it.

use std::collections::{BTreeMap, HashMap};

use unnoticed_model::{Judged, Judgement, Mutant, Outcome, TestRecord, WeakTest, Weakness};

use crate::words::{count, list, place};

pub fn weak_tests(judgement: &Judgement) -> Vec<WeakTest> {
    let mutants: HashMap<_, _> = judgement.mutants.iter().map(|it| (&it.mutant.id, it)).collect();
    let tests = judgement.tests.iter().filter_map(|test| {
        let reached: Vec<_> = (test.reaches.iter().filter_map(|id| mutants.get(id).copied()))
            .filter(|it| it.outcome.noticed() || it.outcome.unnoticed())
            .collect();
        weak_test(test, &reached)
    });
    tests.chain(pseudo_tested(judgement)).collect()
}

fn weak_test(test: &TestRecord, reached: &[&Judged]) -> Option<WeakTest> {
    let (weakness, message) = if !test.asserts {
        let message =
            "it asserts nothing, so only a crash can fail it; check a result or an effect";
        (Weakness::AssertsNothing, message.to_owned())
    } else if test.kills.is_empty() && !reached.is_empty() {
        let mut places: Vec<_> = reached.iter().map(|it| place(&it.mutant)).collect();
        places.sort();
        places.dedup();
        let message = format!(
            "it runs {} in {} and notices none; assert on what that code returns or does",
            count(reached.len(), "edit"),
            list(&places),
        );
        (Weakness::KillsNothing, message)
    } else {
        return None;
    };
    let (name, file) = (test.name.clone(), test.file.clone());
    Some(WeakTest { weakness, name, file, line: test.line, message })
}

/// Functions that tests run, and whose body can be replaced in every way that was tried.
fn pseudo_tested(judgement: &Judgement) -> impl Iterator<Item = WeakTest> {
    let mut bodies = BTreeMap::<_, Vec<_>>::new();
    for it in judgement.mutants.iter().filter(|it| it.mutant.operator == Mutant::BODY) {
        if let Some(function) = &it.mutant.function {
            let key = (&it.mutant.file, function.line, &function.name);
            bodies.entry(key).or_default().push(it.outcome);
        }
    }
    let unchecked = bodies.into_iter().filter(|(_, outcomes)| {
        outcomes.contains(&Outcome::Survived) && !outcomes.iter().any(|outcome| outcome.noticed())
    });
    unchecked.map(|((file, line, name), _)| WeakTest {
        weakness: Weakness::PseudoTested,
        name: name.clone(),
        file: Some(file.clone()),
        line: Some(line),
        message: "tests run it, yet its whole body can go and none of them fails".to_owned(),
    })
}

#[cfg(test)]
mod tests {
    use unnoticed_model::{Id, Report, Verdict};

    use super::*;
    use crate::samples::{Sample, after, judgement, survivor};

    #[test]
    fn each_weakness_is_reported_and_none_blocks() {
        let test = |name: &str, asserts, kills: &[Id]| TestRecord {
            name: name.to_owned(),
            asserts,
            reaches: vec![Id("a".into())],
            kills: kills.to_vec(),
            ..TestRecord::default()
        };
        let weaknesses = |mutants: Vec<Judged>, tests| {
            let report = after(&Report::default(), Judgement { tests, ..judgement(mutants) });
            assert_eq!(report.verdict, Verdict::Pass);
            report.weak_tests.into_iter().map(|it| (it.name, it.weakness)).collect::<Vec<_>>()
        };
        let body = survivor("body", 2).operator("body").advisory();
        let killed = survivor("a", 2).outcome(Outcome::Killed);
        let tests = vec![
            test("idle", true, &[]),
            test("mute", false, &[]),
            test("good", true, &[Id("a".into())]),
        ];
        let expected = [
            ("idle".to_owned(), Weakness::KillsNothing),
            ("mute".to_owned(), Weakness::AssertsNothing),
            ("adult".to_owned(), Weakness::PseudoTested),
        ];
        assert_eq!(weaknesses(vec![body.clone(), killed.clone()], tests), expected);
        assert_eq!(weaknesses(vec![body, killed.operator("body")], vec![]), []);
    }

    #[test]
    fn a_test_that_kills_nothing_is_blamed_only_for_edits_that_were_judged() {
        let idle = |reaches: &[&str]| {
            let test = TestRecord {
                file: Some("test_age.py".into()),
                line: Some(7),
                asserts: true,
                reaches: reaches.iter().map(|id| Id(id.to_string())).collect(),
                ..TestRecord::default()
            };
            let mutants = [
                survivor("a", 2),
                survivor("b", 3).elsewhere().outcome(Outcome::Killed),
                survivor("c", 4),
                survivor("unviable", 5).outcome(Outcome::Unviable),
            ];
            weak_tests(&Judgement { tests: vec![test], ..judgement(mutants) })
        };
        assert_eq!(idle(&["unviable", "unknown"]), []);
        let [weak] = &idle(&["a", "b", "c", "unviable"])[..] else { panic!() };
        assert!(
            weak.message.starts_with("it runs 3 edits in `adult` and `minor` and notices none")
        );
        assert_eq!((weak.file.as_deref(), weak.line), (Some("test_age.py"), Some(7)));
    }

    #[test]
    fn a_function_is_pseudo_tested_if_tests_run_it_and_notice_no_stand_in() {
        let body = |outcome| survivor("a", 2).operator("body").outcome(outcome);
        assert_eq!(weak_tests(&judgement([body(Outcome::Unreached), survivor("b", 3)])), []);
        let mutants =
            [body(Outcome::Survived), body(Outcome::Unviable), body(Outcome::Killed).elsewhere()];
        let [weak] = &weak_tests(&judgement(mutants))[..] else { panic!() };
        assert_eq!((weak.file.as_deref(), weak.line), (Some("src/age.py"), Some(0)));
        assert!(weak.message.contains("its whole body can go"));
    }
}
