//! One change under its settings: what every command that judges or reports starts from.

use std::fs;

use anyhow::{Context as _, Result};
use camino::{Utf8Path, Utf8PathBuf};
use unnoticed_engine::{Engine, Examine, Language, Request};
use unnoticed_git::{Cache, Change, Repository};
use unnoticed_model::{Event, Judgement, Mutator, Options, Report, fingerprint};
use unnoticed_process::interrupt;
use unnoticed_review::named::Kept;
use unnoticed_review::{Context, Ledger, Version};

use crate::arguments::{Execution, Extent, Target};
use crate::settings::{InForce, Settings};
use crate::state::State;
use crate::{languages, usage};

/// Each job takes up to four worker slots, of which there are 1024.
const MOST_JOBS: usize = 256;

pub struct Session {
    pub repository: Repository,
    pub change: Change,
    pub settings: Settings,
    /// A fingerprint of the settings in force.
    pub policy: String,
    pub state: State,
    pub mutators: Vec<&'static dyn Mutator>,
    cache: Cache,
    notices: Vec<String>,
    languages: Vec<Language>,
    base_languages: Vec<Language>,
    engine_settings: unnoticed_engine::Settings,
}

impl Session {
    pub fn open(target: &Target, execution: &Execution) -> Result<Self> {
        Self::open_in(&working_folder()?, Cache::locate()?, target, execution)
    }

    pub fn open_in(
        folder: &Utf8Path,
        cache: Cache,
        target: &Target,
        execution: &Execution,
    ) -> Result<Self> {
        let repository = Repository::discover(folder, &cache)?;
        let change = repository.change(target.base.as_deref(), target.head.as_deref())?;
        let InForce { mut settings, mut on_base, notices } = match &target.config {
            Some(file) => {
                let bytes = fs::read(file)
                    .map_err(|error| usage(format!("cannot read {file}: {error}")))?;
                InForce::alike(Settings::parse(file.as_str(), &bytes)?)
            }
            None => Settings::of(&change)?,
        };
        for settings in [&mut settings, &mut on_base] {
            settings.rust.features.extend(execution.features.iter().cloned());
            settings.rust.packages.extend(execution.package.iter().cloned());
            settings.rust.all_features |= execution.all_features;
            settings.rust.no_default_features |= execution.no_default_features;
        }
        let jobs = execution.jobs.or(std::thread::available_parallelism().ok());
        let engine_settings = unnoticed_engine::Settings {
            exclude: settings.excluded()?,
            options: Options {
                swaps: settings.swaps.clone().into_iter().collect(),
                ..Options::default()
            },
            operators: settings.operators.clone(),
            tests: settings.tests.clone(),
            jobs: jobs.map_or(1, usize::from).min(MOST_JOBS),
            plain: execution.plain,
            budget: execution.budget,
        };
        let (policy, languages) =
            (fingerprint([serde_json::to_vec(&settings)?]), languages::languages(&settings));
        Ok(Self {
            state: State::locate(&repository, folder, target)?,
            mutators: languages.iter().map(|language| language.mutator).collect(),
            repository,
            change,
            settings,
            policy,
            cache,
            notices,
            languages,
            base_languages: languages::languages(&on_base),
            engine_settings,
        })
    }

    /// The request for these flags, with their paths taken from the working folder.
    pub fn request(&self, extent: &Extent) -> Result<Request> {
        let resolve = |paths: &Vec<Utf8PathBuf>| match &paths[..] {
            [] => Ok(vec![String::new()]),
            paths => paths.iter().map(|path| self.inside(path)).collect(),
        };
        Ok(Request {
            all: extent.all.as_ref().map(resolve).transpose()?,
            shard: extent.shard,
            ..Request::default()
        })
    }

