//! A snapshot of the work tree, made with a private copy of the index and a private object folder.

use std::collections::{BTreeSet, HashMap};
use std::fs::{self, File};
use std::io::ErrorKind;

use anyhow::{Context, Result};
use camino::Utf8Path;

use crate::disk::{self, Stamp};
use crate::git::Git;
use crate::snapshot::Checkout;
use crate::{Repository, Snapshot, both, carry, names};

pub(crate) fn work_tree(repository: &Repository) -> Result<Snapshot> {
    let ((tree, stamps), head) = both(|| write_tree(repository), || repository.find("HEAD"))?;
    Ok(Snapshot::captured(repository, tree, Checkout { head, stamps }))
}

fn write_tree(repository: &Repository) -> Result<(String, HashMap<String, Stamp>)> {
    let started = disk::now();
    let (_guard, dir) = repository.shelf().temporary()?;
    let (index, objects) = (dir.join("index"), dir.join("objects"));
    copy_index(&repository.places().git_dir.join("index"), &index)?;
    // Git trusts any object file that exists. Writing them afresh replaces damaged ones.
    disk::ensure_folder(&objects)?;
    let git = repository.git().clone();
    let git = git.env("GIT_INDEX_FILE", &index).env("GIT_OBJECT_DIRECTORY", &objects);

    let listing = Listing::take(repository, &git)?;
    let write = || {
        update(&git, &["--no-assume-unchanged"], &listing.hidden)?;
        update(&git, &["--no-skip-worktree"], &listing.hidden)?;
        update(&git, &["--force-remove"], &listing.gone)?;
        update(&git, &["--add", "--remove", "--replace"], &listing.stale)?;
        git.text(&["write-tree", "--missing-ok"])
    };
    let tree = write()?;
    adopt(&objects, &repository.shelf().objects()).context("cannot write to the cache")?;
    // A file that changed since the start may differ from what git saw.
    let stamp = |path: String| {
        let stamp = Stamp::of(names::locate(repository.root(), &path))?;
        (stamp.changed <= started).then_some((path, stamp))
    };
    Ok((tree, listing.paths.into_iter().filter_map(stamp).collect()))
}

/// How the work tree differs from the index.
#[derive(Default)]
struct Listing {
    paths: Vec<String>,
    /// New, edited or in conflict.
    stale: BTreeSet<String>,
    gone: BTreeSet<String>,
    /// Files that the user told git not to look at, though tests do.
    hidden: BTreeSet<String>,
}

impl Listing {
    fn take(repository: &Repository, git: &Git) -> Result<Listing> {
        let (tracked, untracked) = both(
            || git.records(&["ls-files", "-z", "-v", "--cached", "--modified"]),
            || git.records(&["ls-files", "-z", "--others", "--exclude-standard"]),
        )?;
        let mut listing = Listing::default();
        for (tag, path) in tracked.iter().filter_map(|record| record.split_once(' ')) {
            listing.add_tracked(repository.root(), tag, path);
        }
        let mut made_by_tools = HashMap::new();
        for path in &untracked {
            let is_tools = |folder| {
                *made_by_tools.entry(folder).or_insert_with(|| {
                    carry::is_marked_as_tools(&names::locate(repository.root(), folder))
                })
            };
            if names::folders(path).any(is_tools) || repository.is_cache(path) {
                continue;
            }
            let path = match path.strip_suffix('/') {
                Some(nested) if has_commit(repository, nested)? => nested,
                Some(_) => continue,
                None => path,
            };
            listing.stale.insert(path.to_owned());
            listing.paths.push(path.to_owned());
        }
        Ok(listing)
    }

    fn add_tracked(&mut self, root: &Utf8Path, tag: &str, path: &str) {
        self.paths.push(path.to_owned());
        if tag == "H" {
            return;
        }
        let exists = names::folders(path).all(|it| disk::is_folder(names::locate(root, it)))
            && Stamp::of(names::locate(root, path)).is_some();
        let place = names::locate(root, path);
        let is_plain_folder = || disk::is_folder(&place) && !place.join(".git").exists();
        match (tag, exists) {
            // Left out by a sparse checkout.
            ("S" | "s", false) => false,
            (_, false) => self.gone.insert(path.to_owned()),
            // Git cannot add a folder in the place of a path that is in conflict.
            ("C" | "M" | "m", true) if is_plain_folder() => self.gone.insert(path.to_owned()),
            ("S" | "s" | "h", true) => {
                self.hidden.insert(path.to_owned()) | self.stale.insert(path.to_owned())
            }
            (_, true) => self.stale.insert(path.to_owned()),
        };
    }
}

/// Git records a repository inside the checkout by its commit, and fails on one that has none.
fn has_commit(repository: &Repository, path: &str) -> Result<bool> {
    let Some(nested) = repository.nested(path)? else { return Ok(false) };
    Ok(nested.find("HEAD")?.is_some())
}

fn update(git: &Git, flags: &[&str], paths: &BTreeSet<String>) -> Result<()> {
    if paths.is_empty() {
        return Ok(());
    }
    let input: String = paths.iter().flat_map(|path| [path.as_str(), "\0"]).collect();
    git.feed(&[&["update-index"], flags, &["-z", "--stdin"]].concat(), &names::encode(&input))?;
    Ok(())
}

fn copy_index(from: &Utf8Path, to: &Utf8Path) -> Result<()> {
    let copy = || {
        let mut original = match File::open(from) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(()),
            original => original?,
        };
        let mut copy = File::create(to)?;
        std::io::copy(&mut original, &mut copy)?;
        // By this time git knows which files may have changed without their times showing it.
        copy.set_modified(original.metadata()?.modified()?)
    };
    copy().with_context(|| format!("cannot copy {from} to {to}"))
}

fn adopt(from: &Utf8Path, to: &Utf8Path) -> Result<()> {
    for folder in disk::list(from)? {
        disk::ensure_folder(to.join(&folder))?;
        for name in disk::list(from.join(&folder))? {
            fs::rename(from.join(&folder).join(&name), to.join(&folder).join(&name))?;
        }
    }
    Ok(())
}
