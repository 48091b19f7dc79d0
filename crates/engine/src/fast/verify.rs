use anyhow::Result;
use unnoticed_runner::{Status, TOO_MANY_STEPS, TestRun};

use super::allowance::Patience;
use super::{Seat, Selection, Trials};
use crate::ledger::Settled;

/// How often a kill by a test that is known to be unsteady must repeat itself.
const REPEATS_IF_UNSTEADY: usize = 8;

const QUICK_SECONDS: f64 = 0.1;

/// A failure with a mutant on, which may or may not be the mutant's doing.
#[derive(Clone)]
pub struct Suspicion {
    pub mutant: u32,
    /// The tests that should bring it about again.
    pub selection: Selection,
    pub failure: TestRun,
}

pub enum Proof {
    /// The mutant is settled as noticed.
    Upheld,
    /// The tests pass with the mutant after all.
    Refuted,
    /// The tests fail without it, in this one.
    NoControl(String),
    /// Only a worker that is alone can tell.
    Crowded,
}

impl<'a> Trials<'a> {
    pub(super) fn verify(&self, seat: Seat, suspicion: &Suspicion) -> Result<Proof> {
        let (mutant, mut failure) = (suspicion.mutant, suspicion.failure.clone());
        let by_count = failure.status == TOO_MANY_STEPS;
        // Beside other workers, a failure only counts if it cannot be a collision.
        let sealed = suspicion.selection.sealed || !seat.alone && !by_count;
        let selection = &Selection { sealed, ..suspicion.selection.clone() };
        let is_hopeless = self.lessons().unsealable.contains(selection);
        if !seat.alone && (is_hopeless || failure.status == Status::Late) {
            return Ok(Proof::Crowded);
        }
        let unsteady = self.lessons().unsteady.contains(&failure.name);
        for _ in 0..if unsteady { REPEATS_IF_UNSTEADY } else { 1 } {
            if let Some(name) = self.control(seat, selection, unsteady)? {
                self.lessons().unsealable.extend(sealed.then(|| selection.clone()));
                return Ok(if seat.alone { Proof::NoControl(name) } else { Proof::Crowded });
            }
            if by_count && !unsteady && self.is_as_quick_alone(&failure) {
                break;
            }
            let again = self.run(seat, &[mutant], selection, Patience::Final)?;
            let Some(again_failure) = again.failure() else {
                let tests = &self.reach.baseline.tests;
                if seat.alone || selection.tests.iter().all(|at| tests[*at].sealed) {
                    self.lessons().unsteady.insert(failure.name);
                }
                return Ok(Proof::Refuted);
            };
            if !seat.alone && (!again.sealed || again_failure.status == Status::Late) {
                return Ok(Proof::Crowded);
            }
            failure = again_failure.clone();
        }
        self.uphold(mutant, &failure);
        Ok(Proof::Upheld)
    }

    pub(super) fn uphold(&self, mutant: u32, failure: &TestRun) {
        if let Some(at) = self.places.get(&*failure.name) {
            self.order.note_kill(&self.mutants[mutant as usize], *at);
        }
        self.ledger.settle(mutant, Settled::noticed_in(failure));
    }

    /// Neither load nor a neighbour adds steps, so a count needs no second try, unless the test
    /// turns out to do much more when it runs alone.
    fn is_as_quick_alone(&self, failure: &TestRun) -> bool {
        let as_usual = |at: &usize| {
            let alone = self.lessons().seconds.get(at).copied().unwrap_or_default();
            alone < self.reach.baseline.tests[*at].seconds * 2.0 + 0.05
        };
        self.places.get(&*failure.name).is_some_and(as_usual)
    }

    /// Runs the selection with no mutant on, and names the test that fails, if one does.
    pub(super) fn control(
        &self,
        seat: Seat,
        selection: &Selection,
        afresh: bool,
    ) -> Result<Option<String>> {
        if !afresh && self.lessons().controls.contains(selection) {
            return Ok(None);
        }
        let mut trial = self.trial(&[], selection, Patience::Final);
        // Alone, a test may do work that the baseline put down to others.
        for (_, allowance) in &mut trial.tests {
            allowance.steps = 0;
            allowance.stuck = Default::default();
            allowance.clock += std::time::Duration::from_secs_f64(self.suite_seconds);
        }
        let mut result = self.submit(seat, &trial)?;
        // A test that keeps state outside its process may fail every other time.
        let tests = &self.reach.baseline.tests;
        let keeps_state = selection.tests.iter().any(|at| !tests[*at].sealed);
        let is_quick = result.runs.iter().map(|run| run.seconds).sum::<f64>() < QUICK_SECONDS;
        if result.failure().is_none() && keeps_state && (is_quick || afresh) {
            result = self.submit(seat, &trial)?;
        }
        let mut lessons = self.lessons();
        if let Some(failure) = result.failure() {
            return Ok(Some(failure.name.clone()));
        }
        if selection.sealed && !result.sealed {
            return Ok(Some("a test that cannot be sealed".to_owned()));
        }
        for run in &result.runs {
            // A group that is run as one has the limits of all its tests, so any can take its time.
            let is_member = |at: &&usize| tests[**at].group.as_ref() == Some(&run.name);
            if let Some(at) =
                self.places.get(&*run.name).or_else(|| selection.tests.iter().find(is_member))
            {
                let longest = lessons.seconds.entry(*at).or_default();
                *longest = longest.max(run.seconds);
            }
        }
        lessons.controls.insert(selection.clone());
        Ok(None)
    }

    /// A killed test may have skipped its clean-up and left something outside the worktree that
    /// has failed it ever since, mutant or not.
    pub(super) fn repeat_controls(&self) -> Result<()> {
        let tests = &self.reach.baseline.tests;
        let mut controls: Vec<_> = self.lessons().controls.iter().cloned().collect();
        controls.retain(
            |it| matches!(it.tests[..], [at] if !tests[at].sealed && tests[at].seconds < 1.0),
        );
        let passes = |seat, selection: &Selection| {
            Ok(self.run(seat, &[], selection, Patience::Final)?.failure().is_none())
        };
        for (selection, passed) in controls.iter().zip(self.each(&controls, |_| {}, passes)?) {
            if !passed && let Some(test) = self.control(super::ALONE, selection, true)? {
                self.lessons().unsteady.insert(test);
            }
        }
        Ok(())
    }

    /// The suspicion that a failure falls on its test alone. A file that fails to import does so
    /// for any one of its tests, and any other failure outside a test falls on all of them.
    pub(super) fn suspect(
        &self,
        mutant: u32,
        selection: &Selection,
        failure: &TestRun,
    ) -> Suspicion {
        let tests = &self.reach.baseline.tests;
        let in_file = || tests.iter().position(|test| test.file.as_ref() == Some(&failure.name));
        let selection = match self.places.get(&*failure.name).copied().or_else(in_file) {
            Some(at) => self.apart(mutant, vec![at]),
            None => selection.clone(),
        };
        Suspicion { mutant, selection, failure: failure.clone() }
    }
}
