//! Gathers what a record says about its own standing and that of others, and settles it.

use std::collections::{BTreeSet, HashSet};

use super::claim::{
    self, Claim, Extent, Position, Subject, Verb, Weight, is_connector, is_filler, stated_standing,
};
use super::document::Text;
use super::tokens::{Token, after_phrase, has_phrase, sentences, skip};
use super::{Direction, Doubt, Located, Record};
use crate::model::id::Key;
use crate::model::{Reference, Standing};
use crate::text::lexicon::{is_empty_value, standings};
use crate::text::{WORDS, words};
use crate::util::text::clip;

#[derive(Debug, Default)]
pub struct Statements {
    /// The prefix of the record's own id, if it is neither ADR nor DEC.
    pub prefix: Option<String>,
    /// What its status words say.
    pub standing: Option<Standing>,
    pub line: Option<u32>,
    /// Successors that its own status names. They count however the sentence goes on.
    successors: Vec<Located<Reference>>,
    /// The records that its status points the reader to.
    pointers: Vec<Reference>,
    claims: Vec<Located<Claim>>,
    /// The line of a sentence near the status that keeps the rest of a record in force.
    keeps_the_rest: BTreeSet<u32>,
    /// How many claims the status made before it went on with "Before that:", if it does.
    newer_claims: Option<usize>,
    /// Whether it was retired while it was still a proposal.
    was_proposed: bool,
    /// Its status, if no word of that is known.
    unknown: Option<Located<String>>,
}

/// How many lines away a sentence may be and still narrow a claim.
const NEARBY_LINES: u32 = 4;

impl Statements {
    pub fn new(prefix: Option<String>) -> Self {
        Self { prefix, ..Self::default() }
    }

    /// The value of a status field if `leads`, else a remark below it.
    pub fn status(&mut self, text: &Text, line: u32, leads: bool) {
        let sentences = sentences(text, self.prefix.as_deref());
        let first = sentences.iter().flatten().find(|token| !is_filler(token));
        let is_amendment = !leads && first.is_some_and(|token| token.is_in(&WORDS.amendments));
        if leads {
            self.was_proposed |= sentences.iter().any(|sentence| has_phrase(sentence, &WORDS.never_accepted));
            self.unknown = unknown_status(text, &sentences).map(|value| Located::new(value, line));
        }
        let may_state = leads || !is_chain(text, &sentences);
        for (index, (sentence, start)) in with_lines(&sentences, line).enumerate() {
            if let Some(earlier) = after_phrase(sentence, &WORDS.before_that).filter(|_| leads && index > 0) {
                self.earlier_status(earlier, line);
                continue;
            }
            // "Amended in May: adds a cache. Retired by ADR-31." retires the cache.
            let is_about_amendment =
                is_amendment && index > 0 && !has_phrase(sentence, &WORDS.demonstratives);
            let position = match stated_standing(sentence) {
                _ if is_about_amendment => Position::Opening,
                Some((standing, rest)) if leads && index == 0 => {
                    self.lead(standing, rest, line);
                    Position::Status
                }
                _ if leads && index == 0 => Position::Status,
                _ if !may_state => Position::NearStatus,
                _ => {
                    self.bare_status(&sentences[..index], sentence, line);
                    Position::NearStatus
                }
            };
            self.sentence(&sentences[..index], sentence, start, position);
        }
    }

    /// What follows "Before that:", which keeps a replaced status in view. Its links still hold.
    fn earlier_status(&mut self, status: &[Token], line: u32) {
        self.newer_claims.get_or_insert(self.claims.len());
        self.was_proposed |=
            stated_standing(status).is_some_and(|(standing, _)| standing == Standing::Proposed);
        self.sentence(&[], status, line, Position::Status);
    }

    /// Whether a sentence near the status would narrow a supersession that is written there.
    pub fn keeps_the_rest(&self) -> bool {
        !self.keeps_the_rest.is_empty()
    }

    /// Text between the title and the first section.
    pub fn banner(&mut self, text: &Text, line: u32) {
        let sentences = sentences(text, self.prefix.as_deref());
        self.stamp(text, &sentences, line);
        let may_state = !is_chain(text, &sentences);
        for (index, (sentence, start)) in with_lines(&sentences, line).enumerate() {
            if may_state
                && !stated_standing(sentence).is_some_and(|(_, rest)| rest.contains(&Token::Mark(':')))
            {
                self.bare_status(&sentences[..index], sentence, line);
            }
            self.sentence(&sentences[..index], sentence, start, Position::NearStatus);
        }
    }

    /// What a title has in brackets.
    pub fn aside(&mut self, text: &Text, line: u32) {
        let words = text.split([')', ']']).next().unwrap_or_default();
        if words.eq_ignore_ascii_case("superseded") {
            self.state(Standing::Superseded, line);
        }
        self.stamp(text, &sentences(text, self.prefix.as_deref()), line);
        self.text(text, line, Position::Opening);
    }

