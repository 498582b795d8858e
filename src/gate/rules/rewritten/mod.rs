mod terms;
mod wording;

use std::collections::{BTreeSet, HashMap};

use self::wording::{Rewrite, Wording};
use crate::code::names::{is_compound, names};
use crate::departures::symbols;
use crate::gate::Change;
use crate::gate::context::Context;
use crate::graph::Graph;
use crate::model::{Detail, Finding, Grouping, NodeId, Rule, RuleKind, Severity, Site};
use crate::records::document::Document;
use crate::records::mentions::as_path;
use crate::settings::waiver::WAIVER;
use crate::util::error::Result;
use crate::util::text::{count, list, shell_word};

pub static RULE: Rule = Rule {
    name: "rewritten",
    summary: "The change alters what a record in force decides",
    severity: Severity::Note,
    grouping: Grouping::ByDecision,
    kind: RuleKind::Advisory,
};

pub(in crate::gate) fn check(context: &Context<'_>) -> Result<Vec<Finding>> {
    let Change { before, local_after: graph, files_before, files, repository, .. } = *context.change;
    let edited = context.own_records().filter(|_| !context.is_whole_tree());
    let edited = edited.filter_map(|new| Some((context.earlier(new)?, new))).filter(|&(old, new)| {
        before.standing(old).in_force()
            && graph.standing(new).in_force()
            && before.records[old].fingerprint != graph.records[new].fingerprint
            // A record that amends it is the proper way to alter it.
            && graph.nodes[new].amended_by.len() <= before.nodes[old].amended_by.len()
    });
    let paths = |&(old, new): &(NodeId, NodeId)| (&before.records[old].path, &graph.records[new].path);
    let is_frozen = context.change.config.severity(&RULE) == Some(Severity::Error);
    let mut wordings = Vec::new();
    for in_file in Vec::from_iter(edited).chunk_by(|a, b| paths(a) == paths(b)) {
        let (old_path, path) = paths(&in_file[0]);
        let (old_text, text) = (files_before.text_or_empty(old_path)?, files.text_or_empty(path)?);
        let (old_document, document) = (Document::parse(old_path, &old_text)?, Document::parse(path, &text)?);
        for &(old, new) in in_file {
            let wording = Wording::of(&before.records[old], &old_document, &graph.records[new], &document);
            wordings.push((new, wording));
        }
    }
    let rewrites = wordings.iter().zip(gone_names(context.change, &wordings)?);
    let rewrites = Vec::from_iter(
        rewrites.filter_map(|((record, wording), gone)| Some((*record, wording.rewrite(&gone, is_frozen)?))),
    );
    if rewrites.is_empty() {
        return Ok(Vec::new());
    }
    let mut code: HashMap<NodeId, Vec<Site>> = HashMap::new();
    for (record, site) in
        repository.sites(graph, &Vec::from_iter(rewrites.iter().map(|(record, _)| *record)))?
    {
        code.entry(record).or_default().push(site);
    }
    let with_code =
        |(record, rewrite)| finding(graph, record, rewrite, code.remove(&record).unwrap_or_default());
    Ok(rewrites.into_iter().map(with_code).collect())
}

/// For each record, the dropped code spans that name a path or a symbol which is gone. Correcting one mends a drift,
/// and is no rewrite.
fn gone_names<'w>(change: &Change<'_>, wordings: &'w [(NodeId, Wording)]) -> Result<Vec<Vec<&'w str>>> {
    let (mut gone, mut in_code) = (vec![Vec::new(); wordings.len()], Vec::new());
    for (position, (record, wording)) in wordings.iter().enumerate() {
        for span in wording.dropped_spans() {
            match as_path(span, false, &change.local_after.records[*record].path) {
                Some(path) if span.contains(':') || !change.files.exists(&path)? => gone[position].push(span),
                Some(_) => {}
                None => in_code.extend(
                    names(span).filter(|(_, name)| is_compound(name)).map(|(_, name)| (position, span, name)),
                ),
            }
        }
    }
    // The search may read all the code, so one serves every record.
    let sought = Vec::from_iter(BTreeSet::from_iter(in_code.iter().map(|(.., name)| *name)));
    let absent = symbols::absent_from(change.files, change.changed, &change.config.exclude, sought)?;
    for (position, span, _) in in_code.into_iter().filter(|(.., name)| absent.contains(name)) {
        gone[position].push(span);
    }
    Ok(gone)
}

fn finding(graph: &Graph, record: NodeId, Rewrite { line, quote }: Rewrite, code: Vec<Site>) -> Finding {
    /// If a change rewrote a whole chain, each of its records would list all the later ones.
    const MOST_FOLLOWED: usize = 100;
    let id = graph.id(record);
    let mut dependents = graph.nearest_stale_with(&[record], MOST_FOLLOWED);
    let at_least = if dependents.len() < MOST_FOLLOWED { "" } else { ", at least" };
    dependents.retain(|node| {
        *node != record && graph.decisions().contains(node) && graph.standing(*node).in_force()
    });
    let records = graph.ids(&dependents);
    let reliance = [
        (!records.is_empty()).then(|| format!("; resting on it{at_least}: {}", list(&records, 6))),
        (!code.is_empty()).then(|| format!("; grounded in it: {}", count(code.len(), "place"))),
    ];
    let message = format!(
        "this change rewrites what {id} decides{}",
        String::from_iter(reliance.into_iter().flatten())
    );
    let help = format!(
        "keep the old words, and record the new decision: cavdax new <title> --amends {0}, or --supersedes {0}; \
         or if it decides the same, add to the commit message: {WAIVER} {id} <reason>",
        shell_word(id)
    );
    Finding::new(&RULE, message, help).in_record(graph, record, line).with(Detail::Rewritten {
        quote,
        records,
        code,
    })
}
