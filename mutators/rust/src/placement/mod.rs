//! Puts mutants behind run-time switches.
//!
//! A switch wraps an *anchor*, the smallest code around an edit that can be wrapped without
//! changing what it does, and sets a one-line copy with the real edit beside it:
//! `match pick(…) { 0 => original, _ => copy }`. The original comes first so that it sets the
//! type, and the compiler blames the copy for a mismatch.

mod anchor;
mod constant;
mod destructors;
mod digest;
mod probe;
mod splice;
mod switch;
mod temporaries;
mod variable;

use std::collections::{BTreeMap, BTreeSet};

use unnoticed_model::{Mark, Mutant, Placed};

use crate::blocks;
use crate::syntax::{Kind, Node, Tree, attributes, shape};
use anchor::Anchor;
use splice::{Layer, Splices};

/// Copies may add this many times the file's size, and a little. Later mutants get no switch.
const MAX_GROWTH: usize = 64;

/// A mutant with its number, and the smallest node that holds its edit.
#[derive(Clone, Copy)]
struct Target<'a> {
    number: u32,
    mutant: &'a Mutant,
    node: Node<'a>,
}

struct Placer<'a> {
    tree: &'a Tree<'a>,
    splices: Splices,
    placed: Placed,
    /// The functions that hold a switch, each with the digest of its results if it has one.
    functions: BTreeMap<usize, Option<digest::Digest>>,
}

pub fn place<'a>(
    tree: &'a Tree,
    mutants: &[(u32, &'a Mutant)],
    unswitched: &[(u32, &'a Mutant)],
    first_mark: Mark,
) -> Placed {
    let target = |&(number, mutant): &(u32, &'a Mutant)| Target {
        number,
        mutant,
        node: tree.covering(mutant.range()),
    };
    let mut rest: Vec<Target> = unswitched.iter().map(target).collect();
    let mut sites: BTreeMap<_, (Anchor, Vec<Target>)> = BTreeMap::new();
    let mut variables: BTreeMap<_, (_, Vec<Target>)> = BTreeMap::new();
    let mut constants = Vec::new();
    let mut room = MAX_GROWTH * (tree.tokens.source.len() + 1024);
    for target in mutants.iter().map(target) {
        if let Some(variable) = variable::find(target) {
            variables.entry(target.node.index).or_insert((variable, Vec::new())).1.push(target);
            continue;
        }
        match anchor::find(target).filter(|anchor| anchor.copied_size(target) <= room) {
            Some(anchor) => {
                room -= anchor.copied_size(target);
                sites
                    .entry((anchor.node.index, anchor.form))
                    .or_insert((anchor, Vec::new()))
                    .1
                    .push(target);
            }
            None => {
                let fits = |it: &Node| constant::copied_size(*it) <= room;
                if let Some(constant) = constant::around(target).filter(fits) {
                    room -= constant::copied_size(constant);
                    constants.push((constant, target));
                }
                rest.push(target);
            }
        }
    }

    let placed = Placed { next_mark: first_mark, ..Placed::default() };
    let mut placer =
        Placer { tree, splices: Splices::default(), placed, functions: BTreeMap::new() };
    for (anchor, _) in sites.values() {
        placer.prepare_function(anchor.node);
    }
    placer.mark_branches(
        &sites.values().flat_map(|site| &site.1).chain(&rest).copied().collect::<Vec<_>>(),
    );
    for (anchor, targets) in sites.values() {
        placer.switch(*anchor, targets);
    }
    for (variable, targets) in variables.values() {
        placer.vary(variable, targets);
    }
    let values_vary = constant::values_vary(tree);
    for (constant, target) in constants {
        placer.evaluate(constant, target, values_vary);
    }
    for target in rest {
        placer.beacon(target);
    }
    placer.splices.apply(tree.tokens.source, placer.placed)
}

impl<'a> Placer<'a> {
    fn new_mark(&mut self) -> Mark {
        self.placed.next_mark += 1;
        self.placed.next_mark - 1
    }

    fn prepare_function(&mut self, anchor: Node) {
        let Some(function) = anchor.function().filter(|it| !self.functions.contains_key(&it.index))
        else {
            return;
        };
        if let Some(keyword) = function.signature().and_then(|it| it.constness) {
            self.splices.replace(keyword.span.byte_range(), "     ");
        }
        let digest = self.digest(function);
        self.functions.insert(function.index, digest);
    }

    /// Marks the branches that lead to the mutants, and the loops that they could make endless.
    fn mark_branches(&mut self, targets: &[Target]) {
        let branches: BTreeSet<usize> =
            targets.iter().flat_map(|it| blocks::around(it.node)).map(|it| it.index).collect();
        for node in self.tree.nodes() {
            let is_loop = node.is_last() && node.parent().expr().is_some_and(shape::is_loop);
            let is_branch = branches.contains(&node.index);
            let has_switch =
                || node.function().is_none_or(|it| self.functions.contains_key(&it.index));
            if !(is_branch || is_loop && has_switch()) || !anchor::is_instrumentable(node) {
                continue;
            }
            if node.owner().signature().is_some_and(|it| it.constness.is_some()) && !has_switch() {
                continue;
            }
            let mark = self.new_mark();
            self.on_entry(
                node,
                format!("__unnoticed::hit({mark});"),
                if is_loop { Layer::Step } else { Layer::Entry },
            );
            if is_branch {
                self.placed.blocks.push((node.start(), mark));
            }
        }
    }

    /// Mentions a mark in the nearest block, under the same `cfg`s as the mutant's code.
    fn beacon(&mut self, target: Target) {
        let is_host = |node: &Node| {
            let is_body = matches!(node.kind(), Kind::Block)
                || matches!(node.parent().kind(), Kind::Constant(_));
            is_body && !node.is_sealed()
        };
        let Some(host) = target.node.lineage().find(is_host) else { return };
        let between =
            target.node.lineage().take_while(|node| *node != host).flat_map(Node::attributes);
        let conditions: String = between
            .filter_map(|it| attributes::condition(it))
            .map(|it| format!("#[cfg({it})] "))
            .collect();
        let mark = self.new_mark();
        self.on_entry(host, format!("{conditions}let _ = {};", mention(mark)), Layer::Entry);
        self.placed.beacons.push((target.number, mark));
    }

    fn on_entry(&mut self, node: Node, statement: String, layer: Layer) {
        match node.kind() {
            Kind::Block => {
                self.splices.wrap(node.inside().start..node.end() - 1, layer, statement + " ", "")
            }
            _ => self.splices.wrap(node.range(), layer, format!("{{ {statement} ("), ") }"),
        }
    }
}

/// Makes rustc list the mark among the variables that the crate depends on.
fn mention(mark: Mark) -> String {
    format!("option_env!(\"UNNOTICED_MARK_{mark}\")")
}
