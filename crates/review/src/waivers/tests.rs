use unnoticed_model::{Report, Verdict};

use super::*;
use crate::Decisions;
use crate::samples::{Sample, judgement, names, report, report_under, survivor};

fn decide(report: &Report, choice: Choice, origins: &[Origin]) -> Decisions {
    let mut decisions = Decisions::default();
    for (finding, origin) in report.findings.iter().zip(origins) {
        let logic = ["logic".to_owned()].into();
        decisions.add(Decision::new(finding, logic, choice, "why", Some("#7")).unwrap(), *origin);
    }
    decisions
}

fn policy(settings: &str) -> Policy {
    toml::from_str(settings).unwrap()
}

fn verdict(settings: &str, choice: Choice, origins: &[Origin]) -> Verdict {
    let first = report([survivor("a", 2), survivor("b", 3)]);
    let decisions = decide(&first, choice, origins);
    report_under(first.judgement, &policy(settings), &decisions, None).verdict
}

fn marker() -> Waiver {
    Waiver {
        kind: WaiverKind::Suppression,
        file: "src/age.py".into(),
        line: 2,
        reason: "too hard".into(),
        function: None,
        mutants: vec![Id("a".into())],
    }
}

fn marked(marker: Waiver, settings: &str, decisions: &Decisions) -> Report {
    let judgement = Judgement { waivers: vec![marker], ..judgement([]) };
    report_under(judgement, &policy(settings), decisions, None)
}

#[test]
fn policy_says_whose_waivers_count() {
    use Origin::{Author, Base, Runner};
    for (settings, origins, expected) in [
        ("", [Author, Author], Verdict::Pass),
        ("max-waivers = 1", [Author, Author], Verdict::NeedsHuman),
        ("max-waivers = 1", [Author, Base], Verdict::Pass),
        ("waivers = 'trusted'", [Author, Runner], Verdict::Block),
        ("waivers = 'trusted'", [Base, Runner], Verdict::Pass),
        ("protected = ['src/']", [Author, Runner], Verdict::Block),
        ("protected = ['src/*.py']", [Base, Runner], Verdict::Pass),
        ("protected = ['src/auth']", [Author, Author], Verdict::Pass),
    ] {
        assert_eq!(verdict(settings, Choice::Reject, &origins), expected, "{settings} {origins:?}");
    }
}

#[test]
fn only_reject_and_leave_take_a_finding_off_the_list() {
    let both = [Origin::Author; 2];
    assert_eq!(verdict("", Choice::Leave, &both), Verdict::Pass);
    assert_eq!(verdict("", Choice::Fix, &both), Verdict::Block);
    assert_eq!(verdict("", Choice::Ask, &both), Verdict::NeedsHuman);
}

#[test]
fn the_runner_overrules_the_author() {
    let first = report([survivor("a", 2)]);
    let mut decisions = decide(&first, Choice::Fix, &[Origin::Runner]);
    let waiver = decide(&first, Choice::Reject, &[Origin::Author]);
    decisions.add(waiver.iter().next().unwrap().clone(), Origin::Author);
    let second = report_under(first.judgement, &policy(""), &decisions, None);
    assert_eq!(second.verdict, Verdict::Block);
}

#[test]
fn a_decision_covers_neither_a_later_survivor_nor_changed_logic() {
    let decisions = decide(&report([survivor("a", 2)]), Choice::Reject, &[Origin::Author]);
    let open = |mutants: Vec<Judged>| {
        report_under(judgement(mutants), &policy(""), &decisions, None).findings[0].mutants.clone()
    };
    assert_eq!(names(&open(vec![survivor("a", 9), survivor("b", 9)])), ["b"]);
    let changed =
        survivor("a", 2).with(|it| it.mutant.function.as_mut().unwrap().fingerprint.clear());
    assert_eq!(names(&open(vec![changed])), ["a"]);
}

#[test]
fn a_new_marker_is_a_waiver_that_only_a_trusted_decision_approves() {
    let under = |settings, decisions: &Decisions| marked(marker(), settings, decisions);
    let none = Decisions::default();
    assert!(under("", &none).decided[0].waiver);
    assert_eq!(under("max-waivers = 0", &none).verdict, Verdict::NeedsHuman);
    let refused = under("protected = ['src']", &none);
    assert_eq!(refused.findings[0].cause, Cause::Waiver);
    for (origin, expected) in [(Origin::Author, Verdict::Block), (Origin::Runner, Verdict::Pass)] {
        let approval = decide(&refused, Choice::Reject, &[origin]);
        assert_eq!(under("protected = ['src']", &approval).verdict, expected);
    }
}

