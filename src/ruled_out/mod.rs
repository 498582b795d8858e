//! What the records rule out with no rule declared, and where code has it.

mod trace;
mod usage;

use std::collections::HashMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use self::trace::{SourceFile, Trace};
pub use self::usage::{Codebase, Use};
use crate::graph::Graph;
use crate::model::NodeId;
use crate::model::id::sort_key;
use crate::records::mentions::rulings::{Name, Ruling, Rulings, Verb};
use crate::text::WordIndex;

/// A name that a record in force rules out, or that only a retired one asks for.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RuledOut {
    /// Its position in the graph.
    record: usize,
    pub ruling: Ruling,
}

impl RuledOut {
    pub fn record(&self) -> NodeId {
        NodeId::at(self.record)
    }

    /// Whether the file is in the place that the sentence names, or else in the record's scope.
    pub fn applies_to(&self, graph: &Graph, path: &str) -> bool {
        match &self.ruling.place {
            Some(place) => {
                trace::is_at(path, place) || trace::is_at(path, &place.replace("::", "/").replace('.', "/"))
            }
            None if !self.is_scoped(graph) => true,
            None => graph.scopes_of(path).iter().any(|scope| scope.record == self.record()),
        }
    }

    pub fn is_scoped(&self, graph: &Graph) -> bool {
        self.ruling.place.is_some()
            || (self.ruling.verb != Verb::AsksFor && !graph.records[self.record].governs.is_empty())
    }
}

/// Which records that are not retired may be asking for each name, in the order of their ids.
pub struct Wanted(HashMap<u64, Vec<NodeId>>);

impl Wanted {
    /// `rulings` has those of each record.
    pub fn new(graph: &Graph, rulings: &[Arc<Rulings>]) -> Self {
        let mut by_key: HashMap<u64, Vec<NodeId>> = HashMap::new();
        let mut records =
            Vec::from_iter(graph.decisions().filter(|record| !graph.standing(*record).is_retired()));
        records.sort_by_cached_key(|record| sort_key(graph.id(*record)));
        for record in records {
            rulings[record].wanted.iter().for_each(|key| by_key.entry(*key).or_default().push(record));
        }
        Self(by_key)
    }

    pub fn by(&self, name: &Name) -> impl Iterator<Item = NodeId> {
        name.keys().filter_map(|key| self.0.get(&key)).flatten().copied()
    }

    /// The last of those, for each way to write the name.
    fn last_by(&self, name: &Name) -> impl Iterator<Item = NodeId> {
        name.keys().filter_map(|key| self.0.get(&key)?.last().copied())
    }
}

/// The firmest first. `rulings` has those of each record.
pub fn all(graph: &Graph, rulings: &[Arc<Rulings>]) -> Vec<RuledOut> {
    let (wanted, mut all) = (Wanted::new(graph, rulings), Vec::new());
    for (record, own) in graph.decisions().zip(rulings) {
        let standing = graph.standing(record);
        let is_overruled = |ruling: &Ruling| {
            let is_later = |other: NodeId| sort_key(graph.id(other)) > sort_key(graph.id(record));
            match ruling.verb {
                // What one place may not have, another may need.
                _ if ruling.place.is_some() => {
                    wanted.by(&ruling.name).any(|other| graph.nodes[record].amended_by.contains(&other))
                }
                // Earlier records, and this one, speak of it as it was.
                Verb::Removes => wanted.last_by(&ruling.name).any(is_later),
                _ => wanted.by(&ruling.name).next().is_some(),
            }
        };
        let parts = own.parts.iter().filter(|_| standing.is_retired());
        let candidates = own.against.iter().filter(|_| standing.in_force()).chain(parts);
        let kept = candidates.filter(|ruling| !is_overruled(ruling));
        all.extend(kept.map(|ruling| RuledOut { record: record.position(), ruling: ruling.clone() }));
    }
    all.sort_by_key(|found| found.ruling.verb);
    all
}

/// Finds which of the names a file could have, by their positions.
pub struct NameIndex(WordIndex);

impl NameIndex {
    pub fn new<'a>(names: impl Iterator<Item = &'a Name> + Clone) -> Self {
        let names = names.enumerate();
        let several_words = names.clone().filter(|(_, name)| name.text.contains(' '));
        let joined = Vec::from_iter(several_words.map(|(position, name)| (position, name.joined())));
        let joined = joined.iter().map(|(position, name)| (*position, name.as_str()));
        let spellings =
            Vec::from_iter(names.map(|(position, name)| (position, name.text.as_str())).chain(joined));
        Self(WordIndex::new(spellings.into_iter()))
    }

    pub fn candidates(&self, path: &str, text: &str) -> Vec<usize> {
        let mut found = [path, text].map(|words| self.0.candidates(words)).concat();
        found.sort_unstable();
        found.dedup();
        found
    }
}
