//! Edits that are more often noise than not. They are run, and do not block.

use unnoticed_model::{Operator, Tier};

use super::conditional::{Conditional, is_fallback};
use super::is_listed;
use crate::edit::Edit;
use crate::syntax::Node;

pub fn tier(operator: &Operator, edit: &Edit<'_>, conditional: &Conditional<'_>) -> Tier {
    let is_doubtful = match operator.id {
        "argument" => drops_a_false_default(edit),
        "condition" => conditional.is_fixed(edit.node) || waits_for_what_is_done(edit),
        "error-path" => {
            !edit.node.is("raise_statement") && edit.node.ancestors().take(3).any(is_fallback)
        }
        _ => false,
    };
    if is_doubtful { Tier::Advisory } else { operator.tier }
}

/// A future that is done gives the same result to whoever waits for it, only a little later.
fn waits_for_what_is_done(edit: &Edit<'_>) -> bool {
    let pending = edit.node.of_kind("not_operator").and_then(Node::first);
    let branch = edit.node.parent().and_then(Node::block);
    edit.replacement == "True"
        && pending.is_some_and(|it| it.is("call") && it.name() == "done")
        && branch.is_some_and(|it| it.contains("await"))
}

/// `None` then takes the place of `False`, and a flag is only tested for its truth.
fn drops_a_false_default(edit: &Edit<'_>) -> bool {
    edit.node.passed_value().is("false")
        && edit.node.passed_to().is_some_and(|call| is_listed("get setdefault", call.name()))
        && !edit.node.is("keyword_argument")
}
