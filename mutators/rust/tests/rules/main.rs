//! Each rule of thumb, with cases on both sides of it. Nothing here is compiled.
//!
//! A case with no function or constant of its own is the body of a function. A `~` in it marks
//! where the mutant in question starts.

mod anchors;
mod filters;
mod flow;
mod instruments;
mod operators;
mod syntax;

use std::fmt::Debug;

use unnoticed_model::{Mutant, Mutator, Options, Placed};
use unnoticed_rust::Rust;

fn file(case: &str) -> String {
    let is_whole = case.contains("fn f") || case.starts_with("const ") || case.starts_with("enum ");
    if is_whole { case.into() } else { format!("fn f() {{ {case} }}") }
}

fn mutants(source: &str) -> Vec<Mutant> {
    let found = Rust.mutants("a.rs", source.as_bytes(), &Options::default());
    found.unwrap_or_else(|error| panic!("{source}: {error}"))
}

fn own(operator: &str, case: &str) -> Vec<Mutant> {
    mutants(&file(case)).into_iter().filter(|it| it.operator == operator).collect()
}

fn applies(operator: &str) -> impl Fn(&str) -> bool {
    move |case| !own(operator, case).is_empty()
}

fn replacements(operator: &str) -> impl Fn(&str) -> String {
    move |case| own(operator, case).iter().map(Mutant::stand_in).collect::<Vec<_>>().join("; ")
}

fn originals(operator: &str) -> impl Fn(&str) -> String {
    move |case| own(operator, case).iter().map(|it| format!("<{}>", it.original)).collect()
}

/// The source without its `~`, and the first mutant there. `~~` means the second, and so on.
fn marked(case: &str) -> (String, Mutant) {
    let text = file(case);
    let (at, source) = (text.find('~').unwrap(), text.replace('~', ""));
    let mut here = mutants(&source).into_iter().filter(|it| it.start == at);
    let mutant = here.nth(text.matches('~').count() - 1);
    (source, mutant.unwrap_or_else(|| panic!("no mutant at the mark: {case}")))
}

/// The file with only the marked mutant placed.
fn place(case: &str) -> (String, Placed) {
    let (source, mutant) = marked(case);
    let placed = Rust.place(source.as_bytes(), &[(7, &mutant)], &[], 0);
    let text = String::from_utf8(placed.source.clone()).unwrap();
    assert!(syn::parse_file(&text).is_ok(), "{text}");
    (text, placed)
}

#[track_caller]
fn assert_each<T: Debug + PartialEq<E>, E: Debug>(find: impl Fn(&str) -> T, cases: &[(&str, E)]) {
    let wrong = cases.iter().filter_map(|(case, expected)| {
        let found = find(case);
        (found != *expected).then(|| format!("\n{case}\n  gives {found:?}, not {expected:?}"))
    });
    let wrong: String = wrong.collect();
    assert!(wrong.is_empty(), "{wrong}");
}

#[track_caller]
fn assert_divides(holds: impl Fn(&str) -> bool, yes: &[&str], no: &[&str]) {
    let cases = yes.iter().map(|it| (*it, true)).chain(no.iter().map(|it| (*it, false)));
    assert_each(holds, &cases.collect::<Vec<_>>());
}
