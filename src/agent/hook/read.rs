//! What an agent should know of the files that it reads.

use std::path::PathBuf;

use super::briefing::{Briefing, Item};
use super::event::{Event, Reply, Timing};
use super::memory::Memory;
use super::place::{WorkTree, real_path, root_of};
use super::unconcerned::Unconcerned;
use crate::engine::{LoadedRepo, Options};
use crate::model::{Amendment, NodeId};
use crate::relevance;
use crate::util::error::Result;

/// A briefing has room for no more.
const MOST_FILES: usize = 8;

/// For the files that are in the same repository as the first.
pub fn brief(options: &Options, event: &Event, files: &[PathBuf]) -> Result<Reply> {
    let files = files.iter().map(|file| event.cwd.join(file)).filter(|file| file.is_file());
    let files = Vec::from_iter(files.take(MOST_FILES).map(|file| real_path(&file)));
    let root = files.iter().find_map(|file| root_of(file));
    let Some(root) = root.filter(|_| event.timing != Timing::BeforeUnheard) else {
        return Ok(Reply::Nothing);
    };
    let tree = WorkTree::open(options, root)?;
    let unconcerned = Unconcerned::load(&tree.engine);
    let mut paths = Vec::new();
    for file in files.iter().filter(|file| root_of(file) == Some(root)) {
        let path = tree.path_of(file)?;
        paths.extend(unconcerned.as_ref().is_none_or(|known| !known.has(&path)).then_some(path));
    }
    if paths.is_empty() {
        return Ok(Reply::Nothing);
    }

    let loaded = tree.engine.load(&[])?;
    if unconcerned.is_none() {
        Unconcerned::store(&loaded)?;
    }
    let mut briefing = Briefing::default();
    for path in paths {
        let records = Vec::from_iter(
            loaded.graph.decisions().filter(|record| loaded.graph.records[*record].path == path),
        );
        for (record, amendments) in
            records.iter().zip(relevance::amendments(&loaded.graph, loaded.snapshot(), &records)?)
        {
            briefing.items.extend(warning(&loaded, *record, &amendments)?);
        }
        if relevance::may_concern(&loaded.graph, loaded.config(), &path) {
            briefing.items.extend(loaded.relevant_to_reader(&path)?.iter().map(Item::rule));
        }
    }
    if briefing.is_empty() {
        return Ok(Reply::Nothing);
    }
    Ok(super::brief(Memory::with(&tree.engine, event.session.as_deref(), |memory| memory.tell(briefing))))
}

fn warning(loaded: &LoadedRepo<'_>, record: NodeId, amendments: &[Amendment]) -> Result<Option<Item>> {
    let graph = &loaded.graph;
    // Drift costs a reading of the history, and matters only for a record that still holds.
    let status =
        if graph.verdict(record).is_approved() { loaded.status_of(record)? } else { graph.status(record) };
    let successors = graph.stale(record).map_or(&[][..], |stale| graph.live_successors(stale.cause));
    let successors = Vec::from_iter(successors.iter().map(|next| graph.status(*next)));
    Ok(Item::warning(&status, &successors, amendments))
}
