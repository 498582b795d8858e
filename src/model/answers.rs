//! The answers that commands give, before they are rendered.

use std::collections::{BTreeSet, HashMap};
use std::fmt;
use std::fmt::Display;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::{
    Amendment, Ban, DependentRepository, Drift, Evidence, Finding, Hop, NodeId, Relevant, Review, Site,
    Standing, Verdict, Via,
};
use crate::model::Severity;

/// The answer of `check`.
#[derive(Default)]
pub struct CheckResult {
    /// Errors first.
    pub findings: Vec<Finding>,
    pub invalidated: Vec<String>,
    pub receipt: Receipt,
    pub checkouts: Vec<Checkout>,
    /// Empty unless they were asked for.
    pub decisions: Vec<InvolvedDecision>,
    /// The decisions that bear on the change, best first. Empty unless they were asked for.
    pub relevant: Vec<Relevant>,
    /// The commit that was checked, if the change is all committed.
    pub head: Option<String>,
    /// Whether every line was checked, and not one change.
    pub is_whole_tree: bool,
    /// The stale decision behind the first error, if there is one.
    pub blocking: Option<Status>,
    /// A file that exists, for a format in which every finding must have one.
    pub some_file: String,
}

/// What was read.
#[derive(Clone, Copy, Default, Serialize)]
pub struct Receipt {
    pub files: usize,
    pub records: usize,
    pub commits: usize,
    /// Errors that the baseline accepts.
    pub baselined: usize,
}

/// A decision that a change has to do with.
#[derive(Clone, Debug, Serialize)]
pub struct InvolvedDecision {
    pub id: String,
    pub record: String,
    pub title: String,
    pub standing: Standing,
    pub verdict: Verdict,
    /// The changed files that cite it, that it governs, or that it names.
    pub files: BTreeSet<String>,
    pub how: BTreeSet<Involvement>,
    /// Given for a record that the change cites.
    pub amended: Vec<Amendment>,
    /// The entries that the change adds for it.
    pub reviewed: Vec<Review>,
}

/// How a change involves a record. The earlier variants matter more to a reviewer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Involvement {
    Added,
    Retired,
    /// It was a proposal before the change.
    Accepted,
    /// The change says that it still stands.
    Reviewed,
    Edited,
    Governs,
    Cited,
    Named,
}

/// The commit of another repository's checkout that was read.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Checkout {
    pub repo: String,
    pub commit: String,
}

impl Display for Checkout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} at {:.7}", self.repo, self.commit)
    }
}

impl CheckResult {
    pub fn passed(&self) -> bool {
        !self.findings.iter().any(Finding::is_error)
    }

    /// Each finding with an id that outlives edits elsewhere in its file.
    pub fn fingerprinted(&self) -> impl Iterator<Item = (&Finding, String)> {
        let mut seen: HashMap<String, usize> = HashMap::new();
        self.findings.iter().map(move |finding| {
            let name = format!(
                "{}\0{}\0{}",
                finding.rule.name,
                finding.anchor().map_or(super::CONFIG_FILE, |(file, _)| file),
                finding.decision.as_ref().unwrap_or(&finding.message)
            );
            let hash = xxh3_64(name.as_bytes());
            let earlier = seen.entry(name).or_default();
            *earlier += 1;
            (finding, format!("{hash:016x}:{earlier}"))
        })
    }

    /// The decisions of all the errors, as one waiver names them: `ADR-1,ADR-2`.
    pub fn ids_to_waive(&self) -> Option<String> {
        let errors = self.findings.iter().filter(|finding| finding.is_error());
        let ids: BTreeSet<&str> = errors.filter_map(|finding| finding.decision.as_deref()).collect();
        (!ids.is_empty()).then(|| Vec::from_iter(ids).join(","))
    }

    pub fn count(&self, severity: Severity) -> usize {
        self.findings
            .iter()
            .filter(|finding| finding.severity == severity)
            .map(|finding| 1 + finding.repeats)
            .sum()
    }
}

