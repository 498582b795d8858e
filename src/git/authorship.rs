//! Which commits wrote which files.

use std::collections::HashMap;

use bstr::ByteSlice;

use super::Repo;
use crate::util::error::Result;

/// No setting of the user's may change what is listed.
const LOG: [&str; 6] =
    ["log", "--no-renames", "--no-follow", "--no-show-signature", "--no-relative", "--ignore-submodules=all"];
/// Windows allows a command 32,000 characters.
const COMMITS_PER_CALL: usize = 400;

impl Repo {
    /// For each commit, the files that it added or edited, and whether it added them.
    pub fn files_of(&self, commits: &[&str]) -> Result<HashMap<String, Vec<(String, bool)>>> {
        let options = ["-z", "--no-walk=unsorted", "--name-status", "--diff-filter=AM", "--format=%x01%H"];
        let mut listed: Vec<(String, Vec<(String, bool)>)> = Vec::new();
        for some in commits.chunks(COMMITS_PER_CALL) {
            // Whether the file whose path comes next was added.
            let mut pending = None;
            self.git.spawn(&[&LOG, &options[..], some, &["--"]].concat())?.stream(0, |item| {
                match (pending.take(), item.strip_prefix(b"\x01"), listed.last_mut()) {
                    (Some(is_added), _, Some((_, files))) => {
                        files.push((item.to_str_lossy().into_owned(), is_added))
                    }
                    (None, Some(id), _) => listed.push((id.to_str_lossy().into_owned(), Vec::new())),
                    _ => pending = Some(item.trim_ascii() == b"A"),
                }
                Ok(true)
            })?;
        }
        Ok(listed.into_iter().collect())
    }
}
