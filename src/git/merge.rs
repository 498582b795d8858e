//! The files as they will be once two branches are merged.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use git2::{FileFavor, MergeFileInput, MergeFileOptions};

use super::snapshot::{Content, Files};
use crate::util::error::Result;

impl Files<'_> {
    /// These files merged with `other`, both grown from `ancestor`. Where they conflict, these win.
    pub fn merged_with(&self, other: &Self, ancestor: &Self) -> Result<Self> {
        let mut entries = BTreeMap::clone(&self.entries);
        let paths: BTreeSet<&String> = other.entries.keys().chain(ancestor.entries.keys()).collect();
        for path in paths {
            let (base, theirs) = (ancestor.entries.get(path), other.entries.get(path));
            let ours = self.entries.get(path);
            if theirs == base || theirs == ours {
                continue;
            }
            let read =
                |content: Option<&Content>| content.map_or(Ok(None), |content| self.repo.read(content));
            let (base_bytes, our_bytes) = (read(base)?, read(ours)?);
            let merged = match (base_bytes, our_bytes) {
                (base, ours) if base == ours => theirs.cloned(),
                (Some(base), Some(our_bytes)) => {
                    let merged = read(theirs)?.and_then(|theirs| merge_text(&base, &our_bytes, &theirs));
                    merged.or_else(|| ours.cloned())
                }
                _ => continue,
            };
            match merged {
                Some(content) => entries.insert(path.clone(), content),
                None => entries.remove(path),
            };
        }
        // Only indexed files are merged line by line. For the rest, a file that this side changed wins.
        Ok(Self {
            repo: self.repo,
            tree: other.tree,
            layers: self.layers.clone(),
            entries: Arc::new(entries),
        })
    }
}

/// `None` for files that git would not merge either, such as UTF-16.
fn merge_text(base: &[u8], ours: &[u8], theirs: &[u8]) -> Option<Content> {
    // A checkout may have CRLF where the commits have LF, which would make every line conflict.
    let sides = [base, ours, theirs].map(|bytes| bstr::ByteSlice::replace(bytes, "\r\n", "\n"));
    if sides.iter().any(|side| side.contains(&0)) {
        return None;
    }
    let [base, ours, theirs] = sides.each_ref().map(|bytes| {
        let mut input = MergeFileInput::new();
        input.content(bytes);
        input
    });
    let merged =
        git2::merge_file(&base, &ours, &theirs, Some(MergeFileOptions::new().favor(FileFavor::Ours))).ok()?;
    Some(Content::Memory(merged.content().into()))
}
