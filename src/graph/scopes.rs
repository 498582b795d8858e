//! Which files each record in force governs, and what it forbids there.

use std::collections::{HashMap, HashSet};
use std::sync::OnceLock;

use regex::{Regex, RegexBuilder};

use super::Graph;
use crate::model::{NodeId, Standing};
use crate::sources::patterns::Patterns;
use crate::sources::record::{Located, Record};
use crate::util::error::{Error, Result};
use crate::util::text::ancestors;

pub struct Scope {
    pub record: NodeId,
    /// Its own or inherited. With none, it governs nothing and forbids everywhere.
    pub governs: Patterns,
    pub forbids: Vec<Forbidden>,
}

pub struct Forbidden {
    pub pattern: String,
    /// The file and line that declare it.
    pub file: String,
    pub line: u32,
    compiled: OnceLock<Result<Regex>>,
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
                let governs = Patterns::new(governs.iter().map(|(_, pattern)| pattern.value.as_str()));
                for folder in governs.folders().chain(governs.is_empty().then_some("")) {
                    all.by_folder.entry(folder.to_owned()).or_default().push(all.scopes.len());
                }
                let forbidden = |(file, pattern): (&str, &Located<String>)| Forbidden {
                    pattern: pattern.value.clone(),
                    file: file.to_owned(),
                    line: pattern.line,
                    compiled: OnceLock::new(),
                };
                all.scopes.push(Scope {
                    record,
                    governs,
                    forbids: forbids.into_iter().map(forbidden).collect(),
                });
            }
            all
        })
    }

    /// A record's own values, else those of the nearest predecessors that have some; each with its file.
    fn inherited(
        &self,
        record: NodeId,
        field: Field,
        predecessors: &HashMap<NodeId, Vec<NodeId>>,
    ) -> Vec<(&str, &Located<String>)> {
        let (mut values, mut pending, mut seen) = (Vec::new(), vec![record], HashSet::new());
        while let Some(next) = pending.pop() {
            let data = &self.records[next];
            values.extend(field(data).iter().map(|value| (data.path.as_str(), value)));
            if field(data).is_empty() {
                pending.extend(
                    predecessors.get(&next).into_iter().flatten().filter(|earlier| seen.insert(**earlier)),
                );
            }
        }
        values
    }
}
