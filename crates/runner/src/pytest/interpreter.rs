use std::env;

use anyhow::{Result, bail};
use camino::{Utf8Path, Utf8PathBuf};
use serde::Deserialize;
use unnoticed_model::UsageError;

use crate::{Bench, PythonSettings, Red, layout};

const DESCRIBE: &str = r#"
import importlib.util, json, os, site, sys
user = [site.getusersitepackages()] if site.ENABLE_USER_SITE else []
print(json.dumps({
    "executable": sys.executable,
    "base": os.path.realpath(sys.executable),
    "version": sys.version_info[:2],
    "threading": "t" * ("t" in getattr(sys, "abiflags", "")),
    "sites": [folder for folder in user + site.getsitepackages() if os.path.isdir(folder)],
    "pytest": bool(importlib.util.find_spec("pytest")),
}))
"#;

/// The Python in which the project's tests run.
#[derive(Deserialize)]
pub struct Interpreter {
    pub executable: Utf8PathBuf,
    /// The program that its virtual environment links to.
    pub base: Utf8PathBuf,
    pub version: (u32, u32),
    pub threading: String,
    pub sites: Vec<Utf8PathBuf>,
    pytest: bool,
}

impl Interpreter {
    pub fn find(bench: &Bench, settings: &PythonSettings) -> Result<Self> {
        let candidates = match &settings.interpreter {
            Some(name) if name.contains('/') => vec![bench.checkout.join(name)],
            Some(name) => on_path(name).into_iter().collect(),
            None => candidates(bench),
        };
        let mut refusals = Vec::new();
        for candidate in candidates.iter().filter(|candidate| candidate.is_file()) {
            // Version managers choose by the working folder.
            let job = bench.workers.job(candidate, &bench.root()).args(["-B", "-c", DESCRIBE]);
            let (_, stdout, stderr) = bench.workers.build(job)?;
            let fault =
                match serde_json::from_str::<Self>(stdout.lines().last().unwrap_or_default()) {
                    Ok(found) if found.version < (3, 9) => "is older than 3.9".to_owned(),
                    Ok(found) if !found.pytest && settings.command.is_none() => {
                        "has no pytest".to_owned()
                    }
                    Ok(found) => return Ok(found),
                    Err(_) => format!("fails: {}", Red::new(vec![], &stderr).headline()),
                };
            refusals.push(format!("{candidate} {fault}"));
        }
        let cause = match &settings.interpreter {
            _ if !refusals.is_empty() => refusals.join("; "),
            Some(name) => format!("there is no `{name}`"),
            None => "there is no active environment, no `.venv` and none on PATH".to_owned(),
        };
        bail!(UsageError(format!(
            "found no Python to run the tests in: {cause}. Install pytest and the project's \
             dependencies and activate that environment, or name it as `interpreter` under [python] \
             in unnoticed.toml"
        )))
    }
}

fn candidates(bench: &Bench) -> Vec<Utf8PathBuf> {
    let inside = layout::join(bench.project, "_");
    let nearby = layout::folders(&inside)
        .flat_map(|folder| [".venv", "venv"].map(|name| bench.checkout.join(folder).join(name)));
    let named = |variable| env::var(variable).ok().map(|folder| bench.checkout.join(folder));
    let environments = named("VIRTUAL_ENV").into_iter().chain(named("UV_PROJECT_ENVIRONMENT"));
    let mut found: Vec<_> =
        environments.chain(nearby).map(|folder| folder.join("bin/python")).collect();
    if !found.iter().any(|python| python.is_file()) {
        found.extend(poetry(bench));
    }
    found.extend(["python", "python3"].into_iter().filter_map(on_path));
    found
}

/// Poetry keeps environments outside the project, under a name that only it can work out.
fn poetry(bench: &Bench) -> Option<Utf8PathBuf> {
    // Libraries often keep their lock file out of git.
    let project = bench.checkout.join(bench.project);
    let poetry = on_path("poetry").filter(|_| project.join("poetry.lock").exists())?;
    let job = bench.workers.job(poetry, &project);
    let output = unnoticed_process::output(&job.args(["env", "info", "--executable"]), &[]).ok()?;
    Some(String::from_utf8_lossy(&output.stdout).trim().into())
}

fn on_path(name: &str) -> Option<Utf8PathBuf> {
    let path = env::var("PATH").unwrap_or_default();
    path.split(':').map(|folder| Utf8Path::new(folder).join(name)).find(|file| file.is_file())
}
