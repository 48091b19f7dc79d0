use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

use camino::Utf8Path;
use tempfile::TempDir;
use unnoticed_engine::{Engine, Language, Request, Settings};
use unnoticed_git::{Cache, Change, Repository};
use unnoticed_model::{Judged, Judgement};

use crate::language::{Runner, Toy};

/// A repository whose change is all that has not been committed.
pub struct Checkout {
    pub settings: Settings,
    pub request: Request,
    pub runner: Runner,
    repository: Repository,
    base: Option<&'static str>,
    change: Option<Change>,
    _folder: TempDir,
}

impl Checkout {
    pub fn new() -> Self {
        let folder = TempDir::new().unwrap();
        let top = Utf8Path::from_path(folder.path()).unwrap();
        git(top, "init -q --template= repo");
        let cache = Cache::at(&top.join("cache")).unwrap();
        let repository = Repository::discover(&top.join("repo"), &cache).unwrap();
        let (exclude, options, operators, tests, request, runner) = Default::default();
        let settings =
            Settings { exclude, options, operators, tests, jobs: 1, plain: false, budget: None };
        Self { settings, request, runner, repository, base: None, change: None, _folder: folder }
    }

    /// `; ` ends a line.
    pub fn write(&mut self, path: &str, lines: &str) {
        let path = self.repository.root().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, lines.replace("; ", "\n") + "\n").unwrap();
        self.change = None;
    }

    pub fn project(&mut self, folder: &str, code: &str, tests: &str) {
        self.write(&format!("{folder}/code.toy"), code);
        self.write(&format!("{folder}/tests.toy"), &format!("# tests; {tests}"));
    }

    pub fn commit(&mut self) {
        git(self.repository.root(), "add -A");
        git(self.repository.root(), "-c user.name=A -c user.email=a@example.com commit -qm base");
        (self.base, self.change) = (Some("HEAD"), None);
    }

    pub fn judge(&mut self) -> Judgement {
        self.runner.log.lock().unwrap().clear();
        let (repository, settings) = (&self.repository, &self.settings);
        let change = self
            .change
            .take()
            .unwrap_or_else(|| repository.change_under(self.base, None, &|_| None).unwrap());
        let languages = &[Language { mutator: &Toy, adapter: Box::new(self.runner.clone()) }];
        let engine =
            Engine { repository, change: &change, languages, base_languages: &[], settings };
        let judgement = engine.judge(&self.request, &|_| {}).unwrap();
        self.change = Some(change);
        judgement
    }

    /// The tests and real edits of the last run, each once and in the alphabet's order.
    pub fn ran(&self) -> String {
        let log = self.runner.log.lock().unwrap();
        Vec::from_iter(log.iter().map(String::as_str).collect::<BTreeSet<_>>()).join(" ")
    }
}

/// The outcomes of a project's mutants, each with its killer: `killed::t survived`.
pub fn outcomes(judgement: &Judgement, folder: &str) -> String {
    let file = format!("{folder}/code.toy");
    let word = |it: &Judged| it.outcome.name().to_owned() + it.killed_by.as_deref().unwrap_or("");
    let own = judgement.mutants.iter().filter(|it| it.mutant.file == file);
    own.map(word).collect::<Vec<_>>().join(" ")
}

fn git(folder: &Utf8Path, arguments: &str) {
    let mut git = Command::new("git");
    git.env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
    assert!(git.args(arguments.split(' ')).current_dir(folder).status().unwrap().success());
}
