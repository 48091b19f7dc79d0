use syn::Expr;
use unnoticed_model::{Operator, Options, Rule};

use super::Edit;
use crate::syntax::{Node, shape};

pub const RULE: Rule = Rule {
    operator: &Operator::CHAIN,
    summary: "Drops one call from a chain.",
    before: "fn size(n: i32) -> i32 { n.abs() }",
    after: "fn size(n: i32) -> i32 { n }",
};

/// They give the type that they take. Each comes with the number of its arguments.
const KEEPING: [(&str, usize); 5] =
    [("abs", 0), ("clamp", 2), ("or", 1), ("or_else", 1), ("then_with", 1)];
/// They give something that has the same methods, so they can go where more of a chain follows.
const ADAPTING: [(&str, usize); 13] = [
    ("filter", 1),
    ("rev", 0),
    ("skip", 1),
    ("skip_while", 1),
    ("step_by", 1),
    ("take", 1),
    ("take_while", 1),
    ("to_ascii_lowercase", 0),
    ("to_ascii_uppercase", 0),
    ("trim", 0),
    ("trim_end", 0),
    ("trim_matches", 1),
    ("trim_start", 0),
];

pub fn edits(node: Node, _: &Options) -> Option<Vec<Edit>> {
    let Expr::MethodCall(call) = node.expr()? else { return None };
    let is_in = |table: &[(&str, usize)]| {
        table.iter().any(|it| call.method == it.0 && call.args.len() == it.1)
    };
    let goes_on =
        node.receiving().is_some() || matches!(node.parent().expr(), Some(Expr::ForLoop(_)));
    let adapts = goes_on
        && is_in(&ADAPTING)
        && (call.method != "take" || shape::is_iterator(&call.receiver));
    // On a `Result`, they may change the type of the error.
    let keeps = is_in(&KEEPING)
        && !call.args.iter().any(|it| {
            shape::calls(it, &["Err"]) || matches!(it, Expr::Closure(it) if !it.inputs.is_empty())
        });
    let receiver = node.child(0);
    ((adapts || keeps) && receiver.text() != "self")
        .then(|| vec![Edit::new(receiver.end()..node.end(), "")])
}
