//! From what the engine saw to a verdict.

use unnoticed_model::{Judgement, Operator, Outcome, Progress, Report, SCHEMA, Tier, Verdict};

use crate::{Decisions, Policy, progress, waivers, weak, words};

pub const TOOL: &str = env!("CARGO_PKG_VERSION");

pub struct Context<'a> {
    pub operators: &'a [&'static Operator],
    pub policy: &'a Policy,
    pub decisions: &'a Decisions,
    /// The run before, on the same change.
    pub previous: Option<&'a Report>,
}

/// Leaves `policy` and `shard` for the caller to fill. Concluding a report's judgement again
/// gives the same report.
pub fn conclude(judgement: Judgement, context: &Context) -> Report {
    let sorted = waivers::sort(&judgement, context);
    let mut report = Report {
        schema: SCHEMA,
        tool: TOOL.to_owned(),
        findings: sorted.open,
        decided: sorted.decided,
        questions: sorted.questions,
        weak_tests: weak::weak_tests(&judgement),
        judgement,
        ..Report::default()
    };
    if let Some(problem) = inconclusive(&report.judgement)
        && !report.judgement.problems.contains(&problem)
    {
        report.judgement.problems.push(problem);
    }
    if let Some(previous) = context.previous {
        progress::mark(&mut report, previous);
    }
    settle(&mut report);
    report
}

/// Orders the findings and gives the verdict that the report's parts call for.
pub fn settle(report: &mut Report) {
    report.findings.sort_by(|a, b| {
        (!a.blocking, &a.file, a.line, a.column).cmp(&(!b.blocking, &b.file, b.line, b.column))
    });
    report.closed.sort_by_key(|finding| finding.progress != Some(Progress::Fixed));
    report.verdict = if !report.judgement.problems.is_empty() {
        Verdict::CouldNotJudge
    } else if !report.questions.is_empty() {
        Verdict::NeedsHuman
    } else if report.findings.iter().any(|finding| finding.blocking) {
        Verdict::Block
    } else {
        Verdict::Pass
    };
}

fn inconclusive(judgement: &Judgement) -> Option<String> {
    let open: Vec<_> = (judgement.mutants.iter())
        .filter(|it| it.outcome == Outcome::Inconclusive && it.mutant.tier == Tier::Blocking)
        .filter(|it| !it.was_not_run() || judgement.problems.is_empty())
        .collect();
    let first = open.first()?;
    Some(format!(
        "{} that could block stayed inconclusive, the first at {}:{} ({}); remove that cause and \
         run again",
        words::count(open.len(), "mutant"),
        first.mutant.file,
        first.mutant.line,
        first.detail.as_deref().unwrap_or("flaky tests or a spent budget"),
    ))
}

#[cfg(test)]
mod tests {
    use unnoticed_model::{Finding, Id, Judged, TestRecord, Weakness};

    use super::*;
    use crate::samples::{Sample, judgement, report, report_under, survivor};

    fn after(previous: &Report, judgement: Judgement) -> Report {
        report_under(judgement, &Policy::default(), &Decisions::default(), Some(previous))
    }

    fn progress(findings: &[Finding]) -> Vec<(&str, Progress)> {
        findings.iter().map(|it| (it.id.0.as_str(), it.progress.unwrap())).collect()
    }

    #[test]
    fn only_a_mutant_that_could_block_makes_an_inconclusive_run() {
        let open = survivor("a", 2).outcome(Outcome::Inconclusive);
        let first = report([open.clone(), survivor("b", 3)]);
        assert_eq!(first.verdict, Verdict::CouldNotJudge);
        assert_eq!(report([open.advisory()]).verdict, Verdict::Pass);
        assert_eq!(after(&first, first.judgement.clone()).judgement, first.judgement);
    }

    #[test]
    fn mutants_that_were_not_run_are_a_problem_only_where_none_explains_them() {
        let unrun = survivor("a", 2).outcome(Outcome::Inconclusive);
        let unrun = unrun.with(|it| it.detail = Some(Judged::NOT_RUN.into()));
        assert_eq!(report([unrun.clone()]).verdict, Verdict::CouldNotJudge);
        let red = Judgement { problems: vec!["the suite is red".into()], ..judgement([unrun]) };
        assert_eq!(after(&Report::default(), red).judgement.problems, ["the suite is red"]);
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
}
