use unnoticed_model::{Operator, Rule};

use super::Context;
use crate::edit::{Edit, Host};
use crate::syntax::Node;

pub const RULE: Rule = Rule {
    operator: &Operator::LOOP_CONTROL,
    summary: "Deletes a `break` or a `continue`, or swaps them where they end the loop's body.",
    before: "for item in items:\n    if take(item):\n        break",
    after: "for item in items:\n    if take(item):\n        continue",
};

pub fn edits<'t>(node: Node<'t>, _: &Context<'t>) -> Option<Vec<Edit<'t>>> {
    let is_last = || node.ends().is_some_and(Node::is_loop);
    let edit = match node.kind() {
        // There, leaving it out is the same as going on.
        "break_statement" if is_last() => {
            Edit::replace(node, "continue").hosted(Host::Statement(node))
        }
        "continue_statement" if is_last() => Edit::replace(node, "break").hosted(Host::None),
        "break_statement" | "continue_statement" => Edit::delete(node),
        _ => return None,
    };
    Some(vec![edit])
}
