//! A record's code spans and links, each with what its sentence makes of it.

use super::passages::{Passage, Section};
use super::{Mention, STRONG};
use crate::records::document::{Inline, InlineKind};
use crate::text::{Phrases, WORDS};

/// How many words on either side of a name may be about it.
const WINDOW: usize = 14;
/// Within this many words, they surely are about it.
const CLOSE: usize = 5;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stance {
    /// The record orders or reports that it is gone, so no other sentence can rest on it.
    Gone,
    /// This sentence does not rest on it.
    Aside,
    Rests(u8),
}

/// A code span or a link, with the words around it.
pub struct Span<'a> {
    pub text: String,
    offset: usize,
    /// The text that follows it.
    pub rest: &'a str,
    pub is_link: bool,
    pub passage: &'a Passage,
    pub before: &'a [String],
    pub after: &'a [String],
    pub stance: Stance,
}

/// `title` is the record's, in words.
pub fn of<'a>(passages: &'a [Passage], title: &[String]) -> Vec<Span<'a>> {
    // A record whose subject is a removal mostly names what it removes.
    let is_a_removal = WORDS.removals.among(title);
    let mut all = Vec::new();
    for paragraph in passages.chunk_by(Passage::shares_a_block_with) {
        // After an opening such as "Today, …", the rest of the paragraph describes what the record changes.
        let mut is_status_quo = false;
        for passage in paragraph {
            all.extend(in_passage(passage).map(|span| {
                let stance = match span.weigh() {
                    Stance::Rests(_) if is_status_quo => Stance::Aside,
                    Stance::Rests(strength) => Stance::Rests(strength.saturating_sub(u8::from(is_a_removal))),
                    other => other,
                };
                Span { stance, ..span }
            }));
            is_status_quo |= paragraph.len() > 1
                && passage.section != Section::Decision
                && WORDS.status_quo.among(passage.opening());
        }
    }
    all
}

/// The code spans, then the links.
fn in_passage(passage: &Passage) -> impl Iterator<Item = Span<'_>> {
    const MOST_SPANS: usize = 128;
    const LONGEST: usize = 200;
    let text = &passage.text;
    let span = |Inline { kind, range, .. }: &Inline| {
        let inner = if let InlineKind::Link(target) = kind { target } else { &text[range.clone()] };
        if inner.len() >= LONGEST {
            return None;
        }
        let (before, after) = passage.words_around(range);
        Some(Span {
            text: inner.trim().to_owned(),
            offset: range.start,
            rest: &text[range.end..],
            is_link: *kind != InlineKind::Code,
            passage,
            before: last(before, WINDOW),
            after: first(after, WINDOW),
            stance: Stance::Aside,
        })
    };
    let mut spans = Vec::from_iter(text.code_and_links().take(MOST_SPANS).filter_map(span));
    spans.sort_by_key(|span| span.is_link);
    spans.into_iter()
}

pub fn last(words: &[String], count: usize) -> &[String] {
    &words[words.len().saturating_sub(count)..]
}

pub fn first(words: &[String], count: usize) -> &[String] {
    &words[..words.len().min(count)]
}

