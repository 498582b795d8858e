//! One thing that the gate has to say, as plain data.

use std::fmt;
use std::fmt::Display;
use std::ops::Range;
use std::sync::Arc;

use serde::Serialize;

use super::{Cause, Drift, NodeId, RuleKind, Verdict, ViolationPath};
use crate::model::{Rule, Severity};

/// How a change is grounded in a decision.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Via {
    Citation,
    Marker,
    Governs,
    Message,
    Record,
    /// The record's own words rest on the file. This never grounds a change.
    Named,
}

impl Via {
    pub fn name(self) -> &'static str {
        match self {
            Self::Citation => "citation",
            Self::Marker => "marker",
            Self::Governs => "governs",
            Self::Message => "message",
            Self::Record => "record",
            Self::Named => "named",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Finding {
    pub rule: &'static Rule,
    pub severity: Severity,
    pub verdict: Option<Verdict>,
    pub via: Option<Via>,
    pub file: Option<String>,
    pub line: Option<u32>,
    pub excerpt: Option<Box<Excerpt>>,
    /// For a finding with no file: which message, such as a commit's, it is about.
    pub origin: Option<String>,
    pub decision: Option<String>,
    pub record: Option<String>,
    /// Where the violation path starts.
    pub node: Option<NodeId>,
    /// The path and the cause behind `node`, resolved so that a report needs no graph.
    pub staleness: Option<Arc<Staleness>>,
    pub message: String,
    pub help: String,
    /// Why what would be an error is not one.
    pub excuse: Option<Excuse>,
    /// How many more like it in the same file are not listed.
    pub repeats: usize,
    pub detail: Detail,
    /// What `cavdax fix` would do about it.
    pub fix: Option<LineEdit>,
}

/// What only some rules have to tell.
#[derive(Clone, Debug)]
pub enum Detail {
    None,
    /// The record's own words, for a finding that is inferred from them.
    Quote(String),
    Drift(Box<Drift>),
    /// The records that go stale, and the code grounded in them.
    Invalidated {
        records: Vec<String>,
        code: Vec<Site>,
    },
    /// The sentence that a record's decision lost or gained, and what rests on that record.
    Rewritten {
        quote: String,
        records: Vec<String>,
        code: Vec<Site>,
    },
    /// The code and the other repositories' records that rely on a retired record.
    Stranded {
        /// The files that commits wrote under the record, and that do not cite it.
        written_under: Vec<String>,
        code: Vec<Site>,
        elsewhere: Vec<String>,
    },
}

/// Whole lines of a file, and the text that takes their place.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct LineEdit {
    pub file: String,
    pub line: u32,
    /// 0 for an insertion above `line`.
    pub removed: u32,
    /// With its line ends.
    pub text: String,
}

/// Why a decision is stale.
#[derive(Debug)]
pub struct Staleness {
    pub path: ViolationPath,
    pub cause: Cause,
    /// Tells apart causes that share an id.
    pub cause_node: NodeId,
}

/// Why a finding is less severe than its rule.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Excuse {
    /// With the waiver's reason.
    Waived(String),
    History,
    RejectedRecord,
    Baseline,
}

impl Display for Excuse {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Waived(reason) => write!(f, "waived: {reason}"),
            Self::History => f.write_str("mentioned as history"),
            Self::RejectedRecord => {
                f.write_str("a rejected record may be a standing choice not to do something")
            }
            Self::Baseline => f.write_str("in the baseline"),
        }
    }
}

/// Part of a line, and the bytes of it that a finding points at.
#[derive(Clone, Debug)]
pub struct Excerpt {
    pub text: String,
    pub span: Range<usize>,
    /// Of the span in the whole line, in characters from 1. `None` if the line is very long.
    pub column: Option<usize>,
}

/// A place in the code that is grounded in a decision.
#[derive(Clone, Debug, Serialize)]
pub struct Site {
    pub file: String,
    pub line: Option<u32>,
    pub decision: String,
    pub via: Via,
    pub owners: Vec<String>,
}

