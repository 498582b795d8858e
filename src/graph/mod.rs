//! The Source/Fact/Decision graph, and the staleness that cascades through it (ADR-0001).

pub mod advice;
mod build;
mod cascade;
mod doubts;
mod forbidden;
pub mod inheritance;
mod names;
mod nearest;
mod pairing;
pub mod published;
mod reviews;
mod scopes;
mod status;
mod succession;
mod violation_path;

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, OnceLock};

pub use build::Inputs;
pub use cascade::Stale;
pub use doubts::DoubtfulStatus;
pub use forbidden::{Forbidden, ForbiddenSet, Owner};
pub use pairing::{match_records, newly_retired};
pub use scopes::{Held, Scope};

use crate::git::Commit;
use crate::model::id::{ForeignId, KeySet};
use crate::model::{
    Checkout, Condition, Hop, NodeId, NodeRange, PremiseStatus, Reference, Standing, Verdict,
};
use crate::premises::Breakage;
use crate::records::outline::Part;
use crate::records::{Problem, Record};
use crate::settings::vendored::Vendored;

#[derive(Debug)]
pub struct Node {
    pub id: String,
    pub kind: Kind,
    /// What it depends on.
    pub links: Vec<Link>,
    /// Of a record or a fact, after other records and commits have had their say.
    pub standing: Standing,
    pub successors: Vec<NodeId>,
    /// The commit whose message retired it.
    pub retired_by: Option<Commit>,
    /// The record and line that retired it, unless a commit did.
    pub retired_at: Option<(NodeId, u32)>,
    /// The records in force that supersede a part of it.
    pub amended_by: Vec<NodeId>,
    /// The successors that it names, and that no record is called.
    pub missing_successors: Vec<String>,
}

#[derive(Debug)]
pub enum Kind {
    Decision,
    Fact {
        record: NodeId,
        claim: String,
        line: u32,
    },
    Premise(Box<EvaluatedPremise>),
    /// A link to nothing.
    Missing,
    /// A number that several records share. It is stale only when all of them are.
    Shared,
    Foreign(Box<(ForeignId, published::Lookup)>),
}

/// A premise that is not a record, and whether it holds.
#[derive(Debug)]
pub struct EvaluatedPremise {
    pub condition: Condition,
    pub status: PremiseStatus,
    /// Looked up only for what is shown or published.
    pub breakage: OnceLock<Breakage>,
}

