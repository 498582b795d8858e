use crate::gate::context::Context;
use crate::gate::groundings::Grounding;
use crate::graph::published::Lookup;
use crate::graph::{Graph, advice};
use crate::model::{Finding, Grouping, Rule, RuleKind, Severity, Verdict, Via};
use crate::scan::Target;
use crate::util::error::Result;

pub static RULE: Rule = Rule {
    name: "unknown-decision",
    summary: "A marker or message names an id that no record has",
    severity: Severity::Error,
    grouping: Grouping::ByDecision,
    kind: RuleKind::Change,
};

pub fn check(context: &Context<'_>) -> Result<Vec<Finding>> {
    Ok(context.groundings.iter().filter_map(|grounding| finding(context.graph, grounding)).collect())
}

fn finding(graph: &Graph, grounding: &Grounding<'_>) -> Option<Finding> {
    let id = match &grounding.target {
        _ if grounding.via().is_none_or(|via| via == Via::Citation) => return None,
        Target::Unknown(id) => id,
        Target::Node(node) if matches!(graph.lookup(*node), Some(Lookup::Missing)) => graph.id(*node),
        Target::Node(_) | Target::Foreign(_) => return None,
    };
    Some(grounding.report(Finding {
        verdict: Some(Verdict::UnknownDecision),
        decision: Some(id.to_owned()),
        ..Finding::new(&RULE, format!("no record is called {id}"), advice::unknown_help(graph, id))
    }))
}
