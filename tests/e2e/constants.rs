//! Code that the compiler runs, where a switch cannot simply be put.

use std::fs;

use crate::support::Project;

/// A build script that runs again, and leaves a line in `$OUTSIDE/builds`, for each text of `src`.
const COUNTER: &str = r#"fn main() {
    use std::io::Write;
    println!("cargo::rerun-if-changed=src");
    let path = std::env::var("OUTSIDE").unwrap() + "/builds";
    let mut log = std::fs::File::options().create(true).append(true).open(path).unwrap();
    let instrumented = std::fs::read_to_string("src/lib.rs").unwrap().contains("UNNOTICED_MARK");
    writeln!(log, "{}", if instrumented { "instrumented" } else { "plain" }).unwrap();
}"#;

fn counted(files: &[(&str, &str)]) -> Project {
    let project = Project::rust();
    project.commit(&[("build.rs", COUNTER)]).commit(files);
    project
}

fn plain_builds(project: &Project) -> usize {
    fs::read_to_string(project.outside().join("builds")).unwrap().matches("plain").count()
}

#[test]
fn the_compiler_judges_constants_that_fail_or_stay_the_same() {
    let project = counted(&[("src/lib.rs", "const NONE: u8 = 0;\n")]);
    let source = "const NONE: u8 = 0;
        pub const SAME: u8 = 5 - NONE;
        pub const FAILS: Option<u8> = Some(5 * NONE);
        pub const INVALID: std::num::NonZeroU8 = unsafe { std::mem::transmute(!NONE) };
        #[test] fn passes() {}";
    let run = project.change(&[("src/lib.rs", source)]).run(&[]).expect(0);
    assert_eq!(run.mutant("-", "+")["outcome"], "skipped");
    assert_eq!(run.mutant("-", "+")["skip"]["filter"], "equivalent");
    assert_eq!(run.mutant("*", "/")["outcome"], "unviable");
    assert_eq!(run.mutant("!", "")["outcome"], "unviable");
    assert_eq!(plain_builds(&project), 0);
}

#[test]
fn a_constant_that_differs_under_one_cfg_is_edited_for_real() {
    let base = "const EXTRA: u8 = cfg!(test) as u8;\n";
    let source = format!(
        "{base}pub const SIZE: u8 = 5 - EXTRA;\n#[test] fn size() {{ assert_eq!(SIZE, 4) }}"
    );
    let project = Project::rust();
    project.commit(&[("src/lib.rs", base)]).change(&[("src/lib.rs", &source)]);
    assert_eq!(project.run(&[]).mutant("-", "+")["outcome"], "killed");
}

#[test]
fn edits_that_give_a_constant_one_value_share_a_build() {
    let base = "const ONE: u8 = 1;\n";
    let builds = |value: &str| {
        let source = format!("{base}pub const SIZE: u8 = {value};\n#[test] fn passes() {{}}");
        let project = counted(&[("src/lib.rs", base)]);
        let run = project.change(&[("src/lib.rs", &source)]).run(&[]).expect(1);
        (run.json()["mutants"].as_array().unwrap().len(), plain_builds(&project))
    };
    assert_eq!(builds("4 + ONE + ONE"), (2, 1));
    assert_eq!(builds("4 + ONE + 2"), (2, 2));
}

#[test]
fn a_literal_that_only_running_code_reads_needs_no_real_edit() {
    let source = "const MAX: usize = 64;
        const SPARE: usize = 9;
        pub fn fits(n: usize) -> bool { n <= MAX }
        pub fn room() -> Vec<u8> { vec![0; MAX + SPARE] }
        #[test] fn edge() { assert!(fits(64) && !fits(65)) }
        mod tests {
            use super::*;
            #[test] fn size() { assert_eq!(room().len(), MAX + SPARE) }
        }";
    let project = counted(&[]);
    let run = project.change(&[("src/lib.rs", source)]).run(&[]);
    assert_eq!(run.mutant("64", "63")["outcome"], "killed");
    assert_eq!(run.mutant("9", "8")["outcome"], "survived");
    assert_eq!(run.mutant("<=", "<")["outcome"], "killed");
    assert_eq!(plain_builds(&project), 0);
}

#[test]
fn an_operator_that_its_operands_lack_is_unviable_with_no_real_edit() {
    let source = "use std::time::Duration;
        pub fn wait(tries: u32, each: Duration) -> Duration { tries * each }
        pub fn next(tries: u32) -> u32 { tries + 1 }
        #[test] fn passes() {}";
    let project = counted(&[]);
    let run = project.change(&[("src/lib.rs", source)]).run(&[]);
    assert_eq!(run.mutant("*", "/")["outcome"], "unviable");
    assert_eq!(plain_builds(&project), 0);
}

#[test]
fn an_edit_that_leaves_a_const_fn_a_value_to_drop_is_unviable() {
    let source = "pub struct Guard(String);
        impl Guard {
            pub const fn disarm(self) { debug_assert!(armed(1)); std::mem::forget(self) }
        }
        pub const fn armed(n: u8) -> bool { n > 0 }
        pub const fn keep<T>(it: T) -> Option<T> { Some(it) }
        #[test] fn passes() { Guard(String::new()).disarm(); assert!(keep(1).is_some()) }";
    let run = Project::rust().change(&[("src/lib.rs", source)]).run(&[]);
    let body = "{ debug_assert!(armed(1)); std::mem::forget(self) }";
    assert_eq!(run.mutant(body, "{}")["outcome"], "unviable");
    assert_eq!(run.mutant("{ Some(it) }", "{ None }")["outcome"], "unviable");
}

#[test]
fn a_const_fn_of_values_that_are_copied_needs_no_real_edit() {
    let source = "#[derive(Clone, Copy)] pub struct Age(u8);
        impl Age {
            pub const fn years(self) -> u8 { self.0 }
            pub const fn add(self, more: u8, by: &u8) -> u8 { Self::years(self) + more + *by }
        }
        #[test] fn adds() { assert_eq!(Age(4).add(2, &1), 7) }";
    let project = counted(&[]);
    project.change(&[("src/lib.rs", source)]).run(&[]).expect(0);
    assert_eq!(plain_builds(&project), 0);
}

const CALLERS: &str = "pub const fn enters(age: u8) -> bool { crate::adult(age) }
    pub const fn votes(age: u8) -> bool { enters(age) }\n";
const ADULT: &str = "pub mod callers;
    pub const fn adult(age: u8) -> bool { age >= 18 }
    #[test] fn edge() { assert!(callers::votes(18) && !callers::votes(17)) }";

#[test]
fn a_const_fn_that_only_const_fns_call_needs_no_real_edit() {
    let project = counted(&[("src/callers.rs", CALLERS)]);
    let run = project.change(&[("src/lib.rs", ADULT)]).run(&[]).expect(0);
    assert_eq!(run.mutant(">=", ">")["outcome"], "killed");
    assert_eq!(plain_builds(&project), 0);
}

#[test]
fn a_const_fn_that_a_constant_reaches_through_others_is_edited_for_real() {
    let project = Project::rust();
    let callers = format!("{CALLERS}const _: () = assert!(votes(18));");
    project.commit(&[("src/callers.rs", &callers)]).change(&[("src/lib.rs", ADULT)]);
    let run = project.run(&[]).expect(0);
    assert_eq!(run.mutant(">=", ">")["outcome"], "unviable");
    assert_eq!(run.json()["notices"], serde_json::json!([]));
}
