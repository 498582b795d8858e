//! Searches history for the commits that broke some premises. No verdict needs these, so what cannot be read is passed over.

use std::collections::HashMap;

use crate::git::{Commit, Files, Oid, Repo, Snapshot};
use crate::model::{Condition, PremiseState, PremiseStatus};
use crate::premises::{Breakage, Evaluator};
use crate::util::error::Result;
use crate::util::text::{is_within, parent};

/// A premise that never held would otherwise cost the whole history.
const MOST_COMMITS: usize = 500;
/// Every commit is tried until about this many manifests have been read. After that the steps grow.
const MOST_READS_IN_ORDER: usize = 500;
/// A lock file counts as many manifests.
const BYTES_PER_READ: usize = 64 << 10;
/// How far a merge is followed into its branch, and into the merges on that.
const DEEPEST_BRANCH: usize = 3;

/// The commit that broke each premise, by its position in `Search::premises`.
type Found = HashMap<usize, Breakage>;

pub struct Search<'a> {
    pub repo: &'a Repo,
    /// Gives the settings and the history. Its files are swapped for those of each commit that is tried.
    pub known: &'a Evaluator<'a>,
    /// The files of the commit that the search starts from.
    pub files: &'a Files<'a>,
    /// All of one kind and one folder, and all broken in `files`.
    pub premises: Vec<&'a Condition>,
    /// Only the manifests in or above this folder are read.
    pub folder: &'a str,
}

fn is_broken(status: &PremiseStatus) -> bool {
    status.state == PremiseState::Broken
}

impl Search<'_> {
    pub fn run(mut self, tip: Oid) -> Result<Found> {
        let all = Vec::from_iter(0..self.premises.len());
        // If a premise is not broken by this folder's manifests alone, another decides it, such as a Maven parent.
        if !self.folder.is_empty() && !self.statuses(Some(tip), &all).values().all(is_broken) {
            self.folder = "";
        }
        self.search_from(tip, all, 0)
    }

    fn may_decide(&self, path: &str) -> bool {
        self.premises[0].kind().reads(path)
            && (is_within(path, self.folder) || is_within(self.folder, parent(path)))
    }

    fn statuses(&self, commit: Option<Oid>, premises: &[usize]) -> HashMap<usize, PremiseStatus> {
        let Some(files) = commit.and_then(|commit| self.files.at(commit).ok()) else { return HashMap::new() };
        let files = files.only(|path| self.may_decide(path));
        let conditions = Vec::from_iter(premises.iter().map(|premise| self.premises[*premise]));
        let statuses = premises.iter().zip(self.known.on(&files).evaluate_all(&conditions));
        statuses.filter_map(|(premise, status)| Some((*premise, status.ok()?))).collect()
    }

    fn parents(&self, commit: &Commit) -> Vec<Oid> {
        self.repo.id(&commit.id).and_then(|id| self.repo.parents(id)).unwrap_or_default()
    }

    /// Splits the premises into those that held just before the commit, and the others.
    fn split(&self, commit: &Commit, premises: &[usize]) -> (Vec<usize>, Vec<usize>) {
        let before = self.statuses(self.parents(commit).first().copied(), premises);
        premises.iter().partition(|premise| before.get(premise).is_some_and(|status| !is_broken(status)))
    }

    fn search_from(&self, tip: Oid, mut pending: Vec<usize>, depth: usize) -> Result<Found> {
        let present: Vec<&str> =
            self.files.indexed_paths().into_iter().filter(|path| self.may_decide(path)).collect();
        let reads: usize = present.iter().map(|path| 1 + self.files.size(path) / BYTES_PER_READ).sum();
        let in_order = MOST_READS_IN_ORDER / reads.max(1);
        // Exact paths let git skip whole trees; the pattern is for a file that is gone.
        let exact: Vec<String> =
            present.iter().filter(|_| present.len() <= 200).map(|path| format!(":(literal){path}")).collect();
        let anywhere = self.premises[0].kind().pathspecs(&self.premises[0].terms);
        let (tip, limit, all) = (tip.to_string(), format!("--max-count={MOST_COMMITS}"), pending.clone());
        let mut found = Found::new();
        for paths in [exact, anywhere].iter().filter(|paths| !paths.is_empty()) {
            if pending.is_empty() {
                break;
            }
            let arguments: Vec<&str> = ["--first-parent", &limit, &tip, "--"]
                .into_iter()
                .chain(paths.iter().map(String::as_str))
                .collect();
            let (mut untried, mut seen, mut stretches) = (Vec::new(), 0, Vec::new());
            let mut try_oldest = |untried: &mut Vec<Commit>| {
                if let Some(oldest) = untried.last() {
                    let held;
                    (held, pending) = self.split(oldest, &pending);
                    stretches.push((std::mem::take(untried), held));
                }
                !pending.is_empty()
            };
            self.repo.each_commit(&arguments, |commit| {
                // Nothing held before the first commit that has these files.
                untried.extend((!commit.is_root).then_some(commit));
                seen += 1;
                (seen > in_order && 4 * untried.len() < seen) || try_oldest(&mut untried)
            })?;
            try_oldest(&mut untried);
            for (commits, held) in stretches {
                self.bisect(&commits, &held, depth, &mut found)?;
            }
            pending = all.iter().copied().filter(|premise| !found.contains_key(premise)).collect();
        }
        Ok(found)
    }

    /// The premises are broken after the first of the commits, which is the newest, and held before the last.
    fn bisect(&self, commits: &[Commit], premises: &[usize], depth: usize, found: &mut Found) -> Result<()> {
        match commits {
            _ if premises.is_empty() => Ok(()),
            [] => Ok(()),
            [commit] => self.blame(commit, premises, depth, found),
            _ => {
                let (newer, older) = commits.split_at(commits.len() / 2);
                let (held, broken) = self.split(&newer[newer.len() - 1], premises);
                self.bisect(newer, &held, depth, found)?;
                self.bisect(older, &broken, depth, found)
            }
        }
    }

    fn blame(&self, commit: &Commit, premises: &[usize], depth: usize, found: &mut Found) -> Result<()> {
        let parents = self.parents(commit);
        let mut before = self.statuses(parents.first().copied(), premises);
        let mut broken = Vec::new();
        for (premise, after) in self
            .statuses(self.repo.id(&commit.id).ok(), premises)
            .into_iter()
            .filter(|(_, after)| is_broken(after))
        {
            let (was, held_in) = before.remove(&premise).map(|held| (held.value, held.source)).unzip();
            found.insert(
                premise,
                Breakage { commit: Some(commit.clone()), was: was.flatten(), became: after.value, held_in },
            );
            broken.push(premise);
        }
        for branch in parents.into_iter().skip(1).filter(|_| depth < DEEPEST_BRANCH) {
            let on_branch =
                self.statuses(Some(branch), &broken).into_iter().filter(|(_, status)| is_broken(status));
            found.extend(self.search_from(
                branch,
                on_branch.map(|(premise, _)| premise).collect(),
                depth + 1,
            )?);
        }
        Ok(())
    }
}
