//! How two snapshots differ.

use anyhow::{Context, Result};

use crate::git::Git;
use crate::{Entry, Repository, Snapshot};

const DIFF: [&str; 7] = [
    "diff-tree",
    "-r",
    "--find-renames",
    "-l5000",
    "--ignore-submodules=none",
    "--no-ext-diff",
    "--no-textconv",
];

/// A file that was added (no `old`), removed (no `new`), edited or renamed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ChangedFile {
    pub old: Option<Entry>,
    pub new: Option<Entry>,
}

impl ChangedFile {
    /// Its new path, or its old one if it was removed.
    pub fn path(&self) -> &str {
        self.new.as_ref().or(self.old.as_ref()).map_or("", |entry| &entry.path)
    }
}

impl Repository {
    /// The files that differ, sorted by path.
    pub fn diff(&self, from: &Snapshot, to: &Snapshot) -> Result<Vec<ChangedFile>> {
        if from.tree() == to.tree() {
            return Ok(Vec::new());
        }
        let args = [&DIFF[..], &["-z", "--no-abbrev", from.tree(), to.tree(), "--"]].concat();
        let records = self.without_attributes(|git| git.records(&args))?;
        let mut records = records.iter();
        let mut files = Vec::new();
        while let Some(header) = records.next() {
            files.push(parse(header, &mut records).context("git's list of changes is cut off")?);
        }
        files.sort_by(|a, b| a.path().cmp(b.path()));
        Ok(files)
    }

    /// A unified diff.
    pub fn patch(&self, from: &Snapshot, to: &Snapshot) -> Result<String> {
        let args = [&DIFF[..], &["--patch", from.tree(), to.tree(), "--"]].concat();
        Ok(String::from_utf8_lossy(&self.without_attributes(|git| git.run(&args))?).into_owned())
    }

    /// A `-diff` attribute would let a change hide its own lines, so git gets an empty checkout.
    fn without_attributes<T>(&self, ask: impl FnOnce(Git) -> Result<T>) -> Result<T> {
        let (_guard, empty) = self.shelf().temporary()?;
        let git = self.git().clone().setting("core.attributesFile=/dev/null").within(&empty);
        ask(git
            .env("GIT_DIR", &self.places().git_dir)
            .env("GIT_WORK_TREE", &empty)
            .env("GIT_INDEX_FILE", empty.join("index")))
    }
}

fn parse<'a>(header: &str, paths: &mut impl Iterator<Item = &'a String>) -> Option<ChangedFile> {
    let fields: Vec<_> = header.strip_prefix(':')?.split(' ').collect();
    let [old_mode, new_mode, old_blob, new_blob, status] = fields[..] else { return None };
    let old_path = paths.next()?;
    let new_path = if status.starts_with('R') { paths.next()? } else { old_path };
    Some(ChangedFile {
        old: Entry::new(old_mode, old_blob, old_path),
        new: Entry::new(new_mode, new_blob, new_path),
    })
}
