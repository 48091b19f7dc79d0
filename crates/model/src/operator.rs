//! The kinds of edit. Each means the same in every language, and a mutator says how it is made.

use crate::{Mutant, Tier};

#[derive(Debug)]
pub struct Operator {
    pub id: &'static str,
    pub tier: Tier,
    /// What a survivor means, as a headline.
    pub gap: &'static str,
    /// What to do about a survivor when nothing more is known.
    pub remedy: &'static str,
}

/// An operator in one language. The manual and the operator's first test are made from it.
#[derive(Debug)]
pub struct Rule {
    pub operator: &'static Operator,
    /// What it changes, as one sentence.
    pub summary: &'static str,
    pub before: &'static str,
    pub after: &'static str,
}

impl Operator {
    pub fn named(id: &str) -> Option<&'static Self> {
        Self::ALL.iter().find(|operator| operator.id == id)
    }
}

macro_rules! operators {
    ($($name:ident = $id:expr, $tier:ident, $gap:literal, $remedy:literal;)*) => {
        impl Operator {
            $(pub const $name: Self =
                Self { id: $id, tier: Tier::$tier, gap: $gap, remedy: $remedy };)*
            pub const ALL: &[Self] = &[$(Self::$name),*];
        }
    };
}

operators! {
    ARGUMENT = "argument", Blocking, "no test needs this argument",
        "add a case whose outcome depends on it";
    ARITHMETIC = "arithmetic", Blocking, "no test checks this calculation",
        "assert on the exact result, with operands other than 0 and 1";
    ASSIGNMENT = "assignment", Blocking, "no test checks this update",
        "assert on the value after the update";
    BITWISE = "bitwise", Blocking, "no test checks these bits",
        "assert on the exact result, with operands that overlap only in part";
    BODY = Mutant::BODY, Blocking, "no test notices when this function does nothing",
        "assert on what the function returns or changes";
    BOUNDARY = "boundary", Blocking, "no test stands on this boundary",
        "add a case on the boundary";
    CHAIN = "chain", Blocking, "no test needs this call",
        "add a case whose input the call really changes";
    CONDITION = "condition", Blocking, "no test depends on this condition",
        "add a case that takes the other branch, and assert on what it does";
    CONSTANT = "constant", Advisory, "no test depends on this value",
        "assert on a result that depends on the exact value";
    ERROR_PATH = "error-path", Blocking, "no test checks this error path",
        "provoke this error, and assert on what the caller gets";
    LOGIC = "logic", Blocking, "no test tells these conditions apart",
        "add a case in which only one of them holds";
    LOOP_CONTROL = "loop-control", Blocking, "no test has items left when the loop gets here",
        "add a case with more items after the one that gets here";
    MATCH_ARM = "match-arm", Blocking, "no test needs this pattern",
        "add a case that matches it, and assert on what it does";
    MEMBER = "member", Blocking, "no test needs this member",
        "add a case with this member";
    NEAR_MISS = "near-miss", Blocking, "no test tells this call from a similar one",
        "add a case on which the two calls give different results";
    NEGATION = "negation", Blocking, "no test notices when this is inverted",
        "assert on a result that depends on it";
    RANGE = "range", Blocking, "no test stands on the end of this range",
        "add a case that depends on the element at that end";
    REGEX = "regex", Advisory, "no test depends on this part of the pattern",
        "add a text that only this part accepts or rejects";
    RETURN_VALUE = "return-value", Blocking, "no test checks this result",
        "assert on what is returned on this path";
    STATEMENT = "statement", Blocking, "no test notices when this statement is gone",
        "assert the effect that it has";
}
