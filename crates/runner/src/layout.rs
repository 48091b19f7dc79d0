use anyhow::Result;
use unnoticed_git::Snapshot;

/// The files of a snapshot, for telling what each is for and which project it belongs to.
pub struct Layout<'a> {
    pub snapshot: &'a Snapshot,
    paths: Vec<&'a str>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Role {
    Production,
    Test,
    /// Neither, for this reason.
    Other(&'static str),
}

impl<'a> Layout<'a> {
    pub fn new(snapshot: &'a Snapshot) -> Result<Self> {
        let mut paths: Vec<_> =
            snapshot.entries()?.iter().map(|entry| entry.path.as_str()).collect();
        paths.sort_unstable();
        Ok(Self { snapshot, paths })
    }

    pub fn has(&self, folder: &str, name: &str) -> bool {
        self.paths.binary_search(&join(folder, name).as_str()).is_ok()
    }

    /// None for a file that is not there, or cannot be read.
    pub fn read(&self, file: &str) -> Option<Vec<u8>> {
        self.has("", file).then(|| self.snapshot.read(file).ok()?)?
    }

    /// Every file below a folder, at any depth.
    pub fn under(&self, folder: &str) -> impl Iterator<Item = &'a str> {
        let prefix = join(folder, "");
        let paths = &self.paths[self.paths.partition_point(|path| *path < prefix.as_str())..];
        paths.iter().copied().take_while(move |path| path.starts_with(&prefix))
    }
}

/// The folders around a file, nearest first, ending with the repository's root as "".
pub fn folders(path: &str) -> impl Iterator<Item = &str> {
    path.rmatch_indices('/').map(|(at, _)| &path[..at]).chain([""])
}

pub fn name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

pub fn join(folder: &str, name: &str) -> String {
    if folder.is_empty() { name.to_owned() } else { format!("{folder}/{name}") }
}

/// What a folder of this name holds by convention, where it is not a part of the program.
pub fn role_of_folder(folder: &str) -> Option<Role> {
    match name(folder).to_lowercase().as_str() {
        "test" | "tests" | "testing" | "fixtures" | "testdata" | "test_data" => Some(Role::Test),
        "example" | "examples" => Some(Role::Other("example")),
        "bench" | "benches" | "benchmark" | "benchmarks" => Some(Role::Other("benchmark")),
        "doc" | "docs" => Some(Role::Other("documentation")),
        "fuzz" => Some(Role::Other("fuzz target")),
        _ => None,
    }
}
