//! Proposes the links that records could declare, going by their own words.

use std::collections::{HashMap, HashSet};

use crate::engine::LoadedRepo;
use crate::graph::Graph;
use crate::model::id::own_prefix;
use crate::model::{NodeId, Premise, PremiseState, Reference, SuggestedKey, Suggestion};
use crate::premises::Evaluator;
use crate::premises::packages::{Inventory, Package};
use crate::records::mentions::{LIKELY, Mention, Mentions, PackageName, STRONG};
use crate::records::path_index::PathIndex;
use crate::util::error::Result;
use crate::util::text::is_within;

/// Limits for each record, since every link must be reviewed and can make the record stale. They count what is
/// declared already, so that a second run proposes nothing.
const MOST_RECORDS: usize = 3;
const MOST_PATHS: usize = 2;
const MOST_PACKAGES: usize = 2;
const FILES_PER_CITATION: usize = 10;

struct Suggester<'a> {
    graph: &'a Graph,
    index: PathIndex<'a>,
    inventory: Inventory,
    evaluator: Evaluator<'a>,
    /// The records that take over a predecessor's scope.
    heirs: HashSet<NodeId>,
}

/// Proposes links between records, and never one that would close a cycle.
struct Linker<'a> {
    graph: &'a Graph,
    /// For each node, those that it rests on or is proposed to.
    links: Vec<Vec<NodeId>>,
    has_dependents: Vec<bool>,
}

/// For the records in `only`, or for all if it is empty.
pub fn suggest(loaded: &LoadedRepo<'_>, only: &[NodeId]) -> Result<Vec<Suggestion>> {
    let (graph, commits) = (&*loaded.graph, loaded.commits());
    let evaluator = loaded.evaluator(&commits);
    let files = loaded.snapshot().all_paths()?;
    let mut linker = Linker::new(graph);
    let scoped = graph.decisions().filter(|record| !graph.records[*record].governs.is_empty());
    let suggester = Suggester {
        graph,
        index: PathIndex::new(files.iter().map(String::as_str)),
        inventory: Inventory::read(&evaluator)?,
        evaluator,
        heirs: scoped.flat_map(|older| graph.nodes[older].successors.iter().copied()).collect(),
    };
    let records: Vec<NodeId> = graph
        .decisions()
        .filter(|record| holds(graph, *record) && (only.is_empty() || only.contains(record)))
        .collect();
    let mut citing: HashMap<NodeId, Vec<String>> = HashMap::new();
    loaded
        .sites(&loaded.files, &records)?
        .into_iter()
        .for_each(|(record, site)| citing.entry(record).or_default().push(site.file));

    let mut suggestions = Vec::new();
    for record in records {
        let mentions = &loaded.mentions()?[record];
        let grounds = linker.grounds(record, &mentions.records).into_iter();
        let mut own: Vec<Ranked> =
            grounds.map(|(mention, other)| suggester.link(record, mention, other)).collect();
        own.extend(suggester.packages(record, &mentions.packages));
        own.extend(suggester.paths(record, mentions));
        own.extend(suggester.scope(record, mentions, citing.get(&record).map_or(&[], Vec::as_slice)));
        own.sort_by_key(|(strength, suggestion)| (!suggestion.firm, std::cmp::Reverse(*strength)));
        suggestions.extend(own.into_iter().map(|(_, suggestion)| suggestion));
    }
    Ok(suggestions)
}

/// Only the links between records, each from a record to what it may rest on. This reads no code.
pub fn suggested_links(loaded: &LoadedRepo<'_>) -> Result<Vec<(NodeId, NodeId)>> {
    let (graph, mentions) = (&*loaded.graph, loaded.mentions()?);
    let (mut linker, mut links) = (Linker::new(graph), Vec::new());
    for record in graph.decisions().filter(|record| holds(graph, *record)) {
        links.extend(
            linker.grounds(record, &mentions[record].records).into_iter().map(|(_, other)| (record, other)),
        );
    }
    Ok(links)
}

fn holds(graph: &Graph, record: NodeId) -> bool {
    graph.standing(record).in_force() && graph.stale(record).is_none() && graph.unverified(record).is_none()
}

impl<'a> Linker<'a> {
    fn new(graph: &'a Graph) -> Self {
        let links: Vec<Vec<NodeId>> =
            graph.nodes.iter().map(|node| node.links.iter().map(|link| link.to).collect()).collect();
        let mut has_dependents = vec![false; links.len()];
        links.iter().flatten().for_each(|node| has_dependents[*node] = true);
        Self { graph, links, has_dependents }
    }

    fn grounds<'m>(
        &mut self,
        record: NodeId,
        mentions: &'m [Mention<Reference>],
    ) -> Vec<(&'m Mention<Reference>, NodeId)> {
        let graph = self.graph;
        let mut seen = HashSet::new();
        let named = mentions
            .iter()
            .filter(|mention| mention.strength >= LIKELY)
            .filter_map(|mention| Some((mention, graph.only_record(&mention.named, record)?)));
        let grounds = named.filter(|(_, other)| {
            holds(graph, *other) && graph.may_rest_on(record, *other) && seen.insert(*other)
        });
        let mut found = Vec::new();
        for (mention, other) in grounds.take(MOST_RECORDS) {
            let is_declared = self.links[record].iter().any(|node| graph.record_of(*node) == Some(other));
            if !is_declared && !self.rests_on(other, record) {
                self.links[record].push(other);
                self.has_dependents[other] = true;
                found.push((mention, other));
            }
        }
        found
    }

    /// Whether `from` rests on `to`. The search is skipped if nothing rests on `to` yet, which is the usual case.
    fn rests_on(&self, from: NodeId, to: NodeId) -> bool {
        let (mut pending, mut seen) = (vec![from], HashSet::from([from]));
        while let Some(node) = pending.pop().filter(|_| self.has_dependents[to]) {
            pending.extend(self.links[node].iter().filter(|next| seen.insert(**next)));
        }
        seen.contains(&to)
    }
}

