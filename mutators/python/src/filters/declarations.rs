//! Code that describes the program rather than runs it.

use super::{Filter, Test, assigned, is_call_to, is_guarded, is_listed};
use crate::syntax::Node;

pub const TYPING: Filter = Filter {
    name: "typing",
    reason: "only a type checker reads it",
    test: Test::Code(|node, _| {
        let is_cast_type = node.passed_to().is_some_and(|call| call.name() == "cast")
            && node.parent().filter(|it| it.is("argument_list")).and_then(Node::first)
                == Some(node);
        let value = node.assignment().and_then(|it| it.field("right"));
        node.is("type")
            || is_cast_type
            || is_guarded(node, |check| check.name() == "TYPE_CHECKING")
            || is_call_to(value.unwrap_or(node), |call| is_listed(TYPE_MAKERS, call.name()))
            || assigned(node) == "TYPE_CHECKING"
            || node.is("not_operator")
                && node.first().is_some_and(|it| it.name() == "TYPE_CHECKING")
            || is_alias(node)
            || node.is("subscript") && node.parent().is_some_and(|it| it.role() == "superclasses")
    }),
};

pub const STUB: Filter = Filter {
    name: "stub",
    reason: "it only declares what other code implements",
    test: Test::Code(|node, _| {
        let function =
            if node.is("decorated_definition") { node.field("definition") } else { Some(node) };
        function.is_some_and(|it| it.is("function_definition") && is_stub(it))
    }),
};

pub const METADATA: Filter = Filter {
    name: "metadata",
    reason: "it is a version, a list of exports or other data about the code",
    test: Test::Code(|node, _| {
        let is_export = |call: Node<'_>| call.receiver().is_some_and(|it| it.text() == "__all__");
        let is_version = is_listed("version VERSION", assigned(node)) && node.scope().is("module");
        is_listed(DUNDERS, assigned(node)) || is_version || is_call_to(node, is_export)
    }),
};

pub const DECORATOR: Filter = Filter {
    name: "decorator",
    reason: "the decorator only says what kind of thing it defines, or makes it faster",
    test: Test::Edit(|edit, _| {
        let decorator = edit.node.of_kind("decorator").and_then(Node::first);
        decorator.is_some_and(|it| is_listed(DECORATORS, it.name()))
    }),
};

pub const ASSERTION: Filter = Filter {
    name: "assertion",
    reason: "it checks for what should never happen",
    test: Test::Code(|node, _| {
        let guards_one = node.is("if_statement")
            && node.field("alternative").is_none()
            && node.block().and_then(Node::only_statement).is_some_and(is_assertion);
        is_assertion(node) || guards_one
    }),
};

const TYPE_MAKERS: &str = "TypeVar ParamSpec TypeVarTuple NewType TypeAliasType reveal_type";
const DUNDERS: &str = "__all__ __version__ __version_info__ __author__ __email__ __license__ \
    __copyright__ __credits__ __docformat__ __doc__ __slots__ __module__ __qualname__";
const DECORATORS: &str = "property setter getter deleter staticmethod classmethod abstractmethod \
    override final wraps cache lru_cache cached_property dataclass contextmanager \
    asynccontextmanager total_ordering runtime_checkable unique no_type_check";

fn raises(statement: Node<'_>, exception: &str) -> bool {
    statement.is("raise_statement") && statement.first().is_some_and(|it| it.name() == exception)
}

fn is_assertion(node: Node<'_>) -> bool {
    node.is("assert_statement")
        || raises(node, "AssertionError")
        || is_call_to(node, |call| call.name() == "assert_never")
}

fn is_stub(function: Node<'_>) -> bool {
    let is_empty = |it: Node<'_>| it.is_idle() || raises(it, "NotImplementedError");
    let Some(body) = function.block() else { return false };
    let bases = function.scope().field("superclasses").map_or("", Node::text);
    let is_declared = bases.contains("Protocol")
        || function.decorators().any(|it| is_listed("overload abstractmethod", it.name()));
    body.statements().all(is_empty) && (is_declared || !body.statements().all(Node::is_idle))
}

/// `Name = Union[A, B]`, `Name = A | None` and `name: TypeAlias = …`.
fn is_alias(statement: Node<'_>) -> bool {
    let Some((target, value)) = statement.assignment().and_then(Node::sides) else { return false };
    let name = target.text().trim_start_matches('_');
    let is_camel_case = name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase);
    let annotation = statement.assignment().and_then(|it| it.field("type"));
    annotation.is_some_and(|it| it.text().ends_with("TypeAlias"))
        || is_camel_case
            && target.is("identifier")
            && statement.scope().is("module")
            && (value.bare().is("subscript") || value.bare().operator() == "|")
}
