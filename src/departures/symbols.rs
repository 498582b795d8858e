//! The identifiers and keys that the code has lost, and the step that took each away.

use std::cell::LazyCell;
use std::collections::{BTreeSet, HashSet};

use foldhash::fast::RandomState;
use serde::{Deserialize, Serialize};

use super::OldFiles;
use super::renames::{self, Edited};
use crate::code::Code;
use crate::code::names::{NameSet, names};
use crate::git::{ChangedFile, Content, Snapshot};
use crate::model::is_own_file;
use crate::settings::files;
use crate::settings::patterns::Patterns;
use crate::util::error::Result;
use crate::util::text::range_in;

/// So many of the files that a step adds are searched for a new name.
const MOST_ADDED: usize = 20;

#[derive(Clone, Serialize, Deserialize)]
pub struct LostSymbol {
    pub step: usize,
    /// The file that defined it.
    pub file: String,
    pub renamed_to: Option<String>,
}

/// The product's own code. A test or a migration goes on naming what is gone.
pub fn is_source(path: &str) -> bool {
    files::is_code(path)
        && !is_own_file(path)
        && !files::is_test(path)
        && !files::is_report(path)
        && !files::is_migration(path, "")
}

/// The names that are defined on the lines which a change removes.
pub fn taken_by(files: &[ChangedFile], old_files: &dyn OldFiles) -> BTreeSet<String> {
    let mut taken = BTreeSet::new();
    for file in files.iter().filter(|file| file.old != file.new && is_source(file.old_path())) {
        let Some(old) = file.old.as_ref().and_then(|old| old_files.text(old)) else { continue };
        let new = file.new.as_ref().and_then(|new| old_files.text(new)).unwrap_or_default();
        let kept: HashSet<&str, RandomState> = new.lines().collect();
        let code = Code::lexed(file.old_path(), &old);
        for line in old.lines().filter(|line| !kept.contains(line)) {
            let start = range_in(&old, line).start;
            let defined = names(line).filter(|(at, name)| code.defines(start + at, name));
            taken.extend(defined.map(|(_, name)| name.to_owned()));
        }
    }
    taken
}

/// Those of the names that no source file has. The changed files are the likeliest to, and are read first.
pub fn absent_from<'n>(
    snapshot: &dyn Snapshot,
    changed: &[ChangedFile],
    exclude: &Patterns,
    sought: Vec<&'n str>,
) -> Result<BTreeSet<&'n str>> {
    let (set, mut absent, mut failure) = (NameSet::new(&sought), BTreeSet::from_iter(sought.clone()), Ok(()));
    let mut settles_all = |path: &str| {
        if !absent.is_empty() && is_source(path) && !exclude.matches(path) {
            match snapshot.text_unless_binary(path) {
                Ok(text) => {
                    Code::lexed(path, &text).used_among(&set).for_each(|used| _ = absent.remove(sought[used]))
                }
                Err(error) => failure = Err(error),
            }
        }
        absent.is_empty() || failure.is_err()
    };
    if !sought.is_empty() && !changed.iter().any(|file| settles_all(&file.path)) {
        snapshot.find_file("", &mut settles_all)?;
    }
    failure.map(|()| absent)
}

/// How one step lost each of the names. `None` for one that no file which it changed had defined.
pub fn losses_in(
    files: &[ChangedFile],
    step: usize,
    lost: &[&str],
    old_files: &dyn OldFiles,
) -> Vec<Option<LostSymbol>> {
    if lost.is_empty() {
        return Vec::new();
    }
    let text = |content: &Option<Content>| content.as_ref().and_then(|content| old_files.text(content));
    let sources = files.iter().filter(|file| file.old != file.new && is_source(file.old_path()));
    let (set, mut had, mut added) = (NameSet::new(lost), vec![Vec::new(); lost.len()], Vec::new());
    let mut texts = Vec::new();
    for file in sources {
        let old = text(&file.old).unwrap_or_default();
        let held = BTreeSet::from_iter(Code::lexed(file.old_path(), &old).used_among(&set));
        if file.old.is_none() {
            added.push(&file.new);
        } else if !held.is_empty() {
            held.into_iter().for_each(|name| had[name].push(texts.len()));
            texts.push((file.old_path(), old, text(&file.new).unwrap_or_default()));
        }
    }
    // A file that is renamed with its class may be listed as deleted and added.
    let added = LazyCell::new(|| Vec::from_iter(added.iter().take(MOST_ADDED).filter_map(|new| text(new))));
    let edited =
        Vec::from_iter(texts.iter().map(|(path, old, new)| Edited::new(Code::lexed(path, old), new)));
    let loss = |(name, had): (&&str, Vec<usize>)| {
        let had = Vec::from_iter(had.into_iter().map(|at| &edited[at]));
        let file = had.iter().find(|file| file.defined(name))?.old.path.to_owned();
        Some(LostSymbol { step, file, renamed_to: renames::new_name(name, &had, &|| &added) })
    };
    lost.iter().zip(had).map(loss).collect()
}