#[test]
fn a_decided_finding_shows_its_grounds_and_advice_is_no_waiver() {
    let first = report([survivor("a", 2), survivor("b", 3).advisory()]);
    let decisions = decide(&first, Choice::Leave, &[Origin::Author; 2]);
    let under =
        |settings| report_under(first.judgement.clone(), &policy(settings), &decisions, None);
    let [a, b] = &under("").decided[..] else { panic!() };
    assert_eq!((&*a.decision, &*a.evidence), ("leave", "why"));
    assert_eq!((a.follow_up.as_deref(), a.waiver, b.waiver), (Some("#7"), true, false));
    assert_eq!(names(&under("waivers = 'trusted'").decided[0].finding.mutants), ["b"]);
    let [question] = &under("max-waivers = 0").questions[..] else { panic!() };
    assert!(question.starts_with("the change has 1 waiver of its own (a), and policy allows 0"));
}

#[test]
fn a_finding_says_once_why_it_is_still_open() {
    let first = report([survivor("a", 2), survivor("b", 2)]);
    let under = |settings, choice| {
        let decisions = decide(&first, choice, &[Origin::Author]);
        let report = report_under(first.judgement.clone(), &policy(settings), &decisions, None);
        (report.findings[0].notes[1..].join("\n"), report.questions.join("\n"))
    };
    for (settings, why) in [
        ("protected = ['src']", "the path is protected"),
        ("waivers = 'trusted'", "policy takes only the base's and the runner's"),
    ] {
        let note = format!("the author's waiver does not count: {why}");
        assert_eq!(under(settings, Choice::Reject), (note, String::new()));
        assert_eq!(under(settings, Choice::Ask), (String::new(), "a (src/age.py:2): why".into()));
    }
}

#[test]
fn a_refused_marker_says_what_it_hides_and_how_to_approve_it() {
    let refused = |marker| marked(marker, "protected = ['src']", &Decisions::default()).findings;
    let finding = &refused(marker())[0];
    assert_eq!((&*finding.file, finding.line, finding.column), ("src/age.py", 2, 1));
    assert_eq!((&*finding.rule, names(&finding.mutants)), ("waiver", vec!["a"]));
    assert!(finding.message.starts_with("a new ignore marker"));
    assert!(finding.remedy.contains(&format!("`unnoticed sort {} reject", finding.id)));
    let why = "it is a waiver, and does not count: the path is protected";
    assert_eq!(finding.notes, ["its reason: too hard", why]);

    let header = Waiver { kind: WaiverKind::GeneratedHeader, reason: String::new(), ..marker() };
    let finding = &refused(header)[0];
    assert!(finding.message.starts_with("a new generated-file header"));
    assert_eq!(finding.notes, [why]);
}

#[test]
fn a_marker_that_policy_allows_still_yields_to_a_decision() {
    let refused = marked(marker(), "protected = ['src']", &Decisions::default());
    let under = |choice, origin| marked(marker(), "", &decide(&refused, choice, &[origin]));
    for origin in [Origin::Base, Origin::Runner] {
        assert!(under(Choice::Fix, origin).findings[0].notes[1].ends_with("keeps it open"));
        let approved = &under(Choice::Leave, origin).decided[0];
        assert_eq!((&*approved.decision, approved.waiver), ("leave", true));
    }
    assert_eq!(under(Choice::Ask, Origin::Author).verdict, Verdict::NeedsHuman);
    let own = &under(Choice::Fix, Origin::Author).decided[0];
    assert_eq!((&*own.decision, &*own.evidence), ("reject", "too hard"));
}

#[test]
fn an_approval_does_not_stretch_to_another_marker() {
    let refused = marked(marker(), "waivers = 'trusted'", &Decisions::default());
    let approval = decide(&refused, Choice::Reject, &[Origin::Runner]);
    for other in [
        Waiver { file: "b.py".into(), ..marker() },
        Waiver { reason: "slow".into(), ..marker() },
        Waiver { mutants: vec![Id("b".into())], ..marker() },
        Waiver { function: Some(Default::default()), ..marker() },
    ] {
        assert_eq!(marked(other, "waivers = 'trusted'", &approval).verdict, Verdict::Block);
    }
}
