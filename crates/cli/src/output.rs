//! Where reports go. Results are for stdout and files, and everything else for stderr.

use std::fs::{File, OpenOptions};
use std::io::{ErrorKind, Write};
use std::sync::Mutex;

use anstream::adapter::strip_str;
use anyhow::{Context, Result};
use camino::Utf8PathBuf;
use clap::Args;
use unnoticed_model::{Event, Report};
use unnoticed_report::{Format, event_line, render, text};

use crate::usage;

#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Output")]
pub struct Formats {
    /// text, json, jsonl, markdown, github, gitlab, sarif, junit, rdjson, stryker or html
    /// [default: github in GitHub Actions, else text]
    #[arg(long, value_name = "FORMAT")]
    pub format: Option<Format>,
    /// Also write this format to a file; may be repeated
    #[arg(long, short, value_name = "FORMAT=PATH", value_parser = format_and_path)]
    pub output: Vec<(Format, Utf8PathBuf)>,
}

fn format_and_path(text: &str) -> Result<(Format, Utf8PathBuf), String> {
    let (format, path) =
        text.split_once('=').ok_or("write FORMAT=PATH, such as html=report.html")?;
    Ok((format.parse()?, path.into()))
}

pub struct Outputs {
    stdout: Option<Format>,
    files: Vec<(Format, Utf8PathBuf, Mutex<Option<File>>)>,
}

impl Formats {
    /// Checks the paths before the work is done. Nothing is written yet, since a file in the
    /// checkout would become part of the change.
    pub fn open(&self) -> Result<Outputs> {
        let in_actions = std::env::var("GITHUB_ACTIONS").is_ok_and(|value| value == "true");
        let stdout = self.format.unwrap_or(if in_actions { Format::Github } else { Format::Text });
        for (_, path) in &self.output {
            let folder = path.parent().filter(|folder| !folder.as_str().is_empty());
            if path.is_dir() || folder.is_some_and(|folder| !folder.is_dir()) {
                return Err(usage(format!(
                    "cannot write to {path}: name a file in a folder that exists"
                )));
            }
        }
        let files =
            self.output.iter().map(|(format, path)| (*format, path.clone(), Mutex::default()));
        Ok(Outputs { stdout: Some(stdout), files: files.collect() })
    }
}

impl Outputs {
    pub fn has(&self, format: Format) -> bool {
        self.stdout == Some(format) || self.files.iter().any(|file| file.0 == format)
    }

    pub fn without_stdout(self) -> Self {
        Self { stdout: None, ..self }
    }

    /// A file that cannot be written is reported at the end.
    pub fn stream(&self, event: &Event) {
        if self.has(Format::Jsonl) {
            let _ = self.write(|format| (format == Format::Jsonl).then(|| event_line(event)));
        }
    }

    /// Gives the exit status.
    pub fn finish(&self, report: &Report) -> Result<u8> {
        self.write(|format| Some(render(format, report)))?;
        if let (Some(Format::Github), Some(path)) =
            (self.stdout, std::env::var_os("GITHUB_STEP_SUMMARY"))
        {
            let mut summary = OpenOptions::new().create(true).append(true).open(path)?;
            summary.write_all(render(Format::Markdown, report).as_bytes())?;
        }
        Ok(report.verdict.exit_status())
    }

    fn write(&self, text: impl Fn(Format) -> Option<String>) -> Result<()> {
        if let Some(text) = self.stdout.and_then(&text) {
            print(&text)?;
        }
        for (format, path, file) in &self.files {
            let Some(text) = text(*format) else { continue };
            let mut file = file.lock().expect("no holder panics");
            let mut append = || {
                let mut opened = file.take().map_or_else(|| File::create(path), Ok)?;
                opened
                    .write_all(strip_str(&text).to_string().as_bytes())
                    .map(|()| *file = Some(opened))
            };
            append().with_context(|| format!("cannot write {path}"))?;
        }
        Ok(())
    }
}

/// A reader that has seen enough is no error.
pub fn print(text: &str) -> Result<()> {
    let mut stdout = anstream::stdout().lock();
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(error).context("cannot write the result")
        }
        _ => Ok(()),
    }
}

/// One message on stderr, with users' text in it made harmless.
pub fn say(message: &str) {
    let _ = writeln!(std::io::stderr(), "{}", text::plain(&unnoticed_process::redact(message)));
}
