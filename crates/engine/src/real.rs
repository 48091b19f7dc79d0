//! The plain path: each edit is made for real, and the suite runs in fresh processes.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use anyhow::Result;
use unnoticed_model::{Mutant, Outcome};
use unnoticed_runner::{Bench, Plain, PlainRun, Suite};

use crate::ledger::{Ledger, Settled};
use crate::plan::Project;

pub struct RealEdits<'a, 's> {
    pub suite: &'a mut (dyn Suite + 's),
    pub bench: &'a Bench<'a>,
    pub project: &'a Project<'a>,
    pub ledger: &'a Ledger<'a>,
    /// What the suite takes with no edit, its build included.
    pub usual: Duration,
    /// Mutants with the same entry here make the same program.
    pub likenesses: &'a BTreeMap<u32, String>,
}

impl RealEdits<'_, '_> {
    pub fn judge(
        &mut self,
        open: &[u32],
        problems: &mut Vec<String>,
        notices: &mut Vec<String>,
    ) -> Result<()> {
        let mut by_file: BTreeMap<&str, Vec<u32>> = BTreeMap::new();
        let (mut firsts, mut twins) = (BTreeMap::new(), Vec::new());
        for &number in open {
            let first = self.likenesses.get(&number).map(|it| *firsts.entry(it).or_insert(number));
            match first.filter(|first| *first != number) {
                Some(first) => twins.push((number, first)),
                None => by_file
                    .entry(&self.project.mutants[number as usize].file)
                    .or_default()
                    .push(number),
            }
        }
        for (file, numbers) in by_file {
            if self.canary_is_noticed(file)? {
                self.judge_file(file, numbers, notices)?;
                continue;
            }
            problems.push(format!(
                "the test command passes even if {file} cannot be imported, so it runs another \
                 copy of it or none; make it use the folder that it starts in, and the `python` \
                 on its PATH"
            ));
        }
        for (twin, first) in twins {
            self.ledger.get(first).into_iter().for_each(|it| self.ledger.settle(twin, it));
        }
        Ok(())
    }

    fn judge_file(
        &mut self,
        file: &str,
        mut open: Vec<u32>,
        notices: &mut Vec<String>,
    ) -> Result<()> {
        let mut set_aside = Vec::new();
        loop {
            let mut failed = Vec::new();
            for number in open {
                match self.attempt(&self.project.mutants[number as usize], &set_aside)? {
                    settled if settled.outcome == Outcome::Survived => {
                        self.ledger.settle(number, settled)
                    }
                    settled => failed.push((number, settled)),
                }
            }
            if failed.is_empty() {
                return Ok(());
            }
            // The control comes afterwards, to catch a test that has begun to fail by itself.
            let reworded = self.reworded(file);
            let started = Instant::now();
            let control = self.control(reworded.as_deref().map(|it| (file, it)), &set_aside)?;
            if started.elapsed() > self.usual * 2 {
                self.usual = started.elapsed();
                let was_timed =
                    |it: &Settled| matches!(it.outcome, Outcome::Timeout | Outcome::Inconclusive);
                if failed.iter().any(|(_, settled)| was_timed(settled)) {
                    open = failed.into_iter().map(|(number, _)| number).collect();
                    continue;
                }
            }
            let (names, steady) = match control {
                Plain::Passed => {
                    failed
                        .into_iter()
                        .for_each(|(number, settled)| self.ledger.settle(number, settled));
                    return Ok(());
                }
                Plain::Failed(red) => {
                    (red.tests, matches!(self.control(None, &set_aside)?, Plain::Passed))
                }
                _ => (Vec::new(), false),
            };
            open = failed.into_iter().map(|(number, _)| number).collect();
            if !steady || names.iter().all(|name| set_aside.contains(name)) {
                let which = names.first().map_or("the suite", String::as_str);
                let why =
                    format!("{which} passed at first, and now fails with no change to the code");
                open.into_iter().for_each(|it| {
                    self.ledger.settle(it, Settled::because(Outcome::Inconclusive, &why))
                });
                return Ok(());
            }
            notices.push(format!(
                "set aside, as any edit to the text of {file} fails them: {}",
                names.join(", ")
            ));
            set_aside.extend(names);
        }
    }

    /// A failure has to repeat itself.
    fn attempt(&mut self, mutant: &Mutant, set_aside: &[String]) -> Result<Settled> {
        let edited = mutant.apply(&self.project.sources[&mutant.file]);
        let edit = Some((mutant.file.as_str(), edited.as_slice()));
        let mut ended = self.run(edit, set_aside)?;
        if matches!(ended, Plain::Failed(_) | Plain::RanAway(_)) {
            ended = self.run(edit, set_aside)?;
        }
        let by = |test: Option<String>, settled| Settled {
            killed_by: test.or(Some("the test command".to_owned())),
            ..settled
        };
        let settled = match ended {
            Plain::Passed | Plain::NoTests => Settled::new(Outcome::Survived),
            Plain::Failed(red) => by(red.tests.into_iter().next(), Settled::new(Outcome::Killed)),
            Plain::RanAway(test) => by(test, Settled::because(Outcome::Timeout, "it did not end")),
            Plain::DoesNotBuild(red) => Settled::because(Outcome::Unviable, red.headline()),
            Plain::BuildTimedOut => {
                Settled::because(Outcome::Inconclusive, "the build did not end")
            }
        };
        Ok(Settled { real: true, ..settled })
    }

    /// The file with the same meaning and another text, where we know how to make that.
    fn reworded(&self, file: &str) -> Option<Vec<u8>> {
        let is_source = self.project.language.is_source(file);
        let comment = format!("\n{} reworded\n", self.project.language.adapter.comment());
        is_source.then(|| [&self.project.sources[file][..], comment.as_bytes()].concat())
    }

    fn canary_is_noticed(&mut self, file: &str) -> Result<bool> {
        let Some(canary) = self.project.language.adapter.canary(file) else { return Ok(true) };
        Ok(!matches!(self.run(Some((file, canary)), &[])?, Plain::Passed))
    }

    fn run(&mut self, edit: Option<(&str, &[u8])>, set_aside: &[String]) -> Result<Plain> {
        let deadline = Some(self.usual * 3 + Duration::from_secs(5));
        let build_deadline = Some(self.usual * 5 + Duration::from_secs(30));
        let run = PlainRun { edit, set_aside, keep_going: false, deadline, build_deadline };
        run_and_restore(self.suite, self.bench, &run)
    }

    /// With no deadline, so that it also shows what the others' deadlines must allow for.
    fn control(&mut self, edit: Option<(&str, &[u8])>, set_aside: &[String]) -> Result<Plain> {
        let run = PlainRun { edit, set_aside, keep_going: true, ..PlainRun::default() };
        run_and_restore(self.suite, self.bench, &run)
    }
}

fn run_and_restore(suite: &mut dyn Suite, bench: &Bench, run: &PlainRun) -> Result<Plain> {
    let ended = suite.plain(run);
    bench.worktree.restore()?;
    ended
}

/// Runs the suite as it is, and times it.
pub fn unedited(suite: &mut dyn Suite, bench: &Bench) -> Result<(Plain, Duration)> {
    // Tests that fail may only be missing what lies beside the checkout.
    bench.worktree.link_neighbours(1)?;
    let started = Instant::now();
    let ended =
        run_and_restore(suite, bench, &PlainRun { keep_going: true, ..PlainRun::default() })?;
    Ok((ended, started.elapsed()))
}
