use std::collections::HashSet;
use std::time::Duration;

use anyhow::Result;
use unnoticed_model::{Outcome, Phase};
use unnoticed_runner::{
    Baseline, Bench, Choice, Chosen, Fate, Instrumented, Plain, Red, Subject, Suite,
};

use super::Run;
use crate::fast::{Order, Reach, Scouted, Scouts, Trials};
use crate::ledger::Settled;
use crate::plan::{self, Project};
use crate::site::Site;
use crate::{Examine, real};

/// What is left to do once the baseline is known.
pub struct Work<'a> {
    pub open: &'a [u32],
    /// The tests that are to be judged.
    pub exams: &'a [String],
    pub scouted: Scouted,
}

impl Run<'_> {
    /// The fast path. If the instrumented suite does not pass, gives how the plain one does.
    pub(super) fn run_instrumented(
        &mut self,
        suite: &mut dyn Suite,
        bench: &Bench,
    ) -> Result<Option<(Plain, Duration)>> {
        (self.record.observed, self.record.notices) = (None, Vec::new());
        let mut plain = None;
        let (instrumented, baseline, scouted) = loop {
            let red = match self.observe_all(suite, bench)? {
                Ok((_, baseline, _)) if baseline.tests.is_empty() => {
                    return Ok(Some((Plain::NoTests, Duration::ZERO)));
                }
                Ok(observed) => break observed,
                Err(red) if red.ours => continue,
                Err(red) => red,
            };
            // The first failure may have been chance, so it gets a second try as it is.
            if plain.is_none() {
                plain = Some(real::unedited(suite, bench)?);
                if matches!(plain, Some((Plain::Passed, _))) {
                    continue;
                }
                return Ok(plain);
            }
            let retreat = suite.retreat();
            self.record.notices.push(retreat.clone().unwrap_or(format!(
                "the tests fail only when instrumented ({}); each edit is made for real, which is \
                 slower",
                red.tests.first().cloned().unwrap_or(red.headline())
            )));
            if retreat.is_none() {
                return Ok(plain);
            }
        };
        self.record.notices.extend(baseline.notices.iter().cloned());
        let work = Work { open: &self.open(), exams: &self.exams_due(&baseline), scouted };
        let ended = self.run_trials(suite, bench, &instrumented, &baseline, work);
        self.record.observed = Some((instrumented, baseline));
        ended.map(|()| None)
    }

    fn observe_all(
        &self,
        suite: &mut dyn Suite,
        bench: &Bench,
    ) -> Result<Result<(Instrumented, Baseline, Scouted), Red>> {
        let instrumented = match instrument(self.site, suite, self.project, None)? {
            Ok(instrumented) => instrumented,
            Err(red) => return Ok(Err(red)),
        };
        self.site.enter(Phase::Baseline);
        let scouts = Scouts {
            bench,
            mutants: &self.project.mutants,
            open: &self.open(),
            instrumented: &instrumented,
            past: &self.killers,
            found: Default::default(),
        };
        let baseline = suite.baseline(None, Some(&scouts))?;
        if baseline.is_err() {
            // What a failing suite leaves behind would pass for a product of the next build.
            bench.worktree.restore()?;
        }
        let scouted = scouts.found.into_inner().expect("no holder panics");
        Ok(baseline.map(|baseline| (instrumented, baseline, scouted)))
    }

    /// Leaves open what needs a real edit.
    pub(super) fn run_trials(
        &mut self,
        suite: &dyn Suite,
        bench: &Bench,
        instrumented: &Instrumented,
        baseline: &Baseline,
        Work { open, exams: due, scouted }: Work,
    ) -> Result<()> {
        let Self { site, project, ledger, .. } = *self;
        site.progress.enter(Phase::Mutants);
        let mut switched = Vec::new();
        for &number in open {
            match &instrumented.fates[number as usize] {
                Fate::Switched { .. } => switched.push(number),
                Fate::Unviable(error) => {
                    ledger.settle(number, Settled::because(Outcome::Unviable, error))
                }
                Fate::NotBuilt { why, .. } => {
                    ledger.settle(number, Settled::because(Outcome::NotBuilt, why))
                }
                Fate::Equivalent => {
                    let why = "the constant has the same value on this platform";
                    ledger.settle(number, Settled::because(Outcome::Skipped, why))
                }
                Fate::NeedsEdit => {}
            }
        }
        let reach = Reach::new(baseline, instrumented);
        let changed: Choice = project.changed_tests.iter().map(|test| test.chosen()).collect();
        let order =
            Order::new(&reach, &project.mutants, &self.killers, |test| changed.covers(test));
        let trials = Trials::new(suite, bench, &project.mutants, &reach, order, ledger);
        let passed = trials.screen(&switched, scouted)?;
        site.progress.enter(Phase::Confirm);
        trials.confirm(passed)?;
        if !due.is_empty() {
            site.progress.enter(Phase::WeakTests);
            let due: HashSet<_> = due.iter().collect();
            let places =
                (0..baseline.tests.len()).filter(|at| due.contains(&baseline.tests[*at].name));
            let complete = self.request.examine != Examine::ChangedUntilKill;
            self.record.exams.extend(trials.examine(&places.collect::<Vec<_>>(), complete)?);
        }
        self.record.notices.extend(trials.notice());
        Ok(())
    }
}

/// Instruments the project and runs some of its tests with no mutant on.
pub fn observe(
    site: &Site,
    suite: &mut dyn Suite,
    project: &Project,
    earlier: Option<&Instrumented>,
    only: &[Chosen],
) -> Result<Result<(Instrumented, Baseline), Red>> {
    let instrumented = match instrument(site, suite, project, earlier)? {
        Ok(instrumented) => instrumented,
        Err(red) => return Ok(Err(red)),
    };
    site.enter(Phase::Baseline);
    Ok(suite.baseline(Some(only), None)?.map(|baseline| (instrumented, baseline)))
}

fn instrument(
    site: &Site,
    suite: &mut dyn Suite,
    project: &Project,
    earlier: Option<&Instrumented>,
) -> Result<Result<Instrumented, Red>> {
    site.enter(Phase::Build);
    let subject = Subject {
        mutator: project.language.mutator,
        mutants: &project.mutants,
        sources: &project.sources,
    };
    plan::with_parsers(site.engine.settings.jobs, || suite.instrument(&subject, earlier))?
}
