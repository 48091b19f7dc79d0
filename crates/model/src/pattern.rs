//! Edits to a regular expression, in the syntax that the languages' libraries share.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PatternPart {
    Start,
    End,
    Quantifier,
    Class,
}

/// Each part that restricts what matches, with its place and what could stand there instead.
pub fn pattern_edits(pattern: &str) -> Vec<(PatternPart, Range<usize>, &'static str)> {
    let (mut edits, mut start, mut previous) = (Vec::new(), 0, "(");
    for atom in atoms(pattern) {
        let repeats = !matches!(previous, "(" | "*" | "+" | "?" | "}");
        let edit = match atom {
            "^" | r"\A" => Some((PatternPart::Start, "")),
            r"\b" if pattern[start + atom.len()..].starts_with('{') => None,
            "$" | r"\Z" | r"\z" | r"\b" => Some((PatternPart::End, "")),
            "+" | "?" if repeats => Some((PatternPart::Quantifier, "{1}")),
            "*" if repeats => Some((PatternPart::Quantifier, "+")),
            r"\d" => Some((PatternPart::Class, r"\w")),
            r"\w" => Some((PatternPart::Class, r"\S")),
            // A verbose pattern would lose a plain space.
            r"\s" => Some((PatternPart::Class, r"\x20")),
            _ if atom.starts_with('[') => Some((PatternPart::Class, ".")),
            _ => None,
        };
        edits.extend(edit.map(|(part, new)| (part, start..start + atom.len(), new)));
        (start, previous) = (start + atom.len(), atom);
    }
    edits
}

/// Single characters, escapes and bracketed classes.
fn atoms(pattern: &str) -> Vec<&str> {
    let (mut atoms, mut start, mut escaped) = (Vec::new(), 0, false);
    for (at, character) in pattern.char_indices() {
        let end = at + character.len_utf8();
        let before = &pattern[start..at];
        // A bracket is a member where it comes first.
        let closes = character == ']' && !escaped && !matches!(before, "[" | "[^");
        let is_open = pattern[start..].starts_with('[') && (!closes || ends_in_a_name(before));
        escaped = character == '\\' && !escaped;
        if !is_open && !escaped {
            atoms.push(&pattern[start..end]);
            start = end;
        }
    }
    atoms
}

/// Whether an unfinished class ends in one such as `[:alpha:`, which the next bracket closes.
fn ends_in_a_name(class: &str) -> bool {
    let name = class[1..].strip_suffix(':').and_then(|it| it.rsplit_once("[:"));
    name.is_some_and(|(_, name)| name.trim_start_matches('^').chars().all(char::is_lowercase))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn anchors_quantifiers_and_classes_are_edited_and_nothing_that_looks_like_them() {
        let cases: [(&str, &[&str]); 13] = [
            ("^é$", &["é$", "^é"]),
            (r"\Aa\z", &[r"a\z", r"\Aa"]),
            ("a+b*c?", &["a{1}b*c?", "a+b+c?", "a+b*c{1}"]),
            ("(?:a{2}?)b+?", &["(?:a{2}?)b{1}?"]),
            (r"\d\w\s", &[r"\w\w\s", r"\d\S\s", r"\d\w\x20"]),
            (r"\^\+\\$", &[r"\^\+\\"]),
            (r"[^]$+\]]a", &[".a"]),
            ("[]$][:]", &[".[:]", "[]$]."]),
            ("[[:alpha:]$]a", &[".a"]),
            ("([[:^alpha:]_:]x)", &["(.x)"]),
            (r"([\[:]x)[:a:]", &["(.x)[:a:]", r"([\[:]x)."]),
            (r"\b{start}a", &[]),
            ("a[b+", &[]),
        ];
        for (pattern, expected) in cases {
            let edited = pattern_edits(pattern).into_iter().map(|(_, range, new)| {
                [&pattern[..range.start], new, &pattern[range.end..]].concat()
            });
            assert_eq!(edited.collect::<Vec<_>>(), expected);
        }
    }
}
