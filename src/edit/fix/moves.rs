//! Follows a path that has moved, in a scope, a premise or the baseline.

use std::collections::HashSet;

use super::{Planned, Repairs};
use crate::edit::read_back::Expected;
use crate::edit::record::premises::rename;
use crate::edit::record::rules;
use crate::edit::splice::Splice;
use crate::engine::LoadedRepo;
use crate::gate::empty_scopes::{self, EmptyScope, ScopeKey};
use crate::graph::Link;
use crate::model::{BASELINE_FILE, Ban, NodeId};
use crate::records::document::Source;
use crate::records::{Dependency, Located};
use crate::settings::baseline;
use crate::util::encoding::with_line_feeds;
use crate::util::error::Result;
use crate::util::text::numbered;

pub(super) fn repair(repairs: &mut Repairs<'_>, loaded: &LoadedRepo<'_>) -> Result<()> {
    let empty = empty_scopes::find(&loaded.graph, loaded.snapshot(), loaded.departures()?, true)?;
    let (of_records, mut of_rules): (_, Vec<_>) =
        empty.into_iter().partition(|scope| scope.key == ScopeKey::Governs);
    // One edit moves a pattern under both `in` and `except`.
    let mut seen = HashSet::new();
    of_rules
        .retain(|scope| seen.insert((scope.record, scope.pattern.is_beside, scope.pattern.value.clone())));
    scopes(repairs, loaded, of_records)?;
    scopes_of_rules(repairs, loaded, of_rules)?;
    premises(repairs, loaded)?;
    baseline_entries(repairs, loaded)
}

fn scopes(repairs: &mut Repairs<'_>, loaded: &LoadedRepo<'_>, empty: Vec<EmptyScope>) -> Result<()> {
    let graph = &*loaded.graph;
    let moved = empty.into_iter().filter_map(|scope| Some((scope.record, (scope.pattern, scope.moved_to?))));
    let (beside, own) = moved.partition(|(_, (pattern, _))| pattern.is_beside);
    let planned = |node, pattern: &Located<String>, new: &str, splice, expected: &mut Expected<'_>| {
        expected.rename_in_scope(node, &pattern.value, new);
        let (old, new) = (pattern.value.trim_start_matches('/'), new.trim_start_matches('/'));
        let description = format!("move the scope of {} from {old} to {new}", graph.id(node));
        Some(Planned { about: pattern.line, description, splices: vec![splice] })
    };
    repairs.add_to_records(own, |node, (pattern, moved_to), places, expected| {
        let (old, new) = (pattern.value.trim_start_matches('/'), moved_to.trim_start_matches('/'));
        planned(node, pattern, new, rename(places, pattern.line, old, new)?, expected)
    })?;
    repairs.add_beside(beside, |node, (pattern, new), tables, expected| {
        planned(
            node,
            pattern,
            new,
            tables.rename(&graph.records[node], "governs", &pattern.value, new)?,
            expected,
        )
    })
}

fn scopes_of_rules(repairs: &mut Repairs<'_>, loaded: &LoadedRepo<'_>, empty: Vec<EmptyScope>) -> Result<()> {
    let graph = &*loaded.graph;
    let moved = empty.into_iter().filter_map(|scope| Some((scope.record, (scope.pattern, scope.moved_to?))));
    let (beside, own) = moved.partition(|(_, (pattern, _))| pattern.is_beside);
    let planned = |node: NodeId,
                   old: &Located<String>,
                   new: &str,
                   splices: Vec<Splice>,
                   expected: &mut Expected<'_>| {
        let splices = Some(splices).filter(|splices| !splices.is_empty())?;
        let is_elsewhere = |ban: &Ban| {
            graph.records[node].forbids.iter().any(|own| own.value == *ban && own.is_beside != old.is_beside)
        };
        expected.rename_in_rules(node, &old.value, new, |ban| !is_elsewhere(ban));
        let description = format!("move a rule of {} from {} to {new}", graph.id(node), old.value);
        Some(Planned { about: old.line, description, splices })
    };
    repairs.add_to_records(own, |node, (old, new), places, expected| {
        planned(
            node,
            old,
            new,
            rules::rename(places.document, places.key(&["forbids"])?, &old.value, new),
            expected,
        )
    })?;
    repairs.add_beside(beside, |node, (old, new), tables, expected| {
        let forbids = tables.entry(&graph.records[node], "forbids")?;
        planned(node, old, new, rules::rename(tables.document, forbids, &old.value, new), expected)
    })
}

fn premises(repairs: &mut Repairs<'_>, loaded: &LoadedRepo<'_>) -> Result<()> {
    let graph = &*loaded.graph;
    let mut moved = Vec::new();
    for node in graph.decisions().filter(|record| !graph.standing(*record).is_retired()) {
        let record = &graph.records[node];
        let is_stale = |link: &&Link| graph.stale(link.to).is_some() && !graph.is_cleared(link);
        for link in graph.nodes[node].links.iter().filter(is_stale) {
            let Some(condition) = graph.nodes[link.to].evaluated().map(|evaluated| &evaluated.condition)
            else {
                continue;
            };
            let path = condition.kind().path(&condition.terms);
            if loaded.snapshot().exists(path)? {
                continue;
            }
            let (Some(place), dependency) = (
                loaded.departures()?.new_place(path, loaded.snapshot())?,
                &record.depends_on[link.dependency],
            ) else {
                continue;
            };
            let Some(at) = dependency.text.rfind(path) else { continue };
            let new = [&dependency.text[..at], &place, &dependency.text[at + path.len()..]].concat();
            moved.push((node, (dependency, new)));
        }
    }
    let (beside, own) = moved.into_iter().partition(|(_, (dependency, _))| dependency.is_beside);
    let planned = |node, old: &Dependency, new: &String, splice, expected: &mut Expected<'_>| {
        expected.swap_premises(node, std::slice::from_ref(&old.text), std::slice::from_ref(new));
        let description = format!("move {} of {} to {new}", old.text, graph.id(node));
        Some(Planned { about: old.line, description, splices: vec![splice] })
    };
    repairs.add_to_records(own, |node, (old, new), places, expected| {
        planned(node, old, new, rename(places, old.line, &old.text, new)?, expected)
    })?;
    repairs.add_beside(beside, |node, (old, new), tables, expected| {
        planned(node, old, new, tables.rename(&graph.records[node], "depends_on", &old.text, new)?, expected)
    })
}

fn baseline_entries(repairs: &mut Repairs<'_>, loaded: &LoadedRepo<'_>) -> Result<()> {
    let text = with_line_feeds(repairs.originals.text(BASELINE_FILE)?);
    baseline::require_known_format(&text)?;
    let (source, mut planned) = (Source::new(&text), Vec::new());
    for (about, line) in numbered(&text) {
        if let Some(file) = baseline::file_on_line(line)
            && !loaded.snapshot().exists(&file)?
            && let Some(place) = loaded.departures()?.new_place(&file, loaded.snapshot())?
            // The file follows the rule, whose name has no space in it.
            && let Some((_, rest)) = line.trim_start().split_once(char::is_whitespace)
            && let Some((_, old)) = rest.match_indices(&baseline::quoted(&file)).next()
        {
            planned.push(Planned {
                about,
                description: format!("move the baseline's entry for {file} to {place}"),
                splices: vec![Splice::replace(source.span_of(old), baseline::quoted(&place))],
            });
        }
    }
    repairs.add(BASELINE_FILE, planned)
}
