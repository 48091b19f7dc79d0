//! A build with nothing instrumented, and its tests as cargo would run them.

use std::time::{Duration, Instant};

use anyhow::Result;

use super::{CargoSuite, red};
use crate::cargo::build::Build;
use crate::cargo::programs::{Program, programs};
use crate::cargo::{doctests, shim};
use crate::{Allowance, Plain, PlainRun, Red, Status, command};

impl CargoSuite<'_> {
    pub(super) fn run_plain(&self, run: &PlainRun) -> Result<Plain> {
        let rustc = if self.lean { shim::LEAN_RUSTC } else { shim::PLAIN_RUSTC };
        let built =
            match self.builder.build(rustc, &run.edit.into_iter().collect(), run.build_deadline)? {
                Build::Done(built) => built,
                Build::Failed { mut red, .. } if run.edit.is_none() && self.picks_members() => {
                    red.output += "\nIf some members cannot be built here, name the others as \
                                   `packages` under [rust] in unnoticed.toml.";
                    return Ok(Plain::DoesNotBuild(red));
                }
                Build::Failed { red, .. } => return Ok(Plain::DoesNotBuild(red)),
                Build::TimedOut => return Ok(Plain::BuildTimedOut),
            };
        self.bench.worktree.keep_strays()?;
        if let Some(command) = &self.settings.command {
            return command::run(self.bench.workers, self.builder.shell(), command, run);
        }
        let mut failed = Red::default();
        if let Some(end) = self.run_plainly(&programs(self.bench, &built)?, run, &mut failed)? {
            return Ok(end);
        }
        for rustdoc in &built.rustdocs {
            let started = Instant::now();
            let deadline =
                run.deadline.unwrap_or(Duration::from_secs(self.bench.settings.build_seconds));
            match self.doctests(rustdoc, deadline)? {
                Ok(mut programs) => {
                    // rustdoc has run the others.
                    programs.retain(|it| doctests::merged_runner(&it.job.program).is_some());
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

    fn picks_members(&self) -> bool {
        self.settings.packages.is_empty() && self.workspace.metadata.packages.len() > 1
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
