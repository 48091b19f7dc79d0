//! Each mechanism of confinement, and what only Linux enforces.

use std::net::TcpListener;
use std::os::unix::fs::{MetadataExt, chown};
use std::process::Command;
use std::{fs, ptr, thread};

use rustix::process::geteuid;
use unnoticed_process::{Confinement, Ended, Streams, Warden};

use crate::confinement::{self, confined};
use crate::support::*;

crate::scenarios![
    an_ordinary_user_is_confined,
    landlock_confines_where_namespaces_are_refused,
    landlock_confines_an_ordinary_user,
    landlock_protects_a_checkout_inside_a_writable_folder,
    a_namespace_that_fails_halfway_gives_way_to_landlock,
    no_mechanism_is_a_stated_weakness,
    a_namespace_leaves_the_rest_as_it_was,
    a_sealed_job_has_only_its_own_folder_and_no_socket,
    no_seal_is_a_stated_weakness,
    memory_stops_at_the_cap,
    kill_ends_one_session_of_a_job,
];

const NOBODY: u32 = 65534;

fn become_ordinary_user() {
    if geteuid().is_root() {
        chown(".", Some(NOBODY), Some(NOBODY)).unwrap();
        // SAFETY: no list is read when its length is zero.
        let results = unsafe {
            [libc::setgroups(0, ptr::null()), libc::setgid(NOBODY), libc::setuid(NOBODY)]
        };
        assert_eq!(results, [0; 3]);
    }
}

/// Makes a system call fail from here on, as a container does.
fn refuse(call: libc::c_long) {
    let step = |code: u32, jf, k| libc::sock_filter { code: code as u16, jt: 0, jf, k };
    let mut steps = [
        step(libc::BPF_LD | libc::BPF_W | libc::BPF_ABS, 0, 0),
        step(libc::BPF_JMP | libc::BPF_JEQ, 1, call as u32),
        step(libc::BPF_RET, 0, libc::SECCOMP_RET_ERRNO | libc::EPERM as u32),
        step(libc::BPF_RET, 0, libc::SECCOMP_RET_ALLOW),
    ];
    let filter = libc::sock_fprog { len: steps.len() as u16, filter: steps.as_mut_ptr() };
    rustix::thread::set_no_new_privs(true).unwrap();
    // SAFETY: the filter outlives the call.
    let result =
        unsafe { libc::prctl(libc::PR_SET_SECCOMP, libc::SECCOMP_MODE_FILTER, &raw const filter) };
    assert_eq!(result, 0);
}

fn an_ordinary_user_is_confined() {
    become_ordinary_user();
    confinement::writes_are_confined();
    assert_eq!(run(&confined(&["shop"], &[]), "touch beside").success(), has_namespaces());
}

fn landlock_confines_where_namespaces_are_refused() {
    refuse(libc::SYS_unshare);
    confinement::writes_are_confined();
}

fn landlock_confines_an_ordinary_user() {
    become_ordinary_user();
    landlock_confines_where_namespaces_are_refused();
}

fn landlock_protects_a_checkout_inside_a_writable_folder() {
    refuse(libc::SYS_unshare);
    confinement::a_checkout_inside_a_cache_or_the_temp_folder_stays_protected();
}

fn a_namespace_that_fails_halfway_gives_way_to_landlock() {
    become_ordinary_user();
    refuse(libc::SYS_mount_setattr);
    confinement::writes_are_confined();
}

fn no_mechanism_is_a_stated_weakness() {
    refuse(libc::SYS_unshare);
    refuse(libc::SYS_landlock_create_ruleset);
    let warden = warden();
    assert!(warden.weakness().unwrap().starts_with("Tests can write to your checkout"));
    assert!(run(&warden, ":").success());
}

fn has_namespaces() -> bool {
    let options = if geteuid().is_root() { "-m" } else { "-Urm" };
    Command::new("unshare").args([options, "true"]).output().unwrap().status.success()
}

fn a_namespace_leaves_the_rest_as_it_was() {
    prepare("mkdir shop other; touch other/file");
    let warden = confined(&["shop"], &[]);
    assert_eq!(run(&warden, "mkdir beside").success(), has_namespaces());
    assert_eq!(run(&warden, "chmod 700 shop").success(), !has_namespaces());
    run(&warden, &format!("chown {NOBODY} other/file"));
    let owner = if geteuid().is_root() { NOBODY } else { geteuid().as_raw() };
    assert_eq!(fs::metadata("other/file").unwrap().uid(), owner);
}

fn sealed() -> Warden {
    prepare("mkdir own shared");
    let sealed_to = Some(vec!["own".into()]);
    Warden::start(&Confinement { sealed_to, ..Confinement::default() }, None, 0).unwrap()
}

fn a_sealed_job_has_only_its_own_folder_and_no_socket() {
    let (sealed, open) = (sealed(), warden());
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let connect =
        format!("bash -c ': </dev/tcp/127.0.0.1/{}'", server.local_addr().unwrap().port());
    let passes = |warden: &Warden, script: &str| {
        warden.run(&shell(script), &Streams::log("own/log")).unwrap().success()
    };
    let scripts = ["touch own/file >/dev/null", "touch shared/file", &connect];
    assert_eq!(sealed.weakness(), None);
    assert_eq!(scripts.map(|script| passes(&sealed, script)), [true, false, false]);
    assert_eq!(scripts.map(|script| passes(&open, script)), [true; 3]);
}

fn no_seal_is_a_stated_weakness() {
    refuse(libc::SYS_landlock_create_ruleset);
    assert!(sealed().weakness().is_some());
}

fn memory_stops_at_the_cap() {
    let allocate = "dd if=/dev/zero of=/dev/null bs=64M count=1";
    assert!(run(&capped(256 << 20, 1 << 20, 0), allocate).success());
    assert!(!run(&capped(32 << 20, 1 << 20, 0), allocate).success());
}

fn kill_ends_one_session_of_a_job() {
    // A trial has a child in another session, and an orphan in another group of its own session.
    let trial = r#"setsid sleep 20 & child=$!
        echo $$ $child $(bash -mc 'sleep 20 >&- & echo $!') >$1; [ $1 = ended ] || sleep 20"#;
    fs::write("trial", trial).unwrap();
    prepare("mkfifo first second ended server");
    let server = "setsid sh trial first & setsid sh trial second &
        setsid sh trial ended; echo $$ >server; sleep 20";
    let warden = warden();
    thread::scope(|scope| {
        let job = scope.spawn(|| run(&warden, server));
        let [first, second, ended, server] = ["first", "second", "ended", "server"].map(pids);
        warden.kill(first[0].as_raw_pid() as u32);
        assert_gone(&first);
        warden.kill(ended[0].as_raw_pid() as u32);
        assert_gone(&ended[2..]);
        assert!(second.iter().chain(&server).all(|&pid| alive(pid)));
        warden.stop();
        assert_eq!(job.join().unwrap(), Ended::Signalled(libc::SIGKILL));
        assert_gone(&[second, ended].concat());
    });
}
