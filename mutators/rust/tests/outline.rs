//! Outlines and `cfg` conditions.

use unnoticed_model::{Mutator, Outline};
use unnoticed_rust::Rust;

fn outline(source: &str) -> Outline {
    Rust.outline(source.as_bytes()).unwrap()
}

#[test]
fn tokens_leave_out_what_has_no_meaning() {
    let texts = |source| outline(source).tokens.into_iter().map(|it| it.text).collect::<Vec<_>>();
    assert_eq!(
        texts("//! A\n/// B\nfn f(a: u8,) { g(\n a, // C\n) }"),
        texts("fn f(a: u8) { g(a) }")
    );
    assert_ne!(texts("fn f() { return (a,) }"), texts("fn f() { return (a) }"));
}

#[test]
fn tests_are_told_from_functions() {
    let source = "fn f() {} trait T { fn bodiless(); } #[cfg(test)] mod tests { fn same(a: u8) { assert_eq!(a, 1) }
         #[test] fn edge() { same(f()) } #[test] #[ignore] fn idle() { f(); } }";
    let found = outline(source);
    assert_eq!(found.functions.iter().map(|it| &*it.name).collect::<Vec<_>>(), ["f"]);
    let tests: Vec<_> = found.tests.iter().map(|it| (&*it.name, it.asserts, it.skipped)).collect();
    assert_eq!(tests, [("tests::edge", true, false), ("tests::idle", false, true)]);
    assert_eq!(found.tests[0].mentions, ["f", "same"]);
    assert_eq!(&source[found.tests[1].range.clone()], "#[test] #[ignore] fn idle() { f(); }");
}

#[test]
fn an_extended_test_keeps_its_parts() {
    let parts = |body| outline(&format!("#[test] fn t() {{ {body} }}")).tests.remove(0).parts;
    let before = parts("for n in [1, 2] { assert!(f(n)) }");
    let keeps_all = |body| before.iter().all(|part| parts(body).contains(part));
    assert!(keeps_all("for n in [1, 2, 3] { assert!(f(n)); assert!(g(n)); }"));
    assert!(!keeps_all("for n in [1] { assert!(f(n)) }"));
    assert!(!keeps_all("for n in [1, 2] { f(n); }"));
}

#[test]
fn conditions_come_from_the_code_and_the_modules_around_it() {
    let leaf =
        "#![cfg(unix)] cfg_if! { if #[cfg(a)] {} else { fn f() { #[cfg(not(b))] x = y + 1; } } }";
    let files = [
        ("src/lib.rs", "#[cfg(feature=\"net\")] mod net; #[cfg(other)] mod other;"),
        ("src/net.rs", "#[cfg(any(c,d))] #[path = \"net/leaf.rs\"] mod imp;"),
        ("src/net/leaf.rs", leaf),
    ];
    let read = |path: &str| files.iter().find(|it| it.0 == path).map(|it| it.1.as_bytes().to_vec());
    let found = Rust.conditions("src/net/leaf.rs", leaf.find('+').unwrap(), &read);
    assert_eq!(found, ["feature = \"net\"", "any(c, d)", "unix", "not(a)", "not(b)"]);
}

#[test]
fn a_test_asserts_if_anything_in_it_can_fail() {
    for (test, asserts) in [
        ("fn t() { assert!(a) }", true),
        ("fn t() { g()? }", true),
        ("fn t() { panic!(); }", true),
        ("fn t() { g().unwrap() }", true),
        ("fn t() { guarded() }", true),
        ("#[should_panic] fn t() {}", true),
        ("fn t() { println!(); plain() }", false),
    ] {
        let found =
            outline(&format!("fn guarded() {{ assert!(a) }} fn plain() {{}} #[test] {test}"));
        assert_eq!(found.tests[0].asserts, asserts, "{test}");
    }
    assert_eq!(outline("#[test] fn t() { a_1(2, \"b\") }").tests[0].mentions, ["a_1"]);
}

