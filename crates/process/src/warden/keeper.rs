//! The outer process of a warden: it starts the server, and cleans up after it.

use std::{env, io, process};

use anyhow::Context;
use rustix::io::retry_on_intr;
use rustix::process::{Pid, Signal, WaitOptions, kill_process, setsid, waitpid};

use super::protocol::{FLAG, Setup};
use super::{server, signals, sweep};
use crate::platform::{self, MECHANISMS};

/// The exit status of a server that could not confine itself.
const REFUSED: i32 = 77;

/// `main` calls this first, before any thread starts. If this process was started as a warden, it
/// serves and never returns.
pub fn serve_if_warden() {
    let mut args = env::args_os().skip(1);
    if args.next().is_none_or(|first| first != FLAG) {
        return;
    }
    if let Err(error) = keep(args.next().unwrap_or_default().as_encoded_bytes()) {
        eprintln!("error: cannot supervise tests: {error:#}");
        process::exit(1);
    }
    process::exit(0)
}

fn keep(setup: &[u8]) -> anyhow::Result<()> {
    let setup: Setup = serde_json::from_slice(setup).context("this option is for internal use")?;
    // Signals to our owner's group must miss us, and jobs must not reach its terminal.
    setsid()?;
    signals::withstand_all();
    platform::adopt_orphans()?;
    // Confinement cannot be undone, so each attempt needs a fresh process.
    for mechanism in MECHANISMS {
        let Some(server) = fork()? else {
            if (mechanism.confine)(&setup.boundaries).is_err() {
                process::exit(REFUSED);
            }
            let refused = setup.sealed_to.as_deref().and_then(|it| platform::seal(it).err());
            let weakness = refused.map(|_| "This system cannot seal tests.").or(mechanism.weakness);
            return Ok(server::serve(&setup, weakness)?);
        };
        let status = exit_status(server);
        sweep::everything();
        if status? != Some(REFUSED) {
            break;
        }
    }
    Ok(())
}

/// Gives the child's id in the parent, and `None` in the child.
fn fork() -> io::Result<Option<Pid>> {
    // SAFETY: this process has one thread.
    match unsafe { libc::fork() } {
        -1 => Err(io::Error::last_os_error()),
        pid => Ok(Pid::from_raw(pid)),
    }
}

fn exit_status(server: Pid) -> io::Result<Option<i32>> {
    loop {
        match retry_on_intr(|| waitpid(Some(server), WaitOptions::UNTRACED))? {
            Some((_, status)) if !status.stopped() => return Ok(status.exit_status()),
            // A job that stopped its parent would otherwise have no deadline.
            _ => kill_process(server, Signal::CONT)?,
        }
    }
}
