//! The platforms that host a repository and run its CI.

pub mod github;
pub mod gitlab;
