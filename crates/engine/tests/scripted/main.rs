//! The engine on tiny repositories in a toy language, whose tests are data and run in this process.

mod checkout;
mod language;
mod lost;
mod outcomes;
mod problems;
mod progress;
mod reports;
mod reruns;
mod suite;
mod work;

use libtest_mimic::{Arguments, Trial};

macro_rules! scenarios {
    ($($name:ident),* $(,)?) => {
        pub const SCENARIOS: &[(&str, fn())] = &[$((stringify!($name), $name)),*];
    };
}
use scenarios;

const SECRET: &str = "made-up-for-tests";

/// For a scenario that needs an environment or an interrupt flag to itself. False in the process
/// that has started it again and seen it pass.
fn has_own_process(scenario: &str) -> bool {
    if std::env::var_os("TOY_TOKEN").is_some() {
        return true;
    }
    let mut again = std::process::Command::new(std::env::current_exe().unwrap());
    again.args(["--exact", scenario]).env("TOY_TOKEN", SECRET).env("HOME", std::env::temp_dir());
    let said = String::from_utf8(again.output().unwrap().stdout).unwrap();
    assert!(said.contains("1 passed"), "{said}");
    false
}

fn main() {
    unnoticed_process::serve_if_warden();
    let scenarios = [
        outcomes::SCENARIOS,
        work::SCENARIOS,
        problems::SCENARIOS,
        reports::SCENARIOS,
        lost::SCENARIOS,
        reruns::SCENARIOS,
        progress::SCENARIOS,
    ]
    .concat();
    let trial = |(name, scenario): (&str, fn())| {
        Trial::test(name, move || {
            scenario();
            Ok(())
        })
    };
    libtest_mimic::run(&Arguments::from_args(), scenarios.into_iter().map(trial).collect()).exit();
}
