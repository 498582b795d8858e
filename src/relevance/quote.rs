//! Picks the sentence of a record that binds a change.

use std::collections::BTreeSet;

use super::evidence::{Evidence, Query};
use super::index::names_in;
use super::terms::{Stems, Term};
use crate::records::Record;
use crate::records::document::{Document, InlineKind};
use crate::records::mentions;
use crate::records::mentions::passages::{self, Passage, Section};
use crate::records::path_index::PathIndex;
use crate::text::{WORDS, is_ideographic};
use crate::util::text::clip;

/// In characters.
const LONGEST_QUOTE: usize = 320;

pub struct Quote {
    pub line: u32,
    pub text: String,
}

impl Quote {
    pub fn of(passage: &Passage) -> Self {
        let text = passage.introduced(&sentence(passage));
        let start = passage.text.len() - passage.text.trim_start().len();
        Self { line: passage.line_at(start), text: clip(&text, LONGEST_QUOTE) }
    }

    /// With what the sentence needs to state a rule: the list that it announces, the sentence that its "it" stands
    /// for, or the obligation that follows it.
    pub fn in_context(passages: &[Passage], position: usize) -> Self {
        let (passage, later) = (&passages[position], &passages[position + 1..]);
        let Self { line, text } = Self::of(passage);
        let beside = |other: &&Passage| other.shares_a_block_with(passage) && weight_as_rule(other) > 0.0;
        let previous = passages[..position].last().filter(beside).filter(|_| refers_back(passage));
        let next = later.first().filter(beside).filter(|next| obliges(next) && !obliges(passage));
        let items = announced_items(passage, later);
        let longer = match (previous, next) {
            _ if !items.is_empty() => clip(&format!("{text} … {}", items.join("; ")), LONGEST_QUOTE),
            (Some(previous), _) => format!("{} {text}", Self::of(previous).text),
            (None, Some(next)) => format!("{text} {}", sentence(next)),
            (None, None) => return Self { line, text },
        };
        let fits = !items.is_empty() || longer.chars().count() <= LONGEST_QUOTE;
        Self { line, text: if fits { longer } else { text } }
    }
}

fn sentence(passage: &Passage) -> String {
    passage.text.quote(0..passage.text.len()).trim_matches([' ', '|']).to_owned()
}

/// Whether it cannot be understood without the sentence before it.
fn refers_back(passage: &Passage) -> bool {
    WORDS.pronouns.open(passage.words()) || WORDS.demonstratives.open(passage.words())
}

fn ends_in_colon(passage: &Passage) -> bool {
    passage.text.trim_end().ends_with([':', '：'])
}

fn obliges(passage: &Passage) -> bool {
    let words = passage.words();
    let is_advised = |at: usize| WORDS.modals.open(&words[at..]) && WORDS.binding.open(&words[at..]);
    WORDS.obliging.among(words) || (0..words.len()).any(is_advised)
}

/// The first sentence of each item of the list that ends this one, without their own sub-items.
fn announced_items(passage: &Passage, later: &[Passage]) -> Vec<String> {
    const MOST_SENTENCES: usize = 40;
    let announces = ends_in_colon(passage) || WORDS.announcing.among(passage.words());
    let is_below = |first: &&Passage| first.is_item && !first.is_field && first.depth > passage.depth;
    let Some(first) = later.first().filter(|first| announces && is_below(first)) else { return Vec::new() };
    let list = later.iter().take(MOST_SENTENCES).take_while(|item| item.depth >= first.depth);
    let items = list.filter(|item| item.is_item && item.depth == first.depth && weight_as_rule(item) > 0.0);
    items.map(|item| sentence(item).trim_end_matches(['.', ';', ',']).to_owned()).collect()
}

