//! Says what to add so that every mutant of a finding dies.

use unnoticed_model::{Cause, Judged, Mutant, Operator, Tier, TurnAway};

use super::evidence::{cause, is_function};
use super::group::{Gap, Group, other_answer};
use crate::words::{code, edit, excerpt, lines, list, place};

pub fn remedy(group: &Group) -> String {
    let lead = group.lead();
    let function = place(&lead.mutant);
    let mut steps = match group.gap {
        Gap::Features(features) => {
            return format!(
                "turn it on: set `[rust] features = {features:?}` in unnoticed.toml, or pass \
                 `--features {}`",
                features.join(",")
            );
        }
        Gap::LostKill(test) => {
            return format!("restore {test}, or check the same behaviour of {function} elsewhere");
        }
        Gap::Unreached(turn_away) => vec![reach(lead, turn_away)],
        Gap::Body(body) if cause(body) == Cause::NeverDiffers => vec![format!(
            "add a case in which {function} does something other than {}, and assert it",
            code(body.mutant.stand_in())
        )],
        Gap::Body(body) => vec![match body.mutant.stand_in() {
            "" => format!("assert an effect of {function}"),
            empty => format!(
                "assert a result or an effect of {function} that {} would not give",
                excerpt(empty)
            ),
        }],
        Gap::Stuck => Vec::from_iter(
            other_answer(&lead.mutant)
                .map(|answer| format!("assert a case in which {function} returns `{answer}`")),
        ),
        Gap::Branch(skip) => vec![format!(
            "assert a result or an effect of {function} that needs {} to be true",
            excerpt(&skip.mutant.original)
        )],
        Gap::Named | Gap::Site => Vec::new(),
    };
    steps.extend(needs(group));
    // A test that only needs a sharper assertion has been named already.
    let nearest = lead.evidence.as_ref().and_then(|seen| seen.tests.first());
    if let Some(test) = nearest.filter(|test| !steps.iter().any(|step| step.contains(*test))) {
        steps.push(format!("nearest test: {test}"));
    }
    steps.join("; ")
}

/// What a mutant needs, beyond what its group's first step asks for.
#[derive(PartialEq)]
enum Need {
    Input(String),
    /// The entry of a block.
    Branch(String),
    /// Advice that is not concrete until it names the edits that it is for.
    Notice(String),
    Step(String),
}

fn needs(group: &Group) -> Vec<String> {
    let mut needs = Vec::<(Need, Vec<&Mutant>)>::new();
    for judged in &group.mutants {
        for need in needs_of(judged, group) {
            match needs.iter_mut().find(|(known, _)| *known == need) {
                Some((_, mutants)) => mutants.push(&judged.mutant),
                None => needs.push((need, vec![&judged.mutant])),
            }
        }
    }
    let one_line = group.mutants.iter().all(|it| it.mutant.line == group.lead().mutant.line);
    let only_advises = |it: &Mutant| it.tier == Tier::Advisory;
    needs.sort_by_key(|(_, mutants)| mutants.iter().map(|it| (only_advises(it), it.line)).min());
    let asked = |entry: &str| {
        let implies = |it: &str| format!("{} is true", code(it)) == entry;
        needs.iter().any(|(need, _)| matches!(need, Need::Input(condition) if implies(condition)))
    };
    let (mut inputs, mut steps) = (Vec::new(), Vec::new());
    for (need, mutants) in &needs {
        let at = mutants.iter().map(|it| it.line);
        let at = if one_line { String::new() } else { format!(" ({})", lines(at)) };
        match need {
            Need::Input(condition) => inputs.push(format!("{}{at}", code(condition))),
            Need::Branch(entry) if asked(entry) => {}
            Need::Branch(entry) => steps.push(format!("cover the case in which {entry}{at}")),
            Need::Notice(step) => {
                let edits: Vec<_> = mutants.iter().map(|it| edit(it)).collect();
                steps.push(format!("{step}, to notice {}{at}", list(&edits)));
            }
            Need::Step(step) => steps.push(format!("{step}{at}")),
        }
    }
    let cases = match inputs.len() {
        0 => None,
        1 => Some(format!("add a case with {}", inputs[0])),
        _ => Some(format!("add a case for each of {}", list(&inputs))),
    };
    cases.into_iter().chain(steps).collect()
}

