//! The rules that findings are reported under, and their severities.

use serde::{Deserialize, Serialize};

/// What a finding is reported under. Each is defined beside its check, in `gate::rules`.
#[derive(Debug)]
pub struct Rule {
    pub name: &'static str,
    pub summary: &'static str,
    /// Unless the configuration gives another.
    pub severity: Severity,
    pub grouping: Grouping,
}

impl PartialEq for Rule {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

/// Which findings of one rule a report shows as one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grouping {
    Together,
    ByCause,
    ByDecision,
    ErrorsByMessage,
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
