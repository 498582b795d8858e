//! The projects that records name. In code, such a name just before an id makes the id that project's.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Record;
use super::document::{Document, InlineKind};
use crate::util::text::{file_name, parent};

/// The repositories in one file, each as `owner/name` in lower case.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Repositories {
    linked: BTreeSet<String>,
    /// Code spans of that shape. Most are paths.
    spelled: BTreeSet<String>,
}

impl Repositories {
    pub fn read(document: &Document<'_>) -> Self {
        let in_name = |c: char| c.is_alphanumeric() || "/-_".contains(c);
        let linked = document.source.text.split("github.com/").skip(1).filter_map(|rest| {
            let (owner, path) = rest.split(|c| !in_name(c)).next()?.split_once('/')?;
            Some(format!("{owner}/{}", path.split('/').next()?).to_lowercase())
        });
        let spans = document.blocks.iter().flat_map(|block| {
            let code = block.text.code_and_links().filter(|inline| inline.kind == InlineKind::Code);
            code.map(|inline| &block.text[inline.range.clone()])
        });
        let spelled = spans.filter(|span| {
            span.matches('/').count() == 1 && is_distinct(file_name(span)) && span.chars().all(in_name)
        });
        Self { linked: linked.collect(), spelled: spelled.map(str::to_lowercase).collect() }
    }
}

/// A name without a hyphen could be any word.
fn is_distinct(name: &str) -> bool {
    name.contains('-')
}

pub struct Projects {
    /// `owner/name`, by its name.
    repositories: BTreeMap<String, String>,
    /// The name that most records link to, which is most likely the repository's own.
    pub most_linked: Option<String>,
}

impl Projects {
    pub fn of(records: &[Arc<Record>]) -> Self {
        let linked = || records.iter().flat_map(|record| &record.repositories.linked);
        let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
        linked().for_each(|repository| *counts.entry(file_name(repository)).or_default() += 1);
        // A code span is a repository only if links show that its first part is an owner.
        let owners: HashSet<&str> = linked().map(|repository| parent(repository)).collect();
        let spelled = records.iter().flat_map(|record| &record.repositories.spelled);
        let repositories = spelled
            .filter(|span| owners.contains(parent(span)))
            .chain(linked().filter(|repository| is_distinct(file_name(repository))))
            .map(|repository| (file_name(repository).to_owned(), repository.clone()));
        Self {
            repositories: repositories.collect(),
            most_linked: counts.into_iter().max_by_key(|(_, count)| *count).map(|(name, _)| name.to_owned()),
        }
    }

    /// `owner/name` for a name in lower case.
    pub fn repository(&self, name: &str) -> Option<&str> {
        self.repositories.get(name).map(String::as_str)
    }
}
