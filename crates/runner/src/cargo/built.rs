//! What a build made, and what rustc noted on the way.

use std::collections::HashSet;
use std::fs;

use anyhow::{Result, ensure};
use camino::{Utf8Path, Utf8PathBuf};
use cargo_metadata::Artifact;
use unnoticed_model::{Mark, UsageError};
use unnoticed_process::Job;

use super::seed;

#[derive(Default)]
pub struct Built {
    pub artifacts: Vec<Artifact>,
    /// How cargo would have run each test program, and rustdoc.
    pub tests: Vec<Job>,
    pub rustdocs: Vec<Job>,
}

/// What went into the workspace's own crates.
#[derive(Default)]
pub struct Compiled {
    pub marks: HashSet<Mark>,
    pub files: HashSet<Utf8PathBuf>,
    pub files_of_build_scripts: HashSet<Utf8PathBuf>,
}

impl Built {
    pub fn compiled(&self, root: &Utf8Path) -> Compiled {
        let mut compiled = Compiled::default();
        for artifact in self.artifacts.iter().filter(|it| it.package_id.repr.starts_with("path+")) {
            let notes = dep_info(artifact).and_then(|file| fs::read_to_string(file).ok());
            for line in notes.iter().flat_map(|notes| notes.lines()) {
                if let Some(mark) = line.strip_prefix("# env-dep:UNNOTICED_MARK_") {
                    compiled.marks.extend(mark.parse::<Mark>());
                } else if let Some(file) = line.strip_suffix(':') {
                    let file = root.join(file.replace("\\ ", " ")).canonicalize_utf8().ok();
                    if artifact.target.is_custom_build() {
                        compiled.files_of_build_scripts.extend(file.clone());
                    }
                    compiled.files.extend(file);
                }
            }
        }
        compiled
    }

    pub fn require_every_test(&self) -> Result<()> {
        let made = self.artifacts.iter().filter(|it| it.profile.test && it.executable.is_some());
        let remedy = "a `runner` in cargo's settings starts the tests; name the test command as \
                      `command` under [rust] in unnoticed.toml";
        ensure!(made.count() <= self.tests.len(), UsageError(remedy.to_owned()));
        Ok(())
    }
}

fn dep_info(artifact: &Artifact) -> Option<Utf8PathBuf> {
    let beside = |file: &Utf8Path| {
        let stem = file.file_stem()?;
        let stem = if file.extension().is_some() { stem.strip_prefix("lib")? } else { stem };
        Some(file.with_file_name(format!("{stem}.d")))
    };
    let in_deps =
        |file: &&Utf8PathBuf| file.parent().is_some_and(|folder| folder.ends_with("deps"));
    if let Some(file) = artifact.filenames.iter().find(in_deps) {
        return beside(file);
    }
    let link = artifact.filenames.first()?;
    if artifact.target.is_custom_build() {
        return seed::entries(link.parent()?).find(|file| file.extension() == Some("d"));
    }
    // Cargo names only the link that it made to a program, which has the original's size and time.
    let identity = |file: &Utf8Path| file.metadata().ok().map(|it| (it.len(), it.modified().ok()));
    let prefix = artifact.target.name.replace('-', "_");
    let named_alike =
        |file: &Utf8PathBuf| file.file_name().is_some_and(|name| name.contains(&prefix));
    let mut originals = seed::entries(&link.with_file_name("deps")).filter(named_alike);
    beside(&originals.find(|file| identity(file) == identity(link))?)
}
