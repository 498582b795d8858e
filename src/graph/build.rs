//! Builds the graph from records, commit claims and evaluated premises.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, OnceLock};

use super::published::{Lookup, Published};
use super::{EvaluatedPremise, Graph, Kind, Link, Node, RecordProblem};
use crate::history::commits::Claim;
use crate::model::id::ForeignId;
use crate::model::{Condition, NodeId, Premise, PremiseStatus, Reference};
use crate::records::{
    Dependency, Problem, ProblemKind, Record, has_plain_number, is_record_folder, number_space,
};
use crate::util::text::{ancestors, file_name, parent};

pub struct Inputs<'a> {
    pub records: Vec<Arc<Record>>,
    pub claims: &'a [Claim<'a>],
    /// The state of each premise that the records name, by its text.
    pub premises: HashMap<&'a str, PremiseStatus>,
    pub published: &'a Published,
    /// Records that no other record or commit may retire.
    pub settled: &'a [NodeId],
}

impl Graph {
    pub fn build(inputs: Inputs<'_>) -> Self {
        let Inputs { records, claims, premises, published, settled } = inputs;
        let mut graph = Self {
            repo: published.repo.clone(),
            skipped_server: published.skipped_server.clone(),
            checkouts: published.checkouts.clone(),
            records,
            ..Self::default()
        };
        graph.add_records();
        graph.retire(claims, published);
        settled.iter().for_each(|record| graph.nodes[*record].standing = graph.records[*record].standing);
        for record in graph.decisions() {
            graph.link(record, &premises, published);
        }
        for id in published.foreign.keys() {
            graph.foreign_node(id, published);
        }
        graph.report_shared_numbers();
        graph.cascade();
        graph
    }

    fn add_records(&mut self) {
        let records = self.records.clone();
        self.names.reserve(records.len());
        self.nodes.reserve(records.len());
        for (index, record) in self.decisions().zip(&records) {
            self.names.add(&record.id, index);
            if let Some(id) = record.number.as_ref().filter(|_| has_plain_number(record)) {
                self.names.add(id, index);
            }
            self.nodes.push(Node {
                standing: record.standing,
                retired_at: record
                    .standing
                    .is_retired()
                    .then(|| (index, record.status_line.unwrap_or(record.line))),
                ..Node::new(record.id.clone(), Kind::Decision)
            });
            record.problems.iter().for_each(|problem| self.report(index, problem.clone()));
        }
        for (index, record) in self.decisions().zip(&records) {
            for fact in &record.facts {
                self.names.add(&fact.id, NodeId::at(self.nodes.len()));
                let kind = Kind::Fact { record: index, claim: fact.claim.clone(), line: fact.line };
                self.nodes
                    .push(Node { links: vec![Link::new(index, 0)], ..Node::new(fact.id.clone(), kind) });
            }
        }
    }

    pub(super) fn report(&mut self, record: NodeId, problem: Problem) {
        self.broken.push(RecordProblem {
            path: self.records[record].path.clone(),
            record: Some(record),
            twin: None,
            problem,
        });
    }

    fn link(&mut self, index: NodeId, premises: &HashMap<&str, PremiseStatus>, published: &Published) {
        let record = Arc::clone(&self.records[index]);
        let mut links = Vec::new();
        for (position, dependency) in record.depends_on.iter().enumerate() {
            let target = match &dependency.premise {
                Premise::Record(reference) => self.record_node(index, reference, dependency),
                Premise::Foreign(id) if self.is_own(id) => {
                    self.record_node(index, &Reference::named(&id.id), dependency)
                }
                Premise::Foreign(id) => Some(self.foreign_node(id, published)),
                Premise::Condition(condition) => {
                    Some(self.premise_node(&dependency.text, condition, &premises[&*dependency.text]))
                }
                Premise::Malformed(_) => Some(self.outside_node(dependency.text.clone(), || {
                    Node::new(dependency.text.clone(), Kind::Missing)
                })),
            };
            links.extend(target.map(|to| Link::new(to, position)));
        }

        let named: HashSet<NodeId> = links.iter().map(|link| link.to).collect();
        let mut seen = HashSet::new();
        links.retain(|link| {
            let successors = || {
                [Some(link.to), self.record_of(link.to)]
                    .into_iter()
                    .flatten()
                    .flat_map(|node| &self.nodes[node].successors)
            };
            // Prose that names both a record and its successor, "Builds on: ADR-12 / ADR-31", rests on the successor.
            let is_history = record.depends_on[link.dependency].in_prose
                && successors().any(|successor| named.contains(successor));
            seen.insert(link.to)
                && !is_history
                && self.record_of(link.to) != Some(index)
                && !successors().any(|successor| *successor == index)
        });
        if links.is_empty() && record.is_directive() && self.standing(index).in_force() {
            let help = format!("add `depends_on: [ADR-…]` to {}, naming what it rests on", record.path);
            self.report(
                index,
                Problem::new(
                    record.line,
                    format!("{} is a directive that rests on nothing", record.id),
                    help,
                ),
            );
        }
        self.mark_reviewed(index, &mut links);
        self.nodes[index].links = links;
    }

