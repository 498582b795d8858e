//! The rules that findings are reported under, and their severities.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Rule {
    StaleGrounding,
    Forbidden,
    UnknownDecision,
    Ungrounded,
    BrokenRecord,
    Invalidates,
    Loosened,
    PartialHistory,
    NoRecords,
    Unchecked,
    Existing,
    Unused,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
    Note,
    /// Only in the configuration: the finding is dropped.
    Off,
}

impl Rule {
    pub fn name(self) -> &'static str {
        self.describe().0
    }

    pub fn summary(self) -> &'static str {
        self.describe().1
    }

    fn describe(self) -> (&'static str, &'static str) {
        match self {
            Self::StaleGrounding => {
                ("stale-grounding", "The change is grounded in a decision that no longer holds")
            }
            Self::Forbidden => ("forbidden", "An added line matches text that a decision forbids"),
            Self::UnknownDecision => {
                ("unknown-decision", "A marker or message names an id that no record has")
            }
            Self::Ungrounded => ("ungrounded", "A file that requires a grounding gains lines without one"),
            Self::BrokenRecord => {
                ("broken-record", "A record has a link, key or pattern that cannot be used")
            }
            Self::Invalidates => ("invalidates", "The change makes decisions in force stale"),
            Self::Loosened => ("loosened", "The change weakens what the gate checks"),
            Self::PartialHistory => {
                ("partial-history", "The clone is shallow, so older commits were not read")
            }
            Self::NoRecords => ("no-records", "No decision records were found"),
            Self::Unchecked => ("unchecked", "A premise or a server was not consulted"),
            Self::Existing => ("existing", "Touched files already had stale citations"),
            Self::Unused => ("unused", "A waiver or baseline entry matches nothing"),
        }
    }
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Note => "note",
            Self::Off => "off",
        }
    }
}
