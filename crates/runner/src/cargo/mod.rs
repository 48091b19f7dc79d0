//! The adapter for cargo. One `cargo test` builds everything and, in place of running the tests,
//! hands us each command line. From then on a test is one process, started by us.

mod blame;
mod build;
mod built;
mod const_fns;
mod doctests;
mod features;
mod leavings;
mod programs;
mod seed;
mod shim;
mod stamps;
mod suite;
mod workspace;

use anyhow::Result;
use unnoticed_model::fingerprint;

pub use shim::serve_if_shim;

use crate::layout::{self, Layout, Role};
use crate::{Adapter, Bench, FileEdit, RustSettings, Suite};

const MANIFEST: &str = "Cargo.toml";

pub struct Cargo(pub RustSettings);

impl Adapter for Cargo {
    fn role(&self, layout: &Layout, file: &str) -> Role {
        let Some(package) = layout::folders(file).find(|folder| layout.has(folder, MANIFEST))
        else {
            return Role::Other("not in a cargo package");
        };
        if file == layout::join(package, "build.rs") {
            return Role::Other("build script");
        }
        // Only these folders mean something: a module may well be called `docs`.
        let beside_a_manifest = |folder: &&str| {
            layout::folders(folder).next().is_some_and(|up| layout.has(up, MANIFEST))
        };
        layout::folders(file)
            .filter(|folder| !folder.is_empty())
            .filter(beside_a_manifest)
            .find_map(layout::role_of_folder)
            .unwrap_or(Role::Production)
    }

    fn project(&self, layout: &Layout, file: &str) -> Option<String> {
        let mut roots = layout::folders(file).filter(|folder| layout.has(folder, MANIFEST));
        let package = roots.next()?;
        let holds_package = |root: &&str| {
            let manifest = workspace::manifest(layout, root);
            let Some(workspace) = manifest.get("workspace") else { return false };
            let excluded = workspace.get("exclude").and_then(toml::Value::as_array);
            let mut excluded = excluded.into_iter().flatten().filter_map(toml::Value::as_str);
            !excluded
                .any(|path| camino::Utf8Path::new(package).starts_with(layout::join(root, path)))
        };
        Some([package].into_iter().chain(roots).find(holds_package).unwrap_or(package).to_owned())
    }

    fn silenced_by(&self, edit: &FileEdit) -> Vec<String> {
        let modules =
            edit.removed.iter().filter_map(|line| line.strip_prefix("mod ")?.strip_suffix(';'));
        let targets = edit.words_if_named(&[MANIFEST]);
        modules
            .map(str::to_owned)
            .chain(targets.into_iter().filter(|word| word != "lib" && word != "main"))
            .collect()
    }

    fn comment(&self) -> &'static str {
        "//"
    }

    fn has_command(&self) -> bool {
        self.0.command.is_some()
    }

    fn settings(&self) -> String {
        fingerprint([format!("{:?}", self.0)])
    }

    fn open<'a>(&'a self, bench: &'a Bench<'a>) -> Result<Box<dyn Suite + 'a>> {
        Ok(Box::new(suite::CargoSuite::open(bench, &self.0)?))
    }
}
