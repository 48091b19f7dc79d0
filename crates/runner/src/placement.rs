use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use unnoticed_model::{Function, Mark, Mutant, Mutator, Placed};

/// The mutants of one project. A mutant's number is its place in the list.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub mutator: &'a dyn Mutator,
    pub mutants: &'a [Mutant],
    pub sources: &'a BTreeMap<String, Vec<u8>>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Instrumented {
    pub fates: Vec<Fate>,
    /// For each mutant, the mark at the entry of each of its blocks.
    pub blocks: Vec<Vec<Option<Mark>>>,
    pub withheld: Withheld,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Fate {
    Switched {
        mark: Mark,
        probed: bool,
        result: Option<Mark>,
    },
    NeedsEdit,
    Unviable(String),
    /// It leaves the value of its constant as it is.
    Equivalent,
    NotBuilt {
        why: String,
        features: Vec<String>,
    },
}

impl Fate {
    pub(crate) fn not_built() -> Self {
        Self::NotBuilt { why: String::new(), features: Vec::new() }
    }
}

/// The mutants that are kept out of the instrumented code, because they would break its build.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Withheld {
    /// These have a beacon and no switch.
    pub unswitched: BTreeSet<u32>,
    /// These leave no trace, and each has its compiler error if it is known to be unviable.
    pub absent: BTreeMap<u32, Option<String>>,
    /// For a mutant in a constant: which constant, and the value that the edit gives it.
    pub values: BTreeMap<u32, String>,
    /// The `const fn`s that lose their `const` because they call one that has, with their files.
    pub relaxed: Vec<(String, Function)>,
    /// The names of the `const fn`s that must stay so, because the compiler runs them.
    pub kept_const: BTreeSet<String>,
}

impl Subject<'_> {
    pub fn place(&self, withheld: &Withheld) -> BTreeMap<String, Placed> {
        let mut by_file: BTreeMap<&str, Vec<(u32, &Mutant)>> = BTreeMap::new();
        for (number, mutant) in (0..).zip(self.mutants) {
            if !withheld.absent.contains_key(&number) && mutant.operator != Mutant::NAMED {
                by_file.entry(&mutant.file).or_default().push((number, mutant));
            }
        }
        let mut next_mark = 0;
        let place = |(file, mutants): (&str, Vec<(u32, &Mutant)>)| {
            let (unswitched, switched): (Vec<_>, Vec<_>) =
                mutants.into_iter().partition(|(number, _)| withheld.unswitched.contains(number));
            let placed = self.mutator.place(&self.sources[file], &switched, &unswitched, next_mark);
            next_mark = placed.next_mark;
            (file.to_owned(), placed)
        };
        by_file.into_iter().map(place).collect()
    }

    /// `built` tells whether the compiler saw a mark.
    pub fn instrumented(
        &self,
        files: &BTreeMap<String, Placed>,
        withheld: Withheld,
        built: impl Fn(Mark) -> bool,
    ) -> Instrumented {
        let mut fates = vec![Fate::NeedsEdit; self.mutants.len()];
        let mut entries = BTreeMap::new();
        for (file, placed) in files {
            for switch in &placed.switches {
                let (mark, probed, result) = (switch.mark, switch.probed, switch.result);
                fates[switch.mutant as usize] = if built(mark) {
                    Fate::Switched { mark, probed, result }
                } else {
                    Fate::not_built()
                };
            }
            for evaluation in placed.evaluations.iter().filter(|it| it.compared) {
                fates[evaluation.mutant as usize] = Fate::Equivalent;
            }
            for (number, _) in placed.beacons.iter().filter(|(_, mark)| !built(*mark)) {
                fates[*number as usize] = Fate::not_built();
            }
            entries.extend(placed.blocks.iter().map(|(start, mark)| ((&**file, *start), *mark)));
        }
        for (number, error) in &withheld.absent {
            if let Some(error) = error {
                fates[*number as usize] = Fate::Unviable(error.clone());
            }
        }
        let marks = |mutant: &Mutant| {
            let mark = |start| entries.get(&(&*mutant.file, start)).copied();
            mutant.blocks.iter().map(|block| mark(block.start)).collect()
        };
        Instrumented { fates, blocks: self.mutants.iter().map(marks).collect(), withheld }
    }
}