impl Finding {
    pub fn new(rule: &'static Rule, message: impl Into<String>, help: impl Into<String>) -> Self {
        Self {
            rule,
            severity: rule.severity,
            staleness: None,
            verdict: None,
            via: None,
            file: None,
            line: None,
            excerpt: None,
            origin: None,
            decision: None,
            record: None,
            node: None,
            message: message.into(),
            help: help.into(),
            excuse: None,
            repeats: 0,
            detail: Detail::None,
            fix: None,
        }
    }

    pub fn at(self, file: &str, line: Option<u32>) -> Self {
        Self { file: Some(file.to_owned()), line, ..self }
    }

    pub fn excuse(&mut self, severity: Severity, why: Excuse) {
        self.severity = self.severity.max(severity);
        self.excuse = Some(why);
    }

    pub fn with(self, detail: Detail) -> Self {
        Self { detail, ..self }
    }

    pub fn quote(&self) -> Option<&str> {
        match &self.detail {
            Detail::Quote(quote) | Detail::Rewritten { quote, .. } => Some(quote),
            Detail::Drift(drift) => Some(&drift.quote),
            _ => None,
        }
    }

    pub fn drift(&self) -> Option<&Drift> {
        if let Detail::Drift(drift) = &self.detail { Some(drift) } else { None }
    }

    pub fn code(&self) -> &[Site] {
        match &self.detail {
            Detail::Invalidated { code, .. }
            | Detail::Stranded { code, .. }
            | Detail::Rewritten { code, .. } => code,
            _ => &[],
        }
    }

    /// The records that the change makes stale, or that rest on one which it rewrites.
    pub fn affected(&self) -> &[String] {
        match &self.detail {
            Detail::Invalidated { records, .. } | Detail::Rewritten { records, .. } => records,
            _ => &[],
        }
    }

    pub fn written_under(&self) -> &[String] {
        if let Detail::Stranded { written_under, .. } = &self.detail { written_under } else { &[] }
    }

    /// Whether it is about what the change makes stale.
    pub fn invalidates(&self) -> bool {
        matches!(self.detail, Detail::Invalidated { .. })
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// What makes it the same finding in another run.
    pub fn identity(&self) -> (&str, Option<Via>, Option<&str>, Option<u32>, Option<&str>) {
        (self.rule.name, self.via, self.file.as_deref(), self.line, self.decision.as_deref())
    }

    /// The verdict, or the rule where the finding has none or is about what the change makes stale.
    pub fn tag(&self) -> &'static str {
        self.verdict.filter(|_| !self.invalidates()).map_or(self.rule.name, Verdict::name)
    }

    /// In characters from 1, the end excluded.
    pub fn columns(&self) -> Option<Range<usize>> {
        let excerpt = self.excerpt.as_ref()?;
        excerpt.column.map(|start| start..start + excerpt.text[excerpt.span.clone()].chars().count())
    }

    /// Its own file and line, or else its record's file.
    pub fn anchor(&self) -> Option<(&str, Option<u32>)> {
        match (&self.file, &self.record) {
            (Some(file), _) => Some((file, self.line)),
            (None, record) => Some((record.as_deref()?, None)),
        }
    }

    /// `src/pay.js:3`, or the message that it is about.
    pub fn location(&self) -> Option<String> {
        self.file
            .as_ref()
            .map(|file| crate::util::text::place(file, self.line))
            .or_else(|| self.origin.clone())
    }

    /// The excuse if there is one, else what to do.
    pub fn advice(&self) -> String {
        self.excuse.as_ref().map_or_else(|| self.help.clone(), Excuse::to_string)
    }

    pub fn is_waived(&self) -> bool {
        matches!(self.excuse, Some(Excuse::Waived(_)))
    }

    /// A note that asks nothing of the author.
    pub fn is_plain_note(&self) -> bool {
        self.severity == Severity::Note && !self.is_advice()
    }

    pub fn is_advisory_note(&self) -> bool {
        self.severity == Severity::Note && self.is_advice()
    }

    /// Whether the author should hear of it although it does not block.
    pub fn is_advice(&self) -> bool {
        match (self.rule.kind, self.severity) {
            (RuleKind::Advisory, Severity::Note) => self.excuse.is_none(),
            (RuleKind::Change | RuleKind::Advisory, Severity::Warning) => true,
            (RuleKind::Condition, Severity::Warning) => self.excerpt.is_some(),
            _ => false,
        }
    }
}
