//! Which of the checkout's ignored files go into a worktree.
//!
//! Tests often need some: a generated `_version.py`, a compiled extension, a lock file. So all are
//! carried, except what tools keep for themselves and what is past the bounds below.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use globset::{Glob, GlobSet};
use unnoticed_model::fingerprint;

use crate::disk::{self, Shape, Stamp};
use crate::{Repository, both, names, usage};

/// For one ignored file, or one ignored folder with all that it holds.
const EACH: Load = Load { files: 1_000, bytes: 32 << 20 };
const IN_ALL: Load = Load { files: 10_000, bytes: 256 << 20 };
/// Compiled extensions are large and cannot be done without, so they only count as files.
const MAX_LIBRARY_BYTES: u64 = 1 << 30;
const LIBRARIES: [&str; 3] = [".so", ".pyd", ".dylib"];

/// Environments and build output, which an error message may suggest carrying.
const BUILT: &str = "target build dist node_modules venv .venv .tox .nox .eggs .pixi .direnv \
    __pypackages__ _build";
/// What no test reads, and what would change the fingerprint with every run of some tool.
const NOISE: &str = "__pycache__ *.py[co] .*_cache .cache .hypothesis .benchmarks .coverage \
    .coverage.* coverage.xml lcov.info htmlcov *.profraw mutants.out* .mutmut-cache .testmondata* \
    .ipynb_checkpoints .idea .vscode .claude .codex .DS_Store *.sw[a-p] *~ *.log .git .jj";

pub(crate) struct Carried {
    /// Files, links and folders.
    pub paths: BTreeMap<String, Stamp>,
    pub left_behind: Vec<String>,
    pub fingerprint: String,
}

/// `globs` name more to carry, whatever its kind and size.
pub(crate) fn scan(repository: &Repository, globs: &[String]) -> Result<Carried> {
    let rules = Rules::new(repository, globs)?;
    let (mut ignored, mut parts) = (Vec::new(), Vec::new());
    list(repository, "", &mut ignored, &mut parts)?;
    ignored.retain(|path| !repository.is_cache(path));
    ignored.sort_by(|a, b| a.split('/').cmp(b.split('/')));
    ignored.dedup_by(|inner, outer| names::within(inner, outer));

    let (mut paths, mut left_behind) = (BTreeMap::new(), Vec::new());
    let mut bundles = Vec::new();
    for path in &ignored {
        rules.add_named(path, &mut paths);
        bundles.extend(rules.bundle(path, &mut left_behind));
    }
    // Smallest first, so that one heap of data does not crowd out what a package needs to load.
    bundles.sort_by_key(|bundle| (bundle.load.files, bundle.load.bytes));
    let mut total = Load::default();
    for bundle in bundles {
        if total.plus(bundle.load).fits(IN_ALL) {
            total = total.plus(bundle.load);
            paths.extend(bundle.paths);
        } else {
            left_behind.push(bundle.top);
        }
    }
    left_behind.retain(|path| !rules.named.is_match(path));
    left_behind.sort();
    for (path, stamp) in paths.iter().filter(|(_, stamp)| !stamp.is_folder()) {
        parts.extend([path.clone(), stamp.key()]);
    }
    Ok(Carried { paths, left_behind, fingerprint: fingerprint(parts) })
}

/// Whether a folder declares itself a virtual environment or a cache.
pub(crate) fn is_marked_as_tools(folder: &Path) -> bool {
    folder.ends_with("__pycache__")
        || ["pyvenv.cfg", "conda-meta", "CACHEDIR.TAG"].iter().any(|it| folder.join(it).exists())
}

/// Collects ignored paths, and the state of submodules, whose edits no snapshot's id shows.
fn list(
    repository: &Repository,
    prefix: &str,
    ignored: &mut Vec<String>,
    states: &mut Vec<String>,
) -> Result<()> {
    let listing = |flags: &[&str]| {
        repository
            .git()
            .records(&[&["ls-files", "-z", "--others", "--exclude-standard"], flags].concat())
    };
    let (records, kept) =
        both(|| listing(&["--ignored", "--directory"]), || listing(&["--stage"]))?;
    ignored.extend(records.iter().map(|path| names::join(prefix, path.trim_end_matches('/'))));
    // Git lists an untracked repository as a folder.
    let submodules = kept.iter().filter_map(|record| match record.strip_prefix("160000 ") {
        Some(staged) => Some(staged.split_once('\t')?.1),
        None => record.strip_suffix('/'),
    });
    let is_tools = |folder| is_marked_as_tools(&names::locate(repository.root(), folder));
    for path in
        submodules.filter(|it| !repository.is_cache(it) && !names::folders(it).any(is_tools))
    {
        if let Some(nested) = repository.nested(path)? {
            states.push(nested.snapshot(None)?.tree().to_owned());
            list(&nested, &names::join(prefix, path), ignored, states)?;
        }
    }
    Ok(())
}

