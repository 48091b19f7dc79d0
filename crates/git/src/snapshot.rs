//! One fixed state of a repository's files.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use anyhow::{Context, Result, bail};
use unnoticed_model::fingerprint;

use crate::disk::{self, Shape, Stamp};
use crate::{Repository, lfs, names};

#[derive(Clone)]
pub struct Snapshot(Arc<Inner>);

struct Inner {
    repository: Repository,
    tree: String,
    commit: Option<String>,
    checkout: Option<Checkout>,
    entries: OnceLock<Vec<Entry>>,
    /// What `read` has answered. Git cannot always give a file's line endings back once the user
    /// has edited it, and offsets into it must stay true.
    answered: Mutex<HashMap<String, Vec<u8>>>,
}

/// The work tree at the moment of a snapshot.
pub(crate) struct Checkout {
    pub head: Option<Snapshot>,
    /// A file that still has its stamp is read from disk: those are the bytes that the user sees.
    pub stamps: HashMap<String, Stamp>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    pub path: String,
    /// For a submodule, its commit.
    pub blob: String,
    pub kind: EntryKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EntryKind {
    File,
    Executable,
    Link,
    Submodule,
}

impl Snapshot {
    pub(crate) fn stored(
        repository: &Repository,
        tree: String,
        commit: Option<String>,
    ) -> Snapshot {
        Snapshot::new(repository, tree, commit, None)
    }

    pub(crate) fn captured(repository: &Repository, tree: String, checkout: Checkout) -> Snapshot {
        let same = checkout.head.as_ref().filter(|head| head.tree() == tree);
        let commit = same.map(|head| head.id().to_owned());
        Snapshot::new(repository, tree, commit, Some(checkout))
    }

    fn new(
        repository: &Repository,
        tree: String,
        commit: Option<String>,
        checkout: Option<Checkout>,
    ) -> Snapshot {
        let (repository, entries, answered) =
            (repository.clone(), OnceLock::new(), Mutex::default());
        Snapshot(Arc::new(Inner { repository, tree, commit, checkout, entries, answered }))
    }

    /// Its commit, or its tree when it has none.
    pub fn id(&self) -> &str {
        self.commit().unwrap_or(self.tree())
    }

    pub fn tree(&self) -> &str {
        &self.0.tree
    }

    /// `None` for a work tree that differs from `HEAD`, and for the base of a first commit.
    pub fn commit(&self) -> Option<&str> {
        self.0.commit.as_deref()
    }

    /// Its commit, or the one that its uncommitted work sits on.
    pub fn last_commit(&self) -> Option<&str> {
        self.commit().or_else(|| self.0.checkout.as_ref()?.head.as_ref()?.commit())
    }

    /// Every file, link and submodule, sorted by path.
    pub fn entries(&self) -> Result<&[Entry]> {
        if let Some(entries) = self.0.entries.get() {
            return Ok(entries);
        }
        let parse = |record: &String| {
            let (fields, path) = record.split_once('\t')?;
            Entry::new(fields.split(' ').next()?, fields.rsplit(' ').next()?, path)
        };
        let records = self.repository().git().records(&["ls-tree", "-r", "-z", self.tree()])?;
        let mut entries: Vec<_> = records.iter().filter_map(parse).collect();
        entries.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(self.0.entries.get_or_init(|| entries))
    }

    pub fn entry(&self, path: &str) -> Result<Option<&Entry>> {
        let entries = self.entries()?;
        Ok(entries
            .binary_search_by(|entry| entry.path.as_str().cmp(path))
            .ok()
            .map(|at| &entries[at]))
    }

    /// A file's bytes as checked out, or a link's target. `None` for anything else.
    pub fn read(&self, path: &str) -> Result<Option<Vec<u8>>> {
        Ok(self.read_many(&[path])?.pop().flatten())
    }

    pub fn read_many(&self, paths: &[&str]) -> Result<Vec<Option<Vec<u8>>>> {
        let mut entries = Vec::new();
        for path in paths {
            entries.extend(self.entry(path)?.filter(|entry| entry.kind != EntryKind::Submodule));
        }
        let mut fresh = Vec::new();
        self.load(&entries, |at, bytes| {
            fresh.push((entries[at].path.clone(), bytes));
            Ok(())
        })?;
        let mut answered = self.0.answered.lock().unwrap_or_else(PoisonError::into_inner);
        for (path, bytes) in fresh {
            answered.entry(path).or_insert(bytes);
        }
        Ok(paths.iter().map(|path| answered.get(*path).cloned()).collect())
    }

    pub(crate) fn repository(&self) -> &Repository {
        &self.0.repository
    }

    pub(crate) fn is_work_tree(&self) -> bool {
        self.0.checkout.is_some()
    }

