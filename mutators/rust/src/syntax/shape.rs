//! What an expression or a pattern evidently is, without knowing any types.

use syn::{BinOp, Expr, Ident, Lit, Pat, Stmt, UnOp};

use super::macros;

/// Methods that by convention only look at their receiver, and give a number or a boolean.
const OBSERVERS: [&str; 8] =
    ["is_empty", "is_err", "is_none", "is_null", "is_ok", "is_some", "len", "is_nan"];

pub fn last_name(path: &syn::Path) -> String {
    path.segments.last().map(|it| it.ident.to_string()).unwrap_or_default()
}

pub fn bare(expr: &Expr) -> &Expr {
    match expr {
        Expr::Paren(it) => bare(&it.expr),
        _ => expr,
    }
}

/// The name, if the expression is a single lower-case one.
pub fn variable(expr: &Expr) -> Option<String> {
    let Expr::Path(it) = expr else { return None };
    it.path.get_ident().filter(|name| is_lower(name)).map(Ident::to_string)
}

fn is_lower(name: &Ident) -> bool {
    !name.to_string().starts_with(char::is_uppercase)
}

/// The name of the function, method or macro that it calls.
pub fn callee(expr: &Expr) -> Option<String> {
    match expr {
        Expr::MethodCall(it) => Some(it.method.to_string()),
        Expr::Macro(it) => Some(macros::name(&it.mac)),
        Expr::Call(it) => match &*it.func {
            Expr::Path(function) => Some(last_name(&function.path)),
            _ => None,
        },
        _ => None,
    }
}

pub fn calls(expr: &Expr, names: &[&str]) -> bool {
    callee(expr).is_some_and(|name| names.contains(&&*name))
}

/// The call under any `?`, `.await` and `.unwrap()`.
pub fn action(expr: &Expr) -> &Expr {
    match expr {
        Expr::Try(it) => action(&it.expr),
        Expr::Await(it) => action(&it.base),
        Expr::MethodCall(it) if calls(expr, &["unwrap", "expect"]) => action(&it.receiver),
        _ => expr,
    }
}

pub fn integer(expr: &Expr) -> Option<u128> {
    match bare(expr) {
        Expr::Lit(syn::ExprLit { lit: Lit::Int(it), .. }) => it.base10_parse().ok(),
        _ => None,
    }
}

pub fn is_loop(expr: &Expr) -> bool {
    matches!(expr, Expr::Loop(_) | Expr::While(_) | Expr::ForLoop(_))
}

pub fn is_ordering(op: &BinOp) -> bool {
    matches!(op, BinOp::Lt(_) | BinOp::Le(_) | BinOp::Gt(_) | BinOp::Ge(_))
}

pub fn is_comparison(op: &BinOp) -> bool {
    is_ordering(op) || matches!(op, BinOp::Eq(_) | BinOp::Ne(_))
}

pub fn is_lazy(op: &BinOp) -> bool {
    matches!(op, BinOp::And(_) | BinOp::Or(_))
}

