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
    // Rust's own exit code for a panic, 101, would let an agent's edit through: only 2 blocks it.
    std::panic::catch_unwind(cli::run).unwrap_or_else(|_| {
        report::terminal::eprint(
            "cavdax stopped on a bug of its own, so nothing was checked. Please report the message above.",
        );
        std::process::ExitCode::from(2)
    })
}
