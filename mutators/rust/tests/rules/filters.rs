//! How far each filter and each doubt reaches.

use unnoticed_model::Tier;

use super::*;

fn skips(filter: &str) -> impl Fn(&str) -> bool {
    move |case| marked(case).1.skip.is_some_and(|it| it.filter == filter)
}

fn is_doubted(case: &str) -> bool {
    marked(case).1.tier == Tier::Advisory
}

#[test]
fn logging_is_known_by_its_name_or_its_home() {
    assert_divides(
        skips("logging"),
        &[
            "info_span!(a ~+ b)",
            "eprintln!(a ~+ b)",
            "tracing::g!(a ~+ b)",
            "log::g(a ~+ b)",
            "counter!(c).add(a ~+ b)",
            "self.logger.g(a ~+ b)",
            "logger.g(a ~+ b)",
            "if ~a { info!() } else { log::g()? }",
            "match a { ~B => info!(), _ => g() }",
        ],
        &[
            "log(a ~+ b)",
            "m::g(a ~+ b)",
            "g!(c).add(a ~+ b)",
            "c.g(a ~+ b)",
            "g(logger).h(a ~+ b)",
            "if ~a {}",
            "if ~a { info!() } else { g() }",
            "info!({ fn g() { a ~+ b } })",
        ],
    );
}

#[test]
fn only_the_wording_of_a_failure_is_a_message() {
    assert_divides(
        skips("message"),
        &[
            "panic!(a ~+ b)",
            "assert_eq!(a, b, c ~+ d)",
            "Err(format!(a ~+ b))",
            "c.context(a ~+ b)",
            "fn f() {} fn description() { a ~+ b }",
            "fn f() {} fn expecting() { a ~+ b }",
        ],
        &["assert_eq!(a, c ~+ d)", "g(format!(a ~+ b))", "g(a ~+ b).context(c)", "c.g(a ~+ b)"],
    );
    assert!(!skips("debug-impl")("impl Display for S { fn f() { a ~+ b } }"));
    assert!(skips("debug-assert")("debug_assert_eq!(a ~+ b, c)"));
}

#[test]
fn only_an_edit_that_avoids_unreachable_code_is_passed_over() {
    assert_divides(
        skips("unreachable"),
        &["if ~a { unreachable!() }", "if ~~a { g() } else { unreachable_unchecked() }"],
        &[
            "if ~~a { unreachable!() }",
            "if ~a { g() } else { unreachable!() }",
            "if ~a { panic!() }",
        ],
    );
}

#[test]
fn a_capacity_is_a_hint_unless_something_relies_on_it() {
    assert_divides(
        skips("capacity"),
        &[
            "v.reserve(a ~+ b)",
            "fn f() {} fn size_hint() { a ~+ b }",
            "let n = a ~+ b; g(with_capacity(n), with_capacity(n))",
        ],
        &[
            "self.reserve(a ~+ b)",
            "g(a ~+ b).reserve(c)",
            "g().get(a ~+ b).reserve(c)",
            "fn f_reserve() { v.reserve(a ~+ b) }",
            "let n = a ~+ b;",
            "fn f() -> Vec<u8> { if a { ~Vec::with_capacity(n) } else { b } }",
            "let n = a? ~+ b; with_capacity(n)",
            "{ let n = a ~+ b; } with_capacity(n)",
            "let n = a ~+ b; (with_capacity(n), with_capacity(n), with_capacity(n), with_capacity(n), n)",
        ],
    );
}

#[test]
fn a_name_alone_is_not_about_the_machine() {
    assert_divides(skips("platform"), &["if ~!cfg!(a) {}"], &["if ~cfg.a {}", "if ~!a {}"]);
    assert!(!skips("version")("const A: u8 = ~3;"));
    assert_divides(
        skips("abort"),
        &["if ~a { abort() }"],
        &["if ~a { abort(b) }", "if ~a { g() }"],
    );
    assert_divides(skips("fence"), &["~a.load(SeqCst);"], &["~a.load(b);", "~a.store(SeqCst);"]);
}

