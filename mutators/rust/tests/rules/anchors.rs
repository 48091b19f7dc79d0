//! Which code a switch wraps. Its copy shows that: an operand or a branch in parentheses,
//! statements in braces, or an early `return`.

use super::*;

fn copy(case: &str) -> String {
    let (text, placed) = place(case);
    placed.switches.first().map(|it| text[it.copy.clone()].into()).unwrap_or_default()
}

#[test]
fn a_switch_wraps_the_smallest_code_that_can_stand_in_a_match() {
    assert_each(
        copy,
        &[
            ("g(a ~+ b);", "(a - b)"),
            ("g(~-a);", "(a)"),
            ("g(1 ~+ 2);", "{ g(1 - 2); }"),
            ("g(&(a ~+ b));", "{ g(&(a - b)); }"),
            ("g(a ~+= b);", "{ g(a -= b); }"),
            ("g(a.~min(b));", "(a.max(b))"),
            ("g(a~.abs());", "{ g(a); }"),
            ("let a = ~5;", "(4)"),
            ("let a = b[c~..];", "(b[c + 1..])"),
            ("if ~a {}", "(false)"),
            ("g(h().i() ~< b && c);", "(h().i() <= b)"),
            ("g(|| h().i() ~+ a);", "(h().i() - a)"),
            ("g(a.~all(|b| c));", "{ g(a.any(|b| c)); }"),
            ("g(a ~&& b && c);", "(a || b && c)"),
            ("g(a ~& b | c);", "(a | b | c)"),
            ("g(a ~<< b & c);", "(a >> b & c)"),
            ("g(a ~& b ^ c);", "(a | b ^ c)"),
            ("g(h(a, ~5));", "(h(a, 4))"),
            ("let a: T = b[c~..];", "(b[c + 1..])"),
            ("g(a ~& b == c);", "(a | b)"),
            ("g(a ~& b && c);", "(a | b)"),
            ("g(a ~+ b | c);", "(a - b)"),
            ("assert!(a ~< b);", "{ assert!(a <= b); }"),
            ("assert_eq!(a ~< b, c);", "(a <= b)"),
            ("if let A = g(~5) && c {} h();", "{ if let A = g(4) && c {} }"),
        ],
    );
}

#[test]
fn a_switch_keeps_the_order_in_which_values_are_dropped() {
    assert_each(
        copy,
        &[
            ("let a = g(); a ~+ b", "{ a - b }"),
            ("let a = g(); a.~all(|b| c)", "{ a.any(|b| c) }"),
            ("g(); h().i() ~+ b", "{ h().i() - b }"),
            ("let a = g(); h().i() ~+ b", "return { h().i() - b }"),
            ("g!(); h().i() ~+ b", "return { h().i() - b }"),
            ("g!{a ~+ b}", "{ g!{a - b} }"),
            ("if c { let a = g(); g!{a ~+ b} } h();", "{ let a = g(); g!{a - b} }"),
            (
                "let a = g(); #[allow(b)] g(&(c ~+ d))",
                "return { let a = g(); #[allow(b)] g(&(c - d)) }",
            ),
            ("if c { let a = g(); h().i() ~+ b } j();", "{ let a = g(); h().i() - b }"),
            ("match c { _ => { h().i() ~+ b } };", "{ h().i() - b }"),
            ("let a = { h().i() ~+ b };", "({ h().i() - b })"),
            ("let a = unsafe { h().i() ~+ b };", "(unsafe { h().i() - b })"),
            ("let S { a } = b[c~..];", "return { let S { a } = b[c + 1..]; }"),
            ("let S { a } = g(~5);", "(g(4))"),
        ],
    );
}

#[test]
fn an_operand_is_wrapped_alone_only_if_it_leaves_no_temporary() {
    assert_divides(
        |operand| copy(&format!("g(a ~+ ({operand}));")).starts_with("(a - "),
        &[
            "1",
            "continue",
            "loop {}",
            "while b {}",
            "for b in c {}",
            "(-b).h()",
            "if h().i() {}",
            "if let A = b {}",
            "match b {}",
            "b as u8",
            "b?",
            "return",
            "return b",
            "break b",
            "break",
            "b < 1",
            "b..c",
            "(b, c)",
            "[b]",
            "S { b }",
            "h(b)",
            "b.h(c)",
            "&b",
            "b.c",
            "b[c]",
            "*b",
            "-h()",
            "h().i() && b",
            "b < c",
            "h() * b",
            "b.len().h()",
            "(b + 1).h()",
            "(b < c).h()",
            "(b as u8).h()",
            "(&b).h()",
        ],
        &[
            "h().i()",
            "{ b }",
            "if let A = h() {}",
            "match h() {}",
            "h().b as u8",
            "h().b?",
            "return h().b",
            "break h().b",
            "b..h().c",
            "h().b..c",
            "(b, h().c)",
            "[h().b]",
            "[b, h().c]",
            "S { b, c: h().d }",
            "S { ..b }",
            "S { b: h().c }",
            "h()(b)",
            "h(i().b)",
            "b.h(i().c)",
            "&h()",
            "&1",
            "&h().b",
            "b[h().c]",
            "h()[b]",
            "*h()",
            "-h().b",
            "h() < b",
            "b < h()",
            "h().b * c",
            "b * h().c",
            "b.h().i()",
            "(b + c).h()",
            "b.len(c).h()",
        ],
    );
}

