use std::sync::OnceLock;

use anyhow::Result;
use unnoticed_git::Worktree;
use unnoticed_model::{Event, Phase};
use unnoticed_process::Confinement;
use unnoticed_runner::{Bench, Layout, Workers};

use crate::Engine;
use crate::progress::Progress;

/// One snapshot's worktree and workers, set up when a test first has to run there.
pub struct Site<'a> {
    pub engine: &'a Engine<'a>,
    pub layout: &'a Layout<'a>,
    pub progress: &'a Progress<'a>,
    name: &'static str,
    // Workers come first, so that their processes end before the worktree's lock is let go.
    opened: OnceLock<(Workers, Worktree)>,
}

impl<'a> Site<'a> {
    pub fn new(
        engine: &'a Engine,
        name: &'static str,
        layout: &'a Layout,
        progress: &'a Progress,
    ) -> Self {
        Self { engine, layout, progress, name, opened: OnceLock::new() }
    }

    pub fn bench<'b>(&'b self, project: &'b str, files: &'b [String]) -> Result<Bench<'b>> {
        if self.opened.get().is_none() {
            let _ = self.opened.set(self.open()?);
        }
        let (workers, worktree) = self.opened.get().expect("it was just set");
        worktree.restore()?;
        let (checkout, settings) = (self.engine.repository.root(), &self.engine.settings.tests);
        let (layout, test_files) = (self.layout, &[][..]);
        Ok(Bench { checkout, worktree, layout, project, files, test_files, settings, workers })
    }

    /// Work on the base counts towards the phase that it serves.
    pub fn enter(&self, phase: Phase) {
        if self.name == "head" {
            self.progress.enter(phase);
        }
    }

    fn open(&self) -> Result<(Workers, Worktree)> {
        self.enter(Phase::Worktree);
        let Engine { repository, settings, .. } = self.engine;
        let waiting = || (self.progress.listener)(&Event::Waiting);
        let mut worktree = Worktree::open(repository, self.name, &waiting)?;
        worktree.sync(self.layout.snapshot, &settings.tests.carry)?;
        let home = std::env::var("HOME").unwrap_or_default();
        let resolve = |path: &String| match path.strip_prefix("~/") {
            Some(below) => format!("{home}/{below}").into(),
            None => repository.root().join(path),
        };
        let ours = worktree.scratch().parent().unwrap_or(worktree.scratch()).to_owned();
        let protected = repository.git_dirs().into_iter().chain([repository.root().to_owned()]);
        let confinement = Confinement {
            protected: protected.map(Into::into).collect(),
            writable: settings
                .tests
                .writable
                .iter()
                .map(resolve)
                .chain([ours])
                .map(Into::into)
                .collect(),
            sealed_to: None,
        };
        Ok((
            Workers::new(settings.jobs, confinement, &settings.tests, worktree.scratch())?,
            worktree,
        ))
    }
}
