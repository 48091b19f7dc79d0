//! Each filter passes over one kind of mutant that nobody would write a test for.

mod diagnostics;
pub mod doubt;
mod equivalent;
mod helpers;
mod machine;
mod suppression;
mod tuning;

use unnoticed_model::{Operator, Skip};

use crate::operators::Edit;
use crate::syntax::{Kind, Node, Tree};
pub use machine::is_conditional;
use suppression::Suppressions;

pub struct Candidate<'a> {
    pub node: Node<'a>,
    pub operator: &'static Operator,
    pub edit: Edit,
}

struct Filter {
    name: &'static str,
    reason: &'static str,
    applies: fn(&Candidate) -> bool,
}

const ALL: [Filter; 15] = [
    MACRO,
    diagnostics::LOGGING,
    diagnostics::MESSAGE,
    diagnostics::DEBUG_ASSERT,
    diagnostics::DEBUG_IMPL,
    diagnostics::UNREACHABLE,
    tuning::CAPACITY,
    tuning::SLEEP,
    tuning::VERSION,
    tuning::PLATFORM,
    machine::ABORT,
    machine::FENCE,
    machine::POINTER_WIDTH,
    equivalent::EQUIVALENT,
    equivalent::DUPLICATE,
];

const MACRO: Filter = Filter {
    name: "macro",
    reason: "the body of a macro that is not plain code",
    applies: |candidate| matches!(candidate.node.kind(), Kind::Macro(_, None)),
};

pub fn descriptions() -> Vec<(&'static str, &'static str)> {
    ALL.iter().map(|filter| (filter.name, filter.reason)).collect()
}

pub struct Filters(Suppressions);

impl Filters {
    pub fn new(tree: &Tree) -> Self {
        Self(Suppressions::new(tree))
    }

    pub fn skip(&self, candidate: &Candidate) -> Option<Skip> {
        self.0.skip(candidate).or_else(|| {
            let filter = ALL.iter().find(|filter| (filter.applies)(candidate))?;
            Some(Skip { filter: filter.name.into(), reason: filter.reason.into() })
        })
    }
}

impl Candidate<'_> {
    /// Whether the edit is inside a call for which `is_call` holds, deletes such calls and
    /// nothing else, or only decides whether they are made.
    fn only_affects(&self, is_call: fn(Node) -> bool) -> bool {
        let mut around = self.node.lineage().take_while(|node| node.signature().is_none());
        consists_of(self.node, is_call)
            || around.any(|node| {
                is_call(node) && !self.is_in_receiver(node)
                    || node.is_condition() && consists_of(node.parent(), is_call)
            })
    }

    fn is_in_receiver(&self, call: Node) -> bool {
        matches!(call.expr(), Some(syn::Expr::MethodCall(_)))
            && self.edit.range.end <= call.child(0).end()
    }

    fn function_name(&self) -> String {
        self.node
            .function()
            .and_then(Node::signature)
            .map(|it| it.ident.to_string())
            .unwrap_or_default()
    }
}

fn consists_of(node: Node, is_call: fn(Node) -> bool) -> bool {
    use syn::{Expr, Stmt};
    let all = |skipped| {
        node.children().nth(skipped).is_some()
            && node.children().skip(skipped).all(|it| consists_of(it, is_call))
    };
    is_call(node)
        || match node.kind() {
            Kind::Expr(Expr::If(_)) | Kind::Arm(_) => all(1),
            Kind::Block
            | Kind::Stmt(Stmt::Expr(..) | Stmt::Macro(_))
            | Kind::Expr(Expr::Block(_) | Expr::Macro(_) | Expr::Await(_) | Expr::Try(_)) => all(0),
            _ => false,
        }
}
