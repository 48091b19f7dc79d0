use std::collections::BTreeSet;
use std::fs;

use anyhow::{Result, bail};
use camino::{Utf8Path, Utf8PathBuf};
use cargo_metadata::{DependencyKind, Metadata, Package};
use unnoticed_model::UsageError;

use super::MANIFEST;
use crate::layout::{self, Layout};
use crate::{Bench, Red, RustSettings};

/// The members of a cargo workspace, as they stand in the worktree.
pub struct Workspace {
    pub metadata: Metadata,
}

impl Workspace {
    pub fn load(bench: &Bench) -> Result<Self> {
        bench.worktree.link_neighbours(levels_above(bench))?;
        let arguments = ["metadata", "--no-deps", "--format-version=1"];
        let job = bench.workers.job("cargo", &bench.root()).args(arguments);
        let output = unnoticed_process::output(&job, &[])?;
        if !output.ended.success() {
            let said = Red::new(Vec::new(), &String::from_utf8_lossy(&output.stderr)).tail();
            bail!(UsageError(format!(
                "cargo cannot read the project; mend what it names:\n{said}"
            )));
        }
        Ok(Self { metadata: serde_json::from_slice(&output.stdout)? })
    }

    pub fn package_of(&self, file: &Utf8Path) -> Option<&Package> {
        let around =
            self.metadata.packages.iter().filter(|package| file.starts_with(folder(package)));
        around.max_by_key(|package| package.manifest_path.as_str().len())
    }

    /// The packages whose tests can see these files.
    pub fn affected(&self, files: &[Utf8PathBuf]) -> Vec<&Package> {
        let owners: Option<Vec<_>> = files.iter().map(|file| self.package_of(file)).collect();
        let Some(owners) = owners else { return self.metadata.packages.iter().collect() };
        let linked = self.closure(owners, |known, package| {
            depends(package, known, |kind| kind != DependencyKind::Development)
        });
        let tests_one = |package: &&Package| {
            linked.iter().any(|known| known.id == package.id || depends(package, known, |_| true))
        };
        self.metadata.packages.iter().filter(tests_one).collect()
    }

    /// The packages whose code runs while others are built, where no switch can be set.
    pub fn run_by_the_compiler(&self) -> Vec<&Package> {
        let packages = &self.metadata.packages;
        let direct = packages.iter().filter(|package| {
            package.targets.iter().any(|target| target.is_proc_macro())
                || packages
                    .iter()
                    .any(|user| depends(user, package, |kind| kind == DependencyKind::Build))
        });
        self.closure(direct.collect(), |known, package| {
            depends(known, package, |kind| kind == DependencyKind::Normal)
        })
    }

