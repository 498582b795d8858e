//! Turns a record's sentences into entries for `forbids`, and finds their hits in today's code.

use std::collections::{HashMap, HashSet};

use rayon::prelude::*;

use crate::code::Code;
use crate::code::imports::Project;
use crate::engine::LoadedRepo;
use crate::git::{ChangedFile, Lines};
use crate::graph::{Forbidden, ForbiddenSet, Graph, Owner};
use crate::model::{Ban, BanKind, LeftoverName, NodeId, SuggestedKey, Suggestion, is_own_file};
use crate::records::mentions::rulings::{Form, Name, Verb};
use crate::records::path_index::PathIndex;
use crate::ruled_out::{self, Codebase, RuledOut, Use, Wanted};
use crate::scan::{Suspects, packages};
use crate::settings::files;
use crate::util::error::Result;
use crate::util::text::{extension, place};

/// For each record, counting those that it has declared, so that a second run proposes nothing.
const MOST_RULES: usize = 5;
const MOST_LEFTOVERS: usize = 8;

/// What tells which kind of thing a name is.
struct Proposer<'a> {
    paths: PathIndex<'a>,
    extensions: HashSet<&'a str>,
    /// The packages that some manifest once had, by their names.
    former_packages: HashMap<u64, &'a str>,
}

/// For the records in `only`, or for all if it is empty.
pub fn suggest_rules(loaded: &LoadedRepo<'_>, only: &[NodeId]) -> Result<Vec<Suggestion>> {
    let (graph, rulings) = (&*loaded.graph, loaded.rulings()?);
    let mut all = ruled_out::all(graph, &rulings);
    all.retain(|found| holder(graph, found).is_some_and(|record| only.is_empty() || only.contains(&record)));
    if all.is_empty() {
        return Ok(Vec::new());
    }
    let proposer = Proposer::new(loaded)?;
    let proposals = Vec::from_iter(
        all.iter().filter_map(|found| Some((found, holder(graph, found)?, proposer.ban(found)?))),
    );

    let mut is_used = vec![false; proposals.len()];
    search(
        loaded,
        &Vec::from_iter(proposals.iter().map(|(found, ..)| &found.ruling.name)),
        |position, found| {
            is_used[position] = proposals[position].0.applies_to(graph, found.path)
                && !(files::is_test(found.path) && found.is_disowned);
            !is_used[position]
        },
    );
    // What a record removes from its predecessor is proposed even while the code still has it.
    let mut old_ways = HashSet::new();
    for (old, own) in graph.decisions().zip(&rulings) {
        for successor in &graph.nodes[old].successors {
            old_ways.extend(own.parts.iter().map(|part| (*successor, part.name.key())));
        }
    }
    let is_old_way = |found: &RuledOut| {
        found.ruling.verb == Verb::Removes && old_ways.contains(&(found.record(), found.ruling.name.key()))
    };
    let (mut counts, mut seen) = (HashMap::<NodeId, usize>::new(), HashSet::new());
    let mut kept = Vec::new();
    for ((found, record, ban), is_used) in proposals.into_iter().zip(is_used) {
        let count = counts.entry(record).or_default();
        if (!is_used || is_old_way(found)) && seen.insert(ban.clone()) && *count < MOST_RULES {
            *count += 1;
            let is_declared = graph.records[record].forbids.iter().any(|own| own.value.is_about(&ban));
            kept.extend((!is_declared).then_some((found, record, ban)));
        }
    }

    let hits = hits(loaded, kept.iter().map(|(_, record, ban)| (*record, ban)))?;
    let suggestion = |((found, record, ban), hits): ((&RuledOut, NodeId, Ban), Vec<String>)| Suggestion {
        node: record,
        id: graph.id(record).to_owned(),
        record: graph.records[record].path.clone(),
        key: SuggestedKey::Forbids,
        value: ban.to_string(),
        target: (found.record() != record).then(|| graph.records[found.record()].path.clone()),
        firm: false,
        line: found.ruling.line,
        quote: found.ruling.quote.clone(),
        ban: Some(ban),
        hits,
    };
    Ok(kept.into_iter().zip(hits).map(suggestion).collect())
}

