//! What people expect of any command-line tool.

use crate::clients::{copy_environment, sh, weakly_tested};
use crate::support::{Outcome, PROGRAM, Project};

#[test]
fn no_color_wins_over_a_request_for_colour() {
    let project = weakly_tested();
    let is_coloured = |variables| {
        sh(&project, &format!("env {variables} unnoticed run")).expect(1).stdout.contains('\x1b')
    };
    let settings = ["NO_COLOR= CLICOLOR_FORCE=1", "NO_COLOR=1 CLICOLOR_FORCE=1", "NO_COLOR="];
    assert_eq!(settings.map(is_coloured), [true, false, false]);
}

#[test]
fn a_closed_pipe_is_no_error_and_changes_no_verdict() {
    let project = weakly_tested();
    for (command, status) in [("list", 0), ("completions bash", 0), ("--help", 0), ("run", 1)] {
        let (_, writer) = std::io::pipe().unwrap();
        let said = Outcome::of(project.command(PROGRAM).args(command.split(' ')).stdout(writer));
        let said = said.expect(status).stderr;
        assert!(
            said.lines().all(|line| line.starts_with("unnoticed: ") && line.contains(" at ")),
            "{said}"
        );
    }
}

#[test]
fn a_subfolder_and_a_linked_worktree_give_the_same_findings() {
    let project = weakly_tested();
    let found = |way: &str| {
        let run = sh(&project, &format!("{way}; unnoticed run --format json")).expect(1);
        let mutant = run.mutant(">=", ">");
        ["id", "file", "outcome"].map(|key| mutant[key].clone())
    };
    let usual = found("true");
    assert_eq!(found("cd src/shop"), usual);
    project.shell("git worktree add -qd ../linked");
    copy_environment(&project, "../linked");
    assert_eq!(found("cd ../linked"), usual);
}

#[test]
fn the_skip_markers_of_other_tools_are_honoured() {
    let python = "def adult(age):\n    return age >= 18  # pragma: no mutate\n";
    let rust = "#[cfg_attr(test, mutants::skip)]\npub fn adult(age: u8) -> bool { age >= 18 }\n";
    for (project, file) in
        [(Project::python(), ("src/shop/age.py", python)), (Project::rust(), ("src/lib.rs", rust))]
    {
        let listed = project.change(&[file]).unnoticed(&["list", "--format", "json"]).expect(0);
        assert_eq!(listed.mutant(">=", ">")["skip"]["filter"], "suppressed");
    }
}

#[test]
fn bash_completes_a_command() {
    let script = r#"source <(unnoticed completions bash); COMP_WORDS=(unnoticed comb); COMP_CWORD=1
        _unnoticed unnoticed comb unnoticed; echo "${COMPREPLY[@]}""#;
    assert_eq!(sh(&Project::rust(), script).expect(0).stdout, "combine\n");
}