    fn closure<'a>(
        &'a self,
        mut found: Vec<&'a Package>,
        leads_to: impl Fn(&Package, &Package) -> bool,
    ) -> Vec<&'a Package> {
        found.sort_by_key(|package| &package.id);
        found.dedup_by_key(|package| &package.id);
        let mut done = 0;
        while let Some(&known) = found.get(done) {
            for package in &self.metadata.packages {
                if leads_to(known, package) && found.iter().all(|other| other.id != package.id) {
                    found.push(package);
                }
            }
            done += 1;
        }
        found
    }

    /// Cargo's arguments that choose the packages and their features.
    pub fn selection(&self, settings: &RustSettings, files: &[Utf8PathBuf]) -> Vec<String> {
        let affected = self.affected(files);
        let mut arguments: Vec<_> = if !settings.packages.is_empty() {
            settings.packages.iter().map(|name| format!("--package={name}")).collect()
        } else if affected.len() == self.metadata.packages.len() {
            vec!["--workspace".to_owned()]
        } else {
            affected.iter().map(|package| format!("--package={}", package.id)).collect()
        };
        // Cargo refuses a feature of a member that this change leaves out.
        let left_out = |feature: &str| {
            let owns = |package: &Package| match feature.split_once('/') {
                Some((name, _)) => *package.name == name,
                None => package.features.contains_key(feature),
            };
            settings.packages.is_empty()
                && self.metadata.packages.iter().any(owns)
                && !affected.iter().any(|package| owns(package))
        };
        let features = settings.features.iter().filter(|feature| !left_out(feature));
        arguments.extend(features.map(|feature| format!("--features={feature}")));
        arguments.extend(settings.all_features.then(|| "--all-features".to_owned()));
        arguments.extend(settings.no_default_features.then(|| "--no-default-features".to_owned()));
        arguments
    }

    /// Cargo's arguments that choose the targets with these test files, if that is plain for each.
    pub fn targets(
        &self,
        files: &[Utf8PathBuf],
        tests: &[Utf8PathBuf],
    ) -> Option<BTreeSet<String>> {
        let affected = self.affected(files);
        let argument = |file: &Utf8PathBuf| {
            let package = self.package_of(file).filter(|it| affected.contains(it))?;
            let sources = folder(package).join("src");
            let mut roots = package.targets.iter().filter(|it| it.src_path.starts_with(&sources));
            let is_only_a_library =
                roots.next().is_some_and(|it| it.is_lib()) && roots.next().is_none();
            match package.targets.iter().find(|it| it.is_test() && it.src_path == *file) {
                Some(it) => it.required_features.is_empty().then(|| format!("--test={}", it.name)),
                None => {
                    (is_only_a_library && file.starts_with(&sources)).then(|| "--lib".to_owned())
                }
            }
        };
        tests.iter().map(argument).collect()
    }

    /// Every file of the path dependencies that lie outside the worktree.
    pub fn outside_files(&self, worktree: &Utf8Path) -> Vec<Utf8PathBuf> {
        let dependencies = self.metadata.packages.iter().flat_map(|package| &package.dependencies);
        let folders: BTreeSet<_> = dependencies.filter_map(|used| used.path.clone()).collect();
        let mut found: Vec<_> =
            folders.into_iter().filter(|path| !path.starts_with(worktree)).collect();
        let mut done = 0;
        while let Some(path) = found.get(done) {
            let entries = path.read_dir_utf8().into_iter().flatten().flatten();
            let sources = entries.filter(|entry| !matches!(entry.file_name(), "target" | ".git"));
            let sources = sources.filter(|entry| !entry.path().is_symlink());
            found.extend(sources.map(|entry| entry.into_path()).collect::<Vec<_>>());
            done += 1;
        }
        found
    }
}

fn folder(package: &Package) -> &Utf8Path {
    package.manifest_path.parent().unwrap_or(&package.manifest_path)
}

fn depends(user: &Package, used: &Package, kind: impl Fn(DependencyKind) -> bool) -> bool {
    // By name too, since `[patch]` can point a registry dependency at a member.
    user.dependencies
        .iter()
        .any(|dependency| dependency.name == *used.name && kind(dependency.kind))
}

/// Empty if it cannot be read, which cargo then reports.
pub fn manifest(layout: &Layout, folder: &str) -> toml::Table {
    let bytes = layout.snapshot.read(&layout::join(folder, MANIFEST)).ok().flatten();
    toml::from_slice(&bytes.unwrap_or_default()).unwrap_or_default()
}

/// Whether a target is run by libtest, which can list its tests and run one.
pub fn has_harness(manifest: &Utf8Path, kind: &str, name: &str) -> bool {
    let manifest: toml::Table =
        toml::from_slice(&fs::read(manifest).unwrap_or_default()).unwrap_or_default();
    let target =
        match manifest.get(kind).or_else(|| manifest.get("lib").filter(|_| kind.contains("lib"))) {
            Some(toml::Value::Array(targets)) => targets
                .iter()
                .find(|target| target.get("name").and_then(toml::Value::as_str) == Some(name)),
            other => other,
        };
    target.and_then(|target| target.get("harness")?.as_bool()).unwrap_or(true)
}

/// How many folders above the repository the manifests' `path` keys reach.
fn levels_above(bench: &Bench) -> usize {
    fn climbs(key: &str, value: &toml::Value) -> usize {
        match value {
            toml::Value::String(path) if key == "path" => {
                path.split('/').take_while(|part| *part == "..").count()
            }
            toml::Value::Table(table) => {
                table.iter().map(|(key, value)| climbs(key, value)).max().unwrap_or(0)
            }
            _ => 0,
        }
    }
    let manifests = bench.layout.under(bench.project).filter(|path| layout::name(path) == MANIFEST);
    let levels = manifests.filter_map(|path| {
        let table = toml::from_slice(&fs::read(bench.worktree.root().join(path)).ok()?).ok()?;
        climbs("", &toml::Value::Table(table)).checked_sub(path.matches('/').count())
    });
    levels.max().unwrap_or(0)
}
