use syn::{Expr, Lit, Stmt};
use unnoticed_model::{Operator, Options, Rule};

use super::Edit;
use crate::syntax::{Kind, Node, shape};

pub const RULE: Rule = Rule {
    operator: &Operator::CONSTANT,
    summary: "Changes a number by one, or flips a boolean.",
    before: "const RETRIES: u8 = 3;",
    after: "const RETRIES: u8 = 2;",
};

pub fn edits(node: Node, _: &Options) -> Option<Vec<Edit>> {
    let expr @ Expr::Lit(literal) = node.expr()? else { return off_by_one(node) };
    if !stands_alone(node) {
        return None;
    }
    let replacement = match &literal.lit {
        Lit::Bool(it) => (!it.value).to_string(),
        Lit::Int(it) => {
            // Going down never leaves the type's range, and staying above 0 keeps divisors valid.
            let value = shape::integer(expr)?;
            let value = if value > 1 { value - 1 } else { value + 1 };
            let digits = if node.text().starts_with("0x") {
                format!("{value:#x}")
            } else {
                value.to_string()
            };
            digits + it.suffix()
        }
        Lit::Float(it) => format!(
            "{:?}{}",
            it.base10_parse::<f64>().ok().filter(|it| it.abs() < 1e6)? + 1.0,
            it.suffix()
        ),
        _ => return None,
    };
    Some(vec![Edit::new(node.range(), replacement)])
}

/// An integer that is passed on, or used as an index.
fn off_by_one(node: Node) -> Option<Vec<Edit>> {
    let is_passed = !node.is_first()
        && matches!(node.parent().expr()?, Expr::Call(_) | Expr::MethodCall(_) | Expr::Index(_));
    // There the edit would be undefined behaviour, or would cost a build.
    let is_delicate = |it: Node| {
        matches!(it.expr(), Some(Expr::Unsafe(_)))
            || it.signature().is_some_and(|it| it.constness.is_some())
            || it.signature().is_some()
                && it.words().take_while(|it| *it != "fn").any(|it| it == "unsafe")
    };
    let is_wanted = is_passed
        && node.is_plainly_an_integer()
        && node.owner().signature().is_some()
        && !node.lineage().any(is_delicate);
    is_wanted.then(|| vec![Edit { spare: true, ..Edit::new(node.range(), node.line() + " + 1") }])
}

/// Where no other operator would show that the value goes unchecked.
fn stands_alone(literal: Node) -> bool {
    let parent = literal.parent();
    match parent.kind() {
        // Discriminants must stay distinct.
        Kind::Constant(_) => !matches!(parent.parent().kind(), Kind::Item(syn::Item::Enum(_))),
        Kind::Stmt(Stmt::Local(_)) | Kind::Expr(Expr::MethodCall(_)) => true,
        // Each row of a constant table would cost a build.
        Kind::Part | Kind::Expr(Expr::Call(_) | Expr::Repeat(_) | Expr::Tuple(_)) => {
            !matches!(literal.owner().kind(), Kind::Constant(_)) && !parent.is_returned()
        }
        _ => false,
    }
}
