use syn::{Expr, Pat};
use unnoticed_model::{Operator, Options, Rule};

use super::Edit;
use crate::syntax::{Kind, Node};

pub const RULE: Rule = Rule {
    operator: &Operator::MEMBER,
    summary: "Drops one member of a set that a value is tested against.",
    before: "fn blank(c: char) -> bool { matches!(c, ' ' | '_') }",
    after: "fn blank(c: char) -> bool { matches!(c, '_') }",
};

pub fn edits(node: Node, _: &Options) -> Option<Vec<Edit>> {
    let is_set = match node.kind() {
        Kind::Pat(Pat::Or(_)) => node.is_tested_pattern(),
        Kind::Expr(Expr::Array(_)) => {
            node.receiving().is_some_and(|call| call.method == "contains")
        }
        _ => false,
    };
    is_set.then(|| Edit::drop_each(node))
}
