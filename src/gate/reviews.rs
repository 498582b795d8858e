//! Finds the `reviewed` entries that clear nothing, for the rules `loosened` and `unused`.

use std::collections::HashSet;

use super::context::Context;
use super::rules::drift;
use crate::model::{NodeId, Review};
use crate::records::beside::Reviewed;
use crate::util::error::Result;

/// Looks among the entries that `is_wanted` picks. The history is searched for drift only if one of them clears no
/// link.
pub fn idle_reviews<'a>(
    context: &Context<'a>,
    is_wanted: impl Fn(&Reviewed) -> bool,
) -> Result<Vec<(NodeId, &'a Reviewed)>> {
    let graph = context.change.local_after;
    let mut idle = Vec::new();
    for record in graph.decisions().filter(|record| !graph.standing(*record).is_retired()) {
        let may_have_fallen = |ground| graph.has_fallen(ground) || graph.why_unchecked(ground).is_some();
        let clearing = graph.reviewed_links(record).filter(|(_, ground)| may_have_fallen(*ground));
        let clearing = HashSet::<u64>::from_iter(clearing.map(|(entry, _)| entry.key));
        let entries = graph.records[record]
            .reviewed
            .iter()
            .filter(|entry| is_wanted(entry) && !clearing.contains(&entry.key));
        idle.extend(entries.map(|entry| (record, entry)));
    }
    if !idle.is_empty() {
        let drifts = drift::in_history(context)?;
        let clearing = HashSet::<(NodeId, &Review)>::from_iter(
            drifts.reviewed.iter().map(|(record, review)| (*record, review)),
        );
        idle.retain(|(record, entry)| !clearing.contains(&(*record, &entry.review)));
    }
    Ok(idle)
}
