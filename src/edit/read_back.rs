//! The check that every write to a record passes: read back, it differs only in what was asked for.

use std::collections::{BTreeMap, BTreeSet};

use crate::engine::LoadedRepo;
use crate::graph::Graph;
use crate::model::id::Key;
use crate::model::{Ban, NodeId, Premise, Standing};
use crate::records::document::Document;
use crate::records::keys::{SUPERSEDED_BY, SUPERSEDES, is_status_key};
use crate::records::{Record, may_hold_records};
use crate::util::encoding::decode_lines;
use crate::util::error::{Error, Result};

/// All that the graph makes of one record. Other records are named by their places.
#[derive(Clone, Default, PartialEq, Eq)]
struct Reading {
    names: (String, Option<String>),
    title: String,
    standing: Standing,
    /// What its own file says, whatever the others do.
    own_standing: Standing,
    successors: BTreeSet<String>,
    amended_by: BTreeSet<String>,
    premises: BTreeSet<String>,
    facts: Vec<(String, String)>,
    governs: BTreeSet<String>,
    forbids: BTreeSet<Ban>,
    /// The reason for each cause.
    reviewed: BTreeMap<Key, String>,
    problems: usize,
}

impl Reading {
    fn of(graph: &Graph, node: NodeId) -> Self {
        let record = &graph.records[node];
        let places = |nodes: &[NodeId]| nodes.iter().map(|node| place_of(graph, *node)).collect();
        Self {
            names: (record.id.clone(), record.number.clone()),
            title: record.title.clone(),
            standing: graph.standing(node),
            own_standing: record.standing,
            successors: places(&graph.nodes[node].successors),
            amended_by: places(&graph.nodes[node].amended_by),
            premises: record
                .depends_on
                .iter()
                .map(|premise| identity(graph, &premise.premise, &record.path))
                .collect(),
            facts: record.facts.iter().map(|fact| (fact.id.clone(), fact.claim.clone())).collect(),
            governs: record.governs.iter().map(|pattern| unanchored(&pattern.value)).collect(),
            forbids: record.forbids.iter().map(|rule| rule.value.clone()).collect(),
            reviewed: (record.reviewed.iter())
                .map(|entry| (Key::of(&entry.review.cause), entry.review.reason.clone()))
                .collect(),
            problems: record.problems.len(),
        }
    }

    /// The first thing in which `found` is not as expected.
    fn difference(&self, found: &Self) -> Option<&'static str> {
        let parts = [
            (self.names != found.names, "id"),
            (self.title != found.title, "title"),
            ((self.standing, self.own_standing) != (found.standing, found.own_standing), "standing"),
            (self.successors != found.successors, "successors"),
            (
                self.amended_by
                    .iter()
                    .any(|other| !found.amended_by.contains(other) && !found.successors.contains(other)),
                "amendments",
            ),
            (self.premises != found.premises, "premises"),
            (self.facts != found.facts, "facts"),
            (self.governs != found.governs, "scope"),
            (self.forbids != found.forbids, "rules"),
            (self.reviewed != found.reviewed, "reviews"),
            (self.problems < found.problems, "keys"),
        ];
        parts.into_iter().find(|(differs, _)| *differs).map(|(_, part)| part)
    }
}

/// Other tools' patterns gain a leading slash as they are read.
fn unanchored(pattern: &str) -> String {
    pattern.trim_start_matches('/').to_owned()
}

fn place_of(graph: &Graph, node: NodeId) -> String {
    match graph.record_of(node) {
        Some(record) if record == node => graph.records[node].place(),
        _ => graph.id(node).to_owned(),
    }
}

/// A text that is the same for every spelling of one premise, as the file at `from` means it.
pub fn identity(graph: &Graph, premise: &Premise, from: &str) -> String {
    let named =
        if let Premise::Record(reference) = premise { graph.resolve(reference, from) } else { Vec::new() };
    match named.is_empty() {
        true => Key::of(&premise.text()).as_str().to_owned(),
        false => named.iter().map(|node| place_of(graph, *node)).collect::<Vec<_>>().join(" "),
    }
}

pub struct Difference {
    pub place: String,
    part: String,
}

/// What the records should say after a write: what they said before, but for the changes noted through these methods.
pub struct Expected<'a> {
    loaded: &'a LoadedRepo<'a>,
    /// By their places.
    readings: BTreeMap<String, Reading>,
}

impl<'a> Expected<'a> {
    pub fn as_in(loaded: &'a LoadedRepo<'a>) -> Self {
        Self { loaded, readings: readings(&loaded.graph) }
    }

    fn reading(&mut self, node: NodeId) -> &mut Reading {
        self.readings.entry(self.loaded.graph.records[node].place()).or_default()
    }

    /// The record was superseded already, and now its own file says so.
    pub fn mark_superseded(&mut self, node: NodeId) {
        self.reading(node).own_standing = Standing::Superseded;
    }

    pub fn amend(&mut self, node: NodeId, by: &Record) {
        self.reading(node).amended_by.insert(by.place());
    }

    pub fn swap_premises(&mut self, node: NodeId, old: &[String], new: &[String]) {
        let graph = &*self.loaded.graph;
        let record = &graph.records[node];
        let premises = &mut self.reading(node).premises;
        for gone in record.depends_on.iter().filter(|premise| old.contains(&premise.text)) {
            premises.remove(&identity(graph, &gone.premise, &record.path));
        }
        premises.extend(new.iter().map(|text| identity(graph, &Premise::parse(text), &record.path)));
    }

