use std::collections::{BTreeMap, HashMap, HashSet};

use unnoticed_model::{
    Function, Id, Lines, Mutant, Mutator, Options, Outline, Skip, SourceView, TestFunction, Tier,
    Unparsable, Waiver, WaiverKind,
};
use unnoticed_runner::Layout;

use super::scope::{Scope, Version};
use crate::{Level, Settings};

/// The filter that stands for an operator that is switched off.
const SETTINGS: &str = "settings";

/// One production file at head, and the same on the base.
pub struct File<'a> {
    pub path: &'a str,
    pub source: &'a [u8],
    pub old: Option<&'a [u8]>,
    pub mutator: &'a dyn Mutator,
    pub layout: &'a Layout<'a>,
}

/// Which of a file's mutants are wanted.
pub struct Extent<'a> {
    pub whole: bool,
    pub also: &'a HashSet<&'a Id>,
}

pub struct Planned {
    pub mutants: Vec<Mutant>,
    pub waivers: Vec<Waiver>,
    pub view: SourceView,
    /// Why it has no mutants, if it has none.
    pub idle: &'static str,
}

impl File<'_> {
    pub fn plan(&self, settings: &Settings, extent: &Extent) -> Result<Planned, Unparsable> {
        let outline = self.mutator.outline(self.source)?;
        let newly_handwritten = |old: &&[u8]| is_generated(old) && !is_generated(self.source);
        let old = self.old.filter(|old| !newly_handwritten(old)).unwrap_or_default();
        let old_outline = self.mutator.outline(old).unwrap_or_else(|_| Outline::default());
        let scope = Scope::between(
            &Version { source: old, outline: &old_outline },
            &Version { source: self.source, outline: &outline },
        );
        let lines = Lines::new(self.source);
        let every = mutants(self.mutator, self.layout, self.path, self.source, settings)?;
        let mut waivers = self.new_suppressions(&every, settings);
        let wanted =
            |it: &Mutant| extent.whole || scope.holds(it, &lines) || extent.also.contains(&it.id);
        let mut mutants: Vec<_> = every.into_iter().filter(wanted).collect();
        if !extent.whole {
            quiet_bodies(&mut mutants, &scope);
        }
        let mut idle = if scope.lines.is_empty() {
            "no code was added or edited"
        } else {
            "nothing to mutate on the changed lines"
        };
        if is_generated(self.source) {
            let ids: Vec<_> =
                mutants.drain(..).filter(|it| it.skip.is_none()).map(|it| it.id).collect();
            waivers.clear();
            if !is_generated(old) && !ids.is_empty() {
                let (file, reason) =
                    (self.path.to_owned(), "it says that it is generated".to_owned());
                waivers.push(Waiver {
                    kind: WaiverKind::GeneratedHeader,
                    file,
                    line: 1,
                    reason,
                    function: None,
                    mutants: ids,
                });
            }
            idle = "generated";
        }
        let view = SourceView {
            changed_lines: scope.lines.into_iter().collect(),
            removed: scope.removed,
            ..view(self.mutator.language(), self.source)
        };
        Ok(Planned { mutants, waivers, view, idle })
    }

    /// A marker counts even on an unchanged line, where it would excuse the next change.
    fn new_suppressions(&self, every: &[Mutant], settings: &Settings) -> Vec<Waiver> {
        let marker = |mutant: &Mutant| {
            let skip = mutant.skip.as_ref().filter(|skip| skip.filter == Skip::SUPPRESSED)?;
            Some((mutant.function.as_ref().map(|it| it.name.clone()), skip.reason.clone()))
        };
        let suppressed: Vec<_> =
            every.iter().filter(|it| it.tier == Tier::Blocking && marker(it).is_some()).collect();
        if suppressed.is_empty() {
            return Vec::new();
        }
        let before =
            mutants(self.mutator, self.layout, self.path, self.old.unwrap_or_default(), settings)
                .unwrap_or_default();
        let old: HashSet<_> =
            before.iter().filter(|it| marker(it).is_some()).map(|it| &it.id).collect();
        let mut waivers: BTreeMap<_, Waiver> = BTreeMap::new();
        for mutant in suppressed.into_iter().filter(|it| !old.contains(&it.id)) {
            let Some((function, reason)) = marker(mutant) else { continue };
            let waiver = waivers.entry((function, reason.clone())).or_insert_with(|| Waiver {
                kind: WaiverKind::Suppression,
                file: mutant.file.clone(),
                line: mutant.line,
                reason,
                function: mutant.function.clone(),
                mutants: Vec::new(),
            });
            waiver.mutants.push(mutant.id.clone());
        }
        waivers.into_values().collect()
    }
}

