//! The fast path: mutants are switched on in instrumented code, and only the tests that can
//! notice one are run against it.
//!
//! Work done side by side only finds suspects. A kill is believed once the same tests have passed
//! with no mutant and failed again with it, with no other worker running unless the trial
//! provably touched nothing that another could.

mod allowance;
mod batches;
mod confirm;
mod examine;
mod order;
mod reach;
mod scout;
mod search;
mod verify;

use std::collections::{HashMap, HashSet};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard};

use anyhow::Result;
use unnoticed_model::{Mutant, Outcome};
use unnoticed_runner::{Bench, Suite, TestRun, Trial, TrialResult};

use self::allowance::{Patience, Usual};
pub use self::examine::Exam;
pub use self::order::{Likeness, Order};
pub use self::reach::Reach;
pub use self::scout::{Scouted, Scouts};
use crate::ledger::{Ledger, Settled};

/// What test tools leave in the working folder, and no test reads.
const LITTER: [&str; 5] =
    [".hypothesis", ".pytest_cache", ".coverage", ".benchmarks", ".mypy_cache"];

pub struct Trials<'a> {
    suite: &'a dyn Suite,
    bench: &'a Bench<'a>,
    mutants: &'a [Mutant],
    reach: &'a Reach<'a>,
    order: Order<'a>,
    ledger: &'a Ledger<'a>,
    places: HashMap<&'a str, usize>,
    suite_seconds: f64,
    /// How many slots the tests keep busy.
    width: usize,
    /// Set once tests are seen to write into the worktree, which all workers share.
    one_at_a_time: AtomicBool,
    /// The baseline is still running, and no trial may disturb it.
    is_scouting: bool,
    lessons: Mutex<Lessons>,
}

/// What the run has found out about the tests themselves.
#[derive(Default)]
struct Lessons {
    /// The selections that have passed with no mutant on.
    controls: HashSet<Selection>,
    /// The longest that each test has taken in a control.
    seconds: HashMap<usize, f64>,
    /// These fail unless others have run before them.
    dependent: HashSet<usize>,
    /// These have both failed and passed on the same code.
    unsteady: HashSet<String>,
    /// The selections that fail when they are sealed.
    unsealable: HashSet<Selection>,
    /// The tests that each mutant passed while the baseline ran.
    passed_early: HashMap<u32, Vec<TestRun>>,
}

/// Some tests, and how they are run.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Selection {
    tests: Vec<usize>,
    together: bool,
    from_import: bool,
    sealed: bool,
}

/// A worker, and whether it is the only one at work.
#[derive(Clone, Copy)]
struct Seat {
    slot: usize,
    alone: bool,
}

const ALONE: Seat = Seat { slot: 0, alone: true };

impl<'a> Trials<'a> {
    pub fn new(
        suite: &'a dyn Suite,
        bench: &'a Bench,
        mutants: &'a [Mutant],
        reach: &'a Reach,
        order: Order<'a>,
        ledger: &'a Ledger,
    ) -> Self {
        let places =
            reach.baseline.tests.iter().enumerate().map(|(at, test)| (&*test.name, at)).collect();
        let suite_seconds = reach.baseline.tests.iter().map(|test| test.seconds).sum();
        let tests = reach.baseline.tests.iter().filter(|test| !test.trace.hits.is_empty());
        let (all, idle) =
            tests.fold((0.0, 0.0), |sum, test| (sum.0 + test.seconds, sum.1 + test.idle_seconds));
        let (one_at_a_time, lessons) = (reach.baseline.one_at_a_time.into(), Mutex::default());
        Self {
            suite,
            bench,
            mutants,
            reach,
            order,
            ledger,
            places,
            suite_seconds,
            width: bench.workers.width(all, idle),
            one_at_a_time,
            is_scouting: false,
            lessons,
        }
    }

    /// Settles what needs no trial and what its own tests kill. Gives those that passed them.
    /// The baseline must be the last thing that ran in the worktree.
    pub fn screen(&self, open: &[u32], scouted: Scouted) -> Result<Vec<confirm::Passed>> {
        // A test that writes into the worktree may have misled those that ran beside it.
        if !self.mend()? {
            self.adopt(scouted);
        }
        let open = self.ledger.open(open);
        let (live, inert): (Vec<_>, Vec<_>) =
            open.iter().partition(|it| self.reach.can_be_noticed(**it));
        for number in inert.into_iter().filter(|it| !self.is_bypassed(*it)) {
            let outcome =
                if self.reach.is_reached(number) { Outcome::Survived } else { Outcome::Unreached };
            self.ledger.settle(number, Settled::new(outcome));
        }
        self.search(live)
    }

