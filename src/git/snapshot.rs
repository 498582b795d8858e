//! The files that a graph is built from, wherever they are held.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use git2::{ObjectType, Oid};
use xxhash_rust::xxh3::xxh3_128;

use super::changes::ChangedFile;
use super::repo::Repo;
use crate::error::{Error, Result};

/// A commit, the index, the work tree or a merge, perhaps with an unwritten edit on top.
pub trait Snapshot: Sync {
    /// In order.
    fn paths(&self) -> Vec<&str>;

    /// `None` for a missing file or a symbolic link. A file over `limit` bytes is an error.
    fn read(&self, path: &str, limit: usize) -> Result<Option<Vec<u8>>>;

    /// Identifies the file's contents, where that is possible without reading them.
    fn fingerprint(&self, _path: &str) -> Option<u128> {
        None
    }

    fn is_link(&self, _path: &str) -> bool {
        false
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Content {
    Blob(Oid),
    /// From the root. Kept apart from the display path, which loses bytes that are not UTF-8.
    Disk(PathBuf),
    Memory(Arc<[u8]>),
    /// A symbolic link, which is never followed.
    Link,
}

impl Content {
    /// `None` for what is no file: a submodule, or the missing side of a diff.
    pub(super) fn of_mode(mode: &[u8], file: impl FnOnce() -> Result<Self>) -> Result<Option<Self>> {
        match mode {
            b"120000" => Ok(Some(Self::Link)),
            _ if mode.starts_with(b"10") => file().map(Some),
            _ => Ok(None),
        }
    }
}

impl Repo {
    pub fn read(&self, content: &Content) -> Result<Option<Vec<u8>>> {
        match content {
            Content::Blob(id) => self.objects.read(*id, ObjectType::Blob).map(Some),
            Content::Disk(path) => self.disk.read(path),
            Content::Memory(bytes) => Ok(Some(bytes.to_vec())),
            Content::Link => Ok(None),
        }
    }

    fn size(&self, content: &Content) -> Option<usize> {
        match content {
            Content::Blob(id) => self.objects.size(*id),
            Content::Disk(path) => self.disk.size(path),
            Content::Memory(_) | Content::Link => None,
        }
    }
}

/// The listed paths of one state of a repository.
#[derive(Clone)]
pub struct Files<'r> {
    pub(super) repo: &'r Repo,
    /// The tree that the entries list, while they do.
    pub(super) tree: Option<Oid>,
    pub(super) entries: BTreeMap<String, Content>,
}

impl<'r> Files<'r> {
    pub fn empty(repo: &'r Repo) -> Self {
        Self { repo, tree: None, entries: BTreeMap::new() }
    }

    /// These files after `changes`; `None` if the changes touch none that a snapshot lists.
    pub fn with(&self, changes: &[ChangedFile]) -> Option<Self> {
        let keep = self.repo.keep;
        let mut listed = changes.iter().filter(|file| keep(&file.path) || keep(file.old_path())).peekable();
        listed.peek()?;
        let mut entries = self.entries.clone();
        for file in listed.clone() {
            entries.remove(file.old_path());
        }
        entries.extend(
            listed
                .filter(|file| keep(&file.path))
                .filter_map(|file| Some((file.path.clone(), file.new.clone()?))),
        );
        Some(Self { repo: self.repo, tree: None, entries })
    }

    pub fn same_as(&self, other: &Self) -> bool {
        self.entries == other.entries
    }
}

impl Snapshot for Files<'_> {
    fn paths(&self) -> Vec<&str> {
        self.entries.keys().map(String::as_str).collect()
    }

    fn read(&self, path: &str, limit: usize) -> Result<Option<Vec<u8>>> {
        let Some(content) = self.entries.get(path) else { return Ok(None) };
        let within_limit = |size: usize| {
            if size <= limit {
                return Ok(());
            }
            Err(Error::new(
                format!("{path} has {size} bytes, over the limit of {} MiB", limit >> 20),
                "move the bulk into another file, or list it under `exclude` in cavdax.toml",
            ))
        };
        within_limit(self.repo.size(content).unwrap_or(0))?;
        let bytes = self.repo.read(content)?;
        within_limit(bytes.as_ref().map_or(0, Vec::len))?;
        Ok(bytes)
    }

    fn fingerprint(&self, path: &str) -> Option<u128> {
        match self.entries.get(path)? {
            Content::Blob(id) => Some(xxh3_128(id.as_bytes())),
            _ => None,
        }
    }

    fn is_link(&self, path: &str) -> bool {
        self.entries.get(path) == Some(&Content::Link)
    }
}

#[cfg(test)]
impl Snapshot for BTreeMap<String, String> {
    fn paths(&self) -> Vec<&str> {
        self.keys().map(String::as_str).collect()
    }

    fn read(&self, path: &str, _limit: usize) -> Result<Option<Vec<u8>>> {
        Ok(self.get(path).map(|text| text.clone().into_bytes()))
    }
}
