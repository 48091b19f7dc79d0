use syn::{Expr, Stmt};
use unnoticed_model::{Operator, Options, Rule};

use super::{Edit, return_value};
use crate::syntax::{Kind, Node, macros, shape};

pub const RULE: Rule = Rule {
    operator: &Operator::ERROR_PATH,
    summary: "Ignores an error, or skips the code that raises one.",
    before: "fn save(n: u8) -> Result<u8, ()> { check(n)?; Ok(n) }",
    after: "fn save(n: u8) -> Result<u8, ()> { check(n); Ok(n) }",
};

pub fn edits(node: Node, options: &Options) -> Option<Vec<Edit>> {
    let edit = match node.kind() {
        Kind::Expr(Expr::Try(it)) if is_statement(node) && !is_output(&it.expr) => {
            Edit::new(node.end() - 1..node.end(), "")
        }
        Kind::Expr(expr) if shape::calls(expr, &["Err"]) => return_value::replace(node, options)?,
        Kind::Stmt(stmt) if is_skippable(node, stmt, options) => Edit::delete(node),
        _ => return None,
    };
    Some(vec![edit])
}

fn is_statement(node: Node) -> bool {
    matches!(node.parent().kind(), Kind::Stmt(Stmt::Expr(_, Some(_))))
}

/// Nobody makes each single write fail.
fn is_output(expr: &Expr) -> bool {
    let prefixes = ["write", "fmt", "flush", "serialize", "pad", "print"];
    shape::callee(shape::action(expr))
        .is_some_and(|name| prefixes.iter().any(|it| name.starts_with(it)))
}

fn is_skippable(node: Node, stmt: &Stmt, options: &Options) -> bool {
    let raises = match stmt {
        Stmt::Macro(it) if it.semi_token.is_some() => match &*macros::name(&it.mac) {
            "ensure" => return true,
            // In a private function it guards an invariant, which no test can break.
            "assert" | "assert_eq" | "assert_ne" => {
                let function = node.parent().parent();
                return function.signature().is_some()
                    && function.words().next() == Some("pub")
                    && function.words().nth(1) != Some("(");
            }
            name => name == "bail" || name == "panic",
        },
        Stmt::Expr(Expr::Return(it), _) => {
            it.expr.as_ref().is_some_and(|value| shape::calls(value, &["Err"]))
                && return_value::replace(node.child(0).child(0), options).is_none()
        }
        _ => false,
    };
    raises && node.lone_if().is_some() && !node.is_all_of_a_branch()
}
