use anyhow::Result;
use clap::{Args, ValueEnum};
use serde::Serialize;
use unnoticed_engine::Request;
use unnoticed_model::{Event, Finding, Id, Judgement, Report, Verdict};
use unnoticed_report::{Format, render, text};
use unnoticed_review::recheck::{self, Status};
use unnoticed_review::sort::find;

use crate::arguments::{Execution, Target};
use crate::output::print;
use crate::session::Session;
use crate::{progress, usage};

/// Run findings again: each is killed, still survives, or its code is gone
#[derive(Args)]
#[command(after_help = "\
Examples:
  unnoticed recheck a41f09c2
  unnoticed recheck              every finding of the last run")]
pub struct Recheck {
    #[arg(value_name = "ID")]
    ids: Vec<String>,
    #[arg(long, default_value = "text", ignore_case = true)]
    format: Shape,
    #[command(flatten)]
    execution: Execution,
}

#[derive(Clone, Copy, ValueEnum)]
enum Shape {
    Text,
    Json,
}

#[derive(Serialize)]
pub struct Rechecked {
    /// Of the rechecked mutants alone.
    #[serde(flatten)]
    pub report: Report,
    pub rechecks: Vec<recheck::Recheck>,
}

impl Recheck {
    pub fn run(&self, target: &Target) -> Result<u8> {
        let session = Session::open(target, &self.execution)?;
        let rechecked = progress::watch(|_| (), |listener| recheck(&session, &self.ids, listener))?;
        print(&match self.format {
            Shape::Text => rechecked.text(),
            Shape::Json => serde_json::to_string_pretty(&rechecked)? + "\n",
        })?;
        Ok(rechecked.report.verdict.exit_status())
    }
}

impl Rechecked {
    pub fn text(&self) -> String {
        let lines = self.rechecks.iter().map(|it| text::plain(&it.to_string()).to_string() + "\n");
        let lines: String = lines.collect();
        if self.rechecks.is_empty() {
            return "the last run left nothing to recheck\n".to_owned();
        }
        if self.report.findings.is_empty() && self.report.judgement.problems.is_empty() {
            return lines;
        }
        format!("{lines}\n{}", render(Format::Text, &self.report))
    }
}

/// With no ids, every finding of the last run and every kept mutation.
pub fn recheck(
    session: &Session,
    ids: &[String],
    listener: &(dyn Fn(&Event) + Sync),
) -> Result<Rechecked> {
    let kept = session.kept()?;
    let named = |id: &Id| Finding {
        id: id.clone(),
        mutants: vec![id.clone()],
        blocking: true,
        ..Finding::default()
    };
    let ids: Vec<_> = ids.iter().map(|id| typed_id(id)).collect();
    let remarks = session.ledger()?.remarks(&session.files())?;
    if let Some(id) = remarks.iter().map(|remark| &remark.finding.id).find(|id| ids.contains(id)) {
        return Err(usage(format!(
            "{id} is a reviewer's finding, which only `unnoticed review` can check again"
        )));
    }
    let (of_try, of_run): (Vec<_>, Vec<_>) =
        ids.iter().partition(|id| kept.ids().any(|it| it == *id));
    let earlier = match (of_try.is_empty(), of_run.is_empty()) {
        (false, true) => Report::default(),
        _ => knowing(session, &of_run, listener)?,
    };
    let mut findings = Vec::new();
    if ids.is_empty() {
        findings.extend(earlier.findings.iter().filter(|it| !it.mutants.is_empty()).cloned());
        findings.extend(kept.ids().filter(|id| find(id, &earlier).is_none()).map(named));
    }
    findings.extend(of_try.into_iter().map(named));
    for id in of_run {
        findings.push(Finding { blocking: true, ..reproducible(id, &earlier)? });
    }

    let wanted = |id: &Id| findings.iter().any(|finding| finding.mutants.contains(id));
    let mutants = earlier.judgement.mutants.into_iter().map(|judged| judged.mutant);
    let only = mutants.filter(|it| wanted(&it.id) && kept.ids().all(|id| *id != it.id)).collect();
    let named = kept.mutants(&session.files())?.into_iter().filter(|it| wanted(&it.id)).collect();
    let request = Request { only: Some(only), named, ..Request::default() };
    let mut judgement = session.judge(&request, listener)?;
    judgement.waivers.retain(|waiver| waiver.mutants.iter().any(wanted));
    let rechecks = recheck::recheck(&findings, &judgement);
    let verdicts = findings.iter().zip(&rechecks).map(|(finding, now)| match now.status {
        Status::Inconclusive if finding.blocking => Verdict::CouldNotJudge,
        Status::Survives | Status::Skipped if finding.blocking => Verdict::Block,
        _ if !judgement.problems.is_empty() => Verdict::CouldNotJudge,
        _ => Verdict::Pass,
    });
    let verdict = verdicts.max().unwrap_or(Verdict::Pass);
    Ok(Rechecked {
        report: Report { verdict, ..session.conclude_after(judgement, None)? },
        rechecks,
    })
}

fn reproducible(id: &Id, report: &Report) -> Result<Finding> {
    let finding = find(id, report).ok_or_else(|| unknown(id))?;
    if finding.mutants.is_empty() {
        return Err(usage(format!("{id} has no mutants to run; `unnoticed run` checks it again")));
    }
    Ok(finding)
}

/// The last report, or a new one where that lacks an id, as it does for one from CI.
pub fn knowing(
    session: &Session,
    ids: &[&Id],
    listener: &(dyn Fn(&Event) + Sync),
) -> Result<Report> {
    let knows_all = |report: &Report| ids.iter().all(|id| find(id, report).is_some());
    if let Some(last) = session.last_report().filter(knows_all) {
        return Ok(last);
    }
    let mut report = concluded(session, session.judge_whole(listener)?)?;
    if !knows_all(&report) {
        // They may come from a run on whole files.
        let listed = session.list(&Request::whole_repository())?.mutants.into_iter();
        let files: Vec<_> =
            listed.filter(|it| ids.contains(&&it.mutant.id)).map(|it| it.mutant.file).collect();
        if !files.is_empty() {
            let request = Request { all: Some(files), ..Request::default() };
            report = concluded(session, session.judge(&request, listener)?)?;
        }
    }
    // Keeping it for a mistyped id would lose the findings whose code is gone.
    if knows_all(&report) {
        session.keep(&report)?;
    }
    Ok(report)
}

fn concluded(session: &Session, judgement: Judgement) -> Result<Report> {
    if let Some(problem) = judgement.problems.first() {
        anyhow::bail!("the findings are not known, since {problem}");
    }
    session.conclude(judgement)
}

pub fn typed_id(text: &str) -> Id {
    Id(text.trim().to_lowercase())
}

pub fn unknown(id: &Id) -> anyhow::Error {
    usage(format!("no finding or mutant has the id `{id}`; `unnoticed run` prints today's ids"))
}
