use unnoticed_model::{Operator, Rule};

use super::Context;
use crate::edit::{Edit, Operands, Probe};
use crate::syntax::Node;

pub const RULE: Rule = Rule {
    operator: &Operator::MEMBER,
    summary: "Drops one member of a collection that a value is tested against.",
    before: "return verb in (\"GET\", \"HEAD\", \"PUT\")",
    after: "return verb in (\"GET\", \"PUT\")",
};

/// A longer collection is a table, and nobody wants a test for each row.
const MOST_MEMBERS: usize = 8;

pub fn edits<'t>(node: Node<'t>, _: &Context<'t>) -> Option<Vec<Edit<'t>>> {
    let is_collection = node.is("tuple") || node.is("set") || node.is("list");
    if !is_collection || !(2..=MOST_MEMBERS).contains(&node.parts().count()) || node.shapes_scope()
    {
        return None;
    }
    let sign = node.dressed().previous()?;
    let is_compared =
        matches!(sign.kind(), "in" | "not in") && sign.parent_is("comparison_operator");
    let call = node.passed_to();
    let edits = node.parts().filter_map(|member| {
        let edit = Edit::remove_member(member, node);
        if is_compared {
            let value = sign.previous()?;
            let condition = format!("{} == {}", value.brief_operand(), member.brief_operand());
            let (original, mutated) = ("o[0] in o[1:]".into(), "False".into());
            let probe = Probe::new(Operands::Values, vec![value, member], original, mutated);
            let is_safe = member.is_inert() && node.dressed().next().is_none();
            let probe = is_safe.then_some(Probe { subject: Some(0), ..probe });
            return Some(edit.probed(probe).witnessed(condition, Some(value.brief())));
        }
        let (call, member) = (call?, member.brief());
        let condition = match call.name() {
            test @ ("isinstance" | "issubclass") => {
                format!("{test}({}, {member})", call.arguments().first()?.brief())
            }
            test @ ("startswith" | "endswith") => {
                format!("{}.{test}({member})", call.receiver()?.brief())
            }
            _ => return None,
        };
        Some(edit.witnessed(condition, None))
    });
    Some(edits.collect())
}
