//! Which mutants get a switch, a probe or a mark, with nothing run.

use unnoticed_model::{Mutant, Mutator, Placed};
use unnoticed_python::Python;

use crate::{assert_rows, list};

/// Places one operator's mutants, and tells how many there are.
fn place(operator: &str, source: &str) -> (Placed, usize) {
    let mutants: Vec<Mutant> =
        list(source).into_iter().filter(|it| it.operator == operator).collect();
    assert!(!mutants.is_empty(), "{source}");
    let numbered: Vec<_> = (0..).zip(&mutants).collect();
    let placed = Python.place(source.as_bytes(), &numbered, &[], 0);
    assert!(Python.outline(&placed.source).is_ok(), "{}", String::from_utf8_lossy(&placed.source));
    (placed, mutants.len())
}

fn text(operator: &str, source: &str) -> String {
    String::from_utf8(place(operator, source).0.source)
        .unwrap()
        .replace("__unnoticed_", "")
        .replace("__(", "(")
}

#[track_caller]
fn assert_switched(operator: &str, switched: &[&str], left: &[&str]) {
    let is_switched = |source: &str| {
        let (placed, count) = place(operator, source);
        placed.switches.len() == count
    };
    let rows = switched.iter().map(|it| (*it, true)).chain(left.iter().map(|it| (*it, false)));
    assert_rows(is_switched, &rows.collect::<Vec<_>>());
}

#[track_caller]
fn assert_probed(operator: &str, probed: &[&str], left: &[&str]) {
    let is_probed = |source: &str| place(operator, source).0.switches[0].probed;
    let rows = probed.iter().map(|it| (*it, true)).chain(left.iter().map(|it| (*it, false)));
    assert_rows(is_probed, &rows.collect::<Vec<_>>());
}

/// Each row gives a source, and what its placed text holds without the prefix of each name.
#[track_caller]
fn assert_holds(operator: &str, rows: &[(&str, &str)]) {
    for (source, part) in rows {
        let text = text(operator, source);
        assert!(text.contains(part), "{source:?} gives {text:?}, without {part:?}");
    }
}

#[test]
fn a_file_that_does_not_parse_is_left_as_it_is() {
    let placed = Python.place(b"a = = 1", &[], &[], 7);
    assert_eq!((&placed.source[..], placed.next_mark), (&b"a = = 1"[..], 7));
}

#[test]
fn a_mutant_with_no_switch_does_not_keep_the_next_from_having_one() {
    let source = "while a:\n b + c\n continue";
    let mutants = list(source);
    let [.., sum, jump] = &mutants[..] else { panic!("{mutants:?}") };
    let foreign = Mutant { replacement: "@".into(), ..sum.clone() };
    let placed = Python.place(source.as_bytes(), &[(0, &foreign), (1, jump), (2, sum)], &[], 0);
    assert!(placed.switches.iter().map(|it| it.mutant).eq([2]));
}

#[test]
fn an_expression_is_switched_unless_its_text_shows_or_it_is_huge() {
    let long = |length: usize| format!("{}+b", "a".repeat(length - 2));
    let deep = |levels: usize| format!("a{}+b", ".a".repeat(levels - 1));
    assert_switched(
        "arithmetic",
        &["f'{a + b}'", &long(8000), &deep(40)],
        &["f'{a + b=}'", "x: A[a + b]", &long(8001), &deep(41)],
    );
}

#[test]
fn a_site_has_at_most_a_hundred_switches() {
    let keywords: Vec<_> = (0..101).map(|index| format!("a{index}=b")).collect();
    assert_eq!(place("argument", &format!("go({})", keywords.join(", "))).0.switches.len(), 100);
}

#[test]
fn a_copy_is_on_one_line_and_keeps_the_value_of_its_strings() {
    assert_holds(
        "logic",
        &[
            ("(a  # why\n and\n b . c)", "(a or b . c)"),
            ("'''a\r\nb''' and c", r"('''a\nb''' or c)"),
            ("'a\\\nb' and c", "('ab' or c)"),
            ("'''a\\\\\nb''' and c", r"('''a\\\nb''' or c)"),
            ("Rb'''a\nb''' and c", r"(Rb'''a''' b'''\n''' Rb'''b''' or c)"),
            ("(f'{a:>3}' and\n b)", "(f'{a:>3}' or b)"),
        ],
    );
    assert_holds("chain", &[("x = abs(a +  # why\n b)", "(((a + b)))")]);
    assert_switched("logic", &[], &["r'a\\\nb' and c", "r'''a'\nb''' and c"]);
}

#[test]
fn a_statement_that_shares_its_line_is_switched_only_as_a_call() {
    assert_switched(
        "statement",
        &["\ta.b = c", "\u{feff}a.b = c", "if a: go()", "go(); go()", "@a\nclass B: pass"],
        &["if a: b.c = d", "a.b = c; d", "if a: \\\r\n b.c = d"],
    );
    assert_switched("loop-control", &["while a:\n break"], &["while a:\n continue"]);
}

