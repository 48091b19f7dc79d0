//! What someone decided about a finding, and the small file that records it.

#[cfg(test)]
mod tests;

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use unnoticed_git::Change;
use unnoticed_model::{Finding, Function, Id, UsageError};

use crate::stored::{self, Stamp};
use crate::text;

/// Where an author's decisions are committed, from the repository's root.
pub const FOLDER: &str = ".unnoticed";
const VERSION: u32 = 1;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Decision {
    version: u32,
    pub finding: Id,
    pub decision: Choice,
    /// For `ask`, the question.
    #[serde(default)]
    pub evidence: String,
    pub follow_up: Option<String>,
    /// Where the finding was and what it said, for whoever reads the file.
    pub file: String,
    pub message: String,
    #[serde(default)]
    pub mutants: Vec<Id>,
    /// The fingerprints of the functions that it is about. It lapses when they change.
    #[serde(default)]
    pub logic: BTreeSet<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", try_from = "String")]
pub enum Choice {
    Fix,
    Reject,
    Leave,
    Ask,
}

/// Whose decision it is. Where two cover the same thing, the greater counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    Author,
    Base,
    Runner,
}

/// The decisions of the base, the author and the runner.
#[derive(Clone, Debug, Default)]
pub struct Decisions {
    entries: Vec<(Decision, Origin)>,
    by_id: HashMap<Id, Vec<usize>>,
}

impl Decisions {
    pub fn add(&mut self, decision: Decision, origin: Origin) {
        for id in decision.mutants.iter().chain([&decision.finding]) {
            self.by_id.entry(id.clone()).or_default().push(self.entries.len());
        }
        self.entries.push((decision, origin));
    }

    /// A committed decision is the base's only while the change leaves its file as it is.
    pub fn load(change: &Change, runner: Option<&Path>) -> anyhow::Result<Self> {
        let mut decisions = Self::default();
        let entries = change.head.entries()?.iter().map(|entry| entry.path.as_str());
        let paths: Vec<_> = entries.filter(|path| is_decision_file(path)).collect();
        for (path, bytes) in paths.iter().zip(change.head.read_many(&paths)?) {
            let changed = change.files.iter().any(|file| file.path() == *path);
            let origin = if changed { Origin::Author } else { Origin::Base };
            decisions.add(Decision::parse(path, &bytes.unwrap_or_default())?, origin);
        }
        if let Some(folder) = runner {
            decisions.add_folder(folder)?;
        }
        Ok(decisions)
    }

    /// A folder that is not there yet holds none.
    fn add_folder(&mut self, folder: &Path) -> anyhow::Result<()> {
        let entries = match fs::read_dir(folder) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(()),
            entries => entries.map_err(|error| {
                UsageError(format!("--decisions {}: {error}; name a folder", folder.display()))
            })?,
        };
        let paths = entries.map(|entry| Ok(entry?.path())).collect::<io::Result<BTreeSet<_>>>()?;
        for path in paths.iter().filter(|path| is_toml(path)) {
            self.add(Decision::parse(&path.to_string_lossy(), &fs::read(path)?)?, Origin::Runner);
        }
        Ok(())
    }

    /// The decision that stands on a mutant or a finding in this function.
    pub fn on(&self, id: &Id, function: Option<&Function>) -> Option<(&Decision, Origin)> {
        let candidates = self.by_id.get(id)?.iter().map(|index| &self.entries[*index]);
        candidates
            .filter(|(decision, _)| {
                function.is_none_or(|it| decision.logic.contains(&it.fingerprint))
            })
            .max_by_key(|(decision, origin)| (*origin, decision.finding == *id))
            .map(|(decision, origin)| (decision, *origin))
    }

    /// What was decided on a finding, even if that has lapsed.
    pub fn latest(&self, id: &Id) -> Option<&Decision> {
        self.on(id, None).map(|(decision, _)| decision)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Decision> {
        self.entries.iter().map(|(decision, _)| decision)
    }
}

impl Decision {
    /// `logic` holds the fingerprints of the functions that the finding is in.
    pub fn new(
        finding: &Finding,
        logic: BTreeSet<String>,
        choice: Choice,
        evidence: &str,
        follow_up: Option<&str>,
    ) -> Result<Self, UsageError> {
        let decision = Self {
            version: VERSION,
            finding: finding.id.clone(),
            decision: choice,
            evidence: evidence.trim().to_owned(),
            follow_up: follow_up.map(|text| text.trim().to_owned()),
            file: finding.file.clone(),
            message: finding.message.clone(),
            mutants: finding.mutants.clone(),
            logic,
        };
        decision.checked().map_err(UsageError)
    }

    /// `path` names the file in an error.
    pub fn parse(path: &str, bytes: &[u8]) -> Result<Self, UsageError> {
        let read = || {
            let text = text::decode(bytes)?;
            let stamp: Stamp = toml::from_str(&text).map_err(|error| error.to_string())?;
            stamp.check(VERSION)?;
            toml::from_str::<Self>(&text).map_err(|error| error.to_string())?.checked()
        };
        read().map_err(|cause| {
            let remedy = "correct it, or delete it and run `unnoticed sort` again";
            UsageError(format!("the decision {path} cannot be read: {}\n{remedy}", cause.trim()))
        })
    }

    /// Writes its file into `folder`, in place of an earlier decision on the same finding.
    pub fn save(&self, folder: &Path) -> anyhow::Result<PathBuf> {
        let path = folder.join(format!("{}.toml", self.finding));
        stored::write(&path, &toml::to_string(self)?)?;
        Ok(path)
    }

    fn checked(self) -> Result<Self, String> {
        let has_follow_up = self.follow_up.as_ref().is_some_and(|text| !text.trim().is_empty());
        let lack = match (self.decision, self.evidence.trim().is_empty()) {
            (Choice::Reject, true) => {
                "`reject` needs evidence that the finding does not hold (--evidence)"
            }
            (Choice::Ask, true) => "`ask` needs the question for a person (--evidence)",
            (Choice::Leave, _) if !has_follow_up => {
                "`leave` needs a follow-up, such as an issue (--follow-up)"
            }
            _ => return Ok(self),
        };
        Err(lack.to_owned())
    }
}

impl Choice {
    const ALL: [Self; 4] = [Self::Fix, Self::Reject, Self::Leave, Self::Ask];

    pub fn name(self) -> &'static str {
        match self {
            Self::Fix => "fix",
            Self::Reject => "reject",
            Self::Leave => "leave",
            Self::Ask => "ask",
        }
    }

    /// Whether it takes a finding off the list.
    pub fn dismisses(self) -> bool {
        matches!(self, Self::Reject | Self::Leave)
    }
}

impl FromStr for Choice {
    type Err = UsageError;

    fn from_str(text: &str) -> Result<Self, UsageError> {
        let found = Self::ALL.into_iter().find(|it| it.name().eq_ignore_ascii_case(text.trim()));
        found
            .ok_or_else(|| UsageError(format!("`{text}` is not one of fix, reject, leave and ask")))
    }
}

impl TryFrom<String> for Choice {
    type Error = UsageError;

    fn try_from(text: String) -> Result<Self, UsageError> {
        text.parse()
    }
}

/// Whether a path from the repository's root is one of the author's decisions.
pub fn is_decision_file(path: &str) -> bool {
    Path::new(path).parent() == Some(Path::new(FOLDER)) && is_toml(Path::new(path))
}

fn is_toml(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"))
}
