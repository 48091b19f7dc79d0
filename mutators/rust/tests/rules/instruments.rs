//! What is placed beside the switches: probes, digests, marks, beacons and copies of constants.

use super::*;

fn is_probed(case: &str) -> bool {
    let (text, placed) = place(case);
    let is_probed = placed.switches[0].probed;
    assert_eq!(is_probed, text.contains("::edge(7") || text.contains("::truth(7"), "{text}");
    is_probed
}

#[test]
fn a_condition_is_probed_only_if_evaluating_it_has_no_effect() {
    assert_divides(
        |test| is_probed(&format!("if ~{test} {{}}")),
        &[
            "a",
            "(a.b)",
            "a as bool",
            "a == &b",
            "a == -1",
            "a != b",
            "a && !b",
            "a & b | c",
            "*a",
            "a.is_empty()",
            "a.is_ascii_digit()",
        ],
        &[
            "g()",
            "(g().b)",
            "g() as bool",
            "a == &g()",
            "a == -b",
            "a && !g()",
            "g() || a",
            "a + b == c",
            "a[b]",
            "a.g()",
            "g().is_empty()",
        ],
    );
    assert_divides(
        is_probed,
        &["g(a ~&& b);", "a ~|| b", "match a { ~A | B => g(), _ => h() }"],
        &[
            "g(a ~&& h());",
            "unsafe { g(a ~&& b); }",
            "unsafe fn f() { g(a ~&& b); }",
            "g(a ~+ b);",
            "assert!(if ~a { b } else { c });",
            "g(&(a ~&& b) == c);",
            "let d = &(a ~&& b) & c;",
            "match a { ~A => g(), _ => h() }",
        ],
    );
    assert!(place("if ~~a {}").0.contains("truth(7, true, a)"));
    assert!(place("if ~a {}").0.contains("truth(7, false, a)"));
    assert!(place("a ~|| b").0.contains("truth(7, __unnoticed::recording() && (a && b), a || b)"));
}

#[test]
fn a_boundary_is_probed_only_if_its_operands_can_be_borrowed() {
    assert_divides(
        is_probed,
        &[
            "a ~< a.len()",
            "a ~< g(b)",
            "A ~< g(b)",
            "a[b] ~< g(b)",
            "g(a) ~< g(a)",
            "a ~< a.b + g(1)",
            "a.b ~< c.d",
            "#[repr(packed)] struct S; fn f() { a ~< b }",
        ],
        &[
            "a ~< a.g()",
            "a ~< { a }",
            "a ~< unsafe { a }",
            "a.b ~< g(a)",
            "*a ~< g!(a)",
            "a ~< b.await",
            "assert!(a ~< b);",
            "#[repr(packed)] struct S; fn f() { a.b ~< c }",
            "#[repr(packed)] struct S; fn f() { a ~< (b.c) }",
        ],
    );
    assert!(place("a~<1").0.contains("match (&(a), &(1))"));
    assert!(place("a ~< 1").0.contains("edge(7, __unnoticed_left, __unnoticed_right)"));
    assert!(place("1 ~< a").0.contains("edge(7, __unnoticed_right, __unnoticed_left)"));
}

#[test]
fn results_are_digested_only_if_their_type_surely_hashes() {
    let hasher = |ty: &str| {
        let text = place(&format!("fn f() -> {ty} {{ g(a ~+ b) }}")).0;
        text.split("::returned").nth(1).map(|it| it[..it.find('(').unwrap()].to_owned())
    };
    assert_each(
        |ty| hasher(ty).unwrap(),
        &[("f32", "_float"), ("f64", "_float"), ("Result<u8, E>", "_result"), ("u8", "")],
    );
    let tuple = |length| format!("({})", "u8,".repeat(length));
    assert_divides(
        |ty| hasher(ty).is_some(),
        &["(bool, char, &str)", "Option<Vec<String>>", &tuple(12)],
        &[
            "T",
            "&f32",
            "&Result<u8>",
            "Result<T>",
            "Result",
            "(u8, T)",
            "&mut str",
            "&T",
            "a::String",
            "<T>::String",
            "Vec<T>",
            "Box<u8>",
            "[T; 2]",
            &tuple(13),
        ],
    );
}

