use syn::{Expr, Pat, Stmt};
use unnoticed_model::{Operator, Options, Rule};

use super::{Edit, assignment};
use crate::syntax::{Kind, Node, macros, shape, types};

pub const RULE: Rule = Rule {
    operator: &Operator::STATEMENT,
    summary: "Deletes a call or an assignment.",
    before: "fn reset(all: &mut Vec<u8>) { all.clear(); all.push(0); }",
    after: "fn reset(all: &mut Vec<u8>) {  all.push(0); }",
};

/// How many uses of a variable are searched for one that gives it a type.
const USES: usize = 32;

pub fn edits(node: Node, _: &Options) -> Option<Vec<Edit>> {
    if let (Kind::Arm(_), Some(Expr::Assign(it))) = (node.parent().kind(), node.expr()) {
        // A variable may be getting its first value.
        return shape::variable(&it.left).is_none().then(|| vec![Edit::new(node.range(), "()")]);
    }
    let deletable = match node.kind() {
        Kind::Stmt(Stmt::Expr(expr, Some(_))) => is_deletable(node, expr),
        Kind::Stmt(Stmt::Macro(it)) => {
            it.semi_token.is_some()
                && matches!(&*macros::name(&it.mac), "print" | "println" | "tri" | "try" | "r#try")
        }
        _ => false,
    };
    (deletable && !node.is_all_of_a_branch()).then(|| vec![Edit::delete(node)])
}

fn is_deletable(statement: Node, expr: &Expr) -> bool {
    match shape::action(expr) {
        Expr::Assign(it) => !initialises(statement, &it.left) && !may_revive(statement.child(0)),
        Expr::Binary(it) => {
            shape::is_assignment(&it.op) && assignment::edit(statement.child(0)).is_none()
        }
        Expr::MethodCall(it) if alone_gives_type(statement, &it.receiver) => false,
        call @ (Expr::Call(_) | Expr::MethodCall(_) | Expr::Macro(_)) => {
            !shape::diverges(call)
                && !shape::calls(call, &["drop", "forget"])
                && !must_diverge(statement)
        }
        _ => false,
    }
}

/// Whether the assignment may refill a variable that was moved from, or end a borrow.
fn may_revive(assignment: Node) -> bool {
    let (target, value) = (assignment.child(0), assignment.child(1));
    let Some(name) = target.expr().and_then(shape::variable) else { return false };
    let is_plain = |expr: &Expr| match expr {
        Expr::MethodCall(call) => shape::is_observer(call),
        _ => {
            matches!(expr, Expr::Lit(_) | Expr::Binary(_) | Expr::Cast(_) | Expr::Path(_))
                && shape::variable(expr).is_none()
        }
    };
    let first_value = assignment.declaration(&name).and_then(|(_, local)| local.init.as_ref());
    let is_copied = value.expr().is_some_and(is_plain)
        || first_value.is_some_and(|it| is_plain(&it.expr))
        || target.variable_type().is_some_and(|it| types::is_integer(&it) || it == "str");
    !is_copied && !value.mentions(&[&name])
}

fn initialises(statement: Node, target: &Expr) -> bool {
    if let Expr::Tuple(targets) = target {
        return targets.elems.iter().any(|it| initialises(statement, it));
    }
    let declared = shape::variable(target).and_then(|name| statement.declaration(&name));
    declared.is_some_and(|(_, local)| local.init.is_none()) || alone_gives_type(statement, target)
}

/// Whether a variable that began as `Vec::new()` or `None` would be left without a type.
fn alone_gives_type(statement: Node, variable: &Expr) -> bool {
    let Some(name) = shape::variable(variable) else { return false };
    let Some((declaration, local)) = statement.declaration(&name) else { return false };
    let value: String = declaration.child(1).words().take(8).collect();
    let open = value == "None"
        || value == "vec![]"
        || ["Vec::", "VecDeque::", "Hash", "BTree", "BinaryHeap::"]
            .iter()
            .any(|it| value.starts_with(it));
    if !open || value.contains("::<") || matches!(local.pat, Pat::Type(_)) {
        return false;
    }
    let gives_type = |node: Node| match node.receiving() {
        Some(call) => node.start() < statement.start() && !call.args.is_empty(),
        None => {
            node.is_returned()
                || matches!(
                    node.parent().kind(),
                    Kind::Part | Kind::Expr(Expr::Call(_) | Expr::Tuple(_))
                )
        }
    };
    // A method's result is only usable if the type is known by then.
    let is_decisive = |node: &Node| {
        gives_type(*node)
            || node.start() >= statement.end()
                && !matches!(node.parent().parent().kind(), Kind::Stmt(Stmt::Expr(_, Some(_))))
    };
    !declaration.later_uses(&name).take(USES).find(is_decisive).is_some_and(gives_type)
}

/// A last statement where a value is due can only be a call that never returns.
fn must_diverge(statement: Node) -> bool {
    let block = statement.parent();
    let is_due =
        block.is_returned() && block.function().is_some_and(|it| it.return_type().is_some());
    let is_let_else = matches!(block.parent().parent().kind(), Kind::Stmt(Stmt::Local(_)));
    statement.is_last() && (is_due || is_let_else)
}
