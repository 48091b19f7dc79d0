//! Makes and places mutants of Python source for unnoticed.
//!
//! `operators` propose edits, `filters` name the noise among them, `mutants` describes each for
//! the engine, and `place` rewrites a file so that they can be switched on at run time.

mod edit;
mod filters;
mod mutants;
mod operators;
mod outline;
mod place;
mod syntax;

use unnoticed_model::{Mark, Mutant, Mutator, Options, Outline, Placed, Rule, Unparsable};

use crate::syntax::Tree;

/// The mutator for Python 3.9 to 3.13.
pub struct Python;

impl Mutator for Python {
    fn language(&self) -> &'static str {
        "python"
    }

    fn extension(&self) -> &'static str {
        "py"
    }

    fn rules(&self) -> Vec<&'static Rule> {
        operators::ALL.iter().map(|(rule, _)| *rule).collect()
    }

    fn filters(&self) -> Vec<(&'static str, &'static str)> {
        filters::FILTERS.iter().map(|filter| (filter.name, filter.reason)).collect()
    }

    fn mutants(
        &self,
        file: &str,
        source: &[u8],
        options: &Options,
    ) -> Result<Vec<Mutant>, Unparsable> {
        Ok(mutants::list(file, &Tree::parse(source)?, options))
    }

    fn outline(&self, source: &[u8]) -> Result<Outline, Unparsable> {
        Ok(outline::outline(&Tree::parse(source)?))
    }

    fn place(
        &self,
        source: &[u8],
        mutants: &[(u32, &Mutant)],
        _unswitched: &[(u32, &Mutant)],
        first_mark: Mark,
    ) -> Placed {
        match Tree::parse(source) {
            Ok(tree) => place::place(&tree, mutants, first_mark),
            Err(_) => Placed::untouched(source, first_mark),
        }
    }
}
