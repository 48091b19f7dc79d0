//! Tells a deadlock from a long wait, by the system calls that threads are blocked in.

use std::fs;
use std::time::Duration;

use rustix::process::Pid;

const BETWEEN_LOOKS: Duration = Duration::from_millis(10);

/// Whether every thread of a process and its descendants waits for another, with no time limit.
pub fn is_stuck(pid: u32) -> bool {
    let Some(pid) = pid.try_into().ok().and_then(Pid::from_raw) else { return false };
    // Threads that hand work back and forth can each be caught waiting, so none may have woken.
    waiting_threads(pid).is_some_and(|first| {
        std::thread::sleep(BETWEEN_LOOKS);
        !first.is_empty() && waiting_threads(pid) == Some(first)
    })
}

/// How often each thread of a family has gone to sleep, if all wait with no time limit.
fn waiting_threads(pid: Pid) -> Option<Vec<String>> {
    let mut counts = Vec::new();
    for thread in fs::read_dir(format!("/proc/{pid}/task")).ok()?.flatten() {
        let read = |name| fs::read_to_string(thread.path().join(name)).ok();
        read("syscall").filter(|call| waits_without_end(call) || reads_a_pipe(pid, call))?;
        counts
            .push(read("status")?.lines().filter(|line| line.contains("ctxt_switches")).collect());
    }
    for child in super::listed_children(pid) {
        counts.extend(waiting_threads(child.pid)?);
    }
    Some(counts)
}

/// `call` holds the call's number, and then its arguments in hex.
fn waits_without_end(call: &str) -> bool {
    let words: Vec<_> = call.split_whitespace().collect();
    let (Some(Ok(number)), Some(timeout)) = (words.first().map(|it| it.parse()), words.get(4))
    else {
        return false;
    };
    match number {
        libc::SYS_wait4 | libc::SYS_waitid => true,
        libc::SYS_futex => *timeout == "0x0",
        libc::SYS_epoll_pwait => timeout.ends_with("ffffffff"),
        #[cfg(target_arch = "x86_64")]
        libc::SYS_epoll_wait => timeout.ends_with("ffffffff"),
        _ => false,
    }
}

/// Only the process's own family holds the other end of a pipe.
fn reads_a_pipe(pid: Pid, call: &str) -> bool {
    let descriptor = call
        .strip_prefix(&format!("{} 0x", libc::SYS_read))
        .and_then(|rest| u32::from_str_radix(rest.split(' ').next()?, 16).ok());
    let target = descriptor.and_then(|it| fs::read_link(format!("/proc/{pid}/fd/{it}")).ok());
    target.is_some_and(|target| target.to_string_lossy().starts_with("pipe:"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_wait_with_no_time_limit_counts() {
        let futex = |timeout| format!("{} 0x7f00 0x189 0x0 {timeout} 0x0", libc::SYS_futex);
        let epoll = |timeout| format!("{} 0x3 0x7f00 0x1 {timeout} 0x0", libc::SYS_epoll_pwait);
        let calls =
            [futex("0x0"), futex("0x7ffd"), epoll("0xffffffff"), epoll("0x64"), "running".into()];
        assert_eq!(calls.map(|call| waits_without_end(&call)), [true, false, true, false, false]);
        assert!(!is_stuck(std::process::id()));
    }
}
