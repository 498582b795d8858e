//! One writer at a time in a work tree, across processes.

use std::fs::File;

use crate::engine::Engine;
use crate::util::error::{Error, Result};

/// Held from before a file is read until its edit is written. The system releases it if the process dies.
#[must_use]
pub struct WriteLock {
    _file: File,
}

impl WriteLock {
    /// Waits for any other writer to finish.
    pub fn acquire(engine: &Engine) -> Result<Self> {
        let path = engine.repo.git_dir.join("cavdax-write.lock");
        let locked = File::create(&path).and_then(|file| file.lock().map(|()| file));
        locked.map(|file| Self { _file: file }).map_err(|error| Error::write(path.display(), &error))
    }
}
