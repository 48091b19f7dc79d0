//! Where each filter stops. In these sources, `§` stands before the edit in question.

use unnoticed_model::{Mutant, Mutator};
use unnoticed_python::Python;

use crate::{assert_rows, list};

/// The last mutant that begins at the `§`, which is the narrowest.
pub fn marked(source: &str) -> Mutant {
    let at = source.find('§').unwrap();
    let found = list(source.replace('§', "")).into_iter().rfind(|it| it.start == at);
    found.unwrap_or_else(|| Mutant { operator: "none".into(), ..Mutant::default() })
}

#[track_caller]
fn assert_filter(filter: &str, passed_over: &[&str], kept: &[&str]) {
    assert!(Python.filters().iter().any(|it| it.0 == filter));
    let verdict = |source: &str| match marked(source) {
        Mutant { skip: Some(skip), .. } => skip.filter,
        Mutant { operator, .. } if operator == "none" => "no mutant".into(),
        _ => "kept".into(),
    };
    let rows = passed_over.iter().map(|it| (*it, filter));
    assert_rows(verdict, &rows.chain(kept.iter().map(|it| (*it, "kept"))).collect::<Vec<_>>());
}

#[test]
fn logging_is_what_only_feeds_a_log() {
    assert_filter(
        "logging",
        &[
            "x = getLogger(a §+ b)",
            "§await self.Logger.info(a)",
            "§metrics.inc(a)",
            "def f(): §log.info(a); log.info(b)",
            "def f(): §log.info(a)",
            "for a in sorted(b §+ c): log.info(a)",
            "if log.isEnabledFor(a) §and b: log.info(a)\nelif c: log.info(c)\nelse: log.info(b)",
            "def f():\n if a §> b:\n  c = len(a)\n  log.info(c)\n go()",
            "def f():\n c = a §+ b\n log.info(c)\n go(d.c, 'c')",
            "def f():\n c = a\n c §+= b\n log.info(c)",
        ],
        &[
            "§user.info(a)",
            "§log.rotate(a)",
            "§counter.inc(a)",
            "§metrics.reset(a)",
            "if a §> b: 'Doc.'",
            "if a §> b: log.info(a); go()",
            "if a §> b: log.info(a)\nelse: go()",
            "if (c := a §+ b): log.info(c)",
            "c = a §+ b\nlog.info(c)",
            "def f():\n c = save(a §+ b)\n log.info(c)",
            "def f():\n c = a §+ b\n go(c)\n log.info(c)",
            "def f():\n c = a §+ b\n log.info(c)\n return c + d",
            "def f():\n c = a §+ b\n log.info(c)\n d = c",
            "def f():\n d.c = a §+ b\n log.info(c)",
            "def f():\n c = a §+ b\n log.info(c)\n def g(): return c",
        ],
    );
}

#[test]
fn a_message_is_text_for_a_person() {
    assert_filter(
        "message",
        &[
            "add(a§, help=b)",
            "raise Refused(reason=f'{a §+ b}')",
            "error = KeyError(f'{a §+ b}')",
            "raise Refused('%d' % (a §+ b))",
            "def f():\n c = f'{a §+ b}'\n log.info(c)\n raise A(c)",
        ],
        &[
            "send(f'{a §+ b}')",
            "help(a §+ b)",
            "def f():\n c = a §+ b\n raise A(c)",
            "def f():\n c = f'{a §+ b}'\n send(c)",
        ],
    );
    assert_filter("repr", &[], &["§__repr__()"]);
}

#[test]
fn typing_is_what_only_a_checker_reads() {
    assert_filter(
        "typing",
        &[
            "x = cast(A §| B, c)",
            "x = cast((A §| B), c)",
            "if §typing.TYPE_CHECKING: go()",
            "x = §not TYPE_CHECKING",
            "_Name = A §| B",
            "Name = Union[A §| B]",
            "name: typing.TypeAlias = A §| B",
            "class A(Base[B §| C]): pass",
            "def f[T: A §| B](): pass",
            "type A = B §| C",
        ],
        &[
            "x = cast(A, b §| c)",
            "x = cast(A, (b §| c))",
            "x = go(a §| b)",
            "if TYPE_CHECKING: pass\nelse: §go()",
            "x = §not a",
            "x = §-TYPE_CHECKING",
            "MASK = A §| B",
            "mask = A §| B",
            "name: int = A §| B",
            "Name = a §+ b",
            "Name.mask = A §| B",
            "class A:\n Name = B §| C",
            "class A(base(b §| c)): pass",
        ],
    );
}

