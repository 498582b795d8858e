//! Which commits a push brings, whether a hook or a forge reports it.

use super::{CheckRequest, CheckScope, Engine};
use crate::git::Oid;
use crate::util::error::{Error, Result};

pub struct Push<'a> {
    /// `None` for a tag.
    pub branch: Option<&'a str>,
    /// All zeros for a new ref.
    pub before: &'a str,
    /// All zeros for a deleted one.
    pub after: &'a str,
    /// As the forge names it.
    pub default_branch: Option<&'a str>,
}

fn is_null(id: &str) -> bool {
    id.bytes().all(|digit| digit == b'0')
}

impl Push<'_> {
    pub fn creates_the_ref(&self) -> bool {
        is_null(self.before)
    }
}

impl Engine {
    pub fn request_for(&self, push: &Push<'_>) -> Result<CheckRequest> {
        let repo = &self.repo;
        let head = repo.commit(if is_null(push.after) { "HEAD" } else { push.after })?;
        let range = |base: Oid| {
            CheckRequest::new(CheckScope::Range {
                base: base.to_string(),
                head: head.to_string(),
                landed: true,
            })
        };
        if is_null(push.after) {
            return Ok(range(head));
        }
        let (default_name, default_tip) = match (push.default_branch, repo.default_branch()?) {
            (Some(name), _) => {
                (Some(name.to_owned()), repo.find_commit(&format!("refs/remotes/origin/{name}"))?)
            }
            (None, Some(branch)) => (Some(branch.name), Some(branch.tip)),
            (None, None) => (None, None),
        };
        let is_default = push.branch.is_some() && push.branch == default_name.as_deref();
        let before = if push.creates_the_ref() { None } else { repo.find_commit(push.before)? };
        // After a force push, only what the two histories share was there before.
        let before = before.map(|before| repo.merge_base(before, head)).transpose()?.flatten();

        match (before, default_tip.filter(|tip| !is_default || (before.is_none() && *tip != head))) {
            (Some(before), Some(tip)) => {
                // A branch that took in the default branch must not answer for that branch's commits.
                let fork = repo.merge_base(tip, head)?;
                let took_it_in =
                    fork.map(|fork| repo.descends_from(before, &fork.to_string())).transpose()?
                        == Some(false);
                Ok(range(if took_it_in { tip } else { before }))
            }
            (Some(base), None) | (None, Some(base)) => Ok(range(base)),
            (None, None) if repo.shallow => Err(repo.commit(push.before).err().unwrap_or_else(no_base)),
            (None, None) if is_default || default_name.is_none() => Ok(CheckRequest::new(CheckScope::All)),
            (None, None) => Err(no_base()),
        }
    }
}

fn no_base() -> Error {
    Error::new(
        "there is nothing to compare this push with",
        "fetch the default branch, or name a base: cavdax check --base REV",
    )
}
