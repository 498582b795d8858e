//! Which lines of a file were added and removed.

use std::ops::Range;

use git2::{DiffOptions, Patch};

use crate::error::{Error, Result};
use crate::text::newlines;

/// A set of 1-based line numbers, as ordered ranges.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Lines(Vec<Range<u32>>);

impl Lines {
    fn all_of(text: &str) -> Self {
        let mut lines = Self::default();
        lines.push(1, if text.is_empty() { 0 } else { u32::MAX });
        lines
    }

    fn push(&mut self, start: u32, count: u32) {
        if count > 0 {
            self.0.push(start..start.saturating_add(count));
        }
    }

    pub fn contains(&self, line: u32) -> bool {
        let after = self.0.partition_point(|range| range.end <= line);
        self.0.get(after).is_some_and(|range| range.contains(&line))
    }

    pub fn first(&self) -> Option<u32> {
        self.0.first().map(|range| range.start)
    }
}

/// The lines removed from `old` and added to `new`. A change of line ends alone changes no line.
pub fn changed_lines(old: &str, new: &str) -> Result<(Lines, Lines)> {
    if old.is_empty() || new.is_empty() {
        return Ok((Lines::all_of(old), Lines::all_of(new)));
    }
    // The diff indexes every line that it is given, which costs more memory than the text.
    let (old, new) = (old.as_bytes(), new.as_bytes());
    let shared = old.iter().zip(new).take_while(|(a, b)| a == b).count();
    let start = memchr::memrchr(b'\n', &old[..shared]).map_or(0, |newline| newline + 1);
    let skipped = newlines(&old[..start]);

    let failed = |error: git2::Error| {
        Error::new(
            format!("cannot compare two versions of a file: {}", error.message()),
            "list it under `exclude` in cavdax.toml",
        )
    };
    let mut options = DiffOptions::new();
    options.force_text(true).context_lines(0).interhunk_lines(0).ignore_whitespace_eol(true).max_size(-1);
    let patch =
        Patch::from_buffers(&old[start..], None, &new[start..], None, Some(&mut options)).map_err(failed)?;
    let (mut removed, mut added) = (Lines::default(), Lines::default());
    for index in 0..patch.num_hunks() {
        let (hunk, _) = patch.hunk(index).map_err(failed)?;
        removed.push(hunk.old_start().saturating_add(skipped), hunk.old_lines());
        added.push(hunk.new_start().saturating_add(skipped), hunk.new_lines());
    }
    Ok((removed, added))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn numbers(lines: &Lines) -> Vec<u32> {
        (1..10).filter(|line| lines.contains(*line)).collect()
    }

    #[test]
    fn numbers_count_from_the_top_of_the_file() {
        let (removed, added) = changed_lines("a\nb\nc\nd\n", "a\nb\nX\nd\nY\n").unwrap();
        assert_eq!((numbers(&removed), numbers(&added)), (vec![3], vec![3, 5]));
    }

    #[test]
    fn line_ends_are_no_change() {
        assert_eq!(changed_lines("a\nb", "a\r\nb\r\n").unwrap(), (Lines::default(), Lines::default()));
    }
}
