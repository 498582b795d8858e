//! What goes stale when a record or a premise stops holding.

use std::collections::{BTreeSet, HashSet};

use crate::engine::LoadedRepo;
use crate::model::{CodeLocation, Impact, NodeId, Premise, PremiseState, Site, Via};
use crate::premises::packages::Package;
use crate::records::mentions::{LIKELY, Mention, PackageName, STRONG};
use crate::util::error::Result;

/// Evaluates the premise itself: `npm:express` may hold although the `npm:express@4` that records name is broken.
fn holds(loaded: &LoadedRepo<'_>, premise: &str) -> bool {
    let commits = loaded.commits();
    let evaluator = loaded.evaluator(&commits);
    let status = Premise::parse(premise).condition().and_then(|condition| evaluator.evaluate(condition).ok());
    status.is_some_and(|status| status.state != PremiseState::Broken)
}

/// Lists only the code that is grounded in what goes stale. `reach::impact` adds its callers.
pub fn impact(loaded: &LoadedRepo<'_>, text: &str) -> Result<Impact> {
    let graph = &loaded.graph;
    let causes = loaded.subject(text)?;
    let affected = graph.stale_with(&causes);
    let is_affected = |node: &NodeId| graph.decisions().contains(node) && !graph.standing(*node).is_retired();
    let decisions: Vec<NodeId> = affected[causes.len()..].iter().copied().filter(is_affected).collect();
    let sites = if affected.is_empty() { Vec::new() } else { loaded.sites(&loaded.files, &affected)? };
    let grounded: BTreeSet<&str> = sites.iter().map(|(_, site)| site.file.as_str()).collect();
    let mut written = loaded.files_written_under(&affected)?;
    written.retain(|(_, file)| !grounded.contains(file.as_str()));
    let site = |(record, file): (NodeId, String)| Site {
        file,
        line: None,
        decision: graph.id(record).to_owned(),
        via: Via::Message,
        owners: Vec::new(),
    };
    let reached = HashSet::from_iter(affected.iter().copied());
    let named = loaded.named_paths()?;
    Ok(Impact {
        written_under: written.into_iter().map(site).collect(),
        subject: text.to_owned(),
        fallen: !causes.is_empty()
            && causes.iter().all(|node| graph.stale(*node).is_some())
            && !holds(loaded, text),
        is_named: !causes.is_empty(),
        would_drift: would_drift(loaded, text, &reached, &named)?,
        named: named
            .into_iter()
            .filter(|(record, _)| reached.contains(record))
            .map(|(_, site)| site)
            .collect(),
        decisions: graph.ids(&decisions),
        titles: decisions.iter().map(|record| graph.records[*record].title.clone()).collect(),
        code: sites.into_iter().map(|(_, site)| CodeLocation::from(site)).collect(),
        elsewhere: loaded.engine().dependents_elsewhere(loaded.config(), graph, &causes)?,
        repositories: loaded.dependent_repositories(&affected)?,
        receipt: Default::default(),
    })
}

/// The records outside `affected` whose own words rest on the subject.
fn would_drift(
    loaded: &LoadedRepo<'_>,
    subject: &str,
    affected: &HashSet<NodeId>,
    named_paths: &[(NodeId, Site)],
) -> Result<Vec<String>> {
    let (graph, mentions) = (&loaded.graph, loaded.mentions()?);
    let mut records: BTreeSet<NodeId> = BTreeSet::new();
    if let Premise::Condition(asked) = Premise::parse(subject) {
        let breaks =
            |premise: String| Premise::parse(&premise).condition().is_some_and(|other| asked.breaks(other));
        records.extend(
            named_paths
                .iter()
                .filter(|(_, site)| breaks(format!("path:{}", site.file)))
                .map(|(record, _)| *record),
        );
        let names_symbol = |record: &NodeId| {
            mentions[*record].symbols.iter().any(|symbol| breaks(format!("symbol:{}", symbol.named)))
        };
        records.extend(graph.decisions().filter(names_symbol));
        let prefix = asked.kind().prefix();
        let names =
            Package { premise: format!("{prefix}:{}", asked.terms.subject), major: None, is_own: false }
                .names();
        let is_it = |mention: &Mention<PackageName>| {
            let range = mention.named.major.map(|major| format!("@{major}")).unwrap_or_default();
            mention.strength >= STRONG
                && names.contains(&Package::comparable(&mention.named.name))
                && breaks(format!("{prefix}:{}{range}", asked.terms.subject))
        };
        // A package that no manifest declares cannot leave one.
        if asked.kind().ecosystem().is_some() && holds(loaded, subject) {
            records.extend(graph.decisions().filter(|record| mentions[*record].packages.iter().any(is_it)));
        }
    } else {
        let asked = loaded.resolve(subject);
        let names_it = |record: &NodeId| {
            let likely = mentions[*record].records.iter().filter(|mention| mention.strength >= LIKELY);
            likely
                .filter_map(|mention| graph.only_record(&mention.named, *record))
                .any(|other| asked.contains(&other) && graph.may_rest_on(*record, other))
        };
        records.extend(graph.decisions().filter(names_it));
    }
    Ok(records
        .into_iter()
        .filter(|record| !affected.contains(record))
        .map(|record| graph.id(record).to_owned())
        .collect())
}
