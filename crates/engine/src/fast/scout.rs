//! A head start on the mutants, in the slots that the baseline leaves free.
//!
//! Each test is known by then to pass, and what it reaches. Nothing that is found here counts
//! until the whole baseline has passed.

use std::collections::{HashMap, HashSet};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::Result;
use unnoticed_model::{Id, Mutant};
use unnoticed_runner::{Baseline, Bench, Instrumented, Scout, Suite, TestRun};

use super::search::Tried;
use super::{Order, Reach, Seat, Trials};
use crate::ledger::{Ledger, Settled};

pub struct Scouts<'a> {
    pub bench: &'a Bench<'a>,
    pub mutants: &'a [Mutant],
    pub open: &'a [u32],
    pub instrumented: &'a Instrumented,
    /// Who killed each mutant in an earlier run.
    pub past: &'a HashMap<Id, String>,
    pub found: Mutex<Scouted>,
}

#[derive(Default)]
pub struct Scouted {
    kills: HashMap<u32, Settled>,
    passes: HashMap<u32, Vec<TestRun>>,
    unsteady: HashSet<String>,
    /// Whatever they ran into needs the whole baseline, or a worker that is alone.
    put_off: HashSet<u32>,
}

impl Scout for Scouts<'_> {
    fn explore(&self, suite: &dyn Suite, news: &Baseline, width: usize, is_over: &AtomicBool) {
        let mut found = self.found.lock().expect("no holder panics");
        let (reach, ledger) =
            (Reach::new(news, self.instrumented), Ledger::new(self.mutants, &|_| {}));
        let is_due = |mutant: &u32| {
            reach.infected(*mutant).next().is_some()
                && !reach.infects_import(*mutant)
                && !found.kills.contains_key(mutant)
                && !found.put_off.contains(mutant)
        };
        let due: Vec<_> = self.open.iter().copied().filter(is_due).collect();
        if due.is_empty() {
            return;
        }
        let order = Order::new(&reach, self.mutants, self.past, |_| false);
        let trials = Trials::new(suite, self.bench, self.mutants, &reach, order, &ledger);
        let trials = Trials { is_scouting: true, ..trials };
        trials.lessons().unsteady = std::mem::take(&mut found.unsteady);
        let tried = self.bench.workers.map(width - 1, &due, |index, mutant| {
            let is_late = is_over.load(Ordering::Relaxed);
            if is_late { Ok(Tried::Passed(Vec::new())) } else { trials.scout(index + 1, *mutant) }
        });
        // An error that lasts comes up again when the baseline is done.
        for (mutant, tried) in due.into_iter().zip(tried.unwrap_or_default()) {
            match tried {
                Tried::Killed => found.kills.extend(ledger.get(mutant).map(|it| (mutant, it))),
                Tried::Passed(runs) => found.passes.entry(mutant).or_default().extend(runs),
                Tried::Suspect(_) => drop(found.put_off.insert(mutant)),
            }
        }
        found.unsteady = std::mem::take(&mut trials.lessons().unsteady);
    }
}

impl Trials<'_> {
    fn scout(&self, slot: usize, mutant: u32) -> Result<Tried> {
        let ([likeliest, _], _) = self.tries(mutant);
        self.try_tests(Seat { slot, alone: false }, mutant, likeliest)
    }

    pub(super) fn adopt(&self, Scouted { kills, passes, unsteady, .. }: Scouted) {
        for (mutant, settled) in kills {
            if let Some(at) = settled.killed_by.as_deref().and_then(|it| self.places.get(it)) {
                self.order.note_kill(&self.mutants[mutant as usize], *at);
            }
            self.ledger.settle(mutant, settled);
        }
        let mut lessons = self.lessons();
        (lessons.passed_early, lessons.unsteady) = (passes, unsteady);
    }
}