#[derive(Clone, Copy, Default)]
struct Load {
    files: usize,
    bytes: u64,
}

impl Load {
    fn plus(self, other: Load) -> Load {
        Load { files: self.files + other.files, bytes: self.bytes + other.bytes }
    }

    fn fits(self, bound: Load) -> bool {
        self.files <= bound.files && self.bytes <= bound.bytes
    }
}

/// One ignored path with all that it holds. Half a folder would mislead, so it goes as a whole.
struct Bundle {
    top: String,
    paths: Vec<(String, Stamp)>,
    load: Load,
}

struct Rules<'a> {
    repository: &'a Repository,
    built: GlobSet,
    noise: GlobSet,
    named: GlobSet,
    /// The part of each named glob before its first wildcard.
    stems: Vec<&'a str>,
}

impl<'a> Rules<'a> {
    fn new(repository: &'a Repository, globs: &'a [String]) -> Result<Rules<'a>> {
        let globs = globs.iter().map(|glob| glob.trim_start_matches("./").trim_matches('/'));
        let stem = |glob: &'a str| glob.split(['*', '?', '[', '{']).next().unwrap_or(glob);
        Ok(Rules {
            repository,
            built: glob_set(BUILT.split(' '))?,
            noise: glob_set(NOISE.split(' '))?,
            named: glob_set(globs.clone())?,
            stems: globs.map(stem).collect(),
        })
    }

    fn bundle(&self, top: &str, left_behind: &mut Vec<String>) -> Option<Bundle> {
        let mut bundle = Bundle { top: top.to_owned(), paths: Vec::new(), load: Load::default() };
        let (mut pending, mut built) = (vec![top.to_owned()], Vec::new());
        while let Some(path) = pending.pop() {
            if self.noise.is_match(names::split(&path).1) {
                continue;
            }
            let Some(stamp) = self.stamp(&path) else { continue };
            if self.is_built(&path) {
                built.push(path);
                continue;
            }
            let is_library = LIBRARIES.iter().any(|suffix| path.ends_with(suffix));
            let is_free = stamp.is_folder() || (is_library && stamp.len <= MAX_LIBRARY_BYTES);
            bundle.load =
                bundle.load.plus(Load { files: 1, bytes: if is_free { 0 } else { stamp.len } });
            if !bundle.load.fits(EACH) {
                left_behind.push(bundle.top);
                return None;
            }
            pending.extend(self.children(&path, stamp));
            bundle.paths.push((path, stamp));
        }
        left_behind.extend(built);
        // Git also lists a folder that holds nothing but ignored files, such as stale bytecode.
        // Empty, it would still be importable.
        let is_husk = bundle.paths.iter().all(|(_, stamp)| stamp.is_folder())
            && bundle.paths.first().is_some_and(|(top, stamp)| {
                self.children(top, *stamp).iter().any(|path| path.ends_with("/__pycache__"))
            });
        (!is_husk).then_some(bundle)
    }

    fn add_named(&self, top: &str, paths: &mut BTreeMap<String, Stamp>) {
        let mut pending =
            vec![(top.to_owned(), names::folders(top).any(|it| self.named.is_match(it)))];
        while let Some((path, inherited)) = pending.pop() {
            let is_named = inherited || self.named.is_match(&path);
            // A wildcard alone does not lead into a tool's folder: the glob has to name it.
            let leads_here = |stem: &&str| {
                names::within(stem, &path) || (path.starts_with(stem) && !self.is_built(&path))
            };
            if !is_named && !self.stems.iter().any(leads_here) {
                continue;
            }
            let Some(stamp) = self.stamp(&path) else { continue };
            pending.extend(self.children(&path, stamp).into_iter().map(|it| (it, is_named)));
            if is_named {
                paths.insert(path, stamp);
            }
        }
    }

    /// `None` for what is never carried.
    fn stamp(&self, path: &str) -> Option<Stamp> {
        let barred = !names::is_ordinary(path) || self.repository.is_cache(path);
        let file = names::locate(self.repository.root(), path);
        Stamp::of(file).filter(|stamp| !barred && stamp.shape != Shape::Special)
    }

    fn is_built(&self, path: &str) -> bool {
        let folder = names::locate(self.repository.root(), path);
        folder.is_dir()
            && (self.built.is_match(names::split(path).1) || is_marked_as_tools(&folder))
    }

    fn children(&self, path: &str, stamp: Stamp) -> Vec<String> {
        let listed =
            stamp.is_folder().then(|| disk::list(names::locate(self.repository.root(), path)));
        listed.into_iter().flatten().flatten().map(|name| names::join(path, &name)).collect()
    }
}

fn glob_set<'a>(globs: impl Iterator<Item = &'a str>) -> Result<GlobSet> {
    let globs: Result<Vec<_>, _> = globs.map(Glob::new).collect();
    globs.and_then(GlobSet::new).map_err(|error| usage(format!("fix the `carry` setting: {error}")))
}
