//! What is listed for a source, with nothing run.

mod calls;
mod descriptions;
mod doubt;
mod filters;
mod operators;
mod outline;
mod placed;

use std::fmt::Debug;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use unnoticed_model::{MAX_SOURCE_BYTES, Mutant, Mutator, Options, Skip, Tier};
use unnoticed_python::Python;

const SAMPLE: &str = include_str!("../samples/core.py");

fn list(source: impl AsRef<[u8]>) -> Vec<Mutant> {
    Python.mutants("a.py", source.as_ref(), &Options::default()).unwrap()
}

fn in_function(body: &str) -> String {
    format!("def f(a, b):\n    {}\n    done()\n", body.replace('\n', "\n    "))
}

/// The first line of a body after each of an operator's edits that no filter passes over.
fn edited(operator: &str, body: &str) -> Vec<String> {
    let source = in_function(body);
    let mutants =
        list(&source).into_iter().filter(|it| it.operator == operator && it.skip.is_none());
    let texts = mutants.map(|it| String::from_utf8(it.apply(source.as_bytes())).unwrap());
    texts.map(|text| text.lines().nth(1).unwrap().trim().to_owned()).collect()
}

/// Checks what each source gives, and reports all the rows that are wrong.
#[track_caller]
fn assert_rows<T, E>(gives: impl Fn(&str) -> T, rows: &[(&str, E)])
where
    T: PartialEq<E> + Debug,
    E: Debug,
{
    let wrong = rows.iter().filter_map(|(source, expected)| {
        let found = gives(source);
        (found != *expected).then(|| format!("{source:?} gives {found:?}, not {expected:?}\n"))
    });
    let wrong: String = wrong.collect();
    assert!(wrong.is_empty(), "{wrong}");
}

fn tokens(source: &str) -> Vec<String> {
    Python.outline(source.as_bytes()).unwrap().tokens.into_iter().map(|it| it.text).collect()
}

#[test]
fn each_operator_makes_its_example() {
    for rule in Python.rules() {
        let wrap =
            |text: &str| if text.starts_with("def") { text.into() } else { in_function(text) };
        let (before, after): (String, String) = (wrap(rule.before), wrap(rule.after));
        let mut own = list(&before).into_iter().filter(|it| it.operator == rule.operator.id);
        let found =
            own.any(|it| it.skip.is_none() && it.apply(before.as_bytes()) == after.as_bytes());
        assert!(found, "{}", rule.operator.id);
    }
}

#[test]
fn each_mutant_comes_from_a_listed_rule() {
    let listed: Vec<_> = Python.rules().iter().map(|rule| rule.operator.id).collect();
    assert_eq!(list(SAMPLE).iter().find(|it| !listed.contains(&it.operator.as_str())), None);
}

#[test]
fn every_edit_parses_and_gives_a_text_of_its_own() {
    for source in [SAMPLE, include_str!("../samples/patterns.py")] {
        let mut texts = std::collections::HashSet::from([source.as_bytes().to_vec()]);
        for mutant in list(source) {
            let edited = mutant.apply(source.as_bytes());
            assert_eq!(mutant.original, source[mutant.range()]);
            assert!(Python.outline(&edited).is_ok() && texts.insert(edited), "{mutant:?}");
        }
    }
}

#[test]
fn edits_suit_their_place() {
    let cases: [(&str, &str, &[&str]); 14] = [
        ("negation", "if a == b: go()", &[]),
        ("negation", "if a is not b or a: go()", &["if a is b or a: go()"]),
        ("condition", "while a: go()", &["while False: go()"]),
        ("condition", "while (m := a()): go()", &["while ((m := a()) and False): go()"]),
        ("arithmetic", "go('%s' % a, a + [b])", &[]),
        ("argument", "go(a, b=1)", &["go(a)"]),
        ("argument", "go(a.get(b), a.get(b, None), re.split(a, b))", &[]),
        ("argument", "f(a, b=2)", &[]),
        ("chain", "go(abs(a - b) * 2)", &["go((a - b) * 2)"]),
        ("member", "go(a in (1, 2))", &["go(a in (2,))", "go(a in (1,))"]),
        ("range", "go(a[-1:])", &["go(a[-2:])"]),
        ("statement", "c = a", &["c = a"]),
        ("statement", "a = b", &["pass", "a = b"]),
        ("assignment", "c = go(a)", &["c = None"]),
    ];
    for (operator, body, expected) in cases {
        assert_eq!(edited(operator, body), expected, "{operator} in {body}");
    }
}

