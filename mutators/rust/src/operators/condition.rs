use syn::{Expr, UnOp};
use unnoticed_model::{Operator, Options, Rule};

use super::Edit;
use crate::syntax::{Node, shape};

pub const RULE: Rule = Rule {
    operator: &Operator::CONDITION,
    summary: "Forces a condition or a guard to be true or false.",
    before: "fn fee(vip: bool) -> u32 { if vip { 0 } else { 5 } }",
    after: "fn fee(vip: bool) -> u32 { if false { 0 } else { 5 } }",
};

pub fn edits(node: Node, _: &Options) -> Option<Vec<Edit>> {
    if !is_forced(node) {
        return None;
    }
    let opposite = match node.expr()? {
        Expr::Unary(it) if matches!(it.op, UnOp::Not(_)) => node.child(0).excerpt(),
        Expr::Binary(_) => format!("!({})", node.excerpt()),
        _ => format!("!{}", node.excerpt()),
    };
    let mut edits = vec![Edit::new(node.range(), "false").differing_when(node.excerpt(), None)];
    // A loop that never ends is always noticed.
    if !matches!(node.parent().expr(), Some(Expr::While(_))) {
        edits.push(Edit::new(node.range(), "true").differing_when(opposite, None));
    }
    Some(edits)
}

/// A whole condition, or one link of a chain with a `let` in it, whose bindings must stay.
pub fn is_forced(node: Node) -> bool {
    let Some(expr) = node.expr() else { return false };
    let is_link =
        || node.conjunction().is_condition() && node.parent().expr().is_some_and(shape::binds);
    (node.is_condition() || is_link()) && !shape::binds(expr) && !matches!(expr, Expr::Lit(_))
}
