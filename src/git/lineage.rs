//! A stretch of history as a graph, and the search in it for the commits that added files.

use std::collections::{HashMap, HashSet};

use bstr::ByteSlice;
use foldhash::fast::RandomState;
use git2::Oid;

use super::Repo;
use super::history::Listed;
use super::tree::{FOLDER_MODE, differing};
use crate::util::error::Result;

/// The commits that some tips lead to, newest first.
pub struct Lineage {
    pub tips: Vec<String>,
    pub commits: Vec<Ancestor>,
}

pub struct Ancestor {
    /// Its own and then its parents', with spaces between.
    ids: String,
    /// Unix milliseconds.
    pub time: i64,
    /// The lines of its message that have a digit or a slash, and so may have an id or a path.
    pub references: String,
}

impl Ancestor {
    pub(super) fn of(commit: &Listed<'_>) -> Self {
        let may_refer = |line: &&[u8]| line.iter().any(|byte| byte.is_ascii_digit() || *byte == b'/');
        let mut references = String::new();
        for line in commit.message.lines_with_terminator().filter(may_refer) {
            references.push_str(&line.to_str_lossy());
        }
        Self { ids: commit.ids.to_str_lossy().into_owned(), time: commit.time(), references }
    }

    pub fn id(&self) -> &str {
        self.ids.split_once(' ').map_or(&self.ids, |(own, _)| own)
    }

    fn parents(&self) -> impl Iterator<Item = &str> {
        self.ids.split(' ').skip(1)
    }

    /// Whether it is neither a merge nor a first commit.
    pub fn has_one_parent(&self) -> bool {
        self.parents().count() == 1
    }
}

/// What a commit has at a path.
#[derive(Clone, Copy, PartialEq)]
enum Found {
    Nothing,
    File,
    Folder(Oid),
}

/// A run of first parents, and what its two ends have at each path that is still of interest.
struct Run<'a> {
    /// Newest first.
    commits: &'a [&'a str],
    ends: Vec<(&'a str, [Found; 2])>,
}

impl Repo {
    /// The commits that `tips` lead to and `seen` do not.
    pub fn lineage(&self, tips: Vec<String>, seen: &[String]) -> Result<Lineage> {
        let seen = Vec::from_iter(seen.iter().map(|tip| format!("^{tip}")));
        let range = ["--ignore-missing"].into_iter().chain(tips.iter().chain(&seen).map(String::as_str));
        let mut commits = Vec::new();
        self.list(&Vec::from_iter(range), |commit| {
            commits.push(Ancestor::of(&commit));
            true
        })?;
        Ok(Lineage { tips, commits })
    }

    /// The commits that added the files which the tips have at or below the paths, and perhaps some that added others.
    ///
    /// Git would compare every commit with its parent. Few of them add a record, so this bisects instead, and
    /// follows a merge to its branch only if that brought one.
    pub fn commits_adding_below<'l>(
        &self,
        lineage: &'l Lineage,
        paths: &[String],
    ) -> Result<HashSet<&'l str>> {
        let by_id: HashMap<&str, &Ancestor, RandomState> =
            lineage.commits.iter().map(|commit| (commit.id(), commit)).collect();
        let (mut visited, mut adding) = (HashSet::with_hasher(RandomState::default()), HashSet::new());
        let mut starts = Vec::from_iter(lineage.tips.iter().map(String::as_str));
        while let Some(start) = starts.pop() {
            // The line ends at a commit that is outside the lineage, or that an earlier line has.
            let next = |id: &&'l str| by_id.get(id).filter(|_| visited.insert(*id))?.parents().next();
            let line = Vec::from_iter(std::iter::successors(Some(start), next));
            for commit in self.gaining_commits(&line, paths)?.into_iter().map(|id| by_id[id]) {
                adding.extend(commit.has_one_parent().then_some(commit.id()));
                starts.extend(commit.parents().skip(1));
            }
        }
        Ok(adding)
    }

    /// Those in a line of first parents, newest first, that have a file below the paths which the next one lacks.
    fn gaining_commits<'a>(&self, line: &'a [&'a str], paths: &'a [String]) -> Result<Vec<&'a str>> {
        let [newest, .., oldest] = line else { return Ok(Vec::new()) };
        let ends = |path: &'a String| Ok((path.as_str(), [self.at(newest, path)?, self.at(oldest, path)?]));
        let mut runs = vec![Run { commits: line, ends: paths.iter().map(ends).collect::<Result<_>>()? }];
        let mut gaining = Vec::new();
        while let Some(Run { commits, ends }) = runs.pop() {
            let middle = commits.len() / 2;
            let mut newer = Run { commits: &commits[..=middle], ends: Vec::new() };
            let mut older = Run { commits: &commits[middle..], ends: Vec::new() };
            for (path, [new, old]) in ends {
                if !self.has_gained(new, old)? {
                    continue;
                }
                if let [commit, _] = commits {
                    gaining.push(*commit);
                    break;
                }
                let between = self.at(commits[middle], path)?;
                newer.ends.push((path, [new, between]));
                older.ends.push((path, [between, old]));
            }
            runs.extend([newer, older].into_iter().filter(|run| !run.ends.is_empty()));
        }
        Ok(gaining)
    }

    fn at(&self, commit: &str, path: &str) -> Result<Found> {
        let mut found = Found::Folder(self.objects.tree_of(self.id(commit)?)?);
        for name in path.split('/') {
            let Found::Folder(tree) = found else { return Ok(Found::Nothing) };
            let bytes = self.tree_bytes(Some(tree))?;
            found = match self.entries(&bytes)?.into_iter().find(|entry| entry.name == name.as_bytes()) {
                Some(entry) if entry.mode == FOLDER_MODE => Found::Folder(entry.id),
                Some(_) => Found::File,
                None => Found::Nothing,
            };
        }
        Ok(found)
    }

    /// Whether `new` is or holds a file that `old` does not.
    fn has_gained(&self, new: Found, old: Found) -> Result<bool> {
        let (Found::Folder(new_tree), Found::Folder(old_tree)) = (new, old) else {
            return Ok(new != old && new != Found::Nothing);
        };
        let mut pending = Vec::from_iter((new != old).then_some([new_tree, old_tree]));
        while let Some([new, old]) = pending.pop() {
            let (new, old) = (self.tree_bytes(Some(new))?, self.tree_bytes(Some(old))?);
            for pair in differing(&self.entries(&old)?, &self.entries(&new)?) {
                match pair {
                    (None, Some(_)) => return Ok(true),
                    (Some(old), Some(new)) if new.mode == FOLDER_MODE => pending.push([new.id, old.id]),
                    _ => {}
                }
            }
        }
        Ok(false)
    }
}
