//! What a team's server, other checkouts and GitHub know and this checkout may not, as plain data.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use crate::model::id::{ForeignId, Key};
use crate::model::{Cause, Checkout, Evidence, PremiseStatus, Standing, Verdict, ViolationPath};
use crate::premises::IssueStates;
use crate::records::Record;

#[derive(Clone, Default)]
pub struct Published {
    /// This repository's name, in lower case.
    pub repo: Option<String>,
    /// This repository's records, each with its final standing.
    pub records: Vec<Arc<Record>>,
    /// This repository's retired facts, each with its successors.
    pub retired_facts: Vec<(String, Vec<String>)>,
    /// How the server evaluated this repository's premises.
    pub premises: HashMap<String, PremiseStatus>,
    pub foreign: BTreeMap<ForeignId, Lookup>,
    /// The local checkouts that answered for other repositories.
    pub checkouts: Vec<Checkout>,
    /// What GitHub said of the issues that it was asked about.
    pub issues: IssueStates,
    /// Why there is no answer for a record that `foreign` lacks.
    pub why_unavailable: WhyUnavailable,
    /// Why this repository's published records are missing, and what to do about it.
    pub skipped_server: Option<(String, String)>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum WhyUnavailable {
    #[default]
    NoServer,
    Offline,
    NotPublished,
    IngestFailed,
    /// The links between checkouts came back to it more often than they are followed.
    GoesRound,
}

#[derive(Clone, Debug)]
pub enum Lookup {
    Found(Box<PublishedRecord>),
    /// Its repository is published, and has no such record.
    Missing,
    /// With the repository that gave no answer: its own, or one that it rests on.
    Unavailable(WhyUnavailable, String),
}

#[derive(Clone, Debug)]
pub struct PublishedRecord {
    pub title: String,
    pub standing: Standing,
    pub staleness: Option<PublishedStaleness>,
    /// For a directive that reaches no fact except through this repository's directives, their ids.
    pub leads_back_to: Option<Vec<String>>,
}

/// Why a published record is stale.
#[derive(Clone, Debug)]
pub struct PublishedStaleness {
    pub verdict: Verdict,
    pub distance: usize,
    /// The repository of the cause, and its id and successors there.
    pub repo: String,
    pub cause: String,
    pub successors: Vec<String>,
    pub reason: String,
    pub evidence: Option<Evidence>,
    pub violation_path: ViolationPath,
}

impl Lookup {
    /// Whether citing it grounds anything. With no server, it is just another project's record.
    pub fn is_citable(&self) -> bool {
        matches!(
            self,
            Self::Found(_)
                | Self::Unavailable(
                    WhyUnavailable::NotPublished | WhyUnavailable::IngestFailed | WhyUnavailable::GoesRound,
                    _
                )
        )
    }

    pub fn staleness(&self) -> Option<&PublishedStaleness> {
        if let Self::Found(found) = self { found.staleness.as_ref() } else { None }
    }
}

impl PublishedStaleness {
    /// With ids as the repository `viewer` would write them.
    pub fn cause(&self, viewer: Option<&str>) -> Cause {
        let qualified =
            |id: &String| if viewer == Some(&self.repo) { id.clone() } else { format!("{}#{id}", self.repo) };
        Cause {
            id: qualified(&self.cause),
            reason: self.reason.clone(),
            evidence: self.evidence.clone().filter(|_| viewer == Some(&self.repo)),
            successors: self.successors.iter().map(qualified).collect(),
        }
    }
}

impl Published {
    pub fn lookup(&self, id: &ForeignId) -> Lookup {
        self.foreign
            .get(id)
            .cloned()
            .unwrap_or_else(|| Lookup::Unavailable(self.why_unavailable, id.repo.clone()))
    }

    /// The server still has a record that the change deletes, and must not put it back in force.
    pub fn forget_deleted(&mut self, before: &[Arc<Record>], after: &[Arc<Record>]) {
        if self.records.is_empty() {
            return;
        }
        let kept: HashSet<String> = after.iter().map(|record| record.place()).collect();
        let deleted: HashSet<String> =
            before.iter().map(|record| record.place()).filter(|place| !kept.contains(place)).collect();
        self.records.retain(|record| record.standing.is_retired() || !deleted.contains(&record.place()));
    }

    /// Retires what the server has retired, and adds the records that only it has.
    pub fn merge_into(&self, records: &mut Vec<Arc<Record>>) {
        if self.records.is_empty() {
            return;
        }
        let by_place: HashMap<String, usize> =
            records.iter().enumerate().map(|(index, record)| (record.place(), index)).collect();
        let published_places: HashSet<String> = self.records.iter().map(|record| record.place()).collect();
        // A record that either side has moved still has its id.
        let unmatched =
            records.iter().enumerate().filter(|(_, record)| !published_places.contains(&record.place()));
        let mut moved: HashMap<Key, usize> = unmatched.map(|(index, record)| (record.key(), index)).collect();
        for published in &self.records {
            match by_place.get(&published.place()).copied().or_else(|| moved.remove(&published.key())) {
                Some(index) if published.standing.is_retired() => {
                    let record = Arc::make_mut(&mut records[index]);
                    record.standing = record.standing.or_retired(published.standing);
                    record.superseded_by.extend(published.superseded_by.iter().cloned());
                }
                Some(_) => {}
                None => records.push(Arc::clone(published)),
            }
        }
    }

    /// A premise that a record of this checkout names is evaluated here, whatever the server says.
    pub fn without_premises_of(&self, records: &[Arc<Record>]) -> Cow<'_, Self> {
        let mut published = Cow::Borrowed(self);
        for dependency in
            records.iter().flat_map(|record| &record.depends_on).filter(|_| !self.premises.is_empty())
        {
            // An issue that GitHub was not asked about is left to the server.
            if dependency.premise.issue().is_none_or(|issue| self.issues.contains_key(issue)) {
                published.to_mut().premises.remove(&dependency.text);
            }
        }
        published
    }
}
