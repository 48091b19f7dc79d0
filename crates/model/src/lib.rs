//! Plain data that the parts of unnoticed exchange, and the syntax that all languages share.
//! Nothing here does I/O.

mod event;
mod finding;
mod id;
mod ignore;
mod judgement;
mod mutant;
mod mutator;
mod operator;
mod pattern;
mod report;
mod text;

pub use event::{Event, Phase};
pub use finding::{Cause, Finding, Kind, Progress};
pub use id::{Id, Ids, fingerprint};
pub use ignore::{Ignore, Ignores};
pub use judgement::{
    Difference, Evidence, Judged, Judgement, Outcome, PassedOver, SourceView, TestRecord, Timing,
    TurnAway, Waiver, WaiverKind,
};
pub use mutant::{Block, Function, Mutant, Skip, Tier, Witness};
pub use mutator::{
    Evaluation, Mark, Mutator, Options, Outline, Placed, Switch, TestFunction, Token, Unparsable,
};
pub use operator::{Operator, Rule};
pub use pattern::{PatternPart, pattern_edits};
pub use report::{Decided, Report, Round, SCHEMA, Shard, UsageError, Verdict, WeakTest, Weakness};
pub use text::Lines;

/// Sources past these limits are refused as [`Unparsable`].
pub const MAX_SOURCE_BYTES: usize = 4 << 20;
pub const MAX_NESTING: usize = 200;
/// The most mutants that one run takes. The runtimes size their tables by it.
pub const MAX_MUTANTS: usize = 100_000;
