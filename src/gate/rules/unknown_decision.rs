use std::collections::HashMap;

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

/// Guessing what was meant compares the id with that of every record.
const MOST_GUESSES: usize = 50;

pub fn check(context: &Context<'_>) -> Result<Vec<Finding>> {
    let mut helps: HashMap<&str, String> = HashMap::new();
    let mut findings = Vec::new();
    for grounding in &context.groundings {
        let Some(id) = unknown_id(context.graph, grounding) else { continue };
        let may_guess = helps.len() < MOST_GUESSES;
        let help = helps.entry(id).or_insert_with(|| {
            if may_guess {
                advice::unknown_help(context.graph, id)
            } else {
                advice::CORRECT_THE_ID.to_owned()
            }
        });
        findings.push(grounding.report(Finding {
            verdict: Some(Verdict::UnknownDecision),
            decision: Some(id.to_owned()),
            ..Finding::new(&RULE, format!("no record is called {id}"), help.clone())
        }));
    }
    Ok(findings)
}

fn unknown_id<'a>(graph: &'a Graph, grounding: &'a Grounding<'_>) -> Option<&'a str> {
    match &grounding.target {
        _ if grounding.via().is_none_or(|via| via == Via::Citation) => None,
        Target::Unknown(id) => Some(id),
        Target::Node(node) if matches!(graph.lookup(*node), Some(Lookup::Missing)) => Some(graph.id(*node)),
        Target::Node(_) | Target::Foreign(_) => None,
    }
}
