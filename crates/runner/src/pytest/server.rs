use std::fs;
use std::os::unix::net::{UnixListener, UnixStream};
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use anyhow::Result;
use camino::Utf8PathBuf;
use unnoticed_process::{Job, Streams, Warden};

use super::protocol::{Channel, Clocks, Reply, Request, Transcript};
use crate::workers::{refuse_full_disk, tail};
use crate::{Red, Trace, Workers};

/// One slot's pytest process, and the child of it that has collected the tests.
pub struct Server {
    warden: Arc<Warden>,
    listener: UnixListener,
    log: Utf8PathBuf,
    job: Option<JoinHandle<()>>,
    loaded: Channel,
    collected: Option<Collected>,
}

pub struct Collected {
    channel: Channel,
    pub import: Trace,
    pub seconds: f64,
    /// False where threads were started during collection.
    pub forks: bool,
    /// The session may fail after its last test, and a fork from here never gets that far.
    pub judges_late: bool,
    /// Imported by the loaded process the first time that it is needed.
    libraries: Vec<String>,
}

impl Server {
    pub fn start(workers: &Workers, slot: usize, job: Job) -> Result<Self> {
        let (address, log) =
            (workers.file(&format!("{slot}.sock")), workers.file(&format!("{slot}.out")));
        let _ = fs::remove_file(&address);
        let listener = UnixListener::bind(&address)?;
        let temp = workers.empty_temp(slot)?;
        let job = job
            .args(["-o".to_owned(), format!("cache_dir={temp}/pytest-cache")])
            .env("TMPDIR", temp)
            .env("UNNOTICED_SOCKET", address.as_str());
        let warden = workers.warden(slot)?;
        let (runner, streams) = (warden.clone(), Streams::log(log.as_std_path()));
        let job = std::thread::spawn(move || {
            let _ = runner.run(&job, &streams);
            // Whoever waits for it or its collector to call gets a closed channel instead.
            for _ in 0..2 {
                let _ = UnixStream::connect(&address);
            }
        });
        let loaded = Channel::new(listener.accept()?.0);
        Ok(Self { warden, listener, log, job: Some(job), loaded, collected: None })
    }

    /// Collects the tests, of these files or of all, unless that is done.
    pub fn collect(
        &mut self,
        files: Option<Vec<Utf8PathBuf>>,
        patience: Option<Duration>,
    ) -> Result<Result<&Collected, Red>> {
        if self.collected.is_none() {
            self.loaded.send(&Request {
                collect: true,
                record: true,
                files,
                ..Request::default()
            })?;
            let mut channel = Channel::new(self.listener.accept()?.0);
            let (started, mut import, mut red) = (Instant::now(), Trace::default(), Red::default());
            let (forks, judges_late, libraries) = loop {
                match channel.receive(patience)? {
                    Ok(Reply::Imported { trace }) => import = Trace::parse(&trace),
                    Ok(Reply::Broken { name, output }) => {
                        red = Red::new([red.tests, vec![name]].concat(), &output)
                    }
                    Ok(Reply::Collected { forks, judges_late, libraries }) => {
                        break (forks, judges_late, libraries);
                    }
                    _ if red.tests.is_empty() => {
                        return Ok(Err(Red::new(Vec::new(), &self.output()?)));
                    }
                    _ => return Ok(Err(red)),
                }
            };
            let seconds = started.elapsed().as_secs_f64();
            self.collected =
                Some(Collected { channel, import, seconds, forks, judges_late, libraries });
        }
        Ok(Ok(self.collected.as_ref().expect("it was just set")))
    }

    /// Forks from the collected process if `late`, which [`Self::collect`] must have allowed.
    pub fn run(&mut self, request: &Request, clocks: &Clocks, late: bool) -> Result<Transcript> {
        let channel = match &mut self.collected {
            Some(collected) if late => &mut collected.channel,
            Some(collected) if collected.forks && !collected.libraries.is_empty() => {
                let preload = std::mem::take(&mut collected.libraries);
                self.loaded.send(&serde_json::json!({ "preload": preload }))?;
                let _ = self.loaded.receive(None)?;
                &mut self.loaded
            }
            _ => &mut self.loaded,
        };
        let mut transcript = channel.converse(&self.warden, request, clocks)?;
        if transcript.output.is_empty() && (request.explain || request.record) || transcript.lost {
            transcript.output = self.output()?;
        }
        Ok(transcript)
    }

    fn output(&self) -> Result<String> {
        let output = tail(&self.log).unwrap_or_default();
        refuse_full_disk(&output).map(|()| output)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.warden.stop();
        if let Some(job) = self.job.take() {
            let _ = job.join();
        }
    }
}
