use std::collections::BTreeMap;
use std::fs;
use std::sync::OnceLock;
use std::time::Duration;

use anyhow::{Result, ensure};
use camino::{Utf8Path, Utf8PathBuf};
use cargo_metadata::Message;
use cargo_metadata::diagnostic::{Diagnostic, DiagnosticLevel};
use unnoticed_model::fingerprint;
use unnoticed_process::{Ended, Job};

use super::built::Built;
use super::leavings::Leavings;
use super::workspace::Workspace;
use super::{seed, shim, stamps};
use crate::{Bench, Red};

const RUNTIME: &str = include_str!("../../runtimes/probes.rs");

/// Builds a workspace's tests, in a target folder of our own.
pub struct Builder<'a> {
    bench: &'a Bench<'a>,
    selection: Vec<String>,
    pub scratch: Utf8PathBuf,
    /// Where the runtime finds its plans and writes its logs.
    pub run_folder: Utf8PathBuf,
    target: Utf8PathBuf,
    /// What `rustc -vV` says.
    version: String,
    runtime: OnceLock<Utf8PathBuf>,
    leavings: Leavings,
}

pub enum Build {
    Done(Built),
    Failed { errors: Vec<Diagnostic>, red: Red },
    TimedOut,
}

impl<'a> Builder<'a> {
    pub fn new(
        bench: &'a Bench<'a>,
        workspace: &Workspace,
        selection: Vec<String>,
    ) -> Result<Self> {
        let scratch = bench.scratch("cargo")?;
        let (target, run_folder) = (scratch.join("target"), scratch.join("run"));
        let (runtime, leavings) = (OnceLock::new(), Leavings::new(bench, workspace, &scratch));
        let version = unnoticed_process::output(&rustc(bench).args(["-vV"]), &[])?.stdout;
        let version = String::from_utf8_lossy(&version).into_owned();
        let builder =
            Self { bench, selection, scratch, run_folder, target, version, runtime, leavings };
        let ledgers = [shim::LEAN_RUSTC, shim::PLAIN_RUSTC].map(|rustc| builder.ledger(rustc));
        if !ledgers.iter().all(|ledger| stamps::is_sound(ledger)) {
            builder.start_afresh()?;
        }
        fs::create_dir_all(&builder.run_folder)?;
        shim::install(&builder.scratch)?;
        builder.leavings.lend_lock()?;
        seed::seed(bench, workspace, &builder.target);
        Ok(builder)
    }

    /// Forgets everything that was ever built.
    fn start_afresh(&self) -> Result<()> {
        let _ = fs::remove_dir_all(&self.target);
        fs::create_dir_all(self.target.join("debug/deps"))?;
        fs::write(self.ledger(shim::LEAN_RUSTC), "{}")?;
        Ok(fs::write(self.ledger(shim::PLAIN_RUSTC), "{}")?)
    }

    fn ledger(&self, rustc: &str) -> Utf8PathBuf {
        self.target.join(format!("{rustc}.json"))
    }

