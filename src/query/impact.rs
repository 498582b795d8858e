//! What goes stale when a record or a premise stops holding.

use crate::engine::LoadedRepo;
use crate::model::id::ForeignId;
use crate::model::{CodeLocation, Impact, NodeId, Premise, PremiseState};
use crate::util::error::Result;

/// `npm:express` may hold although every narrower premise that records name is broken.
fn holds(loaded: &LoadedRepo<'_>, premise: &str) -> bool {
    let commits = loaded.commits();
    let evaluator = loaded.evaluator(&commits);
    let status = Premise::parse(premise).condition().and_then(|condition| evaluator.evaluate(condition).ok());
    status.is_some_and(|status| status.state != PremiseState::Broken)
}

fn elsewhere(loaded: &LoadedRepo<'_>, affected: &[NodeId]) -> Result<Vec<String>> {
    let (Some(remote), Some(repo)) = (&loaded.engine().options.server, &loaded.graph.repo) else {
        return Ok(Vec::new());
    };
    let id = |node: &NodeId| ForeignId::written_in(repo, loaded.graph.id(*node));
    remote.dependents(loaded.config().graph(), repo, &affected.iter().map(id).collect::<Vec<_>>())
}

/// The code is only what is grounded there.
pub fn impact(loaded: &LoadedRepo<'_>, text: &str) -> Result<Impact> {
    let graph = &loaded.graph;
    let causes = loaded.subject(text)?;
    let affected = graph.stale_with(&causes);
    let is_affected = |node: &NodeId| graph.decisions().contains(node) && !graph.standing(*node).is_retired();
    let decisions: Vec<NodeId> = affected[causes.len()..].iter().copied().filter(is_affected).collect();
    let sites = if affected.is_empty() { Vec::new() } else { loaded.sites(&loaded.files, &affected)? };
    Ok(Impact {
        subject: text.to_owned(),
        fallen: !causes.is_empty()
            && causes.iter().all(|node| graph.stale(*node).is_some())
            && !holds(loaded, text),
        is_named: !causes.is_empty(),
        decisions: graph.ids(&decisions),
        titles: decisions.iter().map(|record| graph.records[*record].title.clone()).collect(),
        code: sites.into_iter().map(|(_, site)| CodeLocation::from(site)).collect(),
        elsewhere: elsewhere(loaded, &affected)?,
        receipt: Default::default(),
    })
}
