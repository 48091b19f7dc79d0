use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use anyhow::Result;
use rayon::prelude::*;
use unnoticed_model::{Judged, Judgement, Outcome, TestRecord};
use unnoticed_runner::{Baseline, Choice, Fate, Role, Test};

use crate::fast::Reach;
use crate::history::Record;
use crate::ledger::Settled;
use crate::plan::{self, Located, Project};
use crate::site::Site;
use crate::{Examine, Request, evidence};

/// Writes what a run has recorded of a project into the judgement.
pub fn add(
    site: &Site,
    project: &Project,
    request: &Request,
    wanted: &[u32],
    record: &Record,
    judgement: &mut Judgement,
) -> Result<()> {
    let reach =
        record.observed.as_ref().map(|(instrumented, baseline)| Reach::new(baseline, instrumented));
    let unjudged = Settled::because(Outcome::Inconclusive, Judged::NOT_RUN);
    for &number in wanted {
        let mutant = &project.mutants[number as usize];
        let settled = record.settled[number as usize].as_ref().unwrap_or(&unjudged);
        let mut judged = settled.judged(mutant);
        if let Some(reach) = &reach {
            if settled.outcome.unnoticed() && !settled.real {
                judged.outcome =
                    if reach.is_reached(number) { Outcome::Survived } else { Outcome::Unreached };
                judged.evidence = evidence::gather(reach, number, mutant, settled.result_changed);
            }
            if let Fate::NotBuilt { features, .. } = &reach.instrumented.fates[number as usize] {
                judged.features = features.clone();
            }
        }
        judged.killed_on_base_by = project.killed_on_base.get(&mutant.id).cloned();
        // Unchanged code is only of interest where its kill may be lost.
        if judged.killed_on_base_by.is_none()
            || judged.outcome.unnoticed()
            || judged.outcome == Outcome::Inconclusive
        {
            judgement.mutants.push(judged);
        }
    }
    judgement.notices.extend(record.notices.iter().cloned());
    judgement.tests.extend(test_records(site, project, request, record, reach.as_ref())?);
    Ok(())
}

/// The tests that reach a mark and that the request asks about, with their places.
pub fn to_examine<'a>(
    project: &Project,
    examine: Examine,
    baseline: &'a Baseline,
) -> impl Iterator<Item = (usize, &'a Test)> {
    let changed: Choice = project.changed_tests.iter().map(Located::chosen).collect();
    let reaching =
        baseline.tests.iter().enumerate().filter(|(_, test)| !test.trace.hits.is_empty());
    reaching.filter(move |(_, test)| match examine {
        Examine::None => false,
        Examine::ChangedUntilKill | Examine::Changed => changed.covers(test),
        Examine::All => true,
    })
}

/// One record for each test function: its cases stand or fall together.
fn test_records(
    site: &Site,
    project: &Project,
    request: &Request,
    record: &Record,
    reach: Option<&Reach>,
) -> Result<Vec<TestRecord>> {
    let examine = request.examine;
    let functions = match examine {
        Examine::None => return Ok(Vec::new()),
        Examine::All => &every_test(site, project)?,
        _ => &project.changed_tests,
    };
    let choice = Choice::with(functions.iter().map(|located| (located.chosen(), located)));
    let changed: HashSet<_> = project.changed_tests.iter().map(Located::chosen).collect();
    let describe = |name: String, located: Option<&Located>| TestRecord {
        name,
        file: located.map(|it| it.file.clone()),
        line: located.map(|it| it.function.line),
        changed: located.is_some_and(|it| changed.contains(&it.chosen())),
        asserts: located.is_none_or(|it| it.function.asserts),
        ..TestRecord::default()
    };
    let mut records = Vec::new();
    let mut covered = BTreeSet::new();
    for (name, cases) in
        reach.map(|reach| cases(project, examine, record, reach)).unwrap_or_default()
    {
        let located = choice.find(cases.test).copied();
        let ids = |numbers: &BTreeSet<u32>| {
            numbers.iter().map(|it| project.mutants[*it as usize].id.clone()).collect()
        };
        if cases.complete && !cases.reaches.is_empty() {
            covered.extend(located.map(|it| (&it.file, it.function.line)));
            records.push(TestRecord {
                reaches: ids(&cases.reaches),
                kills: ids(&cases.kills),
                ..describe(name.to_owned(), located)
            });
        }
    }
    if examine == Examine::All {
        let mut killers = HashMap::new();
        records
            .iter()
            .flat_map(|it| &it.kills)
            .for_each(|id| *killers.entry(id.clone()).or_insert(0) += 1);
        for record in &mut records {
            record.alone_kills =
                Some(record.kills.iter().filter(|id| killers[*id] == 1).cloned().collect());
        }
    }
    let whole_files =
        examine == Examine::All && (request.all.is_some() || project.changed_tests.is_empty());
    let idle = if whole_files { functions } else { &project.changed_tests }.iter();
    let idle =
        idle.filter(|it| !it.function.asserts && !covered.contains(&(&it.file, it.function.line)));
    records.extend(idle.map(|it| describe(format!("{}::{}", it.file, it.function.name), Some(it))));
    Ok(records)
}

struct Cases<'a> {
    test: &'a Test,
    reaches: BTreeSet<u32>,
    kills: BTreeSet<u32>,
    complete: bool,
}

fn cases<'a>(
    project: &Project,
    examine: Examine,
    record: &Record,
    reach: &Reach<'a>,
) -> BTreeMap<&'a str, Cases<'a>> {
    let mut reaches: HashMap<usize, Vec<u32>> =
        to_examine(project, examine, reach.baseline).map(|(at, _)| (at, Vec::new())).collect();
    let is_own =
        |number: &u32| !project.killed_on_base.contains_key(&project.mutants[*number as usize].id);
    for number in (0..project.mutants.len() as u32).filter(is_own) {
        reach
            .reaching(number)
            .for_each(|at| reaches.get_mut(&at).into_iter().for_each(|it| it.push(number)));
    }
    let mut functions = BTreeMap::new();
    for (at, reached) in reaches {
        let test = &reach.baseline.tests[at];
        let empty =
            || Cases { test, reaches: BTreeSet::new(), kills: BTreeSet::new(), complete: true };
        let (cases, exam) =
            (functions.entry(test.function()).or_insert_with(empty), record.exams.get(&test.name));
        cases.reaches.extend(reached);
        cases.kills.extend(exam.iter().flat_map(|exam| &exam.kills).copied().filter(is_own));
        cases.complete &= exam.is_some_and(|exam| exam.complete);
    }
    functions
}

fn every_test(site: &Site, project: &Project) -> Result<Vec<Located>> {
    let language = project.language;
    let is_source = |path: &&str| {
        language.is_source(path)
            && !matches!(language.adapter.role(site.layout, path), Role::Other(_))
    };
    let paths: Vec<_> = site.layout.under(&project.root).filter(is_source).collect();
    let sources = site.layout.snapshot.read_many(&paths)?;
    let tests = |(path, source): (&&str, &Option<Vec<u8>>)| {
        let tests = plan::file::tests(language.mutator, source.as_deref())
            .into_iter()
            .filter(|it| !it.skipped);
        tests.map(|function| Located { file: (*path).to_owned(), function }).collect::<Vec<_>>()
    };
    plan::with_parsers(site.engine.settings.jobs, || {
        paths.par_iter().zip(&sources).flat_map(tests).collect()
    })
}
