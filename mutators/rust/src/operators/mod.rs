//! Each operator proposes edits to one node. What is noise is for the filters to say.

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
mod range;
mod regex;
mod return_value;
mod statement;
mod unparsed;

use std::ops::Range;

use syn::Expr;
use syn::spanned::Spanned;
use unnoticed_model::{Operator, Options, Rule, Witness};

use crate::syntax::Node;

type Propose = fn(Node, &Options) -> Option<Vec<Edit>>;

macro_rules! register {
    ($($operator:ident),*) => {
        pub const ALL: &[(&Rule, Propose)] = &[$((&$operator::RULE, $operator::edits)),*];
    };
}

register! {
    boundary, negation, logic, condition, arithmetic, bitwise, assignment, body, return_value,
    statement, near_miss, chain, range, error_path, match_arm, loop_control, member, constant, regex
}

pub fn edits(node: Node, options: &Options) -> Vec<(&'static Operator, Edit)> {
    let mut found = unparsed::edits(node);
    for (Rule { operator, .. }, propose) in ALL {
        found.extend(propose(node, options).into_iter().flatten().map(|edit| (*operator, edit)));
    }
    found
}

pub struct Edit {
    pub range: Range<usize>,
    pub replacement: String,
    pub witness: Option<Witness>,
    /// It is only worth its time where its statement would have no other mutant.
    pub spare: bool,
}

impl Edit {
    fn new(range: Range<usize>, replacement: impl Into<String>) -> Self {
        Self { range, replacement: replacement.into(), witness: None, spare: false }
    }

    fn differing_when(self, condition: String, subject: Option<String>) -> Self {
        Self { witness: Some(Witness { condition, subject }), ..self }
    }

    /// Swaps the operator of a binary expression by `table`.
    fn swap(node: Node, table: &[(&str, &str)]) -> Option<Self> {
        let Expr::Binary(binary) = node.expr()? else { return None };
        let (source, range) = (node.tree.tokens.source, binary.op.span().byte_range());
        let (_, new) = table.iter().find(|(old, _)| *old == &source[range.clone()])?;
        // After a cast, `<` would open generic arguments.
        if matches!(*new, "<" | "<<") && ends_in_cast(&binary.left) {
            let left = node.child(0);
            return Some(Self::new(left.start()..range.end, format!("({}) {new}", left.line())));
        }
        // `a**b` must not become `a/*b`.
        let space =
            if source[range.end..].starts_with(['*', '&', '-', '|', '<']) { " " } else { "" };
        Some(Self::new(range, format!("{new}{space}")))
    }

    /// Deletes a statement. An empty block takes over any attributes.
    fn delete(statement: Node) -> Self {
        Self::new(statement.range(), if statement.attributes().is_empty() { "" } else { "{}" })
    }

    /// Drops each child of a list or an or-pattern in turn; of many, only the first and the last.
    fn drop_each(list: Node) -> Vec<Self> {
        const MANY: usize = 6;
        let members: Vec<_> = list.children().collect();
        if members.len() < 2 || members.iter().any(|it| !it.attributes().is_empty()) {
            return Vec::new();
        }
        let chosen = (0..members.len())
            .filter(|at| members.len() <= MANY || *at == 0 || at + 1 == members.len());
        let range = |at: usize| match members.get(at + 1) {
            Some(next) => members[at].start()..next.start(),
            None => members[at - 1].end()..members[at].end(),
        };
        chosen.map(|at| Self::new(range(at), "")).collect()
    }
}

fn ends_in_cast(expr: &Expr) -> bool {
    match expr {
        Expr::Cast(_) => true,
        Expr::Binary(it) => ends_in_cast(&it.right),
        _ => false,
    }
}
