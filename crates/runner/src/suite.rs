use std::sync::atomic::AtomicBool;
use std::time::Duration;

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};
use unnoticed_git::Worktree;

use crate::{
    Chosen, Instrumented, Layout, Role, Subject, TestSettings, Trace, Trial, TrialResult, Workers,
};

/// What a language's test tool knows before anything runs.
pub trait Adapter: Sync {
    fn role(&self, layout: &Layout, file: &str) -> Role;

    /// The folder of the project whose tests cover a file, which may be of any kind.
    fn project(&self, layout: &Layout, file: &str) -> Option<String>;

    /// The test files that the runner may no longer find after this edit to a file, by their stems.
    /// A wrong guess costs only time.
    fn silenced_by(&self, edit: &FileEdit) -> Vec<String>;

    /// Whether a file's tests may also run under other names than their own.
    fn lends_tests(&self, _layout: &Layout, _file: &str) -> Result<bool> {
        Ok(false)
    }

    /// What begins a comment.
    fn comment(&self) -> &'static str;

    /// Whether the settings name a test command, which leaves only real edits.
    fn has_command(&self) -> bool;

    /// A text for this file that fails any suite that loads it, if that cannot be seen otherwise.
    fn canary(&self, _file: &str) -> Option<&'static [u8]> {
        None
    }

    /// A fingerprint of its own settings.
    fn settings(&self) -> String;

    fn open<'a>(&'a self, bench: &'a Bench<'a>) -> Result<Box<dyn Suite + 'a>>;
}

/// A changed file, and the lines that only one of its versions has, trimmed.
pub struct FileEdit<'a> {
    pub old_path: &'a str,
    pub path: &'a str,
    pub removed: Vec<&'a str>,
    pub added: Vec<&'a str>,
}

impl FileEdit<'_> {
    /// The words of those lines, if the file has one of these names.
    pub(crate) fn words_if_named(&self, names: &[&str]) -> Vec<String> {
        let is_named = names.contains(&crate::layout::name(self.path));
        let lines = self.removed.iter().chain(&self.added).filter(|_| is_named);
        lines.flat_map(|line| words(line)).map(str::to_owned).collect()
    }
}

pub(crate) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_')
}

/// Where one project's tests run.
pub struct Bench<'a> {
    pub checkout: &'a Utf8Path,
    pub worktree: &'a Worktree,
    pub layout: &'a Layout<'a>,
    /// The project's folder in the repository.
    pub project: &'a str,
    /// The files that have mutants.
    pub files: &'a [String],
    /// If there are any, only tests in these files will run, and no others need be built.
    pub test_files: &'a [String],
    pub settings: &'a TestSettings,
    pub workers: &'a Workers,
}

impl Bench<'_> {
    pub fn root(&self) -> Utf8PathBuf {
        self.worktree.root().join(self.project).components().collect()
    }

    /// A lasting folder of this project's own, outside the worktree.
    pub fn scratch(&self, tool: &str) -> Result<Utf8PathBuf> {
        let name = format!("{tool}-{}", unnoticed_model::Id::of([self.project]));
        let folder = self.worktree.scratch().join(name);
        std::fs::create_dir_all(&folder)?;
        Ok(folder)
    }
}

/// One project's tests. The first three methods are the fast path, called in this order.
pub trait Suite: Send + Sync {
    /// Readies a copy of the code in which each mutant can be switched on. `earlier` is the
    /// answer of a run with the same mutants, and saves finding out again what fails to compile.
    fn instrument(
        &mut self,
        subject: &Subject,
        earlier: Option<&Instrumented>,
    ) -> Result<Result<Instrumented, Red>>;

    /// Runs the tests with no mutant on, and records what each reaches. With `only`, runs at least
    /// those and as few others as it can, and later trials are confined to the same.
    /// If that leaves slots free, `scout` may get them meanwhile.
    fn baseline(
        &mut self,
        only: Option<&[Chosen]>,
        scout: Option<&dyn Scout>,
    ) -> Result<Result<Baseline, Red>>;

