use syn::Expr;
use unnoticed_model::{Operator, Options, Rule};

use super::{Edit, arithmetic};
use crate::syntax::{Node, shape};

pub const RULE: Rule = Rule {
    operator: &Operator::ASSIGNMENT,
    summary: "Swaps the operator of a compound assignment, or leaves an optional field empty.",
    before: "fn add(total: &mut u32, n: u32) { *total += n; }",
    after: "fn add(total: &mut u32, n: u32) { *total -= n; }",
};

pub const SWAPS: [(&str, &str); 10] = [
    ("+=", "-="),
    ("-=", "+="),
    ("*=", "/="),
    ("/=", "*="),
    ("%=", "/="),
    ("&=", "|="),
    ("|=", "&="),
    ("^=", "|="),
    ("<<=", ">>="),
    (">>=", "<<="),
];

pub fn edits(node: Node, _: &Options) -> Option<Vec<Edit>> {
    Some(vec![edit(node).or_else(|| empty_field(node))?])
}

fn empty_field(node: Node) -> Option<Edit> {
    let Expr::Struct(literal) = node.parent().parent().expr()? else { return None };
    // With no other field, or a closure in it, this one may be what gives the literal its type.
    let is_free = literal.fields.len() > 1 && !node.mentions(&["|", "||"]);
    let is_filled = shape::calls(node.expr()?, &["Some"]) && node.owner().signature().is_some();
    (is_filled && is_free).then(|| Edit::new(node.range(), "None"))
}

pub fn edit(node: Node) -> Option<Edit> {
    Edit::swap(node, &SWAPS).filter(|_| !arithmetic::joins_text(node))
}
