//! A mutant as the lines that it removes and adds.

use std::fmt;

use serde::Serialize;
use unnoticed_model::{Cause, Finding, Mutant};

use crate::backticks;
use crate::index::Index;
use crate::words::count;

/// How much of a long line stays on each side of an edit, in characters.
const CONTEXT: usize = 120;
/// How many lines stay at each end of a long edit, in a compact diff.
const ENDS: usize = 2;
/// How many characters of each side stay, where an edit gets one line.
const BRIEF: usize = 60;

#[derive(Clone, Copy, PartialEq)]
pub enum Detail {
    Compact,
    Full,
}

#[derive(Clone, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Row {
    Removed(u32, String),
    Added(u32, String),
    Elided(usize),
    /// Stands between the edits of two places.
    Gap,
}

#[derive(Default)]
pub struct Diff {
    pub rows: Vec<Row>,
    /// The room that its line numbers take.
    pub gutter: usize,
}

impl Diff {
    pub fn of_finding(finding: &Finding, index: &Index, detail: Detail) -> Self {
        // The remedy for code that is not built is the same whatever the edits are.
        let is_brief = finding.cause == Cause::NotBuilt && detail == Detail::Compact;
        let all = index.mutants_of(finding);
        let shown = all.iter().take(if is_brief { 1 } else { all.len() });
        Self::new(shown.map(|judged| &judged.mutant), index, detail)
    }

    /// Mutants in a row that edit the same lines share one copy of the original.
    pub fn new<'a>(
        mutants: impl IntoIterator<Item = &'a Mutant>,
        index: &Index,
        detail: Detail,
    ) -> Self {
        let mut rows = Vec::new();
        let mut shown = Vec::new();
        for mutant in mutants {
            let (removed, added) = sides(mutant, index);
            let is_alternative = removed == shown && is_one_line(&removed) && is_one_line(&added);
            if !is_alternative {
                rows.extend((!rows.is_empty()).then_some(Row::Gap));
                rows.extend(elide(removed.clone(), detail));
            }
            shown = if is_one_line(&added) { removed } else { Vec::new() };
            rows.extend(elide(added, detail));
        }
        let last = rows.iter().filter_map(Row::number).max().unwrap_or(0);
        Self { rows, gutter: last.to_string().len() }
    }

    /// A row's margin, and the rest of it.
    pub fn columns(&self, row: &Row) -> (String, String) {
        let number = row.number().map(|number| number.to_string()).unwrap_or_default();
        (format!("{number:>0$} ", self.gutter), row.to_string())
    }
}

impl Row {
    pub fn number(&self) -> Option<u32> {
        match self {
            Self::Removed(number, _) | Self::Added(number, _) => Some(*number),
            Self::Elided(_) | Self::Gap => None,
        }
    }
}

impl fmt::Display for Row {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Removed(_, text) => f.write_str(format!("- {text}").trim_end()),
            Self::Added(_, text) => f.write_str(format!("+ {text}").trim_end()),
            Self::Elided(lines) => write!(f, ": … {}", count(*lines, "more line")),
            Self::Gap => f.write_str("|"),
        }
    }
}

/// The edit on one line: "`>=` → `>`".
pub fn brief(mutant: &Mutant) -> String {
    let squeeze = |code: &str| code.split_whitespace().collect::<Vec<_>>().join(" ");
    let (old, new) = (squeeze(&mutant.original), squeeze(&mutant.replacement));
    // Cutting both at the same length could leave only what they share.
    let shared = old.chars().zip(new.chars()).take_while(|(a, b)| a == b);
    let (same, _) = old.split_at(shared.map(|(c, _)| c.len_utf8()).sum());
    let lead = clip_start(same, BRIEF / 2);
    let show =
        |code: &str| backticks::around(&clip(&format!("{lead}{}", &code[same.len()..]), BRIEF));
    match (old.is_empty(), new.is_empty()) {
        (_, true) => format!("delete {}", show(&old)),
        (true, _) => format!("insert {}", show(&new)),
        _ => format!("{} → {}", show(&old), show(&new)),
    }
}

/// At most `room` characters of the text, and a mark if there were more.
pub fn clip(text: &str, room: usize) -> String {
    match text.char_indices().nth(room) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

fn clip_start(text: &str, room: usize) -> String {
    match text.char_indices().nth_back(room) {
        Some((at, c)) => format!("…{}", &text[at + c.len_utf8()..]),
        None => text.to_owned(),
    }
}

/// The whole lines before and after the edit, less those at either end that stay the same.
fn sides(mutant: &Mutant, index: &Index) -> (Vec<Row>, Vec<Row>) {
    let (first, before, original, after) = match index.source(mutant) {
        Some(source) => {
            let first = source.lines.line(mutant.start);
            let from = source.lines.start(first).min(mutant.start);
            let to = source.lines.end(source.lines.line(mutant.end)).max(mutant.end);
            let text = source.text;
            (first, &text[from..mutant.start], &text[mutant.range()], &text[mutant.end..to])
        }
        None => (mutant.line, "", mutant.original.as_str(), ""),
    };
    let (before, after) = (clip_start(before, CONTEXT), clip(after, CONTEXT));
    let [old, new] = [original, &mutant.replacement].map(|code| format!("{before}{code}{after}"));
    let [old, new] = [&old, &new].map(|text| text.lines().collect::<Vec<_>>());
    let head = old.iter().zip(&new).take_while(|(a, b)| a == b).count();
    let (old, new) = (&old[head..], &new[head..]);
    let tail = old.iter().rev().zip(new.iter().rev()).take_while(|(a, b)| a == b).count();
    let rows = |lines: &[&str], row: fn(u32, String) -> Row| -> Vec<Row> {
        let numbered = (first + head as u32..).zip(&lines[..lines.len() - tail]);
        numbered.map(|(number, text)| row(number, text.to_string())).collect()
    };
    let is_deletion =
        mutant.replacement.is_empty() && new.iter().all(|line| line.trim().is_empty());
    (rows(old, Row::Removed), if is_deletion { Vec::new() } else { rows(new, Row::Added) })
}

fn is_one_line(rows: &[Row]) -> bool {
    rows.len() == 1
}

fn elide(mut rows: Vec<Row>, detail: Detail) -> Vec<Row> {
    let hidden = rows.len().saturating_sub(2 * ENDS);
    if detail == Detail::Compact && hidden > 1 {
        rows.splice(ENDS..ENDS + hidden, [Row::Elided(hidden)]);
    }
    rows
}
