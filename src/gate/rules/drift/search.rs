//! Finds what records in force rest on by their own words, and is gone. It changes no verdict.

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::clearing::Clearing;
use super::packages::GonePackages;
use super::paths::GonePaths;
use crate::departures::symbols::{self, LostSymbol};
use crate::departures::{Departures, OldFiles, tracing};
use crate::git::{ChangedFile, Snapshot, short};
use crate::graph::{Graph, match_records};
use crate::model::{Drift, NodeId, Premise, Reference, Review, Standing};
use crate::premises::Evaluator;
use crate::records::mentions::{LIKELY, Mention, Mentions, STRONG};
use crate::records::{Record, stem};
use crate::util::error::Result;

/// What is compared with the records' words.
pub struct DriftSearch<'a> {
    pub graph: &'a Graph,
    /// For each record.
    pub mentions: &'a [Arc<Mentions>],
    pub departures: &'a Departures,
    pub old_files: &'a dyn OldFiles,
    /// The repository as it is now.
    pub evaluator: &'a Evaluator<'a>,
    pub period: Period<'a>,
}

#[derive(Clone, Copy)]
pub enum Period<'a> {
    /// One change: the graph and the files before it, and what it changes.
    Change { before: &'a Graph, files_before: &'a dyn Snapshot, changed: &'a [ChangedFile] },
    /// All that happened since each record was written.
    History,
}

/// Both lists are in the order of the records.
#[derive(Default, Serialize, Deserialize)]
pub struct Drifts {
    pub open: Vec<(NodeId, Drift)>,
    /// The entries of cavdax-records.toml that clear one.
    pub reviewed: Vec<(NodeId, Review)>,
}

pub struct Found {
    pub drift: Drift,
    pub step: usize,
    /// The path that went, or the file that defined the symbol.
    pub place: Option<String>,
}

/// By the first step that counts for a record, and the symbol's name.
type LostSymbols<'a> = HashMap<(usize, &'a str), LostSymbol>;

/// For each record, the same one before the change. Empty for a history.
pub type Earlier = [Option<NodeId>];

/// The records that one record knows of.
struct Known {
    /// As premises.
    declared: HashSet<NodeId>,
    /// In any way, itself included.
    named: HashSet<NodeId>,
}

impl Known {
    fn by(graph: &Graph, record: NodeId, mentions: &Mentions) -> Self {
        let node = &graph.nodes[record];
        let declared = HashSet::from_iter(node.links.iter().filter_map(|link| graph.record_of(link.to)));
        let in_text =
            mentions.named_records.iter().filter_map(|reference| graph.only_record(reference, record));
        let named = in_text.chain(declared.iter().chain(&node.amended_by).copied()).chain([record]).collect();
        Self { declared, named }
    }
}

impl<'a> DriftSearch<'a> {
    pub fn run(&self) -> Result<Drifts> {
        let graph = self.graph;
        let earlier = match self.period {
            Period::Change { before, .. } => match_records(before, graph),
            Period::History => Vec::new(),
        };
        let in_force = graph.decisions().filter(|record| graph.standing(*record).in_force());
        let records = Vec::from_iter(
            in_force.filter_map(|record| Some((record, self.first_step_that_counts(record, &earlier)?))),
        );
        let files = OnceCell::new();
        let (paths, packages) = (GonePaths::new(self, &files)?, GonePackages::new(self));
        let symbols = self.lost_symbols(&records)?;

        let (mut clearing, mut drifts) = (Clearing::new(self, &earlier), Drifts::default());
        for (record, since) in records {
            let (mentions, mut found) = (&self.mentions[record], Vec::new());
            for mention in mentions.paths.iter().filter(|mention| mention.strength >= LIKELY) {
                found.extend(paths.drift(mentions, mention, since)?);
            }
            for mention in mentions.packages.iter().filter(|mention| mention.strength >= STRONG) {
                found.extend(packages.drift(mention, since)?);
            }
            for mention in &mentions.symbols {
                let lost = symbols.get(&(since, mention.named.as_str()));
                found.extend(lost.map(|lost| self.symbol(mention, lost, &paths)).transpose()?);
            }
            for mention in mentions.modules.iter().filter(|mention| mention.strength >= LIKELY) {
                // `shop.pay.Card` that went with its file is told once, as the symbol.
                let is_told = |module: &Found| {
                    found.iter().any(|other| other.drift.line == mention.line && other.place == module.place)
                };
                let module = paths.module_drift(mentions, mention, since)?.filter(|module| !is_told(module));
                found.extend(module);
            }
            let others = mentions.records.iter().filter(|mention| mention.strength >= LIKELY);
            let known = OnceCell::new();
            found.extend(others.filter_map(|mention| self.record(record, mention, since, &earlier, &known)));
            found.retain(|found| !is_declared(&graph.records[record], &found.drift.cause));
            clearing.settle(record, found, &mut drifts)?;
        }
        Ok(drifts)
    }

