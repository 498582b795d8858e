use crate::gate::context::Context;
use crate::graph::Graph;
use crate::model::{Finding, Grouping, NodeId, Rule, RuleKind, Severity, Standing};
use crate::util::error::Result;

pub static RULE: Rule = Rule {
    name: "outdated-status",
    summary: "A record is superseded, and its own file does not say so",
    severity: Severity::Note,
    grouping: Grouping::Together,
    kind: RuleKind::Advisory,
};

pub(in crate::gate) fn check(context: &Context<'_>) -> Result<Vec<Finding>> {
    let graph = context.change.local_after;
    let is_new = |record: &NodeId| {
        context.is_whole_tree()
            || !context.earlier(*record).is_some_and(|old| is_outdated(context.change.before, old))
    };
    let finding = |record: NodeId| {
        let (data, reason) = (&graph.records[record], graph.own_reason(record).unwrap_or_default());
        let help = if graph.nodes[record].retired_by.is_some() {
            "write that into its status, if the commit is to stay"
        } else {
            "write that into its status: cavdax fix"
        };
        Finding::new(&RULE, format!("{} is {reason}, and its own file does not say so", data.id), help)
            .in_record(graph, record, data.status_line.unwrap_or(data.line))
    };
    Ok(context
        .own_records()
        .filter(|record| is_outdated(graph, *record))
        .filter(is_new)
        .map(finding)
        .collect())
}

pub fn is_outdated(graph: &Graph, record: NodeId) -> bool {
    graph.standing(record) == Standing::Superseded && !graph.records[record].standing.is_retired()
}
