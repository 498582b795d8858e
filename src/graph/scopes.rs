//! Which files each record in force governs, and what it forbids there.

use std::collections::{HashMap, HashSet};
use std::sync::OnceLock;

use regex::{Regex, RegexBuilder};

use super::Graph;
use crate::git::Snapshot;
use crate::model::{NodeId, Standing};
use crate::sources::departures::Departures;
use crate::sources::patterns;
use crate::sources::patterns::Patterns;
use crate::sources::record::{Located, Record};
use crate::util::error::{Error, Result};
use crate::util::text::{ancestors, join};

pub struct Scope {
    pub record: NodeId,
    /// Its own or inherited. With none, it governs nothing and forbids everywhere.
    pub governs: Patterns,
    /// Each of those patterns, with the record that has it.
    written: Vec<(NodeId, Located<String>)>,
    pub forbids: Vec<Forbidden>,
}

pub struct Forbidden {
    pub pattern: String,
    /// The file and line that declare it.
    pub file: String,
    pub line: u32,
    compiled: OnceLock<Result<Regex>>,
}

/// A pattern under `governs` that matches no file.
pub struct EmptyScope {
    pub record: NodeId,
    pub pattern: Located<String>,
    /// Whether it matched a file that is gone.
    pub has_lapsed: bool,
    /// The pattern for the place that its files moved to.
    pub moved_to: Option<String>,
}

#[derive(Default)]
pub struct Scopes {
    scopes: Vec<Scope>,
    /// So that a file is tried only against the scopes that start in a folder above it.
    by_folder: HashMap<String, Vec<usize>>,
}

impl Forbidden {
    pub fn regex(&self) -> Result<&Regex> {
        let compiled = self.compiled.get_or_init(|| {
            RegexBuilder::new(&self.pattern).multi_line(true).crlf(true).build().map_err(|error| {
                Error::new(
                    format!("{}:{}: `{}` cannot be used: {error}", self.file, self.line, self.pattern),
                    "write a simpler regular expression",
                )
            })
        });
        compiled.as_ref().map_err(Clone::clone)
    }
}

type Field = fn(&Record) -> &[Located<String>];

impl Graph {
    /// The scopes that govern the file or forbid something in it.
    pub fn scopes_of(&self, path: &str) -> Vec<&Scope> {
        let Scopes { scopes, by_folder } = self.indexed_scopes();
        let mut found: Vec<usize> =
            ancestors(path).filter_map(|folder| by_folder.get(folder)).flatten().copied().collect();
        found.sort_unstable();
        found.dedup();
        found
            .into_iter()
            .map(|index| &scopes[index])
            .filter(|scope| scope.governs.is_empty() || scope.governs.matches(path))
            .collect()
    }

    /// The patterns that match no file. If `only_lapsed`, only those that match one of the departures are tried.
    pub fn empty_scopes(
        &self,
        snapshot: &dyn Snapshot,
        departures: &Departures,
        only_lapsed: bool,
    ) -> Result<Vec<EmptyScope>> {
        let mut found = Vec::new();
        for scope in &self.indexed_scopes().scopes {
            // An inherited pattern is reported where it is written.
            for &(record, ref pattern) in
                scope.written.iter().filter(|(_, pattern)| !pattern.value.starts_with('!'))
            {
                let (alone, folder) = (
                    Patterns::new([pattern.value.as_str()]),
                    patterns::fixed_folder(pattern.value.trim_start_matches("./")),
                );
                let has_lapsed = || departures.files.iter().any(|file| alone.matches(&file.path));
                if (only_lapsed && !has_lapsed())
                    || snapshot.find_file(folder, &mut |file| alone.matches(file))?.is_some()
                {
                    continue;
                }
                let fixed = join(
                    "",
                    if pattern.value.contains(['*', '?', '[', '{']) { folder } else { &pattern.value },
                );
                let moved_to = departures
                    .new_place(&fixed, snapshot)?
                    .map(|place| pattern.value.replacen(&fixed, &place, 1));
                found.push(EmptyScope {
                    record,
                    pattern: pattern.clone(),
                    has_lapsed: has_lapsed(),
                    moved_to,
                });
            }
        }
        Ok(found)
    }

    pub fn has_scopes(&self) -> bool {
        self.records.iter().any(|record| !record.governs.is_empty())
    }

    fn indexed_scopes(&self) -> &Scopes {
        self.scopes.get_or_init(|| {
            let mut predecessors: HashMap<NodeId, Vec<NodeId>> = HashMap::new();
            for record in self.decisions().filter(|record| self.standing(*record) != Standing::Rejected) {
                self.nodes[record]
                    .successors
                    .iter()
                    .for_each(|successor| predecessors.entry(*successor).or_default().push(record));
            }
            let mut all = Scopes::default();
            for record in self.decisions().filter(|record| self.standing(*record).in_force()) {
                let no_predecessors = HashMap::new();
                let governs = self.inherited(record, |record| &record.governs, &predecessors);
                let forbids = self.inherited(
                    record,
                    |record| &record.forbids,
                    if self.records[record].is_directive() { &predecessors } else { &no_predecessors },
                );
                if governs.is_empty() && forbids.is_empty() {
                    continue;
                }
                let written = governs.iter().map(|(record, pattern)| (*record, (*pattern).clone())).collect();
                let governs = Patterns::new(governs.iter().map(|(_, pattern)| pattern.value.as_str()));
                for folder in governs.folders().chain(governs.is_empty().then_some("")) {
                    all.by_folder.entry(folder.to_owned()).or_default().push(all.scopes.len());
                }
                let forbidden = |(record, pattern): (NodeId, &Located<String>)| Forbidden {
                    pattern: pattern.value.clone(),
                    file: self.records[record].path.clone(),
                    line: pattern.line,
                    compiled: OnceLock::new(),
                };
                all.scopes.push(Scope {
                    record,
                    governs,
                    written,
                    forbids: forbids.into_iter().map(forbidden).collect(),
                });
            }
            all
        })
    }

    /// A record's own values, else those of the nearest predecessors that have some; each with its record.
    fn inherited(
        &self,
        record: NodeId,
        field: Field,
        predecessors: &HashMap<NodeId, Vec<NodeId>>,
    ) -> Vec<(NodeId, &Located<String>)> {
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
