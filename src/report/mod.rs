//! One renderer for each format. All take plain data, and keep the repository's text as text.

pub mod github;
pub mod gitlab;
mod groups;
pub mod human;
pub mod json;
pub mod markdown;

pub mod sarif;
pub mod terminal;
