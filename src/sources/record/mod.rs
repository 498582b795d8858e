//! Decision records, found and read as teams already write them.

mod blocks;
mod convert;
mod discover;
mod document;
pub mod edit;
mod entries;
mod front_matter;
mod keys;
mod load;
mod loose_yaml;
mod prose;
mod reference;
mod relations;
mod tokens;
mod vocabulary;

use serde::{Deserialize, Serialize};

pub use discover::{is_markup, is_record_folder, may_hold_records, number_space, stem};
pub use load::{Found, Location, Reading, find};
pub use reference::Reference;

use super::id::{self, Key};
use super::premise::Premise;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Standing {
    #[default]
    Active,
    Proposed,
    Rejected,
    Deprecated,
    Superseded,
}

impl Standing {
    pub const ALL: [Self; 5] =
        [Self::Active, Self::Proposed, Self::Rejected, Self::Deprecated, Self::Superseded];

    pub fn in_force(self) -> bool {
        self == Self::Active
    }

    pub fn is_retired(self) -> bool {
        !matches!(self, Self::Active | Self::Proposed)
    }

    /// Of two statements about one record, the one that counts: any retirement, else the first.
    pub fn or_retired(self, later: Self) -> Self {
        if later.is_retired() && later as u8 > self as u8 { later } else { self }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Active => "active",
            Self::Proposed => "proposed",
            Self::Rejected => "rejected",
            Self::Deprecated => "deprecated",
            Self::Superseded => "superseded",
        }
    }
}

/// What one record says of itself, before any other is consulted.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Record {
    pub id: String,
    /// The id in its title, if nothing else gives it a number. It answers to that too.
    pub number: Option<String>,
    pub title: String,
    pub path: String,
    /// Set for one of several records in a log file.
    pub heading: Option<String>,
    pub line: u32,
    pub standing: Standing,
    pub status_line: Option<u32>,
    pub supersedes: Vec<Located<Reference>>,
    pub superseded_by: Vec<Located<Reference>>,
    pub depends_on: Vec<Dependency>,
    pub facts: Vec<Fact>,
    pub governs: Vec<Located<String>>,
    pub forbids: Vec<Located<String>>,
    pub problems: Vec<Problem>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Located<T> {
    pub value: T,
    pub line: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Dependency {
    /// As written.
    pub text: String,
    pub premise: Premise,
    pub line: u32,
    /// From a labelled field in the text, not from the `depends_on` key.
    pub in_prose: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fact {
    pub id: String,
    pub claim: String,
    pub line: u32,
}

/// Something in a record that could not be used.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Problem {
    pub line: u32,
    pub message: String,
    pub help: String,
}

impl Problem {
    pub fn new(line: u32, message: impl Into<String>, help: impl Into<String>) -> Self {
        Self { line, message: message.into(), help: help.into() }
    }
}

impl Record {
    pub fn key(&self) -> Key {
        Key::of(&self.id)
    }

    pub fn is_directive(&self) -> bool {
        id::is_directive(&self.id)
    }

    /// Tells records apart where ids repeat.
    pub fn place(&self) -> String {
        self.heading.as_ref().map_or_else(|| self.path.clone(), |heading| format!("{}#{heading}", self.path))
    }
}

#[cfg(test)]
mod tests;
