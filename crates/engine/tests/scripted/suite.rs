//! What the words of the toy language mean. `outcomes` shows each in use.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::sync::Mutex;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use camino::Utf8PathBuf;
use unnoticed_model::{Mutant, UsageError};
use unnoticed_process::interrupt::{self, Interrupted};
use unnoticed_runner::{
    Allowance, Baseline, Bench, Chosen, Fate, Instrumented, Plain, PlainRun, Red, Scout, Status,
    Subject, Suite, TOO_MANY_STEPS, Test, TestRun, Trace, Trial, TrialResult,
};

use crate::language::{CANARY, Line, Runner};

/// With these a test runs the mutants that follow.
const RUNS: [&str; 12] = [
    "runs", "fails", "spins", "hangs", "slowed", "differs", "changes", "spoils", "soils", "shares",
    "leaks", "blurs",
];
/// Marks count mutants from 0, results from here, and blocks by their letters.
const RESULTS: u32 = 200;

pub struct Scripted<'a> {
    runner: &'a Runner,
    bench: &'a Bench<'a>,
    code: Vec<Line>,
    tests: Vec<Line>,
    /// Those of the tests that are in a second file.
    more: Vec<Line>,
    has_retreated: bool,
    is_lent: bool,
    builds: u32,
    /// How often each test has run.
    turns: Mutex<HashMap<String, u32>>,
    /// The tests that have left something outside the worktree that fails them for good.
    spoiled: Mutex<HashSet<String>>,
}

#[derive(Default)]
struct Process {
    on: String,
    /// The mutants that have run in it, and the tests.
    executed: String,
    ran: Vec<String>,
    is_crowded: bool,
    is_sealed: bool,
    is_instrumented: bool,
    is_plain: bool,
    is_together: bool,
    is_reworded: bool,
}

impl<'a> Scripted<'a> {
    pub fn open(runner: &'a Runner, bench: &'a Bench<'a>) -> Result<Self> {
        let read = |file| Line::all(&fs::read(bench.root().join(file)).unwrap_or_default());
        let (code, tests) = (
            read("code.toy"),
            ["tests.toy", "more_tests.toy"].into_iter().flat_map(read).collect(),
        );
        let (has_retreated, is_lent, builds, turns, spoiled) = Default::default();
        Ok(Self {
            runner,
            bench,
            code,
            tests,
            more: read("more_tests.toy"),
            has_retreated,
            is_lent,
            builds,
            turns,
            spoiled,
        })
    }

    fn numbers(&self, wanted: impl Fn(&Line) -> bool) -> Vec<u32> {
        (0..).zip(&self.code).filter(|(_, it)| wanted(it)).map(|(number, _)| number).collect()
    }

    fn letters(&self, numbers: &[u32]) -> String {
        numbers.iter().map(|number| &*self.code[*number as usize].name).collect()
    }

    fn has(&self, word: &str) -> bool {
        self.tests.iter().any(|it| it.is(word))
    }

    /// Whether a confined process can make this file.
    fn can_write(&self, path: &str) -> bool {
        let workers = self.bench.workers;
        let mut job = workers.job("/bin/sh", &self.bench.root());
        job = job.args(["-c", ": > \"$0\"", path]);
        workers.test(0, &workers.warden(0).unwrap(), job).unwrap();
        fs::remove_file(self.bench.root().join(path)).is_ok()
    }

    fn import(&self, process: &mut Process) -> Trace {
        let hits = self.numbers(|it| it.is("import")).into_iter().map(|it| (it, 1)).collect();
        let executed = self.numbers(|it| it.is("import") && process.on.contains(&it.name));
        process.executed = self.letters(&executed);
        Trace { hits, executed, ..Trace::default() }
    }