#[test]
fn a_mutant_says_where_it_is_and_what_would_show_it() {
    let source = "class A:\n  def f(self, age):\n    if age:\n      pass\n    else:\n      return '🙂', age >= 18\n";
    let mutant = list(source).into_iter().find(|it| it.operator == "boundary").unwrap();
    assert_eq!((mutant.line, mutant.column, mutant.site), (6, 23, source.find("age >=").unwrap()));
    assert_eq!(mutant.function.unwrap().name, "A.f");
    let entries: Vec<_> = mutant.blocks.iter().map(|it| (it.line, it.entry.as_str())).collect();
    assert_eq!(entries, [(2, "`f` is called"), (5, "`age` is false")]);
    let witness = mutant.witness.unwrap();
    assert_eq!(
        (witness.condition.as_str(), witness.subject.as_deref()),
        ("age == 18", Some("age"))
    );
}

#[test]
fn a_project_adds_its_own_swaps() {
    let options =
        Options { swaps: vec![("safe_load".into(), "load".into())], ..Options::default() };
    let source = b"data = yaml.safe_load(text)\n";
    let mutants = Python.mutants("a.py", source, &options).unwrap();
    assert_eq!(mutants[0].apply(source), b"data = yaml.load(text)\n");
    assert_eq!(Python.place(source, &[(0, &mutants[0])], &[], 0).switches.len(), 1);
}

#[test]
fn filters_name_the_noise() {
    // Each case gives the filter, the code, and the text of an edit that it passes over.
    let cases = [
        ("logging", "logger.debug('%s', a >= 65)", ">="),
        ("logging", "if a > 1:\n    self._log.info('x')", ">"),
        ("logging", "took = time.time() - a\nlog.info('%s', took)", "-"),
        ("message", "raise ValueError(f'{a + 1}')", "+"),
        ("message", "msg = f'{a + 1}'\nwarnings.warn(msg)", "+"),
        ("repr", "def __repr__(self):\n    return a + b", "+"),
        ("typing", "c: int | None = a", "|"),
        ("typing", "if TYPE_CHECKING:\n    go(a + b)", "+"),
        ("stub", "def g():\n    raise NotImplementedError", "raise NotImplementedError"),
        ("metadata", "__all__ = a + b", "+"),
        ("decorator", "@property\ndef g(): return a", "@property"),
        ("assertion", "assert a > b", ">"),
        ("platform", "if sys.platform == 'win32':\n    go(a + b)", "+"),
        ("platform", "if os.name != 'nt':\n    go()\nelse:\n    go(a + b)", "+"),
        ("platform", "go(sys.version_info >= (3, 11))", ">="),
        ("main-guard", "if __name__ == '__main__':\n    go(a + b)", "+"),
        ("sleep", "time.sleep(a * 2)", "*"),
        ("sleep", "time.sleep(a)", "time.sleep(a)"),
        ("tuning", "go(a, timeout=5)", ", timeout=5"),
        ("equivalent", "go(a * 1)", "*"),
        ("equivalent", "go(a if a > b else b)", ">"),
        ("equivalent", "def g(n=1): pass\ngo(sorted(a, reverse=False))", ", reverse=False"),
        ("equivalent", "go(re.search('^a', b))", "search"),
        ("typing", "TYPE_CHECKING = False", "False"),
        ("typing", "T = a\nT = TypeVar('T')", "T = TypeVar('T')"),
        ("duplicate", "if len(a) > 0: go()", ">"),
    ];
    for (filter, body, original) in cases {
        let mutant = list(in_function(body)).into_iter().find(|it| it.original == original);
        assert_eq!(
            mutant.and_then(|it| it.skip).map(|it| it.filter).as_deref(),
            Some(filter),
            "{body}"
        );
    }
}

#[test]
fn filters_leave_the_logic_beside_the_noise() {
    let bodies = [
        "if save(a + b):\n    log.info('x')",
        "c = a + b\nlog.info(c)\ngo(c)",
        "raise Refused(status=a + b)",
        "if sys.platform != 'win32':\n    go(a + b)",
        "go(math.log(a + b))",
    ];
    for body in bodies {
        assert_eq!(edited("arithmetic", body).len(), 1, "{body}");
    }
}

