//! Keeps jobs from all that a job beside them could also use: shared files, ports and servers.

use std::io;
use std::path::PathBuf;

pub fn seal(writable: &[PathBuf]) -> io::Result<()> {
    let trees = [writable, &["/dev/null".into()]].concat();
    super::landlock::allow_only(&trees).map_err(io::Error::other)?;
    refuse_sockets()
}

/// Landlock knows only TCP. A pair of sockets leads nowhere, and stays allowed.
fn refuse_sockets() -> io::Result<()> {
    let step = |code: u32, jf, k| libc::sock_filter { code: code as u16, jt: 0, jf, k };
    let mut steps = [
        step(libc::BPF_LD | libc::BPF_W | libc::BPF_ABS, 0, 0),
        step(libc::BPF_JMP | libc::BPF_JEQ, 1, libc::SYS_socket as u32),
        step(libc::BPF_RET, 0, libc::SECCOMP_RET_ERRNO | libc::EACCES as u32),
        step(libc::BPF_RET, 0, libc::SECCOMP_RET_ALLOW),
    ];
    let filter = libc::sock_fprog { len: steps.len() as u16, filter: steps.as_mut_ptr() };
    // SAFETY: the filter outlives the call.
    let result =
        unsafe { libc::prctl(libc::PR_SET_SECCOMP, libc::SECCOMP_MODE_FILTER, &raw const filter) };
    if result == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
}
