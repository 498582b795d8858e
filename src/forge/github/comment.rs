//! The one comment that the gate keeps on a pull request.

use serde::Deserialize;
use serde_json::json;

use super::Api;
use crate::model::{CheckResult, Involvement};
use crate::report::markdown;
use crate::util::error::Result;

const MARKER: &str = "<!-- cavdax -->\n";
/// In characters at GitHub, so as many bytes always fit.
const COMMENT_LIMIT: usize = 65_536;

#[derive(Deserialize)]
struct Comment {
    id: u64,
    body: Option<String>,
    user: Option<User>,
}

#[derive(Deserialize)]
struct User {
    login: String,
    #[serde(rename = "type")]
    kind: Option<String>,
}

impl Api {
    /// A pull request that has nothing to act on, and touches no decision, gets no comment.
    pub fn comment(&self, pull_request: u64, outcome: &CheckResult) -> Result<()> {
        let path = self.in_repo(&format!("/issues/{pull_request}/comments"));
        let comments: Vec<Comment> = self.get_all(&path)?;
        // A job's token has no user, and writes as a bot. Anyone can copy the marker.
        let me = self.get::<User>("/user").ok();
        let is_mine = |user: &User| {
            me.as_ref().map_or(user.kind.as_deref() == Some("Bot"), |me| me.login == user.login)
        };
        let is_marked = |comment: &&Comment| {
            comment.body.as_ref().is_some_and(|body| body.starts_with(MARKER.trim_end()))
        };
        let earlier =
            comments.iter().filter(is_marked).find(|comment| comment.user.as_ref().is_some_and(is_mine));

        let body = MARKER.to_owned()
            + &markdown::check(outcome, super::permalinks(outcome).as_deref(), COMMENT_LIMIT - MARKER.len());
        let is_news = outcome.findings.iter().any(|finding| !finding.is_plain_note() || finding.is_waived());
        let matters = |how: &Involvement| {
            matches!(how, Involvement::Added | Involvement::Retired | Involvement::Governs)
        };
        let is_news = is_news || outcome.decisions.iter().flat_map(|decision| &decision.how).any(matters);
        match earlier {
            Some(earlier) if earlier.body.as_ref() == Some(&body) => Ok(()),
            Some(earlier) => {
                self.patch(&self.in_repo(&format!("/issues/comments/{}", earlier.id)), &json!({"body": body}))
            }
            None if is_news => self.post(&path, &json!({"body": body})),
            None => Ok(()),
        }
    }
}