#[test]
fn the_branch_that_a_wide_pointer_never_takes_is_passed_over() {
    assert_divides(
        |test| {
            skips("pointer-width")(&format!("if {} {{ a ~+ b }}", test.replace('W', "usize::BITS")))
        },
        &[
            "W < 64",
            "W <= 32",
            "W > 64",
            "W >= 128",
            "W == 32",
            "W != 64",
            "size_of::<usize>() == 4",
        ],
        &[
            "W < 128",
            "W <= 64",
            "W > 32",
            "W >= 64",
            "W != 32",
            "W & 1",
            "size_of::<usize>() == 8",
            "size_of::<T>() == 4",
            "g::<usize>() == 4",
            "N == 32",
        ],
    );
    assert_divides(
        skips("pointer-width"),
        &["usize::BITS ~< 64"],
        &["if usize::BITS < 64 {} else { a ~+ b }", "while usize::BITS < 64 { a ~+ b }"],
    );
}

#[test]
fn code_behind_a_check_of_the_machine_is_conditional() {
    assert_divides(
        |case| marked(case).1.conditional,
        &["if c && is_x86_feature_detected!(\"a\") { a ~+ b }", "if usize::BITS == 64 { a ~+ b }"],
        &[
            "if g() { a ~+ b }",
            "if c { a ~+ b }",
            "if cfg!(unix) ~&& a {}",
            "g(cfg!(unix), a ~+ b)",
        ],
    );
}

#[test]
fn an_equivalent_edit_is_one_that_provably_changes_nothing() {
    assert_divides(
        skips("equivalent"),
        &[
            "a ~* 1",
            "a ~<< (0)",
            "a ~+= 0",
            "if a ~> b { b = a; }",
            "if a.b.c.d ~> e { a.b.c.d } else { e }",
            "match a { ~B => g(), _ => g() }",
            "a.~trim().is_empty()",
            "a.~trim_start().is_empty()",
        ],
        &[
            "a.~trim().len()",
            "a.~trim()",
            "a ~* 0",
            "a ~+ 1",
            "a ~& 0",
            "fn f() -> u8 { if c { ~a * 1 } else { b } }",
            "if a ~> b { a } else { c }",
            "if a ~> b { b = a; g() }",
            "if ~a > b { a } else { b }",
            "if g() ~> b { b = g(); }",
            "while a ~> b { b = a; }",
            "match a { ~B(b) => g(b), _ => g(b) }",
            "match a { ~B => g(), C => g(), _ => h() }",
            "match a { ~B => g(), _ => h() }",
            "match a { 1~..=5 => g(), _ => g() }",
        ],
    );
    assert_divides(
        skips("duplicate"),
        &["fn f(a: u8) { if a ~> 0 {} }"],
        &[
            "fn f(a: i8) { if a ~> 0 {} }",
            "if a.len() ~> 1 {}",
            "if a ~> 0 {}",
            "while a.len() ~> 0 {}",
            "a.len() ~> 0",
            "if ~a.len() > 0 {}",
        ],
    );
}

#[test]
fn a_suppression_gives_its_reason() {
    assert_each(
        |case| marked(case).1.skip.map(|it| it.reason).unwrap_or_default(),
        &[
            ("a ~+ b /* unnoticed: ignore: why */", "why"),
            ("a ~+ b // unnoticed: ignore [arithmetic] - why\n", "why"),
            ("a ~+ b // unnoticed: ignored why\n", ""),
            ("a ~+ b // unnoticed: ignore[arithmetic , logic] a[0]\n", "a[0]"),
            ("a ~+ b // unnoticed: ignore goes unnoticed: why\n", "goes unnoticed: why"),
            ("a ~+ b // unnoticed: ignore why\n\n", "why"),
            ("// unnoticed: ignore why\nfn f() { a ~+ b }", "why"),
            ("fn f() // unnoticed: ignore why\n~{ g() }", "why"),
            ("#[other::skip] fn f() { a ~+ b }", ""),
            (
                "#[cfg_attr(a, inline, mutants::skip)] fn f() { a ~+ b }",
                "marked with `#[mutants::skip]`",
            ),
        ],
    );
}

