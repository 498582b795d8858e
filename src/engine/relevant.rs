//! Reads what `relevance` needs: the records' index, the commits that were written under them, and the changed files.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::loader::{Loader, RepoState};
use crate::git::{ChangedFile, Lineage, Oid, Repo, Snapshot};
use crate::graph::Graph;
use crate::model::{NodeId, Relevant};
use crate::records::mentions::Mentions;
use crate::relevance::commits::{Authorship, MOST_FILES, WrittenCommit, naming_lines};
use crate::relevance::{self, Indexed, Library, Touched};
use crate::scan::Scanner;
use crate::util::error::Result;
use crate::util::text::{is_within, parent};
use crate::util::threads::concurrently;

const COMMITS_CACHE: &str = "written-commits";
/// In bytes. A larger file is data, and is known by its path alone.
const LARGEST_FILE: usize = 1 << 20;
/// The cache remembers this many tips, since checks go back and forth between a few branches.
const MOST_TIPS: usize = 8;

/// One state's records, to be asked what bears on a change to it.
#[derive(Clone, Copy)]
pub struct Decisions<'a> {
    pub loader: &'a Loader<'a>,
    pub state: &'a RepoState<'a>,
    pub graph: &'a Graph,
}

impl Decisions<'_> {
    /// The search index of each record.
    pub fn index(&self) -> Result<Vec<Arc<Indexed>>> {
        self.loader.engine.readings.index(&self.state.files, self.graph)
    }

    pub fn mentions(&self) -> Result<Vec<Arc<Mentions>>> {
        self.loader.engine.readings.mentions(&self.state.files, self.graph)
    }

    /// The records that bear on `changes`, less those in `skipped`. Only the commits of `before` count as evidence.
    pub fn relevant(
        &self,
        before: &RepoState<'_>,
        changes: &[ChangedFile],
        skipped: &[NodeId],
    ) -> Result<Vec<Relevant>> {
        let Self { loader, state, graph } = *self;
        let repo = &loader.engine.repo;
        let changes = Vec::from_iter(
            changes.iter().filter(|file| relevance::may_concern(graph, &loader.config, &file.path)),
        );
        if changes.is_empty() || graph.records.is_empty() {
            return Ok(Vec::new());
        }
        let text = |content: Option<&_>| {
            repo.text(content).map(|text| if text.len() > LARGEST_FILE { String::new() } else { text })
        };
        let touched = |file: &&ChangedFile| {
            let (path, old_path) = (file.path.clone(), file.old_path().to_owned());
            Ok(Touched { path, old_path, old: text(file.old.as_ref())?, new: text(file.new.as_ref())? })
        };
        let touched = changes.iter().map(touched).collect::<Result<Vec<_>>>()?;
        let (commits, index) = concurrently(|| written_commits(repo, graph, before), || self.index());
        let (commits, index) = (commits?, index?);
        let scanner = &Scanner::for_nodes(graph, &loader.config, |_| true);
        let index = index.iter().map(Arc::as_ref).collect();
        relevance::relevant(
            &Library { graph, scanner, files: &state.files, index, commits: &commits },
            &touched,
            skipped,
        )
    }

    /// The code files that are still there, and that commits wrote under one of the records.
    pub fn files_written_under(&self, records: &[NodeId]) -> Result<Vec<(NodeId, String)>> {
        let Self { loader, state, graph } = *self;
        let commits = written_commits(&loader.engine.repo, graph, state)?;
        let scanner = Scanner::for_nodes(graph, &loader.config, |_| true);
        let mut files = Vec::new();
        for (record, file) in Authorship::new(graph, &scanner).files_under(&commits, records) {
            if relevance::may_concern(graph, &loader.config, file) && state.files.exists(file)? {
                files.push((record, file.to_owned()));
            }
        }
        Ok(files)
    }
}

/// The commits that may have been written under a record, among all the ancestors of `tips`.
#[derive(Default, Serialize, Deserialize)]
struct Known {
    /// What was looked for: the prefixes of the ids, and the records' folders.
    prefixes: Vec<String>,
    folders: Vec<String>,
    tips: Vec<String>,
    /// Newest first.
    commits: Vec<WrittenCommit>,
}

/// The commits in the state's history that may have been written under a record, newest first.
fn written_commits(repo: &Repo, graph: &Graph, state: &RepoState<'_>) -> Result<Vec<WrittenCommit>> {
    let prefixes = [&["ADR".to_owned(), "DEC".to_owned()], &graph.spellings().other_prefixes[..]].concat();
    let mut folders =
        Vec::from_iter(BTreeSet::from_iter(graph.records.iter().map(|record| match parent(&record.path) {
            "" => record.path.clone(),
            folder => folder.to_owned(),
        })));
    folders.dedup_by(|inner, outer| is_within(inner, outer));
    let cached: Option<Known> = repo.history_cache.load(COMMITS_CACHE);
    let cached = cached.filter(|known| (&known.prefixes, &known.folders) == (&prefixes, &folders));
    let mut known = cached.unwrap_or(Known { prefixes, folders, ..Known::default() });
    let is_new = known.tips.is_empty();
    if let Some(walked) = repo.take_walked().filter(|_| is_new) {
        known.extend(repo, walked)?;
    }
    let unseen =
        Vec::from_iter(state.tips.iter().map(Oid::to_string).filter(|tip| !known.tips.contains(tip)));
    let has_news = is_new || !unseen.is_empty();
    if !unseen.is_empty() {
        known.extend(repo, repo.lineage(unseen, &known.tips)?)?;
    }
    if has_news {
        repo.history_cache.store(COMMITS_CACHE, &known);
    }
    known.commits.retain(|commit| state.history.contains(&commit.id));
    Ok(known.commits)
}

impl Known {
    fn extend(&mut self, repo: &Repo, lineage: Lineage) -> Result<()> {
        let prefixes = Vec::from_iter(self.prefixes.iter().map(String::as_str));
        let adding = repo.commits_adding_below(&lineage, &self.folders)?;
        let is_known: HashSet<&str> = self.commits.iter().map(|commit| commit.id.as_str()).collect();
        let mut found = Vec::new();
        for commit in &lineage.commits {
            let (id, naming) = (commit.id(), naming_lines(&commit.references, &prefixes));
            if (!naming.is_empty() || adding.contains(id))
                && commit.has_one_parent()
                && !is_known.contains(id)
            {
                let (id, time) = (id.to_owned(), commit.time);
                found.push(WrittenCommit { id, time, naming, files: Vec::new(), added: Vec::new() });
            }
        }
        let mut files = repo.files_of(&Vec::from_iter(found.iter().map(|commit| commit.id.as_str())))?;
        for mut commit in found {
            let Some(files) = files.remove(&commit.id).filter(|files| files.len() <= MOST_FILES) else {
                continue;
            };
            commit.added = files
                .iter()
                .enumerate()
                .filter(|(_, (_, is_added))| *is_added)
                .map(|(position, _)| position)
                .collect();
            commit.files = files.into_iter().map(|(path, _)| path).collect();
            self.commits.push(commit);
        }
        self.commits.sort_by(|a, b| (b.time, &b.id).cmp(&(a.time, &a.id)));
        self.tips.splice(..0, lineage.tips);
        self.tips.truncate(MOST_TIPS);
        Ok(())
    }
}
