//! Carries staleness from each cause to everything that rests on it, in one breadth-first pass.

use std::collections::{HashMap, VecDeque};
use std::sync::OnceLock;

use super::published::Lookup;
use super::{Graph, Kind};
use crate::model::id::{is_directive, sort_key};
use crate::model::{NodeId, PremiseState, Reference, Standing, Verdict};

/// Why a node is stale.
#[derive(Clone, Copy, Debug)]
pub struct Stale {
    pub verdict: Verdict,
    pub cause: NodeId,
    /// In declared links.
    pub distance: usize,
    /// The next node towards the cause; `None` at the cause itself.
    pub via: Option<NodeId>,
    /// Where the cause stands among all causes: earlier verdicts first, then lower ids.
    pub(super) order: usize,
    /// The number of hops in the violation path, and the node near its end from which a shortened path resumes.
    pub(super) length: usize,
    pub(super) tail: NodeId,
}

impl Graph {
    pub(super) fn cascade(&mut self) {
        self.dependents = vec![Vec::new(); self.nodes.len()];
        for (index, node) in self.all_nodes().zip(&self.nodes) {
            node.links.iter().for_each(|link| self.dependents[link.to].push(index));
        }
        self.ungrounded = self.find_ungrounded();
        self.stale = vec![None; self.nodes.len()];
        self.hops = vec![OnceLock::new(); self.nodes.len()];
        let mut holding_links: Vec<usize> = self.nodes.iter().map(|node| node.links.len()).collect();

        // Both queues stay ordered by distance and then cause, so each node is first reached from its nearest cause.
        let (mut seeds, mut reached) = (self.seeds(), VecDeque::<(NodeId, Stale)>::new());
        loop {
            let rank = |queue: &VecDeque<(NodeId, Stale)>| {
                queue.front().map_or((usize::MAX, 0), |(_, stale)| (stale.distance, stale.order))
            };
            let queue = if rank(&seeds) <= rank(&reached) { &mut seeds } else { &mut reached };
            let Some((node, stale)) = queue.pop_front() else { break };
            if self.stale[node].is_some() {
                continue;
            }
            self.settle(node, stale);
            for &dependent in &self.dependents[node] {
                let offer = Stale { via: Some(node), ..stale };
                holding_links[dependent] -= 1;
                match self.nodes[dependent].kind {
                    _ if !self.passes_on(node, dependent) => {}
                    Kind::Shared if holding_links[dependent] > 0 => {}
                    // Neither link was declared, so neither adds to the distance.
                    Kind::Shared | Kind::Fact { .. } => reached.push_front((dependent, offer)),
                    _ => reached.push_back((dependent, Stale { distance: stale.distance + 1, ..offer })),
                }
            }
        }
        let is_unavailable = |node: &NodeId| matches!(self.lookup(*node), Some(Lookup::Unavailable(..)));
        self.unverified =
            self.spread_from(self.all_nodes().filter(is_unavailable).collect(), &HashMap::new());
    }

    fn seeds(&self) -> VecDeque<(NodeId, Stale)> {
        let mut seeds: Vec<(NodeId, Stale)> = self
            .all_nodes()
            .filter_map(|node| {
                let (verdict, distance) = self
                    .own_verdict(node)
                    .or(self.is_ungrounded(node).then_some((Verdict::NoGrounding, 0)))?;
                Some((
                    node,
                    Stale { verdict, cause: node, distance, via: None, order: 0, length: 0, tail: node },
                ))
            })
            .collect();
        seeds.sort_by_cached_key(|(node, stale)| {
            let (repo, id) = self.cause_name(*node);
            (stale.verdict, sort_key(id), repo)
        });
        seeds.iter_mut().enumerate().for_each(|(order, (_, stale))| stale.order = order);
        seeds.sort_by_key(|(_, stale)| stale.distance);
        seeds.into()
    }

