//! The text that records forbid.

use std::borrow::Cow;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use regex::{Regex, RegexBuilder};

use crate::util::error::{Error, Result};
use crate::util::literals::{self, LiteralIndex};

/// A compiled pattern can take half a megabyte, so any more than these are compiled again for each file.
const MOST_KEPT: usize = 200;

pub struct Forbidden {
    pub pattern: String,
    /// The file and line that declare it.
    pub file: String,
    pub line: u32,
    /// The position of the scope that it belongs to.
    pub(super) scope: usize,
    pub(super) compiled: OnceLock<Regex>,
}

/// Every pattern of every record in force.
#[derive(Default)]
pub struct ForbiddenSet {
    pub(super) all: Vec<Forbidden>,
    kept: AtomicUsize,
}

/// The patterns that apply to the same files, by their positions among all.
#[derive(Default)]
pub struct ForbiddenGroup {
    pub(super) positions: Vec<usize>,
    index: OnceLock<LiteralIndex>,
}

impl ForbiddenSet {
    pub fn get(&self, position: usize) -> &Forbidden {
        &self.all[position]
    }

    /// The positions of the group's patterns that could match somewhere in the text.
    pub(super) fn candidates(&self, group: &ForbiddenGroup, text: &str) -> Vec<usize> {
        let ways = |position: &usize| {
            std::iter::repeat(*position).zip(literals::of_regex(&self.all[*position].pattern))
        };
        group.index.get_or_init(|| LiteralIndex::new(group.positions.iter().flat_map(ways))).candidates(text)
    }

    pub fn regex(&self, position: usize) -> Result<Cow<'_, Regex>> {
        let Forbidden { pattern, file, line, compiled, .. } = self.get(position);
        if let Some(regex) = compiled.get() {
            return Ok(Cow::Borrowed(regex));
        }
        let regex = RegexBuilder::new(pattern).multi_line(true).crlf(true).build().map_err(|error| {
            Error::new(
                format!("{file}:{line}: `{pattern}` cannot be used: {error}"),
                "write a simpler regular expression",
            )
        })?;
        Ok(match self.kept.fetch_add(1, Ordering::Relaxed) < MOST_KEPT {
            true => Cow::Borrowed(compiled.get_or_init(|| regex)),
            false => Cow::Owned(regex),
        })
    }
}
