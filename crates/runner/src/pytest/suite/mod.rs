mod recording;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use camino::Utf8PathBuf;
use unnoticed_model::UsageError;

use self::recording::Recorded;
use super::bytecode;
use super::environment::Environment;
use super::interpreter::Interpreter;
use super::protocol::{COLLECTION, Clocks, Heard, Request, Transcript};
use super::server::Server;
use crate::trace::Mailbox;
use crate::{
    Allowance, Baseline, Bench, Chosen, Instrumented, Plain, PlainRun, PythonSettings, Red, Scout,
    Status, Subject, Suite, TestRun, Trace, Trial, TrialResult, command, layout,
};

pub struct PytestSuite<'a> {
    bench: &'a Bench<'a>,
    settings: &'a PythonSettings,
    environment: Environment<'a>,
    servers: Vec<Mutex<Option<Server>>>,
    start: Start,
    /// The session may fail after its last test, so a run of the suite needs one of its own.
    judges_late: bool,
    /// The test files to collect, where not all are.
    only: Option<Vec<Utf8PathBuf>>,
    file_of_test: HashMap<String, Utf8PathBuf>,
    instrumented: bool,
    /// The user's is taken once, as it may be what makes the tests fail.
    has_bytecode: bool,
    one_at_a_time: AtomicBool,
}

/// Where a trial's process comes from.
#[derive(Clone, Copy, PartialEq)]
enum Start {
    Collected,
    Loaded,
    Fresh,
}

impl<'a> PytestSuite<'a> {
    pub fn open(bench: &'a Bench<'a>, settings: &'a PythonSettings) -> Result<Self> {
        let environment = Environment::create(bench, Interpreter::find(bench, settings)?)?;
        Ok(Self {
            bench,
            settings,
            environment,
            servers: (0..bench.workers.slots()).map(|_| Mutex::default()).collect(),
            start: Start::Collected,
            judges_late: false,
            only: None,
            file_of_test: HashMap::new(),
            instrumented: false,
            has_bytecode: false,
            one_at_a_time: AtomicBool::new(false),
        })
    }

    fn with_server<R>(
        &self,
        slot: usize,
        work: impl FnOnce(&mut Server) -> Result<R>,
    ) -> Result<R> {
        let mut server = self.servers[slot].lock().expect("no holder panics");
        if server.is_none() {
            // Whatever a plugin imports of the project at start-up is recorded too.
            self.mailbox(slot).post(true, Allowance::default(), &[])?;
            let job = self.environment.python().args(["-m", "unnoticed_pytest", "--color=no"]);
            // With a fixed seed it keeps no examples there, only tables that take a second to make.
            let tables = self.environment.run_folder.join("hypothesis");
            let job = job.env("HYPOTHESIS_STORAGE_DIRECTORY", tables);
            *server = Some(Server::start(self.bench.workers, slot, job.args(&self.settings.args))?);
        }
        work(server.as_mut().expect("it was just started"))
    }

    fn stop_servers(&mut self) {
        self.servers.iter_mut().for_each(|server| *server = Mutex::default());
    }

    fn mailbox(&self, slot: usize) -> Mailbox {
        Mailbox::new(&self.environment.run_folder, slot)
    }

    fn run(
        &self,
        slot: usize,
        start: Start,
        mut request: Request,
        clocks: &Clocks,
    ) -> Result<Transcript> {
        request.fresh = start == Start::Fresh;
        let transcript = self.with_server(slot, |server| {
            let late = start == Start::Collected
                && server.collect(self.only.clone(), None)?.is_ok_and(|it| it.forks);
            self.bench.workers.empty_temp(slot)?;
            self.mailbox(slot).post(request.record, clocks.other, request.mutants)?;
            server.run(&request, clocks, late)
        })?;
        if transcript.lost {
            *self.servers[slot].lock().expect("no holder panics") = None;
        }
        Ok(transcript)
    }

    /// A test's name starts with its file's path in the repository.
    fn public(&self, nodeid: &str) -> String {
        layout::join(self.bench.project, nodeid)
    }

    fn nodeid<'n>(&self, name: &'n str) -> &'n str {
        name.strip_prefix(&layout::join(self.bench.project, "")).unwrap_or(name)
    }

    fn red(&self, transcript: &Transcript) -> Option<Red> {
        let failed = transcript.tests.iter().filter(|test| test.run.status != Status::Passed);
        let names: Vec<_> = failed.map(|test| &test.run.name).collect();
        let tests = names.iter().filter(|name| **name != COLLECTION).map(|name| self.public(name));
        (!names.is_empty()).then(|| Red::new(tests.collect(), &transcript.output))
    }

    fn refuse_foreign_copies(&self) -> Result<()> {
        let Some((file, copy)) = self.environment.sightings().foreign.pop_first() else {
            return Ok(());
        };
        bail!(UsageError(format!(
            "the tests run {copy} and not our copy, {}, so no mutant of it can be judged. Install \
             this checkout into the environment, and have tests find files by relative paths",
            self.environment.absolute(&file)
        )))
    }
}

