use std::collections::HashMap;
use std::io::{BufRead, BufReader, ErrorKind, Write};
use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant};

use anyhow::Result;
use camino::Utf8PathBuf;
use serde::{Deserialize, Serialize};
use unnoticed_process::Warden;

use crate::trial::{OUT_OF_MEMORY, TOO_MANY_STEPS, TOO_MUCH_OUTPUT};
use crate::{Allowance, Status, TestRun, Trace};

/// What a failure before the first test, or after the last, is put down to.
pub const COLLECTION: &str = "(collection)";
const SHUTDOWN: &str = "(the end of the session)";

#[derive(Clone, Default, Serialize)]
pub struct Request<'a> {
    /// Collect, and then serve on a connection of its own.
    pub collect: bool,
    /// Start a new interpreter in place of going on in the fork.
    pub fresh: bool,
    pub record: bool,
    pub explain: bool,
    pub together: bool,
    /// With `together`: leave out what comes before the file of the first of `tests`.
    pub from_first: bool,
    pub keep_going: bool,
    /// Try a quick test that fails with the mutants off, and then on again.
    pub prove: bool,
    /// End the process sooner than let it break its seal.
    pub sealed: bool,
    pub mutants: &'a [u32],
    /// Each with its steps and milliseconds of processor time, as has `import`.
    pub tests: Vec<(&'a str, u64, u128)>,
    pub import: Option<(u64, u128)>,
    pub files: Option<Vec<Utf8PathBuf>>,
    pub set_aside: &'a [String],
}

#[derive(Deserialize)]
#[serde(tag = "reply", rename_all = "snake_case")]
pub enum Reply {
    Started { pid: u32 },
    Unsealed,
    Broken { name: String, output: String },
    Imported { trace: String },
    Collected { forks: bool, judges_late: bool, libraries: Vec<String> },
    Running { name: String, file: String },
    Explained { output: String },
    Ran(Ran),
    Ended { status: i32 },
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Ran {
    failure: Option<String>,
    trace: String,
    processor: f64,
    waited: bool,
    setup: f64,
    proven: bool,
    sealed: bool,
}

/// All that one forked process reported.
#[derive(Default)]
pub struct Transcript {
    pub import: Trace,
    pub import_seconds: f64,
    pub tests: Vec<Heard>,
    pub sealed: bool,
    pub proven: bool,
    pub output: String,
    /// The server went down with it.
    pub lost: bool,
}

#[derive(Clone)]
pub struct Heard {
    pub run: TestRun,
    pub file: String,
    pub idle_seconds: f64,
    pub setup: f64,
    pub sealed: bool,
}

/// The clock that each step of a trial is held to. What is not listed gets `other`.
#[derive(Default)]
pub struct Clocks<'a> {
    pub tests: HashMap<&'a str, Allowance>,
    pub other: Allowance,
    pub end: Option<Instant>,
    /// Told of each test as it ends.
    pub on_test: Option<&'a dyn Fn(&Heard)>,
}

pub struct Channel {
    stream: BufReader<UnixStream>,
    line: Vec<u8>,
}

pub enum Silence {
    TimedOut,
    Closed,
}

impl Channel {
    pub fn new(stream: UnixStream) -> Self {
        Self { stream: BufReader::new(stream), line: Vec::new() }
    }

    /// A server that is gone shows as a closed channel at the next `receive`.
    pub fn send(&mut self, request: &impl Serialize) -> Result<()> {
        let _ =
            self.stream.get_mut().write_all((serde_json::to_string(request)? + "\n").as_bytes());
        Ok(())
    }

