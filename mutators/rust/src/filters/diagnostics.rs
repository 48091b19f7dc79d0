//! Code that speaks to developers, and that the program's behaviour does not rest on.

use syn::Expr;

use super::{Candidate, Filter, consists_of};
use crate::syntax::{Kind, Node, macros, shape, types};

pub const LOGGING: Filter = Filter {
    name: "logging",
    reason: "logging, tracing and metrics",
    applies: |candidate| candidate.only_affects(is_logging),
};

pub const MESSAGE: Filter =
    Filter { name: "message", reason: "the text of a panic or an error", applies: is_message };

pub const DEBUG_ASSERT: Filter = Filter {
    name: "debug-assert",
    reason: "a check that release builds leave out",
    applies: |candidate| {
        candidate.only_affects(|node| {
            macro_name(node).is_some_and(|name| name.starts_with("debug_assert"))
        })
    },
};

pub const DEBUG_IMPL: Filter = Filter {
    name: "debug-impl",
    reason: "an implementation of `Debug`",
    applies: |candidate| {
        candidate
            .node
            .enclosing_impl()
            .and_then(types::trait_name)
            .is_some_and(|name| name == "Debug")
    },
};

pub const UNREACHABLE: Filter = Filter {
    name: "unreachable",
    reason: "the way into code that is marked as unreachable",
    applies: skips_unreachable,
};

fn macro_name(node: Node) -> Option<String> {
    match node.kind() {
        Kind::Macro(mac, _) => Some(macros::name(mac)),
        _ => None,
    }
}

fn is_logging(node: Node) -> bool {
    const MACROS: [&str; 13] = [
        "counter",
        "dbg",
        "debug",
        "error",
        "event",
        "gauge",
        "histogram",
        "info",
        "log",
        "log_enabled",
        "span",
        "trace",
        "warn",
    ];
    const HOMES: [&str; 6] =
        ["env_logger", "log", "logger", "metrics", "tracing", "tracing_subscriber"];
    let is_from_home = |path: &syn::Path| {
        path.segments.len() > 1 && HOMES.iter().any(|it| path.segments[0].ident == it)
    };
    match node.kind() {
        Kind::Macro(mac, _) => {
            let name = macros::name(mac);
            MACROS.contains(&name.trim_end_matches("_span"))
                || name.starts_with("eprint")
                || is_from_home(&mac.path)
        }
        Kind::Expr(Expr::Call(call)) => {
            matches!(&*call.func, Expr::Path(it) if is_from_home(&it.path))
        }
        Kind::Expr(Expr::MethodCall(call)) => match &*call.receiver {
            Expr::Macro(_) => is_logging(node.child(0).child(0)),
            Expr::Path(_) | Expr::Field(_) => node.child(0).mentions(&["logger", "metrics"]),
            _ => false,
        },
        _ => false,
    }
}

fn is_message(candidate: &Candidate) -> bool {
    let is_text = |node: Node| {
        let parent = node.parent();
        match macro_name(parent).as_deref() {
            Some("anyhow" | "bail" | "panic" | "todo" | "unimplemented" | "unreachable") => true,
            Some("assert" | "ensure") => !node.is_first(),
            Some("assert_eq" | "assert_ne") => node.start() > parent.child(1).start(),
            Some("format") => parent
                .lineage()
                .take(6)
                .filter_map(Node::expr)
                .any(|it| shape::calls(it, &["Err", "map_err", "ok_or", "ok_or_else"])),
            _ => {
                !node.is_first()
                    && parent.expr().is_some_and(|it| {
                        shape::calls(it, &["context", "expect_err", "with_context"])
                    })
            }
        }
    };
    candidate.node.lineage().any(is_text)
        || matches!(&*candidate.function_name(), "description" | "expecting")
}

fn skips_unreachable(Candidate { node, edit, .. }: &Candidate) -> bool {
    let is_unreachable = |node: Node| {
        macro_name(node).is_some_and(|name| name == "unreachable")
            || node.expr().is_some_and(|it| shape::calls(it, &["unreachable_unchecked"]))
    };
    let avoided = match (node.parent().expr(), &*edit.replacement) {
        (Some(Expr::If(_)), "false") => node.parent().children().nth(1),
        (Some(Expr::If(_)), "true") => node.parent().children().nth(2),
        (Some(Expr::Match(_)), "") => Some(*node),
        _ => None,
    };
    avoided.is_some_and(|branch| consists_of(branch, is_unreachable))
}
