//! The violation path from a stale node to its cause, with a file and line for every hop.

use serde::Serialize;

use super::{Graph, Judged, Kind, NodeId, Stale};
use crate::git::short;
use crate::sources::premise::Premise;
use crate::sources::record::Standing;
use crate::sources::support::SourceType;
use crate::text::list;

/// A long path keeps this many hops at each end.
pub const KEPT_HOPS: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum HopKind {
    Decision,
    Fact,
    Source,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Hop {
    pub kind: HopKind,
    pub id: String,
    pub title: String,
    pub file: Option<String>,
    pub line: Option<u32>,
    /// Set for a hop in another repository.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub repo: Option<String>,
}

#[derive(Clone, Debug, Default)]
pub struct Trail {
    pub hops: Vec<Hop>,
    /// More than the hops, if the middle was left out.
    pub length: usize,
}

impl Trail {
    /// The hops with their positions, less the facts that nobody declared.
    pub fn declared(&self) -> impl Iterator<Item = (usize, &Hop)> {
        self.hops.iter().enumerate().filter(|(at, hop)| !hop.is_implied(self.hops.get(at + 1)))
    }
}

#[derive(Clone, Debug)]
pub struct Cause {
    pub id: String,
    /// What happened to it: "superseded by ADR-002".
    pub reason: String,
    pub successors: Vec<String>,
}

impl Hop {
    fn new(kind: HopKind, id: &str, title: &str, file: Option<&str>, line: Option<u32>) -> Self {
        Self {
            kind,
            id: id.to_owned(),
            title: title.to_owned(),
            file: file.map(str::to_owned),
            line,
            repo: None,
        }
    }

    /// The fact that every ADR implies.
    pub fn is_implied(&self, next: Option<&Self>) -> bool {
        self.kind == HopKind::Fact
            && next.is_some_and(|source| {
                source.id.rsplit('#').next().is_some_and(|id| self.id.ends_with(&format!("F-{id}")))
            })
    }
}

impl Graph {
    pub(super) fn settle(&mut self, node: NodeId, stale: Stale) {
        self.stale[node] = Some(stale);
        let own = self.own_length(node);
        let (length, tail) = match self.next(node).and_then(|next| self.stale(next)) {
            Some(next) => (own + next.length, if next.length < KEPT_HOPS { node } else { next.tail }),
            None => (own, node),
        };
        self.stale[node] = Some(Stale { length, tail, ..stale });
    }

    /// The next node that the path shows. A fact leads to its record's premise, not to the record.
    fn next(&self, node: NodeId) -> Option<NodeId> {
        let via = |node: NodeId| self.stale(node)?.via;
        let next =
            if matches!(self.nodes[node].kind, Kind::Fact { .. }) { via(via(node)?)? } else { via(node)? };
        if matches!(self.nodes[next].kind, Kind::Shared) { via(next) } else { Some(next) }
    }

    fn own_length(&self, node: NodeId) -> usize {
        match &self.nodes[node].kind {
            Kind::Foreign(foreign) => foreign.1.fall().map_or(1, |fall| fall.trail.length),
            Kind::Decision if self.next(node).is_some() => 1,
            _ => self.own_hops(node).len(),
        }
    }

    fn own_hops(&self, node: NodeId) -> Vec<Hop> {
        let id = self.id(node);
        let is_last = self.next(node).is_none();
        let fallen_record = |index: NodeId, kind| {
            let record = &self.records[index];
            Hop::new(
                kind,
                &record.id,
                &record.title,
                Some(&record.path),
                Some(record.status_line.unwrap_or(record.line)),
            )
        };
        match &self.nodes[node].kind {
            Kind::Decision if !is_last => {
                let record = &self.records[node];
                vec![Hop::new(
                    HopKind::Decision,
                    id,
                    &record.title,
                    Some(&record.path),
                    Some(self.line_of_fall(node)),
                )]
            }
            Kind::Decision if self.records[node].is_directive() => {
                vec![fallen_record(node, HopKind::Decision)]
            }
            Kind::Decision => {
                let implied = Hop { id: format!("F-{id}"), ..fallen_record(node, HopKind::Fact) };
                vec![fallen_record(node, HopKind::Decision), implied, fallen_record(node, HopKind::Source)]
            }
            Kind::Fact { record, claim, line } => {
                let fact = Hop::new(HopKind::Fact, id, claim, Some(&self.records[*record].path), Some(*line));
                let fell_with_record = is_last && self.stale(node).is_some_and(|stale| stale.via.is_some());
                let kind =
                    if self.records[*record].is_directive() { HopKind::Decision } else { HopKind::Source };
                std::iter::once(fact).chain(fell_with_record.then(|| fallen_record(*record, kind))).collect()
            }
            Kind::Premise(judged) => {
                let support = &judged.support;
                let file = (support.source_type != SourceType::Commit).then_some(support.source.as_str());
                let hop = |kind, id| Hop::new(kind, id, "", file, support.line);
                vec![hop(HopKind::Fact, id), hop(HopKind::Source, &support.source)]
            }
            Kind::Foreign(foreign) if let Some(fall) = foreign.1.fall() => fall.trail.hops.clone(),
            Kind::Missing | Kind::Foreign(_) => vec![Hop::new(HopKind::Decision, id, "", None, None)],
            Kind::Shared => Vec::new(),
        }
    }

    /// The line on which a record names what makes it stale.
    pub fn line_of_fall(&self, node: NodeId) -> u32 {
        let (record, via) = (&self.records[node], self.stale(node).and_then(|stale| stale.via));
        let link = self.nodes[node].links.iter().find(|link| Some(link.to) == via);
        link.map_or(record.line, |link| record.depends_on[link.dependency].line)
    }

    fn hops_from(&self, node: NodeId) -> impl Iterator<Item = Hop> {
        std::iter::successors(Some(node), |node| self.next(*node)).flat_map(|node| self.own_hops(node))
    }

    /// Empty for a node that is not stale.
    pub fn trail(&self, node: NodeId) -> Trail {
        let Some(stale) = self.stale(node) else { return Trail::default() };
        if stale.length <= 2 * KEPT_HOPS {
            return Trail { hops: self.hops_from(node).collect(), length: stale.length };
        }
        let tail: Vec<Hop> = self.hops_from(stale.tail).collect();
        let last = tail.iter().skip(tail.len().saturating_sub(KEPT_HOPS)).cloned();
        Trail { hops: self.hops_from(node).take(KEPT_HOPS).chain(last).collect(), length: stale.length }
    }

    /// The record nearest the cause that names something fallen, and so is the one to revalidate.
    pub fn record_to_mend(&self, node: NodeId) -> Option<NodeId> {
        let path = std::iter::successors(Some(self.stale(node)?.tail), |node| self.stale(*node)?.via);
        let depends_on_fallen = |node: &NodeId| {
            matches!(self.nodes[*node].kind, Kind::Decision)
                && self.stale(*node).is_some_and(|stale| stale.via.is_some())
        };
        path.filter(depends_on_fallen).last().or_else(|| {
            std::iter::successors(Some(node), |node| self.stale(*node)?.via).filter(depends_on_fallen).last()
        })
    }

    pub fn cause(&self, node: NodeId) -> Option<Cause> {
        let cause = self.stale(node)?.cause;
        let otherwise = match &self.nodes[cause].kind {
            Kind::Foreign(foreign) if let Some(fall) = foreign.1.fall() => {
                return Some(fall.cause(self.repo.as_deref()));
            }
            Kind::Missing | Kind::Foreign(_) => "does not exist",
            _ => "reaches no fact",
        };
        let reason = self.own_reason(cause).unwrap_or_else(|| otherwise.to_owned());
        Some(Cause {
            id: self.id(cause).to_owned(),
            reason,
            successors: self.ids(self.live_successors(cause)),
        })
    }

    /// What happened to a retired record or fact, or to a premise that no longer holds.
    pub fn own_reason(&self, node: NodeId) -> Option<String> {
        let data = &self.nodes[node];
        if let Some(judged) = data.judged() {
            return self.stale(node).map(|_| judged.reason());
        }
        let is_directive = self.record(node).filter(|_| data.standing.is_retired())?.is_directive();
        let by_commit =
            data.retired_by.as_ref().map(|commit| format!("{} ({})", commit.name(), commit.subject()));
        let reason = retirement(data.standing, is_directive, &self.ids(&data.successors), by_commit);
        let later: Vec<NodeId> =
            self.live_successors(node).iter().copied().filter(|end| !data.successors.contains(end)).collect();
        Some(if later.is_empty() {
            reason
        } else {
            format!("{reason}, and now {}", list(&self.ids(&later), 4))
        })
    }
}

/// "superseded by ADR-002", or "rejected in favour of ADR-003".
fn retirement(
    standing: Standing,
    is_directive: bool,
    successors: &[String],
    by_commit: Option<String>,
) -> String {
    let verb = if standing == Standing::Superseded && is_directive { "replaced" } else { standing.name() };
    match by_commit {
        Some(commit) => format!("{verb} by {commit}"),
        None if successors.is_empty() => verb.to_owned(),
        None => format!(
            "{verb} {} {}",
            if standing == Standing::Superseded { "by" } else { "in favour of" },
            list(successors, 4)
        ),
    }
}

impl Judged {
    /// Why the premise does not hold: "express ^4.18.0 to ^5.0.0 in 9f8a2b1".
    pub fn reason(&self) -> String {
        let support = &self.support;
        let Some(breakage) = self.breakage.get() else { return support.finding.clone() };
        let when = breakage.commit.as_ref().map_or("this change", |commit| short(&commit.id));
        let subject = match &self.premise {
            Premise::Package(package) => &package.name,
            Premise::Owner { path, .. } => path,
            _ => return format!("reverted in {when}"),
        };
        match (&breakage.was, &breakage.became) {
            (Some(was), Some(now)) if was != now => format!("{subject} {was} to {now} in {when}"),
            (Some(was), None) => format!("{subject} {was} removed in {when}"),
            _ => format!("{} since {when}", support.finding),
        }
    }
}
