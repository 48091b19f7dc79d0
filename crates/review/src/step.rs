//! Whether a loop ends, stops for a person or goes on.

use std::time::Duration;

use unnoticed_model::{Report, Verdict};

use crate::LoopSettings;
use crate::checks::Red;
use crate::ledger::{Coverage, Entry, Ledger};
use crate::words::count;

/// How often the same thing may go wrong.
pub const ATTEMPTS: usize = 3;

#[derive(Debug, PartialEq)]
pub enum Step {
    End(&'static str),
    Stop(String),
    Fix,
}

/// `report` and `red` are those of the ledger's last round.
pub fn next(ledger: &Ledger, report: &Report, red: &[Red], settings: &LoopSettings) -> Step {
    let rounds = ledger.current();
    if report.verdict == Verdict::Pass && red.is_empty() {
        match rounds.last().map(|last| last.coverage) {
            Some(Coverage::Reviewed) => return Step::End("the review is clean"),
            Some(Coverage::Decisions) => return Step::End("there was nothing to fix"),
            Some(Coverage::Wording) => {
                return Step::End("the last fixes were all wording or precision");
            }
            Some(Coverage::Unreviewed) | None => {}
        }
    }
    let asked = !report.questions.is_empty();
    let on_base = red.iter().find(|check| check.on_base);
    let capped = rounds.len() >= settings.max_rounds.get() as usize;
    (asked.then(|| "a question needs a person's answer".to_owned()))
        .or_else(|| {
            on_base.map(|it| format!("the check `{}` already fails on the base", it.command))
        })
        .or_else(|| Budget::left(ledger, settings).spent)
        .or_else(|| same_failure(rounds))
        .or_else(|| no_progress(rounds))
        .or_else(|| {
            capped.then(|| format!("it reached its cap of {}", count(rounds.len(), "round")))
        })
        .map_or(Step::Fix, Step::Stop)
}

fn same_failure(rounds: &[Entry]) -> Option<String> {
    let [first, rest @ ..] = rounds.last_chunk::<ATTEMPTS>()?;
    let again = |failure: &&String| rest.iter().all(|entry| entry.failures.contains(failure));
    first.failures.iter().find(again).map(|failure| thrice(failure))
}

pub fn thrice(failure: &str) -> String {
    format!("the same failure came {ATTEMPTS} times: {failure}")
}

fn no_progress(rounds: &[Entry]) -> Option<String> {
    let [before, _, now] = rounds.last_chunk()?.each_ref().map(|entry| entry.open_mutants);
    (before > 0 && now >= before)
        .then(|| format!("the open mutants have not shrunk in two fixes (from {before} to {now})"))
}

/// What a loop may still use.
#[derive(Default)]
pub struct Budget {
    time: Option<Duration>,
    pub dollars: Option<f64>,
    /// Says which limit has been reached.
    pub spent: Option<String>,
}

impl Budget {
    pub fn left(ledger: &Ledger, settings: &LoopSettings) -> Self {
        let (seconds, cost) = ledger.spent();
        let of_time = (settings.max_minutes.filter(|limit| seconds >= limit * 60.0))
            .map(|limit| format!("its time budget of {} is spent", count(limit, "minute")));
        let of_cost = (settings.max_cost.filter(|limit| cost >= *limit))
            .map(|limit| format!("its cost budget of ${limit:.2} is spent (${cost:.2})"));
        let time = |limit: f64| Duration::try_from_secs_f64((limit * 60.0 - seconds).max(0.0)).ok();
        Self {
            time: settings.max_minutes.and_then(time),
            dollars: settings.max_cost.map(|limit| limit - cost),
            spent: of_time.or(of_cost),
        }
    }

    pub fn deadline(&self, timeout: Duration) -> Duration {
        self.time.map_or(timeout, |left| left.min(timeout))
    }
}

#[cfg(test)]
mod tests {
    use unnoticed_model::Round;

    use super::*;

    /// One round that took 90 seconds and 2 dollars.
    fn ledger(coverage: Coverage) -> Ledger {
        let round = Round { seconds: 90.0, cost: Some(2.0), ..Round::default() };
        Ledger { rounds: vec![Entry { round, coverage, ..Entry::default() }], ..Ledger::default() }
    }

    fn settings(text: &str) -> LoopSettings {
        toml::from_str(text).unwrap()
    }

    fn red(on_base: bool) -> [Red; 1] {
        [Red { command: "lint".into(), output: String::new(), on_base }]
    }

