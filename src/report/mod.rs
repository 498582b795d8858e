//! One renderer for each format. All take plain data, and keep the repository's text as text.

mod groups;
pub mod human;
pub mod json;
mod model;
pub mod terminal;

pub use model::{Code, Impact, Origin, Outcome, Reason, Receipt, Status, Why};
