//! What is kept of each record so that it can be ranked without being read again.

use std::collections::HashMap;

use foldhash::fast::RandomState;
use pulldown_cmark::{Event, Tag, TagEnd};
use serde::{Deserialize, Serialize};

use super::terms::{Stems, Term, symbols, symbols_in_prose};
use crate::records::document::{Document, InlineKind};
use crate::records::mentions::Prose;
use crate::records::mentions::passages::{Passage, Section};
use crate::records::{Record, mentions};

/// How many times a word of the title counts.
const TITLE_WEIGHT: u16 = 4;

/// The weight of a symbol or a path, in tenths, by where the record has it.
const IN_TITLE_TOO: u8 = 25;
const IN_DECISION: u8 = 10;
const ELSEWHERE: u8 = 7;
const IN_PASSING: u8 = 5;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Indexed {
    /// Sorted, each with how often it occurs.
    pub words: Vec<(Term, u16)>,
    pub length: u32,
    pub title: Vec<Term>,
    /// Sorted, each with its weight.
    pub symbols: Vec<(Term, u8)>,
    /// Each from the root or only the end of a path, with its weight.
    pub paths: Vec<(String, u8)>,
}

fn firmness(passage: &Passage) -> u8 {
    match passage.section {
        Section::Title | Section::Decision => IN_DECISION,
        Section::Header | Section::Other | Section::Work => ELSEWHERE,
        Section::Background | Section::Options | Section::Links => IN_PASSING,
    }
}

#[derive(Default)]
struct Builder {
    stems: Stems,
    words: HashMap<Term, u16, RandomState>,
    symbols: HashMap<Term, u8, RandomState>,
    paths: HashMap<String, u8, RandomState>,
}

impl Builder {
    fn add_words(&mut self, text: &str, weight: u16) {
        self.stems.each(text, |term| {
            let count = self.words.entry(term).or_default();
            *count = count.saturating_add(weight);
        });
    }

    fn add_symbols(&mut self, terms: impl Iterator<Item = Term>, firmness: u8) {
        for term in terms {
            let known = self.symbols.entry(term).or_default();
            *known = firmness.max(*known);
        }
    }

    fn add_passage(&mut self, passage: &Passage, record: &Record) {
        let (text, firmness) = (&passage.text, firmness(passage));
        self.add_words(text, if passage.section == Section::Decision { 2 } else { 1 });
        self.add_symbols(names_in(passage), firmness);
        for inline in text.code_and_links() {
            let (written, is_link) = match &inline.kind {
                InlineKind::Link(target) => (target.as_str(), true),
                _ => (&text[inline.range.clone()], false),
            };
            if let Some(path) = mentions::as_path(written.trim(), is_link, &record.path) {
                let known = self.paths.entry(path).or_default();
                *known = firmness.max(*known);
            }
        }
    }

    fn add_examples(&mut self, record: &Record, document: &Document<'_>) {
        let mut is_in_example = false;
        for (event, _) in record.elements(document) {
            match event {
                Event::Start(Tag::CodeBlock(_)) => is_in_example = true,
                Event::End(TagEnd::CodeBlock) => is_in_example = false,
                Event::Text(code) if is_in_example => {
                    self.add_words(code, 1);
                    self.add_symbols(
                        symbols(code).filter(|symbol| symbol.is_compound).map(|symbol| symbol.term),
                        IN_PASSING,
                    );
                }
                _ => {}
            }
        }
    }
}

/// The symbols of a sentence: all those in its code spans, and in its prose those that only code would have.
pub fn names_in(passage: &Passage) -> impl Iterator<Item = Term> {
    let text = &passage.text;
    let spans = text.code_and_links().filter(|inline| inline.kind == InlineKind::Code);
    spans
        .flat_map(|code| symbols(&text[code.range.clone()]))
        .chain(symbols_in_prose(text))
        .map(|symbol| symbol.term)
}

fn sorted<K: Ord, V: Ord>(map: HashMap<K, V, RandomState>) -> Vec<(K, V)> {
    let mut entries = Vec::from_iter(map);
    entries.sort_unstable();
    entries
}

impl Indexed {
    pub fn of(&Prose { record, document, passages, .. }: &Prose<'_>) -> Self {
        let mut builder = Builder::default();
        let keys = document.keys.iter().filter(|_| record.heading.is_none());
        keys.for_each(|entry| builder.add_words(&entry.value.flattened(), 1));
        passages.iter().for_each(|passage| builder.add_passage(passage, record));
        builder.add_examples(record, document);
        Self::finish(builder, record)
    }

    /// A record that only a server has is known by its title and its premises.
    pub fn without_text(record: &Record) -> Self {
        Self::finish(Builder::default(), record)
    }

    fn finish(mut builder: Builder, record: &Record) -> Self {
        builder.add_words(&record.title, TITLE_WEIGHT);
        // `Cents` may be any variable, unless the record is called "Count money in cents".
        for word in symbols(&record.title).filter(|symbol| !symbol.is_compound) {
            builder.symbols.entry(word.term).and_modify(|firmness| *firmness = IN_TITLE_TOO);
        }
        let declared = record.depends_on.iter().filter_map(|premise| premise.premise.condition());
        for condition in declared {
            builder.add_symbols(symbols(&condition.terms.subject).map(|symbol| symbol.term), IN_DECISION);
            let path = condition.kind().path(&condition.terms);
            builder.paths.extend((!path.is_empty()).then(|| (path.to_owned(), IN_DECISION)));
        }
        Self {
            title: Vec::from_iter(builder.stems.with_names(&record.title)),
            length: builder.words.values().map(|count| u32::from(*count)).sum(),
            words: sorted(builder.words),
            symbols: sorted(builder.symbols),
            paths: sorted(builder.paths),
        }
    }

    pub fn titled(title: &str) -> Self {
        Self::without_text(&Record { title: title.to_owned(), ..Record::default() })
    }

    pub fn has_word(&self, term: Term) -> bool {
        self.count_of(term).is_some()
    }

    pub fn count_of(&self, term: Term) -> Option<u16> {
        self.words.binary_search_by_key(&term, |(known, _)| *known).ok().map(|at| self.words[at].1)
    }

    pub fn decided_symbols(&self) -> impl Iterator<Item = Term> {
        self.symbols.iter().filter(|(_, firmness)| *firmness >= IN_DECISION).map(|(term, _)| *term)
    }

    pub fn has_symbol(&self, term: Term) -> bool {
        self.symbols.binary_search_by_key(&term, |(known, _)| *known).is_ok()
    }
}

/// For each of the sorted `terms` that a record's sorted list has: its position among them, and the record's value.
pub fn shared<'a, T: Copy, Q>(
    terms: &'a [(Term, Q)],
    listed: &'a [(Term, T)],
) -> impl Iterator<Item = (usize, T)> + 'a {
    let mut rest = listed;
    terms.iter().enumerate().filter_map(move |(position, (term, _))| {
        rest = &rest[rest.iter().take_while(|(known, _)| known < term).count()..];
        rest.first().filter(|(known, _)| known == term).map(|(_, value)| (position, *value))
    })
}

/// From 1, for a term that one of the records has, down to 0 for one that all have.
pub fn rarity(records: usize, having_it: usize) -> f32 {
    let weight = |having_it: f32| (1.0 + (records as f32 - having_it + 0.5) / (having_it + 0.5)).ln();
    weight(having_it as f32) / weight(1.0)
}
