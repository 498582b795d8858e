//! Each version that the main line has had of the source files and the records.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use crate::git::{ChangedFile, Content, Oid};

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Versions {
    paths: Vec<String>,
    /// In the order of their steps.
    edits: Vec<Edit>,
    /// The work that is not committed, and its step.
    #[serde(skip)]
    uncommitted: (Vec<ChangedFile>, usize),
    /// For each path, its positions in `edits`.
    #[serde(skip)]
    by_path: OnceLock<HashMap<String, Vec<usize>>>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Edit {
    /// Its position in `paths`.
    path: usize,
    step: usize,
    /// Empty where the file is deleted.
    blob: Box<[u8]>,
}

impl Edit {
    fn content(&self) -> Option<Content> {
        Oid::from_bytes(&self.blob).ok().map(Content::Blob)
    }
}

/// A file as one step left it.
pub type Version = (usize, Option<Content>);

impl Versions {
    /// Adds the files of later steps, in order.
    pub fn extend<'a>(&mut self, files: impl Iterator<Item = (usize, &'a ChangedFile)>) {
        self.by_path.take();
        let mut known: HashMap<&str, usize> = self.paths.iter().map(String::as_str).zip(0..).collect();
        let mut new_paths = Vec::new();
        for (step, file) in files {
            let path = *known.entry(&file.path).or_insert_with(|| {
                new_paths.push(file.path.clone());
                self.paths.len() + new_paths.len() - 1
            });
            let blob = if let Some(Content::Blob(id)) = &file.new { id.as_bytes() } else { &[] };
            self.edits.push(Edit { path, step, blob: blob.into() });
        }
        self.paths.append(&mut new_paths);
    }

    pub fn set_uncommitted(&mut self, files: &[ChangedFile], step: usize) {
        self.uncommitted = (files.to_vec(), step);
    }

    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.paths.iter().map(String::as_str)
    }

    /// The committed versions of one file, oldest first.
    pub fn of(&self, path: &str) -> impl DoubleEndedIterator<Item = Version> {
        self.positions(path).iter().map(|edit| (self.edits[*edit].step, self.edits[*edit].content()))
    }

    fn positions(&self, path: &str) -> &[usize] {
        let index = || {
            let mut positions = vec![Vec::new(); self.paths.len()];
            self.edits.iter().zip(0..).for_each(|(edit, position)| positions[edit.path].push(position));
            self.paths.iter().cloned().zip(positions).collect()
        };
        self.by_path.get_or_init(index).get(path).map_or(&[], Vec::as_slice)
    }

    /// The file as it was committed when a step began.
    pub fn before(&self, path: &str, step: usize) -> Option<Content> {
        let positions = self.positions(path);
        let earlier = &positions[..positions.partition_point(|edit| self.edits[*edit].step < step)];
        self.edits[*earlier.last()?].content()
    }

    /// Every file as it is now, with the work that is not committed.
    pub fn latest(&self) -> HashMap<&str, Content> {
        let committed = self.left_by(0..usize::MAX).into_iter();
        let mut files = HashMap::from_iter(committed.filter_map(|(path, content)| Some((path, content?))));
        let (changes, _) = &self.uncommitted;
        changes.iter().for_each(|file| drop(files.remove(file.old_path())));
        files.extend(changes.iter().filter_map(|file| Some((file.path.as_str(), file.new.clone()?))));
        files
    }

    /// Each file that the steps changed, as the last of them left it.
    pub fn left_by(&self, steps: Range<usize>) -> HashMap<&str, Option<Content>> {
        let later = &self.edits[self.edits.partition_point(|edit| edit.step < steps.start)..];
        let edits = later.iter().take_while(|edit| edit.step < steps.end);
        edits.map(|edit| (self.paths[edit.path].as_str(), edit.content())).collect()
    }

    /// What one step changed. In a commit, a move is a deletion and an addition.
    pub fn changed_in(&self, step: usize) -> Vec<ChangedFile> {
        let later = &self.edits[self.edits.partition_point(|edit| edit.step < step)..];
        let changed = |edit: &Edit| {
            let path = self.paths[edit.path].clone();
            ChangedFile { old: self.before(&path, step), new: edit.content(), path, ..ChangedFile::default() }
        };
        let (uncommitted, last) = &self.uncommitted;
        let committed = later.iter().take_while(|edit| edit.step == step).map(changed);
        committed.chain(uncommitted.iter().filter(|_| step == *last).cloned()).collect()
    }
}