    /// The repository and id of the cause that a stale node stands for.
    fn cause_name(&self, node: NodeId) -> (&str, &str) {
        match &self.nodes[node].kind {
            Kind::Foreign(foreign) => match foreign.1.staleness() {
                Some(staleness) => (&staleness.repo, &staleness.cause),
                None => (&foreign.0.repo, &foreign.0.id),
            },
            _ => (self.repo.as_deref().unwrap_or_default(), self.id(node)),
        }
    }

    /// The verdict that a node has whatever it rests on here, and how far off its cause lies.
    fn own_verdict(&self, node: NodeId) -> Option<(Verdict, usize)> {
        let verdict = match (&self.nodes[node].kind, self.standing(node)) {
            (Kind::Foreign(foreign), _) => match &foreign.1 {
                Lookup::Missing => Verdict::NoGrounding,
                lookup => return lookup.staleness().map(|staleness| (staleness.verdict, staleness.distance)),
            },
            (Kind::Missing, _) => Verdict::NoGrounding,
            (Kind::Premise(evaluated), _) if evaluated.status.state == PremiseState::Broken => {
                Verdict::StaleFact
            }
            (_, Standing::Active | Standing::Proposed) => return None,
            (Kind::Fact { .. }, _) => Verdict::StaleFact,
            (_, Standing::Superseded) if !self.records[node].is_directive() => Verdict::SupersededSource,
            _ => Verdict::DecisionInvalidated,
        };
        Some((verdict, 0))
    }

    /// Whether it is a directive that reaches no fact and has nothing else to blame: it has no link, or its links
    /// only go round among directives, here or in other repositories.
    pub fn is_ungrounded(&self, node: NodeId) -> bool {
        self.ungrounded[node]
    }

    fn find_ungrounded(&self) -> Vec<bool> {
        let is_live_directive = |node: NodeId| {
            self.decisions().contains(&node)
                && is_directive(self.id(node))
                && !self.standing(node).is_retired()
        };
        if !self.decisions().any(is_live_directive) {
            return vec![false; self.nodes.len()];
        }
        let (mut ends, mut resting_elsewhere) = (Vec::new(), HashMap::<NodeId, Vec<NodeId>>::new());
        for node in self.all_nodes() {
            let passes_on = is_live_directive(node) || matches!(self.nodes[node].kind, Kind::Shared);
            match self.led_back_to(node) {
                Some(own) => {
                    own.into_iter().for_each(|own| resting_elsewhere.entry(own).or_default().push(node))
                }
                None if passes_on && !self.nodes[node].links.is_empty() => {}
                None => ends.push(node),
            }
        }
        let reached = self.spread_from(ends, &resting_elsewhere);
        self.all_nodes()
            .map(|node| {
                is_live_directive(node) && (self.nodes[node].links.is_empty() || reached[node].is_none())
            })
            .collect()
    }

    /// For another repository's directive that reaches no fact except through directives of this one, those.
    fn led_back_to(&self, node: NodeId) -> Option<Vec<NodeId>> {
        let Lookup::Found(found) = self.lookup(node)? else { return None };
        let named = |id: &String| Some(self.resolve(&Reference::named(id), "")).filter(|own| !own.is_empty());
        Some(found.leads_back_to.as_ref()?.iter().map(named).collect::<Option<Vec<_>>>()?.concat())
    }

    /// For each node, an origin that it is or rests on. `more_dependents` rest on a node with no link of this graph.
    fn spread_from(
        &self,
        mut pending: Vec<NodeId>,
        more_dependents: &HashMap<NodeId, Vec<NodeId>>,
    ) -> Vec<Option<NodeId>> {
        let mut origins = vec![None; self.nodes.len()];
        pending.iter().for_each(|node| origins[*node] = Some(*node));
        while let Some(node) = pending.pop() {
            for &dependent in
                self.dependents[node].iter().chain(more_dependents.get(&node).into_iter().flatten())
            {
                if origins[dependent].is_none() {
                    origins[dependent] = origins[node];
                    pending.push(dependent);
                }
            }
        }
        origins
    }
}