    /// Reads "SUPERSEDED: we now use gas" as a status, for its capitals. "SUPERSEDED: none" is a field, and
    /// is left alone.
    fn stamp(&mut self, text: &Text, sentences: &[Vec<Token>], line: u32) {
        let is_in_capitals = words(text).next().is_some_and(|first| {
            first.bytes().all(|byte| byte.is_ascii_uppercase())
                && ["superseded", "deprecated", "obsolete"].contains(&first.to_lowercase().as_str())
        });
        let Some((standing, rest)) =
            sentences.first().filter(|_| is_in_capitals).and_then(|first| stated_standing(first))
        else {
            return;
        };
        let next = skip(rest, Token::is_mark).first();
        let is_field = next.is_some_and(|next| {
            next.is_reference()
                || next.is_in(&WORDS.empty_values)
                || next.is_in(&WORDS.agents)
                || next.is_in(&["n"])
        });
        if !is_field && rest.first().is_none_or(Token::is_mark) {
            self.lead(standing, rest, line);
        }
    }

    pub fn text(&mut self, text: &Text, line: u32, position: Position) {
        let sentences = sentences(text, self.prefix.as_deref());
        for (index, (sentence, start)) in with_lines(&sentences, line).enumerate() {
            self.sentence(&sentences[..index], sentence, start, position);
        }
    }

    /// A subheading, which can speak only of parts.
    pub fn partial_claims(&mut self, text: &Text, line: u32) {
        let sentences = sentences(text, self.prefix.as_deref());
        let claims = sentences
            .iter()
            .flat_map(|sentence| claim::read(sentence, Position::Note { is_in_part: true }, false));
        let partial = claims.filter(|claim| claim.weight() == Some(Weight::Partial));
        self.claims.extend(partial.map(|claim| Located::new(claim, line)));
    }

    /// A link that a front matter key gives.
    pub fn link(&mut self, verb: Verb, direction: Direction, object: Reference, line: u32) {
        let value = Claim {
            subject: Subject::Unstated,
            verb,
            direction,
            object: Some(object),
            extent: Extent::Whole,
            position: Position::NearStatus,
            follows_other_subject: false,
            is_bare_label: false,
        };
        self.claims.push(Located::new(value, line));
    }

    /// Adds what the text says to what the front matter said. Of two standings, a retirement wins, else the first.
    pub fn add(&mut self, text: Self) {
        if let (Some(standing), Some(line)) = (text.standing, text.line) {
            self.state(standing, line);
        }
        self.newer_claims = text.newer_claims.map(|count| self.claims.len() + count).or(self.newer_claims);
        self.was_proposed |= text.was_proposed;
        self.unknown = self.unknown.take().or(text.unknown);
        self.successors.extend(text.successors);
        self.pointers.extend(text.pointers);
        self.claims.extend(text.claims);
        self.keeps_the_rest.extend(text.keeps_the_rest);
    }

    /// Whether it states a standing, or firmly names a successor.
    pub fn has_standing(&self) -> bool {
        self.standing.is_some() || self.has_firm_claim(Direction::SupersededBy)
    }

    pub fn has_firm_claim(&self, direction: Direction) -> bool {
        self.claims
            .iter()
            .any(|claim| claim.value.direction == direction && claim.value.weight() == Some(Weight::Firm))
    }

    fn state(&mut self, standing: Standing, line: u32) {
        let merged = self.standing.map_or(standing, |earlier| earlier.or_retired(standing));
        self.was_proposed |= self.standing == Some(Standing::Proposed) && merged.is_retired();
        if self.standing != Some(merged) {
            (self.standing, self.line) = (Some(merged), Some(line));
        }
    }

    /// The word that the status opens with.
    fn lead(&mut self, standing: Standing, rest: &[Token], line: u32) {
        // `{Deprecated|Proposed|Accepted}` is a template's menu.
        let is_choice = |at: usize| {
            matches!(rest[at], Token::Mark('|' | '/')) && stated_standing(&rest[at + 1..]).is_some()
        };
        if (0..rest.len().min(40)).any(is_choice) && (rest.contains(&Token::Mark('|')) || is_choice(0)) {
            return;
        }
        let (successors, tail) = claim::objects(rest);
        let is_partly = [rest, tail]
            .iter()
            .any(|tokens| after_phrase(skip(tokens, Token::is_mark), &WORDS.partly).is_some());
        let names_a_part = skip(rest, is_connector)
            .first()
            .is_some_and(|token| token.is_in(&WORDS.parts) && !token.is_in(&["decision"]));
        let has_scope = !successors.is_empty()
            && claim::is_scope(skip(tail, |token| matches!(token, Token::Mark('\n' | ',' | '('))));
        if standing.is_retired()
            && (is_partly || names_a_part || has_scope || claim::is_narrowed_by_aside(tail))
        {
            return self.state(Standing::Active, line);
        }
        self.state(standing, line);
        self.favoured(rest, line);
        if standing == Standing::Superseded {
            self.successors.extend(successors.into_iter().map(|(value, _)| Located::new(value, line)));
        }
    }

