//! A file's tokens, functions and tests.

use unnoticed_model::{MAX_NESTING, MAX_SOURCE_BYTES, Mutator, Outline, TestFunction};
use unnoticed_python::Python;

use crate::{assert_rows, list, tokens};

fn outline(source: &str) -> Outline {
    Python.outline(source.as_bytes()).unwrap()
}

fn test(source: &str) -> TestFunction {
    outline(source).tests.pop().unwrap()
}

#[test]
fn parentheses_count_only_where_they_regroup() {
    let is_layout = |source: &str| tokens(source) == tokens(&source.replace(['(', ')'], " "));
    let looser_first = ["or", "and", "<", "|", "^", "&", "<<", "+", "*", "**"];
    for pair in looser_first.windows(2) {
        let (loose, tight) = (pair[0], pair[1]);
        assert!(is_layout(&format!("a {loose} (b {tight} c)")), "{pair:?}");
        assert!(!is_layout(&format!("(a {loose} b) {tight} c")), "{pair:?}");
    }
    assert_rows(
        is_layout,
        &[
            ("(a - b) + c", true),
            ("(a - b) * c", false),
            ("(a >> b) + c", false),
            ("(yield a) + b", false),
            ("[a := (b if c else d)]", true),
            ("(a ** b) ** c", false),
            ("(a < b) < c", false),
            ("a and (not b)", true),
            ("(not a) < b", false),
            ("not (a < b)", true),
            ("not (a and b)", false),
            ("a * (-b)", true),
            ("-(a * b)", false),
            ("(-a) ** b", false),
            ("-(a ** b)", true),
            ("a ** (await b)", true),
            ("(await a).b", false),
            ("(a if b else c) or d", false),
            ("a if (b or c) else d", true),
            ("lambda: (a := b)", false),
            ("return (a := b), c", false),
            ("(a).b + ((c))", true),
            ("a[(b + c)]", true),
            ("[(a + b)]", true),
            ("(a + b)[c]", false),
            ("from a import (b, c)", true),
            ("from __future__ import (a)", true),
            ("with (a as b, c as d): pass", true),
            ("class A(): pass", true),
            ("for (a, b) in (c, d): x = (a, b)", true),
            ("[a for (a, b) in c]", true),
            ("a[(b, c)]", true),
            ("yield (a, b)", true),
            ("[(a for a in b)]", false),
            ("[(a, b)]", false),
            ("go()", false),
            ("return ()", false),
        ],
    );
}

