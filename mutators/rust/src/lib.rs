//! Makes and places mutants of Rust source for unnoticed.
//!
//! `syntax` turns text into a tree, `operators` propose edits to its nodes, `filters` pass over
//! the noise, and `placement` puts many edits into one file, each behind a switch.

mod blocks;
mod conditions;
mod filters;
mod listing;
mod operators;
mod outline;
mod placement;
mod syntax;

use unnoticed_model::{Mark, Mutant, Mutator, Options, Outline, Placed, Rule, Unparsable};

use syntax::with_tree;

pub struct Rust;

impl Mutator for Rust {
    fn language(&self) -> &'static str {
        "rust"
    }

    fn extension(&self) -> &'static str {
        "rs"
    }

    fn rules(&self) -> Vec<&'static Rule> {
        operators::ALL.iter().map(|(rule, _)| *rule).collect()
    }

    fn filters(&self) -> Vec<(&'static str, &'static str)> {
        filters::descriptions()
    }

    fn mutants(
        &self,
        file: &str,
        source: &[u8],
        options: &Options,
    ) -> Result<Vec<Mutant>, Unparsable> {
        with_tree(source, |tree| listing::mutants(tree, file, options))
    }

    fn outline(&self, source: &[u8]) -> Result<Outline, Unparsable> {
        with_tree(source, outline::outline)
    }

    fn place(
        &self,
        source: &[u8],
        mutants: &[(u32, &Mutant)],
        unswitched: &[(u32, &Mutant)],
        first_mark: Mark,
    ) -> Placed {
        with_tree(source, |tree| placement::place(tree, mutants, unswitched, first_mark))
            .unwrap_or_else(|_| Placed::untouched(source, first_mark))
    }

    fn defaulted_around(&self, file: &str, read: &dyn Fn(&str) -> Option<Vec<u8>>) -> Vec<String> {
        conditions::defaulted_above(file, read)
    }

    fn conditions(
        &self,
        file: &str,
        offset: usize,
        read: &dyn Fn(&str) -> Option<Vec<u8>>,
    ) -> Vec<String> {
        conditions::conditions(file, offset, read)
    }
}
