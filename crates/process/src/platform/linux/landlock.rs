//! Confinement by Landlock, for containers that refuse namespaces.
//!
//! Landlock can only allow, and allows whole trees. So a folder above a protected path takes no
//! new entries, while each entry that it already has stays writable.

use std::path::{Path, PathBuf};
use std::{fs, io};

use landlock::{
    ABI, AccessFs, CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetError,
    path_beneath_rules,
};

use crate::confinement::{Boundary, is_writable};

pub fn confine(boundaries: &[Boundary]) -> io::Result<()> {
    allow_only(&writable_trees(Path::new("/"), boundaries)).map_err(io::Error::other)
}

pub fn allow_only(trees: &[PathBuf]) -> Result<(), RulesetError> {
    let writes = AccessFs::from_write(ABI::V3);
    Ruleset::default()
        // The first version forbids every rename between folders, which compilers rely on.
        .set_compatibility(CompatLevel::HardRequirement)
        .handle_access(AccessFs::from_write(ABI::V2))?
        .set_compatibility(CompatLevel::BestEffort)
        .handle_access(writes)?
        .create()?
        .add_rules(path_beneath_rules(trees, writes))?
        .restrict_self()
        .map(drop)
}

fn writable_trees(path: &Path, boundaries: &[Boundary]) -> Vec<PathBuf> {
    let mut steps_to_boundaries: Vec<_> = boundaries
        .iter()
        .filter_map(|inner| Some(path.join(inner.path.strip_prefix(path).ok()?.iter().next()?)))
        .collect();
    let writable = is_writable(boundaries, path);
    if writable && steps_to_boundaries.is_empty() {
        return vec![path.to_owned()];
    }
    let mut entries = if writable { real_entries(path) } else { Vec::new() };
    entries.append(&mut steps_to_boundaries);
    entries.sort();
    entries.dedup();
    entries.iter().flat_map(|entry| writable_trees(entry, boundaries)).collect()
}

/// A rule on a symlink would open up its target, wherever that lies.
fn real_entries(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let real = entries.filter(|entry| entry.file_type().is_ok_and(|kind| !kind.is_symlink()));
    real.map(|entry| entry.path()).collect()
}
