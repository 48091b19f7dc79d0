mod plain;
mod recording;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use anyhow::Result;
use camino::Utf8PathBuf;
use rayon::prelude::*;
use unnoticed_model::Mutant;
use unnoticed_process::{Job, Warden};

use super::blame::blame;
use super::build::{Build, Builder};
use super::built::Built;
use super::const_fns::ConstFns;
use super::programs::{Program, Stage};
use super::workspace::Workspace;
use super::{doctests, features, shim};
use crate::placement::Withheld;
use crate::{
    Allowance, Baseline, Bench, Chosen, Fate, Instrumented, Plain, PlainRun, Red, RustSettings,
    Scout, Status, Subject, Suite, Trial, TrialResult,
};

pub struct CargoSuite<'a> {
    bench: &'a Bench<'a>,
    settings: &'a RustSettings,
    workspace: Workspace,
    builder: Builder<'a>,
    built: Built,
    /// Whether the instrumented build has passed its tests, so that its settings are harmless.
    lean: bool,
    /// Some doctest passes only in a program of its own.
    keeps_doctests_apart: bool,
    /// What rustdoc said of the `const fn`s that doctests call in constants.
    const_calls: HashSet<String>,
    /// Whole programs and single tests by name, each with the program that it is a part of.
    runnable: HashMap<String, (Program, Option<String>)>,
    /// Each slot's warden for sealed trials, started on first use.
    sealed: Vec<OnceLock<Option<Arc<Warden>>>>,
}

impl<'a> CargoSuite<'a> {
    pub fn open(bench: &'a Bench<'a>, settings: &'a RustSettings) -> Result<Self> {
        let workspace = Workspace::load(bench)?;
        let [files, test_files] = [bench.files, bench.test_files].map(|files| {
            files.iter().map(|file| bench.worktree.root().join(file)).collect::<Vec<_>>()
        });
        let mut selection = workspace.selection(settings, &files);
        if settings.packages.is_empty() {
            selection.extend(workspace.targets(&files, &test_files).unwrap_or_default());
        }
        let builder = Builder::new(bench, &workspace, selection)?;
        let (built, lean, keeps_doctests_apart, const_calls, runnable) = Default::default();
        let sealed = vec![OnceLock::new(); bench.workers.slots()];
        Ok(Self {
            bench,
            settings,
            workspace,
            builder,
            built,
            lean,
            keeps_doctests_apart,
            const_calls,
            runnable,
            sealed,
        })
    }

    fn stage(&self, slot: usize) -> Result<Stage<'_>> {
        let (workers, run_folder) = (self.bench.workers, &self.builder.run_folder);
        Ok(Stage { workers, run_folder, slot, warden: workers.warden(slot)? })
    }

    fn sealed_stage(&self, slot: usize) -> Result<Option<Stage<'_>>> {
        let stage = self.stage(slot)?;
        if self.sealed[slot].get().is_none() {
            let _ = self.sealed[slot].set(stage.workers.sealed_warden(slot, stage.run_folder)?);
        }
        Ok(self.sealed[slot].get().cloned().flatten().map(|warden| Stage { warden, ..stage }))
    }

    fn doctests(&self, rustdoc: &Job, deadline: Duration) -> Result<Result<Vec<Program>, Red>> {
        let may_merge = !self.keeps_doctests_apart;
        doctests::compile(self.bench, &self.builder.scratch, rustdoc, may_merge, deadline)
    }

    /// The project's files with one of these endings.
    fn texts(&self, endings: &[&str]) -> impl Iterator<Item = String> {
        let files = self.bench.layout.under(self.bench.project);
        let files = files.map(|file| self.bench.worktree.root().join(file));
        let files = files.filter(|file| file.extension().is_some_and(|it| endings.contains(&it)));
        files.flat_map(std::fs::read_to_string)
    }

    /// Code that runs inside the compiler gets no switches.
    fn withheld_at_first(&self, subject: &Subject) -> Withheld {
        let early = self.workspace.run_by_the_compiler();
        let runs_early = |file: &str| {
            let package = self.workspace.package_of(&self.bench.worktree.root().join(file));
            package.is_some_and(|package| early.iter().any(|other| other.id == package.id))
        };
        let numbers = (0..).zip(subject.mutants).filter(|(_, mutant)| runs_early(&mutant.file));
        Withheld { unswitched: numbers.map(|(number, _)| number).collect(), ..Withheld::default() }
    }

    /// `compiled` are the files that rustc read.
    fn explain_unbuilt(
        &self,
        subject: &Subject,
        compiled: &HashSet<Utf8PathBuf>,
        fates: &mut [Fate],
    ) -> Result<()> {
        let root = self.bench.worktree.root().canonicalize_utf8()?;
        let is_unbuilt = |(fate, mutant): &(&mut Fate, &Mutant)| match fate {
            Fate::NeedsEdit | Fate::Equivalent => {
                mutant.operator != Mutant::NAMED && !compiled.contains(&root.join(&mutant.file))
            }
            fate => matches!(fate, Fate::NotBuilt { .. }),
        };
        let unbuilt: Vec<_> = fates.iter_mut().zip(subject.mutants).filter(is_unbuilt).collect();
        if unbuilt.is_empty() {
            return Ok(());
        }
        let host = features::host(self.bench)?;
        unbuilt.into_par_iter().for_each(|(fate, mutant)| {
            let read = |file: &str| std::fs::read(root.join(file)).ok();
            let conditions = subject.mutator.conditions(&mutant.file, mutant.start, &read);
            if let Some(package) =
                self.workspace.package_of(&self.bench.worktree.root().join(&mutant.file))
            {
                *fate = features::explain(package, &self.built, &host, &conditions);
            }
        });
        Ok(())
    }
}

