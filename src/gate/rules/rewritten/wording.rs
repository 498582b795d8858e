//! Compares what two versions of a record decide, word for word but blind to spelling, layout, links and notes.

use std::collections::HashSet;

use super::terms::{self, Term};
use crate::records::Record;
use crate::records::document::Document;
use crate::records::mentions::passages::{self, Passage, Section};
use crate::text::WORDS;

/// Each changed sentence is looked for among all the new words, so only this many are compared.
const MOST_COMPARED: usize = 100;
/// In sentences. A longer decision is mostly a description, which its team keeps up to date.
const LONGEST_PLAIN_DECISION: usize = 12;
/// So many sentences open a decision, and state it.
const OPENING: usize = 2;
/// So many terms from a "must" or a "never" on say what it asks.
const OBLIGATION: usize = 3;

pub struct Rewrite {
    /// In the new version.
    pub line: u32,
    /// What it no longer says, or says for the first time.
    pub quote: String,
}

/// The sentences that only one of the versions has.
pub struct Wording {
    /// Of the old decision, each with its position there.
    dropped: Vec<(Passage, usize)>,
    /// Anywhere in the new record, and whether each is part of its decision.
    added: Vec<(Passage, bool)>,
    first_line: u32,
    /// How many sentences the old decision had.
    length: usize,
}

impl Wording {
    pub fn of(old: &Record, old_document: &Document<'_>, new: &Record, document: &Document<'_>) -> Self {
        let (had, has) = (sentences(old, old_document), sentences(new, document));
        let spellings =
            |all: &[(Passage, bool)]| HashSet::<String>::from_iter(all.iter().map(|(one, _)| one.spelling()));
        let (old_spellings, spellings) = (spellings(&had), spellings(&has));
        let first_line = has.iter().find(|(_, decides)| *decides).map_or(new.line, |(one, _)| one.line_at(0));
        let decided = Vec::from_iter(had.into_iter().filter_map(|(one, decides)| decides.then_some(one)));
        let length = decided.len();
        let dropped = decided.into_iter().zip(0..).filter(|(one, _)| !spellings.contains(&one.spelling()));
        Self {
            dropped: dropped.take(MOST_COMPARED).collect(),
            added: has.into_iter().filter(|(one, _)| !old_spellings.contains(&one.spelling())).collect(),
            first_line,
            length,
        }
    }

    /// The code spans that the changed sentences have lost.
    pub fn dropped_spans(&self) -> Vec<&str> {
        let kept = HashSet::<&str>::from_iter(self.added.iter().flat_map(|(one, _)| one.code_spans()));
        self.dropped
            .iter()
            .flat_map(|(one, _)| one.code_spans())
            .filter(|span| !kept.contains(span))
            .collect()
    }

    /// The weightiest sentence that has lost or turned its sense. A span among `outdated` may go, or become any other.
    /// Unless `is_frozen`, a long decision counts only for its opening, its obligations, or a quarter of the rest.
    pub fn rewrite(&self, outdated: &[&str], is_frozen: bool) -> Option<Rewrite> {
        let outdated = HashSet::<Term>::from_iter(outdated.iter().map(|span| Term::code(span)));
        let added = self.added.iter().zip(0..);
        let said =
            added.clone().flat_map(|((one, _), at)| terms::of(one).into_iter().map(move |term| (term, at)));
        let (said, sentence_of): (Vec<Term>, Vec<usize>) = said.unzip();
        let (mut lost, mut reworded) = (Vec::new(), HashSet::<usize>::new());
        for (sentence, position) in &self.dropped {
            let mut old = terms::of(sentence);
            old.retain(|term| !outdated.contains(term));
            match terms::find(&old, &said) {
                _ if old.is_empty() => {}
                Some(range) => reworded.extend(&sentence_of[range]),
                None => lost.push((sentence, *position, old)),
            }
        }
        let new = added.filter(|((_, decides), at)| *decides && !reworded.contains(at));
        let new = Vec::from_iter(new.take(MOST_COMPARED).map(|((one, _), _)| (one, terms::of(one))));
        let closest = |old: &[Term]| new.iter().rev().max_by_key(|(_, terms)| terms::shared(old, terms));

        let is_weighty = |(_, position, old): &&(&Passage, usize, Vec<Term>)| {
            // One word for another turns a sentence. A few words fewer only tighten it.
            let is_turned = || {
                let now = closest(old).map_or(&[][..], |(_, terms)| terms);
                now.len() == old.len() || 4 * terms::shared(old, now) <= 3 * old.len()
            };
            let obliges = (0..old.len()).filter(|at| old[*at].is_in(&WORDS.obliging));
            let mut obligations = obliges.map(|at| &old[at..old.len().min(at + OBLIGATION)]);
            (*position < OPENING && is_turned())
                || obligations.any(|asked| terms::find(asked, &said).is_none())
        };
        let counts_whole = is_frozen || self.length <= LONGEST_PLAIN_DECISION;
        let any = lost.first().filter(|_| counts_whole || 4 * lost.len() >= self.length);
        if let Some((sentence, _, old)) = lost.iter().find(is_weighty).or(any) {
            let line = closest(old).map_or(self.first_line, |(one, _)| one.line_at(0));
            return Some(Rewrite { line, quote: sentence.quote(0) });
        }
        let is_a_rule =
            |term: &Term| is_frozen || term.is_in(&WORDS.obliging) || term.is_in(&WORDS.qualifying);
        let (rule, _) = new.iter().find(|(_, terms)| counts_whole && terms.iter().any(is_a_rule))?;
        Some(Rewrite { line: rule.line_at(0), quote: rule.quote(0) })
    }
}

/// The sentences, each with whether it is part of the decision. With no section for the decision, those in
/// sections of no known kind are.
fn sentences(record: &Record, document: &Document<'_>) -> Vec<(Passage, bool)> {
    let all = passages::of(record.blocks(document));
    let has_section = all.iter().any(|one| one.section == Section::Decision);
    let section = if has_section { Section::Decision } else { Section::Other };
    let mut decides = Vec::new();
    for block in all.chunk_by(Passage::shares_a_block_with) {
        let note = block.iter().position(|one| one.is_later_note || one.is_dated()).unwrap_or(block.len());
        decides.extend(
            block.iter().zip(0..).map(|(one, at)| at < note && one.section == section && !one.is_heading),
        );
    }
    all.into_iter().zip(decides).collect()
}
