//! Readers for each kind of source. Bytes go in; claims and problems come out.

pub mod annotations;
pub mod citation;
pub mod codeowners;
pub mod commits;
pub mod evidence;
pub mod files;
pub mod id;
pub mod packages;
pub mod patterns;
pub mod premise;
pub mod record;
pub mod support;

use crate::text::file_name;

/// Whether a snapshot must list this path for the graph to be built from it.
pub fn is_source(path: &str) -> bool {
    record::may_hold_records(path) || packages::is_manifest(file_name(path)) || codeowners::is_location(path)
}

#[cfg(test)]
mod tests;
