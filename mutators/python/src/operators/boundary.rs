use unnoticed_model::{Operator, Rule};

use super::Context;
use crate::edit::{Edit, Host, Operands, Probe};
use crate::syntax::Node;

pub const RULE: Rule = Rule {
    operator: &Operator::BOUNDARY,
    summary: "Moves the boundary of an ordering comparison.",
    before: "return age >= 18",
    after: "return age > 18",
};

pub fn edits<'t>(node: Node<'t>, _: &Context<'t>) -> Option<Vec<Edit<'t>>> {
    let signs = node.of_kind("comparison_operator")?.children();
    Some(signs.filter_map(|sign| edit(node, sign)).collect())
}

fn edit<'t>(comparison: Node<'t>, sign: Node<'t>) -> Option<Edit<'t>> {
    let new = match sign.kind() {
        "<" => "<=",
        "<=" => "<",
        ">" => ">=",
        ">=" => ">",
        _ => return None,
    };
    let (left, right) = (sign.previous()?, sign.next()?);
    let (subject, limit) = if left.is_literal() { (right, left) } else { (left, right) };
    let condition = format!("{} == {}", subject.brief_operand(), limit.brief_operand());
    let probe = Probe::binary(Operands::Values, (left, right), sign.kind(), new);
    let edit = Edit::inside(sign, sign.range(), new).hosted(Host::Expression(comparison));
    Some(edit.probed(Some(probe)).witnessed(condition, Some(subject.brief())))
}
