//! For each way of naming a change: the state before it, the state after it, and what lies between.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::loader::RepoState;
use super::merging::{Branches, Merged};
use super::{CheckRequest, CheckScope, EditedFile, Engine, merging, origins};
use crate::gate::Message;
use crate::git::{ChangedFile, Commit, Content, History, Oid, Repo, Running};
use crate::history::commits::may_claim;
use crate::model::{BASELINE_FILE, CONFIG_FILE, RECORDS_FILE};
use crate::settings::waiver::WAIVER;
use crate::util::error::Result;

pub struct Comparison<'r> {
    pub before: RepoState<'r>,
    pub after: RepoState<'r>,
    pub changes: Arc<[ChangedFile]>,
    pub messages: Vec<Message>,
    pub squashable: Vec<String>,
    /// The state whose configuration rules, if that is not `before`.
    pub settings: Option<RepoState<'r>>,
    pub lacks_base: bool,
    /// How the files after the change differ from the branch's own, where the change is a merge.
    pub from_head: Vec<ChangedFile>,
    /// The files that differ from `before`, but not from some other commit that the remote has.
    pub already_pushed: HashSet<String>,
}

impl<'r> Comparison<'r> {
    fn new(before: RepoState<'r>, after: RepoState<'r>, changes: Arc<[ChangedFile]>) -> Self {
        Self {
            before,
            after,
            changes,
            messages: Vec::new(),
            squashable: Vec::new(),
            settings: None,
            lacks_base: false,
            from_head: Vec::new(),
            already_pushed: HashSet::new(),
        }
    }

    /// Puts a further change on top, and checks only that. The settings and the commits' waivers stay those of the
    /// whole branch, as CI would see them.
    fn followed_by(mut self, changes: Arc<[ChangedFile]>, after: RepoState<'r>) -> Self {
        self.messages.iter_mut().for_each(keep_only_waivers);
        Self { messages: self.messages, settings: Some(self.before), ..Self::new(self.after, after, changes) }
    }
}

/// An earlier commit's waivers still cover the change, but what that commit is grounded in is not the change's doing.
fn keep_only_waivers(message: &mut Message) {
    message.text = message.text.lines().filter(|line| line.contains(WAIVER)).collect::<Vec<_>>().join("\n");
}

fn with_commits(history: &Arc<History>, added: &[Commit], removed: &[Commit]) -> Arc<History> {
    let mut history = Arc::clone(history);
    if !added.is_empty() || !removed.is_empty() {
        Arc::make_mut(&mut history).remove(removed);
        Arc::make_mut(&mut history).add(added, may_claim);
    }
    history
}

/// A comparison whose start is known, and whose changes git may still be listing.
pub enum Comparing<'r> {
    Staged(Box<Staged<'r>>),
    Done(Box<Comparison<'r>>),
}

/// The index, against one parent of the commit that is being made.
pub struct Staged<'r> {
    before: RepoState<'r>,
    diff: Running,
    /// During a merge, the parents besides this one.
    other_parents: Vec<Oid>,
    /// The commits that the new one adds to this parent's, itself included.
    arriving: Vec<Commit>,
    /// All the parents, in order.
    tips: Vec<Oid>,
    messages: Vec<Message>,
}

impl<'r> Comparing<'r> {
    /// The state before the change, and the one whose configuration rules if that is another.
    pub fn start(&self) -> (&RepoState<'r>, Option<&RepoState<'r>>) {
        match self {
            Self::Staged(staged) => (&staged.before, None),
            Self::Done(comparison) => (&comparison.before, comparison.settings.as_ref()),
        }
    }

    pub fn finish(self, repo: &Repo, request: &CheckRequest) -> Result<Comparison<'r>> {
        let mut comparison = match self {
            Self::Staged(staged) => staged.finish(repo)?,
            Self::Done(comparison) => *comparison,
        };
        comparison.messages.extend(request.messages.iter().cloned());
        Ok(comparison)
    }
}

impl<'r> Staged<'r> {
    fn finish(self, repo: &Repo) -> Result<Comparison<'r>> {
        let Self { before, diff, other_parents, arriving, tips, messages } = self;
        let mut changes = repo.changes(diff)?;
        // To find the folder that a subtree merge adds, `origins` needs the changes against the first parent.
        let mut from_first_parent = None;
        for other in other_parents {
            let theirs = repo.changes(repo.start_staged_diff(Some(other))?)?;
            let versions: HashMap<&str, &Content> =
                theirs.iter().filter_map(|file| Some((&*file.path, file.old.as_ref()?))).collect();
            for file in &mut changes {
                let version =
                    versions.get(&*file.path).filter(|version| Some(**version) != file.old.as_ref());
                file.in_other_parents.extend(version.copied().cloned());
            }
            from_first_parent = from_first_parent.or((tips.first() == Some(&other)).then_some(theirs));
        }
        let history = with_commits(&before.history, &arriving, &[]);
        let history = origins::traced(repo, history, &tips, from_first_parent.as_ref().unwrap_or(&changes))?;
        let changes = Arc::from(changes);
        let after = RepoState { files: before.files.with(&changes), history, tips };
        Ok(Comparison { messages, ..Comparison::new(before, after, changes) })
    }
}

