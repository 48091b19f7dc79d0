use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

use anyhow::Result;
use camino::Utf8Path;
use tempfile::TempDir;
use unnoticed_engine::{Engine, Language, Request, Settings};
use unnoticed_git::{Cache, Change, Repository};
use unnoticed_model::{Event, Judged, Judgement};

use crate::language::{Runner, Toy};

/// What it shows, its mutants, its tests, and what is expected.
pub type Row = [&'static str; 4];

/// A repository whose change is all that has not been committed.
pub struct Checkout {
    pub settings: Settings,
    pub request: Request,
    pub runner: Runner,
    /// As the base's settings have it, where they differ.
    pub base_runner: Option<Runner>,
    pub repository: Repository,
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
        let (exclude, options, operators, tests, request, runner, base_runner) = Default::default();
        let settings =
            Settings { exclude, options, operators, tests, jobs: 1, plain: false, budget: None };
        Self {
            settings,
            request,
            runner,
            base_runner,
            repository,
            base: None,
            change: None,
            _folder: folder,
        }
    }

    /// A project for each row, in a folder named by its number.
    pub fn of(rows: &[Row]) -> Self {
        let mut checkout = Self::new();
        for (folder, [_, code, tests, _]) in rows.iter().enumerate() {
            checkout.project(&folder.to_string(), code, tests);
        }
        checkout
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

    /// Puts a folder where a project's file of this kind belongs.
    pub fn block_in_cache(&self, kind: &str, project: &str) {
        let name = format!("{kind}-{}", unnoticed_model::Id::of([project]));
        fs::create_dir_all(self.repository.cache_dir().join(name)).unwrap();
    }

    pub fn commit(&mut self) {
        git(self.repository.root(), "add -A");
        git(self.repository.root(), "-c user.name=A -c user.email=a@example.com commit -qm base");
        (self.base, self.change) = (Some("HEAD"), None);
    }

    pub fn judge(&mut self) -> Judgement {
        self.try_judge(&|_| {}).unwrap()
    }

    pub fn try_judge(&mut self, listener: &(dyn Fn(&Event) + Sync)) -> Result<Judgement> {
        self.with_engine(|engine, request| engine.judge(request, listener))
    }

    pub fn list(&mut self) -> Judgement {
        self.with_engine(|engine, request| engine.list(request)).unwrap()
    }

    fn with_engine<R>(&mut self, work: impl FnOnce(&Engine, &Request) -> R) -> R {
        *self.runner.log() = Default::default();
        let (repository, settings) = (&self.repository, &self.settings);
        let change = self
            .change
            .take()
            .unwrap_or_else(|| repository.change_under(self.base, None, &|_| None).unwrap());
        let both = |runner: &Runner| {
            [(&Toy("toy"), runner.clone()), (&Toy("other"), Runner::default())]
                .map(|(mutator, runner)| Language { mutator, adapter: Box::new(runner) })
        };
        let (languages, mut on_base) = (&both(&self.runner), self.base_runner.as_ref().map(both));
        on_base.iter_mut().for_each(|it| it.reverse());
        let base_languages = on_base.as_ref().map_or(&[][..], |it| it);
        let engine = Engine { repository, change: &change, languages, base_languages, settings };
        let result = work(&engine, &self.request);
        self.change = Some(change);
        result
    }

    /// The tests and real edits of the last run, each once and in the alphabet's order.
    pub fn ran(&self) -> String {
        let log = self.runner.log();
        Vec::from_iter(log.ran.iter().map(String::as_str).collect::<BTreeSet<_>>()).join(" ")
    }
}

/// The outcomes of a project's mutants, each with its killer: `killed::t survived`.
pub fn outcomes(judgement: &Judgement, folder: &str) -> String {
    let file = format!("{folder}/code.toy");
    let word = |it: &Judged| it.outcome.name().to_owned() + it.killed_by.as_deref().unwrap_or("");
    let own = judgement.mutants.iter().filter(|it| it.mutant.file == file);
    own.map(word).collect::<Vec<_>>().join(" ")
}

pub fn count(texts: &[String], words: &str) -> usize {
    texts.iter().filter(|text| text.contains(words)).count()
}

fn git(folder: &Utf8Path, arguments: &str) {
    let mut git = Command::new("git");
    git.env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
    assert!(git.args(arguments.split(' ')).current_dir(folder).status().unwrap().success());
}