#[test]
fn an_operand_of_constants_is_left_to_take_its_type_from_around_it() {
    assert_divides(
        |operand| !copy(&format!("g(1 ~+ ({operand}));")).starts_with("(1 - "),
        &["A", "-1", "1 as u8", "&A", "A * 2", "h(1)", "[1]", "(1, 2)", "S { a: 1 }"],
        &[
            "a",
            "-a",
            "a as u8",
            "&a",
            "a * 2",
            "2 * a",
            "h(1, a)",
            "[1, a]",
            "(1, a)",
            "S { a: 1, b }",
            "A.h()",
        ],
    );
}

#[test]
fn a_value_whose_type_the_copy_would_change_is_not_wrapped() {
    assert_divides(
        |value| copy(&format!("let v = {value};")).starts_with("return"),
        &[
            "a.iter()~.rev().map(g)",
            "(0~..n).map(g)",
            "a.map(|b| c).skip(~5)",
            "g(~5, || a)",
            "(~5, async {})",
            "S { a: ~5, b: &(|| c) }",
            "g(~5, { || a })",
            "g(~5, if a { || b } else { c })",
            "g(~5, match a { _ => || b })",
            "match a { A => (0~..n).map(g), _ => b }",
        ],
        &[
            "a.skip(~5)",
            "a.iter()~.rev().count()",
            "g(~5, { || a; })",
            "g(~5, {})",
            "g(~5, match || a { _ => b })",
            "g(~5, [|| a])",
        ],
    );
    assert_each(
        copy,
        &[
            ("fn f() -> impl T { a.map(|b| c).skip(~5) }", ""),
            ("fn f() -> impl T { (0~..n).map(g) }", ""),
            ("fn f() -> impl T { a.map(async {}).skip(~5) }", ""),
            ("g(a.~to_uppercase());", "{ g(a.to_lowercase()); }"),
            ("fn f() -> impl T { let a = g(); h().i(~5) }", "return { h().i(4) }"),
            ("fn f() -> Box<T> { a.map(|b| c).skip(~5) }", "return { a.map(|b| c).skip(4) }"),
            ("g(a.~to_lowercase());", "{ g(a.to_uppercase()); }"),
            ("if a { let c = g(~5, || d); || e }; h();", "{ if a { let c = g(4, || d); || e }; }"),
        ],
    );
}

#[test]
fn no_switch_copies_an_item_or_leaves_its_cfg() {
    assert_divides(
        |case| !copy(case).is_empty(),
        &[
            "use a; const B: u8 = C; fn g() {} let (a,) = b[c~..];",
            "fn f() ~{ struct S; g() }",
            "#[allow(a)] let (a,) = b[c~..];",
            "match a { ~A => { struct S; } _ => {} }",
        ],
        &[
            "struct S; let (a,) = b[c~..];",
            "#[cfg(a)] let (a,) = b[c~..];",
            "g(const { a ~+ b });",
            "g!(=> a ~+ b);",
        ],
    );
    let (source, mut mutant) = marked("g(a ~+ b);");
    mutant.operator = Mutant::NAMED.into();
    assert!(Rust.place(source.as_bytes(), &[(0, &mutant)], &[], 0).switches.is_empty());
}

#[test]
fn an_arm_is_narrowed_by_a_guard_unless_that_would_borrow_a_binding() {
    assert_each(
        copy,
        &[
            ("match a { ~A(b) => g(), _ => h() };", "(false)"),
            (
                "match a { 1~..=5 if b => g(), _ => h() };",
                "(match *__unnoticed_matched { 1..5 => true, _ => false })",
            ),
            (
                "match a { ~A(b) | B(b) => g(), _ => h() };",
                "{ match a { B(b) => g(), _ => h() }; }",
            ),
            ("fn f() -> &mut T { match a { ~A(b) => b, _ => h() } }", "{ match a { _ => h() } }"),
            ("fn f() -> &mut T { match a { ~A => b, _ => h() } }", "(false)"),
        ],
    );
    assert_divides(
        |case| place(case).0.contains("ref __unnoticed_matched @"),
        &["match a { ~A | B => g(), _ => h() }"],
        &["match a { ~A => g(), _ => h() }"],
    );
    assert!(place("match a { ~A | B if c || d => g(), _ => h() }").0.contains("&& (c || d)"));
    assert!(place("match a { ~A | B if let C = d => g(), _ => h() }").0.contains("&& let C = d"));
}

