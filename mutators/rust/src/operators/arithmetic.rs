use syn::{BinOp, Expr, Lit, UnOp};
use unnoticed_model::{Operator, Options, Rule};

use super::Edit;
use crate::syntax::{Node, shape};

pub const RULE: Rule = Rule {
    operator: &Operator::ARITHMETIC,
    summary: "Swaps an arithmetic operator, or drops a minus sign.",
    before: "fn total(net: u32, tax: u32) -> u32 { net + tax }",
    after: "fn total(net: u32, tax: u32) -> u32 { net - tax }",
};

pub const SWAPS: [(&str, &str); 5] = [("+", "-"), ("-", "+"), ("*", "/"), ("/", "*"), ("%", "/")];

pub fn edits(node: Node, _: &Options) -> Option<Vec<Edit>> {
    let edit = match node.expr()? {
        Expr::Unary(it) if matches!(it.op, UnOp::Neg(_)) && !matches!(*it.expr, Expr::Lit(_)) => {
            Edit::new(node.start()..node.start() + 1, "")
        }
        Expr::Binary(it) if matches!(it.op, BinOp::Add(_)) && joins_text(node) => return None,
        // Two points in time have a difference and no sum.
        Expr::Binary(it) if matches!(it.op, BinOp::Sub(_)) && node.children().any(is_moment) => {
            return None;
        }
        _ => Edit::swap(node, &SWAPS)?,
    };
    Some(vec![edit])
}

/// Whether a `+` or a `+=` evidently has a string on one side.
pub fn joins_text(node: Node) -> bool {
    /// How many operands to the left are looked at.
    const NEARBY: usize = 8;
    let is_sum =
        |it: &Node| matches!(it.expr(), Some(Expr::Binary(it)) if matches!(it.op, BinOp::Add(_)));
    let sums = std::iter::successors(Some(node), |sum| Some(sum.child(0)).filter(is_sum));
    sums.take(NEARBY).flat_map(Node::children).any(is_text)
}

fn is_text(operand: Node) -> bool {
    operand.expr().is_some_and(|expr| match expr {
        Expr::Lit(it) => matches!(it.lit, Lit::Str(_)),
        Expr::Reference(_) => true,
        _ => {
            shape::calls(expr, &["as_str", "format", "to_owned", "to_string"])
                || operand.variable_type().is_some_and(|name| name == "String" || name == "str")
        }
    })
}

fn is_moment(operand: Node) -> bool {
    operand.expr().is_some_and(|expr| shape::calls(expr, &["now"]))
        || operand.text() == "now"
        || operand.variable_type().is_some_and(|name| name == "Instant")
}
