//! Which mutants a text gives. Nothing here is compiled.

use unnoticed_model::{MAX_NESTING, MAX_SOURCE_BYTES, Mutant, Mutator, Options, Tier};
use unnoticed_rust::Rust;

fn mutants(source: &str) -> Vec<Mutant> {
    Rust.mutants("src/lib.rs", source.as_bytes(), &Options::default()).unwrap()
}

/// The edits of one operator, as `original -> replacement`.
fn edits(operator: &str, source: &str) -> Vec<String> {
    let own = mutants(source).into_iter().filter(|it| it.operator == operator && it.skip.is_none());
    own.map(|it| format!("{} -> {}", it.original, it.replacement)).collect()
}

fn filter(source: &str, original: &str) -> Option<String> {
    mutants(source).into_iter().find(|it| it.original == original).unwrap().skip.map(|it| it.filter)
}

#[test]
fn each_operator_makes_its_example() {
    for rule in Rust.rules() {
        let own = mutants(rule.before)
            .into_iter()
            .filter(|it| it.operator == rule.operator.id && it.skip.is_none());
        let edited: Vec<_> =
            own.map(|it| String::from_utf8(it.apply(rule.before.as_bytes())).unwrap()).collect();
        assert!(edited.iter().any(|it| it == rule.after), "{}: {edited:?}", rule.operator.id);
        assert!(edited.iter().all(|it| syn::parse_file(it).is_ok()), "{edited:?}");
    }
}

#[test]
fn a_mutant_says_where_it_is_and_what_would_show_it() {
    let source =
        "\u{feff}#!/bin/run\r\nimpl Shop {\r\n fn f(age: u8) { if open { g('é', 18 <= age) } } }";
    let mutant = mutants(source).into_iter().find(|it| it.operator == "boundary").unwrap();
    assert_eq!((mutant.line, mutant.column, &source[mutant.range()]), (3, 38, "<="));
    assert_eq!(mutant.site, source.find("18").unwrap());
    assert_eq!(mutant.function.unwrap().name, "Shop::f");
    let entries: Vec<_> = mutant.blocks.iter().map(|it| &*it.entry).collect();
    assert_eq!(entries, ["`Shop::f` is called", "`open` is true"]);
    let witness = mutant.witness.unwrap();
    assert_eq!((&*witness.condition, witness.subject.as_deref()), ("age == 18", Some("age")));
}

#[test]
fn logic_is_found_wherever_it_stands() {
    for source in [
        "trait T { fn f() { g(a >= b) } }",
        "async fn f() { g(async { || a >= b }) }",
        "static X: bool = A >= B;",
        "fn f() { write!(out, \"{x}\", x = a >= b); }",
        "fn f() { let _ = vec![a >= b; 3]; }",
        "fn f() { matches!(x, Some(a) if a >= b); }",
        "fn f() { if let Some(a) = x && a >= b {} }",
        "cfg_if! { if #[cfg(unix)] { fn f() { g(a >= b) } } else {} }",
        "cfg_net! { fn f() { g(a >= b) } }",
        "#[cfg(any(test, feature = \"x\"))] fn f() { g(a >= b) }",
        "trait T { fn g(u8, Box<Fn(u8) + Send>); } fn f(async: u8) { let dyn = try!(g(async >= b)); }",
    ] {
        assert_eq!(filter(source, ">="), None, "{source}");
    }
}

