//! What a record may depend on. `premises` parses and evaluates these.

use serde::{Deserialize, Serialize};

use super::id::ForeignId;
use crate::util::error::Error;

/// One entry of `depends_on`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Premise {
    Record(Reference),
    Foreign(ForeignId),
    Condition(Condition),
    /// Holds the advice on how to write it.
    Malformed(String),
}

/// A premise that is not a record, such as `npm:express@4`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Condition {
    /// Its position in the list of premise kinds. Only the cache stores it, and only for one build.
    pub kind: usize,
    pub terms: Terms,
}

/// What follows a premise's prefix.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Terms {
    /// The package, path or commit that the premise is about.
    pub subject: String,
    /// What is asked of the subject: a range of versions, or an owner.
    pub value: Option<String>,
    /// Empty for the whole repository.
    pub folder: String,
}

/// What kind of thing a fact was read from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SourceType {
    /// Stored in FalkorDB, so it must never change.
    pub label: &'static str,
    pub is_file: bool,
}

impl SourceType {
    pub const ADR: Self = Self::file("ADR");
    pub const COMMIT: Self = Self { label: "COMMIT", is_file: false };

    pub const ISSUE: Self = Self { label: "ISSUE", is_file: false };

    pub const fn file(label: &'static str) -> Self {
        Self { label, is_file: true }
    }
}

/// One record's mention of another, before it is resolved.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Reference {
    /// An id, or a file's name without its extension. With no name, a link that leads to no record is no error.
    pub name: Option<String>,
    /// A path or URL, which wins over the name.
    pub target: Option<String>,
    pub form: ReferenceForm,
}

/// How the name of a reference was written, which decides how it is resolved.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum ReferenceForm {
    #[default]
    Full,
    /// Only a number was written. The name is then `ADR-12`, but in an RFC it means RFC 12.
    Number,
    /// It may be another project's, as `RFC 7519` is.
    Tentative,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PremiseState {
    Holds,
    /// Counts as holding, with a warning that says why it was not checked and what to do.
    Unchecked {
        why: String,
        help: String,
    },
    /// Holds, because a shallow clone cannot tell.
    OutOfReach,
    Broken,
    Unreadable(Error),
}

#[derive(Clone, Debug)]
pub struct PremiseStatus {
    pub state: PremiseState,
    pub source_type: SourceType,
    /// The file, or the commit, that decides it.
    pub source: String,
    pub line: Option<u32>,
    /// What the source says now: a version range, or the owners. `None` if it says nothing.
    pub value: Option<String>,
    /// The same, as a phrase that follows the source's name.
    pub finding: String,
    /// A premise of the same subject that holds now.
    pub replacement: Option<String>,
}

impl PremiseStatus {
    pub fn new(state: PremiseState, source_type: SourceType, source: &str, finding: String) -> Self {
        Self {
            state,
            source_type,
            source: source.to_owned(),
            line: None,
            value: None,
            finding,
            replacement: None,
        }
    }
}
