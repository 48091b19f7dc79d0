use std::collections::BTreeMap;
use std::fs;
use std::io::{Read, Seek, SeekFrom};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};
use tempfile::TempDir;
use unnoticed_process::{Caps, Confinement, Ended, Job, Streams, Warden};

use crate::TestSettings;

/// Tests that mostly sleep leave the cores free, so each job may have this many slots.
const SLOTS_PER_JOB: usize = 4;
/// The most of a test's output that is read back.
const OUTPUT_TAIL: u64 = 256 << 10;
pub const FULL_DISK: &str = "the disk is full; free some space, with `unnoticed clean` for \
                             instance, or point UNNOTICED_CACHE_DIR and TMPDIR elsewhere";
const TEMP_PREFIX: &str = "unnoticed-";

/// The slots in which tests run side by side, each confined, capped and with its own temp folder.
pub struct Workers {
    pub jobs: usize,
    wardens: Vec<Mutex<Option<Arc<Warden>>>>,
    pool: rayon::ThreadPool,
    confinement: Confinement,
    caps: Caps,
    environment: BTreeMap<String, String>,
    temp: Utf8PathBuf,
    // Declared last, so that it is removed once the wardens have stopped their jobs.
    _temp: TempDir,
}

impl Workers {
    /// `scratch` is a lasting folder that no other run uses at the same time.
    pub fn new(
        jobs: usize,
        mut confinement: Confinement,
        settings: &TestSettings,
        scratch: &Utf8Path,
    ) -> Result<Self> {
        let owner = fresh_temp_folder(scratch)?;
        let temp = Utf8PathBuf::try_from(owner.path().canonicalize()?)?;
        confinement.writable.push(temp.clone().into());
        let slots = jobs * SLOTS_PER_JOB;
        let mut environment = unnoticed_process::environment(&settings.pass_env);
        // A snapshot test must fail on a difference, whatever the user's shell says.
        environment.retain(|name, _| !updates_snapshots(name));
        environment.insert("INSTA_UPDATE".into(), "no".into());
        Ok(Self {
            jobs,
            wardens: (0..slots).map(|_| Mutex::default()).collect(),
            pool: rayon::ThreadPoolBuilder::new().num_threads(slots).build()?,
            confinement,
            caps: Caps {
                memory_bytes: settings.memory_mb.saturating_mul(1 << 20),
                file_bytes: settings.file_mb.saturating_mul(1 << 20),
            },
            environment,
            temp,
            _temp: owner,
        })
    }

    /// Works through `items` in order on `width` slots. The first error ends it.
    pub fn map<T: Sync, R: Send>(
        &self,
        width: usize,
        items: &[T],
        work: impl Fn(usize, &T) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        let next = AtomicUsize::new(0);
        let by_slot = self.pool.broadcast(|thread| {
            let mut done = Vec::new();
            while thread.index() < width.min(items.len()) {
                let at = next.fetch_add(1, Ordering::Relaxed);
                let Some(item) = items.get(at) else { break };
                let result = work(thread.index(), item);
                if result.is_err() {
                    next.store(items.len(), Ordering::Relaxed);
                }
                done.push((at, result));
            }
            done
        });
        let mut done: Vec<_> = by_slot.into_iter().flatten().collect();
        done.sort_by_key(|(at, _)| *at);
        done.into_iter().map(|(_, result)| result).collect()
    }

    /// How many slots keep the jobs busy with tests that take `seconds` and wait for `idle` of them.
    pub fn width(&self, seconds: f64, idle: f64) -> usize {
        // A further slot has to start first, which short waits do not repay.
        let busy_share = if idle > 0.5 { 1.0 - idle / seconds } else { 1.0 };
        ((self.jobs as f64 / busy_share.max(0.01)) as usize).clamp(self.jobs, self.wardens.len())
    }

    pub fn slots(&self) -> usize {
        self.wardens.len()
    }

    pub fn warden(&self, slot: usize) -> Result<Arc<Warden>> {
        let mut warden = self.wardens[slot].lock().expect("no holder panics");
        if let Some(warden) = &*warden {
            return Ok(warden.clone());
        }
        let started = Warden::start(&self.confinement, Some(self.caps), slot as u32)?;
        Ok(warden.insert(Arc::new(started)).clone())
    }

    /// A second warden for a slot, whose jobs can touch nothing that another slot's could, if this
    /// system has a way to see to that. They can write to their temp folder and to `folder`.
    pub fn sealed_warden(&self, slot: usize, folder: &Utf8Path) -> Result<Option<Arc<Warden>>> {
        let sealed_to = Some(vec![self.temp.clone().into(), folder.into()]);
        let confinement = Confinement { sealed_to, ..self.confinement.clone() };
        let warden = Warden::start(&confinement, Some(self.caps), slot as u32)?;
        Ok(warden.weakness().is_none().then(|| warden.into()))
    }