impl Suite for PytestSuite<'_> {
    fn instrument(
        &mut self,
        subject: &Subject,
        _: Option<&Instrumented>,
    ) -> Result<Result<Instrumented, Red>> {
        let placed = subject.place(&Default::default());
        self.stop_servers();
        self.environment.configure(&placed)?;
        if !std::mem::replace(&mut self.has_bytecode, true) {
            bytecode::seed(self.bench);
        }
        self.instrumented = true;
        Ok(Ok(subject.instrumented(&placed, Default::default(), |_| true)))
    }

    fn baseline(
        &mut self,
        only: Option<&[Chosen]>,
        scout: Option<&dyn Scout>,
    ) -> Result<Result<Baseline, Red>> {
        self.stop_servers();
        self.only = only
            .map(|only| only.iter().map(|test| self.environment.absolute(&test.file)).collect());
        let recorded = self.record_beside(scout)?;
        self.refuse_foreign_copies()?;
        let Ok(Recorded { mut baseline, forks, judges_late, files }) = recorded else {
            self.stop_servers();
            self.environment.forget_bytecode();
            return Ok(recorded.map(|it| it.baseline));
        };
        (self.file_of_test, self.judges_late) = (files, judges_late);
        baseline.one_at_a_time = self.one_at_a_time.load(Ordering::Relaxed);
        baseline.bypassed = self.environment.sightings().bypassed.into_iter().collect();
        if !forks {
            self.start = Start::Loaded;
            baseline.notices.push(
                "forking after collection is not safe here, as threads are running or this is not \
                 Linux; each mutant gets a fresh process, which is slower"
                    .to_owned(),
            );
        }
        Ok(Ok(baseline))
    }

    fn trial(&self, slot: usize, trial: &Trial) -> Result<TrialResult> {
        let limits = |allowance: &Allowance| (allowance.steps, allowance.processor.as_millis());
        let tests = trial.tests.iter().map(|(name, allowance)| (self.nodeid(name), *allowance));
        let files: BTreeSet<_> =
            trial.tests.iter().filter_map(|it| self.file_of_test.get(it.0)).collect();
        let request = Request {
            mutants: trial.mutants,
            tests: tests.clone().map(|(name, it)| (name, limits(&it).0, limits(&it).1)).collect(),
            import: Some(limits(&trial.import)),
            together: trial.together,
            from_first: !self.judges_late,
            keep_going: trial.keep_going,
            prove: trial.prove,
            sealed: trial.sealed,
            files: if trial.together {
                self.only.clone()
            } else {
                Some(files.into_iter().cloned().collect())
            },
            ..Request::default()
        };
        let largest = tests.clone().map(|test| test.1).max_by_key(|allowance| allowance.clock);
        let other = largest.unwrap_or_default() + trial.import;
        let other = Allowance { stuck: Duration::ZERO, ..other };
        let clocks = Clocks { tests: tests.collect(), other, ..Clocks::default() };
        let starts_early = trial.from_import || trial.together && self.judges_late;
        let start =
            if starts_early && self.start == Start::Collected { Start::Loaded } else { self.start };
        let transcript = self.run(slot, start, request, &clocks)?;
        let public = |test: Heard| TestRun { name: self.public(&test.run.name), ..test.run };
        let import: Trace = transcript.import;
        Ok(TrialResult {
            runs: transcript.tests.into_iter().map(public).collect(),
            import,
            sealed: transcript.sealed,
            proven: transcript.proven,
        })
    }

    fn retreat(&mut self) -> Option<String> {
        let earlier = std::mem::replace(&mut self.start, Start::Fresh);
        let notice =
            "the tests fail in a forked process; each mutant gets a fresh one, which is slower";
        (earlier != Start::Fresh).then(|| notice.to_owned())
    }

    fn plain(&mut self, run: &PlainRun) -> Result<Plain> {
        if std::mem::take(&mut self.instrumented) {
            self.stop_servers();
            self.environment.configure(&BTreeMap::new())?;
        }
        if let Some((file, source)) = run.edit {
            self.bench.worktree.write(file, source)?;
            if let Some(red) = self.syntax_error(file)? {
                return Ok(Plain::DoesNotBuild(red));
            }
        }
        if let Some(command) = &self.settings.command {
            let ended =
                command::run(self.bench.workers, self.environment.job("sh".into()), command, run)?;
            return self.refuse_foreign_copies().map(|()| ended);
        }
        let set_aside: Vec<_> =
            run.set_aside.iter().map(|name| self.nodeid(name).to_owned()).collect();
        let request = Request {
            together: true,
            keep_going: run.keep_going,
            // In an edit's run too, so that it differs from its control in nothing but the edit.
            explain: true,
            set_aside: &set_aside,
            ..Request::default()
        };
        let clocks =
            Clocks { end: run.deadline.map(|limit| Instant::now() + limit), ..Clocks::default() };
        let transcript = self.run(0, Start::Fresh, request, &clocks)?;
        self.refuse_foreign_copies()?;
        let mut runs = transcript.tests.iter().map(|test| &test.run);
        if let Some(run) = runs.find(|run| matches!(run.status, Status::Late | Status::RanAway(_)))
        {
            return Ok(Plain::RanAway(Some(self.public(&run.name))));
        }
        let green = if transcript.tests.is_empty() { Plain::NoTests } else { Plain::Passed };
        Ok(self.red(&transcript).map_or(green, Plain::Failed))
    }

    fn outside_inputs(&self) -> Vec<Utf8PathBuf> {
        let interpreter = &self.environment.interpreter;
        let candidates =
            [".venv", "venv"].map(|name| self.bench.checkout.join(self.bench.project).join(name));
        interpreter
            .sites
            .iter()
            .cloned()
            .chain([interpreter.base.clone()])
            .chain(candidates)
            .collect()
    }
}

impl PytestSuite<'_> {
    /// Only a reviewer's edit can have one.
    fn syntax_error(&self, file: &str) -> Result<Option<Red>> {
        if !file.ends_with(".py") {
            return Ok(None);
        }
        let check = "import sys; compile(open(sys.argv[1], 'rb').read(), sys.argv[1], 'exec')";
        let job =
            self.bench.workers.job(&self.environment.interpreter.base, self.bench.worktree.root());
        let output = unnoticed_process::output(&job.args(["-IS", "-c", check, file]), &[])?;
        let said = String::from_utf8_lossy(&output.stderr);
        Ok((!output.ended.success()).then(|| Red::new(Vec::new(), &said)))
    }
}
