//! The decisions that bear on code, whether or not it cites them, each with the sentence that binds it.
//!
//! cavdax cannot judge whether code obeys a sentence. Its author can, so this finds the sentence.

mod amendments;
mod change;
pub mod commits;
mod evidence;
mod fusion;
mod index;
mod matching;
mod naming;
mod quote;
pub mod terms;
pub mod words;

pub use self::amendments::amendments;
pub use self::change::Touched;
use self::commits::WrittenCommit;
pub use self::evidence::LARGEST_FOLDER;
use self::evidence::Query;
pub use self::index::Indexed;
pub use self::matching::matching_sentence;
pub use self::naming::Naming;
use self::terms::Stems;
use crate::git::Snapshot;
use crate::graph::Graph;
use crate::model::{NodeId, Relevant, is_own_file};
use crate::scan::Scanner;
use crate::settings::config::Config;
use crate::settings::files;
use crate::util::error::Result;
use crate::util::text::is_markup;

const MOST_RECORDS: usize = 3;

/// All that is known before a change is looked at.
pub struct Library<'a> {
    pub graph: &'a Graph,
    pub scanner: &'a Scanner<'a>,
    pub files: &'a dyn Snapshot,
    /// For each record.
    pub index: Vec<&'a Indexed>,
    /// Those that came before the change, newest first.
    pub commits: &'a [WrittenCommit],
}

/// Whether a decision can bear on the file, going by its path. Prose counts only where a record governs it.
pub fn may_concern(graph: &Graph, config: &Config, path: &str) -> bool {
    let is_read = files::is_read(path);
    // A summary for agents speaks of every decision, and so is prose here.
    let is_code = is_read && !is_markup(path);
    let is_governed = || (is_read || files::is_document(path)) && !graph.scopes_of(path).is_empty();
    !graph.spellings().record_paths.contains(path)
        && !config.exclude.matches(path)
        && !is_own_file(path)
        && (is_code || is_governed())
}

/// Up to three records, best first. `skipped` are never among them.
pub fn relevant(library: &Library<'_>, touched: &[Touched], skipped: &[NodeId]) -> Result<Vec<Relevant>> {
    let (graph, mut stems) = (library.graph, Stems::default());
    let files = touched.iter().filter_map(|file| change::read(file, library.scanner, &mut stems).transpose());
    let files = files.collect::<Result<Vec<_>>>()?;
    if files.is_empty() {
        return Ok(Vec::new());
    }
    let query = Query::of(&files);
    let evidence = evidence::gather(library, &query)?;
    let mut found = Vec::new();
    for ranked in fusion::best(library, &query, &evidence, skipped) {
        let (node, record) = (ranked.record, &graph.records[ranked.record]);
        let quote = amendments::with_document(library.files, record, |document| {
            quote::binding(record, document, &query, &evidence)
        })?;
        found.push(Relevant {
            id: record.id.clone(),
            record: record.path.clone(),
            title: record.title.clone(),
            standing: graph.standing(node),
            verdict: graph.verdict(node),
            line: quote.line,
            quote: quote.text,
            because: ranked.because,
            files: ranked.files.into_iter().map(|file| files[file].path.to_owned()).collect(),
            successors: if graph.standing(node).is_retired() {
                graph.ids(graph.live_successors(node))
            } else {
                Vec::new()
            },
            amended: amendments(graph, library.files, &[node])?.remove(0),
            is_cited_by_change: files
                .iter()
                .flat_map(|file| &file.cited)
                .any(|(cited, distance)| *distance == 0 && graph.record_of(*cited) == Some(node)),
        });
    }
    Ok(found)
}
