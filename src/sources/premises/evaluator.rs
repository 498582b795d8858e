//! Evaluates premises on one snapshot, reading each source only if a premise needs it.

use std::any::Any;
use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use super::IssueStates;
use crate::git::{Commit, Snapshot, short};
use crate::model::{Condition, PremiseStatus};
use crate::sources::commits::Commits;
use crate::sources::config::Config;
use crate::sources::record::Record;
use crate::util::error::Result;

pub struct Evaluator<'a> {
    pub snapshot: &'a dyn Snapshot,
    pub config: &'a Config,
    pub commits: &'a Commits<'a>,
    /// A text premise is never satisfied by a record that quotes it.
    pub records: &'a [Arc<Record>],
    /// What GitHub said of the issues that it was asked about.
    pub issues: Option<&'a IssueStates>,
    /// What each kind has parsed so far, by its prefix.
    parsed: RefCell<HashMap<&'static str, Rc<dyn Any>>>,
}

impl<'a> Evaluator<'a> {
    pub fn new(snapshot: &'a dyn Snapshot, config: &'a Config, commits: &'a Commits<'a>) -> Self {
        Self { snapshot, config, commits, records: &[], issues: None, parsed: RefCell::default() }
    }

    pub fn knowing(self, records: &'a [Arc<Record>], issues: &'a IssueStates) -> Self {
        Self { records, issues: Some(issues), ..self }
    }

    /// The same, for other files.
    pub fn on<'b>(&'b self, snapshot: &'b dyn Snapshot) -> Evaluator<'b> {
        Evaluator { snapshot, parsed: RefCell::default(), ..*self }
    }

    pub fn evaluate(&self, condition: &Condition) -> Result<PremiseStatus> {
        condition.kind().evaluate(&condition.terms, self)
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
}

impl Breakage {
    /// "9f8a2b1", or "this change".
    pub fn when(&self) -> &str {
        self.commit.as_ref().map_or("this change", |commit| short(&commit.id))
    }
}
