//! One call of the `git` program, deaf to the settings that would change its answer.

use anyhow::{Result, bail};
use camino::Utf8Path;
use unnoticed_process::{Job, Output, environment};

use crate::names;

const SETTINGS: [&str; 14] = [
    "core.abbrev=12",
    "core.checkStat=default",
    "core.fsmonitor=false",
    "core.hooksPath=/dev/null",
    "core.ignoreStat=false",
    "core.quotePath=false",
    "core.safecrlf=false",
    "core.splitIndex=false",
    "core.trustctime=true",
    "core.untrackedCache=false",
    "diff.indentHeuristic=true",
    "diff.suppressBlankEmpty=false",
    "gc.auto=0",
    "maintenance.auto=false",
];

const VARIABLES: [(&str, &str); 6] = [
    ("GIT_LFS_SKIP_SMUDGE", "1"),
    ("GIT_NO_REPLACE_OBJECTS", "1"),
    ("GIT_OPTIONAL_LOCKS", "0"),
    ("GIT_PAGER", "cat"),
    ("GIT_TERMINAL_PROMPT", "0"),
    ("LC_ALL", "C"),
];

/// A CI job may give `safe.directory`, or the way to its remote, through these.
const GIVEN_SETTINGS: [&str; 4] =
    ["GIT_CONFIG_COUNT", "GIT_CONFIG_KEY_*", "GIT_CONFIG_VALUE_*", "GIT_CONFIG_PARAMETERS"];

#[derive(Clone)]
pub(crate) struct Git(Job);

impl Git {
    pub fn new(cwd: &Utf8Path) -> Git {
        let git = SETTINGS.into_iter().fold(Git::plain(cwd), Git::setting);
        VARIABLES.into_iter().fold(git, |git, (name, value)| git.env(name, value))
    }

    /// With the user's settings, for questions about those.
    pub fn plain(cwd: &Utf8Path) -> Git {
        Git(Job { env: environment(&GIVEN_SETTINGS.map(String::from)), ..Job::new("git", cwd) })
    }

    pub fn within(self, folder: &Utf8Path) -> Git {
        Git(self.0.args(["-C", folder.as_str()]))
    }

    pub fn setting(self, setting: &str) -> Git {
        Git(self.0.args(["-c", setting]))
    }

    pub fn env(self, name: &str, value: impl AsRef<str>) -> Git {
        Git(self.0.env(name, value.as_ref()))
    }

    pub fn run(&self, args: &[&str]) -> Result<Vec<u8>> {
        self.feed(args, &[])
    }

    /// The output as text, without its last line break.
    pub fn text(&self, args: &[&str]) -> Result<String> {
        Ok(text(&self.run(args)?))
    }

    /// The records of a command that was given `-z`.
    pub fn records(&self, args: &[&str]) -> Result<Vec<String>> {
        Ok(names::decode(&self.run(args)?).split_terminator('\0').map(str::to_owned).collect())
    }

    pub fn feed(&self, args: &[&str], input: &[u8]) -> Result<Vec<u8>> {
        succeeded(args, self.attempt(args, input)?)
    }

    /// For commands whose exit status 1 means "no" or "none".
    pub fn optional(&self, args: &[&str]) -> Result<Option<String>> {
        let output = self.attempt(args, &[])?;
        if output.ended == unnoticed_process::Ended::Exited(1) {
            return Ok(None);
        }
        Ok(Some(text(&succeeded(args, output)?)))
    }

    pub fn attempt(&self, args: &[&str], input: &[u8]) -> Result<Output> {
        unnoticed_process::output(&self.0.clone().args(args.iter().copied()), input)
    }
}

fn succeeded(args: &[&str], output: Output) -> Result<Vec<u8>> {
    if !output.ended.success() {
        bail!("`git {}` {}: {}", args[0], output.ended, text(&output.stderr));
    }
    Ok(output.stdout)
}

pub(crate) fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).trim_end_matches('\n').to_owned()
}

/// A path as git reads it in a list of object folders, where it may hold any character.
pub(crate) fn quoted(path: &Utf8Path) -> String {
    format!("\"{}\"", path.as_str().replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n"))
}