    /// A later status on its own, as in a list of the states that a record went through.
    fn bare_status(&mut self, earlier: &[Vec<Token>], sentence: &[Token], line: u32) {
        let Some((standing, rest)) = stated_standing(sentence) else { return };
        let is_bare = rest.iter().all(is_filler)
            || after_phrase(skip(rest, Token::is_mark), &WORDS.in_favour_of).is_some();
        let subject = &sentence[..sentence.len() - rest.len()];
        let may_mean_other = !has_phrase(subject, &WORDS.demonstratives)
            && has_other_subject(earlier, has_phrase(subject, &WORDS.pronouns));
        if !is_bare || may_mean_other {
            return;
        }
        if (self.standing, standing) == (Some(Standing::Proposed), Standing::Active) {
            self.standing = None;
        }
        self.state(standing, line);
        self.favoured(rest, line);
    }

    /// "Rejected in favour of ADR-31".
    fn favoured(&mut self, rest: &[Token], line: u32) {
        if let Some(named) = after_phrase(skip(rest, Token::is_mark), &WORDS.in_favour_of)
            .filter(|_| self.standing.is_some_and(Standing::is_retired))
        {
            self.successors
                .extend(claim::objects(named).0.into_iter().map(|(value, _)| Located::new(value, line)));
        }
    }

    fn sentence(&mut self, earlier: &[Vec<Token>], sentence: &[Token], line: u32, position: Position) {
        let follows_other_subject = has_other_subject(
            earlier,
            skip(sentence, Token::is_mark).first().is_some_and(|first| first.is_in(&WORDS.pronouns)),
        );
        let line = line + line_breaks(sentence.iter().take_while(|token| token.is_mark()));
        self.claims.extend(
            claim::read(sentence, position, follows_other_subject)
                .into_iter()
                .map(|value| Located::new(value, line)),
        );
        self.keeps_the_rest.extend(claim::keeps_the_rest(sentence).then_some(line));
        if matches!(position, Position::Status | Position::NearStatus) {
            let pointed = (0..sentence.len())
                .filter(|at| sentence[*at].is_in(&WORDS.pointers))
                .flat_map(|at| claim::objects(skip(&sentence[at + 1..], |token| token.is_in(&["to"]))).0);
            self.pointers.extend(pointed.map(|(reference, _)| reference));
        }
    }

    /// Gives the record its standing and its links, now that all that could narrow a claim is known.
    pub fn settle(mut self, record: &mut Record) {
        self.narrow_claims();
        let is_narrowed_status = self.standing == Some(Standing::Superseded)
            && self.newer_claims.is_none()
            && self.line.is_some_and(|line| self.is_near_the_rest(line));
        if is_narrowed_status {
            self.standing = Some(Standing::Active);
            record.amended_by.append(&mut self.successors);
        }
        for Located { value: claim, line, .. } in std::mem::take(&mut self.claims) {
            let object = claim.object.clone().map(|value| Located::new(value, line));
            if claim.is_bare_label && claim.object.as_ref().is_some_and(|other| is_earlier(other, record)) {
                record.doubts.push(Doubt { retired: claim.object, successor: None, line });
                continue;
            }
            // Only a later record can have replaced a part of this one.
            let looks_back = claim.direction == Direction::SupersededBy
                && matches!(claim.position, Position::Note { .. })
                && claim.object.as_ref().is_some_and(|other| is_earlier(other, record));
            match (claim.weight(), claim.direction) {
                (Some(Weight::Partial), _) if looks_back => {}
                (Some(Weight::Firm), Direction::SupersededBy) => {
                    self.state(Standing::Superseded, line);
                    self.successors.extend(object);
                }
                (Some(Weight::Firm), Direction::Supersedes) => record.supersedes.extend(object),
                (Some(Weight::Partial), Direction::SupersededBy) => record.amended_by.extend(object),
                (Some(Weight::Partial), Direction::Supersedes) => record.amends.extend(object),
                (Some(Weight::Doubtful), direction) if let Some(object) = claim.object => {
                    let subject =
                        if let Subject::Record(reference) = claim.subject { Some(reference) } else { None };
                    let (retired, successor) = if direction == Direction::Supersedes {
                        (Some(object), subject)
                    } else {
                        (subject, Some(object))
                    };
                    record.doubts.push(Doubt { retired, successor, line });
                }
                _ => {}
            }
        }
        // A proposal that was replaced never came into force.
        if self.was_proposed && self.standing.is_some_and(Standing::is_retired) {
            record.supersedes.clear();
            record.amends.clear();
        }
        record.unknown_status = self.unknown.filter(|_| self.standing.is_none());
        let mut seen = HashSet::new();
        record.superseded_by.extend(self.successors);
        record.superseded_by.retain(|successor| seen.insert(successor.value.clone()));
        record.standing = self.standing.unwrap_or_default();
        record.status_line = self.line.or(record.status_line);
        if record.standing.is_retired() && record.superseded_by.is_empty() {
            record.see_instead = self.pointers;
        }
    }

