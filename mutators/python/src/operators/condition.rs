use unnoticed_model::{Operator, Rule};

use super::Context;
use crate::edit::{Edit, Operands, Probe};
use crate::syntax::Node;

pub const RULE: Rule = Rule {
    operator: &Operator::CONDITION,
    summary: "Forces the condition of a branch, a loop, a ternary, a filter or a guard.",
    before: "if expired:\n    renew()",
    after: "if False:\n    renew()",
};

pub fn edits<'t>(node: Node<'t>, _: &Context<'t>) -> Option<Vec<Edit<'t>>> {
    if !node.is_condition() || node.is_literal() {
        return None;
    }
    let mut edits = vec![force(node.bare(), "False").witnessed(node.brief(), None)];
    // A loop that cannot end teaches nothing.
    if !node.parent_is("while_statement") {
        edits.push(force(node.bare(), "True").witnessed(opposite(node.bare()), None));
    }
    Some(edits)
}

fn opposite(condition: Node<'_>) -> String {
    match condition.of_kind("not_operator").and_then(Node::first) {
        Some(operand) => operand.brief(),
        None if condition.is_atom() => format!("not {}", condition.brief()),
        None => format!("not ({})", condition.brief()),
    }
}

fn force<'t>(condition: Node<'t>, truth: &str) -> Edit<'t> {
    let probe = Probe::new(Operands::Truth, vec![condition], "o[-1]".into(), truth.into());
    let replacement = match (condition.shapes_scope(), truth) {
        (true, "True") => format!("({}) or True", condition.text()),
        (true, _) => format!("({}) and False", condition.text()),
        // In `if-x`, nothing else keeps the keyword apart.
        _ if condition
            .previous()
            .is_some_and(|it| it.kind() != "(" && it.end() == condition.start()) =>
        {
            format!("({truth})")
        }
        _ => truth.into(),
    };
    Edit::replace(condition, replacement).probed(Some(probe))
}
