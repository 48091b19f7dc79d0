//! Small pieces of English that findings share.

use std::fmt::Display;

use unnoticed_model::{Id, Mutant};

/// "1 test", "3 tests".
pub fn count(number: impl Display, noun: &str) -> String {
    let number = number.to_string();
    format!("{number} {noun}{}", if number == "1" { "" } else { "s" })
}

/// "a", "a and b", "a, b and c".
pub fn list(items: &[String]) -> String {
    match items {
        [rest @ .., last] if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => items.concat(),
    }
}

/// "line 3", "lines 3 and 7".
pub fn lines(numbers: impl IntoIterator<Item = u32>) -> String {
    let numbers: std::collections::BTreeSet<_> = numbers.into_iter().collect();
    let numbers: Vec<_> = numbers.iter().map(u32::to_string).collect();
    format!("line{} {}", if numbers.len() == 1 { "" } else { "s" }, list(&numbers))
}

/// "line 3", "lines 3 to 7".
pub fn span(first: u32, last: u32) -> String {
    if first == last { format!("line {first}") } else { format!("lines {first} to {last}") }
}

/// Source text on one line, in backticks.
pub fn code(text: &str) -> String {
    format!("`{}`", text.split_whitespace().collect::<Vec<_>>().join(" "))
}

/// As `code`, for text of any length, and without the punctuation that parts it from its neighbours.
pub fn excerpt(text: &str) -> String {
    const MOST: usize = 60;
    let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
    let text = text.trim_matches([',', ';', ' ']);
    let kept = &text[..text.floor_char_boundary(MOST)];
    code(&format!("{kept}{}", if kept == text { "" } else { "…" }))
}

/// What a mutant does, as a noun: "the loss of `.trim()`", "`min` in place of `max`".
pub fn edit(mutant: &Mutant) -> String {
    let (old, new) = (excerpt(&mutant.original), excerpt(&mutant.replacement));
    match (mutant.original.trim(), mutant.replacement.trim()) {
        (_, "" | "pass") => format!("the loss of {old}"),
        ("", _) => format!("an added {new}"),
        _ => format!("{new} in place of {old}"),
    }
}

/// The function around a mutant, or else its file.
pub fn place(mutant: &Mutant) -> String {
    code(mutant.function.as_ref().map_or(&mutant.file, |function| &function.name))
}

pub fn replay(id: &Id) -> Option<String> {
    Some(format!("unnoticed recheck {id}"))
}

/// The last few lines of a log that say something, each cut to a readable length.
pub fn tail(log: &str, count: usize) -> String {
    let lines: Vec<_> = log.lines().filter(|line| !line.trim().is_empty()).collect();
    let last = lines[lines.len().saturating_sub(count)..].iter();
    last.map(|line| &line[..line.floor_char_boundary(300)]).collect::<Vec<_>>().join("\n")
}

/// A commit's name as people quote it.
pub fn short(commit: &str) -> &str {
    &commit[..commit.floor_char_boundary(10)]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_are_listed_in_order_and_once_each() {
        assert_eq!(lines([3, 3]), "line 3");
        assert_eq!(lines([10, 3, 7, 3]), "lines 3, 7 and 10");
    }

    #[test]
    fn an_excerpt_is_one_short_line_without_separators() {
        assert_eq!(code("a\n    .b();"), "`a .b();`");
        assert_eq!(excerpt(", a\n    .b(); "), "`a .b()`");
        let most = "é".repeat(30);
        assert_eq!(excerpt(&most), format!("`{most}`"));
        assert_eq!(excerpt(&format!("{most}x")), format!("`{most}…`"));
    }

    #[test]
    fn an_edit_is_a_loss_an_addition_or_a_swap() {
        for (old, new, expected) in [
            ("save()", " pass ", "the loss of `save()`"),
            ("save();", " ", "the loss of `save()`"),
            (" ", "!", "an added `!`"),
            ("max", "min", "`min` in place of `max`"),
        ] {
            let mutant =
                Mutant { original: old.into(), replacement: new.into(), ..Mutant::default() };
            assert_eq!(edit(&mutant), expected);
        }
    }

    #[test]
    fn a_tail_passes_over_blank_lines_and_cuts_long_ones() {
        assert_eq!(tail("a\nb\n  \nc\n\n", 2), "b\nc");
        assert_eq!(tail(&"x".repeat(400), 2).len(), 300);
    }
}
