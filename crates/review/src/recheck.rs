//! What has become of findings, once their mutants have been run again.

use std::collections::HashMap;
use std::fmt;

use serde::Serialize;
use unnoticed_model::{Finding, Id, Judgement, Outcome};

use crate::words::list;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Recheck {
    pub id: Id,
    pub status: Status,
    /// Those of its mutants that are still unnoticed.
    pub surviving: Vec<Id>,
    pub killed_by: Vec<String>,
}

/// Ordered so that the greatest among a finding's mutants counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    Gone,
    Killed,
    /// A suppression or a filter now passes over it, which no test can take credit for.
    Skipped,
    Survives,
    Inconclusive,
}

impl fmt::Display for Recheck {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.id, self.status.name())?;
        match self.status {
            Status::Killed if !self.killed_by.is_empty() => {
                write!(f, " by {}", list(&self.killed_by))
            }
            _ => Ok(()),
        }
    }
}

impl Status {
    fn name(self) -> &'static str {
        match self {
            Self::Gone => "the code is gone",
            Self::Killed => "killed",
            Self::Skipped => "skipped, not killed",
            Self::Survives => "still survives",
            Self::Inconclusive => "could not be judged",
        }
    }

    fn of(outcome: Outcome) -> Self {
        match outcome {
            Outcome::Killed | Outcome::Timeout => Self::Killed,
            Outcome::Survived | Outcome::Unreached | Outcome::NotBuilt => Self::Survives,
            Outcome::Unviable => Self::Gone,
            Outcome::Skipped => Self::Skipped,
            Outcome::Inconclusive => Self::Inconclusive,
        }
    }
}

pub fn recheck(findings: &[Finding], judgement: &Judgement) -> Vec<Recheck> {
    let judged: HashMap<_, _> = judgement.mutants.iter().map(|it| (&it.mutant.id, it)).collect();
    let one = |finding: &Finding| {
        let now: Vec<_> = finding.mutants.iter().filter_map(|id| judged.get(id)).collect();
        // A run that broke off may lack a mutant whose code is still there.
        let absent =
            if judgement.problems.is_empty() { Status::Gone } else { Status::Inconclusive };
        let missing = (now.len() < finding.mutants.len()).then_some(absent);
        let statuses = now.iter().map(|it| Status::of(it.outcome)).chain(missing);
        let surviving = now.iter().filter(|it| Status::of(it.outcome) == Status::Survives);
        let mut killed_by: Vec<_> = now.iter().filter_map(|it| it.killed_by.clone()).collect();
        killed_by.sort();
        killed_by.dedup();
        Recheck {
            id: finding.id.clone(),
            status: statuses.max().unwrap_or(absent),
            surviving: surviving.map(|it| it.mutant.id.clone()).collect(),
            killed_by,
        }
    };
    findings.iter().map(one).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::samples::{Sample, judgement, names, report, survivor};

    #[test]
    fn a_finding_is_as_open_as_its_most_open_mutant() {
        use Outcome::*;
        let findings = report([survivor("a", 2), survivor("b", 2)]).findings;
        let status = |outcomes: &[Outcome], problems: &[String]| {
            let now = ["a", "b"].iter().zip(outcomes).map(|(id, it)| survivor(id, 2).outcome(*it));
            recheck(&findings, &Judgement { problems: problems.into(), ..judgement(now) })[0].status
        };
        assert_eq!(status(&[Killed, Timeout], &[]), Status::Killed);
        assert_eq!(status(&[Killed], &[]), Status::Killed);
        assert_eq!(status(&[Killed, Unreached], &[]), Status::Survives);
        assert_eq!(status(&[Killed, Skipped], &[]), Status::Skipped);
        assert_eq!(status(&[], &[]), Status::Gone);
        assert_eq!(status(&[], &["the suite is red".into()]), Status::Inconclusive);
    }

    #[test]
    fn a_recheck_names_the_killers_and_what_still_survives() {
        use Outcome::*;
        let findings = report(["a", "b", "c"].map(|id| survivor(id, 2))).findings;
        let after = |outcomes: &[Outcome], killers: &[&str], problems: &[String]| {
            let mut now: Vec<_> = (["a", "b", "c"].iter().zip(outcomes))
                .map(|(id, it)| survivor(id, 2).outcome(*it))
                .collect();
            for (judged, killer) in now.iter_mut().zip(killers) {
                judged.killed_by = Some(killer.to_string());
            }
            recheck(&findings, &Judgement { problems: problems.into(), ..judgement(now) }).remove(0)
        };
        let red = ["the suite is red".to_owned()];
        for (recheck, expected) in [
            (after(&[Killed; 3], &["y", "x", "y"], &red), "a: killed by x and y"),
            (after(&[Timeout], &[], &[]), "a: killed"),
            (after(&[Killed], &["x"], &red), "a: could not be judged"),
            (after(&[Survived, Inconclusive], &[], &[]), "a: could not be judged"),
            (after(&[Killed, NotBuilt], &["x"], &[]), "a: still survives"),
            (after(&[Skipped], &[], &[]), "a: skipped, not killed"),
            (after(&[Unviable], &[], &[]), "a: the code is gone"),
        ] {
            assert_eq!(recheck.to_string(), expected);
        }
        assert_eq!(names(&after(&[Killed, Survived, Skipped], &[], &[]).surviving), ["b"]);
    }
}
