//! Our own executable under other names, which cargo starts in place of its tools. A shell script
//! would not do: some shells drop variables such as `CARGO_BIN_EXE_my-tool`.

use std::os::unix::process::CommandExt;
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};
use unnoticed_process::Job;

use super::seed::entries;

/// Set for cargo alone: where the shims and their captured command lines are.
pub const FOLDER_VARIABLE: &str = "UNNOTICED_SHIMS";
/// Set for cargo alone: the compiled runtime.
pub const RUNTIME_VARIABLE: &str = "UNNOTICED_RUNTIME";
/// The ending of a file beside a doctest's program that says how its run by rustdoc went.
pub const PANICKED: &str = "panicked";
/// Adds the runtime, and leaves out debug information.
pub const LEAN_RUSTC: &str = "unnoticed-lean-rustc";
/// Only caps lints, since a lint is not a test.
pub const PLAIN_RUSTC: &str = "unnoticed-plain-rustc";
pub const CAPTURE_TEST: &str = "unnoticed-capture-test";
pub const CAPTURE_RUSTDOC: &str = "unnoticed-capture-rustdoc";
pub const CAPTURE_DOCTEST: &str = "unnoticed-capture-doctest";
const ALL: [&str; 5] = [LEAN_RUSTC, PLAIN_RUSTC, CAPTURE_TEST, CAPTURE_RUSTDOC, CAPTURE_DOCTEST];

/// `main` calls this first. If this process was started as a shim, it never returns.
pub fn serve_if_shim() {
    let called = env::args_os().next().map(std::path::PathBuf::from).unwrap_or_default();
    let Some(shim) = ALL.into_iter().find(|shim| called.ends_with(shim)) else { return };
    if let Err(error) = serve(shim, env::args().skip(1).collect()) {
        eprintln!("{shim}: {error:#}");
        std::process::exit(1);
    }
    std::process::exit(0);
}

fn serve(shim: &str, mut arguments: Vec<String>) -> Result<()> {
    if shim == CAPTURE_RUSTDOC {
        arguments.insert(0, "rustdoc".to_owned());
    }
    let program = arguments.drain(..1).next().context("no program was named")?;
    let mut command = Command::new(&program);
    command.args(&arguments);
    // Only a build script has this variable, and its own `cargo run` must really run.
    if shim == CAPTURE_TEST && env::var_os("CARGO_CFG_TARGET_ARCH").is_some() {
        return Err(command.exec().into());
    }
    if shim == PLAIN_RUSTC {
        return Err(command.arg("--cap-lints=allow").exec().into());
    }
    let folder = Utf8PathBuf::from(env::var(FOLDER_VARIABLE)?);
    if shim == LEAN_RUSTC {
        command.args(["--cap-lints=allow", "-Cdebuginfo=0", "-Cstrip=debuginfo", "--extern"]);
        return Err(command
            .arg(format!("__unnoticed={}", env::var(RUNTIME_VARIABLE)?))
            .exec()
            .into());
    }
    let text = |word: std::ffi::OsString| word.into_string().ok();
    let variables = env::vars_os().filter_map(|(name, value)| text(name).zip(text(value)));
    let job =
        Job { env: variables.collect(), ..Job::new(program, env::current_dir()?).args(arguments) };
    let file = tempfile::Builder::new().prefix(shim).tempfile_in(folder)?;
    fs::write(file.keep()?.1, serde_json::to_vec(&job)?)?;
    // Only rustdoc knows whether a doctest that stands alone should pass or panic.
    if shim == CAPTURE_DOCTEST && super::doctests::merged_runner(&job.program).is_none() {
        let status = command.status()?;
        if !status.success() {
            fs::write(job.program.with_extension(PANICKED), "")?;
            std::process::exit(status.code().unwrap_or(1));
        }
    }
    Ok(())
}

pub fn names_a_runner(variable: &str) -> bool {
    variable.starts_with("CARGO_TARGET_") && variable.ends_with("_RUNNER")
}

/// Cargo hashes a wrapper's path into its artifacts' names, so `folder` must be a lasting one.
pub fn install(folder: &Utf8Path) -> Result<()> {
    let ourselves = env::current_exe()?;
    for shim in ALL {
        let _ = fs::remove_file(folder.join(shim));
        std::os::unix::fs::symlink(&ourselves, folder.join(shim))?;
    }
    Ok(())
}

/// The command lines that one shim captured, without the variables that only served us.
pub fn captured(folder: &Utf8Path, shim: &str) -> Result<Vec<Job>> {
    let ours =
        [FOLDER_VARIABLE, RUNTIME_VARIABLE, "RUSTC_WORKSPACE_WRAPPER", "RUSTC_WRAPPER", "RUSTDOC"];
    let mut jobs = Vec::new();
    for file in
        entries(folder).filter(|file| file.file_name().is_some_and(|name| name.starts_with(shim)))
    {
        let mut job: Job = serde_json::from_slice(&fs::read(&file)?)?;
        job.env.retain(|name, _| !ours.contains(&name.as_str()) && !names_a_runner(name));
        jobs.push(job);
    }
    jobs.sort_by(|a, b| (&a.cwd, &a.program, &a.args).cmp(&(&b.cwd, &b.program, &b.args)));
    Ok(jobs)
}
