//! Each folder is a project with a `code.toy` of mutants and a `tests.toy` of tests, one a line.
//! A line is a name and some words, such as `t runs:ab fails:a`. A mutant's name is one letter.

use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use anyhow::Result;
use unnoticed_model::{
    Block, Function, Id, Mark, Mutant, Mutator, Options, Outline, Placed, Rule, Skip, TestFunction,
    Tier, Token, Unparsable,
};
use unnoticed_runner::{Adapter, Bench, FileEdit, Layout, Role, Suite};

use crate::suite::Scripted;

pub const CANARY: &[u8] = b"broken";

pub struct Line {
    pub name: String,
    words: Vec<String>,
    start: usize,
    end: usize,
}

impl Line {
    /// Passes over comments, which stand for a file's helpers.
    pub fn all(source: &[u8]) -> Vec<Self> {
        let text = str::from_utf8(source).unwrap();
        let line = |line: &str| {
            let start = line.as_ptr().addr() - text.as_ptr().addr();
            let mut words = line.split(' ').map(str::to_owned);
            let name = words.next().filter(|name| !["", "#"].contains(&&**name))?;
            Some(Self { name, words: words.collect(), start, end: start + line.len() })
        };
        text.lines().filter_map(line).collect()
    }

    pub fn is(&self, word: &str) -> bool {
        self.words.iter().any(|it| it == word)
    }

    /// What follows `verb:`.
    pub fn get(&self, verb: &str) -> &str {
        self.words.iter().find_map(|it| it.strip_prefix(verb)?.strip_prefix(':')).unwrap_or("")
    }

    /// A line that names a function is the whole of it. The others share one.
    fn function(&self) -> Function {
        match self.get("in") {
            "" => Function { name: "parse".to_owned(), ..Function::default() },
            name => {
                let (start, end, fingerprint) = (self.start, self.end, self.words.join(" "));
                Function { name: name.to_owned(), line: 0, start, end, fingerprint }
            }
        }
    }
}

/// With its name, which its files end in.
pub struct Toy(pub &'static str);

impl Mutator for Toy {
    fn language(&self) -> &'static str {
        self.0
    }

    fn extension(&self) -> &'static str {
        self.0
    }

    fn rules(&self) -> Vec<&'static Rule> {
        Vec::new()
    }

    fn filters(&self) -> Vec<(&'static str, &'static str)> {
        Vec::new()
    }

    fn mutants(&self, file: &str, source: &[u8], _: &Options) -> Result<Vec<Mutant>, Unparsable> {
        // A digit is the block that the mutant on that line guards.
        let block = |name: char| Block {
            start: name as usize,
            line: name.to_digit(10).unwrap_or(0),
            entry: name.into(),
        };
        let mutant = |(line, it): (u32, Line)| Mutant {
            id: Id::of([file, &it.name]),
            file: file.to_owned(),
            line,
            start: it.start,
            end: it.start + it.get("spans").parse().unwrap_or(1),
            tier: if it.is("advisory") { Tier::Advisory } else { Tier::Blocking },
            skip: it.is("skip").then(|| Skip { filter: "toy".into(), reason: String::new() }),
            replacement: format!("{} edited", it.name),
            function: (!it.is("global")).then(|| it.function()),
            blocks: it.get("inside").chars().map(block).collect(),
            original: it.name,
            ..Mutant::default()
        };
        Ok((1..).zip(Line::all(source)).map(mutant).collect())
    }

    fn outline(&self, source: &[u8]) -> Result<Outline, Unparsable> {
        let lines = Line::all(source);
        let token = |it: &Line| Token { start: it.start, text: it.name.clone() };
        let test = |(line, it): (u32, &Line)| TestFunction {
            name: it.name.split('[').next().unwrap().to_owned(),
            line,
            range: it.start..it.end,
            parts: it.words.clone(),
            asserts: !it.is("idle"),
            skipped: it.is("skip"),
            mentions: vec![it.get("calls").to_owned()],
        };
        let tests = (1..).zip(&lines).map(test).collect();
        Ok(Outline {
            tokens: lines.iter().map(token).collect(),
            functions: lines.iter().map(Line::function).collect(),
            tests,
        })
    }

    fn place(&self, _: &[u8], _: &[(u32, &Mutant)], _: &[(u32, &Mutant)], _: Mark) -> Placed {
        Placed::default()
    }
}

#[derive(Clone, Default)]
pub struct Runner {
    /// Whether it lends slots to scouts and proves failures by itself, as pytest's does.
    pub eager: bool,
    /// The run is interrupted when this mutant is first switched on.
    pub interrupt_at: Option<char>,
    pub settings: String,
    pub has_command: bool,
    pub lacks_canary: bool,
    log: Arc<Mutex<Log>>,
}

#[derive(Default)]
pub struct Log {
    /// The name of each test that has run, and each real edit as `!a`.
    pub ran: Vec<String>,
    /// Each with its project, in the notation that `work` explains.
    pub trials: Vec<(String, String)>,
    /// The mutants of each instrumented build.
    pub builds: Vec<String>,
    /// For the tests and the build of each real edit.
    pub deadlines: Vec<[Option<Duration>; 2]>,
}

impl Runner {
    pub fn log(&self) -> MutexGuard<'_, Log> {
        self.log.lock().unwrap()
    }
}

impl Adapter for Runner {
    fn role(&self, _: &Layout, file: &str) -> Role {
        match file {
            _ if file.ends_with("tests.toy") => Role::Test,
            _ if file.ends_with("example.toy") => Role::Other("an example"),
            _ => Role::Production,
        }
    }

    fn lends_tests(&self, layout: &Layout, file: &str) -> Result<bool> {
        Ok(Line::all(&layout.snapshot.read(file)?.unwrap()).iter().any(|it| it.is("lent")))
    }

    fn project(&self, _: &Layout, file: &str) -> Option<String> {
        Some(file.split_once('/')?.0.to_owned())
    }

    fn silenced_by(&self, _: &FileEdit) -> Vec<String> {
        Vec::new()
    }

    fn comment(&self) -> &'static str {
        "#"
    }

    fn has_command(&self) -> bool {
        self.has_command
    }

    fn canary(&self, _: &str) -> Option<&'static [u8]> {
        (!self.lacks_canary).then_some(CANARY)
    }

    fn settings(&self) -> String {
        self.settings.clone()
    }

    fn open<'a>(&'a self, bench: &'a Bench<'a>) -> Result<Box<dyn Suite + 'a>> {
        Ok(Box::new(Scripted::open(self, bench)?))
    }
}
