//! Notes in cavdax-records.toml that records were reviewed, and still stand.

use std::collections::{HashMap, HashSet};

use super::beside::{self, Addition, string};
use super::files::{self, FileEdits};
use super::read_back::Expected;
use super::revalidate::Revalidation;
use super::splice::Splice;
use crate::engine::LoadedRepo;
use crate::graph::{Graph, advice};
use crate::model::id::Key;
use crate::model::{Drift, NodeId, Status};
use crate::util::error::{Error, Result};
use crate::util::text::shell_word;

/// One cause of one record's trouble.
struct Cause {
    id: String,
    /// "rests on ADR-1, which is superseded by ADR-2".
    summary: String,
}

/// Adds a review for each direct cause that makes one of the records stale or drifted. `only` limits that to one
/// cause, or to what one commit did. With no `records`, all are looked at.
pub fn still_stands(
    loaded: &LoadedRepo<'_>,
    records: &[NodeId],
    only: Option<&str>,
    reason: &str,
) -> Result<Revalidation> {
    let graph = &*loaded.graph;
    let reason = reason.split_whitespace().collect::<Vec<_>>().join(" ");
    if !reason.contains(char::is_alphanumeric) || reason == "<reason>" {
        return Err(Error::new("no reason was given", "say why it still stands: a reviewer will read that"));
    }
    if let Some(retired) = records.iter().find(|record| graph.standing(**record).is_retired()) {
        let summary = advice::summary(graph, *retired);
        return Ok(Revalidation::refused(format!("{summary}, and so does not stand")));
    }
    let live = Vec::from_iter(graph.decisions().filter(|record| !graph.standing(*record).is_retired()));
    let mut reviewed = Vec::new();
    for &record in if records.is_empty() { &live } else { records } {
        let causes = causes(loaded, record, only)?;
        reviewed.extend((!causes.is_empty()).then_some((record, causes)));
    }
    if let Some(cause) = only.filter(|_| reviewed.is_empty()) {
        let cause = format!("{cause} makes no record stale or drifted by itself");
        return Err(Error::new(cause, "to see the causes: cavdax status --attention"));
    }
    for (record, causes) in &reviewed {
        let same_reason =
            graph.records[*record].reviewed.iter().filter(|entry| entry.review.reason == reason);
        let written = HashSet::<&String>::from_iter(same_reason.map(|entry| &entry.review.cause));
        if let Some(Cause { id, .. }) = causes.iter().find(|cause| written.contains(&cause.id)) {
            return Ok(Revalidation::refused(format!(
                "{} was given that reason before {id} applied, so it does not count; say what you found now",
                graph.id(*record)
            )));
        }
    }

    let mut edits = FileEdits::new(loaded);
    let mut expected = Expected::as_in(loaded);
    write(&mut edits, graph, &reviewed, &reason)?;
    for (record, causes) in &reviewed {
        causes.iter().for_each(|cause| expected.review(*record, &cause.id, &reason));
    }
    let (bytes, after) = (edits.bytes()?, edits.graph()?);
    expected.require(&after, &bytes)?;
    let has_entry = HashSet::<NodeId>::from_iter(reviewed.iter().map(|(record, _)| *record));
    if let Some(&record) =
        records.iter().find(|record| !has_entry.contains(record) && after.stale(**record).is_some())
    {
        return Ok(stale_through_another(&after, record));
    }

    let notes = reviewed.iter().flat_map(|(record, causes)| {
        causes
            .iter()
            .map(|cause| format!("{} still stands, although it {}", graph.id(*record), cause.summary))
    });
    let shown = if records.is_empty() {
        Vec::from_iter(reviewed.iter().map(|(record, _)| *record))
    } else {
        records.to_vec()
    };
    let status = |record: &NodeId| {
        let reviewed = after.records[*record].reviewed.iter().map(|entry| entry.review.clone());
        Status {
            reviewed: reviewed.filter(|review| review.reason == reason).collect(),
            ..after.status(*record)
        }
    };
    Ok(Revalidation::Ready {
        prepared: files::prepare(loaded.engine().root(), &bytes)?,
        notes: notes.collect(),
        files: bytes.into_keys().collect(),
        records: shown.iter().map(status).collect(),
    })
}

fn causes(loaded: &LoadedRepo<'_>, record: NodeId, only: Option<&str>) -> Result<Vec<Cause>> {
    let graph = &*loaded.graph;
    let mut stale = graph.own_causes(record);
    stale.retain(|cause| only.is_none_or(|only| graph.is_cause_named(only, *cause, record)));
    let stale = stale.into_iter().map(|cause| Cause {
        id: graph.id(cause).to_owned(),
        summary: format!("rests on {}", advice::summary(graph, cause).replacen(' ', ", which ", 1)),
    });
    let is_meant = |drift: &&Drift| {
        let is_its_commit = |only: &str| {
            only.len() >= 7 && drift.commit.as_ref().is_some_and(|commit| commit.starts_with(only))
        };
        only.is_none_or(|only| drift.is_about(only) || is_its_commit(only))
    };
    let drifts = loaded.drift_of(record)?.filter(is_meant);
    let drifted = drifts.map(|drift| Cause { id: drift.cause.clone(), summary: drift.summary() });
    let mut seen = HashSet::new();
    Ok(stale.chain(drifted).filter(|cause| seen.insert(cause.id.clone())).collect())
}

/// Writes the reviews. An old entry for the same cause did not count, having come too early, and gets the new reason.
fn write(
    edits: &mut FileEdits<'_>,
    graph: &Graph,
    reviewed: &[(NodeId, Vec<Cause>)],
    reason: &str,
) -> Result<()> {
    let mut additions = Vec::new();
    beside::edit(edits, |tables| {
        let mut splices = Vec::new();
        for (record, causes) in reviewed {
            let items =
                tables.entry(&graph.records[*record], "reviewed").map_or(&[][..], |key| key.value.items());
            let reasons: HashMap<Key, _> = items
                .iter()
                .filter_map(|item| Some((Key::of(&item.field(&["cause"])?.text()), item.field(&["reason"])?)))
                .collect();
            let mut values = Vec::new();
            for Cause { id, .. } in causes {
                match reasons.get(&Key::of(id)) {
                    Some(old) => splices.push(Splice::replace(old.span.clone(), string(reason))),
                    None => values.push(format!("{{ cause = {}, reason = {} }}", string(id), string(reason))),
                }
            }
            additions.extend((!values.is_empty()).then_some(Addition {
                record: *record,
                key: "reviewed",
                values,
            }));
        }
        splices
    })?;
    beside::add(edits, graph, &additions)
}

/// Refuses a record that is stale only through another. Reviewing it would hide all that later goes wrong with
/// that other.
fn stale_through_another(graph: &Graph, record: NodeId) -> Revalidation {
    let (id, summary) = (graph.id(record), advice::summary(graph, record));
    let nearest = graph.record_to_revalidate(record).filter(|nearest| *nearest != record);
    Revalidation::refused(match nearest.map(|nearest| graph.id(nearest)) {
        Some(other) => format!(
            "{id} is stale only through {other}, so review that: cavdax revalidate {} --still-stands <reason>",
            shell_word(other)
        ),
        None => format!("{summary}, and no review mends that: {}", advice::remedy(graph, record)),
    })
}