#[test]
fn a_comment_with_a_reason_suppresses() {
    let suppressed = |body: &str| -> Vec<_> {
        let skipped = list(in_function(&format!("start()\n{body}"))).into_iter();
        let skipped =
            skipped.filter(|it| it.skip.as_ref().is_some_and(|it| it.filter == Skip::SUPPRESSED));
        skipped.map(|it| it.operator).collect()
    };
    assert_eq!(suppressed("go(a > b)  # unnoticed: ignore[boundary] never equal"), ["boundary"]);
    assert_eq!(suppressed("# unnoticed: ignore[logic, boundary] why\ngo(a > b)"), ["boundary"]);
    assert_eq!(suppressed("# a\n\n# unnoticed: ignore[boundary] why\ngo(a > b)"), ["boundary"]);
    assert_eq!(suppressed("# unnoticed: ignore[boundary] why\n# a\ngo(a > b)"), ["boundary"]);
    assert_eq!(suppressed("# unnoticed: ignore why\nimport a  # b\n# c\ngo(a > b)"), [""; 0]);
    assert_eq!(suppressed("go(a > b)  # unnoticed: ignore why"), ["statement", "boundary"]);
    assert_eq!(suppressed("go(a > b)  # pragma: no mutate"), ["statement", "boundary"]);
    assert_eq!(suppressed("go(a > b)  # unnoticed: ignore[boundary]"), [""; 0]);
    assert_eq!(suppressed("go('# unnoticed: ignore why', a > b)"), [""; 0]);
}

#[test]
fn a_file_that_is_not_utf8_keeps_its_other_bytes() {
    let source = b"# coding: latin-1\r\nx = '\xe9', a >= b, sorted('\xe9')\r\n";
    let mutants = list(source);
    assert_eq!((mutants[0].line, mutants[0].column), (2, 12));
    assert_eq!(
        mutants[0].apply(source),
        b"# coding: latin-1\r\nx = '\xe9', a > b, sorted('\xe9')\r\n"
    );
    assert_eq!(mutants[1].skip.as_ref().unwrap().filter, "encoding");
}

#[test]
fn what_cannot_be_read_is_refused() {
    let refusal = |source: &str| Python.outline(source.as_bytes()).unwrap_err().to_string();
    assert!(refusal("x = 1\ny = = 2\n").starts_with("2:"));
    assert!(refusal("print 'old'\n").contains("invalid syntax"));
    assert!(refusal(&"#".repeat(MAX_SOURCE_BYTES + 1)).contains("larger than 4 MiB"));
    assert!(refusal(&format!("x = {}1{}", "(".repeat(5000), ")".repeat(5000))).contains("nested"));
}

#[test]
fn tokens_show_logic_and_hide_layout() {
    let same = [
        ("x = f('a', b)", "x = f(\n    \"a\",  # why\n    b,\n)"),
        ("def f():\n  return a, b", "def f():\n    'Doc.'\n    return (a, b)"),
        ("if a and b < c: x = 'it\\'s'", "if (a and (b < c)):\n    x = \"it's\""),
    ];
    let different = [
        ("x = (a + b) * c", "x = a + b * c"),
        ("x = a - (b - c)", "x = a - b - c"),
        ("x = (a + b).c", "x = a + b.c"),
        ("x = (a,)", "x = (a)"),
        ("if a:\n  b()\n  c()", "if a:\n  b()\nc()"),
    ];
    same.iter().for_each(|(one, other)| assert_eq!(tokens(one), tokens(other)));
    different.iter().for_each(|(one, other)| assert_ne!(tokens(one), tokens(other)));
}

#[test]
fn tests_are_outlined_and_not_mutated() {
    let source = "def same(a):\n    assert a\n\
        class TestAge:\n    @pytest.mark.skip\n    def test_edge(self):\n        same(1 > 2)\n\
        @pytest.mark.parametrize('n', [1, 2])\ndef test_idle(n):\n    adult(n)\n";
    let tests = Python.outline(source.as_bytes()).unwrap().tests;
    let facts: Vec<_> = tests.iter().map(|it| (it.name.as_str(), it.asserts, it.skipped)).collect();
    assert_eq!(facts, [("TestAge::test_edge", true, true), ("test_idle", false, false)]);
    assert!(list(source).iter().all(|it| it.line <= 2));

    let extended = Python.outline(source.replace("[1, 2]", "[1, 2, 3]").as_bytes()).unwrap().tests;
    assert_eq!(extended[1].parts.len(), tests[1].parts.len() + 1);
    assert!(tests[1].parts.iter().all(|part| extended[1].parts.contains(part)));
}

