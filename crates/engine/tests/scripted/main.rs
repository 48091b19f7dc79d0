//! The engine on tiny repositories in a toy language, whose tests are data and run in this process.

mod checkout;
mod language;
mod outcomes;
mod reports;
mod reruns;
mod suite;

use libtest_mimic::{Arguments, Trial};

macro_rules! scenarios {
    ($($name:ident),* $(,)?) => {
        pub const SCENARIOS: &[(&str, fn())] = &[$((stringify!($name), $name)),*];
    };
}
use scenarios;

fn main() {
    unnoticed_process::serve_if_warden();
    let scenarios = [outcomes::SCENARIOS, reports::SCENARIOS, reruns::SCENARIOS].concat();
    let trial = |(name, scenario): (&str, fn())| {
        Trial::test(name, move || {
            scenario();
            Ok(())
        })
    };
    libtest_mimic::run(&Arguments::from_args(), scenarios.into_iter().map(trial).collect()).exit();
}
