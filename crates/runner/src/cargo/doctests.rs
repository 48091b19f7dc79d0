use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use unnoticed_process::{Ended, Job};

use super::programs::{Program, libtest_failures};
use super::shim;
use crate::{Bench, Red};

/// Has rustdoc compile a crate's doctests and keep them, so that each can be run again for the
/// price of a process. Doctests that cannot be merged into one program run here once, too.
pub fn compile(
    bench: &Bench,
    scratch: &Utf8Path,
    rustdoc: &Job,
    may_merge: bool,
    deadline: Duration,
) -> Result<Result<Vec<Program>, Red>> {
    let name = unnoticed_model::Id::of(&rustdoc.args);
    let kept = bench.workers.file(&format!("doctests-{name}"));
    let mut red = Red::default();
    // Merging is far quicker, but not every doctest of an older edition compiles that way.
    let unmergeable = scratch.join(format!("unmergeable-{name}"));
    // Only rustdoc knows which doctests these arguments choose.
    let filters = rustdoc.args.iter().any(|argument| argument.starts_with("--test-args"));
    let may_merge = may_merge && !filters && !unmergeable.exists();
    for merge in [true, false].into_iter().filter(|merge| may_merge || !merge) {
        let _ = fs::remove_dir_all(&kept);
        fs::create_dir_all(&kept)?;
        let mut job = rustdoc.clone();
        if let Some(at) = job.args.iter().position(|argument| argument == "--test-runtool") {
            job.args.drain(at..at + 2);
        }
        // In a merged program, the 2015 edition's `use` cannot name the crate under test. What
        // compiles in both editions means the same in both.
        if merge && let Some(edition) = job.args.iter_mut().find(|it| *it == "--edition=2015") {
            *edition = "--edition=2018".to_owned();
        }
        let job = job
            .args(["--cap-lints=allow", "-Cstrip=debuginfo", "-Zunstable-options"])
            .args(["--test-runtool", scratch.join(shim::CAPTURE_DOCTEST).as_str()])
            .args(["--persist-doctests", kept.as_str()])
            .args(merge.then_some("--merge-doctests=yes"))
            .args(filters.then_some("--merge-doctests=no"))
            .env("RUSTC_BOOTSTRAP", "1")
            .env(shim::FOLDER_VARIABLE, kept.as_str())
            .deadline(deadline);
        let (ended, stdout, stderr) = bench.workers.build(job)?;
        let failed: Vec<_> = libtest_failures(&stdout).map(str::to_owned).collect();
        // A plain run lacks the unstable feature that checks a `compile_fail`'s error codes.
        let other_codes = stdout.matches("Some expected error codes were not found").count();
        if ended.success() || other_codes > 0 && other_codes == failed.len() {
            if red.output.contains("failed to merge doctests") {
                fs::write(unmergeable, "")?;
            }
            return Ok(Ok(programs(bench, rustdoc, &kept)?));
        }
        red = Red::new(failed, &(stderr + &stdout));
        if ended == Ended::Deadline {
            break;
        }
    }
    Ok(Err(red))
}

fn programs(bench: &Bench, rustdoc: &Job, kept: &Utf8PathBuf) -> Result<Vec<Program>> {
    let mut programs = Vec::new();
    for mut job in shim::captured(kept, shim::CAPTURE_DOCTEST)? {
        job.env = rustdoc.env.clone();
        let folder = job.program.parent().and_then(Path::file_name).unwrap_or_default();
        let whole = Program {
            name: format!("{} (doctest)", folder.to_string_lossy()),
            job: job.clone(),
            divisible: false,
            should_panic: false,
        };
        let Some(runner) = merged_runner(&job.program) else {
            // It has just done what rustdoc expects of it.
            let should_panic = job.program.with_extension(shim::PANICKED).exists();
            programs.push(Program { should_panic, ..whole });
            continue;
        };
        let listed = entries(&fs::read_to_string(runner)?);
        let Some(listed) = listed else {
            let job = job.clone().env("RUSTDOC_DOCTEST_BIN_PATH", job.program.to_string_lossy());
            programs.push(Program { job, ..whole });
            continue;
        };
        programs.extend(listed.into_iter().filter(|entry| entry.runs).map(|entry| Program {
            name: crate::layout::join(bench.project, &entry.name),
            job: job.clone().env("RUSTDOC_DOCTEST_RUN_NB_TEST", entry.number.to_string()),
            divisible: false,
            should_panic: entry.should_panic,
        }));
    }
    Ok(programs)
}

/// The code of the `compile_fail` examples in a file.
pub fn meant_to_fail(text: &str) -> String {
    text.split("compile_fail").skip(1).filter_map(|rest| Some(rest.split_once("```")?.0)).collect()
}

pub fn is_doctest(name: &str) -> bool {
    name.ends_with(')') && (name.contains("(line ") || name.ends_with("(doctest)"))
}

/// The source that rustdoc wrote for a program of merged doctests, if it is one.
pub fn merged_runner(program: &Path) -> Option<PathBuf> {
    let files = program.parent()?.read_dir().ok()?.flatten();
    let mut runners =
        files.filter(|file| file.file_name().to_string_lossy().starts_with("doctest_runner"));
    runners.next().map(|file| file.path())
}

#[derive(Debug, PartialEq)]
struct Entry {
    number: usize,
    name: String,
    runs: bool,
    should_panic: bool,
}

/// Reads the doctests from that source, since the program ignores `--list`. None if this version
/// of rustdoc writes it in another way; the program then counts as one test.
fn entries(runner: &str) -> Option<Vec<Entry>> {
    let entry = |(number, text): (usize, &str)| {
        let arguments = text.lines().next()?.strip_suffix(',')?;
        let (name, ignored, _file, _line, no_run, should_panic): (
            String,
            bool,
            String,
            u32,
            bool,
            bool,
        ) = serde_json::from_str(&format!("[{arguments}]")).ok()?;
        Some(Entry { number, name, runs: !ignored && !no_run, should_panic })
    };
    let entries: Vec<_> =
        runner.split("::new_doctest(\n").skip(1).enumerate().map(entry).collect::<Option<_>>()?;
    (!entries.is_empty() && runner.contains("RUSTDOC_DOCTEST_RUN_NB_TEST")).then_some(entries)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_runner_in_an_unknown_form_is_not_guessed_at() {
        let runner =
            |arguments| format!("T::new_doctest(\n{arguments},\nf) RUSTDOC_DOCTEST_RUN_NB_TEST");
        let known = entries(&runner(r#""a.rs - f (line 3)", false, "a.rs", 3, false, true"#));
        let name = "a.rs - f (line 3)".to_owned();
        assert_eq!(known, Some(vec![Entry { number: 0, name, runs: true, should_panic: true }]));
        assert_eq!(entries(&runner(r#""a.rs - f (line 3)", false, "a.rs", 3"#)), None);
    }
}
