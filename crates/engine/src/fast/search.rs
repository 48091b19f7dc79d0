use std::collections::{HashSet, VecDeque};

use anyhow::Result;
use unnoticed_runner::{Fate, TestRun, Trial};

use super::allowance::Patience;
use super::confirm::Passed;
use super::verify::{Proof, Suspicion};
use super::{ALONE, Seat, Trials};

/// The likeliest tests get this share of the suite's time. Most kills come within it.
const FIRST_TRY_SHARE: f64 = 0.1;
/// The most tests in that first try, since a long list takes time to send.
const FIRST_TRY_TESTS: usize = 200;
/// Where the other tests that a mutant infects take this share of the suite's time, the whole
/// suite costs little more, and confirms a survivor on the way.
const WHOLE_SUITE_SHARE: f64 = 0.5;

/// How many mutants each worker takes before all stop to look into suspicions.
const ROUND: usize = 200;

enum Step {
    Killed,
    Passed(Passed),
    Suspect(Box<Suspicion>),
}

pub enum Tried {
    Killed,
    Passed(Vec<TestRun>),
    Suspect(Box<Suspicion>),
}

impl Trials<'_> {
    /// Runs each mutant against the tests that it infects, up to the first failure.
    pub(super) fn search(&self, open: Vec<u32>) -> Result<Vec<Passed>> {
        let (mut open, mut passed, mut seen) = (VecDeque::from(open), Vec::new(), HashSet::new());
        while !open.is_empty() {
            // Suspicions wait for the end of a round, and an interrupt loses them.
            let count = if self.is_side_by_side() { open.len().min(self.width * ROUND) } else { 1 };
            let round: Vec<_> = open.drain(..count).collect();
            let reopen = |mutant: &u32| self.ledger.reopen(*mutant);
            for step in self.each(&round, reopen, |seat, it| self.pursue(seat, *it))? {
                match step {
                    Step::Killed => {}
                    Step::Passed(survivor) => passed.push(survivor),
                    // A runner may add a test that was left out, such as a case with a new name.
                    Step::Suspect(it) if !seen.insert((it.mutant, it.failure.name.clone())) => {
                        passed.push(Passed { mutant: it.mutant, result_changed: None, solo: true })
                    }
                    Step::Suspect(suspicion) => self.resolve(&suspicion, &mut open, &mut passed)?,
                }
            }
        }
        passed.retain(|it| !self.is_bypassed(it.mutant));
        Ok(passed)
    }

    fn pursue(&self, seat: Seat, mutant: u32) -> Result<Step> {
        let (mut tries, solo) = self.tries(mutant);
        let mut runs = self.lessons().passed_early.remove(&mutant).unwrap_or_default();
        let passed: HashSet<_> =
            runs.iter().filter_map(|run| self.places.get(&*run.name)).collect();
        tries.iter_mut().for_each(|tests| tests.retain(|at| !passed.contains(at)));
        for tests in tries.into_iter().filter(|tests| !tests.is_empty()) {
            match self.try_tests(seat, mutant, tests)? {
                Tried::Killed => return Ok(Step::Killed),
                Tried::Suspect(suspicion) => return Ok(Step::Suspect(suspicion)),
                Tried::Passed(more) => runs.extend(more),
            }
        }
        let solo = solo || !runs.iter().any(|run| run.trace.executed.contains(&mutant));
        Ok(Step::Passed(Passed {
            mutant,
            result_changed: self.result_changed(mutant, &runs),
            solo,
        }))
    }

    pub(super) fn try_tests(&self, seat: Seat, mutant: u32, tests: Vec<usize>) -> Result<Tried> {
        let (mutants, selection) = ([mutant], self.apart(mutant, tests));
        // What was done at import cannot be switched off again.
        let prove = !selection.from_import;
        let trial = Trial { prove, ..self.trial(&mutants, &selection, Patience::First) };
        let result = self.submit(seat, &trial)?;
        let Some(failure) = result.failure() else { return Ok(Tried::Passed(result.runs)) };
        if result.proven && result.sealed && !self.lessons().unsteady.contains(&failure.name) {
            self.uphold(mutant, failure);
            return Ok(Tried::Killed);
        }
        let suspicion = self.suspect(mutant, &selection, failure);
        let can_verify = !seat.alone && (result.sealed || !selection.sealed);
        let upheld = can_verify && matches!(self.verify(seat, &suspicion)?, Proof::Upheld);
        Ok(if upheld { Tried::Killed } else { Tried::Suspect(suspicion.into()) })
    }

    /// Looks into a suspicion with no other worker running.
    fn resolve(
        &self,
        suspicion: &Suspicion,
        open: &mut VecDeque<u32>,
        passed: &mut Vec<Passed>,
    ) -> Result<()> {
        let mutant = suspicion.mutant;
        let test = self.places.get(&*suspicion.failure.name).copied();
        if test.is_some_and(|test| self.lessons().dependent.contains(&test)) {
            open.push_back(mutant);
            return Ok(());
        }
        let undecided = Passed { mutant, result_changed: None, solo: true };
        match (self.verify(ALONE, suspicion)?, test) {
            (Proof::Upheld, _) => {}
            (Proof::NoControl(_), Some(test)) => {
                self.lessons().dependent.insert(test);
                open.push_back(mutant);
            }
            (Proof::NoControl(_), None) => passed.push(undecided),
            // Most likely it collided with another worker.
            (Proof::Refuted | Proof::Crowded, _) => match self.pursue(ALONE, mutant)? {
                Step::Killed => {}
                Step::Passed(survivor) => passed.push(survivor),
                Step::Suspect(again) => {
                    if !matches!(self.verify(ALONE, &again)?, Proof::Upheld) {
                        passed.push(undecided);
                    }
                }
            },
        }
        Ok(())
    }

    /// The tests to try first and second, and whether some that can notice the mutant by
    /// themselves are in neither.
    pub(super) fn tries(&self, mutant: u32) -> ([Vec<usize>; 2], bool) {
        let all = &self.reach.baseline.tests;
        let at_import = self.reach.infects_import(mutant);
        let infected: Vec<_> = self.reach.infected(mutant).collect();
        let mut tests = infected.clone();
        if at_import && !self.reach.baseline.partial {
            tests = (0..all.len()).collect();
        }
        self.order.sort(mutant, &self.mutants[mutant as usize], &mut tests);
        tests.retain(|at| !self.lessons().dependent.contains(at));
        let left_out = at_import || tests.len() < infected.len() || self.leaves_state(mutant);
        // From import on, each further file has to be collected first.
        let file = tests.first().map(|at| &all[*at].file);
        let (mut first, mut second, mut spent) = (Vec::new(), Vec::new(), 0.0);
        for at in tests {
            let fits =
                spent <= self.suite_seconds * FIRST_TRY_SHARE && first.len() < FIRST_TRY_TESTS;
            if fits && (!at_import || Some(&all[at].file) == file) {
                spent += all[at].seconds;
                first.push(at);
            } else if !at_import || infected.binary_search(&at).is_ok() {
                second.push(at);
            }
        }
        let rest: f64 = second.iter().map(|at| all[*at].seconds).sum();
        let shares_a_process =
            second.iter().all(|at| all[*at].file.is_some() && all[*at].group.is_some());
        if shares_a_process && rest > self.suite_seconds * WHOLE_SUITE_SHARE {
            return ([first, Vec::new()], true);
        }
        ([first, second], left_out)
    }

    /// Whether it runs to make what other tests share: in a fixture, or as a module's own code.
    fn leaves_state(&self, mutant: u32) -> bool {
        let tests = &self.reach.baseline.tests;
        let in_fixture = |at: usize| {
            self.reach.mark(mutant).is_some_and(|mark| tests[at].trace.shared.contains(&mark))
        };
        self.mutants[mutant as usize].function.is_none()
            || self.reach.infected(mutant).any(in_fixture)
    }

    /// Whether the mutant's function returned something else than in the baseline.
    pub(super) fn result_changed(&self, mutant: u32, runs: &[TestRun]) -> Option<bool> {
        let Fate::Switched { result: Some(mark), .. } =
            self.reach.instrumented.fates[mutant as usize]
        else {
            return None;
        };
        let compare = |run: &TestRun| {
            let usual =
                self.reach.baseline.tests[*self.places.get(&*run.name)?].trace.results_of(mark);
            let now = run.trace.results_of(mark);
            let known = |digests: &[&str]| !digests.is_empty() && !digests.contains(&"?");
            (known(&usual) && known(&now)).then(|| usual != now)
        };
        let changes: Vec<_> =
            runs.iter().filter(|run| run.trace.executed.contains(&mutant)).map(compare).collect();
        if changes.contains(&Some(true)) {
            return Some(true);
        }
        (!changes.is_empty() && !changes.contains(&None)).then_some(false)
    }
}
