//! Compiles placed code with the real runtime, and compares it with the real edits.

use std::fs;
use std::process::{Command, Output};

use tempfile::TempDir;
use unnoticed_model::{MAX_MUTANTS, Mutant, Mutator, Options, Placed, Switch};
use unnoticed_rust::Rust;

const AWKWARD: &str = include_str!("samples/awkward.rs");
const RUNTIME: &str = include_str!("../../../crates/runner/runtimes/probes.rs");

#[test]
fn each_switch_acts_as_its_real_edit_and_each_probe_is_sound() {
    let (mutants, placed) = place(AWKWARD);
    let unswitched: Vec<_> =
        placed.beacons.iter().map(|it| &*mutants[it.0 as usize].original).collect();
    assert_eq!(unswitched, ["+", ".."], "a constant, and a type behind `impl Trait`");

    let bench = Bench::new();
    let edited = placed.switches.iter().map(|it| really_edited(&mutants[it.mutant as usize]));
    let real = bench.traces([AWKWARD.into()].into_iter().chain(edited).collect(), "2024");
    bench.build(&with_main(&placed.source), "2024");
    let (unmutated, recorded) = bench.run("1 0 0");
    assert_eq!(stdout(&unmutated), real[0]);

    for (switch, real_trace) in placed.switches.iter().zip(&real[1..]) {
        let Switch { mutant: number, mark, .. } = switch;
        let mutant = &mutants[*number as usize];
        let (output, log) = bench.run(&format!("0 0 0 {number}"));
        assert_eq!(&stdout(&output), real_trace, "{mutant:?}");
        assert_eq!(log.contains(&format!("x {number}")), recorded.contains(&format!("h {mark} 1")));
        let may_differ = ["d", "u"].iter().any(|it| recorded.contains(&format!("{it} {number}")));
        assert!(!switch.probed || may_differ || *real_trace == real[0], "{mutant:?}");
        assert!(switch.copy.start <= switch.edit.start && switch.edit.end <= switch.copy.end);
        assert!(
            str::from_utf8(&placed.source[switch.edit.clone()])
                .unwrap()
                .contains(mutant.stand_in())
        );
    }
}

#[test]
fn with_no_plan_other_editions_keep_their_drop_order_and_lines() {
    let bench = Bench::new();
    for edition in ["2015", "2021"] {
        let real = bench.traces(vec![AWKWARD.into()], edition);
        bench.build(&with_main(&place(AWKWARD).1.source), edition);
        assert_eq!(stdout(&bench.run("").0), real[0]);
    }
}

