//! JSON. Fields may be added to schema 1; none is removed or changes its meaning.

use std::cell::RefCell;
use std::io::{self, Write};

use serde::{Serialize, Serializer};

use super::{Outcome, Receipt, Status, terminal};
use crate::error::Result;
use crate::gate::{Finding, Site, Via};
use crate::graph::{Graph, Hop, Verdict};
use crate::rule::{Rule, Severity};

const SCHEMA: u32 = 1;

#[derive(Serialize)]
pub struct Versioned<T> {
    schema: u32,
    #[serde(flatten)]
    body: T,
}

pub fn versioned<T>(body: T) -> Versioned<T> {
    Versioned { schema: SCHEMA, body }
}

/// A list that is written as it is made, once.
struct Streamed<I>(RefCell<I>);

impl<I: Iterator<Item: Serialize>> Serialize for Streamed<I> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(&mut *self.0.borrow_mut())
    }
}

pub fn streamed<I: Iterator<Item: Serialize>>(items: I) -> impl Serialize {
    Streamed(RefCell::new(items))
}

/// Writes `##[` with an escape, since a GitHub runner obeys it anywhere in a line.
struct Defused;

impl serde_json::ser::Formatter for Defused {
    fn write_string_fragment<W: ?Sized + Write>(&mut self, writer: &mut W, fragment: &str) -> io::Result<()> {
        if fragment.contains("##[") {
            writer.write_all(fragment.replace("##[", "##\\u005b").as_bytes())
        } else {
            writer.write_all(fragment.as_bytes())
        }
    }
}

pub fn print(value: &impl Serialize) -> Result<()> {
    terminal::write_stdout(|out| {
        value.serialize(&mut serde_json::Serializer::with_formatter(&mut *out, Defused))?;
        out.write_all(b"\n")
    })
}

pub fn text(value: &impl Serialize) -> String {
    let mut bytes = Vec::new();
    // Memory takes every write, and our keys are all text.
    let _ = value.serialize(&mut serde_json::Serializer::with_formatter(&mut bytes, Defused));
    String::from_utf8_lossy(&bytes).into_owned() + "\n"
}

pub fn records(statuses: impl Iterator<Item = Status>) -> impl Serialize {
    #[derive(Serialize)]
    struct Records<T> {
        records: T,
    }
    versioned(Records { records: streamed(statuses) })
}

pub fn check(outcome: &Outcome) -> impl Serialize {
    #[derive(Serialize)]
    struct Check<'a, T> {
        passed: bool,
        findings: T,
        invalidated: &'a [String],
        receipt: Receipt,
    }
    let findings = streamed(outcome.findings.iter().map(|finding| Found::new(&outcome.graph, finding)));
    versioned(Check {
        passed: outcome.passed(),
        findings,
        invalidated: &outcome.invalidated,
        receipt: outcome.receipt,
    })
}

/// A finding, with its path spelt out.
#[derive(Serialize)]
pub struct Found<'a> {
    rule: Rule,
    severity: Severity,
    verdict: Option<Verdict>,
    via: Option<Via>,
    file: Option<&'a str>,
    line: Option<u32>,
    origin: Option<&'a str>,
    decision: Option<&'a str>,
    record: Option<&'a str>,
    path: Vec<Hop>,
    path_length: usize,
    cause: Option<String>,
    reason: Option<String>,
    successors: Vec<String>,
    message: &'a str,
    help: &'a str,
    excuse: Option<&'a str>,
    repeats: usize,
    affected: Vec<String>,
    code: &'a [Site],
}

impl<'a> Found<'a> {
    pub fn new(graph: &Graph, finding: &'a Finding) -> Self {
        let trail = finding.node.map(|node| graph.trail(node)).unwrap_or_default();
        let cause = finding.node.and_then(|node| graph.cause(node));
        Self {
            rule: finding.rule,
            severity: finding.severity,
            verdict: finding.verdict,
            via: finding.via,
            file: finding.file.as_deref(),
            line: finding.line,
            origin: finding.origin.as_deref(),
            decision: finding.decision.as_deref(),
            record: finding.record.as_deref(),
            path: trail.hops,
            path_length: trail.length,
            reason: cause.as_ref().map(|cause| cause.reason.clone()),
            successors: cause.as_ref().map(|cause| cause.successors.clone()).unwrap_or_default(),
            cause: cause.map(|cause| cause.id),
            message: &finding.message,
            help: &finding.help,
            excuse: finding.excuse.as_deref(),
            repeats: finding.repeats,
            affected: graph.ids(&finding.affected),
            code: &finding.code,
        }
    }
}
