//! Where jobs may write, worked out apart from how any system enforces it.

use std::collections::BTreeMap;
use std::env;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

/// Caches that tools keep in the home folder.
const HOME_CACHES: [&str; 12] = [
    ".cache",
    ".ccache",
    ".gradle/caches",
    ".local/share/uv",
    ".local/share/virtualenv",
    ".m2/repository",
    ".npm",
    ".nuget/packages",
    ".yarn/berry/cache",
    "Library/Application Support/virtualenv",
    "Library/Caches",
    "go/pkg",
];

/// Variables that move such a cache.
const CACHE_VARIABLES: [&str; 10] = [
    "CCACHE_DIR",
    "GOCACHE",
    "GOMODCACHE",
    "PIP_CACHE_DIR",
    "POETRY_CACHE_DIR",
    "PYTHONPYCACHEPREFIX",
    "SCCACHE_DIR",
    "UV_CACHE_DIR",
    "XDG_CACHE_HOME",
    "npm_config_cache",
];

const CARGO_FOLDERS: [&str; 2] = ["git", "registry"];
const CARGO_LOCKS: [&str; 2] = [".package-cache", ".package-cache-mutate"];

/// Jobs can write everywhere but in `protected` and the home folder, whose tool caches stay
/// writable. The innermost path decides. One that is missing when the warden starts has no effect,
/// and neither has one that is removed and made anew.
#[derive(Clone, Debug, Default)]
pub struct Confinement {
    pub protected: Vec<PathBuf>,
    pub writable: Vec<PathBuf>,
    /// If set, jobs can write only in these folders and can open no socket, so that they cannot
    /// collide with others. A warden that cannot see to that has a weakness.
    pub sealed_to: Option<Vec<PathBuf>>,
}

/// A real path at which access changes, for all that lies beneath it.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Boundary {
    pub path: PathBuf,
    pub writable: bool,
}

impl Confinement {
    /// Outer boundaries come before those within them.
    pub(crate) fn boundaries(&self) -> Vec<Boundary> {
        let protected = real(&self.protected);
        let in_checkout = |path: &Path| protected.iter().any(|outer| path.starts_with(outer));
        // Containers give `/` to users who have no home.
        let home = real(env::home_dir()).pop().filter(|home| home.is_dir() && home != "/");
        if let Some(home) = &home {
            make_missing_caches(home, in_checkout);
        }
        let temp = real([env::temp_dir()]).into_iter().filter(|temp| !in_checkout(temp));

        // Where two name the same path, the later wins.
        let mut access = BTreeMap::new();
        access.extend(home.iter().map(|home| (home.clone(), false)));
        access.extend(real(caches(home.as_deref())).into_iter().chain(temp).map(|p| (p, true)));
        access.extend(protected.iter().map(|path| (path.clone(), false)));
        access.extend(real(&self.writable).into_iter().map(|path| (path, true)));

        // A needless boundary would be a mount point, which no rename or hard link can cross.
        let mut boundaries = Vec::new();
        for (path, writable) in access {
            if writable != is_writable(&boundaries, &path) {
                boundaries.push(Boundary { path, writable });
            }
        }
        boundaries
    }
}

pub(crate) fn is_writable(boundaries: &[Boundary], path: &Path) -> bool {
    boundaries.iter().rfind(|outer| path.starts_with(&outer.path)).is_none_or(|it| it.writable)
}

fn caches(home: Option<&Path>) -> Vec<PathBuf> {
    let mut caches: Vec<_> = CACHE_VARIABLES.into_iter().filter_map(absolute_variable).collect();
    caches.extend(home.iter().flat_map(|home| HOME_CACHES.map(|cache| home.join(cache))));
    if let Some(cargo) = cargo_home(home) {
        caches.extend(CARGO_FOLDERS.iter().chain(&CARGO_LOCKS).map(|name| cargo.join(name)));
    }
    caches
}

/// Makes what a tool would make on first use, and cannot once the home folder is read-only.
/// What we cannot make, the tool could not have made either.
fn make_missing_caches(home: &Path, in_checkout: impl Fn(&Path) -> bool) {
    let ours_to_fill = |folder: &PathBuf| folder.starts_with(home) && !in_checkout(folder);
    let cache = absolute_variable("XDG_CACHE_HOME").unwrap_or_else(|| home.join(".cache"));
    if real(cache.ancestors()).first().is_some_and(ours_to_fill) {
        let _ = fs::create_dir_all(cache);
    }
    if let Some(cargo) = real(cargo_home(Some(home))).pop().filter(ours_to_fill) {
        let _ = CARGO_FOLDERS.map(|name| fs::create_dir(cargo.join(name)));
        let _ = CARGO_LOCKS.map(|name| File::create_new(cargo.join(name)));
    }
}

fn cargo_home(home: Option<&Path>) -> Option<PathBuf> {
    absolute_variable("CARGO_HOME").or_else(|| Some(home?.join(".cargo")))
}

/// A relative path means one thing to us and another to a job, which runs elsewhere.
fn absolute_variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute())
}

fn real(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Vec<PathBuf> {
    paths.into_iter().filter_map(|path| fs::canonicalize(path).ok()).collect()
}
