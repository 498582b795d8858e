//! Evaluates premises on one snapshot, reading each source only if a premise needs it.

use std::any::Any;
use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::{IssueStates, KINDS};
use crate::git::{Commit, Snapshot, short};
use crate::history::commits::Commits;
use crate::model::{Condition, PremiseStatus};
use crate::settings::config::Config;
use crate::util::error::Result;

pub struct Evaluator<'a> {
    pub snapshot: &'a dyn Snapshot,
    pub config: &'a Config,
    pub commits: &'a Commits<'a>,
    /// The records' paths: a text premise is never satisfied by a record that quotes it.
    pub records: Rc<HashSet<&'a str>>,
    /// What GitHub said of the issues that it was asked about.
    pub issues: Option<&'a IssueStates>,
    /// What each kind has parsed so far, by its prefix.
    parsed: RefCell<HashMap<&'static str, Rc<dyn Any>>>,
}

impl<'a> Evaluator<'a> {
    pub fn new(snapshot: &'a dyn Snapshot, config: &'a Config, commits: &'a Commits<'a>) -> Self {
        Self { snapshot, config, commits, records: Rc::default(), issues: None, parsed: RefCell::default() }
    }

    pub fn knowing(self, records: impl Iterator<Item = &'a str>, issues: &'a IssueStates) -> Self {
        Self { records: Rc::new(records.collect()), issues: Some(issues), ..self }
    }

    /// An evaluator with the same settings, for another snapshot.
    pub fn on<'b>(&'b self, snapshot: &'b dyn Snapshot) -> Evaluator<'b> {
        Evaluator { snapshot, records: self.records.clone(), parsed: RefCell::default(), ..*self }
    }

    pub fn evaluate(&self, condition: &Condition) -> Result<PremiseStatus> {
        condition.kind().evaluate(&condition.terms, self)
    }

    /// Their statuses, in order. Those of one kind are evaluated together.
    pub fn evaluate_all(&self, conditions: &[&Condition]) -> Vec<Result<PremiseStatus>> {
        let of_kind = |kind: usize| {
            let own = conditions.iter().filter(|condition| condition.kind == kind);
            KINDS[kind].evaluate_all(&Vec::from_iter(own.map(|condition| &condition.terms)), self).into_iter()
        };
        let mut by_kind = Vec::from_iter((0..KINDS.len()).map(of_kind));
        conditions.iter().filter_map(|condition| by_kind[condition.kind].next()).collect()
    }

    /// Runs `parse` only for the first premise of a kind.
    pub(super) fn parsed<T: Any>(
        &self,
        prefix: &'static str,
        parse: impl FnOnce() -> Result<T>,
    ) -> Result<Rc<T>> {
        let known = self.parsed.borrow().get(prefix).cloned();
        if let Some(known) = known.and_then(|known| known.downcast().ok()) {
            return Ok(known);
        }
        let parsed = Rc::new(parse()?);
        self.parsed.borrow_mut().insert(prefix, parsed.clone());
        Ok(parsed)
    }
}

/// The change that made a premise stop holding.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Breakage {
    /// `None` if it is not committed yet.
    pub commit: Option<Commit>,
    /// What the source said before and after it.
    pub was: Option<String>,
    pub became: Option<String>,
    /// The source in which the premise last held.
    pub held_in: Option<String>,
}

impl Breakage {
    /// "9f8a2b1", or "this change".
    pub fn when(&self) -> &str {
        self.commit.as_ref().map_or("this change", |commit| short(&commit.id))
    }
}