impl EvaluatedPremise {
    /// The file or the commit that decides it. For a package that no manifest has, the one that had it last.
    pub fn source(&self) -> &str {
        let is_dropped = self.condition.kind().ecosystem().is_some() && self.status.value.is_none();
        let held_in = self.breakage.get().and_then(|breakage| breakage.held_in.as_ref());
        held_in.filter(|_| is_dropped).unwrap_or(&self.status.source)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Link {
    pub to: NodeId,
    /// Which of the record's dependencies it stands for.
    pub dependency: usize,
    /// Whether the record stands even if what this leads to is retired or broken.
    pub is_reviewed: bool,
}

impl Link {
    fn new(to: NodeId, dependency: usize) -> Self {
        Self { to, dependency, is_reviewed: false }
    }
}

/// A problem, and the file that has it.
#[derive(Clone, Debug)]
pub struct RecordProblem {
    pub path: String,
    pub record: Option<NodeId>,
    /// The other record that has its number, and may be the one to blame.
    pub twin: Option<NodeId>,
    pub problem: Problem,
}

#[derive(Default)]
pub struct Graph {
    pub records: Vec<Arc<Record>>,
    pub nodes: Vec<Node>,
    pub broken: Vec<RecordProblem>,
    /// `owner/name` in lower case, where it is known.
    pub repo: Option<String>,
    /// A message and its help, if a server was not asked or did not know this repository.
    pub skipped_server: Option<(String, String)>,
    pub checkouts: Vec<Checkout>,
    /// The rules that `inherit` takes from other repositories. Only a check loads them.
    pub inheritance: Arc<inheritance::Inheritance>,
    /// The files beside the records that are not records themselves.
    pub documents: Vec<String>,
    pub vendored: Vendored,
    names: names::Names,
    stale: Vec<Option<Stale>>,
    ungrounded: Vec<bool>,
    /// For each node, another repository's record that it rests on and that could not be looked up.
    unverified: Vec<Option<NodeId>>,
    dependents: Vec<Vec<NodeId>>,
    /// Both ends of each reviewed link, the record first, and which of its entries is the review.
    reviewed: HashMap<(NodeId, NodeId), usize>,
    hops: Vec<OnceLock<Vec<Arc<Hop>>>>,
    live_ends: OnceLock<Vec<Arc<[NodeId]>>>,
    successor_keys: OnceLock<Vec<OnceLock<Box<KeySet>>>>,
    scopes: OnceLock<scopes::Scopes>,
}

impl Node {
    fn new(id: String, kind: Kind) -> Self {
        Self {
            id,
            kind,
            links: Vec::new(),
            standing: Standing::Active,
            successors: Vec::new(),
            retired_by: None,
            retired_at: None,
            amended_by: Vec::new(),
            missing_successors: Vec::new(),
        }
    }

    pub fn evaluated(&self) -> Option<&EvaluatedPremise> {
        if let Kind::Premise(evaluated) = &self.kind { Some(evaluated) } else { None }
    }
}

impl Graph {
    pub fn decisions(&self) -> NodeRange {
        NodeRange::new(0..self.records.len())
    }

    /// Facts, premises and other repositories' records.
    pub fn other_nodes(&self) -> NodeRange {
        NodeRange::new(self.records.len()..self.nodes.len())
    }

    pub fn all_nodes(&self) -> NodeRange {
        NodeRange::new(0..self.nodes.len())
    }

    pub fn id(&self, node: NodeId) -> &str {
        &self.nodes[node].id
    }

    pub fn ids(&self, nodes: &[NodeId]) -> Vec<String> {
        nodes.iter().map(|node| self.id(*node).to_owned()).collect()
    }

    /// The record that a decision is, or that declares a fact.
    pub fn record_of(&self, node: NodeId) -> Option<NodeId> {
        match self.nodes[node].kind {
            Kind::Decision => Some(node),
            Kind::Fact { record, .. } => Some(record),
            _ => None,
        }
    }

    pub fn record(&self, node: NodeId) -> Option<&Record> {
        self.record_of(node).map(|record| &*self.records[record])
    }

    pub fn standing(&self, node: NodeId) -> Standing {
        self.nodes[node].standing
    }

    pub fn stale(&self, node: NodeId) -> Option<&Stale> {
        self.stale[node].as_ref()
    }

    pub fn verdict(&self, node: NodeId) -> Verdict {
        self.stale(node).map_or(Verdict::Approved, |stale| stale.verdict)
    }

    pub fn unverified(&self, node: NodeId) -> Option<NodeId> {
        self.unverified[node]
    }

    /// What is known of another repository's record; `None` for any other node.
    pub fn lookup(&self, node: NodeId) -> Option<&published::Lookup> {
        if let Kind::Foreign(foreign) = &self.nodes[node].kind { Some(&foreign.1) } else { None }
    }

    /// The records or facts that a reference may mean, as seen from the file that holds it.
    pub fn resolve(&self, reference: &Reference, from: &str) -> Vec<NodeId> {
        self.names.resolve(self, reference, from, None)
    }

    /// The same for an id as a user gives it, which may be another repository's.
    pub fn resolve_id(&self, id: &str, from: &str) -> Vec<NodeId> {
        match ForeignId::parse(id) {
            Some(foreign) if self.is_own(&foreign) => self.resolve(&Reference::named(&foreign.id), from),
            Some(foreign) => self.foreign(&foreign).into_iter().collect(),

            None => self.resolve(&Reference::written(id), from),
        }
    }

    pub fn is_own(&self, id: &ForeignId) -> bool {
        self.repo.as_ref() == Some(&id.repo)
    }

    pub fn foreign(&self, id: &ForeignId) -> Option<NodeId> {
        self.names.outside(&id.name())
    }

    /// Of the records that share a number, the one whose verdict counts: any that holds, else the worst.
    pub fn representative(&self, candidates: &[NodeId]) -> Option<NodeId> {
        candidates.iter().copied().min_by_key(|node| (self.verdict(*node), !self.standing(*node).in_force()))
    }

    /// What a reader of code must know of how the records are named.
    pub fn spellings(&self) -> &names::Spellings {
        self.names.spellings(&self.records)
    }

    /// Builds now what a scan would build at its first file, for a caller that has time to spare.
    pub fn build_indexes(&self) {
        self.spellings();
        self.forbidden().texts_in(std::iter::empty(), "");
    }

    /// Whether a citation that resolves to nothing is written like one of this repository's records.
    pub fn could_be_own(&self, reference: &Reference) -> bool {
        self.names.could_be_own(self, reference)
    }

    /// Whether the cited part, such as `§3`, is missing from every record that this id could mean in the file `from`.
    pub fn lacks_part(&self, node: NodeId, part: &Part<'_>, from: &str) -> bool {
        let lacks = |node: &NodeId| self.record(*node).is_some_and(|record| record.outline.lacks(part));
        // A document beside the record, such as an amendment, may add parts.
        lacks(&node)
            && self.resolve_id(self.id(node), from).iter().all(lacks)
            && !self.names.has_companion(self, node)
    }

    /// Whether the file is one of `documents`.
    pub fn is_beside_records(&self, path: &str) -> bool {
        self.names.is_beside_records(self, path)
    }

    /// The nodes, and everything that would be stale if they were.
    pub fn stale_with(&self, causes: &[NodeId]) -> Vec<NodeId> {
        self.nearest_stale_with(causes, usize::MAX)
    }

    /// The same, followed no further once there are `enough`.
    pub fn nearest_stale_with(&self, causes: &[NodeId], enough: usize) -> Vec<NodeId> {
        // For each node that was met, how many more of its grounds must go before it does.
        let mut grounds_left: HashMap<NodeId, usize> = causes.iter().map(|node| (*node, 0)).collect();
        let is_cause: HashSet<NodeId> = causes.iter().copied().collect();
        let grounds = |node: &Node| match node.kind {
            Kind::Shared => node
                .links
                .iter()
                .filter(|link| self.stale(link.to).is_none() || is_cause.contains(&link.to))
                .count(),
            _ => 1,
        };
        let mut reached = causes.to_vec();
        let mut next = 0;
        while let Some(&node) = reached.get(next).filter(|_| reached.len() < enough) {
            next += 1;
            for &dependent in
                self.dependents[node].iter().filter(|dependent| self.passes_on(node, **dependent))
            {
                let left = grounds_left.entry(dependent).or_insert_with(|| grounds(&self.nodes[dependent]));
                if *left == 1 {
                    reached.push(dependent);
                }
                *left = left.saturating_sub(1);
            }
        }
        reached
    }

    /// The nodes, and everything that they rest on.
    pub fn ancestry(&self, nodes: &[NodeId]) -> Vec<NodeId> {
        let mut seen = vec![false; self.nodes.len()];
        let mut reached = Vec::new();
        let mut pending: std::collections::VecDeque<NodeId> = nodes.iter().copied().collect();
        while let Some(node) = pending.pop_front() {
            if !std::mem::replace(&mut seen[node], true) {
                reached.push(node);
                pending.extend(self.nodes[node].links.iter().map(|link| link.to));
            }
        }
        reached
    }
}

#[cfg(test)]
pub mod tests;
