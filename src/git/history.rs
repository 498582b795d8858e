//! The commits behind a snapshot: which there are, and the few messages that make a claim.

use std::collections::{HashMap, HashSet};
use std::sync::PoisonError;

use bstr::ByteSlice;
use git2::Oid;
use serde::{Deserialize, Serialize};

use super::lineage::{Ancestor, Lineage};
use super::repo::Repo;
use crate::util::error::Result;

const CACHE_NAME: &str = "history";
const KEY_DIGITS: usize = 16;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Commit {
    pub id: String,
    /// Unix milliseconds.
    pub time: i64,
    pub message: String,
    pub is_root: bool,
    /// `None` until it has been looked up, which is done only for commits that make a claim.
    pub origin: Option<Origin>,
}

/// What is needed to read a commit's claims and is not in its message, but in the history around it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Origin {
    /// Each merge that it reverts, with the commits that the merge brought.
    pub undoes: Vec<(String, Vec<String>)>,
    /// For a commit of another repository, the folder that was imported from there. Otherwise empty.
    pub folder: String,
}

impl Commit {
    /// The commit that is being made, which has no id yet.
    pub fn pending(message: &str) -> Self {
        Self { id: "0".repeat(40), time: i64::MAX, message: message.to_owned(), ..Self::default() }
    }

    pub fn is_pending(&self) -> bool {
        self.time == i64::MAX
    }

    /// "commit 9f8a2b1".
    pub fn name(&self) -> String {
        if self.is_pending() { "this commit".to_owned() } else { format!("commit {}", short(&self.id)) }
    }

    pub fn subject(&self) -> &str {
        self.message.lines().next().unwrap_or_default()
    }
}

/// A commit id as people quote it.
pub fn short(id: &str) -> &str {
    id.get(..7).unwrap_or(id)
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct History {
    /// The first 64 bits of every commit id, in order.
    keys: Vec<[u8; 8]>,
    /// The commits whose message was worth keeping.
    pub with_claims: Vec<Commit>,
    /// How many commits have no parent.
    pub roots: usize,
}

/// The lowest key that an abbreviated id may stand for when `fill` is `0`, the highest when it is `f`.
fn key(hex: &[u8], fill: u8) -> Option<[u8; 8]> {
    let digits = hex.iter().copied().chain(std::iter::repeat(fill)).take(KEY_DIGITS);
    let mut digits = digits.map(|digit| char::from(digit).to_digit(16));
    digits.try_fold(0, |key: u64, digit| Some(key << 4 | u64::from(digit?))).map(u64::to_be_bytes)
}

impl History {
    pub fn len(&self) -> usize {
        self.keys.len()
    }

    pub fn contains(&self, id: &str) -> bool {
        let (Some(low), Some(high)) = (key(id.as_bytes(), b'0'), key(id.as_bytes(), b'f')) else {
            return false;
        };
        self.keys.get(self.keys.partition_point(|key| *key < low)).is_some_and(|key| *key <= high)
    }

    pub fn add(&mut self, commits: &[Commit], may_claim: fn(&[u8]) -> bool) {
        let new: Vec<&Commit> = commits.iter().filter(|commit| !self.contains(&commit.id)).collect();
        self.with_claims
            .extend(new.iter().filter(|commit| may_claim(commit.message.as_bytes())).copied().cloned());
        self.roots += new.iter().filter(|commit| commit.is_root).count();
        self.keys.extend(new.iter().filter_map(|commit| key(commit.id.as_bytes(), b'0')));
        self.sort();
    }

    pub fn remove(&mut self, commits: &[Commit]) {
        let gone: HashSet<_> = commits.iter().filter_map(|commit| key(commit.id.as_bytes(), b'0')).collect();
        self.keys.retain(|key| !gone.contains(key));
        self.with_claims
            .retain(|commit| key(commit.id.as_bytes(), b'0').is_none_or(|key| !gone.contains(&key)));
    }

    /// So that a history which was extended from the cache is the same as one that was read at once.
    fn sort(&mut self) {
        self.keys.sort_by_key(|key| u64::from_be_bytes(*key));
        self.with_claims.sort_by(|a, b| (a.time, &a.id).cmp(&(b.time, &b.id)));
    }
}

fn milliseconds(seconds: &[u8]) -> i64 {
    seconds.to_str_lossy().parse::<i64>().unwrap_or(0).saturating_mul(1000)
}

/// One commit as `rev-list` prints it.
pub(super) struct Listed<'a> {
    /// Only in the left side of `A...B`.
    left: bool,
    id: &'a [u8],
    /// Its own and then its parents', with spaces between.
    pub ids: &'a [u8],
    seconds: &'a [u8],
    pub message: &'a [u8],
}

impl Listed<'_> {
    pub fn time(&self) -> i64 {
        milliseconds(self.seconds)
    }

    fn is_root(&self) -> bool {
        self.id.len() == self.ids.len()
    }

    fn to_commit(&self) -> Commit {
        Commit {
            id: self.id.to_str_lossy().into_owned(),
            time: self.time(),
            message: self.message.to_str_lossy().into_owned(),
            is_root: self.is_root(),
            origin: None,
        }
    }
}

