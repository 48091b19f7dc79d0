use unnoticed_model::{Operator, Rule};

use super::Context;
use crate::edit::{Edit, Host};
use crate::syntax::Node;

pub const RULE: Rule = Rule {
    operator: &Operator::MATCH_ARM,
    summary: "Stops a `case`, or one alternative of it, from matching.",
    before: "match key:\n    case \"q\" | \"x\":\n        stop()",
    after: "match key:\n    case \"q\":\n        stop()",
};

pub fn edits<'t>(node: Node<'t>, _: &Context<'t>) -> Option<Vec<Edit<'t>>> {
    let block = node.of_kind("case_clause")?.block()?;
    let colon = block.previous()?;
    let mut edits = Vec::new();
    for union in node.walk(|it| it != block).filter(|it| it.is("union_pattern")) {
        edits.extend(union.children().filter_map(|bar| drop_alternative(node, bar)).flatten());
    }
    // A guard is forced by `condition`, and a case that does nothing may be the last.
    let is_idle = node.next().is_none() && block.statements().all(Node::is_idle);
    if edits.is_empty() && node.field("guard").is_none() && !is_idle {
        edits.push(Edit::inside(node, colon.range(), " if False:").hosted(Host::Case(node, None)));
    }
    Some(edits)
}

/// Drops the alternative after a bar, and for the first bar also the one before it.
fn drop_alternative<'t>(case: Node<'t>, bar: Node<'t>) -> Option<Vec<Edit<'t>>> {
    let (union, next) = (bar.parent().filter(|_| bar.kind() == "|")?, bar.next()?);
    // A negative number is two nodes.
    let value = if next.kind() == "-" { next.next()? } else { next };
    let edit = |alternative, range| {
        Edit::inside(alternative, range, "").hosted(Host::Case(case, Some(alternative)))
    };
    let before = bar.previous()?;
    let mut edits = vec![edit(value, before.end()..value.end())];
    if union.children().find(|it| it.kind() == "|") == Some(bar) {
        edits.push(edit(before, union.start()..next.start()));
    }
    Some(edits)
}