/// One record's standing and verdict.
#[derive(Clone, Debug, Serialize)]
pub struct Status {
    pub id: String,
    pub record: Option<String>,
    pub line: Option<u32>,
    pub title: Option<String>,
    pub standing: Option<Standing>,
    pub superseded_by: Vec<String>,
    /// The records that supersede a part of it.
    pub amended_by: Vec<String>,
    /// Its premises that count as holding, although they were not checked.
    pub unchecked: Vec<String>,
    /// What it rests on by its own words, and is gone. This changes no verdict.
    pub drift: Vec<Drift>,
    /// The causes that would make it stale or drifted, had the team not found that it still stands.
    pub reviewed: Vec<Review>,
    /// What retired it.
    pub evidence: Option<Evidence>,
    /// The line that retired the cause of its staleness. A retired record is its own cause.
    #[serde(skip)]
    pub cause_evidence: Option<Evidence>,
    pub verdict: Verdict,
    /// Empty for a record that is its own cause.
    pub path: Vec<Arc<Hop>>,
    pub path_length: usize,
    pub cause: Option<String>,
    /// What happened to the cause.
    pub reason: Option<String>,
    pub successors: Vec<String>,
    pub help: Option<String>,
}

impl Status {
    pub fn unknown(id: &str, help: String) -> Self {
        Self {
            id: id.to_owned(),
            record: None,
            line: None,
            title: None,
            standing: None,
            superseded_by: Vec::new(),
            amended_by: Vec::new(),
            unchecked: Vec::new(),
            drift: Vec::new(),
            reviewed: Vec::new(),
            evidence: None,
            cause_evidence: None,
            verdict: Verdict::UnknownDecision,
            path: Vec::new(),
            path_length: 0,
            cause: None,
            reason: None,
            successors: Vec::new(),
            help: Some(help),
        }
    }

    /// In force, and resting on something that is stale.
    pub fn is_stale(&self) -> bool {
        !self.verdict.is_approved() && self.standing.is_some_and(Standing::in_force)
    }
}

/// The answer of `why`.
#[derive(Serialize)]
pub struct Why {
    pub subject: String,
    pub owners: Vec<String>,
    /// The nearest ones, of `record_count` in all.
    pub records: Vec<WhyRecord>,
    pub record_count: usize,
    /// For a path: the decisions that bear on it, cited or not.
    pub relevant: Vec<Relevant>,
    #[serde(skip)]
    pub exists: bool,
    /// The stale decisions that the file reaches through what it calls.
    pub reaches: Vec<CodeLocation>,
    pub receipt: ReachReceipt,
}

#[derive(Serialize)]
pub struct WhyRecord {
    #[serde(flatten)]
    pub status: Status,
    /// Empty for a record that another one rests on.
    pub grounds: Vec<Site>,
    pub owners: Vec<String>,
    pub origin: Option<Origin>,
}

/// The commit that brought a record.
#[derive(Clone, Serialize, Deserialize)]
pub struct Origin {
    pub commit: String,
    pub subject: String,
    pub time: i64,
    pub pull_request: Option<u64>,
}

/// The answer of `search`.
#[derive(Serialize)]
pub struct Matches {
    pub records: Vec<Match>,
    /// Retired records that matched, and that nothing has replaced.
    pub retired: Vec<String>,
}

#[derive(Serialize)]
pub struct Match {
    #[serde(flatten)]
    pub status: Status,
    pub score: f64,
    /// The retired records that matched the search, and that this one has replaced.
    pub replaces: Vec<String>,
    /// `None` for a record whose text only a server's repository has.
    pub sentence: Option<MatchingSentence>,
}

#[derive(Serialize)]
pub struct MatchingSentence {
    pub line: u32,
    pub quote: String,
    /// Whether it stands among the options or examples, and so may not be what was decided.
    pub aside: bool,
}

