//! What a snapshot says about a package, owner or commit premise.

use super::packages;
use super::premise::Premise;
use crate::error::Error;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SourceType {
    Adr,
    Commit,
    Codeowners,
    PackageJson,
    CargoToml,
}

impl SourceType {
    /// The kind of source that decides a premise, going by its prefix.
    pub fn of_premise(text: &str) -> Self {
        match Premise::parse(text) {
            Premise::Package(package) => packages::ecosystem(&package.ecosystem)
                .map_or(Self::PackageJson, |ecosystem| ecosystem.source_type),
            Premise::Owner { .. } => Self::Codeowners,
            Premise::Commit(_) => Self::Commit,
            _ => Self::Adr,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Adr => "ADR",
            Self::Commit => "COMMIT",
            Self::Codeowners => "CODEOWNERS",
            Self::PackageJson => "PACKAGE_JSON",
            Self::CargoToml => "CARGO_TOML",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum State {
    Holds,
    /// Holds, for want of a version to judge.
    Unchecked,
    /// Holds, because a shallow clone cannot tell.
    OutOfReach,
    Broken,
    Unreadable(Error),
}

#[derive(Clone, Debug)]
pub struct Support {
    pub state: State,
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

impl Support {
    pub fn new(state: State, source_type: SourceType, source: &str, finding: String) -> Self {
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
