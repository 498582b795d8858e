//! The records that name a file or a folder above it, and how much that says.

use std::cell::OnceCell;
use std::collections::{BTreeMap, HashMap, HashSet};

use super::index::rarity;
use super::terms::{Term, symbols};
use super::{Indexed, LARGEST_FOLDER};
use crate::git::Snapshot;
use crate::graph::Graph;
use crate::model::NodeId;
use crate::premises::packages::Package;
use crate::records::path_index::ends_with_path;
use crate::util::error::Result;
use crate::util::text::{ancestors, file_name};

/// With a lower score, a record only mentions the place in passing.
const LEAST_TO_CONCERN: f32 = 0.15;

pub struct Naming<'a> {
    graph: &'a Graph,
    files: &'a dyn Snapshot,
    /// Each path as a record writes it, with its weight, by the path's last part.
    by_name: HashMap<&'a str, Vec<(NodeId, &'a str, u8)>>,
    sizes: HashMap<&'a str, usize>,
    index: Vec<&'a Indexed>,
    /// The records whose decision has each symbol.
    by_symbol: OnceCell<HashMap<Term, Vec<NodeId>>>,
}

impl<'a> Naming<'a> {
    /// `index` has an item for each record.
    pub fn new(graph: &'a Graph, files: &'a dyn Snapshot, index: impl Iterator<Item = &'a Indexed>) -> Self {
        let (index, mut by_name) = (Vec::from_iter(index), HashMap::<&str, Vec<_>>::new());
        for (record, indexed) in graph.decisions().zip(&index) {
            for (path, firmness) in &indexed.paths {
                by_name.entry(file_name(path)).or_default().push((record, path.as_str(), *firmness));
            }
        }
        Self { graph, files, by_name, sizes: HashMap::new(), index, by_symbol: OnceCell::new() }
    }

    /// The records that govern the file, or name it more than in passing.
    pub fn concerned_with(&mut self, path: &'a str) -> Result<Vec<NodeId>> {
        let naming = self.scores(path, path)?.into_iter().filter(|(_, score)| *score >= LEAST_TO_CONCERN);
        Ok(self
            .graph
            .scopes_of(path)
            .iter()
            .map(|scope| scope.record)
            .chain(naming.map(|(record, _)| record))
            .chain(self.naming_its_class(path).iter().copied())
            .collect())
    }

    /// A record that decides on `TimelineEntry` names timeline_entry.rb.
    fn naming_its_class(&self, path: &str) -> &[NodeId] {
        let by_symbol = self.by_symbol.get_or_init(|| {
            let mut by_symbol: HashMap<_, Vec<_>> = HashMap::new();
            for (record, indexed) in self.graph.decisions().zip(&self.index) {
                indexed.decided_symbols().for_each(|term| by_symbol.entry(term).or_default().push(record));
            }
            by_symbol
        });
        let class = symbols(file_name(path)).next().filter(|symbol| symbol.is_compound);
        class.and_then(|class| by_symbol.get(&class.term)).map_or(&[], Vec::as_slice)
    }

    /// A path counts for less the more files it holds, and the more records name it.
    pub fn scores(&mut self, path: &'a str, old_path: &'a str) -> Result<BTreeMap<NodeId, f32>> {
        let mut best: BTreeMap<NodeId, f32> = BTreeMap::new();
        for place in [path, old_path].into_iter().chain(ancestors(path)) {
            let naming = self.by_name.get(file_name(place)).into_iter().flatten();
            let naming = Vec::from_iter(naming.filter(|(_, written, _)| may_mean(written, place)));
            if naming.is_empty() {
                continue;
            }
            if !self.sizes.contains_key(place) {
                self.sizes.insert(place, size_of(self.files, place)?);
            }
            if self.sizes[place] > LARGEST_FOLDER {
                continue;
            }
            let share = (self.sizes[place].max(1) as f32).powf(-0.4);
            // A top-level folder holds a whole layer or language, so it says little even if it is small.
            let is_top_folder = !place.contains('/') && ![path, old_path].contains(&place);
            let share = if is_top_folder { share.min(0.3) } else { share };
            let records = HashSet::<NodeId>::from_iter(naming.iter().map(|(record, ..)| *record)).len();
            for (record, written, firmness) in naming {
                // A name with no folder may be that of any number of files.
                let exactness = if written.contains('/') || *written == place { 1.0 } else { 0.6 };
                let value =
                    share * exactness * rarity(self.graph.records.len(), records) * f32::from(*firmness)
                        / 10.0;
                best.entry(*record).and_modify(|known| *known = known.max(value)).or_insert(value);
            }
        }
        best.retain(|_, value| *value > 0.0);
        Ok(best)
    }
}

/// Every package has a manifest and a file such as `mod.rs`, so such a bare name means only the one at the root.
fn may_mean(written: &str, place: &str) -> bool {
    const IN_EVERY_PACKAGE: &[&str] = &["__init__", "index", "lib", "main", "mod"];
    let is_everywhere = || {
        let stem = written.split_once('.').map_or("", |(stem, _)| stem);
        !written.contains('/') && (Package::is_manifest(written) || IN_EVERY_PACKAGE.contains(&stem))
    };
    written == place || (ends_with_path(place, written) && !is_everywhere())
}

/// How many files are at or below a path, counted no further than matters.
fn size_of(files: &dyn Snapshot, path: &str) -> Result<usize> {
    let mut size = 0;
    files.find_file(path, &mut |_| {
        size += 1;
        size > LARGEST_FOLDER
    })?;
    Ok(size)
}