/// The record in force that would get the rule. `None` for an option that was only turned down, which is no reason
/// to block.
fn holder(graph: &Graph, found: &RuledOut) -> Option<NodeId> {
    let record = match found.ruling.verb {
        Verb::TurnsDown => return None,
        Verb::AsksFor => graph.record_of(*graph.live_successors(found.record()).first()?)?,
        _ => found.record(),
    };
    graph.standing(record).in_force().then_some(record)
}

impl<'a> Proposer<'a> {
    fn new(loaded: &'a LoadedRepo<'_>) -> Result<Self> {
        let paths = loaded.files.iter().map(|file| file.path.as_str());
        let former = loaded.departures()?.packages.iter().filter(|(package, _)| !package.is_own).flat_map(
            |(package, _)| {
                package
                    .names()
                    .into_iter()
                    .map(|name| (Name::in_prose(&name).key(), package.premise.as_str()))
            },
        );
        Ok(Self {
            paths: PathIndex::new(paths.clone()),
            extensions: paths.map(extension).collect(),
            former_packages: former.collect(),
        })
    }

    /// `None` if nothing tells what the name is, or where the sentence applies.
    fn ban(&self, found: &RuledOut) -> Option<Ban> {
        let (ruling, name) = (&found.ruling, &found.ruling.name);
        let text = name.text.as_str();
        let is_file = text.contains('.') && self.extensions.contains(extension(text));
        // Code calls `Oven::heat` as `oven.heat()`, which no rule on a symbol would see.
        let is_member = text.starts_with(char::is_uppercase) && text.contains("::");
        let is_from_root = text.split_once('/').is_some_and(|(top, _)| self.paths.files_below(top) > 0);
        let ban = match (name.form, ruling.verb, self.former_packages.get(&name.key())) {
            (_, Verb::BansImport, _) => Ban::new(BanKind::Import, text),
            (.., Some(package)) => Ban::new(BanKind::Package, *package),
            (Form::Word, ..) if is_from_root && !is_file => Ban::new(BanKind::Path, text),
            (Form::Identifier, ..) => Ban::new(BanKind::Symbol, text),
            (Form::Call, ..) if !is_file && !is_member && ruling.verb != Verb::AsksFor => {
                Ban::new(BanKind::Symbol, text)
            }
            _ => return None,
        };
        let within = match &ruling.place {
            Some(place) => vec![self.pattern_for(place)?],
            None => Vec::new(),
        };
        Some(Ban { within, ..ban })
    }

    fn pattern_for(&self, place: &str) -> Option<String> {
        let written = place.trim_start_matches("./").trim_end_matches(['*', '/']);
        let path = self
            .paths
            .only(written)
            .or_else(|| self.paths.only(&written.replace("::", "/").replace('.', "/")))?;
        let is_folder = extension(path).is_empty();
        Some(format!(
            "{}{path}{}",
            if path.contains('/') { "" } else { "/" },
            if is_folder { "/" } else { "" }
        ))
    }
}

