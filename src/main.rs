//! A CI gate and git hook that fails changes grounded in stale decisions.
//!
//! docs/architecture.md is the map of these modules.

mod agent;
mod atomic;
mod cli;
mod config;
mod demo;
mod encoding;
mod error;
mod falkor;
mod gate;
mod git;
mod github;
mod gitlab;
mod graph;
mod project;
mod random;
mod rank;
mod reach;
mod report;
mod rule;
mod runtime;
mod setup;
mod sources;
mod text;
mod threads;
mod web;

/// Records are many small strings, and the system allocator took a fifth of a hook's time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    cli::run()
}
