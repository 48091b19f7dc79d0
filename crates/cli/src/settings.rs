//! `unnoticed.toml`, and which side of a change each part of it comes from.

use std::collections::BTreeMap;

use anyhow::Result;
use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use serde::{Deserialize, Serialize};
use unnoticed_engine::Level;
use unnoticed_git::{Change, Snapshot};
use unnoticed_model::{Lines, Operator};
use unnoticed_review::{LoopSettings, Policy, ReviewSettings};
use unnoticed_runner::{PythonSettings, RustSettings, TestSettings};

use crate::usage;

pub const FILE: &str = "unnoticed.toml";
const VERSION: u32 = 1;

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default, rename_all = "kebab-case")]
pub struct Settings {
    version: u32,
    pub exclude: Vec<String>,
    pub operators: BTreeMap<String, Level>,
    pub swaps: BTreeMap<String, String>,
    pub cache_mb: u64,
    pub tests: TestSettings,
    pub rust: RustSettings,
    pub python: PythonSettings,
    pub gate: Policy,
    pub review: ReviewSettings,
    #[serde(rename = "loop")]
    pub fix_loop: LoopSettings,
}

impl Default for Settings {
    fn default() -> Self {
        let (exclude, operators, swaps, tests, rust, python, gate, review, fix_loop) =
            Default::default();
        Self {
            version: VERSION,
            exclude,
            operators,
            swaps,
            cache_mb: 20 << 10,
            tests,
            rust,
            python,
            gate,
            review,
            fix_loop,
        }
    }
}

pub struct InForce {
    pub settings: Settings,
    /// For running the base's tests.
    pub on_base: Settings,
    /// What a reader of the verdict should know of the change's edits to the file.
    pub notices: Vec<String>,
}

impl InForce {
    pub fn alike(settings: Settings) -> Self {
        Self { on_base: settings.clone(), settings, notices: Vec::new() }
    }
}

impl Settings {
    /// The change may say how its tests are run, and nothing else.
    pub fn of(change: &Change) -> Result<InForce> {
        let read = |snapshot: &Snapshot, name: &str| {
            Self::parse(name, &snapshot.read(FILE)?.unwrap_or_default())
        };
        let head = read(&change.head, FILE)?;
        let base = read(
            &change.base_tip,
            &format!("{FILE} on the base (pass `--config {FILE}` to do without it)"),
        )?;
        if !change.files.iter().any(|file| file.path() == FILE) {
            return Ok(InForce::alike(base));
        }
        let TestSettings { writable, pass_env, carry, .. } = base.tests.clone();
        let tests = TestSettings { writable, pass_env, carry, ..head.tests.clone() };
        let used =
            Self { tests, rust: head.rust.clone(), python: head.python.clone(), ..base.clone() };
        let mut notices = Vec::new();
        if let Some(changed) = used.differences(&base) {
            notices.push(format!("this change alters how tests are run: {changed}"));
        }
        if let Some(ignored) = head.differences(&used) {
            notices.push(format!(
                "the base's settings hold until this change is merged, so these are not in force \
                 (try them with `--config {FILE}`): {ignored}"
            ));
        }
        Ok(InForce { settings: used, on_base: base, notices })
    }

    pub fn parse(name: &str, bytes: &[u8]) -> Result<Self> {
        let settings: Self = toml::from_slice(bytes).map_err(|error| {
            let line = error.span().map_or(1, |span| Lines::new(bytes).line(span.start));
            usage(format!("{name}:{line}: {}", with_suggestion(error.message())))
        })?;
        if settings.version != VERSION {
            return Err(usage(format!(
                "{name} is of version {}; update unnoticed, which reads {VERSION}",
                settings.version
            )));
        }
        let known: Vec<_> = Operator::ALL.iter().map(|operator| operator.id).collect();
        if let Some(unknown) = settings.operators.keys().find(|id| !known.contains(&id.as_str())) {
            let text = String::from_utf8_lossy(bytes);
            let line =
                text.lines().position(|line| line.contains(unknown.as_str())).unwrap_or_default()
                    + 1;
            let advice =
                nearest(unknown, &known).unwrap_or("docs/operators.md lists them".to_owned());
            return Err(usage(format!(
                "{name}:{line}: there is no operator `{unknown}`; {advice}"
            )));
        }
        settings.excluded().map_err(|error| usage(format!("{name}: {error}")))?;
        Ok(settings)
    }

    /// A pattern that names a folder covers all that is in it.
    pub fn excluded(&self) -> Result<GlobSet, globset::Error> {
        let mut set = GlobSetBuilder::new();
        for pattern in
            self.exclude.iter().map(|pattern| pattern.trim_start_matches("./").trim_matches('/'))
        {
            for pattern in [pattern, &format!("{pattern}/**")] {
                set.add(GlobBuilder::new(pattern).literal_separator(true).build()?);
            }
        }
        set.build()
    }

    /// Our values for the keys at which `other` has another.
    fn differences(&self, other: &Self) -> Option<String> {
        fn walk(
            key: &str,
            ours: &serde_json::Value,
            theirs: &serde_json::Value,
            found: &mut Vec<String>,
        ) {
            match ours
                .as_object()
                .filter(|_| key.is_empty() || !["operators", "swaps"].contains(&key))
            {
                _ if ours == theirs => {}
                Some(table) => table.iter().for_each(|(name, value)| {
                    walk(
                        format!("{key}.{name}").trim_start_matches('.'),
                        value,
                        &theirs[name],
                        found,
                    );
                }),
                None => found.push(format!("{key} = {ours}")),
            }
        }
        let mut found = Vec::new();
        walk("", &serde_json::json!(self), &serde_json::json!(other), &mut found);
        (!found.is_empty()).then(|| found.join(", "))
    }
}

/// Serde lists every name that it expected; one that is nearly right says more.
fn with_suggestion(message: &str) -> String {
    let names: Vec<_> = message.split('`').skip(1).step_by(2).collect();
    match (message.split_once(", expected"), names.split_first()) {
        (Some((fault, _)), Some((wrong, known))) if fault.starts_with("unknown") => {
            nearest(wrong, known).map_or(message.to_owned(), |advice| format!("{fault}; {advice}"))
        }
        _ => message.to_owned(),
    }
}

fn nearest(wrong: &str, known: &[&str]) -> Option<String> {
    let likeness = |name: &&str| strsim::jaro_winkler(&wrong.to_lowercase(), name);
    let best = known.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    best.filter(|name| likeness(name) > 0.8).map(|name| format!("did you mean `{name}`?"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn error(text: &str) -> String {
        Settings::parse("f", text.as_bytes()).err().expect("it is refused").to_string()
    }

    #[test]
    fn a_misspelt_setting_gets_its_line_and_a_suggestion() {
        assert_eq!(
            error("[tests]\n\npass_env = []"),
            "f:3: unknown field `pass_env`; did you mean `pass-env`?"
        );
        assert_eq!(
            error("[operators]\nboundry = 'off'"),
            "f:2: there is no operator `boundry`; did you mean `boundary`?"
        );
        assert!(error("version = 2").contains("update unnoticed"));
    }

    #[test]
    fn a_bom_and_crlf_change_nothing() {
        let settings =
            Settings::parse("f", "\u{feff}exclude = ['./gen/', 'src/*.py']\r\n".as_bytes())
                .unwrap();
        let excluded = settings.excluded().unwrap();
        assert_eq!(
            ["gen/a/b.rs", "src/a.py", "src/a/b.py"].map(|it| excluded.is_match(it)),
            [true, true, false]
        );
    }
}