    pub fn review(&mut self, node: NodeId, cause: &str, reason: &str) {
        self.reading(node).reviewed.insert(Key::of(cause), reason.to_owned());
    }

    pub fn add_to_scope(&mut self, node: NodeId, new: &[String]) {
        self.reading(node).governs.extend(new.iter().map(|pattern| unanchored(pattern)));
    }

    pub fn add_rules(&mut self, node: NodeId, new: &[&Ban]) {
        self.reading(node).forbids.extend(new.iter().copied().cloned());
    }

    /// `is_moved` picks the rules that are edited.
    pub fn rename_in_rules(&mut self, node: NodeId, old: &str, new: &str, is_moved: impl Fn(&Ban) -> bool) {
        let renamed = |mut ban: Ban| {
            let is_moved = is_moved(&ban);
            (ban.within.iter_mut().chain(&mut ban.except))
                .filter(|pattern| is_moved && *pattern == old)
                .for_each(|pattern| new.clone_into(pattern));
            ban
        };
        let forbids = &mut self.reading(node).forbids;
        *forbids = std::mem::take(forbids).into_iter().map(renamed).collect();
    }

    pub fn rename_in_scope(&mut self, node: NodeId, old: &str, new: &str) {
        let governs = &mut self.reading(node).governs;
        governs.remove(&unanchored(old));
        governs.insert(unanchored(new));
    }

    /// `node` is the new record in `after`, and `supersedes` are the old ones in the graph before.
    pub fn add_record(
        &mut self,
        after: &Graph,
        node: NodeId,
        standing: Standing,
        supersedes: &[NodeId],
        premises: &[String],
    ) {
        let (record, found) = (&after.records[node], Reading::of(after, node));
        let premises =
            premises.iter().map(|text| identity(after, &Premise::parse(text), &record.path)).collect();
        let (successors, amended_by) = Default::default();
        let is_taken = after.resolve_id(&record.id, &record.path).len() > 1;
        let names = if is_taken { Default::default() } else { found.names.clone() };
        self.readings.insert(
            record.place(),
            Reading { names, standing, own_standing: standing, successors, amended_by, premises, ..found },
        );
        for &old in supersedes.iter().filter(|_| standing.in_force()) {
            let (was_retired, is_marked) =
                (self.loaded.graph.records[old].standing.is_retired(), !record.is_directive());
            let reading = self.reading(old);
            reading.successors.insert(record.place());
            reading.standing =
                if reading.standing == Standing::Rejected { reading.standing } else { Standing::Superseded };
            if is_marked && !was_retired {
                reading.own_standing = Standing::Superseded;
            }
        }
    }

    /// `after` is the graph with `files` written.
    pub fn differences(&self, after: &Graph, files: &BTreeMap<String, Vec<u8>>) -> Result<Vec<Difference>> {
        let found = readings(after);
        let mut differences = Vec::new();
        for place in BTreeSet::from_iter(self.readings.keys().chain(found.keys())) {
            let both = self.readings.get(place).zip(found.get(place));
            let part = both.map_or(Some("records"), |(expected, found)| expected.difference(found));
            differences.extend(part.map(|part| Difference { place: place.clone(), part: part.to_owned() }));
        }
        for (path, bytes) in files.iter().filter(|(path, _)| may_hold_records(path)) {
            let Some(old) = self.loaded.snapshot().read(path, usize::MAX)? else { continue };
            let lost = lost_key(path, &decode_lines(old), &decode_lines(bytes.clone()))?;
            differences.extend(lost.map(|key| Difference { place: path.clone(), part: format!("`{key}`") }));
        }
        Ok(differences)
    }

    pub fn require(&self, after: &Graph, files: &BTreeMap<String, Vec<u8>>) -> Result<()> {
        self.differences(after, files)?.first().map_or(Ok(()), |Difference { place, part }| {
            Err(Error::new(
                format!("after this edit, the {part} of {place} would not read as intended"),
                "make the change by hand; nothing was written",
            ))
        })
    }
}

fn readings(graph: &Graph) -> BTreeMap<String, Reading> {
    graph.decisions().map(|node| (graph.records[node].place(), Reading::of(graph, node))).collect()
}

/// The first key of other tools that lost a value. Our own keys show in the readings.
fn lost_key(path: &str, old: &str, new: &str) -> Result<Option<String>> {
    let (old, new) = (Document::parse(path, old)?, Document::parse(path, new)?);
    let is_ours = |key: &str| {
        is_status_key(key)
            || [
                SUPERSEDES,
                SUPERSEDED_BY,
                &["amends", "amendedby", "dependson", "governs", "forbids", "affects", "files"],
            ]
            .concat()
            .contains(&key)
    };
    let values = |document: &Document<'_>| {
        let others = document.keys.iter().filter(|entry| !is_ours(&entry.key));
        let items = others
            .flat_map(|entry| entry.value.items().iter().map(|item| (entry.name.clone(), item.flattened())));
        BTreeSet::from_iter(items.filter(|(_, value)| !value.is_empty()))
    };
    Ok(values(&old).difference(&values(&new)).next().map(|(key, _)| key.clone()))
}