impl Repo {
    /// `trace` completes the commits that are new to the cache.
    pub fn history(
        &self,
        tip: Option<Oid>,
        may_claim: fn(&[u8]) -> bool,
        trace: impl FnOnce(&mut History) -> Result<()>,
    ) -> Result<History> {
        let Some(tip) = tip.map(|tip| tip.to_string()) else { return Ok(History::default()) };
        let extended = match self.history_cache.load::<(String, History)>(CACHE_NAME) {
            Some((seen, history)) if seen == tip => return Ok(history),
            Some((seen, mut history)) => self.descendants(&seen, &tip).map(|commits| {
                history.add(&commits, may_claim);
                history
            }),
            None => None,
        };
        let mut history = extended.map_or_else(|| self.whole_history(&tip, may_claim), Ok)?;
        trace(&mut history)?;
        self.history_cache.store(CACHE_NAME, &(&tip, &history));
        Ok(history)
    }

    /// The commits since `seen`; `None` unless `tip` descends from it.
    fn descendants(&self, seen: &str, tip: &str) -> Option<Vec<Commit>> {
        let (mut commits, mut descends) = (Vec::new(), true);
        let listed = self.list(&["--left-right", &format!("{seen}...{tip}")], |commit| {
            descends &= !commit.left;
            commits.push(commit.to_commit());
            descends
        });
        (listed.is_ok() && descends).then_some(commits)
    }

    fn whole_history(&self, tip: &str, may_claim: fn(&[u8]) -> bool) -> Result<History> {
        let (mut history, mut commits) = (History::default(), Vec::new());
        self.list(&[tip], |commit| {
            commits.push(Ancestor::of(&commit));
            history.keys.extend(key(commit.id, b'0'));
            history.roots += usize::from(commit.is_root());
            if may_claim(commit.message) {
                history.with_claims.push(commit.to_commit());
            }
            true
        })?;
        history.sort();
        *self.walked.lock().unwrap_or_else(PoisonError::into_inner) =
            Some(Lineage { tips: vec![tip.to_owned()], commits });
        Ok(history)
    }

    /// What `history` walked, if it had to walk it all.
    pub fn take_walked(&self) -> Option<Lineage> {
        self.walked.lock().unwrap_or_else(PoisonError::into_inner).take()
    }

    /// Newest first. `arguments` are those of `git rev-list`.
    pub fn commits(&self, arguments: &[&str]) -> Result<Vec<Commit>> {
        let mut commits = Vec::new();
        self.each_commit(arguments, |commit| {
            commits.push(commit);
            true
        })?;
        Ok(commits)
    }

    /// Stops when `each` returns false.
    pub fn each_commit(&self, arguments: &[&str], mut each: impl FnMut(Commit) -> bool) -> Result<()> {
        self.list(arguments, |commit| each(commit.to_commit()))
    }

    /// When each file below `folders` was first and last changed in `range`, in Unix milliseconds.
    pub fn file_times(&self, range: &str, folders: &[&str]) -> Result<HashMap<String, (i64, i64)>> {
        let options =
            "log -z --root --name-only --no-renames --no-follow --no-show-signature --format=%x01%ct";
        let folders: Vec<String> = folders.iter().map(|folder| format!(":(top,literal){folder}")).collect();
        let arguments: Vec<&str> =
            options.split(' ').chain([range, "--"]).chain(folders.iter().map(String::as_str)).collect();
        let (mut times, mut time) = (HashMap::new(), 0);
        self.git.spawn(&arguments)?.stream(0, |item| {
            match item.strip_prefix(b"\x01") {
                Some(seconds) => time = milliseconds(seconds),
                None => {
                    times
                        .entry(item.trim_ascii_start().to_str_lossy().into_owned())
                        .or_insert((time, time))
                        .0 = time
                }
            }
            Ok(true)
        })?;
        Ok(times)
    }

    pub(super) fn list(&self, arguments: &[&str], mut each: impl FnMut(Listed<'_>) -> bool) -> Result<()> {
        let command =
            [&["rev-list", "--parents", "--encoding=UTF-8", "--format=%ct%n%B%x00"], arguments].concat();
        let ends_revisions = if arguments.contains(&"--") { &[][..] } else { &["--"] };
        self.git.spawn(&[&command, ends_revisions].concat())?.stream(0, |entry| {
            let mut parts = entry.trim_ascii_start().splitn_str(3, b"\n");
            let (Some(ids), Some(seconds)) =
                (parts.next().and_then(|header| header.strip_prefix(b"commit ")), parts.next())
            else {
                return Ok(true);
            };
            let (left, message) = (ids.starts_with(b"<"), parts.next().unwrap_or_default());
            let ids = ids.trim_start_with(|c| c == '<' || c == '>');
            let id = ids.split_once_str(b" ").map_or(ids, |(own, _)| own);
            Ok(each(Listed { left, id, ids, seconds, message }))
        })
    }
}
