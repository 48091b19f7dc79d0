//! docs/operators.md, which is made from what the mutators say of themselves.

use std::fs;

use unnoticed_model::{Mutator, Operator, Rule, Tier};
use unnoticed_python::Python;
use unnoticed_rust::Rust;

use crate::clients::ours;

const LANGUAGES: [(&str, &dyn Mutator); 2] = [("Rust", &Rust), ("Python", &Python)];

const INTRODUCTION: &str = r#"<!-- Generated. To rewrite: UPDATE_DOCS=1 cargo test --test e2e operators -->
# Operators

An operator is a kind of edit, and its id means the same in both languages. A survivor of a
*blocking* operator fails the run; one of an *advisory* operator is only reported. Change a tier, or
switch an operator off, in `unnoticed.toml`:

```toml
[operators]
constant = "blocking"   # or "advisory", or "off"
```
"#;

const SUPPRESSIONS: &str = r#"
## Suppressions

A comment passes over the mutants of its line, or of the code below if it stands alone. It needs a
reason, and can name operators.

```rust
// unnoticed: ignore[boundary, constant] any size near this one will do
let is_large = bytes.len() > 4096;
```

```python
retries = 3  # unnoticed: ignore tuned in production
```

`#[mutants::skip]`, also inside `cfg_attr`, and `# pragma: no mutate` are honoured too. A suppression
that the change itself adds is a [waiver](review-loop.md#waivers).
"#;

#[test]
fn the_page_of_operators_is_current() {
    let (path, page) = (ours("docs/operators.md"), page());
    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs::write(&path, &page).unwrap();
    }
    assert!(fs::read_to_string(path).unwrap() == page, "it is stale; run again with UPDATE_DOCS=1");
}

fn page() -> String {
    let mut page =
        INTRODUCTION.to_owned() + "\n| Operator | Tier | A survivor means |\n| --- | --- | --- |\n";
    for Operator { id, tier, gap, .. } in Operator::ALL {
        let tier = if *tier == Tier::Blocking { "blocking" } else { "advisory" };
        page += &format!("| [`{id}`](#{id}) | {tier} | {gap} |\n");
    }
    for Operator { id, remedy, .. } in Operator::ALL {
        page += &format!("\n## {id}\n\nRemedy: {remedy}.\n");
        for (language, mutator) in LANGUAGES {
            let rule = mutator.rules().into_iter().find(|rule| rule.operator.id == *id);
            let Some(Rule { summary, before, after, .. }) = rule else { continue };
            let side = |sign, code: &str| -> String {
                code.lines()
                    .map(|line| format!("{sign} {line}").trim_end().to_owned() + "\n")
                    .collect()
            };
            let example = side('-', before) + &side('+', after);
            page += &format!("\n**{language}.** {summary}\n\n```diff\n{example}```\n");
        }
    }
    page += "\n## Filters\n\nA filter passes over edits that no test should have to notice. They stay \
             in the report as `skipped`, with its name.\n\n\
             | Language | Filter | Passes over |\n| --- | --- | --- |\n";
    for (language, mutator) in LANGUAGES {
        for (name, what) in mutator.filters() {
            page += &format!("| {language} | `{name}` | {} |\n", what.replace('|', "\\|"));
        }
    }
    page + SUPPRESSIONS
}
