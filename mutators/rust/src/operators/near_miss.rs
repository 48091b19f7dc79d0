use syn::{Expr, ExprMethodCall};
use unnoticed_model::{Operator, Options, Rule};

use super::Edit;
use crate::syntax::{Node, shape};

pub const RULE: Rule = Rule {
    operator: &Operator::NEAR_MISS,
    summary: "Calls a similar API in place of the right one.",
    before: r#"fn ok(s: &str) -> bool { s.starts_with("a") }"#,
    after: r#"fn ok(s: &str) -> bool { s.ends_with("a") }"#,
};

/// Methods with the same signature, and how many arguments they take. Each swaps both ways.
const PAIRS: [(&str, &str, usize); 24] = [
    ("all", "any", 1),
    ("ceil", "floor", 0),
    ("first", "last", 0),
    ("first_mut", "last_mut", 0),
    ("is_ok", "is_err", 0),
    ("is_some", "is_none", 0),
    ("is_some_and", "is_none_or", 1),
    ("leading_zeros", "trailing_zeros", 0),
    ("min", "max", 0),
    ("min", "max", 1),
    ("min_by", "max_by", 1),
    ("min_by_key", "max_by_key", 1),
    ("pop_front", "pop_back", 0),
    ("push_front", "push_back", 1),
    ("saturating_add", "wrapping_add", 1),
    ("saturating_mul", "wrapping_mul", 1),
    ("saturating_sub", "wrapping_sub", 1),
    ("split_once", "rsplit_once", 1),
    ("starts_with", "ends_with", 1),
    ("strip_prefix", "strip_suffix", 1),
    ("to_be_bytes", "to_le_bytes", 0),
    ("to_lowercase", "to_uppercase", 0),
    ("trim_start", "trim_end", 0),
    ("trim_start_matches", "trim_end_matches", 1),
];
const ONE_WAY: [(&str, &str, usize); 7] = [
    ("is_ascii_alphabetic", "is_ascii_alphanumeric", 0),
    ("is_ascii_alphanumeric", "is_ascii_alphabetic", 0),
    ("is_ascii_digit", "is_ascii_alphanumeric", 0),
    ("is_ascii_hexdigit", "is_ascii_digit", 0),
    ("rfind", "find", 1),
    ("round", "floor", 0),
    ("trim", "trim_start", 0),
];
const FUNCTIONS: [(&str, &str); 4] = [
    ("min", "max"),
    ("max", "min"),
    ("from_be_bytes", "from_le_bytes"),
    ("from_le_bytes", "from_be_bytes"),
];

pub fn edits(node: Node, options: &Options) -> Option<Vec<Edit>> {
    let (name, known) = match node.expr()? {
        Expr::MethodCall(call) => (&call.method, similar_method(node, call)),
        Expr::Call(call) => {
            let Expr::Path(function) = &*call.func else { return None };
            let name = &function.path.segments.last()?.ident;
            // A function that is imported by name may have come alone.
            let similar = FUNCTIONS.iter().find(|it| {
                name == it.0 && function.path.segments.len() > 1 && !call.args.is_empty()
            });
            (name, similar.map(|it| it.1))
        }
        _ => return None,
    };
    let own = options.swaps.iter().find(|it| *name == it.0).map(|it| &*it.1);
    match own.or(known) {
        Some(similar) => {
            let edit = Edit::new(name.span().byte_range(), similar);
            // These two agree on every `Some`.
            let is_for_none = matches!(similar, "is_some_and" | "is_none_or");
            let absent = is_for_none.then(|| format!("{}.is_none()", node.child(0).excerpt()));
            Some(vec![absent.into_iter().fold(edit, |edit, it| edit.differing_when(it, None))])
        }
        None => Some(vec![unchecked(node)?]),
    }
}

fn similar_method(node: Node, call: &ExprMethodCall) -> Option<&'static str> {
    let both_ways = PAIRS.into_iter().flat_map(|(a, b, count)| [(a, b, count), (b, a, count)]);
    let (name, similar, _) =
        both_ways.chain(ONE_WAY).find(|it| call.method == it.0 && call.args.len() == it.2)?;
    let exists = match name {
        "last" => !shape::is_iterator(&call.receiver),
        "saturating_add" | "saturating_mul" | "saturating_sub" => {
            !node.mentions(&["Duration", "elapsed", "timeout"])
        }
        // Pointers wrap too, and never saturate.
        "wrapping_add" | "wrapping_sub" => !works_with_pointers(node),
        // A type's own method of such a name need have no twin.
        _ => node.child(0).text() != "self",
    };
    exists.then_some(similar)
}

fn works_with_pointers(call: Node) -> bool {
    const NEARBY: usize = 400;
    let start = call.function().map_or(0, Node::start).max(call.start().saturating_sub(NEARBY));
    call.tree.tokens.words(start..call.end()).any(|word| word.contains("ptr"))
}

/// `a.checked_add(b)` becomes `Some(a + b)`.
fn unchecked(node: Node) -> Option<Edit> {
    let Expr::MethodCall(call) = node.expr()? else { return None };
    let symbols =
        [("checked_add", '+'), ("checked_sub", '-'), ("checked_mul", '*'), ("checked_div", '/')];
    let (_, symbol) = symbols.iter().find(|it| call.method == it.0 && call.args.len() == 1)?;
    let (left, right) = (node.child(0).line(), node.child(1).line());
    let right = if matches!(call.args[0], Expr::Binary(_)) { format!("({right})") } else { right };
    let edit = Edit::new(node.range(), format!("Some({left} {symbol} {right})"));
    Some(edit.differing_when(format!("{}.is_none()", node.excerpt()), None))
}
