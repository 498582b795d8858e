//! What Sphinx needs of a new record: a label to refer to it by, and an entry in the table of contents.

use std::collections::HashMap;

use globset::GlobBuilder;

use super::files::FileEdits;
use super::record;
use super::splice::{Saved, Splice};
use crate::engine::LoadedRepo;
use crate::model::id::unpadded;
use crate::records::document::{Document, Format, Source, Span};
use crate::records::places::Places;
use crate::records::series::padded_like;
use crate::records::{Record, stem};
use crate::text::words;
use crate::util::encoding::with_line_feeds;
use crate::util::error::Result;
use crate::util::text::{is_markup, is_within, join, numbered, parent, split_last};

/// What stands before and after a label, in reStructuredText and in MyST.
const LABEL_FORMS: [(&str, &str); 2] = [(".. _", ":"), ("(", ")=")];

/// The line of the label above a record's title, and the label's name in it.
fn label_of<'a>(places: &Places<'a>) -> Option<(&'a str, &'a str)> {
    let source = &places.document.source;
    let above = source.get(&(0..source.lines_of(&places.title?.span).start));
    let line = above.trim_end().lines().next_back()?;
    let name = LABEL_FORMS.iter().find_map(|(start, end)| line.strip_prefix(start)?.strip_suffix(end))?;
    Some((line, name))
}

/// Labels the new record like the latest of the last `models` that has a label, if that is the very latest or is not
/// the only one.
pub fn add_label(edits: &mut FileEdits<'_>, new: &Record, series: &[&Record], models: usize) -> Result<()> {
    let mut labels = Vec::new();
    for (age, model) in
        series.iter().rev().take(models).enumerate().filter(|(_, model)| model.heading.is_none())
    {
        let saved = edits.text(&model.path)?;
        let text = with_line_feeds(saved);
        let document = Document::parse(&model.path, &text)?;
        let label = label_of(&Places::of(model, &document));
        labels.extend(label.map(|(line, name)| (age, line.to_owned(), name.to_owned(), *model)));
    }
    let Some((_, line, name, model)) = labels.first().filter(|(age, ..)| *age == 0 || labels.len() > 1)
    else {
        return Ok(());
    };
    let mut own = renamed(name, model, new);
    // A successor often has its predecessor's title, and a label must be unique.
    let is_taken = labels.iter().any(|(_, _, name, _)| *name == own)
        || (series.iter().any(|other| other.title == new.title)
            && !own.contains(|c: char| c.is_ascii_digit()));
    own.extend(new.digits().filter(|_| is_taken).map(|digits| format!("-{}", unpadded(digits))));
    let label = &line.replacen(name, &own, 1);
    record::edit(&new.path, edits.text(&new.path)?, |document| {
        let (places, source) = (Places::of(new, document), &document.source);
        // A template's own label would be there twice.
        let replaced = label_of(&places).map(|(line, _)| Splice::replace(source.span_of(line), label));
        let added =
            || Some(Splice::insert(source.lines_of(&places.title?.span).start, format!("{label}\n\n")));
        Vec::from_iter(replaced.or_else(added))
    })
}

/// `ADR-19` from `ADR-18`, and `adr-0019-zoom` from `adr-0018-tiles`. One that has no number becomes the new title.
fn renamed(label: &str, model: &Record, new: &Record) -> String {
    if label.contains(stem(&model.path)) {
        return label.replace(stem(&model.path), stem(&new.path));
    }
    let separator = label.chars().find(|c| "-_ ".contains(*c)).unwrap_or('-').to_string();
    let title = Vec::from_iter(words(&new.title)).join(&separator).to_lowercase();
    let numbered = || {
        let (old, next) = (model.digits()?, new.digits()?.parse().ok()?);
        let mut numbers = label.split(|c: char| !c.is_ascii_digit()).filter(|digits| !digits.is_empty());
        let digits = numbers.find(|digits| unpadded(digits) == unpadded(old))?;
        let (before, after) = label.split_once(digits)?;
        let rest = if after.is_empty() { String::new() } else { format!("{separator}{title}") };
        Some(format!("{before}{}{rest}", padded_like(digits, next)))
    };
    numbered().unwrap_or(title)
}

