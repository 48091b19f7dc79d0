//! From a change to its mutants, grouped by the project whose tests judge them.

pub mod file;
mod scope;
mod silenced;
mod test_changes;

use std::collections::{BTreeMap, HashSet};

use anyhow::{Result, bail};
use rayon::prelude::*;
use unnoticed_git::{Entry, EntryKind};
use unnoticed_model::{
    Id, Judged, Judgement, MAX_MUTANTS, Mutant, Outcome, PassedOver, TestFunction, Unparsable,
    UsageError,
};
use unnoticed_runner::{Layout, Role};

use self::file::{Extent, File, Planned};
pub use self::test_changes::Located;
use crate::{Engine, Examine, Language, Request};

/// Parsers recurse, up to the limit on nesting.
const PARSER_STACK: usize = 256 << 20;

pub struct Plan<'a> {
    pub projects: Vec<Project<'a>>,
    /// All that is known without running a test.
    pub judgement: Judgement,
}

pub struct Project<'a> {
    pub language: &'a Language,
    pub root: String,
    /// Those that have to be run. A mutant's number is its place here.
    pub mutants: Vec<Mutant>,
    pub sources: BTreeMap<String, Vec<u8>>,
    /// The tests that the change adds or edits.
    pub changed_tests: Vec<Located>,
    /// The base's tests that the change deletes, skips or takes a part of.
    pub weakened_tests: Vec<Located>,
    /// For the mutants of unchanged code that those killed: the test that did.
    pub killed_on_base: BTreeMap<Id, String>,
}

/// A source file that the run has to look at.
struct Candidate<'a> {
    language: usize,
    path: &'a str,
    old_path: Option<&'a str>,
    source: Option<Vec<u8>>,
    old: Option<Vec<u8>>,
}

struct Parsed {
    planned: Result<Result<Planned, Unparsable>, &'static str>,
    tests: Vec<TestFunction>,
    old_tests: Vec<TestFunction>,
}

pub fn with_parsers<R: Send>(jobs: usize, work: impl FnOnce() -> R + Send) -> Result<R> {
    Ok(rayon::ThreadPoolBuilder::new()
        .num_threads(jobs)
        .stack_size(PARSER_STACK)
        .build()?
        .install(work))
}

pub fn make<'a>(engine: &Engine<'a>, layout: &Layout, request: &Request) -> Result<Plan<'a>> {
    let (base, head) = (engine.change.base.id().to_owned(), engine.change.head.id().to_owned());
    let mut plan =
        Plan { projects: Vec::new(), judgement: Judgement { base, head, ..Judgement::default() } };
    let candidates = candidates(engine, request, &mut plan.judgement.passed_over)?;
    let also: HashSet<_> = request.only.iter().flatten().map(|mutant| &mutant.id).collect();
    let extent = Extent { whole: request.all.is_some(), also: &also };
    let wants_tests = request.lost_kills || request.examine != Examine::None;
    let parse = |candidate| parse(engine, layout, candidate, &extent, wants_tests);
    let parsed: Vec<_> =
        with_parsers(engine.settings.jobs, || candidates.par_iter().map(parse).collect())?;
    let mut ids = HashSet::new();
    let mut tests = test_changes::Versions::default();
    for (candidate, parsed) in candidates.into_iter().zip(parsed) {
        tests.add(
            candidate.language,
            candidate.old_path,
            parsed.old_tests,
            candidate.path,
            parsed.tests,
        );
        let path = candidate.path.to_owned();
        let passed_over =
            |reason: &str| PassedOver { file: path.clone(), reason: reason.to_owned() };
        let planned = match parsed.planned {
            Ok(Ok(planned)) => planned,
            Ok(Err(fault)) => {
                let remedy =
                    "mend it, or list it under `exclude` in unnoticed.toml on the base branch";
                plan.judgement.problems.push(format!("cannot mutate {path}:{fault}; {remedy}"));
                plan.judgement.passed_over.push(passed_over("cannot be parsed"));
                continue;
            }
            Err(reason) => {
                plan.judgement.passed_over.push(passed_over(reason));
                continue;
            }
        };
        plan.judgement.waivers.extend(planned.waivers);
        if planned.mutants.is_empty() {
            plan.judgement.passed_over.push(passed_over(planned.idle));
            continue;
        }
        plan.judgement.sources.insert(path.clone(), planned.view);
        let language = &engine.languages[candidate.language];
        let root = language.adapter.project(layout, &path).unwrap_or_default();
        let mut mutants = planned.mutants;
        for mutant in &mut mutants {
            // The same function in two files.
            while !ids.insert(mutant.id.clone()) {
                mutant.id = Id::of([&mutant.id.0, &mutant.file]);
            }
        }
        mutants.retain(|mutant| in_shard(mutant, request));
        let (skipped, live): (Vec<_>, Vec<_>) =
            mutants.into_iter().partition(|it| it.skip.is_some());
        let skipped =
            skipped.into_iter().filter(|it| request.only.is_none() || also.contains(&it.id));
        plan.judgement.mutants.extend(skipped.map(|mutant| Judged::new(mutant, Outcome::Skipped)));
        plan.project(language, root).add(live, candidate.source.unwrap_or_default());
    }
    plan.add_named(engine, layout, request)?;
    let silenced = if request.lost_kills { silenced::tests(engine)? } else { Vec::new() };
    let silenced = silenced.into_iter().map(|(language, test)| (language, test, false));
    for (language, test, changed) in tests.compare().into_iter().chain(silenced) {
        let language = &engine.languages[language];
        let Some(root) = language.adapter.project(layout, &test.file) else { continue };
        let project = plan.project(language, root);
        if changed { &mut project.changed_tests } else { &mut project.weakened_tests }.push(test);
    }
    Ok(plan)
}

