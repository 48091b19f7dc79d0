//! How findings stand against those of the run before.

use std::collections::{HashMap, HashSet};

use unnoticed_model::{Cause, Finding, Id, Outcome, Progress, Report};

/// Findings are followed by their mutants, since a partial fix changes which of them leads.
pub fn mark(report: &mut Report, previous: &Report) {
    let before: HashSet<_> = previous.findings.iter().flat_map(ids).collect();
    for finding in &mut report.findings {
        let carried = ids(finding).any(|id| before.contains(id));
        finding.progress = Some(if carried { Progress::Carried } else { Progress::New });
    }
    // A run that broke off says nothing about what it did not get to.
    if !report.judgement.problems.is_empty() {
        return;
    }
    let decided = report.decided.iter().map(|decided| &decided.finding);
    let standing: HashSet<_> = report.findings.iter().chain(decided).flat_map(ids).collect();
    let outcomes: HashMap<_, _> =
        report.judgement.mutants.iter().map(|it| (&it.mutant.id, it.outcome)).collect();
    report.closed = (previous.findings.iter())
        .filter(|finding| finding.cause != Cause::Reviewer)
        .filter(|finding| !ids(finding).any(|id| standing.contains(id)))
        .filter_map(|finding| {
            Some(Finding { progress: Some(closing(finding, &outcomes)?), ..finding.clone() })
        })
        .collect();
}

fn ids(finding: &Finding) -> impl Iterator<Item = &Id> {
    std::iter::once(&finding.id).chain(&finding.mutants)
}

fn closing(finding: &Finding, outcomes: &HashMap<&Id, Outcome>) -> Option<Progress> {
    let now: Vec<_> = finding.mutants.iter().filter_map(|id| outcomes.get(id)).collect();
    if now.contains(&&Outcome::Inconclusive) {
        return None;
    }
    // Once the test is back, the code of a lost kill is no longer mutated.
    let fixed = finding.cause == Cause::LostKill || now.iter().any(|outcome| outcome.noticed());
    Some(if fixed { Progress::Fixed } else { Progress::Gone })
}

#[cfg(test)]
mod tests {
    use unnoticed_model::{Judgement, Verdict};

    use super::*;
    use crate::decision::{Choice, Decision, Origin};
    use crate::samples::{Sample, after, judgement, report, report_under, survivor};
    use crate::{Decisions, Policy};

    fn progress(findings: &[Finding]) -> Vec<(&str, Progress)> {
        findings.iter().map(|it| (it.id.0.as_str(), it.progress.unwrap())).collect()
    }

    #[test]
    fn findings_are_followed_by_their_mutants() {
        let first =
            report([survivor("a", 2), survivor("b", 2), survivor("c", 3), survivor("d", 4)]);
        let killed = |id, line| survivor(id, line).outcome(Outcome::Killed);
        let now = judgement([killed("a", 2), survivor("b", 2), killed("c", 3), survivor("e", 5)]);
        let second = after(&first, now);
        assert_eq!(progress(&second.findings), [("b", Progress::Carried), ("e", Progress::New)]);
        assert_eq!(progress(&second.closed), [("c", Progress::Fixed), ("d", Progress::Gone)]);
    }

    #[test]
    fn a_run_that_broke_off_closes_nothing() {
        let broken = Judgement { problems: vec!["the suite is red".into()], ..judgement([]) };
        let second = after(&report([survivor("a", 2)]), broken);
        assert_eq!((second.verdict, second.closed), (Verdict::CouldNotJudge, vec![]));
    }

    #[test]
    fn a_finding_is_fixed_by_a_kill_or_a_restored_test_and_those_come_first() {
        let lost = survivor("lost", 6).with(|it| it.killed_on_base_by = Some("test".into()));
        let earlier = [("skipped", 2), ("unsure", 3), ("half", 4), ("other", 4)];
        let first = report(earlier.map(|(id, line)| survivor(id, line)).into_iter().chain([lost]));
        let now = judgement([
            survivor("skipped", 2).outcome(Outcome::Skipped),
            survivor("unsure", 3).outcome(Outcome::Inconclusive).advisory(),
            survivor("half", 4).outcome(Outcome::Unviable),
            survivor("other", 4).outcome(Outcome::Timeout),
        ]);
        assert_eq!(
            progress(&after(&first, now).closed),
            [("half", Progress::Fixed), ("lost", Progress::Fixed), ("skipped", Progress::Gone)]
        );
    }

    #[test]
    fn a_finding_that_gains_a_mutant_is_carried() {
        let second =
            after(&report([survivor("a", 2)]), judgement([survivor("b", 2), survivor("a", 2)]));
        assert_eq!(progress(&second.findings), [("b", Progress::Carried)]);
    }

    #[test]
    fn neither_a_decided_finding_nor_a_reviewers_is_closed_by_a_run() {
        let mut first = report([survivor("a", 2)]);
        let logic = ["logic".to_owned()].into();
        let decision = Decision::new(&first.findings[0], logic, Choice::Reject, "why", None);
        let mut decisions = Decisions::default();
        decisions.add(decision.unwrap(), Origin::Author);
        first.findings.push(Finding { cause: Cause::Reviewer, ..Finding::default() });
        let second =
            report_under(first.judgement.clone(), &Policy::default(), &decisions, Some(&first));
        assert_eq!((second.decided.len(), second.closed), (1, vec![]));
    }
}
