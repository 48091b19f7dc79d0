use syn::Expr;
use unnoticed_model::{Operator, Options, Rule};

use super::Edit;
use crate::syntax::Node;

pub const RULE: Rule = Rule {
    operator: &Operator::LOOP_CONTROL,
    summary: "Swaps `break` and `continue`.",
    before: "fn sum(all: &[i8]) { for n in all { if *n < 0 { continue; } add(n); } }",
    after: "fn sum(all: &[i8]) { for n in all { if *n < 0 { break; } add(n); } }",
};

pub fn edits(node: Node, _: &Options) -> Option<Vec<Edit>> {
    let (keyword, label, other) = match node.expr()? {
        Expr::Break(it) if it.expr.is_none() => (it.break_token.span, &it.label, "continue"),
        Expr::Continue(it) => (it.continue_token.span, &it.label, "break"),
        _ => return None,
    };
    let is_target = |own: &Option<syn::Label>| {
        label.is_none() || own.as_ref().map(|it| &it.name) == label.as_ref()
    };
    let ends_by_itself = node.lineage().find_map(|outer| match outer.expr()? {
        Expr::ForLoop(it) if is_target(&it.label) => Some(true),
        Expr::While(it) if is_target(&it.label) => Some(true),
        // A bare `loop` would hang without its `break`, and may need one with a value.
        Expr::Loop(it) if is_target(&it.label) => Some(false),
        _ => None,
    })?;
    ends_by_itself.then(|| vec![Edit::new(keyword.byte_range(), other)])
}
