//! Code that depends on where the program runs, or that only changes how fast.

use std::iter::successors;

use super::{Filter, Test, is_call_to, is_guarded, is_listed};
use crate::syntax::Node;

pub const PLATFORM: Filter = Filter {
    name: "platform",
    reason: "it checks the platform or the interpreter, or only runs on another",
    test: Test::Code(|node, _| {
        let is_fixed = node.is_condition() && holds(node).is_some();
        is_fixed
            || is_check(node)
            || node.role() == "consequence" && is_elsewhere(node)
            || is_passed_by(node)
    }),
};

pub const MAIN_GUARD: Filter = Filter {
    name: "main-guard",
    reason: "it only runs when the module is started as a script",
    test: Test::Code(|node, _| {
        is_guarded(node, |check| {
            check.children().any(|it| it.kind() == "==")
                && check.parts().any(|it| it.text() == "__name__")
                && check.parts().any(|it| it.string_value() == Some("__main__"))
        })
    }),
};

pub const OPTIONAL_IMPORT: Filter = Filter {
    name: "optional-import",
    reason: "it only runs where a module is not installed",
    test: Test::Code(|node, _| catches_import(node) && node.function().is_none()),
};

pub const SLEEP: Filter = Filter {
    name: "sleep",
    reason: "it only changes how long the program waits",
    test: Test::Code(|node, _| {
        let alone = node.of_kind("block").and_then(Node::only_statement);
        is_call_to(alone.unwrap_or(node), |call| call.name() == "sleep")
    }),
};

pub const TUNING: Filter = Filter {
    name: "tuning",
    reason: "it sets a size or a time limit that does not change results",
    test: Test::Code(|node, _| {
        let is_hint = node.is("keyword_argument")
            && is_listed(
                "timeout buffering bufsize chunksize chunk_size max_workers slots",
                node.name(),
            );
        is_hint
            || node.passed_to().is_some_and(|call| call.name() == "lru_cache")
                && node.name() != "typed"
    }),
};

pub fn catches_import(node: Node<'_>) -> bool {
    let caught = node.of_kind("except_clause").and_then(|it| it.field("value"));
    caught.is_some_and(|it| is_listed("ImportError ModuleNotFoundError", it.unaliased().name()))
}

const WINDOWS_FLAGS: &str = "WIN WINDOWS IS_WIN IS_WINDOWS CYGWIN MSYS2 PY2 PYPY IS_PYPY";

/// A name that projects commonly give to a check: `IS_WINDOWS`, `compat.PY312`.
pub fn is_flag(node: Node<'_>) -> bool {
    let name = node.name().trim_start_matches('_');
    !node.is("call") && (is_listed(WINDOWS_FLAGS, name) || name.starts_with("PY3"))
}

/// What an expression that describes the platform gives here.
fn fact(node: Node<'_>) -> Option<&'static str> {
    let on_mac = cfg!(target_os = "macos");
    match node.text() {
        "sys.platform" => Some(if on_mac { "darwin" } else { "linux" }),
        "platform.system()" => Some(if on_mac { "Darwin" } else { "Linux" }),
        "os.name" => Some("posix"),
        "sys.implementation.name" => Some("cpython"),
        "platform.python_implementation()" => Some("CPython"),
        _ => None,
    }
}

pub fn is_version(node: Node<'_>) -> bool {
    node.text().starts_with("sys.version_info") || node.text() == "sys.hexversion"
}

pub fn is_check(node: Node<'_>) -> bool {
    let subject = node.of_kind("comparison_operator").and_then(Node::first).or(node.receiver());
    subject.is_some_and(|it| fact(it).is_some() || is_version(it))
}

/// Whether a condition holds on this platform with a recent interpreter, if that settles it.
pub fn holds(condition: Node<'_>) -> Option<bool> {
    let node = condition.bare();
    match node.kind() {
        "identifier" => {
            is_listed(WINDOWS_FLAGS, node.text().trim_start_matches('_')).then_some(false)
        }
        "not_operator" => holds(node.first()?).map(|holds| !holds),
        "boolean_operator" => {
            let (left, right) = node.sides().map(|(left, right)| (holds(left), holds(right)))?;
            let decisive = Some(node.operator() == "or");
            if left == decisive || right == decisive { decisive } else { left.and(right) }
        }
        "call" if node.name() == "startswith" => {
            Some(fact(node.receiver()?)?.starts_with(node.arguments().first()?.string_value()?))
        }
        "comparison_operator" => {
            let left = node.first()?;
            let (sign, right) = (left.next()?.kind(), left.next()?.next()?);
            if is_version(left) {
                return matches!(sign, "<" | "<=" | ">" | ">=").then(|| sign.starts_with('>'));
            }
            let fact = fact(left)?;
            let values: Vec<_> = right.descendants().filter_map(Node::string_value).collect();
            (!values.is_empty()).then(|| values.contains(&fact) == matches!(sign, "==" | "in"))
        }
        _ => None,
    }
}

fn is_elsewhere(block: Node<'_>) -> bool {
    block.parent().and_then(|branch| holds(branch.field("condition")?)) == Some(false)
}

/// Whether an `elif` or an `else` comes after a branch that is always taken here.
fn is_passed_by(clause: Node<'_>) -> bool {
    // Chains of platform checks are short, and other chains can be very long.
    let earlier = successors(clause.previous(), |it| it.previous()).take(8);
    let mut conditions = earlier.filter_map(|it| match it.role() {
        "condition" => Some(it),
        _ => it.of_kind("elif_clause")?.field("condition"),
    });
    clause.role() == "alternative" && conditions.any(|it| holds(it) == Some(true))
}