    /// Leaves the overlay in the worktree. `rustc` is one of the shims.
    pub fn build(
        &self,
        rustc: &str,
        overlay: &BTreeMap<&str, &[u8]>,
        deadline: Option<Duration>,
    ) -> Result<Build> {
        let runtime = if rustc == shim::LEAN_RUSTC { self.runtime()?.as_str() } else { "" };
        stamps::lay(self.bench.worktree, &self.ledger(rustc), overlay)?;
        self.leavings.lend_lock()?;
        let captures = tempfile::tempdir_in(self.bench.workers.file(""))?;
        let captures = Utf8Path::from_path(captures.path()).expect("it is below a UTF-8 path");
        let capture = self.scratch.join(shim::CAPTURE_TEST);
        let runner = toml::Value::from(vec![capture.as_str()]);
        let longest = Duration::from_secs(self.bench.settings.build_seconds);
        let mut job = self
            .job("cargo", rustc)
            .args(["test", "--no-fail-fast", "--message-format=json", "--color=never"])
            .args(["--target-dir", self.target.as_str()])
            .args(["--config".to_owned(), format!("target.'cfg(all())'.runner={runner}")])
            .args([
                "--config".to_owned(),
                format!("build.build-dir={}", toml::Value::from(self.target.as_str())),
            ])
            .args(&self.selection)
            .env("RUSTDOC", self.scratch.join(shim::CAPTURE_RUSTDOC))
            .env(shim::FOLDER_VARIABLE, captures.as_str())
            .env(shim::RUNTIME_VARIABLE, runtime)
            .deadline(deadline.unwrap_or(longest).min(longest));
        job.env.retain(|name, _| !shim::names_a_runner(name));
        // A runner that the project sets for its triple would come before ours. Cargo splits this.
        if !capture.as_str().contains(char::is_whitespace) {
            let host = self.version.lines().find_map(|line| line.strip_prefix("host: "));
            let host = host.unwrap_or_default().to_uppercase().replace(['-', '.'], "_");
            job = job.env(format!("CARGO_TARGET_{host}_RUNNER"), capture.as_str());
        }
        let (ended, stdout, stderr) = self.bench.workers.build(job)?;
        let (mut built, mut errors) = (Built::default(), Vec::new());
        for message in Message::parse_stream(stdout.as_bytes()) {
            match message? {
                Message::CompilerArtifact(artifact) => built.artifacts.push(artifact),
                Message::CompilerMessage(said) if said.message.level == DiagnosticLevel::Error => {
                    errors.push(said.message);
                }
                _ => {}
            }
        }
        if ended == Ended::Deadline {
            return Ok(Build::TimedOut);
        }
        self.leavings.keep_lock()?;
        if !ended.success() {
            let first = errors.first().and_then(|error| error.rendered.clone());
            crate::workers::refuse_full_disk(&stdout)?;
            return Ok(Build::Failed {
                errors,
                red: Red::new(Vec::new(), &first.unwrap_or(stderr)),
            });
        }
        self.leavings.link_programs(&self.target, &built.artifacts)?;
        built.tests = shim::captured(captures, shim::CAPTURE_TEST)?;
        built.rustdocs = shim::captured(captures, shim::CAPTURE_RUSTDOC)?;
        for job in built.tests.iter_mut().chain(&mut built.rustdocs) {
            // A test that runs cargo itself must not build into the user's folders, or into ours.
            job.env.retain(|name, _| !SHARED_FOLDERS.contains(&name.as_str()));
            job.env.insert(SHARED_FOLDERS[0].to_owned(), self.nested_target().into());
        }
        Ok(Build::Done(built))
    }

    /// Where a test that runs cargo builds.
    pub fn nested_target(&self) -> Utf8PathBuf {
        self.scratch.join("nested")
    }

    fn job(&self, program: &str, rustc: &str) -> Job {
        let job = self.bench.workers.job(program, &self.bench.root());
        // A compiler cache keeps a server running, and cannot see through our wrapper.
        job.env("RUSTC_WRAPPER", "").env("RUSTC_WORKSPACE_WRAPPER", self.scratch.join(rustc))
    }

    /// A shell in which the user's own command builds what [`Self::build`] does.
    pub fn shell(&self) -> Job {
        let job = self.job("sh", shim::PLAIN_RUSTC);
        SHARED_FOLDERS.into_iter().fold(job, |job, name| job.env(name, self.target.as_str()))
    }

    /// Compiles the runtime among the dependencies, where every crate that links ours finds it.
    fn runtime(&self) -> Result<&Utf8Path> {
        if let Some(library) = self.runtime.get() {
            return Ok(library);
        }
        let library = self.compile_runtime()?;
        Ok(self.runtime.get_or_init(|| library))
    }

    fn compile_runtime(&self) -> Result<Utf8PathBuf> {
        let name = fingerprint([RUNTIME, self.run_folder.as_str(), &self.version]);
        let deps = self.target.join("debug/deps");
        let library = deps.join(format!("lib__unnoticed-{name}.rlib"));
        if library.exists() {
            return Ok(library);
        }
        if seed::entries(&deps).any(|file| file.as_str().contains("/lib__unnoticed-")) {
            // Cargo does not know that what it built links another runtime.
            self.start_afresh()?;
        }
        let draft = self.scratch.join("runtime.rlib");
        let job = rustc(self.bench)
            .args(["-", "--edition=2021", "-O", "--crate-type=rlib", "--crate-name=__unnoticed"])
            .args(["--cap-lints=allow", "-Ccodegen-units=1", "-o", draft.as_str()])
            .env("UNNOTICED_RUN_DIR", self.run_folder.as_str());
        let output = unnoticed_process::output(&job, RUNTIME.as_bytes())?;
        let said = String::from_utf8_lossy(&output.stderr);
        ensure!(output.ended.success(), "rustc cannot build our runtime; update it:\n{said}");
        fs::rename(draft, &library)?;
        Ok(library)
    }
}

pub fn rustc(bench: &Bench) -> Job {
    bench.workers.job(std::env::var("RUSTC").unwrap_or("rustc".to_owned()), &bench.root())
}

const SHARED_FOLDERS: [&str; 3] =
    ["CARGO_TARGET_DIR", "CARGO_BUILD_TARGET_DIR", "CARGO_BUILD_BUILD_DIR"];
