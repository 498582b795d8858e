//! The Source/Fact/Decision graph, and the staleness that cascades through it (ADR-0001).

mod build;
mod cascade;
mod names;
pub mod published;
mod scopes;
mod succession;
mod trail;
mod verdict;

use std::sync::{Arc, OnceLock};

pub use build::Inputs;
pub use cascade::Stale;
pub use scopes::Scope;
pub use trail::{Cause, Hop, HopKind, KEPT_HOPS, Trail};
pub use verdict::Verdict;

use crate::git::Commit;
use crate::sources::id::ForeignId;
use crate::sources::premise::Premise;
use crate::sources::record::{Problem, Record, Reference, Standing};
use crate::sources::support::Support;

/// The first nodes are the records' decisions, so a record's index is also its node.
pub type NodeId = usize;

#[derive(Debug)]
pub struct Node {
    pub id: String,
    pub kind: Kind,
    /// What it depends on.
    pub links: Vec<Link>,
    /// Of a record or a fact, once everything that may retire it has been heard.
    pub standing: Standing,
    pub successors: Vec<NodeId>,
    /// The commit whose message retired it.
    pub retired_by: Option<Commit>,
}

#[derive(Debug)]
pub enum Kind {
    Decision,
    Fact {
        record: NodeId,
        claim: String,
        line: u32,
    },
    Premise(Box<Judged>),
    /// A link to nothing.
    Missing,
    /// A number that several records share. It is stale only when all of them are.
    Shared,
    Foreign(Box<(ForeignId, published::Lookup)>),
}

/// A package, owner or commit premise.
#[derive(Debug)]
pub struct Judged {
    pub premise: Premise,
    pub support: Support,
    /// Looked up only for what is shown or published.
    pub breakage: OnceLock<Breakage>,
}

/// The change that made a premise stop holding.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Breakage {
    /// `None` if it is not committed yet.
    pub commit: Option<Commit>,
    /// What the source said before and after it.
    pub was: Option<String>,
    pub became: Option<String>,
}

#[derive(Clone, Copy, Debug)]
pub struct Link {
    pub to: NodeId,
    /// Which of the record's dependencies it stands for.
    pub dependency: usize,
}

/// A problem, and the file that has it.
#[derive(Clone, Debug)]
pub struct Broken {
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
    pub broken: Vec<Broken>,
    /// `owner/name` in lower case, where it is known.
    pub repo: Option<String>,
    /// A server that was not asked, or did not know this repository: the news, and the advice.
    pub unconsulted: Option<(String, String)>,
    names: names::Names,
    stale: Vec<Option<Stale>>,
    /// For each node, another repository's record that it rests on and that could not be looked up.
    unverified: Vec<Option<NodeId>>,
    dependents: Vec<Vec<NodeId>>,
    live_ends: OnceLock<Vec<Arc<[NodeId]>>>,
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
        }
    }

    pub fn judged(&self) -> Option<&Judged> {
        if let Kind::Premise(judged) = &self.kind { Some(judged) } else { None }
    }
}

impl Graph {
    pub fn decisions(&self) -> std::ops::Range<NodeId> {
        0..self.records.len()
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

    /// Of the records that share a number, the one to judge by: any that holds, else the worst.
    pub fn representative(&self, candidates: &[NodeId]) -> Option<NodeId> {
        candidates.iter().copied().min_by_key(|node| (self.verdict(*node), !self.standing(*node).in_force()))
    }

    /// The first words of ids that say neither ADR nor DEC.
    pub fn other_cues(&self) -> Vec<String> {
        names::other_cues(&self.records)
    }

    /// The nodes, and everything that would be stale if they were.
    pub fn falling_with(&self, fallen: &[NodeId]) -> Vec<NodeId> {
        let mut standing: Vec<usize> = self
            .nodes
            .iter()
            .map(|node| {
                if matches!(node.kind, Kind::Shared) {
                    node.links
                        .iter()
                        .filter(|link| self.stale(link.to).is_none() || fallen.contains(&link.to))
                        .count()
                } else {
                    1
                }
            })
            .collect();
        fallen.iter().for_each(|node| standing[*node] = 0);
        let mut reached = fallen.to_vec();
        let mut next = 0;
        while let Some(&node) = reached.get(next) {
            next += 1;
            for &dependent in &self.dependents[node] {
                if standing[dependent] == 1 {
                    reached.push(dependent);
                }
                standing[dependent] = standing[dependent].saturating_sub(1);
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
