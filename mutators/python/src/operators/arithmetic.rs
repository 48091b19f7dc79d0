use unnoticed_model::{Operator, Rule};

use super::{Context, swap_binary};
use crate::edit::Edit;
use crate::syntax::Node;

pub const RULE: Rule = Rule {
    operator: &Operator::ARITHMETIC,
    summary: "Swaps an arithmetic operator, or drops a minus sign.",
    before: "return price + tax",
    after: "return price - tax",
};

pub fn edits<'t>(node: Node<'t>, _: &Context<'t>) -> Option<Vec<Edit<'t>>> {
    if node.is("unary_operator") && node.operator() == "-" && !node.is_literal() {
        return Some(vec![Edit::inside(node, node.field("operator")?.range(), "+")]);
    }
    let new = swapped(node.of_kind("binary_operator")?.operator())?;
    if node.is_sequence() {
        return None;
    }
    Some(vec![swap_binary(node, new)?])
}

pub fn swapped(sign: &str) -> Option<&'static str> {
    match sign {
        "+" => Some("-"),
        "-" => Some("+"),
        "*" => Some("/"),
        "/" | "//" | "**" => Some("*"),
        "%" => Some("//"),
        _ => None,
    }
}
