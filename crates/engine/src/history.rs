//! What the last run of a project found, and how much of it still holds.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::time::SystemTime;
use std::{env, fs};

use anyhow::Result;
use camino::Utf8PathBuf;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use unnoticed_model::{Id, TestFunction, fingerprint};
use unnoticed_runner::{Baseline, Chosen, Instrumented, Role};

use crate::fast::Exam;
use crate::ledger::Settled;
use crate::plan::{self, Project};
use crate::site::Site;

/// Variables that differ from one shell or CI job to the next, and that no test depends on.
const INCIDENTAL: [&str; 16] = [
    "_",
    "PWD",
    "OLDPWD",
    "SHLVL",
    "TERM_",
    "WINDOWID",
    "SSH_",
    "TMUX",
    "XDG_SESSION",
    "GIT_",
    "GITHUB_",
    "RUNNER_",
    "CI_",
    "INVOCATION_ID",
    "JOURNAL_STREAM",
    "HOSTNAME",
];

#[derive(Default, Serialize, Deserialize)]
pub struct Record {
    /// A fingerprint of what results depend on besides the tree, this program's build included.
    pub inputs: String,
    pub outside: Vec<(Utf8PathBuf, Option<SystemTime>)>,
    pub tree: String,
    pub ids: Vec<Id>,
    pub settled: Vec<Option<Settled>>,
    /// Absent where only real edits were made.
    pub observed: Option<(Instrumented, Baseline)>,
    pub exams: BTreeMap<String, Exam>,
    pub notices: Vec<String>,
}

pub enum Since {
    Nothing,
    /// Only tests were added, edited or removed.
    Tests(EditedTests),
    Anything,
}

pub struct EditedTests {
    /// As they are now.
    pub to_run: Vec<Chosen>,
    /// As they were.
    pub outdated: Vec<Chosen>,
}

impl Record {
    pub fn load(site: &Site, project: &Project) -> Self {
        load(site, &Self::name(project)).unwrap_or_default()
    }

    pub fn save(&self, site: &Site, project: &Project) -> Result<()> {
        save(site, &Self::name(project), self)
    }

    fn name(project: &Project) -> String {
        format!("history-{}-{}", project.language.mutator.language(), Id::of([&project.root]))
    }

    pub fn killers(&self) -> HashMap<Id, String> {
        let settled = self.ids.iter().zip(&self.settled);
        settled.filter_map(|(id, it)| Some((id.clone(), it.as_ref()?.killed_by.clone()?))).collect()
    }

    pub fn since(&self, site: &Site, project: &Project, inputs: &str) -> Result<Since> {
        let same_mutants = self.ids.iter().eq(project.mutants.iter().map(|mutant| &mutant.id));
        let same_outside = self.outside.iter().all(|(path, time)| modified(path) == *time);
        if self.inputs != inputs || !same_mutants || !same_outside {
            return Ok(Since::Anything);
        }
        let (repository, now) = (site.engine.repository, site.layout.snapshot);
        if self.tree == now.tree() {
            return Ok(Since::Nothing);
        }
        let Ok(then) = repository.snapshot(Some(&self.tree)) else { return Ok(Since::Anything) };
        let (mut to_run, mut outdated) = (Vec::new(), Vec::new());
        for changed in repository.diff(&then, now)? {
            let path = changed.new.as_ref().map_or("", |entry| &entry.path);
            if path.starts_with(".unnoticed/") {
                continue;
            }
            let language =
                plan::language_of(site.engine, path).map(|at| &site.engine.languages[at]);
            let renamed = changed.old.is_some_and(|old| old.path != path);
            if renamed || !language.is_some_and(|it| std::ptr::eq(it, project.language)) {
                return Ok(Since::Anything);
            }
            let sources =
                [then.read(path)?.unwrap_or_default(), now.read(path)?.unwrap_or_default()];
            let mutator = project.language.mutator;
            let split = || {
                sources
                    .each_ref()
                    .map(|source| Split::new(source, plan::file::tests(mutator, Some(source))))
            };
            let [old, new] = plan::with_parsers(1, split)?;
            let is_test_file = project.language.adapter.role(site.layout, path) == Role::Test;
            let same_support = old.support == new.support;
            // A test file may gain imports and helpers, which only its own tests can see.
            let kept: HashSet<_> = new.support.iter().collect();
            let extended = is_test_file
                && !new.tests.is_empty()
                && old.support.iter().all(|line| kept.contains(line));
            let is_unclear = old.has_shared_test() || new.has_shared_test();
            if !same_support && !extended
                || is_unclear
                || project.language.adapter.lends_tests(site.layout, path)?
            {
                return Ok(Since::Anything);
            }
            let differing = |one: &Split, other: &Split| {
                let tests = one
                    .tests
                    .iter()
                    .filter(|(name, text)| !same_support || other.tests.get(*name) != Some(text));
                tests
                    .map(|(name, _)| Chosen { file: path.to_owned(), name: name.clone() })
                    .collect::<Vec<_>>()
            };
            to_run.extend(differing(&new, &old));
            outdated.extend(differing(&old, &new));
        }
        Ok(if to_run.is_empty() && outdated.is_empty() {
            Since::Nothing
        } else {
            Since::Tests(EditedTests { to_run, outdated })
        })
    }
}

