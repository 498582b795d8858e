//! Findings about the records themselves.

use std::collections::{BTreeMap, HashSet};

use super::pairing::earlier_selves;
use super::{Case, Finding, Via, advice};
use crate::graph::published::Lookup;
use crate::graph::{Graph, Kind, NodeId, Verdict};
use crate::rule::{Rule, Severity};
use crate::sources::id::Key;
use crate::sources::premise::Premise;
use crate::sources::record::Dependency;
use crate::sources::support::State;
use crate::text::{count, list};

/// The links that the change gives to records in force, or that all of them have under `--all`.
fn new_links<'g>(case: &Case<'_>, graph: &'g Graph) -> Vec<(NodeId, NodeId, &'g Dependency)> {
    if std::ptr::eq(case.before, graph) && !case.whole_tree {
        return Vec::new();
    }
    let mut links = Vec::new();
    for (record, earlier) in
        earlier_selves(case.before, graph).into_iter().enumerate().take(case.local_after.records.len())
    {
        let earlier = earlier.filter(|old| !case.whole_tree && case.before.standing(*old).in_force());
        let had: HashSet<Key> = earlier
            .iter()
            .flat_map(|old| &case.before.nodes[*old].links)
            .map(|link| Key::of(case.before.id(link.to)))
            .collect();
        let new = graph.nodes[record].links.iter().filter(|link| {
            graph.standing(record).in_force()
                && (had.is_empty() || !had.contains(&Key::of(graph.id(link.to))))
        });
        links.extend(new.map(|link| (record, link.to, &graph.records[record].depends_on[link.dependency])));
    }
    links
}

pub fn groundings(case: &Case<'_>, graph: &Graph, unverified: &mut Vec<Finding>) -> Vec<Finding> {
    let finding = |record: NodeId, line: u32| {
        advice::stale(graph, record, Via::Record).at(&graph.records[record].path, Some(line))
    };
    if case.whole_tree {
        let stale = graph
            .decisions()
            .filter(|record| graph.standing(*record).in_force() && graph.stale(*record).is_some());
        return stale.map(|record| finding(record, graph.line_of_fall(record))).collect();
    }
    let mut findings: Vec<Finding> = Vec::new();
    for (record, target, dependency) in new_links(case, graph) {
        // A link to nothing is a broken record, and is reported once, as that.
        let is_stale = graph.stale(target).is_some() && !matches!(graph.nodes[target].kind, Kind::Missing);
        if is_stale && findings.last().is_none_or(|last| last.node != Some(record)) {
            findings.push(finding(record, dependency.line));
        } else if graph.unverified(target).is_some() {
            unverified.push(finding(record, dependency.line));
        }
        if matches!(&dependency.premise, Premise::Commit(id) if case.squashable.iter().any(|own| own.starts_with(id)))
        {
            let message = format!(
                "{} names a commit of this change, and a squash or rebase would lose it",
                dependency.text
            );
            let help =
                "merge that commit first, then add the premise with the id that it has on the default branch";
            findings.push(
                Finding::new(Rule::BrokenRecord, Severity::Error, message, help)
                    .about(graph, record)
                    .at(&graph.records[record].path, Some(dependency.line)),
            );
        }
    }
    findings
}

pub fn broken(case: &Case<'_>, graph: &Graph) -> Vec<Finding> {
    // A moved file changes the paths in a message, and nothing else.
    let without_paths =
        |message: &str| message.split(' ').map(crate::text::file_name).collect::<Vec<_>>().join(" ");
    let known: HashSet<String> =
        case.before.broken.iter().map(|broken| without_paths(&broken.problem.message)).collect();
    let own: HashSet<&String> =
        case.local_after.broken.iter().map(|broken| &broken.problem.message).collect();
    let finding = |broken: &crate::graph::Broken| {
        let problem = &broken.problem;
        let is_new = !case.whole_tree
            && own.contains(&problem.message)
            && !known.contains(&without_paths(&problem.message));
        let severity = if is_new { Severity::Error } else { Severity::Warning };
        let finding = Finding::new(Rule::BrokenRecord, severity, &problem.message, &problem.help)
            .at(&broken.path, Some(problem.line));
        let was_there = |path: &str| case.before.records.iter().any(|record| record.path == path);
        if let Some(twin) = broken
            .twin
            .filter(|twin| is_new && was_there(&broken.path) && !was_there(&graph.records[*twin].path))
        {
            return finding.about(graph, twin).at(&graph.records[twin].path, Some(graph.records[twin].line));
        }
        match broken.record {
            Some(record) if is_new && graph.verdict(record) == Verdict::NoGrounding => {
                Finding { via: Some(Via::Record), ..finding.resting_on(graph, record) }
            }
            Some(record) => finding.about(graph, record),
            None => finding,
        }
    };
    graph.broken.iter().map(finding).collect()
}

