//! What is read from the records' own words: their mentions, their rulings and their index.

use std::cell::OnceCell;
use std::sync::Arc;

use rayon::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::xxh3_128_with_seed;

use crate::git::{Cache, Files, Memo, Snapshot};
use crate::graph::Graph;
use crate::records::Record;
use crate::records::document::Document;
use crate::records::mentions::rulings::{self, Rulings};
use crate::records::mentions::{self, Mentions, Prose};
use crate::relevance::Indexed;
use crate::util::error::{Error, Result};

const FILES_PER_TASK: usize = 4;

/// Each has a cache file of its own, so that a run loads only what it needs.
pub struct Readings {
    mentions: Memo<Arc<Mentions>>,
    rulings: Memo<Arc<Rulings>>,
    index: Memo<Arc<Indexed>>,
}

impl Readings {
    pub fn new(cache: &Cache) -> Self {
        Self {
            mentions: Memo::new(cache, "mentions"),
            rulings: Memo::new(cache, "rulings"),
            index: Memo::new(cache, "index"),
        }
    }

    /// For each record, in order. They are empty for one that is not in force.
    pub fn mentions(&self, files: &Files<'_>, graph: &Graph) -> Result<Vec<Arc<Mentions>>> {
        let in_force = Vec::from_iter(graph.decisions().map(|record| graph.standing(record).in_force()));
        let all = for_each(files, &graph.records, |source| match in_force[source.position] {
            true => source.remembered(&self.mentions, mentions::read, |_| Mentions::default()),
            false => Ok(Arc::default()),
        });
        self.mentions.store();
        all
    }

    pub fn rulings(&self, files: &Files<'_>, graph: &Graph) -> Result<Vec<Arc<Rulings>>> {
        let read =
            |source: &Source<'_>| source.remembered(&self.rulings, rulings::read, |_| Rulings::default());
        let all = for_each(files, &graph.records, read);
        self.rulings.store();
        all
    }

    pub fn index(&self, files: &Files<'_>, graph: &Graph) -> Result<Vec<Arc<Indexed>>> {
        let read = |source: &Source<'_>| source.remembered(&self.index, Indexed::of, Indexed::without_text);
        let all = for_each(files, &graph.records, read);
        self.index.store();
        all
    }

    /// Reads each record once for its rulings and, `with_the_rest`, for its mentions and its index too.
    /// One that cannot be read is an error only when it is asked for.
    pub fn read_ahead(&self, files: &Files<'_>, records: &[Arc<Record>], with_the_rest: bool) {
        let _ = for_each(files, records, |source| {
            let Some(key) = source.key() else { return Ok(()) };
            Prose::read(source.record, (source.document)()?, |prose| {
                self.rulings.insert(key, Arc::new(rulings::read(prose)));
                if with_the_rest {
                    self.mentions.insert(key, Arc::new(mentions::read(prose)));
                    self.index.insert(key, Arc::new(Indexed::of(prose)));
                }
            });
            Ok(())
        });
    }
}

/// A record whose file is parsed only if it is asked for.
struct Source<'a> {
    position: usize,
    record: &'a Record,
    document: &'a dyn Fn() -> Result<&'a Document<'a>>,
}

impl Source<'_> {
    /// A hash of its text. `None` for a record that only a server has.
    fn key(&self) -> Option<u128> {
        let Record { fingerprint, beside, .. } = self.record;
        let table = beside.as_ref().map_or(0, |table| table.fingerprint);
        (*fingerprint != 0).then(|| fingerprint ^ xxh3_128_with_seed(self.record.place().as_bytes(), table))
    }

    fn remembered<T: Serialize + DeserializeOwned>(
        &self,
        memo: &Memo<Arc<T>>,
        read: fn(&Prose<'_>) -> T,
        without_text: fn(&Record) -> T,
    ) -> Result<Arc<T>> {
        let Some(key) = self.key() else { return Ok(Arc::new(without_text(self.record))) };
        memo.get_or(key, || Ok(Arc::new(Prose::read(self.record, (self.document)()?, read))))
    }
}

fn for_each<T: Send>(
    files: &Files<'_>,
    records: &[Arc<Record>],
    read: impl Fn(&Source<'_>) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    // The records of one log are next to each other, and share one parse of it.
    let numbered = Vec::from_iter(records.iter().enumerate());
    let by_file = Vec::from_iter(numbered.chunk_by(|(_, a), (_, b)| a.path == b.path));
    let of_file = |in_file: &&[(usize, &Arc<Record>)]| {
        let (path, text, parsed) = (&in_file[0].1.path, OnceCell::new(), OnceCell::new());
        let document = || {
            let text = text.get_or_init(|| files.text_or_empty(path)).as_ref().map_err(Error::clone)?;
            parsed.get_or_init(|| Document::parse(path, text)).as_ref().map_err(Error::clone)
        };
        let of_record = |&(position, record): &(usize, &Arc<Record>)| {
            read(&Source { position, record, document: &|| document() })
        };
        in_file.iter().map(of_record).collect::<Result<Vec<_>>>()
    };
    let all: Vec<_> = by_file.par_iter().with_min_len(FILES_PER_TASK).map(of_file).collect::<Result<_>>()?;
    Ok(all.into_iter().flatten().collect())
}