#[test]
fn tests_give_no_mutants() {
    let source = "#[cfg(all(test, unix))] mod a { fn f() { g(1 + 2) } } #[tokio::test] async fn b() { g(1 + 2) }
        proptest! { #[test] fn c(n in 0..9) { g(n + 2) } }";
    assert_eq!(mutants(source), []);
}

#[test]
fn edits_that_would_not_compile_are_not_made() {
    for (operator, source) in [
        ("arithmetic", "fn f(s: String) { g(s + t + \"x\") }"),
        ("arithmetic", "fn f() { g(Instant::now() - start) }"),
        (
            "arithmetic",
            "macro_rules! m { ($a:ident * 10) => {} } fn f() { g([0; N + 1], m!(a * 10)) }",
        ),
        ("body", "fn f() -> Thing { g() } fn h() -> Result<Thing> { g() } fn i() -> ! { g() }"),
        ("statement", "fn f() { let (a, b); a = 1; b = 2; }"),
        ("statement", "fn f() -> u8 { let mut v = Vec::new(); v.push(1); v[0].abs() }"),
        ("statement", "fn f() -> u8 { let Some(a) = b else { give_up(); }; give_up(); }"),
        ("statement", "fn f(mut a: A) { let _ = g(a); a = h(); i(a) }"),
        ("chain", "fn f() { a.or_else(|_| g()) }"),
        ("logic", "fn f() { if a && b && let Some(c) = d {} }"),
        ("match-arm", "fn f() { let a = match b { Some(a) => a, _ => return }; }"),
        ("near-miss", "fn f(ptr: *const u8) { g(ptr.wrapping_add(1), v.iter().last()) }"),
        ("range", "fn f() -> Range<u8> { 0..9 }"),
    ] {
        assert_eq!(edits(operator, source), [""; 0], "{source}");
    }
}

#[test]
fn edits_mind_the_tokens_around_them() {
    assert_eq!(edits("boundary", "fn f() { g(a as u8 <= b) }"), ["a as u8 <= -> (a as u8) <"]);
    assert_eq!(edits("arithmetic", "fn f() { g(a**b) }"), ["* -> / "]);
    assert_eq!(
        edits("near-miss", "fn f() { a.checked_mul(b + 1) }"),
        ["a.checked_mul(b + 1) -> Some(a * (b + 1))"]
    );
    assert_eq!(edits("statement", "fn f() { #[cfg(unix)] g(); h() }"), ["g(); -> {}"]);
    let arms = "fn f() { match a { A(n) => *n = 1, B => b = 2 }; g(S { a, b: Some(b) }) }";
    assert_eq!(edits("statement", arms), ["*n = 1 -> ()"]);
    assert_eq!(edits("assignment", arms), ["Some(b) -> None"]);
}

#[test]
fn a_body_becomes_a_value_that_its_type_evidently_has() {
    for (ty, value) in [
        ("io::Result<(Option<T>, &str)>", "Ok((None, \"\"))"),
        ("Self", "Default::default()"),
        ("HashMap<K, V>", "Default::default()"),
        ("time::Duration", "Default::default()"),
        ("*mut u8", "0 as *mut u8"),
        ("NonZeroU8", "NonZeroU8::MIN"),
        ("cmp::Ordering", "cmp::Ordering::Equal"),
    ] {
        let source = format!("#[derive(Default)] struct S; impl S {{ fn f() -> {ty} {{ g() }} }}");
        assert_eq!(edits("body", &source), [format!("{{ g() }} -> {{ {value} }}")]);
    }
    assert_eq!(edits("body", "fn f() -> u8 { 0 }"), ["{ 0 } -> { 1 }"]);
}

#[test]
fn a_default_is_known_from_the_file_or_from_the_modules_above_it() {
    let root =
        "mod a; #[doc = 'd'] impl<T> Default for Any<T> {} impl<T: Copy> Default for Few<T> {}
        #[derive(Default)] struct Hidden;";
    let read = |file: &str| (file == "src/lib.rs").then(|| root.into());
    let options = Options { defaulted: Rust.defaulted_around("src/a.rs", &read), swaps: vec![] };
    let source = "struct Hidden; struct Duration; fn any() -> Any<u8> { g() }
        fn few() -> Few<u8> { g() } fn hidden() -> Hidden { g() } fn own() -> Duration { g() }";
    let found = Rust.mutants("src/a.rs", source.as_bytes(), &options).unwrap();
    let functions: Vec<_> = found.into_iter().map(|it| it.function.unwrap().name).collect();
    assert_eq!(functions, ["any"]);
}

#[test]
fn an_integer_is_off_by_one_only_where_nothing_else_is_tried() {
    let shifted = |body: &str| edits("constant", &format!("fn f(n: u8, r: &u8) {{ {body} h() }}"));
    assert_eq!(shifted("let a = g(r, n, n);"), ["n -> n + 1"]);
    assert_eq!(shifted("let a = all[r as usize];"), ["r as usize -> r as usize + 1"]);
    assert_eq!(shifted("g(n); let a = g(n, b + c); let a = unsafe { g(n) };"), [""; 0]);
}

#[test]
fn a_project_adds_its_own_swaps() {
    let options = Options { swaps: vec![("debit".into(), "credit".into())], ..Options::default() };
    let found = Rust.mutants("a.rs", b"fn f() { bank.debit(n) }", &options).unwrap();
    assert!(found.iter().any(|it| it.original == "debit" && it.replacement == "credit"));
}

#[test]
fn each_filter_passes_over_its_noise() {
    let cases = [
        ("macro", "macro_rules! m { ($a:expr) => { $a >= 1 } }", ">="),
        ("logging", "fn f() { if n > 1 { log::warn!(\"{}\", n); } g() }", ">"),
        ("message", "fn f() { assert!(ok, \"{}\", n + 1) }", "+"),
        ("debug-assert", "fn f() { debug_assert!(n > 1) }", ">"),
        ("debug-impl", "impl fmt::Debug for S { fn fmt() { g(n + 1) } }", "+"),
        (
            "unreachable",
            "fn f() { match n { 7 => unreachable!(), _ => g() } }",
            "7 => unreachable!(),",
        ),
        ("capacity", "fn f() { g(Vec::with_capacity(n + 1)) }", "+"),
        ("sleep", "fn f() { g(); sleep(pause).await; }", "sleep(pause).await;"),
        ("version", "const API_VERSION: u8 = 3;", "3"),
        ("platform", "fn f() { if cfg!(windows) { g() } }", "cfg!(windows)"),
        ("abort", "fn f() { if p.is_null() { handle_alloc_error(l); } g() }", "p.is_null()"),
        ("fence", "fn f() { fence(Acquire); g() }", "fence(Acquire);"),
        ("pointer-width", "fn f() { if size_of::<usize>() < 8 { g(n + 2) } }", "+"),
        ("equivalent", "fn f() -> u8 { if a > b { a } else { b } }", ">"),
        ("duplicate", "fn f() { if all.len() > 0 { g() } }", ">"),
    ];
    for (name, source, original) in cases {
        assert_eq!(filter(source, original).as_deref(), Some(name), "{source}");
    }
    assert!(Rust.filters().iter().map(|it| it.0).eq(cases.map(|it| it.0)));
    assert_eq!(filter("fn f() { if n > 1 { warn!(\"x\"); g() } }", ">"), None);
    assert_eq!(filter("fn f() { if n > 1 { process::abort() } g() }", ">").unwrap(), "abort");
    let hint = "fn f() { let n = a + b; let all = Vec::with_capacity(n); g(all) }";
    assert_eq!(filter(hint, "+").unwrap(), "capacity");
    assert_eq!(filter(&hint.replace("g(all)", "g(all, n)"), "+"), None);
    assert_eq!(filter("fn f() { if n > 1 { task.abort() } g() }", ">"), None);
    assert_eq!(filter("fn f() { if usize::BITS == 64 { g(n + 2) } }", "+"), None);
    assert_eq!(filter("fn f() { assert!(n > 1, \"x\") }", ">"), None);
}

#[test]
fn a_suppression_needs_a_reason_and_keeps_to_its_place() {
    for (body, is_suppressed) in [
        ("g(a > b) // unnoticed: ignore[boundary] equal values agree", true),
        ("// unnoticed: ignore[logic, boundary] why\r\n g(a > b)", true),
        ("g(a > b) /* unnoticed: ignore why */", true),
        ("#[cfg_attr(test, mutants::skip)] fn g() { h(a > b) }", true),
        ("g(a > b) // unnoticed: ignore[boundary]", false),
        ("g(a > b) // unnoticed: ignore[logic] why", false),
        ("h(); // unnoticed: ignore why\n g(a > b)", false),
        ("g(a > b, \"// unnoticed: ignore why\")", false),
    ] {
        let found = filter(&format!("fn f() {{\n{body}\n}}"), ">");
        assert_eq!(found.as_deref(), is_suppressed.then_some("suppressed"), "{body}");
    }
}

#[test]
fn input_past_the_limits_is_refused() {
    let many = 30_000;
    let deep = |open: &str, close: &str, count| {
        format!("fn f() {{ {}a{} }}", open.repeat(count), close.repeat(count))
    };
    for (source, cause) in [
        (" ".repeat(MAX_SOURCE_BYTES + 1), "larger"),
        (deep("(", ")", MAX_NESTING), "nested"),
        (deep("!", "", many), "chains"),
        (deep("", "+a", many), "chains"),
        (deep("", "()", many), "chains"),
        (deep("return ", "", many), "chains"),
        (deep("|a, b| ", "", many), "chains"),
        (deep("if a {} else ", "", many), "chains"),
        (format!("type T = {}", "A<B, ".repeat(many)), "chains"),
        ("fn f() { a + }".into(), "expected"),
        ("fn f() {".into(), "delimiter"),
    ] {
        let refusal = Rust.outline(source.as_bytes()).unwrap_err();
        assert!(refusal.message.contains(cause), "{refusal}");
    }
    assert_eq!(Rust.outline(b"\n \xff").unwrap_err().to_string(), "2:2: the file is not UTF-8");
    let table = format!("const T: [u8; 9] = [{}];", "1 << 2, A | B, -1, ".repeat(2_000));
    assert!(Rust.outline((table + &"#[inline] fn f() {}".repeat(2_000)).as_bytes()).is_ok());
}

#[test]
fn what_is_probably_noise_does_not_block() {
    use Tier::{Advisory, Blocking};
    let tiers = |operator: &str, source| {
        let own = mutants(source).into_iter().filter(|it| it.operator == operator);
        own.map(|it| it.tier).collect::<Vec<_>>()
    };
    let shown = "impl Display for ParseError { fn fmt() { g(a + b) } }
        impl Display for Price { fn fmt() { g(a + b) } }";
    assert_eq!(tiers("arithmetic", shown), [Advisory, Blocking]);
    let classes = "fn f() { match c { 'a'..='z' => g(), '0'..='9' => h(), _ => i() } }";
    assert_eq!(tiers("range", classes), [Advisory, Blocking]);
    let idle = "fn f() { if n == 0 { return; } if n == 0 { return 7; } g() }";
    assert_eq!(tiers("condition", idle), [Advisory, Blocking, Blocking, Blocking]);
    let ends = "fn f() { for x in a { if n == 0 { break; } } while g() { if n == 0 { break; } }
        for x in a { if n == 3 { break; } } }";
    assert_eq!(tiers("loop-control", ends), [Advisory, Blocking, Blocking]);
    assert_eq!(tiers("condition", ends)[..2], [Advisory, Blocking]);
    let carry = "fn f() { if n >= 60 { m += n / 60; n %= 60; } if n >= 60 { m += 1; n %= 60; } }";
    assert_eq!(tiers("condition", carry), [Blocking, Advisory, Blocking, Blocking]);
    let drops = "impl Drop for A { fn drop(&mut self) { dealloc(p, l) } }
        impl Drop for B { fn drop(&mut self) { self.flush() } }";
    assert_eq!(tiers("body", drops), [Advisory, Blocking]);
    let checks = "fn f() { a = a.checked_mul(9)?; b = b.checked_mul(9)?; g(); c.checked_add(1)?; }";
    assert_eq!(tiers("near-miss", checks), [Blocking, Advisory, Blocking]);
    let widths = "const WORD: usize = size_of::<*const u8>(); const BITS: usize = WORD * 8;
        const PAD: usize = if WORD < 8 { 8 - WORD } else { 0 };
        fn f() { g([a + b; PAD], [a + b; WORD]) }";
    assert_eq!(tiers("arithmetic", widths), [Blocking, Advisory, Advisory, Blocking]);
    let hints = "fn guess() { g(a + b) } fn count() { g(a + b) } pub fn open() { g(a + b) }
        fn f() { h(Vec::with_capacity(g(guess(), count(), open())), count()) }";
    assert_eq!(tiers("arithmetic", hints), [Advisory, Blocking, Blocking]);
    let quoted =
        "impl Display for Error { fn fmt() { g(Quoted(c), Price(1)) } } fn f() { Price(2); }
        impl Display for Quoted { fn fmt() { g(a + b) } }
        impl Display for Price { fn fmt() { g(a + b) } }";
    assert_eq!(tiers("arithmetic", quoted), [Advisory, Blocking]);
}

