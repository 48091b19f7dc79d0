use unnoticed_model::{Operator, Rule};

use super::Context;
use crate::edit::{Edit, Host};
use crate::syntax::Node;

pub const RULE: Rule = Rule {
    operator: &Operator::BODY,
    summary: "Empties a function's body.",
    before: "def save(order):\n    check(order)\n    store(order)",
    after: "def save(order):\n    return None",
};

pub fn edits<'t>(node: Node<'t>, _: &Context<'t>) -> Option<Vec<Edit<'t>>> {
    let body = node.of_kind("function_definition")?.block()?;
    let (first, last) = (body.statements().next()?, body.statements().next_back()?);
    let returns_nothing = |it: Node<'_>| {
        it.is("return_statement") && it.first().is_none_or(|value| value.bare().is("none"))
    };
    if body.statements().all(|it| it.is_idle() || returns_nothing(it)) {
        return None;
    }
    let is_generator = node.own_code().any(|it| it.is("yield"));
    let empty = if is_generator { "return; yield" } else { "return None" };
    Some(vec![Edit::inside(body, first.start()..last.end(), empty).hosted(Host::Body(node))])
}
