use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use anyhow::Result;
use camino::Utf8PathBuf;
use rayon::prelude::*;
use unnoticed_model::Mutant;
use unnoticed_process::Warden;

use super::blame::blame;
use super::build::{Build, Builder, Built};
use super::const_fns::ConstFns;
use super::programs::{Program, Stage, programs};
use super::workspace::Workspace;
use super::{doctests, features, shim};
use crate::placement::Withheld;
use crate::{
    Allowance, Baseline, Bench, Choice, Chosen, Fate, Instrumented, Plain, PlainRun, Red,
    RustSettings, Scout, Status, Subject, Suite, Test, TestRun, Trial, TrialResult, command,
};

/// What in a source file lets one test leave something for the next in the same process.
const SHARED_STATE: [&str; 6] =
    ["thread_local!", "lazy_static!", "set_var(", "set_current_dir(", "#[cached", "#[once"];

pub struct CargoSuite<'a> {
    bench: &'a Bench<'a>,
    settings: &'a RustSettings,
    workspace: Workspace,
    builder: Builder<'a>,
    built: Built,
    /// Whether the instrumented build has passed its tests, so that its settings are harmless.
    lean: bool,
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
        let (built, lean, const_calls, runnable) = Default::default();
        let sealed = vec![OnceLock::new(); bench.workers.slots()];
        Ok(Self { bench, settings, workspace, builder, built, lean, const_calls, runnable, sealed })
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

    fn record(&self, slot: usize, program: &Program) -> Result<(TestRun, String)> {
        program.run(&self.stage(slot)?, true, &[], Allowance::default())
    }

    fn doctests(&self, rustdoc: &unnoticed_process::Job) -> Result<Result<Vec<Program>, Red>> {
        let deadline = Duration::from_secs(self.bench.settings.build_seconds);
        doctests::compile(self.bench, &self.builder.scratch, rustdoc, deadline)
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

    fn shares_state(&self) -> bool {
        let mutable = ["mut ", "Mutex", "Once", "Lazy", "Atomic", "Cell", "RwLock"];
        let shares = |line: &str| {
            let declares = line.split_whitespace().take(2).any(|word| word == "static");
            !line.trim_start().starts_with("//")
                && (declares && mutable.iter().any(|word| line.contains(word))
                    || SHARED_STATE.iter().any(|word| line.contains(word)))
        };
        let sources =
            self.bench.layout.under(self.bench.project).filter(|file| file.ends_with(".rs"));
        let mut texts =
            sources.flat_map(|file| std::fs::read_to_string(self.bench.worktree.root().join(file)));
        texts.any(|text| text.lines().any(shares))
    }

    /// Runs each test alone. Where one fails that way, its whole program becomes a single test.
    fn record_programs(&self, only: Option<&[Chosen]>) -> Result<Result<Vec<Recorded>, Red>> {
        let workers = self.bench.workers;
        let wholes = programs(self.bench, &self.built);
        let divided =
            workers.map(workers.jobs, &wholes, |slot, whole| whole.divide(&self.stage(slot)?))?;
        let only = only.map(|only| only.iter().cloned().collect::<Choice>());
        let chosen = |part: &Program| {
            let test = Test { name: part.name.clone(), ..Test::default() };
            only.as_ref().is_none_or(|only| only.covers(&test))
        };
        let parts = wholes
            .iter()
            .zip(&divided)
            .flat_map(|(whole, parts)| parts.iter().map(move |it| (whole, it)));
        let parts: Vec<_> = parts.filter(|(_, part)| chosen(part)).collect();
        let runs =
            workers.map(workers.jobs, &parts, |slot, (_, part)| Ok(self.record(slot, part)?.0))?;
        let mut recorded: Vec<Recorded> = Vec::new();
        let mut undivided = None;
        for ((whole, part), mut run) in parts.into_iter().zip(runs) {
            if undivided == Some(&whole.name) {
                continue;
            }
            if run.status != Status::Passed {
                run = self.record(0, part)?.0;
            }
            if run.status == Status::Passed {
                recorded.push(Recorded { program: part.clone(), whole: Some(whole.clone()), run });
                continue;
            }
            let (run, output) = self.record(0, whole)?;
            if run.status != Status::Passed {
                return Ok(Err(red(whole, &output)));
            }
            undivided = Some(&whole.name);
            recorded.retain(|other| other.whole.as_ref().is_none_or(|it| it.name != whole.name));
            recorded.push(Recorded { program: whole.clone(), whole: None, run });
        }
        Ok(Ok(recorded))
    }

    fn record_doctests(&self, programs: &[Program]) -> Result<Result<Vec<Recorded>, Red>> {
        let workers = self.bench.workers;
        let runs =
            workers.map(workers.jobs, programs, |slot, program| self.record(slot, program))?;
        let mut recorded = Vec::new();
        for (program, first_try) in programs.iter().zip(runs) {
            let passed = first_try.0.status == Status::Passed;
            let (run, output) = if passed { first_try } else { self.record(0, program)? };
            if run.status != Status::Passed {
                return Ok(Err(red(program, &output)));
            }
            recorded.push(Recorded { program: program.clone(), whole: None, run });
        }
        Ok(Ok(recorded))
    }

    /// Runs whole programs with nothing switched on, and adds their failures to `failed`.
    fn run_plainly(
        &self,
        programs: &[Program],
        run: &PlainRun,
        failed: &mut Red,
    ) -> Result<Option<Plain>> {
        let allowance =
            Allowance { clock: run.deadline.unwrap_or_default(), ..Allowance::default() };
        for program in programs.iter().filter(|program| !run.set_aside.contains(&program.name)) {
            let (result, output) = program.run(&self.stage(0)?, false, &[], allowance)?;
            match result.status {
                Status::Passed => continue,
                Status::Late | Status::RanAway(_) => {
                    return Ok(Some(Plain::RanAway(Some(result.name))));
                }
                Status::Failed(_) => {}
            }
            let red = red(program, &output);
            failed.tests.extend(red.tests.into_iter().filter(|test| !run.set_aside.contains(test)));
            failed.output = red.output;
            if !failed.tests.is_empty() && !run.keep_going {
                return Ok(Some(Plain::Failed(failed.clone())));
            }
        }
        Ok(None)
    }
}

