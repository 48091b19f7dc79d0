//! Runs a project's tests: adapters for cargo, pytest and a plain command.
//!
//! An adapter reports what happened and never decides what that means for a mutant.

mod cargo;
mod chosen;
mod command;
mod layout;
mod placement;
mod pytest;
mod settings;
mod suite;
mod trace;
mod trial;
mod workers;

pub use cargo::{Cargo, serve_if_shim};
pub use chosen::{Choice, Chosen};
pub use layout::{Layout, Role};
pub use placement::{Fate, Instrumented, Subject};
pub use pytest::Pytest;
pub use settings::{PythonSettings, RustSettings, TestSettings};
pub use suite::{Adapter, Baseline, Bench, FileEdit, Plain, PlainRun, Red, Scout, Suite, Test};
pub use trace::Trace;
pub use trial::{Allowance, Status, TOO_MANY_STEPS, TestRun, Trial, TrialResult};
pub use workers::{FULL_DISK, Workers};
