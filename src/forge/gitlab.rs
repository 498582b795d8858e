//! The change that a GitLab pipeline runs for.

use crate::engine::{CheckRequest, CheckScope, Engine, Push};
use crate::gate::Message;
use crate::util::env::variable;
use crate::util::error::Result;

/// `None` outside GitLab CI, and for a pipeline that no push or merge request started.
pub fn of_pipeline(engine: &Engine) -> Result<Option<CheckRequest>> {
    let Some(commit) = variable("GITLAB_CI").and(variable("CI_COMMIT_SHA")) else { return Ok(None) };
    if let Some(fork) = variable("CI_MERGE_REQUEST_DIFF_BASE_SHA") {
        let target_branch = variable("CI_MERGE_REQUEST_TARGET_BRANCH_NAME");
        // Only a merged-results pipeline names the target's tip; else it is known if it was fetched.
        let fetched = target_branch
            .as_ref()
            .map(|branch| engine.repo.find_commit(&format!("refs/remotes/origin/{branch}")))
            .transpose()?
            .flatten();
        let base = variable("CI_MERGE_REQUEST_TARGET_BRANCH_SHA")
            .or(fetched.map(|tip| tip.to_string()))
            .unwrap_or(fork);
        let scope = CheckScope::Range {
            base,
            head: variable("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA").unwrap_or(commit),
            landed: false,
        };
        let description = variable("CI_MERGE_REQUEST_DESCRIPTION")
            .map(|text| Message { origin: "the merge request's description".to_owned(), text });
        return Ok(Some(CheckRequest {
            messages: Vec::from_iter(description),
            target_branch,
            ..CheckRequest::new(scope)
        }));
    }
    let (branch, default_branch) = (variable("CI_COMMIT_BRANCH"), variable("CI_DEFAULT_BRANCH"));
    let before = variable("CI_COMMIT_BEFORE_SHA")
        .filter(|_| variable("CI_PIPELINE_SOURCE").is_none_or(|source| source == "push"));
    let push = before.as_deref().map(|before| Push {
        branch: branch.as_deref(),
        before,
        after: &commit,
        default_branch: default_branch.as_deref(),
    });
    push.map(|push| engine.request_for(&push)).transpose()
}
