use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::Read;
use std::os::unix::fs::{PermissionsExt, symlink};

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use unnoticed_model::{Placed, fingerprint};
use unnoticed_process::Job;

use super::bytecode;
use super::interpreter::Interpreter;
use crate::{Bench, layout};

const MODULES: [(&str, &str); 6] = [
    ("unnoticed.pth", "import unnoticed_site\n"),
    ("unnoticed_site.py", include_str!("../../runtimes/unnoticed_site.py")),
    ("unnoticed_probes.py", include_str!("../../runtimes/unnoticed_probes.py")),
    ("unnoticed_pytest.py", include_str!("../../runtimes/unnoticed_pytest.py")),
    ("unnoticed_server.py", include_str!("../../runtimes/unnoticed_server.py")),
    ("unnoticed_seal.py", include_str!("../../runtimes/unnoticed_seal.py")),
];

/// A thin virtual environment over the user's. Whatever starts its interpreter, with any
/// variables or none, sees the user's packages, the worktree's code and the current mutants.
pub struct Environment<'a> {
    bench: &'a Bench<'a>,
    pub interpreter: Interpreter,
    folder: Utf8PathBuf,
    site: Utf8PathBuf,
    tree: Utf8PathBuf,
    pub run_folder: Utf8PathBuf,
}

/// What the canary saw.
#[derive(Default)]
pub struct Sightings {
    /// Files that ran without their switches.
    pub bypassed: BTreeSet<String>,
    /// Files of which another copy ran, each with that copy.
    pub foreign: BTreeMap<String, String>,
}

impl<'a> Environment<'a> {
    pub fn create(bench: &'a Bench<'a>, interpreter: Interpreter) -> Result<Self> {
        let scratch = bench.scratch("pytest")?.canonicalize_utf8()?;
        let (folder, run_folder) = (scratch.join("venv"), scratch.join("run"));
        let (major, minor) = interpreter.version;
        let site = folder
            .join(format!("lib/python{major}.{minor}{}/site-packages", interpreter.threading));
        for stale in [&folder.join("bin"), &run_folder] {
            let _ = fs::remove_dir_all(stale);
            fs::create_dir_all(stale)?;
        }
        fs::create_dir_all(&site)?;
        for (name, text) in MODULES {
            // An untouched module keeps its bytecode.
            if fs::read_to_string(site.join(name)).ok().as_deref() != Some(text) {
                fs::write(site.join(name), text)?;
            }
        }
        let home = interpreter.base.parent().unwrap_or(&interpreter.base);
        fs::write(
            folder.join("pyvenv.cfg"),
            format!("home = {home}\ninclude-system-site-packages = false\n"),
        )?;
        let tree = bench.worktree.root().canonicalize_utf8()?;
        let environment = Self { bench, interpreter, folder, site, tree, run_folder };
        environment.add_programs()?;
        environment.configure(&BTreeMap::new())?;
        Ok(environment)
    }

    /// The interpreter, and the user's console scripts made to start it.
    fn add_programs(&self) -> Result<()> {
        let (major, minor) = self.interpreter.version;
        let bin = self.folder.join("bin");
        for name in
            ["python".to_owned(), format!("python{major}"), format!("python{major}.{minor}")]
        {
            symlink(&self.interpreter.base, bin.join(name))?;
        }
        let theirs = self.interpreter.executable.with_file_name("");
        let is_environment = theirs.join("../pyvenv.cfg").exists();
        for entry in theirs.read_dir_utf8()?.flatten() {
            let ours = bin.join(entry.file_name());
            if ours.exists() {
                continue;
            }
            if let Some(script) = script_body(entry.path(), &theirs) {
                fs::write(&ours, launcher(&bin.join("python")) + &script)?;
                fs::set_permissions(&ours, fs::Permissions::from_mode(0o755))?;
            } else if is_environment {
                symlink(entry.path(), ours)?;
            }
        }
        Ok(())
    }

