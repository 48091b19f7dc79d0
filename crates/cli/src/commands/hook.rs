use std::fs;

use anyhow::{Context, Result};
use camino::Utf8PathBuf;
use clap::{Args, CommandFactory};
use serde::Deserialize;
use serde_json::{Value, json};
use unnoticed_git::Cache;
use unnoticed_model::{Report, Verdict};
use unnoticed_report::{Format, render};

use crate::arguments::{Execution, Target};
use crate::excerpt::excerpt;
use crate::output::{print, say};
use crate::progress;
use crate::session::{Session, working_folder};

/// An agent takes exit status 2 as an order to go on, so every failure is 1 here.
pub const FAILED: u8 = 1;
const LONGEST_REASON: usize = 10_000;
/// Holds how much was open at the last stop.
const LAST_STOP: &str = "last-stop-v1";

const TASK: &str = "The tests would not notice these edits to your change. Add the missing cases or \
    assertions. If an edit changes nothing, run `unnoticed sort ID reject --evidence TEXT`; if only \
    a person can decide, `unnoticed sort ID ask --evidence QUESTION`.";
const REPAIR: &str = "Your change could not be judged. Remove the cause, or tell the user of it.";

/// Answer a coding agent's Stop hook, sending it back while findings block
#[derive(Args)]
#[command(after_help = "\
Examples:
  echo '{\"stop_hook_active\": false}' | unnoticed hook --budget 9m
  unnoticed init stop-hook

It sends the agent back again only while less is open each time. The exit status is 0, or 1 if the
hook itself fails, which lets the agent stop.")]
pub struct Hook {
    #[command(flatten)]
    execution: Execution,
}

#[derive(Deserialize)]
struct Stop {
    cwd: Option<Utf8PathBuf>,
    #[serde(default)]
    stop_hook_active: bool,
}

impl Hook {
    /// Whether this is the command, however wrong its flags are.
    pub fn is_called() -> bool {
        let matches = super::Cli::command().ignore_errors(true).try_get_matches();
        matches.is_ok_and(|matches| matches.subcommand_name() == Some("hook"))
    }

    pub fn run(&self, target: &Target) -> Result<u8> {
        let answered = self.answer(target).and_then(|answer| print(&format!("{answer}\n")));
        Ok(answered.inspect_err(|error| say(&format!("error: {error:#}"))).map_or(FAILED, |()| 0))
    }

    fn answer(&self, target: &Target) -> Result<Value> {
        let stop: Stop = serde_json::from_reader(std::io::stdin().lock())
            .context("stdin must hold the JSON object that an agent gives to its Stop hook")?;
        let folder = working_folder()?.join(stop.cwd.unwrap_or_default());
        let session = Session::open_in(&folder, Cache::locate()?, target, &self.execution)?;
        let report = session.conclude(progress::watch(|_| (), |it| session.judge_whole(it))?)?;
        session.keep(&report)?;

        // The last report will not do for this, since the agent makes runs of its own.
        let (file, open) = (session.repository.cache_dir().join(LAST_STOP), open(&report));
        let before = fs::read_to_string(&file).ok().and_then(|text| text.parse::<usize>().ok());
        fs::write(&file, open.to_string())?;
        let stuck = stop.stop_hook_active && before.is_some_and(|before| open >= before);

        let text = render(Format::Text, &report);
        let task = match report.verdict {
            Verdict::Pass => return Ok(json!({})),
            Verdict::Block if !stuck => TASK,
            Verdict::CouldNotJudge if !stuck => REPAIR,
            _ => {
                let verdict = text.lines().next().unwrap_or_default();
                let message = format!("{verdict}; `unnoticed run` has the details");
                return Ok(json!({ "systemMessage": excerpt(&message, LONGEST_REASON) }));
            }
        };
        let reason = excerpt(&format!("{task}\n\n{text}"), LONGEST_REASON);
        Ok(json!({ "decision": "block", "reason": reason }))
    }
}

/// Counts mutants, so that fixing part of a finding is progress, as is a first verdict.
fn open(report: &Report) -> usize {
    if report.verdict == Verdict::CouldNotJudge {
        return usize::MAX;
    }
    report.findings.iter().filter(|it| it.blocking).map(|it| it.mutants.len().max(1)).sum()
}
