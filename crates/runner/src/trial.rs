use std::time::Duration;

use crate::Trace;

/// Some tests to run with some mutants on.
#[derive(Clone, Debug, Default)]
pub struct Trial<'a> {
    pub mutants: &'a [u32],
    /// In the order in which they run.
    pub tests: Vec<(&'a str, Allowance)>,
    /// The tests are groups from some point to their end, to be run as a plain run would.
    pub together: bool,
    /// The mutants must already be on while the code is imported.
    pub from_import: bool,
    pub import: Allowance,
    pub keep_going: bool,
    /// The adapter may run its own control and repeat of a failure, where that is cheaper.
    pub prove: bool,
    /// It is to fail sooner than touch a file, socket or process that another worker could.
    pub sealed: bool,
}

/// How far a test may go before it has run away.
#[derive(Clone, Copy, Debug, Default)]
pub struct Allowance {
    /// It is stopped once it is past both of these. No steps is no limit.
    pub steps: u64,
    pub processor: Duration,
    /// Or when after this long it is waiting for something with no end to the wait.
    pub stuck: Duration,
    /// Or in any case after this long.
    pub clock: Duration,
}

impl Allowance {
    /// Why a test was stopped that had run for this long.
    pub(crate) fn overrun(&self, elapsed: Duration) -> Status {
        if elapsed < self.clock { STUCK } else { Status::Late }
    }
}

impl std::ops::Add for Allowance {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            steps: self.steps.saturating_add(other.steps),
            processor: self.processor + other.processor,
            stuck: self.stuck + other.stuck,
            clock: self.clock + other.clock,
        }
    }
}

#[derive(Debug, Default)]
pub struct TrialResult {
    pub runs: Vec<TestRun>,
    pub import: Trace,
    /// Nothing in it touched a file, socket or process that another worker could.
    pub sealed: bool,
    /// The test that failed then passed with the mutants off, and failed again with them on.
    pub proven: bool,
}

impl TrialResult {
    pub fn failure(&self) -> Option<&TestRun> {
        self.runs.iter().find(|run| run.status != Status::Passed)
    }
}

#[derive(Clone, Debug)]
pub struct TestRun {
    /// A test, or whatever failed outside one.
    pub name: String,
    pub status: Status,
    pub seconds: f64,
    pub trace: Trace,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Status {
    Passed,
    /// With a few words on how.
    Failed(String),
    /// Past its steps, or a cap on memory or file size.
    RanAway(&'static str),
    /// Past its time, which the machine's load may be to blame for.
    Late,
}

pub const TOO_MANY_STEPS: Status = Status::RanAway("ran far more steps than without the edit");
pub const STUCK: Status = Status::RanAway("waits for something that never comes");
pub const OUT_OF_MEMORY: Status = Status::RanAway("reached the cap on memory");
pub const TOO_MUCH_OUTPUT: Status = Status::RanAway("reached the cap on output and file size");
