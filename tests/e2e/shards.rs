//! `--shard` and `combine`.

use serde_json::Value;

use crate::clients::{AGE, STRONG, WEAK, sh, weakly_tested};
use crate::support::Project;

const THREE_SHARDS: &str = r#"
    for k in 1 2 3; do unnoticed run --shard $k/3 -o json="$OUTSIDE/$k.json" || test $? = 1; done"#;

/// What does not depend on which test happened to come first.
fn essence(report: &Value) -> Vec<Value> {
    let mutants = report["mutants"].as_array().unwrap().iter();
    let mutants = mutants.flat_map(|it| [&it["id"], &it["outcome"], &it["killed_on_base_by"]]);
    let findings = report["findings"].as_array().unwrap().iter();
    let findings = findings.flat_map(|it| [&it["id"], &it["mutants"], &it["cause"]]);
    let rest = ["verdict", "weak_tests", "waivers", "notices", "passed_over", "decided", "shard"];
    mutants.chain(findings).chain(rest.map(|key| &report[key])).cloned().collect()
}

#[test]
fn three_shards_combine_to_one_run_that_the_gate_accepts() {
    let price = "def price(n):\n    if n > 10:\n        return n * 9\n    return n * 10 + 1\n\n\
                 def tip(n):\n    return n + 1  # pragma: no mutate\n";
    let tests = "from shop.price import price\n\ndef test_one():\n    assert price(1) == 11\n\n\
                 def test_mute():\n    price(20)\n";
    let project = Project::python();
    project
        .commit(&[AGE, WEAK, STRONG])
        .shell("git switch -qc change; git rm -q tests/test_edge.py");
    project.commit(&[("src/shop/price.py", price), ("tests/test_price.py", tests)]);
    let whole = project.run(&[]).expect(1).json();
    for part in ["lost-kill", "asserts-nothing", "suppression"] {
        assert!(whole.to_string().contains(part), "no {part} in {whole}");
    }
    sh(&project, THREE_SHARDS).expect(0);
    let combine = "unnoticed combine ../outside/?.json --format json -o json=../outside/all.json";
    assert_eq!(essence(&sh(&project, combine).expect(1).json()), essence(&whole));
    project.unnoticed(&["gate", "--verdict", "../outside/all.json"]).expect(1);
}

#[test]
fn shards_that_are_not_one_run_are_refused() {
    let project = weakly_tested();
    sh(&project, THREE_SHARDS).expect(0);
    let refusal = |script: &str| {
        let prelude = "edit() { sed -E \"$1\" ../outside/3.json > ../outside/odd.json; }";
        sh(&project, &format!("{prelude}; {script}")).expect(2).stderr
    };
    let with_odd = "unnoticed combine ../outside/{1,2,odd}.json";
    let field = |name| format!(r#"edit 's/"{name}": ?"/&x/'; {with_odd}"#);
    for (script, cause) in [
        ("unnoticed combine ../outside/{1,3}.json".to_owned(), "shard 2/3 is missing"),
        ("unnoticed combine ../outside/{1,2,2,3}.json".to_owned(), "both shard 2/3"),
        ("unnoticed combine ../outside/?.json --head main".to_owned(), "the same --head"),
        ("unnoticed combine ../outside/?.json -F serde".to_owned(), "the same settings"),
        ("unnoticed combine pyproject.toml".to_owned(), "cannot use pyproject.toml"),
        (format!(r#"edit 's/"count": ?3/"count": 4/'; {with_odd}"#), "the same N"),
        (field("base"), "has the base x"),
        (field("head"), "has the head x"),
        (field("policy"), "has the policy x"),
        (field("tool"), "has the tool version x"),
        (
            format!(
                "unnoticed run --shard 3/3 --changed-lines-only -o json=../outside/odd.json || true; {with_odd}"
            ),
            "covers other code",
        ),
    ] {
        let said = refusal(&script);
        assert!(said.contains(cause), "{script}: {said}");
    }
}

#[test]
fn a_shard_that_could_not_judge_is_not_outvoted() {
    let project = weakly_tested();
    project.commit(&[STRONG]);
    let script = "unnoticed run --shard 1/2 --budget 0 -o json=../outside/1.json >&2 || test $? = 3
        unnoticed run --shard 2/2 --budget 0 -o json=../outside/2.json >&2 || test $? = 3
        unnoticed combine ../outside/?.json";
    let said = sh(&project, script).expect(3).stdout;
    assert_eq!(said.matches("the budget ran out").count(), 1, "{said}");
}
