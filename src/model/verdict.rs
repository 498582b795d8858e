//! The gate's answer for one decision.

use std::fmt::{self, Display};

use serde::{Serialize, Serializer};

/// Of two causes equally near, the earlier variant names the verdict.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Verdict {
    Approved,
    SupersededSource,
    StaleFact,
    DecisionInvalidated,
    NoGrounding,
    UnknownDecision,
    Forbidden,
}

impl Verdict {
    pub const ALL: [Self; 7] = [
        Self::Approved,
        Self::SupersededSource,
        Self::StaleFact,
        Self::DecisionInvalidated,
        Self::NoGrounding,
        Self::UnknownDecision,
        Self::Forbidden,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Approved => "APPROVED",
            Self::SupersededSource => "BLOCKED_SUPERSEDED_SOURCE",
            Self::StaleFact => "BLOCKED_STALE_FACT",
            Self::DecisionInvalidated => "BLOCKED_DECISION_INVALIDATED",
            Self::NoGrounding => "BLOCKED_NO_GROUNDING",
            Self::UnknownDecision => "BLOCKED_UNKNOWN_DECISION",
            Self::Forbidden => "BLOCKED_FORBIDDEN",
        }
    }

    pub fn is_approved(self) -> bool {
        self == Self::Approved
    }
}

impl Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl Serialize for Verdict {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}
