//! Edits that no test could notice, or that say the same as another.

use super::{Filter, Test, is_listed};
use crate::edit::{Edit, Host};
use crate::operators::argument::parameter;
use crate::syntax::{Names, Node};

pub const EQUIVALENT: Filter = Filter {
    name: "equivalent",
    reason: "the edit cannot change what the code does",
    test: Test::Edit(|edit, names| {
        let proofs = [
            is_neutral(edit),
            is_clamp(edit),
            is_default(edit, names),
            is_anchored(edit),
            is_last_return(edit),
            only_asks_for_blank(edit),
        ];
        proofs.contains(&Some(true))
    }),
};

pub const DUPLICATE: Filter = Filter {
    name: "duplicate",
    reason: "a length is never negative, so the edit only forces the condition",
    test: Test::Edit(|edit, _| forces_length(edit) == Some(true)),
};

/// `x + 0`, `x * 1` and the like.
fn is_neutral(edit: &Edit<'_>) -> Option<bool> {
    let node = edit.node.assignment().unwrap_or(edit.node);
    let sign = node.field("operator").filter(|sign| sign.range() == edit.range)?;
    let value = node.field("right")?.integer()?;
    match sign.text().trim_end_matches('=') {
        "+" | "-" | "<<" | ">>" => Some(value == 0),
        "*" | "/" | "**" => Some(value == 1),
        _ => None,
    }
}

/// The comparison and its two operands, if the edit moves its boundary.
fn boundary<'t>(edit: &Edit<'t>) -> Option<(Node<'t>, Node<'t>, Node<'t>)> {
    let sign = Some(edit.node).filter(|it| matches!(it.kind(), "<" | "<=" | ">" | ">="))?;
    let comparison = sign.parent().filter(|it| it.parts().nth(2).is_none())?.dressed();
    Some((comparison, sign.previous()?, sign.next()?))
}

/// A hand-written minimum or maximum, where both branches agree on the boundary.
fn is_clamp(edit: &Edit<'_>) -> Option<bool> {
    let (comparison, left, right) = boundary(edit).filter(|it| it.0.is_condition())?;
    let branch = comparison.parent()?;
    let returned = |it| Node::of_kind(it, "return_statement")?.first();
    let (one, other) = if branch.is("conditional_expression") {
        (branch.first()?, branch.parts().next_back()?)
    } else {
        let statement = branch.of_kind("if_statement")?.block()?.only_statement()?;
        match (statement.assignment(), branch.field("alternative")) {
            (Some(assignment), None) => assignment.of_kind("assignment")?.sides()?,
            (_, None) => (returned(statement)?, returned(branch.next()?)?),
            (_, Some(other)) => (
                returned(statement)?,
                returned(other.of_kind("else_clause")?.block()?.only_statement()?)?,
            ),
        }
    };
    let [left, right, one, other] = [left, right, one, other].map(|it| it.bare().text());
    Some((one, other) == (left, right) || (one, other) == (right, left))
}

fn forces_length(edit: &Edit<'_>) -> Option<bool> {
    let (comparison, left, right) = boundary(edit)?;
    let is_fixed = matches!(edit.replacement.as_str(), ">=" | "<") && right.integer() == Some(0);
    Some(left.callee() == "len" && is_fixed && comparison.is_condition())
}

/// Dropping an argument that equals its default.
fn is_default<'t>(edit: &Edit<'t>, names: &Names<'t>) -> Option<bool> {
    let call = edit.node.passed_to()?;
    let value = edit.node.passed_value();
    if !matches!(edit.host, Host::Expression(host) if host == call) {
        return None;
    }
    let text = value.string_value().unwrap_or(value.text());
    if let Some(parameters) = names.parameters(call) {
        let default = parameter(edit.node, &parameters)?.field("value")?;
        let is_same = match default.string_value() {
            Some(string) => value.string_value() == Some(string),
            None => default.text() == value.text(),
        };
        return Some(is_same && value.is_literal());
    }
    let keyword = edit.node.of_kind("keyword_argument").map_or("", Node::name);
    Some(match (call.name(), keyword) {
        ("get" | "getenv" | "setdefault", "" | "default") | (_, "key") => text == "None",
        ("enumerate" | "sum", "" | "start") => text == "0",
        ("range", "") => text == "1",
        ("int", "" | "base") => text == "10",
        ("open", "" | "mode") => is_listed("r rt", text),
        ("encode" | "decode", "") | (_, "encoding") => {
            is_listed("utf-8 utf8", &text.to_lowercase())
        }
        (_, "errors") => text == "strict",
        ("zip", "strict") | ("run", "check") | (_, "reverse" | "shell" | "exist_ok") => {
            text == "False"
        }
        _ => false,
    })
}

/// `re.search` for `re.match`, or the reverse, where the pattern can only match at the start.
fn is_anchored(edit: &Edit<'_>) -> Option<bool> {
    let is_swap = is_listed("search match", &edit.replacement)
        && is_listed("re.search re.match", edit.node.callee());
    let [pattern, _] = is_swap.then(|| edit.node.arguments())?[..] else { return None };
    let pattern = pattern.string_value()?;
    Some(pattern.starts_with('^') && !pattern.contains('|'))
}

/// Text is blank after stripping one end exactly when it is after stripping both.
fn only_asks_for_blank(edit: &Edit<'_>) -> Option<bool> {
    let call = edit.node.dressed();
    Some(
        is_listed("strip lstrip", &edit.replacement)
            && is_listed("strip lstrip rstrip", edit.node.name())
            && (call.is_condition() || call.parent_is("not_operator")),
    )
}

/// Deleting a `return` that the function would reach anyway.
fn is_last_return(edit: &Edit<'_>) -> Option<bool> {
    Some(edit.node.of_kind("return_statement")?.ends()?.is("function_definition"))
}
