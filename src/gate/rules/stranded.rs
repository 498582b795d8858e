use std::collections::{HashMap, HashSet};

use crate::gate::Change;
use crate::gate::context::Context;
use crate::graph::Graph;
use crate::model::{Detail, Finding, Grouping, NodeId, Rule, RuleKind, Severity, Site, Via};
use crate::settings::codeowners::Codeowners;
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
    let change = context.change;
    let graph = change.local_after;
    let retired = change.newly_retired(graph);
    if retired.is_empty() {
        return Ok(Vec::new());
    }
    let mut code: HashMap<NodeId, Vec<Site>> = retired.iter().map(|record| (*record, Vec::new())).collect();
    let with_facts: Vec<NodeId> = graph
        .all_nodes()
        .filter(|node| graph.record_of(*node).is_some_and(|record| code.contains_key(&record)))
        .collect();
    let cited = change.repository.sites(graph, &with_facts)?;
    for (node, site) in cited.into_iter().chain(ungoverned(context, &retired)?) {
        code.entry(graph.record_of(node).unwrap_or(node)).or_default().push(site);
    }

    let mut written: HashMap<NodeId, Vec<String>> = HashMap::new();
    for (record, file) in change.repository.files_written_under(graph, &retired)? {
        written.entry(record).or_default().push(file);
    }

    let mut findings = Vec::new();
    for record in retired {
        let code = code.remove(&record).unwrap_or_default();
        let elsewhere = change.repository.dependents_elsewhere(graph, record)?;
        let listed: HashSet<&String> = code.iter().map(|site| &site.file).collect();
        let mut written = written.remove(&record).unwrap_or_default();
        written.retain(|file| !listed.contains(file));
        if !code.is_empty() || !written.is_empty() || !elsewhere.is_empty() {
            findings.push(finding(context.graph, record, code, written, elsewhere));
        }
    }
    Ok(findings)
}

/// A successor in force inherits a record's scope. Without one, its files are left ungoverned.
fn ungoverned(context: &Context<'_>, retired: &[NodeId]) -> Result<Vec<(NodeId, Site)>> {
    let Change { before, local_after: graph, files, repository, .. } = *context.change;
    let has_heir =
        |record: &NodeId| graph.live_successors(*record).iter().any(|next| graph.standing(*next).in_force());
    let heirless: HashMap<NodeId, NodeId> = retired
        .iter()
        .filter(|record| !has_heir(record))
        .filter_map(|record| Some((context.earlier(*record)?, *record)))
        .collect();
    if heirless.is_empty() || !before.has_scopes() {
        return Ok(Vec::new());
    }
    let codeowners = Codeowners::read(files)?;
    let mut sites = Vec::new();
    for file in repository.all_files()? {
        for record in before.scopes_of(&file.path).iter().filter_map(|scope| heirless.get(&scope.record)) {
            let (decision, owners) = (graph.id(*record).to_owned(), codeowners.owners(&file.path));
            sites.push((
                *record,
                Site { file: file.path.clone(), line: None, decision, via: Via::Governs, owners },
            ));
        }
    }
    Ok(sites)
}

fn finding(
    graph: &Graph,
    record: NodeId,
    code: Vec<Site>,
    written_under: Vec<String>,
    elsewhere: Vec<String>,
) -> Finding {
    let id = graph.id(record);
    let (governed, citing): (Vec<&Site>, Vec<&Site>) = code.iter().partition(|site| site.via == Via::Governs);
    let left = [
        (!citing.is_empty()).then(|| format!("{} citing it", count(citing.len(), "line"))),
        (!governed.is_empty())
            .then(|| format!("{} with no record to govern them", count(governed.len(), "file"))),
        (!written_under.is_empty())
            .then(|| format!("{} that commits wrote under it", count(written_under.len(), "file"))),
    ];
    let left = Vec::from_iter(left.into_iter().flatten());
    let effects = [
        (!left.is_empty()).then(|| format!("leaves {}", left.join(" and "))),
        (!elsewhere.is_empty()).then(|| format!("makes {} stale", list(&elsewhere, 6))),
    ];
    let message = format!(
        "this change retires {id}, and {}",
        effects.into_iter().flatten().collect::<Vec<_>>().join(", and ")
    );
    let help = match graph.live_successors(record) {
        _ if code.is_empty() && elsewhere.is_empty() => {
            "nothing will be blocked; see whether those files still follow the old decision".to_owned()
        }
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
    let (file, line) = graph.evidence(record).map_or_else(
        || (graph.records[record].path.clone(), None),
        |evidence| (evidence.file, Some(evidence.line)),
    );
    Finding::new(&RULE, message, help).about(graph, record).at(&file, line).with(Detail::Stranded {
        code,
        written_under,
        elsewhere,
    })
}
