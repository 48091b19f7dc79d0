use std::sync::mpsc;

use unnoticed_git::{Damage, Worktree};

use crate::{Fixture, contents, modified, sh};

fn project() -> Fixture {
    Fixture::new(
        "echo '*.lock' > .gitignore; echo lock > Cargo.lock; echo : > run; chmod +x run
         ln -s nowhere dangling; ln -s \"$PWD/src\" outward; add src/a.py; add src/deep/b.py
         git tag -am One v1",
    )
}

#[test]
fn a_sync_touches_only_what_changed() {
    let fixture = project();
    let root = fixture.worktree().root().to_owned();
    assert_eq!(root.file_name(), Some("shop"));
    assert_eq!(sh(&root, "./run; readlink dangling"), "nowhere");
    let times = || ["run", "Cargo.lock", ".git/HEAD", "src/a.py"].map(|it| modified(root.join(it)));
    let before = times();
    fixture.sh(
        "touch run Cargo.lock; echo new > src/a.py; touch -t 200101010000 src/a.py; rm -r src/deep",
    );
    assert_eq!(fixture.worktree().root(), root);
    assert_eq!(times()[..3], before[..3]);
    assert!(times()[3] > before[3]);
    assert_eq!(sh(&root, "ls src; cat src/a.py"), "a.py\nnew");
}

#[test]
fn restore_gives_back_bytes_and_times_for_good() {
    let fixture = project();
    let worktree = fixture.worktree();
    let file = worktree.root().join("src/a.py");
    let (before, time) = (contents(worktree.root()), modified(file.clone()));
    for _ in 0..3 {
        worktree.write("src/a.py", b"src/A.py\n").unwrap();
        worktree.write("new/file", b"").unwrap();
        assert!(modified(file.clone()) > time);
        assert_eq!(worktree.restore().unwrap(), Damage::default());
        assert_eq!((contents(worktree.root()), modified(file.clone())), (before.clone(), time));
    }
    drop(worktree);
    fixture.worktree();
    assert_eq!(modified(file), time);
}

#[test]
fn restore_undoes_whatever_a_test_does() {
    let fixture = project();
    let checkout = contents(&fixture.root);
    let worktree = fixture.worktree();
    let before = contents(worktree.root());
    let all =
        [".gitignore", "Cargo.lock", "dangling", "outward", "run", "src/a.py", "src/deep/b.py"];
    let cases: [(&str, &[&str], &[&str]); 13] = [
        ("cat run; touch run; git describe --dirty", &[], &[]),
        ("echo LOCK > Cargo.lock", &["Cargo.lock"], &[]),
        ("touch out; mkdir -p src/x/y; chmod 0 src/x", &[], &["out", "src/x"]),
        ("chmod -x run; chmod 500 src", &["run"], &[]),
        ("ln -sf ../outward/a.py src/a.py", &["src/a.py"], &[]),
        ("ln -f outward/a.py run", &["run"], &[]),
        ("rm run; mkfifo run", &["run"], &[]),
        ("rm run; mkdir run; touch run/x", &["run"], &[]),
        ("rm -r src; cp -P outward src", &all[5..], &[]),
        ("mv src/deep moved", &all[6..], &["moved"]),
        ("git tag extra; git config a.b c; git rm -q --cached run", &[], &[]),
        ("rm -rf ./* ./.git*", &all, &[]),
        ("rm -rf \"$PWD\"", &all, &[]),
    ];
    for (script, changed, strays) in cases.iter().chain(&cases) {
        sh(worktree.root(), script);
        let damage = worktree.restore().unwrap();
        assert_eq!(damage.changed, *changed, "{script}");
        assert_eq!(damage.strays, *strays, "{script}");
        assert_eq!(contents(worktree.root()), before, "{script}");
        assert_eq!(worktree.restore().unwrap(), Damage::default(), "{script}");
    }
    assert_eq!(contents(&fixture.root), checkout);
}

#[test]
fn restore_is_deaf_to_the_users_later_edits() {
    let fixture = project();
    let worktree = fixture.worktree();
    fixture.sh("echo later > src/a.py");
    sh(worktree.root(), "rm src/a.py");
    worktree.restore().unwrap();
    assert_eq!(sh(worktree.root(), "cat src/a.py"), "src/a.py");
}

#[test]
fn nothing_is_written_through_a_link_or_outside() {
    let fixture = project();
    let worktree = fixture.worktree();
    for path in ["outward/a.py", "dangling", "../x", "/x", ".git/config", "src", ""] {
        assert!(worktree.write(path, b"x").is_err(), "{path}");
    }
    assert_eq!(fixture.sh("git status --short"), "");
}

#[test]
fn kept_strays_last_until_the_next_sync() {
    let fixture = project();
    let worktree = fixture.worktree();
    worktree.restore().unwrap();
    sh(worktree.root(), "mkdir made; echo built > made/code");
    worktree.keep_strays().unwrap();
    assert_eq!(worktree.restore().unwrap(), Damage::default());
    sh(worktree.root(), "rm made/code; touch made/more");
    assert_eq!(worktree.restore().unwrap().strays, ["made/more"]);
    assert_eq!(sh(worktree.root(), "cat made/code"), "built");
    drop(worktree);
    assert!(!fixture.worktree().root().join("made").exists());
}

