//! Running code that we do not trust.
//!
//! A warden is our own executable, started again as two processes. The `server` confines itself
//! once and then starts jobs, which inherit that for free. Its parent, the `keeper`, cleans up
//! should a job kill it. Both end, and end every job, when their socket to us closes.

mod caps;
mod keeper;
mod protocol;
mod server;
mod signals;
mod sweep;

use std::fmt;
use std::io::{self, BufReader};
use std::net::Shutdown;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::Context;
use serde::de::DeserializeOwned;
use unnoticed_model::UsageError;

pub use self::caps::Caps;
use self::caps::SLOTS;
pub use self::keeper::serve_if_warden;
use self::protocol::{FLAG, Outcome, Request, Setup, receive, send};
use crate::interrupt::{self, first_ready};
use crate::{Confinement, Ended, Job, Streams, environment, platform};

/// Runs jobs one at a time, confined and capped, for one worker slot.
pub struct Warden {
    setup: String,
    link: Mutex<Link>,
    /// Locked for as long as a job runs.
    outcomes: Mutex<BufReader<ChildStdout>>,
}

impl Warden {
    /// Returns while the warden is still setting itself up. With no `caps`, jobs get neither limits
    /// nor a slot.
    pub fn start(
        confinement: &Confinement,
        caps: Option<Caps>,
        slot: u32,
    ) -> anyhow::Result<Warden> {
        if caps.is_some() && u64::from(slot) >= SLOTS {
            return Err(UsageError(format!("too many workers: use {SLOTS} or fewer")).into());
        }
        let (boundaries, sealed_to) = (confinement.boundaries(), confinement.sealed_to.clone());
        let setup = serde_json::to_string(&Setup { boundaries, sealed_to, caps, slot })
            .context("cannot confine tests")?;
        let (link, outcomes) = Link::open(&setup)?;
        Ok(Warden { setup, link: Mutex::new(link), outcomes: Mutex::new(outcomes) })
    }

    /// Runs a job to its end. On return none of its descendants is alive, even one that detached.
    /// The files of `streams` are opened under the job's own confinement.
    pub fn run(&self, job: &Job, streams: &Streams) -> anyhow::Result<Ended> {
        let mut outcomes = lock(&self.outcomes);
        interrupt::check()?;
        let sent = lock(&self.link).send(&Request::Run(job.clone(), streams.clone()));
        if sent.as_ref().is_err_and(|error| error.kind() == io::ErrorKind::InvalidData) {
            sent.with_context(|| format!("cannot start `{}`", job.program.display()))?;
        }
        // Any other failure to send means that the warden is gone, which shows below.
        let woken_by = first_ready(&[outcomes.get_ref().as_fd(), interrupt::bell()], None);
        let stopped = !matches!(woken_by, Ok(Some(0)));
        if stopped {
            self.stop();
        }
        let Ok(outcome) = receive::<Outcome>(&mut *outcomes) else {
            (*lock(&self.link), *outcomes) = Link::open(&self.setup)?;
            interrupt::check()?;
            return Err(WardenLost.into());
        };
        woken_by?;
        if stopped {
            return Err(interrupt::Interrupted.into());
        }
        Ok(outcome?)
    }

    /// Kills the job that another thread is running, and all its descendants. With no job under
    /// way, it does nothing.
    pub fn stop(&self) {
        self.ask::<()>(&Request::Stop);
    }

    /// Kills a process of the current job, its descendants, and whatever else of the job is in the
    /// group or session that it leads or led. Processes outside the job are never touched.
    pub fn kill(&self, pid: u32) {
        self.ask::<()>(&Request::Kill(pid));
    }

    /// What is not enforced on this system, as a sentence. `None` where writes are confined.
    pub fn weakness(&self) -> Option<String> {
        self.ask(&Request::Weakness)?
    }

    /// A warden that is gone has no job left, and `run` reports its loss.
    fn ask<T: DeserializeOwned>(&self, request: &Request) -> Option<T> {
        let mut link = lock(&self.link);
        link.send(request).and_then(|()| receive(&mut link.socket)).ok()
    }
}

/// The warden died under a job, most likely at that job's hand. A new one takes the next job.
#[derive(Debug)]
pub struct WardenLost;

impl fmt::Display for WardenLost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the process that supervises tests ended early: a test may have killed it")
    }
}

impl std::error::Error for WardenLost {}

struct Link {
    keeper: Child,
    socket: BufReader<UnixStream>,
}

impl Link {
    fn open(setup: &str) -> anyhow::Result<(Link, BufReader<ChildStdout>)> {
        let (ours, theirs) = UnixStream::pair()?;
        let mut keeper = Command::new(platform::own_executable()?)
            .arg0("unnoticed")
            .args([FLAG, setup])
            .env_clear()
            .envs(environment(&[]))
            .stdin(OwnedFd::from(theirs))
            .stdout(Stdio::piped())
            .spawn()
            .context("cannot start the process that supervises tests")?;
        let outcomes = BufReader::new(keeper.stdout.take().expect("stdout is piped"));
        Ok((Link { keeper, socket: BufReader::new(ours) }, outcomes))
    }

    fn send(&self, request: &Request) -> io::Result<()> {
        send(self.socket.get_ref(), request)
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        let _ = self.socket.get_ref().shutdown(Shutdown::Both);
        let _ = self.keeper.wait();
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
