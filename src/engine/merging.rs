//! A branch is checked as the merge that it will become, and its findings are placed where its author can find them.

use std::collections::HashMap;
use std::sync::Arc;

use crate::git::{ChangedFile, Files, Lines, Oid, Repo, changed_lines, line_before};
use crate::model::Finding;
use crate::util::error::Result;

/// `None` stands for no commit at all.
#[derive(Clone, Copy)]
pub struct Branches {
    pub base: Option<Oid>,
    /// Their merge base.
    pub fork: Option<Oid>,
    pub head: Option<Oid>,
}

pub struct Merged<'r> {
    pub before: Files<'r>,
    pub after: Files<'r>,
    pub changes: Arc<[ChangedFile]>,
    /// How `after` differs from the branch's own files.
    pub from_head: Vec<ChangedFile>,
}

pub fn merge(
    repo: &Repo,
    Branches { base, fork, head }: Branches,
    with_work_tree: bool,
) -> Result<Merged<'_>> {
    let own: Arc<[ChangedFile]> = match head {
        Some(head) if !with_work_tree => repo.changed_between(fork, head)?.into(),
        _ => repo.worked_on_since(fork)?.into(),
    };
    let before = repo.files_at(base)?;
    let fork_files = fork.map_or_else(|| repo.files_at(None), |fork| before.at(fork))?;
    let head_files = fork_files.with(&own);
    let Some((base, head)) = base.zip(head).filter(|_| fork != base) else {
        return Ok(Merged { before, after: head_files, changes: own, from_head: Vec::new() });
    };
    let line_by_line = head_files.merged_with(&before, &fork_files)?;
    let Some(mut merge) = repo.merge(base, head)? else {
        return Ok(Merged { before, after: line_by_line, changes: own, from_head: Vec::new() });
    };
    let uncommitted = if with_work_tree { repo.worked_on_since(Some(head))? } else { Vec::new() };
    let (changes, after) = merge.complete(&own, &uncommitted, &before, &line_by_line)?;
    Ok(Merged { before, after, changes: changes.into(), from_head: merge.from_head })
}

/// Moves each finding from the merged file to the branch's own, which is what an editor and an annotation show.
pub fn place_on_branch(repo: &Repo, from_head: &[ChangedFile], findings: &mut [Finding]) -> Result<()> {
    let on_both = from_head.iter().filter(|file| file.old.is_some() && file.new.is_some());
    let mut files: HashMap<&str, (_, Option<(Lines, Lines)>)> =
        on_both.map(|file| (&*file.path, (file, None))).collect();
    for finding in findings {
        let Some((file, change)) = finding.file.as_deref().and_then(|path| files.get_mut(path)) else {
            continue;
        };
        let change = match change {
            Some(change) => change,
            None => {
                change.insert(changed_lines(&repo.text(file.old.as_ref())?, &repo.text(file.new.as_ref())?)?)
            }
        };
        finding.line = finding.line.map(|line| line_before(change, line));
        if let Some(own_path) = &file.renamed_from {
            finding.message += &format!(" (the merge moves this file to {})", file.path);
            finding.file = Some(own_path.clone());
        }
    }
    Ok(())
}
