use std::ops::Range;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Id;

/// One edit to one file: `replacement` in place of the bytes `start..end`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Mutant {
    pub id: Id,
    /// Relative to the repository's root.
    pub file: String,
    pub line: u32,
    /// Counts characters from 1.
    pub column: u32,
    pub start: usize,
    pub end: usize,
    pub original: String,
    pub replacement: String,
    pub operator: String,
    /// Whether it blocks a merge if it survives.
    pub tier: Tier,
    /// Whether the platform or the interpreter decides if it runs. Unreached, it does not block.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub conditional: bool,
    /// The innermost named function around the edit.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub function: Option<Function>,
    /// Where the expression or statement that it changes begins. One site gives one finding.
    pub site: usize,
    /// The branches that lead to the edit, outermost first, starting with the function's body.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub blocks: Vec<Block>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub witness: Option<Witness>,
    /// Set where a filter or a suppression passes over it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub skip: Option<Skip>,
}

impl Mutant {
    /// The operator that replaces a function's whole body.
    pub const BODY: &str = "body";
    /// The operator of a mutation that a reviewer named.
    pub const NAMED: &str = "named";

    pub fn range(&self) -> Range<usize> {
        self.start..self.end
    }

    /// The code that it replaces, without the braces around a body.
    pub fn core(&self) -> Range<usize> {
        let core = self.unbraced(&self.original);
        let before = core.as_ptr().addr() - self.original.as_ptr().addr();
        self.start + before..self.end - (self.original.len() - before - core.len())
    }

    /// What takes the place of that code.
    pub fn stand_in(&self) -> &str {
        self.unbraced(&self.replacement)
    }

    fn unbraced<'a>(&self, code: &'a str) -> &'a str {
        let inside = code.strip_prefix('{').and_then(|code| code.strip_suffix('}'));
        inside.filter(|_| self.operator == Self::BODY).map_or(code, str::trim)
    }

    pub fn apply(&self, source: &[u8]) -> Vec<u8> {
        [&source[..self.start], self.replacement.as_bytes(), &source[self.end..]].concat()
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Tier {
    #[default]
    Blocking,
    Advisory,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Function {
    /// Qualified within its file: `Parser::parse`, `Policy.allows`.
    pub name: String,
    pub line: u32,
    pub start: usize,
    pub end: usize,
    /// A hash of its tokens, which changes with its logic and not with its comments or layout.
    pub fingerprint: String,
}

/// Code that is entered as a whole or not at all: a body, a branch, an arm or a handler.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Block {
    /// Tells it from the other blocks of its file.
    pub start: usize,
    /// The line of the branch that leads in.
    pub line: u32,
    /// What must happen to get in, as a clause: "`age < 0` is true", "`parse` is called".
    pub entry: String,
}

/// The input on which a mutant differs from the original.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Witness {
    /// Code in the file's language that holds on such an input: `age == 18`.
    pub condition: String,
    /// The expression whose values the probe records: `age`.
    pub subject: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Skip {
    /// The name of the filter, or [`Skip::SUPPRESSED`].
    pub filter: String,
    pub reason: String,
}

impl Skip {
    /// The author asked for it, by an ignore comment or a skip marker.
    pub const SUPPRESSED: &str = "suppressed";

    pub fn suppressed(reason: &str) -> Self {
        Self { filter: Self::SUPPRESSED.to_owned(), reason: reason.to_owned() }
    }
}
