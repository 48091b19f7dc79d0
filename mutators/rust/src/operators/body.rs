use unnoticed_model::{Operator, Options, Tier};

use super::Edit;
use crate::syntax::Node;

pub const OPERATOR: Operator = Operator {
    id: "body",
    summary: "Replaces a function's whole body with a plain value.",
    gap: "no test notices when this function does nothing",
    remedy: "assert on what the function returns or changes",
    tier: Tier::Blocking,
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
    let written: String = node.tree.tokens.words(inside).collect();
    let results = function.results(options);
    // A predicate can be stuck either way.
    let wanted = if results.first()? == "false" { 2 } else { 1 };
    let others = results.into_iter().filter(|value| value.replace(' ', "") != written).take(wanted);
    // With its braces, so that the edit is shown and located at the function's signature.
    let block = |value: String| if value == "()" { "{}".into() } else { format!("{{ {value} }}") };
    Some(others.map(|value| Edit::new(node.range(), block(value))).collect())
}