    pub fn receive(&mut self, patience: Option<Duration>) -> Result<Result<Reply, Silence>> {
        loop {
            // Refused on macOS once the other end has closed, which the read then tells.
            let _ = self
                .stream
                .get_ref()
                .set_read_timeout(patience.map(|it| it.max(Duration::from_millis(1))));
            match self.stream.read_until(b'\n', &mut self.line) {
                Err(error) if error.kind() == ErrorKind::WouldBlock => {
                    return Ok(Err(Silence::TimedOut));
                }
                Ok(0) | Err(_) => {
                    unnoticed_process::interrupt::check()?;
                    return Ok(Err(Silence::Closed));
                }
                Ok(_) => {}
            }
            // A process that is killed in mid-line leaves a stump before the server's reply.
            let line = std::mem::take(&mut self.line);
            let start = line.windows(9).rposition(|text| text == br#"{"reply":"#).unwrap_or(0);
            if let Ok(reply) = serde_json::from_slice(&line[start..]) {
                return Ok(Ok(reply));
            }
        }
    }

    /// Has the server fork a process for the request, and hears it out.
    pub fn converse(
        &mut self,
        warden: &Warden,
        request: &Request,
        clocks: &Clocks,
    ) -> Result<Transcript> {
        self.send(request)?;
        let mut transcript = Transcript { sealed: true, ..Transcript::default() };
        let mut step = Step::new(COLLECTION, "", clocks);
        let (mut pid, mut overrun) = (None, None);
        let status = loop {
            let patience = step.patience(clocks).filter(|_| pid.is_some() && overrun.is_none());
            match self.receive(patience)? {
                Err(Silence::Closed) => {
                    transcript.lost = true;
                    break -1;
                }
                Err(Silence::TimedOut) => {
                    let Some(pid) = pid else { continue };
                    overrun = step.overrun(pid, clocks);
                    if overrun.is_some() {
                        warden.kill(pid);
                    }
                }
                Ok(Reply::Ended { status }) => break status,
                Ok(Reply::Started { pid: started }) => pid = Some(started),
                Ok(Reply::Running { name, file }) => step = Step::new(&name, &file, clocks),
                Ok(Reply::Imported { trace }) => {
                    transcript.import = Trace::parse(&trace);
                    transcript.import_seconds = step.started.elapsed().as_secs_f64();
                }
                Ok(Reply::Explained { output }) if transcript.output.is_empty() => {
                    transcript.output = output
                }
                Ok(Reply::Unsealed) => transcript.sealed = false,
                Ok(Reply::Broken { name, output }) => {
                    crate::workers::refuse_full_disk(&output)?;
                    transcript.output = output;
                    let status = Status::Failed("it cannot be imported".to_owned());
                    transcript.tests.push(Step::new(&name, "", clocks).end(status, Ran::default()));
                }
                Ok(Reply::Ran(ran)) => {
                    transcript.sealed &= ran.sealed;
                    transcript.proven = ran.proven;
                    let ended = std::mem::replace(&mut step, Step::new(SHUTDOWN, "", clocks));
                    let heard = ended.end(status_of(ran.failure.as_deref())?, ran);
                    clocks.on_test.inspect(|tell| tell(&heard));
                    transcript.tests.push(heard);
                }
                Ok(Reply::Explained { .. } | Reply::Collected { .. }) => {}
            }
        };
        if let Some(pid) = pid.filter(|_| !transcript.sealed) {
            warden.kill(pid);
        }
        let explained = transcript.tests.iter().any(|test| test.run.status != Status::Passed);
        let unfinished = !step.file.is_empty();
        const NO_TESTS: i32 = 5;
        if !explained && (overrun.is_some() || unfinished || ![0, NO_TESTS].contains(&status)) {
            let how = Status::Failed(format!("the process ended with status {status}"));
            // Native code that crashes may have done anything.
            transcript.sealed &= overrun.is_some();
            transcript.tests.push(step.end(overrun.unwrap_or(how), Ran::default()));
        }
        Ok(transcript)
    }
}

fn status_of(failure: Option<&str>) -> Result<Status> {
    Ok(match failure {
        None => Status::Passed,
        Some("steps") => TOO_MANY_STEPS,
        Some("memory") => OUT_OF_MEMORY,
        Some("output") => TOO_MUCH_OUTPUT,
        Some("disk") => {
            crate::workers::refuse_full_disk("No space left on device")?;
            Status::Failed("it raised OSError".to_owned())
        }
        Some("failure" | "AssertionError" | "Failed") => {
            Status::Failed("an assertion failed".to_owned())
        }
        Some(error) => Status::Failed(format!("it raised {error}")),
    })
}

/// A test, or the time before or after the tests.
struct Step {
    name: String,
    file: String,
    started: Instant,
    allowance: Allowance,
}

impl Step {
    fn new(name: &str, file: &str, clocks: &Clocks) -> Self {
        let allowance = clocks.tests.get(name).copied().unwrap_or(clocks.other);
        Self { name: name.to_owned(), file: file.to_owned(), started: Instant::now(), allowance }
    }

    fn deadline(&self, clocks: &Clocks) -> Option<Instant> {
        let own =
            Some(self.started + self.allowance.clock).filter(|_| !self.allowance.clock.is_zero());
        own.or(clocks.end)
    }

    fn patience(&self, clocks: &Clocks) -> Option<Duration> {
        let left = self.deadline(clocks)?.saturating_duration_since(Instant::now());
        Some(if self.allowance.stuck.is_zero() { left } else { left.min(self.allowance.stuck) })
    }

    fn overrun(&self, pid: u32, clocks: &Clocks) -> Option<Status> {
        let is_late = self.deadline(clocks).is_some_and(|deadline| Instant::now() >= deadline);
        (is_late || unnoticed_process::is_stuck(pid))
            .then(|| self.allowance.overrun(self.started.elapsed()))
    }

    fn end(self, status: Status, ran: Ran) -> Heard {
        let (seconds, trace) = (self.started.elapsed().as_secs_f64(), Trace::parse(&ran.trace));
        let run = TestRun { name: self.name, status, seconds, trace };
        let idle_seconds = if ran.waited { (seconds - ran.processor).max(0.0) } else { 0.0 };
        Heard { run, file: self.file, idle_seconds, setup: ran.setup, sealed: ran.sealed }
    }
}
