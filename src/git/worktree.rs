//! Lists and reads the work tree, without following a symbolic link.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, PoisonError, RwLock};

use bstr::ByteSlice;
use foldhash::fast::RandomState;

use super::changes::ChangedFile;
use super::command::Running;
use super::repo::Repo;
use super::snapshot::{Content, Files};
use crate::util::error::{Error, Result};

pub struct Disk {
    root: PathBuf,
    /// Whether each folder seen so far is reached through real folders only.
    real_folders: RwLock<HashMap<std::ffi::OsString, bool, RandomState>>,
}

impl Disk {
    pub fn new(root: PathBuf) -> Self {
        Self { root, real_folders: RwLock::default() }
    }

    pub fn size(&self, path: &Path) -> Option<usize> {
        usize::try_from(fs::symlink_metadata(self.absolute(path)).ok()?.len()).ok()
    }

    /// `None` unless there is a regular file at `path`.
    pub fn read(&self, path: &Path) -> Result<Option<Vec<u8>>> {
        if !path.parent().is_none_or(|folder| self.is_real_folder(folder)) {
            return Ok(None);
        }
        let read = || {
            let Some(file) = open_unless_link(&self.absolute(path))? else { return Ok(None) };
            let metadata = file.metadata()?;
            if !metadata.is_file() {
                return Ok(None);
            }
            let mut bytes = Vec::new();
            bytes.try_reserve_exact(usize::try_from(metadata.len()).unwrap_or(usize::MAX))?;
            file.take(metadata.len()).read_to_end(&mut bytes)?;
            Ok::<_, std::io::Error>(Some(bytes))
        };
        match read() {
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(None),
            other => other.map_err(|error| Error::read(path.display(), &error)),
        }
    }

    /// `Path::join` would allocate twice for every file.
    fn absolute(&self, path: &Path) -> PathBuf {
        let mut absolute = PathBuf::with_capacity(self.root.as_os_str().len() + 1 + path.as_os_str().len());
        absolute.extend([&self.root, path]);
        absolute
    }

    fn is_real_folder(&self, folder: &Path) -> bool {
        let known =
            self.real_folders.read().unwrap_or_else(PoisonError::into_inner).get(folder.as_os_str()).copied();
        known.unwrap_or_else(|| {
            let real = folder
                .parent()
                .is_none_or(|parent| self.is_real_folder(parent) && !self.absolute(folder).is_symlink());
            self.real_folders.write().unwrap_or_else(PoisonError::into_inner).insert(folder.into(), real);
            real
        })
    }
}

/// Does not wait for a named pipe's writer either.
#[cfg(unix)]
fn open_unless_link(path: &Path) -> std::io::Result<Option<File>> {
    use std::os::unix::fs::OpenOptionsExt;
    match File::options().read(true).custom_flags(libc::O_NOFOLLOW | libc::O_NONBLOCK).open(path) {
        Err(_) if fs::symlink_metadata(path).is_ok_and(|found| !found.is_file()) => Ok(None),
        opened => opened.map(Some),
    }
}

#[cfg(not(unix))]
fn open_unless_link(path: &Path) -> std::io::Result<Option<File>> {
    fs::symlink_metadata(path)?.is_file().then(|| File::open(path)).transpose()
}

impl Repo {
    /// Every tracked file, as if just added. Files outside a sparse checkout come from the index.
    pub fn tracked(&self) -> Result<Vec<ChangedFile>> {
        let mut files: Vec<ChangedFile> = Vec::new();
        self.git.spawn(&["ls-files", "-z", "--stage", "-t"])?.stream(0, |entry| {
            let (header, path) = entry.split_once_str(b"\t").unwrap_or_default();
            let mut fields = header.split_str(" ");
            let (Some(tag), Some(mode), Some(id)) = (fields.next(), fields.next(), fields.next()) else {
                return Ok(true);
            };
            let on_disk = || path.to_path_lossy().into_owned();
            let content = Content::of_mode(mode, || {
                let left_out = tag == b"S" && self.disk.size(&on_disk()).is_none();
                if left_out { self.objects.id(id).map(Content::Blob) } else { Ok(Content::Disk(on_disk())) }
            })?;
            // A path in conflict is listed once for each side.
            if let Some(content) =
                content.filter(|_| files.last().is_none_or(|last| last.path.as_bytes() != path))
            {
                files.push(ChangedFile::added(path.to_str_lossy().into_owned(), content));
            }
            Ok(true)
        })?;
        Ok(files)
    }

    pub(super) fn list_untracked(&self) -> Result<Running> {
        self.git.spawn(&["ls-files", "-z", "--others", "--exclude-standard"])
    }

    pub(super) fn untracked(listing: Running) -> Result<Vec<ChangedFile>> {
        let output = listing.finish()?;
        // A nested repository is listed as a folder.
        let paths = output.split_str(b"\0").filter(|path| !path.is_empty() && !path.ends_with(b"/"));
        let file = |path: &[u8]| {
            ChangedFile::added(
                path.to_str_lossy().into_owned(),
                Content::Disk(path.to_path_lossy().into_owned()),
            )
        };
        Ok(paths.map(file).collect())
    }

    /// The files below these folders that git neither tracks nor ignores.
    pub fn untracked_in(&self, folders: &[&str]) -> Result<Vec<ChangedFile>> {
        let command = ["--literal-pathspecs", "ls-files", "-z", "--others", "--exclude-standard", "--"];
        Self::untracked(self.git.spawn(&[&command, folders].concat())?)
    }

    /// Every file that is tracked, or untracked and not ignored.
    pub fn work_files(&self) -> Result<Vec<ChangedFile>> {
        let listing = self.list_untracked()?;
        let mut files = self.tracked()?;
        files.extend(Self::untracked(listing)?);
        Ok(files)
    }

    pub fn snapshot_of(&self, files: &Arc<[ChangedFile]>) -> Files<'_> {
        Files::empty(self).with(files)
    }
}
