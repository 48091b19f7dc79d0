use std::collections::HashSet;

use unnoticed_model::{Operator, Rule, pattern_edits};

use super::Context;
use crate::edit::{Edit, Host};
use crate::syntax::Node;

pub const RULE: Rule = Rule {
    operator: &Operator::REGEX,
    summary: "Drops an anchor, or changes a quantifier or a class, in a regular expression.",
    before: "return re.search(r\"^ab\", text)",
    after: "return re.search(r\"ab\", text)",
};

pub fn edits<'t>(node: Node<'t>, _: &Context<'t>) -> Option<Vec<Edit<'t>>> {
    if !matches!(node.callee().rsplit_once('.'), Some(("re" | "regex", name)) if name != "escape") {
        return None;
    }
    let whole = node.arguments().first()?.bare();
    let pieces = whole.walk(|it| it.is("concatenated_string")).filter(|it| it.is("string"));
    let mut seen = HashSet::new();
    let mut edits = Vec::new();
    for piece in pieces.filter(|it| it.is_literal()) {
        let (pattern, start) = (piece.string_value()?, piece.first()?.end());
        // In a plain string, Python reads the backslashes first.
        if !piece.is_raw() && pattern.contains('\\') {
            continue;
        }
        for (part, range, new) in pattern_edits(pattern) {
            // Taking a character from between quotes could close the string.
            let joins_quotes = pattern[..range.start].ends_with(['"', '\'']);
            if !joins_quotes && seen.insert(part) {
                let edit = Edit::inside(piece, start + range.start..start + range.end, new);
                edits.push(edit.hosted(Host::Expression(whole)));
            }
        }
    }
    Some(edits)
}
