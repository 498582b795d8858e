//! Reads blobs, trees and commits from the object store.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{PoisonError, RwLock};

use bstr::ByteSlice;
use git2::{ObjectFormat, ObjectType, Odb, Oid};

use super::command::Git;
use crate::util::error::{Error, Result};

pub struct Objects {
    odb: Odb<'static>,
    format: ObjectFormat,
    git: Git,
    pub(super) dir: PathBuf,
    /// Objects that git made for us, and that the repository does not hold. Two `Oid`s of one object may hash
    /// differently when libgit2 lists one of them, so the key is the id's bytes.
    adopted: RwLock<HashMap<Vec<u8>, Vec<u8>>>,
}

impl Objects {
    pub fn open(dir: &Path, format: ObjectFormat, git: Git) -> Result<Self> {
        // Each object is read once, and zlib's checksum already catches damage.
        git2::opts::enable_caching(false);
        git2::opts::strict_hash_verification(false);
        let odb = Odb::new_ext(format).map_err(|error| {
            Error::new(format!("cannot open the object store: {}", error.message()), "run `git fsck`")
        })?;
        // If libgit2 refuses the folder, every read falls back on git.
        let _ = odb.add_disk_alternate(&dir.to_string_lossy());
        Ok(Self { odb, format, git, dir: dir.to_owned(), adopted: RwLock::default() })
    }

    /// Keeps in memory every object of another folder.
    pub(super) fn adopt(&self, dir: &Path) -> Result<()> {
        let other = Self::open(dir, self.format, self.git.clone())?;
        let mut adopted = self.adopted.write().unwrap_or_else(PoisonError::into_inner);
        let listed = other.odb.foreach(|id| {
            other
                .odb
                .read(*id)
                .map(|object| adopted.insert(id.as_bytes().to_vec(), object.data().to_vec()))
                .is_ok()
        });
        listed.map_err(|error| {
            Error::new(format!("cannot read what git wrote: {}", error.message()), "free some room in TMPDIR")
        })
    }

    fn adopted<T>(&self, id: Oid, take: impl FnOnce(&Vec<u8>) -> T) -> Option<T> {
        self.adopted.read().unwrap_or_else(PoisonError::into_inner).get(id.as_bytes()).map(take)
    }

    pub fn id(&self, hex: &[u8]) -> Result<Oid> {
        let hex = hex.to_str_lossy();
        Oid::from_str_ext(&hex, self.format).map_err(|_| {
            Error::new(format!("git printed `{hex}` where an object id was due"), "run `git fsck`")
        })
    }

    pub fn id_len(&self) -> usize {
        if self.format == ObjectFormat::Sha256 { 32 } else { 20 }
    }

    pub fn hash(&self, kind: ObjectType, bytes: &[u8]) -> Result<Oid> {
        Oid::hash_object_ext(kind, bytes, self.format).map_err(|error| {
            Error::new(format!("cannot hash an object: {}", error.message()), "run `git fsck`")
        })
    }

    pub fn size(&self, id: Oid) -> Option<usize> {
        self.odb.read_header(id).ok().map(|(size, _)| size).or_else(|| self.adopted(id, Vec::len))
    }

    /// Asks git for what libgit2 cannot find: only git can fetch the missing objects of a partial clone.
    pub fn read(&self, id: Oid, kind: ObjectType) -> Result<Vec<u8>> {
        match self.odb.read(id) {
            Ok(object) => {
                let mut bytes = Vec::new();
                bytes
                    .try_reserve_exact(object.len())
                    .map_err(|_| Error::too_large(format!("object {id}"), object.len()))?;
                bytes.extend_from_slice(object.data());
                Ok(bytes)
            }
            Err(_) => self
                .adopted(id, Vec::clone)
                .map_or_else(|| self.git.run(&["cat-file", kind.str(), &id.to_string()]), Ok),
        }
    }

    pub fn tree_of(&self, commit: Oid) -> Result<Oid> {
        let bytes = self.read(commit, ObjectType::Commit)?;
        self.id(bytes.lines().next().and_then(|line| line.strip_prefix(b"tree ")).unwrap_or(b"?"))
    }

    /// As the commit lists them, even across a shallow boundary.
    pub fn parents_of(&self, commit: Oid) -> Result<Vec<Oid>> {
        let bytes = self.read(commit, ObjectType::Commit)?;
        let parents = bytes.lines().skip(1).map_while(|line| line.strip_prefix(b"parent "));
        parents.map(|hex| self.id(hex)).collect()
    }
}
