use unnoticed_model::{Operator, Rule};

use super::{Context, arithmetic, bitwise};
use crate::edit::{Edit, Host};
use crate::syntax::Node;

pub const RULE: Rule = Rule {
    operator: &Operator::ASSIGNMENT,
    summary: "Swaps the operator of an augmented assignment, or assigns `None` to a new variable.",
    before: "total += price",
    after: "total -= price",
};

pub fn edits<'t>(node: Node<'t>, _: &Context<'t>) -> Option<Vec<Edit<'t>>> {
    let assignment = node.assignment()?;
    let (target, value) = assignment.sides()?;
    if assignment.is("assignment") {
        let wanted = (target.is("identifier") || target.is("pattern_list"))
            && node.function().is_some()
            && !value.is("assignment")
            && !value.is_literal()
            && !value.shapes_scope();
        return wanted.then(|| vec![Edit::replace(value.bare(), "None").spare()]);
    }
    let sign = assignment.field("operator")?;
    let old = sign.text().strip_suffix('=')?;
    let new =
        arithmetic::swapped(old).or(bitwise::swapped(old)).filter(|_| !value.is_sequence())?;
    Some(vec![Edit::inside(node, sign.range(), format!("{new}=")).hosted(Host::Update(node))])
}
