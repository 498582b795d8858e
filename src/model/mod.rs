//! Ids, premises, rules, verdicts and the answers to commands, as plain data.

mod action;
mod answers;
mod attention;
mod ban;
mod drift;
mod finding;
pub mod id;
mod node;
mod premise;
mod relation;
mod relevant;
mod reliance;
mod review;
mod rule;
mod standing;
mod verdict;
mod violation_path;

pub use action::{Action, ActionVerdict};
pub use answers::{
    CheckResult, Checkout, CodeLocation, Impact, InvolvedDecision, Involvement, LeftoverName, Match, Matches,
    MatchingSentence, Origin, ReachReceipt, Receipt, Status, SuggestedKey, Suggestion, Unchecked, Why,
    WhyRecord,
};
pub use attention::{Affected, Attention, Trouble, WayOut};
pub use ban::{Ban, BanKind};
pub use drift::Drift;
pub use finding::{Detail, Excerpt, Excuse, Finding, LineEdit, Site, Staleness, Via};
pub use node::{NodeId, NodeRange};
pub use premise::{
    Condition, Premise, PremiseState, PremiseStatus, Reference, ReferenceForm, SourceType, Terms,
};
pub use relation::Relation;
pub use relevant::{Amendment, Because, Relevant};
pub use reliance::{DependentRepository, Reliance};
pub use review::Review;
pub use rule::{Grouping, Rule, RuleKind, Severity};
pub use standing::Standing;
pub use verdict::Verdict;
pub use violation_path::{Cause, Evidence, Hop, HopKind, KEPT_HOPS, ViolationPath};

pub const CONFIG_FILE: &str = "cavdax.toml";
/// Holds the premises, scopes, rules and reviews that a team cannot put in the records themselves.
pub const RECORDS_FILE: &str = "cavdax-records.toml";
pub const BASELINE_FILE: &str = ".cavdax-baseline";

/// Whether it is one of cavdax's own files, which name what they are about and are no code.
pub fn is_own_file(path: &str) -> bool {
    [CONFIG_FILE, BASELINE_FILE, RECORDS_FILE].contains(&path)
}
