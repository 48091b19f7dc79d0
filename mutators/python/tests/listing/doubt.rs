//! Mutants that run, and that count for less. `§` stands before the edit in question.

use unnoticed_model::Tier;

use crate::assert_rows;
use crate::filters::marked;

#[test]
fn only_what_is_in_doubt_stops_blocking() {
    assert_rows(
        |source| marked(source).tier == Tier::Advisory,
        &[
            ("a.pop(b§, False)", false),
            ("a.get(b§, flag=False)", false),
            ("if §not task.ready(): await task", false),
            ("if §not task.done: await task", false),
            ("if §task.done(): await task", false),
            ("x = await task if §not task.done() else b", false),
            ("if §PY38 or (compat.WIN): go()", true),
            ("NEW = PY38\nif §NEW: go()", true),
            ("NEW = a\nif §NEW: go()", false),
            ("if §_PY38: go()", true),
            ("if §PY38(): go()", false),
            ("try: from a import b\nexcept §ImportError as c: pass", true),
            ("try: import a\nexcept ImportError: §raise A", false),
        ],
    );
}

#[test]
fn a_check_marks_only_what_it_governs() {
    assert_rows(
        |source| marked(source).conditional,
        &[
            ("if PY38 §and a: go()", false),
            ("if a and not (PY38): §go()", true),
            ("if go(PY38): §go()", false),
            ("x = a §+ b if PY38 else c", true),
            ("x = a §+ b if c else PY38", false),
            ("try: import a; go()\nexcept ImportError: §go()", true),
            ("try: import a; §go()\nexcept ImportError: pass", false),
            ("try: import a\nexcept OSError: pass\nelse: §go()", false),
            ("def f():\n if PY38: go(); return\n §go()", true),
            ("def f():\n if PY38: go()\n §go()", false),
            ("def f():\n if a: return\n §go()", false),
            ("def f():\n if PY38: 'Doc.'\n §go()", false),
            ("def f():\n if §PY38: return\n go()", false),
            ("def __f(): §go()\nif PY38: __f()", true),
            ("def _f(): §go()\nif WINDOWS and _f(): go()", true),
            ("def _f(): §go()\nif a and _f(): go()", false),
            ("def _f(): §go()\nx = WINDOWS and _f()", false),
            ("def _f(): §go()\n_f()\nif PY38: _f()", false),
            ("def __f__(): §go()\nif PY38: __f__()", false),
            ("def _f(): §go()", false),
        ],
    );
}
