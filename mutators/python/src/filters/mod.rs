//! Named reasons to pass over an edit that nobody would want a test for.

pub mod conditional;
mod declarations;
pub mod doubt;
mod environment;
mod equivalent;
mod output;
mod suppression;

use unnoticed_model::{Operator, Skip};

use self::output::Feeds;
use self::suppression::Suppressions;
use crate::edit::Edit;
use crate::syntax::{FOREIGN, Names, Node, Tree};

pub const FILTERS: [&Filter; 16] = [
    &output::LOGGING,
    &output::MESSAGE,
    &output::REPR,
    &declarations::TYPING,
    &declarations::STUB,
    &declarations::METADATA,
    &declarations::DECORATOR,
    &declarations::ASSERTION,
    &environment::PLATFORM,
    &environment::MAIN_GUARD,
    &environment::OPTIONAL_IMPORT,
    &environment::SLEEP,
    &environment::TUNING,
    &equivalent::EQUIVALENT,
    &equivalent::DUPLICATE,
    &ENCODING,
];

const ENCODING: Filter = Filter {
    name: "encoding",
    reason: "the edit would copy text that is not ASCII in a file that is not UTF-8",
    test: Test::Edit(|edit, _| {
        let tree = edit.node.tree;
        edit.replacement.contains(FOREIGN)
            && tree.source[edit.range.clone()] != tree.text.as_bytes()[edit.range.clone()]
    }),
};

pub struct Filter {
    pub name: &'static str,
    pub reason: &'static str,
    test: Test,
}

enum Test {
    /// Passes over every edit to a node or to anything within it.
    Code(fn(Node<'_>, &Feeds<'_>) -> bool),
    Edit(for<'t> fn(&Edit<'t>, &Names<'t>) -> bool),
}

pub struct Filters<'t> {
    names: &'t Names<'t>,
    /// The filter that covers each node, by its id.
    covered: Vec<Option<&'static Filter>>,
    suppressions: Suppressions,
}

impl<'t> Filters<'t> {
    pub fn new(tree: &'t Tree<'t>, names: &'t Names<'t>) -> Self {
        let feeds = Feeds::new(tree);
        let mut covered = vec![None; tree.node_count()];
        for node in tree.root().descendants() {
            let covers = |it: &&Filter| matches!(it.test, Test::Code(test) if node.is_named() && test(node, &feeds));
            let inherited = node.parent().and_then(|parent| covered[parent.id]);
            covered[node.id] = inherited.or_else(|| FILTERS.into_iter().find(covers));
        }
        Self { names, covered, suppressions: Suppressions::new(tree) }
    }

    pub fn skip(&self, operator: &Operator, edit: &Edit<'t>) -> Option<Skip> {
        let rejects = |it: &&Filter| matches!(it.test, Test::Edit(test) if test(edit, self.names));
        match self.covered[edit.node.id].or_else(|| FILTERS.into_iter().find(rejects)) {
            Some(filter) => Some(Skip { filter: filter.name.into(), reason: filter.reason.into() }),
            None => self.suppressions.skip(operator, edit),
        }
    }
}

/// Whether a node is the condition of a branch, or the block behind it, that `is_check` accepts.
fn is_guarded(node: Node<'_>, is_check: fn(Node<'_>) -> bool) -> bool {
    let branch = node.parent().filter(|_| matches!(node.role(), "condition" | "consequence"));
    branch.and_then(|it| it.field("condition")).is_some_and(|it| is_check(it.bare()))
}

/// Whether a node is a call that `is_call` accepts, or a statement that only makes one.
fn is_call_to(node: Node<'_>, is_call: fn(Node<'_>) -> bool) -> bool {
    node.statement_call().or(node.of_kind("call")).is_some_and(is_call)
}

/// The name that a statement assigns to.
fn assigned(statement: Node<'_>) -> &str {
    statement.assignment().and_then(|it| it.field("left")).map_or("", Node::name)
}

fn is_listed(words: &str, word: &str) -> bool {
    !word.is_empty() && words.split(' ').any(|listed| listed == word)
}
