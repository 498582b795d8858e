//! The links that a team has reviewed. The record stands if such a link's target is itself retired or broken,
//! but not if the target is stale through something else.

use std::collections::HashMap;

use super::published::Lookup;
use super::{Graph, Kind, Link};
use crate::model::id::Key;
use crate::model::{NodeId, Review};
use crate::records::beside::Reviewed;

impl Graph {
    /// Whether a review of `record` that gives this cause is about the node, or about the record of that fact.
    pub fn is_cause_named(&self, cause: &str, node: NodeId, record: NodeId) -> bool {
        let is_it = |named: &NodeId| *named == node || Some(*named) == self.record_of(node);
        Key::of(cause) == Key::of(self.id(node))
            || self.resolve_id(cause, &self.records[record].path).iter().any(is_it)
    }

    /// Marks the links that the record has reviewed. A link to nothing cannot be: it must be corrected.
    pub(super) fn mark_reviewed(&mut self, record: NodeId, links: &mut [Link]) {
        let data = &self.records[record];
        let (mut by_key, mut by_node) = (HashMap::new(), HashMap::new());
        for (position, entry) in data.reviewed.iter().enumerate().rev().filter(|(_, entry)| !entry.is_early) {
            let cause = &entry.review.cause;
            by_key.insert(Key::of(cause), position);
            by_node.extend(self.resolve_id(cause, &data.path).into_iter().map(|node| (node, position)));
        }
        for link in links.iter_mut().filter(|_| !by_key.is_empty()) {
            let named =
                [Some(link.to), self.record_of(link.to)].into_iter().filter_map(|node| by_node.get(&node?));
            let first = named
                .chain(by_key.get(&Key::of(self.id(link.to))))
                .min()
                .filter(|_| !self.is_missing(link.to));
            link.is_reviewed = first.is_some();
            self.reviewed.extend(first.map(|position| ((record, link.to), *position)));
        }
    }

    fn is_missing(&self, node: NodeId) -> bool {
        matches!(self.nodes[node].kind, Kind::Missing) || matches!(self.lookup(node), Some(Lookup::Missing))
    }

    /// Whether the node is stale for what happened to itself: it is retired, or a premise that does not hold.
    pub fn has_fallen(&self, node: NodeId) -> bool {
        self.stale(node).is_some_and(|stale| stale.distance == 0)
    }

    /// Whether a review keeps this link from making its record stale.
    pub fn is_cleared(&self, link: &Link) -> bool {
        link.is_reviewed && self.has_fallen(link.to)
    }

    /// Whether `node` being stale makes `dependent` stale. It does unless a review clears their link.
    pub(super) fn passes_on(&self, node: NodeId, dependent: NodeId) -> bool {
        !(self.has_fallen(node) && self.reviewed.contains_key(&(dependent, node)))
    }

    /// The record's entries that are about a link, each with what that leads to.
    pub fn reviewed_links(&self, record: NodeId) -> impl Iterator<Item = (&Reviewed, NodeId)> {
        self.nodes[record].links.iter().filter_map(move |link| {
            let position = self.reviewed.get(&(record, link.to))?;
            Some((&self.records[record].reviewed[*position], link.to))
        })
    }

    /// The record's reviews that clear a link now.
    pub fn reviews(&self, record: NodeId) -> Vec<Review> {
        let clearing = self.reviewed_links(record).filter(|(_, ground)| self.has_fallen(*ground));
        let mut reviews = Vec::from_iter(clearing.map(|(entry, _)| entry.review.clone()));
        reviews.dedup();
        reviews
    }

    /// What makes the record stale through its own links, and could be reviewed.
    pub fn own_causes(&self, record: NodeId) -> Vec<NodeId> {
        let open =
            self.nodes[record].links.iter().filter(|link| !link.is_reviewed && self.has_fallen(link.to));
        let cause = |link: &Link| match self.nodes[link.to].kind {
            _ if self.is_missing(link.to) => None,
            Kind::Shared => Some(link.to),
            _ => Some(self.stale(link.to)?.cause),
        };
        open.filter_map(cause).collect()
    }
}
