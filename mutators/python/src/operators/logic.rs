use unnoticed_model::{Operator, Rule};

use super::Context;
use crate::edit::{Edit, Host};
use crate::syntax::Node;

pub const RULE: Rule = Rule {
    operator: &Operator::LOGIC,
    summary: "Swaps `and` and `or`.",
    before: "return paid and active",
    after: "return paid or active",
};

pub fn edits<'t>(node: Node<'t>, _: &Context<'t>) -> Option<Vec<Edit<'t>>> {
    let word = node.of_kind("boolean_operator")?.field("operator")?;
    let new = if word.kind() == "and" { "or" } else { "and" };
    // The new word binds differently, so the whole chain is switched.
    let chain = node.ancestors().find(|it| !it.dressed().parent_is("boolean_operator"))?;
    let (left, right) = node.sides()?;
    let condition = format!("bool({}) != bool({})", left.brief(), right.brief());
    let edit = Edit::inside(node, word.range(), new).hosted(Host::Expression(chain));
    Some(vec![edit.witnessed(condition, None)])
}
