//! Reads sentences for a record's status and for what supersedes what.
//!
//! A sentence counts only if its subject is the whole record and its object a whole record.
//! Anything narrower or less sure leaves both active: a false block costs more than a miss (ADR-0004).

use super::Located;
use super::tokens::{Token, after_phrase, sentences};
use super::vocabulary::{
    ACTIVE_VERBS, AMENDMENT_WORDS, CONNECTORS, FILLERS, LIST_WORDS, MONTHS, PART_WORDS, PARTIAL_WORDS,
    PASSIVE_MARKS, PASSIVE_VERBS, SCOPE_PHRASES, SELF_NOUNS, STANDINGS, SUCCESSOR_PHRASES, TRAILING_LIMITS,
    TRAILING_VERBS, WEAK_ACTIVE_VERBS, WEAK_PASSIVE_VERBS, WHOLE_WORDS,
};
use crate::model::{Premise, Reference, Standing};

/// How much a place in the text is believed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Trust {
    /// Every verb counts.
    Status,
    /// Only "supersede" counts.
    Opening,
    /// And only if the sentence says "this ADR", or "this supersedes".
    Body,
}

#[derive(Debug, Default)]
pub struct Statements {
    pub standing: Option<Standing>,
    /// Where the standing is stated.
    pub line: Option<u32>,
    pub supersedes: Vec<Located<Reference>>,
    pub superseded_by: Vec<Located<Reference>>,
}

impl Statements {
    /// The value of a status field if `leads`, else a remark below it.
    pub fn status(&mut self, text: &str, line: u32, leads: bool) {
        let sentences = sentences(text);
        if leads && is_trailing_supersession(text) {
            self.retire(Standing::Superseded, line);
            self.succeeded_by(sentences.iter().flatten(), line);
            return;
        }
        let is_amendment = !leads
            && sentences
                .iter()
                .flatten()
                .find(|token| !is_filler(token))
                .is_some_and(|token| token.is_in(AMENDMENT_WORDS));
        for (index, sentence) in sentences.iter().enumerate() {
            // "Amended in May: adds a cache. Retired by ADR-31." retires the cache.
            if is_amendment && index > 0 && !sentence.iter().any(|token| token.is_in(&["this"])) {
                self.sentence(sentence, line, Trust::Opening);
                continue;
            }
            match stated_standing(sentence) {
                Some((standing, rest)) if leads && index == 0 => self.lead(standing, rest, line),
                Some((standing, rest)) if is_bare(rest) => self.follow(standing, rest, line),
                _ => {}
            }
            self.sentence(sentence, line, Trust::Status);
        }
    }

    /// Text between the title and the first section.
    pub fn banner(&mut self, text: &str, line: u32) {
        for sentence in sentences(text) {
            if let Some((standing, rest)) = stated_standing(&sentence)
                .filter(|(_, rest)| is_bare(rest) && !rest.contains(&Token::Mark(':')))
            {
                self.follow(standing, rest, line);
            }
            self.sentence(&sentence, line, Trust::Status);
        }
    }

    pub fn relations(&mut self, text: &str, line: u32, trust: Trust) {
        for sentence in sentences(text) {
            self.sentence(&sentence, line, trust);
        }
    }

    pub fn retire(&mut self, standing: Standing, line: u32) {
        let merged = self.standing.map_or(standing, |earlier| earlier.or_retired(standing));
        if self.standing != Some(merged) {
            (self.standing, self.line) = (Some(merged), Some(line));
        }
    }

    fn lead(&mut self, standing: Standing, rest: &[Token], line: u32) {
        // `{Deprecated|Proposed|Accepted}` is a template's menu.
        let is_choice = |at: usize| {
            matches!(rest[at], Token::Mark('|' | '/')) && stated_standing(&rest[at + 1..]).is_some()
        };
        let is_menu =
            (0..rest.len().min(40)).any(is_choice) && (rest.contains(&Token::Mark('|')) || is_choice(0));
        let narrowed = standing.is_retired()
            && (is_partial_nearby(rest)
                || skip(rest, is_connector)
                    .first()
                    .is_some_and(|token| token.is_in(&PART_WORDS[1..]) && !token.is_in(&["decision"])));
        if !is_menu {
            self.retire(if narrowed { Standing::Active } else { standing }, line);
            self.favoured(rest, line);
        }
        if standing == Standing::Superseded && !is_menu && !narrowed {
            // Own status wins, however the sentence goes on.
            self.succeeded_by(objects(rest).0.iter().map(|(token, _)| token), line);
        }
    }

    /// A later status on its own, as in a list of the states that a record went through.
    fn follow(&mut self, standing: Standing, rest: &[Token], line: u32) {
        if (self.standing, standing) == (Some(Standing::Proposed), Standing::Active) {
            self.standing = None;
        }
        self.retire(standing, line);
        self.favoured(rest, line);
    }

