use unnoticed_git::Cache;

use crate::{Fixture, refusal, sh};

const FILES: &str = "find . -name .git -prune -o -type f -print | cut -c3- | sort";

fn project() -> Fixture {
    Fixture::new(
        r"printf '%s\n' _version.py '*.so' '*.egg-info' target data __pycache__ .coverage '*.bin' >> .git/info/exclude
          add pkg/a.py; mkdir -p env/lib target/debug data pkg.egg-info new gone/__pycache__
          echo '*' > env/.gitignore
          touch pkg/_version.py pkg.egg-info/PKG-INFO env/pyvenv.cfg env/lib/six.so .coverage
          touch target/debug/lib.so new/b.py new/_version.py gone/__pycache__/c.pyc
          (cd data; seq 1001 | xargs touch)
          for big in big.bin pkg/fast.so; do dd if=/dev/null of=$big bs=1024 seek=33000; done",
    )
}

#[test]
fn what_tests_may_need_is_carried_and_the_rest_is_named() {
    let fixture = project();
    let worktree = fixture.worktree();
    let expected =
        "new/_version.py new/b.py pkg.egg-info/PKG-INFO pkg/_version.py pkg/a.py pkg/fast.so";
    assert_eq!(sh(worktree.root(), FILES).replace('\n', " "), expected);
    assert_eq!(worktree.left_behind(), ["big.bin", "data", "env", "target"]);
    assert!(!worktree.root().join("gone").exists());
}

#[test]
fn globs_carry_more() {
    let fixture = project();
    let worktree =
        fixture.try_worktree(None, &["data/", "target/debug/*.so", "**/six.so"]).unwrap();
    let has = |path| worktree.root().join(path).exists();
    assert_eq!(["data/1001", "target/debug/lib.so", "env"].map(has), [true, true, false]);
    drop(worktree);
    assert!(refusal(fixture.try_worktree(None, &["a["])).contains("`carry`"));
}

#[test]
fn carried_files_and_their_fingerprint_stay_current() {
    let fixture =
        Fixture::new(r"printf '*.lock\n.coverage\n' > .gitignore; add a; echo 1 > Cargo.lock");
    let fingerprint = || fixture.repository().carried_fingerprint(&[]).unwrap();
    let first = fixture.worktree().carried_fingerprint();
    fixture.sh("touch .coverage");
    assert_eq!(fingerprint(), first);
    fixture.sh("echo 2 > Cargo.lock");
    assert_ne!(fingerprint(), first);
    assert_eq!(sh(fixture.worktree().root(), "cat Cargo.lock"), "2");
    fixture.sh("rm Cargo.lock");
    assert_eq!(sh(fixture.worktree().root(), FILES), ".gitignore\na");
}

#[test]
fn a_cache_inside_the_checkout_is_neither_changed_nor_carried() {
    let mut fixture = Fixture::branched("");
    fixture.cache = Cache::at(&fixture.root.join("ci/cache")).unwrap();
    fixture.worktree();
    assert_eq!(fixture.sh("git status --short"), "");
    let fingerprint = fixture.repository().carried_fingerprint(&[]).unwrap();
    fixture.sh("touch ci/cache/other");
    assert_eq!(fixture.changed(), ["c"]);
    assert_eq!(fixture.repository().carried_fingerprint(&[]).unwrap(), fingerprint);
    assert_eq!(sh(fixture.try_worktree(None, &["**"]).unwrap().root(), FILES), "a\nb\nc");
}

#[test]
fn an_edit_in_a_nested_repository_changes_the_fingerprint() {
    for script in ["", "git add lib"] {
        let fixture = Fixture::branched(&format!("git init -q lib; (cd lib; add data); {script}"));
        let fingerprint = || fixture.repository().carried_fingerprint(&[]).unwrap();
        let first = fingerprint();
        fixture.sh("echo edited > lib/data");
        assert_ne!(fingerprint(), first, "{script}");
    }
}
