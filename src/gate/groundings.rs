//! Decides which of a change's groundings are new, and what each one amounts to.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::scan::{Ground, Hit, Scan, Scanner, Target};
use super::{Case, Finding, Via, advice};
use crate::graph::published::Lookup;
use crate::graph::{Graph, Kind, NodeId, Verdict};
use crate::rule::{Rule, Severity};
use crate::sources::annotations;
use crate::sources::id::ForeignId;
use crate::sources::record::Standing;
use crate::text::{count, list};

/// Beyond this, findings for one decision in one file are only counted.
const MOST_PER_FILE: usize = 1000;

#[derive(Default)]
pub struct Grounded {
    pub findings: Vec<Finding>,
    /// Groundings that seem to hold, but rest on a record that could not be looked up.
    pub unverified: Vec<Finding>,
    pub wanted: BTreeSet<ForeignId>,
}

pub fn find(case: &Case<'_>, graph: &Graph, scans: &[Scan]) -> Grounded {
    let mut grounded = Grounded::default();
    let mut has_message_grounding = false;
    let scanner = Scanner::for_gate(graph, graph, case.config, false);
    for message in case.messages {
        for id in annotations::in_message(&message.text).0 {
            has_message_grounding = true;
            if let Some(target) = scanner.target(&id, "") {
                grounded.add(graph, &target, Via::Message, |finding| Finding {
                    origin: Some(message.origin.clone()),
                    ..finding
                });
            }
        }
    }
    for (scan, hits) in scans.iter().zip(new_hits(scans)) {
        grounded.add_file(case, graph, scan, &hits);
        if scan.ungrounded.is_some() && !has_message_grounding {
            let help = "add a comment `Grounded-in: <ID>` to the file, or that line to the commit message, naming the decision that the change follows";
            let finding = Finding::new(
                Rule::Ungrounded,
                Severity::Error,
                format!("{} gains lines that are grounded in no decision", scan.path),
                help,
            );
            grounded.findings.push(Finding {
                verdict: Some(Verdict::NoGrounding),
                ..finding.at(&scan.path, scan.ungrounded)
            });
        }
    }
    grounded.findings.extend(existing(graph, scans));
    grounded
}

/// For each file, the hits that the change brings and does not just move or reword (ADR-0005).
fn new_hits(scans: &[Scan]) -> Vec<Vec<&Hit>> {
    let mut gained: Vec<Vec<&Hit>> = scans.iter().map(|scan| scan.gained.iter().collect()).collect();
    // How many like lines each file lost.
    let mut lost: HashMap<(&Target, Ground, u64), BTreeMap<usize, usize>> = HashMap::new();
    for (file, scan) in scans.iter().enumerate() {
        for hit in &scan.lost {
            *lost.entry((&hit.target, hit.ground, hit.fingerprint)).or_default().entry(file).or_default() +=
                1;
        }
    }
    for within_file in [true, false] {
        for (file, hits) in gained.iter_mut().enumerate() {
            hits.retain(|hit| {
                let Some(files) = lost.get_mut(&(&hit.target, hit.ground, hit.fingerprint)) else {
                    return true;
                };
                let from = if within_file { Some(file) } else { files.keys().next().copied() };
                let Some((from, left)) = from.and_then(|from| Some((from, files.remove(&from)?))) else {
                    return true;
                };
                files.extend((left > 1).then_some((from, left - 1)));
                false
            });
        }
    }

    let mut balance: HashMap<(usize, &Target), isize> = HashMap::new();
    let is_citation = |ground| ground == Ground::Via(Via::Citation);
    for ((target, _, _), files) in lost.iter().filter(|((_, ground, _), _)| is_citation(*ground)) {
        files
            .iter()
            .for_each(|(file, left)| *balance.entry((*file, target)).or_default() -= left.cast_signed());
    }
    for (file, hits) in gained.iter_mut().enumerate() {
        let is_live_citation = |hit: &Hit| is_citation(hit.ground) && !hit.is_history;
        hits.iter()
            .filter(|hit| is_live_citation(hit))
            .for_each(|hit| *balance.entry((file, &hit.target)).or_default() += 1);
        hits.retain(|hit| !is_live_citation(hit) || balance[&(file, &hit.target)] > 0);
    }
    gained
}

