use unnoticed_model::{Operator, Options, Rule};

use super::Edit;
use crate::syntax::Node;

pub const RULE: Rule = Rule {
    operator: &Operator::BITWISE,
    summary: "Swaps a bit operator or the direction of a shift.",
    before: "fn low(bits: u8) -> u8 { bits & 15 }",
    after: "fn low(bits: u8) -> u8 { bits | 15 }",
};

/// `|` and `^` agree on disjoint bits, so neither becomes the other.
pub const SWAPS: [(&str, &str); 5] =
    [("&", "|"), ("|", "&"), ("^", "&"), ("<<", ">>"), (">>", "<<")];

pub fn edits(node: Node, _: &Options) -> Option<Vec<Edit>> {
    Some(vec![Edit::swap(node, &SWAPS)?])
}