#[test]
fn a_stub_is_declared_or_refuses_to_run() {
    assert_filter(
        "stub",
        &["class A(Protocol):\n def f(a=§1): ...", "§@overload\ndef f(a=1): ..."],
        &[
            "def f(a=§1): pass",
            "def f(a=§1): 'Doc.'",
            "def f(): §go(); raise NotImplementedError",
            "def f(): §raise ValueError",
            "def f(): §return NotImplementedError",
            "@abstractmethod\ndef f(): §go()",
            "class A:\n §raise NotImplementedError",
        ],
    );
}

#[test]
fn declarations_are_told_by_name_and_place() {
    assert_filter(
        "metadata",
        &["VERSION = §1", "§__all__.append(a)"],
        &["class A:\n version = §1", "§names.append(a)"],
    );
    assert_filter(
        "decorator",
        &["§@functools.wraps(a)\ndef f(): pass"],
        &["§@retry\ndef f(): pass"],
    );
    assert_filter(
        "assertion",
        &["§assert_never(a)", "if a §> b: raise AssertionError(a)"],
        &[
            "if a §> b: raise ValueError(a)",
            "if a §> b: raise",
            "if a §> b: assert a\nelse: go()",
            "if a §> b: assert a; go()",
            "while a §> b: assert a",
        ],
    );
}

#[test]
fn a_branch_for_another_platform_is_passed_over() {
    let system = if cfg!(target_os = "macos") { "Darwin" } else { "Linux" };
    assert_filter(
        "platform",
        &[
            "if §_WINDOWS: go()",
            "if WINDOWS and a: §go()",
            "if a and WINDOWS: §go()",
            "if WINDOWS or PYPY: §go()",
            "if sys.platform.startswith('win'): §go()",
            "if sys.platform.startswith('win', 0): §go()",
            "x = sys.platform.§startswith(a)",
            &format!("if sys.platform not in ('{}', 'aix'): §go()", system.to_lowercase()),
            &format!("if platform.system() != '{system}': §go()"),
            "if os.name != 'posix': §go()",
            "if sys.implementation.name != 'cpython': §go()",
            "if platform.python_implementation() != 'CPython': §go()",
            "if sys.hexversion < 3: §go()",
            "if sys.version_info[0] <= 2: §go()",
            "if sys.version_info > (3,): go()\nelse: §go()",
            "if sys.version_info >= (3,): go()\nelse: §go()",
            "if a: go()\nelif not WINDOWS or b: go()\nelif c: go()\nelse: §go()",
        ],
        &[
            "if WINDOWS or a: §go()",
            "if a or WINDOWS: §go()",
            "if not WINDOWS and a: go()\nelse: §go()",
            "if not WINDOWS: §go()",
            "if WINDOWS: go()\nelse: §go()",
            "if os.name.startswith('po'): §go()",
            "if os.name.endswith('ix'): §go()",
            "if os.name == 'posix': §go()",
            "if os.name in ('nt', 'posix'): §go()",
            "if os.name == a: §go()",
            "if sys.version_info == a: §go()",
            "if sys.version_info >= (3,): §go()",
            "x = WINDOWS §and a",
        ],
    );
}

#[test]
fn start_up_and_tuning_are_passed_over() {
    assert_filter(
        "main-guard",
        &["if '__main__' == __name__: §go()"],
        &[
            "if __name__ != '__main__': §go()",
            "if name == '__main__': §go()",
            "if __name__ == 'app': §go()",
        ],
    );
    assert_filter(
        "optional-import",
        &["try: import a\nexcept ImportError as b: §go()"],
        &[
            "try: import a\nexcept OSError: §go()",
            "def f():\n try: import a\n except ImportError: §go()",
        ],
    );
    assert_filter(
        "tuning",
        &["x = lru_cache(a §+ b)"],
        &["x = lru_cache(§typed=a)", "x = timeout(a §+ b)"],
    );
}