#[test]
fn spelling_is_layout_and_meaning_is_not() {
    let is_same = |pair: &str| {
        let (one, other) = pair.split_once(" / ").unwrap();
        tokens(one) == tokens(other)
    };
    assert_rows(
        is_same,
        &[
            ("a; b / a\nb", true),
            ("# a / # b", true),
            ("(a + b)(c) / a + b(c)", false),
            ("x = [a,], {b,}, / x = [a], {b}", true),
            ("x = (a, b,) / x = a, b", true),
            ("a[b, c,] / a[b, c]", true),
            ("a[b,] / a[b]", false),
            ("x = a, / x = a", false),
            ("(a,) = x / (a) = x", false),
            ("'a', b / 'a', c", false),
            ("a, = x / a = x", false),
            ("x = [a, -b] / x = [a -b]", false),
            ("x = ((a + b)) * c / x = (a + b) * c", true),
            ("x = 0XA, 1E3 / x = 0xa, 1e3", true),
            ("x = 1 / x = 2", false),
            ("x = U'a', B'b' / x = 'a', b'b'", true),
            ("x = b'a' / x = 'a'", false),
            ("x = 'a' / x = 'b'", false),
            (r#"x = "\"" / x = '"'"#, true),
            (r#"x = r"\"'" / x = r'"\''"#, false),
            ("x = '''a\r\nb''' / x = '''a\nb'''", true),
            ("x = f'{a:>3}' / x = f'{a:>4}'", false),
            ("x = f'{a}' + b / x = f'{a}' f'{+ b}'", false),
            ("f'{a}' / f'{b}'", false),
        ],
    );
}

#[test]
fn each_line_of_a_string_is_a_token_on_that_line() {
    let source = "x = '''one\ntwo\nthree'''";
    let starts: Vec<_> = outline(source).tokens.iter().map(|it| it.start).collect();
    for word in ["one", "two", "three"] {
        assert!(starts.contains(&source.find(word).unwrap()), "{word}");
    }
}

#[test]
fn a_function_spans_its_decorators_and_its_fingerprint_follows_its_logic() {
    let source = "x = 1\n@wrap\ndef f():\n if a:\n  b()\n  c()\n # after\ny = 2";
    let function = |source: &str| outline(source).functions.remove(0);
    let found = function(source);
    assert_eq!(
        (found.line, &source[found.start..found.end]),
        (3, "@wrap\ndef f():\n if a:\n  b()\n  c()")
    );
    let is_kept = |old, new| function(&source.replace(old, new)).fingerprint == found.fingerprint;
    assert!(is_kept("1", "3") && is_kept("y", "z"));
    assert!(!is_kept("wrap", "other") && !is_kept("  c()", " c()"));
}

#[test]
fn a_test_is_what_a_runner_would_collect() {
    assert_rows(
        |source| outline(source).tests.len(),
        &[
            ("def test_a(): return", 1),
            ("def test_a(): return b", 0),
            ("def test_a():\n def test_b(): pass", 1),
            ("class A(TestCase):\n def test_a(self): pass", 1),
            ("class A:\n def test_a(self): pass", 0),
            ("def makeTest():\n def test_a(): pass", 0),
        ],
    );
    assert_eq!(list("@wrap(1 + 2)\ndef test_a(): go()"), []);
    assert_eq!(list("def test_a(): go()"), []);
    assert_eq!(list("class tests: a + b").len(), 1);
}

#[test]
fn a_test_asserts_unless_it_plainly_checks_nothing() {
    assert_rows(
        |source| test(source).asserts,
        &[
            ("def test_a(): raise A", true),
            ("def test_a(): mock.Assert_called()", true),
            ("def test_a(): self.go()", true),
            ("def test_a(): other.go()", false),
            ("def test_a(go: Fixture): go()", true),
            ("def test_a(other): go()", false),
            ("from .a import go\ndef test_a(): go()", true),
            ("from testing import a as go\ndef test_a(): go()", true),
            ("from helpers import go\ndef test_a(): go()", true),
            ("from helpers import go\ndef test_a(): helpers()", false),
            ("from app import go\ndef test_a(): go()", false),
            ("def go(): run()\ndef test_a(): self.go()", false),
            ("def go(): return go\ndef test_a(): go()", false),
            ("def same(): assert a\ndef go(): same()\ndef test_a(): go()", true),
        ],
    );
}

#[test]
fn a_test_is_skipped_by_a_mark_or_by_its_first_call() {
    assert_rows(
        |source| test(source).skipped,
        &[
            ("@mark.xfail\nclass TestA:\n def test_a(self): go()", true),
            ("@mark.skipif(a)\ndef test_a(): go()", false),
            ("def test_a(): 'Doc.'; pytest.skip()", true),
            ("@expectedFailure\ndef test_a(): go()", true),
            ("def test_a(): self.skipTest()", true),
            ("def test_a(): pytest.xfail()", true),
            ("def test_a(): go(); pytest.skip()", false),
            ("def test_a(): assert a", false),
        ],
    );
}

#[test]
fn a_test_has_a_part_for_each_decorator_case_and_statement() {
    assert_rows(
        |source| test(source).parts.len(),
        &[
            ("def test_a():\n 'Doc.'\n if a: b(); c()\n else: d()", 5),
            ("@parametrize('a', (1, 2))\ndef test_a(): go()", 4),
            ("@parametrize('a', cases(1, 2))\ndef test_a(): go()", 2),
            ("@patch('a', [1, 2])\ndef test_a(): go()", 2),
        ],
    );
    let source = "x = 1\n@wrap\ndef test_a(b): go(b.c)";
    let found = test(source);
    assert_eq!(found.mentions, ["b", "c", "go", "wrap"]);
    assert_eq!((found.line, found.range), (3, 6..source.len()));
}

#[test]
fn a_refusal_points_at_the_fault() {
    let refusal = |source: &str| Python.outline(source.as_bytes()).unwrap_err().to_string();
    assert_rows(
        refusal,
        &[
            ("a = 1\nif b:\n c = = 2\n", "3:6: invalid syntax"),
            ("a = 1\nb = (c, d", "2:1: invalid syntax"),
            ("a = 1\ndef f(: pass", "2:7: invalid syntax"),
            ("exec 'a'", "1:1: invalid syntax"),
            ("if a:\n", "1:6: expected an indented block"),
        ],
    );
    assert!(refusal(&"#".repeat(MAX_SOURCE_BYTES + 1)).starts_with("1:1:"));
}

#[test]
fn a_file_on_a_limit_is_read() {
    let is_read = |source: String| Python.outline(source.as_bytes()).is_ok();
    assert!(is_read("#".repeat(MAX_SOURCE_BYTES)));
    // The statement and the name take a level each.
    let nested = |levels: usize| format!("{}a", "-".repeat(levels - 2));
    assert!(is_read(nested(MAX_NESTING)) && !is_read(nested(MAX_NESTING + 1)));
}

#[test]
fn a_star_applies_to_the_whole_expression_after_it() {
    let edited = |source: &str| {
        let last = list(source).pop().unwrap();
        (last.site, String::from_utf8(last.apply(source.as_bytes())).unwrap())
    };
    assert_rows(
        edited,
        &[
            ("[*a.copy()]", (2, "[*a]".to_owned())),
            ("[*a[b].copy()]", (2, "[*a[b]]".to_owned())),
            ("[*a + b]", (2, "[*a - b]".to_owned())),
        ],
    );
}