impl<'a> Plan<'a> {
    fn project(&mut self, language: &'a Language, root: String) -> &mut Project<'a> {
        let same = |it: &Project| std::ptr::eq(it.language, language) && it.root == root;
        let at = self.projects.iter().position(same).unwrap_or_else(|| {
            self.projects.push(Project::new(language, root));
            self.projects.len() - 1
        });
        &mut self.projects[at]
    }

    /// A file that is no source file goes to the nearest project, of whichever language.
    fn add_named(&mut self, engine: &Engine<'a>, layout: &Layout, request: &Request) -> Result<()> {
        for mutant in request.named.iter().filter(|mutant| in_shard(mutant, request)) {
            let file = &mutant.file;
            let own = language_of(engine, file).map(|at| &engine.languages[at..=at]);
            let hosts = own.unwrap_or(engine.languages).iter().rev();
            let hosts = hosts.filter_map(|it| Some((it, it.adapter.project(layout, file)?)));
            let Some((language, root)) = hosts.max_by_key(|(_, root)| root.len()) else {
                bail!(UsageError(format!(
                    "{file} is in no cargo or pytest project, so no tests can judge it"
                )));
            };
            let source = layout.snapshot.read(file)?.unwrap_or_default();
            let name = if own.is_some() { language.mutator.language() } else { "text" };
            self.judgement.sources.entry(file.clone()).or_insert_with(|| file::view(name, &source));
            self.project(language, root).add(vec![mutant.clone()], source);
        }
        Ok(())
    }
}

impl<'a> Project<'a> {
    pub fn new(language: &'a Language, root: String) -> Self {
        let (mutants, sources, changed_tests, weakened_tests, killed_on_base) = Default::default();
        Self { language, root, mutants, sources, changed_tests, weakened_tests, killed_on_base }
    }

    pub fn add(&mut self, mutants: Vec<Mutant>, source: Vec<u8>) {
        if let Some(first) = mutants.first() {
            self.sources.insert(first.file.clone(), source);
        }
        self.mutants.extend(mutants);
    }

