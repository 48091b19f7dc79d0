use std::collections::BTreeMap;
use std::ops::Range;

use cargo_metadata::diagnostic::{Diagnostic, DiagnosticSpan};
use unnoticed_model::{Mutant, Placed};

use super::const_fns::ConstFns;
use crate::placement::Withheld;
use crate::{Bench, Subject, layout};

/// Errors that depend only on the types of what an edit works on, which a switch leaves alone: a
/// wrong number of arguments, or an operator, method or cast that the type does not have.
const INTRINSIC: [&str; 7] = ["E0061", "E0368", "E0369", "E0599", "E0600", "E0605", "E0614"];
const UNMET_BOUND: &str = "E0277";
const FAILED_EVALUATION: &str = "E0080";
const NOT_CONST: [&str; 2] = ["E0015", "E0658"];

/// Withholds the mutants that the errors of an instrumented build point at. False if there is
/// none left to blame.
pub fn blame(
    subject: &Subject,
    bench: &Bench,
    placed: &BTreeMap<String, Placed>,
    errors: &[Diagnostic],
    withheld: &mut Withheld,
) -> bool {
    let before = withheld.clone();
    let mut unexplained = Vec::new();
    for error in errors.iter().filter(|error| !error.spans.is_empty()) {
        let code = error.code.as_ref().map_or("", |code| &code.code);
        let places = places(error, bench.project, placed);
        let const_fns = ConstFns { subject, layout: bench.layout };
        let relax = |withheld: &mut Withheld| {
            let Some(span) = error.spans.iter().find(|span| span.is_primary) else { return false };
            error.message.ends_with("in constant functions")
                && const_fns.relax(
                    &file(bench.project, span),
                    span.line_start as u32,
                    &before,
                    withheld,
                )
        };
        if NOT_CONST.contains(&code)
            && (relax(withheld) || const_fns.keep(&error.message, withheld))
        {
            continue;
        }
        let in_constant = places.iter().find_map(|place| {
            let mut evaluations = placed[&place.file].evaluations.iter();
            evaluations.find(|it| it.whole.contains(&place.bytes.start)).zip(Some(place))
        });
        if let Some((evaluation, place)) = in_constant {
            withheld.unswitched.insert(evaluation.mutant);
            let on_the_copy = place.primary && evaluation.copy.contains(&place.bytes.start);
            if on_the_copy && (code == FAILED_EVALUATION || INTRINSIC.contains(&code)) {
                withheld.absent.insert(evaluation.mutant, Some(error.message.clone()));
            }
            let value = error
                .message
                .split_once("the length is 0 but the index is ")
                .filter(|_| !on_the_copy);
            if let Some((_, value)) = value {
                let key = format!("{}:{}={value}", place.file, evaluation.constant);
                withheld.values.insert(evaluation.mutant, key);
            }
            continue;
        }
        let in_copy = places.iter().find_map(|place| {
            let switches = placed[&place.file].switches.iter();
            switches
                .filter(|switch| switch.copy.contains(&place.bytes.start))
                .map(|it| (it, place))
                .next()
        });
        let Some((switch, place)) = in_copy else {
            unexplained.extend(places.into_iter().next());
            continue;
        };
        let on_the_edit = place.primary && switch.edit.contains(&place.bytes.start);
        let mutant = &subject.mutants[switch.mutant as usize];
        let at = placed[&place.file].source.get(place.bytes.clone()).unwrap_or_default();
        let is_intrinsic = INTRINSIC.contains(&code)
            || code == UNMET_BOUND && bound_is_the_edits_own(subject, mutant, at);
        let proof = (on_the_edit && is_intrinsic).then(|| error.message.clone());
        let known = withheld.absent.entry(switch.mutant).or_default();
        *known = known.take().or(proof);
    }
    // An error outside the copies is often the echo of one inside, so it waits for the next build.
    if *withheld == before {
        for place in unexplained {
            withhold_around(subject, &place, withheld);
        }
    }
    *withheld != before
}

/// A switch gives the copy the original's type, which may lack a trait where the type that the real
/// edit takes on has it. That cannot be so for an operator, whose operands choose the trait, or for
/// a body whose type is written out. `at` is the code that the error points at.
fn bound_is_the_edits_own(subject: &Subject, mutant: &Mutant, at: &[u8]) -> bool {
    if let Some(function) = mutant.function.as_ref().filter(|_| mutant.operator == Mutant::BODY) {
        let header = &subject.sources[&mutant.file][function.start..mutant.start];
        return !String::from_utf8_lossy(header).contains("impl");
    }
    at == mutant.replacement.as_bytes() && at.iter().all(u8::is_ascii_punctuation)
}

struct Place {
    file: String,
    bytes: Range<usize>,
    line: u32,
    primary: bool,
}

/// Where an error points in the instrumented files, primary spans first.
fn places(error: &Diagnostic, project: &str, placed: &BTreeMap<String, Placed>) -> Vec<Place> {
    fn calls(span: &DiagnosticSpan) -> impl Iterator<Item = &DiagnosticSpan> {
        std::iter::successors(Some(span), |span| span.expansion.as_ref().map(|call| &call.span))
    }
    let mut places = Vec::new();
    for span in &error.spans {
        let ours = calls(span).map(|call| (file(project, call), call));
        places.extend(ours.filter(|(file, _)| placed.contains_key(file)).map(|(file, call)| {
            Place {
                file,
                bytes: call.byte_start as usize..call.byte_end as usize,
                line: call.line_start as u32,
                primary: span.is_primary,
            }
        }));
    }
    places.sort_by_key(|place| !place.primary);
    places
}

/// A span's file in the repository, without the `..` that a `#[path]` attribute leaves.
fn file(project: &str, span: &DiagnosticSpan) -> String {
    let path = layout::join(project, &span.file_name);
    let mut parts = Vec::new();
    for part in path.split('/') {
        match part {
            "." => {}
            ".." => drop(parts.pop()),
            name => parts.push(name),
        }
    }
    parts.join("/")
}

/// Clears the function in which our own code broke the build, or failing that its file.
fn withhold_around(subject: &Subject, place: &Place, withheld: &mut Withheld) {
    let Some(source) = subject.sources.get(&place.file) else { return };
    let lines = unnoticed_model::Lines::new(source);
    let in_file = || (0..).zip(subject.mutants).filter(|(_, mutant)| mutant.file == place.file);
    let near = |mutant: &Mutant| match &mutant.function {
        Some(function) => {
            (lines.line(function.start)..=lines.line(function.end)).contains(&place.line)
        }
        None => mutant.line == place.line,
    };
    let present = |number: &u32| !withheld.absent.contains_key(number);
    let mut blamed: Vec<u32> =
        in_file().filter(|(_, mutant)| near(mutant)).map(|it| it.0).filter(present).collect();
    if blamed.is_empty() {
        blamed = in_file().map(|it| it.0).filter(present).collect();
    }
    withheld.absent.extend(blamed.into_iter().map(|number| (number, None)));
}