    pub(crate) fn stamp(&self, path: &str) -> Option<Stamp> {
        self.0.checkout.as_ref()?.stamps.get(path).copied()
    }

    /// Hands each entry's position and bytes to `take`, in any order.
    pub(crate) fn load(
        &self,
        entries: &[&Entry],
        mut take: impl FnMut(usize, Vec<u8>) -> Result<()>,
    ) -> Result<()> {
        let mut stored = Vec::new();
        for (at, entry) in entries.iter().enumerate() {
            match self.at_hand(&entry.path) {
                Some(bytes) => take(at, bytes)?,
                None => stored.push(at),
            }
        }
        let wanted: Vec<_> = stored.iter().map(|&at| entries[at]).collect();
        for (at, bytes) in stored.into_iter().zip(self.check_out(&wanted)?) {
            take(at, lfs::content(self.repository(), &bytes).unwrap_or(bytes))?;
        }
        Ok(())
    }

    fn at_hand(&self, path: &str) -> Option<Vec<u8>> {
        let answered =
            self.0.answered.lock().unwrap_or_else(PoisonError::into_inner).get(path).cloned();
        answered.or_else(|| {
            let (stamp, file) = (self.stamp(path)?, names::locate(self.repository().root(), path));
            let untouched = || Stamp::of(&file) == Some(stamp);
            let bytes = untouched().then(|| disk::read(&file, stamp.shape))?.ok()?;
            untouched().then_some(bytes)
        })
    }

    fn check_out(&self, entries: &[&Entry]) -> Result<Vec<Vec<u8>>> {
        let mut contents = vec![Vec::new(); entries.len()];
        // Git would run a link's target through the filters too.
        for links in [false, true] {
            let chosen = |at: &usize| (entries[*at].kind == EntryKind::Link) == links;
            let positions: Vec<_> = (0..entries.len()).filter(chosen).collect();
            let batch: Vec<_> = positions.iter().map(|&at| entries[at]).collect();
            for (at, bytes) in positions.into_iter().zip(self.blobs(&batch, !links)?) {
                contents[at] = bytes;
            }
        }
        Ok(contents)
    }

    fn blobs(&self, entries: &[&Entry], filtered: bool) -> Result<Vec<Vec<u8>>> {
        if entries.is_empty() {
            return Ok(Vec::new());
        }
        // The size that git prints is from before the filters, so files are told apart by a line
        // that none can hold: it derives from their own hashes.
        let marker = format!("{}{}", fingerprint([self.tree()]), self.tree());
        let format = format!("--batch={marker}%(rest)");
        // The path only selects attributes.
        let line = |entry: &&Entry| format!("{} {}\n", entry.blob, entry.path.replace('\n', "?"));
        let input = names::encode(&entries.iter().map(line).collect::<String>());
        let args = ["cat-file", &format, "--buffer", "--filters"];
        let mut git = self.repository().git().clone();
        if !self.is_work_tree() {
            git = git.env("GIT_ATTR_SOURCE", self.tree());
        }
        let output = git.feed(&args[..if filtered { 4 } else { 3 }], &input)?;
        let starts: Vec<_> = memchr::memmem::find_iter(&output, &marker).collect();
        if starts.len() != entries.len() {
            let printed = String::from_utf8_lossy(&output);
            let lost = entries.iter().find(|it| printed.contains(&format!("{} missing", it.blob)));
            let path = &lost.unwrap_or(&entries[0]).path;
            bail!("the repository lacks the content of `{path}`: run `git fetch` or `git fsck`");
        }
        let ends = starts[1..].iter().copied().chain([output.len()]);
        let body = |(&start, end): (&usize, usize)| {
            let record = output[start..end].strip_suffix(b"\n")?;
            Some(record[memchr::memchr(b'\n', record)? + 1..].to_vec())
        };
        starts.iter().zip(ends).map(body).collect::<Option<_>>().context("git's output is cut off")
    }
}

impl std::fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Snapshot({})", self.id())
    }
}

impl Entry {
    /// `None` for the mode of an absent file.
    pub(crate) fn new(mode: &str, blob: &str, path: &str) -> Option<Entry> {
        let kind = match mode {
            "000000" => return None,
            "100755" => EntryKind::Executable,
            "120000" => EntryKind::Link,
            "160000" => EntryKind::Submodule,
            _ => EntryKind::File,
        };
        Some(Entry { path: path.to_owned(), blob: blob.to_owned(), kind })
    }

    pub(crate) fn shape(&self) -> Shape {
        match self.kind {
            EntryKind::File => Shape::File(0o644),
            EntryKind::Executable => Shape::File(0o755),
            EntryKind::Link => Shape::Link,
            EntryKind::Submodule => Shape::Folder(0o755),
        }
    }
}
