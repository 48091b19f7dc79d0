use syn::{Expr, UnOp};
use unnoticed_model::{Operator, Options, Rule};

use super::{Edit, condition};
use crate::syntax::{Node, shape};

pub const RULE: Rule = Rule {
    operator: &Operator::NEGATION,
    summary: "Turns a comparison into its opposite, or drops a `!`.",
    before: "fn same(a: u8, b: u8) -> bool { a == b }",
    after: "fn same(a: u8, b: u8) -> bool { a != b }",
};

pub const SWAPS: [(&str, &str); 6] =
    [("==", "!="), ("!=", "=="), ("<", ">="), ("<=", ">"), (">", "<="), (">=", "<")];

pub fn edits(node: Node, _: &Options) -> Option<Vec<Edit>> {
    match node.expr()? {
        Expr::Unary(it) if matches!(it.op, UnOp::Not(_)) => {
            Some(vec![Edit::new(node.start()..node.start() + 1, "")])
        }
        Expr::Binary(it) if shape::is_ordering(&it.op) && is_covered(node.with_parentheses()) => {
            None
        }
        _ => Some(vec![Edit::swap(node, &SWAPS)?]),
    }
}

/// Tests that notice a condition forced both ways, or its `&&` or `||` swapped, notice this too.
fn is_covered(comparison: Node) -> bool {
    let is_operand = |node: &Node| matches!(node.parent().expr(), Some(Expr::Binary(it)) if shape::is_lazy(&it.op));
    comparison
        .lineage()
        .find(|node| condition::is_forced(*node) || !is_operand(node))
        .is_some_and(condition::is_forced)
}