impl Span<'_> {
    pub fn mention<T>(&self, named: T, strength: u8) -> Mention<T> {
        Mention::new(named, self.passage, self.offset, strength)
    }

    pub fn line(&self) -> u32 {
        self.passage.line_at(self.offset)
    }

    /// Whether the decision itself says that this is how things have to be.
    pub fn is_mandated(&self) -> bool {
        matches!(self.passage.section, Section::Title | Section::Decision)
            && matches!(self.stance, Stance::Rests(STRONG..))
            && WORDS.mandating.among(last(self.before, 6))
    }

    /// "- `a.py`: adds a column" is an entry in a list of touched files, unlike "- `a.py` uses the cache".
    pub fn opens_an_item(&self) -> bool {
        self.passage.is_item
            && self.before.iter().all(|word| word == "`")
            && self.passage.section != Section::Links
            && !self.rest.strip_prefix(' ').is_some_and(|rest| rest.starts_with(char::is_lowercase))
    }

    /// Whether it comes straight after "moves to" or "is replaced by".
    pub fn is_destination(&self) -> bool {
        let before = self.before;
        last(before, 1) == ["→"]
            || (WORDS.destinations.among(last(before, 2))
                && (WORDS.moves.among(before) || last(before, 2).contains(&"now".to_owned())))
    }

    /// The words before it that may be about it. In "split `a` by dish: `b`, `c`", the verb is not about `c`.
    fn own_words_before(&self) -> &[String] {
        const MOST_WORDS_BETWEEN: usize = 3;
        let before = self.before;
        let is_turn = |at: &usize| {
            WORDS.destinations.open(&before[*at..])
                && WORDS.moves.among(&before[..*at])
                && before[at + 1..].iter().filter(|word| *word != "`").count() <= MOST_WORDS_BETWEEN
                && !WORDS.possessives.among(&before[*at..])
        };
        (0..before.len()).rfind(is_turn).map_or(before, |turn| &before[turn..])
    }

    /// In "`a` is where a recipe becomes a cake", `a` does not become anything. Nor does it go in "`a` replaces `b`".
    fn own_words_after(&self) -> &[String] {
        let is_about_another = |words| WORDS.subordinating.open(words) || WORDS.ousting.open(words);
        let clause = (0..self.after.len()).find(|at| is_about_another(&self.after[*at..]));
        &self.after[..clause.unwrap_or(self.after.len())]
    }

    /// What the sentence says against resting on it, if anything.
    fn objection(&self) -> Option<Stance> {
        let (passage, before, after) = (self.passage, self.own_words_before(), self.own_words_after());
        let around = |cues: &Phrases| cues.among(before) || cues.among(after);
        // In a long sentence the verb may be about something else, and then other sentences still count.
        let is_close = |cues: &Phrases| {
            cues.among(last(before, CLOSE))
                || cues.among(first(after, CLOSE))
                || (passage.is_later_note && around(cues))
        };
        let is_listed = |cues: &Phrases| passage.is_item && cues.among(&passage.lead_in);
        if is_close(&WORDS.removals)
            || is_close(&WORDS.moves)
            || is_listed(&WORDS.removals)
            || first(after, 1) == ["→"]
        {
            return Some(Stance::Gone);
        }
        let is_aside = around(&WORDS.moves)
            || around(&WORDS.removals)
            || WORDS.removals.among(&passage.lead_in)
            || is_listed(&WORDS.moves)
            || around(&WORDS.past_or_unreal)
            || WORDS.absences.among(before)
            || WORDS.setting_aside.among(last(before, 3))
            // "Removed: the tool, its tests, …" goes on for longer than the window.
            || WORDS.removals.among(passage.opening())
            || WORDS.illustrating.open(passage.opening())
            || first(passage.opening(), 1) == ["rejected"];
        is_aside.then_some(Stance::Aside)
    }

    fn weigh(&self) -> Stance {
        let section = self.passage.section;
        if section != Section::Options
            && !self.is_destination()
            && let Some(stance) = self.objection()
        {
            return stance;
        }
        let strength = match section {
            Section::Title => 4,
            Section::Decision => 3,
            Section::Other | Section::Header => 2,
            Section::Links => 1,
            Section::Background | Section::Options | Section::Work => return Stance::Aside,
        };
        let is_in_place =
            WORDS.in_place.among(last(self.before, 6)) || WORDS.in_place.among(first(self.after, 6));
        Stance::Rests(strength + u8::from(is_in_place))
    }
}

/// Whether the sentence speaks of what is gone, was, or is only imagined.
pub fn looks_back(passage: &Passage) -> bool {
    WORDS.removals.among(passage.words()) || WORDS.past_or_unreal.among(passage.words())
}
