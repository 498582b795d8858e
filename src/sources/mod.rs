//! Readers for what the graph is built from. Bytes go in; claims and problems come out.

pub mod baseline;
pub mod codeowners;
pub mod commits;
pub mod config;
pub mod departures;
pub mod files;
mod moves;
pub mod path_index;
pub mod patterns;
pub mod premises;
pub mod record;
mod squashes;
pub mod waiver;

use crate::model::{BASELINE_FILE, CONFIG_FILE};

/// Whether a snapshot must keep this path in its index, because the graph is built from it.
pub fn is_source(path: &str) -> bool {
    record::may_hold_records(path)
        || path == CONFIG_FILE
        || path == BASELINE_FILE
        || premises::KINDS.iter().any(|kind| kind.reads(path))
}