#[test]
fn bytecode_goes_when_its_source_changes() {
    let fixture = project();
    let mut worktree = fixture.worktree();
    let root = worktree.root().to_owned();
    let left_by = |step: &mut dyn FnMut()| {
        sh(
            &root,
            "mkdir -p src/__pycache__; cd src/__pycache__; touch a.cpython-313.pyc ab.cpython-313.pyc",
        );
        step();
        sh(&root, "ls src/__pycache__")
    };
    let mut restore = || assert_eq!(worktree.restore().unwrap(), Damage::default());
    assert_eq!(left_by(&mut restore), "a.cpython-313.pyc\nab.cpython-313.pyc");
    assert_eq!(left_by(&mut || worktree.write("src/a.py", b"x").unwrap()), "ab.cpython-313.pyc");
    assert_eq!(left_by(&mut restore), "ab.cpython-313.pyc");
    fixture.sh("echo new > src/a.py");
    let snapshot = fixture.repository().snapshot(None).unwrap();
    assert_eq!(left_by(&mut || worktree.sync(&snapshot, &[]).unwrap()), "ab.cpython-313.pyc");
}

#[test]
fn history_and_tags_are_there_and_edits_are_not_dirt() {
    let fixture = project();
    fixture.sh("echo edit >> run");
    let worktree = fixture.worktree();
    worktree.write("src/a.py", b"mutant").unwrap();
    let script = "git describe --dirty; git status --short; git rev-list --count HEAD; git tag";
    assert_eq!(sh(worktree.root(), script), "v1\n2\nv1");
    sh(worktree.root(), "git tag -d v1; git tag other; git read-tree HEAD");
    drop(worktree);
    assert_eq!(sh(fixture.worktree().root(), script), "v1\n2\nv1");
}

#[test]
fn what_lies_above_the_checkout_is_mirrored() {
    let fixture = project();
    fixture.sh(
        "cd ..; mkdir .cargo sibling; touch .cargo/config.toml rust-toolchain.toml sibling/lib.rs",
    );
    let worktree = fixture.worktree();
    assert_eq!(sh(worktree.root(), "ls ../.cargo/ ../rust-toolchain.toml | wc -l").trim(), "4");
    assert!(!worktree.root().join("../sibling").exists());
    worktree.link_neighbours(1).unwrap();
    assert!(worktree.root().join("../sibling/lib.rs").exists());
    assert!(!worktree.root().join("../../cache").exists());
    drop(worktree);
    assert!(!fixture.worktree().root().join("../sibling").exists());
    assert!(fixture.root.join("../sibling/lib.rs").exists());
}

#[test]
fn a_second_run_waits_for_the_first() {
    let fixture = project();
    let first = fixture.worktree();
    let repository = fixture.repository();
    Worktree::open(&repository, "base", &|| panic!("it has its own lock")).unwrap();
    let (waiting, waits) = mpsc::channel();
    let second = std::thread::spawn(move || {
        Worktree::open(&repository, "head", &|| waiting.send(()).unwrap()).map(drop)
    });
    waits.recv().unwrap();
    assert!(!second.is_finished());
    drop(first);
    second.join().unwrap().unwrap();
    assert_eq!(waits.iter().count(), 0);
}

#[test]
fn the_next_run_recovers_from_a_killed_run_or_a_corrupt_cache() {
    let fixture = project();
    fixture.sh("echo uncommitted > src/new.py");
    let root = fixture.worktree().root().to_owned();
    let before = contents(&root);
    let damages = [
        ":",
        "find . -type f -exec sh -c 'chmod u+w \"$0\"; : > \"$0\"' {} ';'",
        "find . -type f -exec sh -c 'chmod u+w \"$0\"; echo junk > \"$0\"' {} ';'",
        "for name in checkouts*/*/*; do rm -rf $name; touch $name; done",
        "for name in checkouts*/*/worktrees/head/*; do rm -rf $name; touch $name; done",
        "rm -rf ./*",
    ];
    for damage in damages {
        fixture.worktree().write("src/a.py", b"src/A.py\n").unwrap();
        sh(fixture.cache.root(), damage);
        assert_eq!(fixture.changed(), ["src/new.py"], "{damage}");
        fixture.worktree();
        assert_eq!(contents(&root), before, "{damage}");
    }
}

#[test]
fn a_script_stays_executable_where_git_ignores_modes() {
    let fixture =
        Fixture::branched("git config core.fileMode false; echo 'echo ran' > a; chmod +x a");
    assert_eq!(sh(fixture.worktree().root(), "./a"), "ran");
}

#[test]
fn a_commit_is_checked_out_under_its_own_attributes() {
    let fixture = Fixture::branched(
        "echo 'a eol=crlf' > .gitattributes; commit 'End lines in CRLF'; git switch -q main",
    );
    let read = |rev| {
        let worktree = fixture.try_worktree(Some(rev), &[]).unwrap();
        std::fs::read_to_string(worktree.root().join("a")).unwrap()
    };
    // Before 2.41, git reads only those of the checkout.
    let can_choose = !fixture.sh("git --attr-source=HEAD version || true").is_empty();
    assert_eq!([read("main"), read("change")], ["a\n", if can_choose { "a\r\n" } else { "a\n" }]);
}
