//! Survivors become findings: one for each cause, complete in its own text.

mod evidence;
mod fold;
mod group;
mod remedy;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use unnoticed_model::{Cause, Finding, Judged, Kind, Operator, Outcome, Tier};

use self::group::{Gap, Group};
use crate::words::{self, code, place};

/// Whether a mutant calls for a finding.
pub fn is_open(judged: &Judged) -> bool {
    judged.outcome.unnoticed() || judged.outcome == Outcome::NotBuilt && !judged.features.is_empty()
}

pub fn findings(open: &[&Judged]) -> Vec<Finding> {
    let groups = group::groups(open);
    let mut findings: Vec<_> = groups.iter().map(finding).collect();
    name_classes(&groups, &mut findings);
    findings
}

fn finding(group: &Group) -> Finding {
    let lead = &group.lead().mutant;
    let cause = cause(group);
    let mut tests = Vec::new();
    let named = group.mutants.iter().flat_map(|it| {
        it.killed_on_base_by.iter().chain(it.evidence.iter().flat_map(|seen| &seen.tests))
    });
    for test in named {
        if !tests.contains(test) {
            tests.push(test.clone());
        }
    }
    Finding {
        id: lead.id.clone(),
        kind: Kind::Test,
        cause,
        rule: lead.operator.clone(),
        file: lead.file.clone(),
        line: lead.line,
        column: lead.column,
        message: headline(group),
        notes: evidence::notes(group),
        remedy: remedy::remedy(group),
        replay: words::replay(&lead.id),
        blocking: !group.is_closed_off() && group.mutants.iter().any(|it| blocks(it)),
        mutants: group.mutants.iter().map(|it| it.mutant.id.clone()).collect(),
        tests,
        progress: None,
    }
}

fn blocks(judged: &Judged) -> bool {
    judged.mutant.tier == Tier::Blocking
}

fn cause(group: &Group) -> Cause {
    match group.gap {
        Gap::LostKill(_) => Cause::LostKill,
        Gap::Features(_) => Cause::NotBuilt,
        Gap::Unreached(_) => Cause::NotReached,
        Gap::Body(body) => evidence::cause(body),
        Gap::Stuck | Gap::Branch(_) | Gap::Named | Gap::Site => evidence::cause(group.lead()),
    }
}

fn headline(group: &Group) -> String {
    let lead = &group.lead().mutant;
    match group.gap {
        Gap::LostKill(test) => format!("{} is no longer checked by {test}", place(lead)),
        Gap::Features(features) => {
            format!("no test is built with the feature {}", code(&features.join(",")))
        }
        Gap::Unreached(_) => match group.unentered() {
            Some(block) if evidence::is_function(group.lead(), block) => {
                format!("no test calls {}", place(lead))
            }
            Some(block) => format!("there is no test in which {}", block.entry),
            None => format!("no test reaches this code in {}", place(lead)),
        },
        Gap::Body(_) => format!("the body of {} can be replaced, and no test fails", place(lead)),
        Gap::Stuck => {
            format!(
                "{} can always return {}, and no test fails",
                place(lead),
                code(lead.stand_in())
            )
        }
        Gap::Branch(_) => "tests take this branch, and none fails when it is skipped".to_owned(),
        Gap::Named => match &group.lead().detail {
            Some(reason) => format!("no test notices this edit: {reason}"),
            None => UNNOTICED.to_owned(),
        },
        // An operator's headline speaks of a missing input, which is not what is missing here.
        Gap::Site if cause(group) == Cause::NotAsserted => {
            "this edit changes a value, and no test checks it".to_owned()
        }
        Gap::Site => Operator::named(&lead.operator).map_or(UNNOTICED, |it| it.gap).to_owned(),
    }
}

const UNNOTICED: &str = "no test notices this edit";

/// Points out a kind of gap that recurs in a function, so that one round fixes them all.
fn name_classes(groups: &[Group], findings: &mut [Finding]) {
    let mut classes = BTreeMap::<_, Vec<_>>::new();
    for (index, group) in groups.iter().enumerate() {
        let lead = &group.lead().mutant;
        if let (Gap::Site, Some(function)) = (&group.gap, &lead.function) {
            classes.entry((&lead.file, function.start, &lead.operator)).or_default().push(index);
        }
    }
    for members in classes.into_values().filter(|members| members.len() > 1) {
        let lead = &groups[members[0]].lead().mutant;
        let last = &groups[members[members.len() - 1]].lead().mutant;
        let note = format!(
            "one of {} {} gaps in {} ({}): fix them together",
            members.len(),
            lead.operator,
            place(lead),
            words::span(lead.line, last.line),
        );
        for index in members {
            findings[index].notes.push(note.clone());
        }
    }
}
