use std::fmt;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::{Function, Mutant, Rule};

/// All that the engine knows of a language's syntax: text in, edits out.
///
/// Offsets are into the bytes as given, a BOM included.
pub trait Mutator: Sync {
    fn language(&self) -> &'static str;

    /// The ending of its source files, without the dot.
    fn extension(&self) -> &'static str;

    fn rules(&self) -> Vec<&'static Rule>;

    /// Each filter's name, and what it passes over.
    fn filters(&self) -> Vec<(&'static str, &'static str)>;

    /// Every mutant of the file's production code, ordered by position. Those that a filter
    /// passes over are included, with `skip` set. Tests inside the file give none.
    fn mutants(
        &self,
        file: &str,
        source: &[u8],
        options: &Options,
    ) -> Result<Vec<Mutant>, Unparsable>;

    fn outline(&self, source: &[u8]) -> Result<Outline, Unparsable>;

    /// Rewrites the file so that each mutant can be switched on at run time by its number.
    /// With all of them off it behaves as before, and every line keeps its number.
    /// Its marks count up from `first_mark`. The `unswitched` mutants only get beacons.
    fn place(
        &self,
        source: &[u8],
        mutants: &[(u32, &Mutant)],
        unswitched: &[(u32, &Mutant)],
        first_mark: Mark,
    ) -> Placed;

    /// The types that other files give a default value, for [`Options::defaulted`].
    fn defaulted_around(
        &self,
        _file: &str,
        _read: &dyn Fn(&str) -> Option<Vec<u8>>,
    ) -> Vec<String> {
        Vec::new()
    }

    /// The conditions under which the code at `offset` is compiled, such as `feature = "std"`,
    /// those on the modules around it included. `read` gives another file of the repository.
    fn conditions(
        &self,
        _file: &str,
        _offset: usize,
        _read: &dyn Fn(&str) -> Option<Vec<u8>>,
    ) -> Vec<String> {
        Vec::new()
    }
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Options {
    /// The project's own near-miss APIs: a call to the first is replaced by one to the second.
    pub swaps: Vec<(String, String)>,
    /// Types from other files whose default value can stand in for a result.
    pub defaulted: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Unparsable {
    pub line: u32,
    pub column: u32,
    pub message: String,
}

impl fmt::Display for Unparsable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}: {}", self.line, self.column, self.message)
    }
}

impl std::error::Error for Unparsable {}

#[derive(Clone, Debug, Default)]
pub struct Outline {
    /// What is left without comments, doc strings and layout. Two versions of a file that a
    /// formatter would make the same have the same texts here.
    pub tokens: Vec<Token>,
    /// The named functions that are not tests.
    pub functions: Vec<Function>,
    pub tests: Vec<TestFunction>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Token {
    pub start: usize,
    pub text: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TestFunction {
    /// As its runner names it within the file: `tests::edge`, `TestAge::test_edge`.
    pub name: String,
    pub line: u32,
    /// The whole item, with its attributes or decorators.
    pub range: Range<usize>,
    /// A fingerprint of each attribute, decorator, case of a parameter list and statement, at
    /// any depth. A test that keeps them all was at most extended. Its name is not among them.
    pub parts: Vec<String>,
    /// The identifiers that it mentions.
    pub mentions: Vec<String>,
    /// False only if it plainly checks nothing.
    pub asserts: bool,
    pub skipped: bool,
}

/// The number of a counter in instrumented code.
pub type Mark = u32;

#[derive(Clone, Debug, Default)]
pub struct Placed {
    pub source: Vec<u8>,
    /// A mutant that has no switch here needs a real edit.
    pub switches: Vec<Switch>,
    /// The mark at the entry of each [`crate::Block`], by the block's `start`. Mutants with no
    /// switch have their blocks marked too, where that is possible.
    pub blocks: Vec<(usize, Mark)>,
    /// For a mutant with no switch, by its number, a mark that the compiler sees if and only if
    /// it compiles the mutant's code. It is never hit.
    pub beacons: Vec<(u32, Mark)>,
    /// Mutants in constants, which the compiler tries out. Each has a beacon too.
    pub evaluations: Vec<Evaluation>,
    /// The first mark that is still free.
    pub next_mark: Mark,
}

impl Placed {
    pub fn untouched(source: &[u8], next_mark: Mark) -> Self {
        Self { source: source.to_vec(), next_mark, ..Self::default() }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Switch {
    pub mutant: u32,
    /// Hit whenever the mutant, if it were on, would run.
    pub mark: Mark,
    /// Whether a probe reports each time that the mutant would, or might, act differently.
    pub probed: bool,
    /// The mark under which the results of its function are digested.
    pub result: Option<Mark>,
    /// The mutated copy, in the placed source. A compiler error in it is this mutant's alone.
    pub copy: Range<usize>,
    /// The smallest expression or statement of the copy that holds the edit.
    pub edit: Range<usize>,
}

/// A mutated copy of a constant, which the compiler evaluates and nothing uses.
#[derive(Clone, Debug, Default)]
pub struct Evaluation {
    pub mutant: u32,
    /// Tells the constant from the others of its file.
    pub constant: usize,
    /// All that was added for it, in the placed source.
    pub whole: Range<usize>,
    /// The mutated constant.
    pub copy: Range<usize>,
    /// Whether it compiles only where the copy has the original's value.
    pub compared: bool,
}
