//! The edits that each operator proposes, whatever the filters then make of them.

use crate::{assert_rows, list};

/// Each row gives a source, and the line that each of the operator's edits leaves.
#[track_caller]
pub fn assert_edits(operator: &str, rows: &[(&str, &[&str])]) {
    let lines = |source: &str| -> Vec<String> {
        let own = list(source).into_iter().filter(|it| it.operator == operator);
        own.map(|it| {
            let text = String::from_utf8(it.apply(source.as_bytes())).unwrap();
            text.lines().nth(it.line as usize - 1).unwrap_or("").trim().to_owned()
        })
        .collect()
    };
    assert_rows(lines, rows);
}

#[test]
fn each_sign_has_its_counterpart() {
    assert_edits(
        "boundary",
        &[("a < b <= c", &["a <= b <= c", "a < b < c"]), ("a > b", &["a >= b"])],
    );
    assert_edits("logic", &[("a or b", &["a and b"])]);
    assert_edits(
        "negation",
        &[
            ("a != b, a is b", &["a == b, a is b", "a != b, a is not b"]),
            ("a in b, a not in b", &["a not in b, a not in b", "a in b, a in b"]),
            ("x = not a", &["x = a"]),
            ("f'{not{a}}'", &["f'{ {a}}'"]),
        ],
    );
    assert_edits(
        "arithmetic",
        &[
            ("a - b * c", &["a + b * c", "a - b / c"]),
            ("a / b % c", &["a * b % c", "a / b // c"]),
            ("a // b ** c", &["a * b ** c", "a // b * c"]),
            ("-a, -1, -1.5, +a, ~a, a @ b", &["+a, -1, -1.5, +a, ~a, a @ b"]),
        ],
    );
    assert_edits(
        "bitwise",
        &[
            ("a | b ^ c", &["a & b ^ c", "a | b | c"]),
            ("a << b >> c", &["a >> b >> c", "a << b << c"]),
            ("~a, -a", &["a, -a"]),
        ],
    );
    assert_edits("assignment", &[("a |= b", &["a &= b"]), ("a += [b]", &[])]);
}

#[test]
fn what_is_plainly_no_number_keeps_its_sign() {
    assert_edits(
        "arithmetic",
        &[
            ("a + (b,), a + [b for b in c], a + b[1:], a + list(b), a + ([b] + c)", &[]),
            (
                "a + repr(b), a + _(b), a + gettext(b), a + ngettext(b), a + tuple(b), a + bytes(b)",
                &[],
            ),
            ("a + str(b), a + ' '.join(b), a + ('x' if b else c), a + 'x' 'y'", &[]),
            ("a + b[0]", &["a - b[0]"]),
            ("a + b.size()", &["a - b.size()"]),
        ],
    );
}

#[test]
fn a_new_local_becomes_none_only_where_nothing_else_changes_it() {
    assert_edits(
        "assignment",
        &[
            ("def f():\n a, b = c", &["a, b = None"]),
            ("def f():\n a = (c)", &["a = (None)"]),
            ("a = c", &[]),
            ("def f():\n a = b = c\n d = 'x'\n e = yield\n g = h + i\n j.k = l", &[]),
        ],
    );
}

#[test]
fn a_body_is_emptied_unless_it_does_nothing() {
    assert_edits(
        "body",
        &[
            ("def f(): 'Doc.'; go(); stop()", &["def f(): 'Doc.'; return None"]),
            ("def f(): yield a", &["def f(): return; yield"]),
            ("def f(): return lambda: (yield)", &["def f(): return None"]),
            ("def f():\n def g(): yield", &["return None", "def g(): return; yield"]),
            ("def f(): pass; ...; return\ndef g(): return (None)\ndef h(): 'Doc.'", &[]),
            ("def f(): pass; f'{a}'", &["def f(): return None"]),
        ],
    );
}

#[test]
fn a_result_becomes_another_value() {
    assert_edits(
        "return-value",
        &[
            ("return True\nreturn False\nreturn None", &["return False", "return True"]),
            ("return a < b\nreturn not a", &["return True", "return True"]),
            ("return 0\nreturn 1\nreturn(a)", &["return 1", "return None", "return(None)"]),
            ("return[a]", &["return(None)"]),
            ("return (a := b)\nyield from (a := b)\nyield", &[]),
            ("yield a\nyield from a", &["yield None", "yield from ()"]),
            ("lambda:a", &["lambda:None"]),
            ("lambda: a + b", &[]),
            ("def f(): return a\ndef g(): return True", &[]),
            ("def f(): return False", &["def f(): return True"]),
        ],
    );
}

