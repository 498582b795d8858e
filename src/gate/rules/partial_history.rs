use crate::gate::Limit;
use crate::gate::context::Context;
use crate::model::{Finding, Grouping, Rule, RuleKind, Severity};
use crate::util::error::Result;

pub static RULE: Rule = Rule {
    name: "partial-history",
    summary: "The clone is shallow, so older commits were not read",
    severity: Severity::Warning,
    grouping: Grouping::Together,
    kind: RuleKind::Condition,
};

pub fn check(context: &Context<'_>) -> Result<Vec<Finding>> {
    let message = "this clone is shallow, so what older commits supersede or revert was not read";
    let message = if context.is_whole_tree() {
        &format!("{message}, nor what they deleted from under a record")
    } else {
        message
    };
    let help = "run `git fetch --unshallow`, or check out with `fetch-depth: 0`";
    Ok(Vec::from_iter(
        context.change.limits.contains(&Limit::ShallowClone).then(|| Finding::new(&RULE, message, help)),
    ))
}
