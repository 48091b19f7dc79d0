//! The user's checkout, and the questions that can be asked of its history.

use std::collections::HashSet;
use std::sync::Arc;

use anyhow::{Result, bail};
use camino::{Utf8Path, Utf8PathBuf};

use crate::cache::Shelf;
use crate::disk::Stamp;
use crate::git::{self, Git};
use crate::{Cache, Snapshot, capture, carry, names, usage};

const EMPTY_TREE_SHA1: &str = "4b825dc642cb6eb9a060e54bf8d69288fbee4904";
const EMPTY_TREE_SHA256: &str = "6ef19b41225c5369f1c104d45d8d85efa9b057b53b14b4b9b939dd74decc5321";

/// A checkout. While one exists, its folder in the cache is safe from other runs' cleaning.
#[derive(Clone)]
pub struct Repository(Arc<Inner>);

struct Inner {
    places: Places,
    cache: Cache,
    shelf: Arc<Shelf>,
    git: Git,
}

pub(crate) struct Places {
    pub root: Utf8PathBuf,
    pub git_dir: Utf8PathBuf,
    /// Differs from `git_dir` in a linked worktree.
    pub common_dir: Utf8PathBuf,
    pub object_format: String,
}

impl Repository {
    /// The checkout that `cwd` lies in.
    pub fn discover(cwd: &Utf8Path, cache: &Cache) -> Result<Repository> {
        let places = Places::around(cwd)?;
        let shelf = Arc::new(Shelf::hold(cache, &places.root)?);
        Ok(Repository::new(places, cache.clone(), shelf))
    }

    fn new(places: Places, cache: Cache, shelf: Arc<Shelf>) -> Repository {
        // Whatever git stores, be it fetched by a partial clone or made by LFS, goes to the cache.
        let git = Git::new(&places.root)
            .setting(&format!("lfs.storage={}", shelf.lfs()))
            .env("GIT_OBJECT_DIRECTORY", shelf.objects())
            .env("GIT_ALTERNATE_OBJECT_DIRECTORIES", git::quoted(&places.objects()));
        Repository(Arc::new(Inner { places, cache, shelf, git }))
    }

    pub fn root(&self) -> &Utf8Path {
        &self.places().root
    }

    /// The folders that hold the checkout's index, refs and objects.
    pub fn git_dirs(&self) -> Vec<Utf8PathBuf> {
        let mut dirs = vec![self.places().git_dir.clone(), self.places().common_dir.clone()];
        dirs.dedup();
        dirs
    }

    /// This checkout's folder in the cache.
    pub fn cache_dir(&self) -> &Utf8Path {
        &self.shelf().dir
    }

    /// A revision or the id of an earlier snapshot; `None` is the work tree as it stands.
    pub fn snapshot(&self, rev: Option<&str>) -> Result<Snapshot> {
        match rev {
            None => capture::work_tree(self),
            Some(rev) => self.find(rev)?.ok_or_else(|| self.unknown(rev)),
        }
    }

    /// Whether `ancestor` is `commit` or comes before it. False if either is no commit here.
    pub fn contains(&self, commit: &str, ancestor: &str) -> Result<bool> {
        let found = self.object_ids(&[commit, ancestor].map(|rev| format!("{rev}^{{commit}}")))?;
        let [Some(commit), Some(ancestor)] = &found[..] else { return Ok(false) };
        Ok(self.git().optional(&["merge-base", "--is-ancestor", ancestor, commit])?.is_some())
    }

    /// The messages of the commits from `base` to `head`, oldest first. A tree as `head` stands
    /// for the work tree, and so for `HEAD`.
    pub fn messages(&self, base: &str, head: &str) -> Result<String> {
        let (base, head) = (self.snapshot(Some(base))?, self.snapshot(Some(head))?);
        let head = if head.commit().is_some() { Some(head) } else { self.find("HEAD")? };
        let Some(head) = head else { return Ok(String::new()) };
        let known = base.commit().map(|commit| format!("^{commit}"));
        let mut args = vec!["rev-list", "--reverse", "--encoding=UTF-8", "--format=%x00%B%x00"];
        args.extend([head.id()].into_iter().chain(known.as_deref()).chain(["--"]));
        let listing = self.git().text(&args)?;
        let messages: Vec<_> = listing.split('\0').skip(1).step_by(2).map(str::trim).collect();
        Ok(messages.join("\n\n"))
    }

    /// The full name of the branch that is checked out, if one is.
    pub fn branch(&self) -> Result<Option<String>> {
        self.git().optional(&["symbolic-ref", "--quiet", "HEAD"])
    }

    /// Where git looks for this checkout's hooks. The folder may not exist.
    pub fn hooks_dir(&self) -> Result<Utf8PathBuf> {
        Ok(self.root().join(Git::plain(self.root()).text(&["rev-parse", "--git-path", "hooks"])?))
    }

    /// What [`crate::Worktree::carried_fingerprint`] would be after a sync.
    pub fn carried_fingerprint(&self, carry: &[String]) -> Result<String> {
        Ok(carry::scan(self, carry)?.fingerprint)
    }

    pub(crate) fn git(&self) -> &Git {
        &self.0.git
    }

    pub(crate) fn places(&self) -> &Places {
        &self.0.places
    }

