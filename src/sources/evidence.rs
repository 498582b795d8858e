//! Judges package, owner and commit premises, reading each source only if a premise needs it.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use super::codeowners::{self, Codeowners};
use super::commits::Commits;
use super::packages::{self, Manifests};
use super::patterns::Patterns;
use super::premise::Premise;
use super::support::Support;
use crate::error::Result;
use crate::git::Snapshot;

pub struct Evidence<'a> {
    snapshot: &'a dyn Snapshot,
    exclude: &'a Patterns,
    commits: &'a Commits<'a>,
    manifests: HashMap<&'static str, Manifests>,
    codeowners: Option<Codeowners>,
}

impl<'a> Evidence<'a> {
    pub fn new(snapshot: &'a dyn Snapshot, exclude: &'a Patterns, commits: &'a Commits<'a>) -> Self {
        Self { snapshot, exclude, commits, manifests: HashMap::new(), codeowners: None }
    }

    /// `None` for a premise of another kind.
    pub fn judge(&mut self, premise: &Premise) -> Result<Option<Support>> {
        Ok(Some(match premise {
            Premise::Package(package) => {
                let Some(ecosystem) = packages::ecosystem(&package.ecosystem) else { return Ok(None) };
                match self.manifests.entry(ecosystem.prefix) {
                    Entry::Occupied(read) => read.get().judge(package),
                    Entry::Vacant(slot) => {
                        slot.insert(Manifests::read(ecosystem, self.snapshot, self.exclude)?).judge(package)
                    }
                }
            }
            Premise::Owner { path, owner } => match &mut self.codeowners {
                Some(read) => read.judge(path, owner),
                slot => slot.insert(Codeowners::read(self.snapshot)?).judge(path, owner),
            },
            Premise::Commit(id) => self.commits.judge(id),
            Premise::Record(_) | Premise::Foreign(_) | Premise::Malformed(_) => return Ok(None),
        }))
    }
}

/// The names of the files that decide a premise.
pub fn deciding_files(premise: &Premise) -> &'static [&'static str] {
    match premise {
        Premise::Package(package) => {
            packages::ecosystem(&package.ecosystem).map_or(&[], packages::Ecosystem::file_names)
        }
        Premise::Owner { .. } => &codeowners::LOCATIONS[1..2],
        _ => &[],
    }
}

/// Whether `other` stops holding when `asked` does.
pub fn falls_with(asked: &Premise, other: &Premise) -> bool {
    let overlap = |a: &str, b: &str| {
        let (a, b) = (crate::text::join("", a), crate::text::join("", b));
        crate::text::is_within(&a, &b) || crate::text::is_within(&b, &a)
    };
    match (asked, other) {
        (Premise::Package(asked), Premise::Package(other)) => {
            overlap(&asked.folder, &other.folder) && packages::falls_with(asked, other)
        }
        (Premise::Owner { path, owner }, Premise::Owner { path: other_path, owner: other_owner }) => {
            owner.eq_ignore_ascii_case(other_owner) && overlap(path, other_path)
        }
        (Premise::Commit(asked), Premise::Commit(other)) => {
            asked.starts_with(other.as_str()) || other.starts_with(asked.as_str())
        }
        _ => false,
    }
}
