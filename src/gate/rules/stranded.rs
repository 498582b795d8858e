use crate::gate::Stranded;
use crate::gate::context::Context;
use crate::graph::Graph;
use crate::model::{Finding, Grouping, Rule, RuleKind, Severity, Site, Via};
use crate::util::error::Result;
use crate::util::text::{count, list, shell_word};

pub static RULE: Rule = Rule {
    name: "stranded",
    summary: "The change retires a record that code or another repository relies on",
    severity: Severity::Note,
    grouping: Grouping::ByDecision,
    kind: RuleKind::Advisory,
};

pub(in crate::gate) fn check(context: &Context<'_>) -> Result<Vec<Finding>> {
    Ok(context.change.consequences.stranded.iter().map(|stranded| finding(context.graph, stranded)).collect())
}

fn finding(graph: &Graph, Stranded { record, code, elsewhere }: &Stranded) -> Finding {
    let id = graph.id(*record);
    let (governed, citing): (Vec<&Site>, Vec<&Site>) = code.iter().partition(|site| site.via == Via::Governs);
    let effects = [
        (!citing.is_empty()).then(|| format!("leaves {} citing it", count(citing.len(), "line"))),
        (!governed.is_empty())
            .then(|| format!("leaves {} with no record to govern them", count(governed.len(), "file"))),
        (!elsewhere.is_empty()).then(|| format!("makes {} stale", list(elsewhere, 6))),
    ];
    let message = format!(
        "this change retires {id}, and {}",
        effects.into_iter().flatten().collect::<Vec<_>>().join(", and ")
    );
    let help = match graph.live_successors(*record) {
        _ if code.is_empty() => {
            "tell those repositories: their next change that relies on it will be blocked".to_owned()
        }
        [successor] if !citing.is_empty() => format!(
            "a new citation of {id} will be blocked; where the code follows {} already: cavdax fix {}",
            graph.id(*successor),
            shell_word(id)
        ),
        _ => format!(
            "a new citation of {id} will be blocked; move that code onto a record in force, or plan its removal"
        ),
    };
    let place = graph.evidence(*record).map_or_else(
        || (graph.records[*record].path.clone(), None),
        |evidence| (evidence.file, Some(evidence.line)),
    );
    Finding {
        code: code.clone(),
        elsewhere: elsewhere.clone(),
        ..Finding::new(&RULE, message, help).about(graph, *record).at(&place.0, place.1)
    }
}
