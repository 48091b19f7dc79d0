//! A file's tokens, functions and tests.

use std::collections::BTreeSet;

use syn::spanned::Spanned;
use syn::{Expr, Stmt};
use unnoticed_model::{Function, Outline, TestFunction, Token, fingerprint};

use crate::syntax::{Kind, Node, Tree, attributes, macros, shape};

/// Macros that never fail a test.
const HARMLESS: [&str; 7] = ["dbg", "eprint", "eprintln", "format", "print", "println", "vec"];
/// Parts of the names of calls that may.
const CHECKING: [&str; 8] =
    ["assert", "check", "ensure", "expect", "run", "test", "unwrap", "verify"];

pub fn outline(tree: &Tree) -> Outline {
    let tokens = tree.tokens.all().iter().filter(|token| !token.optional);
    let mut outline = Outline {
        tokens: tokens
            .map(|token| Token { start: token.start, text: token.text.replace("\r\n", "\n") })
            .collect(),
        ..Outline::default()
    };
    let mut helpers = BTreeSet::new();
    let mut tests = Vec::new();
    for (node, signature) in tree.nodes().filter_map(|node| Some((node, node.signature()?))) {
        if node.attributes().iter().any(|it| attributes::is_test(it)) {
            tests.push(node);
        } else if node.lineage().any(Node::is_for_tests) {
            helpers.insert(signature.ident.to_string());
        } else {
            outline.functions.push(function(node));
            if asserts(node, &BTreeSet::new()) {
                helpers.insert(signature.ident.to_string());
            }
        }
    }
    outline.tests = tests.into_iter().map(|node| test(node, &helpers)).collect();
    outline
}

pub fn function(node: Node) -> Function {
    Function {
        name: node.qualified_name(),
        line: node.tree.lines.line(node.start()),
        start: node.start(),
        end: node.end(),
        fingerprint: fingerprint(node.words()),
    }
}

fn test(node: Node, helpers: &BTreeSet<String>) -> TestFunction {
    let tokens = node.tree.tokens;
    let has = |name| node.attributes().iter().any(|it| attributes::is(it, &[name]));
    let attributes =
        node.attributes().iter().map(|it| fingerprint(tokens.words(it.span().byte_range())));
    let is_name = |word: &&str| {
        word.chars().all(|c| c.is_alphanumeric() || c == '_')
            && !word.starts_with(|c: char| c.is_numeric())
    };
    TestFunction {
        name: node.qualified_name(),
        line: node.tree.lines.line(node.start()),
        range: node.range_with_attributes(),
        parts: attributes.chain(node.subtree().filter(|it| is_part(*it)).map(part)).collect(),
        mentions: node
            .child(0)
            .words()
            .filter(is_name)
            .collect::<BTreeSet<_>>()
            .into_iter()
            .map(Into::into)
            .collect(),
        asserts: has("should_panic") || asserts(node, helpers),
        skipped: has("ignore"),
    }
}

fn is_part(node: Node) -> bool {
    matches!(node.kind(), Kind::Stmt(_)) || is_table(node.parent())
}

/// A list of cases, as opposed to an expected value.
fn is_table(node: Node) -> bool {
    let holder = node
        .lineage()
        .skip(1)
        .find(|it| !matches!(it.expr(), Some(Expr::Reference(_) | Expr::MethodCall(_))));
    matches!(node.expr(), Some(Expr::Array(_)))
        && matches!(
            holder.map(Node::kind),
            Some(Kind::Expr(Expr::ForLoop(_)) | Kind::Stmt(Stmt::Local(_)) | Kind::Constant(_))
        )
}

/// Leaves out the parts within it, so that adding to a loop's body keeps the loop.
fn part(node: Node) -> String {
    let tokens = node.tree.tokens;
    let mut words = Vec::new();
    let mut from = node.range_with_attributes().start;
    for inner in node.subtree().filter(|it| matches!(it.kind(), Kind::Block) || is_table(*it)) {
        words.extend(tokens.words(from..inner.start()));
        from = from.max(inner.end());
    }
    words.extend(tokens.words(from..node.end()));
    fingerprint(words.strip_suffix(&[";"]).unwrap_or(&words))
}

fn asserts(function: Node, helpers: &BTreeSet<String>) -> bool {
    function.subtree().any(|node| match node.kind() {
        Kind::Macro(mac, _) => !HARMLESS.contains(&&*macros::name(mac)),
        Kind::Expr(Expr::Try(_)) => true,
        Kind::Expr(expr) => shape::callee(expr).is_some_and(|name| {
            helpers.contains(&name) || CHECKING.iter().any(|it| name.contains(it))
        }),
        _ => false,
    })
}
