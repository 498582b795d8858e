//! Answers questions about a loaded repository. Nothing here writes.

mod attention;
mod impact;
mod search;
mod suggest;
mod why;

pub use attention::attention;
pub use impact::impact;
pub use search::search;
pub use suggest::suggest;
pub use why::why;
