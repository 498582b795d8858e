//! Splits blocks into entries: a field with its wrapped lines, a table row, or a run of prose.

use std::ops::Range;

use super::Direction;
use super::document::{Block, BlockKind, Span, Text};
use crate::text::lexicon::is_unmistakable;
use crate::text::{WORDS, normalized, words};

const LONGEST_LABEL: usize = 48;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Label {
    Status,
    Dependency,
    Date,
    Other,
}

#[derive(Clone, Debug, Default)]
pub struct Field {
    pub label: Option<Label>,
    pub line: u32,
    /// With the label, unless that is a status or dependency label.
    pub text: Text,
    /// The label's words, without its colon or markup.
    pub name: Option<Span>,
    /// The first line of the value, if there is one.
    pub value: Option<Span>,
    /// The kind of block that it was read from.
    pub kind: BlockKind,
}

/// The label that a line of the text opens with, the range of its name, and that of what follows its colon.
pub fn label_of(text: &Text, line: Range<usize>) -> Option<(Label, Range<usize>, Range<usize>)> {
    let written = &text[line.clone()];
    let start = &written[..written.ceil_char_boundary(LONGEST_LABEL + 1)];
    let colon = if start.is_ascii() { start.find(':') } else { start.find([':', '：']) };
    let (label, value) = match colon {
        Some(at) => (&written[..at], &written[written.ceil_char_boundary(at + 1)..]),
        None if written.len() <= LONGEST_LABEL => written.split_at(written.len()),
        None => return None,
    };
    let name = normalized(label);
    let kind = match name.as_str() {
        _ if text.has_link_in(text.range_of(label)) => return None,
        name if WORDS.status_labels.has(name) => Label::Status,
        _ if colon.is_none() || value.starts_with("//") => return None,
        name if WORDS.dependency_labels.has(name) => Label::Dependency,
        name if WORDS.date_labels.has(name) => Label::Date,
        name if name.split(' ').count() <= 3 && !label.trim_start().starts_with(char::is_lowercase) => {
            Label::Other
        }
        _ => return None,
    };
    Some((kind, text.range_of(label.trim_matches(|c: char| !c.is_alphabetic())), text.range_of(value.trim())))
}

/// What a normalized heading or label lists, if that is predecessors or successors.
pub fn listing_direction(name: &str) -> Option<Direction> {
    let is_in = |verbs: &[&str], verb: &str| verbs.contains(&verb) && is_unmistakable(verb);
    if is_in(&WORDS.supersedes, name) {
        return Some(Direction::Supersedes);
    }
    is_in(&WORDS.superseded, name.strip_suffix(" by")?).then_some(Direction::SupersededBy)
}

fn opens_with_verb(line: &str) -> bool {
    let first = words(line).next().filter(|_| line.starts_with('S'));
    first.is_some_and(|first| WORDS.supersedes.has(first) || WORDS.superseded.has(first))
}

/// Whether the next line only goes on with this text. A field or a few words end with their line.
fn ends_mid_sentence(text: &str, has_label: bool) -> bool {
    let line = text.lines().next_back().unwrap_or_default().trim_end();
    let is_open_quotation = text.matches(['"', '“', '”']).count() % 2 == 1;
    is_open_quotation
        || WORDS.unfinished.has(line.rsplit(' ').next().unwrap_or_default())
        || (line.ends_with(char::is_alphabetic) && !has_label && line.split(' ').count() > 6)
}

