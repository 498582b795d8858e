//! One set of changes on top of a tree, looked up by path.

use std::sync::{Arc, OnceLock};

use super::{ChangedFile, Content};

pub struct Layer {
    changes: Arc<[ChangedFile]>,
    /// One for each path that the changes touch, in the paths' order. Most checks never need this.
    entries: OnceLock<Vec<Entry>>,
}

/// A position among the changes, since copies of the paths would be costly for a whole work tree.
#[derive(Clone, Copy)]
enum Entry {
    Changed(usize),
    MovedAway(usize),
}

impl Layer {
    pub fn new(changes: &Arc<[ChangedFile]>) -> Self {
        Self { changes: Arc::clone(changes), entries: OnceLock::new() }
    }

    /// The touched paths from `first` on, in order, each with its content unless the changes remove it.
    pub fn starting_at(&self, first: &str) -> impl Iterator<Item = (&str, Option<&Content>)> {
        let entries = self.entries.get_or_init(|| self.sorted_entries());
        let start = entries.partition_point(|entry| self.read(*entry).0 < first);
        entries[start..].iter().map(|entry| self.read(*entry))
    }

    /// `None` for a path that the changes leave alone, and `Some(None)` for one that they remove.
    pub fn get(&self, path: &str) -> Option<Option<&Content>> {
        self.starting_at(path).next().filter(|(found, _)| *found == path).map(|(_, content)| content)
    }

    fn read(&self, entry: Entry) -> (&str, Option<&Content>) {
        match entry {
            Entry::Changed(position) => (&self.changes[position].path, self.changes[position].new.as_ref()),
            Entry::MovedAway(position) => (self.changes[position].old_path(), None),
        }
    }

    fn sorted_entries(&self) -> Vec<Entry> {
        let positions = 0..self.changes.len();
        let moved = positions.clone().filter(|position| self.changes[*position].renamed_from.is_some());
        // The first entry of a path is kept: its last change, even if another file moved away from there.
        let mut entries: Vec<Entry> =
            positions.rev().map(Entry::Changed).chain(moved.map(Entry::MovedAway)).collect();
        entries.sort_by_key(|entry| self.read(*entry).0);
        entries.dedup_by_key(|entry| self.read(*entry).0);
        entries
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_has_its_last_change_even_where_a_file_moved_away() {
        let text = |text: &str| Content::Memory(text.as_bytes().into());
        let added = |path: &str, content| ChangedFile::added(path.to_owned(), text(content));
        let moved =
            |from: &str, to| ChangedFile { renamed_from: Some(from.to_owned()), ..added(to, "moved") };
        let layer =
            Layer::new(&[added("c", "first"), moved("c", "d"), moved("b", "a"), added("c", "last")].into());

        assert_eq!(layer.get("c"), Some(Some(&text("last"))));
        assert_eq!(layer.get("b"), Some(None));
        assert_eq!(layer.get("bb"), None);
        assert_eq!(Vec::from_iter(layer.starting_at("b").map(|(path, _)| path)), ["b", "c", "d"]);
    }
}
