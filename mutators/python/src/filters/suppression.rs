//! Comments by which an author passes over mutants.

use unnoticed_model::{Ignore, Ignores, Operator, Skip};

use crate::edit::{Edit, Host};
use crate::syntax::Tree;

const PRAGMA: &str = "pragma: no mutate";

pub struct Suppressions(Ignores);

impl Suppressions {
    pub fn new(tree: &Tree<'_>) -> Self {
        let mut ignores = Ignores::default();
        // The lines of a run of comments, which all speak of the line below them.
        let mut run = 0..0;
        for comment in tree.extras.iter().rev() {
            let (text, line) = (&tree.text[comment.clone()], tree.lines.line(comment.start));
            let is_alone = tree.text[tree.lines.start(line)..comment.start].trim().is_empty();
            if is_alone {
                run = line..if run.start == line + 1 { run.end } else { line + 1 };
            }
            let pragma = text.contains(PRAGMA).then(|| Ignore::all(PRAGMA));
            if let Some(ignore) = pragma.or_else(|| Ignore::parse(text)) {
                ignores.add(if is_alone { run.end } else { line }, ignore);
            }
        }
        Self(ignores)
    }

    pub fn skip(&self, operator: &Operator, edit: &Edit<'_>) -> Option<Skip> {
        let site =
            if let Host::Body(function) = edit.host { function.start() } else { edit.site() };
        self.0.skip(operator.id, [edit.range.start, site].map(|at| edit.node.tree.lines.line(at)))
    }
}