/// The title, if no sentence can stand for the record.
pub fn binding(record: &Record, document: &Document<'_>, query: &Query<'_>, evidence: &Evidence) -> Quote {
    let (passages, mut stems) = (passages::of(record.blocks(document)), Stems::default());
    let title = stems.of(&record.title);
    let changed = PathIndex::new(query.files.iter().map(|file| file.path));
    let lead = passages.iter().position(is_lead);
    let mut scored = Vec::new();
    for (position, passage) in passages.iter().enumerate() {
        let weight = weight_as_rule(passage);
        if weight == 0.0 {
            continue;
        }
        // Writers state a rule first, and explain it afterwards.
        let opens_a_section =
            passage.is_heading || passages[..position].last().is_some_and(|above| above.is_heading);
        let by_place = match (lead == Some(position), opens_a_section) {
            (true, _) => 1.6,
            (false, true) => 1.2,
            (false, false) => 1.0,
        } / (1.0 + position as f32 / 100.0);
        let terms = BTreeSet::from_iter(stems.of(&passage.text));
        // Where nothing is shared with the change, a sentence on the record's own subject stands for it.
        let on_subject =
            title.iter().filter(|term| terms.contains(term)).count() as f32 / title.len().max(1) as f32;
        let names = shared_names(passage, query, evidence);
        let shared = shared_words(&terms, query, evidence)
            + names.iter().sum::<f32>()
            + if names_a_changed_path(passage, record, &changed) { 0.3 } else { 0.0 };
        let bearing = shared / (1.0 + terms.len() as f32 / 20.0) + 0.3 + 1.2 * on_subject;
        let by_name = 1.0 + 0.6 * names.into_iter().fold(0.0, f32::max);
        // The sentence that shares the most is often a detail, so each shared word adds less than the last.
        scored.push((weight * by_place * by_name * bearing.powf(0.6), position));
    }
    let best = scored.into_iter().rev().max_by(|a, b| a.0.total_cmp(&b.0));
    best.map_or_else(
        || Quote { line: record.line, text: record.title.clone() },
        |(_, position)| Quote::in_context(&passages, position),
    )
}

/// Whether a sentence can be the one that opens the decision.
pub fn is_lead(passage: &Passage) -> bool {
    passage.section == Section::Decision
        && !passage.is_heading
        && !is_fragment(passage)
        && weight_as_rule(passage) > 0.0
}

/// Scripts that join their words cannot be counted.
fn is_fragment(passage: &Passage) -> bool {
    !passage.text.contains(is_ideographic) && passage.words().len() < 5
}

/// How much of a rule a sentence is, whatever the change. 0 for one that must not be shown as a rule.
pub fn weight_as_rule(passage: &Passage) -> f32 {
    let words = passage.words();
    let is_turned_down = WORDS.turned_down.open(words) || WORDS.turned_down.among(&passage.lead_in);
    let is_metadata = passage.is_field && (WORDS.status_labels.open(words) || WORDS.date_labels.open(words));
    let is_label = passage.is_heading && words.len() < 5;
    if is_turned_down || is_metadata || is_label || passage.text.trim_end().ends_with(['?', '？']) {
        return 0.0;
    }
    let by_section = match passage.section {
        Section::Options | Section::Links | Section::Title => 0.0,
        Section::Decision => 1.0,
        Section::Header if passage.is_later_note && words.len() > 8 => 1.0,
        Section::Header if passage.is_field => 0.0,
        Section::Other => 0.55,
        Section::Header | Section::Work => 0.35,
        Section::Background => 0.1,
    };
    let factors = [
        (WORDS.binding.among(words), 1.5),
        (WORDS.negations.among(words), 1.2),
        (WORDS.past_or_unreal.among(words), 0.8),
        (ends_in_colon(passage), 0.7),
        (refers_back(passage), 0.6),
        (WORDS.illustrating.open(words), 0.4),
        (is_fragment(passage) && !WORDS.binding.among(words), 0.5),
    ];
    factors
        .into_iter()
        .filter(|(applies, _)| *applies)
        .fold(by_section, |weight, (_, factor)| weight * factor)
}

/// The weight of the words that a sentence shares with the change. A rare one weighs more.
fn shared_words(terms: &BTreeSet<Term>, query: &Query<'_>, evidence: &Evidence) -> f32 {
    let positions = terms.iter().filter_map(|term| query.word(*term));
    positions.map(|at| query.words[at].1.min(1.5) * (evidence.word_rarities[at] + 0.1)).sum()
}

/// The weight of each identifier that it shares, from 0 to 1.
fn shared_names(passage: &Passage, query: &Query<'_>, evidence: &Evidence) -> Vec<f32> {
    let positions = BTreeSet::from_iter(names_in(passage).filter_map(|term| query.symbol(term)));
    positions.into_iter().map(|at| query.symbols[at].1.weight * evidence.symbol_rarities[at]).collect()
}

fn names_a_changed_path(passage: &Passage, record: &Record, changed: &PathIndex<'_>) -> bool {
    let spans = passage.text.code_and_links().filter(|inline| inline.kind == InlineKind::Code);
    let mut paths = spans
        .filter_map(|code| mentions::as_path(passage.text[code.range.clone()].trim(), false, &record.path));
    paths.any(|written| changed.matching(&written).next().is_some())
}
