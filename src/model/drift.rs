//! Something that a record in force rests on, by its own words, and that is gone.

use serde::Serialize;

#[derive(Clone, Debug, Serialize)]
pub struct Drift {
    /// As a premise would be written: `path:scripts/release.sh`, `npm:react@18` or `ADR-0001`.
    pub cause: String,
    /// What happened to it: "was moved to tools/release.sh in 9f8a2b1".
    pub reason: String,
    /// The record's own sentence, and its line.
    pub quote: String,
    pub line: u32,
    /// `None` if it is not committed yet.
    pub commit: Option<String>,
    pub moved_to: Option<String>,
    /// What went as a whole: the highest folder that is gone, or else the cause itself.
    #[serde(skip)]
    pub whole: String,
}

impl Drift {
    /// "rests on scripts/release.sh, which was deleted in 9f8a2b1".
    pub fn summary(&self) -> String {
        format!("rests on {}, which {}", self.cause.trim_start_matches("path:"), self.reason)
    }
}