#[test]
fn an_update_is_switched_where_its_target_can_be_named() {
    let long = format!("a += {}", "b".repeat(8000));
    assert_switched(
        "assignment",
        &["a[b] += c"],
        &["if a: b += c", "a[b:c] += d", "a[b, c] += d", "(a) += b", &long],
    );
    assert_holds(
        "assignment",
        &[
            ("class _A:\n def f():\n  a.__b += c", "'_A__b', False"),
            ("class A:\n a.__b__ += c", "'__b__', False"),
            ("class A:\n a._b += c", "'_b', False"),
            ("a.__b += c", "'__b', False"),
        ],
    );
}

#[test]
fn an_alternative_is_switched_only_in_a_plain_choice_of_values() {
    assert_switched(
        "match-arm",
        &["match a:\n case B.c | 1: pass"],
        &[
            "match a.b:\n case 1 | 2: pass",
            "match a, b:\n case 1 | 2: pass",
            "match a:\n case 1 | 2, 3: pass",
            "match a:\n case [1 | 2]: pass",
            "match a:\n case 1 | b: pass",
            "match a:\n case 1 | B(c.d): pass",
        ],
    );
    assert_holds(
        "match-arm",
        &[
            ("match a:\n case 1 | True | False: pass", "((a) is (True) or (a) is (False))"),
            ("match a:\n case 1 | None: pass", "((a) is (None))"),
        ],
    );
}

#[test]
fn a_body_is_switched_if_each_statement_can_be_passed_by() {
    assert_switched(
        "body",
        &[
            "def f(): return a",
            "def f(): pass; go()",
            "def f():\n a = b; c = d",
            "def f():\n with (a as b, c): go()",
            "def f():\n with (a as b,): go()",
        ],
        &[
            "def f(): a = b",
            "def f():\n go()\n class A: pass",
            "def f():\n go()\n @a\n class A: pass",
            "def f():\n with a as (b, c): go()",
            "def f():\n with a if b else c as d: go()",
            "def f():\n go()\n with a if b else c as d: go()",
            "def f():\n with a: b = c",
            "def f():\n try: a = b\n finally: pass",
            "def f():\n try: go()\n finally: a = b",
            "def f():\n match a:\n  case _: b = c",
        ],
    );
    let off = "if 0 not in active__ else";
    assert_holds(
        "body",
        &[
            ("def f():\n go()\n match a:\n  case 1 if b: c = d", &format!("((a) {off} None)")),
            ("def f():\n go()\n match a:\n  case 1 if b: c = d", &format!("((b) {off} False)")),
            ("def f():\n go()\n @a\n def g(b=c): pass", &format!("@((a) {off} nothing__)")),
            ("def f():\n go()\n @a\n def g(b=c): pass", &format!("b=((c) {off} None)")),
            ("def f():\n if a: pass\n elif b: pass", &format!("((b) {off} False)")),
            ("def f():\n go()\n with (a, b): pass", &format!("((b) {off} nothing__)")),
        ],
    );
}

#[test]
fn a_block_is_marked_before_its_first_effect() {
    assert_holds(
        "arithmetic",
        &[
            ("if x:\n while a: pass\n y + z", "while (mark(0) and (a))"),
            ("if x:\n for a in b: pass\n y + z", "in (mark(0) and (b))"),
            ("if x:\n with a as b: y + z", "with (mark(0) and (a)) as b"),
            ("if x:\n with a, b: y + z", "with (mark(0) and (a)), b"),
            ("if x:\n match a:\n  case 1: y + z", "match (mark(0) and (a))"),
            ("if x:\n @a\n def f(): pass\n y + z", "@(mark(0) and (a))"),
            ("if x:\n try: a\n finally: y + z", "try: mark(0); a"),
            ("if x:\n def f(): pass\n a\n y + z", "mark(0); a"),
        ],
    );
    assert_rows(
        |source| place("arithmetic", source).0.blocks.len(),
        &[
            ("if x:\n def f(a=go()): pass\n y + z", 0),
            ("if x:\n class A: pass\n y + z", 0),
            ("if x:\n with a if b else c as d: pass\n y + z", 0),
            ("if x:\n match *a, b:\n  case 1: pass\n y + z", 0),
            ("if x: y + z\nelse: go()", 1),
        ],
    );
}

#[test]
fn loops_count_steps_only_in_a_scope_with_a_switch() {
    assert_rows(
        |source| text("arithmetic", source).matches("step(").count(),
        &[
            ("x + y\nwhile a: pass\n[b for b in c]", 2),
            ("x + y\nf'{[b for b in c]=}'", 0),
            ("def f():\n while a: pass\nx + y\nwhile a: pass", 1),
        ],
    );
}

