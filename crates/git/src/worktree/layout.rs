//! What a worktree should hold, and where each file's bytes come from.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::{Result, ensure};
use camino::Utf8Path;
use unnoticed_model::fingerprint;

use super::history;
use crate::disk::{Shape, Stamp};
use crate::{Entry, EntryKind, Snapshot, both, names, usage};

#[derive(Default)]
pub(super) struct Layout {
    pub files: BTreeMap<String, File>,
    /// In this order, a folder comes before those that it holds.
    pub folders: BTreeSet<String>,
    pub snapshots: Vec<Snapshot>,
}

pub(super) struct File {
    pub source: Source,
    pub shape: Shape,
    /// Equal keys mean equal bytes.
    pub key: String,
    /// The worktree's copy when it was last known to be right.
    pub placed: Option<Stamp>,
}

pub(super) enum Source {
    /// With the position of its snapshot in the layout.
    Tracked(usize, Entry),
    /// An ignored file of the checkout.
    Carried(PathBuf, Stamp),
    /// The spare copy of a file that a build made.
    Kept(PathBuf),
    Text(String),
    /// The git index for the snapshot at this position.
    Index(usize),
}

impl Layout {
    pub fn of(snapshot: &Snapshot) -> Result<Layout> {
        let mut layout = Layout::default();
        layout.add_folder("");
        layout.add_repository("", snapshot)?;
        Ok(layout)
    }

    fn add_repository(&mut self, prefix: &str, snapshot: &Snapshot) -> Result<()> {
        let repository = snapshot.repository();
        let ((entries, left_out), git_files) = both(
            || both(|| snapshot.entries(), || repository.left_out()),
            || history::files(snapshot),
        )?;
        let position = self.snapshots.len();
        self.snapshots.push(snapshot.clone());

        let in_git = |path| names::join(prefix, &format!(".git/{path}"));
        let plain = Shape::File(0o644);
        for folder in history::FOLDERS {
            self.add_folder(&in_git(folder));
        }
        for (path, text) in git_files {
            self.add_file(in_git(path), plain, fingerprint([&text]), Source::Text(text));
        }
        let commit = snapshot.last_commit().unwrap_or(snapshot.tree()).to_owned();
        self.add_file(in_git("index"), plain, commit, Source::Index(position));

        let rules = entries.iter().filter(|it| names::split(&it.path).1 == ".gitattributes");
        let attributes = fingerprint(rules.flat_map(|it| [&it.path, &it.blob]));
        for entry in entries.iter().filter(|entry| !left_out.contains(&entry.path)) {
            let path = names::join(prefix, &entry.path);
            ensure!(names::is_ordinary(&path), "`{path}` is not a path that git would check out");
            if entry.kind == EntryKind::Submodule {
                self.add_submodule(&path, snapshot, entry)?;
                continue;
            }
            // One blob can stand for files with different line endings.
            let stamp = snapshot.stamp(&entry.path);
            let key = format!("{} {}", entry.blob, stamp.map_or(attributes.clone(), Stamp::key));
            let shape = match (entry.shape(), stamp.map(|it| it.shape)) {
                // Git does not record the executable bit where `core.fileMode` is off.
                (Shape::File(_), Some(Shape::File(mode))) if mode & 0o100 != 0 => {
                    Shape::File(0o755)
                }
                (shape, _) => shape,
            };
            self.add_file(path, shape, key, Source::Tracked(position, entry.clone()));
        }
        Ok(())
    }

    fn add_submodule(&mut self, path: &str, outer: &Snapshot, entry: &Entry) -> Result<()> {
        self.add_folder(path);
        let Some(nested) = outer.repository().nested(&entry.path)? else { return Ok(()) };
        if outer.is_work_tree() {
            return self.add_repository(path, &nested.snapshot(None)?);
        }
        let commit = &entry.blob;
        let snapshot = nested.find(commit)?.ok_or_else(|| {
            usage(format!(
                "the submodule `{path}` lacks the commit {commit}: run `git fetch` in it"
            ))
        })?;
        self.add_repository(path, &snapshot)
    }

    /// Adds the checkout's ignored `paths`, except where the snapshot has something else.
    pub fn carry(&mut self, checkout: &Utf8Path, paths: &BTreeMap<String, Stamp>) {
        for (path, &stamp) in paths {
            if stamp.is_folder() {
                self.add_folder(path);
            } else {
                let source = Source::Carried(names::locate(checkout, path), stamp);
                self.add_file(path.clone(), stamp.shape, stamp.key(), source);
            }
        }
    }

    /// The first claim on a path wins, so nothing ever lies below a link.
    pub fn add_file(&mut self, path: String, shape: Shape, key: String, source: Source) {
        if !self.folders.contains(&path) && self.add_folder(names::split(&path).0) {
            self.files.entry(path).or_insert(File { source, shape, key, placed: None });
        }
    }

    /// False if a file is in the way.
    pub fn add_folder(&mut self, path: &str) -> bool {
        if self.folders.contains(path) {
            return true;
        }
        let way = || names::folders(path).chain([path]);
        let is_free = !way().any(|step| self.files.contains_key(step));
        if is_free {
            self.folders.extend(way().map(str::to_owned));
        }
        is_free
    }
}
