//! The words that carry a sentence's sense, and whether other words say the same.

use std::ops::Range;

use crate::model::id::prefixed_id;
use crate::records::document::InlineKind;
use crate::records::mentions::passages::Passage;
use crate::text::{Phrases, WORDS, words};
use crate::util::text::{extension, has_word, is_markup};

#[derive(PartialEq, Eq, Hash)]
pub enum Term {
    /// In lower case.
    Word(String),
    /// A code span, in which every letter counts.
    Code(String),
}

impl Term {
    pub fn code(span: &str) -> Self {
        Self::Code(without_lines(span).split_whitespace().collect())
    }

    pub fn is_in(&self, cues: &Phrases) -> bool {
        matches!(self, Self::Word(word) if cues.has(word))
    }
}

/// The first run of `said` that says all that `old` did.
pub fn find(old: &[Term], said: &[Term]) -> Option<Range<usize>> {
    (0..said.len()).find_map(|start| Some(start..start + retold(old, said, start)?))
}

/// How many of the old terms the new sentence has too.
pub fn shared(old: &[Term], new: &[Term]) -> usize {
    /// A term is looked for only this far from its old position, which is all of any usual sentence.
    const REACH: usize = 100;
    let near = |at: usize| new.iter().take(at + REACH).skip(at.saturating_sub(REACH));
    old.iter().enumerate().filter(|(at, term)| near(*at).any(|other| is_same(term, other))).count()
}

/// What carries its sense: no article, and no pointer to another document or to a part of one.
pub fn of(sentence: &Passage) -> Vec<Term> {
    let (text, mut terms, mut done) = (&sentence.text, Vec::new(), 0);
    let push_prose = |terms: &mut Vec<Term>, prose: &str| {
        let written = prose.split_whitespace().filter(|word| !is_a_pointer(word));
        let said = written.flat_map(words).map(str::to_lowercase);
        terms.extend(
            said.filter(|word| turns_the_sense(word) || !WORDS.function_words.has(word)).map(Term::Word),
        );
    };
    for inline in text.code_and_links() {
        let (range, inner) = (&inline.range, without_lines(&text[inline.range.clone()]));
        let is_document =
            matches!(&inline.kind, InlineKind::Link(target) if !target.is_empty()) || is_markup(inner);
        if range.start >= done {
            push_prose(&mut terms, &text[done..range.start]);
            terms.extend((!is_document && !inner.is_empty()).then(|| Term::code(inner)));
            done = range.end;
        }
    }
    push_prose(&mut terms, &text[done..]);
    terms
}

/// `a.rs` from `a.rs:12-20` or `a.rs#L12`. A port or a tag stays: `localhost:8080`, `postgres:16`.
fn without_lines(span: &str) -> &str {
    let Some((name, lines)) = span.split_once("#L").or_else(|| span.split_once(':')) else { return span };
    let are_lines = lines.trim_start_matches('L').starts_with(|c: char| c.is_ascii_digit())
        && lines.chars().all(|c| c.is_ascii_digit() || "-–,:L ".contains(c));
    let is_a_file = extension(name).starts_with(char::is_alphabetic) && !is_a_host(name);
    let is_a_range = lines.contains(['-', '–']) && !name.ends_with(|c: char| c.is_ascii_digit());
    if are_lines && (is_a_file || is_a_range) { name } else { span }
}

fn is_a_host(name: &str) -> bool {
    has_word(&["com", "org", "net", "io", "dev", "local", "internal"], extension(name))
}

fn is_a_pointer(word: &str) -> bool {
    word.contains("://")
        || word.contains('§')
        || is_markup(word)
        || prefixed_id(word.trim_start_matches('(')).is_some()
}

fn turns_the_sense(word: &str) -> bool {
    WORDS.negations.has(word) || WORDS.obliging.has(word) || WORDS.qualifying.has(word)
}

/// How many terms from `start` on say all that `old` did, in its order, with nothing between that turns it.
fn retold(old: &[Term], said: &[Term], start: usize) -> Option<usize> {
    const LONGEST_INSERTION: usize = 30;
    let turns = |term: &Term| matches!(term, Term::Word(word) if turns_the_sense(word));
    let mut next = start;
    for (position, term) in old.iter().enumerate() {
        let reach = if position == 0 { 1 } else { LONGEST_INSERTION };
        let gap = said[next..].iter().take(reach).position(|new| is_same(term, new))?;
        // A long insertion is a remark of its own, and its "not" is about something else.
        if gap <= 3 && said[next..next + gap].iter().any(turns) {
            return None;
        }
        next += gap + 1;
    }
    (start == 0 || !turns(&said[start - 1]) || old.first().is_some_and(turns)).then_some(next - start)
}

fn is_same(old: &Term, new: &Term) -> bool {
    match (old, new) {
        (Term::Word(old), Term::Word(new)) => old == new || is_respelt(old, new),
        (Term::Code(old), Term::Code(new)) => old == new,
        (Term::Word(word), Term::Code(code)) | (Term::Code(code), Term::Word(word)) => {
            code.to_lowercase() == *word
        }
    }
}

/// Whether `new` only corrects a typo in `old`. "Unsafe" for "safe" does not, nor "v2" for "v1".
fn is_respelt(old: &str, new: &str) -> bool {
    let length = old.chars().count().max(new.chars().count());
    let is_plain = |word: &str| word.chars().all(char::is_alphabetic) && !turns_the_sense(word);
    old.chars().next() == new.chars().next()
        && old.len().abs_diff(new.len()) <= 2
        && is_plain(old)
        && is_plain(new)
        && strsim::osa_distance(old, new) <= usize::from(length > 3) + usize::from(length > 7)
}
