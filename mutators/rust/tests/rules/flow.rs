//! The edits to bodies, results, statements and jumps: where each is made, and which.

use super::*;

#[test]
fn a_body_gets_the_plainest_other_value() {
    assert_eq!(marked("fn f() ~{ g() }").1.replacement, "{}");
    assert_each(
        replacements("body"),
        &[
            ("fn f() -> bool { g() }", "false; true"),
            ("fn f() -> u8 { todo!() }", ""),
            ("fn f() -> u8 { unimplemented!() }", ""),
            ("fn f() -> u8 { unreachable!() }", ""),
            ("fn f() -> u8 { todo!(); g() }", "0"),
            ("fn f() -> u8 {}", ""),
            ("fn f() -> (i8,) { g() }", "(0,)"),
            ("fn f() -> (u8, u8) { (0, 0) }", ""),
            ("fn f() -> &[u8] { g() }", "&[]"),
            ("fn f() -> &mut [u8] { g() }", "&mut []"),
            ("fn f() -> &str { \"\" }", "\"mutated\""),
            ("fn f() -> &Path { g() }", ""),
            ("fn f() -> char { g() }", "'\\0'"),
            ("fn f() -> f64 { 0.0 }", "1.0"),
            ("fn f() -> Option<u8> { None }", "Some(0)"),
            ("fn f() -> *const T { g() }", ""),
            ("fn f() -> <T>::String { g() }", ""),
            ("fn f() -> Self::String { g() }", ""),
            ("fn f() -> Result { g() }", ""),
            ("fn f() -> Result<u8, E> { g() }", "Ok(0)"),
            ("fn f() -> f32 { g() }", "0.0"),
            ("const fn f() -> String { g() }", "String::new()"),
            ("fn f() {} fn default() -> Duration { g() }", ""),
            ("fn fmt() -> fmt::Result { g() }", "Ok(())"),
            ("fn fmt() -> Result<u8> { g() }", "Ok(0)"),
            ("fn f() -> Ordering { g() }", ""),
            ("fn f_cmp() -> Ordering { g() }", "Ordering::Equal"),
            ("fn f_compare() -> Ordering { Ordering::Equal }", "Ordering::Less"),
            ("const fn f() -> Vec<u8> { g() }", "Vec::new()"),
            ("const fn f() -> PathBuf { g() }", ""),
            ("fn f() -> Vec<u8, A> { g() }", ""),
            ("fn f() -> HashSet<K> { g() }", "Default::default()"),
            ("fn f() -> HashSet<K, H> { g() }", ""),
            ("fn f() -> HashMap<K, V, H> { g() }", ""),
            ("fn f() {} fn new() -> Duration { g() } fn with_a() -> Duration { g() }", ""),
        ],
    );
}

#[test]
fn a_default_counts_only_if_it_always_exists() {
    assert_divides(
        |items| applies("body")(&format!("{items} impl Other {{ fn f() -> S {{ g() }} }}")),
        &["#[derive(Clone, Default)] enum S {}", "impl Default for S {} struct S;"],
        &[
            "#[derive(Clone)] struct S;",
            "#[other(Default)] struct S;",
            "#[derive(Default)] struct S<T>(T);",
            "impl Clone for S {}",
            "impl S {}",
            "#[cfg(a)] impl Default for S {}",
            "impl<T> Default for S<T> where T: Copy {}",
        ],
    );
}

#[test]
fn an_error_path_is_skipped_where_a_test_could_take_it() {
    assert_each(
        originals("error-path"),
        &[
            ("g()?;", "<?>"),
            ("a?;", "<?>"),
            ("if a { g(); return; }", ""),
            ("fn f() -> bool { if a { b < c } else { d } }", ""),
            ("let a = g()?; out.write_all(a).await?; g()?", ""),
            ("ensure!(a); g()", "<ensure!(a);>"),
            ("ensure!{a}", ""),
            ("pub fn f() { assert_eq!(a); assert_ne!(a); }", "<assert_eq!(a);><assert_ne!(a);>"),
            ("pub fn f() { assert!(a); if b { assert!(c); g() } }", "<assert!(a);>"),
            ("pub(crate) fn f() { assert!(a); } fn g() { assert!(a); }", ""),
            ("if a { g(); bail!(); } if let A = b { panic!(); }", "<bail!();><panic!();>"),
            (
                "if a { bail!(); } if a { g(); other!(); } if a { g(); bail!(); } else {} bail!();",
                "",
            ),
            ("fn f() -> Result<T> { if a { g(); return Err(e); } h() }", "<return Err(e);>"),
            ("fn f() -> Result<u8> { if a { g(); return Err(e); } h() }", "<Err(e)>"),
            ("fn f() -> T { if a { g(); return b; } if a { g(); h(); } i() }", ""),
        ],
    );
}

#[test]
fn a_jump_is_swapped_only_in_a_loop_that_ends_by_itself() {
    assert_divides(
        applies("loop-control"),
        &[
            "while a { break; }",
            "'a: for b in c { break; }",
            "'a: for b in c { loop { break 'a; } }",
        ],
        &[
            "while a { loop { break; } }",
            "'a: loop { for b in c { while d { break 'a; } } }",
            "'a: while b { break 'a c; }",
        ],
    );
}

