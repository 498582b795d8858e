//! Every write to a user's file. Each edit keeps the bytes that it does not mean to change.

pub mod commit_message;
pub mod declare;
pub mod directive;
pub mod files;
mod header;
pub mod premise_list;
pub mod replace;
pub mod revalidate;