#[test]
fn both_branches_of_a_platform_check_are_marked() {
    let source = r#"fn f() {
        if cfg!(windows) { g(a + b) } else { g(a + b) }
        if cfg!(feature = "tls") { g(a + b) }
    }"#;
    let sums = mutants(source).into_iter().filter(|it| it.operator == "arithmetic");
    assert_eq!(sums.map(|it| it.conditional).collect::<Vec<_>>(), [true, true, false]);
}

#[test]
fn the_end_of_a_range_pattern_is_named() {
    let found = mutants("fn f() { match c { 0 | 3..=9 => g(), Some(1..=5) => h(), _ => i() } }");
    let ranges = found.into_iter().filter(|it| it.operator == "range");
    let inputs: Vec<_> = ranges.filter_map(|it| Some(it.witness?.condition)).collect();
    assert_eq!(inputs, ["c == 9"]);
}

#[test]
fn a_swap_of_the_project_is_filtered_like_any_other() {
    let options = Options { swaps: vec![("trim_end".into(), "trim".into())], ..Options::default() };
    let found = Rust.mutants("a.rs", b"fn f() { a.trim_end().is_empty() }", &options).unwrap();
    let swap = found.into_iter().find(|it| it.replacement == "trim").unwrap();
    assert_eq!(swap.skip.unwrap().filter, "equivalent");
}
