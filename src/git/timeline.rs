//! The files that each commit on the main line added, changed and deleted.

use bstr::ByteSlice;
use git2::Oid;

use super::changes::ChangedFile;
use super::{Content, Repo};
use crate::util::error::Result;

/// One commit, against its first parent. A move is a deletion and an addition.
pub struct Step {
    pub commit: String,
    /// When it was committed, in Unix seconds.
    pub time: i64,
    pub files: Vec<ChangedFile>,
}

impl Repo {
    /// Oldest first, after the commit `since`. Of the files that were only modified, it has those that snapshots
    /// index and those that `is_wanted` picks.
    pub fn main_line(&self, since: Option<&str>, tip: Oid, is_wanted: fn(&str) -> bool) -> Result<Vec<Step>> {
        let range = since.map_or_else(|| tip.to_string(), |since| format!("{since}..{tip}"));
        let options = "log -z --raw --root --first-parent --diff-merges=first-parent --no-renames --no-abbrev --no-follow \
            --no-show-signature --no-relative --ignore-submodules=all --format=%x01%H%x20%ct";
        let arguments: Vec<&str> = options.split_whitespace().chain([range.as_str(), "--"]).collect();
        let mut steps: Vec<Step> = Vec::new();
        // The old and new contents of the file whose path comes next.
        let mut pending: Option<(Option<Content>, Option<Content>)> = None;
        // Git's usual 96 MB would be most of a check's memory, and makes this no faster.
        self.git.with_setting("core.deltaBaseCacheLimit", "32m").spawn(&arguments)?.stream(0, |item| {
            if let Some((old, new)) = pending.take() {
                let path = item.to_str_lossy();
                if let Some(step) = steps.last_mut().filter(|_| {
                    old.is_none() || new.is_none() || (self.is_indexed)(&path) || is_wanted(&path)
                }) {
                    step.files.push(ChangedFile {
                        path: path.into_owned(),
                        old,
                        new,
                        ..ChangedFile::default()
                    });
                }
            } else if let Some(commit) = item.strip_prefix(b"\x01") {
                // Most commits have a few files, and a long history has many commits.
                if let Some(step) = steps.last_mut() {
                    step.files.shrink_to_fit();
                }
                let header = commit.to_str_lossy();
                let (commit, time) = header.split_once(' ').unwrap_or((&header, ""));
                let time = time.trim().parse().unwrap_or(0);
                steps.push(Step { commit: commit.to_owned(), time, files: Vec::new() });
            } else if let [old_mode, new_mode, old_id, new_id, _] =
                item.trim_start_with(|c| c == '\n' || c == ':').split_str(" ").collect::<Vec<_>>()[..]
            {
                let content = |mode, id| Content::of_mode(mode, || self.objects.id(id).map(Content::Blob));
                pending = Some((content(old_mode, old_id)?, content(new_mode, new_id)?));
            }
            Ok(true)
        })?;
        steps.reverse();
        Ok(steps)
    }

    /// Whether `earlier` is reached from `tip` by first parents alone.
    pub fn is_on_main_line(&self, earlier: &str, tip: Oid) -> Result<bool> {
        let listed =
            self.git.ask(&["rev-list", "--first-parent", "--parents", &format!("{earlier}..{tip}"), "--"])?;
        Ok(listed.is_some_and(|listed| {
            listed.lines().last().and_then(|oldest| oldest.split(' ').nth(1)) == Some(earlier)
        }))
    }
}
