//! Follows calls to and from the code that a decision grounds. It informs, and never blocks.

mod audience;
mod callees;
mod callers;
mod importers;
mod languages;
mod module;
mod types;
mod workspace;

use crate::error::Result;
use crate::project::Current;
use crate::report::{Impact, Why};

use self::workspace::Workspace;

pub const DEFAULT_DEPTH: usize = 4;

pub fn impact(current: &Current<'_>, subject: &str, depth: usize) -> Result<Impact> {
    let mut impact = current.impact(subject)?;
    if impact.code.iter().any(|code| languages::of(&code.file).is_some()) {
        (impact.code, impact.receipt) = callers::widen(&Workspace::new(current), impact.code, depth)?;
    }
    Ok(impact)
}

pub fn why(current: &Current<'_>, subject: &str) -> Result<Why> {
    let mut why = current.why(subject)?;
    let graph = &current.graph;
    if languages::of(&why.subject).is_some() && graph.decisions().any(|record| graph.stale(record).is_some())
    {
        (why.reaches, why.receipt) =
            callees::stale_grounds(&Workspace::new(current), &why.subject, DEFAULT_DEPTH)?;
    }
    Ok(why)
}
