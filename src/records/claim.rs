//! One statement about supersession: its subject, verb and objects, what narrows it, and where it stands.
//!
//! Only a firm claim retires a record, since a false block costs more than a miss (ADR-0004).

use super::Direction;
use super::tokens::{Token, after_phrase, has_phrase, skip};
use crate::model::id::is_digits;
use crate::model::{Reference, Standing};
use crate::text::WORDS;
use crate::text::lexicon::{is_unmistakable, standings};

/// Where in a record a sentence stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Position {
    /// The value of the status field.
    Status,
    /// The rest of the status section, a banner, a front matter key or a list of links.
    NearStatus,
    /// The title, a labelled field or the first paragraph of the context.
    Opening,
    /// A remark in the body that is set off from the text, in one of its subsections or lists or else in a main section.
    Note {
        is_in_part: bool,
    },
    Body,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Subject {
    /// "This ADR".
    ThisRecord,
    /// "This" or "this decision", which may be one of several in the record.
    This,
    /// None is written, as in "Supersedes ADR-12".
    Unstated,
    /// "It".
    Pronoun,
    Record(Reference),
    /// Something that belongs to another record.
    Elsewhere,
    /// Anything else, such as "the zoom limits".
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verb {
    Supersede,
    /// A verb that ordinary prose uses too, such as "replaces".
    Replace,
    Amend,
}

/// How much of a record a claim is about. The later ones are narrower.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Extent {
    Whole,
    /// "Once the migration is done".
    Conditional,
    /// "The polling design of ADR-12", which may or may not be all of it.
    Described,
    Part,
}

