//! Builds graphs from snapshots, under one configuration.

use std::collections::{BTreeSet, HashMap};
use std::hash::Hash;
use std::sync::Arc;

use indexmap::IndexMap;
use xxhash_rust::xxh3::Xxh3;

use super::{CheckRequest, Engine, Options, reviews};
use crate::gate::rules;
use crate::git::{Files, History, Memo, Oid, Snapshot};
use crate::graph::inheritance::Inheritance;
use crate::graph::published::Published;
use crate::graph::{Graph, Inputs, RecordProblem};
use crate::history::commits::Commits;
use crate::model::id::ForeignId;
use crate::model::{CONFIG_FILE, NodeId, Premise, PremiseState, RECORDS_FILE};
use crate::premises::Evaluator;
use crate::records::paths;
use crate::records::{self, FoundRecords, ParsedFile, Record, SearchArea};
use crate::settings::config::Config;
use crate::util::encoding::decode_lines;
use crate::util::error::Result;

const FOUND_CACHE: &str = "found-records";
const SETTINGS_LIMIT: usize = 64 << 20;

/// One state of the repository.
#[derive(Clone)]
pub struct RepoState<'r> {
    pub files: Files<'r>,
    pub history: Arc<History>,
    /// The commits that it is or builds on: one, or several for a merge.
    pub tips: Vec<Oid>,
}

impl RepoState<'_> {
    pub fn text(&self, path: &str) -> Result<Option<String>> {
        Ok(self.files.read(path, SETTINGS_LIMIT)?.map(decode_lines))
    }

    pub fn config(&self) -> Result<Option<Config>> {
        config_in(&self.files)
    }

    /// `None` for a broken one too.
    pub fn usable_config(&self) -> Option<Config> {
        self.config().ok().flatten()
    }
}

pub fn config_in(files: &Files<'_>) -> Result<Option<Config>> {
    files.read(CONFIG_FILE, SETTINGS_LIMIT)?.map(parse_config).transpose()
}

pub fn parse_config(bytes: Vec<u8>) -> Result<Config> {
    Config::parse(&decode_lines(bytes), &rules::names())
}

pub struct Loader<'p> {
    pub engine: &'p Engine,
    pub config: Config,
    pub published: Published,
    pub inheritance: Arc<Inheritance>,
    memo: &'p Memo<ParsedFile>,
    /// Whether a server is asked for this repository's own records.
    asks_for_own: bool,
    /// The other repositories' records that `published` answers for; `None` until anything was asked.
    asked: Option<BTreeSet<ForeignId>>,
}

impl Engine {
    /// With no cache, as in a CI job, the records are read while git still lists the history.
    pub(super) fn read_ahead(&self, files: &Files<'_>, request: &CheckRequest) {
        if !self.repo.cache.has(super::COMMIT_CACHE)
            && let Ok(config) = config_in(files)
        {
            let loader = Loader::new(self, config.unwrap_or_default(), &self.commit_records, false);
            self.readings.read_ahead(files, &loader.readable_records(files).records, request.lists_relevant);
        }
    }
}

impl<'p> Loader<'p> {
    pub fn new(engine: &'p Engine, config: Config, memo: &'p Memo<ParsedFile>, asks_for_own: bool) -> Self {
        Self {
            engine,
            config,
            published: Published::default(),
            inheritance: Arc::default(),
            memo,
            asks_for_own,
            asked: None,
        }
    }

    /// A loader for another configuration, which asks no server.
    pub fn alone_under(&self, config: Config) -> Self {
        Self::new(self.engine, config, self.memo, false)
    }

    pub fn store(&self) {
        self.memo.store();
    }

    /// Passes over what cannot be read, so that the change that fixes it can be checked.
    pub fn readable_records(&self, files: &Files<'_>) -> FoundRecords {
        records::find(
            files,
            &SearchArea { folders: &self.config.records, exclude: &self.config.exclude },
            self.memo,
        )
    }

    /// Like `readable_records`, for a commit under its own configuration. Most commits change no record, so the
    /// whole result is cached as one entry.
    pub fn records_of_commit(&self, files: &Files<'_>) -> FoundRecords {
        let (cache, Some(key)) = (&self.engine.repo.cache, sources_key(files)) else {
            return self.readable_records(files);
        };
        if let Some((_, found)) =
            cache.load::<(u128, FoundRecords)>(FOUND_CACHE).filter(|(known, _)| *known == key)
        {
            return found;
        }
        let found = self.readable_records(files);
        if found.unreadable.is_empty() {
            cache.store(FOUND_CACHE, &(key, &found));
        }
        found
    }

    pub fn records(&self, state: &RepoState<'_>) -> Result<FoundRecords> {
        let found = self.readable_records(&state.files);
        require_read(&found)?;
        Ok(found)
    }

