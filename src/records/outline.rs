//! The parts of a record that code may cite. People count parts in many ways, so one is missing only if no way finds it.

use std::collections::BTreeSet;

use pulldown_cmark::{Event, Tag, TagEnd};
use serde::{Deserialize, Serialize};

use super::document::{Block, Document, Format, key_name};
use crate::model::id::is_digits;
use crate::text::{WORDS, words};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Part<'a> {
    /// `§3` or "decision 3".
    Number(u32),
    /// `D3`.
    Label(char, u32),
    Anchor(&'a str),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Outline {
    /// The highest number of a part, or that counting the items of a list or the sections would give.
    highest: u32,
    /// Each label such as `D3` in the text. A letter counts only if some label with it opens a line.
    labels: BTreeSet<(char, u32)>,
    /// The letters and digits of each heading and named place, each between spaces. `None` unless it is Markdown.
    anchors: Option<String>,
}

/// `('D', 3)` for `D3` or `D3a`.
pub fn label(word: &str) -> Option<(char, u32)> {
    let letter = word.chars().next().filter(char::is_ascii_uppercase)?;
    let digits = word[1..].trim_end_matches(|c: char| c.is_ascii_lowercase());
    Some((letter, digits.parse().ok().filter(|_| digits.len() <= 2)?))
}

impl Outline {
    /// `blocks` are the record's own.
    pub fn of(document: &Document<'_>, blocks: &[Block]) -> Self {
        let (mut highest, mut letters, mut sections) =
            (longest_list(document, blocks), BTreeSet::new(), [0; 8]);
        for block in blocks {
            if let Some(count) = block.rank().and_then(|rank| sections.get_mut(usize::from(rank))) {
                *count += 1;
            }
            for line in block.text.lines() {
                // "3.", "D3" and "Decision 3" all open a part.
                for word in words(line).take(2) {
                    let number = word.parse().ok().filter(|_| is_digits(word) && word.len() <= 2);
                    letters.extend(label(word).map(|(letter, _)| letter));
                    highest = highest.max(number.or(label(word).map(|(_, number)| number)).unwrap_or(0));
                }
            }
        }
        let texts = blocks.iter().filter(|_| !letters.is_empty()).flat_map(|block| words(&block.text));
        Self {
            highest: sections.into_iter().fold(highest, u32::max),
            labels: texts.filter_map(label).filter(|(letter, _)| letters.contains(letter)).collect(),
            anchors: (document.format == Format::Markdown).then(|| anchors(document, blocks)),
        }
    }

    pub fn lacks(&self, part: &Part<'_>) -> bool {
        match *part {
            // A record that came from the server has no outline, so nothing is known to be missing.
            _ if *self == Self::default() => false,
            Part::Number(number) => number > self.highest,
            Part::Label(letter, number) if self.labels.iter().any(|(known, _)| *known == letter) => {
                !self.labels.contains(&(letter, number))
            }
            Part::Label(letter, number) => letter == 'D' && number > self.highest,
            Part::Anchor(anchor) => {
                // A second heading of the same words gains a number.
                let first =
                    anchor.rsplit_once('-').filter(|(_, count)| is_digits(count)).map(|(first, _)| first);
                let has = |anchors: &String| {
                    anchors.contains(&format!(" {}", key_name(anchor)))
                        || first.is_some_and(|first| anchors.contains(&format!(" {} ", key_name(first))))
                };
                self.anchors.as_ref().is_some_and(|anchors| !has(anchors))
            }
        }
    }
}

/// The number of the last item of the longest list.
fn longest_list(document: &Document<'_>, blocks: &[Block]) -> u32 {
    let Some((first, last)) = blocks.first().zip(blocks.last()) else { return 0 };
    // An entry of a log is a small part of its document.
    let is_earlier = |(event, span): &(Event<'_>, super::document::Span)| {
        if matches!(event, Event::End(_)) {
            span.end <= first.span.start
        } else {
            span.start < first.span.start
        }
    };
    let own = &document.elements[document.elements.partition_point(is_earlier)..];
    let (mut open, mut longest) = (Vec::new(), 0);
    for (event, _) in own.iter().take_while(|(_, span)| span.start <= last.span.end) {
        match event {
            Event::Start(Tag::List(start)) => open.push(start.unwrap_or(1).saturating_sub(1)),
            Event::End(TagEnd::List(_)) => drop(open.pop()),
            Event::Start(Tag::Item) if let Some(count) = open.last_mut() => {
                *count += 1;
                longest = longest.max(*count);
            }
            _ => {}
        }
    }
    u32::try_from(longest).unwrap_or(u32::MAX)
}

fn anchors(document: &Document<'_>, blocks: &[Block]) -> String {
    let span =
        blocks.first().zip(blocks.last()).map_or(0..0, |(first, last)| first.span.start..last.span.end);
    let source = document.source.text.get(span).unwrap_or_default();
    let named = ["id=", "name=", "{#"].into_iter().flat_map(|opening| source.split(opening).skip(1));
    let named = named
        .filter_map(|rest| rest.trim_start_matches(['"', '\'']).split(['"', '\'', '}', '>', '\n']).next());
    let headings = blocks.iter().filter(|block| block.rank().is_some()).map(|block| &*block.text);
    format!(" {} ", Vec::from_iter(headings.chain(named).map(key_name)).join(" "))
}

impl<'a> Part<'a> {
    /// The part that the text after a citation names, and how it is written.
    pub fn opening(after: &'a str) -> Option<(Self, &'a str)> {
        let text = after.strip_prefix("'s").unwrap_or(after).strip_prefix(' ')?;
        let until = |rest: &'a str, word: &str| &text[..text.len() - rest.len() + word.len()];
        let word_at = |rest: &'a str| rest.split(|c: char| !c.is_alphanumeric()).next().unwrap_or_default();
        let first = word_at(text);
        let names_a_number = WORDS.numbered_parts.has(first);
        let rest = match text.strip_prefix('§') {
            Some(rest) => rest.trim_start_matches(' '),
            None if names_a_number => text[first.len()..].strip_prefix(' ')?,
            None => return label(first).map(|(letter, number)| (Self::Label(letter, number), first)),
        };
        let word = word_at(rest);
        let number = word.parse().ok().filter(|_| word.len() <= 2).map(Self::Number);
        Some((number.or(label(word).map(|(letter, number)| Self::Label(letter, number)))?, until(rest, word)))
    }
}
