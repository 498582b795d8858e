//! Lets git write objects without touching the repository, which may be read-only.

use super::changes::ChangedFile;
use super::command::Git;
use super::repo::Repo;
use super::snapshot::Content;
use crate::util::error::{Error, Result};

/// Keeps a command line within every system's limit.
const PATHS_PER_COMMAND: usize = 100;

impl Repo {
    /// Runs `work` with a git whose new objects go to a temporary folder. They can be read here afterwards.
    pub(super) fn with_scratch_objects<T>(&self, work: impl FnOnce(&Git) -> Result<T>) -> Result<T> {
        let failed = |error: std::io::Error| {
            Error::new(
                format!("cannot use a temporary folder: {error}"),
                "set TMPDIR to a folder that can be written",
            )
        };
        let scratch = tempfile::tempdir().map_err(failed)?;
        let info = scratch.path().join("info");
        std::fs::create_dir(&info).map_err(failed)?;
        std::fs::write(info.join("alternates"), self.objects.dir.as_os_str().as_encoded_bytes())
            .map_err(failed)?;
        let answer = work(&self.git.writing_objects_to(scratch.path()))?;
        std::fs::remove_dir_all(info).map_err(failed)?;
        self.objects.adopt(scratch.path())?;
        Ok(answer)
    }

    /// Has git convert the files with a `working-tree-encoding`, so that they compare with what is committed.
    pub(super) fn convert_encodings(&self, files: &mut [ChangedFile]) -> Result<()> {
        let mut on_disk: Vec<&mut ChangedFile> = files
            .iter_mut()
            .filter(|file| file.old.is_some() && matches!(file.new, Some(Content::Disk(_))))
            .collect();
        for batch in on_disk.chunks_mut(PATHS_PER_COMMAND) {
            let paths = batch.iter().map(|file| file.path.as_str());
            let command: Vec<&str> =
                ["check-attr", "-z", "working-tree-encoding", "--"].into_iter().chain(paths).collect();
            let answer = self.git.run(&command)?;
            let encodings = answer.split(|byte| *byte == 0).skip(2).step_by(3);
            let mut encoded: Vec<_> = (batch.iter_mut().zip(encodings))
                .filter(|(_, encoding)| !matches!(*encoding, b"unspecified" | b"unset"))
                .map(|(file, _)| file)
                .collect();
            if encoded.is_empty() {
                continue;
            }
            let paths = encoded.iter().map(|file| file.path.as_str());
            let command: Vec<&str> = ["hash-object", "-w", "--"].into_iter().chain(paths).collect();
            // A file that git cannot convert is read as it is.
            let ids = self.with_scratch_objects(|git| git.ask(&command))?.unwrap_or_default();
            for (file, id) in encoded.iter_mut().zip(ids.lines()) {
                file.new = Some(Content::Blob(self.id(id)?));
            }
        }
        Ok(())
    }
}
