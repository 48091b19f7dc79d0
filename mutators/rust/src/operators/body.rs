use unnoticed_model::{Operator, Options, Rule};

use super::Edit;
use crate::syntax::{Node, types};

pub const RULE: Rule = Rule {
    operator: &Operator::BODY,
    summary: "Replaces a function's whole body with a plain value.",
    before: "fn double(n: u32) -> u32 { n * 2 }",
    after: "fn double(n: u32) -> u32 { 0 }",
};

pub fn edits(node: Node, options: &Options) -> Option<Vec<Edit>> {
    let function = node.parent();
    function.signature()?;
    let inside = node.inside();
    let is_unfinished = node.children().count() == 1
        && matches!(node.words().nth(1), Some("todo" | "unimplemented" | "unreachable"));
    if inside.is_empty() || is_unfinished {
        return None;
    }
    let is_new = |value: &String| !types::spells(node.tree.tokens.words(inside.clone()), value);
    let results = function.results(options);
    // A predicate can be stuck either way.
    let wanted = if results.first()? == "false" { 2 } else { 1 };
    let others = results.into_iter().filter(is_new).take(wanted);
    // With its braces, so that the edit is shown and located at the function's signature.
    let block = |value: String| if value == "()" { "{}".into() } else { format!("{{ {value} }}") };
    Some(others.map(|value| Edit::new(node.range(), block(value))).collect())
}
