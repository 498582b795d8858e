//! One state of the repository with its graph, for the commands that ask about records and not about a change.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

use super::departures::{self, Uncommitted};
use super::loader::{self, Loader, RepoState};
use super::relevant::Decisions;
use super::{Engine, breakage, drift, scanning};
use crate::departures::Departures;
use crate::gate::rules::drift::Drifts;
use crate::git::{ChangedFile, Content, History, Oid};
use crate::graph::inheritance::Unscoped;
use crate::graph::{Graph, advice};
use crate::history::commits;
use crate::model::id::ForeignId;
use crate::model::{Drift, NodeId, Premise, Relevant, Site, Status, Via};
use crate::premises::Evaluator;
use crate::records;
use crate::records::mentions::rulings::Rulings;
use crate::records::mentions::{LIKELY, Mentions};
use crate::records::path_index::PathIndex;
use crate::relevance::{Indexed, Naming};
use crate::settings::config::Config;
use crate::util::error::{Error, Result};
use crate::util::text::is_within;
use crate::util::threads::concurrently;

pub struct LoadedRepo<'p> {
    pub graph: Arc<Graph>,
    /// Every file of the work tree; empty for the graph of a commit.
    pub files: Arc<[ChangedFile]>,
    loader: Loader<'p>,
    state: RepoState<'p>,
    uncommitted: Uncommitted,
    mentions: OnceLock<Result<Vec<Arc<Mentions>>>>,
    departures: OnceLock<Result<Departures>>,
    drift: OnceLock<Result<Drifts>>,
}

impl Engine {
    /// The work tree's graph. `asked` are ids that the user named, which may be other repositories'.
    pub fn load(&self, asked: &[String]) -> Result<LoadedRepo<'_>> {
        self.load_state(self.repo.head, Uncommitted::All, asked, false)
    }

    /// The same, with what a server has published of this repository.
    pub fn load_with_published(&self, asked: &[String]) -> Result<LoadedRepo<'_>> {
        self.load_state(self.repo.head, Uncommitted::All, asked, true)
    }

    /// The same as `load`, without the files that git does not track.
    pub fn load_tracked(&self, asked: &[String]) -> Result<LoadedRepo<'_>> {
        self.load_state(self.repo.head, Uncommitted::Tracked, asked, false)
    }

    /// The graph of one commit, without what a server knows.
    pub fn at(&self, commit: Oid) -> Result<LoadedRepo<'_>> {
        self.load_state(Some(commit), Uncommitted::None, &[], false)
    }

    fn load_state(
        &self,
        tip: Option<Oid>,
        uncommitted: Uncommitted,
        asked: &[String],
        asks_for_own: bool,
    ) -> Result<LoadedRepo<'_>> {
        let repo = &self.repo;
        let on_disk = |listed: Vec<ChangedFile>| {
            let listed = Arc::from(listed);
            (repo.snapshot_of(&listed), listed, &self.work_tree_records)
        };
        let (history, (files, listed, memo)) = self.history_and(tip, || match uncommitted {
            Uncommitted::None => Ok((repo.files_at(tip)?, Arc::default(), &self.commit_records)),
            Uncommitted::Tracked => repo.tracked().map(on_disk),
            Uncommitted::All => repo.work_files().map(on_disk),
        })?;
        let state = RepoState { files, history, tips: tip.into_iter().collect() };
        let mut loader = Loader::new(self, state.config()?.unwrap_or_default(), memo, asks_for_own);
        let found = loader.records(&state)?;
        loader.consult(&[&found], asked.iter().filter_map(|id| ForeignId::parse(id)))?;
        let graph = Arc::new(concurrently(|| loader.store(), || loader.graph(&state, &found)).1?);
        loader::require_readable(&graph)?;
        Ok(LoadedRepo {
            graph,
            files: listed,
            loader,
            state,
            uncommitted,
            mentions: OnceLock::new(),
            departures: OnceLock::new(),
            drift: OnceLock::new(),
        })
    }
}

