//! Says in words why a node is stale, and which command or edit fixes it.

use std::sync::OnceLock;

use crate::graph::published::{Lookup, WhyUnavailable};
use crate::graph::{Graph, Kind};
use crate::model::id::{Key, KeySet};
use crate::model::{NodeId, Premise, Verdict};
use crate::util::error::{Error, Result};
use crate::util::text::{list, shell_word};

const MOST_OTHER_GROUNDS: usize = 8;

/// "DEC-102 rests on ADR-001, which is superseded by ADR-002".
pub fn summary(graph: &Graph, node: NodeId) -> String {
    let id = graph.id(node);
    let (Some(stale), Some(cause)) = (graph.stale(node), graph.cause(node)) else {
        return format!("{id} holds");
    };
    let what = match stale.verdict {
        _ if graph.nodes[stale.cause].evaluated().is_some() => "does not hold".to_owned(),
        Verdict::NoGrounding => cause.reason,
        Verdict::StaleFact if matches!(graph.nodes[stale.cause].kind, Kind::Foreign(_)) => {
            "does not hold".to_owned()
        }
        _ => format!("is {}", cause.reason),
    };
    if Key::of(&cause.id) == Key::of(id) {
        format!("{id} {what}")
    } else {
        format!("{id} rests on {}, which {what}", cause.id)
    }
}

/// The step that makes a stale node hold again, or takes its place.
pub fn remedy(graph: &Graph, node: NodeId) -> String {
    let (Some(stale), Some(cause)) = (graph.stale(node), graph.cause(node)) else { return String::new() };
    let successors = list(&cause.successors, 4);
    let is_foreign = matches!(graph.nodes[stale.cause].kind, Kind::Foreign(_));
    let Some(record) = graph.record_to_revalidate(node) else {
        return match graph.record(node) {
            Some(record) if stale.verdict == Verdict::NoGrounding => {
                format!("say what it rests on: cavdax revalidate {} --on <PREMISE>", shell_word(&record.id))
            }
            _ if is_foreign && Key::of(&cause.id) != Key::of(graph.id(node)) => {
                format!("its own repository must revalidate {}", graph.id(node))
            }
            _ if successors.is_empty() => without_successor(graph, node),
            _ => format!("follow {successors}, and name that instead"),
        };
    };
    let (id, path) = (graph.id(record), &graph.records[record].path);
    // The command swaps every stale premise, so it must name what takes the place of each.
    let others: Vec<NodeId> =
        (graph.nodes[record].links.iter().filter(|link| !graph.is_cleared(link)).map(|link| link.to))
            .filter(|ground| graph.stale(*ground).is_some_and(|other| other.cause != stale.cause))
            .take(MOST_OTHER_GROUNDS)
            .collect();
    let revalidate = |first: &[String]| {
        let mut premises = first.to_vec();
        for premise in others
            .iter()
            .filter_map(|ground| graph.stale(*ground))
            .flat_map(|other| replacements(graph, other.cause))
        {
            premises.extend((!premises.contains(&premise)).then_some(premise));
        }
        let words: Vec<String> = premises.iter().map(|premise| shell_word(premise)).collect();
        format!("cavdax revalidate {} --on {}", shell_word(id), words.join(" "))
    };
    let also = match &others[..] {
        [] => String::new(),
        others => format!("{id} is also stale through {}; ", list(&graph.ids(others), MOST_OTHER_GROUNDS)),
    };
    let successors_hold =
        graph.live_successors(stale.cause).iter().all(|successor| graph.stale(*successor).is_none());
    also + &match graph.nodes[stale.cause]
        .evaluated()
        .and_then(|evaluated| evaluated.status.replacement.clone())
    {
        Some(premise) => {
            format!("if {id} still stands under {premise}: {}", revalidate(std::slice::from_ref(&premise)))
        }
        None if let Premise::Malformed(form) = Premise::parse(&cause.id) => {
            format!("correct `{}` in {path}: {form}", cause.id)
        }
        None if is_foreign && Key::of(&cause.id) != Key::of(graph.id(stale.cause)) => {
            format!(
                "its own repository must revalidate {}; or rest on something else: cavdax revalidate {} --on <PREMISE>",
                graph.id(stale.cause),
                shell_word(id)
            )
        }
        None if !successors.is_empty() && successors_hold => {
            format!("follow {successors}, then: {}", revalidate(&cause.successors))
        }
        None if cause.id.starts_with("path:") => format!(
            "if the path has moved: cavdax fix; if it is gone, retire {id}, or if that still stands: cavdax revalidate {0} --still-stands <reason>; or on another premise: cavdax revalidate {0} --on <PREMISE>",
            shell_word(id)
        ),
        None => format!(
            "retire {id} with `status: deprecated` in {path}; or if it still stands: cavdax revalidate {0} --still-stands <reason>; or on another premise: cavdax revalidate {0} --on <PREMISE>",
            shell_word(id)
        ),
    }
}

/// What holds in the place of a cause.
fn replacements(graph: &Graph, cause: NodeId) -> Vec<String> {
    let successors = graph.live_successors(cause).iter().filter(|next| graph.stale(**next).is_none());
    let premise = graph.nodes[cause].evaluated().and_then(|evaluated| evaluated.status.replacement.clone());
    successors.map(|next| graph.id(*next).to_owned()).chain(premise).collect()
}

