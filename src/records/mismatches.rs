//! Numbers that disagree: a title's and its file's, or a link's text and its target.

use std::cell::LazyCell;
use std::collections::HashSet;

use super::discover::stem;
use super::document::{Block, Document};
use super::titles::{Opening, opening};
use super::{Problem, ProblemKind, Record};
use crate::model::Reference;
use crate::model::id::{is_digits, numbered_id, short_id, unpadded};
use crate::util::text::{file_name, is_markup, parent};

/// The digits in the name of a record's file, without the letter of `12a`.
fn digits_of(path: &str) -> Option<String> {
    let id = numbered_id(stem(path)).or_else(|| short_id(stem(path)).map(str::to_owned))?;
    let digits = id.rsplit(['-', '_']).next()?.trim_end_matches(char::is_alphabetic);
    is_digits(digits).then(|| digits.to_owned())
}

/// Whether a number is written as a record's, and is not the one of that file.
fn differs(record: &Record, written: &Opening<'_>, path: &str) -> bool {
    let is_an_id = written.word.is_empty() || written.word.eq_ignore_ascii_case(record.series().prefix);
    is_an_id
        && written.is_set_off
        && digits_of(path).is_some_and(|digits| unpadded(&digits) != unpadded(written.digits))
}

pub fn in_title(record: &Record, document: &Document<'_>, title: Option<&Block>) -> Option<Problem> {
    // A page with no title may open with "1. Summary".
    let is_numbered_section = |title: &Block| {
        let is_next = |block: &Block| {
            block.line > title.line
                && block.rank() == title.rank()
                && opening(&block.text).is_some_and(|next| next.word.is_empty())
        };
        title.rank() != Some(1) || document.blocks.iter().any(is_next)
    };
    let in_key = document.key(&["title"]).map(|key| (key.value.text(), key.line, false));
    let in_text = title.map(|title| (title.text.trim().to_owned(), title.line, is_numbered_section(title)));
    in_key.into_iter().chain(in_text).find_map(|(title, line, may_be_section)| {
        let written = opening(&title).filter(|written| !(may_be_section && written.word.is_empty()))?;
        let own = record.digits().filter(|own| unpadded(own) != unpadded(written.digits))?;
        differs(record, &written, &record.path).then(|| {
            let message = format!("the title of {} has the number {}", record.short_id(), written.digits);
            Problem::slip(line, message, format!("write {own} there, or rename {}", file_name(&record.path)))
        })
    })
}

pub fn in_links(record: &Record, blocks: &[Block]) -> Vec<Problem> {
    let declared = LazyCell::new(|| HashSet::<&Reference>::from_iter(record.links().map(|(link, _)| link)));
    let mut problems = Vec::new();
    for block in blocks {
        for (range, target) in block.text.links() {
            let label = &block.text[range.clone()];
            // `[1]` is a footnote, and "12." the way of adr-tools.
            let is_footnote = |written: &Opening<'_>| label == written.digits && !label.starts_with('0');
            let Some(written) = opening(label).filter(|written| !is_footnote(written)) else { continue };
            let link = Reference::link(label, target);
            let Some(path) = link.target.as_deref().filter(|path| is_markup(path)) else { continue };
            if matches!(parent(path), "" | ".") && differs(record, &written, path) {
                let id = format!("{}-{}", record.series().prefix, written.digits);
                let message = format!("a link in {} reads {id}, and leads to {path}", record.short_id());
                let line = block.text.line_at(range.start).unwrap_or(block.line);
                let kind = if declared.contains(&link) { ProblemKind::Slip } else { ProblemKind::Note };
                problems
                    .push(Problem { kind, ..Problem::new(line, message, "correct the text or the target") });
            }
        }
    }
    problems
}
