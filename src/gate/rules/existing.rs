use std::collections::BTreeSet;

use crate::gate::context::Context;
use crate::model::{Finding, Grouping, Rule, RuleKind, Severity};
use crate::scan::Scan;
use crate::util::error::Result;
use crate::util::text::{count, list};

pub static RULE: Rule = Rule {
    name: "existing",
    summary: "Touched files already had stale citations",
    severity: Severity::Note,
    grouping: Grouping::Together,
    kind: RuleKind::Condition,
};

pub fn check(context: &Context<'_>) -> Result<Vec<Finding>> {
    let touched: Vec<&Scan> = context.scans.iter().filter(|scan| !scan.existing.is_empty()).collect();
    if touched.is_empty() {
        return Ok(Vec::new());
    }
    let cited: Vec<&str> =
        touched.iter().flat_map(|scan| &scan.existing).map(|node| context.graph.id(*node)).collect();
    let ids = Vec::from_iter(cited.iter().copied().collect::<BTreeSet<_>>());
    let message = format!(
        "{} already had {} of {}",
        count(touched.len(), "touched file"),
        count(cited.len(), "stale citation"),
        list(&ids, 5)
    );
    Ok(vec![Finding::new(&RULE, message, "they do not block; to list them: cavdax check --all")])
}
