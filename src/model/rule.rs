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
    pub kind: RuleKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RuleKind {
    /// About what the change brings. Its notes are findings that were excused.
    Change,
    /// About the state of the repository. So as not to nag at every commit, a hook shows only its errors, and
    /// warnings that quote a line of the change.
    Condition,
    /// Inferred, and so a note or off unless the configuration raises it. Its notes are shown.
    Advisory,
}

impl Rule {
    /// The rule's section of the manual. Only a release build knows where that is published.
    pub fn url(&self) -> Option<String> {
        let (repository, tag) = option_env!("CAVDAX_ACTION")?.split_once('@')?;
        Some(format!("https://github.com/{repository}/blob/{tag}/docs/rules.md#{}", self.name))
    }

    /// Where to read about the rule.
    pub fn reference(&self) -> String {
        self.url().unwrap_or_else(|| format!("cavdax explain {}", self.name))
    }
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
