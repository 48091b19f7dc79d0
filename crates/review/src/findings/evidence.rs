//! Says what the tests were seen to do, and no more than that.

use unnoticed_model::{Block, Cause, Difference, Evidence, Judged, Outcome, TurnAway};

use super::group::{Gap, Group, difference};
use crate::words::{code, count, list, place, span};

pub fn cause(judged: &Judged) -> Cause {
    match (judged.outcome, difference(judged)) {
        (Outcome::Unreached, _) => Cause::NotReached,
        (_, Difference::Never) => Cause::NeverDiffers,
        (_, Difference::Seen) => Cause::NotAsserted,
        (_, Difference::Unknown) => Cause::Survives,
    }
}

pub fn notes(group: &Group) -> Vec<String> {
    let (lead, edits) = (group.lead(), count(group.mutants.len(), "edit"));
    let lines = group.mutants.iter().map(|it| it.mutant.line);
    let at = span(lines.clone().min().unwrap_or_default(), lines.max().unwrap_or_default());
    match group.gap {
        Gap::LostKill(test) => vec![format!(
            "on the base {test} noticed {edits} on {at}; this change deletes, skips or weakens \
             that test, and no other takes its place"
        )],
        Gap::Features(_) => {
            let mut files: Vec<_> = group.mutants.iter().map(|it| it.mutant.file.clone()).collect();
            files.sort();
            files.dedup();
            vec![format!("{edits} in {} could not be tried while it is off", list(&files))]
        }
        Gap::Unreached(turn_away) => {
            let unnoticed = format!("so nothing notices {edits} on {at}");
            let mut notes = vec![format!("{}, {unnoticed}", parting(lead, turn_away))];
            if group.is_closed_off() {
                notes.push("it does not block, as it may only run in another environment".into());
            }
            with_missing_inputs(notes, group)
        }
        Gap::Body(body) => {
            let folded =
                (group.mutants.len() > 1).then(|| format!("{edits} survive in it, on {at}"));
            with_missing_inputs([observed(body, "it")].into_iter().chain(folded).collect(), group)
        }
        Gap::Stuck => vec![observed(lead, "it")],
        Gap::Branch(skip) => {
            let folded = (group.mutants.len() > 1)
                .then(|| format!("{edits} survive in the branch and its condition, on {at}"));
            let notes = [observed(skip, "this line")].into_iter().chain(folded).collect();
            with_missing_inputs(notes, group)
        }
        Gap::Named | Gap::Site => {
            with_diagnoses(vec![observed(lead, "this line")], group.mutants[1..].iter())
        }
    }
}

/// Folding must not lose an input, or the next round would have to ask for it.
fn with_missing_inputs(notes: Vec<String>, group: &Group) -> Vec<String> {
    let lacks_input = |it: &&&Judged| {
        // The headline of a branch that is never taken says as much as its forced condition.
        let is_said = group.unentered().is_some() && it.mutant.operator == "condition";
        cause(it) == Cause::NeverDiffers && it.mutant.witness.is_some() && !is_said
    };
    with_diagnoses(notes, group.mutants.iter().filter(lacks_input))
}

fn with_diagnoses<'a>(
    mut notes: Vec<String>,
    mutants: impl Iterator<Item = &'a &'a Judged>,
) -> Vec<String> {
    for judged in mutants {
        let note = judged.evidence.as_ref().and_then(|seen| diagnosis(judged, seen));
        notes.extend(note.filter(|note| !notes.iter().any(|it| it.contains(note))));
    }
    notes
}

/// Where the nearest test parts from code that none reaches.
fn parting(judged: &Judged, turn_away: Option<&TurnAway>) -> String {
    let nearest = judged.evidence.as_ref().and_then(|seen| seen.tests.first());
    match (turn_away, nearest) {
        (Some(TurnAway::NeverEnters(block)), _) if is_function(judged, block) => {
            "the function never runs".to_owned()
        }
        (Some(TurnAway::NeverEnters(block)), Some(test)) => {
            format!("{test} comes nearest and turns away at line {}", block.line)
        }
        (Some(TurnAway::NeverEnters(block)), None) => {
            format!("no test takes the branch at line {}", block.line)
        }
        (Some(TurnAway::LeavesEarly(block)), _) => format!(
            "there are tests in which {} (line {}), but none gets to this code",
            block.entry, block.line
        ),
        (None, _) => "no test runs this code".to_owned(),
    }
}

pub fn is_function(judged: &Judged, block: &Block) -> bool {
    judged.mutant.function.is_some() && judged.mutant.blocks.first() == Some(block)
}

fn observed(judged: &Judged, subject: &str) -> String {
    let Some(seen) = &judged.evidence else {
        return "the whole suite passes with this edit".to_owned();
    };
    let ran = match seen.test_count {
        0 if seen.at_import => format!("{subject} runs when its module is imported"),
        0 => "the whole suite ran".to_owned(),
        tests if seen.hits == 0 => format!("{} ran {subject}", count(tests, "test")),
        tests => format!("{} ran {subject} {}", count(tests, "test"), times(seen.hits)),
    };
    match (cause(judged), diagnosis(judged, seen)) {
        (Cause::NotReached, _) => parting(judged, seen.turn_away.as_ref()),
        (Cause::NotAsserted, Some(diagnosis)) => format!("{ran}; {diagnosis}"),
        (_, Some(diagnosis)) => format!("{ran}, and {diagnosis}"),
        (_, None) => format!("{ran}, and no test fails with the edit"),
    }
}

/// What a probe found, if there was one.
fn diagnosis(judged: &Judged, seen: &Evidence) -> Option<String> {
    match seen.difference {
        Difference::Never => Some(never_held(judged, seen)),
        Difference::Seen => Some(unchecked(judged, seen)),
        Difference::Unknown => None,
    }
}

fn times(hits: u64) -> String {
    if hits == 1 { "once".to_owned() } else { format!("{hits} times") }
}

fn never_held(judged: &Judged, seen: &Evidence) -> String {
    let Some(witness) = &judged.mutant.witness else {
        return "the edit never changed a value".to_owned();
    };
    let values = (witness.subject.as_ref().filter(|_| !seen.values.is_empty()))
        .map(|subject| format!(" ({subject} was {})", seen.values.join(", ")));
    format!("{} never held{}", code(&witness.condition), values.unwrap_or_default())
}

fn unchecked(judged: &Judged, seen: &Evidence) -> String {
    let tests = if seen.tests.is_empty() { "the suite".to_owned() } else { list(&seen.tests) };
    let function = place(&judged.mutant);
    match seen.result_changed {
        Some(true) => {
            format!("with the edit {function} returned something else, yet {tests} passed")
        }
        Some(false) => {
            format!("the edit changed a value in {tests}, but not the result of {function}")
        }
        None => format!("the edit changed a value, yet {tests} passed"),
    }
}
