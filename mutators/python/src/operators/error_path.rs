use unnoticed_model::{Operator, Rule};

use super::Context;
use crate::edit::Edit;
use crate::syntax::Node;

pub const RULE: Rule = Rule {
    operator: &Operator::ERROR_PATH,
    summary: "Deletes a `raise`, or stops catching one type of exception.",
    before: "if not name:\n    raise ValueError(name)",
    after: "if not name:\n    pass",
};

pub fn edits<'t>(node: Node<'t>, _: &Context<'t>) -> Option<Vec<Edit<'t>>> {
    if node.is("raise_statement") {
        let repeats_body = node.is_whole_body();
        return (!repeats_body && !node.shapes_scope()).then(|| vec![Edit::delete(node)]);
    }
    let caught = node.of_kind("except_clause")?.field("value")?.unaliased().bare();
    let raised = |edit: Edit<'t>| {
        let condition = format!("isinstance(error, {})", edit.node.brief());
        edit.witnessed(condition, None)
    };
    if caught.is("tuple") {
        return Some(caught.parts().map(|it| raised(Edit::remove_member(it, caught))).collect());
    }
    Some(vec![Edit::replace(caught, "()")])
}
