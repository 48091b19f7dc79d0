use anyhow::Result;
use unnoticed_process::{Ended, Job};

use crate::{Plain, PlainRun, Red, Workers};

/// Runs the test command of the settings. `shell` is a job for `sh` with no arguments yet.
pub fn run(workers: &Workers, mut shell: Job, command: &str, run: &PlainRun) -> Result<Plain> {
    shell.deadline = run.deadline;
    let finished = workers.test(0, &*workers.warden(0)?, shell.args(["-c", command]))?;
    Ok(match finished.ended {
        Ended::Exited(0) => Plain::Passed,
        ended if ended == Ended::Deadline || ended.over_file_cap() => Plain::RanAway(None),
        _ => Plain::Failed(Red::new(Vec::new(), &finished.output()?)),
    })
}