/// What only these records ask for and the code still has, each as the rule that would keep it out.
pub fn leftovers(loaded: &LoadedRepo<'_>, superseded: &[NodeId]) -> Result<Vec<LeftoverName>> {
    if superseded.is_empty() {
        return Ok(Vec::new());
    }
    let (graph, rulings) = (&*loaded.graph, loaded.rulings()?);
    let wanted = Wanted::new(graph, &rulings);
    let parts =
        superseded.iter().flat_map(|old| rulings[*old].parts.iter().map(move |part| (*old, &part.name)));
    let parts =
        Vec::from_iter(parts.filter(|(_, name)| wanted.by(name).all(|other| superseded.contains(&other))));
    let mut bans: Vec<Option<Ban>> = vec![None; parts.len()];
    search(
        loaded,
        &Vec::from_iter(parts.iter().map(|(_, name)| *name)),
        |position, Use { path, trace, .. }| {
            let is_package = trace.kind == BanKind::Package;
            let is_useful = match trace.kind {
                // A file that is there already gains nothing from a rule on new ones.
                BanKind::Path => !path.ends_with(&trace.name),
                // Such a word was found as a string, which a rule on a symbol passes over.
                BanKind::Symbol => parts[position].1.form != Form::Word,
                _ => true,
            };
            if is_useful && (is_package || bans[position].is_none()) {
                bans[position] = Some(Ban::new(trace.kind, trace.name));
            }
            !is_package
        },
    );
    let found =
        Vec::from_iter(parts.iter().zip(&bans).filter_map(|((old, _), ban)| Some((*old, ban.as_ref()?))));
    let hits = hits(loaded, found.iter().copied())?;
    let mut seen = HashSet::new();
    let found = found.into_iter().zip(hits).filter(|((_, ban), hits)| !hits.is_empty() && seen.insert(*ban));
    let leftover = |((old, ban), hits): ((NodeId, &Ban), _)| LeftoverName {
        record: graph.id(old).to_owned(),
        name: ban.name.clone(),
        forbids: ban.to_string(),
        hits,
    };
    Ok(found.take(MOST_LEFTOVERS).map(leftover).collect())
}

fn search(loaded: &LoadedRepo<'_>, names: &[&Name], found: impl FnMut(usize, Use<'_>) -> bool) {
    let (project, texts) = (&Project::new(loaded.snapshot()), &loaded.engine().repo);
    let files = loaded.files.iter().filter_map(|file| Some((file.path.as_str(), file.new.as_ref()?)));
    Codebase { graph: &loaded.graph, config: loaded.config(), project, texts }.search(files, names, found);
}

/// For each rule, the places that `check --all` would report if that record had it.
fn hits<'b>(
    loaded: &LoadedRepo<'_>,
    bans: impl Iterator<Item = (NodeId, &'b Ban)>,
) -> Result<Vec<Vec<String>>> {
    let (graph, repo, config) = (&*loaded.graph, &loaded.engine().repo, loaded.config());
    let scopes: HashMap<NodeId, _> =
        graph.patterns_in_force().map(|held| (held.record, held.scope())).collect();
    let rule = |(record, ban): (NodeId, &Ban)| {
        let scope = &scopes.get(&record).cloned().unwrap_or_default();
        Forbidden::new(ban.clone(), scope, Owner::Record { record, written_in: record }, String::new(), 0)
    };
    let (rules, project) = (ForbiddenSet::new(bans.map(rule).collect()), Project::new(loaded.snapshot()));
    let in_file = |ChangedFile { path, new, .. }: &ChangedFile| {
        let mut found = Vec::from_iter(rules.against_path(path).map(|rule| (rule, path.clone())));
        let text = if files::is_read(path) { repo.text(new.as_ref())? } else { String::new() };
        let code = Code::parsed(path, &text);
        let breaches = Suspects::find(&rules, &code, std::iter::empty(), Some(&project)).breaches(
            &rules,
            &code,
            &Lines::all_of(&text),
        )?;
        found.extend(breaches.iter().map(|breach| (breach.rule, place(path, Some(breach.place.line)))));
        for package in
            rules.has_packages().then(|| packages::declared_in(path, &text)).flatten().unwrap_or_default()
        {
            found.extend(rules.against_package(path, &package).into_iter().map(|rule| (rule, path.clone())));
        }
        found.dedup();
        Ok(found)
    };
    let is_checked = |file: &&ChangedFile| {
        !rules.is_empty()
            && !is_own_file(&file.path)
            && !config.exclude.matches(&file.path)
            && !graph.spellings().record_paths.contains(&file.path)
    };
    let mut all = vec![Vec::new(); rules.iter().count()];
    for (rule, place) in loaded
        .files
        .par_iter()
        .filter(is_checked)
        .map(in_file)
        .collect::<Result<Vec<_>>>()?
        .into_iter()
        .flatten()
    {
        all[rule].push(place);
    }
    Ok(all)
}
