//! Lost kills: mutants of unchanged code that a test killed before the change weakened it.

use std::collections::{BTreeMap, HashMap, HashSet};

use anyhow::Result;
use rayon::prelude::*;
use unnoticed_model::{Function, Id, Judgement, Mutant, Phase, Tier, UsageError, fingerprint};
use unnoticed_runner::{Baseline, Bench, Choice, Layout};

use crate::fast::{Order, Reach, Trials};
use crate::ledger::Ledger;
use crate::plan::{self, Located, Project};
use crate::site::Site;
use crate::{history, project};

/// The most mutants that are placed on the base to see what the tests reach there.
const MOST_PLACED: usize = 400;
/// The most of those that are run.
const MOST_RUN: usize = 60;

/// Adds to the project the mutants that its weakened tests killed on the base.
pub fn add_kills_at_stake(
    head: &Site,
    project: &mut Project,
    judgement: &mut Judgement,
) -> Result<()> {
    if project.weakened_tests.is_empty() {
        return Ok(());
    }
    head.progress.enter(Phase::LostKills);
    let language = head.engine.on_base(project.language);
    if language.adapter.has_command() {
        judgement.notices.push(
            "lost kills are not looked for, since a test command cannot run single tests"
                .to_owned(),
        );
        return Ok(());
    }
    let layout = Layout::new(&head.engine.change.base)?;
    let base = Site::new(head.engine, "base", &layout, head.progress);
    let on_base = Project { language, ..nearest_unchanged(&base, head, project)? };
    let kills = match kills(&base, &on_base) {
        Err(error) if !error.is::<UsageError>() => return Err(error),
        Ok(Some(kills)) => kills,
        _ => {
            let notice =
                "lost kills are not looked for, since the base's tests fail or do not build";
            judgement.notices.push(notice.to_owned());
            return Ok(());
        }
    };
    let in_scope: HashSet<_> = project.mutants.iter().map(|mutant| mutant.id.clone()).collect();
    for file in on_base.sources.keys().filter(|file| {
        on_base.mutants.iter().any(|it| it.file == **file && kills.contains_key(&it.id))
    }) {
        let source = head.layout.snapshot.read(file)?.unwrap_or_default();
        let mutator = project.language.mutator;
        let mutants = plan::with_parsers(1, || {
            plan::file::mutants(mutator, head.layout, file, &source, head.engine.settings)
        })?;
        let mut mutants = mutants.unwrap_or_default();
        mutants.retain(|it| {
            kills.contains_key(&it.id) && !in_scope.contains(&it.id) && it.skip.is_none()
        });
        project
            .killed_on_base
            .extend(mutants.iter().map(|it| (it.id.clone(), kills[&it.id].clone())));
        judgement
            .sources
            .entry(file.clone())
            .or_insert_with(|| plan::file::view(mutator.language(), &source));
        project.add(mutants, source);
    }
    Ok(())
}

/// None if the weakened tests do not pass on the base.
fn kills(base: &Site, project: &Project) -> Result<Option<BTreeMap<Id, String>>> {
    if project.mutants.is_empty() {
        return Ok(Some(BTreeMap::new()));
    }
    let chosen: Vec<_> = project.weakened_tests.iter().map(Located::chosen).collect();
    let ids: Vec<_> = project.mutants.iter().map(|mutant| &mutant.id).collect();
    let key = fingerprint([
        base.layout.snapshot.tree(),
        &history::inputs(base, project)?,
        &format!("{chosen:?}{ids:?}"),
    ]);
    let name =
        format!("base-kills-{}-{}", project.language.mutator.language(), Id::of([&project.root]));
    if let Some((_, kills)) =
        history::load::<(String, _)>(base, &name).filter(|saved| saved.0 == key)
    {
        return Ok(Some(kills));
    }
    let files: Vec<_> = project.sources.keys().cloned().collect();
    let test_files: Vec<_> = chosen.iter().map(|test| test.file.clone()).collect();
    let bench = Bench { test_files: &test_files, ..base.bench(&project.root, &files)? };
    let mut suite = project.language.adapter.open(&bench)?;
    let (instrumented, mut baseline) = loop {
        match project::observe(base, &mut *suite, project, None, &chosen)? {
            Ok((instrumented, baseline)) => {
                break (instrumented, Baseline { partial: true, ..baseline });
            }
            Err(red) if red.ours => {}
            Err(_) => return Ok(None),
        }
    };
    let choice: Choice = chosen.into_iter().collect();
    baseline.tests.retain(|test| choice.covers(test));
    let (reach, past, ledger) = (
        Reach::new(&baseline, &instrumented),
        HashMap::new(),
        Ledger::new(&project.mutants, &|_| {}),
    );
    let trials = Trials::new(
        &*suite,
        &bench,
        &project.mutants,
        &reach,
        Order::new(&reach, &project.mutants, &past, |_| false),
        &ledger,
    );
    let infected =
        (0..project.mutants.len() as u32).filter(|number| reach.infected(*number).next().is_some());
    trials.screen(&infected.take(MOST_RUN).collect::<Vec<_>>(), Default::default())?;
    let settled = ledger.all().clone().into_iter().zip(&project.mutants);
    let kills = settled
        .filter_map(|(settled, mutant)| Some((mutant.id.clone(), settled?.killed_by?)))
        .collect();
    history::save(base, &name, &(key, &kills))?;
    Ok(Some(kills))
}

