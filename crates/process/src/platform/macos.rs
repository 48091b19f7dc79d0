//! macOS, where orphans go to launchd and only their session still marks them as ours.

use std::ffi::{CString, c_char, c_int};
use std::path::PathBuf;
use std::time::Instant;
use std::{env, io, mem, ptr};

use rustix::process::{Pid, getpid, getsid};

use super::{Mechanism, Process};
use crate::confinement::Boundary;

/// Best first.
pub const MECHANISMS: &[Mechanism] = &[
    Mechanism { confine: sandbox, weakness: None },
    Mechanism {
        confine: |_| Ok(()),
        weakness: Some(
            "Tests can write to your checkout and home folder, because macOS refused a sandbox.",
        ),
    },
];

/// The system refuses a limit below the address space that every process starts with.
pub const CAPS_MEMORY: bool = false;

/// The system does not tell, so a deadlock runs into its deadline.
pub fn is_stuck(_pid: u32) -> bool {
    false
}

/// A process that is in a sandbox cannot enter another.
pub fn seal(_writable: &[PathBuf]) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

unsafe extern "C" {
    fn sandbox_init(profile: *const c_char, flags: u64, error: *mut *mut c_char) -> c_int;
}

fn sandbox(boundaries: &[Boundary]) -> io::Result<()> {
    // The last rule that matches decides.
    let mut profile = String::from("(version 1)(allow default)");
    for Boundary { path, writable } in boundaries {
        let verb = if *writable { "allow" } else { "deny" };
        let path = path.to_string_lossy().replace('\\', r"\\").replace('"', r#"\""#);
        profile += &format!(r#"({verb} file-write* (subpath "{path}"))"#);
    }
    let profile = CString::new(profile)?;
    let mut error = ptr::null_mut();
    // SAFETY: both pointers outlive the call.
    let result = unsafe { sandbox_init(profile.as_ptr(), 0, &mut error) };
    if result == 0 { Ok(()) } else { Err(io::ErrorKind::Unsupported.into()) }
}

pub fn own_executable() -> io::Result<PathBuf> {
    env::current_exe()
}

/// macOS has no such signal.
pub fn end_with_parent() -> io::Result<()> {
    Ok(())
}

/// macOS has no subreapers.
pub fn adopt_orphans() -> io::Result<()> {
    Ok(())
}

/// Only a process's parent waits for it here.
pub fn await_exit(_: Pid, _: Instant) {}

/// The jobs' processes in the warden's session, and all that descend from them.
pub fn descendants() -> Vec<Process> {
    let Ok(session) = getsid(None) else { return Vec::new() };
    let others = every_process().into_iter().filter(|it| it.pid != getpid() && it.pid != session);
    let (mut found, mut rest): (Vec<_>, Vec<_>) =
        others.partition(|it| getsid(Some(it.pid)) == Ok(session));
    let mut visited = 0;
    while let Some(&Process { pid, .. }) = found.get(visited) {
        found.extend(rest.extract_if(.., |it| it.parent == pid));
        visited += 1;
    }
    found
}

fn every_process() -> Vec<Process> {
    // Process ids end at 99,999.
    let mut pids: Vec<c_int> = vec![0; 100_000];
    let bytes = size_of_val(pids.as_slice()) as c_int;
    // SAFETY: the size is the buffer's.
    let count = unsafe { libc::proc_listallpids(pids.as_mut_ptr().cast(), bytes) };
    pids.into_iter().take(count.max(0) as usize).filter_map(process).collect()
}

fn process(pid: c_int) -> Option<Process> {
    // SAFETY: the structure is plain numbers, and the size is its own.
    let info = unsafe {
        let mut info: libc::proc_bsdinfo = mem::zeroed();
        let bytes = size_of_val(&info) as c_int;
        libc::proc_pidinfo(pid, libc::PROC_PIDTBSDINFO, 0, (&raw mut info).cast(), bytes);
        info
    };
    Some(Process { pid: Pid::from_raw(pid)?, parent: Pid::from_raw(info.pbi_ppid as i32)? })
}