impl LoadedRepo<'_> {
    pub fn config(&self) -> &Config {
        &self.loader.config
    }

    pub fn engine(&self) -> &Engine {
        self.loader.engine
    }

    pub fn snapshot(&self) -> &dyn crate::git::Snapshot {
        &self.state.files
    }

    pub fn history(&self) -> &History {
        &self.state.history
    }

    pub fn commits(&self) -> commits::Commits<'_> {
        self.loader.commits(&self.state)
    }

    /// For premises that no record names.
    pub fn evaluator<'a>(&'a self, commits: &'a commits::Commits<'a>) -> Evaluator<'a> {
        Evaluator::new(&self.state.files, self.config(), commits)
            .knowing(records::paths(&self.graph.records), &self.loader.published.issues)
    }

    /// The nodes that an id means from where the user stands.
    pub fn resolve(&self, id: &str) -> Vec<NodeId> {
        self.graph.resolve_id(id, &crate::util::text::join(&self.engine().repo.prefix, "_"))
    }

    /// Looks up the commits that broke the premises behind these nodes.
    pub fn find_breakages(&self, nodes: &[NodeId]) -> Result<()> {
        breakage::find(&self.loader, &self.state, &self.graph, nodes)
    }

    pub fn sites(&self, files: &[ChangedFile], nodes: &[NodeId]) -> Result<Vec<(NodeId, Site)>> {
        scanning::sites(&self.loader, &self.state, &self.graph, files, nodes)
    }

    pub fn mentions(&self) -> Result<&[Arc<Mentions>]> {
        let read = || self.decisions().mentions();
        self.mentions.get_or_init(read).as_deref().map_err(Clone::clone)
    }

    fn decisions(&self) -> Decisions<'_> {
        Decisions { loader: &self.loader, state: &self.state, graph: &self.graph }
    }

    /// The search index of each record.
    pub fn index(&self) -> Result<Vec<Arc<Indexed>>> {
        self.decisions().index()
    }

    /// The rulings of each record.
    pub fn rulings(&self) -> Result<Vec<Arc<Rulings>>> {
        self.decisions().rulings()
    }

    pub fn sentences_on(&self, rules: &[Unscoped<'_>]) -> Result<Vec<Option<String>>> {
        self.decisions()
            .sentences_on(&Vec::from_iter(rules.iter().map(|rule| (rule.written_in, &rule.ban.value))))
    }

    pub(super) fn foreign_citations(&self) -> Result<Vec<(ForeignId, String)>> {
        scanning::foreign_citations(&self.loader, &self.state, &self.graph)
    }

    /// The decisions that bear on a file, on the files of a folder, or on a path that does not exist yet.
    pub fn relevant_to_path(&self, path: &str) -> Result<Vec<Relevant>> {
        let mut files = Vec::from_iter(self.files.iter().filter(|file| is_within(&file.path, path)).cloned());
        if files.is_empty() {
            files.push(ChangedFile { path: path.to_owned(), ..ChangedFile::default() });
        }
        self.decisions().relevant(&self.state, &files, &[])
    }

    /// The decisions that govern or name a file which is only being read. There is no edit for others to bear on.
    pub fn relevant_to_reader(&self, path: &str) -> Result<Vec<Relevant>> {
        let Some(file) = self.files.iter().find(|file| file.path == path) else { return Ok(Vec::new()) };
        let index = self.index()?;
        let concerned = self.naming(&index).concerned_with(path)?;
        if concerned.is_empty() {
            return Ok(Vec::new());
        }
        let others = Vec::from_iter(self.graph.decisions().filter(|record| !concerned.contains(record)));
        self.decisions().relevant(&self.state, std::slice::from_ref(file), &others)
    }

    /// The files for which `relevant_to_reader` is empty, whatever they hold.
    pub fn unconcerned_files(&self) -> Result<Vec<&str>> {
        let index = self.index()?;
        let (mut naming, mut paths) = (self.naming(&index), Vec::new());
        for file in self.files.iter() {
            paths.extend(naming.concerned_with(&file.path)?.is_empty().then_some(file.path.as_str()));
        }
        Ok(paths)
    }

    fn naming<'a>(&'a self, index: &'a [Arc<Indexed>]) -> Naming<'a> {
        Naming::new(&self.graph, &self.state.files, index.iter().map(Arc::as_ref))
    }

    pub fn files_written_under(&self, records: &[NodeId]) -> Result<Vec<(NodeId, String)>> {
        self.decisions().files_written_under(records)
    }

    /// The files and folders that records rest on by their own words, and that exist.
    pub fn named_paths(&self) -> Result<Vec<(NodeId, Site)>> {
        let index = LazyCell::new(|| PathIndex::new(self.files.iter().map(|file| file.path.as_str())));
        let mut sites = Vec::new();
        for (record, mentions) in self.graph.decisions().zip(self.mentions()?) {
            let likely = mentions.paths.iter().filter(|mention| mention.strength >= LIKELY);
            let paths: BTreeSet<&str> =
                likely.filter_map(|mention| mentions.path_in(mention, &index)).collect();
            for path in paths.into_iter().filter(|path| !index.is_most_of_the_repository(path)) {
                let (file, decision) = (path.to_owned(), self.graph.id(record).to_owned());
                sites
                    .push((record, Site { file, line: None, decision, via: Via::Named, owners: Vec::new() }));
            }
        }
        Ok(sites)
    }

    pub fn departures(&self) -> Result<&Departures> {
        let read =
            || departures::up_to(&self.engine().repo, self.state.tips.first().copied(), self.uncommitted);
        self.departures.get_or_init(read).as_ref().map_err(Clone::clone)
    }

    /// In the order of the records.
    pub fn drift(&self) -> Result<&Drifts> {
        let find = || drift::in_history(self, &self.state, self.uncommitted);
        self.drift.get_or_init(find).as_ref().map_err(Clone::clone)
    }

    pub fn drift_of(&self, record: NodeId) -> Result<impl Iterator<Item = &Drift>> {
        Ok(of_record(&self.drift()?.open, record))
    }

    /// A node's status, with its drift. Call `find_breakages` first for the commit that broke a premise.
    pub fn status_of(&self, node: NodeId) -> Result<Status> {
        let mut status = self.graph.status(node);
        status.drift.extend(self.drift_of(node)?.cloned());
        status.reviewed.extend(of_record(&self.drift()?.reviewed, node).cloned());
        Ok(status)
    }

    /// Made one at a time, since the paths of a deep graph would not all fit in memory.
    pub fn statuses(&self) -> Result<impl Iterator<Item = Status>> {
        self.find_breakages(&Vec::from_iter(self.graph.decisions()))?;
        self.drift()?;
        Ok(self.graph.decisions().filter_map(|node| self.status_of(node).ok()))
    }

    pub fn status(&self, id: &str) -> Result<Status> {
        let graph = &self.graph;
        let Some(node) = graph.representative(&self.resolve(id)) else {
            return Ok(Status::unknown(id, advice::unknown_help(graph, id)));
        };
        advice::require_verified(graph, node)?;
        self.find_breakages(&[node])?;
        self.status_of(node)
    }

    /// The nodes that an id or a premise stands for. A premise that no record names has none.
    pub fn subject(&self, text: &str) -> Result<Vec<NodeId>> {
        let graph = &self.graph;
        match Premise::parse(text) {
            Premise::Malformed(form) => Err(Error::new(format!("`{text}` is not a premise"), form)),
            Premise::Record(_) | Premise::Foreign(_) => {
                let nodes = self.resolve(text);
                if !nodes.is_empty() {
                    return Ok(nodes);
                }
                let is_a_path =
                    self.files.iter().any(|file| is_within(&file.path, text.trim_end_matches('/')));
                let help = match is_a_path {
                    true => format!("did you mean path:{text}?"),
                    false => advice::unknown_help(graph, text),
                };
                Err(Error::new(format!("no record is called {text}"), help))
            }
            Premise::Condition(asked) => {
                let breaks = |node: &NodeId| {
                    graph.nodes[*node].evaluated().is_some_and(|evaluated| asked.breaks(&evaluated.condition))
                };
                Ok(graph.all_nodes().filter(breaks).collect())
            }
        }
    }

    /// The graph as it would be if these files, by their paths from the root, had these contents.
    pub fn graph_with(&self, edits: &BTreeMap<String, Vec<u8>>) -> Result<Graph> {
        let changes = edits
            .iter()
            .map(|(path, bytes)| ChangedFile::added(path.clone(), Content::Memory(bytes.as_slice().into())));
        self.graph_after(&changes.collect())
    }

    /// The same for any changes, moves included.
    pub fn graph_after(&self, changes: &Arc<[ChangedFile]>) -> Result<Graph> {
        let state = RepoState { files: self.state.files.with(changes), ..self.state.clone() };
        let graph = self.loader.graph(&state, &self.loader.records(&state)?)?;
        loader::require_readable(&graph)?;
        Ok(graph)
    }
}

/// `all` is in the order of the records.
fn of_record<T>(all: &[(NodeId, T)], record: NodeId) -> impl Iterator<Item = &T> {
    let later = &all[all.partition_point(|(other, _)| *other < record)..];
    later.iter().take_while(move |(other, _)| *other == record).map(|(_, item)| item)
}
