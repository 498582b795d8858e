//! The other records that a record rests on.

use std::collections::{BTreeMap, BTreeSet};

use super::passages::{Passage, Section};
use super::{Mention, strongest};
use crate::model::Reference;
use crate::model::id::Key;
use crate::records::Record;
use crate::records::document::Text;
use crate::records::tokens::{self, Token};
use crate::text::{Phrases, WORDS};

/// How many words before a reference may introduce it.
const WINDOW: usize = 6;
/// The most records that one sentence can firmly build on. A longer list only gives credit.
const MOST_FIRM: usize = 3;
/// In tokens. Nothing further from a reference bears on it, however long the sentence runs on.
const REACH: usize = 200;

/// All that is said of one other record.
#[derive(Default)]
struct Tally {
    builds_on: bool,
    is_firm: bool,
    /// Whether the record takes back any of the other.
    overrides: bool,
    in_decision: usize,
    in_background: bool,
    establishes: bool,
    lines: BTreeSet<u32>,
    /// The sentence that shows it best.
    best: Option<Mention<Reference>>,
}

/// Those that it rests on, and all that it names.
pub fn read(record: &Record, passages: &[Passage]) -> (Vec<Mention<Reference>>, Vec<Reference>) {
    let mut tallies: BTreeMap<Key, Tally> = BTreeMap::new();
    let mut named: BTreeMap<Key, Reference> = BTreeMap::new();
    for passage in passages.iter().filter(|passage| may_name_a_record(&passage.text, record)) {
        let tokens = tokens::sentences(&passage.text, record.own_prefix()).concat();
        let (mut line_start, mut later_lines) = (0, passage.text.match_indices('\n').map(|(at, _)| at + 1));
        for (at, token) in tokens.iter().enumerate() {
            if *token == Token::Mark('\n') {
                line_start = later_lines.next().unwrap_or(0);
            }
            let Some(reference) = token.reference() else { continue };
            let key = Key::of(reference.text());
            named.entry(key.clone()).or_insert_with(|| reference.clone());
            let (before, after) =
                (&tokens[at.saturating_sub(REACH)..at], &tokens[at + 1..tokens.len().min(at + REACH)]);
            tallies.entry(key).or_default().add(reference, (passage, line_start), before, after);
        }
    }
    let mentions = tallies
        .into_values()
        .filter(|tally| tally.is_firm || !tally.overrides)
        .filter_map(|tally| {
            Some(Mention { strength: tally.strength(), is_firm: tally.is_firm, ..tally.best? })
        })
        .collect();
    (strongest(mentions, |reference| reference.text().to_owned()), named.into_values().collect())
}

/// Every record that one sentence names.
pub fn named_in(passage: &Passage, record: &Record) -> Vec<Reference> {
    read(record, std::slice::from_ref(passage)).1
}

/// Whether the words before a reference say that this record builds on it: "This extends the [cache](1.md) and ADR-2".
fn says_it_builds_on(before: &[Token]) -> bool {
    /// How many words before the verb may negate it, or make it a guess.
    const HEDGE: usize = 3;
    let before = &without_asides(before)[..];
    let is_filler = |token: &Token| match token {
        Token::Word(word) => WORDS.before_a_ground.has(word) || WORDS.list_words.has(word),
        Token::Mark(mark) => !";(".contains(*mark),
        other => other.is_reference(),
    };
    let clause = &before[..before.iter().rposition(|token| !is_filler(token)).map_or(0, |last| last + 1)];
    let is_verb = |start: &usize| {
        tokens::after_phrase(&clause[*start..], &WORDS.building_firmly_on).is_some_and(<[Token]>::is_empty)
    };
    let Some(verb) = (clause.len().saturating_sub(4)..clause.len()).find(is_verb) else { return false };
    let subject = &clause[..verb];
    let near = Vec::from_iter(
        subject.iter().rev().filter_map(word).take(HEDGE).collect::<Vec<_>>().into_iter().rev(),
    );
    // In "ADR-3 builds on ADR-1" it is another record that does, unlike in "Extends ADR-3 and builds on ADR-1".
    let other = subject.iter().position(Token::is_reference);
    let is_of_another = other.is_some_and(|other| {
        !tokens::has_phrase(&subject[..other], &WORDS.building_firmly_on)
            || !subject.last().is_some_and(|last| last.is_in(&WORDS.list_words) || last.is_mark())
    });
    !is_of_another && !WORDS.negations.among(&near) && !WORDS.past_or_unreal.among(&near)
}