/// The project on the base, with the mutants of functions that the change leaves as they are:
/// first those that the weakened tests name, then those that these name, and so on.
fn nearest_unchanged<'a>(base: &Site, head: &Site, project: &Project<'a>) -> Result<Project<'a>> {
    let (engine, language) = (base.engine, project.language);
    let is_ours = |path: &&str| {
        language.is_source(path)
            && head.layout.has("", path)
            && language.adapter.role(base.layout, path) == unnoticed_runner::Role::Production
            && !engine.settings.exclude.is_match(path)
    };
    let paths: Vec<_> = base.layout.under(&project.root).filter(is_ours).collect();
    let (before, after) =
        (base.layout.snapshot.read_many(&paths)?, head.layout.snapshot.read_many(&paths)?);
    let sources: Vec<_> = before.into_iter().map(Option::unwrap_or_default).collect();
    let mut mutants = plan::with_parsers(engine.settings.jobs, || {
        let functions = |source: &[u8]| {
            language.mutator.outline(source).map(|it| it.functions).unwrap_or_default()
        };
        let all: Vec<_> = sources.par_iter().map(|source| functions(source)).collect();
        let distances = distances(&project.weakened_tests, &all, &sources);
        let mut near: Vec<_> = (0..paths.len()).collect();
        near.sort_by_key(|file| {
            all[*file]
                .iter()
                .map(|it| distances.get(&(*file, it.start)).copied().unwrap_or(u32::MAX))
                .min()
                .unwrap_or(u32::MAX)
        });
        let mutants = |file: &usize| {
            let (path, source) = (paths[*file], &sources[*file]);
            if plan::file::is_generated(source)
                || plan::why_not_production(engine, language, base.layout, path).is_some()
            {
                return Vec::new();
            }
            let now = after[*file].as_ref().filter(|now| *now != source).map(|now| functions(now));
            let unchanged = |it: &Function| {
                now.as_ref()
                    .is_none_or(|now| now.iter().any(|other| other.fingerprint == it.fingerprint))
            };
            let mutants =
                plan::file::mutants(language.mutator, base.layout, path, source, engine.settings)
                    .unwrap_or_default();
            let eligible =
                mutants.into_iter().filter(|it| it.skip.is_none() && it.tier == Tier::Blocking);
            let distance = |it: &Mutant| {
                Some(
                    distances
                        .get(&(*file, it.function.as_ref().filter(|it| unchanged(it))?.start))
                        .copied()
                        .unwrap_or(u32::MAX),
                )
            };
            eligible.filter_map(|mutant| Some((distance(&mutant)?, *file, mutant))).collect()
        };
        near[..near.len().min(MOST_PLACED / 10)].par_iter().flat_map(mutants).collect::<Vec<_>>()
    })?;
    mutants.sort_by_key(|(distance, ..)| *distance);
    let mut on_base = Project {
        weakened_tests: project.weakened_tests.clone(),
        ..Project::new(language, project.root.clone())
    };
    for (_, file, mutant) in mutants.into_iter().take(MOST_PLACED) {
        on_base.sources.entry(mutant.file.clone()).or_insert_with(|| sources[file].clone());
        on_base.mutants.push(mutant);
    }
    Ok(on_base)
}

/// How many mentions by name lead from the tests to each function, by its file and offset.
fn distances(
    tests: &[Located],
    functions: &[Vec<Function>],
    sources: &[Vec<u8>],
) -> HashMap<(usize, usize), u32> {
    let mut by_name: HashMap<&str, Vec<(usize, &Function)>> = HashMap::new();
    for (file, function) in
        functions.iter().enumerate().flat_map(|(file, all)| all.iter().map(move |it| (file, it)))
    {
        // A constructor or an operator is called by the name of its type.
        let mut names = function.name.rsplit(['.', ':']).filter(|name| !name.is_empty());
        let name = names.find(|name| !name.starts_with("__")).unwrap_or_default();
        by_name.entry(name).or_default().push((file, function));
    }
    let mut mentioned: Vec<&[u8]> =
        tests.iter().flat_map(|test| &test.function.mentions).map(String::as_bytes).collect();
    let mut distances = HashMap::new();
    for distance in 0.. {
        let found = mentioned
            .drain(..)
            .filter_map(|name| by_name.remove(str::from_utf8(name).ok()?))
            .flatten();
        for (file, function) in found.collect::<Vec<_>>() {
            distances.insert((file, function.start), distance);
            mentioned.extend(
                sources[file][function.start..function.end]
                    .split(|byte| !byte.is_ascii_alphanumeric() && *byte != b'_'),
            );
        }
        if mentioned.is_empty() {
            break;
        }
    }
    distances
}