/// A new log line, or an edit to another platform's branch, is no reason to ask whether its whole
/// function is tested.
fn quiet_bodies(mutants: &mut [Mutant], scope: &Scope) {
    let mut filters: HashMap<usize, Option<Skip>> = HashMap::new();
    for mutant in mutants.iter().filter(|it| it.operator != Mutant::BODY) {
        let Some(function) = &mutant.function else { continue };
        let skip = mutant
            .skip
            .clone()
            .filter(|skip| ![Skip::SUPPRESSED, SETTINGS].contains(&&*skip.filter));
        let all_so_far = filters.entry(function.start).or_insert(skip.clone());
        *all_so_far = all_so_far.take().and(skip);
    }
    for body in mutants.iter_mut().filter(|it| it.operator == Mutant::BODY && it.skip.is_none()) {
        // A new function may hold code that has no mutant but this one.
        let is_edited = |it: &&Function| !scope.deletes_from(it) && !scope.lines.contains(&it.line);
        let function = body.function.as_ref().filter(is_edited);
        body.skip = function.and_then(|function| filters.get(&function.start)?.clone());
    }
}

/// A file's mutants, with the tiers that the settings give their operators.
pub fn mutants(
    mutator: &dyn Mutator,
    layout: &Layout,
    path: &str,
    source: &[u8],
    settings: &Settings,
) -> Result<Vec<Mutant>, Unparsable> {
    let defaulted = mutator.defaulted_around(path, &|file| layout.read(file));
    let options = Options { defaulted, ..settings.options.clone() };
    let mut mutants = mutator.mutants(path, source, &options)?;
    for mutant in &mut mutants {
        match settings.operators.get(&mutant.operator) {
            Some(Level::Blocking) => mutant.tier = Tier::Blocking,
            Some(Level::Advisory) => mutant.tier = Tier::Advisory,
            Some(Level::Off) => {
                let reason = "the settings switch this operator off".to_owned();
                mutant.skip = Some(Skip { filter: SETTINGS.to_owned(), reason });
            }
            None => {}
        }
    }
    Ok(mutants)
}

pub fn view(language: &str, source: &[u8]) -> SourceView {
    let pieces = source
        .utf8_chunks()
        .map(|chunk| chunk.valid().to_owned() + &"?".repeat(chunk.invalid().len()));
    SourceView { language: language.to_owned(), text: pieces.collect(), ..SourceView::default() }
}

pub fn is_generated(source: &[u8]) -> bool {
    let head = String::from_utf8_lossy(&source[..source.len().min(1000)]).to_lowercase();
    let is_comment = |line: &&str| line.trim_start_matches('\u{feff}').starts_with(['#', '/']);
    let comments: String = head.lines().take(5).filter(is_comment).collect();
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| comments.contains(phrase));
    says(&["@generated", "auto-generated", "autogenerated", "automatically generated"])
        || says(&["generated"])
            && says(&["do not edit", "don't edit", "do not modify", "don't change"])
}

pub fn tests(mutator: &dyn Mutator, source: Option<&[u8]>) -> Vec<TestFunction> {
    let source =
        source.filter(|source| source.windows(4).any(|word| word.eq_ignore_ascii_case(b"test")));
    source.and_then(|source| mutator.outline(source).ok()).map(|it| it.tests).unwrap_or_default()
}
