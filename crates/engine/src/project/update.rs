use std::collections::HashSet;

use anyhow::Result;
use unnoticed_runner::{Baseline, Bench, Choice, Chosen, Suite};

use super::instrumented::Work;
use super::{Run, observe};
use crate::history::{EditedTests, Record};
use crate::ledger::Settled;

impl Run<'_> {
    /// After a change to tests alone, keeps the kills by untouched tests and runs only the others.
    /// False if that does not settle it, and then nothing is kept.
    pub(super) fn update(
        &mut self,
        suite: &mut dyn Suite,
        bench: &Bench,
        earlier: Record,
        edited: &EditedTests,
    ) -> Result<bool> {
        let Some((instrumented, mut baseline)) = earlier.observed else { return Ok(false) };
        let Some(before) = earlier.settled.into_iter().collect::<Option<Vec<_>>>() else {
            return Ok(false);
        };
        if edited.to_run.is_empty() {
            return Ok(false);
        }
        let observed =
            observe(self.site, suite, self.project, Some(&instrumented), &edited.to_run)?;
        let Ok((again, fresh)) = observed else { return Ok(false) };
        let has_run = |chosen: &Chosen| fresh.tests.iter().any(|test| chosen.matches(test));
        if again != instrumented || !edited.to_run.iter().all(has_run) {
            return Ok(false);
        }

        let changed: Choice = edited.outdated.iter().chain(&edited.to_run).cloned().collect();
        let stale: HashSet<_> =
            baseline.tests.extract_if(.., |test| changed.covers(test)).map(|it| it.name).collect();
        let kept: HashSet<_> = baseline.tests.iter().map(|test| test.name.clone()).collect();
        let fresh = merge(&mut baseline, fresh, &kept);
        (self.record.exams, self.record.notices) = (earlier.exams, earlier.notices);
        self.record.exams.retain(|name, _| !stale.contains(name));
        let due = self.exams_due(&baseline);
        if due.iter().any(|name| kept.contains(name)) {
            self.start_over();
            return Ok(false);
        }

        let all: Vec<_> = (0..before.len() as u32).collect();
        for (number, settled) in all.iter().zip(&before) {
            // What failed outside any test, such as an import, is as safe as all the tests are.
            let stands = |killer: &String| kept.contains(killer) || stale.is_empty();
            if settled.killed_by.as_ref().map_or(!settled.outcome.unnoticed(), stands) {
                self.ledger.settle(*number, settled.clone());
            }
        }
        let open = self.ledger.open(&all);
        let work = Work { open: &open, exams: &due, scouted: Default::default() };
        let ended = self.run_trials(suite, bench, &instrumented, &fresh, work);
        // A mutant that has lost its killer may yet be killed by a test that did not run.
        let has_lost_its_killer = |number: &u32| {
            let survives = |now: Settled| now.outcome.unnoticed();
            before[*number as usize].outcome.noticed()
                && self.ledger.get(*number).is_some_and(survives)
        };
        if ended.is_err() || !kept.is_empty() && open.iter().any(has_lost_its_killer) {
            self.start_over();
            return ended.map(|()| false);
        }
        for (now, before) in self.ledger.all().iter_mut().zip(&before) {
            now.iter_mut()
                .for_each(|now| now.result_changed = now.result_changed.max(before.result_changed));
        }
        self.record.observed = Some((instrumented, baseline));
        Ok(true)
    }

    fn start_over(&mut self) {
        (0..self.project.mutants.len() as u32).for_each(|number| self.ledger.reopen(number));
        self.record.exams.clear();
    }
}

/// Adds the new tests of a partial run to the baseline, and gives that run. Their neighbours stay
/// in it, as one of these may run a survivor on behalf of a new test, through a cache or a fixture.
fn merge(baseline: &mut Baseline, mut fresh: Baseline, kept: &HashSet<String>) -> Baseline {
    baseline.tests.extend(fresh.tests.iter().filter(|test| !kept.contains(&test.name)).cloned());
    baseline.bypassed.append(&mut fresh.bypassed);
    Baseline { partial: true, bypassed: baseline.bypassed.clone(), ..fresh }
}
