//! The files, packages and symbols that a change, or a whole history, took away.

mod moves;
mod renames;
pub mod symbols;
pub mod tracing;
mod versions;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::OnceLock;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use self::moves::Moves;
use self::versions::Versions;
use crate::git::{Cache, ChangedFile, Content, Snapshot, Step};
use crate::model::RECORDS_FILE;
use crate::premises::packages::Package;
use crate::records::{may_hold_records, stem};
use crate::util::error::Result;
use crate::util::text::is_within;

/// Events are in order. Each has a "step", which is the position of its commit in `commits`.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Departures {
    /// The commit of each step. The list is empty for a change that is being checked; uncommitted work has an empty id.
    pub commits: Vec<String>,
    /// For each that is committed, in Unix seconds.
    times: Vec<i64>,
    pub files: Vec<GoneFile>,
    /// Each package that a manifest dropped or moved to another major version, with its step.
    pub packages: Vec<(Package, usize)>,
    /// When each file that may be a record was first and last written, by its name: records move between folders.
    pub written: HashMap<String, (usize, usize)>,
    /// For a change: the names that it stops defining somewhere. Other code may still have them.
    pub symbols: BTreeSet<String>,
    /// Filled in only for a history, and not for a change.
    pub versions: Versions,
    /// The positions in `files`, in the order of their paths.
    #[serde(skip)]
    by_path: OnceLock<Vec<usize>>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct GoneFile {
    pub path: String,
    pub moved_to: Option<String>,
    pub step: usize,
}

/// Reads a version of a file. One that cannot be read tells nothing.
pub type ReadText<'a> = dyn Fn(&Content) -> Option<String> + Sync + 'a;

/// The earlier versions of files.
pub trait OldFiles: Sync {
    /// `None` for one that is binary, too large to be code, or not in this clone.
    fn text(&self, content: &Content) -> Option<String>;

    /// Where to remember what was found in them.
    fn cache(&self) -> &Cache;
}

/// What became of a file or a folder that is gone.
#[derive(Clone, Default)]
pub struct Fate {
    /// The last place that it was moved to as a whole.
    pub place: Option<String>,
    /// The step that deleted it there.
    pub deleted: Option<usize>,
}

impl Departures {
    pub fn of_change(files: &[ChangedFile], read: &ReadText<'_>, old_files: &dyn OldFiles) -> Self {
        Self { symbols: symbols::taken_by(files, old_files), ..Self::of_files(files, read) }
    }

    fn of_files(files: &[ChangedFile], read: &ReadText<'_>) -> Self {
        let gone = files
            .iter()
            .filter(|file| file.old.is_some() && (file.new.is_none() || file.renamed_from.is_some()));
        Self {
            files: gone
                .map(|file| GoneFile {
                    path: file.old_path().to_owned(),
                    moved_to: file.new.as_ref().map(|_| file.path.clone()),
                    step: 0,
                })
                .collect(),
            packages: files
                .iter()
                .filter_map(|file| gone_packages(file, read))
                .flatten()
                .map(|package| (package, 0))
                .collect(),
            ..Self::default()
        }
    }

    pub fn is_empty(&self) -> bool {
        self.files.is_empty() && self.packages.is_empty() && self.symbols.is_empty()
    }

    /// When a step was committed, in Unix seconds.
    pub fn time(&self, step: usize) -> Option<i64> {
        self.times.get(step).copied()
    }

    /// Where a file or folder is now, if it was moved as a whole and is still there.
    pub fn new_place(&self, path: &str, snapshot: &dyn Snapshot) -> Result<Option<String>> {
        let fate = self.fate(path, snapshot)?;
        Ok(fate.place.filter(|_| fate.deleted.is_none()))
    }

    pub fn fate(&self, path: &str, snapshot: &dyn Snapshot) -> Result<Fate> {
        const MOST_MOVES: usize = 8;
        let mut fate = Fate::default();
        for _ in 0..MOST_MOVES {
            let place = fate.place.as_deref().unwrap_or(path);
            let Some(step) = self.below(place).map(|file| file.step).max() else { break };
            let Some(next) = self.destination(place, step) else {
                return Ok(Fate { deleted: Some(step), ..fate });
            };
            if snapshot.exists(&next)? {
                return Ok(Fate { place: Some(next), deleted: None });
            }
            fate.place = Some(next);
        }
        Ok(Fate::default())
    }

