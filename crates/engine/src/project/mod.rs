//! Takes one project's mutants to their outcomes, by the cheapest way that is sound.

mod instrumented;
mod summary;
mod update;

use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant};

use anyhow::Result;
use unnoticed_model::{Event, Id, Judgement, Mutant, Outcome, Phase};
use unnoticed_runner::{Baseline, Bench, Plain, Suite};

pub use self::instrumented::observe;
use crate::fast::Exam;
use crate::history::{self, Record, Since};
use crate::ledger::Ledger;
use crate::plan::Project;
use crate::real::{self, RealEdits};
use crate::site::Site;
use crate::{Examine, Request, red};

/// The most that is allowed for a build before one has been timed.
const LONGEST_GUESS: Duration = Duration::from_secs(20);

/// Adds the project's outcomes to the judgement. An interrupt leaves the rest inconclusive.
pub fn judge(
    site: &Site,
    project: &Project,
    request: &Request,
    judgement: &mut Judgement,
) -> Result<()> {
    project.refuse_too_many()?;
    let only: Option<HashSet<_>> = request
        .only
        .as_ref()
        .map(|only| only.iter().chain(&request.named).map(|it| &it.id).collect());
    let numbers = (0..)
        .zip(&project.mutants)
        .filter(|(_, it)| only.as_ref().is_none_or(|only| only.contains(&it.id)));
    let wanted: Vec<u32> = numbers.map(|(number, _)| number).collect();
    let ledger = Ledger::new(&project.mutants, site.progress.listener);
    let mut run = Run {
        site,
        project,
        request,
        wanted: &wanted,
        ledger: &ledger,
        record: Record::default(),
        killers: HashMap::new(),
    };
    if !wanted.is_empty() {
        (site.progress.listener)(&Event::Planned { mutants: wanted.len() });
        let ended = run.settle_all(judgement);
        site.progress.absorb(ended, judgement)?;
    }
    let mut record = run.record;
    record.settled = ledger.all().clone();
    summary::add(site, project, request, &wanted, &record, judgement)?;
    // `try` has its own few mutants, and would only push the change's history out.
    if !record.tree.is_empty() && request.only.as_ref().is_none_or(|only| !only.is_empty()) {
        record
            .settled
            .iter_mut()
            .for_each(|it| drop(it.take_if(|it| it.outcome == Outcome::Inconclusive)));
        record.save(site, project)?;
    }
    Ok(())
}

struct Run<'a> {
    site: &'a Site<'a>,
    project: &'a Project<'a>,
    request: &'a Request,
    wanted: &'a [u32],
    ledger: &'a Ledger<'a>,
    /// This run's own. It has a tree once it is worth saving.
    record: Record,
    killers: HashMap<Id, String>,
}

impl Run<'_> {
    fn settle_all(&mut self, judgement: &mut Judgement) -> Result<()> {
        let Self { site, project, .. } = *self;
        let inputs = history::inputs(site, project)?;
        let mut earlier = Record::load(site, project);
        let since = earlier.since(site, project, &inputs)?;
        self.killers = earlier.killers();
        if matches!(since, Since::Nothing) {
            let settled =
                (0..).zip(&earlier.settled).filter_map(|(number, it)| Some((number, it.clone()?)));
            // Asked for by name, a survivor is run again: something outside may have changed.
            let settled = settled.filter(|(number, it)| {
                !(it.outcome.unnoticed()
                    && self.request.only.is_some()
                    && self.wanted.contains(number))
            });
            settled.for_each(|(number, settled)| self.ledger.settle(number, settled));
            self.record = std::mem::take(&mut earlier);
            self.record.tree.clear();
            if self.open().is_empty()
                && self.record.observed.iter().all(|it| self.exams_due(&it.1).is_empty())
            {
                return Ok(());
            }
        }
        let files: Vec<_> = project.sources.keys().cloned().collect();
        let bench = site.bench(&project.root, &files)?;
        let mut suite = project.language.adapter.open(&bench)?;
        self.record.inputs = inputs;
        self.record.ids = project.mutants.iter().map(|mutant| mutant.id.clone()).collect();
        let ended = self.run_tests(&mut *suite, &bench, since, earlier, judgement);
        let outside = suite.outside_inputs().into_iter();
        self.record.outside =
            outside.map(|path| (path.clone(), history::modified(&path))).collect();
        if self.ledger.all().iter().any(Option::is_some) {
            self.record.tree = site.layout.snapshot.tree().to_owned();
        }
        judgement.notices.extend(bench.workers.warden(0).ok().and_then(|warden| warden.weakness()));
        ended
    }

    fn run_tests(
        &mut self,
        suite: &mut dyn Suite,
        bench: &Bench,
        since: Since,
        earlier: Record,
        judgement: &mut Judgement,
    ) -> Result<()> {
        let started = Instant::now();
        let is_named =
            |number: &u32| self.project.mutants[*number as usize].operator == Mutant::NAMED;
        let plain = self.site.engine.settings.plain || self.project.language.adapter.has_command();
        let plain_run = if plain || self.wanted.iter().all(is_named) {
            self.site.progress.enter(Phase::Baseline);
            Some(real::unedited(suite, bench)?)
        } else {
            match since {
                Since::Tests(edited) if self.update(suite, bench, earlier, &edited)? => None,
                _ => self.run_instrumented(suite, bench)?,
            }
        };
        let tests = self.record.observed.iter().flat_map(|(_, baseline)| &baseline.tests);
        let tests = Duration::from_secs_f64(tests.map(|test| test.seconds).sum());
        let (ended, usual) =
            plain_run.unwrap_or((Plain::Passed, tests + started.elapsed().min(LONGEST_GUESS)));
        if let Some(problem) = red::explain(self.site, bench, self.project, ended) {
            judgement.problems.push(problem);
            return Ok(());
        }
        let open = self.open();
        if !open.is_empty() {
            self.site.progress.enter(Phase::RealEdits);
            let (project, ledger) = (self.project, self.ledger);
            let values = self.record.observed.as_ref().map(|it| it.0.withheld.values.clone());
            let likenesses = &values.unwrap_or_default();
            RealEdits { suite, bench, project, ledger, usual, likenesses }.judge(
                &open,
                &mut judgement.problems,
                &mut self.record.notices,
            )?;
        }
        Ok(())
    }

    /// The tests that are to be judged and have not been yet.
    fn exams_due(&self, baseline: &Baseline) -> Vec<String> {
        let enough =
            |exam: &Exam| exam.complete || self.request.examine == Examine::ChangedUntilKill;
        let tests = summary::to_examine(self.project, self.request.examine, baseline);
        tests
            .map(|(_, test)| &test.name)
            .filter(|name| !self.record.exams.get(*name).is_some_and(enough))
            .cloned()
            .collect()
    }

    fn open(&self) -> Vec<u32> {
        self.ledger.open(self.wanted)
    }
}
