//! What a change's review has left behind: kept mutations, decisions and the ledger.

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use unnoticed_git::{Change, Repository};
use unnoticed_model::fingerprint;
use unnoticed_review::Decisions;
use unnoticed_review::named::Kept;

use crate::arguments::Target;

#[derive(Clone)]
pub struct State {
    pub folder: Utf8PathBuf,
    /// The runner's.
    pub decisions: Option<Utf8PathBuf>,
    /// Whether other changes may use the same folder.
    shared: bool,
}

impl State {
    /// Relative paths start at `cwd`.
    pub fn locate(repository: &Repository, cwd: &Utf8Path, target: &Target) -> Result<Self> {
        let decisions = target.decisions.as_ref().map(|folder| cwd.join(folder));
        if let Some(folder) = &target.state {
            return Ok(Self { folder: cwd.join(folder), decisions, shared: false });
        }
        let branch = repository.branch()?;
        let folder = repository.cache_dir().join("state").join(fingerprint(&branch));
        let elsewhere = target.head.as_ref().is_some_and(|head| head != "HEAD");
        Ok(Self { folder, decisions, shared: branch.is_none() || elsewhere })
    }

    /// A mutation outlives an amended commit, but not the merge of its change.
    pub fn kept(&self, repository: &Repository, change: &Change) -> Result<Kept> {
        let mut kept = Kept::load(self.folder.as_ref())?;
        let contains = |tip, commit: &str| repository.contains(tip, commit).unwrap_or(false);
        kept.retain(|base, commit| {
            let merged = base != change.base.id() && contains(change.base.id(), commit);
            !merged
                && (!self.shared || contains(change.head.last_commit().unwrap_or("HEAD"), commit))
        });
        Ok(kept)
    }

    pub fn decisions(&self, change: &Change) -> Result<Decisions> {
        Decisions::load(change, self.decisions.as_deref().map(Utf8Path::as_std_path))
    }
}
