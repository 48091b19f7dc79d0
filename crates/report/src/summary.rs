//! All that a report says beside its findings, as sentences that each format lays out its own way.

use std::collections::BTreeMap;

use serde::Serialize;
use unnoticed_model::{Decided, Judged, Judgement, Outcome, Report, Verdict, Waiver, WaiverKind};

use crate::edit::brief;
use crate::words::{self, count};

/// How many files are named for one reason.
const NAMED: usize = 5;

#[derive(Serialize)]
pub struct Section {
    pub title: &'static str,
    pub items: Vec<String>,
    /// Whether it keeps the change from passing.
    pub urgent: bool,
}

/// Those that have something to say, the urgent ones last.
pub fn sections(report: &Report) -> Vec<Section> {
    let judgement = &report.judgement;
    let inconclusive = with_outcome(judgement, Outcome::Inconclusive)
        .filter(|it| !it.was_not_run())
        .map(inconclusive);
    let unjudged = report.verdict == Verdict::CouldNotJudge;
    [
        ("closed", report.closed.iter().map(words::closed).collect(), false),
        ("passed over", passed_over(judgement), false),
        ("not built here", other_platforms(judgement), false),
        ("notices", judgement.notices.clone(), false),
        ("decided", report.decided.iter().map(decided).collect(), false),
        ("waived in the code", judgement.waivers.iter().map(waiver).collect(), false),
        ("inconclusive", inconclusive.collect(), unjudged),
        ("problems", judgement.problems.clone(), true),
        ("questions", report.questions.clone(), true),
    ]
    .into_iter()
    .filter(|(_, items, _)| !items.is_empty())
    .map(|(title, items, urgent)| Section { title, items, urgent })
    .collect()
}

/// "12 mutants: 9 killed, 3 skipped (2 logging, 1 sleep)"
pub fn outcomes(report: &Report) -> String {
    let judgement = &report.judgement;
    let groups = group(judgement.mutants.iter().map(|judged| (judged.outcome, ())));
    let parts = groups.into_iter().map(|(outcome, all)| match outcome {
        Outcome::Skipped => format!("{} skipped{}", all.len(), filters(judgement)),
        _ => format!("{} {}", all.len(), outcome.name()),
    });
    let shard = report.shard.map(|shard| format!(" in shard {}/{}", shard.index, shard.count));
    let total = count(judgement.mutants.len(), "mutant") + &shard.unwrap_or_default();
    if judgement.mutants.is_empty() { total } else { format!("{total}: {}", join(parts)) }
}

/// " (2 logging, 1 sleep)", or nothing.
pub fn filters(judgement: &Judgement) -> String {
    let skips = with_outcome(judgement, Outcome::Skipped).filter_map(|j| j.mutant.skip.as_ref());
    let tally = words::tally(skips.map(|skip| &skip.filter));
    if tally.is_empty() { tally } else { format!(" ({tally})") }
}

/// "build 1.2 s, mutants 0.4 s". A phase that ran for several projects is named once.
pub fn timings(judgement: &Judgement) -> String {
    let mut phases = Vec::new();
    for timing in &judgement.timings {
        match phases.iter_mut().find(|(phase, _)| *phase == timing.phase) {
            Some((_, seconds)) => *seconds += timing.seconds,
            None => phases.push((timing.phase, timing.seconds)),
        }
    }
    join(phases.iter().map(|(phase, time)| format!("{} {}", phase.name(), words::seconds(*time))))
}

fn passed_over(judgement: &Judgement) -> Vec<String> {
    let groups = group(judgement.passed_over.iter().map(|over| (&over.reason, &over.file)));
    groups.iter().map(|(reason, files)| format!("{reason}: {}", some_of(files))).collect()
}

fn other_platforms(judgement: &Judgement) -> Vec<String> {
    let left_out = with_outcome(judgement, Outcome::NotBuilt).filter(|j| j.features.is_empty());
    let groups = group(left_out.map(|j| ((&j.mutant.file, j.detail.as_deref()), j.mutant.line)));
    let sentences = groups.iter().map(|((file, detail), lines)| {
        let why = detail.unwrap_or("for another platform");
        format!("`{file}:{}`, {}: {why}", lines[0], count(lines.len(), "mutant"))
    });
    sentences.collect()
}

fn inconclusive(judged: &Judged) -> String {
    let mutant = &judged.mutant;
    let why = judged.detail.as_ref().map(|detail| format!(": {detail}")).unwrap_or_default();
    format!("{} `{}` {}{why}", mutant.id, words::mutant_place(mutant), brief(mutant))
}

pub fn decided(decided: &Decided) -> String {
    let Decided { finding, decision, evidence, follow_up, waiver } = decided;
    format!(
        "{decision}{} {} `{}` {}. Evidence: {evidence}{}",
        if *waiver { " (waiver)" } else { "" },
        finding.id,
        words::finding_place(finding),
        finding.message.trim_end_matches('.'),
        follow_up.as_ref().map(|next| format!(" (follow-up: {next})")).unwrap_or_default(),
    )
}

fn waiver(waiver: &Waiver) -> String {
    let kind = match waiver.kind {
        WaiverKind::Suppression => "a new suppression",
        WaiverKind::GeneratedHeader => "a new generated-file header",
    };
    let place = words::place(&waiver.file, waiver.line, 0);
    let mutants = count(waiver.mutants.len(), "mutant");
    format!("`{place}` {kind} keeps {mutants} from running: {}", waiver.reason)
}

fn with_outcome(judgement: &Judgement, outcome: Outcome) -> impl Iterator<Item = &Judged> {
    judgement.mutants.iter().filter(move |judged| judged.outcome == outcome)
}

fn some_of(files: &[&String]) -> String {
    let named = join(files.iter().take(NAMED).map(|file| format!("`{file}`")));
    match files.len().saturating_sub(NAMED) {
        0 => named,
        more => format!("{named} and {more} more"),
    }
}

fn join(parts: impl Iterator<Item = String>) -> String {
    parts.collect::<Vec<_>>().join(", ")
}

pub fn group<K: Ord, V>(pairs: impl Iterator<Item = (K, V)>) -> BTreeMap<K, Vec<V>> {
    let mut groups = BTreeMap::<K, Vec<V>>::new();
    for (key, value) in pairs {
        groups.entry(key).or_default().push(value);
    }
    groups
}
