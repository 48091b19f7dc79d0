use unnoticed_model::{Operator, Rule};

use super::Context;
use crate::edit::{Edit, Host};
use crate::syntax::Node;

pub const RULE: Rule = Rule {
    operator: &Operator::STATEMENT,
    summary: "Deletes a call, a store, an early `return` or a decorator.",
    before: "check(order)\nstore(order)",
    after: "pass\nstore(order)",
};

pub fn edits<'t>(node: Node<'t>, context: &Context<'t>) -> Option<Vec<Edit<'t>>> {
    if node.is("decorator") {
        let edit = Edit::inside(node, node.range(), "").hosted(Host::Decorator(node.first()?));
        return Some(vec![edit]);
    }
    let deletable = match node.kind() {
        "return_statement" => node.first().is_none_or(|value| value.bare().is("none")),
        "delete_statement" => {
            matches!(node.first()?.kind(), "attribute" | "subscript")
        }
        "expression_statement" => match node.assignment() {
            Some(assignment) => stores(assignment, context)?,
            None => matches!(node.first()?.bare().kind(), "call" | "await"),
        },
        _ => false,
    };
    // Deleting all that a function does is the same as emptying its body.
    (deletable && !node.is_whole_body() && !node.shapes_scope()).then(|| vec![Edit::delete(node)])
}

/// Whether an assignment can go and leave every name bound.
fn stores<'t>(assignment: Node<'t>, context: &Context<'t>) -> Option<bool> {
    let (target, value) = assignment.sides()?;
    if assignment.is("augmented_assignment") {
        return Some(value.is_sequence());
    }
    let rest = if value.is("assignment") { stores(value, context)? } else { true };
    Some(rest && exists(target, context))
}

fn exists<'t>(target: Node<'t>, context: &Context<'t>) -> bool {
    match target.kind() {
        "identifier" => target.text() != "_" && context.names.is_rebinding(target),
        "attribute" | "subscript" => true,
        _ => target.parts().all(|part| exists(part, context)),
    }
}
