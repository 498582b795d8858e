//! The platforms that host a repository and run its CI, and the hook managers that stand between git and us.

mod git_commit;
pub mod git_hooks;
pub mod github;
pub mod gitlab;
pub mod idle;

use crate::engine::CheckRequest;
use crate::util::error::Error;

/// What a platform asks to have checked.
pub struct Change {
    pub request: CheckRequest,
    pub pull_request: Option<u64>,
    /// Why a description, which may have held a waiver, was not read in full.
    pub unread: Option<Error>,
    /// Why a waiver in the description will not be seen after the merge.
    pub short_lived: Option<Error>,
}

impl From<CheckRequest> for Change {
    fn from(request: CheckRequest) -> Self {
        Self { request, pull_request: None, unread: None, short_lived: None }
    }
}
