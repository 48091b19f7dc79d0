use unnoticed_model::{Operator, Rule};

use super::{Context, swap_binary};
use crate::edit::Edit;
use crate::syntax::Node;

pub const RULE: Rule = Rule {
    operator: &Operator::BITWISE,
    summary: "Swaps a bit or set operator, or drops a `~`.",
    before: "return flags & mask",
    after: "return flags | mask",
};

pub fn edits<'t>(node: Node<'t>, _: &Context<'t>) -> Option<Vec<Edit<'t>>> {
    if node.is("unary_operator") && node.operator() == "~" {
        return Some(vec![Edit::inside(node, node.field("operator")?.range(), "")]);
    }
    Some(vec![swap_binary(node, swapped(node.of_kind("binary_operator")?.operator())?)?])
}

pub fn swapped(sign: &str) -> Option<&'static str> {
    match sign {
        "&" | "^" => Some("|"),
        "|" => Some("&"),
        "<<" => Some(">>"),
        ">>" => Some("<<"),
        _ => None,
    }
}
