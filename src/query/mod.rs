//! Answers questions about a loaded repository. Nothing here writes.

mod impact;
mod search;
mod why;

pub use impact::impact;
pub use search::search;
pub use why::why;
