//! What the files that declare a module tell of it, such as the `cfg` predicates that it is under.

use std::path::{Component, Path, PathBuf};

use syn::Item;

use crate::syntax::{Kind, Node, attributes, with_tree};

type Read<'a> = &'a dyn Fn(&str) -> Option<Vec<u8>>;

/// Outermost first.
pub fn conditions(file: &str, offset: usize, read: Read) -> Vec<String> {
    let own = read(file)
        .and_then(|source| with_tree(&source, |tree| over(tree.covering(offset..offset + 1))).ok());
    let above = parents(file, read).into_iter().flat_map(|parent| parent.conditions);
    let found: Vec<_> = own.into_iter().flatten().chain(above).collect();
    let mut unique = Vec::new();
    for condition in found.into_iter().rev() {
        if !unique.contains(&condition) {
            unique.push(condition);
        }
    }
    unique
}

/// The types that have a default in the files that declare this one as a module.
pub fn defaulted_above(file: &str, read: Read) -> Vec<String> {
    parents(file, read).into_iter().flat_map(|parent| parent.defaulted).collect()
}

/// A file that declares another as a module.
struct Parent {
    /// Those that it sets on the module.
    conditions: Vec<String>,
    defaulted: Vec<String>,
}

/// Innermost first.
fn parents(file: &str, read: Read) -> Vec<Parent> {
    let (mut visited, mut parents) = (vec![PathBuf::from(file)], Vec::new());
    while let Some((path, parent)) = declaration(&visited, read) {
        visited.push(path);
        parents.push(parent);
    }
    parents
}

/// Innermost first.
fn over(node: Node) -> Vec<String> {
    node.lineage()
        .flat_map(|node| node.attributes().iter().rev().filter_map(|it| attributes::condition(it)))
        .collect()
}

/// The file that declares the last of `visited` as a module.
fn declaration(visited: &[PathBuf], read: Read) -> Option<(PathBuf, Parent)> {
    let file = visited.last()?;
    let candidates = file.ancestors().skip(1).flat_map(|folder| {
        [
            folder.join("mod.rs"),
            folder.with_extension("rs"),
            folder.join("lib.rs"),
            folder.join("main.rs"),
        ]
    });
    candidates.filter(|parent| !visited.contains(parent)).find_map(|parent| {
        let found = with_tree(&read(parent.to_str()?)?, |tree| {
            let module = tree.nodes().find(|node| module_files(*node, &parent).contains(file))?;
            let defaulted = tree.defaults.iter().filter(|(_, has)| **has).map(|it| it.0.clone());
            Some(Parent { conditions: over(module), defaulted: defaulted.collect() })
        });
        Some((parent, found.ok()??))
    })
}

/// The files that `node` may stand for, if it is a `mod name;` in the file `parent`.
fn module_files(node: Node, parent: &Path) -> Vec<PathBuf> {
    if !matches!(node.kind(), Kind::Item(Item::Mod(module)) if module.content.is_none()) {
        return Vec::new();
    }
    let beside = parent.parent().unwrap_or(parent);
    let owns_folder = ["mod.rs", "lib.rs", "main.rs"].iter().any(|name| parent.ends_with(name));
    let folder = if owns_folder { beside.to_owned() } else { parent.with_extension("") };
    let name = node.qualified_name().replace("r#", "").replace("::", "/");
    let module = folder.join(&name);
    let base = if name.contains('/') { module.parent().unwrap_or(beside) } else { beside };
    let named = node.attributes().iter().filter_map(|it| attributes::module_path(it));
    named
        .map(|path| normalised(&base.join(path)))
        .chain([module.with_extension("rs"), module.join("mod.rs")])
        .collect()
}

fn normalised(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.components() {
        match component {
            Component::ParentDir => drop(normal.pop()),
            Component::CurDir => {}
            _ => normal.push(component),
        }
    }
    normal
}
