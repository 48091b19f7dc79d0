//! Edits that are more often noise than not. They are run, and do not block.

use syn::{BinOp, Expr, Lit, Pat, Stmt};
use unnoticed_model::Tier;

use super::Candidate;
use super::helpers::Helpers;
use super::machine::Widths;
use crate::syntax::{Kind, Node, Tree, shape, types};

const CHECKED: [&str; 4] = ["checked_add", "checked_div", "checked_mul", "checked_sub"];

pub struct Doubts {
    helpers: Helpers,
    widths: Widths,
}

impl Doubts {
    pub fn new(tree: &Tree) -> Self {
        Self { helpers: Helpers::new(tree), widths: Widths::new(tree) }
    }

    pub fn tier(&self, candidate: &Candidate) -> Tier {
        let node = candidate.node;
        let doubts = [
            ends_the_alphabet,
            follows_an_overflow_check,
            skips_a_shortcut,
            forces_a_carry,
            only_leaks,
            empties_nothing,
        ];
        let is_doubtful = words_an_error(node)
            || self.helpers.contain(node)
            || self.widths.decide(node)
            || doubts.iter().any(|doubt| doubt(candidate));
        if is_doubtful { Tier::Advisory } else { candidate.operator.tier }
    }
}

/// `Display` for an error is its message.
pub fn words_an_error(node: Node) -> bool {
    node.enclosing_impl().is_some_and(|block| {
        types::trait_name(block).is_some_and(|name| name == "Display")
            && types::name(&block.self_ty).trim_end_matches("Kind").ends_with("Error")
    })
}

/// `'a'..='z'` is an idiom for a letter, and nobody chose its end.
fn ends_the_alphabet(Candidate { node, operator, .. }: &Candidate) -> bool {
    let (Kind::Pat(Pat::Range(range)) | Kind::Expr(Expr::Range(range))) = node.kind() else {
        return false;
    };
    let Some(Expr::Lit(end)) = range.end.as_deref() else { return false };
    let last = match &end.lit {
        Lit::Char(it) => it.value(),
        Lit::Byte(it) => it.value().into(),
        _ => return false,
    };
    operator.id == "range" && last.eq_ignore_ascii_case(&'z')
}

/// Of two overflow checks in a row, the first often leaves the second nothing to catch.
fn follows_an_overflow_check(Candidate { node, operator, .. }: &Candidate) -> bool {
    const NEARBY: usize = 400;
    if operator.id != "near-miss" || !node.expr().is_some_and(|it| shape::calls(it, &CHECKED)) {
        return false;
    }
    let statements = node.lineage().filter(|it| matches!(it.kind(), Kind::Stmt(_)));
    statements.take(2).any(|statement| {
        let from = statement.parent().start().max(statement.start().saturating_sub(NEARBY));
        let before = node.tree.tokens.words(from..statement.start()).rev().skip(1);
        let mut previous = before.take_while(|word| !matches!(*word, ";" | "}"));
        previous.any(|word| CHECKED.contains(&word))
    })
}

/// A way out for one and the same object, or for nothing left to do, mostly just saves time.
fn skips_a_shortcut(Candidate { node, edit, .. }: &Candidate) -> bool {
    let guard = match &*edit.replacement {
        "false" => Some(node.parent()),
        "continue" => node.lineage().nth(3),
        _ => None,
    };
    let Some((guard, Expr::If(branch))) = guard.and_then(|it| Some((it, it.expr()?))) else {
        return false;
    };
    let ([Stmt::Expr(exit, _)], None) = (&branch.then_branch.stmts[..], &branch.else_branch) else {
        return false;
    };
    let is_idle = match &*branch.cond {
        Expr::Binary(it) => matches!(it.op, BinOp::Eq(_)) && shape::integer(&it.right) == Some(0),
        other => shape::calls(other, &["is_empty"]),
    };
    let mut loops = guard.lineage().filter_map(Node::expr).filter(|it| shape::is_loop(it));
    match exit {
        Expr::Return(it) => shape::calls(&branch.cond, &["ptr_eq"]) || is_idle && it.expr.is_none(),
        // Any other loop may need it in order to end.
        Expr::Break(_) => is_idle && matches!(loops.next(), Some(Expr::ForLoop(_))),
        _ => false,
    }
}

/// In `if n >= 60 { minutes += n / 60; n %= 60; }`, the branch does nothing to a smaller `n`.
fn forces_a_carry(Candidate { node, edit, .. }: &Candidate) -> bool {
    let (Some(Expr::Binary(test)), Some(Expr::If(branch))) = (node.expr(), node.parent().expr())
    else {
        return false;
    };
    let is_guard = matches!(test.op, BinOp::Gt(_) | BinOp::Ge(_)) && branch.else_branch.is_none();
    if edit.replacement != "true" || !is_guard {
        return false;
    }
    let [value, unit] = [0, 1].map(|side| node.child(side).words().collect::<String>());
    let carries = |statement: Node| {
        let text: String = statement.words().collect();
        ["/", "%", "%="].iter().any(|sign| text.contains(&format!("{value}{sign}{unit}")))
    };
    node.next().is_some_and(|block| block.children().all(carries))
}

/// Callers mostly treat no collection as they do an empty one.
fn empties_nothing(Candidate { node, edit, .. }: &Candidate) -> bool {
    node.text() == "None" && edit.replacement.ends_with("::new())")
}

/// An ordinary test cannot see that memory was not given back.
fn only_leaks(Candidate { node, operator, .. }: &Candidate) -> bool {
    matches!(operator.id, "body" | "statement")
        && node.enclosing_impl().and_then(types::trait_name).is_some_and(|name| name == "Drop")
        && node.mentions(&["dealloc", "deallocate", "free"])
}
