//! GitLab's Code Quality report.

use serde::Serialize;
use serde_json::json;

use super::github::path_line;
use super::json;
use crate::model::{CheckResult, Severity};

pub fn check(outcome: &CheckResult) -> impl Serialize {
    json::streamed(outcome.fingerprinted().map(|(finding, fingerprint)| {
        let (file, line) = finding.anchor().unwrap_or((&outcome.some_file, None));
        let parts = [Some(finding.message.clone()), path_line(finding), Some(finding.advice())];
        let severity = match finding.severity {
            Severity::Error => "blocker",
            Severity::Warning => "minor",
            Severity::Note | Severity::Off => "info",
        };
        json!({
            "description": parts.into_iter().flatten().collect::<Vec<_>>().join(". "),
            "check_name": finding.rule.name,
            "fingerprint": fingerprint,
            "severity": severity,
            "location": {"path": file, "lines": {"begin": line.unwrap_or(1)}},
        })
    }))
}
