//! What the files that declare a module tell of it, such as the `cfg` predicates that it is under.

use std::path::{Component, Path, PathBuf};

use syn::Item;

use crate::syntax::{Kind, Node, Tree, attributes, with_tree};

type Read<'a> = &'a dyn Fn(&str) -> Option<Vec<u8>>;

/// Outermost first.
pub fn conditions(file: &str, offset: usize, read: Read) -> Vec<String> {
    let own = read(file)
        .and_then(|source| with_tree(&source, |tree| over(tree.covering(offset..offset + 1))).ok());
    let mut found = own.unwrap_or_default();
    let mut visited = vec![PathBuf::from(file)];
    while let Some((parent, conditions)) = declaration(&visited, read) {
        found.extend(conditions);
        visited.push(parent);
    }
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
    let mut visited = vec![PathBuf::from(file)];
    while let Some((parent, _)) = declaration(&visited, read) {
        visited.push(parent);
    }
    let defaulted = |tree: &Tree| {
        tree.defaults
            .iter()
            .filter(|(_, has)| **has)
            .map(|(name, _)| name.clone())
            .collect::<Vec<_>>()
    };
    let sources = visited[1..].iter().filter_map(|parent| read(parent.to_str()?));
    sources.flat_map(|source| with_tree(&source, defaulted)).flatten().collect()
}

/// Innermost first.
fn over(node: Node) -> Vec<String> {
    node.lineage()
        .flat_map(|node| node.attributes().iter().rev().filter_map(|it| attributes::condition(it)))
        .collect()
}

/// The file that declares the last of `visited` as a module, and the conditions that it sets.
fn declaration(visited: &[PathBuf], read: Read) -> Option<(PathBuf, Vec<String>)> {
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
        let conditions = with_tree(&read(parent.to_str()?)?, |tree| {
            tree.nodes().find(|node| module_files(*node, &parent).contains(file)).map(over)
        });
        Some((parent, conditions.ok()??))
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
