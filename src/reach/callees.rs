//! Follows a file's calls down to code that is grounded in a stale decision.

use std::collections::{HashMap, HashSet};

use indexmap::IndexSet;

use super::callers::definitions;
use super::workspace::{Resolved, Symbol, Workspace};
use crate::model::{CodeLocation, NodeId, ReachReceipt};
use crate::util::error::Result;

/// The decisions that ground each definition of a file.
type Grounds = HashMap<String, IndexSet<String>>;

pub fn stale_grounds(
    workspace: &Workspace<'_>,
    file: &str,
    depth: usize,
) -> Result<(Vec<CodeLocation>, ReachReceipt)> {
    let graph = &workspace.loaded.graph;
    let stale: Vec<_> = graph.all_nodes().filter(|node| graph.stale(*node).is_some()).collect();
    if stale.is_empty() {
        return Ok(Default::default());
    }
    let mut grounded: HashMap<String, Grounds> = HashMap::new();
    let (mut found, mut seen, mut unresolved_calls) = (Vec::new(), HashSet::new(), 0);

    // Each symbol to look into, with the call in `file` that leads to it; at first, all of the file.
    let mut frontier: Vec<(Symbol, Option<CodeLocation>)> =
        vec![(Symbol { file: file.to_owned(), name: None }, None)];
    for hops in 1..=depth {
        for (symbol, origin) in std::mem::take(&mut frontier) {
            let module = workspace.module(&symbol.file);
            let calls =
                if origin.is_none() { Vec::from_iter(&module.calls) } else { module.calls_by(&symbol.name) };
            for call in calls {
                let callee = match workspace.resolve(&symbol.file, call) {
                    Resolved::Here(callee) if callee.file != file && seen.insert(callee.clone()) => callee,
                    other => {
                        unresolved_calls += usize::from(matches!(other, Resolved::Unknown));
                        continue;
                    }
                };
                let mut route = origin
                    .clone()
                    .unwrap_or_else(|| CodeLocation::calling(file, module.caller_of(call), call.line));
                route.hops = hops;
                route.chain.extend(callee.name.clone());
                if !grounded.contains_key(&callee.file) {
                    grounded.insert(callee.file.clone(), grounds_in(workspace, &callee.file, &stale)?);
                }
                // What grounds a type grounds its methods.
                let name = callee.name.as_deref().unwrap_or_default();
                let owners = name.match_indices('.').map(|(dot, _)| &name[..dot]).chain([name]);
                let decisions = owners.filter_map(|owner| grounded[&callee.file].get(owner)).flatten();
                found.extend(
                    IndexSet::<&String>::from_iter(decisions)
                        .into_iter()
                        .map(|decision| CodeLocation { decision: decision.clone(), ..route.clone() }),
                );
                frontier.push((callee, Some(route)));
            }
        }
    }
    Ok((found, ReachReceipt { files_parsed: workspace.parsed(), unresolved_calls }))
}

fn grounds_in(workspace: &Workspace<'_>, file: &str, decisions: &[NodeId]) -> Result<Grounds> {
    let sites = workspace.loaded.sites(&Vec::from_iter(workspace.file(file).cloned()), decisions)?;
    let mut grounds = Grounds::new();
    for code in sites.into_iter().flat_map(|(_, site)| definitions(workspace, site.into())) {
        if let Some(symbol) = code.symbol {
            grounds.entry(symbol).or_default().insert(code.decision);
        }
    }
    Ok(grounds)
}
