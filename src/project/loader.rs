//! Builds graphs from snapshots, under one configuration.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::Project;
use crate::config::{self, Config};
use crate::encoding::decode_lines;
use crate::error::Result;
use crate::gate::baseline::{self, Baseline};
use crate::git::{Files, History, Memo, Oid, Snapshot};
use crate::graph::published::Published;
use crate::graph::{Broken, Graph, Inputs, NodeId};
use crate::sources::commits::Commits;
use crate::sources::evidence::Evidence;
use crate::sources::id::ForeignId;
use crate::sources::premise::Premise;
use crate::sources::record::{self, Dependency, Found, Location, Reading, Record};
use crate::sources::support::State;

/// Kept apart so that a hook never loads the work tree's entries.
pub const COMMIT_CACHE: &str = "records";
pub const WORK_TREE_CACHE: &str = "work-tree-records";
const SETTINGS_LIMIT: usize = 64 << 20;

/// One state of the repository.
#[derive(Clone)]
pub struct Side<'r> {
    pub files: Files<'r>,
    pub history: Arc<History>,
    /// The commits that it grows from.
    pub tips: Vec<Oid>,
}

impl Side<'_> {
    pub fn text(&self, path: &str) -> Result<Option<String>> {
        Ok(self.files.read(path, SETTINGS_LIMIT)?.map(decode_lines))
    }

    pub fn config(&self) -> Result<Option<Config>> {
        config_in(&self.files)
    }

    pub fn baseline(&self) -> Result<Option<Baseline>> {
        self.text(baseline::FILE)?.as_deref().map(Baseline::parse).transpose()
    }
}

pub fn config_in(files: &Files<'_>) -> Result<Option<Config>> {
    files.read(config::FILE, SETTINGS_LIMIT)?.map(|bytes| Config::parse(&decode_lines(bytes))).transpose()
}

pub struct Loader<'p> {
    pub project: &'p Project,
    pub config: Config,
    pub published: Published,
    memo: Arc<Memo<Reading>>,
}

/// One side's graph, and what it was built with.
pub struct Ready<'p> {
    pub loader: Loader<'p>,
    pub found: Found,
    pub graph: Graph,
}

impl Project {
    /// Most commits change no source, and then this is their graph. A failure is left for the gate to meet.
    pub(super) fn ready<'p>(&'p self, side: &Side<'_>, memo: &Arc<Memo<Reading>>) -> Option<Ready<'p>> {
        let mut loader = Loader::new(
            self,
            side.config().ok().filter(|_| self.network.remote.is_none())?.unwrap_or_default(),
            Arc::clone(memo),
        );
        let found = loader.records(side).ok()?;
        loader.consult(&[&found], std::iter::empty(), false).ok()?;
        let graph = loader.graph(side, &found).ok()?;
        graph.scopes_of("");
        Some(Ready { loader, found, graph })
    }

    pub(super) fn memo(&self, cache: &str) -> Arc<Memo<Reading>> {
        Arc::new(Memo::load(&self.repo.cache, cache))
    }
}

impl<'p> Loader<'p> {
    pub fn new(project: &'p Project, config: Config, memo: Arc<Memo<Reading>>) -> Self {
        Self { project, config, published: Published::default(), memo }
    }

    pub fn store(&self, cache: &str) {
        self.memo.store(&self.project.repo.cache, cache);
    }

    /// Passes over what cannot be read, so that the change that mends it can be judged.
    pub fn readable_records(&self, files: &Files<'_>) -> Found {
        record::find(
            files,
            &Location { folders: &self.config.records, exclude: &self.config.exclude },
            &self.memo,
        )
    }

    pub fn records(&self, side: &Side<'_>) -> Result<Found> {
        let mut found = self.readable_records(&side.files);
        found.unreadable.drain(..).next().map_or(Ok(()), Err)?;
        Ok(found)
    }

    /// Asks the server about the other repositories' records that `found` and `named` name.
    pub fn consult(
        &mut self,
        found: &[&Found],
        named: impl Iterator<Item = ForeignId>,
        own: bool,
    ) -> Result<()> {
        let dependencies =
            found.iter().flat_map(|found| &found.records).flat_map(|record| &record.depends_on);
        let premises = dependencies.filter_map(|dependency| {
            if let Premise::Foreign(id) = &dependency.premise { Some(id.clone()) } else { None }
        });
        let foreign: BTreeSet<ForeignId> = premises.chain(named).collect();
        self.published = self.project.fetch(&self.config, own, &Vec::from_iter(foreign))?;
        Ok(())
    }

    pub fn commits<'a>(&self, side: &'a Side<'_>) -> Commits<'a> {
        Commits::new(&side.history, &self.config.ignore_commits, self.project.repo.shallow)
    }

    pub fn graph(&self, side: &Side<'_>, found: &Found) -> Result<Graph> {
        self.graph_knowing(side, found, &self.published)
    }

    /// Without what the server says of this repository.
    pub fn local_graph(&self, side: &Side<'_>, found: &Found) -> Result<Graph> {
        self.graph_knowing(
            side,
            found,
            &Published { records: Vec::new(), retired_facts: Vec::new(), ..self.published.clone() },
        )
    }

    fn graph_knowing(&self, side: &Side<'_>, found: &Found, published: &Published) -> Result<Graph> {
        let mut graph = self.graph_of(side, found.records.clone(), published, &[])?;
        graph.broken.extend(found.skipped.iter().cloned().map(|(path, problem)| Broken {
            path,
            record: None,
            twin: None,
            problem,
        }));
        Ok(graph)
    }

    pub fn graph_of(
        &self,
        side: &Side<'_>,
        mut records: Vec<Arc<Record>>,
        published: &Published,
        settled: &[NodeId],
    ) -> Result<Graph> {
        let commits = self.commits(side);
        let mut evidence = Evidence::new(&side.files, &self.config.exclude, &commits);
        let mut from_server = published.premises.clone();
        if !from_server.is_empty() {
            records
                .iter()
                .flat_map(|record| &record.depends_on)
                .for_each(|dependency| drop(from_server.remove(&dependency.text)));
        }
        published.merge_into(&mut records);
        // A record that only the server has may need a manifest that only the default branch has.
        let mut judge = |dependency: &Dependency| match from_server.remove(&dependency.text) {
            Some(support) => Ok(Some(support)),
            None => evidence.judge(&dependency.premise),
        };
        Graph::build(Inputs { records, claims: &commits.claims(), judge: &mut judge, published, settled })
    }
}

/// Fails if a record that is not retired needs a manifest that does not parse.
pub fn require_readable(graph: &Graph) -> Result<()> {
    let links = graph
        .decisions()
        .filter(|record| !graph.standing(*record).is_retired())
        .flat_map(|record| &graph.nodes[record].links);
    for judged in links.filter_map(|link| graph.nodes[link.to].judged()) {
        if let State::Unreadable(error) = &judged.support.state {
            return Err(error.clone());
        }
    }
    Ok(())
}