#[test]
fn results_are_digested_only_if_all_of_them_can_be_seen() {
    let digests =
        |body: &str| place(&format!("fn f() -> u8 {{ {body} }}")).0.matches("::returned(").count();
    assert_each(
        digests,
        &[
            ("if c { return 1; } g(a ~+ b)", 2),
            ("g(a ~+ b); return 1;", 1),
            ("assert!(c); println!(); g(|| { return h()? }); g(a ~+ b)", 1),
            ("h()?; g(a ~+ b)", 0),
            ("h!(); g(a ~+ b)", 0),
            ("println!(=>); g(a ~+ b)", 0),
            ("#[cfg(c)] h(); g(a ~+ b)", 0),
            // Once for the original, and once for the copy.
            ("let c = d; h().i() ~+ b", 2),
            ("let (c,) = d[e~..]; g()", 2),
            ("g(~5, return 1); loop {}", 3),
            ("if c { return ~a; } g()", 3),
            // The edit takes the result out of the copy.
            ("if ~c || return 1 {} g()", 2),
        ],
    );
    assert_eq!(place("fn f() -> u8 ~{ g() }").0.matches("::returned(").count(), 2);
    let around_both = place("fn f() -> u8 { g(1 ~+ 2) }").0;
    assert!(around_both.contains("::returned(0, match "), "{around_both}");
}

#[test]
fn the_branches_to_a_mutant_and_the_loops_beside_it_are_marked() {
    let marks = |case: &str| {
        let (text, placed) = place(case);
        (placed.blocks.len(), text.matches("::hit(").count())
    };
    assert_each(
        marks,
        &[
            ("if c { g(a ~+ b); } else { h(); }", (2, 2)),
            ("while c { h(); } g(a ~+ b);", (1, 2)),
            ("fn e() { loop { h(); } } fn f() { g(a ~+ b); }", (1, 1)),
            ("const fn f() { g(a ~+ b); }", (1, 1)),
            ("fn f() -> impl T { (0~..n).map(g) }", (1, 1)),
            ("h(|| (0~..n).map(g));", (2, 2)),
            ("const C: F = || { while c { h(); } g(a ~+ b); };", (1, 2)),
            // The copy keeps the mark of a loop, unless the edit takes the loop out.
            ("g(~5, loop { h() });", (1, 3)),
            ("~g(loop { h() });", (1, 2)),
        ],
    );
    assert!(!place("const fn f() { g(a ~+ b); }").0.contains("const"));
    assert!(
        place("#![allow(c)] g(a ~+ b);").0.starts_with("fn f() { #![allow(c)] __unnoticed::hit(")
    );
}

#[test]
fn a_beacon_stands_under_the_same_conditions_as_its_mutant() {
    assert!(place("#[cfg(x)] let (a,) = b[c~..];").0.contains("#[cfg(x)] let _ = option_env!"));
    assert!(!place("#[cfg(x)] const A: u8 = ~5; fn f() {}").0.contains("#[cfg(x)] let"));
    assert!(place("assert!(const { a ~+ b });").0.contains("assert!(const { a + b });"));
}

#[test]
fn a_constant_is_copied_only_where_the_compiler_would_judge_the_copy() {
    assert_divides(
        |case| !place(case).1.evaluations.is_empty(),
        &[
            "const A: u8 = B ~+ g();",
            "const A: i8 = ~-B;",
            "mod m { const A: u8 = B ~+ C; } fn f() {}",
            "fn f() { const A: u8 = B ~+ C; }",
            "const A: bool = cfg!(a) ~&& B;",
            "const A: T = from_secs(B ~+ C);",
        ],
        &[
            "impl S { const A: u8 = B ~+ C; } fn f() {}",
            "static A: u8 = B ~+ C; fn f() {}",
            "const A: u8 = ~5;",
            "const A: u8 = B ~+ line!();",
            "const A: u8 = loop { break B ~+ C };",
            "const A: u8 = { struct S; B ~+ C };",
            "g!({ const A: u8 = B ~+ C; });",
            "const fn f() { g!(=> a ~+ b) }",
        ],
    );
}

#[test]
fn a_copy_of_a_constant_is_compared_if_its_type_allows() {
    for (ty, index) in
        [("u8", Some("[__UNNOTICED_COPY as usize]")), ("u128", Some("[7]")), ("f32", None)]
    {
        let (text, placed) = place(&format!("const Z: T = Y; const A: {ty} = B ~+\n C;"));
        let evaluation = &placed.evaluations[0];
        let whole = &text[evaluation.whole.clone()];
        assert_eq!(
            text[evaluation.copy.clone()].trim(),
            format!("const __UNNOTICED_COPY: {ty} = B - C;")
        );
        assert_eq!((evaluation.mutant, evaluation.compared), (7, index.is_some()));
        assert_eq!(whole.contains(&format!("__UNNOTICED_VALUE: {ty} = B + C;")), index.is_some());
        assert!(
            whole.contains(index.unwrap_or_default())
                && syn::parse_str::<syn::Block>(whole).is_ok()
        );
    }
}

