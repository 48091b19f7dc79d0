use unnoticed_model::{Operator, Rule};

use super::Context;
use crate::edit::{Edit, Host};
use crate::syntax::Node;

pub const RULE: Rule = Rule {
    operator: &Operator::NEGATION,
    summary: "Negates a test of equality, identity or membership, or drops a `not`.",
    before: "return role == \"admin\"",
    after: "return role != \"admin\"",
};

pub fn edits<'t>(node: Node<'t>, _: &Context<'t>) -> Option<Vec<Edit<'t>>> {
    // Forcing a whole condition each way already covers its opposite.
    if node.dressed().is_condition() {
        return None;
    }
    if node.is("not_operator") {
        let operand = node.first()?;
        let spacing = if node.parent_is("interpolation") { " " } else { "" };
        return Some(vec![Edit::inside(node, node.start()..operand.start(), spacing)]);
    }
    let edits = node.of_kind("comparison_operator")?.children().filter_map(|sign| {
        let new = match sign.kind() {
            "==" => "!=",
            "!=" => "==",
            "is" => "is not",
            "is not" => "is",
            "in" => "not in",
            "not in" => "in",
            _ => return None,
        };
        Some(Edit::inside(sign, sign.range(), new).hosted(Host::Expression(node)))
    });
    Some(edits.collect())
}
