//! Decision records, found and read as teams already write them.

mod blocks;
mod convert;
mod discover;
mod document;
mod fields;
pub mod front_matter;
mod keys;
mod load;
pub mod loose_yaml;
mod prose;
mod reference;
mod relations;
mod tokens;
mod vocabulary;

pub use discover::{is_record_folder, may_hold_records, number_space, stem};
pub use load::{FoundRecords, ParsedFile, SearchArea, find};
use serde::{Deserialize, Serialize};

use crate::model::id::{
    Key, {self},
};
use crate::model::{Premise, Reference, Standing};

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

/// Which end of a supersession a record is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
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

#[cfg(test)]
mod tests;
