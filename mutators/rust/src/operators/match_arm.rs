use syn::{Expr, Pat};
use unnoticed_model::{Operator, Options, Rule};

use super::Edit;
use crate::syntax::{Kind, Node, shape};

pub const RULE: Rule = Rule {
    operator: &Operator::MATCH_ARM,
    summary: "Lets an arm, or one alternative of it, fall through to the catch-all arm.",
    before: "fn cost(n: u8) -> u8 { match n { 0 => 5, _ => 9 } }",
    after: "fn cost(n: u8) -> u8 { match n {  _ => 9 } }",
};

pub fn edits(node: Node, _: &Options) -> Option<Vec<Edit>> {
    if !matches!(node.kind(), Kind::Arm(_) | Kind::Pat(Pat::Or(_))) {
        return None;
    }
    let (arm, fallback) = node.arm_with_fallback()?;
    let Some(Expr::Match(choice)) = arm.parent().expr() else { return None };
    let Kind::Arm(own) = node.kind() else { return Some(Edit::drop_each(node)) };
    // Forcing the guard, or dropping each alternative, says more.
    let is_covered = matches!(own.pat, Pat::Guard(_) | Pat::Or(_));
    let alone_gives_type = shape::diverges(&fallback.body)
        && !arm.is_returned()
        && choice.arms.iter().all(|it| std::ptr::eq(it, own) || shape::diverges(&it.body));
    if is_covered || alone_gives_type || !arm.attributes().is_empty() {
        return None;
    }
    let condition =
        format!("matches!({}, {})", arm.parent().child(0).excerpt(), arm.child(0).excerpt());
    Some(vec![Edit::new(arm.range(), "").differing_when(condition, None)])
}
