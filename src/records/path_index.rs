//! Finds the file or folder that a record means, from the root or by the end of its path.

use std::collections::HashMap;

use foldhash::fast::RandomState;

use crate::util::text::{file_name, with_ancestors};

#[derive(Default)]
pub struct PathIndex<'a> {
    /// Every file and folder, with how many files are at or below it.
    sizes: HashMap<&'a str, usize, RandomState>,
    /// By their last name, and by their last two.
    by_ending: HashMap<&'a str, Vec<&'a str>, RandomState>,
    files: usize,
}

impl<'a> PathIndex<'a> {
    pub fn new(files: impl Iterator<Item = &'a str>) -> Self {
        let mut index = Self::default();
        for file in files {
            index.files += 1;
            for path in with_ancestors(file).filter(|path| !path.is_empty()) {
                let size = index.sizes.entry(path).or_default();
                *size += 1;
                if *size == 1 {
                    index.by_ending.entry(file_name(path)).or_default().push(path);
                    if path.contains('/') {
                        index.by_ending.entry(last_two(path)).or_default().push(path);
                    }
                }
            }
        }
        index
    }

    /// The paths that end in `written`; only the one from the root, if that is among them.
    pub fn matching(&self, written: &str) -> impl Iterator<Item = &'a str> {
        let whole = self.sizes.get_key_value(written).map(|(path, _)| *path);
        let alike = self.by_ending.get(last_two(written)).filter(|_| whole.is_none());
        whole
            .into_iter()
            .chain(alike.into_iter().flatten().copied().filter(move |path| ends_with_path(path, written)))
    }

    pub fn only(&self, written: &str) -> Option<&'a str> {
        let mut paths = self.matching(written);
        paths.next().filter(|_| paths.next().is_none())
    }

    pub fn files_below(&self, path: &str) -> usize {
        self.sizes.get(path).copied().unwrap_or(0)
    }

    /// Whether it is a folder such as `src`, which says nothing about any one file in it.
    pub fn is_most_of_the_repository(&self, path: &str) -> bool {
        self.sizes.get(path).is_some_and(|size| *size > 10 && 4 * size > self.files)
    }
}

fn last_two(path: &str) -> &str {
    path.rmatch_indices('/').nth(1).map_or(path, |(at, _)| &path[at + 1..])
}

pub fn ends_with_path(path: &str, end: &str) -> bool {
    path.strip_suffix(end).is_some_and(|start| start.is_empty() || start.ends_with('/'))
}
