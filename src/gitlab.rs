//! The change that a GitLab pipeline runs for.

use crate::error::Result;
use crate::gate::Message;
use crate::github::variable;
use crate::project::{Project, Push, Request, Scope};

/// `None` outside GitLab CI, and for a pipeline that no push or merge request started.
pub fn of_pipeline(project: &Project) -> Result<Option<Request>> {
    let Some(commit) = variable("GITLAB_CI").and(variable("CI_COMMIT_SHA")) else { return Ok(None) };
    if let Some(fork) = variable("CI_MERGE_REQUEST_DIFF_BASE_SHA") {
        let target_branch = variable("CI_MERGE_REQUEST_TARGET_BRANCH_NAME");
        // Only a merged-results pipeline names the target's tip; else it is known if it was fetched.
        let fetched = target_branch
            .as_ref()
            .map(|branch| project.repo.find_commit(&format!("refs/remotes/origin/{branch}")))
            .transpose()?
            .flatten();
        let base = variable("CI_MERGE_REQUEST_TARGET_BRANCH_SHA")
            .or(fetched.map(|tip| tip.to_string()))
            .unwrap_or(fork);
        let scope = Scope::Range {
            base,
            head: variable("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA").unwrap_or(commit),
            landed: false,
        };
        let description = variable("CI_MERGE_REQUEST_DESCRIPTION")
            .map(|text| Message { origin: "the merge request's description".to_owned(), text });
        return Ok(Some(Request {
            messages: Vec::from_iter(description),
            target_branch,
            ..Request::new(scope)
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
    push.map(|push| project.request_for(&push)).transpose()
}
