//! Linux, where a subreaper keeps every descendant in sight.

mod landlock;
mod mounts;
mod seal;
mod stuck;

use std::os::fd::AsFd;
use std::path::{Path, PathBuf};
use std::time::Instant;
use std::{fs, io};

use rustix::io::Errno;
use rustix::process::{self, Pid, PidfdFlags, Signal, WaitId, WaitIdOptions};

pub use self::seal::seal;
pub use self::stuck::is_stuck;
use super::{Mechanism, Process};
use crate::interrupt::first_ready;

/// Best first.
pub const MECHANISMS: &[Mechanism] = &[
    Mechanism { confine: mounts::confine, weakness: None },
    Mechanism { confine: landlock::confine, weakness: None },
    Mechanism {
        confine: |_| Ok(()),
        weakness: Some(
            "Tests can write to your checkout and home folder, because this system allows \
             neither mount namespaces nor Landlock.",
        ),
    },
];

pub const CAPS_MEMORY: bool = true;

/// This path holds even if the file is replaced while we run.
pub fn own_executable() -> io::Result<PathBuf> {
    Ok("/proc/self/exe".into())
}

pub fn end_with_parent() -> io::Result<()> {
    Ok(process::set_parent_process_death_signal(Some(Signal::TERM))?)
}

pub fn adopt_orphans() -> io::Result<()> {
    Ok(process::set_child_subreaper(Some(process::getpid()))?)
}

/// All that jobs have started and that is not yet reaped, parents first.
pub fn descendants() -> Vec<Process> {
    let peek = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
    if matches!(process::waitid(WaitId::All, peek), Err(Errno::CHILD)) {
        return Vec::new();
    }
    // Reading the whole table takes milliseconds, but not every kernel lists children.
    let table = (!Path::new("/proc/thread-self/children").exists()).then(every_process);
    let children = |parent: Pid| match &table {
        Some(table) => table.iter().filter(|it| it.parent == parent).copied().collect(),
        None => listed_children(parent),
    };
    let mut found = children(process::getpid());
    let mut visited = 0;
    while let Some(next) = found.get(visited) {
        found.extend(children(next.pid));
        visited += 1;
    }
    found
}

/// Waits for a process that need not be our child.
pub fn await_exit(pid: Pid, until: Instant) {
    if let Ok(handle) = process::pidfd_open(pid, PidfdFlags::empty()) {
        let _ = first_ready(&[handle.as_fd()], Some(until));
    }
}

fn listed_children(parent: Pid) -> Vec<Process> {
    let threads = fs::read_dir(format!("/proc/{parent}/task")).into_iter().flatten().flatten();
    let lists: String =
        threads.filter_map(|it| fs::read_to_string(it.path().join("children")).ok()).collect();
    lists.split_whitespace().filter_map(parse_pid).map(|pid| Process { pid, parent }).collect()
}

fn every_process() -> Vec<Process> {
    let read = |entry: fs::DirEntry| {
        let pid = parse_pid(entry.file_name().to_str()?)?;
        let stat = fs::read(entry.path().join("stat")).ok()?;
        // The line reads `PID (NAME) STATE PARENT …`, and a name may hold any byte.
        let stat = String::from_utf8_lossy(&stat);
        let parent = parse_pid(stat.rsplit_once(") ")?.1.split(' ').nth(1)?)?;
        Some(Process { pid, parent })
    };
    fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(read).collect()
}

fn parse_pid(text: &str) -> Option<Pid> {
    Pid::from_raw(text.parse().ok()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_process_table_gives_the_parent_of_a_process_with_any_name() {
        fs::write("/proc/self/comm", b"a) S 1 (\xff").unwrap();
        let ours = every_process().into_iter().find(|it| it.pid == process::getpid());
        assert_eq!(ours.map(|it| it.parent), process::getppid());
    }
}
