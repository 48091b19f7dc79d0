//! The merge verdict.

use std::collections::BTreeSet;
use std::fmt;

use unnoticed_model::{Report, Verdict};

use crate::checks::Red;
use crate::conclude::TOOL;
use crate::decision::is_decision_file;
use crate::ledger::Entry;
use crate::words::{count, short};

/// The change that is to be merged, and the rules that hold for it.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub base: &'a str,
    pub head: &'a str,
    pub policy: &'a str,
}

pub struct Facts<'a> {
    pub subject: Subject<'a>,
    /// With the findings of the last review among its own.
    pub report: &'a Report,
    /// The base's tip, if it is not in the head.
    pub behind: Option<&'a str>,
    pub red: &'a [Red],
    pub require_review: bool,
    /// The last round, and the files that have changed since.
    pub review: Option<(&'a Entry, BTreeSet<String>)>,
}

pub struct Failure {
    verdict: Verdict,
    cause: String,
    remedy: &'static str,
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}; {}", self.cause, self.remedy)
    }
}

/// The gate passes if there are none.
pub fn failures(facts: &Facts) -> Vec<Failure> {
    let block = |cause, remedy| Failure { verdict: Verdict::Block, cause, remedy };
    let mut failures = Vec::new();
    let mismatches = mismatches(facts.report, facts.subject);
    if mismatches.is_empty() {
        failures.extend(of_report(facts.report));
    }
    for cause in mismatches {
        let remedy = "run `unnoticed run` again, or let the gate compute the verdict";
        failures.push(Failure { verdict: Verdict::CouldNotJudge, cause, remedy });
    }
    if let Some(base) = facts.behind {
        failures.push(block(
            format!("the head lacks the base's tip, {}", short(base)),
            "rebase, or merge it in",
        ));
    }
    for check in facts.red {
        let cause = check.to_string();
        failures.push(match check.on_base {
            true => block(cause, "it fails on the base too, so repair it there or in this change"),
            false => block(cause, "run it and fix what it reports"),
        });
    }
    if facts.require_review
        && let Some(cause) = unreviewed(facts)
    {
        failures.push(block(cause, "commit, then run `unnoticed review` or `unnoticed loop`"));
    }
    failures
}

pub fn verdict(failures: &[Failure]) -> Verdict {
    failures.iter().map(|failure| failure.verdict).max().unwrap_or(Verdict::Pass)
}

/// The ways in which a report is not the verdict on this subject.
pub fn mismatches(report: &Report, subject: Subject) -> Vec<String> {
    let pairs = [
        ("head", report.judgement.head.as_str(), subject.head),
        ("base", &report.judgement.base, subject.base),
        ("policy", &report.policy, subject.policy),
        ("tool version", &report.tool, TOOL),
    ];
    let differing =
        pairs.into_iter().filter(|(_, theirs, ours)| theirs != ours).map(|(what, theirs, ours)| {
            format!("the verdict is for the {what} {}, not {}", short(theirs), short(ours))
        });
    let shard =
        report.shard.map(|it| format!("the verdict is only shard {}/{}", it.index, it.count));
    let partial = report.judgement.partial.then(|| "the verdict is of a partial run".to_owned());
    differing.chain(shard).chain(partial).collect()
}

fn of_report(report: &Report) -> impl Iterator<Item = Failure> {
    let problems = report.judgement.problems.len();
    let blocking = report.findings.iter().filter(|finding| finding.blocking).count();
    let questions = report.questions.len();
    [
        (problems, "problem", Verdict::CouldNotJudge, "remove each cause and run the gate again"),
        (questions, "question", Verdict::NeedsHuman, "a person must answer with `unnoticed sort`"),
        (
            blocking,
            "blocking finding",
            Verdict::Block,
            "fix each, or decide it with `unnoticed sort`",
        ),
    ]
    .into_iter()
    .filter(|(number, ..)| *number > 0)
    .map(|(number, noun, verdict, remedy)| {
        let cause = format!("the verdict has {}", count(number, noun));
        Failure { verdict, cause, remedy }
    })
}

fn unreviewed(facts: &Facts) -> Option<String> {
    let Some((entry, changed)) = facts.review.as_ref().filter(|(entry, _)| entry.is_covered())
    else {
        return Some("policy asks for a review, and the head has none".to_owned());
    };
    let commit = short(&entry.round.commit);
    if !entry.is_under(facts.subject.base, facts.subject.policy) {
        return Some(format!(
            "the review of {commit} was for another base, policy or tool version"
        ));
    }
    let file = changed.iter().find(|file| !is_decision_file(file))?;
    Some(format!("{file} has changed since the review of {commit}"))
}

#[cfg(test)]
mod tests {
    use unnoticed_model::{Round, Shard};