impl Grounded {
    fn add_file(&mut self, case: &Case<'_>, graph: &Graph, scan: &Scan, hits: &[&Hit]) {
        let waived: BTreeSet<u32> =
            scan.waivers.iter().flat_map(|(waiver, _)| [waiver.line, waiver.line + 1]).collect();
        let mut listed: HashMap<(&Target, Ground, bool), (usize, usize)> = HashMap::new();
        for hit in hits {
            // A line that a waiver may cover must not stand for others.
            if !waived.contains(&hit.line) {
                let (seen, last) = listed.entry((&hit.target, hit.ground, hit.is_history)).or_default();
                *seen += 1;
                match self.findings.get_mut(*last) {
                    Some(finding) if *seen > MOST_PER_FILE => {
                        finding.repeats += 1;
                        continue;
                    }
                    _ => *last = self.findings.len(),
                }
            }
            let placed = |finding: Finding| Finding {
                excerpt: hit.excerpt.clone(),
                ..finding.at(&scan.path, Some(hit.line))
            };
            match (hit.ground, &hit.target) {
                (Ground::Forbidden(position), Target::Node(node)) => {
                    self.findings.push(placed(advice::forbidden(graph, *node, position, &scan.path)))
                }
                // With no server to ask, it is only another project's record.
                (Ground::Via(Via::Citation), Target::Foreign(_)) if !case.has_server => {}
                (Ground::Via(via), target) => {
                    self.add(graph, target, via, |finding| excused(placed(finding), case, graph, hit))
                }
                (Ground::Forbidden(_), _) => {}
            }
        }
    }

    fn add(&mut self, graph: &Graph, target: &Target, via: Via, placed: impl FnOnce(Finding) -> Finding) {
        let lookup = |node: NodeId| {
            if let Kind::Foreign(foreign) = &graph.nodes[node].kind { Some(&foreign.1) } else { None }
        };
        match target {
            Target::Foreign(id) => drop(self.wanted.insert(id.clone())),
            Target::Unknown(id) => self.findings.push(placed(advice::unknown(graph, id, via))),
            // Like a number that no record has.
            Target::Node(node)
                if via == Via::Citation && lookup(*node).is_some_and(|lookup| !lookup.is_citable()) => {}
            Target::Node(node) if matches!(lookup(*node), Some(Lookup::Missing)) => {
                self.findings.push(placed(advice::unknown(graph, graph.id(*node), via)))
            }
            Target::Node(node) if graph.stale(*node).is_some() => {
                self.findings.push(placed(advice::stale(graph, *node, via)))
            }
            Target::Node(node) => self.unverified.push(placed(advice::stale(graph, *node, via))),
        }
    }
}

fn excused(mut finding: Finding, case: &Case<'_>, graph: &Graph, hit: &Hit) -> Finding {
    let in_baseline = || {
        [&finding.record, &finding.file]
            .into_iter()
            .flatten()
            .any(|file| finding.decision.as_ref().is_some_and(|id| case.baseline.lists(file, id)))
    };
    match (finding.via, finding.node) {
        _ if hit.is_history => finding.excuse(Severity::Note, "mentioned as history"),
        (Some(Via::Citation), Some(node)) if graph.standing(node) == Standing::Rejected => {
            finding
                .excuse(Severity::Warning, "a rejected record may be a standing choice not to do something");
        }
        (Some(Via::Governs | Via::Marker), Some(_)) if !case.whole_tree && in_baseline() => {
            finding.excuse(Severity::Warning, "in the baseline")
        }
        _ => {}
    }
    finding
}

fn existing(graph: &Graph, scans: &[Scan]) -> Option<Finding> {
    let touched: Vec<&Scan> = scans.iter().filter(|scan| !scan.existing.is_empty()).collect();
    let cited: Vec<NodeId> = touched.iter().flat_map(|scan| &scan.existing).copied().collect();
    let ids: Vec<&str> =
        cited.iter().map(|node| graph.id(*node)).collect::<BTreeSet<_>>().into_iter().collect();
    let message = format!(
        "{} already had {} ({})",
        count(touched.len(), "touched file"),
        count(cited.len(), "stale citation"),
        list(&ids, 5)
    );
    (!cited.is_empty()).then(|| {
        Finding::new(
            Rule::Existing,
            Severity::Note,
            message,
            "they do not block; to list them: cavdax check --all",
        )
    })
}