    fn step(rounds: &[(usize, &str)]) -> Step {
        let entry = |(open_mutants, failure): &(usize, &str)| Entry {
            open_mutants: *open_mutants,
            failures: failure.split_whitespace().map(str::to_owned).collect(),
            coverage: Coverage::Reviewed,
            ..Entry::default()
        };
        let ledger = Ledger { rounds: rounds.iter().map(entry).collect(), ..Ledger::default() };
        let blocked = Report { verdict: Verdict::Block, ..Report::default() };
        next(&ledger, &blocked, &[], &LoopSettings::default())
    }

    #[test]
    fn a_loop_goes_on_while_it_gets_somewhere() {
        assert_eq!(step(&[(3, ""), (3, "")]), Step::Fix);
        assert_eq!(step(&[(3, ""), (5, ""), (2, "")]), Step::Fix);
        assert_eq!(step(&[(0, "a"), (0, "b"), (4, "a")]), Step::Fix);
        assert!(
            matches!(step(&[(3, ""), (5, ""), (4, "")]), Step::Stop(why) if why.contains("shrunk"))
        );
        assert_eq!(step(&[(3, "a b"), (2, "b"), (1, "c b")]), Step::Stop(thrice("b")));
    }

    #[test]
    fn as_many_open_mutants_as_two_fixes_ago_are_no_progress() {
        let why = "the open mutants have not shrunk in two fixes (from 1 to 1)";
        assert_eq!(step(&[(9, ""), (1, ""), (5, ""), (1, "")]), Step::Stop(why.into()));
        assert!(thrice("b").ends_with("3 times: b"));
    }

    #[test]
    fn a_loop_ends_only_on_a_green_pass_that_a_review_covers() {
        let pass = Report { verdict: Verdict::Pass, ..Report::default() };
        let step = |coverage, red: &[Red]| {
            let mut ledger = ledger(coverage);
            ledger.rounds.insert(0, Entry::default());
            next(&ledger, &pass, red, &settings(""))
        };
        for (coverage, expected) in [
            (Coverage::Reviewed, Step::End("the review is clean")),
            (Coverage::Decisions, Step::End("there was nothing to fix")),
            (Coverage::Wording, Step::End("the last fixes were all wording or precision")),
            (Coverage::Unreviewed, Step::Fix),
        ] {
            assert_eq!(step(coverage, &[]), expected);
            assert_eq!(step(coverage, &red(false)), Step::Fix);
        }
    }

    #[test]
    fn a_loop_stops_at_a_limit_and_at_what_no_fixer_can_mend() {
        let ledger = ledger(Coverage::Reviewed);
        let stop = |why: &str| Step::Stop(why.to_owned());
        let mut report = Report { verdict: Verdict::Block, ..Report::default() };
        for (limits, expected) in [
            ("max-rounds = 2\nmax-minutes = 1.6\nmax-cost = 2.1", Step::Fix),
            ("max-rounds = 1", stop("it reached its cap of 1 round")),
            ("max-minutes = 1.5", stop("its time budget of 1.5 minutes is spent")),
            ("max-minutes = 1.0", stop("its time budget of 1 minute is spent")),
            ("max-cost = 2.0", stop("its cost budget of $2.00 is spent ($2.00)")),
            ("max-cost = 1.5", stop("its cost budget of $1.50 is spent ($2.00)")),
        ] {
            assert_eq!(next(&ledger, &report, &[], &settings(limits)), expected);
        }
        let step = |report: &Report| next(&ledger, report, &red(true), &settings(""));
        assert_eq!(step(&report), stop("the check `lint` already fails on the base"));
        report.questions.push("why?".into());
        assert_eq!(step(&report), stop("a question needs a person's answer"));
    }

    #[test]
    fn a_call_gets_no_more_than_the_loop_has_left() {
        for (limits, seconds, dollars) in [
            ("", 100, None),
            ("max-minutes = 2.0\nmax-cost = 5.0", 30, Some(3.0)),
            ("max-minutes = 9.0", 100, None),
            ("max-minutes = 1.0", 0, None),
        ] {
            let left = Budget::left(&ledger(Coverage::Reviewed), &settings(limits));
            let deadline = left.deadline(Duration::from_secs(100));
            assert_eq!((deadline.as_secs(), left.dollars), (seconds, dollars), "{limits}");
        }
    }
}
