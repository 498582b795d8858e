//! What the history says of a path. Each answer costs git a walk through all of it, so they are kept while they hold.

use std::collections::BTreeMap;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::git::{Commit, Repo, short};
use crate::model::Origin;
use crate::scan::annotations;
use crate::util::error::Result;

const CACHE: &str = "past";
const GROUNDED: [&str; 2] = ["--regexp-ignore-case", "--grep=Grounded-in"];

pub struct Past<'r> {
    repo: &'r Repo,
    known: Known,
}

#[derive(Default, Serialize, Deserialize)]
struct Known {
    head: Option<String>,
    /// Whether any message has a `Grounded-in:` line. In most repositories none has.
    has_grounds: Option<bool>,
    /// An earlier HEAD in whose history none had.
    without_grounds: Option<String>,
    grounds: BTreeMap<String, Vec<String>>,
    origins: BTreeMap<String, Option<Origin>>,
}

impl Known {
    /// What still holds now that HEAD has moved.
    fn updated(mut self, repo: &Repo) -> Self {
        let head = repo.head.map(|head| head.to_string());
        // After a merge or a rebase, a record may have come by another commit or pull request.
        let has_only_grown = |(earlier, tip)| repo.is_on_main_line(earlier, tip).unwrap_or(false);
        let keeps_origins = self.head.as_deref().zip(repo.head).is_some_and(has_only_grown);
        self.origins.retain(|_, origin| keeps_origins && origin.is_some());
        let without_grounds = self.head.filter(|_| self.has_grounds == Some(false)).or(self.without_grounds);
        Self { head, without_grounds, origins: self.origins, ..Self::default() }
    }
}

impl<'r> Past<'r> {
    pub fn of(repo: &'r Repo) -> Self {
        let head = repo.head.map(|head| head.to_string());
        let known: Known = repo.history_cache.load(CACHE).unwrap_or_default();
        Self { repo, known: if known.head == head { known } else { known.updated(repo) } }
    }

    /// The ids that the commits to a file or a folder are grounded in.
    pub fn grounds(&mut self, path: &str) -> Result<Vec<String>> {
        if self.known.has_grounds.is_none() {
            let searched = self.known.without_grounds.as_ref().map(|commit| format!("^{commit}"));
            let options = ["--max-count=1", "--ignore-missing"];
            let first =
                self.commits(&[&GROUNDED[..], &options, searched.as_deref().as_slice()].concat(), None)?;
            self.known.has_grounds = Some(!first.is_empty());
            self.store();
        }
        if self.known.has_grounds == Some(true) && !self.known.grounds.contains_key(path) {
            let commits = self.commits(&GROUNDED, Some(path))?;
            let ids = commits.iter().flat_map(|commit| annotations::in_message(&commit.message).0);
            self.known.grounds.insert(path.to_owned(), ids.collect());
            self.store();
        }
        Ok(self.known.grounds.get(path).cloned().unwrap_or_default())
    }

    /// By path, for at least these files. `None` for one that no commit has.
    pub fn origins(&mut self, mut files: Vec<&str>) -> Result<&BTreeMap<String, Option<Origin>>> {
        files.retain(|file| !self.known.origins.contains_key(*file));
        if !files.is_empty() {
            let found = files.par_iter().map(|file| Ok(((*file).to_owned(), self.origin(file)?)));
            let found: Vec<_> = found.collect::<Result<_>>()?;
            self.known.origins.extend(found);
            self.store();
        }
        Ok(&self.known.origins)
    }

    fn origin(&self, file: &str) -> Result<Option<Origin>> {
        let Some(first) = self.commits(&[], Some(file))?.pop() else { return Ok(None) };
        let merge = if pull_request(&first).is_none() {
            self.commits(&["--first-parent"], Some(file))?.pop()
        } else {
            None
        };
        Ok(Some(Origin {
            pull_request: pull_request(merge.as_ref().unwrap_or(&first)),
            commit: short(&first.id).to_owned(),
            subject: first.subject().to_owned(),
            time: first.time,
        }))
    }

    /// With no `path`, those to any file.
    fn commits(&self, options: &[&str], path: Option<&str>) -> Result<Vec<Commit>> {
        let Some(head) = &self.known.head else { return Ok(Vec::new()) };
        let pathspec = path.map(|path| format!(":(top,literal){path}"));
        self.repo.commits(&[options, &[head, "--"], pathspec.as_deref().as_slice()].concat())
    }

    fn store(&self) {
        self.repo.history_cache.store(CACHE, &self.known);
    }
}

/// The number that a forge left in the message of a squash or a merge.
fn pull_request(commit: &Commit) -> Option<u64> {
    let subject = commit.subject();
    let squashed = || subject.strip_suffix(')')?.rsplit_once("(#").map(|(_, number)| number);
    let on_gitlab =
        || commit.message.split_once("See merge request ")?.1.split_once('!').map(|(_, number)| number);
    let number = subject.strip_prefix("Merge pull request #").or_else(squashed).or_else(on_gitlab)?;
    number.split_whitespace().next()?.parse().ok()
}
