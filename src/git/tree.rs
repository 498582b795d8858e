//! Lists a commit's files by reading only the trees that differ from one already listed.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use bstr::ByteSlice;
use git2::{ObjectType, Oid};

use super::repo::Repo;
use super::snapshot::{Content, Files};
use crate::util::error::{Error, Result};

const CACHE_NAME: &str = "tree";
pub const FOLDER_MODE: &[u8] = b"40000";

/// The tree's id, and each path with its blob's id (empty for a link).
type CachedListing = (Vec<u8>, Vec<(String, Vec<u8>)>);

#[derive(Clone, Copy, PartialEq)]
pub struct TreeEntry<'a> {
    pub mode: &'a [u8],
    pub name: &'a [u8],
    pub id: Oid,
}

impl Repo {
    /// The files of a commit; none for an unborn HEAD.
    pub fn files_at(&self, commit: Option<Oid>) -> Result<Files<'_>> {
        let Some(commit) = commit else { return Ok(Files::empty(self)) };
        let cached = self.cached_listing();
        // The cached tree may have been pruned since.
        let files = match cached.as_ref().and_then(|cached| cached.at(commit).ok()) {
            Some(files) => files,
            None => Files::empty(self).at(commit)?,
        };
        if let Some(tree) = files.tree.filter(|tree| cached.and_then(|cached| cached.tree) != Some(*tree)) {
            let entries = files.entries.iter().map(|(path, content)| match content {
                Content::Blob(id) => (path, id.as_bytes()),
                _ => (path, &[][..]),
            });
            self.cache.store(CACHE_NAME, &(tree.as_bytes(), entries.collect::<Vec<_>>()));
        }
        Ok(files)
    }

    fn cached_listing(&self) -> Option<Files<'_>> {
        let (tree, entries): CachedListing = self.cache.load(CACHE_NAME)?;
        let entries = entries
            .into_iter()
            .map(|(path, id)| (path, Oid::from_bytes(&id).map_or(Content::Link, Content::Blob)));
        Some(Files {
            repo: self,
            tree: Some(Oid::from_bytes(&tree).ok()?),
            layers: Vec::new(),
            entries: Arc::new(entries.collect()),
        })
    }

    pub(super) fn tree_bytes(&self, tree: Option<Oid>) -> Result<Vec<u8>> {
        tree.map_or(Ok(Vec::new()), |tree| self.objects.read(tree, ObjectType::Tree))
    }

    pub(super) fn entries<'a>(&self, mut bytes: &'a [u8]) -> Result<Vec<TreeEntry<'a>>> {
        let mut entries = Vec::new();
        while !bytes.is_empty() {
            let entry = bytes.split_once_str(b"\0").and_then(|(header, rest)| {
                let (mode, name) = header.split_once_str(b" ")?;
                let (id, rest) = rest.split_at_checked(self.objects.id_len())?;
                bytes = rest;
                Some(TreeEntry {
                    mode: mode.strip_prefix(b"0").unwrap_or(mode),
                    name,
                    id: Oid::from_bytes(id).ok()?,
                })
            });
            entries.push(entry.ok_or_else(|| Error::new("a git tree is damaged", "run `git fsck`"))?);
        }
        Ok(entries)
    }
}

impl Files<'_> {
    /// The files of another commit. Only the trees that differ from these are read.
    pub fn at(&self, commit: Oid) -> Result<Self> {
        self.at_tree(self.repo.objects.tree_of(commit)?)
    }

    pub(super) fn at_tree(&self, tree: Oid) -> Result<Self> {
        let repo = self.repo;
        let known = self.tree.filter(|_| self.layers.is_empty());
        let mut files = if known.is_some() { BTreeMap::clone(&self.entries) } else { BTreeMap::new() };
        let mut pending = vec![(String::new(), known, Some(tree))];
        let mut path = String::new();
        while let Some((folder, old, new)) = pending.pop() {
            if old == new {
                continue;
            }
            let (old, new) = (repo.tree_bytes(old)?, repo.tree_bytes(new)?);
            let (old, new) = (repo.entries(&old)?, repo.entries(&new)?);
            for (before, after) in differing(&old, &new) {
                let Some(entry) = after.or(before) else { continue };
                path.clone_from(&folder);
                path.push_str(&entry.name.to_str_lossy());
                if entry.mode == FOLDER_MODE {
                    pending.push((format!("{path}/"), before.map(|e| e.id), after.map(|e| e.id)));
                } else if (repo.is_indexed)(&path) {
                    match Content::of_mode(entry.mode, || Ok(Content::Blob(entry.id)))?
                        .filter(|_| after.is_some())
                    {
                        Some(content) => files.insert(path.clone(), content),
                        None => files.remove(&path),
                    };
                }
            }
        }
        Ok(Self { repo, tree: Some(tree), layers: Vec::new(), entries: Arc::new(files) })
    }
}

/// Each entry that is not the same in both trees, as it was and as it is.
pub(super) fn differing<'a>(
    mut old: &[TreeEntry<'a>],
    mut new: &[TreeEntry<'a>],
) -> Vec<(Option<TreeEntry<'a>>, Option<TreeEntry<'a>>)> {
    // Most commits change a few entries of a folder, so the rest need no lookup.
    let same_start = old.iter().zip(new).take_while(|(old, new)| old == new).count();
    (old, new) = (&old[same_start..], &new[same_start..]);
    let same_end = old.iter().rev().zip(new.iter().rev()).take_while(|(old, new)| old == new).count();
    (old, new) = (&old[..old.len() - same_end], &new[..new.len() - same_end]);

    let key = |entry: &TreeEntry<'a>| (entry.name, entry.mode == FOLDER_MODE);
    let mut old: HashMap<_, _> = old.iter().map(|entry| (key(entry), *entry)).collect();
    let mut pairs: Vec<_> = new.iter().map(|entry| (old.remove(&key(entry)), Some(*entry))).collect();
    pairs.retain(|(before, after)| before != after);
    pairs.extend(old.into_values().map(|entry| (Some(entry), None)));
    pairs
}
