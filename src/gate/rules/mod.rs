//! One file for each rule: its `RULE`, and a `check` that lists its findings.

mod broken_record;
mod doubtful_status;
pub mod drift;
mod existing;
mod forbidden;
mod invalidates;
pub mod loosened;
mod no_records;
mod partial_history;
mod stale_grounding;
mod unchecked;
mod ungrounded;
mod unknown_decision;
mod unused;

use super::context::Context;
use crate::model::{Finding, Rule};
use crate::util::error::Result;

pub(super) type Check = fn(&Context<'_>) -> Result<Vec<Finding>>;

/// In the order in which they run and are reported.
pub(super) static ALL: &[(&Rule, Check)] = &[
    (&stale_grounding::RULE, stale_grounding::check),
    (&forbidden::RULE, forbidden::check),
    (&unknown_decision::RULE, unknown_decision::check),
    (&ungrounded::RULE, ungrounded::check),
    (&broken_record::RULE, broken_record::check),
    (&invalidates::RULE, invalidates::check),
    // Runs the rules above it once more, to see which errors the change has switched off.
    (&loosened::RULE, loosened::check),
    (&partial_history::RULE, partial_history::check),
    (&no_records::RULE, no_records::check),
    (&unchecked::RULE, unchecked::check),
    (&existing::RULE, existing::check),
    (&drift::RULE, drift::check),
    (&doubtful_status::RULE, doubtful_status::check),
    // Last, since it reports the waivers that no other rule needed.
    (&unused::RULE, unused::check),
];

pub fn names() -> Vec<&'static str> {
    ALL.iter().map(|(rule, _)| rule.name).collect()
}