    fn run(&self, test: &Line, process: &mut Process, allowance: Allowance) -> TestRun {
        self.runner.log().ran.push(test.name.clone());
        let turn = *self
            .turns
            .lock()
            .unwrap()
            .entry(test.name.clone())
            .and_modify(|it| *it += 1)
            .or_insert(1);
        let is_on = |it: &Line| process.on.contains(&it.name);
        let is_hidden =
            |it: &Line| it.get("behind").chars().any(|other| process.on.contains(other));
        let reaches = |it: &Line| RUNS.iter().any(|verb| test.get(verb).contains(&it.name));
        let executed =
            self.numbers(|it| reaches(it) && is_on(it) && (test.is("direct") || !is_hidden(it)));
        let here = self.letters(&executed);
        let meets = |verb| test.get(verb).chars().any(|mutant| here.contains(mutant));
        let (stray, mut spoiled) = (self.bench.root().join("stray"), self.spoiled.lock().unwrap());
        spoiled.extend(meets("spoils").then(|| test.name.clone()));
        let needs = test.get("needs");
        let fails = meets("fails")
            || test.is("red")
            || spoiled.contains(&test.name)
            || test.get("sees").chars().any(|mutant| process.executed.contains(mutant))
            || !needs.is_empty() && !process.ran.iter().any(|it| it == needs)
            || test.get("flakes").split(',').any(|it| it.parse() == Ok(turn))
            || test.get("breaks").parse().is_ok_and(|from: u32| turn >= from)
            || test.is("port") && (process.is_sealed || process.is_crowded && !here.is_empty())
            || meets("leaks") && process.is_crowded
            || test.get("past").chars().any(|it| process.is_plain && process.on.contains(it))
            || test.is("sibling") && !self.bench.root().join("../../toolchain").exists()
            || !test.get("writes").is_empty() && !self.can_write(test.get("writes"))
            || test.is("tidy") && stray.exists()
            || test.is("reader") && process.is_reworded
            || test.is("unswitchable") && process.is_instrumented
            || test.is("unforkable") && process.is_instrumented && !self.has_retreated;
        if meets("soils") || test.is("messy") && fails || test.is("dirty") {
            fs::write(stray, "").unwrap();
        }
        if test.is("litters") {
            fs::write(self.bench.root().join(".coverage.1"), "").unwrap();
        }
        let alone = test.get("alone").parse().ok().filter(|_| process.ran.is_empty());
        let together = test.get("together").parse().ok().filter(|_| process.is_together);
        let seconds = together.or(alone).or(test.get("takes").parse().ok()).unwrap_or(0.01);
        let is_past = |limit: Duration| !limit.is_zero() && limit.as_secs_f64() < seconds;
        let is_over = allowance.steps > 0 && allowance.processor.as_secs_f64() < seconds;
        let is_hurried = (1..3).contains(&allowance.clock.as_secs()) || process.is_crowded;
        let status = match () {
            _ if fails => Status::Failed("it failed".to_owned()),
            _ if meets("spins") || is_over => TOO_MANY_STEPS,
            _ if is_past(allowance.stuck) || is_past(allowance.clock) => Status::Late,
            _ if test.is("endless") || meets("hangs") || meets("slowed") && is_hurried => {
                Status::Late
            }
            _ => Status::Passed,
        };
        let named = |verb| self.numbers(|it| test.get(verb).contains(&it.name));
        let reached = self.numbers(reaches);
        let marks = reached.iter().copied().chain(test.get("enters").chars().map(u32::from));
        let value = |it: &u32| {
            test.get("value").split(',').map(|value| (*it, value.into())).collect::<Vec<_>>()
        };
        let digest = match () {
            _ if meets("blurs") || test.is("blurred") && here.is_empty() => "?",
            _ if meets("changes") => "other",
            _ => "usual",
        };
        let trace = Trace {
            hits: marks.map(|mark| (mark, 2)).collect(),
            shared: named("shares"),
            differs: named("differs"),
            unsure: named("fails"),
            values: reached
                .iter()
                .flat_map(value)
                .filter(|it: &(_, String)| !it.1.is_empty())
                .collect(),
            results: reached
                .iter()
                .filter(|_| !test.is("void"))
                .map(|it| (RESULTS + it, digest.to_owned()))
                .collect(),
            executed,
            ran_away: false,
        };
        process.executed += &here;
        process.ran.push(test.name.clone());
        TestRun { name: format!("::{}", test.name), status, seconds, trace }
    }
}