    /// A path as the user typed it, relative to the repository's root.
    pub fn inside(&self, path: &Utf8Path) -> Result<String> {
        let found = path
            .canonicalize_utf8()
            .map_err(|error| usage(format!("cannot find {path}: {error}")))?;
        let inside = found.strip_prefix(self.repository.root());
        Ok(inside.map_err(|_| usage(format!("{path} is outside the repository")))?.to_string())
    }

    fn engine(&self) -> Engine<'_> {
        let Self {
            repository, change, languages, base_languages, engine_settings: settings, ..
        } = self;
        Engine { repository, change, languages, base_languages, settings }
    }

    pub fn list(&self, request: &Request) -> Result<Judgement> {
        self.engine().list(&self.with_kept(request, &self.kept()?)?)
    }

    /// A run on the change tries again what reviewers have named.
    fn with_kept(&self, request: &Request, kept: &Kept) -> Result<Request> {
        let mut request = request.clone();
        if request.only.is_none() && request.all.is_none() {
            request.named.extend(kept.mutants(&self.files())?);
        }
        Ok(request)
    }

    pub fn judge(
        &self,
        request: &Request,
        listener: &(dyn Fn(&Event) + Sync),
    ) -> Result<Judgement> {
        let kept = self.kept()?;
        let mut judgement = self.engine().judge(&self.with_kept(request, &kept)?, listener)?;
        kept.explain(&mut judgement);
        judgement.partial = !request.lost_kills || request.all.is_some() || request.only.is_some();
        judgement.whole_paths = request.all.clone();
        judgement.notices.splice(0..0, self.notices.iter().cloned());
        self.cache.trim(self.settings.cache_mb.saturating_mul(1 << 20))?;
        Ok(judgement)
    }

    /// All that a merge verdict needs.
    pub fn judge_whole(&self, listener: &(dyn Fn(&Event) + Sync)) -> Result<Judgement> {
        let examine = Examine::ChangedUntilKill;
        self.judge(&Request { examine, lost_kills: true, ..Request::default() }, listener)
    }

    pub fn conclude(&self, judgement: Judgement) -> Result<Report> {
        let is_comparable = |last: &Report| {
            let Judgement { base, whole_paths, .. } = &last.judgement;
            *base == judgement.base && *whole_paths == judgement.whole_paths && last.shard.is_none()
        };
        let previous = self.last_report().filter(is_comparable);
        self.conclude_after(judgement, previous.as_ref())
    }

    pub fn conclude_after(
        &self,
        judgement: Judgement,
        previous: Option<&Report>,
    ) -> Result<Report> {
        let context = Context {
            policy: &self.settings.gate,
            decisions: &interrupt::set_aside(|| self.state.decisions(&self.change))?,
            previous,
        };
        Ok(Report {
            policy: self.policy.clone(),
            ..unnoticed_review::conclude(judgement, &context)
        })
    }

    pub fn files(&self) -> Version<'_> {
        Version { snapshot: &self.change.head, mutators: &self.mutators }
    }

    pub fn kept(&self) -> Result<Kept> {
        self.state.kept(&self.repository, &self.change)
    }

    pub fn ledger(&self) -> Result<Ledger> {
        Ledger::load(self.state.folder.as_ref(), &self.repository, &self.change)
    }

    /// Keeps the report for `show`, and for the next run to measure its progress by.
    pub fn keep(&self, report: &Report) -> Result<()> {
        unnoticed_review::write_whole(
            self.last_report_file().as_std_path(),
            &serde_json::to_string(report)?,
        )
    }

    pub fn last_report(&self) -> Option<Report> {
        serde_json::from_slice(&fs::read(self.last_report_file()).ok()?).ok()
    }

    fn last_report_file(&self) -> Utf8PathBuf {
        self.repository.cache_dir().join("last-report.json")
    }
}

pub fn working_folder() -> Result<Utf8PathBuf> {
    let folder = std::env::current_dir().context("cannot read the working folder")?;
    folder.try_into().map_err(|_| usage("the working folder's path is not UTF-8; rename it"))
}