#[test]
fn an_arm_falls_through_only_to_a_catch_all() {
    assert_each(
        originals("match-arm"),
        &[
            ("match a { A | B => g(), C if d => h(), rest => i() }", "<A | >< | B>"),
            ("match a { A => g(), B => h() }", ""),
            ("match a { A => g(), #[cfg(b)] _ => h() }", ""),
            ("match a { #[cfg(b)] A => g(), _ => h() }", ""),
            ("match a { A => g(), b @ B => h() }", ""),
            ("match a { A => g(), _ => panic!() }", "<A => g(),>"),
            ("let b = match a { A => 1, B => 2, _ => return };", "<A => 1,><B => 2,>"),
            ("let b = match a { A => return, _ => 2 };", "<A => return,>"),
        ],
    );
    assert_divides(
        |exit| !applies("match-arm")(&format!("let b = match a {{ A => 1, _ => {exit} }};")),
        &[
            "continue",
            "break",
            "unreachable_unchecked()",
            "panic!()",
            "{ g(); return; }",
            "unsafe { todo!(); }",
            "process::exit(1)",
        ],
        &["vec![]", "(g)()", "{ g() }", "{ g!(); }", "{}"],
    );
}

#[test]
fn one_of_several_results_is_replaced() {
    assert_each(
        |body| originals("return-value")(&format!("fn f() -> u8 {{ {body} }}")),
        &[
            ("g(); a", ""),
            ("return a;", ""),
            ("let a = b.parse().unwrap(); if c { a } else { d }", "<d>"),
            ("if a { match b { C => d } } else { e }", "<d><e>"),
            ("let a = b.sum(); let d; if c { a + 1 } else { d }", "<d>"),
            ("let b = c else { return a }; d", "<a><d>"),
            (
                "match a { A => (b), B => unsafe { c }, C => panic!(), D => loop {}, E => d + e }",
                "<b><c><d + e>",
            ),
            ("let a = b.sum(); if c { a } else { d }", "<d>"),
            ("let a: u8 = b.sum(); let d = g(); if c { a } else { d }", "<a><d>"),
            ("if a { g(|| { return b }); } else { c; }", ""),
            ("if a { g(async { return b }); } else { c; }", ""),
        ],
    );
    assert_each(
        replacements("return-value"),
        &[
            ("fn f() -> bool { if a { b < c } else { false } }", "true"),
            ("fn f() -> bool { if a { !b } else { c } }", "false"),
            ("fn f() -> Result<u8> { if a { Ok(0) } else { Err(e) } }", "Ok(1)"),
            ("fn f() -> (u8, u8) { if a { (0, 0) } else { b } }", "(0, 0)"),
            ("if a { g() } else { h() }", ""),
        ],
    );
}

#[test]
fn a_statement_is_deleted_where_the_rest_still_compiles() {
    assert_divides(
        applies("statement"),
        &[
            "println!();",
            "print!();",
            "tri!(a);",
            "try!(a);",
            "r#try!(a);",
            "g!()?;",
            "a = b + c;",
            "a = b as u8;",
            "g().await?;",
            "a += \"x\";",
            "a.b = c;",
            "a = 1;",
            "a = B;",
            "a = None;",
            "a = b.len();",
            "a = g(a);",
            "let mut a = 0; a = g();",
            "fn f(a: u8) { a = g(); }",
            "fn f(a: &str) { a = g(); }",
            "{ let a; } a = 1;",
            "let a; fn g() { a = 1; }",
            "if a { g(); } else {}",
            "if a { g(); h() }",
            "fn f() -> u8 { if a { g(); } else {} 1 }",
        ],
        &[
            "println!{}",
            "other!();",
            "a += 1;",
            "a == b;",
            "a;",
            "drop(a);",
            "exit(1);",
            "if a { g(); }",
            "a = b;",
            "a = b.c();",
            "fn f(a: T) { a = g(); }",
            "let a; (a, b) = g();",
            "let a;a = 1;",
            "cfg_if! { if #[cfg(x)] { let a; a = 1; } }",
        ],
    );
}

#[test]
fn a_statement_stays_if_it_alone_gives_a_variable_its_type() {
    assert_divides(
        |case| !originals("statement")(case).contains("<v.put(1);>"),
        &[
            "let v = None; v.put(1);",
            "let v = vec![]; v.put(1);",
            "let v = HashSet::new(); v.clear(); v.put(1);",
            "let v = None; v.put(1); v.put(2);",
            "let v = None; v.put(1); let n = v.len(); g(v);",
            "let v = None; v.put(1);v.len() + 1; g(v);",
            "g({ let v = None; v.put(1); }, v);",
        ],
        &[
            "let v = g(); v.put(1);",
            "let v = Vec::<u8>::new(); v.put(1);",
            "let v: T = None; v.put(1);",
            "let v = None; v.put(0); v.put(1);",
            "let v = None; v.put(1); v",
            "let v = None; v.put(1); g((v, 1));",
            "let v = None; v.put(1); v.clear(); g(v);",
            "let v = None; let n = v.len(); v.put(1); S { v };",
        ],
    );
    assert!(!applies("statement")("let a = None; a = B;"));
}

#[test]
fn every_integer_type_has_a_zero() {
    for sign in ["u", "i"] {
        for width in ["8", "16", "32", "64", "128", "size"] {
            assert_eq!(replacements("body")(&format!("fn f() -> {sign}{width} {{ g() }}")), "0");
        }
    }
}
