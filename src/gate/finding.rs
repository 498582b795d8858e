//! One thing that the gate has to say, as plain data.

use std::ops::Range;

use serde::Serialize;

use crate::graph::{Graph, NodeId, Verdict};
use crate::rule::{Rule, Severity};
use crate::sources::citation::Place;

/// How many bytes of a long line are kept on either side of what is pointed at.
const EXCERPT_MARGIN: usize = 70;

/// How a change is grounded in a decision.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Via {
    Citation,
    Marker,
    Governs,
    Message,
    Record,
}

impl Via {
    pub fn name(self) -> &'static str {
        match self {
            Self::Citation => "citation",
            Self::Marker => "marker",
            Self::Governs => "governs",
            Self::Message => "message",
            Self::Record => "record",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Finding {
    pub rule: Rule,
    pub severity: Severity,
    pub verdict: Option<Verdict>,
    pub via: Option<Via>,
    pub file: Option<String>,
    pub line: Option<u32>,
    pub excerpt: Option<Box<Excerpt>>,
    /// The message that a finding with no file is about.
    pub origin: Option<String>,
    pub decision: Option<String>,
    pub record: Option<String>,
    /// Where the violation path starts.
    pub node: Option<NodeId>,
    pub message: String,
    pub help: String,
    /// Why what would be an error is not one.
    pub excuse: Option<String>,
    /// How many more like it in the same file are not listed.
    pub repeats: usize,
    /// For `invalidates`: the records that go stale, and the code grounded in them.
    pub affected: Vec<NodeId>,
    pub code: Vec<Site>,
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

impl Excerpt {
    pub fn of(text: &str, place: &Place) -> Box<Self> {
        let Place { span, line_span, .. } = place;
        let span = span.start..text.floor_char_boundary(span.end.min(span.start + 2 * EXCERPT_MARGIN));
        let start = text.ceil_char_boundary(span.start.saturating_sub(EXCERPT_MARGIN).max(line_span.start));
        let end = text.floor_char_boundary((span.end + EXCERPT_MARGIN).min(line_span.end));
        let cut = |is_cut: bool| if is_cut { "…" } else { "" };
        let before = format!("{}{}", cut(start > line_span.start), &text[start..span.start]);
        let pointed = text[span.clone()].trim_end_matches('\r');
        Box::new(Self {
            span: before.len()..before.len() + pointed.len(),
            text: format!("{before}{pointed}{}{}", text[span.end..end].trim_end(), cut(end < line_span.end)),
            column: (span.start - line_span.start < 4096)
                .then(|| text[line_span.start..span.start].chars().count() + 1),
        })
    }
}

impl Finding {
    pub fn new(rule: Rule, severity: Severity, message: impl Into<String>, help: impl Into<String>) -> Self {
        Self {
            rule,
            severity,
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
            affected: Vec::new(),
            code: Vec::new(),
        }
    }

    pub fn at(self, file: &str, line: Option<u32>) -> Self {
        Self { file: Some(file.to_owned()), line, ..self }
    }

    /// Names the decision, and leaves the verdict and the path alone.
    pub fn about(self, graph: &Graph, node: NodeId) -> Self {
        Self {
            decision: Some(graph.id(node).to_owned()),
            record: graph.record(node).map(|record| record.path.clone()),
            ..self
        }
    }

    /// Names the decision, with its verdict and its path.
    pub fn resting_on(self, graph: &Graph, node: NodeId) -> Self {
        Self { verdict: Some(graph.verdict(node)), node: Some(node), ..self.about(graph, node) }
    }

    pub fn excuse(&mut self, severity: Severity, why: impl Into<String>) {
        self.severity = self.severity.max(severity);
        self.excuse = Some(why.into());
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// What makes it the same finding in another run.
    pub fn identity(&self) -> (Rule, Option<Via>, Option<&str>, Option<u32>, Option<&str>) {
        (self.rule, self.via, self.file.as_deref(), self.line, self.decision.as_deref())
    }

    pub(super) fn order(&self) -> impl Ord {
        (
            self.severity,
            self.rule,
            self.file.as_deref(),
            self.line,
            self.decision.as_deref(),
            self.via,
            &self.message,
        )
    }

    /// The verdict, or the rule where the finding has none or only warns of what falls.
    pub fn tag(&self) -> &'static str {
        self.verdict.filter(|_| self.affected.is_empty()).map_or(self.rule.name(), Verdict::name)
    }

    /// In characters from 1, the end excluded.
    pub fn columns(&self) -> Option<Range<usize>> {
        let excerpt = self.excerpt.as_ref()?;
        excerpt.column.map(|start| start..start + excerpt.text[excerpt.span.clone()].chars().count())
    }

    /// A file and line for a format in which every finding must have one.
    pub fn anchor(&self) -> (&str, Option<u32>) {
        match (&self.file, &self.record) {
            (Some(file), _) => (file, self.line),
            (None, record) => (record.as_deref().unwrap_or(crate::config::FILE), None),
        }
    }

    /// `src/pay.js:3`, or the message that it is about.
    pub fn location(&self) -> Option<String> {
        self.file.as_ref().map(|file| crate::text::place(file, self.line)).or_else(|| self.origin.clone())
    }
}
