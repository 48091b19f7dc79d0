use anyhow::Result;
use camino::Utf8Path;
use clap::Args;
use unnoticed_git::Change;
use unnoticed_model::{Event, Judgement, Report};
use unnoticed_report::{Format, render};
use unnoticed_review::named::Mutation;
use unnoticed_review::{Agent, Engine, write_whole};

use super::try_mutations;
use crate::arguments::{Execution, Target};
use crate::output::{Formats, say};
use crate::session::Session;
use crate::{progress, usage};

/// Review the last commit's change: a reviewer command beside the engine, and one verdict
#[derive(Args)]
#[command(after_help = "\
Examples:
  unnoticed review --reviewer claude
  unnoticed review --reviewer \"$PWD/ci/reviewer.sh\" --format json

A reviewer reads a prompt on stdin and prints JSON, in a read-only copy of the commit.")]
pub struct Review {
    /// claude, codex or a shell command [default: `reviewer` in the base's [review] settings]
    #[arg(long, value_name = "COMMAND")]
    pub reviewer: Option<String>,
    #[command(flatten)]
    pub execution: Execution,
    #[command(flatten)]
    pub formats: Formats,
}

impl Review {
    pub fn run(&self, target: &Target) -> Result<u8> {
        let outputs = self.formats.open()?;
        let work = |listener: &(dyn Fn(&Event) + Sync)| self.report(target, listener);
        outputs.finish(&progress::watch(|event| outputs.stream(event), work)?)
    }

    pub fn report(&self, target: &Target, listener: &(dyn Fn(&Event) + Sync)) -> Result<Report> {
        self.conduct(target, listener, |review, session| {
            let mut report = review.once(&session.change)?;
            if target.head.is_none() && session.repository.snapshot(None)?.commit().is_none() {
                report.judgement.notices.push("uncommitted work was not reviewed".to_owned());
            }
            Ok(report)
        })
    }

    /// Sets up a review of a commit, and keeps the report of `work` and a note on it.
    pub fn conduct(
        &self,
        target: &Target,
        listener: &(dyn Fn(&Event) + Sync),
        work: impl FnOnce(&unnoticed_review::Review, &Session) -> Result<Report>,
    ) -> Result<Report> {
        let head = target.head.clone().or(Some("HEAD".to_owned()));
        let session = Session::open(&Target { head, ..target.clone() }, &self.execution)?;
        let settings = &session.settings.review;
        let review = unnoticed_review::Review {
            repository: &session.repository,
            engine: &Runs { session: &session, target, execution: &self.execution, listener },
            mutators: &session.mutators,
            reviewer: &agent(&self.reviewer, &settings.reviewer, "reviewer", "review")?,
            settings,
            policy: &session.policy,
            state: session.state.folder.as_ref(),
            runner_decisions: session.state.decisions.as_deref().map(Utf8Path::as_std_path),
            say: &|line| say(&format!("unnoticed: {line}")),
        };
        let report = work(&review, &session)?;
        session.keep(&report)?;
        let note = session.state.folder.join("note.md");
        write_whole(note.as_ref(), &render(Format::Markdown, &report))?;
        say(&format!("unnoticed: the note is in {note}"));
        Ok(report)
    }
}

pub fn agent(
    flag: &Option<String>,
    setting: &Option<Agent>,
    role: &str,
    table: &str,
) -> Result<Agent> {
    flag.clone().map(Agent::from).or(setting.clone()).ok_or_else(|| {
        usage(format!(
            "there is no {role}; pass `--{role} claude`, `codex` or a shell command, or set \
             `{role}` under [{table}] in the base's unnoticed.toml"
        ))
    })
}

/// Opens a session for each commit, since a fix may change how the tests are run.
struct Runs<'a> {
    session: &'a Session,
    target: &'a Target,
    execution: &'a Execution,
    listener: &'a (dyn Fn(&Event) + Sync),
}

impl Runs<'_> {
    fn at(&self, change: &Change) -> Result<Session> {
        let target = Target {
            base: change.base_tip.commit().map(str::to_owned),
            head: Some(change.head.id().to_owned()),
            ..self.target.clone()
        };
        let mut session = Session::open(&target, self.execution)?;
        session.state = self.session.state.clone();
        Ok(session)
    }
}

impl Engine for Runs<'_> {
    fn judge(&self, change: &Change) -> Result<Judgement> {
        self.at(change)?.judge_whole(self.listener)
    }

    fn try_mutations(&self, change: &Change, mutations: &[Mutation]) -> Result<Judgement> {
        try_mutations::judge(&self.at(change)?, mutations, self.listener)
    }

    fn conclude(
        &self,
        change: &Change,
        judgement: Judgement,
        previous: Option<&Report>,
    ) -> Result<Report> {
        let session = self.at(change)?;
        let report = session.conclude_after(judgement, previous)?;
        // The fixer's `recheck` and `sort` look their ids up in it.
        session.keep(&report)?;
        Ok(report)
    }
}
