use unnoticed_model::{Operator, Rule};

use super::Context;
use crate::edit::{Edit, Operands, Probe};
use crate::syntax::Node;

pub const RULE: Rule = Rule {
    operator: &Operator::RANGE,
    summary: "Moves an end of a range or a slice by one.",
    before: "return items[:limit]",
    after: "return items[:limit - 1]",
};

pub fn edits<'t>(node: Node<'t>, _: &Context<'t>) -> Option<Vec<Edit<'t>>> {
    if node.callee() == "range" {
        let arguments = node.arguments();
        let is_backwards = arguments.get(2).is_some_and(|step| step.text().starts_with('-'));
        let inwards = if is_backwards { -1 } else { 1 };
        let steps = if arguments.len() == 1 { vec![-1] } else { vec![inwards, -inwards] };
        return Some(
            arguments.into_iter().zip(steps).filter_map(|(end, by)| shift(end, by)).collect(),
        );
    }
    let colon = node.of_kind("slice")?.children().find(|it| it.kind() == ":")?;
    let ends = [(colon.previous(), 1), (colon.next().filter(|it| it.kind() != ":"), -1)];
    let edits = ends.into_iter().filter_map(|(end, inwards)| {
        // One past -1 is 0, which is the other end of the sequence.
        let by = if end?.integer() == Some(-1) { -1 } else { inwards };
        Some(shift(end?, by)?.probed(probe(node, end?, by)))
    });
    Some(edits.collect())
}

fn shift(end: Node<'_>, by: i64) -> Option<Edit<'_>> {
    if end.is_splat() || matches!(end.kind(), "none" | "keyword_argument" | "generator_expression")
    {
        return None;
    }
    let step = if by < 0 { "- 1" } else { "+ 1" };
    let replacement = match end.integer() {
        Some(value) => (value + by).to_string(),
        None if end.is_term() => format!("{} {step}", end.text()),
        None => format!("({}) {step}", end.text()),
    };
    Some(Edit::replace(end, replacement))
}

/// Only a slice that is read is probed: an equal one may still lie elsewhere.
fn probe<'t>(slice: Node<'t>, moved: Node<'t>, by: i64) -> Option<Probe<'t>> {
    let subscript = slice.parent().filter(|it| it.parts().count() == 2)?;
    let is_target = subscript.within("delete_statement")
        || subscript.ancestors().any(|it| {
            it.role() == "left"
                && !it.parent_is("binary_operator")
                && !it.parent_is("boolean_operator")
        });
    if is_target {
        return None;
    }
    let mut operands = vec![subscript.first()?];
    let (mut original, mut mutated) = (String::new(), String::new());
    for part in slice.children() {
        let text = if part.kind() == ":" { ":".into() } else { format!("o[{}]", operands.len()) };
        operands.extend((part.kind() != ":").then_some(part));
        original += &text;
        mutated += &if part == moved { format!("{text} + {by}") } else { text };
    }
    Some(Probe::new(
        Operands::Values,
        operands,
        format!("o[0][{original}]"),
        format!("o[0][{mutated}]"),
    ))
}
