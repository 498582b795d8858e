use crate::gate::Mode;
use crate::gate::context::Context;
use crate::model::{Finding, Grouping, Rule, RuleKind, Severity, Verdict};
use crate::scan::{Scan, annotations};
use crate::util::error::Result;

pub static RULE: Rule = Rule {
    name: "ungrounded",
    summary: "A file that requires a grounding gains lines without one",
    severity: Severity::Error,
    grouping: Grouping::Together,
    kind: RuleKind::Change,
};

const HELP: &str = "add a comment `Grounded-in: <ID>` to the file, or that line to the commit message, naming the decision that the change follows";

pub fn check(context: &Context<'_>) -> Result<Vec<Finding>> {
    let change = context.change;
    if change.mode == Mode::BeforeMessage
        || change.messages.iter().any(|message| !annotations::in_message(&message.text).0.is_empty())
    {
        return Ok(Vec::new());
    }
    let finding = |scan: &Scan| {
        let message = format!("{} gains lines that are grounded in no decision", scan.path);
        Finding {
            verdict: Some(Verdict::NoGrounding),
            ..Finding::new(&RULE, message, HELP).at(&scan.path, scan.ungrounded)
        }
    };
    Ok(context.scans.iter().filter(|scan| scan.ungrounded.is_some()).map(finding).collect())
}
