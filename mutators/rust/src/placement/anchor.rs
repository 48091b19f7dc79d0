//! Chooses the code that a mutant's switch wraps.

use std::ops::Range;

use syn::spanned::Spanned;
use syn::{Expr, Item, Pat, Stmt};
use unnoticed_model::Mutant;

use super::Target;
use super::temporaries::leaves_none;
use crate::blocks;
use crate::syntax::{Kind, Node, attributes, shape};

#[derive(Clone, Copy)]
pub struct Anchor<'a> {
    pub node: Node<'a>,
    pub form: Form,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Form {
    /// An expression within another.
    Operand,
    /// The body of an arm, a closure or an `else`.
    Branch,
    /// A statement, or all those of a block.
    Statements,
    /// A function's body or result. The copy returns ahead of it, and it stays as it is.
    /// The copy drops its temporaries in the order of the 2024 edition.
    EarlyReturn,
    /// A match arm whose pattern the edit narrows. A guard turns away what no longer matches.
    Guard,
}

impl Anchor<'_> {
    pub fn range(self) -> Range<usize> {
        match self.node.kind() {
            Kind::Block => self.node.inside(),
            Kind::Arm(_) => pattern(self.node).range(),
            _ => self.node.range(),
        }
    }

    pub fn copied_size(self, target: Target) -> usize {
        (self.range().len() + target.mutant.replacement.len())
            .saturating_sub(target.mutant.original.len())
    }
}

/// An arm's pattern, without its guard.
pub fn pattern(arm: Node) -> Node {
    let whole = arm.child(0);
    if matches!(whole.kind(), Kind::Pat(Pat::Guard(_))) { whole.child(0) } else { whole }
}

pub fn find(target: Target) -> Option<Anchor> {
    let Target { mutant, node, .. } = target;
    // A reviewer's edit may regroup the code around it in any way.
    if mutant.operator == Mutant::NAMED || matches!(node.kind(), Kind::Macro(_, None)) {
        return None;
    }
    if super::destructors::may_be_left(target) {
        return None;
    }
    let owner = node.owner();
    for candidate in regrouped(target).lineage().take_while(|it| *it != owner) {
        if is_instrumentable(candidate)
            && let Some(form) = form(candidate, target)
        {
            let anchor = Anchor { node: candidate, form };
            return (form == Form::Guard || !copies_an_item(anchor, mutant)).then_some(anchor);
        }
        // A switch further out would be compiled even where the edit is not.
        if candidate.attributes().iter().any(|it| attributes::condition(it).is_some()) {
            break;
        }
    }
    None
}

/// An operator of another precedence regroups the whole chain that it is in.
fn regrouped(Target { mutant, node, .. }: Target) -> Node {
    let Some(Expr::Binary(_)) =
        node.expr().filter(|_| matches!(&*mutant.operator, "logic" | "bitwise"))
    else {
        return node;
    };
    let is_link = |node: &Node| match node.parent().expr() {
        Some(Expr::Binary(it)) => {
            mutant.operator == "logic" && shape::is_lazy(&it.op) || is_bitwise(&it.op)
        }
        _ => false,
    };
    node.lineage().find(|it| !is_link(it)).unwrap_or(node)
}

fn is_bitwise(op: &syn::BinOp) -> bool {
    matches!(op, syn::BinOp::BitAnd(_) | syn::BinOp::BitOr(_) | syn::BinOp::BitXor(_))
}

fn form(node: Node, target: Target) -> Option<Form> {
    match node.kind() {
        Kind::Expr(expr) => expression_form(node, expr, target),
        Kind::Stmt(Stmt::Expr(..) | Stmt::Macro(_)) if node.is_tail() => tail_form(node, target),
        Kind::Stmt(Stmt::Expr(..) | Stmt::Macro(_)) => Some(Form::Statements),
        Kind::Block if node.parent().signature().is_some() => {
            can_return_early(node, target).then_some(Form::EarlyReturn)
        }
        Kind::Block => {
            (is_scope(node) && !may_change_type(node, target)).then_some(Form::Statements)
        }
        Kind::Arm(_) => can_guard(node, target).then_some(Form::Guard),
        _ => None,
    }
}

fn can_guard(arm: Node, target: Target) -> bool {
    let narrows = matches!(&*target.mutant.operator, "match-arm" | "range")
        && target.node.arm_with_fallback().is_some_and(|it| it.0 == arm);
    // A guard on an alternative borrows the whole value, which a binding might move. Any guard
    // extends a binding's borrow to the later arms, if that borrow is returned.
    let minds_bindings = target.node != arm || returns_mention(arm, "mut");
    narrows && !(minds_bindings && pattern(arm).has_binding())
}

fn expression_form(node: Node, expr: &Expr, target: Target) -> Option<Form> {
    if shape::binds(expr) || may_change_type(node, target) {
        return None;
    }
    if blocks::is_branch(node) {
        return Some(Form::Branch);
    }
    let drops_its_temporaries = match node.parent().kind() {
        Kind::Stmt(Stmt::Local(local)) => {
            !shape::is_place(expr) || shape::bound_name(&local.pat).is_some()
        }
        // Such an expression may be all that ends its statement.
        Kind::Stmt(_) => return None,
        Kind::Expr(Expr::Binary(it)) => shape::is_lazy(&it.op),
        _ => node.is_condition(),
    };
    (drops_its_temporaries || is_plain_operand(node, expr, target)).then_some(Form::Operand)
}

