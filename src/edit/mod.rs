//! Every write to a user's file. Each edit keeps the bytes that it does not mean to change.

mod beside;
pub mod commit_message;
pub mod declare;
pub mod directive;
pub mod files;
pub mod fix;
pub mod lock;
pub mod new_record;
mod numbering;
mod read_back;
mod record;
pub mod replace;
pub mod revalidate;
mod sphinx;
mod splice;
pub mod still_stands;
