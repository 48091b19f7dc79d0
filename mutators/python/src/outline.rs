//! A file's tokens, functions and tests.

use std::collections::{BTreeSet, HashMap};
use std::iter::once;

use unnoticed_model::{Outline, TestFunction};

use crate::syntax::{Node, Tokens, Tree};

/// A call whose name holds one of these is taken to check something.
const CHECKS: [&str; 10] = [
    "assert",
    "raises",
    "warns",
    "fail",
    "check",
    "verify",
    "expect",
    "validate",
    "deprecated_call",
    "match_lines",
];

pub fn outline(tree: &Tree<'_>) -> Outline {
    let tokens = Tokens::new(tree);
    let definitions = tree.root().walk(|node| !node.is_test());
    let (tests, functions): (Vec<_>, Vec<_>) =
        definitions.filter(|node| node.is("function_definition")).partition(|node| node.is_test());
    let helpers = Helpers::new(tree, &functions);
    Outline {
        functions: functions.iter().map(|node| tokens.function(*node)).collect(),
        tests: tests.iter().map(|node| test(*node, &tokens, &helpers)).collect(),
        tokens: tokens.0,
    }
}

fn test(node: Node<'_>, tokens: &Tokens, helpers: &Helpers<'_>) -> TestFunction {
    let whole = node.decorated();
    let names = whole.descendants().filter(|it| it.is("identifier") && it.parent() != Some(node));
    let mentions: BTreeSet<_> = names.map(Node::text).collect();
    let statements = node.block().into_iter().flat_map(Node::descendants);
    let statements = statements.filter(|it| it.begins_line() && !it.is_docstring());
    let decorators = node.decorators().flat_map(|it| decorator_parts(it, tokens));
    let first_call = node.block().and_then(|body| body.statements().next()?.statement_call());
    let mut marks = [node].into_iter().chain(node.owners()).flat_map(Node::decorators);
    TestFunction {
        name: node.qualified_name("::"),
        line: node.line(),
        range: whole.range(),
        parts: decorators.chain(statements.map(|it| tokens.header(it))).collect(),
        mentions: mentions.into_iter().map(str::to_owned).collect(),
        asserts: helpers.may_assert(node),
        skipped: marks.any(|mark| matches!(mark.name(), "skip" | "xfail" | "expectedFailure"))
            || first_call.is_some_and(|call| matches!(call.name(), "skip" | "skipTest" | "xfail")),
    }
}

/// The cases of a parameter list count one by one, so that adding one keeps the others.
fn decorator_parts(decorator: Node<'_>, tokens: &Tokens) -> Vec<String> {
    let cases = decorator.arguments().get(1).map(|cases| cases.bare());
    match cases.filter(|it| decorator.name() == "parametrize" && (it.is("list") || it.is("tuple")))
    {
        Some(cases) => once(decorator.start()..cases.start())
            .chain(cases.parts().map(Node::range))
            .map(|range| tokens.fingerprint(range))
            .collect(),
        None => vec![tokens.fingerprint(decorator.range())],
    }
}

/// Whether each function that tests can call by name may assert.
struct Helpers<'t>(HashMap<&'t str, bool>);

impl<'t> Helpers<'t> {
    fn new(tree: &'t Tree<'t>, functions: &[Node<'t>]) -> Self {
        let mut helpers = HashMap::new();
        for statement in tree.root().parts() {
            let module = statement.field("module_name").map_or("", Node::text);
            if module.starts_with('.') || module.contains("test") || module.contains("helper") {
                let names = statement.parts().skip(1).map(|it| it.field("alias").unwrap_or(it));
                helpers.extend(names.map(|name| (name.text(), true)));
            }
        }
        helpers.extend(functions.iter().map(|function| (function.name(), false)));
        let mut helpers = Self(helpers);
        // One helper that calls another may assert through it.
        let asserting = functions.iter().filter(|function| {
            helpers.may_assert(**function)
                || function
                    .descendants()
                    .any(|it| it.is("call") && helpers.0.contains_key(it.name()))
        });
        let asserting: Vec<_> = asserting.map(|function| (function.name(), true)).collect();
        helpers.0.extend(asserting);
        helpers
    }

    fn may_assert(&self, function: Node<'_>) -> bool {
        let fixtures = function.field("parameters").into_iter().flat_map(Node::parts);
        let fixtures: Vec<_> =
            fixtures.map(|it| it.first().unwrap_or(it).text()).take(64).collect();
        let mut code = function.block().into_iter().flat_map(Node::descendants);
        code.any(|node| match node.kind() {
            "assert_statement" | "raise_statement" => true,
            "call" => {
                let name = node.name().to_lowercase();
                let inherited = node.receiver().is_some_and(|it| it.text() == "self");
                let unknown = inherited || fixtures.contains(&node.callee());
                CHECKS.iter().any(|check| name.contains(check))
                    || self.0.get(node.name()).copied().unwrap_or(unknown)
            }
            _ => false,
        })
    }
}
