//! What `init` found: the records, what is stale already, and how much code the gate can see.

use std::collections::HashSet;

use crate::engine::{CheckRequest, CheckScope, Engine};
use crate::model::{CONFIG_FILE, Severity};
use crate::sources::files::is_read;
use crate::sources::record::number_space;
use crate::util::error::Result;
use crate::util::text::{count, list};

pub fn describe(engine: &Engine) -> Result<Vec<String>> {
    let loaded = engine.load(&[])?;
    let graph = &loaded.graph;
    let mut folders: Vec<&str> = graph
        .records
        .iter()
        .map(|record| number_space(&record.path))
        .map(|folder| if folder.is_empty() { "." } else { folder })
        .collect();
    folders.sort_unstable();
    folders.dedup();
    let retired = graph.decisions().filter(|record| graph.standing(*record).is_retired()).count();

    let stale = match engine.check(&CheckRequest::new(CheckScope::All))?.count(Severity::Error) {
        0 => "nothing is stale".to_owned(),
        errors => format!(
            "`cavdax check --all` lists {} already there; no change fails on those, and `cavdax baseline` accepts them",
            count(errors, "error")
        ),
    };

    let sites = loaded.sites(&loaded.files, &Vec::from_iter(0..graph.nodes.len()))?;
    let grounded: HashSet<&str> = sites.iter().map(|(_, site)| site.file.as_str()).collect();
    let code: Vec<&str> = loaded
        .files
        .iter()
        .map(|file| file.path.as_str())
        // Settings, the ones that `init` writes among them, are not what a team counts as its code.
        .filter(|path| !path.starts_with('.') && *path != CONFIG_FILE)
        .filter(|path| is_read(path) && !loaded.config().exclude.matches(path))
        .collect();
    let covered =
        code.iter().filter(|path| grounded.contains(*path) || !graph.scopes_of(path).is_empty()).count();
    Ok(vec![
        format!(
            "found {} in {}, {retired} of them retired",
            count(graph.records.len(), "record"),
            list(&folders, 5)
        ),
        stale,
        format!(
            "citations, `governs` or `forbids` cover {covered} of {} ({}%); a change to the others always passes, unless it cites a record",
            count(code.len(), "code file"),
            (100 * covered).checked_div(code.len()).unwrap_or(0),
        ),
    ])
}
