//! Text that is meant for people to read.

use std::collections::HashMap;

use super::{Filter, Test, assigned, is_call_to, is_listed};
use crate::syntax::{Node, Tree};

pub const LOGGING: Filter = Filter {
    name: "logging",
    reason: "it only feeds a log, a trace or a metric",
    test: Test::Code(|node, feeds| match node.kind() {
        "block" | "if_statement" | "for_statement" => only_logs(node, feeds),
        _ => is_call_to(node, is_log_call) || feeds.of(node) == Some(Use::Log),
    }),
};

pub const MESSAGE: Filter = Filter {
    name: "message",
    reason: "it only changes the wording of an error, a warning or a help text",
    test: Test::Code(|node, feeds| {
        let is_worded = |it: Node<'_>| it.is("keyword_argument") && is_listed(WORDING, it.name());
        is_worded(node)
            || is_message(node) && node.passed_value().is_text()
            || feeds.of(node) == Some(Use::Message)
    }),
};

pub const REPR: Filter = Filter {
    name: "repr",
    reason: "it only changes how an object looks when debugging",
    test: Test::Code(|node, _| {
        node.is("function_definition")
            && is_listed("__repr__ __rich_repr__ _repr_pretty_", node.name())
    }),
};

const WORDING: &str = "help description epilog metavar doc stacklevel";
const LOG_METHODS: &str = "debug info warning warn error exception critical fatal log trace \
    isEnabledFor getLogger get_logger setLevel addHandler basicConfig";
const METRIC_METHODS: &str = "inc incr increment observe gauge timing histogram set_attribute \
    add_event record_exception";

fn is_log_call(call: Node<'_>) -> bool {
    let Some(receiver) = call.receiver() else {
        return is_listed("getLogger get_logger", call.name());
    };
    let name = receiver.name().to_lowercase();
    let is_called = |words| name.split('_').any(|word| is_listed(words, word));
    is_listed(LOG_METHODS, call.name()) && is_called("log logger logging getlogger structlog")
        || is_listed(METRIC_METHODS, call.name()) && is_called("metrics statsd span tracer labels")
}

fn only_logs(node: Node<'_>, feeds: &Feeds<'_>) -> bool {
    match node.kind() {
        "block" => {
            node.statements().next().is_some() && node.statements().all(|it| only_logs(it, feeds))
        }
        "if_statement" | "for_statement" | "elif_clause" | "else_clause" => {
            node.parts().all(|part| {
                if part.is("block") || part.role() == "alternative" {
                    return only_logs(part, feeds);
                }
                // `if not save(): log(…)` does more than log.
                let acts = |it: Node<'_>| {
                    it.is("call") && !is_log_call(it) && !is_listed(QUERIES, it.name())
                };
                !part.shapes_scope() && !part.descendants().any(acts)
            })
        }
        _ => node.statement_call().is_some_and(is_log_call) || feeds.of(node) == Some(Use::Log),
    }
}

const QUERIES: &str =
    "len isinstance hasattr getattr get items keys values enumerate sorted any all";

/// Whether it is an argument of an exception or a warning.
fn is_message(node: Node<'_>) -> bool {
    node.passed_to().is_some_and(|call| {
        call.dressed().parent_is("raise_statement")
            || is_listed("warn warn_explicit deprecated add_note", call.name())
            || ["Error", "Exception", "Warning"].iter().any(|ending| call.name().ends_with(ending))
    })
}

#[derive(Clone, Copy, PartialEq, PartialOrd, Eq, Ord)]
enum Use {
    Log,
    Message,
    Other,
}

/// The most that each local variable is read for, by its outermost function and its name.
pub struct Feeds<'t>(HashMap<(usize, &'t str), Use>);

impl<'t> Feeds<'t> {
    pub fn new(tree: &'t Tree<'t>) -> Self {
        let mut uses = HashMap::new();
        for name in tree.root().descendants().filter(|it| it.is("identifier")) {
            let is_target = name.role() == "left"
                && name.parent().is_some_and(|it| it.kind().ends_with("assignment"));
            let Some(key) = key(name).filter(|_| !is_target && name.role() != "attribute") else {
                continue;
            };
            let found = name.ancestors().find_map(|it| {
                let is_logged = it.passed_to().is_some_and(is_log_call);
                is_logged.then_some(Use::Log).or(is_message(it).then_some(Use::Message))
            });
            let most = uses.entry(key).or_insert(Use::Log);
            *most = found.unwrap_or(Use::Other).max(*most);
        }
        Self(uses)
    }

    /// What the variable that a statement assigns is for, unless the statement may do more.
    fn of(&self, statement: Node<'_>) -> Option<Use> {
        let (target, value) = statement.assignment()?.sides()?;
        let function = key(target.of_kind("identifier")?)?.0;
        let found = *self.0.get(&(function, assigned(statement)))?;
        let is_clock = |it: Node<'_>| is_listed("time monotonic perf_counter now", it.name());
        let acts = |it: Node<'_>| it.is("call") && !is_clock(it) && !is_listed(QUERIES, it.name());
        let is_harmless = value.is_text() || found == Use::Log && !value.descendants().any(acts);
        is_harmless.then_some(found)
    }
}

fn key(name: Node<'_>) -> Option<(usize, &str)> {
    let function = name.ancestors().filter(|it| it.is("function_definition")).last()?;
    Some((function.id, name.text()))
}
