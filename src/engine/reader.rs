//! Answers what the rules ask of the repository. Nothing is read before it is asked for, or twice.

use std::cell::OnceCell;
use std::sync::Arc;

use super::check::Run;
use super::departures::{self, Uncommitted};
use super::relevant::Decisions;
use super::{breakage, scanning};
use crate::departures::{Departures, OldFiles};
use crate::gate::rules::drift;
use crate::gate::{Mode, Repository, empty_scopes};
use crate::git::{ChangedFile, Content};
use crate::graph::Graph;
use crate::model::{Ban, NodeId, Site};
use crate::records::Record;
use crate::records::mentions::Mentions;
use crate::ruled_out::RuledOut;
use crate::scan::Scan;
use crate::util::error::Result;

#[derive(Default)]
pub struct AlreadyRead {
    mentions: OnceCell<Result<Vec<Arc<Mentions>>>>,
    departures: OnceCell<Result<Departures>>,
    all_departures: OnceCell<Result<Departures>>,
    all_files: OnceCell<Result<Vec<ChangedFile>>>,
}

impl Run<'_> {
    fn decisions<'a>(&'a self, graph: &'a Graph) -> Decisions<'a> {
        Decisions { loader: &self.graphs.loader, state: &self.comparison.after, graph }
    }

    /// Listing uncommitted work makes git look at every file. So it is done only if a record could drift, or if
    /// that work leaves a scope with no files.
    fn work_that_matters(&self) -> Result<Uncommitted> {
        if self.graphs.loader.config.is_on(&drift::RULE) && drift::names_something(self.mentions()?) {
            return Ok(Uncommitted::Tracked);
        }
        let graph = self.graphs.after();
        let now = empty_scopes::in_files(graph, &self.comparison.after.files)?;
        let at_head = empty_scopes::in_files(graph, &self.repo.files_at(self.repo.head)?)?;
        Ok(if now.is_subset(&at_head) { Uncommitted::None } else { Uncommitted::Tracked })
    }
}

impl Repository for Run<'_> {
    fn mentions(&self) -> Result<&[Arc<Mentions>]> {
        let read = || self.decisions(self.graphs.local_after()).mentions();
        self.read.mentions.get_or_init(read).as_deref().map_err(Clone::clone)
    }

    fn ruled_out(&self) -> Result<Vec<RuledOut>> {
        self.decisions(self.graphs.local_after()).ruled_out()
    }

    fn sentences_on(&self, rules: &[(NodeId, &Ban)]) -> Result<Vec<Option<String>>> {
        self.decisions(self.graphs.after()).sentences_on(rules)
    }

    fn departures(&self) -> Result<&Departures> {
        let read = || match self.request.mode {
            Mode::WholeTree => departures::up_to(self.repo, self.repo.head, self.work_that_matters()?),
            Mode::Change | Mode::BeforeMessage => {
                Ok(departures::of_change(self.repo, &self.comparison.changes))
            }
        };
        self.read.departures.get_or_init(read).as_ref().map_err(Clone::clone)
    }

    fn all_departures(&self) -> Result<&Departures> {
        if self.request.mode == Mode::WholeTree {
            return self.departures();
        }
        let start = self.comparison.before.tips.first().copied();
        let read = || departures::up_to_and(self.repo, start, &self.comparison.changes);
        self.read.all_departures.get_or_init(read).as_ref().map_err(Clone::clone)
    }

    fn old_files(&self) -> &dyn OldFiles {
        self.repo
    }

    /// If the change ends at HEAD, the files are read from the work tree, which is faster.
    fn all_files(&self) -> Result<&[ChangedFile]> {
        let after = &self.comparison.after;
        let is_checked_out = after.tips.first() == self.repo.head.as_ref();
        let list = || if is_checked_out { self.repo.tracked() } else { after.files.all_files() };
        self.read.all_files.get_or_init(list).as_deref().map_err(Clone::clone)
    }

    fn text(&self, content: Option<&Content>) -> Result<String> {
        self.repo.text(content)
    }

    fn sites(&self, graph: &Graph, nodes: &[NodeId]) -> Result<Vec<(NodeId, Site)>> {
        scanning::sites(&self.graphs.loader, &self.comparison.after, graph, self.all_files()?, nodes)
    }

    fn files_written_under(&self, graph: &Graph, records: &[NodeId]) -> Result<Vec<(NodeId, String)>> {
        self.decisions(graph).files_written_under(records)
    }

    fn dependents_elsewhere(&self, graph: &Graph, record: NodeId) -> Result<Vec<String>> {
        self.graphs.loader.engine.dependents_elsewhere(&self.graphs.loader.config, graph, &[record])
    }

    fn find_breakages(&self, nodes: &[NodeId]) -> Result<()> {
        breakage::find(&self.graphs.loader, &self.comparison.after, self.graphs.after(), nodes)
    }

    fn scan_with(&self, records: Vec<Arc<Record>>, settled: &[NodeId]) -> Result<(Graph, Vec<Scan>)> {
        let loader = &self.graphs.loader;
        let graph = loader.graph_of(&self.comparison.after, records, &loader.published, settled)?;
        let scans = self.scan_by(&graph)?;
        Ok((graph, scans.non_empty))
    }
}
