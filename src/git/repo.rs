//! Finds the repository, in one call to git.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use bstr::ByteSlice;
use git2::{ObjectFormat, Oid};

use super::cache::{Cache, Memo};
use super::command::Git;
use super::lineage::Lineage;
use super::lookup::TreeEntries;
use super::objects::Objects;
use super::worktree::Disk;
use crate::util::error::{Error, Result};

pub struct Repo {
    /// Runs at the root of the work tree.
    pub git: Git,
    pub git_dir: PathBuf,
    /// The git directory that linked worktrees share.
    pub common_dir: PathBuf,
    /// The folder that the user is in, from the root.
    pub prefix: String,
    /// `None` before the first commit.
    pub head: Option<Oid>,
    pub shallow: bool,
    pub cache: Cache,
    /// For what is worked out from a commit's ancestors. It is off in a shallow or grafted clone, where those can
    /// change while the commit's id does not.
    pub history_cache: Cache,
    pub(super) objects: Objects,
    pub(super) disk: Disk,
    pub(super) on_gitlab: OnceLock<bool>,
    pub tree_entries: TreeEntries,
    /// What snapshots remember about their files.
    pub answers: Memo<Vec<u8>>,
    /// The whole history, if this run had to list it. That spares a second walk.
    pub(super) walked: Mutex<Option<Lineage>>,
    pub(super) trees: Mutex<HashMap<Oid, Arc<super::lookup::Tree>>>,
    /// Which paths a snapshot keeps in its index.
    pub(super) is_indexed: fn(&str) -> bool,
}

impl Repo {
    pub fn open(git: &Git, is_indexed: fn(&str) -> bool) -> Result<Self> {
        let question = "rev-parse --path-format=absolute --show-toplevel --git-dir --git-common-dir \
             --git-path objects --show-object-format --is-shallow-repository --show-prefix --verify --quiet HEAD";
        let output = git.spawn(&question.split_whitespace().collect::<Vec<_>>())?.output()?;
        let answers: Vec<&[u8]> = output.stdout.lines().collect();
        let [root, git_dir, common_dir, objects, format, shallow, prefix, head @ ..] = answers.as_slice()
        else {
            return Err(not_a_repository(git.dir(), &output.stderr));
        };
        let path = |bytes: &[u8]| bytes.to_path_lossy().into_owned();
        let format = match *format {
            b"sha1" => ObjectFormat::Sha1,
            b"sha256" => ObjectFormat::Sha256,
            _ => return Err(Error::new("git's answers were not understood", "install git 2.31 or later")),
        };
        let git = git.moved_to(&path(root));
        let objects = Objects::open(&path(objects), format, git.clone())?;
        let cache = Cache::new(path(git_dir).join("cavdax"));
        let shallow = *shallow == b"true";
        let is_grafted = path(common_dir).join("info/grafts").exists();
        Ok(Self {
            head: head.first().map(|hex| objects.id(hex)).transpose()?,
            tree_entries: TreeEntries::new(&cache, "tree-entries"),
            answers: Memo::new(&cache, "answers"),
            history_cache: if shallow || is_grafted { Cache::off() } else { cache.clone() },
            cache,
            git_dir: path(git_dir),
            common_dir: path(common_dir),
            prefix: prefix.to_str_lossy().trim_end_matches('/').to_owned(),
            shallow,
            disk: Disk::new(path(root)),
            objects,
            git,
            is_indexed,
            on_gitlab: OnceLock::new(),
            walked: Mutex::default(),
            trees: Mutex::default(),
        })
    }

    pub fn root(&self) -> &Path {
        self.git.dir()
    }
}

fn not_a_repository(dir: &Path, stderr: &[u8]) -> Error {
    if !dir.is_dir() {
        return Error::new(
            format!("{} is not a folder", dir.display()),
            "give -C a folder in a git repository",
        );
    }
    let dir = std::path::absolute(dir).unwrap_or_else(|_| dir.to_owned());
    Error::new(
        format!(
            "{} is not in the work tree of a git repository ({})",
            dir.display(),
            stderr.to_str_lossy().trim()
        ),
        "run cavdax inside a checkout, or name one with -C DIR",
    )
}
