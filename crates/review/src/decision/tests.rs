use std::env;
use std::process::Command;

use unnoticed_git::{Cache, Repository};

use super::*;

const FILE: &str = "version = 1\nfinding = \"a41f09c2\"\ndecision = \"reject\"\n\
                    evidence = \"\"\"\nboth give 0,\ncafé or not\"\"\"\nfile = \"a.py\"\n\
                    message = \"m\"\nmutants = [\"a41f09c2\"]\n";

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let clean = Decision::parse("d", FILE.as_bytes()).unwrap();
    assert_eq!(clean.evidence, "both give 0,\ncafé or not");
    let windows = format!("\u{feff}{}", FILE.replace('\n', "\r\n").replace("reject", "Reject"));
    let utf16: Vec<_> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(Decision::parse("d", windows.as_bytes()).unwrap(), clean);
    assert_eq!(Decision::parse("d", &utf16).unwrap(), clean);
    let folder = tempfile::tempdir().unwrap();
    let path = clean.save(folder.path()).unwrap();
    assert_eq!(path, folder.path().join("a41f09c2.toml"));
    let saved = fs::read(path).unwrap();
    assert_eq!(Decision::parse("d", &saved).unwrap(), clean);
}

#[test]
fn a_file_written_by_hand_is_held_to_the_same_rules() {
    for (from, to, cause) in [
        ("version = 1", "version = 2\nnovelty = 1", "it has version 2"),
        ("both give 0,\ncafé or not", " ", "needs evidence"),
        ("reject", "leave", "needs a follow-up"),
        ("reject", "waive", "not one of fix"),
        ("evidence", "evidense", "unknown field `evidense`"),
    ] {
        let error = Decision::parse("d.toml", FILE.replace(from, to).as_bytes()).unwrap_err().0;
        assert!(error.contains("d.toml") && error.contains(cause), "{error}");
    }
}

#[test]
fn each_choice_asks_for_what_backs_it() {
    let finding = Finding { file: "a.py".into(), message: "m".into(), ..Finding::default() };
    let decide = |choice: &str, evidence, follow_up| {
        Decision::new(&finding, BTreeSet::new(), choice.parse()?, evidence, follow_up)
    };
    assert!(decide("fix", "", None).is_ok());
    assert!(decide("ask", " ", Some("#7")).unwrap_err().0.contains("needs the question"));
    assert!(decide("leave", "why", Some(" ")).unwrap_err().0.contains("needs a follow-up"));
    let left = decide(" Leave ", " why\n", Some(" #7 ")).unwrap();
    assert_eq!((&*left.evidence, left.follow_up.as_deref()), ("why", Some("#7")));
    assert_eq!((&*left.file, &*left.message), ("a.py", "m"));
}

#[test]
fn a_broken_file_is_refused_with_the_cause_and_a_remedy() {
    let blank = FILE.replace("reject\"", "leave\"\nfollow-up = ' '");
    for (text, cause) in [(&*blank, "needs a follow-up"), ("", "missing field `version`")] {
        let error = Decision::parse("d", text.as_bytes()).unwrap_err().0;
        let (before, remedy) = error.rsplit_once('\n').unwrap();
        assert!(before.contains(cause) && !before.ends_with('\n'), "{error}");
        assert!(remedy.starts_with("correct it, or delete it"), "{error}");
    }
}

#[test]
fn a_decision_on_one_mutant_overrules_that_on_its_finding() {
    let id = Id("b".into());
    let mut decisions = Decisions::default();
    for (finding, choice) in [("b", Choice::Fix), ("a", Choice::Reject)] {
        let finding =
            Finding { id: Id(finding.into()), mutants: vec![id.clone()], ..Finding::default() };
        let decision = Decision::new(&finding, BTreeSet::new(), choice, "why", None);
        decisions.add(decision.unwrap(), Origin::Author);
    }
    assert_eq!(decisions.latest(&id).unwrap().decision, Choice::Fix);
}

#[test]
fn a_decision_belongs_to_whoever_last_wrote_its_file() {
    let top = tempfile::tempdir().unwrap();
    let top = top.path();
    let write = |path: &str, id| {
        stored::write(&top.join(path), &FILE.replace("a41f09c2", id)).unwrap();
    };
    write("code/.unnoticed/kept.toml", "kept");
    write("code/.unnoticed/edited.toml", "before");
    for stray in ["code/.unnoticed/a.md", "code/.unnoticed/a/b.toml", "code/a.toml", "ci/a"] {
        write(stray, "stray");
    }
    let script = "git init -q; git add -A; git -c user.name=T -c user.email=t@t commit -qm a";
    let mut shell = Command::new("sh");
    shell.args(["-ec", script]).current_dir(top.join("code")).env_clear();
    assert!(shell.env("PATH", env::var_os("PATH").unwrap()).status().unwrap().success());
    write("code/.unnoticed/edited.toml", "edited");
    write("code/.unnoticed/new.toml", "new");
    write("ci/approved.TOML", "approved");

    let cache = Cache::at(top.join("cache").to_str().unwrap().into()).unwrap();
    let repository = Repository::discover(top.join("code").to_str().unwrap().into(), &cache);
    let change = repository.unwrap().change(Some("HEAD"), None).unwrap();
    let load = |folder| Decisions::load(&change, Some(&top.join(folder)));
    let decisions = load("ci").unwrap();
    let origins = ["kept", "edited", "new", "approved"]
        .map(|id| decisions.on(&Id(id.into()), None).unwrap().1);
    assert_eq!(origins, [Origin::Base, Origin::Author, Origin::Author, Origin::Runner]);
    assert_eq!(decisions.iter().count(), 4);
    assert_eq!(load("missing").unwrap().iter().count(), 3);
    assert!(load("ci/a").unwrap_err().to_string().ends_with("name a folder"));
}
