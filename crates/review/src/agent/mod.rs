//! Calls a reviewer or a fixer: a command that reads a prompt and prints JSON.

mod dialect;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use unnoticed_git::Repository;
use unnoticed_process::{Confinement, Job, Streams, Warden, environment, redact};

use crate::{Agent, words};

const MODEL_KEYS: [&str; 8] = [
    "ANTHROPIC_*",
    "AZURE_OPENAI_*",
    "CLAUDE_*",
    "CODEX_*",
    "GEMINI_API_KEY",
    "MISTRAL_API_KEY",
    "OPENAI_*",
    "OPENROUTER_API_KEY",
];

/// A secret whose name begins like this is withheld whatever the settings say.
const FORGES: [&str; 9] =
    ["ACTIONS_", "BITBUCKET_", "CI_", "GH_", "GIT_", "GITEA_", "GITHUB_", "GITLAB_", "GL_"];

pub struct Call<'a> {
    pub agent: &'a Agent,
    pub role: Role<'a>,
    pub prompt: &'a str,
    pub cwd: &'a Path,
    pub read_only: Vec<PathBuf>,
    pub env: BTreeMap<String, String>,
    pub pass_env: &'a [String],
    pub deadline: Duration,
    /// What is left of the budget, in US dollars.
    pub allowance: Option<f64>,
}

#[derive(Clone, Copy)]
pub enum Role<'a> {
    Reviewer,
    Fixer { conversation: Option<&'a str>, writable: &'a [PathBuf] },
}

#[derive(Debug)]
pub struct Reply {
    /// Its answer, or why there is none.
    pub text: Result<String, String>,
    /// What resumes the conversation.
    pub conversation: Option<String>,
    pub cost: Option<Cost>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cost {
    OfCall(f64),
    OfConversation(f64),
}

impl Cost {
    /// `before` is what the conversation had cost until this call.
    pub fn of_call(self, before: f64) -> f64 {
        match self {
            Self::OfCall(cost) => cost.max(0.0),
            Self::OfConversation(total) => (total - before).max(0.0),
        }
    }
}

impl Call<'_> {
    pub fn run(&self) -> anyhow::Result<Reply> {
        let scratch = tempfile::tempdir()?;
        let [input, stdout, stderr] =
            ["prompt", "stdout", "stderr"].map(|it| scratch.path().join(it));
        fs::write(&input, self.prompt)?;
        let (program, args) = dialect::command(self, scratch.path())?;
        let mut job = Job::new(program, self.cwd).args(args).deadline(self.deadline);
        job.env.extend(self.model_keys().chain(self.env.clone()));
        job.env.remove("SSH_AUTH_SOCK");

        // Clients keep their login and their conversations in the home folder.
        let writable = std::env::home_dir().into_iter().chain([scratch.path().into()]).collect();
        let confinement =
            Confinement { protected: self.read_only.clone(), writable, sealed_to: None };
        let streams = Streams { input: Some(input), stdout, stderr };
        let ended = Warden::start(&confinement, None, 0)?.run(&job, &streams)?;

        let printed = redacted(&streams.stdout)?;
        let mut reply = dialect::reply(self.agent, &printed);
        if !ended.success() {
            let complaint = redacted(&streams.stderr)?;
            let said = if complaint.trim().is_empty() { printed } else { complaint };
            let last = words::tail(&said, 3);
            reply.text =
                Err(format!("it {ended}{}{last}", if last.is_empty() { "" } else { ": " }));
        }
        Ok(reply)
    }

    fn model_keys(&self) -> impl Iterator<Item = (String, String)> {
        let pass = [&MODEL_KEYS.map(str::to_owned), self.pass_env].concat();
        let of_forge = |name: &str| FORGES.iter().any(|forge| name.starts_with(forge));
        environment(&pass).into_iter().filter(move |(name, _)| !of_forge(name))
    }
}

/// What a command printed ends up in notes and ledgers that others read.
pub fn redacted(log: &Path) -> anyhow::Result<String> {
    Ok(redact(&String::from_utf8_lossy(&fs::read(log)?)))
}

/// The user's files and git's folders.
pub fn checkout(repository: &Repository) -> Vec<PathBuf> {
    repository.git_dirs().into_iter().chain([repository.root().into()]).map(Into::into).collect()
}