#[derive(Clone, Debug)]
pub struct Claim {
    pub subject: Subject,
    pub verb: Verb,
    pub direction: Direction,
    /// `None` for a pull request, which can supersede a record too.
    pub object: Option<Reference>,
    pub extent: Extent,
    pub position: Position,
    /// Whether the sentence before it is about something else, which "it" could then mean.
    pub follows_other_subject: bool,
    /// "Superseded: ADR-12", with no "by". In a list of links it may name the record that this one superseded.
    pub is_bare_label: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Weight {
    Firm,
    /// The record stays in force, less a part.
    Partial,
    /// It may be a retirement, and a person should look.
    Doubtful,
}

impl Claim {
    /// `None` for a sentence that says nothing about this record's or another's standing.
    pub fn weight(&self) -> Option<Weight> {
        let is_near_status = matches!(self.position, Position::Status | Position::NearStatus);
        let is_passive = self.direction == Direction::SupersededBy;
        let is_narrowed = self.verb == Verb::Amend || self.extent >= Extent::Described;
        if let Position::Note { is_in_part } = self.position {
            let is_about_a_part = match self.subject {
                Subject::Other => true,
                Subject::Unstated | Subject::This => {
                    (is_in_part || is_narrowed) && !self.follows_other_subject
                }
                _ => false,
            };
            let in_body = || Self { position: Position::Body, ..self.clone() }.weight();
            return if is_passive && is_about_a_part { Some(Weight::Partial) } else { in_body() };
        }
        if self.verb == Verb::Replace && !is_near_status {
            return None;
        }
        let is_unclear = match self.subject {
            // "The zoom limits are superseded by ADR-31", in the status, is about a part of this record.
            Subject::Other => return (is_passive && is_near_status).then_some(Weight::Partial),
            Subject::Record(_) => {
                return (!is_narrowed && self.verb == Verb::Supersede).then_some(Weight::Doubtful);
            }
            Subject::Elsewhere => return None,
            Subject::ThisRecord => false,
            Subject::This => is_passive && self.position == Position::Body,
            Subject::Unstated => self.follows_other_subject || self.position == Position::Body,
            Subject::Pronoun if self.position == Position::Body => return None,
            Subject::Pronoun => self.follows_other_subject,
        };
        match (is_narrowed, is_unclear) {
            (true, true) if is_passive || self.follows_other_subject => None,
            (true, _) => Some(Weight::Partial),
            (false, false) if self.extent == Extent::Whole => Some(Weight::Firm),
            (false, _) => Some(Weight::Doubtful),
        }
    }
}

/// In tokens. No subject or aside is longer, so a run-on sentence is not read again for each of its verbs.
const LONGEST_CLAUSE: usize = 200;

/// The claims of one sentence, one for each object.
pub fn read(sentence: &[Token], position: Position, follows_other_subject: bool) -> Vec<Claim> {
    let mut claims = Vec::new();
    // Where the words that may be the next verb's subject start, and the last verb's subject.
    let (mut start, mut previous, mut at) = (0, None, 0);
    while at < sentence.len() {
        let Some((verb, direction, after)) = verb_at(&sentence[at..]) else {
            at += 1;
            continue;
        };
        let before = &sentence[at.saturating_sub(LONGEST_CLAUSE).max(start)..at];
        // A label may give several verbs, as "Builds on / amends:" does.
        let is_in_label =
            verb == Verb::Amend && start == 0 && before.last() == Some(&Token::Mark('/')) && at <= 3;
        let subject = subject_of(if is_in_label { &[] } else { before }, previous.as_ref(), position);
        let (mut objects, mut tail) = objects(after);
        if objects.is_empty() && direction == Direction::Supersedes {
            (objects, tail) = described_objects(after)
                .or_else(|| loosely_amended(after).filter(|_| verb == Verb::Amend))
                .unwrap_or((objects, tail));
        }
        let is_denied = before
            .iter()
            .rev()
            .take_while(|token| !token.is_mark())
            .take(3)
            .any(|token| token.is_in(&WORDS.negations))
            || is_only_possible(before)
            || skip(tail, |token| *token == Token::Mark('\n'))
                .first()
                .is_some_and(|token| token.is_in(&WORDS.trailing_negations));
        let is_partly =
            has_phrase(last_clause(before), &WORDS.partly) || says_partly_after(after, tail, direction);
        let claim = |object, extent: Extent| Claim {
            subject: subject.clone(),
            verb,
            direction,
            object,
            extent: if is_partly { Extent::Part } else { extent },
            position,
            follows_other_subject,
            is_bare_label: direction == Direction::SupersededBy
                && position != Position::Status
                && is_bare_label(&sentence[at..]),
        };
        let names_a_change = direction == Direction::SupersededBy
            && verb != Verb::Amend
            && matches!(position, Position::Status | Position::NearStatus)
            && skip(after, |token| is_connector(token) || token.is_in(&["pr", "issue"])).first()
                == Some(&Token::Issue);
        if !is_denied {
            claims.extend(names_a_change.then(|| claim(None, Extent::Whole)));
            let has_objects = !objects.is_empty();
            claims.extend(objects.into_iter().map(|(object, extent)| claim(Some(object), extent)));
            // A verb with no object, as in "Amended in May", leaves the subject open for the next verb.
            if has_objects {
                (start, previous) = (sentence.len() - tail.len(), Some(subject));
            }
        }
        at = sentence.len() - tail.len();
    }
    claims.extend(with_verb_last(sentence, position).into_iter().flatten());
    claims
}

/// The verb that the tokens start with, and what follows it.
fn verb_at(tokens: &[Token]) -> Option<(Verb, Direction, &[Token])> {
    let Token::Word(first) = tokens.first()? else { return None };
    let verb = if is_unmistakable(first) { Verb::Supersede } else { Verb::Replace };
    let forms: [(&[&str], Verb, Direction); 5] = [
        (&WORDS.superseded, verb, Direction::SupersededBy),
        (&WORDS.superseded_loosely, Verb::Replace, Direction::SupersededBy),
        (&WORDS.supersedes, verb, Direction::Supersedes),
        (&WORDS.amended, Verb::Amend, Direction::SupersededBy),
        (&WORDS.amends, Verb::Amend, Direction::Supersedes),
    ];
    let (verb, direction, after) = forms
        .into_iter()
        .find_map(|(phrases, verb, direction)| Some((verb, direction, after_phrase(tokens, phrases)?)))?;
    // "Amended in May (ADR-31)" does not say that ADR-31 did it.
    let has_agent = || {
        skip(after, |token| is_date(token) || token.is_mark() || token.is_in(&["in", "part", "on"]))
            .first()
            .is_some_and(|token| token.is_in(&WORDS.agents))
    };
    (first != "amended" || has_agent()).then_some((verb, direction, after))
}

/// "This may supersede" and "could be superseded", but not "in May superseded".
fn is_only_possible(before: &[Token]) -> bool {
    let clause = last_clause(before);
    let is_month = |at: usize| {
        clause.get(at + 1).is_some_and(is_date)
            || clause[..at]
                .last()
                .is_some_and(|last| last.is_in(&["in", "of"]) || matches!(last, Token::Number(_)))
    };
    (clause.len().saturating_sub(3)..clause.len()).any(|at| clause[at].is_in(&WORDS.modals) && !is_month(at))
}

/// "(the retry portion only)", just after a record's id.
pub fn is_narrowed_by_aside(tail: &[Token]) -> bool {
    let [Token::Mark('('), rest @ ..] = skip(tail, |token| *token == Token::Mark('\n')) else { return false };
    let aside =
        nearby(rest).split(|token| matches!(token, Token::Mark(')' | ',' | ';'))).next().unwrap_or_default();
    has_phrase(aside, &WORDS.partly)
        && (has_phrase(aside, &WORDS.parts) || aside.last().is_some_and(|last| last.is_in(&WORDS.partly)))
}

fn nearby(tokens: &[Token]) -> &[Token] {
    &tokens[..tokens.len().min(LONGEST_CLAUSE)]
}

/// From the bracket that closes it on; nothing, if none does.
fn after_aside(aside: &[Token]) -> &[Token] {
    nearby(aside).iter().position(|token| *token == Token::Mark(')')).map_or(&[], |end| &aside[end..])
}

fn opens_clause(token: &Token) -> bool {
    matches!(token, Token::Mark(',' | '(' | '-' | '&' | ':' | '|' | ';' | '→'))
        || token.is_in(&["and", "but", "then"])
}

/// Whether the tokens, from the verb on, read "Superseded:" or "Superseded ADR:" and then a record.
fn is_bare_label(tokens: &[Token]) -> bool {
    let label = tokens.split(|token| token.is_reference()).next().unwrap_or_default();
    tokens.first().is_some_and(|verb| verb.is_in(&["superseded"]))
        && label.contains(&Token::Mark(':'))
        && !label.iter().any(|token| token.is_in(&["by"]) || is_date(token))
}

fn last_clause(tokens: &[Token]) -> &[Token] {
    tokens.rsplit(opens_clause).next().unwrap_or_default()
}

/// `before` runs up to the verb, from the start of the sentence or the end of the claim with the subject `previous`.
fn subject_of(before: &[Token], previous: Option<&Subject>, position: Position) -> Subject {
    let clause = last_clause(before);
    let earlier = &before[..before.len() - clause.len()];
    let is_plain = |token: &Token| {
        is_filler(token)
            || token.is_in(&WORDS.partly)
            || token.is_in(&["part"])
            || token.is_in(&WORDS.pronouns)
    };
    let says = |tokens: &[Token], words: &[&str]| tokens.iter().any(|token| token.is_in(words));
    match clause.iter().filter(|token| !is_plain(token)).collect::<Vec<_>>()[..] {
        [] => {}
        [Token::Record(reference)] if !says(clause, &["in", "on", "of", "as"]) => {
            return Subject::Record(reference.clone());
        }
        // What is said of another record's part says nothing about this one.
        _ if before.iter().any(Token::is_reference) => return Subject::Elsewhere,
        _ => return Subject::Other,
    }
    if says(clause, &WORDS.demonstratives) {
        return match says(clause, &["part"]) && !has_phrase(clause, &WORDS.partly) {
            true => Subject::Other,
            false if says(clause, &WORDS.self_nouns) => Subject::ThisRecord,
            false => Subject::This,
        };
    }
    // In "ADR-12 (superseded by ADR-31)", the aside is about ADR-12.
    if let Some(reference) = earlier.iter().rev().find_map(Token::reference) {
        return if earlier.iter().rev().nth(1).is_some_and(Token::is_reference) {
            Subject::Record(reference.clone())
        } else {
            Subject::Elsewhere
        };
    }
    let own = if says(clause, &WORDS.pronouns) { Subject::Pronoun } else { Subject::Unstated };
    let goes_on_from_status = matches!(position, Position::Status | Position::NearStatus)
        && stated_standing(earlier).is_some()
        && !has_phrase(earlier, &WORDS.parts)
        && !has_phrase(earlier, &WORDS.partly);
    match previous {
        Some(_)
            if earlier.iter().filter(|token| **token == Token::Mark('(')).count()
                > earlier.iter().filter(|token| **token == Token::Mark(')')).count() =>
        {
            Subject::Elsewhere
        }
        Some(previous) if earlier.iter().all(is_filler) => previous.clone(),
        None if earlier.iter().all(is_filler) && says(earlier, &WORDS.demonstratives) => {
            subject_of(earlier.split(opens_clause).next().unwrap_or_default(), None, position)
        }
        None if earlier.iter().all(is_filler) || goes_on_from_status => own,
        _ => Subject::Other,
    }
}

/// Whether a word such as "partly" stands after the verb. For a passive verb it must be close by.
fn says_partly_after(after: &[Token], tail: &[Token], direction: Direction) -> bool {
    let is_next = |tokens| after_phrase(skip(tokens, Token::is_mark), &WORDS.partly).is_some();
    is_next(after)
        || is_next(tail)
        || after.first().is_some_and(|token| token.is_in(&["section"]))
        || (direction == Direction::Supersedes && has_phrase(nearby(after), &WORDS.partly))
}

/// The records listed after a verb, each with how much of it is meant; and the text after the list.
pub fn objects(after_verb: &[Token]) -> (Vec<(Reference, Extent)>, &[Token]) {
    let mut objects = Vec::new();
    let leads_on = |token: &Token| {
        is_connector(token) || token.is_in(&WORDS.partly) || token.is_in(&["part", "section"])
    };
    let (mut next, mut tail) = (skip(after_verb, leads_on), after_verb);
    while let [first, rest @ ..] = next {
        let ends_item = rest.first().is_none_or(|token| {
            matches!(token, Token::Mark(',' | '/' | ')' | ']' | '&' | '\n' | '('))
                || token.is_in(&WORDS.list_words)
        });
        let is_numbered_part = after_verb.len() > next.len()
            && after_verb[after_verb.len() - next.len() - 1].is_in(&WORDS.parts);
        objects.push(match first {
            // A number that is not padded could be a count or a year.
            Token::Number(number)
                if number.starts_with('0') || (ends_item && !is_date(first) && !is_numbered_part) =>
            {
                (Reference::named(number), extent_of(rest))
            }
            Token::Record(reference) => (reference.clone(), extent_of(rest)),
            Token::Section(reference) => (reference.clone(), Extent::Part),
            _ => break,
        });
        tail = rest;
        let following = match rest {
            [Token::Mark('('), aside @ ..] => after_aside(aside),
            _ => rest,
        };
        next = skip(following, |token| {
            matches!(token, Token::Mark(',' | '/' | '&' | ')' | '[' | ']' | '\n' | '+'))
                || token.is_in(&WORDS.list_words)
        });
    }
    // In "ADR-11 and ADR-12 for the cache", the scope is that of both.
    if after_phrase(skip(tail, Token::is_mark), &WORDS.scopes).is_some()
        && tail.first() != Some(&Token::Mark('('))
    {
        let extent = extent_of(tail);
        objects.iter_mut().for_each(|object| object.1 = object.1.max(extent));
    }
    (objects, tail)
}

/// "The caching parts of ADR-12".
fn described_objects(after_verb: &[Token]) -> Option<(Objects, &[Token])> {
    const LONGEST_DESCRIPTION: usize = 16;
    if skip(after_verb, Token::is_mark).first()?.is_in(&WORDS.empty_values)
        || after_verb.iter().take(2).any(|token| *token == Token::Mark('-'))
    {
        return None;
    }
    let description =
        after_verb.iter().take(LONGEST_DESCRIPTION).take_while(|token| **token != Token::Mark('(')).count();
    (1..description).find_map(|at| {
        let (named, tail) = objects(&after_verb[at..]);
        let extent =
            if has_phrase(&after_verb[..at], &WORDS.parts) && !has_phrase(&after_verb[..at], &["decision"]) {
                Extent::Part
            } else {
                Extent::Described
            };
        let is_named = after_verb[at - 1].is_in(&WORDS.possessives) && !named.is_empty();
        is_named.then(|| (named.into_iter().map(|(reference, _)| (reference, extent)).collect(), tail))
    })
}

/// "Amends (in detail): ADR-12" and "amends and extends ADR-12".
fn loosely_amended(after_verb: &[Token]) -> Option<(Objects, &[Token])> {
    let rest = match after_verb {
        [Token::Mark('('), aside @ ..] => after_aside(aside),
        [joining, Token::Word(_), rest @ ..] if joining.is_in(&["and"]) || *joining == Token::Mark('/') => {
            rest
        }
        _ => return None,
    };
    Some(objects(rest)).filter(|(named, _)| !named.is_empty())
}

/// How much of a record is meant, going by the text just after its id.
fn extent_of(tail: &[Token]) -> Extent {
    let words = skip(tail, |token| token.is_mark() && *token != Token::Mark('§'));
    let is_numbered_part = |word: &str| word.strip_prefix('d').is_some_and(is_digits);
    // A title may follow a colon or a dash, and may start with any word.
    let may_be_title = matches!(tail.first(), Some(Token::Mark(':' | '-')));
    match words {
        [Token::Mark('§'), ..] => Extent::Part,
        _ if tail.first() == Some(&Token::Mark('#')) || is_narrowed_by_aside(tail) => Extent::Part,
        [part, Token::Number(_), ..] if part.is_in(&WORDS.parts) => Extent::Part,
        _ if may_be_title => Extent::Whole,
        [Token::Word(word), ..] if is_numbered_part(word) => Extent::Part,
        [first, rest @ ..] if first.is_in(&["s"]) => {
            if has_phrase(&rest[..rest.len().min(1)], &WORDS.parts) {
                Extent::Part
            } else {
                Extent::Described
            }
        }
        _ if is_scope(words) => Extent::Part,
        [first, next, ..]
            if first.is_in(&["in", "on"])
                && !(is_date(next) || next.is_in(&WORDS.wholly) || matches!(next, Token::Number(_))) =>
        {
            Extent::Described
        }
        [first, ..] if first.is_in(&WORDS.parts) => Extent::Part,
        [first, ..] if first.is_in(&WORDS.conditions) => Extent::Conditional,
        _ => Extent::Whole,
    }
}

/// "For the cache", but not "for performance reasons".
pub fn is_scope(words: &[Token]) -> bool {
    after_phrase(words, &WORDS.scopes)
        .is_some_and(|scope| !scope.iter().take(4).any(|token| token.is_in(&WORDS.reasons)))
}

/// Whether the sentence says that the rest of a record stays in force.
pub fn keeps_the_rest(sentence: &[Token]) -> bool {
    has_phrase(sentence, &WORDS.the_rest)
        && has_phrase(sentence, &WORDS.remains)
        && !has_phrase(sentence, &["history", "historical", "posterity", "longer"])
}

/// `已被 ADR-031 取代`, `ADR-031 により置き換え`.
fn with_verb_last(sentence: &[Token], position: Position) -> Option<Vec<Claim>> {
    const LONGEST_PLAIN: usize = 12;
    let holds = |phrases: &[&str]| sentence.iter().any(|token| token.holds_any(phrases));
    let at = sentence.iter().position(|token| token.holds_any(&WORDS.supersedes))?;
    if sentence[at].holds_any(&WORDS.negations) {
        return None;
    }
    let is_passive = holds(&WORDS.passive_marks)
        || (position == Position::Status
            && stated_standing(sentence).is_some_and(|(standing, _)| standing.is_retired()));
    // These languages are not parsed, so more than a few characters up to the verb may hide another subject.
    let length = |token: &Token| if let Token::Word(word) = token { word.chars().count() } else { 0 };
    let is_plain = sentence[..=at].iter().map(length).sum::<usize>() <= LONGEST_PLAIN;
    let is_partly = holds(&WORDS.partly) || holds(&WORDS.parts) || holds(&WORDS.scopes);
    let named = if at == 0 { sentence } else { &sentence[..at] };
    let claim = |reference: &Reference| Claim {
        subject: if is_plain { Subject::Unstated } else { Subject::Other },
        verb: Verb::Replace,
        direction: if is_passive { Direction::SupersededBy } else { Direction::Supersedes },
        object: Some(reference.clone()),
        extent: if is_partly || named.iter().any(|token| token.holds_any(&WORDS.possessives)) {
            Extent::Part
        } else {
            Extent::Whole
        },
        position,
        follows_other_subject: false,
        is_bare_label: false,
    };
    Some(named.iter().filter_map(Token::reference).map(claim).collect())
}

pub fn is_date(token: &Token) -> bool {
    *token == Token::Date
        || token.is_in(&WORDS.months)
        || matches!(token, Token::Number(year) if year.len() == 4 && year.starts_with("20"))
}

pub fn is_filler(token: &Token) -> bool {
    (token.is_mark() && !matches!(token, Token::Mark('"' | '“' | '§')))
        || is_date(token)
        || token.is_in(&WORDS.fillers)
}

pub fn is_connector(token: &Token) -> bool {
    (token.is_mark() && *token != Token::Mark('§'))
        || *token == Token::Date
        || token.is_in(&WORDS.months)
        || token.is_in(&WORDS.connectors)
}

/// The status word that a sentence opens with, and what follows it.
pub fn stated_standing(sentence: &[Token]) -> Option<(Standing, &[Token])> {
    let opening = sentence.iter().take_while(|token| is_filler(token) || token.is_mark()).count();
    // "In review" starts with a filler, and "This proposal was rejected" holds two status words.
    (0..=opening).rev().find_map(|start| {
        standings()
            .into_iter()
            .find_map(|(standing, words)| Some((standing, after_phrase(&sentence[start..], words)?)))
    })
}

/// The records that a verb applies to, and how much of each.
type Objects = Vec<(Reference, Extent)>;
