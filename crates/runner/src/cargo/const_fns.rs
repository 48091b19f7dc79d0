//! A `const fn` loses its `const` to take a switch, and then so must those that call it. Only the
//! ones that the compiler really runs keep it, and leave their mutants to real edits.

use std::collections::{BTreeMap, HashSet};

use unnoticed_model::{Function, Lines, Mutant, Placed};

use crate::placement::Withheld;
use crate::{Layout, Subject};

pub struct ConstFns<'a> {
    pub subject: &'a Subject<'a>,
    pub layout: &'a Layout<'a>,
}

impl ConstFns<'_> {
    /// Places the mutants, in sources whose relaxed functions are no longer `const`.
    pub fn place(&self, withheld: &Withheld) -> BTreeMap<String, Placed> {
        let mut relaxed = BTreeMap::new();
        for (file, function) in &withheld.relaxed {
            if withheld.kept_const.contains(name(function)) {
                continue;
            }
            let source = relaxed.entry(file.clone()).or_insert_with(|| self.source(file));
            if let Some(at) = const_keyword(source, function) {
                source[at..at + "const".len()].fill(b' ');
            }
        }
        let mut sources = self.subject.sources.clone();
        sources.extend(relaxed.clone());
        let mut withheld = withheld.clone();
        withheld.unswitched.extend(self.barred_by_const(&withheld));
        let mut placed = Subject { sources: &sources, ..*self.subject }.place(&withheld);
        for (file, source) in relaxed {
            placed.entry(file).or_insert(Placed { source, ..Placed::default() });
        }
        placed
    }

    /// The mutants of relaxed functions that get no switch where the `const` can be seen.
    fn barred_by_const(&self, withheld: &Withheld) -> Vec<u32> {
        if withheld.relaxed.is_empty() {
            return Vec::new();
        }
        let placed = self.subject.place(withheld);
        let switched: HashSet<_> =
            placed.values().flat_map(|it| &it.switches).map(|it| it.mutant).collect();
        let is_relaxed = |mutant: &Mutant| {
            withheld
                .relaxed
                .iter()
                .any(|it| it.0 == mutant.file && Some(&it.1) == mutant.function.as_ref())
        };
        let barred = (0..)
            .zip(self.subject.mutants)
            .filter(|(number, it)| !switched.contains(number) && is_relaxed(it));
        barred.map(|(number, _)| number).collect()
    }

    /// Relaxes the function at a line of a build made with `built`. False if that cannot help.
    pub fn relax(&self, file: &str, line: u32, built: &Withheld, withheld: &mut Withheld) -> bool {
        let source = self.source(file);
        let lines = Lines::new(&source);
        let functions = self.subject.mutator.outline(&source).unwrap_or_default().functions;
        let can_help = |function: &Function| {
            (lines.line(function.start)..=lines.line(function.end)).contains(&line)
                && const_keyword(&source, function).is_some()
                && !withheld.kept_const.contains(name(function))
                && !built.relaxed.iter().any(|it| it.0 == file && it.1 == *function)
        };
        let Some(function) = functions.into_iter().rfind(can_help) else { return false };
        let entry = (file.to_owned(), function);
        if !withheld.relaxed.contains(&entry) {
            withheld.relaxed.push(entry);
        }
        true
    }

    /// Gives `const` back to the function that an error says a constant calls, and to those that it
    /// calls. False if we took it from none of that name.
    pub fn keep(&self, message: &str, withheld: &mut Withheld) -> bool {
        self.keep_called_in(format!("{}(", called(message)), withheld)
    }

    pub fn has_mutants(&self) -> bool {
        let mut functions =
            self.subject.mutants.iter().filter_map(|it| Some((&it.file, it.function.as_ref()?)));
        functions.any(|(file, it)| const_keyword(&self.subject.sources[file], it).is_some())
    }

    pub fn keep_called_in(&self, text: String, withheld: &mut Withheld) -> bool {
        let mutated = (0..).zip(self.subject.mutants).filter_map(|(number, mutant)| {
            Some((Some(number), &mutant.file, mutant.function.as_ref()?))
        });
        let relaxed = withheld.relaxed.iter().map(|(file, function)| (None, file, function));
        let mut candidates: Vec<_> = mutated.chain(relaxed).collect();
        let mut texts = vec![text];
        let mut any = false;
        while let Some(text) = texts.pop() {
            for (number, file, function) in
                candidates.extract_if(.., |it| calls_by_name(&text, name(it.2)))
            {
                let source = self.source(file);
                if const_keyword(&source, function).is_none() {
                    continue;
                }
                any = true;
                withheld.unswitched.extend(number);
                withheld.kept_const.insert(name(function).to_owned());
                texts.push(String::from_utf8_lossy(&source[function.start..function.end]).into());
            }
            texts.dedup();
        }
        any
    }

    /// Empty for a file that is not the repository's.
    fn source(&self, file: &str) -> Vec<u8> {
        let stored = || self.layout.snapshot.read(file).ok().flatten();
        self.subject.sources.get(file).cloned().or_else(stored).unwrap_or_default()
    }
}

fn name(function: &Function) -> &str {
    function.name.rsplit("::").next().unwrap_or_default()
}

/// Where the `const` of a `const fn` stands.
fn const_keyword(source: &[u8], function: &Function) -> Option<usize> {
    let text = str::from_utf8(source.get(function.start..function.end)?).ok()?;
    let declared = format!("fn {}", name(function));
    text.match_indices(&declared).find_map(|(at, _)| {
        let line = text[..at].rfind('\n').map_or(0, |end| end + 1);
        let keyword = line + text[line..at].rfind("const ")?;
        let is_qualifier =
            |word: &str| matches!(word, "unsafe" | "extern") || word.starts_with('"');
        let is_header = text[keyword..at].split_whitespace().skip(1).all(is_qualifier)
            && !text[line..keyword].contains("//")
            && !text[line..keyword].contains('{');
        is_header.then_some(function.start + keyword)
    })
}

/// The last name of the path that a message quotes: `new` for "… `Slab::<T>::new` in constants".
fn called(message: &str) -> &str {
    let path = message.split('`').nth(1).unwrap_or_default();
    let path =
        path.strip_suffix('>').and_then(|path| path.rsplit_once("::<")).map_or(path, |it| it.0);
    path.rsplit("::").next().unwrap_or_default()
}

fn calls_by_name(text: &str, name: &str) -> bool {
    text.match_indices(name).any(|(at, _)| {
        let after = &text[at + name.len()..];
        !text[..at].ends_with(|c: char| c.is_alphanumeric() || c == '_')
            && (after.starts_with('(') || after.starts_with("::<"))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_function_is_read_from_the_message() {
        assert_eq!(called("cannot call non-const function `adult` in constants"), "adult");
        assert_eq!(
            called("cannot call non-const associated function `Slab::<T>::new` in statics"),
            "new"
        );
        assert_eq!(called("cannot call non-const function `a::zero::<u8>` in constants"), "zero");
    }

    #[test]
    fn only_whole_names_are_calls() {
        assert!(calls_by_name("1 + new(2)", "new") && calls_by_name("Self::new::<u8>()", "new"));
        assert!(!calls_by_name("renew(2) + new_len() + new", "new"));
    }
}
