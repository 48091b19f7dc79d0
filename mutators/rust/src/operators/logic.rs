use unnoticed_model::{Operator, Options, Rule};

use super::Edit;
use crate::syntax::{Node, shape};

pub const RULE: Rule = Rule {
    operator: &Operator::LOGIC,
    summary: "Swaps `&&` and `||`.",
    before: "fn open(a: bool, b: bool) -> bool { a && b }",
    after: "fn open(a: bool, b: bool) -> bool { a || b }",
};

pub const SWAPS: [(&str, &str); 2] = [("&&", "||"), ("||", "&&")];

pub fn edits(node: Node, _: &Options) -> Option<Vec<Edit>> {
    let edit = Edit::swap(node, &SWAPS)?;
    if shape::binds(node.conjunction().expr()?) {
        return None;
    }
    let condition = format!("({}) != ({})", node.child(0).excerpt(), node.child(1).excerpt());
    // In a longer chain the swap also regroups the operands.
    let is_lazy =
        |node: Node| matches!(node.expr(), Some(syn::Expr::Binary(it)) if shape::is_lazy(&it.op));
    let alone = !is_lazy(node.parent()) && !node.children().any(is_lazy);
    Some(vec![if alone { edit.differing_when(condition, None) } else { edit }])
}
