use std::collections::{BTreeMap, HashSet};
use std::sync::Mutex;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use unnoticed_runner::{Status, Trial};

use super::allowance::Patience;
use super::{Seat, Trials};

/// The mutants that one test kills by itself.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Exam {
    pub kills: Vec<u32>,
    /// It was tried on all that it reaches, and not just until it killed one.
    pub complete: bool,
}

impl Trials<'_> {
    /// Tries these tests on the mutants that some test has noticed, whichever failed first.
    pub fn examine(&self, tests: &[usize], complete: bool) -> Result<BTreeMap<String, Exam>> {
        let all = &self.reach.baseline.tests;
        let kills: Mutex<BTreeMap<usize, Vec<u32>>> =
            Mutex::new(tests.iter().map(|at| (*at, Vec::new())).collect());
        let kills = || kills.lock().expect("no holder panics");
        let mut noticed = Vec::new();
        for (mutant, settled) in (0..).zip(self.ledger.all().iter()) {
            let Some(settled) = settled.as_ref().filter(|it| it.outcome.noticed()) else {
                continue;
            };
            let killer =
                settled.killed_by.as_deref().and_then(|name| self.places.get(name)).copied();
            if let Some(killer) = killer {
                kills().entry(killer).and_modify(|kills| kills.push(mutant));
            }
            noticed.push((mutant, killer, settled.outcome));
        }
        // The cases of one function stand or fall together.
        let killing =
            kills().iter().filter(|it| !it.1.is_empty()).map(|it| all[*it.0].function()).collect();
        let killing: Mutex<HashSet<&str>> = Mutex::new(killing);
        let killing = || killing.lock().expect("no holder panics");
        // Runaways take the longest, and often are not needed.
        noticed.sort_by_key(|(mutant, _, outcome)| (*outcome, self.reach.infects_import(*mutant)));
        self.each(
            &noticed,
            |_| {},
            |seat, (mutant, killer, _)| {
                let is_due = |at: &usize| {
                    Some(*at) != *killer
                        && kills().contains_key(at)
                        && (complete || !killing().contains(all[*at].function()))
                };
                let due = self.reach.infected(*mutant).filter(is_due).collect();
                for killer in self.killers_among(seat, *mutant, due)? {
                    kills().entry(killer).or_default().push(*mutant);
                    killing().insert(all[killer].function());
                }
                Ok(())
            },
        )?;
        let dependent = self.lessons().dependent.clone();
        let exams =
            std::mem::take(&mut *kills()).into_iter().filter(|(at, _)| !dependent.contains(at));
        let exam = |(at, kills): (usize, Vec<u32>)| {
            let complete = complete || !killing().contains(all[at].function());
            (all[at].name.clone(), Exam { complete, kills })
        };
        Ok(exams.map(exam).collect())
    }

    fn killers_among(&self, seat: Seat, mutant: u32, mut due: Vec<usize>) -> Result<Vec<usize>> {
        let (mutants, mut killers) = ([mutant], Vec::new());
        // A runaway or a crash ends the process, and the rest get another.
        while !due.is_empty() {
            let trial = self.trial(&mutants, &self.apart(mutant, due.clone()), Patience::First);
            let result = self.submit(seat, &Trial { keep_going: true, ..trial })?;
            let mut done = HashSet::new();
            for run in &result.runs {
                let Some(&at) = self.places.get(&*run.name) else { continue };
                done.insert(at);
                if run.status == Status::Passed {
                    continue;
                }
                match self.control(seat, &self.apart(mutant, vec![at]), false)? {
                    None => killers.push(at),
                    Some(_) => drop(self.lessons().dependent.insert(at)),
                }
            }
            let before = due.len();
            due.retain(|at| !done.contains(at));
            if due.len() == before {
                // Nothing could even be imported, which every one of them would have noticed.
                killers.extend(due.drain(..).filter(|_| result.failure().is_some()));
            }
        }
        Ok(killers)
    }
}
