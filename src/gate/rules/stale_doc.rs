use crate::gate::context::Context;
use crate::gate::groundings::Grounding;
use crate::graph::advice;
use crate::model::{Finding, Grouping, Rule, RuleKind, Severity, Standing, Via};
use crate::scan::{HitKind, Target};
use crate::util::error::Result;

pub static RULE: Rule = Rule {
    name: "stale-doc",
    summary: "A document cites a stale decision as current",
    severity: Severity::Off,
    grouping: Grouping::ByCause,
    kind: RuleKind::Advisory,
};

pub fn check(context: &Context<'_>) -> Result<Vec<Finding>> {
    let graph = context.graph;
    let finding = |grounding: &Grounding<'_>| {
        let Target::Node(node) = grounding.target else { return None };
        let is_current = grounding.kind == HitKind::InDocument
            && !grounding.is_history()
            && graph.standing(node) != Standing::Rejected;
        graph.stale(node).filter(|_| is_current)?;
        let finding = Finding::new(
            &RULE,
            advice::summary(graph, node),
            "bring the text up to date, or say in it that the record was superseded",
        );
        Some(Finding { via: Some(Via::Citation), ..grounding.report(finding.resting_on(graph, node)) })
    };
    Ok(context.groundings.iter().filter_map(finding).collect())
}
