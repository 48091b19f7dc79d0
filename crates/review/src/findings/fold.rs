//! Joins groups of survivors that lie apart and have one cause.

use std::collections::BTreeMap;

use unnoticed_model::{Difference, Judged, Mutant, Outcome, TurnAway};

use super::group::{Gap, Group, Key, difference, forces, function};

type Groups<'a> = BTreeMap<Key<'a>, Group<'a>>;

pub fn related(groups: &mut Groups) {
    fold_unreached_branches(groups);
    fold_branches(groups);
    fold_early_exits(groups);
    fold_neighbours(groups);
    fold_patches(groups);
}

/// The condition of a branch that no test takes survives for that same reason.
fn fold_branches<'a>(groups: &mut Groups<'a>) {
    let unentered: BTreeMap<_, _> = (groups.iter())
        .filter_map(|(key, group)| {
            let (block, inside) = (group.unentered()?, &group.lead().mutant);
            Some(((function(inside), block.line), (*key, block)))
        })
        .collect();
    let branch = |group: &Group<'a>| {
        let mutant = &group.lead().mutant;
        let above = (function(mutant), 0)..=(function(mutant), mutant.line);
        let (_, (key, block)) = unentered.range(above).next_back()?;
        let in_condition = mutant.line == block.line || mutant.end <= block.start;
        let unseen = group.mutants.iter().all(|it| difference(it) != Difference::Seen);
        (in_condition && unseen).then_some(*key)
    };
    let moves: Vec<_> = (groups.iter())
        .filter(|(_, group)| matches!(group.gap, Gap::Site))
        .filter_map(|(key, group)| Some((*key, branch(group)?)))
        .collect();
    merge(groups, moves);
}

/// Where every test leaves a block by a guard, that guard can be forced for the same reason.
fn fold_early_exits<'a>(groups: &mut Groups<'a>) {
    let unreached = |group: &Group<'a>| {
        let is_guard =
            |it: &&Judged| forces(&it.mutant, "true") && difference(it) != Difference::Seen;
        let guard = &group.mutants.iter().copied().find(is_guard)?.mutant;
        let key = Key::Block(&guard.file, guard.blocks.last()?.start);
        let after = groups.get(&key)?;
        let is_left = matches!(after.gap, Gap::Unreached(Some(TurnAway::LeavesEarly(_))));
        (is_left && guard.end <= after.lead().mutant.start).then_some(key)
    };
    // Of several such guards, the last is the likeliest way out.
    let last: BTreeMap<_, _> = (groups.iter())
        .filter(|(_, group)| matches!(group.gap, Gap::Site))
        .filter_map(|(key, group)| Some((unreached(group)?, *key)))
        .collect();
    merge(groups, last.into_iter().map(|(to, from)| (from, to)).collect());
}

/// Statements on consecutive lines that can each be deleted are one step that no test checks, and
/// such arms are one table.
fn fold_neighbours<'a>(groups: &mut Groups<'a>) {
    let deletes = |it: &&&Judged| matches!(&*it.mutant.operator, "statement" | "match-arm");
    let deletions: Vec<_> = (groups.iter())
        .filter(|(_, group)| matches!(group.gap, Gap::Site))
        .filter_map(|(key, group)| Some((*key, &group.mutants.iter().find(deletes)?.mutant)))
        .collect();
    let runs = deletions.chunk_by(|(_, above), (_, below)| {
        (function(above), &above.blocks) == (function(below), &below.blocks)
            && below.line as usize <= above.line as usize + above.original.lines().count()
    });
    let moves = runs.flat_map(|run| run[1..].iter().map(|(key, _)| (*key, run[0].0))).collect();
    merge(groups, moves);
}

/// A branch that no test gets as far as is a part of the code that they all leave before.
fn fold_unreached_branches(groups: &mut Groups) {
    let outer = |group: &Group<'_>| {
        let (block, inside) = (group.unentered()?, &group.lead().mutant);
        let around = inside.blocks.iter().take_while(|it| *it != block).last()?;
        let left = groups.get(&Key::Block(&inside.file, around.start))?;
        let comes_first =
            |it: &&Judged| it.outcome == Outcome::Unreached && it.mutant.line <= block.line;
        left.mutants.iter().any(comes_first).then_some(around.start)
    };
    let moves = groups.iter().filter_map(|(key, group)| {
        Some((*key, Key::Block(&group.lead().mutant.file, outer(group)?)))
    });
    merge(groups, moves.collect());
}

/// Statements that save, set and restore one attribute are one step too, however far apart.
fn fold_patches<'a>(groups: &mut Groups<'a>) {
    let sites = || groups.iter().filter(|(_, group)| matches!(group.gap, Gap::Site));
    let mut first_writes = BTreeMap::new();
    let mut moves = Vec::new();
    for (key, group) in sites() {
        let mutant = &group.lead().mutant;
        let Some((target, _)) = assigned(mutant).filter(|it| it.0.contains('.')) else { continue };
        let first = *first_writes.entry((function(mutant), target)).or_insert(*key);
        moves.extend((first != *key).then_some((*key, first)));
    }
    for (key, group) in sites() {
        let mutant = &group.lead().mutant;
        let saved = assigned(mutant).map_or(&*mutant.original, |(_, value)| value);
        let write = first_writes.get(&(function(mutant), saved)).filter(|it| *it != key);
        moves.extend(write.map(|write| (*key, *write)));
    }
    merge(groups, moves);
}

/// The two sides of an assignment that the edit deletes.
fn assigned(mutant: &Mutant) -> Option<(&str, &str)> {
    let statement = mutant.original.trim_end_matches(';');
    statement.split_once(" = ").filter(|_| mutant.operator == "statement")
}

fn merge<'a>(groups: &mut Groups<'a>, moves: Vec<(Key<'a>, Key<'a>)>) {
    for (from, to) in moves {
        // A group that has itself been moved takes in no other.
        let moved = groups.contains_key(&to).then(|| groups.remove(&from)).flatten();
        let moved = moved.into_iter().flat_map(|group| group.mutants);
        groups.entry(to).and_modify(|group| group.mutants.extend(moved));
    }
}
