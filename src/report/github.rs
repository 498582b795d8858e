//! Workflow commands, which GitHub shows as annotations on the changed lines.

use super::terminal::{defused, safe};
use crate::model::{CheckResult, Finding, Severity, Staleness};
use crate::util::error::Error;
use crate::util::text::clip;

/// GitHub shows no more of each severity for one step.
const MOST_ANNOTATIONS: usize = 10;
const LONGEST_LINE: usize = 1200;

fn data(text: &str) -> String {
    defused(&safe(&clip(text, LONGEST_LINE))).replace('%', "%25")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}

/// "DEC-102 → F-Auth-v1 → ADR-001 (superseded by ADR-002)".
pub fn path_line(finding: &Finding) -> Option<String> {
    let Staleness { path: violation_path, cause, .. } = finding.staleness.as_deref()?;
    let mut ids: Vec<&str> = violation_path.declared().map(|(_, hop)| hop.id.as_str()).collect();
    ids.dedup();
    Some(format!("{} ({})", ids.join(" → "), cause.reason))
}

pub fn annotations(outcome: &CheckResult) -> String {
    let mut text = String::new();
    for (severity, command) in
        [(Severity::Error, "error"), (Severity::Warning, "warning"), (Severity::Note, "notice")]
    {
        for finding in
            outcome.findings.iter().filter(|finding| finding.severity == severity).take(MOST_ANNOTATIONS)
        {
            let properties = [
                finding.file.as_ref().map(|file| format!("file={}", property(file))),
                finding.line.map(|line| format!("line={line}")),
                finding.columns().map(|columns| format!("col={},endColumn={}", columns.start, columns.end)),
                Some(format!("title=cavdax {}", finding.tag())),
            ];
            let advice = if severity == Severity::Note { finding.advice() } else { finding.help.clone() };
            let lines = [
                Some(finding.message.clone()),
                finding.origin.as_ref().map(|origin| format!("in {origin}")),
                path_line(finding),
                Some(advice),
                Some(format!("about this rule: {}", finding.rule.reference())),
            ];
            let message: Vec<String> = lines.iter().flatten().map(|line| data(line)).collect();
            text += &format!(
                "::{command} {}::{}\n",
                properties.into_iter().flatten().collect::<Vec<_>>().join(","),
                message.join("%0A")
            );
        }
    }
    text
}

/// The step's outputs: the first error's verdict, and the number of errors.
pub fn outputs(outcome: &CheckResult) -> String {
    let errors = || outcome.findings.iter().filter(|finding| finding.is_error());
    let verdict = errors()
        .find_map(|finding| finding.verdict)
        .map_or(if outcome.passed() { "APPROVED" } else { "BLOCKED" }, |verdict| verdict.name());
    format!("verdict={verdict}\ncount={}\n", outcome.count(Severity::Error))
}

/// The annotation for a check that could not be made.
pub fn failure(error: &Error) -> String {
    format!("::error title=cavdax could not check::{}%0A{}\n", data(&error.cause), data(&error.fix))
}
