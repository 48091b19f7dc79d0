use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Block, Function, Id, Mutant, Phase};

/// What the engine found out about a change, before any of it is called a finding.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Judgement {
    /// The merge base.
    pub base: String,
    /// A commit, or a tree where the work tree differs from its commit.
    pub head: String,
    /// Whether the run left out a part of the change or its lost kills. No gate accepts it then.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub partial: bool,
    /// The paths that were mutated whole in place of the change, "" being all.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub whole_paths: Option<Vec<String>>,
    /// Ordered by file and position.
    pub mutants: Vec<Judged>,
    /// The tests that were judged against every mutant that they reach.
    pub tests: Vec<TestRecord>,
    pub passed_over: Vec<PassedOver>,
    /// What the change itself does to keep code from being mutated.
    pub waivers: Vec<Waiver>,
    pub notices: Vec<String>,
    /// Why the change could not be judged, each with its remedy.
    pub problems: Vec<String>,
    pub timings: Vec<Timing>,
    /// The files that have mutants.
    pub sources: BTreeMap<String, SourceView>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Judged {
    #[serde(flatten)]
    pub mutant: Mutant,
    pub outcome: Outcome,
    /// The test that failed or ran away.
    pub killed_by: Option<String>,
    /// How it died, why it is inconclusive or unviable, or what keeps it from being built.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
    /// For `not-built`: the features that would build it. Empty where it is for another platform.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub features: Vec<String>,
    /// For a lost kill: the test that killed it on the base.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub killed_on_base_by: Option<String>,
    /// For a survivor: what the tests were seen to do. Absent where nothing could be observed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub evidence: Option<Evidence>,
}

impl Judged {
    /// The detail of a mutant whose run ended before its turn. The run's problems say why.
    pub const NOT_RUN: &str = "not run";

    pub fn was_not_run(&self) -> bool {
        self.detail.as_deref() == Some(Self::NOT_RUN)
    }

    pub fn new(mutant: Mutant, outcome: Outcome) -> Self {
        Self {
            mutant,
            outcome,
            killed_by: None,
            detail: None,
            features: Vec::new(),
            killed_on_base_by: None,
            evidence: None,
        }
    }
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    Killed,
    Timeout,
    Survived,
    Unreached,
    Unviable,
    NotBuilt,
    Skipped,
    Inconclusive,
}

impl Outcome {
    pub fn noticed(self) -> bool {
        matches!(self, Self::Killed | Self::Timeout)
    }

    pub fn unnoticed(self) -> bool {
        matches!(self, Self::Survived | Self::Unreached)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Killed => "killed",
            Self::Timeout => "timeout",
            Self::Survived => "survived",
            Self::Unreached => "unreached",
            Self::Unviable => "unviable",
            Self::NotBuilt => "not-built",
            Self::Skipped => "skipped",
            Self::Inconclusive => "inconclusive",
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Evidence {
    /// How many tests run the code, and how often in all.
    pub test_count: usize,
    pub hits: u64,
    /// The nearest few of them: those in which a value changed, if there are any. For unreached
    /// code, the tests that come closest.
    pub tests: Vec<String>,
    /// Whether the code runs while its module is imported.
    pub at_import: bool,
    pub difference: Difference,
    /// Numbers and booleans that the witness's subject took. Never strings, which may be secrets.
    pub values: Vec<String>,
    /// Whether the enclosing function returned something else with the edit, where that is known.
    pub result_changed: Option<bool>,
    /// For unreached code.
    pub turn_away: Option<TurnAway>,
}

/// Whether the edit changed a value on the tests' inputs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Difference {
    Never,
    Seen,
    #[default]
    Unknown,
}

/// Where the tests that come closest to unreached code part from it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum TurnAway {
    /// The outermost block around the code that no test enters.
    NeverEnters(Block),
    /// Tests enter this block, the innermost around the code, and leave before they get there.
    LeavesEarly(Block),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct TestRecord {
    pub name: String,
    pub file: Option<String>,
    pub line: Option<u32>,
    /// Whether the change adds or edits it.
    pub changed: bool,
    /// False only if it plainly checks nothing.
    pub asserts: bool,
    pub reaches: Vec<Id>,
    pub kills: Vec<Id>,
    /// Those of `kills` that no other test has. Known only when every test was examined.
    pub alone_kills: Option<Vec<Id>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct PassedOver {
    pub file: String,
    pub reason: String,
}

/// An ignore comment, skip marker or generated-file header that the base does not have.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Waiver {
    pub kind: WaiverKind,
    pub file: String,
    pub line: u32,
    pub reason: String,
    pub function: Option<Function>,
    /// The mutants that it keeps from running.
    pub mutants: Vec<Id>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum WaiverKind {
    Suppression,
    GeneratedHeader,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Timing {
    pub phase: Phase,
    pub seconds: f64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SourceView {
    pub language: String,
    /// The file at head. Each byte that is not UTF-8 stands as `?`, so that offsets hold.
    pub text: String,
    pub changed_lines: Vec<u32>,
    /// Lines that the change removes, by the line at head that they stood before.
    pub removed: Vec<(u32, String)>,
}
