//! Edits that provably change nothing, or nothing that another mutant does not.

use syn::{BinOp, Expr};

use super::{Candidate, Filter};
use crate::syntax::{shape, types};

pub const EQUIVALENT: Filter = Filter {
    name: "equivalent",
    reason: "an edit that cannot change any result",
    applies: |candidate| {
        has_neutral_operand(candidate)
            || picks_between_equals(candidate)
            || repeats_the_fallback(candidate)
            || only_asks_for_blank(candidate)
    },
};

pub const DUPLICATE: Filter = Filter {
    name: "duplicate",
    reason: "an unsigned value or a length against zero, where forcing the condition does the same",
    applies: compares_unsigned_with_zero,
};

/// `x * 1`, `x + 0` and `x << 0`.
fn has_neutral_operand(Candidate { node, operator, .. }: &Candidate) -> bool {
    let Some(Expr::Binary(binary)) = node.expr() else { return false };
    let neutral = match binary.op {
        BinOp::Mul(_) | BinOp::Div(_) | BinOp::MulAssign(_) | BinOp::DivAssign(_) => 1,
        BinOp::Add(_)
        | BinOp::Sub(_)
        | BinOp::Shl(_)
        | BinOp::Shr(_)
        | BinOp::AddAssign(_)
        | BinOp::SubAssign(_) => 0,
        _ => return false,
    };
    matches!(operator.id, "arithmetic" | "bitwise" | "assignment")
        && shape::integer(&binary.right) == Some(neutral)
}

/// `if a > b { a } else { b }` and `if a > b { b = a; }`.
fn picks_between_equals(Candidate { node, operator, .. }: &Candidate) -> bool {
    if operator.id != "boundary" || !node.is_condition() || !node.expr().is_some_and(shape::is_pure)
    {
        return false;
    }
    let Some(Expr::If(_)) = node.parent().expr() else { return false };
    let (a, b): (String, String) =
        (node.child(0).words().collect(), node.child(1).words().collect());
    let shown = 2 * node.words().count() + 8;
    let rest: String =
        node.tree.tokens.words(node.end()..node.parent().end()).take(shown).collect();
    [(&a, &b), (&b, &a)]
        .iter()
        .any(|(a, b)| rest == format!("{{{a}}}else{{{b}}}") || rest == format!("{{{a}={b};}}"))
}

/// An arm next to the catch-all one that does just the same.
fn repeats_the_fallback(Candidate { node, operator, .. }: &Candidate) -> bool {
    let Some((arm, _)) = node.arm_with_fallback().filter(|_| operator.id == "match-arm") else {
        return false;
    };
    arm.next().is_some_and(|next| next.is_last() && next.child(1).words().eq(arm.child(1).words()))
        && !arm.child(0).has_binding()
}

/// Text is blank after trimming one end exactly when it is after trimming both.
fn only_asks_for_blank(Candidate { node, edit, .. }: &Candidate) -> bool {
    matches!(&*edit.replacement, "trim" | "trim_start" | "trim_end")
        && node.receiving().is_some_and(|call| call.method == "is_empty")
}

fn compares_unsigned_with_zero(Candidate { node, operator, .. }: &Candidate) -> bool {
    let Some(Expr::Binary(binary)) = node.expr() else { return false };
    operator.id == "boundary"
        && node.is_condition()
        && matches!(node.parent().expr(), Some(Expr::If(_)))
        && shape::integer(&binary.right) == Some(0)
        && (shape::calls(&binary.left, &["len"])
            || node.child(0).variable_type().is_some_and(|name| types::is_unsigned(&name)))
}
