//! The kinds of arrow in a picture of the records.

use serde::Serialize;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Relation {
    Depends,
    /// From a fact to the record that declares it.
    From,
    Supersedes,
}

impl Relation {
    pub fn name(self) -> &'static str {
        match self {
            Self::Depends => "depends on",
            Self::From => "from",
            Self::Supersedes => "supersedes",
        }
    }
}
