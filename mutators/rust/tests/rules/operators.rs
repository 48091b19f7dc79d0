//! The edits within an expression: where each is made, and which.

use super::*;

#[test]
fn arithmetic_leaves_text_and_moments_alone() {
    assert_divides(
        applies("arithmetic"),
        &[
            "-a",
            "a + 1",
            "a - &b",
            "now + a",
            "a * &b + c",
            "fn f(a: u8) { a + b }",
            "fn f(a: u8) { a - b }",
        ],
        &[
            "-1",
            "!a",
            "a + &b",
            "a + b.to_string()",
            "a + \"x\" + b + c",
            "now - a",
            "fn f(a: &str) { b + a }",
            "fn f(a: String) { a + b }",
            "fn f(a: Instant) { b - a }",
        ],
    );
    assert_each(
        originals("arithmetic"),
        &[("g(-a)", "<->"), ("(a - &b) + c", "<-><+>"), ("a - &b + c", "<-><+>")],
    );
    assert_each(
        replacements("bitwise"),
        &[("a + b as u8 >> c", "(a + b as u8) <<"), ("a >> c", "<<")],
    );
}

#[test]
fn a_field_is_emptied_only_where_its_type_stays_known() {
    assert_divides(
        applies("assignment"),
        &["S { a, b: Some(b) }", "a += b"],
        &[
            "S { b: Some(b) }",
            "S { a, b: Some(|| 1) }",
            "const C: S = S { a, b: Some(B) };",
            "a += \"x\"",
        ],
    );
}

#[test]
fn a_call_is_dropped_only_where_the_chain_still_fits() {
    assert_divides(
        applies("chain"),
        &[
            "a.trim().len()",
            "for x in a.rev() {}",
            "a.iter().map(g).take(n).sum()",
            "(0..n).take(m).sum()",
            "a.or(b)",
            "a.or_else(|| b)",
        ],
        &[
            "a.trim()",
            "g.h(a.trim())",
            "a.take(n).sum()",
            "a.map(g).take(n).sum()",
            "a.iter().g().take(n).sum()",
            "a.or(Err(e))",
            "a.abs(b)",
            "self.abs()",
            "a.g().h()",
        ],
    );
}

#[test]
fn a_condition_is_forced_unless_it_binds_or_would_loop_forever() {
    assert_each(
        replacements("condition"),
        &[("while a {}", "false"), ("if true {}", ""), ("if let A = b {}", ""), ("a && b", "")],
    );
    assert_each(
        originals("condition"),
        &[
            ("while a && b {}", "<a && b>"),
            ("if let A = b && c {}", "<c><c>"),
            ("if a && b && let C = d {}", "<a && b><a && b>"),
            ("match a { b if c => {} }", "<c><c>"),
        ],
    );
}

#[test]
fn an_ordering_is_inverted_only_where_no_forced_condition_covers_it() {
    assert_divides(
        applies("negation"),
        &["a < b", "a < b && c", "if a == b {}", "if g(a < b) {}", "if (a < b) & c {}"],
        &[
            "if a < b {}",
            "if a <= b {}",
            "if a >= b {}",
            "if (a < b) || c {}",
            "if let A = b && c < d {}",
            "-a",
        ],
    );
    assert_each(originals("negation"), &[("!a", "<!>")]);
}

#[test]
fn a_witness_names_the_input_that_tells_the_edit_apart() {
    assert_each(
        |case| marked(case).1.witness.map(|it| it.condition).unwrap_or_default(),
        &[
            ("g(); if ~a {}", "a"),
            ("if ~~a {}", "!a"),
            ("if ~~~!a {}", "a"),
            ("if ~~*a {}", "!*a"),
            ("if ~~a == b {}", "!(a == b)"),
            ("a ~< b", "a == b"),
            ("user.~is_some_and(g)", "user.is_none()"),
            ("user.~is_none_or(g)", "user.is_none()"),
            ("user.~is_some()", ""),
            ("a ~&& b", "(a) != (b)"),
            ("a == b ~|| c", "(a == b) != (c)"),
            ("a ~&& b && c", ""),
            ("a && b ~&& c", ""),
            ("(1~..n).contains(&a)", "a == n"),
            ("(1~..n).g(a)", ""),
            ("matches!(a, 1~..=5)", ""),
            ("~a.checked_add(b)", "a.checked_add(b).is_none()"),
            ("match a { ~B => g(), _ => h() }", "matches!(a, B)"),
        ],
    );
}

#[test]
fn a_literal_changes_by_one_where_it_stands_alone() {
    assert_each(
        replacements("constant"),
        &[
            ("g(0, 1, 2, 0x10, 5u8, true, 1.5f32, 1e6, 'c');", "1; 2; 1; 0xf; 4u8; false; 2.5f32"),
            ("let a = 5; b.g(7); let c = ([3; 9], S { d: 4 });", "4; 6; 2; 3"),
            ("a + 5; Some(5)", ""),
            ("const A: T = (5, g(5));", ""),
            ("enum E { A = 5 }", ""),
        ],
    );
}

