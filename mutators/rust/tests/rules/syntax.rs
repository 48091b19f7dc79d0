//! How source is read, and how its parts are named.

use unnoticed_model::{MAX_NESTING, MAX_SOURCE_BYTES};

use super::*;

fn parses(source: &str) -> bool {
    Rust.outline(source.as_bytes()).is_ok()
}

#[test]
fn every_kind_of_expression_is_quoted_whole_but_for_its_attributes() {
    let quoted = |operand: &str| marked(&format!("~a.checked_add({operand})")).1.replacement;
    for operand in [
        "[a]",
        "async { a }",
        "a.await",
        "'a: { b }",
        "break 'a",
        "a as u8",
        "move || a",
        "const { a }",
        "continue 'a",
        "a.b",
        "'a: for b in c {}",
        "if a {}",
        "a[b]",
        "'a: loop {}",
        "match a {}",
        "(a)",
        "<A>::B",
        "a..",
        "&raw const a",
        "&a",
        "[a; 2]",
        "return",
        "S { a }",
        "a?",
        "(a, b)",
        "*a",
        "unsafe { a }",
        "'a: while b {}",
        "a = b",
        "g!()",
        "a.g()",
        "let A = b",
        "1",
    ] {
        assert_eq!(quoted(operand), format!("Some(a + {operand})"));
        assert_eq!(quoted(&format!("#[allow(b)] {operand}")), quoted(operand));
    }
    assert_each(
        quoted,
        &[
            ("_", "Some(a + _)"),
            ("..b", "Some(a + ..b)"),
            ("#[allow(b)] c * d", "Some(a + (c * d))"),
        ],
    );
}