#[test]
fn a_table_may_grow_but_an_expected_value_may_not() {
    let parts = |test: &str| outline(&format!("#[test] {test}")).tests.remove(0).parts;
    for (before, after, is_kept) in [
        ("fn t() { let a = &[1]; }", "fn t() { let a = &[1, 2]; }", true),
        ("fn t() { for a in [1].iter() {} }", "fn t() { for a in [1, 2].iter() {} }", true),
        ("fn t() { g() }", "fn t() { g(); h() }", true),
        ("fn t() { const A: &[u8] = &[1]; }", "fn t() { const A: &[u8] = &[1, 2]; }", true),
        ("fn t() { if a { if b {} g() } }", "fn t() { if a { if b {} g(); h() } }", true),
        ("fn t() { g([1]) }", "fn t() { g([1, 2]) }", false),
        ("fn t() { let a = g(1); }", "fn t() { let a = g(1, 2); }", false),
        ("fn t() { if a {} }", "fn t() { while a {} }", false),
        ("fn t() { g() }", "fn t() { #[cfg(a)] g() }", false),
        ("#[case(1)] fn t() {}", "#[case(2)] fn t() {}", false),
    ] {
        assert_eq!(parts(before).iter().all(|it| parts(after).contains(it)), is_kept, "{after}");
    }
}

#[test]
fn a_module_is_found_wherever_rustc_would_look_for_it() {
    for (parent, source, file, expected) in [
        ("src/main.rs", "#[cfg(x)] mod r#a;", "src/a/mod.rs", &["x"][..]),
        ("src/a/mod.rs", "#[cfg(x)] mod b;", "src/a/b.rs", &["x"]),
        ("lib.rs", "cfg_if! { if #[cfg(x)] { mod a; } }", "a.rs", &["x"]),
        ("src/a.rs", "#[cfg(x)] #[cfg(y)] mod b { #[cfg(x)] mod c; }", "src/a/b/c.rs", &["x", "y"]),
        ("src/lib.rs", "mod a { #[cfg(x)] #[path = \"c.rs\"] mod b; }", "src/a/c.rs", &["x"]),
        ("lib.rs", "#[cfg(x)] #[path = \"./a/../c.rs\"] mod b;", "c.rs", &["x"]),
        ("src/lib.rs", "#[cfg(x)] #[doc = \"c.rs\"] mod b;", "src/c.rs", &[]),
        ("src/lib.rs", "#[cfg(x)] mod a {}", "src/a.rs", &[]),
    ] {
        let read = |path: &str| (path == parent).then(|| source.into());
        assert_eq!(Rust.conditions(file, 0, &read), expected, "{source}");
    }
}

#[test]
fn only_the_defaults_of_other_files_are_around() {
    let read = |path: &str| match path {
        "lib.rs" => Some("mod a; #[derive(Default)] struct Above; struct Without;".into()),
        "a.rs" => Some("#[derive(Default)] struct Own;".into()),
        _ => None,
    };
    assert_eq!(Rust.defaulted_around("a.rs", &read), ["Above"]);
}

#[test]
fn a_condition_ends_with_its_item() {
    let source = "#[cfg(x)] fn f() {} ";
    let at =
        |offset| Rust.conditions("a.rs", offset, &|path| (path == "a.rs").then(|| source.into()));
    let end = source.find('}').unwrap();
    assert_eq!((at(end), at(end + 1)), (vec!["x".into()], vec![]));
}

#[test]
fn a_condition_holds_ahead_of_the_first_item_and_after_empty_branches() {
    let at = |source: &str, offset| {
        Rust.conditions("a.rs", offset, &|path| (path == "a.rs").then(|| source.into()))
    };
    assert_eq!(at("#![cfg(x)] fn f() {}", 0), ["x"]);
    let source = format!("cfg_if! {{ {} {{ fn f() {{}} }} }}", "if #[cfg(x)] {} else ".repeat(8));
    assert_eq!(at(&source, source.find("fn").unwrap()), ["not(x)"]);
}
