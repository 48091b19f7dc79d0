use std::collections::BTreeSet;
use std::ops::Range;
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffOp, capture_diff_slices_deadline};
use unnoticed_model::{Function, Lines, Mutant, Outline, Token};

/// Past this a diff gets coarser, which only widens the scope. Real changes take milliseconds.
const DIFF_TIME: Duration = Duration::from_secs(10);

/// The part of one file that a change touches.
#[derive(Debug, Default)]
pub struct Scope {
    /// The lines that gained or lost more than comments and layout.
    pub lines: BTreeSet<u32>,
    /// The offsets at which whole lines of code went.
    gaps: Vec<usize>,
    /// The lines that went, each by the line that it stood before.
    pub removed: Vec<(u32, String)>,
}

pub struct Version<'a> {
    pub source: &'a [u8],
    pub outline: &'a Outline,
}

impl Scope {
    pub fn between(old: &Version, new: &Version) -> Self {
        let (before, after) = (Side::new(old), Side::new(new));
        let mut scope = Self::default();
        for (gone, come) in differences(Algorithm::Patience, &before.texts, &after.texts) {
            let at = come.start as u32 + 1;
            let texts = before.texts[gone.clone()].iter();
            scope
                .removed
                .extend(texts.map(|line| (at, String::from_utf8_lossy(line).into_owned())));
            let (gone, come) = (before.tokens_of(gone), after.tokens_of(come));
            scope.add_hunk(&before, gone, &after, come);
        }
        // A formatter may move a token from one hunk into another.
        if words(before.tokens) == words(after.tokens) {
            return Self { removed: scope.removed, ..Self::default() };
        }
        scope
    }

    fn add_hunk(&mut self, before: &Side, gone: Range<usize>, after: &Side, come: Range<usize>) {
        let (old, new) = (words(&before.tokens[gone.clone()]), words(&after.tokens[come.clone()]));
        let differences = differences(Algorithm::Myers, &old, &new);
        let only_deletes = differences.iter().all(|(_, gained)| gained.is_empty());
        for (lost, gained) in differences {
            let at = come.start + gained.start;
            for token in at..at + gained.len() {
                self.lines.extend(after.lines_of(token));
            }
            if !gained.is_empty() {
                continue;
            }
            // What is lost from a line changes that line. Lost lines change only their function.
            let (first, end) = (gone.start + lost.start, gone.start + lost.end);
            let line_mate_before = first > 0 && before.line(first - 1) == before.line(first);
            let line_mate_after =
                end < before.tokens.len() && before.line(end) == before.line(end - 1);
            self.lines.extend((line_mate_before && at > 0).then(|| after.line(at - 1)));
            self.lines.extend((line_mate_after && at < after.tokens.len()).then(|| after.line(at)));
            if !only_deletes {
                continue;
            }
            let inside = |offset| {
                before
                    .outline
                    .functions
                    .iter()
                    .filter(move |it| it.start < offset && offset < it.end)
            };
            let host =
                inside(before.tokens[first].start).find(|it| before.tokens[end - 1].start < it.end);
            let same = after
                .outline
                .functions
                .iter()
                .filter(|it| host.is_some_and(|host| host.name == it.name));
            let near = after.tokens.get(at.saturating_sub(1)).map_or(0, |token| token.start);
            self.gaps.extend(same.filter(|it| (it.start..=it.end).contains(&near)).map(|_| near));
        }
    }

    pub fn deletes_from(&self, function: &Function) -> bool {
        self.gaps.iter().any(|gap| (function.start..=function.end).contains(gap))
    }

    pub fn holds(&self, mutant: &Mutant, lines: &Lines) -> bool {
        let Range { start, end } = mutant.core();
        let last = lines.line(end.saturating_sub(1).max(start));
        self.lines.range(lines.line(start)..=last).next().is_some()
            || mutant.operator == Mutant::BODY
                && mutant.function.as_ref().is_some_and(|it| self.deletes_from(it))
    }
}

