//! `unnoticed: ignore[operator, …] reason`, which reads the same in every language's comments.

use std::collections::HashMap;

use crate::Skip;

/// A file's ignore comments, by the line that each applies to.
#[derive(Default)]
pub struct Ignores(HashMap<u32, Vec<Ignore>>);

pub struct Ignore {
    /// None stands for all.
    operators: Option<Vec<String>>,
    reason: String,
}

impl Ignore {
    /// None for any other comment, and for one that gives no reason.
    pub fn parse(comment: &str) -> Option<Self> {
        let rest = comment.split_once("unnoticed:")?.1.trim_start().strip_prefix("ignore")?;
        let (list, reason) = match rest.trim_start().strip_prefix('[') {
            Some(list) => list.split_once(']').map(|(ids, reason)| (Some(ids), reason))?,
            None => (None, rest.strip_prefix([' ', '\t', ':'])?),
        };
        let operators = list.map(|ids| ids.split(',').map(|id| id.trim().to_owned()).collect());
        let reason = reason.trim().trim_start_matches([':', '-']).trim_start();
        (!reason.is_empty()).then(|| Self { operators, reason: reason.to_owned() })
    }

    pub fn all(reason: &str) -> Self {
        Self { operators: None, reason: reason.to_owned() }
    }
}

impl Ignores {
    pub fn add(&mut self, line: u32, ignore: Ignore) {
        self.0.entry(line).or_default().push(ignore);
    }

    pub fn skip(&self, operator: &str, lines: impl IntoIterator<Item = u32>) -> Option<Skip> {
        let mut ignores = lines.into_iter().filter_map(|line| self.0.get(&line)).flatten();
        let covers = |ids: &Vec<String>| ids.iter().any(|id| id == operator);
        let ignore = ignores.find(|it| it.operators.as_ref().is_none_or(covers))?;
        Some(Skip::suppressed(&ignore.reason))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_comment_covers_the_operators_that_it_lists_if_it_gives_a_reason() {
        for (comment, reason) in [
            ("# unnoticed: ignore too rare", Some("too rare")),
            ("// see unnoticed:ignore: too rare\r", Some("too rare")),
            ("# unnoticed: ignore [range , logic] -- too rare", Some("too rare")),
            ("# unnoticed: ignore[range] too rare", None),
            ("# unnoticed: ignore[] too rare", None),
            ("# unnoticed: ignore[logic too rare", None),
            ("# unnoticed: ignore[logic] - ", None),
            ("# unnoticed: ignored so far", None),
            ("# ignore too rare", None),
        ] {
            let mut ignores = Ignores::default();
            Ignore::parse(comment).into_iter().for_each(|it| ignores.add(7, it));
            assert_eq!(ignores.skip("logic", [3, 7]), reason.map(Skip::suppressed), "{comment}");
            assert_eq!(ignores.skip("logic", [6, 8]), None);
        }
    }
}
