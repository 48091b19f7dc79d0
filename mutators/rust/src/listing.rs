//! Runs the operators and the filters over a file, and names what they find.

use std::collections::{HashMap, HashSet};

use syn::Expr;
use unnoticed_model::{Function, Id, Ids, Mutant, Options};

use crate::filters::doubt::Doubts;
use crate::filters::{Candidate, Filters, is_conditional};
use crate::operators::{self, Edit};
use crate::syntax::tokens::Tokens;
use crate::syntax::{Kind, Node, Tree};
use crate::{blocks, outline};

/// How many tokens on each side of an edit go into its id.
const CONTEXT: usize = 24;

pub fn mutants(tree: &Tree, file: &str, options: &Options) -> Vec<Mutant> {
    let (filters, doubts) = (Filters::new(tree), Doubts::new(tree));
    let mut functions: HashMap<usize, Function> = HashMap::new();
    let mut ids = Ids::default();
    let describe = |candidate: Candidate| {
        let Candidate { node, operator, edit } = &candidate;
        let function = node
            .function()
            .map(|it| functions.entry(it.index).or_insert_with(|| outline::function(it)).clone());
        let mut blocks: Vec<_> = blocks::around(*node).map(blocks::describe).collect();
        blocks.reverse();
        Mutant {
            id: id(&mut ids, &candidate),
            file: file.into(),
            line: tree.lines.line(edit.range.start),
            column: tree.lines.column(edit.range.start),
            start: edit.range.start,
            end: edit.range.end,
            original: tree.tokens.source[edit.range.clone()].into(),
            operator: operator.id.into(),
            tier: doubts.tier(&candidate),
            conditional: is_conditional(*node),
            function,
            site: if matches!(node.kind(), Kind::Macro(_, None)) {
                edit.range.start
            } else {
                node.start()
            },
            blocks,
            skip: filters.skip(&candidate),
            replacement: candidate.edit.replacement,
            witness: candidate.edit.witness,
        }
    };
    candidates(tree, options).into_iter().map(describe).collect()
}

fn candidates<'a>(tree: &'a Tree, options: &Options) -> Vec<Candidate<'a>> {
    let mut found = Vec::new();
    let mut tests_end = 0;
    for node in tree.nodes() {
        if node.start() >= tests_end && node.is_for_tests() {
            tests_end = node.end();
        }
        if node.start() < tests_end {
            continue;
        }
        for (operator, edit) in operators::edits(node, options) {
            found.push(Candidate { node, operator, edit });
        }
    }
    found.sort_by_key(|it| it.edit.range.start);
    let mut covered: HashSet<_> = found.iter().filter(|it| !it.edit.spare).map(unit).collect();
    found.retain(|it| !it.edit.spare || covered.insert(unit(it)));
    found
}

/// The statement or the condition that an edit is in.
fn unit(Candidate { node, .. }: &Candidate) -> usize {
    if let Kind::Stmt(syn::Stmt::Expr(..)) = node.kind() {
        return node.child(0).index;
    }
    let header = header(*node);
    node.lineage().find(|it| it.is_condition() || *it == header).unwrap_or(header).index
}

fn id(ids: &mut Ids, Candidate { node, operator, edit }: &Candidate) -> Id {
    let Edit { range, replacement, .. } = edit;
    let (tokens, header) = (node.tree.tokens, header(*node));
    let outside_blocks = |word: &&str| !matches!(*word, "{" | "}");
    let before: Vec<_> = tokens
        .words(header.start()..range.start)
        .rev()
        .take_while(outside_blocks)
        .take(CONTEXT)
        .collect();
    let after: Vec<_> =
        tokens.words(range.end..header.end()).take_while(outside_blocks).take(CONTEXT).collect();
    let original: Vec<_> = tokens.words(range.clone()).collect();
    let replacement = Tokens::lex(replacement)
        .map_or(replacement.clone(), |it| it.words(0..usize::MAX).collect());
    ids.next(&[
        &node.qualified_name(),
        operator.id,
        &before.join(" "),
        &original.join(" "),
        &after.join(" "),
        &replacement,
    ])
}

/// The whole expression around `node`. It stops at arms and closures, whose braces come and go
/// with the layout.
fn header(node: Node) -> Node {
    let is_top = |node: &Node| match node.parent().kind() {
        Kind::Expr(expr) => matches!(expr, Expr::Closure(_)),
        Kind::Stmt(stmt) => !matches!(stmt, syn::Stmt::Local(_)),
        Kind::Pat(_) | Kind::Part | Kind::Macro(..) => false,
        _ => true,
    };
    node.lineage().find(is_top).unwrap_or(node)
}