#[test]
fn the_runtime_reports_hits_values_results_and_runaways() {
    let source = "
        fn drain(mut n: i64) -> i64 { while n > 0 { n /= 2; } n }
        fn early(a: &str, n: &u8) -> (bool, bool) { (a < \"m\", n >= &18) }
        #[cfg(any())] const GONE: u8 = 1 + 2;
        const KEPT: u8 = 3 * 2;
        #[cfg_attr(any(), mutants::skip)]
        fn main() { drain(40); early(\"secret\", &7); }";
    let (mutants, placed) = place(source);
    let number =
        |original| mutants.iter().position(|it| &source[it.core()] == original).unwrap() as u32;
    let switch =
        |original| placed.switches.iter().find(|it| it.mutant == number(original)).unwrap();
    let bench = Bench::new();
    bench.build(&placed.source, "2021");

    let (_, log) = bench.run("1 0 0");
    let about = |letter: &str, number: u32| -> Vec<&str> {
        log.iter()
            .filter_map(|line| line.strip_prefix(&format!("{letter} {number}")))
            .filter(|it| !it.starts_with(char::is_numeric))
            .collect()
    };
    assert_eq!(about("h", switch(">").mark), [" 1", " 6"]);
    assert_eq!(about("v", number(">")), [" 40", " 20", " 10", " 5"]);
    assert_eq!((about("d", number(">")).len(), about("u", number(">")).len()), (1, 0));
    assert_eq!((about("u", number("<")).len(), about("v", number("<")).len()), (1, 0));
    assert_eq!((about("d", number(">=")).len(), about("v", number(">="))), (0, vec![" 7"]));

    let digest = |plan: &str| {
        let prefix = format!("r {} ", switch(">").result.unwrap());
        bench.run(plan).1.into_iter().find(|line| line.starts_with(&prefix)).unwrap()
    };
    assert_eq!(digest("1 0 0"), digest(&format!("0 0 0 {}", number("while n > 0 { n /= 2; } n"))));
    assert_ne!(digest("1 0 0"), digest(&format!("0 0 0 {}", number("n > 0"))));

    let (output, log) = bench.run(&format!("0 1000 1 {}", number(">")));
    assert_eq!(
        (output.status.code(), log),
        (Some(86), vec![format!("x {}", number(">")), "!".into()])
    );

    let read = fs::read_to_string(bench.0.path().join("main.d")).unwrap();
    let is_built = |original| {
        let (_, mark) = placed.beacons.iter().find(|it| it.0 == number(original)).unwrap();
        read.lines().any(|line| line.ends_with(&format!("UNNOTICED_MARK_{mark}")))
    };
    assert!(is_built("*") && !is_built("+"));
}

#[test]
fn the_runtime_has_room_for_every_mutant() {
    assert!(
        RUNTIME.replace('_', "").contains(&format!("const MUTANTS: usize = {MAX_MUTANTS} + 1;"))
    );
}

#[test]
fn a_const_fn_without_a_switch_stays_const_and_calls_nothing() {
    let source = b"const fn adult(age: u8) -> bool { if age >= 18 { true } else { false } }";
    let mutants = Rust.mutants("a.rs", source, &Options::default()).unwrap();
    let placed = Rust.place(source, &[], &(0..).zip(&mutants).collect::<Vec<_>>(), 5);
    let text = String::from_utf8(placed.source).unwrap();
    assert!(text.starts_with("const fn") && !text.contains("__unnoticed"), "{text}");
    assert_eq!(
        (placed.beacons.len(), placed.next_mark as usize),
        (mutants.len(), 5 + mutants.len())
    );
}

#[test]
fn a_constant_is_switched_only_where_a_variable_would_do() {
    let is_switched = |source: &str| {
        let (mutants, placed) = place(source);
        let number = mutants.iter().position(|it| it.original == "64").unwrap() as u32;
        placed.switches.iter().any(|it| it.mutant == number)
    };
    let plain = "const MAX: usize = 64; fn f(n: usize) -> bool { n < MAX }";
    assert!(is_switched(plain));
    assert!(!is_switched(&format!("pub {plain}")));
    for other_use in [
        "mod child;",
        "const TWICE: usize = MAX * 2;",
        "const fn g() -> usize { MAX }",
        "fn g(_: [u8; MAX]) {}",
        "fn g() { let _: Option<[u8; MAX + 1]> = None; }",
        "fn g() { drop([0; MAX]) }",
        "fn g(n: usize) { if let MAX = n {} }",
        "fn g(n: usize) { if let 0..=MAX = n {} }",
        "fn g(n: usize) -> bool { matches!(n, MAX) }",
        "fn g() -> &'static usize { &MAX }",
        "fn g() -> fn() -> usize { || MAX }",
        "fn g() -> String { format!(\"{MAX}\") }",
        "macro_rules! most { () => { MAX } }",
        "mod tests { use super::MAX; }",
    ] {
        assert!(!is_switched(&format!("{plain} {other_use}")), "{other_use}");
    }
}

#[test]
fn a_constant_whose_copy_might_never_end_gets_none() {
    let copies = |value: &str| {
        let source = format!("const N: u64 = {value};");
        let mutants = Rust.mutants("a.rs", source.as_bytes(), &Options::default()).unwrap();
        Rust.place(source.as_bytes(), &(0..).zip(&mutants).collect::<Vec<_>>(), &[], 0).evaluations
    };
    assert!(!copies("Some(A - size_of::<u8>()).unwrap()").is_empty());
    assert!(copies("{ let mut n = A; while n > B { n /= 2 } n }").is_empty());
    assert!(copies("count_to(A - B)").is_empty() && copies("(A - B).count_to()").is_empty());
}

fn place(source: &str) -> (Vec<Mutant>, Placed) {
    let mut mutants = Rust.mutants("a.rs", source.as_bytes(), &Options::default()).unwrap();
    mutants.retain(|it| it.skip.is_none());
    let all: Vec<_> = (0..).zip(&mutants).collect();
    // A constant whose value changes fails the build, and the runner then withholds its copy.
    let evaluations = Rust.place(source.as_bytes(), &all, &[], 0).evaluations;
    let (constants, others): (Vec<_>, Vec<_>) =
        all.into_iter().partition(|(number, _)| evaluations.iter().any(|it| it.mutant == *number));
    let placed = Rust.place(source.as_bytes(), &others, &constants, 0);
    (mutants, placed)
}

/// The sample reports a line number, so the lines that an edit takes out are put back.
fn really_edited(mutant: &Mutant) -> Vec<u8> {
    let replacement =
        mutant.replacement.clone() + &"\n".repeat(mutant.original.matches('\n').count());
    Mutant { replacement, ..mutant.clone() }.apply(AWKWARD.as_bytes())
}

fn with_main(source: &[u8]) -> Vec<u8> {
    [source, br#"fn main() { println!("{:?}", trace()); }"#].concat()
}

fn stdout(output: &Output) -> String {
    String::from_utf8_lossy(&output.stdout).trim_end().to_owned()
}

struct Bench(TempDir);

impl Bench {
    fn new() -> Self {
        let bench = Self(TempDir::new().unwrap());
        bench.compile(
            "__unnoticed.rs",
            RUNTIME.as_bytes(),
            &["--edition=2021", "--crate-type=rlib"],
        );
        bench
    }

    fn compile(&self, name: &str, source: &[u8], flags: &[&str]) {
        fs::write(self.0.path().join(name), source).unwrap();
        let mut rustc = Command::new("rustc");
        rustc
            .current_dir(&self.0)
            .env("UNNOTICED_RUN_DIR", self.0.path())
            .args([name, "--cap-lints=allow"]);
        let output = rustc.args(flags).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    }

    fn build(&self, source: &[u8], edition: &str) {
        let runtime = "--extern=__unnoticed=lib__unnoticed.rlib";
        self.compile("main.rs", source, &["--edition", edition, runtime, "--emit=link,dep-info"]);
    }

    /// What each version of the sample writes down. They share one build.
    fn traces(&self, versions: Vec<Vec<u8>>, edition: &str) -> Vec<String> {
        let (mut modules, mut calls) = (String::new(), String::new());
        for (index, version) in versions.iter().enumerate() {
            fs::write(self.0.path().join(format!("v{index}.rs")), version).unwrap();
            modules += &format!("mod v{index};");
            calls += &format!(r#"println!("{{:?}}", v{index}::trace());"#);
        }
        self.build(format!("{modules} fn main() {{ {calls} }}").as_bytes(), edition);
        let traces: Vec<_> = stdout(&self.run("").0).lines().map(String::from).collect();
        assert_eq!(traces.len(), versions.len());
        traces
    }

    fn run(&self, plan: &str) -> (Output, Vec<String>) {
        let log = self.0.path().join("slot-3.log");
        fs::write(&log, "").unwrap();
        fs::write(self.0.path().join("slot-3.plan"), plan).unwrap();
        let output = Command::new(self.0.path().join("main"))
            .env_clear()
            .env("UNNOTICED_SLOT", "3")
            .output()
            .unwrap();
        (output, fs::read_to_string(log).unwrap().lines().map(String::from).collect())
    }
}
