//! Code that runs on some platforms and interpreters only, so that one run may have no way in.

use std::collections::{HashMap, HashSet};

use super::environment::{catches_import, holds, is_check, is_flag, is_version};
use crate::syntax::{Node, Tree};

pub struct Conditional<'t> {
    /// The module's own names for a check, as in `MODERN = sys.version_info >= (3, 12)`.
    flags: HashSet<&'t str>,
    /// By the id of each node.
    marked: Vec<bool>,
}

impl<'t> Conditional<'t> {
    pub fn new(tree: &'t Tree<'t>) -> Self {
        let mut found = Self { flags: HashSet::new(), marked: vec![false; tree.node_count()] };
        for (name, value) in tree.root().parts().filter_map(|it| it.assignment()?.sides()) {
            if found.is_fixed(value) {
                found.flags.insert(name.text());
            }
        }
        for node in tree.root().descendants() {
            found.marked[node.id] |= node.parent().is_some_and(|it| found.contains(it));
            found.governed(node).into_iter().for_each(|it| found.marked[it.id] = true);
        }
        for node in found.helpers(tree).into_iter().flat_map(Node::descendants) {
            found.marked[node.id] = true;
        }
        found
    }

    pub fn contains(&self, node: Node<'_>) -> bool {
        self.marked[node.id]
    }

    /// Whether an expression is made of checks alone, so that no test can vary it.
    pub fn is_fixed(&self, expression: Node<'_>) -> bool {
        let node = expression.bare();
        match node.kind() {
            "not_operator" | "boolean_operator" => node.parts().all(|it| self.is_fixed(it)),
            _ => self.is_check(node),
        }
    }

    fn is_check(&self, node: Node<'_>) -> bool {
        is_check(node) || is_flag(node) || node.is("identifier") && self.flags.contains(node.text())
    }

    fn has_check(&self, condition: Node<'_>) -> bool {
        let is_logic = |it: Node<'_>| {
            matches!(it.kind(), "not_operator" | "boolean_operator" | "parenthesized_expression")
        };
        condition.walk(is_logic).any(|it| self.is_check(it))
    }

    /// The code that a node lets run or not, by the environment.
    fn governed<'n>(&self, node: Node<'n>) -> Vec<Node<'n>> {
        let tests = |it: Node<'_>| it.field("condition").is_some_and(|it| self.has_check(it));
        match node.kind() {
            "if_statement" if tests(node) => node.parts().skip(1).collect(),
            "if_statement" => node.parts().skip_while(|it| !tests(*it)).collect(),
            "conditional_expression"
                if node.parts().nth(1).is_some_and(|it| self.has_check(it)) =>
            {
                vec![node]
            }
            "try_statement" if node.parts().any(is_fallback) => {
                node.parts().filter(|it| is_fallback(*it) || it.is("else_clause")).collect()
            }
            "block" => node.parts().skip_while(|it| !self.may_return(*it)).skip(1).collect(),
            _ => Vec::new(),
        }
    }

    /// Whether it is a guard that may end every call in this environment.
    fn may_return(&self, statement: Node<'_>) -> bool {
        let guard = statement.of_kind("if_statement");
        let Some(condition) = guard.and_then(|it| it.field("condition")) else { return false };
        let last = statement.block().and_then(|it| it.statements().next_back());
        last.is_some_and(|it| it.is("return_statement"))
            && self.is_fixed(condition)
            && (holds(condition) != Some(false) || condition.descendants().any(is_version))
    }

    /// The private functions that only such code uses.
    fn helpers(&self, tree: &'t Tree<'t>) -> Vec<Node<'t>> {
        let mut only_there = HashMap::new();
        let names = tree.root().descendants().filter(|it| it.is("identifier"));
        for name in names.filter(|it| it.text().starts_with('_') && !it.text().ends_with("__")) {
            if !name.parent_is("function_definition") {
                let is_cut_off = |it: Node<'_>| it.is_condition() && holds(it) == Some(false);
                *only_there.entry(name.text()).or_insert(true) &=
                    self.contains(name) || name.ancestors().any(is_cut_off);
            }
        }
        let functions = tree.root().descendants().filter(|it| it.is("function_definition"));
        functions.filter(|it| only_there.get(it.name()) == Some(&true)).collect()
    }
}

/// Whether it is the handler for an `import` statement whose module is not installed.
pub fn is_fallback(clause: Node<'_>) -> bool {
    let is_import = |it: Node<'_>| it.is("import_statement") || it.is("import_from_statement");
    catches_import(clause)
        && clause.parent().and_then(Node::block).is_some_and(|it| it.statements().any(is_import))
}