/// The answer of `impact`.
#[derive(Serialize)]
pub struct Impact {
    pub subject: String,
    /// Whether it is stale already.
    pub fallen: bool,
    /// False for a premise that no record names.
    pub is_named: bool,
    pub decisions: Vec<String>,
    #[serde(skip)]
    pub titles: Vec<String>,
    pub code: Vec<CodeLocation>,
    /// The records that rest on it only by their own words, and so would drift.
    pub would_drift: Vec<String>,
    /// The paths that the affected records rest on by their own words.
    pub named: Vec<Site>,
    /// The files that commits wrote under the affected records, and that are not grounded in them.
    pub written_under: Vec<Site>,
    /// The records of other repositories that rest on it, as `owner/name#ID`.
    pub elsewhere: Vec<String>,
    /// The other repositories whose code cites the affected records, or that inherit their rules.
    pub repositories: Vec<DependentRepository>,
    pub receipt: ReachReceipt,
}

/// How much was read to follow the calls, and how many could not be followed.
#[derive(Clone, Copy, Default, Serialize)]
pub struct ReachReceipt {
    pub files_parsed: usize,
    /// Calls with the name of a reached definition, which no import ties to it. They may be missed callers.
    pub unresolved_calls: usize,
}

/// A definition, or a whole file, that an impact reaches.
#[derive(Clone, Debug, Default, Serialize)]
pub struct CodeLocation {
    pub file: String,
    pub symbol: Option<String>,
    pub line: Option<u32>,
    /// 0 for code that is grounded in an affected decision.
    pub hops: usize,
    pub rank: f64,
    pub decision: String,
    pub via: Option<Via>,
    /// The calls that lead from here to the grounded code.
    pub chain: Vec<String>,
    pub owners: Vec<String>,
}

impl CodeLocation {
    /// The start of a chain of calls.
    pub fn calling(file: &str, symbol: Option<String>, line: u32) -> Self {
        Self { file: file.to_owned(), symbol, line: Some(line), ..Self::default() }
    }
}

impl From<Site> for CodeLocation {
    fn from(site: Site) -> Self {
        let Site { file, line, decision, via, owners } = site;
        Self { file, line, decision, via: Some(via), owners, ..Self::default() }
    }
}

/// Something that counts as holding, although it was not looked at.
#[derive(Clone, Debug, Serialize)]
pub struct Unchecked {
    pub message: String,
    pub help: String,
    /// Where a record in force first names it.
    pub file: Option<String>,
    pub line: Option<u32>,
}

/// A link that a record's own words support, and that it could declare.
#[derive(Clone, Debug, Serialize)]
pub struct Suggestion {
    #[serde(skip)]
    pub node: NodeId,
    pub id: String,
    pub record: String,
    pub key: SuggestedKey,
    pub value: String,
    /// The path of the record that `value` names, if any. For a `forbids` entry, that of the predecessor
    /// which is quoted.
    pub target: Option<String>,
    /// Whether the record says so outright. Only these are written unasked.
    pub firm: bool,
    pub line: u32,
    pub quote: String,
    /// For a `forbids` entry, `value` in parsed form.
    #[serde(skip)]
    pub ban: Option<Ban>,
    /// For a rule, the places in today's code that break it.
    pub hits: Vec<String>,
}

/// A name that only a superseded record asks for, and that the code still has.
#[derive(Serialize)]
pub struct LeftoverName {
    pub record: String,
    pub name: String,
    /// The entry that would keep it out.
    pub forbids: String,
    pub hits: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum SuggestedKey {
    DependsOn,
    Governs,
    Forbids,
}

impl SuggestedKey {
    pub fn name(self) -> &'static str {
        match self {
            Self::DependsOn => "depends_on",
            Self::Governs => "governs",
            Self::Forbids => "forbids",
        }
    }
}
