//! Widens grounded code to its callers, one hop at a time.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::importers::Importers;
use super::languages;
use super::possible_callers::{self, Names};
use super::workspace::{Resolved, Symbol, Workspace};
use crate::model::{CodeLocation, ReachReceipt, Via};
use crate::settings::codeowners::Codeowners;
use crate::util::error::Result;
use crate::util::rank::page_rank;

#[derive(Default)]
struct Reached {
    code: Vec<CodeLocation>,
    index: HashMap<Symbol, usize>,
    /// From caller to callee.
    calls: BTreeSet<(usize, usize)>,
    unresolved: BTreeSet<(String, usize)>,
}

impl Reached {
    fn add(&mut self, code: CodeLocation) -> usize {
        let symbol = Symbol { file: code.file.clone(), name: code.symbol.clone() };
        let index = *self.index.entry(symbol).or_insert(self.code.len());
        self.code.extend((index == self.code.len()).then_some(code));
        index
    }

    /// A call to a method also reaches a type that is grounded as a whole.
    fn find(&self, symbol: &Symbol) -> Option<usize> {
        let of_its_type = || {
            let (owner, _) = symbol.name.as_ref()?.rsplit_once('.')?;
            self.index.get(&Symbol { file: symbol.file.clone(), name: Some(owner.to_owned()) })
        };
        self.index.get(symbol).or_else(of_its_type).copied()
    }
}

/// The definitions that a grounded place stands for. With none, it stays the file's.
pub fn definitions(workspace: &Workspace<'_>, place: CodeLocation) -> Vec<CodeLocation> {
    if languages::of(&place.file).is_none() {
        return vec![place];
    }
    let module = workspace.module(&place.file);
    let chosen = match (place.via, place.line) {
        (Some(Via::Citation), Some(line)) => {
            Vec::from_iter(module.definition_at(line).map(|index| &module.definitions[index]))
        }
        _ => module.definitions.iter().collect(),
    };
    let code: Vec<CodeLocation> = chosen
        .iter()
        .map(|definition| CodeLocation {
            symbol: Some(definition.name.clone()),
            line: Some(definition.line),
            ..place.clone()
        })
        .collect();
    if code.is_empty() { vec![place] } else { code }
}

pub fn widen(
    workspace: &Workspace<'_>,
    grounded: Vec<CodeLocation>,
    depth: usize,
) -> Result<(Vec<CodeLocation>, ReachReceipt)> {
    let mut reached = Reached::default();
    for code in grounded.into_iter().flat_map(|place| definitions(workspace, place)) {
        reached.add(code);
    }
    let codeowners = Codeowners::read(workspace.loaded.snapshot())?;
    let mut importers = None;
    for hops in 1..=depth {
        let (mut frontier, mut methods) = (Names::new(), BTreeMap::<(&str, &str), Vec<&str>>::new());
        for (file, name) in reached
            .code
            .iter()
            .filter(|code| code.hops + 1 == hops)
            .filter_map(|code| Some((&code.file, code.symbol.as_ref()?)))
        {
            frontier.entry(file.clone()).or_default().extend(name.rsplit('.').next().map(str::to_owned));
            if let Some((owner, method)) = name.rsplit_once('.') {
                methods.entry((file, owner)).or_default().push(method);
            }
        }
        if frontier.is_empty() {
            break;
        }
        let importers = importers.get_or_insert_with(|| Importers::index(workspace));
        let mut possible_callers = possible_callers::by_imports(workspace, importers, frontier);
        for ((file, owner), methods) in methods {
            possible_callers::add_holders(
                workspace,
                importers,
                (file, owner),
                &methods,
                &mut possible_callers,
            );
        }
        for (file, names) in possible_callers {
            add_callers(workspace, &mut reached, &file, &names, hops, &codeowners);
        }
    }

    let Reached { mut code, calls, unresolved, .. } = reached;
    let ranks = page_rank(&vec![1.0; code.len()], &Vec::from_iter(calls));
    code.iter_mut().zip(ranks).for_each(|(code, rank)| code.rank = rank);
    code.sort_by(|a, b| {
        a.hops
            .cmp(&b.hops)
            .then(b.rank.total_cmp(&a.rank))
            .then_with(|| (&a.file, a.line).cmp(&(&b.file, b.line)))
    });
    Ok((code, ReachReceipt { files_parsed: workspace.parsed(), unresolved_calls: unresolved.len() }))
}

fn add_callers(
    workspace: &Workspace<'_>,
    reached: &mut Reached,
    file: &str,
    names: &BTreeSet<String>,
    hops: usize,
    codeowners: &Codeowners,
) {
    let module = workspace.module(file);
    for (position, call) in module
        .calls
        .iter()
        .enumerate()
        .filter(|(_, call)| call.path.iter().rev().take(2).any(|name| names.contains(name)))
    {
        let callee = match workspace.resolve(file, call) {
            Resolved::Here(symbol) => {
                reached.find(&symbol).filter(|callee| reached.code[*callee].hops < hops)
            }
            Resolved::Unknown if call.path.last().is_some_and(|name| names.contains(name)) => {
                reached.unresolved.insert((file.to_owned(), position));
                None
            }
            _ => None,
        };
        let Some(callee) = callee else { continue };
        let CodeLocation { symbol, decision, chain, .. } = &reached.code[callee];
        let caller = reached.add(CodeLocation {
            file: file.to_owned(),
            symbol: module.caller_of(call),
            line: Some(call.line),
            hops,
            rank: 0.0,
            decision: decision.clone(),
            via: None,
            chain: symbol.iter().chain(chain).cloned().collect(),
            owners: codeowners.owners(file),
        });
        reached.calls.extend((caller != callee).then_some((caller, callee)));
    }
}
