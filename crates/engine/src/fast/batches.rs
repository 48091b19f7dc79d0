use std::collections::HashMap;

use unnoticed_model::Mutant;

use super::Trials;
use super::confirm::Passed;

/// The friction at which two mutants cannot share a batch.
const CLASH: u8 = 2;

impl Trials<'_> {
    /// Keeps apart the mutants of which one would hide another, in as few batches as will keep
    /// the workers busy.
    pub(super) fn batches(&self, passed: Vec<Passed>) -> Vec<Vec<Passed>> {
        let (solo, usual): (Vec<_>, Vec<_>) = passed.into_iter().partition(|it| it.solo);
        let mut batches: Vec<Vec<Passed>> = vec![Vec::new(); self.width - solo.len() % self.width];
        let mut placed: HashMap<&str, Vec<(u32, usize)>> = HashMap::new();
        for passed in usual {
            let neighbours = placed.entry(&self.mutants[passed.mutant as usize].file).or_default();
            let mut friction = vec![0; batches.len()];
            for (other, batch) in neighbours.iter() {
                friction[*batch] = self.friction(passed.mutant, *other).max(friction[*batch]);
            }
            let free = (0..batches.len()).filter(|batch| friction[*batch] < CLASH);
            let batch = free.min_by_key(|batch| friction[*batch]).unwrap_or(batches.len());
            neighbours.push((passed.mutant, batch));
            batches.resize_with(batches.len().max(batch + 1), Vec::new);
            batches[batch].push(passed);
        }
        batches.retain(|batch| !batch.is_empty());
        solo.into_iter().map(|it| vec![it]).chain(batches).collect()
    }

    /// How likely one of two mutants in a file is to keep the other from running.
    fn friction(&self, one: u32, other: u32) -> u8 {
        let same_switch = self.reach.mark(one) == self.reach.mark(other);
        let (one, other) = (&self.mutants[one as usize], &self.mutants[other as usize]);
        let guards = |guard: &Mutant, inner: &Mutant| {
            inner.blocks.get(guard.blocks.len()).is_some_and(|block| block.line == guard.line)
        };
        let overlap = other.start < one.end && one.start < other.end;
        if same_switch || overlap || guards(one, other) || guards(other, one) {
            return CLASH;
        }
        u8::from(one.function == other.function)
    }
}