#[test]
fn a_statement_is_deleted_if_every_name_stays_bound() {
    assert_edits(
        "statement",
        &[
            ("return\nreturn (None)\nreturn a", &["pass", "pass"]),
            ("del a.b\ndel a[b]\ndel a", &["pass", "pass"]),
            ("await a\n(go())\na.b\ngo(c := d)", &["pass", "pass"]),
            ("a += [b]\na += b\na += b, c", &["pass", "pass"]),
            ("a.b = c[d] = e\na.b, c.d = e", &["pass", "pass"]),
            ("a.b = c = d\ne = a.b = d\na.b, g = d\n_ = a\n_ = b", &[]),
            ("def f(): go()", &[]),
            ("if a: go()", &["if a: pass"]),
            ("@wrap\nclass A: pass", &[""]),
        ],
    );
}

#[test]
fn a_name_is_bound_by_any_construct_of_its_own_scope() {
    let binds = |header: &str| {
        let source = format!("{header}\n a = 'new'");
        list(source).iter().any(|it| it.original == "a = 'new'" && it.operator == "statement")
    };
    assert_rows(
        binds,
        &[
            ("for b, [c, (d, *a)] in e:", true),
            ("with b as a:", true),
            ("def f():\n global a", true),
            ("def f():\n nonlocal a", true),
            ("def f():\n import a", true),
            ("def f():\n import b as a", true),
            ("def f(a: int):\n go()", true),
            ("def f(a=1):\n go()", true),
            ("def f(a: int = 1):\n go()", true),
            ("def f(**a):\n go()", true),
            ("def f(b=a):\n go(a)", false),
            ("def f():\n from a import b", false),
            ("for b in a:", false),
            ("a = 1\ndef f():\n go()", false),
        ],
    );
}

#[test]
fn an_end_moves_inwards() {
    assert_edits(
        "range",
        &[
            ("range(a)", &["range(a - 1)"]),
            ("range(0x10, a + b)", &["range(17, a + b)", "range(0x10, a + b - 1)"]),
            ("range(9, 3, -1)", &["range(8, 3, -1)", "range(9, 4, -1)"]),
            ("range(0o10, 0B1_1, 2)", &["range(9, 0B1_1, 2)", "range(0o10, 2, 2)"]),
            ("range(a << b)", &["range((a << b) - 1)"]),
            ("a[b:-1:2]", &["a[b + 1:-1:2]", "a[b:-2:2]"]),
            ("a[+1:]", &["a[+1 + 1:]"]),
            ("range(*a), range(a=b), range(a for a in b), a[None:], a[::2]", &[]),
        ],
    );
}

#[test]
fn a_forced_condition_keeps_its_names_and_its_keyword() {
    assert_edits(
        "condition",
        &[
            ("if a := b: pass", &["if (a := b) and False: pass", "if (a := b) or True: pass"]),
            ("if-a: pass", &["if(False): pass", "if(True): pass"]),
            ("if(a): pass", &["if(False): pass", "if(True): pass"]),
            ("if 0: pass\nelif a: pass", &["elif False: pass", "elif True: pass"]),
            ("while True: pass\nif False: pass\nif 1.5: pass\nif ...: pass\nif 'a' 'b': pass", &[]),
        ],
    );
}

#[test]
fn an_error_is_not_raised_or_not_caught() {
    assert_edits(
        "error-path",
        &[
            ("try: pass\nexcept A as a: pass\nexcept: pass", &["except () as a: pass"]),
            ("try: pass\nexcept (A, B): pass", &["except (B,): pass", "except (A,): pass"]),
            ("def f(): raise A\nraise (a := b)", &[]),
        ],
    );
}

#[test]
fn a_jump_is_swapped_at_the_end_of_a_loop_and_deleted_elsewhere() {
    assert_edits(
        "loop-control",
        &[
            ("while a:\n continue", &["break"]),
            ("while a:\n break;", &["continue;"]),
            ("while a:\n if b: break\n else: continue\n go()", &["if b: pass", "else: pass"]),
            ("while a:\n if b: go()\n else: break", &["else: continue"]),
            ("while a:\n match b:\n  case 1: break\n  case 2: go()", &["case 1: continue"]),
            ("while a:\n try: break\n except A: go()", &["try: continue"]),
            ("while a:\n try: break\n except A: go()\n else: go()", &["try: pass"]),
            ("while a:\n try: go()\n finally: break", &["finally: pass"]),
        ],
    );
}