#[test]
fn a_switch_knows_where_the_edit_is_in_its_copy() {
    let edit = |case: &str| {
        let (text, placed) = place(case);
        text[placed.switches[0].edit.clone()].to_owned()
    };
    assert_each(
        edit,
        &[
            ("g(\n  &(a  ~<  b), c);", "a <= b"),
            ("g(&(a ~<= b), loop { c });", "a < b"),
            ("g(loop { c }, &(a ~+ b));", "a - b"),
            ("fn f() -> u8 ~{ g() }", "0"),
            ("fn f() -> u8 { if c { return 1 ~+ 2; } g() }", "1 - 2"),
            ("match a { ~A => g(), _ => h() }", "false"),
            ("match a { B(1~..=5) => g(), _ => h() }", "1..5"),
        ],
    );
}

#[test]
fn copies_stop_before_they_swamp_the_file() {
    let switched = |source: String| {
        let all = mutants(&source);
        let placed = Rust.place(source.as_bytes(), &(0..).zip(&all).collect::<Vec<_>>(), &[], 0);
        (placed.switches.len() + placed.evaluations.len(), all.len())
    };
    // Copies may add 64 times what the file holds with 1 KiB more, which is here twice the code
    // that is copied. A constant is copied twice.
    for (head, code, tail, count) in
        [("fn f() -> T { ", "g(X)", " }", 128), ("", "const A: T = (X);", "", 64)]
    {
        let code =
            code.replace('X', &format!("\"{}\", {}", "x".repeat(1_000), "1 + 2, ".repeat(count)));
        let padded = |size: usize| format!("{:size$}", format!("{head}{code}{tail}"));
        let enough = 2 * code.len() - 1024;
        assert_eq!(switched(padded(enough)), (count, count));
        assert_eq!(switched(padded(enough - 1)), (count - 1, count));
    }
}

#[test]
fn the_body_of_a_loop_or_an_async_block_drops_its_own_temporaries() {
    for head in ["while c", "for c in d", "loop", "async"] {
        assert_eq!(copy(&format!("{head} {{ h().i() ~+ b }};")), "{ h().i() - b }", "{head}");
    }
}

#[test]
fn no_switch_hides_that_a_const_fn_would_have_to_drop_a_value() {
    let needs_a_real_edit = |case: &str| place(case).1.switches.is_empty();
    assert_divides(
        needs_a_real_edit,
        &[
            "const fn f(a: A, n: u8) ~{ g(a) }",
            "struct A; const fn f(a: A) ~{ g(a) }",
            "#[derive(Clone)] struct A; impl A { const fn f(self) ~{ g(self) } }",
            "const fn f() -> u8 { let a = A::new(); ~g(a); 1 }",
            "const fn f() -> u8 { let a = A {}; ~g(a); 1 }",
        ],
        &[
            "fn f(a: A) ~{ g(a) }",
            "const fn f(a: A, n: u8, b: bool) ~{ g(a.0, &a, n, b, other) }",
            "const fn f(a: &A, b: *const A) ~{ g(a, b) }",
            "impl A { const fn f(&self) ~{ g(self) } }",
            "impl A { const fn f(self, n: u8) ~{ g(n) } }",
            "#[derive(Copy)] enum A {} impl A { const fn f(self, a: A) ~{ g(self, a) } }",
            "const fn f() ~{ let a = A::new(); g(a) }",
            "const fn f() -> u8 { let a = 1 + n; ~g(a); 1 }",
            "const fn f(a: A) { if ~a.is_set() { g() } h(a) }",
            "const fn f(a: A) -> u8 { g(a, n ~+ 1) }",
            "const fn f(a: A) -> u8 { a.get() ~+ 1 }",
            "const fn f(a: f32, b: f64, c: char) ~{ g(a, b, c) }",
            "const fn f(_: A, n: u8) ~{ g(n) }",
            "const fn f() -> u8 { let a; a = 1; ~g(a); 1 }",
            "h(|| { let a = A::new(); ~g(a); 1 })",
        ],
    );
}