/// A computed value that is the same wherever its temporaries end.
fn is_plain_operand(node: Node, expr: &Expr, target: Target) -> bool {
    let computes = match expr {
        Expr::Binary(it) => !shape::is_assignment(&it.op),
        Expr::Unary(_) | Expr::Call(_) | Expr::MethodCall(_) => !shape::is_place(expr),
        _ => false,
    };
    // Under `&`, the expected type would be forced on each arm, which rules out deref coercion.
    let is_borrowed = matches!(node.with_parentheses().parent().expr(), Some(Expr::Reference(_)));
    // A constant may be promoted to a static, or take its type from a cast around it.
    computes
        && !is_borrowed
        && !shape::is_constant(expr)
        && !retypes(target)
        && leaves_none(expr)
        && !node.subtree().any(has_unique_type)
}

fn tail_form(tail: Node, target: Target) -> Option<Form> {
    let block = tail.parent();
    let declares =
        |it: Node| matches!(it.kind(), Kind::Stmt(Stmt::Local(_) | Stmt::Macro(_))) && it != tail;
    // Before the 2024 edition a tail's temporaries outlive the block's variables.
    let keeps_order = tail.child(0).expr().is_some_and(leaves_none)
        || is_scope(block) && !block.children().any(declares);
    if keeps_order && !may_change_type(tail, target) {
        return Some(Form::Statements);
    }
    (tail.is_returned() && tail.attributes().is_empty() && can_return_early(tail, target))
        .then_some(Form::EarlyReturn)
}

/// A block at whose end its temporaries are dropped.
fn is_scope(block: Node) -> bool {
    match block.parent().kind() {
        Kind::Expr(
            Expr::If(_) | Expr::While(_) | Expr::ForLoop(_) | Expr::Loop(_) | Expr::Async(_),
        ) => true,
        Kind::Function(_) => true,
        Kind::Expr(Expr::Block(_)) => blocks::is_branch(block.parent()),
        _ => false,
    }
}

fn can_return_early(node: Node, target: Target) -> bool {
    !returns_mention(node, "impl") || !retypes(target) && !node.subtree().any(has_unique_type)
}

/// Whether the return type of the function around `node` has `word` in it.
fn returns_mention(node: Node, word: &str) -> bool {
    let ty = node.function().and_then(Node::return_type);
    ty.is_some_and(|ty| node.tree.tokens.words(ty.span().byte_range()).any(|it| it == word))
}

/// Whether the edited expression may be of another type, as `char::to_lowercase` is to its twin.
fn retypes(Target { mutant, .. }: Target) -> bool {
    matches!(&*mutant.operator, "chain" | "range")
        || matches!(&*mutant.original, "to_lowercase" | "to_uppercase")
}

fn has_unique_type(node: Node) -> bool {
    matches!(node.expr(), Some(Expr::Closure(_) | Expr::Async(_)))
}

/// Whether the copy's value may be of another type than the original's, and nothing names it.
fn may_change_type(node: Node, target: Target) -> bool {
    let any_part = || node.children().any(|it| may_change_type(it, target));
    match node.kind() {
        Kind::Block => {
            node.children().last().is_some_and(|it| it.is_tail() && may_change_type(it, target))
        }
        Kind::Stmt(_) | Kind::Part => any_part(),
        Kind::Arm(_) | Kind::Expr(Expr::If(_) | Expr::Match(_)) => {
            node.children().skip(1).any(|it| may_change_type(it, target))
        }
        Kind::Expr(expr) => match expr {
            Expr::Closure(_) | Expr::Async(_) => true,
            Expr::MethodCall(_) if shape::is_iterator(expr) => {
                retypes(target) || node.subtree().any(has_unique_type)
            }
            Expr::Call(_)
            | Expr::Struct(_)
            | Expr::Tuple(_)
            | Expr::Reference(_)
            | Expr::Paren(_)
            | Expr::Block(_) => any_part(),
            _ => false,
        },
        _ => false,
    }
}

/// A second `impl` or `static` would clash with the first, or split its state.
fn copies_an_item(anchor: Anchor, mutant: &Mutant) -> bool {
    let is_item = |it: Node| matches!(it.kind(), Kind::Stmt(Stmt::Item(item)) if !matches!(item, Item::Use(_) | Item::Const(_) | Item::Fn(_)));
    anchor.node.subtree().any(|it| is_item(it) && !mutant.range().contains(&it.start()))
}

/// Whether a call to the runtime can stand here, given that a `const fn` can lose its `const`.
pub fn is_instrumentable(node: Node) -> bool {
    matches!(node.owner().kind(), Kind::Function(_) | Kind::Expr(Expr::Closure(_) | Expr::Async(_)))
        && !node.is_sealed()
}
