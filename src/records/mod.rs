//! Decision records, found and read as teams already write them.

mod archives;
mod bans;
pub mod beside;
mod claim;
mod closest;
mod companions;
mod dependencies;
mod discover;
pub mod document;
mod fields;
mod kep;
pub mod keys;
mod load;
mod log;
mod members;
pub mod mentions;
mod mismatches;
mod other_tools;
pub mod outline;
pub mod path_index;
pub mod places;
pub mod projects;
mod prose;
mod read;
mod reference;
pub mod series;
mod statements;
mod subjects;
pub mod titles;
mod tokens;
mod variants;

pub use closest::closest_folders;
pub use discover::{home, is_record_folder, is_template, may_hold_records, number_space, package_of, stem};
pub use kep::metadata_of;
pub use load::{FoundRecords, ParsedFile, SearchArea, find};
pub use members::has_plain_number;
pub use read::SCOPE_COMMENT;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::model::id::{self, Key};
use crate::model::{Ban, Condition, Premise, RECORDS_FILE, Reference, Standing};
use crate::settings::waiver::Waiver;

/// Fewer take less time than handing them to another thread.
const RECORDS_PER_THREAD: usize = 128;

/// What one record says of itself, before any other is consulted.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Record {
    pub id: String,
    /// A short id that it also answers to: the one in its title, `DR-0001` for `DR-0001-tiles`, or its series' own.
    pub number: Option<String>,
    pub title: String,
    pub path: String,
    /// Set for one of several records in a log file.
    pub heading: Option<String>,
    pub line: u32,
    /// A hash of its file's text; 0 for a record that only a server has.
    pub fingerprint: u128,
    /// A hash of its own part of a log; `None` for a record that is a whole file.
    pub entry_fingerprint: Option<u64>,
    pub standing: Standing,
    pub status_line: Option<u32>,
    /// A status in words that are not known, which counts as active.
    pub unknown_status: Option<Located<String>>,
    /// Whether it is in an archive whose numbers a live series uses again.
    pub is_archived: bool,
    /// Whether its id comes from a series that is no folder of ADRs, so that it answers to no `ADR-12`.
    pub is_in_other_series: bool,
    pub outline: outline::Outline,
    pub supersedes: Vec<Located<Reference>>,
    pub superseded_by: Vec<Located<Reference>>,
    /// The records that it supersedes only in part, and those that do so to it.
    pub amends: Vec<Located<Reference>>,
    pub amended_by: Vec<Located<Reference>>,
    /// What the status of a retired record points to, short of naming a successor.
    pub see_instead: Vec<Reference>,
    pub doubts: Vec<Doubt>,
    /// The text of the lines that a report may quote.
    pub quotes: Vec<Located<String>>,
    pub waivers: Vec<Waiver>,
    pub repositories: projects::Repositories,
    pub depends_on: Vec<Dependency>,
    pub facts: Vec<Fact>,
    pub governs: Vec<Located<String>>,
    pub forbids: Vec<Located<Ban>>,
    pub problems: Vec<Problem>,
    /// Its table in cavdax-records.toml, whose values are among those above.
    pub beside: Option<beside::Table>,
    pub reviewed: Vec<beside::Reviewed>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Located<T> {
    pub value: T,
    pub line: u32,
    /// Whether the line is one of cavdax-records.toml.
    pub is_beside: bool,
}

impl<T> Located<T> {
    pub fn new(value: T, line: u32) -> Self {
        Self { value, line, is_beside: false }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Dependency {
    /// As written.
    pub text: String,
    pub premise: Premise,
    pub line: u32,
    /// From a labelled field in the text, not from the `depends_on` key.
    pub in_prose: bool,
    /// Whether the line is one of cavdax-records.toml.
    pub is_beside: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fact {
    pub id: String,
    pub claim: String,
    pub line: u32,
}

/// A sentence that may retire a record, but is not firm. `None` stands for the record that says it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Doubt {
    pub retired: Option<Reference>,
    pub successor: Option<Reference>,
    pub line: u32,
}

/// Something in a record that could not be used.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Problem {
    pub line: u32,
    pub message: String,
    pub help: String,
    pub kind: ProblemKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ProblemKind {
    /// An error for the change that brings it, and a warning after that.
    Fault,
    /// A likely typing mistake: an error for the change that brings it, and a note after that.
    Slip,
    /// The record may well be as its writer meant it, so this is only ever a note.
    Note,
}

impl Problem {
    pub fn new(line: u32, message: impl Into<String>, help: impl Into<String>) -> Self {
        Self { line, message: message.into(), help: help.into(), kind: ProblemKind::Fault }
    }

    pub fn slip(line: u32, message: impl Into<String>, help: impl Into<String>) -> Self {
        Self { kind: ProblemKind::Slip, ..Self::new(line, message, help) }
    }
}

impl Record {
    pub fn key(&self) -> Key {
        Key::of(&self.id)
    }

    pub fn is_directive(&self) -> bool {
        id::is_directive(&self.id)
    }

    /// Each of its declared links to another record, with its line.
    pub fn links(&self) -> impl Iterator<Item = (&Reference, u32)> {
        let succession = [&self.supersedes, &self.superseded_by, &self.amends, &self.amended_by];
        let own = self.depends_on.iter().filter(|dependency| !dependency.is_beside);
        let premises = own.filter_map(|dependency| match &dependency.premise {
            Premise::Record(reference) => Some((reference, dependency.line)),
            _ => None,
        });
        succession.into_iter().flatten().map(|link| (&link.value, link.line)).chain(premises)
    }

    fn states_a_status(&self) -> bool {
        self.status_line.is_some() || self.unknown_status.is_some()
    }

    /// Whether it has a premise about the same subject, or one that `condition` would break.
    pub fn declares(&self, condition: &Condition) -> bool {
        let declared = self.depends_on.iter().filter_map(|dependency| dependency.premise.condition());
        declared
            .filter(|declared| declared.kind == condition.kind)
            .any(|declared| declared.terms.subject == condition.terms.subject || condition.breaks(declared))
    }

    /// The file that declares one of its premises or patterns.
    pub fn file_of(&self, is_beside: bool) -> &str {
        if is_beside { RECORDS_FILE } else { &self.path }
    }

    /// Whether the same text and the same table made both.
    pub fn is_written_as(&self, other: &Self) -> bool {
        (self.fingerprint, &self.beside) == (other.fingerprint, &other.beside)
    }

    /// Tells records apart where ids repeat.
    pub fn place(&self) -> String {
        self.heading.as_ref().map_or_else(|| self.path.clone(), |heading| format!("{}#{heading}", self.path))
    }

    pub fn quote(&self, line: u32) -> &str {
        self.quotes.iter().find(|quote| quote.line == line).map_or("", |quote| &quote.value)
    }
}

/// Which end of a supersession a record is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Direction {
    Supersedes,
    SupersededBy,
}

impl Direction {
    pub fn verb(self) -> &'static str {
        match self {
            Self::Supersedes => "supersedes",
            Self::SupersededBy => "is superseded by",
        }
    }
}

pub fn paths(records: &[Arc<Record>]) -> impl Iterator<Item = &str> {
    records.iter().map(|record| record.path.as_str())
}

#[cfg(test)]
mod tests;