    /// Where some test runs a file past its switches, only a kill counts.
    fn is_bypassed(&self, mutant: u32) -> bool {
        self.reach.baseline.bypassed.contains(&self.mutants[mutant as usize].file)
    }

    pub fn notice(&self) -> Option<String> {
        let slowed = self.one_at_a_time.load(Ordering::Relaxed) && self.bench.workers.jobs > 1;
        slowed.then(|| {
            "mutants ran one at a time, as tests write into the project's folder or hold something \
             from import on; with a temp folder or UNNOTICED_SLOT they would be judged sooner"
                .to_owned()
        })
    }

    /// Does `work` on each item, side by side where that is safe. If tests turn out to have
    /// written into the worktree meanwhile, they may have misled each other: then `undo` takes
    /// back what was settled, and all is done again.
    fn each<T: Sync, R: Send>(
        &self,
        items: &[T],
        undo: impl Fn(&T),
        work: impl Fn(Seat, &T) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        if items.len() > 1 && self.is_side_by_side() {
            let done = self
                .bench
                .workers
                .map(self.width, items, |slot, item| work(Seat { slot, alone: false }, item));
            if !self.mend()? {
                return done;
            }
            items.iter().for_each(undo);
        }
        items.iter().map(|item| work(ALONE, item)).collect()
    }

    fn is_side_by_side(&self) -> bool {
        self.width > 1 && !self.one_at_a_time.load(Ordering::Relaxed)
    }

    /// Puts the worktree right, and tells whether it needed that.
    fn mend(&self) -> Result<bool> {
        let damage = self.bench.worktree.restore()?;
        let matters = |path: &String| {
            !path.split('/').any(|name| LITTER.iter().any(|it| name.starts_with(it)))
        };
        let damaged = damage.changed.iter().chain(&damage.strays).any(matters);
        self.one_at_a_time.fetch_or(damaged, Ordering::Relaxed);
        Ok(damaged)
    }

    fn run(
        &self,
        seat: Seat,
        mutants: &[u32],
        selection: &Selection,
        patience: Patience,
    ) -> Result<TrialResult> {
        self.submit(seat, &self.trial(mutants, selection, patience))
    }

    fn submit(&self, seat: Seat, trial: &Trial) -> Result<TrialResult> {
        let result = self.suite.trial(seat.slot, trial)?;
        if seat.alone {
            self.bench.worktree.restore()?;
        }
        Ok(result)
    }

    fn trial<'t>(
        &'t self,
        mutants: &'t [u32],
        selection: &Selection,
        patience: Patience,
    ) -> Trial<'t> {
        let baseline = self.reach.baseline;
        let lessons = self.lessons();
        let test = |at: &usize| {
            let test = &baseline.tests[*at];
            let seconds = test.seconds.max(lessons.seconds.get(at).copied().unwrap_or_default());
            let usual = Usual { steps: test.trace.steps(), seconds, warm_up: baseline.warm_up };
            (test.name.as_str(), usual.allowance(patience))
        };
        let import = Usual {
            steps: baseline.import.steps(),
            seconds: baseline.import_seconds,
            warm_up: 0.25,
        };
        Trial {
            mutants,
            tests: selection.tests.iter().map(test).collect(),
            together: selection.together,
            from_import: selection.from_import,
            import: import.allowance(patience),
            keep_going: false,
            prove: false,
            sealed: selection.sealed,
        }
    }

    /// These tests, each as a run of that test alone would have it.
    fn apart(&self, mutant: u32, tests: Vec<usize>) -> Selection {
        let from_import = self.reach.infects_import(mutant);
        Selection { tests, together: false, from_import, sealed: self.is_scouting }
    }

    /// Every test that shares a process with one that these mutants infect, in the suite's order.
    fn together(&self, mutants: &[u32]) -> Selection {
        let tests = &self.reach.baseline.tests;
        let from_import = mutants.iter().any(|mutant| self.reach.infects_import(*mutant));
        let infected: HashSet<_> = mutants.iter().flat_map(|it| self.reach.infected(*it)).collect();
        let groups: HashSet<_> =
            infected.iter().filter_map(|at| tests[*at].group.as_ref()).collect();
        let shares = |at: &usize| {
            tests[*at].group.as_ref().is_some_and(|it| from_import || groups.contains(it))
        };
        Selection {
            tests: (0..tests.len()).filter(shares).collect(),
            together: true,
            from_import,
            sealed: false,
        }
    }

    fn lessons(&self) -> MutexGuard<'_, Lessons> {
        self.lessons.lock().expect("no holder panics")
    }
}
