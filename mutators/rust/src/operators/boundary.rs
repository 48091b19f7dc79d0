use unnoticed_model::{Operator, Options, Rule};

use super::Edit;
use crate::syntax::{Node, shape};

pub const RULE: Rule = Rule {
    operator: &Operator::BOUNDARY,
    summary: "Moves the boundary of a comparison by one.",
    before: "fn adult(age: u32) -> bool { age >= 18 }",
    after: "fn adult(age: u32) -> bool { age > 18 }",
};

pub const SWAPS: [(&str, &str); 4] = [("<", "<="), ("<=", "<"), (">", ">="), (">=", ">")];

pub fn edits(node: Node, _: &Options) -> Option<Vec<Edit>> {
    let edit = Edit::swap(node, &SWAPS)?;
    let (mut subject, mut limit) = (node.child(0), node.child(1));
    if shape::is_constant(subject.expr()?) {
        (subject, limit) = (limit, subject);
    }
    let condition = format!("{} == {}", subject.excerpt(), limit.excerpt());
    Some(vec![edit.differing_when(condition, Some(subject.excerpt()))])
}