#[test]
fn results_are_digested_for_the_switches_that_can_reach_a_return() {
    let is_digested =
        |operator, source| place(operator, source).0.switches.pop().unwrap().result.is_some();
    assert!(is_digested("arithmetic", "def f(): return a + b"));
    assert!(is_digested("arithmetic", "def f(): pass\ndef g(): a + b\ndef h(): return a + b"));
    assert!(!is_digested("arithmetic", "def f(): a + b; return"));
    assert!(!is_digested("body", "def f(): return a + b"));
    assert_holds("arithmetic", &[("def f(): return a + b + c", "result('3 0 1', ")]);
}

#[test]
fn only_an_operation_that_can_be_repeated_is_probed() {
    assert_probed("arithmetic", &["a + b + c", "a ** b"], &["f'{a + b}'"]);
    assert_probed("bitwise", &["a & b"], &["a + b & c", "a + b | c", "a & -b", "a & await b"]);
    assert_probed("member", &["a in (b, c)"], &["a in (b(), c)", "a in (b, c) == d"]);
    assert_probed(
        "chain",
        &["x = a.strip(b)", "x = abs(a())", "x = round(a, b)"],
        &["x = a.strip(b())", "x = round(a, b())", "x = a.copy()", "x = reversed(a)"],
    );
    assert_probed(
        "near-miss",
        &["min(a, a, a, a, a, a, a, a)"],
        &["min(a, a, a, a, a, a, a, a, a)", "min(*a)", "min(a for a in b)", "min(a, é=b)"],
    );
    assert_probed(
        "range",
        &["a[b:]", "a[b:] + c", "a[b:] or c", "x = a[b:]"],
        &["a[b:] = c", "del a[b:]", "a[b:, c]", &format!("{}[b:]", "a".repeat(8001))],
    );
}

#[test]
fn an_operation_too_large_to_probe_does_not_keep_the_next_from_being_probed() {
    let source = format!("{}[b + c:]", "a".repeat(8001));
    let mutants = list(&source);
    let numbered: Vec<_> = (0..).zip(&mutants).collect();
    let switches = Python.place(source.as_bytes(), &numbered, &[], 0).switches;
    assert!(switches.iter().map(|it| it.probed).eq([false, true]));
}

#[test]
fn only_the_first_operand_opens_a_probe_and_only_the_last_closes_it() {
    let text = text("range", "a[:b:c]");
    assert_eq!(["first(", "more(", "last("].map(|step| text.matches(step).count()), [1; 3]);
}

#[test]
fn a_probe_names_both_versions_of_its_operation() {
    assert_holds("boundary", &[("1 < a", "'values;2;1;o[0] < o[1];0;o[0] <= o[1]'")]);
    assert_holds(
        "arithmetic",
        &[("a + b", "'numbers;2;;o[0] + o[1];0;o[0] - o[1]'"), ("a ** b", "'power;")],
    );
    assert_holds(
        "bitwise",
        &[("a << b", "'power;2;;o[0] << o[1];0;o[0] >> o[1]'"), ("a >> b", "'power;")],
    );
    assert_holds("member", &[("a in (b, c)", "'values;2;0;o[0] in o[1:];1;False'")]);
    assert_holds("range", &[("a[b:c]", "'values;3;;o[0][o[1]:o[2]];1;o[0][o[1]:o[2] + -1]'")]);
    assert_holds(
        "chain",
        &[
            ("x = abs(a)", "'builtin;2;;o[0](o[1]);0;o[1]'"),
            ("x = a.lower()", "'method;1;;o[0].lower();0;o[0]'"),
        ],
    );
    assert_holds(
        "near-miss",
        &[
            ("min(a, key=b)", "'builtin;3;;o[0](o[1], key=o[2]);0;max(o[1], key=o[2])'"),
            ("a.find(b)", "'method;2;;o[0].find(o[1]);0;o[0].rfind(o[1])'"),
        ],
    );
    assert_holds("condition", &[("if a: pass", "'truth;1;;o[-1];0;False;1;True'")]);
}

#[test]
fn a_condition_is_pure_if_it_only_reads_names_that_the_probe_is_given() {
    // How many names it is given, or none where the condition may have effects.
    let names = |condition: &str| {
        let text = text("condition", &format!("while {condition}: pass"));
        (!text.contains("...")).then(|| text.matches("more(").count())
    };
    assert_rows(
        names,
        &[
            ("a is None", Some(0)),
            ("a is not b", Some(0)),
            ("a == 1", Some(1)),
            ("not a or (b + c) in [d, (e,), {f}]", Some(6)),
            ("len(a)", Some(2)),
            (&["a"; 16].join("+"), Some(16)),
            (&["a"; 17].join("+"), None),
            ("a.b is None", None),
            ("len(a())", None),
            ("len(a, b())", None),
            ("go(a)", None),
        ],
    );
}