    /// A job that sees what tests may see of our environment.
    pub fn job(&self, program: impl AsRef<Utf8Path>, cwd: &Utf8Path) -> Job {
        Job { env: self.environment.clone(), ..Job::new(program.as_ref(), cwd) }
    }

    /// Runs a test process to its end, in an empty temp folder.
    pub fn test(&self, slot: usize, warden: &Warden, job: Job) -> Result<Finished> {
        let log = self.file(&format!("{slot}.out"));
        let _ = fs::remove_file(&log);
        let job = job.env("TMPDIR", self.empty_temp(slot)?);
        let ended = warden.run(&job, &Streams::log(log.as_std_path()))?;
        Ok(Finished { ended, log })
    }

    /// Runs a build tool, confined and with no caps. Gives its stdout and its stderr.
    pub fn build(&self, job: Job) -> Result<(Ended, String, String)> {
        let folder = tempfile::tempdir_in(&self.temp)?;
        let (stdout, stderr) = (folder.path().join("stdout"), folder.path().join("stderr"));
        let job = job.env("TMPDIR", folder.path().to_string_lossy());
        let streams = Streams { input: None, stdout, stderr };
        let ended = Warden::start(&self.confinement, None, 0)?.run(&job, &streams)?;
        let text = |path| fs::read(path).map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        let stderr = text(&streams.stderr)?;
        refuse_full_disk(&stderr)?;
        Ok((ended, text(&streams.stdout)?, stderr))
    }

    /// A path of our own that lasts as long as the run, and is short enough for a socket.
    pub fn file(&self, name: &str) -> Utf8PathBuf {
        self.temp.join(name)
    }

    pub fn empty_temp(&self, slot: usize) -> Result<Utf8PathBuf> {
        let folder = self.file(&slot.to_string());
        if folder.read_dir().is_ok_and(|mut entries| entries.next().is_none()) {
            return Ok(folder);
        }
        if fs::remove_dir_all(&folder).is_err() && folder.exists() {
            // A test took our rights to a part of it away.
            fs::rename(&folder, tempfile::tempdir_in(&self.temp)?.keep())?;
        }
        fs::create_dir_all(&folder)?;
        Ok(folder)
    }
}

pub struct Finished {
    pub ended: Ended,
    log: Utf8PathBuf,
}

impl Finished {
    pub fn output(&self) -> Result<String> {
        let output = tail(&self.log)?;
        refuse_full_disk(&output)?;
        Ok(output)
    }

    pub fn whole_output(&self) -> Result<String> {
        Ok(String::from_utf8_lossy(&fs::read(&self.log)?).into_owned())
    }
}

pub fn tail(log: &Utf8Path) -> Result<String> {
    let mut file = fs::File::open(log).with_context(|| format!("cannot read {log}"))?;
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(OUTPUT_TAIL)))?;
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// A failure for want of disk space says nothing about a mutant.
pub fn refuse_full_disk(output: &str) -> Result<()> {
    let has_room = |folder: std::path::PathBuf| {
        rustix::fs::statvfs(folder).is_ok_and(|disk| disk.f_bavail * disk.f_frsize > 256 << 20)
    };
    // Tests of error handling print this text too, so the disks have the last word.
    if output.contains("No space left on device") {
        let cache = unnoticed_git::Cache::locate()?;
        anyhow::ensure!(has_room(std::env::temp_dir()) && has_room(cache.root().into()), FULL_DISK);
    }
    Ok(())
}

/// Also removes the one that a killed run left behind.
fn fresh_temp_folder(scratch: &Utf8Path) -> Result<TempDir> {
    let note = scratch.join("temp-folder");
    let earlier = Utf8PathBuf::from(fs::read_to_string(&note).unwrap_or_default());
    if earlier.file_name().is_some_and(|name| name.starts_with(TEMP_PREFIX)) {
        let _ = fs::remove_dir_all(earlier);
    }
    let folder = TempDir::with_prefix(TEMP_PREFIX)?;
    fs::write(note, folder.path().as_os_str().as_encoded_bytes())?;
    Ok(folder)
}

fn updates_snapshots(name: &str) -> bool {
    let switches = ["UPDATE_EXPECT", "SNAPSHOTS", "TRYBUILD", "TRYCMD", "UPDATE_GOLDENFILES"];
    switches.contains(&name) || name.starts_with("INSTA_FORCE") || name == "INSTA_UPDATE"
}
