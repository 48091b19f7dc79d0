//! The edits to calls, their arguments and the collections that they search.

use crate::operators::assert_edits;
use crate::{assert_rows, list};

#[test]
fn only_an_optional_argument_is_dropped() {
    assert_edits(
        "argument",
        &[
            ("a.pop(b, c), a.pop(b)", &["a.pop(b), a.pop(b)"]),
            ("a.split(b, c)", &["a.split(b)"]),
            ("a.split(b, c=d)", &["a.split(c=d)", "a.split(b)"]),
            ("a.split(b, **c)", &["a.split(**c)"]),
            ("getattr(a, b, c), getattr(a, b)", &["getattr(a, b), getattr(a, b)"]),
            ("re.sub(a, b, c, d), re.sub(a, b, c)", &["re.sub(a, b, c), re.sub(a, b, c)"]),
            ("a.split(*b, c), a.format(b=c), os.path.split(a), a.split(b := c)", &[]),
            ("a.split(b for b in c)", &[]),
        ],
    );
}

#[test]
fn a_definition_in_the_file_tells_which_arguments_are_optional() {
    assert_edits(
        "argument",
        &[
            ("def f(a, /, b=0): pass\nf(x)\nf(x, y)", &["f(x)"]),
            ("def f(a, *, b, c=0): pass\nf(x, b=y, c=z)", &["f(x, b=y)"]),
            ("def f(*a, b=0, **c): pass\nf(x, y)\nf(d=z)", &["f()"]),
            ("def f(a: int): pass\nf(a=x)", &[]),
            ("def f(a): pass\ndef f(a): pass\nf(a=x)", &["f()"]),
            ("def f(a): pass\nother.f(a=x)", &["other.f()"]),
            ("class A:\n def __init__(self, a=0): pass\nA(x)", &["A()"]),
            ("class A:\n def f(self, a=0):\n  self.f(x)\n  cls.f(x)", &["self.f()", "cls.f()"]),
            ("class A:\n @staticmethod\n def f(a, b=0):\n  cls.f(x)\n  cls.f(x, y)", &["cls.f(x)"]),
        ],
    );
}

#[test]
fn a_dropped_item_takes_its_comma_and_leaves_the_line_breaks() {
    let texts = |source: &str| -> Vec<_> {
        let dropped = list(source).into_iter().filter(|it| it.operator != "statement");
        dropped.map(|it| String::from_utf8(it.apply(source.as_bytes())).unwrap()).collect()
    };
    assert_rows(
        texts,
        &[
            ("go(a=b,\n c=d)", ["go(\n c=d)", "go(a=b,\n )"]),
            ("go(a=b, c=d,)", ["go(c=d,)", "go(a=b, )"]),
            ("isinstance(a, (B, C,))", ["isinstance(a, (C,))", "isinstance(a, (B, ))"]),
        ],
    );
}

#[test]
fn a_member_is_dropped_from_a_short_collection_that_is_searched() {
    assert_edits(
        "member",
        &[
            ("a not in [b, c]", &["a not in [c]", "a not in [b]"]),
            ("a in ({b, c})", &["a in ({c})", "a in ({b})"]),
            ("issubclass(a, (B, C))", &["issubclass(a, (C,))", "issubclass(a, (B,))"]),
            ("a.endswith((b, c))", &["a.endswith((c,))", "a.endswith((b,))"]),
            ("a in [b], a == [b, c], go((b, c)), a in [(b := c), d]", &[]),
            ("for a in (b, c): pass", &[]),
        ],
    );
    let count = |source: &str| list(source).iter().filter(|it| it.operator == "member").count();
    assert_rows(
        count,
        &[("a in (1, 2, 3, 4, 5, 6, 7, 8)", 8), ("a in (1, 2, 3, 4, 5, 6, 7, 8, 9)", 0)],
    );
}

#[test]
fn a_call_is_swapped_for_one_that_differs_and_exists() {
    assert_edits(
        "near-miss",
        &[
            ("min(a), copy.deepcopy(a)", &["max(a), copy.deepcopy(a)", "min(a), copy.copy(a)"]),
            ("max = 1\nmin(a)", &[]),
            ("def max(): pass\nmin(a)", &[]),
            ("search = re.match(a, b)", &["search = re.search(a, b)"]),
            (
                "a.split(b, 1), a.rsplit(b, 1)",
                &["a.rsplit(b, 1), a.rsplit(b, 1)", "a.split(b, 1), a.split(b, 1)"],
            ),
            ("a.split(b), a.rsplit(b), re.split(a, b), shlex.split(a, b)", &[]),
            (
                "self.find(a), cls.find(a), find(a), self.a.find()()",
                &["self.find(a), cls.find(a), find(a), self.a.rfind()()"],
            ),
        ],
    );
}

#[test]
fn a_tidying_step_is_dropped_where_its_value_is_used() {
    assert_edits(
        "chain",
        &[
            ("x = sorted(a, key=b)", &["x = a"]),
            ("x = sorted({a})", &["x = ({a})"]),
            ("x = sorted(a\n.b)", &["x = (a"]),
            ("a.copy()\nx = await a.copy()", &[]),
            ("x = sorted(*a), round(number=a), self.copy(), os.replace(a, b), a.go()", &[]),
            ("x = cls.copy(), super().copy(), shutil.copy(a, b), dataclasses.replace(a)", &[]),
            ("x = a.strip(b := c)", &[]),
        ],
    );
}