    /// The first step whose departures count for the record. A step is a commit on the main line; a single change
    /// is step 0. `None` if nothing counts, as for a record that the change adds.
    fn first_step_that_counts(&self, record: NodeId, earlier: &Earlier) -> Option<usize> {
        match self.period {
            Period::Change { before, .. } => {
                earlier[record].filter(|old| before.standing(*old).in_force()).map(|_| 0)
            }
            Period::History => self.steps_that_wrote(record).map(|(first, _)| first + 1),
        }
    }

    /// The steps that first and last wrote it.
    pub(super) fn steps_that_wrote(&self, record: NodeId) -> Option<(usize, usize)> {
        self.departures.written.get(stem(&self.graph.records[record].path)).copied()
    }

    pub(super) fn found<T>(&self, mention: &Mention<T>, cause: String, what: &str, step: usize) -> Found {
        let commit = self.departures.commits.get(step).filter(|commit| !commit.is_empty()).cloned();
        let drift = Drift {
            reason: format!("{what} in {}", commit.as_deref().map_or("this change", short)),
            quote: mention.sentence.clone(),
            line: mention.line,
            commit,
            commit_time: self.departures.time(step),
            whole: cause.clone(),
            cause,
            ..Drift::default()
        };
        Found { drift, step, place: None }
    }

    /// Each of `records` comes with the first step that counts for it.
    fn lost_symbols(&self, records: &[(NodeId, usize)]) -> Result<LostSymbols<'a>> {
        let DriftSearch { mentions, departures, old_files, evaluator, .. } = *self;
        let named = records.iter().flat_map(|(record, since)| {
            mentions[*record].symbols.iter().map(move |symbol| (*since, symbol.named.as_str()))
        });
        let exclude = &evaluator.config.exclude;
        if let Period::Change { changed, .. } = self.period {
            let taken = named.map(|(_, name)| name).filter(|name| departures.symbols.contains(*name));
            let taken = Vec::from_iter(BTreeSet::from_iter(taken));
            let lost = Vec::from_iter(symbols::absent_from(evaluator.snapshot, changed, exclude, taken)?);
            let losses = symbols::losses_in(changed, 0, &lost, old_files).into_iter().zip(lost);
            let losses = losses.filter_map(|(loss, name)| Some(((0, name), loss?)));
            return Ok(losses.filter(|(_, loss)| !exclude.matches(&loss.file)).collect());
        }
        let asked = named.map(|(since, name)| (since - 1, name)).collect();
        let lost = tracing::lost_since(departures, &asked, exclude, old_files);
        Ok(lost.into_iter().map(|((step, name), lost)| ((step + 1, name), lost)).collect())
    }

    fn symbol(&self, mention: &Mention<String>, lost: &LostSymbol, paths: &GonePaths<'_>) -> Result<Found> {
        let what = lost.renamed_to.as_ref().map_or_else(
            || format!("was removed from {}", lost.file),
            |name| format!("was renamed to `{name}`"),
        );
        let mut found = self.found(mention, format!("symbol:{}", mention.named), &what, lost.step);
        if lost.renamed_to.is_none() {
            found.drift.whole = paths.whole(&lost.file, lost.step)?;
        }
        found.drift.moved_to.clone_from(&lost.renamed_to);
        Ok(Found { place: Some(lost.file.clone()), ..found })
    }

    fn record(
        &self,
        record: NodeId,
        mention: &Mention<Reference>,
        since: usize,
        earlier: &Earlier,
        known: &OnceCell<Known>,
    ) -> Option<Found> {
        let graph = self.graph;
        let other = graph
            .only_record(&mention.named, record)
            .filter(|other| matches!(graph.standing(*other), Standing::Superseded | Standing::Deprecated))
            .filter(|other| graph.may_rest_on(record, *other))?;
        let Known { declared, named } =
            known.get_or_init(|| Known::by(graph, record, &self.mentions[record]));
        if declared.contains(&other) || graph.all_successors(other).iter().any(|next| named.contains(next)) {
            return None;
        }
        let step = match (self.period, graph.nodes[other].successors.first()) {
            (Period::Change { before, .. }, _) => {
                earlier[other].filter(|old| !before.standing(*old).is_retired()).map(|_| 0)?
            }
            (Period::History, Some(successor)) => self.steps_that_wrote(graph.record_of(*successor)?)?.0,
            (Period::History, None) => self.steps_that_wrote(other)?.1,
        };
        let what = format!("was {}", graph.own_reason(other)?);
        (step >= since).then(|| self.found(mention, graph.id(other).to_owned(), &what, step))
    }
}

/// A declared premise makes its record stale, so it is not reported as drift too.
fn is_declared(record: &Record, cause: &str) -> bool {
    Premise::parse(cause).condition().is_some_and(|cause| record.declares(cause))
}
