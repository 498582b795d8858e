//! What a record rules out by its own words, and what it asks for.
//!
//! Only a name that the grammar of its sentence bans counts. One that merely stands near a negation is as often the
//! one that the record requires.

mod examples;
mod name;
mod options;
mod sentence;

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

pub use self::name::{Form, Name};
use super::gone::Gone;
use super::passages::{self, Passage, Section};
use super::spans::{self, Span, Stance};
use super::{Prose, STRONG, packages};
use crate::code::names::{is_compound, names, occurrences};
use crate::records::Record;
use crate::records::document::Document;
use crate::text::WORDS;
use crate::util::literals::LiteralIndex;

/// What a record does with a name, the firmest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Verb {
    /// "Never imports `a`".
    BansImport,
    /// "Never calls `a`", "`a` is forbidden".
    Bans,
    /// "Delete `a`", "`b` replaces `a`".
    Removes,
    /// "`b`, not `a`", "No `a`".
    PassesOver,
    /// In an option that was not chosen.
    TurnsDown,
    AsksFor,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Ruling {
    pub name: Name,
    pub verb: Verb,
    /// The folder or module that the sentence is about, as it is written.
    pub place: Option<String>,
    pub line: u32,
    pub quote: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Rulings {
    /// One for each name and place.
    pub against: Vec<Ruling>,
    /// What its decision is made of, and so the old way once it is retired.
    pub parts: Vec<Ruling>,
    /// The keys of all that it may be asking for, which is much more than `parts`.
    pub wanted: Vec<u64>,
}

impl Ruling {
    fn new(name: Name, verb: Verb, passage: &Passage, offset: usize) -> Self {
        Self {
            name,
            verb,
            place: None,
            line: passage.line_at(offset),
            quote: passage.introduced(&passage.quote(offset)),
        }
    }
}

pub fn read(prose: &Prose<'_>) -> Rulings {
    let (Prose { record, document, passages, .. }, spans) = (prose, prose.spans());
    let ruled = |in_notes: bool| {
        let own = passages.iter().filter(|passage| is_hindsight(passage) == in_notes);
        Vec::from_iter(own.flat_map(sentence::rulings))
    };
    let mut against = ruled(false);
    let left_behind: HashSet<u64> = against.iter().map(|ruling| ruling.name.key()).collect();
    against.extend(ruled(true));
    let said_against: HashSet<(u64, u32)> =
        against.iter().map(|ruling| (ruling.name.key(), ruling.line)).collect();
    against.extend(options::turned_down(passages));

    let mut parts =
        Vec::from_iter(spans.iter().filter_map(part_in).chain(passages.iter().flat_map(names_in_prose)));
    let products = packages::read(prose, &Gone::default()).into_iter();
    parts.extend(
        products
            .filter(|product| product.strength >= STRONG && !product.named.name.contains(['/', ':']))
            .map(|product| Ruling {
                name: Name::in_prose(&product.named.name),
                verb: Verb::AsksFor,
                place: None,
                line: product.line,
                quote: product.sentence,
            }),
    );
    parts.retain(|part| !said_against.contains(&(part.name.key(), part.line)));

    let has_decision = passages.iter().any(|passage| passage.section == Section::Decision);
    let mut wanted: HashSet<u64> = parts.iter().map(|part| part.name.key()).collect();
    for span in spans.iter().filter(|span| may_be_wanted(span, has_decision)) {
        let line = span.line();
        let is_banned =
            Name::in_code(&span.text).is_some_and(|name| said_against.contains(&(name.key(), line)));
        wanted.extend(name::keys_in(&span.text).filter(|_| !is_banned));
    }
    for (line, code) in examples::of_decision(record, document, passages) {
        wanted.extend(name::keys_in(code));
        parts.extend(examples::parts_in(line, code));
    }
    // A note that tells what became of a name takes back what the text below it asked for.
    for span in
        spans.iter().filter(|span| is_hindsight(span.passage) && !matches!(span.stance, Stance::Rests(_)))
    {
        Name::in_code(&span.text).iter().for_each(|name| _ = wanted.remove(&name.key()));
    }
    // What the record rules out is no part of its decision, even if another sentence names it.
    parts.retain(|part| !left_behind.contains(&part.name.key()));
    let mut wanted = Vec::from_iter(wanted);
    wanted.sort_unstable();
    Rulings { against: firmest(against), parts: firmest(parts), wanted }
}

/// Whether it is in the status or in a note, which may be much later than the decision.
fn is_hindsight(passage: &Passage) -> bool {
    passage.is_later_note || passage.section == Section::Header
}

fn part_in(span: &Span<'_>) -> Option<Ruling> {
    let is_decided = matches!(span.passage.section, Section::Title | Section::Decision);
    let name = Name::in_code(&span.text)
        .filter(|_| is_decided && !span.is_link && !WORDS.refusals.among(span.before))?;
    let mention = span.mention(name, STRONG);
    matches!(span.stance, Stance::Rests(_)).then_some(Ruling {
        name: mention.named,
        verb: Verb::AsksFor,
        place: None,
        line: mention.line,
        quote: mention.sentence,
    })
}

/// "Adopt TokenAuth" needs no backticks.
fn names_in_prose(passage: &Passage) -> Vec<Ruling> {
    if passage.section != Section::Title || spans::looks_back(passage) {
        return Vec::new();
    }
    let named = names(&passage.text).filter(|(_, word)| is_compound(word));
    named
        .filter_map(|(at, word)| Some(Ruling::new(Name::in_code(word)?, Verb::AsksFor, passage, at)))
        .collect()
}

fn may_be_wanted(span: &Span<'_>, has_decision: bool) -> bool {
    !span.is_link
        && match span.passage.section {
            Section::Title | Section::Decision | Section::Work => true,
            // Without a heading for it, the decision may be in any section.
            _ => matches!(span.stance, Stance::Rests(_)) && (span.passage.is_later_note || !has_decision),
        }
}

fn firmest(mut rulings: Vec<Ruling>) -> Vec<Ruling> {
    rulings.sort_by_key(|ruling| (ruling.verb, ruling.name.form, ruling.line));
    let mut seen = HashSet::new();
    rulings.retain(|ruling| seen.insert((ruling.name.key(), ruling.place.clone())));
    rulings
}

/// The sentence behind each declared rule: one that has its name, or else the one that binds most.
pub fn sentences_on(record: &Record, document: &Document<'_>, names: &[&str]) -> Vec<Option<String>> {
    let passages = passages::of(record.blocks(document));
    let is_a_rule = |passage: &&Passage| {
        !passage.is_heading
            && (matches!(passage.section, Section::Decision | Section::Other) || passage.is_later_note)
    };
    // The best come first: those of the decision, and then those that bind.
    let mut rules = Vec::from_iter(passages.iter().filter(is_a_rule));
    rules.sort_by_cached_key(|rule| (rule.section != Section::Decision, !WORDS.binding.among(rule.words())));
    let names = Vec::from_iter(names.iter().map(|name| name.to_lowercase()));
    let index = LiteralIndex::new(names.iter().map(|name| vec![name.clone().into_bytes()]).enumerate());
    let mut naming = vec![None; names.len()];
    for rule in &rules {
        let text = rule.text.to_lowercase();
        for at in index.candidates(&text) {
            if naming[at].is_none()
                && !names[at].is_empty()
                && occurrences(&text, &names[at]).next().is_some()
            {
                naming[at] = Some(rule);
            }
        }
    }
    let otherwise = rules.first().filter(|rule| rule.section == Section::Decision);
    naming.into_iter().map(|rule| rule.or(otherwise).map(|rule| rule.introduced(&rule.quote(0)))).collect()
}

#[cfg(test)]
mod tests;