impl Field {
    /// Reads `range` of a block's text, or of one that was put together from its cells.
    pub fn read(block: &Block, text: &Text, range: Range<usize>) -> Self {
        let first = text.range_of(text[range.clone()].lines().next().unwrap_or(&text[range.clone()]));
        let labelled = label_of(text, first.clone());
        let value = labelled.as_ref().map_or(first, |(.., value)| value.clone());
        let start = match labelled {
            Some((Label::Status | Label::Dependency, ..)) => value.start,
            _ => range.start,
        };
        // A value may start on the line below its label.
        let value = text[value.start..range.end]
            .trim_start()
            .lines()
            .next()
            .map(|line| text.range_of(line.trim_end()));
        Self {
            label: labelled.as_ref().map(|(label, ..)| *label),
            line: text.line_at(range.start).unwrap_or(block.line),
            text: text.slice(start..range.end),
            // The name's own markup is left out: it is part of the field's style.
            name: labelled.and_then(|(_, name, _)| text.words_of(name)),
            value: value.and_then(|value| text.span_of(value)),
            kind: block.kind,
        }
    }

    /// Whether it is a link's label alone, whose values may be listed below it.
    pub fn opens_a_list(&self) -> bool {
        match self.label {
            Some(Label::Dependency) => self.value.is_none(),
            Some(Label::Other) => {
                self.value.is_none() && listing_direction(&normalized(&self.text)).is_some()
            }
            _ => false,
        }
    }

    /// The same field with one item of that list as its value.
    pub fn with_item(&self, item: &Block) -> Self {
        let mut text = self.text.clone();
        text.push_str(" ");
        text.append(&item.text);
        Self {
            label: self.label,
            line: item.line,
            text,
            name: None,
            value: item.text.span(),
            kind: item.kind,
        }
    }
}

pub fn of_paragraph(block: &Block) -> Vec<Field> {
    let text = &block.text;
    let mut entries: Vec<(Range<usize>, bool)> = Vec::new();
    for line in text.lines() {
        let range = text.range_of(line);
        let has_label = label_of(text, range.clone()).is_some();
        let goes_on = |(above, is_field): &&mut (Range<usize>, bool)| {
            let is_bare_label = || {
                label_of(text, above.clone())
                    .is_some_and(|(label, _, value)| label != Label::Other && value.is_empty())
            };
            !has_label
                && (!opens_with_verb(line)
                    || is_bare_label()
                    || ends_mid_sentence(&text[above.clone()], *is_field))
        };
        match entries.last_mut().filter(goes_on) {
            Some((above, _)) => above.end = range.end,
            None => entries.push((range, has_label)),
        }
    }
    entries.into_iter().map(|(range, _)| Field::read(block, text, range)).collect()
}

/// `rows` is one table, header first.
pub fn of_table(rows: &[Block]) -> Vec<Field> {
    let cells = |row: &Block| {
        Vec::from_iter(row.cells.iter().map(|cell| row.text.part(row.text[cell.clone()].trim())))
    };
    let pair = |row: &Block, label: &Text, values: &[Text]| {
        let mut text = label.part(label.trim_end_matches([':', ' ']));
        text.push_str(":");
        for value in values {
            text.push_str(" ");
            text.append(value);
        }
        let field = Field { line: row.line, ..Field::read(row, &text, 0..text.len()) };
        // Tables of related records say "Depends on" loosely, so a dependency needs its colon here too.
        let is_loose = field.label == Some(Label::Dependency) && !label.ends_with(':');
        if is_loose { Field { line: row.line, ..Field::default() } } else { field }
    };
    if let [header, .., last] = rows {
        let labels = cells(header);
        let named = |words: &[&str]| {
            labels.iter().filter(|label| words.contains(&normalized(label).as_str())).count()
        };
        let columns = labels.iter().filter(|label| !label.is_empty()).count();
        // Several rows are the record's history only if no column is about something else.
        let is_about_the_record = named(&WORDS.column_labels) + named(&WORDS.date_labels) + 1 == columns
            || (rows.len() == 2 && columns > 2);
        if named(&WORDS.status_labels) == 1 && is_about_the_record {
            return labels
                .iter()
                .zip(cells(last))
                .map(|(label, value)| pair(last, label, &[value]))
                .collect();
        }
    }
    let key_and_value =
        |row: &Block| cells(row).split_first().map(|(label, values)| pair(row, label, values));
    rows.iter().filter_map(key_and_value).collect()
}
