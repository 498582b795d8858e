//! What a hook is asked to check, going by what git or the pre-commit framework tells it.

use std::collections::HashSet;

use super::git_commit::GitCommit;
use crate::engine::{CheckRequest, CheckScope, Engine, Push};
use crate::scan::annotations;
use crate::settings::waiver::WAIVER;
use crate::util::encoding::decode_lines;
use crate::util::env::variable;
use crate::util::error::{Error, Result};

const NULL_ID: &str = "0";

/// What one push brings.
#[derive(Default)]
pub struct Pushed {
    pub requests: Vec<CheckRequest>,
    /// New refs that have nothing to be compared with. Old debt must not stop a repository's first push.
    pub first_refs: Vec<String>,
}

/// What the framework's `--from-ref` and `--to-ref` ask for.
fn framework_range() -> Option<CheckRequest> {
    let (base, head) =
        variable("PRE_COMMIT").and(variable("PRE_COMMIT_FROM_REF").zip(variable("PRE_COMMIT_TO_REF")))?;
    Some(CheckRequest::new(CheckScope::Range { base, head, landed: false }))
}

/// `files` are those that the pre-commit framework passes, by their paths from the root.
pub fn before_commit(engine: &Engine, files: Vec<String>) -> Result<CheckRequest> {
    let staged = CheckRequest::before_message(CheckScope::Staged { message: None });
    if let Some(request) = framework_range() {
        return Ok(request);
    }
    let is_run_by_git = variable("GIT_INDEX_FILE").is_some();
    if is_run_by_git || (files.is_empty() && variable("PRE_COMMIT").is_none()) {
        return Ok(staged);
    }
    // The framework does not say whether it was given `--all-files`, `--files` or neither, so that is guessed from
    // the files.
    let repo = &engine.repo;
    let changes = repo.changes(repo.start_staged_diff(repo.head)?)?;
    let unstaged = repo.git.run(&["diff", "--name-only", "--no-renames", "-z"])?;
    let unstaged: HashSet<&[u8]> = unstaged.split(|byte| *byte == 0).collect();
    let mut only_staged: HashSet<&str> = changes.iter().map(|file| file.path.as_str()).collect();
    only_staged.retain(|path| !unstaged.contains(path.as_bytes()));
    if changes.is_empty() || !files.iter().all(|file| only_staged.contains(file.as_str())) {
        return Ok(CheckRequest { paths: files, ..CheckRequest::new(CheckScope::All) });
    }
    Ok(staged)
}

/// The message of the commit that git is making, as far as it is known before `commit-msg`, if it has a waiver.
pub fn waiving_message(engine: &Engine) -> Result<Option<String>> {
    let Some(commit) = variable("GIT_INDEX_FILE").and_then(|_| GitCommit::above_us()) else {
        return Ok(None);
    };
    let reused = match &commit.reused {
        Some(revision) => engine.repo.find_commit(revision)?,
        None => engine.repo.head.filter(|_| commit.is_amending && commit.paragraphs.is_empty()),
    };
    let message = match (commit.file, reused) {
        (Some(file), _) => {
            let file = engine.root().join(variable("GIT_PREFIX").unwrap_or_default()).join(file);
            // Git has emptied a pipe already, and reading it again would wait for ever.
            file.is_file().then(|| std::fs::read(file).ok()).flatten().map(decode_lines).unwrap_or_default()
        }
        (None, Some(reused)) => engine.repo.message_of(reused)?,
        (None, None) => commit.paragraphs.join("\n\n"),
    };
    Ok(message.contains(WAIVER).then_some(message))
}

/// An amend that drops a waiver or a `Grounded-in:` line uncovers the lines of HEAD, so those are checked again too.
pub fn with_message(engine: &Engine, message: String) -> Result<CheckRequest> {
    let repo = &engine.repo;
    let Some(head) = repo.head else {
        return Ok(CheckRequest::new(CheckScope::Staged { message: Some(message) }));
    };
    let matters = |line: &str| line.contains(WAIVER) || !annotations::in_message(line).0.is_empty();
    let drops_a_line = repo.message_of(head)?.lines().any(|line| matters(line) && !message.contains(line));
    let is_amending = || GitCommit::above_us().is_some_and(|commit| commit.is_amending);
    Ok(CheckRequest::new(if drops_a_line && repo.parents(head)?.len() < 2 && is_amending() {
        CheckScope::Amended { message }
    } else {
        CheckScope::Staged { message: Some(message) }
    }))
}

/// `remote` is the hook's first argument.
pub fn pushed(engine: &Engine, remote: Option<&str>) -> Result<Pushed> {
    let mut pushed = Pushed::default();
    if variable("PRE_COMMIT").is_none() {
        let listed = std::io::read_to_string(std::io::stdin())
            .map_err(|error| Error::read("the list of refs", &error))?;
        for line in listed.lines() {
            if let [.., after, name, before] = line.split_whitespace().collect::<Vec<_>>()[..] {
                pushed.add(engine, remote.unwrap_or("origin"), name, before, after)?;
            }
        }
    } else if let Some((remote, name)) =
        variable("PRE_COMMIT_REMOTE_NAME").zip(variable("PRE_COMMIT_REMOTE_BRANCH"))
    {
        // The framework reads git's list itself. For a new ref it makes up a start, or gives none.
        let tracking = name.replacen("refs/heads", &format!("refs/remotes/{remote}"), 1);
        let is_known = tracking != name && engine.repo.find_commit(&tracking)?.is_some();
        let before = variable("PRE_COMMIT_FROM_REF").filter(|_| is_known);
        let after = variable("PRE_COMMIT_TO_REF").or(variable("PRE_COMMIT_LOCAL_BRANCH"));
        pushed.add(
            engine,
            &remote,
            &name,
            before.as_deref().unwrap_or(NULL_ID),
            after.as_deref().unwrap_or("HEAD"),
        )?;
    } else {
        // Run by hand, with no push to go by.
        pushed.requests.push(framework_range().unwrap_or_else(|| CheckRequest::new(CheckScope::All)));
    }
    Ok(pushed)
}

impl Pushed {
    fn add(&mut self, engine: &Engine, remote: &str, name: &str, before: &str, after: &str) -> Result<()> {
        // Notes, and tags of what is no commit, bring no code.
        if name.starts_with("refs/notes/") || engine.repo.find_commit(after)?.is_none() {
            return Ok(());
        }
        let push = Push {
            branch: name.strip_prefix("refs/heads/"),
            before,
            after,
            default_branch: None,
            bound_for: Some(remote),
        };
        let request = engine.request_for(&push)?;
        match request.scope {
            CheckScope::All if push.creates_the_ref() => self.first_refs.push(name.to_owned()),
            CheckScope::All => {
                return Err(Error::new(
                    format!("this push replaces commits of {name} that are not here"),
                    "run `git fetch` first",
                ));
            }
            _ => self.requests.push(request),
        }
        Ok(())
    }
}
