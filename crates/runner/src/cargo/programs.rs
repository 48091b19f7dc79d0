use std::sync::Arc;
use std::time::Instant;

use anyhow::Result;
use camino::Utf8Path;
use unnoticed_process::{Ended, Job, Warden};

use super::built::Built;
use super::workspace;
use crate::trace::Mailbox;
use crate::trial::{OUT_OF_MEMORY, TOO_MANY_STEPS, TOO_MUCH_OUTPUT};
use crate::workers::Finished;
use crate::{Allowance, Bench, Status, TestRun, Workers};

/// One process to start: a whole test program, one test of it, or a doctest.
#[derive(Clone)]
pub struct Program {
    pub name: String,
    pub job: Job,
    /// Whether it is a libtest program that has not been narrowed to one test.
    pub divisible: bool,
    pub should_panic: bool,
}

/// The test programs of a build, named by their root source files.
pub fn programs(bench: &Bench, built: &Built) -> Result<Vec<Program>> {
    built.require_every_test()?;
    let program = |job: &Job| {
        let runs = |file: &camino::Utf8PathBuf| *file == job.program;
        let artifact =
            built.artifacts.iter().find(|it| it.executable.as_ref().is_some_and(runs))?;
        let target = &artifact.target;
        let name = target.src_path.strip_prefix(bench.worktree.root()).unwrap_or(&target.src_path);
        let kind = target.kind.first().map(ToString::to_string).unwrap_or_default();
        Some(Program {
            name: name.to_string(),
            job: job.clone(),
            divisible: workspace::has_harness(&artifact.manifest_path, &kind, &target.name)
                || mimics_libtest(&target.src_path),
            should_panic: false,
        })
    };
    let mut programs: Vec<_> = built.tests.iter().filter_map(program).collect();
    programs.sort_by(|a, b| a.name.cmp(&b.name));
    for at in (1..programs.len()).rev() {
        if programs[at - 1].name == programs[at].name {
            programs[at].name += &format!(" ({at})");
        }
    }
    Ok(programs)
}

/// These harnesses list and choose tests as libtest does. Their `main` may give them shared state.
pub const MIMICS: [&str; 2] = ["libtest_mimic::run(", "datatest_stable::harness!"];

fn mimics_libtest(root: &Utf8Path) -> bool {
    std::fs::read_to_string(root).is_ok_and(|text| MIMICS.iter().any(|call| text.contains(call)))
}

impl Program {
    /// Its tests, one program each.
    pub fn divide(&self, stage: &Stage) -> Result<Vec<Program>> {
        if !self.divisible {
            return Ok(vec![self.clone()]);
        }
        let finished = stage.test(self.job.clone().args(["--list", "--format=terse"]))?;
        if !finished.ended.success() {
            return Ok(vec![self.clone()]);
        }
        let one = |test: &str| Program {
            name: format!("{}::{test}", self.name),
            // With more threads libtest waits on a timer, which would hide a deadlock.
            job: self.job.clone().args(["--exact", test, "--test-threads=1"]),
            divisible: false,
            should_panic: false,
        };
        let listing = finished.whole_output()?;
        // Not every version of libtest-mimic can choose a kind or a bench by its listed name.
        if listing.lines().any(|line| line.starts_with('[') || line.ends_with(": bench")) {
            return Ok(vec![self.clone()]);
        }
        let names = listing
            .lines()
            .filter_map(|line| line.strip_suffix(": test").or(line.strip_suffix(": benchmark")));
        Ok(names.map(one).collect())
    }

    /// Runs it, and gives its output too if it does not pass.
    pub fn run(
        &self,
        stage: &Stage,
        record: bool,
        mutants: &[u32],
        allowance: Allowance,
    ) -> Result<(TestRun, String)> {
        let mailbox = Mailbox::new(stage.run_folder, stage.slot);
        mailbox.post(record, allowance, mutants)?;
        let mut job = self.job.clone();
        // Printing a panic's backtrace takes longer than most tests do. They can still ask for one.
        if let Some(wanted) = job.env.insert("RUST_BACKTRACE".to_owned(), "0".to_owned()) {
            job.env.entry("RUST_LIB_BACKTRACE".to_owned()).or_insert(wanted);
        }
        job.deadline = Some(allowance.clock).filter(|limit| !limit.is_zero());
        job.watch_every = Some(allowance.stuck).filter(|limit| !limit.is_zero());
        let started = Instant::now();
        let finished = stage.test(job)?;
        let (elapsed, trace) = (started.elapsed(), mailbox.collect());
        let clean = finished.ended.success() && !self.should_panic;
        let output = if clean { String::new() } else { finished.output()? };
        let status = match finished.ended {
            _ if clean => Status::Passed,
            _ if trace.ran_away => TOO_MANY_STEPS,
            Ended::Deadline => allowance.overrun(elapsed),
            ended if ended.over_file_cap() => TOO_MUCH_OUTPUT,
            Ended::Exited(0) => Status::Failed("it did not panic".to_owned()),
            _ if self.should_panic => Status::Passed,
            Ended::Exited(_) => Status::Failed("it failed".to_owned()),
            _ if output.contains("memory allocation of") => OUT_OF_MEMORY,
            Ended::Signalled(signal) => Status::Failed(format!("it crashed with signal {signal}")),
        };
        let name = self.failures(&output).into_iter().next().unwrap_or_else(|| self.name.clone());
        Ok((TestRun { name, status, seconds: elapsed.as_secs_f64(), trace }, output))
    }

    /// The tests that libtest reports as failed when it runs a whole program.
    pub fn failures(&self, output: &str) -> Vec<String> {
        let listed = libtest_failures(output).filter(|_| self.divisible);
        listed.map(|test| format!("{}::{test}", self.name)).collect()
    }
}

pub fn libtest_failures(output: &str) -> impl Iterator<Item = &str> {
    let closing_list = output.rsplit_once("\nfailures:\n").map_or("", |(_, list)| list);
    closing_list.lines().map_while(|line| line.strip_prefix("    "))
}

/// Where a program runs.
pub struct Stage<'a> {
    pub workers: &'a Workers,
    pub run_folder: &'a Utf8Path,
    pub slot: usize,
    pub warden: Arc<Warden>,
}

impl Stage<'_> {
    fn test(&self, job: Job) -> Result<Finished> {
        self.workers.test(self.slot, &self.warden, job)
    }
}
