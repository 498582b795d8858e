//! A CI gate and git hook that fails changes grounded in stale decisions.
//!
//! docs/architecture.md is the map of these modules.

mod agent;
mod cli;
mod demo;
mod edit;
mod engine;
mod falkor;
mod forge;
mod gate;
mod git;
mod graph;
mod model;
mod query;
mod reach;
mod report;
mod scan;
mod setup;
mod sources;
mod util;
mod web;

/// Records are many small strings, and the system allocator took a fifth of a hook's time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    cli::run()
}
