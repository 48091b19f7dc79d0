//! Rewrites a file so that its mutants can be switched on by number. Text is only ever inserted,
//! and never a line break, so the original code keeps its frames and its line numbers.
//!
//! The inserted code calls these built-in names, which the runtime provides:
//!
//! | `__unnoticed_…__` | Meaning |
//! | --- | --- |
//! | `off((~MARK, MUTANT…))` | Hits the mark, and tells whether all these mutants are off. |
//! | `on(MUTANT)` | Whether it is on. If so, its code is about to run. |
//! | `active` | The set of mutants that are on. |
//! | `mark(MARK)`, `step(MARK)` | Hit the mark of a block or of a loop, and are true. |
//! | `first`, `more`, `last` | Pass on an operand of a probe. |
//! | `result` | Passes on a value that is returned. |
//! | `nothing` | An empty iterable, an idle context manager and an idle decorator. |
//! | `load`, `store`, `apply` | The steps of an augmented assignment. |

mod copy;
mod probes;
mod rewrite;
mod statements;
mod switches;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use unnoticed_model::{Mark, Mutant, Placed, Switch};

use self::rewrite::{Layer, Rewrite};
use crate::edit::{Edit, Host};
use crate::operators::{self, Context};
use crate::syntax::{Names, Node, Tree};

/// A mutant's number and its edit.
type Numbered<'e, 't> = (u32, &'e Edit<'t>);

pub fn place(tree: &Tree<'_>, mutants: &[(u32, &Mutant)], first_mark: Mark) -> Placed {
    // A project's own swaps can be read back from the mutants that they gave.
    let swapped = mutants.iter().filter(|(_, mutant)| mutant.operator == "near-miss");
    let swaps: BTreeSet<_> =
        swapped.map(|(_, it)| (it.original.clone(), it.replacement.clone())).collect();
    let swaps: Vec<_> = swaps.into_iter().collect();
    let edits = operators::edits(tree, &Context { names: Names::new(tree), swaps: &swaps });
    // Of equal edits the last is kept, so a probed near miss wins over its swap.
    let edits: HashMap<_, _> =
        edits.iter().map(|(_, it)| ((it.range.clone(), it.replacement.as_str()), it)).collect();

    let mut sites = BTreeMap::<_, Vec<Numbered<'_, '_>>>::new();
    for (number, mutant) in mutants {
        let Some(edit) = edits.get(&(mutant.range(), &mutant.replacement)) else { continue };
        let site = match edit.host {
            Host::Body(node) => (0, node.id),
            Host::Expression(node) => (1, node.id),
            Host::Case(node, _) => (2, node.id),
            Host::Statement(_) | Host::Update(_) | Host::Decorator(_) => (3, *number as usize),
            Host::None => continue,
        };
        sites.entry(site).or_default().push((*number, edit));
    }

    let placed = Placed { next_mark: first_mark, ..Placed::default() };
    let mut placer = Placer { rewrite: Rewrite::default(), placed, scopes: HashMap::new() };
    let blocks = mutants.iter().flat_map(|(_, mutant)| &mutant.blocks).map(|block| block.start);
    placer.mark_blocks(tree, &blocks.collect());
    sites.values().for_each(|site| placer.switch(site));
    placer.mark_loops(tree);
    placer.digest_results(tree);
    Placed { source: placer.rewrite.apply(tree.source), ..placer.placed }
}

struct Placer {
    rewrite: Rewrite,
    placed: Placed,
    /// The switches of each function, class or module, by their place in `placed`.
    scopes: HashMap<usize, Vec<usize>>,
}

impl Placer {
    fn new_mark(&mut self) -> Mark {
        self.placed.next_mark += 1;
        self.placed.next_mark - 1
    }

    fn mark_blocks(&mut self, tree: &Tree<'_>, starts: &HashSet<usize>) {
        // The block of a `match` begins where its first case does, and is not a branch.
        let is_branch = |it: &Node<'_>| it.is("block") && !it.parent_is("match_statement");
        for block in tree.root().descendants().filter(is_branch) {
            if starts.contains(&block.start())
                && let Some(entry) = statements::entry(block)
            {
                let mark = self.new_mark();
                self.rewrite.on_entry(entry, format!("__unnoticed_mark__({mark})"));
                self.placed.blocks.push((block.start(), mark));
            }
        }
    }

    fn switch(&mut self, site: &[Numbered<'_, '_>]) {
        let mark = self.placed.next_mark;
        let switched = switches::place(&mut self.rewrite, site, mark);
        if switched.is_empty() {
            return;
        }
        self.new_mark();
        let probed = probes::place(&mut self.rewrite, &switched);
        for (mutant, edit) in switched {
            let scope = self.scopes.entry(edit.node.scope().id).or_default();
            // An emptied function reaches no `return`, so there is no result to compare.
            scope.extend(
                (!matches!(edit.host, Host::Body(_))).then_some(self.placed.switches.len()),
            );
            let probed = probed.contains(&mutant);
            self.placed.switches.push(Switch { mutant, mark, probed, ..Switch::default() });
        }
    }

    fn mark_loops(&mut self, tree: &Tree<'_>) {
        let loops = tree.root().descendants().filter(|it| it.is_loop() || it.is("for_in_clause"));
        for node in loops.filter(|it| copy::is_open(*it)) {
            if !self.scopes.contains_key(&node.scope().id) {
                continue;
            }
            let step = format!("__unnoticed_step__({})", self.new_mark());
            if node.is("for_in_clause") {
                self.rewrite.wrap(node.range(), Layer::Entry, "", format!(" if {step} "));
            } else if let Some(entry) = node.block().and_then(statements::entry) {
                self.rewrite.on_entry(entry, step);
            }
        }
    }

    fn digest_results(&mut self, tree: &Tree<'_>) {
        for function in tree.root().descendants().filter(|it| it.is("function_definition")) {
            let Some(switches) = self.scopes.remove(&function.id) else { continue };
            let numbers = || switches.iter().map(|index| self.placed.switches[*index].mutant);
            let returns = function.own_code().filter(|it| it.is("return_statement"));
            let values: Vec<_> = returns.filter_map(Node::first).collect();
            let (Some(low), Some(high), false) =
                (numbers().min(), numbers().max(), values.is_empty())
            else {
                continue;
            };
            let mark = self.new_mark();
            for value in values {
                let call = format!(" __unnoticed_result__('{mark} {low} {high}', (");
                self.rewrite.wrap(value.range(), Layer::Result, call, "))");
            }
            switches.iter().for_each(|index| self.placed.switches[*index].result = Some(mark));
        }
    }
}
