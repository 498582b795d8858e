//! Which files each record in force governs, and what it forbids there.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::Graph;
use super::forbidden::{Forbidden, ForbiddenSet, Owner};
use crate::model::{Ban, NodeId, Standing};
use crate::records::{Located, Record};
use crate::settings::patterns::{PatternIndex, Patterns, fixed_folder};
use crate::util::text::file_name;

pub struct Scope {
    pub record: NodeId,
    /// Its own or inherited. With none, it governs nothing and forbids everywhere.
    pub governs: Arc<Patterns>,
    /// Each of those patterns, with the record that has it.
    written: Vec<(NodeId, Located<String>)>,
}

impl Scope {
    /// Whether a pattern picks the file by its own name or extension, and not by its folder alone.
    pub fn names(&self, path: &str) -> bool {
        self.written.iter().map(|(_, pattern)| pattern.value.as_str()).any(|pattern| {
            let last = file_name(pattern);
            !last.trim_matches('*').is_empty()
                && Patterns::new([last]).matches(file_name(path))
                && Patterns::new([pattern]).matches(path)
        })
    }

    /// The folders below which all of its files lie.
    pub fn folders(&self) -> impl Iterator<Item = &str> {
        let included = self.written.iter().filter(|(_, pattern)| !pattern.value.starts_with('!'));
        included.map(|(_, pattern)| fixed_folder(pattern.value.trim_start_matches("./")))
    }
}

#[derive(Default)]
pub struct Scopes {
    scopes: Vec<Scope>,
    index: PatternIndex,
    forbidden: ForbiddenSet,
}

/// The `governs` and `forbids` of a record in force, its own or inherited. Each comes with the record that has it.
pub struct Held<'g> {
    pub record: NodeId,
    pub governs: Vec<(NodeId, &'g Located<String>)>,
    pub forbids: Vec<(NodeId, &'g Located<Ban>)>,
}

impl Held<'_> {
    pub fn scope(&self) -> Arc<Patterns> {
        Arc::new(Patterns::new(self.governs.iter().map(|(_, pattern)| pattern.value.as_str())))
    }
}

impl Graph {
    /// The scopes that govern the file.
    pub fn scopes_of(&self, path: &str) -> Vec<&Scope> {
        let Scopes { scopes, index, .. } = self.indexed_scopes();
        index
            .candidates(path)
            .into_iter()
            .map(|position| &scopes[position])
            .filter(|scope| scope.governs.matches(path))
            .collect()
    }

    pub fn forbidden(&self) -> &ForbiddenSet {
        &self.indexed_scopes().forbidden
    }

    /// Whether the record forbids something, and has no scope that narrows where.
    pub fn forbids_everywhere(&self, record: NodeId) -> bool {
        let scopes = &self.indexed_scopes().scopes;
        scopes
            .binary_search_by_key(&record, |scope| scope.record)
            .is_ok_and(|position| scopes[position].governs.is_empty())
    }

    /// The patterns under `governs` that are in force. An inherited one comes with the record that it is written in.
    pub fn governing_patterns(&self) -> impl Iterator<Item = &(NodeId, Located<String>)> {
        self.indexed_scopes().scopes.iter().flat_map(|scope| &scope.written)
    }

    /// The same for the patterns that `of` takes from each rule. Each comes once for each file that has it.
    pub fn patterns_of_rules(&self, of: fn(&Ban) -> &[String]) -> Vec<(NodeId, Located<String>)> {
        let rules = self.patterns_in_force().flat_map(|held| held.forbids);
        let patterns =
            rules.flat_map(|(record, ban)| of(&ban.value).iter().map(move |pattern| (record, ban, pattern)));
        let mut seen = HashSet::new();
        let first = patterns.filter(|(record, ban, pattern)| seen.insert((*record, ban.is_beside, *pattern)));
        first
            .map(|(record, ban, pattern)| {
                (record, Located { value: pattern.clone(), line: ban.line, is_beside: ban.is_beside })
            })
            .collect()
    }

    /// Whether any record has `governs`, or a rule with `in` or `except`.
    pub fn has_scopes(&self) -> bool {
        let is_scoped = |ban: &Located<Ban>| !ban.value.within.is_empty() || !ban.value.except.is_empty();
        self.records.iter().any(|record| !record.governs.is_empty() || record.forbids.iter().any(is_scoped))
    }

    /// Each record in force that has a scope or rules.
    pub fn patterns_in_force(&self) -> impl Iterator<Item = Held<'_>> {
        let mut predecessors: HashMap<NodeId, Vec<NodeId>> = HashMap::new();
        for record in self.decisions().filter(|record| self.standing(*record) != Standing::Rejected) {
            let successors = self.nodes[record].successors.iter();
            successors.for_each(|successor| predecessors.entry(*successor).or_default().push(record));
        }
        self.decisions().filter(|record| self.standing(*record).in_force()).filter_map(move |record| {
            let no_predecessors = HashMap::new();
            let governs = self.inherited(record, |record| &record.governs, &predecessors);
            let forbids = self.inherited(
                record,
                |record| &record.forbids,
                if self.records[record].is_directive() { &predecessors } else { &no_predecessors },
            );
            (!governs.is_empty() || !forbids.is_empty()).then_some(Held { record, governs, forbids })
        })
    }

    fn indexed_scopes(&self) -> &Scopes {
        self.scopes.get_or_init(|| {
            let (mut scopes, mut rules) = (Vec::new(), Vec::new());
            for held in self.patterns_in_force() {
                let (record, scope) = (held.record, held.scope());
                rules.extend(held.forbids.iter().map(|&(written_in, ban)| {
                    let file = self.records[written_in].file_of(ban.is_beside).to_owned();
                    Forbidden::new(
                        ban.value.clone(),
                        &scope,
                        Owner::Record { record, written_in },
                        file,
                        ban.line,
                    )
                }));
                let written =
                    held.governs.iter().map(|(record, pattern)| (*record, (*pattern).clone())).collect();
                scopes.push(Scope { record, governs: scope, written });
            }
            rules.extend(self.inheritance.rules.iter().map(|rule| {
                Forbidden::new(
                    rule.ban.clone(),
                    &Arc::default(),
                    Owner::Inherited(Arc::clone(rule)),
                    rule.file.clone(),
                    rule.line,
                )
            }));
            let index = PatternIndex::new(scopes.iter().map(|scope| &*scope.governs));
            Scopes { scopes, index, forbidden: ForbiddenSet::new(rules) }
        })
    }

    /// A record's own values, else those of the nearest predecessors that have some.
    fn inherited<T>(
        &self,
        record: NodeId,
        field: fn(&Record) -> &[Located<T>],
        predecessors: &HashMap<NodeId, Vec<NodeId>>,
    ) -> Vec<(NodeId, &Located<T>)> {
        let (mut values, mut pending, mut seen) = (Vec::new(), vec![record], HashSet::new());
        while let Some(next) = pending.pop() {
            let data = &self.records[next];
            values.extend(field(data).iter().map(|value| (next, value)));
            if field(data).is_empty() {
                pending.extend(
                    predecessors.get(&next).into_iter().flatten().filter(|earlier| seen.insert(**earlier)),
                );
            }
        }
        values
    }
}
