//! GitLab's Code Quality report.

use serde::Serialize;
use serde_json::json;

use super::github::path_line;
use super::{Outcome, json};
use crate::rule::Severity;

pub fn check(outcome: &Outcome) -> impl Serialize {
    json::streamed(outcome.fingerprinted().map(|(finding, fingerprint)| {
        let (file, line) = finding.anchor();
        let parts = [
            Some(finding.message.clone()),
            path_line(&outcome.graph, finding),
            Some(finding.excuse.as_ref().unwrap_or(&finding.help).clone()),
        ];
        let severity = match finding.severity {
            Severity::Error => "blocker",
            Severity::Warning => "minor",
            Severity::Note | Severity::Off => "info",
        };
        json!({
            "description": parts.into_iter().flatten().collect::<Vec<_>>().join(". "),
            "check_name": finding.rule.name(),
            "fingerprint": fingerprint,
            "severity": severity,
            "location": {"path": file, "lines": {"begin": line.unwrap_or(1)}},
        })
    }))
}