    pub fn refuse_too_many(&self) -> Result<()> {
        if self.mutants.len() > MAX_MUTANTS {
            bail!(UsageError(format!(
                "{} mutants are more than the {MAX_MUTANTS} that one run takes; name fewer paths, or use --shard",
                self.mutants.len()
            )));
        }
        Ok(())
    }
}

fn in_shard(mutant: &Mutant, request: &Request) -> bool {
    let number = u32::from_str_radix(&mutant.id.0, 16).unwrap_or_default();
    request.shard.is_none_or(|shard| number % shard.count + 1 == shard.index)
}

pub fn language_of(engine: &Engine, path: &str) -> Option<usize> {
    engine.languages.iter().position(|language| language.is_source(path))
}

fn candidates<'a>(
    engine: &Engine<'a>,
    request: &'a Request,
    passed_over: &mut Vec<PassedOver>,
) -> Result<Vec<Candidate<'a>>> {
    let change = engine.change;
    let mut files: BTreeMap<&str, (Option<&Entry>, Option<&Entry>)> = BTreeMap::new();
    let within = |path: &str| {
        let below = |folder: &String| camino::Utf8Path::new(path).starts_with(folder);
        request.all.as_ref().is_none_or(|all| all.iter().any(below))
    };
    let earlier: HashSet<_> = request.only.iter().flatten().map(|mutant| &*mutant.file).collect();
    for entry in change.head.entries()? {
        let whole = request.all.is_some() && language_of(engine, &entry.path).is_some();
        if whole && within(&entry.path) || earlier.contains(&*entry.path) {
            files.insert(&entry.path, (Some(entry), Some(entry)));
        }
    }
    let named_alone = request.only.as_ref().is_some_and(Vec::is_empty);
    for file in change.files.iter().filter(|_| !named_alone) {
        let path = &file.new.as_ref().or(file.old.as_ref()).expect("it has a side").path;
        if within(path) {
            files.insert(path, (file.old.as_ref(), file.new.as_ref()));
        }
    }
    let mut candidates = Vec::new();
    for (path, (old, new)) in files {
        let reason = match (new.map(|entry| entry.kind), language_of(engine, path)) {
            (Some(EntryKind::Link), _) => "symbolic link",
            (Some(EntryKind::Submodule), _) => "submodule",
            (_, None) => "not a source file",
            (_, Some(language)) => {
                let old_path = old.map(|entry| entry.path.as_str());
                candidates.push(Candidate { language, path, old_path, source: None, old: None });
                continue;
            }
        };
        passed_over.push(PassedOver { file: path.to_owned(), reason: reason.to_owned() });
    }
    let new: Vec<_> = candidates.iter().map(|it| it.path).collect();
    let old: Vec<_> = candidates.iter().map(|it| it.old_path.unwrap_or(it.path)).collect();
    let (new, old) = rayon::join(|| change.head.read_many(&new), || change.base.read_many(&old));
    for ((candidate, source), old) in candidates.iter_mut().zip(new?).zip(old?) {
        (candidate.source, candidate.old) = (source, old.filter(|_| candidate.old_path.is_some()));
    }
    Ok(candidates)
}

fn parse(
    engine: &Engine,
    layout: &Layout,
    candidate: &Candidate,
    extent: &Extent,
    wants_tests: bool,
) -> Parsed {
    let Candidate { path, source, old, .. } = candidate;
    let language = &engine.languages[candidate.language];
    let mutator = language.mutator;
    let planned = match (source, why_not_production(engine, language, layout, path)) {
        (None, _) => Err("deleted"),
        (_, Some(reason)) => Err(reason),
        (Some(source), None) => {
            // Code that moves in from where nothing is mutated has never been judged.
            let was_judged = |old: &str| {
                old == *path || why_not_production(engine, language, layout, old).is_none()
            };
            let old = old.as_deref().filter(|_| candidate.old_path.is_some_and(was_judged));
            Ok(File { path, source, old, mutator, layout }.plan(engine.settings, extent))
        }
    };
    let tests = |source: &Option<Vec<u8>>| {
        file::tests(mutator, source.as_deref().filter(|_| wants_tests && candidate.source != *old))
    };
    Parsed { planned, tests: tests(source), old_tests: tests(old) }
}

pub fn why_not_production(
    engine: &Engine,
    language: &Language,
    layout: &Layout,
    path: &str,
) -> Option<&'static str> {
    match language.adapter.role(layout, path) {
        Role::Test => Some("test code"),
        Role::Other(reason) => Some(reason),
        Role::Production if engine.settings.exclude.is_match(path) => {
            Some("excluded by the settings")
        }
        Role::Production => {
            let conditions = language.mutator.conditions(path, 0, &|file| layout.read(file));
            let for_tests =
                |condition: &String| condition == "test" || condition.starts_with("all(test,");
            conditions.iter().any(for_tests).then_some("test code")
        }
    }
}
