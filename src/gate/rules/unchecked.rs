use crate::gate::Limit;
use crate::gate::context::Context;
use crate::model::{CONFIG_FILE, Finding, Grouping, Rule, RuleKind, Severity, Unchecked};
use crate::util::error::Result;

pub static RULE: Rule = Rule {
    name: "unchecked",
    summary: "A premise or a server was not consulted",
    severity: Severity::Warning,
    grouping: Grouping::Together,
    kind: RuleKind::Condition,
};

pub fn check(context: &Context<'_>) -> Result<Vec<Finding>> {
    let finding = |gap: Unchecked| Finding {
        line: gap.line,
        file: gap.file,
        ..Finding::new(&RULE, gap.message, gap.help)
    };
    let mut findings: Vec<Finding> = context.graph.unchecked().into_iter().map(finding).collect();
    let config = context.change.config;
    let unread = config.unread_folders().chain(config.slips.iter().cloned());
    findings.extend(unread.map(|(message, help)| Finding {
        severity: Severity::Note,
        ..Finding::new(&RULE, message, help).at(CONFIG_FILE, None)
    }));
    if context.change.limits.contains(&Limit::NoBase) {
        let message = "no default branch was found, so only uncommitted work was checked";
        findings.push(Finding::new(
            &RULE,
            message,
            "set `base` in cavdax.toml, or name one: cavdax check --base REV",
        ));
    }
    Ok(findings)
}
