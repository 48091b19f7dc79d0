use crate::support::{Outcome, PROGRAM, Project};

const AGE: (&str, &str) = ("src/shop/age.py", "def adult(age):\n    return age >= 18\n");
const WEAK: (&str, &str) = (
    "tests/test_age.py",
    "from shop.age import adult\n\ndef test_thirty():\n    assert adult(30)\n",
);

#[test]
fn the_demo_finds_its_gaps() {
    let shown = Project::rust().unnoticed(&["demo"]).expect(0).stdout;
    assert!(shown.contains("add a case with `token.len() == MAX_TOKEN`"), "{shown}");
}

#[test]
fn a_listed_mutant_is_run_and_shown_under_the_same_id() {
    let project = Project::python();
    project.change(&[AGE, WEAK]);
    let listed = project.unnoticed(&["list", "--format", "json"]).expect(0).mutant(">=", ">");
    let judged = project.run(&[]).expect(1).mutant(">=", ">");
    assert_eq!((&judged["id"], &judged["outcome"]), (&listed["id"], &"survived".into()));
    let shown = project.unnoticed(&["show", listed["id"].as_str().unwrap()]).expect(0).stdout;
    assert!(shown.contains("`age == 18` never held (age was 30)"), "{shown}");
    project.unnoticed(&["clean"]).expect(0);
    assert!(project.shell("find ../cache -name age.py").is_empty());
}

#[test]
fn an_id_from_a_run_on_whole_files_outlives_a_narrower_run() {
    let project = Project::python();
    project.commit(&[AGE, WEAK]);
    let survivor = project.run(&["--all"]).expect(1).mutant(">=", ">");
    let id = survivor["id"].as_str().unwrap();
    assert_eq!(project.run(&[]).expect(0).json()["closed"], serde_json::json!([]));
    assert!(project.unnoticed(&["show", id]).expect(0).stdout.contains("age > 18"));
    project.unnoticed(&["sort", id, "reject", "--evidence", "nobody is exactly 18"]).expect(0);
    assert_eq!(project.run(&["--all"]).json()["decided"][0]["finding"]["id"], id);
}

#[test]
fn git_settings_from_the_environment_are_honoured() {
    let project = Project::python();
    project.write(&[AGE, ("../ignored", "age.py\n")]);
    let lists_age = |count| {
        let mut list = project.command(PROGRAM);
        list.args(["list", "--base", "main"]).env("GIT_CONFIG_COUNT", count);
        list.env("GIT_CONFIG_KEY_0", "core.excludesFile").env("GIT_CONFIG_VALUE_0", "../ignored");
        Outcome::of(&mut list).expect(0).stdout.contains("age.py")
    };
    assert_eq!([lists_age("0"), lists_age("1")], [true, false]);
}