/// Without what stands in closed brackets, or between two dashes.
fn without_asides(tokens: &[Token]) -> Vec<Token> {
    let (mut kept, mut openings) = (Vec::new(), Vec::new());
    for token in tokens {
        let opening = openings.pop_if(|at: &mut usize| {
            matches!(
                (&kept[*at], token),
                (Token::Mark('('), Token::Mark(')')) | (Token::Mark('-'), Token::Mark('-'))
            )
        });
        match opening {
            Some(at) => kept.truncate(at),
            None => {
                let is_in_brackets = *token == Token::Mark('-') && !openings.is_empty();
                openings.extend(
                    (matches!(token, Token::Mark('(' | '-')) && !is_in_brackets).then_some(kept.len()),
                );
                kept.push(token.clone());
            }
        }
    }
    kept
}

fn word(token: &Token) -> Option<String> {
    if let Token::Word(word) = token { Some(word.clone()) } else { None }
}

/// A cheap test, which spares most sentences from being split into tokens.
fn may_name_a_record(text: &Text, record: &Record) -> bool {
    ["ADR", "adr", "DEC", ".md", ".adoc", ".rst"]
        .into_iter()
        .chain(record.own_prefix())
        .any(|sign| text.contains(sign) || text.links().any(|(_, target)| target.contains(sign)))
}

impl Tally {
    fn add(
        &mut self,
        reference: &Reference,
        (passage, offset): (&Passage, usize),
        before: &[Token],
        after: &[Token],
    ) {
        let mut introduction: Vec<String> = before.iter().rev().filter_map(word).take(WINDOW).collect();
        introduction.reverse();
        let following: Vec<String> = after.iter().filter_map(word).take(WINDOW).collect();
        let either_side = |cues: &Phrases| cues.among(&introduction) || cues.among(&following);
        if passage.section == Section::Options
            || passage.opening().first().is_some_and(|first| first == "rejected")
        {
            return;
        }
        // Where the verb comes last, it follows the reference.
        let verb_follows =
            following.first().is_some_and(|next| !next.is_ascii() && WORDS.building_on.open(&following));
        let is_named = |token: &&Token| {
            token.is_reference() || matches!(token, Token::Number(number) if number.starts_with("00"))
        };
        let others = before.iter().chain(after).filter(is_named).count();
        let is_firm = others < MOST_FIRM
            && passage.section != Section::Work
            && (verb_follows || says_it_builds_on(before));
        let takes_back = WORDS.undoing.among(&introduction)
            || WORDS.undoing.among(passage.opening())
            || WORDS.superseded.among(&following[..following.len().min(2)]);
        self.overrides |= takes_back && !either_side(&WORDS.negations);
        if !is_firm && (takes_back || either_side(&WORDS.comparing) || either_side(&WORDS.removals)) {
            return;
        }

        let builds_on = is_firm || verb_follows || WORDS.building_on.among(&introduction);
        // A run of three or more records is a list of precedents.
        let is_one_of_many = others >= 2;
        let in_decision = passage.section == Section::Decision && !is_one_of_many;
        self.establishes |= WORDS.establishing.open(&following) && passage.section != Section::Links;
        let mention = Mention::new(
            reference.clone(),
            passage,
            offset,
            4 * u8::from(is_firm) + 2 * u8::from(builds_on) + u8::from(in_decision),
        );
        self.is_firm |= is_firm;
        self.builds_on |= builds_on;
        self.in_decision += usize::from(in_decision);
        self.in_background |= passage.section == Section::Background;
        self.lines.extend((passage.section != Section::Links).then_some(mention.line));
        if self.best.as_ref().is_none_or(|best| best.strength < mention.strength) {
            self.best = Some(mention);
        }
    }

    fn strength(&self) -> u8 {
        let signs = [
            (self.builds_on, 3),
            (self.in_decision > 0, 2),
            (self.in_decision > 1, 1),
            (self.in_decision > 0 && self.in_background, 1),
            (self.lines.len() >= 3, 2),
            (self.establishes, 2),
        ];
        signs.into_iter().filter(|(is_shown, _)| *is_shown).map(|(_, weight)| weight).sum()
    }
}
