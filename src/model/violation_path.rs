//! The way from a stale decision to what made it stale.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// A long path keeps this many hops at each end.
pub const KEPT_HOPS: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum HopKind {
    Decision,
    Fact,
    Source,
}

impl HopKind {
    pub const ALL: [Self; 3] = [Self::Decision, Self::Fact, Self::Source];

    /// Also the node's label in FalkorDB, so it must never change.
    pub fn name(self) -> &'static str {
        match self {
            Self::Decision => "Decision",
            Self::Fact => "Fact",
            Self::Source => "Source",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Hop {
    pub kind: HopKind,
    pub id: String,
    pub title: String,
    pub file: Option<String>,
    pub line: Option<u32>,
    /// Set for a hop in another repository.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub repo: Option<String>,
}

#[derive(Clone, Debug, Default)]
pub struct ViolationPath {
    pub hops: Vec<Arc<Hop>>,
    /// More than the hops, if the middle was left out.
    pub length: usize,
}

impl ViolationPath {
    /// The hops with their positions, less the facts that nobody declared.
    pub fn declared(&self) -> impl Iterator<Item = (usize, &Arc<Hop>)> {
        self.hops.iter().enumerate().filter(|(at, hop)| !hop.is_implied(self.hops.get(at + 1)))
    }
}

#[derive(Clone, Debug)]
pub struct Cause {
    pub id: String,
    /// What happened to it: "superseded by ADR-002".
    pub reason: String,
    pub successors: Vec<String>,
    pub evidence: Option<Evidence>,
}

/// The line that retired a record.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Evidence {
    pub file: String,
    pub line: u32,
    #[serde(skip)]
    pub text: String,
}

impl Hop {
    pub fn new(kind: HopKind, id: &str, title: &str, file: Option<&str>, line: Option<u32>) -> Self {
        Self {
            kind,
            id: id.to_owned(),
            title: title.to_owned(),
            file: file.map(str::to_owned),
            line,
            repo: None,
        }
    }

    /// Whether this is the fact that every ADR has without declaring it.
    pub fn is_implied(&self, next: Option<&Arc<Self>>) -> bool {
        self.kind == HopKind::Fact
            && next.is_some_and(|source| {
                source.id.rsplit('#').next().is_some_and(|id| self.id.ends_with(&format!("F-{id}")))
            })
    }
}
