//! What a mutant says of itself: its id, its place, the way to it and the input that shows it.

use unnoticed_model::{Mutant, Mutator};
use unnoticed_python::Python;

use crate::{assert_rows, list};

fn last(source: &str, operator: &str) -> Mutant {
    list(source).into_iter().rfind(|it| it.operator == operator).unwrap()
}

#[track_caller]
fn assert_witnesses(operator: &str, rows: &[(&str, &str)]) {
    let witness = |source: &str| match last(source, operator).witness {
        Some(it) => it.condition + &it.subject.map_or(String::new(), |it| format!(" of {it}")),
        None => String::new(),
    };
    assert_rows(witness, rows);
}

#[test]
fn the_mutator_names_its_language() {
    assert_eq!((Python.language(), Python.extension()), ("python", "py"));
}

#[test]
fn a_witness_is_code_that_holds_where_the_edit_shows() {
    assert_witnesses(
        "boundary",
        &[("1 < a", "a == 1 of a"), ("a | b < (c + d)", "(a | b) == c + d of a | b")],
    );
    assert_witnesses(
        "condition",
        &[("if a: pass", "not a"), ("if a or b: pass", "not (a or b)"), ("while a: pass", "a")],
    );
    assert_witnesses("logic", &[("a and b", "bool(a) != bool(b)")]);
    assert_witnesses("arithmetic", &[("x = a + b", "a + b != a - b"), ("(a +\n b)", "")]);
    assert_witnesses(
        "argument",
        &[("a.strip(b)", "a.strip(b) != a.strip()"), ("a.strip(b())", "")],
    );
    assert_witnesses("chain", &[("x = abs(a)", "abs(a) != a")]);
    assert_witnesses("near-miss", &[("min(a)", "min(a) != max(a)")]);
    assert_witnesses("error-path", &[("try: pass\nexcept (A, B): pass", "isinstance(error, B)")]);
    assert_witnesses(
        "member",
        &[
            ("a in (b, c)", "a == c of a"),
            ("isinstance(a, (B, C))", "isinstance(a, C)"),
            ("a.startswith((b, c))", "a.startswith(c)"),
        ],
    );
}

#[test]
fn quoted_code_is_short_and_on_one_line() {
    let name = |length| "a".repeat(length);
    assert_witnesses(
        "condition",
        &[
            (
                "# above\nwhile (a  # one\n\n  and b  # two\n  and c): pass  # after",
                "a and b and c",
            ),
            (&format!("while {}: pass", name(400)), &name(400)),
            (&format!("while {}: pass", name(401)), &format!("{}…", name(60))),
            (&format!("while go(\n{}): pass", name(400)), "go(…"),
            (&format!("while go(\r\n{}): pass", name(400)), "go(…"),
        ],
    );
    let is_quoted =
        |length: usize| last(&format!("{}+b", name(length - 2)), "arithmetic").witness.is_some();
    assert!(is_quoted(120) && !is_quoted(121));
}

#[test]
fn each_branch_says_what_leads_into_it() {
    let entries = |source: &str| -> String {
        let blocks = last(source, "arithmetic").blocks;
        blocks.into_iter().map(|it| it.entry).collect::<Vec<_>>().join("; ")
    };
    assert_rows(
        entries,
        &[
            ("while a:\n if b: x + y", "`a` is true; `b` is true"),
            ("if a: pass\nelif b: x + y", "`b` is true"),
            ("if a: pass\nelif b: pass\nelse: x + y", "`b` is false"),
            ("for a in go(b): x + y", "`go(b)` is not empty"),
            ("for a in [*b]: x + y", "`[*b]` is not empty"),
            ("for a in [*b, c]: x + y", ""),
            ("for a in *b, c: x + y", ""),
            ("for a in (b, c):\n for d in {e}: x + y", ""),
            ("for a in b: pass\nelse: x + y", "the loop ends without `break`"),
            ("try: pass\nexcept A as a: x + y", "`A` is raised"),
            ("try: pass\nexcept: x + y", "an exception is raised"),
            ("try: pass\nexcept: pass\nelse: x + y", "the `try` block raises nothing"),
            ("match a:\n case [b]: x + y", "`a` matches `[b]`"),
            ("if a:\n def f():\n  with b: x + y", "`f` is called"),
        ],
    );
}

#[test]
fn columns_count_characters_in_whatever_order_edits_are_found() {
    let columns = |source: &str| list(source).iter().map(|it| it.column).collect::<Vec<_>>();
    assert_rows(columns, &[("é * é + é * é", [3, 7, 11]), ("é + é\né * é + é", [3, 3, 7])]);
}

#[test]
fn a_site_is_where_the_chain_case_or_statement_that_changes_begins() {
    let site = |source: &str| last(source, "bitwise").site;
    assert_rows(site, &[("x = a + b | c & d", 4), ("x = a | b << c", 8), ("x = a, b & c", 7)]);
    assert_eq!(last("x = -a ** b", "arithmetic").site, 4);
    assert_eq!(last("x = a or b and c", "logic").site, 4);
    assert_eq!(last("match a:\n case 1 | 2: pass", "match-arm").site, 10);
    assert_eq!(last("x = 1\ngo()", "statement").site, 6);
}

#[test]
fn an_id_stays_when_a_like_edit_appears_above_it() {
    let pairs = [
        ("", "def g(): x = a + b\n", "def f(): x = a + b"),
        ("", "y = a + b\n", "x = a + b"),
        ("x = [", "c + d, ", "a + b]"),
        ("if c: pass\n", "elif d + e: pass\n", "elif a + b: pass"),
    ];
    for (head, added, tail) in pairs {
        let id = |source: String| last(&source, "arithmetic").id;
        assert_eq!(id(format!("{head}{tail}")), id(format!("{head}{added}{tail}")), "{added}");
    }
}

#[test]
fn an_id_follows_the_header_of_its_statement_and_not_the_body() {
    let id = |source: &str| last(source, "arithmetic").id;
    assert_eq!(id("if a + b: go()"), id("if a + b: stop()"));
    assert_eq!(id("@wrap(a + b)\ndef f(): pass"), id("@wrap(a + b)\ndef f(): go()"));
    assert_eq!(id("x = a + b"), id("if c:\n x = a + b"));
    assert_ne!(id("x = a + b"), id("y = a + b"));
}

/// Projects commit their decisions under these ids, so another id would void a decision.
#[test]
fn an_id_is_the_same_in_every_release() {
    let ids: Vec<_> = list("if a > 0xA: b + c").into_iter().map(|it| it.id.to_string()).collect();
    assert_eq!(ids, ["16c1216c", "fccb3e78", "7604c760", "86655025"]);
}
