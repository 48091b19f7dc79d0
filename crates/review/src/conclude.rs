//! From what the engine saw to a verdict.

use unnoticed_model::{Judgement, Outcome, Progress, Report, SCHEMA, Tier, Verdict};

use crate::{Decisions, Policy, progress, waivers, weak, words};

pub const TOOL: &str = env!("CARGO_PKG_VERSION");

pub struct Context<'a> {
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
    const STAYED: &str = "that could block stayed inconclusive";
    // An earlier conclusion's own problem does not say why a mutant was not run.
    let explained = judgement.problems.iter().any(|problem| !problem.contains(STAYED));
    let open: Vec<_> = (judgement.mutants.iter())
        .filter(|it| it.outcome == Outcome::Inconclusive && it.mutant.tier == Tier::Blocking)
        .filter(|it| !(it.was_not_run() && explained))
        .collect();
    let first = open.first()?;
    Some(format!(
        "{} {STAYED}, the first at {}:{} ({}); remove that cause and run again",
        words::count(open.len(), "mutant"),
        first.mutant.file,
        first.mutant.line,
        first.detail.as_deref().unwrap_or("flaky tests or a spent budget"),
    ))
}

#[cfg(test)]
mod tests {
    use unnoticed_model::Judged;

    use super::*;
    use crate::samples::{Sample, after, judgement, report, survivor};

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
    fn an_inconclusive_run_names_its_first_cause_once() {
        let open = |id, line, detail: Option<&str>| {
            let detail = detail.map(str::to_owned);
            survivor(id, line).outcome(Outcome::Inconclusive).with(|it| it.detail = detail)
        };
        let first = report([open("a", 2, Some("no disk")), open("b", 3, Some(Judged::NOT_RUN))]);
        let expected = "2 mutants that could block stayed inconclusive, the first at src/age.py:2 \
                        (no disk); remove that cause and run again";
        assert_eq!(first.judgement.problems, [expected]);
        assert_eq!(after(&first, first.judgement.clone()).judgement.problems, [expected]);

        let problems = vec!["the suite is red".into()];
        let red = after(&first, Judgement { problems, ..judgement([open("a", 2, None)]) });
        assert!(red.judgement.problems[1].contains("(flaky tests or a spent budget)"));
    }

    #[test]
    fn a_report_is_stamped_and_lists_blocking_findings_first_and_then_by_place() {
        let at = |id, line, column| survivor(id, line).with(|it| it.mutant.column = column);
        let found = report([
            at("advice", 1, 1).advisory(),
            at("right", 2, 9),
            at("left", 2, 5).with(|it| it.mutant.site += 1),
            at("below", 3, 1),
            at("file", 9, 1).with(|it| it.mutant.file = "a.py".into()),
        ]);
        let order: Vec<_> = found.findings.iter().map(|it| it.id.0.as_str()).collect();
        assert_eq!(order, ["file", "left", "right", "below", "advice"]);
        assert_eq!((found.schema, found.tool.as_str()), (SCHEMA, TOOL));
    }
}