struct Side<'a> {
    texts: Vec<&'a [u8]>,
    tokens: &'a [Token],
    outline: &'a Outline,
    lines: Lines<'a>,
}

impl<'a> Side<'a> {
    fn new(version: &Version<'a>) -> Self {
        let lines = Lines::new(version.source);
        let count = lines.line(version.source.len());
        let texts =
            (1..=count).map(|line| &version.source[lines.start(line)..lines.end(line)]).collect();
        Self { texts, tokens: &version.outline.tokens, outline: version.outline, lines }
    }

    /// The tokens that begin on these lines, counted from 0, and a string that runs into them.
    fn tokens_of(&self, lines: Range<usize>) -> Range<usize> {
        let from = |line: usize| {
            self.tokens.partition_point(|it| it.start < self.lines.start(line as u32 + 1))
        };
        let first = from(lines.start);
        let runs_in = first > 0 && *self.lines_of(first - 1).end() > lines.start as u32;
        first - usize::from(runs_in)..from(lines.end)
    }

    fn line(&self, token: usize) -> u32 {
        self.lines.line(self.tokens[token].start)
    }

    fn lines_of(&self, token: usize) -> std::ops::RangeInclusive<u32> {
        self.line(token)..=self.line(token) + self.tokens[token].text.matches('\n').count() as u32
    }
}

fn words(tokens: &[Token]) -> Vec<&str> {
    tokens.iter().map(|token| token.text.as_str()).collect()
}

/// Each run of differing items, as its range in `old` and its range in `new`.
fn differences<T: Ord + std::hash::Hash>(
    algorithm: Algorithm,
    old: &[T],
    new: &[T],
) -> Vec<(Range<usize>, Range<usize>)> {
    let operations =
        capture_diff_slices_deadline(algorithm, old, new, Some(Instant::now() + DIFF_TIME));
    let differing = operations.iter().filter(|it| !matches!(it, DiffOp::Equal { .. }));
    differing.map(|it| (it.old_range(), it.new_range())).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    /// A language of words, in which `#` begins a comment.
    fn outline(source: &str) -> Outline {
        let code = source.lines().filter_map(|line| line.split('#').next());
        let token = |word: &str| Token {
            start: word.as_ptr().addr() - source.as_ptr().addr(),
            text: word.into(),
        };
        Outline {
            tokens: code.flat_map(str::split_whitespace).map(token).collect(),
            ..Outline::default()
        }
    }

    fn changed(old: &str, new: &str) -> Vec<u32> {
        let outlines = (outline(old), outline(new));
        let old = Version { source: old.as_bytes(), outline: &outlines.0 };
        let new = Version { source: new.as_bytes(), outline: &outlines.1 };
        Scope::between(&old, &new).lines.into_iter().collect()
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), ..ProptestConfig::default() })]

        #[test]
        fn the_changed_lines_are_those_whose_code_differs(edits in prop::collection::vec(0..7u8, 0..30)) {
            let (mut old, mut new, mut expected) = (String::new(), String::new(), Vec::new());
            for (n, edit) in edits.into_iter().enumerate() {
                old += &format!("a{n} b{n} c{n}\nkept{n}\n");
                let (line, is_code) = match edit {
                    0 => (format!("a{n} b{n} c{n} # why\r\n"), false),
                    1 => (format!("a{n}\n  b{n} c{n}\n\n"), false),
                    2 => (String::new(), false),
                    3 => (format!("a{n} new{n} c{n}\n"), true),
                    4 => (format!("a{n} b{n}\n"), true),
                    5 => (format!("new{n}\na{n} b{n} c{n}\n"), true),
                    _ => (format!("a{n} b{n} c{n}\n"), false),
                };
                expected.extend(is_code.then(|| new.lines().count() as u32 + 1));
                new += &format!("{line}kept{n}\n");
            }
            prop_assert_eq!(changed(&old, &new), expected);
        }
    }
}
