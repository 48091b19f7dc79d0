//! The baseline runs in the first slot, while the others get ready and start on the mutants.

use std::collections::HashMap;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;
use camino::Utf8PathBuf;

use super::{PytestSuite, Start};
use crate::pytest::protocol::{Clocks, Heard, Request};
use crate::{Baseline, Red, Scout, Status, Test};

pub struct Recorded {
    pub baseline: Baseline,
    /// Whether trials can come from a process that has collected the tests.
    pub forks: bool,
    pub judges_late: bool,
    pub files: HashMap<String, Utf8PathBuf>,
}

/// What the first slot tells the others.
#[derive(Default)]
struct Bulletin {
    /// A baseline with no tests, once trials can be forked after collection.
    collected: OnceLock<Baseline>,
    is_over: AtomicBool,
}

impl PytestSuite<'_> {
    pub(super) fn record_beside(&self, scout: Option<&dyn Scout>) -> Result<Result<Recorded, Red>> {
        let ((sender, receiver), bulletin) = (mpsc::channel(), &Bulletin::default());
        thread::scope(|scope| {
            if self.only.is_none() {
                scope.spawn(move || self.use_other_slots(receiver, bulletin, scout));
            }
            let recorded = self.record(&sender, bulletin);
            bulletin.is_over.store(true, Ordering::Relaxed);
            drop(sender);
            recorded
        })
    }

    fn record(&self, sender: &Sender<Heard>, bulletin: &Bulletin) -> Result<Result<Recorded, Red>> {
        let (mut forks, mut judges_late, mut collection) = (true, false, None);
        if self.start == Start::Collected {
            let collected = self.with_server(0, |server| {
                Ok(server.collect(self.only.clone(), None)?.map(|it| {
                    (forks, judges_late) = (it.forks, it.judges_late);
                    let (import, import_seconds) = (it.import.clone(), it.seconds);
                    Baseline { import, import_seconds, ..Baseline::default() }
                }))
            })?;
            match collected {
                Ok(empty) => collection = Some(empty),
                Err(red) => return Ok(Err(red)),
            }
            if let Some(empty) = collection.as_ref().filter(|_| forks) {
                bulletin.collected.get_or_init(|| empty.clone());
            }
        }
        let request = Request {
            record: true,
            together: true,
            keep_going: true,
            files: self.only.clone(),
            ..Request::default()
        };
        let tell = |heard: &Heard| drop(sender.send(heard.clone()));
        let clocks = Clocks { on_test: Some(&tell), ..Clocks::default() };
        let transcript = self.run(0, self.start, request, &clocks)?;
        if let Some(red) = self.red(&transcript) {
            return Ok(Err(red));
        }
        let (import, import_seconds) = (transcript.import, transcript.import_seconds);
        let empty =
            collection.unwrap_or(Baseline { import, import_seconds, ..Baseline::default() });
        let files =
            transcript.tests.iter().map(|it| (self.public(&it.run.name), (&it.file).into()));
        let files = files.collect();
        Ok(Ok(Recorded {
            baseline: self.with_tests(empty, transcript.tests),
            forks,
            judges_late,
            files,
        }))
    }

    fn with_tests(&self, baseline: Baseline, heard: Vec<Heard>) -> Baseline {
        let warm_up = heard.iter().map(|test| test.setup).fold(baseline.warm_up, f64::max);
        let test = |Heard { run, file, idle_seconds, sealed, .. }| Test {
            name: self.public(&run.name),
            file: self.environment.relative(&file),
            group: Some(String::new()),
            seconds: run.seconds,
            idle_seconds,
            sealed,
            trace: run.trace,
        };
        Baseline { tests: heard.into_iter().map(test).collect(), warm_up, ..baseline }
    }

    /// There is a slot for each job, and as many more as it takes to fill the time that the tests
    /// turn out to spend waiting.
    fn use_other_slots(
        &self,
        heard: Receiver<Heard>,
        bulletin: &Bulletin,
        scout: Option<&dyn Scout>,
    ) {
        let (workers, started) = (self.bench.workers, Instant::now());
        // A server loads nothing of the project's before its first request.
        in_each(1..workers.jobs, |slot| self.with_server(slot, |_| Ok(())).is_ok());
        let (mut ready, mut idle, mut warm_up, mut patience) = (1, 0.0, 0.0, None);
        while let Ok(first) = heard.recv() {
            idle += first.idle_seconds;
            let patience = *patience.get_or_insert(started.elapsed() * 10 + Duration::from_secs(5));
            let width = workers.width(started.elapsed().as_secs_f64(), idle).max(ready);
            if !in_each(ready..width, |slot| self.get_ready(slot, patience)) {
                return self.one_at_a_time.store(true, Ordering::Relaxed);
            }
            ready = width;
            let mut news: Vec<_> = [first].into_iter().chain(heard.try_iter()).collect();
            idle += news[1..].iter().map(|it| it.idle_seconds).sum::<f64>();
            warm_up = news.iter().map(|it| it.setup).fold(warm_up, f64::max);
            news.retain(|it| it.sealed && it.run.status == Status::Passed);
            if let (Some(scout), Some(empty), 2..) = (scout, bulletin.collected.get(), width) {
                let empty = Baseline { partial: true, warm_up, ..empty.clone() };
                scout.explore(self, &self.with_tests(empty, news), width, &bulletin.is_over);
            }
        }
    }

    /// Collection may take a lock or a port, which the first slot then has for good.
    fn get_ready(&self, slot: usize, patience: Duration) -> bool {
        let collected = self.with_server(slot, |it| Ok(it.collect(None, Some(patience))?.is_ok()));
        let collected = collected.unwrap_or(false);
        if !collected {
            *self.servers[slot].lock().expect("no holder panics") = None;
        }
        collected
    }
}

/// Whether `work` succeeds in all these slots, side by side.
fn in_each(slots: std::ops::Range<usize>, work: impl Fn(usize) -> bool + Sync) -> bool {
    thread::scope(|scope| {
        let work = &work;
        let threads: Vec<_> = slots.map(|slot| scope.spawn(move || work(slot))).collect();
        threads.into_iter().all(|thread| thread.join().expect("it does not panic"))
    })
}