struct Recorded {
    program: Program,
    whole: Option<Program>,
    run: TestRun,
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
        loop {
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
            let (marks, files) = self.built.compiled(&self.workspace.metadata.workspace_root);
            let mut instrumented =
                subject.instrumented(&placed, withheld, |mark| marks.contains(&mark));
            self.explain_unbuilt(subject, &files, &mut instrumented.fates)?;
            return Ok(Ok(instrumented));
        }
    }

    fn baseline(
        &mut self,
        only: Option<&[Chosen]>,
        _: Option<&dyn Scout>,
    ) -> Result<Result<Baseline, Red>> {
        let rustdocs = if only.is_some() { &[][..] } else { &self.built.rustdocs };
        let (recorded, doctests) = std::thread::scope(|scope| {
            let compile_all = || {
                rustdocs.iter().map(|rustdoc| self.doctests(rustdoc)).collect::<Result<Vec<_>>>()
            };
            let doctests = scope.spawn(compile_all);
            (self.record_programs(only), doctests.join().expect("it does not panic"))
        });
        let doctests: Result<Vec<_>, Red> = doctests?.into_iter().collect();
        let (mut recorded, doctests) = match (recorded?, doctests) {
            (Ok(recorded), Ok(doctests)) => (recorded, doctests.concat()),
            (Err(red), _) => return Ok(Err(red)),
            (_, Err(red)) => {
                let known = self.const_calls.len();
                let calls = red.output.lines().filter(|line| line.contains("E0015]"));
                self.const_calls.extend(calls.map(str::to_owned));
                return Ok(Err(Red { ours: self.const_calls.len() > known, ..red }));
            }
        };
        match self.record_doctests(&doctests)? {
            Ok(more) => recorded.extend(more),
            Err(red) => return Ok(Err(red)),
        }
        self.lean = true;
        let shares_state = self.shares_state();
        let mut baseline = Baseline::default();
        for Recorded { program, whole, run } in recorded {
            let group = whole.as_ref().map(|whole| whole.name.clone());
            baseline.tests.push(Test {
                name: program.name.clone(),
                group: group.clone().filter(|_| shares_state),
                seconds: run.seconds,
                trace: run.trace,
                ..Test::default()
            });
            if let Some(whole) = whole {
                self.runnable.entry(whole.name.clone()).or_insert((whole, None));
            }
            self.runnable.insert(program.name.clone(), (program, group));
        }
        // A test that runs cargo builds the user's own text, in which nothing can be switched on.
        if self.builder.nested_target().join("debug").exists() {
            baseline.bypassed = self.bench.files.to_vec();
        }
        Ok(Ok(baseline))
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
            let (run, _) = self.runnable[name].0.run(&stage, false, trial.mutants, allowance)?;
            let stop = run.status != Status::Passed && !trial.keep_going;
            result.runs.push(run);
            if stop {
                break;
            }
        }
        Ok(result)
    }

    fn plain(&mut self, run: &PlainRun) -> Result<Plain> {
        let rustc = if self.lean { shim::LEAN_RUSTC } else { shim::PLAIN_RUSTC };
        let built =
            match self.builder.build(rustc, &run.edit.into_iter().collect(), run.build_deadline)? {
                Build::Done(built) => built,
                Build::Failed { red, .. } => return Ok(Plain::DoesNotBuild(red)),
                Build::TimedOut => return Ok(Plain::BuildTimedOut),
            };
        self.bench.worktree.keep_strays()?;
        if let Some(command) = &self.settings.command {
            return command::run(self.bench.workers, self.builder.shell(), command, run);
        }
        let mut failed = Red::default();
        if let Some(end) = self.run_plainly(&programs(self.bench, &built), run, &mut failed)? {
            return Ok(end);
        }
        for rustdoc in &built.rustdocs {
            let started = Instant::now();
            let deadline =
                run.deadline.unwrap_or(Duration::from_secs(self.bench.settings.build_seconds));
            match doctests::compile(self.bench, &self.builder.scratch, rustdoc, deadline)? {
                Ok(programs) => {
                    if let Some(end) = self.run_plainly(&programs, run, &mut failed)? {
                        return Ok(end);
                    }
                }
                Err(_) if started.elapsed() >= deadline => return Ok(Plain::RanAway(None)),
                Err(red) if red.tests.is_empty() => return Ok(Plain::Failed(red)),
                Err(red) => {
                    failed
                        .tests
                        .extend(red.tests.into_iter().filter(|test| !run.set_aside.contains(test)));
                    failed.output = red.output;
                }
            }
        }
        Ok(if failed.tests.is_empty() { Plain::Passed } else { Plain::Failed(failed) })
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
