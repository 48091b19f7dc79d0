//! Applies decisions to findings, as far as policy lets their makers waive anything.

#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, HashMap};

use unnoticed_model::{Cause, Decided, Finding, Id, Judged, Judgement, Tier, Waiver, WaiverKind};

use crate::decision::{Choice, Decision, Origin};
use crate::findings::{findings, is_open};
use crate::words::count;
use crate::{Context, Policy, Waivers};

#[derive(Default)]
pub struct Sorted {
    pub open: Vec<Finding>,
    pub decided: Vec<Decided>,
    pub questions: Vec<String>,
    /// The author's waivers that policy lets count.
    authors: Vec<Id>,
}

pub fn sort(judgement: &Judgement, context: &Context) -> Sorted {
    let mut sorted = Sorted::default();
    sorted.survivors(judgement, context);
    for waiver in &judgement.waivers {
        sorted.marker(waiver, context);
    }
    if sorted.authors.len() > context.policy.max_waivers {
        let ids: Vec<_> = sorted.authors.iter().map(Id::to_string).collect();
        sorted.questions.push(format!(
            "the change has {} of its own ({}), and policy allows {}; a person must approve them \
             with `unnoticed sort ID reject --decisions DIR`, or tests must take their place",
            count(ids.len(), "waiver"),
            ids.join(", "),
            context.policy.max_waivers,
        ));
    }
    sorted
}

impl Sorted {
    /// Decisions apply to mutants, so one never stretches to a survivor that appears later.
    fn survivors(&mut self, judgement: &Judgement, context: &Context) {
        let mut open = Vec::new();
        let mut kept_open = HashMap::new();
        let mut dismissed = BTreeMap::<_, (_, Vec<&Judged>)>::new();
        for judged in judgement.mutants.iter().filter(|judged| is_open(judged)) {
            let mutant = &judged.mutant;
            if let Some((decision, origin)) =
                context.decisions.on(&mutant.id, mutant.function.as_ref())
            {
                let dismisses = decision.decision.dismisses();
                let refusal = refusal(context.policy, &mutant.file).filter(|_| {
                    dismisses && origin == Origin::Author && mutant.tier == Tier::Blocking
                });
                if dismisses && refusal.is_none() {
                    let entry = dismissed.entry((&decision.finding, origin));
                    entry.or_insert((decision, Vec::new())).1.push(judged);
                    continue;
                }
                kept_open.insert(&mutant.id, (decision, refusal));
            }
            open.push(judged);
        }
        for mut finding in findings(&open) {
            let on_finding: Vec<_> =
                finding.mutants.iter().filter_map(|id| kept_open.get(id)).collect();
            self.questions.extend(on_finding.iter().find_map(|(it, _)| question(&finding, it)));
            if let Some(refusal) = on_finding.iter().find_map(|(_, refusal)| *refusal) {
                finding.notes.push(format!("the author's waiver does not count: {refusal}"));
            }
            self.open.push(finding);
        }
        for ((_, origin), (decision, mutants)) in dismissed {
            for finding in findings(&mutants) {
                if finding.blocking && origin == Origin::Author {
                    self.authors.push(finding.id.clone());
                }
                self.decided.push(decided(finding.blocking, finding, decision));
            }
        }
    }

    /// A marker in the source is the author's waiver, unless a trusted decision approves it.
    fn marker(&mut self, waiver: &Waiver, context: &Context) {
        let mut finding = marker_finding(waiver);
        let decision = context.decisions.on(&finding.id, waiver.function.as_ref());
        self.questions.extend(decision.and_then(|(it, _)| question(&finding, it)));
        let refusal = match decision {
            Some((decision, Origin::Base | Origin::Runner)) if decision.decision.dismisses() => {
                return self.decided.push(decided(true, finding, decision));
            }
            Some((_, Origin::Base | Origin::Runner)) => Some("a trusted decision keeps it open"),
            _ => refusal(context.policy, &waiver.file),
        };
        if let Some(refusal) = refusal {
            finding.notes.push(format!("it is a waiver, and does not count: {refusal}"));
            return self.open.push(finding);
        }
        self.authors.push(finding.id.clone());
        self.decided.push(Decided {
            finding,
            decision: Choice::Reject.name().to_owned(),
            evidence: waiver.reason.clone(),
            follow_up: None,
            waiver: true,
        });
    }
}

/// Why the author's waivers do not count in this file.
fn refusal(policy: &Policy, file: &str) -> Option<&'static str> {
    if policy.protected.contains(file) {
        return Some("the path is protected");
    }
    (policy.waivers == Waivers::Trusted).then_some("policy takes only the base's and the runner's")
}

pub fn question(finding: &Finding, decision: &Decision) -> Option<String> {
    let Finding { id, file, line, .. } = finding;
    (decision.decision == Choice::Ask)
        .then(|| format!("{id} ({file}:{line}): {}", decision.evidence))
}

pub fn decided(waiver: bool, finding: Finding, decision: &Decision) -> Decided {
    Decided {
        finding,
        decision: decision.decision.name().to_owned(),
        evidence: decision.evidence.clone(),
        follow_up: decision.follow_up.clone(),
        waiver,
    }
}

/// The id changes with what the marker hides, so an approval does not stretch to more.
pub fn marker_id(waiver: &Waiver) -> Id {
    let hidden = waiver.mutants.iter().map(|id| id.0.as_str());
    Id::of(["waiver", &waiver.file, &waiver.reason].into_iter().chain(hidden))
}

fn marker_finding(waiver: &Waiver) -> Finding {
    let marker = match waiver.kind {
        WaiverKind::Suppression => "ignore marker",
        WaiverKind::GeneratedHeader => "generated-file header",
    };
    let reason = (!waiver.reason.is_empty()).then(|| format!("its reason: {}", waiver.reason));
    Finding {
        id: marker_id(waiver),
        cause: Cause::Waiver,
        rule: "waiver".to_owned(),
        file: waiver.file.clone(),
        line: waiver.line,
        column: 1,
        message: format!("a new {marker} keeps this code from being mutated"),
        notes: reason.into_iter().collect(),
        remedy: format!(
            "remove the {marker} and test the code, or have a person approve it with `unnoticed \
             sort {} reject --evidence TEXT --decisions DIR`",
            marker_id(waiver)
        ),
        blocking: true,
        mutants: waiver.mutants.clone(),
        ..Finding::default()
    }
}