    /// Asks about the other repositories' records and the issues that `found` and `named` name, unless it has already.
    pub fn consult(
        &mut self,
        found: &[&FoundRecords],
        named: impl IntoIterator<Item = ForeignId>,
    ) -> Result<()> {
        let dependencies =
            found.iter().flat_map(|found| &found.records).flat_map(|record| &record.depends_on);
        let premises = dependencies.filter_map(|dependency| {
            if let Premise::Foreign(id) = &dependency.premise { Some(id.clone()) } else { None }
        });
        let foreign: BTreeSet<ForeignId> = premises.chain(named).collect();
        let mut issues = std::mem::take(&mut self.published.issues);
        if self.asked.as_ref() != Some(&foreign) {
            let ids = Vec::from_iter(foreign.iter().cloned());
            self.published = self.engine.fetch(&self.config, self.asks_for_own, &ids)?;
            self.asked = Some(foreign);
        }

        let Options { server, issues: tracker, .. } = &self.engine.options;
        let live =
            found.iter().flat_map(|found| &found.records).filter(|record| !record.standing.is_retired());
        let named =
            live.flat_map(|record| &record.depends_on).filter_map(|dependency| dependency.premise.issue());
        let unasked: BTreeSet<String> =
            named.filter(|issue| !issues.contains_key(*issue)).map(str::to_owned).collect();
        match tracker {
            _ if unasked.is_empty() => {}
            Some(tracker) => issues.extend(tracker.states(&unasked)),
            None if server.is_some() && !self.asks_for_own => {
                self.published.premises = self.engine.fetch(&self.config, true, &[])?.premises
            }
            None => {}
        }
        self.published.issues = issues;
        Ok(())
    }

    pub fn commits<'a>(&self, state: &'a RepoState<'_>) -> Commits<'a> {
        Commits::new(&state.history, &self.config.ignore_commits, self.engine.repo.shallow)
    }

    pub fn graph(&self, state: &RepoState<'_>, found: &FoundRecords) -> Result<Graph> {
        self.graph_knowing(state, found, &self.published)
    }

    pub fn has_published_own(&self) -> bool {
        !self.published.records.is_empty() || !self.published.retired_facts.is_empty()
    }

    /// Without what the server says of this repository.
    pub fn local_graph(&self, state: &RepoState<'_>, found: &FoundRecords) -> Result<Graph> {
        self.graph_knowing(
            state,
            found,
            &Published { records: Vec::new(), retired_facts: Vec::new(), ..self.published.clone() },
        )
    }

    fn graph_knowing(
        &self,
        state: &RepoState<'_>,
        found: &FoundRecords,
        published: &Published,
    ) -> Result<Graph> {
        let mut graph = self.graph_of(state, found.records.clone(), published, &[])?;
        graph.documents.clone_from(&found.documents);
        graph.vendored.clone_from(&found.vendored);
        graph.broken.extend(found.skipped.iter().cloned().map(|(path, problem)| RecordProblem {
            path,
            record: None,
            twin: None,
            problem,
        }));
        Ok(graph)
    }

    pub fn graph_of(
        &self,
        state: &RepoState<'_>,
        mut records: Vec<Arc<Record>>,
        published: &Published,
        settled: &[NodeId],
    ) -> Result<Graph> {
        let commits = self.commits(state);
        let published = &*published.without_premises_of(&records);
        reviews::mark_early(self, state, &mut records)?;
        published.merge_into(&mut records);
        let evaluator =
            Evaluator::new(&state.files, &self.config, &commits).knowing(paths(&records), &published.issues);
        let (mut premises, mut open) = (HashMap::new(), IndexMap::new());
        for dependency in records.iter().flat_map(|record| &record.depends_on) {
            let Some(condition) = dependency.premise.condition() else { continue };
            let text = dependency.text.as_str();
            // A record that only the server has may need a manifest that only the default branch has.
            match published.premises.get(text) {
                Some(known) => _ = premises.entry(text).or_insert_with(|| known.clone()),
                None => _ = open.insert(text, condition),
            }
        }
        for (text, status) in open.keys().zip(evaluator.evaluate_all(&Vec::from_iter(open.values().copied())))
        {
            premises.insert(text, status?);
        }
        let mut graph = Graph::build(Inputs {
            records: records.clone(),
            claims: &commits.claims(),
            premises,
            published,
            settled,
        });
        let unnamed = self
            .inheritance
            .checkouts
            .iter()
            .filter(|checkout| published.checkouts.iter().all(|known| known.repo != checkout.repo));
        graph.checkouts.extend(unnamed.cloned());
        graph.inheritance = Arc::clone(&self.inheritance);
        Ok(graph)
    }
}

/// A hash of all that finding the records reads. `None` if some of it is not committed.
fn sources_key(files: &Files<'_>) -> Option<u128> {
    let mut hasher = Xxh3::new();
    for path in files.indexed_paths() {
        if records::may_hold_records(path) || [CONFIG_FILE, RECORDS_FILE].contains(&path) {
            let contents = if files.is_link(path) { 0 } else { files.fingerprint(path)? };
            (path, contents).hash(&mut hasher);
        }
    }
    Some(hasher.digest128())
}

/// Fails if a file that may be a record could not be read.
pub fn require_read(found: &FoundRecords) -> Result<()> {
    found.unreadable.first().cloned().map_or(Ok(()), Err)
}

/// Fails if a record that is not retired needs a manifest that does not parse.
pub fn require_readable(graph: &Graph) -> Result<()> {
    let links = graph
        .decisions()
        .filter(|record| !graph.standing(*record).is_retired())
        .flat_map(|record| &graph.nodes[record].links);
    for evaluated in links.filter_map(|link| graph.nodes[link.to].evaluated()) {
        if let PremiseState::Unreadable(error) = &evaluated.status.state {
            return Err(error.clone());
        }
    }
    Ok(())
}