    fn favoured(&mut self, rest: &[Token], line: u32) {
        if let Some(successors) = after_phrase(skip(rest, Token::is_mark), SUCCESSOR_PHRASES)
            .filter(|_| self.standing.is_some_and(Standing::is_retired))
        {
            self.succeeded_by(objects(successors).0.iter().map(|(token, _)| token), line);
        }
    }

    fn succeeded_by<'a>(&mut self, tokens: impl Iterator<Item = &'a Token>, line: u32) {
        for token in tokens {
            if let Token::Record(value) | Token::Section(value) = token
                && !self.superseded_by.iter().any(|known| known.value == *value)
            {
                self.superseded_by.push(Located { value: value.clone(), line });
            }
        }
    }

    fn sentence(&mut self, sentence: &[Token], line: u32, trust: Trust) {
        let opens_with_status = trust == Trust::Status && stated_standing(sentence).is_some();
        let mut rest = sentence;
        loop {
            let clause = skip(rest, is_filler);
            let subject = &rest[..rest.len() - clause.len()];
            let says = |words| subject.iter().any(|token| token.is_in(words));
            // "This decision" may be one of several: it can retire another record, and not its own.
            if trust == Trust::Body
                && !(says(&["this"]) && (says(SELF_NOUNS) || after_phrase(clause, ACTIVE_VERBS).is_some()))
            {
                return;
            }
            let verb = |strong, weak| {
                after_phrase(clause, strong)
                    .or_else(|| after_phrase(clause, weak).filter(|_| trust == Trust::Status))
            };
            rest = if let Some(after) = verb(PASSIVE_VERBS, WEAK_PASSIVE_VERBS) {
                let (successors, tail) = objects(after);
                let names_a_change = trust == Trust::Status
                    && skip(after, |token| is_connector(token) || token.is_in(&["pr", "issue"])).first()
                        == Some(&Token::Issue);
                let whole = !successors.is_empty() && !is_partial_nearby(after) && !narrows(tail);
                if whole || names_a_change {
                    self.retire(Standing::Superseded, line);
                    self.succeeded_by(successors.iter().map(|(token, _)| token), line);
                }
                tail
            } else if let Some(after) = verb(ACTIVE_VERBS, WEAK_ACTIVE_VERBS) {
                let (predecessors, tail) = objects(after);
                if !(0..after.len()).any(|at| after_phrase(&after[at..], PARTIAL_WORDS).is_some()) {
                    let whole = predecessors.into_iter().filter_map(|object| match object {
                        (Token::Record(value), true) => Some(Located { value, line }),
                        _ => None,
                    });
                    self.supersedes.extend(whole);
                }
                tail
            } else if opens_with_status && let Some(next) = next_clause(clause) {
                next
            } else {
                return;
            };
            // In "supersedes ADR-1 (superseded by ADR-2)", the aside is about ADR-1.
            if rest.first() == Some(&Token::Mark('('))
                && sentence[..sentence.len() - rest.len()].iter().any(Token::is_reference)
            {
                return;
            }
        }
    }
}

fn skip(tokens: &[Token], skipped: impl Fn(&Token) -> bool) -> &[Token] {
    &tokens[tokens.iter().take_while(|token| skipped(token)).count()..]
}

fn is_date(token: &Token) -> bool {
    *token == Token::Date
        || token.is_in(MONTHS)
        || matches!(token, Token::Number(year) if year.len() == 4 && year.starts_with("20"))
}

fn is_filler(token: &Token) -> bool {
    (token.is_mark() && !matches!(token, Token::Mark('"' | '“' | '§')))
        || is_date(token)
        || token.is_in(FILLERS)
}

fn is_connector(token: &Token) -> bool {
    (token.is_mark() && *token != Token::Mark('§'))
        || *token == Token::Date
        || token.is_in(MONTHS)
        || token.is_in(CONNECTORS)
}

/// The status word that a sentence opens with, and what follows it.
fn stated_standing(sentence: &[Token]) -> Option<(Standing, &[Token])> {
    let opening = sentence.iter().take_while(|token| is_filler(token) || token.is_mark()).count();
    // "In review" starts with a filler, and "This proposal was rejected" holds two status words.
    (0..=opening).rev().find_map(|start| {
        STANDINGS
            .iter()
            .find_map(|(standing, words)| Some((*standing, after_phrase(&sentence[start..], words)?)))
    })
}

/// Whether nothing follows a status word but a date or a successor.
fn is_bare(rest: &[Token]) -> bool {
    rest.iter().all(is_filler) || after_phrase(skip(rest, Token::is_mark), SUCCESSOR_PHRASES).is_some()
}

/// The text after the next comma, bracket or dash, unless the sentence has turned to another subject.
fn next_clause(tokens: &[Token]) -> Option<&[Token]> {
    let opens_clause = |token: &Token| {
        matches!(token, Token::Mark(',' | '(' | '-' | '\n' | '&')) || token.is_in(&["and", "but", "then"])
    };
    let passed = tokens.iter().position(opens_clause)?;
    let turned = (0..passed).any(|at| {
        tokens[at].is_reference()
            || tokens[at].is_in(PART_WORDS)
            || after_phrase(&tokens[at..], PARTIAL_WORDS).is_some()
    });
    (!turned).then(|| &tokens[passed + 1..])
}

