//! Wires git, the sources, the graph and the gate together. Every front end goes through here.

mod breakage;
mod check;
mod comparison;
pub mod directive;
mod grounded;
mod impact;
mod loader;
pub mod message;
mod push;
pub mod revalidate;
mod search;
mod why;

use std::path::Path;
use std::sync::Arc;

pub use check::Request;
pub use comparison::Scope;
pub use message::message_in;
pub use push::Push;

use self::loader::{Loader, Side};
use crate::config::{self, Config};
use crate::error::{Error, Result};
use crate::gate::{advice, baseline};
use crate::git::{ChangedFile, Content, Git, History, Memo, Oid, Repo};
use crate::graph::published::{Published, Silence};
use crate::graph::{Graph, NodeId};
use crate::report::Status;
use crate::sources::id::ForeignId;
use crate::sources::record::Reading;
use crate::sources::{self, commits};
use crate::threads::concurrently;

/// A team's published graph.
pub trait Remote: Send + Sync {
    /// This repository's records if `own`, and the verdicts of `foreign`.
    fn fetch(&self, graph: &str, repo: Option<&str>, own: bool, foreign: &[ForeignId]) -> Result<Published>;

    /// The records outside `repo` that rest on any of `ids`, as `owner/name#ID`.
    fn dependents(&self, graph: &str, repo: &str, ids: &[ForeignId]) -> Result<Vec<String>>;
}

#[derive(Clone, Default)]
pub struct Network {
    pub remote: Option<Arc<dyn Remote>>,
    pub offline: bool,
}

pub struct Project {
    pub repo: Repo,
    network: Network,
}

/// The repository as it is now, and its graph.
pub struct Current<'p> {
    pub graph: Arc<Graph>,
    /// Every file of the work tree; empty for the graph of a commit.
    pub files: Vec<ChangedFile>,
    loader: Loader<'p>,
    side: Side<'p>,
}

fn is_listed(path: &str) -> bool {
    sources::is_source(path) || path == config::FILE || path == baseline::FILE
}

impl Project {
    pub fn open(git: &Git, network: Network) -> Result<Self> {
        Ok(Self { repo: Repo::open(git, is_listed)?, network })
    }

    pub fn root(&self) -> &Path {
        self.repo.root()
    }

    fn history(&self, tip: Option<Oid>) -> Result<History> {
        self.repo.history(tip, commits::may_claim)
    }

    /// The work tree's graph. `asked` are ids that the user named, which may be other repositories'.
    pub fn current(&self, asked: &[String]) -> Result<Current<'_>> {
        self.work_tree(asked, false)
    }

    /// The same, with what a server has published of this repository.
    pub fn current_with_published(&self, asked: &[String]) -> Result<Current<'_>> {
        self.work_tree(asked, true)
    }

    fn work_tree(&self, asked: &[String], own: bool) -> Result<Current<'_>> {
        let cache = loader::WORK_TREE_CACHE;
        let ((history, memo), files) =
            concurrently(|| (self.history(self.repo.head), self.memo(cache)), || self.repo.work_files());
        let files = files?;
        let side = Side {
            files: self.repo.snapshot_of(&files),
            history: Arc::new(history?),
            tips: self.repo.head.into_iter().collect(),
        };
        Ok(Current { files, ..self.load(side, asked, own, memo, cache)? })
    }

    /// The graph of one commit, without what a server knows.
    pub fn at(&self, commit: Oid) -> Result<Current<'_>> {
        let cache = loader::COMMIT_CACHE;
        let ((history, memo), files) = concurrently(
            || (self.history(Some(commit)), self.memo(cache)),
            || self.repo.files_at(Some(commit)),
        );
        let side = Side { files: files?, history: Arc::new(history?), tips: vec![commit] };
        self.load(side, &[], false, memo, cache)
    }

    fn load<'p>(
        &'p self,
        side: Side<'p>,
        asked: &[String],
        own: bool,
        memo: Arc<Memo<Reading>>,
        cache: &str,
    ) -> Result<Current<'p>> {
        let mut loader = Loader::new(self, side.config()?.unwrap_or_default(), memo);
        let found = loader.records(&side)?;
        loader.consult(&[&found], asked.iter().filter_map(|id| ForeignId::parse(id)), own)?;
        let graph = Arc::new(concurrently(|| loader.store(cache), || loader.graph(&side, &found)).1?);
        loader::require_readable(&graph)?;
        Ok(Current { graph, files: Vec::new(), loader, side })
    }

    pub fn name(&self, config: &Config) -> Result<Option<String>> {
        let name = config.repo.clone().map_or_else(|| self.repo.remote_name(), |name| Ok(Some(name)))?;
        Ok(name.map(|name| name.to_lowercase()))
    }

    pub fn required_name(&self, config: &Config) -> Result<String> {
        let fix = "set `repo = \"owner/name\"` in cavdax.toml, or add a remote called origin";
        self.name(config)?.ok_or_else(|| Error::new("this repository has no name to be published under", fix))
    }

    /// The work tree's.
    pub fn config(&self) -> Result<Config> {
        let file = ChangedFile::added(config::FILE.to_owned(), Content::Disk(config::FILE.into()));
        Ok(loader::config_in(&self.repo.snapshot_of(&[file]))?.unwrap_or_default())
    }

    fn fetch(&self, config: &Config, own: bool, foreign: &[ForeignId]) -> Result<Published> {
        let Network { remote, offline } = &self.network;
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
                Published { silence: Silence::Offline, unconsulted: Some(skipped), ..Published::default() }
            }
            _ => Published::default(),
        };
        for id in foreign {
            let lookup = published.lookup(&id);
            published.foreign.insert(id, lookup);
        }
        Ok(Published { repo, ..published })
    }
}

impl Current<'_> {
    pub fn config(&self) -> &Config {
        &self.loader.config
    }

    pub fn project(&self) -> &Project {
        self.loader.project
    }

    pub fn snapshot(&self) -> &dyn crate::git::Snapshot {
        &self.side.files
    }

    pub fn commits(&self) -> commits::Commits<'_> {
        self.loader.commits(&self.side)
    }

    /// The nodes that an id means from where the user stands.
    pub fn resolve(&self, id: &str) -> Vec<NodeId> {
        self.graph.resolve_id(id, &crate::text::join(&self.project().repo.prefix, "_"))
    }

    /// Looks up the commits that broke the premises behind these nodes.
    pub fn explain(&self, nodes: &[NodeId]) -> Result<()> {
        breakage::explain(&self.loader, &self.side, &self.graph, nodes.iter().copied(), true)
    }

    /// Made one at a time, since the paths of a deep graph would not all fit in memory.
    pub fn statuses(&self) -> Result<impl Iterator<Item = Status>> {
        self.explain(&Vec::from_iter(self.graph.decisions()))?;
        Ok(self.graph.decisions().map(|node| Status::of(&self.graph, node)))
    }

    pub fn status(&self, id: &str) -> Result<Status> {
        let graph = &self.graph;
        let Some(node) = graph.representative(&self.resolve(id)) else {
            return Ok(Status::unknown(id, advice::unknown_help(graph, id)));
        };
        advice::require_verified(graph, node)?;
        self.explain(&[node])?;
        Ok(Status::of(graph, node))
    }
}