    /// Tells interpreters that start from now on which files are instrumented.
    pub fn configure(&self, placed: &BTreeMap<String, Placed>) -> Result<()> {
        let checkout = self.bench.checkout.canonicalize_utf8()?;
        let mut rows = vec![
            ["path", "tree", self.tree.as_str()].map(String::from),
            ["path", "run", self.run_folder.as_str()].map(String::from),
            ["path", "checkout", checkout.as_str()].map(String::from),
        ];
        let mut row = |key: &str, name: &Utf8Path, value: &Utf8Path| {
            rows.push([key, name.as_str(), value.as_str()].map(String::from));
        };
        let nothing = Utf8Path::new("");
        let mut packages = BTreeSet::new();
        for file in self.bench.files.iter().filter(|file| file.ends_with(".py")) {
            let source = match placed.get(file) {
                Some(placed) => {
                    let source = self.run_folder.join(fingerprint([file]));
                    fs::write(&source, &placed.source)?;
                    source
                }
                None => nothing.to_owned(),
            };
            row("target", &self.tree.join(file), &source);
            packages.extend(import_roots(self.bench, file));
            if let Some(package) = import_roots(self.bench, file).last().filter(|root| root != file)
            {
                let module = &file[package.len() - layout::name(package).len()..file.len() - 3];
                row("module", module.replace('/', ".").as_str().into(), &self.tree.join(file));
            }
        }
        for site in &self.interpreter.sites {
            row("site", site, nothing);
            for package in packages.iter().filter(|it| site.join(layout::name(it)).exists()) {
                row("copy", &site.join(layout::name(package)), &self.tree.join(package));
            }
        }
        row("copy", &checkout, &self.tree);
        let modules = self.bench.layout.under("").filter(|file| file.ends_with(".py"));
        let names: BTreeSet<_> = modules.flat_map(|file| import_roots(self.bench, file)).collect();
        for name in names {
            row("package", layout::name(name).trim_end_matches(".py").into(), nothing);
        }
        Ok(fs::write(self.site.join("unnoticed.config"), rows.concat().join("\0"))?)
    }

    pub fn forget_bytecode(&self) {
        bytecode::forget(self.bench, &self.site);
    }

    pub fn python(&self) -> Job {
        self.job(&self.folder.join("bin/python"))
    }

    pub fn job(&self, program: &Utf8Path) -> Job {
        let mut job = self.bench.workers.job(program, &self.bench.root());
        // Bytecode goes into the worktree, which removes a file's whenever it changes the file.
        let harmful = ["PYTHONDONTWRITEBYTECODE", "PYTHONPYCACHEPREFIX", "PYTHONHOME"];
        job.env.retain(|name, _| !harmful.contains(&name.as_str()));
        // Every slot must collect the same tests, and a pool of threads would rule out forking.
        for name in ["PYTHONHASHSEED", "OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"] {
            job.env.entry(name.to_owned()).or_insert("1".to_owned());
        }
        let path =
            format!("{}/bin:{}", self.folder, job.env.get("PATH").map_or("", String::as_str));
        job.env("PATH", path).env("VIRTUAL_ENV", self.folder.as_str())
    }

    /// A path that pytest reported, relative to the repository.
    pub fn relative(&self, path: &str) -> Option<String> {
        Some(Utf8Path::new(path).strip_prefix(&self.tree).ok()?.to_string())
    }

    pub fn absolute(&self, file: &str) -> Utf8PathBuf {
        self.tree.join(file)
    }

    pub fn sightings(&self) -> Sightings {
        let log = fs::read_to_string(self.run_folder.join("canary")).unwrap_or_default();
        let mut sightings = Sightings::default();
        let fields: Vec<_> = log.split('\0').collect();
        let seen: BTreeSet<_> = fields.chunks_exact(3).map(|it| (it[0], it[1], it[2])).collect();
        for (kind, target, found) in &seen {
            let Some(file) = self.relative(target) else { continue };
            // Beside our copy, a namesake may be one that a test has made of it.
            let is_loaded = seen.contains(&("loaded", target, ""));
            if *kind == "foreign" || *kind == "namesake" && !is_loaded {
                sightings.foreign.insert(file, (*found).to_owned());
            } else if *kind != "loaded" {
                sightings.bypassed.insert(file);
            }
        }
        sightings
    }
}

/// What a file may be imported through: its outermost package or else itself, and the namespace
/// package around that.
fn import_roots<'a>(bench: &Bench, file: &'a str) -> impl Iterator<Item = &'a str> + use<'a> {
    let is_package = |folder: &&str| !folder.is_empty() && bench.layout.has(folder, "__init__.py");
    let regular = layout::folders(file).filter(is_package).last().unwrap_or(file);
    let is_namespace = |folder: &&str| {
        folder.len() > bench.project.len()
            && !["src", "lib", "python"].contains(&layout::name(folder))
    };
    [regular].into_iter().chain(layout::folders(regular).take_while(is_namespace).last())
}

/// A console script without its first line, if it starts a Python in `bin`.
fn script_body(script: &Utf8Path, bin: &Utf8Path) -> Option<String> {
    let mut head = [0; 2];
    fs::File::open(script).ok()?.read_exact(&mut head).ok().filter(|()| &head == b"#!")?;
    let text = fs::read_to_string(script).ok()?;
    // Installers use the shell, in three lines, where the interpreter's path is too long.
    let lines = if text.starts_with("#!/bin/sh\n'''exec'") { 3 } else { 1 };
    let start = text.match_indices('\n').nth(lines - 1)?.0 + 1;
    text[..start].contains(bin.join("python").as_str()).then(|| text[start..].to_owned())
}

fn launcher(python: &Utf8Path) -> String {
    let quoted = python.as_str().replace('\'', r#"'"'"'"#);
    format!("#!/bin/sh\n'''exec' '{quoted}' \"$0\" \"$@\"\n' '''\n")
}
