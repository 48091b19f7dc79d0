//! Stand-ins for the logic in macro bodies that are not plain code, so that no line vanishes.

use unnoticed_model::Operator;

use super::{Edit, arithmetic, assignment, bitwise, boundary, logic, negation};
use crate::syntax::{Kind, Node};

const TABLES: [(&Operator, &[(&str, &str)]); 6] = [
    (boundary::RULE.operator, &boundary::SWAPS),
    (negation::RULE.operator, &negation::SWAPS),
    (logic::RULE.operator, &logic::SWAPS),
    (arithmetic::RULE.operator, &arithmetic::SWAPS),
    (bitwise::RULE.operator, &bitwise::SWAPS),
    (assignment::RULE.operator, &assignment::SWAPS),
];

/// One edit for each line with an operator. Spaces around it tell it from generics and the like.
pub fn edits(node: Node) -> Vec<(&'static Operator, Edit)> {
    let Kind::Macro(_, None) = node.kind() else { return Vec::new() };
    let tokens = node.tree.tokens.within(node.range());
    if tokens.windows(3).any(|it| it.iter().map(|token| token.text).eq(["[", "test", "]"])) {
        return Vec::new();
    }
    let mut found: Vec<_> = tokens
        .chunk_by(|a, b| a.end() == b.start)
        .filter_map(|run| {
            let range = run.first()?.start..run.last()?.end();
            let text = &node.tree.tokens.source[range.clone()];
            let (operator, new) = TABLES.iter().find_map(|(operator, swaps)| {
                Some((*operator, swaps.iter().find(|it| it.0 == text)?.1))
            })?;
            Some((operator, Edit::new(range, new)))
        })
        .collect();
    found.dedup_by_key(|(_, edit)| node.tree.lines.line(edit.range.start));
    found
}