    pub(crate) fn shelf(&self) -> &Shelf {
        &self.0.shelf
    }

    pub(crate) fn is_cache(&self, path: &str) -> bool {
        self.0.cache.inside(self.root()).is_some_and(|cache| names::within(path, &cache))
    }

    pub(crate) fn empty_tree(&self) -> &'static str {
        if self.places().object_format == "sha256" { EMPTY_TREE_SHA256 } else { EMPTY_TREE_SHA1 }
    }

    /// The repository that is checked out at `path`, if there is one.
    pub(crate) fn nested(&self, path: &str) -> Result<Option<Repository>> {
        let root = self.root().join(path);
        if !root.join(".git").exists() {
            return Ok(None);
        }
        let places = Some(Places::around(&root)?).filter(|places| places.root == root);
        Ok(places.map(|places| Repository::new(places, self.0.cache.clone(), self.0.shelf.clone())))
    }

    /// Tracked paths that a sparse checkout leaves out.
    pub(crate) fn left_out(&self) -> Result<HashSet<String>> {
        let records = self.git().records(&["ls-files", "-z", "-t"])?;
        let skipped = records.iter().filter_map(|record| record.strip_prefix("S "));
        let absent = skipped.filter(|path| Stamp::of(names::locate(self.root(), path)).is_none());
        Ok(absent.map(str::to_owned).collect())
    }

    /// The commits at which a shallow clone's history is cut off, one a line.
    pub(crate) fn shallow(&self) -> String {
        std::fs::read_to_string(self.places().common_dir.join("shallow")).unwrap_or_default()
    }

    pub(crate) fn find(&self, rev: &str) -> Result<Option<Snapshot>> {
        self.find_first(&[rev])
    }

    /// The first of `revs` that names a commit or a tree.
    pub(crate) fn find_first(&self, revs: &[impl AsRef<str>]) -> Result<Option<Snapshot>> {
        let peeled = |rev: &str| ["commit", "tree"].map(|kind| format!("{rev}^{{{kind}}}"));
        let mut names = Vec::new();
        for rev in revs.iter().map(AsRef::as_ref) {
            // All that follows `:/` is a pattern for a commit's message, a suffix too.
            let searched = rev.starts_with(":/").then(|| self.object_ids(&[rev.to_owned()]));
            let found = searched.transpose()?.and_then(|mut ids| ids.pop()?);
            names.extend(peeled(found.as_deref().unwrap_or(rev)));
        }
        let ids = self.object_ids(&names)?;
        Ok(ids
            .chunks_exact(2)
            .find_map(|ids| Some(Snapshot::stored(self, ids[1].clone()?, ids[0].clone()))))
    }

    /// Names go in on standard input, where none can be taken for an option.
    fn object_ids(&self, names: &[String]) -> Result<Vec<Option<String>>> {
        let input: String =
            names.iter().map(|name| name.replace(['\n', '\0'], " ") + "\n").collect();
        let output =
            self.git().attempt(&["cat-file", "--batch-check=%(objectname)"], input.as_bytes())?;
        // Git stops at some names that it cannot resolve, such as a missing upstream. Any other
        // failure must not read as absence, or `HEAD` would seem unborn.
        let may_stop = |name: &String| name.contains("@{") || name.contains(':');
        if !output.ended.success() && !names.iter().any(may_stop) {
            bail!("`git cat-file` {}: {}", output.ended, git::text(&output.stderr));
        }
        let answers = git::text(&output.stdout);
        let mut answers = answers.lines();
        let is_id = |answer: &&str| answer.bytes().all(|byte| byte.is_ascii_hexdigit());
        Ok(names.iter().map(|_| answers.next().filter(is_id).map(str::to_owned)).collect())
    }

    pub(crate) fn unknown(&self, rev: &str) -> anyhow::Error {
        let remedy = if self.shallow().is_empty() {
            "check its spelling, or run `git fetch`; a remote's branch is written `origin/NAME`"
        } else {
            crate::base::UNSHALLOW
        };
        usage(format!("the revision `{}` is not in this repository: {remedy}", rev.escape_debug()))
    }
}

impl Places {
    fn around(cwd: &Utf8Path) -> Result<Places> {
        let args = [
            "rev-parse",
            "--show-toplevel",
            "--git-dir",
            "--git-common-dir",
            "--show-object-format",
        ];
        let output = Git::new(cwd).attempt(&args, &[])?;
        if !output.ended.success() {
            let said = git::text(&output.stderr);
            return Err(usage(if said.contains("not a git repository (or any") {
                format!("{cwd} is not in a git repository: go to one, or run `git init`")
            } else {
                format!("git cannot use {cwd} as a checkout: {said}")
            }));
        }
        let answers: Vec<_> = str::from_utf8(&output.stdout).unwrap_or_default().lines().collect();
        let [root, git_dir, common_dir, object_format] = answers[..] else {
            return Err(usage("the checkout's path is not one line of UTF-8: move or rename it"));
        };
        let resolved = |path| cwd.join(path).canonicalize_utf8();
        Ok(Places {
            root: resolved(root)?,
            git_dir: resolved(git_dir)?,
            common_dir: resolved(common_dir)?,
            object_format: object_format.to_owned(),
        })
    }

    pub fn objects(&self) -> Utf8PathBuf {
        self.common_dir.join("objects")
    }
}