fn red(program: &Program, output: &str) -> Red {
    let failures = program.failures(output);
    Red::new(if failures.is_empty() { vec![program.name.clone()] } else { failures }, output)
}

impl Suite for CargoSuite<'_> {
    fn instrument(
        &mut self,
        subject: &Subject,
        earlier: Option<&Instrumented>,
    ) -> Result<Result<Instrumented, Red>> {
        let mut withheld =
            earlier.map_or_else(|| self.withheld_at_first(subject), |it| it.withheld.clone());
        let const_fns = ConstFns { subject, layout: self.bench.layout };
        for message in &self.const_calls {
            const_fns.keep(message, &mut withheld);
        }
        // These would fail just as well for want of a `const`, and so hide what a mutant does.
        let texts =
            const_fns.has_mutants().then(|| self.texts(&["rs", "md"])).into_iter().flatten();
        let examples: String = texts.map(|text| doctests::meant_to_fail(&text)).collect();
        let root = self.bench.worktree.root().canonicalize_utf8()?;
        loop {
            const_fns.keep_called_in(examples.clone(), &mut withheld);
            let placed = const_fns.place(&withheld);
            let overlay: BTreeMap<_, _> =
                placed.iter().map(|(file, it)| (&**file, &*it.source)).collect();
            let build = self.builder.build(shim::LEAN_RUSTC, &overlay, None)?;
            // Tests that read the source, and rustdoc, get the user's own text.
            self.bench.worktree.keep_strays()?;
            self.bench.worktree.restore()?;
            match build {
                Build::Done(built) => self.built = built,
                Build::Failed { errors, .. }
                    if blame(subject, self.bench, &placed, &errors, &mut withheld) =>
                {
                    continue;
                }
                Build::Failed { red, .. } => return Ok(Err(red)),
                Build::TimedOut => return Ok(Err(Red::new(Vec::new(), "the build timed out"))),
            }
            let compiled = self.built.compiled(&self.workspace.metadata.workspace_root);
            // A build script runs with every switch off.
            let runs_early =
                |it: &Mutant| compiled.files_of_build_scripts.contains(&root.join(&it.file));
            let early = (0..).zip(subject.mutants).filter(|(_, it)| runs_early(it));
            if early.filter(|(number, _)| withheld.unswitched.insert(*number)).count() > 0 {
                continue;
            }
            let mut instrumented =
                subject.instrumented(&placed, withheld, |mark| compiled.marks.contains(&mark));
            self.explain_unbuilt(subject, &compiled.files, &mut instrumented.fates)?;
            return Ok(Ok(instrumented));
        }
    }

    fn baseline(
        &mut self,
        only: Option<&[Chosen]>,
        _: Option<&dyn Scout>,
    ) -> Result<Result<Baseline, Red>> {
        self.record_all(only)
    }

    fn trial(&self, slot: usize, trial: &Trial) -> Result<TrialResult> {
        let mut processes: Vec<(&str, Allowance)> = Vec::new();
        for (test, allowance) in &trial.tests {
            let group = self.runnable[*test].1.as_deref().filter(|_| trial.together);
            match processes.last_mut() {
                Some((name, sum)) if Some(*name) == group => *sum = *sum + *allowance,
                _ => processes.push((group.unwrap_or(test), *allowance)),
            }
        }
        let stage = if trial.sealed { self.sealed_stage(slot)? } else { Some(self.stage(slot)?) };
        let Some(stage) = stage else { return Ok(TrialResult::default()) };
        let mut result = TrialResult { sealed: trial.sealed, ..TrialResult::default() };
        for (name, allowance) in processes {
            let (run, output) =
                self.runnable[name].0.run(&stage, false, trial.mutants, allowance)?;
            // The seal itself may be what failed it.
            result.sealed &=
                !["Permission denied", "PermissionDenied"].iter().any(|it| output.contains(it));
            let stop = run.status != Status::Passed && !trial.keep_going;
            result.runs.push(run);
            if stop {
                break;
            }
        }
        Ok(result)
    }

    fn plain(&mut self, run: &PlainRun) -> Result<Plain> {
        let ended = self.run_plain(run)?;
        // Merging changes what a doctest sees of its own names and lines.
        let names_a_doctest = |red: &Red| red.tests.iter().any(|it| doctests::is_doctest(it));
        let in_doctest = matches!(&ended, Plain::Failed(red) if names_a_doctest(red));
        if in_doctest
            && run.edit.is_none()
            && !std::mem::replace(&mut self.keeps_doctests_apart, true)
        {
            self.bench.worktree.restore()?;
            return self.run_plain(run);
        }
        Ok(ended)
    }

    fn outside_inputs(&self) -> Vec<Utf8PathBuf> {
        let mut inputs = self.workspace.outside_files(self.bench.worktree.root());
        // Cargo names itself to each test, and is replaced along with the compiler.
        inputs
            .extend(self.built.tests.first().and_then(|job| job.env.get("CARGO")).map(Into::into));
        let home = |variable: &str, folder: &str| {
            let default = std::env::var("HOME").map(|home| format!("{home}/{folder}"));
            Utf8PathBuf::from(std::env::var(variable).or(default).unwrap_or_default())
        };
        inputs.push(home("CARGO_HOME", ".cargo").join("config.toml"));
        inputs.push(home("RUSTUP_HOME", ".rustup").join("settings.toml"));
        inputs
    }
}
