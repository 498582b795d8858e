//! A cache that no verdict depends on (ADR-0003): what cannot be trusted is a miss, and what cannot
//! be written is forgotten.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Mutex, OnceLock, PoisonError};

use indexmap::IndexMap;
use serde::Serialize;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::util::atomic;
use crate::util::error::Result;

#[derive(Clone)]
pub struct Cache {
    dir: PathBuf,
    /// A hash of this binary. It seeds each checksum, so that another build's files are misses. `None` turns
    /// the cache off.
    build: Option<u64>,
}

impl Cache {
    pub fn new(dir: PathBuf) -> Self {
        let binary = std::env::current_exe().and_then(std::fs::metadata).ok();
        let build = binary.map(|binary| {
            let identity =
                format!("{} {} {:?}", env!("CARGO_PKG_VERSION"), binary.len(), binary.modified().ok());
            xxh3_64(identity.as_bytes())
        });
        Self { dir, build }
    }

    /// One that holds nothing and keeps nothing.
    pub(super) fn off() -> Self {
        Self { dir: PathBuf::new(), build: None }
    }

    /// Whether there is such a file, which may still turn out to be another build's.
    pub fn has(&self, name: &str) -> bool {
        self.dir.join(name).exists()
    }

    pub fn load<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        let build = self.build?;
        let bytes = std::fs::read(self.dir.join(name)).ok()?;
        let (payload, checksum) = bytes.split_last_chunk()?;
        let intact = xxh3_64_with_seed(payload, build) == u64::from_le_bytes(*checksum);
        intact.then(|| postcard::from_bytes(payload).ok())?
    }

    pub fn store<T: Serialize>(&self, name: &str, value: &T) {
        if let Some(build) = self.build
            && let Ok(mut bytes) = postcard::to_stdvec(value)
        {
            bytes.extend(xxh3_64_with_seed(&bytes, build).to_le_bytes());
            let _ = atomic::prepare(&self.dir.join(name), &bytes).and_then(atomic::Prepared::commit_unsynced);
        }
    }
}

/// Results of a pure function, keyed by a hash of its input. They keep the order in which they were first asked for,
/// so that the next run finds neighbours side by side in memory.
pub struct Memo<T> {
    /// The cache and the name of its file, which is read at the first question.
    source: Option<(Cache, &'static str)>,
    stored: OnceLock<IndexMap<u128, (T, AtomicBool)>>,
    fresh: Mutex<IndexMap<u128, T>>,
    /// How many of `fresh` are in the file.
    saved: AtomicUsize,
}

impl<T> Default for Memo<T> {
    fn default() -> Self {
        Self { source: None, stored: OnceLock::new(), fresh: Mutex::default(), saved: AtomicUsize::new(0) }
    }
}

impl<T: Clone + Serialize + DeserializeOwned> Memo<T> {
    pub fn new(cache: &Cache, name: &'static str) -> Self {
        Self { source: Some((cache.clone(), name)), ..Self::default() }
    }

    fn stored(&self) -> &IndexMap<u128, (T, AtomicBool)> {
        self.stored.get_or_init(|| {
            let entries: Vec<(u128, T)> =
                self.source.as_ref().and_then(|(cache, name)| cache.load(name)).unwrap_or_default();
            entries.into_iter().map(|(key, value)| (key, (value, AtomicBool::new(false)))).collect()
        })
    }

    /// What `compute` cannot answer is not remembered.
    pub fn get_or_try(&self, key: u128, compute: impl FnOnce() -> Option<T>) -> Option<T> {
        self.remembered(key, || compute().ok_or(())).ok()
    }

    pub fn get_or(&self, key: u128, compute: impl FnOnce() -> Result<T>) -> Result<T> {
        self.remembered(key, compute)
    }

    pub fn insert(&self, key: u128, value: T) {
        self.fresh.lock().unwrap_or_else(PoisonError::into_inner).insert(key, value);
    }

    fn remembered<E>(&self, key: u128, compute: impl FnOnce() -> Result<T, E>) -> Result<T, E> {
        if let Some((value, used)) = self.stored().get(&key) {
            used.store(true, Ordering::Relaxed);
            return Ok(value.clone());
        }
        let fresh = || self.fresh.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(value) = fresh().get(&key) {
            return Ok(value.clone());
        }
        let value = compute()?;
        fresh().insert(key, value.clone());
        Ok(value)
    }

    /// Keeps only what this run used, so the file never outgrows the repository.
    pub fn store(&self) {
        let fresh = self.fresh.lock().unwrap_or_else(PoisonError::into_inner);
        let has_news = self.saved.swap(fresh.len(), Ordering::Relaxed) < fresh.len();
        if let Some((cache, name)) = self.source.as_ref().filter(|_| has_news) {
            let used = self.stored().iter().filter(|(_, (_, used))| used.load(Ordering::Relaxed));
            let entries: Vec<_> = used.map(|(key, (value, _))| (key, value)).chain(fresh.iter()).collect();
            cache.store(name, &entries);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn another_build_and_a_flipped_bit_are_both_misses() {
        let dir = tempfile::tempdir().unwrap();
        let cache = |build| Cache { dir: dir.path().to_owned(), build: Some(build) };
        cache(1).store("entry", &7_u32);
        assert_eq!(cache(1).load("entry"), Some(7_u32));
        assert_eq!(cache(2).load::<u32>("entry"), None);

        let mut bytes = std::fs::read(dir.path().join("entry")).unwrap();
        bytes[0] ^= 1;
        std::fs::write(dir.path().join("entry"), bytes).unwrap();
        assert_eq!(cache(1).load::<u32>("entry"), None);
    }
}
