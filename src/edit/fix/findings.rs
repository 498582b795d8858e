//! Gives a finding the edit that `fix` would make for it.

use std::collections::{HashMap, HashSet};

use super::citations::Swapper;
use super::repairs;
use crate::edit::files::FileEdits;
use crate::engine::LoadedRepo;
use crate::gate::rules::{lapsed_rule, outdated_index, outdated_status, stale_grounding};
use crate::model::{Finding, LineEdit, NodeId, Via};
use crate::util::error::Result;

/// Gives each finding that `fix` can repair its edit. The findings must be about the work tree.
pub fn attach(loaded: &LoadedRepo<'_>, findings: &mut [Finding]) -> Result<()> {
    let (graph, repairs) = (&*loaded.graph, repairs(loaded)?.found);
    let by_line: HashMap<_, _> =
        repairs.iter().rev().map(|repair| ((&repair.edit.file, repair.about), &repair.edit)).collect();
    let mut cited_in: HashMap<String, HashSet<NodeId>> = HashMap::new();
    for finding in
        findings.iter().filter(|finding| may_be_repaired(finding) && finding.via == Some(Via::Citation))
    {
        if let (Some(file), Some(id)) = (&finding.file, &finding.decision) {
            cited_in.entry(file.clone()).or_default().extend(graph.resolve_id(id, file));
        }
    }
    let swapper = Swapper::new(loaded, &Vec::from_iter(cited_in.keys().map(String::as_str)))?;
    let mut originals = FileEdits::new(loaded);
    let mut swapped: HashMap<String, Vec<String>> = HashMap::new();
    for finding in findings.iter_mut().filter(|finding| may_be_repaired(finding)) {
        let (Some(file), Some(line), Some(_)) = (&finding.file, finding.line, &finding.decision) else {
            continue;
        };
        if finding.via != Some(Via::Citation) {
            finding.fix = by_line.get(&(file, line)).map(|edit| LineEdit::clone(edit));
            continue;
        }
        let text = originals.text(file)?;
        let lines = swapped.entry(file.clone()).or_insert_with(|| {
            let new = swapper.swap(&cited_in[file], file, text).0;
            new.split_inclusive('\n')
                .zip(text.split_inclusive('\n'))
                .map(|(new, old)| if new == old { String::new() } else { new.to_owned() })
                .collect()
        });
        finding.fix = lines.get(line as usize - 1).filter(|new| !new.is_empty()).map(|new| LineEdit {
            file: file.clone(),
            line,
            removed: 1,
            text: new.clone(),
        });
    }
    Ok(())
}

pub fn may_be_repaired(finding: &Finding) -> bool {
    let is_own_cause = finding.staleness.as_ref().is_some_and(|staleness| {
        Some(&staleness.cause.id) == finding.decision.as_ref() && staleness.cause.successors.len() == 1
    });
    let is_stale = *finding.rule == stale_grounding::RULE
        && finding.excuse.is_none()
        && (finding.via == Some(Via::Record) || is_own_cause);
    is_stale || [&outdated_status::RULE, &lapsed_rule::RULE, &outdated_index::RULE].contains(&finding.rule)
}