/// Whether "partly" stands by the verb or just after the records that it names.
fn is_partial_nearby(after_verb: &[Token]) -> bool {
    [after_verb, objects(after_verb).1]
        .iter()
        .any(|tokens| after_phrase(skip(tokens, Token::is_mark), PARTIAL_WORDS).is_some())
}

/// Whether the text just after a reference narrows it to a part of the record.
fn narrows(tail: &[Token]) -> bool {
    let words = skip(tail, |token| token.is_mark() && *token != Token::Mark('§'));
    let is_numbered_part = |word: &str| word.strip_prefix('d').is_some_and(crate::model::id::is_digits);
    // A title may follow a colon or a dash, and may start with any word.
    let may_be_title = matches!(tail.first(), Some(Token::Mark(':' | '-')));
    match words {
        [Token::Mark('§'), ..] => true,
        [part, Token::Number(_), ..] if part.is_in(PART_WORDS) => true,
        _ if may_be_title => false,
        [Token::Word(word), ..] if is_numbered_part(word) => true,
        [first, next, ..] if first.is_in(&["in", "on"]) => {
            !(is_date(next) || next.is_in(WHOLE_WORDS) || matches!(next, Token::Number(_)))
        }
        [first, ..] => first.is_in(PART_WORDS) || after_phrase(words, SCOPE_PHRASES).is_some(),
        [] => false,
    }
}

/// The records listed after a verb, each with whether it is meant whole; and the text after the list.
fn objects(after_verb: &[Token]) -> (Vec<(Token, bool)>, &[Token]) {
    let mut objects = Vec::new();
    let (mut next, mut tail) = (skip(after_verb, is_connector), after_verb);
    while let [first, rest @ ..] = next {
        let ends_item = rest.first().is_none_or(|token| {
            matches!(token, Token::Mark(',' | '/' | ')' | ']' | '&' | '\n' | '(')) || token.is_in(LIST_WORDS)
        });
        let object = match first {
            // A number that is not padded could be a count or a year.
            Token::Number(number) if number.starts_with('0') || (ends_item && !is_date(first)) => {
                Token::Record(Reference::named(number))
            }
            _ if first.is_reference() => first.clone(),
            _ => break,
        };
        objects.push((object, !narrows(rest)));
        tail = rest;
        let after_aside = match rest {
            [Token::Mark('('), aside @ ..] => skip(aside, |token| *token != Token::Mark(')')),
            _ => rest,
        };
        next = skip(after_aside, |token| {
            matches!(token, Token::Mark(',' | '/' | '&' | ')' | '[' | ']' | '\n' | '+'))
                || token.is_in(LIST_WORDS)
        });
    }
    (objects, tail)
}

/// `已被 ADR-031 取代`.
fn is_trailing_supersession(text: &str) -> bool {
    let has = |words: &[&str]| words.iter().any(|word| text.contains(word));
    !text.is_ascii() && has(TRAILING_VERBS) && has(PASSIVE_MARKS) && !has(TRAILING_LIMITS)
}

pub fn opens_with_reference(text: &str) -> bool {
    let first = sentences(text).into_iter().flatten().find(|token| !token.is_mark());
    matches!(first, Some(Token::Record(_) | Token::Section(_) | Token::Premise(_) | Token::Number(_)))
}

/// What the value of a `Depends on:` field names, in its first sentence and outside its asides.
pub fn references(text: &str) -> Vec<Premise> {
    let sentence = sentences(text).into_iter().next().unwrap_or_default();
    let mut premises = Vec::new();
    let mut asides = Vec::new();
    let (mut previous, mut after_record) = (None, false);
    for token in &sentence {
        // "Tile cache (ADR-12)" names a record; "ADR-31 (unlike ADR-12)" only remarks on one.
        let counts = asides.is_empty() || previous == Some(&Token::Mark('('));
        match token {
            Token::Mark('(') => asides.push(()),
            Token::Mark(')') => drop(asides.pop()),
            Token::Word(word)
                if asides.is_empty()
                    && ["not", "none", "nothing", "which", "unlike"].contains(&word.as_str()) =>
            {
                break;
            }
            Token::Record(reference) | Token::Section(reference) if counts => {
                premises.push(Premise::Record(reference.clone()))
            }
            Token::Number(number)
                if counts
                    && (number.starts_with('0') && number.len() > 2
                        || after_record && previous.is_some_and(|token| !token.is_reference())) =>
            {
                premises.push(Premise::Record(Reference::named(number)));
            }
            Token::Premise(premise) if counts && !matches!(premise, Premise::Malformed(_)) => {
                premises.push(premise.clone())
            }
            _ => {}
        }
        let continues_list =
            matches!(token, Token::Mark(',' | '/' | '&') | Token::Number(_)) || token.is_in(&["and"]);
        after_record = token.is_reference() || (after_record && continues_list);
        previous = Some(token);
    }
    premises
}