#[test]
fn quoted_code_is_put_on_one_line() {
    let quoted = |code: &str| marked(&format!("if ~{code} {{}}")).1.witness.unwrap().condition;
    assert_each(
        quoted,
        &[
            ("a\n  .b(\n c, // d\n e\n)", "a.b(c, e)"),
            ("g( a )", "g( a )"),
            ("a[\n b\n]", "a[b]"),
            ("g(\"a\r\nb\", b\"a\nb\", c\"a\nb\", r\"a\")", r#"g("a\nb", b"a\nb", c"a\nb", r"a")"#),
        ],
    );
    let forty = "a.".repeat(19) + "b?";
    assert_each(quoted, &[(&forty, &*forty), (&format!("{forty}?"), &format!("{forty} …"))]);
}

#[test]
fn each_branch_says_what_it_takes_to_enter_it() {
    assert_each(
        |case| marked(case).1.blocks.pop().unwrap().entry,
        &[
            ("if c {} else { a ~+ b }", "`c` is false"),
            ("while let C = d { a ~+ b }", "`d` matches `C`"),
            ("if let C = d {} else { a ~+ b }", "`d` does not match `C`"),
            ("let C = d else { a ~+ b };", "`d` does not match `C`"),
            ("for c in d { a ~+ b }", "`d` has an item"),
            ("match d { C => a ~+ b }", "`d` matches `C`"),
            ("|| a ~+ b", "the closure is called"),
            ("let c = a ~+ b;", "`f` is called"),
            ("let m!(a ~+ b);", "`f` is called"),
            ("let C = a ~+ b else {};", "`f` is called"),
            ("while a ~+ b {}", "`f` is called"),
            ("mod m { trait T { fn f() { a ~+ b } } }", "`m::T::f` is called"),
            ("impl T for &[u8] { fn f() { a ~+ b } }", "`[u8]::f` is called"),
            ("const C: () = { fn f() { a ~+ b } };", "`C::f` is called"),
        ],
    );
    assert_eq!(marked("if c { fn g() { a ~+ b } }").1.blocks.len(), 1);
}

#[test]
fn code_is_mutated_unless_it_is_only_for_tests_or_part_of_a_type() {
    assert_divides(
        |code| {
            mutants(&code.replace('X', "{ A + B }"))
                .iter()
                .any(|it| it.original == "+" && it.skip.is_none())
        },
        &[
            "#[cfg(any())] fn f() X",
            "#[cfg(true)] fn f() X",
            "#[other(test)] fn f() X",
            "#[cfg(not(test))] fn f() X",
            "#[cfg_attr(test, inline)] fn f() X",
            "#[test] fn t() {}fn f() X",
            "enum E { V = X }",
            "impl S { const C: u8 = X; }",
            "trait T { const C: u8 = X; }",
            "impl S { m!(X); }",
            "trait T { m!(X); }",
            "#![allow(a)] fn f() X",
            "#! [allow(a)] fn f() X",
            "fn f() { matches!(g!(X), A,) }",
            "cfg_if! { if #[cfg(a)] { g!(X); } }",
            "macro_rules! m { ($a:expr, $b:expr) => { $a + $b } } fn f() { m!(X, c) }",
        ],
        &[
            "#[cfg(any(test, doctest))] fn f() X",
            "#[wasm_bindgen_test] fn f() X",
            "#[test_matrix([1])] fn f() X",
            "#![cfg(test)] fn f() X",
            "#[cfg_attr(a, test)] fn f() X",
            "#[cfg_attr(a, inline, test)] fn f() X",
            "fn f() { g!(a X) }",
            "fn f() { g!(1 X) }",
            "fn f() { matches!(a b if X) }",
            "#[cfg(test)] mod m { #[test] fn t() {} fn f() X }",
            "fn f() { #[cfg(test)] a.b(X).c(); }",
            "fn f() { stringify!(X) }",
            "fn f(a: [u8; X]) { g::<X>() as [u8; X] }",
            "enum E<const N: u8 = X> { V([u8; X]) = 1 }",
            "macro_rules! m { () => {}; (a * $b:expr) => {} } fn f() { m!(a * X) }",
        ],
    );
}

#[test]
fn the_2015_edition_is_read_too() {
    assert_eq!(marked("fn f(try: u8) ~{ g(try) }").1.original, "{ g(try) }");
    assert_divides(
        parses,
        &[
            "type A = Fn(u8);",
            "type A = Box<Fn(u8) -> u8>;",
            "fn f(dyn: u8) { g(dyn) }",
            "trait T { fn f(mut self, u8) {} }",
            "type A = &'a FnMut(u8);",
            "type A = &mut FnOnce(u8);",
            "fn f(await: u8, a: &dyn T, b: Box<dyn 'a + T>, c: &dyn Fn()) {}",
            "trait T { fn f<F: Fn()>(); fn g(&self, a::B, c: C<D, E>, F<G, H>, fn(u8) -> u8, u8) -> (u8, u8); }",
            "extern { fn f(try: u8, ...); }",
            "fn f(try: u8) { g(a) }",
        ],
        &["fn f(try: u8) { a + }"],
    );
}

#[test]
fn the_limits_are_exact() {
    for (open, close) in [("(", ")"), ("[", "]")] {
        let nested = |depth: usize| format!("m!{}{};", open.repeat(depth), close.repeat(depth));
        assert!(parses(&nested(MAX_NESTING)) && !parses(&nested(MAX_NESTING + 1)), "{open}");
    }
    // The macro's `!` and its bracket are links too.
    let chain = |links: usize| format!("m!{{{}}}", "+".repeat(links - 2));
    assert!(parses(&chain(10 * MAX_NESTING)) && !parses(&chain(10 * MAX_NESTING + 1)));
    let large = Rust.outline(&vec![0xff; MAX_SOURCE_BYTES + 1]).unwrap_err();
    assert!(large.message.contains(&format!(" {} MiB", MAX_SOURCE_BYTES / 1024 / 1024)));
    assert!(Rust.outline(&vec![0xff; MAX_SOURCE_BYTES]).unwrap_err().message.contains("UTF-8"));
}

#[test]
fn a_long_list_is_no_long_chain() {
    assert_divides(
        |part| parses(&format!("macro_rules! m {{ => {} }}", part.repeat(10 * MAX_NESTING + 1))),
        &[
            "-a;",
            "-a,",
            "A => -",
            "{} a ",
            "if {} ",
            "A<B>,",
            "1 < a,",
            "a < 1,",
            "|a| b,",
            "a || b,",
            "a? | b,",
            "#[a]",
            "a: ",
            "while {} ",
            "a > b,",
            "|| a,",
        ],
        &["-a", "{} else ", "A<fn() -> B,", "a > ", "|| |a, b| ", "A1<B,"],
    );
    assert!(parses(&format!("type A = B<{}>;", "C,".repeat(10 * MAX_NESTING + 1))));
}

#[test]
fn only_a_comma_that_a_formatter_may_change_is_left_out() {
    let commas = |code: &str| {
        let tokens = Rust.outline(format!("m!{{ {code} }}").as_bytes()).unwrap().tokens;
        tokens.iter().filter(|it| it.text == ",").count()
    };
    assert_each(
        commas,
        &[
            ("g!(a,) g::<T,>(a,) g()(a,) _(a,) [a,] S { a, }", 0),
            ("A => {}, B => {}", 0),
            ("a[b](c,) a?(b,)", 0),
            ("= (S { a },)", 1),
            ("= (a, b,)", 1),
            ("= (g(a),) = ([a],)", 2),
            ("[a, b]", 1),
        ],
    );
    let bounds = Rust.outline(b"fn f() where A: B, {} struct S() where A: B,;").unwrap();
    assert!(bounds.tokens.iter().all(|it| it.text != ","));
}

#[test]
fn an_id_rests_on_the_expression_around_the_edit() {
    let id = |case: &str| marked(case).1.id;
    assert_divides(
        |case| id(case) == id("g(a ~+ b, c);"),
        &[
            "h(); g(a ~+ b, c); i()",
            "if d { g(a ~+ b, c) }",
            "g(a ~+ b, c,);",
            "h(|| g(a ~+ b, c))",
            "match d { E => g(a ~+ b, c) }",
        ],
        &[
            "h(a ~+ b, c);",
            "g(a ~+ b, d);",
            "let d = g(a ~+ b, c);",
            "fn f2() { g(a ~+ b, c); }",
            "h!(g(a ~+ b, c))",
            "S { d: g(a ~+ b, c) }",
        ],
    );
    let far = |end| format!("g({end}, {0} a ~+ b, {0} {end})", "c, ".repeat(12));
    assert_eq!(id(&far("d")), id(&far("e")));
    assert_ne!(id("matches!(a, B(1~..=5))"), id("matches!(a, C(1~..=5))"));
    assert_eq!(id("if a ~+ b { g() }"), id("if a ~+ b { h() }"));
    assert_eq!(id("g({ c }, a ~+ b)"), id("h({ d }, a ~+ b)"));
}

#[test]
fn a_shebang_may_be_all_of_a_file() {
    assert!(Rust.outline(b"#!/bin/run").unwrap().tokens.is_empty());
}
