use syn::{Expr, Pat};
use unnoticed_model::{Operator, Options, Rule};

use super::Edit;
use crate::syntax::{Node, shape, types};

pub const RULE: Rule = Rule {
    operator: &Operator::RETURN_VALUE,
    summary: "Replaces one of a function's results with a plain value.",
    before: "fn half(n: u8) -> Option<u8> { if n > 0 { Some(n / 2) } else { None } }",
    after: "fn half(n: u8) -> Option<u8> { if n > 0 { None } else { None } }",
};

pub fn edits(node: Node, options: &Options) -> Option<Vec<Edit>> {
    let expr = node.expr()?;
    if shape::calls(expr, &["Err"]) {
        return None;
    }
    let edit = replace(node, options)?;
    // Other operators already invert these.
    let is_logic = matches!(expr, Expr::Binary(_) | Expr::Unary(_)) && edit.replacement == "false";
    (!is_logic).then(|| vec![edit])
}

/// Another value in place of one of several results. The `body` operator covers an only result.
pub fn replace(node: Node, options: &Options) -> Option<Edit> {
    let expr = node.expr()?;
    let passes_on = matches!(
        expr,
        Expr::If(_)
            | Expr::Match(_)
            | Expr::Block(_)
            | Expr::Unsafe(_)
            | Expr::Paren(_)
            | Expr::Loop(_)
    );
    if passes_on || shape::diverges(expr) || !node.is_returned() {
        return None;
    }
    let function = node.function()?;
    let is_other_return =
        |it: Node| matches!(it.expr(), Some(Expr::Return(_))) && it != node.parent();
    let is_one_of_several =
        crate::blocks::around(node).nth(1).is_some() || function.subtree().any(is_other_return);
    if !is_one_of_several || node.subtree().any(takes_its_type_from_use) {
        return None;
    }
    let value =
        function.results(options).into_iter().find(|value| !types::spells(node.words(), value))?;
    (value != "()").then(|| Edit::new(node.range(), value))
}

/// A variable such as `let all = items.collect();`, which has no type once it is not returned.
fn takes_its_type_from_use(node: Node) -> bool {
    let declared = node.expr().and_then(shape::variable).and_then(|name| node.declaration(&name));
    declared.is_some_and(|(_, local)| {
        let open =
            ["collect", "default", "deserialize", "into", "parse", "product", "sum", "try_into"];
        !matches!(local.pat, Pat::Type(_))
            && local.init.as_ref().is_some_and(|it| shape::calls(shape::action(&it.expr), &open))
    })
}