impl Suite for Scripted<'_> {
    fn instrument(
        &mut self,
        subject: &Subject,
        _: Option<&Instrumented>,
    ) -> Result<Result<Instrumented, Red>> {
        let line = |it: &Mutant| Line::all(&subject.sources[&it.file][it.start..]).remove(0);
        self.code = subject.mutants.iter().map(line).collect();
        self.runner.log().builds.push(self.letters(&self.numbers(|_| true)));
        self.builds += 1;
        if self.has("unplaceable") || self.has("misplaced") && self.builds == 1 {
            return Ok(Err(Red { ours: self.has("misplaced"), ..Red::new(Vec::new(), "error") }));
        }
        ensure!(!self.has("crash"), "the tool crashed");
        ensure!(!self.has("misused"), UsageError("the settings are wrong".to_owned()));
        if self.has("spills") {
            fs::write(self.bench.root().join("../1/stray"), "")?;
        }
        let mut it = Instrumented::default();
        for (mark, line) in (0..).zip(&self.code) {
            it.fates.push(match line.get("fate") {
                "edit" => Fate::NeedsEdit,
                "unviable" => Fate::Unviable("error".to_owned()),
                "equal" => Fate::Equivalent,
                "off" => Fate::NotBuilt { why: "cfg".to_owned(), features: vec!["std".to_owned()] },
                _ if line.is("fickle") && self.has("feature") => Fate::NeedsEdit,
                _ => {
                    let (probed, result) =
                        (line.is("probed"), (!line.is("void")).then_some(RESULTS + mark));
                    Fate::Switched {
                        mark: line.get("mark").parse().unwrap_or(mark),
                        probed,
                        result,
                    }
                }
            });
            it.blocks.push(line.get("inside").chars().map(|it| Some(it.into())).collect());
            let value = Some(line.get("value")).filter(|value| !value.is_empty());
            it.withheld.values.extend(value.map(|value| (mark, value.to_owned())));
        }
        Ok(Ok(it))
    }

    fn baseline(
        &mut self,
        only: Option<&[Chosen]>,
        scout: Option<&dyn Scout>,
    ) -> Result<Result<Baseline, Red>> {
        self.is_lent = true;
        let mut process = Process { is_instrumented: true, ..Process::default() };
        let mut baseline = Baseline { import: self.import(&mut process), ..Baseline::default() };
        baseline.notices.extend(self.has("noted").then(|| "the runner's own".to_owned()));
        let (project, width) = (self.bench.project, self.bench.workers.jobs);
        let is_chosen = |it: &&Line| {
            it.is("neighbour") || only.is_none_or(|all| all.iter().any(|one| one.name == it.name))
        };
        for line in self.tests.iter().filter(is_chosen).filter(|it| !it.is("ignored")) {
            let TestRun { name, status, seconds, trace } =
                self.run(line, &mut process, Allowance::default());
            if status != Status::Passed {
                return Ok(Err(Red::new(vec![name], "")));
            }
            let sealed = !line.is("port") && line.get("spoils").is_empty();
            let group = (!line.is("apart")).then(|| line.get("group").to_owned());
            let is_more = self.more.iter().any(|it| it.name == line.name);
            let stem = if is_more { "more_" } else { line.get("file") };
            let file = Some(format!("{project}/{stem}tests.toy"));
            let idle_seconds = if line.is("sleeps") { seconds } else { 0.0 };
            let file = file.filter(|_| !line.is("homeless"));
            let test = Test { name, file, group, seconds, sealed, trace, idle_seconds };
            if let Some(scout) = scout.filter(|_| self.runner.eager && sealed && width > 1) {
                let news =
                    Baseline { tests: vec![test.clone()], partial: true, ..baseline.clone() };
                scout.explore(self, &news, width, &AtomicBool::new(line.is("last")));
            }
            baseline.bypassed.extend(line.is("bypass").then(|| format!("{project}/code.toy")));
            baseline.tests.push(test);
        }
        self.is_lent = false;
        Ok(Ok(baseline))
    }

    fn trial(&self, slot: usize, trial: &Trial) -> Result<TrialResult> {
        let is_harmless = trial.sealed && (1..self.bench.workers.jobs).contains(&slot);
        assert!(!self.is_lent || is_harmless, "a scout disturbs the baseline");
        let on = self.letters(trial.mutants);
        if self.runner.interrupt_at.is_some_and(|mutant| on.contains(mutant)) {
            bail!(Interrupted);
        }
        while self.has("patient") {
            interrupt::check()?;
            std::thread::sleep(Duration::from_millis(5));
        }
        // Work that is done side by side is done on a pool's threads.
        let is_crowded = rayon::current_thread_index().is_some();
        let names: String = trial.tests.iter().map(|it| it.0.trim_start_matches(':')).collect();
        let sign = |holds, sign| if holds { sign } else { "" };
        let (beside, import) = (sign(is_crowded, "~"), sign(trial.from_import, "^"));
        let (how, sealed) = (if trial.together { '=' } else { ':' }, sign(trial.sealed, "*"));
        let entry = format!("{beside}{import}{on}{how}{names}{sealed}");
        self.runner.log().trials.push((self.bench.project.to_owned(), entry));
        let count = self.runner.log().trials.iter().filter(|it| it.0 == self.bench.project).count();
        if self.tests.iter().any(|it| it.get("stops").parse() == Ok(count)) {
            bail!(Interrupted);
        }
        let start = |on: &str| Process {
            on: on.into(),
            is_crowded,
            is_sealed: trial.sealed,
            is_together: trial.together,
            ..Process::default()
        };
        let (mut process, mut result) =
            (start(&on), TrialResult { sealed: true, ..TrialResult::default() });
        if trial.from_import {
            result.import = self.import(&mut process);
        }
        if self.code.iter().any(|it| it.is("fatal") && process.executed.contains(&it.name)) {
            let file = self.has("collected").then(|| format!("{}/tests.toy", self.bench.project));
            let (name, status) = (file.unwrap_or("::import".into()), Status::Failed(String::new()));
            let status = if self.has("loops") { TOO_MANY_STEPS } else { status };
            result.runs.push(TestRun { name, status, seconds: 0.0, trace: Trace::default() });
            return Ok(result);
        }
        let find =
            |name: &str| self.tests.iter().find(|it| it.name == name.trim_start_matches(':'));
        for (name, allowance) in &trial.tests {
            let asked = find(name).unwrap();
            for test in [asked].into_iter().chain(find(asked.get("brings"))) {
                let mut own = start(&on);
                let process = if test.is("apart") { &mut own } else { &mut process };
                let mut run = self.run(test, process, *allowance);
                if trial.together && self.has("lumped") && run.status == TOO_MANY_STEPS {
                    run.name = test.get("group").to_owned();
                }
                let leaks = test.get("leaks").chars().any(|it| on.contains(it));
                result.sealed &= !(test.is("port") || test.is("unsealed") || leaks);
                let ends = !trial.keep_going || run.status == TOO_MANY_STEPS;
                let status = run.status.clone();
                result.runs.push(run);
                if status != Status::Passed && ends {
                    let again = |on| self.run(test, &mut start(on), *allowance).status;
                    let may_prove = self.runner.eager && trial.prove && status != Status::Late;
                    result.proven =
                        may_prove && again("") == Status::Passed && again(&on) == status;
                    return Ok(result);
                }
            }
        }
        // As libtest does, it may tell only of whole groups.
        if trial.together && self.has("lumped") {
            for run in &mut result.runs {
                run.name = find(&run.name).unwrap().get("group").to_owned();
            }
            result.runs.dedup_by(|later, first| later.name == first.name);
        }
        Ok(result)
    }

    fn retreat(&mut self) -> Option<String> {
        (!std::mem::replace(&mut self.has_retreated, true)).then(|| "it retreats".to_owned())
    }

    fn plain(&mut self, run: &PlainRun) -> Result<Plain> {
        let source = run.edit.map(|edit| edit.1);
        if source == Some(CANARY) {
            let is_loaded = !self.code.iter().any(|it| it.is("elsewhere"));
            return Ok(if is_loaded { Plain::Failed(Red::default()) } else { Plain::Passed });
        }
        let edited = Line::all(source.unwrap_or_default()).into_iter().find(|it| it.is("edited"));
        self.runner.log().ran.extend(edited.iter().map(|it| format!("!{}", it.name)));
        let said = self.tests.iter().map(|it| it.get("says").replace('+', " ")).collect::<String>();
        match edited.as_ref().or(self.tests.first()).map_or("", |it| it.get("build")) {
            "fails" => return Ok(Plain::DoesNotBuild(Red::new(Vec::new(), &said))),
            "hangs" => return Ok(Plain::BuildTimedOut),
            "crashes" => bail!("the tool crashed"),
            _ => {}
        }
        let mut log = self.runner.log();
        log.deadlines.extend(edited.is_some().then_some([run.deadline, run.build_deadline]));
        // The machine has become three times as slow since the first deadline was set.
        if let Some([Some(first), _]) = log.deadlines.first().filter(|_| self.has("busy")) {
            match run.deadline {
                Some(deadline) if deadline <= *first => return Ok(Plain::RanAway(None)),
                Some(_) => {}
                None => std::thread::sleep(*first - Duration::from_secs(5)),
            }
        }
        drop(log);
        let on = edited.map(|it| it.name).unwrap_or_default();
        let mut process =
            Process { on, is_plain: true, is_reworded: source.is_some(), ..Process::default() };
        self.import(&mut process);
        let mut failed = Vec::new();
        for test in &self.tests {
            let TestRun { name, status, .. } = self.run(test, &mut process, Allowance::default());
            match status {
                Status::Passed => {}
                _ if run.set_aside.contains(&name) => {}
                Status::Failed(_) if failed.is_empty() || run.keep_going => failed.push(name),
                Status::Failed(_) => break,
                _ => return Ok(Plain::RanAway(Some(name))),
            }
        }
        let green = if self.tests.is_empty() { Plain::NoTests } else { Plain::Passed };
        let named = failed.iter().filter(|_| !self.has("nameless")).cloned().collect();
        Ok(if failed.is_empty() { green } else { Plain::Failed(Red::new(named, &said)) })
    }

    fn outside_inputs(&self) -> Vec<Utf8PathBuf> {
        ["toolchain", "linker"].map(|name| self.bench.checkout.with_file_name(name)).into()
    }
}