    use super::*;
    use crate::ledger::Coverage;
    use crate::samples::{Sample, report, survivor};

    fn facts(report: &Report) -> Facts<'_> {
        let subject = Subject { base: "", head: "", policy: "" };
        Facts { subject, report, behind: None, red: &[], require_review: false, review: None }
    }

    fn judged(facts: &Facts) -> (Verdict, String) {
        let failures = failures(facts);
        (verdict(&failures), failures.iter().map(|it| format!("{it}\n")).collect())
    }

    #[test]
    fn a_passing_verdict_counts_only_for_exactly_its_subject() {
        let causes = |edit: fn(&mut Report)| {
            let mut report = report([]);
            edit(&mut report);
            failures(&facts(&report)).into_iter().map(|it| it.cause).collect::<String>()
        };
        assert_eq!(causes(|_| ()), "");
        assert!(causes(|it| it.judgement.head.push('x')).contains("the head x"));
        assert!(causes(|it| it.judgement.base.push('x')).contains("the base x"));
        assert!(causes(|it| it.judgement.partial = true).contains("a partial run"));
        assert!(causes(|it| it.policy.push('x')).contains("the policy x"));
        assert!(causes(|it| it.tool = "0.0.0".into()).contains("the tool version 0.0.0"));
        assert!(causes(|it| it.shard = Some(Shard { index: 1, count: 2 })).contains("shard 1/2"));
    }

    #[test]
    fn the_gravest_part_of_a_verdict_decides_and_advice_does_not() {
        let advice = survivor("advice", 9).advisory();
        assert_eq!(judged(&facts(&report([advice.clone()]))), (Verdict::Pass, String::new()));

        let mut report = report([survivor("a", 2), survivor("b", 3), advice]);
        let expect = |report: &Report, expected, line: &str| {
            let (verdict, text) = judged(&facts(report));
            assert!(verdict == expected && text.starts_with(line), "{verdict:?}: {text}");
            text.lines().count()
        };
        let blocked = "the verdict has 2 blocking findings; fix each";
        assert_eq!(expect(&report, Verdict::Block, blocked), 1);
        report.questions.push("why?".into());
        assert_eq!(expect(&report, Verdict::NeedsHuman, "the verdict has 1 question; a person"), 2);
        report.judgement.problems.push("the suite is red".into());
        assert_eq!(expect(&report, Verdict::CouldNotJudge, "the verdict has 1 problem; remove"), 3);

        // What a stale verdict says is beside the point.
        report.judgement.partial = true;
        let stale = "the verdict is of a partial run; run `unnoticed run` again";
        assert_eq!(expect(&report, Verdict::CouldNotJudge, stale), 1);
    }

    #[test]
    fn a_head_that_is_behind_or_fails_a_check_is_blocked() {
        let report = report([]);
        let behind = judged(&Facts { behind: Some("0123456789abcdef"), ..facts(&report) });
        let expected = "the head lacks the base's tip, 0123456789; rebase, or merge it in\n";
        assert_eq!(behind, (Verdict::Block, expected.to_owned()));
        for (on_base, remedy) in [(false, "run it and fix"), (true, "it fails on the base too")] {
            let red = [Red { command: "lint".into(), output: String::new(), on_base }];
            let (verdict, text) = judged(&Facts { red: &red, ..facts(&report) });
            assert_eq!(verdict, Verdict::Block);
            assert!(text.starts_with(&format!("the check `lint` fails; {remedy}")), "{text}");
        }
    }

    #[test]
    fn a_required_review_must_be_of_this_code_under_these_rules() {
        let report = report([]);
        let after = |edit: fn(&mut Entry), changed: &[&str]| {
            let mut entry = Entry {
                round: Round { commit: "0123456789abcdef".into(), ..Round::default() },
                tool: TOOL.into(),
                coverage: Coverage::Reviewed,
                ..Entry::default()
            };
            edit(&mut entry);
            let review = Some((&entry, changed.iter().map(|it| it.to_string()).collect()));
            judged(&Facts { require_review: true, review, ..facts(&report) })
        };
        assert_eq!(after(|_| (), &[".unnoticed/a.toml"]).0, Verdict::Pass);
        for ((verdict, text), cause) in [
            (judged(&Facts { require_review: true, ..facts(&report) }), "has none; commit, then"),
            (after(|it| it.coverage = Coverage::Unreviewed, &[]), "the head has none"),
            (after(|it| it.base.push('x'), &[]), "review of 0123456789 was for another base"),
            (after(|_| (), &[".unnoticed/a.toml", "b.py"]), "b.py has changed since the review"),
        ] {
            assert!(verdict == Verdict::Block && text.contains(cause), "{cause}: {text}");
        }
    }
}