fn needs_of(judged: &Judged, group: &Group) -> Vec<Need> {
    let mutant = &judged.mutant;
    let input = mutant.witness.as_ref().map(|witness| Need::Input(witness.condition.clone()));
    let general = match Operator::named(&mutant.operator) {
        Some(it) if it.id == "statement" => {
            Need::Step(format!("assert the effect of {}", excerpt(&mutant.original)))
        }
        it => Need::Notice(it.map_or("add a test", |it| it.remedy).to_owned()),
    };
    let seen = judged.evidence.as_ref();
    let need = match (group.gap, cause(judged)) {
        (Gap::Body(_) | Gap::Stuck | Gap::Unreached(_), _) if mutant.operator == Mutant::BODY => {
            None
        }
        (Gap::Body(_), Cause::NotAsserted) => None,
        (Gap::Branch(skip), _) if skip.mutant.id == mutant.id => None,
        (Gap::Body(_) | Gap::Unreached(_), Cause::NotReached) => {
            return branch(judged, group).into_iter().chain(input).collect();
        }
        // Taking the branch is all that a forced condition needs.
        (Gap::Unreached(_), _) if is_forced(mutant) && group.unentered().is_some() => None,
        (_, Cause::NotReached) => {
            Some(Need::Step(reach(judged, seen.and_then(|seen| seen.turn_away.as_ref()))))
        }
        (_, Cause::NotAsserted) => Some(Need::Notice(assertion(judged, group.lead()))),
        (_, Cause::NeverDiffers) => input.or(Some(general)),
        // Nothing tells whether the input or the assertion is missing, so ask for both.
        _ => Some(mutant.witness.as_ref().map_or(general, |witness| {
            Need::Step(format!("assert the outcome of a case with {}", code(&witness.condition)))
        })),
    };
    need.into_iter().collect()
}

/// The innermost branch around unreached code, unless the group's first step leads there.
fn branch(judged: &Judged, group: &Group) -> Option<Need> {
    let inner = judged.mutant.blocks.get(1..).and_then(<[_]>::last);
    let asked = match group.gap {
        Gap::Unreached(Some(TurnAway::NeverEnters(block) | TurnAway::LeavesEarly(block))) => {
            Some(block)
        }
        _ => None,
    };
    inner.filter(|block| Some(*block) != asked).map(|block| Need::Branch(block.entry.clone()))
}

fn is_forced(mutant: &Mutant) -> bool {
    ["true", "false"].iter().any(|constant| mutant.replacement.eq_ignore_ascii_case(constant))
}

fn reach(judged: &Judged, turn_away: Option<&TurnAway>) -> String {
    let goal = match turn_away {
        Some(TurnAway::NeverEnters(block)) if is_function(judged, block) => {
            format!("that calls {}", place(&judged.mutant))
        }
        Some(TurnAway::NeverEnters(block)) if judged.mutant.line <= block.line + 1 => {
            format!("in which {}", block.entry)
        }
        Some(TurnAway::NeverEnters(block)) => {
            format!("in which {} and line {} runs", block.entry, judged.mutant.line)
        }
        _ => format!("that gets to line {} of {}", judged.mutant.line, place(&judged.mutant)),
    };
    format!("add a test {goal}, and assert what happens")
}

fn assertion(judged: &Judged, lead: &Judged) -> String {
    let function = place(&judged.mutant);
    let seen = judged.evidence.as_ref();
    let tests = seen.map_or(&[][..], |seen| &seen.tests);
    // One test for the whole finding, where that will do.
    let shared = lead.evidence.iter().flat_map(|it| &it.tests).find(|it| tests.contains(it));
    let test = shared.or(tests.first()).map_or("a test", String::as_str);
    match seen.and_then(|seen| seen.result_changed) {
        Some(true) => format!("assert the exact result of {function} in {test}"),
        Some(false) => format!(
            "add a case in which the value decides the result of {function}, or assert its side \
             effect in {test}"
        ),
        None => format!("assert more of what {function} returns or does in {test}"),
    }
}
