use std::collections::BTreeMap;
use std::time::Duration;

use globset::GlobSet;
use serde::{Deserialize, Serialize};
use unnoticed_model::{Mutant, Options, Shard};
use unnoticed_runner::TestSettings;

/// What holds for every run in a repository.
pub struct Settings {
    pub exclude: GlobSet,
    pub options: Options,
    /// Overrides of the operators' own tiers, by id.
    pub operators: BTreeMap<String, Level>,
    pub tests: TestSettings,
    pub jobs: usize,
    /// Make every edit for real.
    pub plain: bool,
    pub budget: Option<Duration>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Level {
    Blocking,
    Advisory,
    Off,
}

/// What one run is to judge. The default is the changed lines and nothing more.
#[derive(Clone, Default)]
pub struct Request {
    /// Whole files in place of changed lines: those at or below these paths, "" being all.
    pub all: Option<Vec<String>>,
    /// Only the mutants of today's code that have the ids of these earlier ones, changed or not.
    pub only: Option<Vec<Mutant>>,
    /// A reviewer's mutants of files at head, judged as well.
    pub named: Vec<Mutant>,
    pub shard: Option<Shard>,
    pub examine: Examine,
    pub lost_kills: bool,
}

impl Request {
    pub fn whole_repository() -> Self {
        Self { all: Some(vec![String::new()]), ..Self::default() }
    }
}

/// Which tests are judged themselves.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Examine {
    #[default]
    None,
    /// Those that the change adds or edits, each until it kills a mutant.
    ChangedUntilKill,
    /// The same, each against every mutant that it reaches.
    Changed,
    All,
}