    fn is_near_the_rest(&self, line: u32) -> bool {
        self.keeps_the_rest.range(line..=line + NEARBY_LINES).next().is_some()
    }

    /// Makes a claim partial if "the rest stands" is near it, or if it has no subject and another sentence
    /// says the same of only a part.
    fn narrow_claims(&mut self) {
        let key = |claim: &Claim| Some((claim.direction, Key::of(claim.object.as_ref()?.text())));
        let is_explicit = |claim: &&Claim| {
            claim.verb != Verb::Amend
                && !matches!(claim.position, Position::Note { .. })
                && claim.extent == Extent::Part
                && claim.weight() == Some(Weight::Partial)
        };
        let in_part: HashSet<_> =
            self.claims.iter().map(|claim| &claim.value).filter(is_explicit).filter_map(key).collect();
        let is_newer = |index: usize, claim: &Claim| {
            self.newer_claims.is_some_and(|count| index < count) && claim.direction == Direction::SupersededBy
        };
        let near_the_rest: Vec<bool> = (self.claims.iter().enumerate())
            .map(|(index, claim)| self.is_near_the_rest(claim.line) && !is_newer(index, &claim.value))
            .collect();
        for (Located { value: claim, .. }, is_near) in self.claims.iter_mut().zip(near_the_rest) {
            if is_near
                || (claim.subject == Subject::Unstated
                    && key(claim).is_some_and(|key| in_part.contains(&key)))
            {
                claim.extent = Extent::Part;
            }
        }
    }
}

/// Each sentence with the line that it starts on, in a text that starts on `line`.
fn with_lines(sentences: &[Vec<Token>], mut line: u32) -> impl Iterator<Item = (&Vec<Token>, u32)> {
    sentences.iter().map(move |sentence| {
        let start = line;
        line += line_breaks(sentence.iter());
        (sentence, start)
    })
}

fn line_breaks<'a>(tokens: impl Iterator<Item = &'a Token>) -> u32 {
    tokens.filter(|token| **token == Token::Mark('\n')).count() as u32
}

/// "Recipe → legacy → default" is no list of the states that the record went through.
fn is_chain(text: &Text, sentences: &[Vec<Token>]) -> bool {
    text.contains('→') && sentences.first().is_some_and(|first| stated_standing(first).is_none())
}

/// The start of a status in which no word names a standing. "Partly superseded" has such a word, and gives `None`.
fn unknown_status(text: &Text, sentences: &[Vec<Token>]) -> Option<String> {
    const LONGEST: usize = 40;
    let is_known = |sentence: &Vec<Token>| standings().iter().any(|(_, words)| has_phrase(sentence, words));
    let opening = text.lines().next().unwrap_or_default().trim();
    (!sentences.is_empty() && !is_empty_value(opening) && !sentences.iter().any(is_known))
        .then(|| clip(opening, LONGEST))
}

/// Whether the sentence before is about something that a claim with no subject could mean.
/// That is another record, unless this one is its subject; "it" could also mean any other thing.
fn has_other_subject(earlier: &[Vec<Token>], says_it: bool) -> bool {
    let Some(previous) = earlier.last() else { return false };
    let opening = skip(previous, Token::is_mark);
    let stated = stated_standing(previous);
    let is_own_link = claim::read(previous, Position::NearStatus, false).first().is_some_and(|claim| {
        matches!(claim.subject, Subject::Unstated | Subject::This | Subject::ThisRecord)
    });
    let is_about_this = is_own_link
        || stated.is_some()
        || opening.first().is_some_and(|first| first.is_in(&WORDS.demonstratives));
    let names_a_record = previous.iter().any(Token::is_reference);
    match says_it {
        true => {
            names_a_record || !is_about_this || stated.is_some_and(|(_, rest)| !rest.iter().all(is_filler))
        }
        false => names_a_record && !is_about_this,
    }
}

fn is_earlier(other: &Reference, record: &Record) -> bool {
    let number = |id: &str| id.rsplit('-').next()?.parse::<u64>().ok();
    number(other.text()).zip(number(&record.id)).is_some_and(|(other, own)| other < own)
}
