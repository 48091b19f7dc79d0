//! The commands that policy wants green.

use std::fmt;
use std::time::Duration;

use unnoticed_git::{Change, Repository, Snapshot, Worktree};
use unnoticed_process::{Confinement, Job, Streams, Warden};

use crate::{agent, words};

const SHOWN_LINES: usize = 40;

#[derive(Clone, Debug, PartialEq)]
pub struct Red {
    pub command: String,
    /// The end of what it printed.
    pub output: String,
    /// Whether it fails on the base too.
    pub on_base: bool,
}

impl fmt::Display for Red {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the check `{}` fails", self.command)
    }
}

/// Runs each command on a private copy of the head, and those that fail on the base as well.
pub fn run(
    repository: &Repository,
    change: &Change,
    commands: &[String],
    deadline: Duration,
) -> anyhow::Result<Vec<Red>> {
    if commands.is_empty() {
        return Ok(Vec::new());
    }
    let mut worktree = Worktree::open(repository, "checks", &|| ())?;
    let mut failure = |snapshot: &Snapshot, command: &str| {
        worktree.sync(snapshot, &[])?;
        let writable = vec![worktree.root().into(), worktree.scratch().into()];
        let confinement =
            Confinement { protected: agent::checkout(repository), writable, sealed_to: None };
        let job = Job::new("sh", worktree.root()).args(["-c", command]).deadline(deadline);
        let streams = Streams::log(worktree.scratch().join("log"));
        let ended = Warden::start(&confinement, None, 0)?.run(&job, &streams)?;
        let output = words::tail(&agent::redacted(&streams.stdout)?, SHOWN_LINES);
        anyhow::Ok((!ended.success()).then(|| format!("{output}\nit {ended}").trim().to_owned()))
    };
    let mut red = Vec::new();
    for command in commands {
        if let Some(output) = failure(&change.head, command)? {
            let on_base = failure(&change.base, command)?.is_some();
            red.push(Red { command: command.clone(), output, on_base });
        }
    }
    Ok(red)
}
