//! Wires git, the sources, the graph and the gate together. Every front end goes through here.

mod baseline;
mod bisect;
mod branches;
mod breakage;
mod check;
mod checkouts;
mod comparison;
mod decisions;
mod departures;
mod drift;
mod graphs;
mod inheritance;
mod loaded;
mod loader;
mod merging;
mod old_debt;
mod origins;
mod push;
mod reader;
mod readings;
mod relevant;
mod request;
mod reviews;
mod rulings;
mod scanning;

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

pub use inheritance::Offer;
pub use loaded::LoadedRepo;
pub use push::Push;
pub use request::{CheckRequest, CheckScope, EditedFile};

use self::readings::Readings;
use crate::git::{ChangedFile, Content, Git, History, Memo, Oid, Repo};
use crate::graph::published::{Published, WhyUnavailable};
use crate::history::commits;
use crate::model::id::ForeignId;
use crate::model::{Action, CONFIG_FILE, Reliance, Status, is_own_file};
use crate::premises::{IssueStates, KINDS};
use crate::records::{self, ParsedFile};
use crate::settings::config::{Config, Inherit};
use crate::util::error::{Error, Result};
use crate::util::text::join;
use crate::util::threads::concurrently;

const COMMIT_CACHE: &str = "records";
const WORK_TREE_CACHE: &str = "work-tree-records";

/// Whether a snapshot must keep this path in its index, because the graph is built from it.
fn is_source(path: &str) -> bool {
    records::may_hold_records(path) || is_own_file(path) || KINDS.iter().any(|kind| kind.reads(path))
}

/// A team's published graph.
pub trait Remote: Send + Sync {
    /// This repository's records if `own`, and the verdicts of `foreign`.
    fn fetch(&self, graph: &str, repo: Option<&str>, own: bool, foreign: &[ForeignId]) -> Result<Published>;

    /// The records outside `repo` that rest on any of `ids`, as `owner/name#ID`.
    fn dependents(&self, graph: &str, repo: &str, ids: &[ForeignId]) -> Result<Vec<String>>;

    /// `None` if the entry's repository is not published.
    fn offer(&self, graph: &str, entry: &Inherit) -> Result<Option<Offer>>;

    /// The repositories that inherit from `repo`, or whose code cites it.
    fn reliances(&self, graph: &str, repo: &str) -> Result<Vec<(String, Reliance)>>;

    fn record_action(&self, graph: &str, repo: &str, action: &Action) -> Result<()>;

    /// Every repository's records, with ids such as `owner/name#ADR-1`.
    fn records(&self, graph: &str) -> Result<Vec<Status>>;
}

/// Where the repository is, and what may be asked beyond it.
#[derive(Clone)]
pub struct Options {
    pub git: Git,
    pub server: Option<Arc<dyn Remote>>,
    /// Whether the user chose to go on without the server.
    pub offline: bool,
    /// `None` where issues must not be asked about, as in a hook.
    pub issues: Option<Arc<dyn IssueTracker>>,
    pub checkouts: checkouts::Checkouts,
}

/// Where `issue:` premises are asked about.
pub trait IssueTracker: Send + Sync {
    /// An answer for each `owner/name#number`. A failure is one of the answers, and never an error.
    fn states(&self, issues: &BTreeSet<String>) -> IssueStates;
}

impl Options {
    /// With no server.
    pub fn local(git: Git) -> Self {
        Self { git, server: None, offline: false, issues: None, checkouts: checkouts::Checkouts::default() }
    }
}

/// Loads, caches and checks one repository. A long-running front end opens a new one for each request.
pub struct Engine {
    pub repo: Repo,
    pub options: Options,
    /// The parsed records of commits, and of the work tree. They are cached apart, so that a hook loads only the first.
    commit_records: Memo<ParsedFile>,
    work_tree_records: Memo<ParsedFile>,
    readings: Readings,
}

impl Engine {
    pub fn open(options: &Options) -> Result<Self> {
        let repo = Repo::open(&options.git, is_source)?;
        Ok(Self {
            commit_records: Memo::new(&repo.cache, COMMIT_CACHE),
            work_tree_records: Memo::new(&repo.cache, WORK_TREE_CACHE),
            readings: Readings::new(&repo.cache),
            repo,
            options: options.clone(),
        })
    }

    /// A path from where the user stands, or an absolute one, as a path from the root.
    pub fn relative(&self, path: &str) -> String {
        match Path::new(path).strip_prefix(self.root()) {
            Ok(inside) => join("", &inside.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")),
            Err(_) => join(&self.repo.prefix, &path.replace(std::path::MAIN_SEPARATOR, "/")),
        }
    }

    pub fn root(&self) -> &Path {
        self.repo.root()
    }

    /// Reads the history up to `tip` while `list_files` runs. With no cache, each waits long for git.
    fn history_and<T>(
        &self,
        tip: Option<Oid>,
        list_files: impl FnOnce() -> Result<T>,
    ) -> Result<(Arc<History>, T)> {
        let trace = |history: &mut History| origins::trace(&self.repo, history, tip.as_slice(), &[]);
        let (history, files) = concurrently(|| self.repo.history(tip, commits::may_claim, trace), list_files);
        let files = files?;
        Ok((Arc::new(history?), files))
    }

    pub fn name(&self, config: &Config) -> Result<Option<String>> {
        let name = config.repo.clone().map_or_else(|| self.repo.remote_name(), |name| Ok(Some(name)))?;
        Ok(name.map(|name| name.to_lowercase()))
    }

    pub fn required_name(&self, config: &Config) -> Result<String> {
        let fix = "set `repo = \"owner/name\"` in cavdax.toml, or add a remote called origin";
        self.name(config)?.ok_or_else(|| Error::new("this repository has no name to be published under", fix))
    }

    /// The configuration in the work tree.
    pub fn config(&self) -> Result<Config> {
        let file = ChangedFile::added(CONFIG_FILE.to_owned(), Content::Disk(CONFIG_FILE.into()));
        Ok(loader::config_in(&self.repo.snapshot_of(&[file].into()))?.unwrap_or_default())
    }

    fn fetch(&self, config: &Config, own: bool, foreign: &[ForeignId]) -> Result<Published> {
        let Options { server: remote, offline, .. } = &self.options;
        let repo = if remote.is_some() || !foreign.is_empty() { self.name(config)? } else { None };
        let foreign: Vec<ForeignId> =
            foreign.iter().filter(|id| Some(&id.repo) != repo.as_ref()).cloned().collect();
        let mut published = match remote {
            Some(remote) if !offline && (own || !foreign.is_empty()) => {
                remote.fetch(config.graph(), repo.as_deref(), own, &foreign)?
            }
            _ if *offline => {
                let skipped = (
                    "the FalkorDB server was not consulted: the run is offline".to_owned(),
                    "only this checkout's records were checked".to_owned(),
                );
                Published {
                    why_unavailable: WhyUnavailable::Offline,
                    skipped_server: Some(skipped),
                    ..Published::default()
                }
            }
            _ => Published::default(),
        };
        published.repo = repo;
        self.look_up_in_checkouts(config, &foreign, &mut published)?;
        for id in foreign {
            let lookup = published.lookup(&id);
            published.foreign.insert(id, lookup);
        }
        Ok(published)
    }
}
