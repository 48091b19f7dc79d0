//! The compiled form of the project's modules and tests, which Python keeps in the worktree.

use std::collections::BTreeSet;
use std::fs::{self, Metadata};
use std::io;
use std::os::unix::fs::MetadataExt;

use camino::Utf8Path;

use crate::{Bench, layout};

const FOLDER: &str = "__pycache__";
/// An edit this shortly before the bytecode was written may have come too late for it.
const MARGIN_SECONDS: f64 = 0.1;

/// Copies what the user's own test runs have compiled. Whatever fails here is only compiled again.
pub fn seed(bench: &Bench) {
    for folder in folders(bench) {
        let theirs = bench.checkout.join(folder).join(FOLDER);
        for entry in theirs.read_dir_utf8().into_iter().flatten().flatten() {
            let Some((module, tag)) = entry.file_name().split_once('.') else { continue };
            let file = layout::join(folder, &format!("{module}.py"));
            if tag.ends_with(".pyc") && !bench.files.contains(&file) {
                let _ = copy(
                    entry.path(),
                    &bench.checkout.join(&file),
                    &bench.worktree.root().join(&file),
                );
            }
        }
    }
}

/// Python keeps bytecode that a full disk has cut short, and then fails on it for ever.
pub fn forget(bench: &Bench, also: &Utf8Path) {
    let folders = folders(bench).into_iter().map(|folder| bench.worktree.root().join(folder));
    for folder in folders.chain([also.to_owned()]) {
        let _ = fs::remove_dir_all(folder.join(FOLDER));
    }
}

fn folders<'a>(bench: &Bench<'a>) -> BTreeSet<&'a str> {
    let sources = bench.layout.under("").filter(|file| file.ends_with(".py"));
    sources.filter_map(|file| layout::folders(file).next()).collect()
}

fn copy(compiled: &Utf8Path, theirs: &Utf8Path, ours: &Utf8Path) -> io::Result<()> {
    let folder = ours.with_file_name(FOLDER);
    let place = folder.join(compiled.file_name().unwrap_or_default());
    if place.exists() || fs::read(theirs)? != fs::read(ours)? {
        return Ok(());
    }
    let (mut bytes, source, written) =
        (fs::read(compiled)?, theirs.metadata()?, compiled.metadata()?);
    // The header's time is in whole seconds, so a quick edit can leave it fitting.
    let lead = (written.mtime() - source.ctime()) as f64
        + (written.mtime_nsec() - source.ctime_nsec()) as f64 / 1e9;
    if lead < MARGIN_SECONDS || bytes.get(4..16) != Some(&stamp(&source)) {
        return Ok(());
    }
    bytes[4..16].copy_from_slice(&stamp(&ours.metadata()?));
    fs::create_dir_all(&folder)?;
    let draft = tempfile::NamedTempFile::new_in(folder)?;
    fs::write(&draft, bytes)?;
    Ok(draft.persist(place).map(drop)?)
}

/// What follows the magic number where bytecode is checked by its source's time and size.
fn stamp(source: &Metadata) -> Vec<u8> {
    [0, source.mtime() as u32, source.len() as u32].map(u32::to_le_bytes).concat()
}
