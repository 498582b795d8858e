//! What goes stale when a record or a premise falls.

use super::Current;
use crate::error::{Error, Result};
use crate::gate::advice;
use crate::graph::NodeId;
use crate::report::{Code, Impact};
use crate::sources::evidence::{Evidence, falls_with};
use crate::sources::id::ForeignId;
use crate::sources::premise::Premise;
use crate::sources::support::State;

impl Current<'_> {
    /// The nodes that an id or a premise stands for. A premise that no record names has none.
    pub fn subject(&self, text: &str) -> Result<Vec<NodeId>> {
        let graph = &self.graph;
        match Premise::parse(text) {
            Premise::Malformed(form) => Err(Error::new(format!("`{text}` is not a premise"), form)),
            Premise::Record(_) | Premise::Foreign(_) => {
                let nodes = Some(self.resolve(text)).filter(|nodes| !nodes.is_empty());
                nodes.ok_or_else(|| {
                    Error::new(format!("no record is called {text}"), advice::unknown_help(graph, text))
                })
            }
            asked => Ok((0..graph.nodes.len())
                .filter(|node| {
                    graph.nodes[*node].judged().is_some_and(|judged| falls_with(&asked, &judged.premise))
                })
                .collect()),
        }
    }

    /// `npm:express` may hold where every narrower premise that records name has fallen.
    fn holds(&self, premise: &str) -> bool {
        let commits = self.commits();
        let support =
            Evidence::new(self.snapshot(), &self.config().exclude, &commits).judge(&Premise::parse(premise));
        support.ok().flatten().is_some_and(|support| support.state != State::Broken)
    }

    fn elsewhere(&self, falling: &[NodeId]) -> Result<Vec<String>> {
        let (Some(remote), Some(repo)) = (&self.project().network.remote, &self.graph.repo) else {
            return Ok(Vec::new());
        };
        let id = |node: &NodeId| ForeignId::written_in(repo, self.graph.id(*node));
        remote.dependents(self.config().graph(), repo, &falling.iter().map(id).collect::<Vec<_>>())
    }

    /// The code is only what is grounded there.
    pub fn impact(&self, text: &str) -> Result<Impact> {
        let graph = &self.graph;
        let fallen = self.subject(text)?;
        let falling = graph.falling_with(&fallen);
        let is_affected =
            |node: &NodeId| graph.decisions().contains(node) && !graph.standing(*node).is_retired();
        let decisions: Vec<NodeId> = falling[fallen.len()..].iter().copied().filter(is_affected).collect();
        let sites = if falling.is_empty() { Vec::new() } else { self.sites(&self.files, &falling)? };
        Ok(Impact {
            subject: text.to_owned(),
            fallen: !fallen.is_empty()
                && fallen.iter().all(|node| graph.stale(*node).is_some())
                && !self.holds(text),
            is_named: !fallen.is_empty(),
            decisions: graph.ids(&decisions),
            titles: decisions.iter().map(|record| graph.records[*record].title.clone()).collect(),
            code: sites.into_iter().map(|(_, site)| Code::from(site)).collect(),
            elsewhere: self.elsewhere(&falling)?,
            receipt: Default::default(),
        })
    }
}
