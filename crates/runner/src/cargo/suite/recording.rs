//! The baseline: each test and doctest in a process of its own, with no mutant on.

use std::time::Duration;

use anyhow::Result;

use super::{CargoSuite, red};
use crate::cargo::programs::{MIMICS, Program, programs};
use crate::cargo::seed;
use crate::{Allowance, Baseline, Choice, Chosen, Red, Status, Test, TestRun};

/// What in a source file lets one test leave something for the next in the same process.
const SHARED_STATE: [&str; 6] =
    ["thread_local!", "lazy_static!", "set_var(", "set_current_dir(", "#[cached", "#[once"];

struct Recorded {
    program: Program,
    whole: Option<Program>,
    run: TestRun,
}

impl CargoSuite<'_> {
    pub(super) fn record_all(&mut self, only: Option<&[Chosen]>) -> Result<Result<Baseline, Red>> {
        let rustdocs = if only.is_some() { &[][..] } else { &self.built.rustdocs };
        let deadline = Duration::from_secs(self.bench.settings.build_seconds);
        let shares_state = self.shares_state();
        let (recorded, doctests) = std::thread::scope(|scope| {
            let compile_all = || {
                rustdocs
                    .iter()
                    .map(|rustdoc| self.doctests(rustdoc, deadline))
                    .collect::<Result<Vec<_>>>()
            };
            let doctests = scope.spawn(compile_all);
            (self.record_programs(only, shares_state), doctests.join().expect("it does not panic"))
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
        if seed::entries(&self.builder.nested_target()).any(|made| made.is_dir()) {
            baseline.bypassed = self.bench.files.to_vec();
        }
        Ok(Ok(baseline))
    }

    fn record(&self, slot: usize, program: &Program) -> Result<(TestRun, String)> {
        program.run(&self.stage(slot)?, true, &[], Allowance::default())
    }

    fn shares_state(&self) -> bool {
        let mutable = ["mut ", "Mutex", "Once", "Lazy", "Atomic", "Cell", "RwLock"];
        let shares = |line: &str| {
            let declares = line.split_whitespace().take(2).any(|word| word == "static");
            !line.trim_start().starts_with("//")
                && (declares && mutable.iter().any(|word| line.contains(word))
                    || SHARED_STATE.iter().chain(&MIMICS).any(|word| line.contains(word)))
        };
        self.texts(&["rs"]).any(|text| text.lines().any(shares))
    }

    /// Runs each test alone. Where one fails that way, its whole program becomes a single test.
    fn record_programs(
        &self,
        only: Option<&[Chosen]>,
        shares_state: bool,
    ) -> Result<Result<Vec<Recorded>, Red>> {
        let workers = self.bench.workers;
        let wholes = programs(self.bench, &self.built)?;
        let divided =
            workers.map(workers.jobs, &wholes, |slot, whole| whole.divide(&self.stage(slot)?))?;
        let only = only.map(|only| only.iter().cloned().collect::<Choice>());
        let chosen = |part: &Program| {
            let test = Test { name: part.name.clone(), ..Test::default() };
            only.as_ref().is_none_or(|only| only.covers(&test))
        };
        let mut parts = Vec::new();
        for (whole, own) in wholes.iter().zip(&divided) {
            // Survivors then meet the whole program, whose limits are the sum of all its tests'.
            let takes_all = shares_state && own.iter().any(chosen);
            parts.extend(own.iter().filter(|it| takes_all || chosen(it)).map(|it| (whole, it)));
        }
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
}
