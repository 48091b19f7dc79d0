//! The adapter for pytest. Each slot has a server inside pytest that forks a process per trial.

mod bytecode;
mod environment;
mod interpreter;
mod protocol;
mod server;
mod suite;

use anyhow::Result;
use unnoticed_model::fingerprint;

use crate::layout::{self, Layout, Role};
use crate::suite::words;
use crate::{Adapter, Bench, FileEdit, PythonSettings, Suite};

const MARKERS: [&str; 9] = [
    ".pytest.ini",
    ".pytest.toml",
    "pyproject.toml",
    "pytest.ini",
    "pytest.toml",
    "setup.cfg",
    "setup.py",
    "tox.ini",
    "manage.py",
];
const TOOLING: [&str; 5] = ["setup.py", "noxfile.py", "fabfile.py", "hatch_build.py", "manage.py"];

pub struct Pytest(pub PythonSettings);

impl Adapter for Pytest {
    fn role(&self, layout: &Layout, file: &str) -> Role {
        let name = layout::name(file);
        let is_package = |folder: &str| layout.has(folder, "__init__.py");
        let in_package = |path: &str| {
            let parent = layout::folders(path).next().unwrap_or_default();
            is_package(parent) || layout::name(parent) == "src"
        };
        // Inside a package, `testing` or `examples` is a part of the product, as is a `docs` app.
        let conventional = |folder: &&str| match layout::name(folder) {
            "tests" => true,
            "doc" | "docs" if is_package(folder) => false,
            _ => !in_package(folder),
        };
        if let Some(role) =
            layout::folders(file).filter(conventional).find_map(layout::role_of_folder)
        {
            return role;
        }
        let says = |words: &[&str]| {
            let source = layout.snapshot.read(file).ok().flatten().unwrap_or_default();
            words.iter().any(|word| String::from_utf8_lossy(&source).contains(word))
        };
        // `ab_test.py` and a Celery `tasks.py` are what they hold, whatever their names suggest.
        let holds_tests =
            || !in_package(file) || says(&["def test", "class Test", "unittest", "pytest"]);
        let is_tooling = || {
            TOOLING.contains(&name) || name == "tasks.py" && says(&["from invoke", "import invoke"])
        };
        if name == "conftest.py" || is_test_file(file) && holds_tests() {
            Role::Test
        } else if !in_package(file) && is_tooling() {
            Role::Other("build script")
        } else {
            Role::Production
        }
    }

    fn silenced_by(&self, edit: &FileEdit) -> Vec<String> {
        let mut stems =
            edit.words_if_named(&[&MARKERS[..], &["conftest.py", "unnoticed.toml"]].concat());
        stems.retain(|stem| is_test_file(&format!("{stem}.py")));
        if is_test_file(edit.old_path) && !is_test_file(edit.path) {
            stems.push(layout::name(edit.old_path).trim_end_matches(".py").to_owned());
        }
        stems
    }

    /// By a subclass, or by an import into another test file.
    fn lends_tests(&self, layout: &Layout, file: &str) -> Result<bool> {
        let stem = layout::name(file).trim_end_matches(".py");
        let files: Vec<_> = layout.under("").filter(|other| is_test_file(other)).collect();
        let borrows = |(other, source): (&&str, Option<Vec<u8>>)| {
            let text = String::from_utf8_lossy(&source.unwrap_or_default()).into_owned();
            let headers = text.lines().filter_map(|line| line.strip_prefix("class "));
            let classes: Vec<_> =
                headers.clone().filter_map(|header| words(header).next()).collect();
            let mut bases = headers.flat_map(|header| words(header).skip(1));
            *other == file && bases.any(|base| classes.contains(&base))
                || text
                    .lines()
                    .any(|line| line.contains("import ") && words(line).any(|it| it == stem))
        };
        Ok(files.iter().zip(layout.snapshot.read_many(&files)?).any(borrows))
    }

    fn comment(&self) -> &'static str {
        "#"
    }

    fn project(&self, layout: &Layout, file: &str) -> Option<String> {
        let has_tests = |folder: &&str| layout.under(folder).any(is_test_file);
        let marked = |folder: &&str| MARKERS.iter().any(|marker| layout.has(folder, marker));
        let folders = || layout::folders(file);
        let found = folders().filter(marked).find(has_tests).or_else(|| Some("").filter(has_tests));
        let found = found.or_else(|| folders().find(marked));
        found.or(file.ends_with(".py").then_some("")).map(str::to_owned)
    }

    fn has_command(&self) -> bool {
        self.0.command.is_some()
    }

    fn canary(&self, file: &str) -> Option<&'static [u8]> {
        (self.has_command() && file.ends_with(".py")).then_some(b"import os\nos._exit(9)\n")
    }

    fn settings(&self) -> String {
        fingerprint([format!("{:?}", self.0)])
    }

    fn open<'a>(&'a self, bench: &'a Bench<'a>) -> Result<Box<dyn Suite + 'a>> {
        Ok(Box::new(suite::PytestSuite::open(bench, &self.0)?))
    }
}

fn is_test_file(file: &str) -> bool {
    let name = layout::name(file);
    name.ends_with(".py") && name.starts_with("test_")
        || name.ends_with("_test.py")
        || name == "tests.py"
}
