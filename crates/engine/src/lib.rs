//! Plans the mutants of a change and decides their outcomes.
//!
//! It knows a language only as a [`Mutator`] and an [`Adapter`].

mod evidence;
mod fast;
mod history;
mod ledger;
mod lost;
mod plan;
mod progress;
mod project;
mod real;
mod red;
mod request;
mod site;

use anyhow::Result;
use unnoticed_git::{Change, Repository};
use unnoticed_model::{Event, Judged, Judgement, Mutator, Outcome, Phase};
use unnoticed_runner::{Adapter, Layout};

pub use request::{Examine, Level, Request, Settings};

use progress::Progress;
use site::Site;

pub struct Language {
    pub mutator: &'static dyn Mutator,
    pub adapter: Box<dyn Adapter>,
}

impl Language {
    fn is_source(&self, path: &str) -> bool {
        path.rsplit_once('.').is_some_and(|(_, ending)| ending == self.mutator.extension())
    }
}

pub struct Engine<'a> {
    pub repository: &'a Repository,
    pub change: &'a Change,
    pub languages: &'a [Language],
    /// The same languages, as the base's settings have their tests run.
    pub base_languages: &'a [Language],
    pub settings: &'a Settings,
}

impl<'a> Engine<'a> {
    fn on_base(&self, language: &'a Language) -> &'a Language {
        let same = |other: &&Language| other.mutator.language() == language.mutator.language();
        self.base_languages.iter().find(same).unwrap_or(language)
    }

    /// The mutants that a run would judge. Those that no filter skips are `inconclusive`.
    pub fn list(&self, request: &Request) -> Result<Judgement> {
        let plan = plan::make(self, &Layout::new(&self.change.head)?, request)?;
        let mut judgement = plan.judgement;
        let planned = plan.projects.into_iter().flat_map(|project| project.mutants);
        judgement.mutants.extend(planned.map(|mutant| Judged::new(mutant, Outcome::Inconclusive)));
        Ok(in_order(judgement))
    }

    /// An interrupt or a spent budget gives a partial judgement that names it as a problem.
    pub fn judge(
        &self,
        request: &Request,
        listener: &(dyn Fn(&Event) + Sync),
    ) -> Result<Judgement> {
        let progress = Progress::new(listener, self.settings.budget);
        progress.enter(Phase::Plan);
        let layout = Layout::new(&self.change.head)?;
        let mut plan = plan::make(self, &layout, request)?;
        let alarm = progress.set_alarm();
        let head = Site::new(self, "head", &layout, &progress);
        for project in &mut plan.projects {
            if request.lost_kills {
                let added = lost::add_kills_at_stake(&head, project, &mut plan.judgement);
                progress.absorb(added, &mut plan.judgement)?;
            }
            project::judge(&head, project, request, &mut plan.judgement)?;
        }
        drop((alarm, head));
        redact(&mut plan.judgement);
        plan.judgement.timings = progress.finish();
        Ok(in_order(plan.judgement))
    }
}

/// A test's name holds its parameters, which may come from the environment.
fn redact(judgement: &mut Judgement) {
    let mutants = judgement.mutants.iter_mut().flat_map(|judged| {
        let tests = judged.evidence.iter_mut().flat_map(|evidence| &mut evidence.tests);
        tests.chain(&mut judged.killed_on_base_by)
    });
    for text in mutants.chain(&mut judgement.problems).chain(&mut judgement.notices) {
        *text = unnoticed_process::redact(text);
    }
}

fn in_order(mut judgement: Judgement) -> Judgement {
    let key = |judged: &Judged| {
        (judged.mutant.file.clone(), judged.mutant.start, judged.mutant.id.clone())
    };
    judgement.mutants.sort_by_cached_key(key);
    judgement.notices.dedup();
    judgement.problems.dedup();
    judgement
}
