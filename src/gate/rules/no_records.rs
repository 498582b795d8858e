use crate::gate::context::Context;
use crate::model::{Finding, Grouping, Rule, RuleKind, Severity};
use crate::util::error::Result;
use crate::util::text::list;

pub static RULE: Rule = Rule {
    name: "no-records",
    summary: "No decision records were found",
    severity: Severity::Warning,
    grouping: Grouping::Together,
    kind: RuleKind::Condition,
};

pub fn check(context: &Context<'_>) -> Result<Vec<Finding>> {
    if !context.graph.records.is_empty() {
        return Ok(Vec::new());
    }
    let looked = match &context.change.config.records[..] {
        [] => "in folders such as adr/ and decisions/ at any depth, or in files such as adr-001-*.md and DECISIONS.md".to_owned(),
        folders => format!("in {}", list(folders, 8)),
    };
    let help = "name their folder with `records = [\"…\"]` in cavdax.toml, or write a first one: cavdax init";
    Ok(vec![Finding::new(&RULE, format!("nothing to check against: no decision records {looked}"), help)])
}