fn without_successor(graph: &Graph, node: NodeId) -> String {
    let id = graph.id(node);
    let pointed = graph.record_of(node).into_iter().flat_map(|record| {
        graph.records[record]
            .see_instead
            .iter()
            .filter_map(move |reference| graph.only_record(reference, record))
    });
    let offered: Vec<NodeId> = pointed.filter(|record| graph.standing(*record).in_force()).collect();
    match (offered.first(), graph.nodes[node].missing_successors.first()) {
        (Some(offered), _) => format!(
            "its status points to {}: if that has taken its place, follow it and name it instead",
            graph.id(*offered)
        ),
        (None, Some(missing)) => {
            format!("add {missing}, or correct that id in {id}; until then, stop relying on {id}")
        }
        (None, None) => format!("nothing has taken its place, so stop relying on {id}"),
    }
}

/// `npm:express@5` for `express@5`, if a record rests on a package of that name.
pub fn as_package(graph: &Graph, text: &str) -> Option<String> {
    graph.nodes.iter().find_map(|node| {
        let condition = &node.evaluated()?.condition;
        let range = text.strip_prefix(&condition.terms.subject)?;
        (range.is_empty() || range.starts_with('@')).then(|| format!("{}:{text}", condition.kind().prefix()))
    })
}

pub fn unknown_help(graph: &Graph, id: &str) -> String {
    match Premise::parse(id) {
        Premise::Malformed(form) => return form,
        Premise::Condition(_) => {
            return format!(
                "that is a premise and not a record; to see what rests on it: cavdax impact {}",
                shell_word(id)
            );
        }
        Premise::Record(_) | Premise::Foreign(_) => {}
    }
    if let Some(premise) = as_package(graph, id) {
        return format!("did you mean {premise}?");
    }
    let likeness =
        |node: &NodeId| strsim::damerau_levenshtein(Key::of(id).as_str(), Key::of(graph.id(*node)).as_str());
    let near: Vec<&str> = graph
        .decisions()
        .filter(|node| id.len() < 40 && likeness(node) == 1)
        .map(|node| graph.id(node))
        .take(4)
        .collect();
    match near.len() {
        1..=3 => format!("did you mean {}? To list the records: cavdax status", near.join(" or ")),
        _ => CORRECT_THE_ID.to_owned(),
    }
}

pub const CORRECT_THE_ID: &str = "correct the id; to list the records: cavdax status";

/// The ids of its successors. A comment that names one beside `node` tells history, and does not rely on `node`.
pub fn successor_keys(graph: &Graph, node: NodeId) -> &KeySet {
    let known = graph.successor_keys.get_or_init(|| graph.all_nodes().map(|_| OnceLock::new()).collect());
    known[node].get_or_init(|| Box::new(find_successor_keys(graph, node)))
}

fn find_successor_keys(graph: &Graph, node: NodeId) -> KeySet {
    match &graph.nodes[node].kind {
        Kind::Foreign(foreign) => foreign
            .1
            .staleness()
            .filter(|staleness| staleness.distance == 0)
            .into_iter()
            .flat_map(|staleness| &staleness.successors)
            .map(|id| Key::of(id))
            .collect(),
        _ => [Some(node), graph.record_of(node)]
            .into_iter()
            .flatten()
            .flat_map(|node| graph.all_successors(node))
            .flat_map(|next| {
                [Some(graph.id(next)), graph.record(next).and_then(|record| record.number.as_deref())]
                    .into_iter()
                    .flatten()
                    .map(Key::of)
            })
            .collect(),
    }
}

/// Why another repository's record was not looked up, and how to have it looked up.
pub fn unavailable(repo: &str, why_unavailable: WhyUnavailable) -> (String, String) {
    match why_unavailable {
        WhyUnavailable::NoServer => (
            format!("no FalkorDB server is configured, and no checkout of {repo} was found"),
"set CAVDAX_FALKORDB_URL, or name a checkout under `[repos]` in cavdax.toml, or go on without it: --offline, or CAVDAX_OFFLINE=1 in a hook".to_owned(),
        ),
        WhyUnavailable::Offline => {
            ("the run is offline".to_owned(), "run it again without --offline or CAVDAX_OFFLINE".to_owned())
        }
        WhyUnavailable::IngestFailed => (
            format!("{repo} is out of date on the server: its last ingest failed"),
            format!("see why with `cavdax status`, and run `cavdax ingest` in {repo}; or go on without it: --offline, or CAVDAX_OFFLINE=1 in a hook"),
        ),
        WhyUnavailable::GoesRound => (
            format!("its links keep coming back to {repo}, and checkouts are followed back only once"),
            "drop or shorten a link that leads back, or publish the repositories to FalkorDB, which follows any number".to_owned(),
        ),
        WhyUnavailable::NotPublished => (
            format!("{repo} is not published"),
            format!("run `cavdax ingest` in {repo}, or go on without it: --offline, or CAVDAX_OFFLINE=1 in a hook"),
        ),
    }
}

/// Fails if the node rests on another repository's record that could not be looked up, unless it is stale
/// anyway or the run is offline.
pub fn require_verified(graph: &Graph, node: NodeId) -> Result<()> {
    let Some(Kind::Foreign(foreign)) = graph
        .unverified(node)
        .filter(|_| graph.stale(node).is_none())
        .map(|unknown| &graph.nodes[unknown].kind)
    else {
        return Ok(());
    };
    match &**foreign {
        (id, Lookup::Unavailable(why_unavailable, repo)) if *why_unavailable != WhyUnavailable::Offline => {
            let (why, fix) = unavailable(repo, *why_unavailable);
            let needs = if graph.foreign(id) == Some(node) {
                String::new()
            } else {
                format!(", which {} rests on", graph.id(node))
            };
            Err(Error::new(format!("cannot look up {id}{needs}: {why}"), fix))
        }
        _ => Ok(()),
    }
}