#[test]
fn only_a_plain_integer_in_safe_running_code_is_shifted() {
    assert_divides(
        applies("constant"),
        &[
            "let a = g(b.len());",
            "let a = g(b.len(), if c { d } else { e });",
            "let n: u8 = g(); let a = b.h(n);",
            "let n: u8 = g(); let a = h(|n| n, n);",
            "fn f(m: T, n: i8) { let a = g(n); unsafe {} }",
            "fn f(n: u8) { if g() == h { let a = i(n); } }",
        ],
        &[
            "let a = g(b.c());",
            "let a = b.len().g();",
            "let a = (b, c.len());",
            "let a = || g(b.len());",
            "const fn f(n: u8) { let a = g(n); }",
            "unsafe fn f(n: u8) { let a = g(n); }",
            "fn f(n: u8) { let n = h(); let a = g(n); }",
            "fn f(n: f32) { let a = g(n); }",
            "if g(b.len()) {}",
        ],
    );
}

#[test]
fn of_many_members_only_the_ends_are_dropped() {
    assert_each(
        originals("member"),
        &[
            ("[a, b].contains(c)", "<a, ><, b>"),
            ("if let 1 | 2 | 3 | 4 | 5 | 6 = a {}", "<1 | ><2 | ><3 | ><4 | ><5 | >< | 6>"),
            ("if let 1 | 2 | 3 | 4 | 5 | 6 | 7 = a {}", "<1 | >< | 7>"),
            (
                "[a].contains(c); [a, #[cfg(x)] b].contains(c); [a, b].g(c); g([a, b]); let (A | B) = c;",
                "",
            ),
        ],
    );
}

#[test]
fn a_near_miss_is_one_that_surely_exists() {
    assert_each(
        replacements("near-miss"),
        &[
            ("a.last(); a.round(); cmp::min(a, b)", "first; floor; max"),
            ("min(a, b); T::min(); a.first(b); self.first(); a.checked_add(); a.g(b)", ""),
            ("a.saturating_add(b); a.wrapping_sub(b)", "wrapping_add; saturating_sub"),
            ("timeout.saturating_add(b); timeout.saturating_sub(b); timeout.saturating_mul(b)", ""),
            ("fn e(ptr: P) {} fn f() { a.wrapping_add(b) }", "saturating_add"),
            ("let a = b.as_ptr(); a.wrapping_add(b); a.wrapping_sub(b)", ""),
            ("a.checked_sub(b)", "Some(a - b)"),
        ],
    );
}

#[test]
fn a_range_moves_only_where_its_type_does_not_matter() {
    assert_each(
        replacements("range"),
        &[
            ("a[b..]; a[..b]; a.get(b..=c); for a in b..c {}", " + 1..; ..=; ..; ..="),
            ("a[..]; for a in b.. {} a.g(b..c)", ""),
            ("matches!(a, 1..5); match a { 1..=5 => g(), 6..=9 => h() }", ""),
        ],
    );
}

#[test]
fn a_pattern_gets_one_edit_for_each_kind_of_part() {
    assert_each(
        replacements("regex"),
        &[
            (r#"Regex::new("^a+b+$")"#, r#""a+b+$"; "^a{1}b+$"; "^a+b+""#),
            (r##"regex!(r#"\+[^a$]\d"#)"##, r##"r#"\+.\d"#"##),
            (r#"Regex::new("a\\d\\.")"#, r#""a\\w\\.""#),
            (r#"lazy_regex!(r"]\s"); regex!(r"\w")"#, r#"r"]\x20"; r"\S""#),
            (r#"Regex::g("^a"); G::new("^a"); g!("^a"); let a = "^a";"#, ""),
        ],
    );
}

#[test]
fn a_macro_that_is_no_plain_code_gets_one_stand_in_a_line() {
    let found = |case: &str| {
        let all = mutants(&format!("macro_rules! m {{ () => {{ {case} }} }}"));
        all.iter().map(|it| format!("{}{}", it.replacement, it.start - it.site)).collect::<String>()
    };
    assert_each(
        found,
        &[("a + b * c\n d && e", "-0||0"), ("Vec<u8>", ""), ("#[test] fn t() { a + b }", "")],
    );
}

#[test]
fn the_operator_of_a_mutant_is_among_those_listed() {
    let operator = marked("a ~+ b").1.operator;
    assert!(Rust.rules().iter().any(|it| it.operator.id == operator));
    assert_eq!((Rust.language(), Rust.extension()), ("rust", "rs"));
}

#[test]
fn an_empty_value_is_not_replaced_by_itself_in_another_spelling() {
    assert_each(
        replacements("body"),
        &[
            ("fn f() -> Vec<u8> { vec![] }", ""),
            ("fn f() -> Vec<u8> { vec![1] }", "Vec::new()"),
            (r#"fn f() -> String { "".to_string() }"#, ""),
            (r#"fn f() -> String { " ".to_string() }"#, "String::new()"),
        ],
    );
    let arms = "fn f() -> Vec<u8> { match a { 0 => vec![], _ => vec![1] } }";
    assert_eq!(originals("return-value")(arms), "<vec![1]>");
}

#[test]
fn no_plain_value_stands_in_for_an_opaque_type() {
    let (plain, opaque) =
        ("fn f(a: impl T) -> Option<u8> { g() }", "fn f() -> Option<impl T> { g() }");
    assert_divides(applies("body"), &[plain], &[opaque]);
}
