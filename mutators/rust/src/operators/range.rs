use syn::spanned::Spanned;
use syn::{Expr, Pat, RangeLimits};
use unnoticed_model::{Operator, Options, Rule};

use super::Edit;
use crate::syntax::{Kind, Node};

pub const RULE: Rule = Rule {
    operator: &Operator::RANGE,
    summary: "Moves one end of a range by one.",
    before: "fn digit(n: u8) -> bool { (0..=9).contains(&n) }",
    after: "fn digit(n: u8) -> bool { (0..9).contains(&n) }",
};

pub fn edits(node: Node, _: &Options) -> Option<Vec<Edit>> {
    let (range, is_pattern) = match node.kind() {
        Kind::Expr(Expr::Range(range)) if is_used_on_the_spot(node) => (range, false),
        Kind::Pat(Pat::Range(range))
            if node.is_tested_pattern() || node.arm_with_fallback().is_some() =>
        {
            (range, true)
        }
        _ => return None,
    };
    let limits = range.limits.span().byte_range();
    let edit = match (&range.limits, range.start.as_deref(), &range.end) {
        (RangeLimits::Closed(_), _, Some(_)) => Edit::new(limits, ".."),
        _ if is_pattern => return None,
        (_, _, Some(_)) => Edit::new(limits, "..="),
        (_, Some(_), None) if matches!(node.parent().expr(), Some(Expr::Index(_))) => {
            Edit::new(limits, " + 1..")
        }
        _ => return None,
    };
    if node.receiving().is_some_and(|call| call.method == "contains") {
        let subject = node.with_parentheses().parent().child(1).excerpt();
        let condition =
            format!("{} == {}", subject.trim_start_matches('&'), node.children().last()?.excerpt());
        return Some(vec![edit.differing_when(condition, None)]);
    }
    // Inside another pattern, a range is only about a part of what is matched.
    let holder = node.lineage().skip(1).find(|it| !matches!(it.kind(), Kind::Pat(Pat::Or(_))))?;
    if let (Kind::Arm(_), true) = (holder.kind(), is_pattern) {
        let end = node.tree.tokens.excerpt(edit.range.end..node.end());
        let condition = format!("{} == {end}", holder.parent().child(0).excerpt());
        return Some(vec![edit.differing_when(condition, None)]);
    }
    Some(vec![edit])
}

/// `..` and `..=` are different types, which matters wherever a range is kept or passed on.
fn is_used_on_the_spot(range: Node) -> bool {
    match range.with_parentheses().parent().expr() {
        Some(Expr::Index(_) | Expr::ForLoop(_)) => true,
        Some(Expr::MethodCall(call)) => {
            range.receiving().is_some()
                || ["drain", "get", "get_mut"].iter().any(|it| call.method == it)
        }
        _ => false,
    }
}
