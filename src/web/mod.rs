//! The graph as a picture: exports, and a live page. Every verdict in it is the gate's.

mod access;
pub mod export;
mod layout;
mod live;
mod picture;
mod server;

pub use picture::Picture;
pub use server::{ServeOptions, serve};