/// A suggestion, and how sure it is.
type Ranked = (u8, Suggestion);

impl Suggester<'_> {
    fn ranked<T>(&self, record: NodeId, mention: &Mention<T>, key: SuggestedKey, value: String) -> Ranked {
        let data = &self.graph.records[record];
        let suggestion = Suggestion {
            node: record,
            id: data.id.clone(),
            record: data.path.clone(),
            key,
            value,
            target: None,
            firm: mention.is_firm && key == SuggestedKey::DependsOn,
            line: mention.line,
            quote: mention.sentence.clone(),
            ban: None,
            hits: Vec::new(),
        };
        (mention.strength, suggestion)
    }

    fn link(&self, record: NodeId, mention: &Mention<Reference>, other: NodeId) -> Ranked {
        let (graph, target) = (self.graph, &self.graph.records[other]);
        let id = target.number.as_ref().filter(|short| own_prefix(short).is_some()).unwrap_or(&target.id);
        let value =
            if graph.resolve_id(id, &graph.records[record].path) == [other] { id } else { &target.path };
        let (strength, suggestion) = self.ranked(record, mention, SuggestedKey::DependsOn, value.clone());
        (strength, Suggestion { target: Some(target.path.clone()), ..suggestion })
    }

    fn declares(&self, record: NodeId, premise: &str) -> bool {
        Premise::parse(premise).condition().is_none_or(|new| self.graph.records[record].declares(new))
    }

    fn packages(&self, record: NodeId, mentions: &[Mention<PackageName>]) -> Vec<Ranked> {
        let holds = |premise: &String| {
            let status = Premise::parse(premise)
                .condition()
                .and_then(|condition| self.evaluator.evaluate(condition).ok());
            status.is_some_and(|status| status.state == PremiseState::Holds)
        };
        let premise = |mention: &Mention<PackageName>| {
            let declared = self.inventory.named(&mention.named.name);
            let premise = &declared
                .first()
                .filter(|first| declared.iter().all(|other| other.premise == first.premise && !other.is_own))
                // Every PHP project uses PHP, so only its version says anything.
                .filter(|first| mention.named.major.is_some() || !first.is_platform())?
                .premise;
            Some(mention.named.major.map_or_else(|| premise.clone(), |major| format!("{premise}@{major}")))
                .filter(holds)
        };
        let named = mentions
            .iter()
            .filter(|mention| mention.strength >= STRONG)
            .filter_map(|mention| Some((mention, premise(mention)?)));
        let new = named.take(MOST_PACKAGES).filter(|(_, premise)| !self.declares(record, premise));
        new.map(|(mention, premise)| self.ranked(record, mention, SuggestedKey::DependsOn, premise)).collect()
    }

    /// The strongly named paths that exist, and that can be written anywhere without quoting.
    fn existing<'m>(&self, mentions: &'m Mentions) -> Vec<(&'m Mention<String>, &str)> {
        let is_plain = |path: &&str| path.chars().all(|c| c.is_ascii_alphanumeric() || "/._-@+".contains(c));
        let resolved = |mention: &'m Mention<String>| {
            Some((mention, mentions.path_in(mention, &self.index).filter(is_plain)?))
        };
        let mut paths: Vec<_> =
            mentions.paths.iter().filter(|mention| mention.strength >= STRONG).filter_map(resolved).collect();
        let mut seen = HashSet::new();
        paths.retain(|(_, path)| {
            !self.index.is_most_of_the_repository(path) && !Package::is_manifest(path) && seen.insert(*path)
        });
        paths
    }

    fn paths(&self, record: NodeId, mentions: &Mentions) -> Vec<Ranked> {
        let mut paths = self.existing(mentions);
        paths.truncate(MOST_PATHS);
        // A folder holds for as long as a file in it does.
        let is_implied = |path: &str| paths.iter().any(|(_, other)| *other != path && is_within(other, path));
        let premises = paths
            .iter()
            .filter(|(_, path)| !is_implied(path))
            .map(|(mention, path)| (*mention, format!("path:{path}")));
        premises
            .filter(|(_, premise)| !self.declares(record, premise))
            .map(|(mention, premise)| self.ranked(record, mention, SuggestedKey::DependsOn, premise))
            .collect()
    }

    /// A folder that the record rests on, and whose code cites it. A scope would narrow what it forbids, so such a record gets none.
    fn scope(&self, record: NodeId, mentions: &Mentions, citing: &[String]) -> Option<Ranked> {
        let data = &self.graph.records[record];
        let has_scope = || {
            !data.governs.is_empty()
                || !data.forbids.is_empty()
                || !data.problems.is_empty()
                || self.heirs.contains(&record)
        };
        // A scope reaches every file of the folder, so a few citations among many files are not enough.
        let cites = |folder: &str| {
            let files: HashSet<&String> =
                citing.iter().filter(|file| *file != folder && is_within(file, folder)).collect();
            !files.is_empty() && self.index.files_below(folder) <= FILES_PER_CITATION * files.len()
        };
        let (mention, folder) =
            self.existing(mentions).into_iter().find(|(_, path)| cites(path)).filter(|_| !has_scope())?;
        Some(self.ranked(record, mention, SuggestedKey::Governs, format!("{folder}/**")))
    }
}