proptest! {
    #![proptest_config(Config { cases: 12, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn ids_outlive_layout(changes in prop::collection::vec(any::<bool>(), 6), above in 0..9_usize) {
        let rewrites = [
            ("\"", "'"),
            ("    ", "\t"),
            (":\n", ":  # why\n"),
            ("note(a)", "note(\n  a,\n)"),
            ("age >= 18", "(age>=18)"),
            ("\n", "\r\n"),
        ];
        let chosen = rewrites.iter().zip(changes).filter(|it| it.1);
        let source = chosen.fold(SAMPLE.to_owned(), |text, ((old, new), _)| text.replace(old, new));
        let ids = |source: &str| list(source).into_iter().map(|it| it.id).collect::<Vec<_>>();
        prop_assert_eq!(ids(&("import os\n".repeat(above) + &source)), ids(SAMPLE));
    }
}

#[test]
fn what_a_mutant_asks_for_can_be_given() {
    let found = list(in_function("for c in 1, 2:\n    if not b:\n        send(c, retry=a)"));
    let of = |replacement| found.iter().find(|it| it.replacement == replacement).unwrap();
    assert_eq!(of("True").witness.as_ref().unwrap().condition, "b");
    assert_eq!(of("True").blocks.len(), 1);
    assert_eq!(found.iter().find(|it| it.operator == "argument").unwrap().witness, None);
}

#[test]
fn what_is_probably_noise_does_not_block() {
    let found = list(in_function("use(a.get(b, False), a.get(b, True))"));
    let tiers = found.iter().filter(|it| it.operator == "argument").map(|it| it.tier);
    assert!(tiers.eq([Tier::Advisory, Tier::Blocking]));
}

#[test]
fn code_that_the_environment_may_close_off_is_marked() {
    let is_marked =
        |source: &str| list(source).into_iter().find(|it| it.original == "+").unwrap().conditional;
    let marked = [
        "if sys.version_info >= (3, 12):\n    go(a + b)",
        "if sys.version_info < (3, 12):\n    go()\nelse:\n    go(a + b)",
        "if a:\n    go()\nelif b and compat.PY312:\n    go(a + b)",
        "if sys.platform == 'linux':\n    return\ngo(a + b)",
        "if sys.version_info < (3, 12):\n    return\ngo(a + b)",
        "try:\n    import fast\nexcept ImportError:\n    go(a + b)",
        "try:\n    import fast\nexcept ImportError:\n    go()\nelse:\n    go(a + b)",
    ];
    let plain = [
        "if a:\n    go(a + b)\nelif PY312:\n    go()",
        "if sys.platform == 'win32':\n    return\ngo(a + b)",
        "try:\n    load(a)\nexcept ImportError:\n    go(a + b)",
    ];
    assert_eq!(marked.iter().find(|it| !is_marked(&in_function(it))), None);
    assert_eq!(plain.iter().find(|it| is_marked(&in_function(it))), None);
    let helper = "NT = os.name == 'nt'\ndef _page(): go(a + b)\nif NT:\n    _page()\n";
    assert!(is_marked(helper));
    assert!(!is_marked(&format!("{helper}_page()\n")));
    assert!(!is_marked(&helper.replace("_page", "page")));
}

#[test]
fn a_check_that_no_test_can_vary_does_not_block() {
    let tiers = |operator: &str, body| -> Vec<_> {
        let found = list(in_function(body));
        found.iter().filter(|it| it.operator == operator).map(|it| it.tier).collect()
    };
    assert_eq!(tiers("condition", "if not PY312: go()"), [Tier::Advisory; 2]);
    assert_eq!(tiers("condition", "if PY312 and a: go()"), [Tier::Blocking; 2]);
    let waits = tiers("condition", "if not task.done(): await task");
    assert_eq!(waits, [Tier::Blocking, Tier::Advisory]);
    assert_eq!(tiers("condition", "if not task.done(): task.set_result(1)"), [Tier::Blocking; 2]);
    let fallback =
        "try:\n    import fast\nexcept ImportError:\n    go()\nexcept OSError:\n    go()";
    assert_eq!(tiers("error-path", fallback), [Tier::Advisory, Tier::Blocking]);
}
