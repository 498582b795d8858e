//! The records under which earlier commits wrote a file: those that a message names, or the one that a commit added.

use std::collections::{HashMap, HashSet};

use serde::{Deserialize, Serialize};

use crate::graph::Graph;
use crate::model::NodeId;
use crate::model::id::starts_with_digit;
use crate::records::stem;
use crate::scan::Scanner;
use crate::scan::citation::Cited;
use crate::text::words;
use crate::util::text::{has_word, is_markup};

/// A commit with more is a move or a reformatting, and wrote nothing under a decision.
pub const MOST_FILES: usize = 150;

/// A commit that may have been written under a record.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct WrittenCommit {
    pub id: String,
    /// Unix milliseconds.
    pub time: i64,
    /// The lines of its message that may name a record.
    pub naming: String,
    pub files: Vec<String>,
    /// The positions among `files` of those that it added.
    pub added: Vec<usize>,
}

/// The lines of a message that hold one of the prefixes and then a number, or the name of a document.
pub fn naming_lines(message: &str, prefixes: &[&str]) -> String {
    let may_name = |line: &&str| {
        let mut earlier = "";
        let mut parts = words(line).flat_map(|word| {
            let (letters, digits) =
                word.split_at(word.find(|c: char| c.is_ascii_digit()).unwrap_or(word.len()));
            [letters, digits].into_iter().filter(|part| !part.is_empty())
        });
        let has_id = parts.any(|part| {
            let prefix = std::mem::replace(&mut earlier, part);
            starts_with_digit(part) && has_word(prefixes, prefix)
        });
        has_id
            || (line.contains('/')
                && line.split_whitespace().any(|word| word.contains('/') && is_markup(word)))
    };
    Vec::from_iter(message.lines().filter(may_name)).join("\n")
}

/// Tells the records that a commit was written under.
pub struct Authorship<'a> {
    graph: &'a Graph,
    scanner: &'a Scanner<'a>,
    /// By the names of their files, since records move between folders. A log's records have no file of their own.
    by_stem: HashMap<&'a str, NodeId>,
}

impl<'a> Authorship<'a> {
    pub fn new(graph: &'a Graph, scanner: &'a Scanner<'a>) -> Self {
        let own_files = graph.decisions().zip(&graph.records).filter(|(_, record)| record.heading.is_none());
        Self { graph, scanner, by_stem: own_files.map(|(node, record)| (stem(&record.path), node)).collect() }
    }

    pub fn named_by(&self, commit: &WrittenCommit) -> Vec<NodeId> {
        let from = commit.files.first().map_or("", String::as_str);
        // A made-up path: its folder picks the nearest records, and with no extension the message is not read as code.
        let cited =
            self.scanner.citations(&format!("{}/message", crate::util::text::parent(from)), &commit.naming);
        let named = cited.into_iter().filter_map(|citation| match citation.cited {
            Cited::Local(node) => self.graph.record_of(node),
            _ => None,
        });
        let mut seen = HashSet::new();
        named.filter(|record| seen.insert(*record)).collect()
    }

    /// The record that it added, if that is its only one.
    pub fn added_by(&self, commit: &WrittenCommit) -> Option<NodeId> {
        let added = commit
            .added
            .iter()
            .filter_map(|position| commit.files.get(*position))
            .filter(|path| is_markup(path));
        match Vec::from_iter(added.filter_map(|path| self.by_stem.get(stem(path))))[..] {
            [only] => Some(*only),
            _ => None,
        }
    }

    /// Each file that was written under one of the records.
    pub fn files_under<'c>(
        &self,
        commits: &'c [WrittenCommit],
        records: &[NodeId],
    ) -> Vec<(NodeId, &'c str)> {
        let (records, mut files) = (HashSet::<&NodeId>::from_iter(records), Vec::new());
        for commit in commits {
            let under = self.named_by(commit).into_iter().chain(self.added_by(commit));
            for record in under.filter(|record| records.contains(record)) {
                files.extend(commit.files.iter().map(|file| (record, file.as_str())));
            }
        }
        files.sort_unstable();
        files.dedup();
        files
    }
}