impl Engine {
    /// One comparison; or one for each parent of a merge that is being committed.
    pub(super) fn compare(&self, request: &CheckRequest) -> Result<Vec<Comparing<'_>>> {
        let repo = &self.repo;
        let comparison = match &request.scope {
            CheckScope::Staged { message } => return self.staged(request, repo.head, message.as_deref()),
            CheckScope::Amended { message } => {
                return self.staged(request, repo.find_commit("HEAD^")?, Some(message));
            }
            CheckScope::All => self.whole_tree()?,
            CheckScope::Unmerged => self.unmerged(request, true)?,
            CheckScope::Uncommitted => self.uncommitted(request)?,
            CheckScope::Edit(files) => self.edit(request, files)?,
            CheckScope::Range { base, head, landed } => {
                let (base, head) = (repo.commit(base)?, repo.commit(head)?);
                let mut comparison = self.range(request, Some(base), Some(head), false, !landed)?;
                for other in &request.other_bases {
                    self.leave_out(&mut comparison, *other, head)?;
                }
                comparison
            }
        };
        Ok(vec![Comparing::Done(Box::new(comparison))])
    }

    /// Takes out of a range the changes that the commit `other` has already. The settings and the records still
    /// come from the range's own base.
    fn leave_out(&self, comparison: &mut Comparison<'_>, other: Oid, head: Oid) -> Result<()> {
        let since = self.repo.changed_between(Some(other), head)?;
        let since: HashMap<&str, &ChangedFile> =
            since.iter().flat_map(|file| [(file.old_path(), file), (&file.path, file)]).collect();
        // The base may have renamed a file that the branch still has under its old name.
        let own_paths: HashMap<&str, &str> =
            comparison.from_head.iter().map(|file| (&*file.path, file.old_path())).collect();
        let mut changes = Vec::new();
        for file in comparison.changes.iter() {
            match since.get(own_paths.get(&*file.path).unwrap_or(&&*file.path)) {
                Some(own) => changes.push(ChangedFile {
                    in_other_parents: file.in_other_parents.iter().chain(&own.old).cloned().collect(),
                    ..file.clone()
                }),
                None => drop(comparison.already_pushed.insert(file.path.clone())),
            }
        }
        comparison.changes = changes.into();
        let new: HashSet<String> =
            self.commits_between(Some(other), Some(head))?.iter().map(Commit::name).collect();
        comparison
            .messages
            .iter_mut()
            .filter(|message| !new.contains(&message.origin))
            .for_each(keep_only_waivers);
        Ok(())
    }

    fn commits_between(&self, base: Option<Oid>, head: Option<Oid>) -> Result<Vec<Commit>> {
        match (base, head) {
            (Some(base), Some(head)) if base != head => self.repo.commits(&[&format!("{base}..{head}")]),
            _ => Ok(Vec::new()),
        }
    }

    fn staged(
        &self,
        request: &CheckRequest,
        parent: Option<Oid>,
        message: Option<&str>,
    ) -> Result<Vec<Comparing<'_>>> {
        let repo = &self.repo;
        let diff = repo.start_staged_diff(parent)?;
        let (history, files) = self
            .history_and(parent, || repo.files_at(parent).inspect(|files| self.read_ahead(files, request)))?;
        let first = RepoState { files, history, tips: parent.into_iter().collect() };
        let merged = repo.merge_heads()?;
        let tips = [&first.tips[..], &merged].concat();

        let mut starts = vec![(first.clone(), diff)];
        for other in merged {
            let (theirs, ours) =
                (self.commits_between(parent, Some(other))?, self.commits_between(Some(other), parent)?);
            let history = origins::traced(repo, with_commits(&first.history, &theirs, &ours), &[other], &[])?;
            let state = RepoState { files: first.files.at(other)?, history, tips: vec![other] };
            starts.push((state, repo.start_staged_diff(Some(other))?));
        }
        let messages = Vec::from_iter(
            message.map(|text| Message { origin: "the commit message".to_owned(), text: text.to_owned() }),
        );
        let mut comparisons = Vec::new();
        for (before, diff) in starts {
            let own = before.tips.first().copied();
            let other_parents: Vec<Oid> = tips.iter().copied().filter(|tip| Some(*tip) != own).collect();
            let mut arriving = Vec::new();
            for other in &other_parents {
                arriving.extend(self.commits_between(own, Some(*other))?);
            }
            arriving.extend(message.map(Commit::pending));
            let (tips, messages) = (tips.clone(), messages.clone());
            let staged = Staged { before, diff, other_parents, arriving, tips, messages };
            comparisons.push(Comparing::Staged(Box::new(staged)));
        }
        Ok(comparisons)
    }

    fn whole_tree(&self) -> Result<Comparison<'_>> {
        let (history, changes) = self.history_and(self.repo.head, || self.repo.tracked().map(Arc::from))?;
        let tracked = self.repo.snapshot_of(&changes);
        // cavdax.toml, the baseline and cavdax-records.toml count even before they are added to git.
        let untracked = [CONFIG_FILE, BASELINE_FILE, RECORDS_FILE]
            .into_iter()
            .filter(|name| !changes.iter().any(|file| file.path == *name))
            .map(|name| ChangedFile::added(name.to_owned(), Content::Disk(name.into())));
        let state = RepoState {
            files: tracked.with(&untracked.collect()),
            history,
            tips: self.repo.head.into_iter().collect(),
        };
        Ok(Comparison::new(state.clone(), state, changes))
    }

    fn unmerged(&self, request: &CheckRequest, with_work_tree: bool) -> Result<Comparison<'_>> {
        let current = self.repo.current_branch()?;
        let target = self.target_of_head(current.as_deref())?;
        let base = target.as_ref().map(|target| target.tip);
        // Only a topic branch may yet be squashed.
        let is_topic = base != self.repo.head && target.is_some_and(|target| Some(target.name) != current);
        let lacks_base = base.is_none() && self.repo.head.is_some();
        Ok(Comparison {
            lacks_base,
            ..self.range(request, base.or(self.repo.head), self.repo.head, with_work_tree, is_topic)?
        })
    }

    fn range(
        &self,
        request: &CheckRequest,
        base: Option<Oid>,
        head: Option<Oid>,
        with_work_tree: bool,
        may_squash: bool,
    ) -> Result<Comparison<'_>> {
        let repo = &self.repo;
        let read = || {
            let fork = base.zip(head).map(|(base, head)| repo.merge_base(base, head)).transpose()?.flatten();
            let theirs = if fork == base { Vec::new() } else { self.commits_between(head, base)? };
            let files = merging::merge(repo, Branches { base, fork, head }, with_work_tree)?;
            self.read_ahead(&files.before, request);
            Ok((files, self.commits_between(base, head)?, theirs))
        };
        let (history, (files, ours, theirs)) = self.history_and(head, read)?;
        let Merged { before: base_files, after: merged, changes, from_head } = files;
        let history =
            origins::traced(repo, with_commits(&history, &theirs, &[]), &Vec::from_iter(base), &[])?;
        let before = RepoState {
            files: base_files,
            history: with_commits(&history, &[], &ours),
            tips: base.into_iter().collect(),
        };
        let after = RepoState { files: merged, history, tips: head.into_iter().chain(base).collect() };
        Ok(Comparison {
            squashable: ours.iter().filter(|_| may_squash).map(|commit| commit.id.clone()).collect(),
            messages: ours
                .into_iter()
                .map(|commit| Message { origin: commit.name(), text: commit.message })
                .collect(),
            from_head,
            ..Comparison::new(before, after, changes)
        })
    }

    fn edit(&self, request: &CheckRequest, files: &[EditedFile]) -> Result<Comparison<'_>> {
        let change = |EditedFile { path, moved_from, contents }: &EditedFile| ChangedFile {
            path: path.clone(),
            renamed_from: moved_from.clone(),
            old: Some(Content::Disk(moved_from.as_ref().unwrap_or(path).into())),
            new: contents.clone().map(Content::Memory),
            ..ChangedFile::default()
        };
        let (unmerged, changes) = (self.unmerged(request, true)?, files.iter().map(change).collect());
        let after = RepoState { files: unmerged.after.files.with(&changes), ..unmerged.after.clone() };
        Ok(unmerged.followed_by(changes, after))
    }

    fn uncommitted(&self, request: &CheckRequest) -> Result<Comparison<'_>> {
        let unmerged = self.unmerged(request, true)?;
        if self.repo.head.is_none() {
            return Ok(unmerged);
        }
        Ok(self
            .unmerged(request, false)?
            .followed_by(self.repo.worked_on_since(self.repo.head)?.into(), unmerged.after))
    }
}
