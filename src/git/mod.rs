//! Everything read from git: snapshots, changed files and history.
//!
//! `git` names things and libgit2 reads only objects, so that every layout works (ADR-0002).

mod authorship;
mod cache;
mod changes;
mod command;
mod diff;
mod history;
mod layer;
mod lineage;
mod lookup;
mod merge;
mod objects;
mod repo;
mod revisions;
mod scratch;
mod snapshot;
mod timeline;
mod tree;
mod worktree;

pub use cache::{Cache, Memo};
pub use changes::ChangedFile;
pub use command::{Git, Running};
pub use diff::{Lines, changed_lines, line_before, unified_diff};
pub use git2::Oid;
pub use history::{Commit, History, Origin, short};
pub use lineage::Lineage;
pub use repo::Repo;
pub use revisions::Branch;
pub use snapshot::{Content, Files, GITMODULES, Snapshot};
pub use timeline::Step;