/// Lists the new record beside the latest of `neighbours` that a toctree lists. Those that are retired come last,
/// since they may have a toctree of their own. If a pattern finds it already, nothing is added.
pub fn add_to_toctree(
    loaded: &LoadedRepo<'_>,
    edits: &mut FileEdits<'_>,
    new: &Record,
    neighbours: &[&Record],
) -> Result<()> {
    let ranks: HashMap<&str, (bool, usize)> = (neighbours.iter().enumerate())
        .filter(|(_, record)| record.heading.is_none())
        .map(|(age, record)| (document_name(&record.path), (!record.standing.is_retired(), age)))
        .collect();
    let is_above = |page: &&str| {
        is_markup(page) && is_within(&new.path, parent(page)) && !ranks.contains_key(document_name(page))
    };
    let mut best: Option<(_, &str, Splice)> = None;
    for page in loaded.snapshot().indexed_paths().into_iter().filter(is_above) {
        let saved = loaded.snapshot().text_or_empty(page)?;
        let text = with_line_feeds(&saved);
        // A Markdown page that has no such block only shows what a toctree looks like.
        if Format::of(page) == Format::Markdown && !text.contains("{toctree}") && !text.contains("{eval-rst}")
        {
            continue;
        }
        for entries in toctrees(&text) {
            let finds_it = |entry: &Entry<'_>| entry.is_pattern_for(&new.path, page);
            if entries.iter().any(finds_it) {
                return Ok(());
            }
            let rank = |entry: &Entry<'_>| ranks.get(&*entry.document(page, &new.path)?).copied();
            let listed = Vec::from_iter(entries.iter().filter_map(|entry| Some((rank(entry)?, entry))));
            let (Some(first), Some(last)) = (listed.first(), listed.last()) else { continue };
            let fit = (listed.iter().map(|(rank, _)| *rank).max(), listed.len());
            let splice = match first.0.1 > last.0.1 {
                true => Splice::insert(first.1.line.start, first.1.for_record(new, page) + "\n"),
                false => Splice::insert(last.1.line.end, format!("\n{}", last.1.for_record(new, page))),
            };
            if best.as_ref().is_none_or(|(best, ..)| fit > *best) {
                best = Some((fit, page, splice));
            }
        }
    }
    if let Some((_, page, splice)) = best {
        let text = edits.text(page)?;
        *text = Saved::new(text).with(&[splice]);
    }
    Ok(())
}

/// A page's path without its extension.
fn document_name(path: &str) -> &str {
    split_last(path, b'.').filter(|_| is_markup(path)).map_or(path, |(name, _)| name)
}

/// One line of a toctree: `0012-tiles`, or `Tiles <0012-tiles>`.
struct Entry<'a> {
    line: Span,
    indent: &'a str,
    target: &'a str,
    has_title: bool,
}

impl Entry<'_> {
    /// For a target that starts at Sphinx's own root, the folders between that and the repository's.
    fn root<'p>(&self, record: &'p str) -> Option<&'p str> {
        let top = self.target.strip_prefix('/')?.split_once('/')?.0;
        record.match_indices(&format!("{top}/")).map(|(at, _)| &record[..at]).last()
    }

    /// The document that it lists, if that lies near `record`.
    fn document(&self, page: &str, record: &str) -> Option<String> {
        let name = document_name(self.target);
        Some(match name.strip_prefix('/') {
            Some(name) => join(self.root(record)?, name),
            None => join(parent(page), name),
        })
    }

    fn is_pattern_for(&self, record: &str, page: &str) -> bool {
        let pattern = self.document(page, record).filter(|_| self.target.contains('*'));
        let glob =
            pattern.and_then(|pattern| GlobBuilder::new(&pattern).literal_separator(true).build().ok());
        glob.is_some_and(|glob| glob.compile_matcher().is_match(document_name(record)))
    }

    /// The same line, for another record below the folder of `page`.
    fn for_record(&self, record: &Record, page: &str) -> String {
        let path = match self.root(&record.path) {
            Some(root) => format!("/{}", &record.path[root.len()..]),
            None => record.path[parent(page).len()..].trim_start_matches('/').to_owned(),
        };
        let target = if is_markup(self.target) { &path } else { document_name(&path) };
        match self.has_title {
            true => format!("{}{} <{target}>", self.indent, record.title),
            false => format!("{}{target}", self.indent),
        }
    }
}

/// The entries of each toctree.
fn toctrees(text: &str) -> Vec<Vec<Entry<'_>>> {
    let (source, mut lines, mut found) = (Source::new(text), numbered(text).peekable(), Vec::new());
    let depth = |line: &str| line.len() - line.trim_start().len();
    while let Some((_, opening)) = lines.next() {
        let fence = opening.trim().strip_suffix("{toctree}").filter(|fence| fence.len() >= 3);
        if fence.is_none() && opening.trim() != ".. toctree::" {
            continue;
        }
        let is_inside = |(_, line): &(u32, &str)| match fence {
            Some(fence) => !line.trim().starts_with(fence),
            None => line.trim().is_empty() || depth(line) > depth(opening),
        };
        let entry = |(number, line)| {
            let written = str::trim(line);
            let titled = written.strip_suffix('>').and_then(|rest| Some(rest.rsplit_once('<')?.1));
            let (indent, target) = (&line[..depth(line)], titled.unwrap_or(written));
            Entry { line: source.line(number), indent, target, has_title: titled.is_some() }
        };
        found.push(Vec::from_iter(std::iter::from_fn(|| lines.next_if(is_inside)).map(entry)));
    }
    found
}
