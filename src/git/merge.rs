//! The files as they will be once two branches are merged, and what the merge changes.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::Arc;

use bstr::ByteSlice;
use git2::{FileFavor, MergeFileInput, MergeFileOptions, Oid};

use super::changes::start_tree_diff;
use super::snapshot::{Content, Files};
use super::{ChangedFile, Repo};
use crate::util::error::Result;

/// What `git merge` would make of two commits.
pub struct Merge {
    tree: Oid,
    /// From the branch that is merged into.
    changes: Vec<ChangedFile>,
    /// From the branch that is merged.
    pub from_head: Vec<ChangedFile>,
    conflicts: HashSet<String>,
    /// The branch's own version of each file in conflict, which git may list under another name.
    conflicting_blobs: HashSet<Oid>,
}

impl Repo {
    /// `None` if git cannot merge without a work tree, as before version 2.38.
    pub fn merge(&self, base: Oid, head: Oid) -> Result<Option<Merge>> {
        let (base, head) = (base.to_string(), head.to_string());
        // A file that is added to a renamed folder would be a conflict, so it stays where its author put it.
        let command = "-c merge.renames=true -c merge.directoryRenames=false -c merge.renormalize=false \
            merge-tree --write-tree -z --no-messages --allow-unrelated-histories";
        let command: Vec<&str> = command.split_whitespace().chain([&*base, &head]).collect();
        self.with_scratch_objects(|git| {
            let output = git.spawn(&command)?.output()?;
            let mut items = output.stdout.split_str(b"\0");
            let is_merged = matches!(output.status.code(), Some(0 | 1));
            let Some(tree) = items.next().filter(|tree| is_merged && !tree.is_empty()) else {
                return Ok(None);
            };
            let (mut conflicts, mut conflicting_blobs) = (HashSet::new(), HashSet::new());
            for (header, path) in items.filter_map(|item| item.split_once_str(b"\t")) {
                conflicts.insert(path.to_str_lossy().into_owned());
                if let [_, id, b"3"] = header.split_str(" ").collect::<Vec<_>>()[..] {
                    conflicting_blobs.insert(self.objects.id(id)?);
                }
            }
            let name = tree.to_str_lossy();
            let (from_base, from_head) =
                (start_tree_diff(git, &base, &name)?, start_tree_diff(git, &head, &name)?);
            Ok(Some(Merge {
                tree: self.objects.id(tree)?,
                changes: self.changes(from_base)?,
                from_head: self.changes(from_head)?,
                conflicts,
                conflicting_blobs,
            }))
        })
    }
}

impl Merge {
    /// The merge's changes and files. A file that is in conflict or in `uncommitted` has no merged version, so it
    /// is taken from the branch: its change from `own`, and its contents from `unmerged`.
    pub fn complete<'r>(
        &mut self,
        own: &[ChangedFile],
        uncommitted: &[ChangedFile],
        base: &Files<'r>,
        unmerged: &Files<'r>,
    ) -> Result<(Vec<ChangedFile>, Files<'r>)> {
        let names = |file: &ChangedFile| [file.path.clone(), file.old_path().to_owned()];
        let mut unsettled = std::mem::take(&mut self.conflicts);
        unsettled.extend(
            uncommitted
                .iter()
                .filter(|file| file.old != file.new || file.renamed_from.is_some())
                .flat_map(names),
        );
        let is_unsettled = |file: &&ChangedFile| {
            unsettled.contains(&file.path)
                || matches!(file.new, Some(Content::Blob(id)) if self.conflicting_blobs.contains(&id))
        };
        let mut changes: Vec<ChangedFile> = own.iter().filter(is_unsettled).cloned().collect();
        unsettled.extend(changes.iter().flat_map(names));
        changes.extend(self.changes.drain(..).filter(|file| !unsettled.contains(&file.path)));
        self.from_head.retain(|file| !unsettled.contains(&file.path));
        let own_version =
            |path: String| Ok(ChangedFile { new: unmerged.content(&path)?, path, ..ChangedFile::default() });
        let own_versions: Arc<[ChangedFile]> =
            unsettled.into_iter().map(own_version).collect::<Result<_>>()?;
        Ok((changes, base.at_tree(self.tree)?.with(&own_versions)))
    }
}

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
    let sides = [base, ours, theirs].map(|bytes| bytes.replace("\r\n", "\n"));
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
