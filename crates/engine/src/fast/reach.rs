use std::collections::HashMap;

use unnoticed_model::Mark;
use unnoticed_runner::{Baseline, Fate, Instrumented, Trace};

/// Which tests come to which mutants, by their places in the baseline.
pub struct Reach<'a> {
    pub baseline: &'a Baseline,
    pub instrumented: &'a Instrumented,
    /// The tests' names in lower case.
    pub names: Vec<String>,
    by_mark: HashMap<Mark, Vec<u32>>,
}

impl<'a> Reach<'a> {
    pub fn new(baseline: &'a Baseline, instrumented: &'a Instrumented) -> Self {
        let mut by_mark: HashMap<Mark, Vec<u32>> = HashMap::new();
        for (at, test) in (0..).zip(&baseline.tests) {
            test.trace.hits.iter().for_each(|(mark, _)| by_mark.entry(*mark).or_default().push(at));
        }
        let names = baseline.tests.iter().map(|test| test.name.to_lowercase()).collect();
        Self { baseline, instrumented, names, by_mark }
    }

    pub fn mark(&self, mutant: u32) -> Option<Mark> {
        match self.instrumented.fates.get(mutant as usize)? {
            Fate::Switched { mark, .. } => Some(*mark),
            _ => None,
        }
    }

    pub fn hitting(&self, mark: Mark) -> impl ExactSizeIterator<Item = usize> {
        self.by_mark.get(&mark).map_or(&[][..], Vec::as_slice).iter().map(|at| *at as usize)
    }

    pub fn reaching(&self, mutant: u32) -> impl Iterator<Item = usize> {
        self.mark(mutant).into_iter().flat_map(|mark| self.hitting(mark))
    }

    pub fn at_import(&self, mutant: u32) -> bool {
        self.mark(mutant).is_some_and(|mark| self.baseline.import.hits_of(mark) > 0)
    }

    pub fn is_reached(&self, mutant: u32) -> bool {
        self.at_import(mutant) || self.reaching(mutant).next().is_some()
    }

    /// The tests in which the mutant may act differently. No other can notice it by itself.
    pub fn infected(&self, mutant: u32) -> impl Iterator<Item = usize> {
        self.reaching(mutant)
            .filter(move |at| self.may_differ(mutant, &self.baseline.tests[*at].trace))
    }

    pub fn infects_import(&self, mutant: u32) -> bool {
        self.at_import(mutant) && self.may_differ(mutant, &self.baseline.import)
    }

    pub fn can_be_noticed(&self, mutant: u32) -> bool {
        self.infects_import(mutant) || self.infected(mutant).next().is_some()
    }

    fn may_differ(&self, mutant: u32, trace: &Trace) -> bool {
        !matches!(self.instrumented.fates[mutant as usize], Fate::Switched { probed: true, .. })
            || trace.differs.binary_search(&mutant).is_ok()
            || trace.unsure.binary_search(&mutant).is_ok()
    }
}
