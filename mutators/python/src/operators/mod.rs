//! The operators. Each is a constant and a function from a node to the edits that it proposes.

use unnoticed_model::{Operator, Rule};

use crate::edit::{Edit, Host, Operands, Probe};
use crate::syntax::{Names, Node, Tree};

pub mod argument;
mod arithmetic;
mod assignment;
mod bitwise;
mod body;
mod boundary;
mod chain;
mod condition;
mod constant;
mod error_path;
mod logic;
mod loop_control;
mod match_arm;
mod member;
mod near_miss;
mod negation;
mod pure_call;
mod range;
mod regex;
mod return_value;
mod statement;

macro_rules! register {
    ($($operator:ident),*) => {
        pub const ALL: &[(&Rule, Proposer)] = &[$((&$operator::RULE, $operator::edits)),*];
    };
}

// Of two edits that give the same text, the earlier operator's is kept.
register! {
    boundary, negation, logic, condition, arithmetic, bitwise, assignment, body, return_value,
    statement, argument, near_miss, chain, range, error_path, match_arm, loop_control, member,
    constant, regex
}

type Proposer = for<'t> fn(Node<'t>, &Context<'t>) -> Option<Vec<Edit<'t>>>;

pub struct Context<'t> {
    pub names: Names<'t>,
    pub swaps: &'t [(String, String)],
}

/// Every edit to the file's production code, outer code first.
pub fn edits<'t>(tree: &'t Tree<'t>, context: &Context<'t>) -> Vec<(&'static Operator, Edit<'t>)> {
    let is_test = |node: Node<'_>| {
        node.of_kind("decorated_definition")
            .and_then(|it| it.field("definition"))
            .unwrap_or(node)
            .is_test()
    };
    let mut edits = Vec::new();
    for node in tree.root().walk(|node| !is_test(node)).filter(|it| it.is_named() && !is_test(*it))
    {
        for (Rule { operator, .. }, propose) in ALL {
            edits.extend(propose(node, context).into_iter().flatten().map(|it| (*operator, it)));
        }
    }
    edits
}

/// Gives a binary operator another sign.
fn swap_binary<'t>(node: Node<'t>, new: &str) -> Option<Edit<'t>> {
    let (old, sides) = (node.operator(), node.sides()?);
    let edit = Edit::inside(node, node.field("operator")?.range(), new);
    let is_chained =
        |it: Node<'_>| matches!(it.kind(), "binary_operator" | "unary_operator" | "await");
    // The new sign may bind differently, and then takes other operands from the chain.
    let regroups = matches!(old, "**" | "&" | "|" | "^")
        && [node.parent()?, sides.0, sides.1].into_iter().any(is_chained);
    if regroups {
        let chain = node.ancestors().find(|it| !it.parent().is_some_and(is_chained))?;
        return Some(edit.hosted(Host::Expression(chain)));
    }
    let kind = if matches!(old, "**" | "<<" | ">>") { Operands::Power } else { Operands::Numbers };
    let probe = Probe { subject: None, ..Probe::binary(kind, sides, old, new) };
    let edit = edit.probed(Some(probe));
    Some(edit.differing(node))
}