    fn trial(&self, slot: usize, trial: &Trial) -> Result<TrialResult>;

    /// Changes to a slower and more faithful way of running instrumented tests, if there is one
    /// left, and describes it.
    fn retreat(&mut self) -> Option<String> {
        None
    }

    /// Runs the suite in fresh processes with nothing instrumented. Ends the fast path.
    fn plain(&mut self, run: &PlainRun) -> Result<Plain>;

    /// Files and folders outside the worktree that results depend on.
    fn outside_inputs(&self) -> Vec<Utf8PathBuf>;
}

/// Work on mutants that can begin while the baseline still runs in the first slot.
pub trait Scout: Sync {
    /// `news` has the sealed tests that have passed since the last call. Only sealed trials may
    /// run, in the slots from 1 to before `width`, and none should start once `is_over`.
    fn explore(&self, suite: &dyn Suite, news: &Baseline, width: usize, is_over: &AtomicBool);
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Baseline {
    /// In the suite's own order.
    pub tests: Vec<Test>,
    /// These are only some of the suite's tests, and the others have been tried before.
    pub partial: bool,
    /// A second worker cannot even collect the tests while the first is there.
    pub one_at_a_time: bool,
    /// What runs before any test does.
    pub import: Trace,
    pub import_seconds: f64,
    /// The longest wait that a test may have before its own work, when it is the first to run.
    pub warm_up: f64,
    /// Files that some test runs in a way that no switch can reach.
    pub bypassed: Vec<String>,
    pub notices: Vec<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Test {
    /// Unique in its project.
    pub name: String,
    /// Relative to the repository, where the runner tells.
    pub file: Option<String>,
    /// Tests of one group share a process in a plain run, and may leave state for each other.
    pub group: Option<String>,
    pub seconds: f64,
    /// The share of `seconds` that it spends waiting.
    pub idle_seconds: f64,
    /// It is known to touch nothing that another worker could.
    pub sealed: bool,
    pub trace: Trace,
}

impl Test {
    /// Its name without the parameters of its case.
    pub fn function(&self) -> &str {
        self.name.split_once('[').map_or(&self.name, |(function, _)| function)
    }
}

/// A suite that does not pass.
#[derive(Clone, Debug, Default)]
pub struct Red {
    /// Empty if it failed before or outside any test.
    pub tests: Vec<String>,
    /// Without secrets.
    pub output: String,
    /// Instrumenting is to blame, and will go another way next time.
    pub ours: bool,
}

impl Red {
    pub fn new(tests: Vec<String>, output: &str) -> Self {
        Self { tests, output: unnoticed_process::redact(output), ours: false }
    }

    /// As much of the end of the output as fits in a message.
    pub fn tail(&self) -> String {
        let lines: Vec<_> = self.output.lines().filter(|line| !line.trim().is_empty()).collect();
        let lines = lines[lines.len().saturating_sub(20)..].iter();
        lines.map(|line| line.chars().take(200).collect()).collect::<Vec<String>>().join("\n")
    }

    /// The line of the output that says most.
    pub fn headline(&self) -> String {
        let mut lines = self.output.lines();
        let error = lines.clone().find(|line| line.starts_with("error")).or(lines.next_back());
        error.unwrap_or_default().chars().take(200).collect()
    }
}

#[derive(Default)]
pub struct PlainRun<'a> {
    /// A file, and its new content.
    pub edit: Option<(&'a str, &'a [u8])>,
    /// Tests whose failure does not count.
    pub set_aside: &'a [String],
    /// Run on after a failure, to name every failing test.
    pub keep_going: bool,
    /// For the tests, not counting the build.
    pub deadline: Option<Duration>,
    pub build_deadline: Option<Duration>,
}

#[derive(Debug)]
pub enum Plain {
    Passed,
    Failed(Red),
    /// It ran out of time, memory or file size, in this test if that is known.
    RanAway(Option<String>),
    DoesNotBuild(Red),
    BuildTimedOut,
    NoTests,
}
