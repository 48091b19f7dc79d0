use std::collections::HashSet;

use syn::{Expr, Lit};
use unnoticed_model::{Operator, Options, Rule, pattern_edits};

use super::Edit;
use crate::syntax::{Kind, Node, macros};

pub const RULE: Rule = Rule {
    operator: &Operator::REGEX,
    summary: "Drops an anchor, or changes a quantifier or a class, in a regular expression.",
    before: r#"fn id() -> Regex { Regex::new("^a+").unwrap() }"#,
    after: r#"fn id() -> Regex { Regex::new("a+").unwrap() }"#,
};

pub fn edits(node: Node, _: &Options) -> Option<Vec<Edit>> {
    let Expr::Lit(syn::ExprLit { lit: Lit::Str(literal), .. }) = node.expr()? else { return None };
    let parent = node.parent();
    let is_pattern = match parent.kind() {
        Kind::Expr(Expr::Call(_)) => {
            parent.child(0).mentions(&["Regex", "RegexBuilder"])
                && parent.child(0).mentions(&["new"])
        }
        Kind::Macro(mac, _) => macros::name(mac).ends_with("regex"),
        _ => false,
    };
    if !is_pattern {
        return None;
    }
    let pattern = literal.value();
    let written = |pattern: String| match node.text().split_once('"') {
        Some((prefix, _)) if !prefix.is_empty() => format!("{prefix}\"{pattern}\"{}", &prefix[1..]),
        _ => format!("{pattern:?}"),
    };
    let mut seen = HashSet::new();
    let firsts = pattern_edits(&pattern).into_iter().filter(|(part, ..)| seen.insert(*part));
    let edited =
        firsts.map(|(_, at, new)| [&pattern[..at.start], new, &pattern[at.end..]].concat());
    Some(edited.map(|pattern| Edit::new(node.range(), written(pattern))).collect())
}