    fn record_node(
        &mut self,
        index: NodeId,
        reference: &Reference,
        dependency: &Dependency,
    ) -> Option<NodeId> {
        let candidates = self.names.resolve(self, reference, &self.records[index].path, Some(index));
        match candidates[..] {
            [] if !reference.must_resolve() && dependency.in_prose => None,
            // An RFC or the like may exist only as a pull request, so a missing one is just a note.
            [] if dependency.in_prose && reference.is_to_a_proposal() => {
                let (id, named) = (self.id(index), reference.text());
                let message = format!("{id} depends on {named}, which is not in this repository");
                let problem =
                    Problem::new(dependency.line, message, "correct the id, or link to its pull request");
                self.report(index, Problem { kind: ProblemKind::Note, ..problem });
                None
            }
            [] => {
                if !self.standing(index).is_retired() {
                    let named = reference.text_in(&self.records[index]);
                    let message = format!("{} depends on {named}, which does not exist", self.id(index));
                    self.broken.push(RecordProblem {
                        path: self.records[index].file_of(dependency.is_beside).to_owned(),
                        record: Some(index),
                        twin: None,
                        problem: Problem::new(dependency.line, message, "correct the id, or add that record"),
                    });
                }
                Some(self.outside_node(reference.text().to_owned(), || {
                    Node::new(reference.text().to_owned(), Kind::Missing)
                }))
            }
            [only] => Some(only),
            [first, ..] => {
                let links = candidates.iter().map(|to| Link::new(*to, 0)).collect();
                let node = Node { links, ..Node::new(self.id(first).to_owned(), Kind::Shared) };
                Some(self.outside_node(format!("{candidates:?}"), || node))
            }
        }
    }

    fn foreign_node(&mut self, id: &ForeignId, published: &Published) -> NodeId {
        self.outside_node(id.name(), || {
            let lookup = published.lookup(id);
            let standing =
                if let Lookup::Found(found) = &lookup { found.standing } else { Default::default() };
            Node { standing, ..Node::new(id.to_string(), Kind::Foreign(Box::new((id.clone(), lookup)))) }
        })
    }

    fn premise_node(&mut self, text: &str, condition: &Condition, status: &PremiseStatus) -> NodeId {
        self.outside_node(text.to_owned(), || {
            let (condition, status) = (condition.clone(), status.clone());
            let evaluated = EvaluatedPremise { condition, status, breakage: OnceLock::new() };
            Node::new(text.to_owned(), Kind::Premise(Box::new(evaluated)))
        })
    }

    fn outside_node(&mut self, name: String, make: impl FnOnce() -> Node) -> NodeId {
        self.names.outside(&name).unwrap_or_else(|| {
            let node = NodeId::at(self.nodes.len());
            self.names.add_outside(name, node);
            self.nodes.push(make());
            node
        })
    }

    fn report_shared_numbers(&mut self) {
        const HELP: &str = "give the newer one an id of its own; on a branch, with any --base that the check had: cavdax fix";
        let mut problems = Vec::new();
        for nodes in self.names.shared_ids() {
            let mut first_in_folder: HashMap<&str, NodeId> = HashMap::new();
            for (node, index) in nodes.iter().filter_map(|node| Some((*node, self.record_of(*node)?))) {
                let record = &*self.records[index];
                let first = *first_in_folder.entry(folder_of(record)).or_insert(index);
                // Notes on a record that lives elsewhere share its number on purpose.
                let is_note = || {
                    !record.is_in_other_series
                        && !ancestors(&record.path).any(|folder| is_record_folder(file_name(folder)))
                        && nodes
                            .iter()
                            .filter_map(|other| self.record(*other))
                            .any(|other| parent(&other.path) != parent(&record.path))
                };
                if first != index && !is_note() && !record.awaits_a_number() {
                    let places = [first, index].map(|record| self.records[record].place());
                    let message = format!("{} is taken by both {}", self.id(node), places.join(" and "));
                    problems.push(RecordProblem {
                        path: record.path.clone(),
                        record: Some(index),
                        twin: Some(first),
                        problem: Problem::new(record.line, message, HELP),
                    });
                }
            }
        }
        problems.sort_by(|a, b| (a.record, &a.problem.message).cmp(&(b.record, &b.problem.message)));
        problems.dedup_by(|a, b| (a.record, &a.problem) == (b.record, &b.problem));
        self.broken.extend(problems);
    }
}

/// Where the record's number must be unique. A log of ADRs shares its numbers with the files beside it.
fn folder_of(record: &Record) -> &str {
    match record.heading.is_some() && !record.is_in_other_series {
        true => number_space(&record.path),
        false => record.series().home,
    }
}