#[test]
fn a_case_loses_an_alternative_or_stops_matching() {
    assert_edits(
        "match-arm",
        &[
            (
                "match a:\n case -1 | -2 | 3: pass",
                &["case -2 | 3: pass", "case -1 | 3: pass", "case -1 | -2: pass"],
            ),
            ("match a:\n case 1: pass\n case _: pass", &["case 1 if False: pass"]),
            ("match a:\n case 1 if b: go()\n case _: go()", &["case _ if False: go()"]),
            ("match a:\n case 1 if b | c: go()", &[]),
            ("match a:\n case _: pass; go()", &["case _ if False: pass; go()"]),
            (
                "match a:\n case 1:\n  match b:\n   case 2 | 3: go()",
                &["case 1 if False:", "case 3: go()", "case 2: go()"],
            ),
        ],
    );
}

#[test]
fn a_constant_changes_if_it_has_a_name_or_its_line_has_no_other_edit() {
    assert_edits(
        "constant",
        &[
            ("a = True\nb = False", &["a = False", "b = True"]),
            ("a = 1_0.5\nb = 1e308", &["a = 22.0"]),
            ("a = b'x'\nreturn 'x', 'y'", &["a = b'XXx'"]),
            ("def f(a=1, b=c + d): pass", &["def f(a=2, b=c + d): pass"]),
            ("def f(a: int = 1, b=c + d): pass", &["def f(a: int = 2, b=c + d): pass"]),
            ("a.b = 1\na.b = 'x'\ngo(1)", &["a.b = 2"]),
            ("a = 1, 2", &["a = 2, 2"]),
            (
                "go([1], {2}, {a: 3})",
                &["go([2], {2}, {a: 3})", "go([1], {3}, {a: 3})", "go([1], {2}, {a: 4})"],
            ),
            ("'Doc.'\nx = a[::2]\nwhile True: pass\ndef f(): return 1", &[]),
            ("def f(): return 'x'", &["def f(): return 'XXx'"]),
            ("match a:\n case 1: pass", &[]),
        ],
    );
}

#[test]
fn a_pattern_gets_one_edit_for_each_kind_of_part() {
    let patterns = |pattern: &str| -> Vec<_> {
        let source = format!("re.compile(r'{pattern}')");
        let own = list(&source).into_iter().filter(|it| it.operator == "regex");
        let texts = own.map(|it| String::from_utf8(it.apply(source.as_bytes())).unwrap());
        texts.map(|text| text.split('\'').nth(1).unwrap().to_owned()).collect()
    };
    let rows: &[(&str, &[&str])] = &[
        (r"\Aa+b*$", &[r"a+b*$", r"\Aa{1}b*$", r"\Aa+b*"]),
        (r"é*\b", &[r"é+\b", "é*"]),
        (r"\é?\Z", &[r"\é{1}\Z", r"\é?"]),
        (r"\d\w", &[r"\w\w"]),
        (r"\w", &[r"\S"]),
        (r"\s", &[r"\x20"]),
        (r"[+$]?", &[".?", "[+$]{1}"]),
        (r"[]+][^]*]\+", &[r".[^]*]\+"]),
        (r"(?:a){2}?(*)(+)", &[]),
        (r#"a"$"#, &[]),
        (r#""a$"#, &[r#""a"#]),
    ];
    assert_rows(patterns, rows);
    assert_edits(
        "regex",
        &[
            ("regex.match('a' '^b', c)", &["regex.match('a' 'b', c)"]),
            (r"re.match('\\d+' r'$', c)", &[r"re.match('\\d+' r'', c)"]),
            ("re.escape('^a'), other.match('^a'), re.match(f'^{a}'), re.match(go('^a'))", &[]),
            ("re.compile(a).match('b+'), regex.pattern.count('b+')", &[]),
        ],
    );
}

#[test]
fn edits_to_different_ranges_that_leave_the_same_text_are_one() {
    assert_edits("chain", &[("x = abs(abs(a))", &["x = abs(a)"])]);
    assert_edits("member", &[("a in (1, 1)", &["a in (1,)"])]);
}
