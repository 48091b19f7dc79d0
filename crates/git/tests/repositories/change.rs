use unnoticed_git::{EntryKind, Repository};

use crate::{Fixture, paths, refusal, sh};

#[test]
fn the_change_starts_at_the_merge_base() {
    let fixture = Fixture::branched("git switch -q main; add later; git switch -q change");
    let change = fixture.change(None).unwrap();
    assert_eq!(paths(&change), ["c"]);
    assert_eq!(change.base.id(), fixture.sh("git rev-parse main~"));
    assert_eq!(change.base_tip.id(), fixture.sh("git rev-parse main"));
    assert_eq!(change.head.commit().unwrap(), fixture.sh("git rev-parse HEAD"));
}

#[test]
fn uncommitted_work_counts_unless_a_head_is_named() {
    let fixture = Fixture::branched(
        "echo x >> a; rm b; echo s > staged; echo i > intended; git add staged; git add -N intended
         echo n > new; echo junk >> .git/info/exclude; touch junk",
    );
    let change = fixture.change(None).unwrap();
    assert_eq!(paths(&change), ["a", "b", "c", "intended", "new", "staged"]);
    assert_eq!((change.head.commit(), change.head.id()), (None, change.head.tree()));
    assert_eq!(paths(&fixture.repository().change(Some("main"), Some("HEAD")).unwrap()), ["c"]);
}

#[test]
fn environments_and_caches_are_no_change_even_if_nobody_ignored_them() {
    let fixture = Fixture::branched(
        "mkdir -p env/lib __pycache__; touch env/pyvenv.cfg env/lib/six.py __pycache__/a.pyc
         git init -q unborn; touch unborn/file",
    );
    assert_eq!(fixture.changed(), ["c"]);
}

#[test]
fn on_the_default_branch_the_change_is_what_is_not_pushed() {
    let fixture = Fixture::new("add a; add b");
    assert!(fixture.changed().is_empty());
    let fixture = fixture.cloned("");
    fixture.sh("add unpushed; touch uncommitted");
    assert_eq!(fixture.changed(), ["uncommitted", "unpushed"]);
}

#[test]
fn a_first_commit_and_an_unborn_branch_are_all_new() {
    let fixture = Fixture::new("echo a > a");
    assert_eq!(fixture.changed(), ["a"]);
    fixture.sh("commit First");
    assert_eq!(fixture.changed(), ["a"]);
    assert_eq!(fixture.change(None).unwrap().base.commit(), None);
    fixture.sh("touch b");
    assert_eq!(fixture.changed(), ["b"]);
}

#[test]
fn default_branches_with_other_names_are_found_or_asked_for() {
    let fixture = Fixture::branched("git branch -m main stable");
    assert!(refusal(fixture.change(None)).contains("--base"));
    fixture.sh("git config init.defaultBranch stable");
    assert_eq!(fixture.changed(), ["c"]);
    fixture.sh("git update-ref refs/remotes/upstream/master stable~");
    assert_eq!(fixture.changed(), ["b", "c"]);
}

#[test]
fn shallow_clones_are_refused_with_a_fetch_that_works() {
    for branch in ["main", "change"] {
        let fixture =
            Fixture::branched("git switch -q main").cloned(&format!("--depth 1 -b {branch}"));
        let message = refusal(fixture.change(None));
        fixture.sh(message.split('`').find(|part| part.starts_with("git fetch")).unwrap());
        assert_eq!(fixture.changed().len(), usize::from(branch == "change"));
    }
    let cut = Fixture::branched("git rev-parse HEAD main > .git/shallow");
    assert!(refusal(cut.change(Some("main"))).contains("--unshallow"));
}

#[test]
fn a_merge_base_that_missing_history_may_hide_is_refused() {
    let fixture = Fixture::branched(
        "git switch -q main; add d; add e; git switch -q change; git merge -q --no-edit main~
         git rev-parse HEAD > .git/cut; git switch -qc side main~2; add f; git merge -q --no-edit change",
    );
    assert_eq!(fixture.changed(), ["c", "f"]);
    fixture.sh("git rev-parse main~3 > .git/shallow");
    assert_eq!(fixture.changed(), ["c", "f"]);
    fixture.sh("cat .git/cut >> .git/shallow");
    assert!(refusal(fixture.change(None)).contains("--unshallow"));
}