#[test]
fn a_shortcut_is_a_bare_exit_with_nothing_left_to_do() {
    assert_divides(
        is_doubted,
        &[
            "if ~a.is_empty() { return; }",
            "if ~ptr_eq(a, b) { return true; }",
            "for a in b { if c { if ~d == 0 { break; } } }",
        ],
        &[
            "if ~a != 0 { return; }",
            "if ~a.g() { return; }",
            "if ~a == 0 { return; } else {}",
            "if ~a == 0 { g(); }",
            "for a in b { loop { if ~c == 0 { break; } } }",
        ],
    );
}

#[test]
fn a_doubt_keeps_to_the_edit_that_it_is_about() {
    assert_divides(
        is_doubted,
        &[
            "matches!(a, b'A'~..=b'Z')",
            "if ~~n > 9 { m += n % 9; }",
            "impl Display for IoErrorKind { fn f() { a ~+ b } }",
            "a.checked_add(b)?; if c { ~d.checked_add(e)?; }",
            "impl Drop for A { fn f() { ~free(p); } }",
        ],
        &[
            "matches!(a, 1~..=122)",
            "for a in b~..c {}",
            "impl Error { fn f() { a ~+ b } }",
            "impl A { fn f() { ~free(p); } }",
            "if a.checked_add(b) == c { ~d.checked_add(e)?; }",
            "if a.checked_add(b) == c {} g(); ~~d.checked_add(e)?;",
            "if a.checked_add(b) == c {} if g() {} ~~d.checked_add(e)?;",
            "a.checked_add(b)?; c.~min(d);",
            "if ~~n < 9 { m += n % 9; }",
            "if ~~n > 9 { m += n % 9; } else {}",
            "impl From<A> for Error { fn f() { a ~+ b } }",
            "g(); ~~a.checked_add(b)?;",
            "impl Drop for A { fn f() { free(p) ~+ 1 } }",
            "impl Other for A { fn f() { ~free(p); } }",
        ],
    );
}

#[test]
fn a_helper_is_doubted_only_if_it_is_private_and_serves_noise_alone() {
    assert_divides(
        is_doubted,
        &[
            "impl S { fn f() { a ~+ b } fn g() { with_capacity(self.f()) } }",
            "impl Display for Q { fn f() { a ~+ b } } impl Display for Error { fn f() { Q {} } }",
        ],
        &[
            "impl T for S { fn f() { a ~+ b } fn g() { with_capacity(self.f(), S) } }",
            "fn f() { a ~+ b } fn g() { f(); with_capacity(f()) }",
        ],
    );
}

#[test]
fn a_constant_is_doubted_only_if_the_width_of_a_pointer_chooses_it() {
    assert_divides(
        |test| {
            is_doubted(&format!(
                "const B: u8 = 1; trait T {{ const U: u8; }} const A: u8 = if {test} {{ C ~+ D }} else {{ E }};"
            ))
        },
        &["usize::BITS > N", "N == size_of::<usize>()"],
        &["size_of::<u8>() > N", "g::<usize>() > N", "B > N", "U > N", "usize::BITS & N"],
    );
}

#[test]
fn every_macro_that_fails_has_a_message() {
    for name in ["anyhow", "bail", "todo", "unimplemented", "unreachable", "ensure", "assert_ne"] {
        assert!(skips("message")(&format!("{name}!(a, b, c ~+ d)")), "{name}");
    }
}

#[test]
fn every_operator_with_a_neutral_operand_is_equivalent() {
    for rest in ["/ 1", "*= 1", "/= 1", "+ 0", "- 0", ">> 0", "-= 0"] {
        assert!(skips("equivalent")(&format!("a ~{rest}")), "{rest}");
    }
}

#[test]
fn an_edit_to_the_receiver_of_a_hint_is_no_hint() {
    assert!(!skips("capacity")("a~.abs().reserve(b)"));
}

#[test]
fn an_empty_collection_in_place_of_none_is_doubted() {
    assert_divides(
        is_doubted,
        &["fn f() -> Option<Vec<u8>> { if a { return ~None } g() }"],
        &[
            "fn f() -> Option<u8> { if a { return ~None } g() }",
            "fn f() -> Option<Vec<u8>> { if a { return ~Some(b) } g() }",
            "fn f() -> Vec<u8> { if a { return ~b } g() }",
        ],
    );
}
