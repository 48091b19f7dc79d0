//! What the author asks to pass over, by an ignore comment or with `#[mutants::skip]`.

use unnoticed_model::{Ignore, Ignores, Skip};

use super::Candidate;
use crate::syntax::{Tree, attributes};

pub struct Suppressions(Ignores);

impl Suppressions {
    pub fn new(tree: &Tree) -> Self {
        let mut ignores = Ignores::default();
        for gap in tree.tokens.gaps() {
            for (line, text) in tree.tokens.source[gap.clone()].split('\n').enumerate() {
                let Some(ignore) = Ignore::parse(text.trim_end().trim_end_matches("*/")) else {
                    continue;
                };
                // A comment on a line of its own speaks of the code that follows.
                let follows_code = line == 0 && gap.start > 0;
                let code = if follows_code { gap.start } else { gap.end };
                ignores.add(tree.lines.line(code), ignore);
            }
        }
        Self(ignores)
    }

    pub fn skip(&self, Candidate { node, operator, edit }: &Candidate) -> Option<Skip> {
        let mut marks = node.lineage().flat_map(|it| it.attributes());
        if marks.any(|it| attributes::is(it, &["mutants", "skip"])) {
            return Some(Skip::suppressed("marked with `#[mutants::skip]`"));
        }
        // A body's mutant is also suppressed at the function's signature.
        let signature = node.parent().signature().map(|_| node.parent().start());
        let offsets = [edit.range.start].into_iter().chain(signature);
        self.0.skip(operator.id, offsets.map(|offset| node.tree.lines.line(offset)))
    }
}