pub fn is_assignment(op: &BinOp) -> bool {
    !is_comparison(op) && quote::quote!(#op).to_string().ends_with('=')
}

/// Whether a condition has a `let` in it.
pub fn binds(condition: &Expr) -> bool {
    match condition {
        Expr::Let(_) => true,
        Expr::Binary(it) => matches!(it.op, BinOp::And(_)) && (binds(&it.right) || binds(&it.left)),
        _ => false,
    }
}

/// Made of literals and constants alone.
pub fn is_constant(expr: &Expr) -> bool {
    match expr {
        Expr::Lit(_) => true,
        Expr::Path(_) => variable(expr).is_none(),
        Expr::Paren(it) => is_constant(&it.expr),
        Expr::Cast(it) => is_constant(&it.expr),
        Expr::Unary(it) => is_constant(&it.expr),
        Expr::Reference(it) => is_constant(&it.expr),
        Expr::Binary(it) => is_constant(&it.right) && is_constant(&it.left),
        Expr::Call(it) => it.args.iter().all(is_constant),
        Expr::Array(it) => it.elems.iter().all(is_constant),
        Expr::Tuple(it) => it.elems.iter().all(is_constant),
        Expr::Struct(it) => it.fields.iter().all(|field| is_constant(&field.expr)),
        _ => false,
    }
}

/// Names a location, which it would move out of if it were wrapped.
pub fn is_place(expr: &Expr) -> bool {
    match bare(expr) {
        Expr::Path(_) | Expr::Field(_) | Expr::Index(_) => true,
        Expr::Unary(it) => matches!(it.op, UnOp::Deref(_)),
        _ => false,
    }
}

pub fn is_observer(call: &syn::ExprMethodCall) -> bool {
    let name = call.method.to_string();
    call.args.is_empty() && (OBSERVERS.contains(&&*name) || name.starts_with("is_ascii"))
}

/// Has no effect and cannot panic, which rules out indexing and arithmetic.
pub fn is_pure(expr: &Expr) -> bool {
    match expr {
        Expr::Lit(_) | Expr::Path(_) => true,
        Expr::Paren(it) => is_pure(&it.expr),
        Expr::Cast(it) => is_pure(&it.expr),
        Expr::Field(it) => is_pure(&it.base),
        Expr::Reference(it) => is_pure(&it.expr),
        Expr::Unary(it) => {
            is_pure(&it.expr) && (!matches!(it.op, UnOp::Neg(_)) || is_constant(expr))
        }
        Expr::Binary(it) => {
            let total = is_comparison(&it.op)
                || is_lazy(&it.op)
                || matches!(it.op, BinOp::BitAnd(_) | BinOp::BitOr(_));
            total && is_pure(&it.right) && is_pure(&it.left)
        }
        Expr::MethodCall(it) => is_observer(it) && is_pure(&it.receiver),
        _ => false,
    }
}

/// Evidently never gives a value.
pub fn diverges(expr: &Expr) -> bool {
    match expr {
        Expr::Return(_) | Expr::Break(_) | Expr::Continue(_) => true,
        Expr::Macro(it) => macros::diverges(&it.mac),
        Expr::Block(syn::ExprBlock { block, .. }) | Expr::Unsafe(syn::ExprUnsafe { block, .. }) => {
            match block.stmts.last() {
                Some(Stmt::Expr(last, _)) => diverges(last),
                Some(Stmt::Macro(last)) => macros::diverges(&last.mac),
                _ => false,
            }
        }
        Expr::Call(_) => callee(expr).is_some_and(|name| {
            ["abort", "exit", "panic", "unreachable", "resume_unwind", "handle_alloc_error"]
                .iter()
                .any(|it| name.starts_with(it))
        }),
        _ => false,
    }
}

/// A method chain that evidently yields an iterator, whose type spells out each step.
pub fn is_iterator(expr: &Expr) -> bool {
    const MAKERS: [&str; 29] = [
        "bytes",
        "chain",
        "char_indices",
        "chars",
        "chunks",
        "drain",
        "enumerate",
        "filter_map",
        "flat_map",
        "into_iter",
        "iter",
        "iter_mut",
        "keys",
        "lines",
        "map_while",
        "peekable",
        "rev",
        "rsplit",
        "scan",
        "skip",
        "skip_while",
        "split",
        "split_whitespace",
        "splitn",
        "step_by",
        "take_while",
        "values",
        "values_mut",
        "windows",
    ];
    /// `Option` has these too.
    const ADAPTERS: [&str; 9] =
        ["by_ref", "cloned", "copied", "filter", "flatten", "inspect", "map", "take", "zip"];
    match bare(expr) {
        Expr::Range(_) => true,
        call @ Expr::MethodCall(it) => {
            calls(call, &MAKERS) || calls(call, &ADAPTERS) && is_iterator(&it.receiver)
        }
        _ => false,
    }
}

/// The name that a pattern binds, if that is all it does.
pub fn bound_name(pat: &Pat) -> Option<&Ident> {
    match pat {
        Pat::Type(it) => bound_name(&it.pat),
        Pat::Ident(it) if it.by_ref.is_none() && it.subpat.is_none() && is_lower(&it.ident) => {
            Some(&it.ident)
        }
        _ => None,
    }
}

pub fn is_binding(pat: &Pat) -> bool {
    matches!(pat, Pat::Ident(it) if is_lower(&it.ident))
}

pub fn catches_all(pat: &Pat) -> bool {
    matches!(pat, Pat::Wild(_)) || bound_name(pat).is_some()
}
