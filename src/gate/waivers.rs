//! Matches `cavdax:allow` waivers with findings, and remembers which were needed.

use std::collections::HashMap;

use super::scan::Scan;
use super::{Finding, Message, Via};
use crate::graph::Graph;
use crate::rule::{Rule, Severity};
use crate::sources::annotations::{self, WAIVER, Waiver};
use crate::sources::files;
use crate::sources::id::Key;

/// How far a waiver reaches.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Reach {
    Line(String, u32),
    File(String),
    Change,
}

struct Entry {
    waiver: Waiver,
    /// Where to report it if it waives nothing: a file, or else a message.
    file: Option<String>,
    origin: Option<String>,
    used: bool,
}

#[derive(Default)]
pub struct Waivers {
    entries: Vec<Entry>,
    index: HashMap<(Reach, Key), Vec<usize>>,
}

impl Waivers {
    pub fn new(graph: &Graph, scans: &[Scan], messages: &[Message]) -> Self {
        let mut waivers = Self::default();
        for scan in scans {
            for (waiver, is_added) in &scan.waivers {
                let lines = [waiver.line, waiver.line + 1].map(|line| Reach::Line(scan.path.clone(), line));
                let reaches: Vec<Reach> =
                    lines.into_iter().chain(is_added.then(|| Reach::File(scan.path.clone()))).collect();
                // An old waiver has nothing to match in this change, and one in prose may be an example.
                let used = !is_added || !files::is_read(&scan.path);
                waivers.add(
                    graph,
                    Entry { waiver: waiver.clone(), file: Some(scan.path.clone()), origin: None, used },
                    &reaches,
                );
            }
        }
        for message in messages {
            for waiver in annotations::in_message(&message.text).1 {
                waivers.add(
                    graph,
                    Entry { waiver, file: None, origin: Some(message.origin.clone()), used: false },
                    &[Reach::Change],
                );
            }
        }
        waivers
    }

    fn add(&mut self, graph: &Graph, entry: Entry, reaches: &[Reach]) {
        let resolved = graph.resolve_id(&entry.waiver.id, entry.file.as_deref().unwrap_or_default());
        let key = Key::of(resolved.first().map_or(&entry.waiver.id, |node| graph.id(*node)));
        for reach in reaches {
            self.index.entry((reach.clone(), key.clone())).or_default().push(self.entries.len());
        }
        self.entries.push(entry);
    }

    pub fn apply(&mut self, finding: &mut Finding) {
        let Some(key) = finding.decision.as_deref().filter(|_| !self.entries.is_empty()).map(Key::of) else {
            return;
        };
        let is_about_one_line = finding.via == Some(Via::Citation) || finding.rule == Rule::Forbidden;
        let in_file = finding.file.clone().map(|file| match finding.line {
            Some(line) if is_about_one_line => Reach::Line(file, line),
            _ => Reach::File(file),
        });
        for reach in in_file.into_iter().chain([Reach::Change]) {
            for &index in self.index.get(&(reach, key.clone())).into_iter().flatten() {
                let entry = &mut self.entries[index];
                entry.used = true;
                if !entry.waiver.reason.is_empty() {
                    finding.excuse(Severity::Note, format!("waived: {}", entry.waiver.reason));
                } else if finding.excuse.is_none() {
                    finding.help = format!(
                        "the waiver gives no reason; write it as: {WAIVER} {} <reason>",
                        entry.waiver.id
                    );
                }
            }
        }
    }

    /// `other` holds the same waivers, applied to other findings.
    pub fn count_as_used(&mut self, other: &Self) {
        self.entries.iter_mut().zip(&other.entries).for_each(|(entry, other)| entry.used |= other.used);
    }

    pub fn unused(self) -> impl Iterator<Item = Finding> {
        self.entries.into_iter().filter(|entry| !entry.used).map(|Entry { waiver, file, origin, .. }| {
            Finding {
                line: file.is_some().then_some(waiver.line),
                file,
                origin,
                ..Finding::new(
                    Rule::Unused,
                    Severity::Note,
                    format!("the waiver for {} matches nothing", waiver.id),
                    "remove it",
                )
            }
        })
    }
}
