use crate::gate::context::Context;
use crate::gate::groundings::Grounding;
use crate::model::{Finding, Grouping, Rule, RuleKind, Severity, Standing, Via};
use crate::scan::Target;
use crate::util::error::Result;

pub static RULE: Rule = Rule {
    name: "proposed-citation",
    summary: "Code cites a record that is still proposed",
    severity: Severity::Off,
    grouping: Grouping::ByDecision,
    kind: RuleKind::Advisory,
};

pub fn check(context: &Context<'_>) -> Result<Vec<Finding>> {
    let graph = context.graph;
    let finding = |grounding: &Grounding<'_>| {
        let (&Target::Node(node), Some(Via::Citation | Via::Marker)) = (&grounding.target, grounding.via())
        else {
            return None;
        };
        let record = graph.record(node).filter(|_| graph.standing(node) == Standing::Proposed)?;
        let help = format!("accept it first, in {}; or wait with this code", record.path);
        Some(
            grounding.report(
                Finding::new(&RULE, format!("{} is still proposed", record.id), help).about(graph, node),
            ),
        )
    };
    Ok(context.groundings.iter().filter_map(finding).collect())
}
