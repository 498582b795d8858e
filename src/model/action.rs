//! A write that a coding agent attempted. This is a stored format: fields may only be added.

use serde::{Deserialize, Serialize};

use crate::util::error::Result;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum ActionVerdict {
    Approved,
    Blocked,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Action {
    pub id: String,
    pub tool: String,
    pub target_file: String,
    pub verdict: ActionVerdict,
    /// Unix milliseconds.
    pub timestamp: i64,
    pub decision: Option<String>,
    /// Why it was blocked.
    pub reason: Option<String>,
}

impl Action {
    pub fn new(
        tool: &str,
        target_file: &str,
        decision: Option<&str>,
        refusal: Option<String>,
    ) -> Result<Self> {
        let clipped = |text: &str| crate::util::text::clip(text, 1000);
        Ok(Self {
            id: crate::util::random::token()?,
            tool: tool.to_owned(),
            target_file: clipped(target_file),
            verdict: if refusal.is_some() { ActionVerdict::Blocked } else { ActionVerdict::Approved },
            timestamp: jiff::Timestamp::now().as_millisecond(),
            decision: decision.map(clipped),
            reason: refusal.as_deref().map(clipped),
        })
    }
}
