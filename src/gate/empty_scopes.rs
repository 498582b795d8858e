//! Finds the patterns under `governs`, `in` and `except` that match no file, for `lapsed-rule` and `unused`.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use crate::departures::Departures;
use crate::git::Snapshot;
use crate::graph::Graph;
use crate::model::NodeId;
use crate::records::Located;
use crate::settings::patterns::{self, PatternIndex, Patterns};
use crate::util::error::Result;
use crate::util::text::join;

/// The key that a pattern is under.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ScopeKey {
    Governs,
    In,
    Except,
}

/// A pattern that matches no file.
pub struct EmptyScope {
    pub record: NodeId,
    pub pattern: Located<String>,
    pub key: ScopeKey,
    /// Whether it matched a file that is gone.
    pub has_lapsed: bool,
    /// Whether one of those files is elsewhere now.
    has_moved: bool,
    /// The pattern for the place that its files moved to. An exception has none if that would cover other files too.
    pub moved_to: Option<String>,
}

impl EmptyScope {
    /// "`src/**`, which ADR-3 governs".
    pub fn describe(&self, graph: &Graph) -> String {
        let (pattern, id) = (&self.pattern.value, graph.id(self.record));
        match self.key {
            _ if self.is_exception() => format!("`{pattern}`, which {id} leaves out"),
            ScopeKey::Governs => format!("`{pattern}`, which {id} governs"),
            ScopeKey::In | ScopeKey::Except => format!("`{pattern}`, where a rule of {id} applies"),
        }
    }

    fn is_exception(&self) -> bool {
        self.key == ScopeKey::Except || self.pattern.value.starts_with('!')
    }
}

/// If `only_lapsed`, only the patterns that match one of the departures are tried.
pub fn find(
    graph: &Graph,
    snapshot: &dyn Snapshot,
    departures: &Departures,
    only_lapsed: bool,
) -> Result<Vec<EmptyScope>> {
    let mut found = unmatched(graph, snapshot, departures, only_lapsed)?;
    // An exception with no files does no harm, unless they moved to where they are now checked.
    found.retain(|scope| !scope.is_exception() || scope.has_moved);
    Ok(found)
}

/// The record and text of each pattern that matches none of these files.
pub fn in_files(graph: &Graph, snapshot: &dyn Snapshot) -> Result<HashSet<(NodeId, String)>> {
    let empty = unmatched(graph, snapshot, &Departures::default(), false)?;
    Ok(empty.into_iter().map(|scope| (scope.record, scope.pattern.value)).collect())
}

fn unmatched(
    graph: &Graph,
    snapshot: &dyn Snapshot,
    departures: &Departures,
    only_lapsed: bool,
) -> Result<Vec<EmptyScope>> {
    let within = graph.patterns_of_rules(|ban| &ban.within);
    let except = graph.patterns_of_rules(|ban| &ban.except);
    let (written, keys): (Vec<_>, Vec<_>) = (graph.governing_patterns().map(|own| (own, ScopeKey::Governs)))
        .chain(within.iter().map(|own| (own, ScopeKey::In)))
        .chain(except.iter().map(|own| (own, ScopeKey::Except)))
        .unzip();
    let places = Vec::from_iter(written.iter().map(|(_, pattern)| pattern.value.trim_start_matches('!')));
    let alone = Vec::from_iter(places.iter().map(|place| Patterns::new([*place])));
    let index = PatternIndex::new(alone.iter());
    let matching = |file: &str| {
        Vec::from_iter(index.candidates(file).into_iter().filter(|position| alone[*position].matches(file)))
    };
    // For each pattern that matched a file which is gone, where those files moved to.
    let mut lapsed: HashMap<usize, HashSet<&str>> = HashMap::new();
    for file in &departures.files {
        for position in matching(&file.path) {
            lapsed.entry(position).or_default().extend(file.moved_to.as_deref());
        }
    }

    let mut by_folder: BTreeMap<&str, BTreeSet<usize>> = BTreeMap::new();
    for position in (0..written.len()).filter(|position| !only_lapsed || lapsed.contains_key(position)) {
        let folder = patterns::fixed_folder(places[position].trim_start_matches("./"));
        by_folder.entry(folder).or_default().insert(position);
    }
    let mut found = Vec::new();
    for (folder, mut unmatched) in by_folder {
        snapshot.find_file(folder, &mut |file| {
            matching(file).iter().for_each(|position| _ = unmatched.remove(position));
            unmatched.is_empty()
        })?;
        for position in unmatched {
            let ((record, pattern), place) = (written[position].clone(), places[position]);
            let fixed = join("", if place.contains(patterns::WILDCARDS) { folder } else { place });
            let (key, moved) = (keys[position], lapsed.get(&position));
            let (has_lapsed, has_moved) = (moved.is_some(), moved.is_some_and(|files| !files.is_empty()));
            let mut scope = EmptyScope { record, pattern, key, has_lapsed, has_moved, moved_to: None };
            if let Some(place) = departures.new_place(&fixed, snapshot)? {
                let new = scope.pattern.value.replacen(&fixed, &place, 1);
                let covered = Patterns::new([new.trim_start_matches('!')]);
                let mut is_other =
                    |file: &str| covered.matches(file) && moved.is_none_or(|own| !own.contains(file));
                let would_widen =
                    scope.is_exception() && snapshot.find_file(&place, &mut is_other)?.is_some();
                scope.moved_to = (!would_widen).then_some(new);
            }
            found.push(scope);
        }
    }
    Ok(found)
}