/// The records in force that the change makes stale, and one warning for each cause.
pub fn invalidated(case: &Case<'_>, graph: &Graph) -> (Vec<NodeId>, Vec<Finding>) {
    if std::ptr::eq(case.before, graph) {
        return Default::default();
    }
    let held = |old: NodeId| case.before.stale(old).is_none();
    let earlier = earlier_selves(case.before, graph);
    let records: Vec<NodeId> = graph
        .decisions()
        .filter(|record| {
            graph.standing(*record).in_force()
                && graph.stale(*record).is_some()
                && *record < case.local_after.records.len()
                && case.local_after.stale(*record).is_some()
                && earlier[*record].is_some_and(held)
        })
        .collect();
    let mut by_cause: BTreeMap<NodeId, Vec<NodeId>> = BTreeMap::new();
    for (record, stale) in records.iter().filter_map(|record| Some((*record, graph.stale(*record)?))) {
        by_cause.entry(stale.cause).or_default().push(record);
    }
    let warning = |(cause, affected): (NodeId, Vec<NodeId>)| {
        let first = affected
            .iter()
            .copied()
            .min_by_key(|record| graph.stale(*record).map(|stale| stale.distance))
            .unwrap_or(cause);
        let message = format!(
            "this change makes {} stale: {}",
            count(affected.len(), "decision"),
            list(&graph.ids(&affected), 8)
        );
        let finding =
            Finding::new(Rule::Invalidates, Severity::Warning, message, advice::remedy(graph, first))
                .resting_on(graph, first)
                .about(graph, cause);
        let last = graph.trail(first).hops.pop().filter(|hop| hop.repo.is_none());
        Finding {
            file: last.as_ref().and_then(|hop| hop.file.clone()),
            line: last.and_then(|hop| hop.line),
            affected,
            ..finding
        }
    };
    (records, by_cause.into_iter().map(warning).collect())
}

/// What the gate could not or did not look at.
pub fn unchecked(case: &Case<'_>) -> Vec<Finding> {
    let graph = case.after;
    let warning = |rule, message: String, help: &str| Finding::new(rule, Severity::Warning, message, help);
    let mut findings = Vec::new();
    let mut first_use: BTreeMap<NodeId, (&str, u32)> = BTreeMap::new();
    for (record, data) in
        graph.records.iter().enumerate().filter(|(record, _)| graph.standing(*record).in_force())
    {
        for link in graph.nodes[record].links.iter().filter(|link| link.to >= graph.records.len()) {
            first_use.entry(link.to).or_insert((&data.path, data.depends_on[link.dependency].line));
        }
    }
    for (index, node) in graph.nodes.iter().enumerate().skip(graph.records.len()) {
        let (why, help) = match &node.kind {
            Kind::Premise(judged)
                if judged.support.state == State::Unchecked && first_use.contains_key(&index) =>
            {
                (
                    format!("{} {}, which names no version", judged.support.source, judged.support.finding),
                    "give the manifest a version, or drop the range from the premise".to_owned(),
                )
            }
            Kind::Foreign(foreign) if let Lookup::Unavailable(silence, repo) = &foreign.1 => {
                advice::unavailable(repo, *silence)
            }
            _ => continue,
        };
        let finding = warning(Rule::Unchecked, format!("{} was not checked: {why}", node.id), &help);
        findings.push(match first_use.get(&index) {
            Some((file, line)) => finding.at(file, Some(*line)),
            None => finding,
        });
    }
    findings.extend(
        graph.unconsulted.iter().map(|(message, help)| warning(Rule::Unchecked, message.clone(), help)),
    );
    if case.lacks_base {
        let message = "no default branch was found, so only uncommitted work was checked".to_owned();
        findings.push(warning(
            Rule::Unchecked,
            message,
            "set `base` in cavdax.toml, or name one: cavdax check --base REV",
        ));
    }
    if case.shallow {
        let message =
            "this clone is shallow, so what older commits supersede or revert was not read".to_owned();
        findings.push(warning(
            Rule::PartialHistory,
            message,
            "run `git fetch --unshallow`, or check out with `fetch-depth: 0`",
        ));
    }
    if graph.records.is_empty() {
        let looked = match &case.config.records[..] {
            [] => "in folders such as adr/ and decisions/ at any depth, or in files such as adr-001-*.md and DECISIONS.md".to_owned(),
            folders => format!("in {}", list(folders, 8)),
        };
        let help =
            "name their folder with `records = [\"…\"]` in cavdax.toml, or write a first one: cavdax init";
        findings.push(warning(
            Rule::NoRecords,
            format!("nothing to check against: no decision records {looked}"),
            help,
        ));
    }
    findings
}
