//! Tells a second record with a number from a document about the first, by its title and its text.

use std::collections::{HashMap, HashSet};

use super::companions::COMPANION_WORDS;
use super::document::{Document, InlineKind};
use super::load::text_of;
use super::mentions::passages::{self, Section};
use super::{Record, prose, stem};
use crate::git::Snapshot;
use crate::model::id::{Key, is_digits, numbered_id, unpadded};
use crate::text::{WORDS, words};
use crate::util::text::has_word;

/// Words that share this many letters count as one, as "caches" and "caching" do.
const STEM_LETTERS: usize = 4;

/// For each number, the words in the titles and names of the records that have it.
pub struct Subjects(HashMap<Key, HashSet<String>>);

fn stems<'a>(words: impl Iterator<Item = &'a str>) -> HashSet<String> {
    let telling =
        words.filter(|word| word.starts_with(char::is_alphabetic) && !WORDS.function_words.has(word));
    telling.map(|word| word.to_lowercase().chars().take(STEM_LETTERS).collect()).collect()
}

impl Subjects {
    pub fn of<'a>(records: impl Iterator<Item = &'a Record>) -> Self {
        let mut subjects: HashMap<Key, HashSet<String>> = HashMap::new();
        for record in records {
            let name = stem(&record.path).trim_start_matches(|c: char| !c.is_ascii_digit());
            let said = stems(words(&record.title).chain(words(name)));
            for id in [Some(&record.id), record.number.as_ref()].into_iter().flatten() {
                subjects.entry(Key::of(id)).or_default().extend(said.iter().cloned());
            }
        }
        Self(subjects)
    }

    fn shared(&self, record: &Record, own: &HashSet<String>) -> usize {
        self.0.get(&record.key()).map_or(0, |others| own.intersection(others).count())
    }

    /// Whether an entry of a log states a status, under a title that is not the record's of its number.
    pub fn is_own_entry(&self, entry: &Record) -> bool {
        let own = stems(words(&entry.title));
        entry.states_a_status() && !own.is_empty() && 2 * self.shared(entry, &own) <= own.len()
    }

    /// Whether a file has a status and a subject of its own, and does not refer to the record of its number.
    /// With `must_decide`, it also needs a Decision section.
    pub fn is_own_file(&self, record: &Record, must_decide: bool, snapshot: &dyn Snapshot) -> bool {
        let text = record.states_a_status().then(|| text_of(snapshot, &record.path)).flatten();
        let Some(document) = text.as_ref().and_then(|text| Document::parse(&record.path, text).ok()) else {
            return false;
        };
        let prose = prose::read(&document.blocks, None);
        let mut title = Vec::from_iter(words(&record.title));
        // "Phase 2" is a part of some work, and no subject.
        let is_part = |at: usize| title.get(at + 1).is_some_and(|next| is_digits(next));
        title = (0..title.len()).filter(|at| !is_part(*at)).map(|at| title[at]).collect();
        // "Security review" and "implementation plan" say only what kind of document it is, unless it decides.
        let kind = title.iter().rposition(|word| has_word(COMPANION_WORDS, word));
        if let Some(at) = kind {
            title.drain(at.saturating_sub(usize::from(!prose.states_a_decision))..=at);
        }
        let own = stems(title.into_iter());
        let most_shared = if kind.is_some() { 0 } else { own.len() / 2 };
        (prose.title.is_some() || document.key(&["title"]).is_some())
            && (prose.states_a_decision || !must_decide)
            && !own.is_empty()
            && self.shared(record, &own) <= most_shared
            && !refers_to_its_number(record, &document)
    }
}

/// Whether it links to another file of its number, or a sentence has its id, as "This implements ADR-12" does.
fn refers_to_its_number(record: &Record, document: &Document<'_>) -> bool {
    let number = |path: &str| numbered_id(stem(path)).map(|id| Key::of(&id));
    let is_namesake = |target: &str| {
        let path = target.split('#').next().unwrap_or_default();
        let is_local = !path.contains("://") && stem(path) != stem(&record.path);
        is_local && number(path).is_some_and(|key| Some(key) == number(&record.path))
    };
    let is_id = |pair: &[&str]| {
        pair[0].eq_ignore_ascii_case(record.series().prefix)
            && record.digits().map(unpadded) == Some(unpadded(pair[1]))
    };
    passages::of(&document.blocks).iter().filter(|passage| passage.section != Section::Title).any(|passage| {
        let mut inlines = passage.text.code_and_links();
        inlines.any(|inline| matches!(&inline.kind, InlineKind::Link(target) if is_namesake(target)))
            || (!passage.is_field && Vec::from_iter(words(&passage.text)).windows(2).any(is_id))
    })
}