#[test]
fn a_neutral_operand_or_a_clamp_makes_an_edit_equivalent() {
    assert_filter(
        "equivalent",
        &[
            "a §+ 0",
            "a §- 0",
            "a §** 1",
            "a §<< 0",
            "a §>> 0",
            "a §/= 1",
            "x = b if a §< b else a",
            "if a §> b: a = b",
            "if a §> b: return a\nreturn b",
            "if (a §>= b): return (b)\nelse: return a",
        ],
        &[
            "a §+ 1",
            "a §* 0",
            "a §// 1",
            "x = a if a §> b else c",
            "x = c if a §> b else a",
            "x = a if a §> b > c else b",
            "x = a if §a > b else b",
            "if a §> b: a += b",
            "if a §> b: a = b\nelse: go()",
            "if a §> b: return a\nelif c: return b",
            "if a §> b: return a\nraise b",
            "while a §> b: a = b",
        ],
    );
    assert_filter(
        "duplicate",
        &["if len(a) §<= 0: go()"],
        &[
            "if len(a) §> 1: go()",
            "if len(a) §>= 0: go()",
            "if size(a) §> 0: go()",
            "x = len(a) §> 0",
        ],
    );
}

#[test]
fn dropping_a_default_is_equivalent() {
    assert_filter(
        "equivalent",
        &[
            "def f(a=1): pass\nf(§1)",
            "def f(a='x'): pass\nf(§a=\"x\")",
            "go(§key=None)",
            "os.getenv(a§, default=None)",
            "a.setdefault(b§, None)",
            "sum(a§, start=0)",
            "int(a§, base=10)",
            "open(a§, mode='r')",
            "a.decode(§'utf-8')",
            "go(§shell=False)",
            "go(§exist_ok=False)",
            "sum(a§, 0)",
            "enumerate(a§, 0)",
            "range(a, b§, 1)",
            "int(a§, 10)",
            "open(a§, 'rt')",
            "a.encode(§'UTF-8')",
            "go(§encoding='utf8')",
            "go(§errors='strict')",
            "zip(a§, strict=False)",
            "run(a§, check=False)",
        ],
        &[
            "def f(a=1): pass\nf(§2)",
            "def f(a='x'): pass\nf(§'y')",
            "def f(a=b): pass\nf(§b)",
            "go(§key=a)",
            "sum(a§, 1)",
            "range(a, b§, 2)",
            "int(a§, 16)",
            "open(a§, 'w')",
            "a.encode(§'ascii')",
            "go(§errors='ignore')",
            "zip(a§, strict=True)",
            "go(§strict=False)",
            "def f(a=~1): pass\nf(§~1)",
            "range(§1)",
        ],
    );
}

#[test]
fn which_end_is_stripped_is_nothing_to_a_test_for_blank_text() {
    let same = ["if a.§strip(): go()", "go(not a.§rstrip(b))"];
    assert_filter("equivalent", &same, &["go(a.§strip())", "if a.§startswith(b): go()"]);
}

#[test]
fn an_anchor_or_a_last_return_makes_an_edit_equivalent() {
    assert_filter(
        "equivalent",
        &["re.§match('^a', b)", "def f():\n if a: §return"],
        &[
            "re.§match('a', b)",
            "re.§match('^a|b', c)",
            "re.§match('^a', b, re.M)",
            "re.§fullmatch('^a', b)",
            "other.§search('^a', b)",
            "def f():\n if a: §return\n go()",
            "def f():\n for a in b: §return",
        ],
    );
}

#[test]
fn a_suppression_needs_a_reason_and_covers_its_own_line() {
    let reason = |source: &str| marked(source).skip.map_or(String::new(), |it| it.reason);
    assert_rows(
        reason,
        &[
            ("a §> b  # unnoticed: ignore: - never equal ", "never equal"),
            ("a §> b  # unnoticed:ignore [boundary]: why", "why"),
            ("a §> b  # unnoticed: ignore[boundary] unnoticed: a[0]", "unnoticed: a[0]"),
            ("a §> b  # unnoticed: ignored why", ""),
            ("a = 1  # unnoticed: ignore why\na §> b", ""),
            ("x = (a  # unnoticed: ignore why\n §> b)", "why"),
            ("x = (a\n §> b)  # unnoticed: ignore why", "why"),
            ("def f():  # unnoticed: ignore why\n §go()", "why"),
        ],
    );
}

#[test]
fn a_letter_that_is_really_in_the_file_is_no_matter_of_encoding() {
    assert_filter("encoding", &[], &["x = §sorted(Z)"]);
    let found = list(b"x = '\xe9'\nreturn '\xe9'");
    assert!(found.len() == 2 && found.iter().all(|it| it.skip.is_none()));
}