#[test]
fn the_value_of_a_copy_is_not_named_if_a_cfg_may_change_it() {
    assert_divides(
        |other| place(&format!("const A: u8 = B ~+ C; {other}")).0.contains("[(); 0][7]"),
        &[
            "const B: u8 = cfg!(x) as u8;",
            "#[allow(a)] #[cfg(x)] const B: u8 = 1;",
            "#[cfg(x)] mod m { const B: u8 = 1; }",
        ],
        &[
            "const B: u8 = 1;",
            "#[allow(a)] const B: u8 = 1;",
            "#[cfg(x)] fn g() {}",
            "#[cfg(x)] enum E { V }",
        ],
    );
}

#[test]
fn a_constant_becomes_a_variable_of_each_function_that_reads_it() {
    let text = place("const N: u8 = ~5; fn f() { g(N, N) } fn g() { N } fn h() {}").0;
    assert!(text.starts_with("fn __unnoticed_N() -> u8 {"), "{text}");
    assert!(text.contains("})} fn f()"), "the switch is the function's result: {text}");
    assert_eq!(text.matches("let N = __unnoticed_N();").count(), 2);
    assert_divides(
        |case| !place(case).1.switches.is_empty(),
        &[
            "use a; const N: u8 = ~5; fn f() { g(\"a\", NN); vec![a; N] }",
            "const N: u8 = ~5; fn f() { let a: [u8; 2]; g([N]) }",
            "const N: u8 = ~5; mod m {} fn f() { N }",
            "fn f() { N } const N: u8 = ~5;",
            "const N: u8 = ~5; fn f() { g(&{ fn h() { N } }) }",
        ],
        &[
            "const N: u8 = ~5;",
            "const N: f32 = ~5.0; fn f() { N }",
            "static N: u8 = ~5; fn f() { N }",
            "const N: u8 =\n~5; fn f() { N }",
            "const N: u8 = ~5; include!(\"a\"); fn f() { N }",
            "const N: u8 = ~5; fn f() { m::N }",
            "const LIMIT: u8 = ~5; fn f() { LIMIT.g::<LIMIT>() }",
            "const N: u8 = ~5; fn f() { [N; 2] }",
            "const N: u8 = ~5; fn f() { assert!(N) }",
            "const N: u8 = ~5; fn f() { g::<[u8; N]>() }",
            "const N: u8 = ~5; fn f() { g(\"{N}\", N) }",
        ],
    );
}

#[test]
fn a_file_that_does_not_parse_is_left_as_it_is() {
    let placed = Rust.place(b"fn (", &[], &[], 5);
    assert_eq!((&*placed.source, placed.next_mark), (&b"fn ("[..], 5));
}

#[test]
fn mutants_of_every_kind_share_a_file() {
    let source = "const N: u8 = 5; fn f() { match N { 1..=5 => g(), _ => h() } if a {} }";
    let all = mutants(source);
    let placed = Rust.place(source.as_bytes(), &(0..).zip(&all).collect::<Vec<_>>(), &[], 3);
    assert!(placed.switches.iter().map(|it| it.mutant as usize).eq(0..all.len()));
    assert!(placed.switches.iter().all(|it| (3..placed.next_mark).contains(&it.mark)));
    let text = String::from_utf8(placed.source).unwrap();
    assert!(text.contains(", 1 => (false), _ => (true) }"), "{text}");
    assert!(text.contains("ref __unnoticed_matched @ (1..=5)"), "{text}");
}

#[test]
fn a_const_fn_without_a_switch_does_not_keep_later_branches_from_their_marks() {
    let source = "const fn e() { g(a + b) } fn f() { g(a + b) }";
    let all = mutants(source);
    let placed = Rust.place(source.as_bytes(), &[], &(0..).zip(&all).collect::<Vec<_>>(), 0);
    assert_eq!(placed.blocks, [(source.rfind('{').unwrap(), 0)]);
}

#[test]
fn switches_come_in_the_order_of_their_numbers() {
    let source = file("g(a + b); g(a + b);");
    let all = mutants(&source);
    let backwards: Vec<_> = (0..).zip(all.iter().rev()).collect();
    let placed = Rust.place(source.as_bytes(), &backwards, &[], 0);
    assert!(placed.switches.iter().map(|it| it.mutant as usize).eq(0..all.len()));
}
