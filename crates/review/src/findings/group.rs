//! Decides which survivors share a cause.

use std::collections::{BTreeMap, HashMap};

use unnoticed_model::{Block, Difference, Judged, Mutant, Outcome, TurnAway};

use super::{blocks, fold};

pub struct Group<'a> {
    pub gap: Gap<'a>,
    /// The lead first, then by position.
    pub mutants: Vec<&'a Judged>,
}

#[derive(Clone, Copy)]
pub enum Gap<'a> {
    /// This test killed them on the base.
    LostKill(&'a str),
    Features(&'a [String]),
    Named,
    /// They are in a function whose whole body can be replaced, as this mutant does.
    Body(&'a Judged),
    /// A predicate can be stuck at one answer, though not at the other.
    Stuck,
    /// They are in a branch that tests take and that can be skipped, as this mutant does.
    Branch(&'a Judged),
    Unreached(Option<&'a TurnAway>),
    Site,
}

impl<'a> Group<'a> {
    pub fn lead(&self) -> &'a Judged {
        self.mutants[0]
    }

    pub fn unentered(&self) -> Option<&'a Block> {
        match self.gap {
            Gap::Unreached(Some(TurnAway::NeverEnters(block))) => Some(block),
            _ => None,
        }
    }

    /// Whether it is unreached code that this platform or interpreter may have no way into.
    pub fn is_closed_off(&self) -> bool {
        let mut unreached = self.mutants.iter().filter(|it| it.outcome == Outcome::Unreached);
        matches!(self.gap, Gap::Unreached(_)) && unreached.all(|it| it.mutant.conditional)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Key<'a> {
    LostKill(&'a str, Function<'a>),
    Features(&'a [String]),
    Named(&'a str),
    Body(Function<'a>),
    Block(&'a str, usize),
    Unreached(Function<'a>),
    Branch(&'a str, usize),
    /// With the name of the call that is edited, since all calls of a chain begin at one place.
    Site(&'a str, usize, &'a str),
}

/// A file, and where the function starts in it.
pub type Function<'a> = (&'a str, Option<usize>);

pub fn groups<'a>(open: &[&'a Judged]) -> Vec<Group<'a>> {
    let mut bodies = HashMap::<_, Vec<_>>::new();
    for it in open.iter().filter(|it| is_body(it) && it.outcome == Outcome::Survived) {
        bodies.entry(function(&it.mutant)).or_default().push(*it);
    }
    // A predicate's body is replaced by each answer, and can go only if both survive.
    bodies.retain(|_, all| all.len() > 1 || other_answer(&all[0].mutant).is_none());
    let mut skips = HashMap::<_, Vec<_>>::new();
    for it in open.iter().filter(|it| skips_code(it)) {
        skips.entry(function(&it.mutant)).or_default().push(*it);
    }
    let mut groups = BTreeMap::new();
    for it in open {
        let around = function(&it.mutant);
        let skips = skips.get(&around).map_or(&[][..], Vec::as_slice);
        let (key, gap) = classify(it, bodies.get(&around).map(|all| all[0]), skips);
        groups.entry(key).or_insert(Group { gap, mutants: Vec::new() }).mutants.push(*it);
    }
    fold::related(&mut groups);
    let order = |mut group: Group<'a>| {
        group.mutants.sort_by_key(|it| it.mutant.start);
        let lead = (0..group.mutants.len()).min_by_key(|at| rank(group.gap, group.mutants[*at]));
        group.mutants[..=lead.unwrap_or(0)].rotate_right(1);
        group
    };
    groups.into_values().map(order).collect()
}

fn classify<'a>(
    judged: &'a Judged,
    body: Option<&'a Judged>,
    skips: &[&'a Judged],
) -> (Key<'a>, Gap<'a>) {
    let mutant = &judged.mutant;
    if judged.outcome == Outcome::NotBuilt {
        return (Key::Features(&judged.features), Gap::Features(&judged.features));
    }
    if let Some(test) = &judged.killed_on_base_by {
        return (Key::LostKill(test, function(mutant)), Gap::LostKill(test));
    }
    if mutant.operator == Mutant::NAMED {
        return (Key::Named(&mutant.id.0), Gap::Named);
    }
    if let Some(body) = body {
        return (Key::Body(function(mutant)), Gap::Body(body));
    }
    if judged.outcome == Outcome::Survived && is_body(judged) {
        return (Key::Body(function(mutant)), Gap::Stuck);
    }
    if judged.outcome == Outcome::Survived {
        let around = skips.iter().filter(|skip| governs(&skip.mutant, mutant));
        return match around.min_by_key(|skip| skip.mutant.start) {
            Some(skip) if skip.mutant.operator == "statement" => {
                (Key::Site(&mutant.file, skip.mutant.site, ""), Gap::Site)
            }
            Some(skip) => (Key::Branch(&mutant.file, skip.mutant.start), Gap::Branch(skip)),
            None => (Key::Site(&mutant.file, mutant.site, call(mutant)), Gap::Site),
        };
    }
    let turn_away = judged.evidence.as_ref().and_then(|seen| seen.turn_away.as_ref());
    let key = match turn_away {
        Some(TurnAway::NeverEnters(block) | TurnAway::LeavesEarly(block)) => {
            Key::Block(&mutant.file, block.start)
        }
        None => Key::Unreached(function(mutant)),
    };
    (key, Gap::Unreached(turn_away))
}

/// Whether it is a survivor that leaves out a statement, or a branch that tests take.
fn skips_code(judged: &Judged) -> bool {
    let mutant = &judged.mutant;
    let skips_a_branch = forces(mutant, "false") && difference(judged) == Difference::Seen;
    judged.outcome == Outcome::Survived
        && judged.killed_on_base_by.is_none()
        && (skips_a_branch || mutant.operator == "statement")
}

/// Whether an edit is in the code that `skip` replaces, or in the branch that it closes.
fn governs(skip: &Mutant, edit: &Mutant) -> bool {
    let is_behind = |block: &Block| {
        block.line <= skip.line && skip.end <= block.start && block.entry.ends_with("is true")
    };
    skip.start <= edit.start && edit.end <= skip.end
        || edit.blocks.starts_with(&skip.blocks)
            && edit.blocks.get(skip.blocks.len()).is_some_and(is_behind)
}

pub fn forces(mutant: &Mutant, truth: &str) -> bool {
    mutant.operator == "condition" && mutant.replacement.eq_ignore_ascii_case(truth)
}

fn call(mutant: &Mutant) -> &str {
    let mut words = mutant.original.split(|it: char| !it.is_alphanumeric() && it != '_');
    let is_to_a_call = matches!(&*mutant.operator, "chain" | "near-miss");
    words.find(|word| is_to_a_call && !word.is_empty()).unwrap_or_default()
}

/// The least leads: a blocking mutant that shows the cause, and has most to say about it.
fn rank(gap: Gap, judged: &Judged) -> (bool, bool, bool) {
    let shows_cause = match gap {
        Gap::Unreached(_) => judged.outcome == Outcome::Unreached,
        Gap::Site => difference(judged) != Difference::Unknown,
        Gap::Branch(skip) => skip.mutant.id == judged.mutant.id,
        _ => is_body(judged),
    };
    let names_input = matches!(gap, Gap::Site) && judged.mutant.witness.is_some();
    (!blocks(judged), !shows_cause, !names_input)
}

pub fn difference(judged: &Judged) -> Difference {
    judged.evidence.as_ref().map_or(Difference::Unknown, |seen| seen.difference)
}

/// The answer that a predicate no longer gives, with its body replaced by the other.
pub fn other_answer(body: &Mutant) -> Option<bool> {
    body.stand_in().parse().ok().map(|answer: bool| !answer)
}

fn is_body(judged: &Judged) -> bool {
    judged.mutant.operator == Mutant::BODY
}

pub fn function(mutant: &Mutant) -> Function<'_> {
    (&mutant.file, mutant.function.as_ref().map(|function| function.start))
}