    /// The departures at or below a path, which is not the root.
    fn below<'a>(&'a self, path: &'a str) -> impl Iterator<Item = &'a GoneFile> {
        let sorted = self.by_path.get_or_init(|| {
            let mut positions = Vec::from_iter(0..self.files.len());
            positions.sort_by_key(|position| &self.files[*position].path);
            positions
        });
        let from = sorted.partition_point(|position| *self.files[*position].path < *path);
        let files = sorted[from..].iter().map(|position| &self.files[*position]);
        files
            .take_while(move |file| !path.is_empty() && file.path.starts_with(path))
            .filter(move |file| is_within(&file.path, path))
    }

    /// Adds the work that is not committed yet.
    pub fn add_uncommitted(&mut self, files: &[ChangedFile], read: &ReadText<'_>) {
        let (step, change) = (self.commits.len(), Self::of_files(files, read));
        self.by_path.take();
        self.commits.push(String::new());
        self.versions.set_uncommitted(files, step);
        self.files.extend(change.files.into_iter().map(|file| GoneFile { step, ..file }));
        self.packages.extend(change.packages.into_iter().map(|(package, _)| (package, step)));
        self.note_records(files, step);
    }

    fn note_records(&mut self, files: &[ChangedFile], step: usize) {
        for file in files.iter().filter(|file| file.new.is_some() && may_hold_records(&file.path)) {
            self.written.entry(stem(&file.path).to_owned()).or_insert((step, step)).1 = step;
        }
    }

    /// Where a file, or most of a folder, was moved to at one step.
    fn destination(&self, path: &str, step: usize) -> Option<String> {
        let mut places: HashMap<Option<&str>, usize> = HashMap::new();
        for file in self.below(path).filter(|file| file.step == step) {
            *places
                .entry(file.moved_to.as_ref().and_then(|to| to.strip_suffix(&file.path[path.len()..])))
                .or_default() += 1;
        }
        let total: usize = places.values().sum();
        places.into_iter().find(|(_, files)| 2 * files > total)?.0.map(str::to_owned)
    }

    /// Adds later commits.
    pub fn extend(&mut self, steps: Vec<Step>, read: &ReadText<'_>) {
        self.by_path.take();
        let first = self.commits.len();
        let gone_in = |(offset, Step { files, .. }): (usize, &Step)| {
            let packages = files.iter().filter_map(|file| gone_packages(file, read)).flatten();
            let moves = Moves::among(files, read);
            let deleted = files.iter().filter(|file| file.new.is_none() && file.old.is_some()).map(|file| {
                GoneFile { path: file.path.clone(), moved_to: moves.destination(file), step: first + offset }
            });
            (Vec::from_iter(packages), Vec::from_iter(deleted))
        };
        let gone: Vec<_> = steps.par_iter().enumerate().map(gone_in).collect();
        for (Step { commit, time, files }, (packages, deleted)) in steps.iter().zip(gone) {
            let step = self.commits.len();
            self.commits.push(commit.clone());
            self.times.push(*time);
            self.packages.extend(packages.into_iter().map(|package| (package, step)));
            self.files.extend(deleted);
            self.note_records(files, step);
        }
        let files = (first..)
            .zip(&steps)
            .flat_map(|(step, Step { files, .. })| files.iter().map(move |file| (step, file)));
        self.versions.extend(files.filter(|(_, file)| is_followed(&file.path)));
    }
}

fn is_followed(path: &str) -> bool {
    may_hold_records(path) || path == RECORDS_FILE || symbols::is_source(path)
}

fn gone_packages(file: &ChangedFile, read: &ReadText<'_>) -> Option<Vec<Package>> {
    if file.old == file.new || !Package::is_manifest(file.old_path()) {
        return None;
    }
    let (old, new) = (read(file.old.as_ref()?)?, file.new.as_ref().map(read));
    // Most edits add a package or raise a minor version, and parsing is the costly part of reading a history.
    let kept: HashSet<String> =
        new.iter().flatten().flat_map(|new| new.lines()).map(without_minor_versions).collect();
    if old.lines().all(|line| kept.contains(&without_minor_versions(line))) {
        return None;
    }
    Package::gone_between(file.old_path(), old, new.map_or(Some(None), |text| text.map(Some))?)
}

/// `"react": "^18"` from `"react": "^18.2.0",`.
fn without_minor_versions(line: &str) -> String {
    let (mut kept, mut in_version) = (String::new(), false);
    for c in line.trim().trim_end_matches(',').chars() {
        in_version = if in_version {
            c.is_ascii_alphanumeric() || ".-+".contains(c)
        } else {
            c == '.' && kept.ends_with(|last: char| last.is_ascii_digit())
        };
        kept.extend((!in_version).then_some(c));
    }
    kept
}