/// A file as the texts of its tests, and the lines around them.
struct Split<'a> {
    tests: BTreeMap<String, &'a [u8]>,
    support: Vec<&'a [u8]>,
    functions: Vec<TestFunction>,
}

impl<'a> Split<'a> {
    fn new(source: &'a [u8], functions: Vec<TestFunction>) -> Self {
        let starts = [0].into_iter().chain(functions.iter().map(|test| test.range.end));
        let ends = functions.iter().map(|test| test.range.start).chain([source.len()]);
        let between = starts.zip(ends).filter_map(|(start, end)| source.get(start..end));
        let lines = between.flat_map(|text| {
            // Blank lines come and go with the tests beside them. Any other may be in a string.
            let lines = text.trim_ascii_end().split(|byte| *byte == b'\n');
            lines.skip_while(|line| line.trim_ascii().is_empty())
        });
        let tests =
            functions.iter().map(|test| (test.name.clone(), &source[test.range.clone()])).collect();
        Self { tests, support: lines.collect(), functions }
    }

    /// Whether two tests have one name, so that the name does not tell which has changed.
    fn has_shared_test(&self) -> bool {
        self.tests.len() != self.functions.len()
    }
}

pub fn inputs(site: &Site, project: &Project) -> Result<String> {
    let settings = site.engine.settings;
    let variables = lasting(unnoticed_process::environment(&settings.tests.pass_env));
    let program = env::current_exe()?.metadata().map(|it| (it.len(), it.modified().ok()))?;
    Ok(fingerprint([
        format!("{program:?} {variables:?} {:?} {}", settings.tests, settings.plain),
        project.language.adapter.settings(),
        site.engine.repository.carried_fingerprint(&settings.tests.carry)?,
    ]))
}

fn lasting(mut variables: BTreeMap<String, String>) -> BTreeMap<String, String> {
    variables.retain(|name, _| !INCIDENTAL.iter().any(|start| name.starts_with(start)));
    variables
}

pub fn modified(path: &Utf8PathBuf) -> Option<SystemTime> {
    path.metadata().ok()?.modified().ok()
}

/// None for a file that is missing, damaged or in another form: it is only a cache.
pub fn load<T: DeserializeOwned>(site: &Site, name: &str) -> Option<T> {
    serde_json::from_slice(&fs::read(site.engine.repository.cache_dir().join(name)).ok()?).ok()
}

pub fn save(site: &Site, name: &str, value: &impl Serialize) -> Result<()> {
    let folder = site.engine.repository.cache_dir();
    let mut draft = std::io::BufWriter::new(tempfile::NamedTempFile::new_in(folder)?);
    serde_json::to_writer(&mut draft, value)?;
    draft.into_inner().map_err(|error| error.into_error())?.persist(folder.join(name))?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn results_do_not_depend_on_the_shell_or_the_job() {
        let variables = ["GITHUB_RUN_ID", "OLDPWD", "TZ"].map(|name| (name.into(), String::new()));
        assert!(lasting(variables.into()).keys().eq(["TZ"]));
    }
}