#[test]
fn a_merge_in_conflict_does_not_bring_the_other_side_into_the_change() {
    let fixture = Fixture::branched(
        "git switch -q main; add theirs; echo other > c; commit Clash; git switch -q change
         git merge -q main || true",
    );
    assert_eq!(fixture.changed(), ["c"]);
}

#[test]
fn wrong_revisions_and_places_are_usage_errors() {
    let fixture = Fixture::branched("git switch -q --orphan lone; add z");
    for rev in ["nope", "--output=oops", "-h", "main\nmain", "", "@{upstream}", "main:a"] {
        assert!(refusal(fixture.change(Some(rev))).contains("not in this repository"), "{rev}");
    }
    assert!(refusal(fixture.change(Some("main"))).contains("shares no history"));
    assert!(refusal(Repository::discover(&fixture.top, &fixture.cache)).contains("git init"));
}

#[test]
fn renames_modes_and_changes_of_kind_are_told_apart() {
    let fixture = Fixture::new(
        "seq 50 > old; add tool; add file; add dir/inner; add linked/inner
         mv old 'né w'; echo 51 >> 'né w'; chmod +x tool; rm -r file dir linked
         mkdir file; echo 1 > file/inner; echo 2 > dir; ln -s file linked",
    );
    let change = fixture.change(None).unwrap();
    let kinds: Vec<_> = change
        .files
        .iter()
        .map(|file| (file.path(), file.new.as_ref().map(|it| it.kind)))
        .collect();
    let file = Some(EntryKind::File);
    let expected = [
        ("dir", file),
        ("dir/inner", None),
        ("file", None),
        ("file/inner", file),
        ("linked", Some(EntryKind::Link)),
        ("linked/inner", None),
        ("né w", file),
        ("tool", Some(EntryKind::Executable)),
    ];
    assert_eq!(kinds, expected);
    assert_eq!(change.files[6].old.as_ref().unwrap().path, "old");
}

#[test]
fn subfolders_and_linked_worktrees_are_discovered() {
    let fixture = Fixture::branched("add sub/d; git worktree add -q ../linked -b other");
    let linked = fixture.top.join("code/linked");
    sh(&linked, "touch e");
    let repository = Repository::discover(&linked.join("sub"), &fixture.cache).unwrap();
    let git = fixture.root.join(".git");
    assert_eq!(repository.root(), linked);
    assert_eq!(repository.git_dirs(), [git.join("worktrees/linked"), git.clone()]);
    assert_eq!(repository.hooks_dir().unwrap(), git.join("hooks"));
    assert_ne!(repository.cache_dir(), fixture.repository().cache_dir());
    assert_eq!(paths(&repository.change(Some("main"), None).unwrap()), ["c", "e", "sub/d"]);
}

#[test]
fn history_is_searched_and_read() {
    let fixture = Fixture::branched("touch d; commit 'Add d\n\nFor a reason.'; touch e");
    let (repository, change) = (fixture.repository(), fixture.change(None).unwrap());
    assert!(repository.contains("change", "main").unwrap());
    assert!(!repository.contains("main", "change").unwrap());
    assert!(!repository.contains("change", change.head.id()).unwrap());
    let messages = repository.messages(change.base.id(), change.head.id()).unwrap();
    assert_eq!(messages, "Add c\n\nAdd d\n\nFor a reason.");
}

#[test]
fn sha256_repositories_work() {
    let fixture = Fixture::new("rm -rf .git; git init -q -b main --object-format=sha256; add a");
    assert_eq!(fixture.changed(), ["a"]);
    assert_eq!(sh(fixture.worktree().root(), "git log --format=%s"), "Add a");
}

#[test]
fn a_folder_may_stand_where_a_file_is_in_conflict() {
    let fixture = Fixture::branched(
        "git switch -qc other main; echo other > c; commit Other; git switch -q change
         git merge -q other || true; rm c; mkdir c; echo 1 > c/z",
    );
    assert_eq!(fixture.changed(), ["c/z"]);
}

#[test]
fn a_commit_can_be_named_by_its_message() {
    assert_eq!(paths(&Fixture::branched("").change(Some(":/Add a")).unwrap()), ["b", "c"]);
}
