use crate::gate::context::Context;
use crate::graph::index::OutdatedIndex;
use crate::model::{Finding, Grouping, Rule, RuleKind, Severity};
use crate::util::error::Result;

pub static RULE: Rule = Rule {
    name: "outdated-index",
    summary: "A list of the records differs from them",
    severity: Severity::Note,
    grouping: Grouping::Together,
    kind: RuleKind::Advisory,
};

pub(in crate::gate) fn check(context: &Context<'_>) -> Result<Vec<Finding>> {
    let finding = |index: &OutdatedIndex| Finding {
        decision: Some(index.file.clone()),
        ..Finding::new(
            &RULE,
            format!("the list of records in {} is out of date", index.file),
            "write it afresh: cavdax fix",
        )
        .at(&index.file, Some(index.line))
    };
    Ok(context.change.consequences.outdated_indexes.iter().map(finding).collect())
}
