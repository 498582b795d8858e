//! The id that a title opens with.

use crate::model::id::{
    Key, is_dash, is_number, numbered_id, prefixed_id, sequenced_id, short_id, starts_with_date, unpadded,
};

/// A number at the start of a title, with the word or two before it: `RFC 0007:` or `設計 7：`.
pub struct Opening<'a> {
    pub word: &'a str,
    pub digits: &'a str,
    /// Whether a colon, a full stop or a dash ends it, or nothing follows.
    pub is_set_off: bool,
    pub rest: &'a str,
}

impl Opening<'_> {
    pub fn has_digits(&self, digits: Option<&str>) -> bool {
        Some(unpadded(self.digits)) == digits.map(unpadded)
    }
}

fn is_separator(c: char) -> bool {
    c.is_whitespace() || is_dash(c) || ":._)]|：·".contains(c)
}

pub fn opening(title: &str) -> Option<Opening<'_>> {
    const LONGEST_WORD: usize = 24;
    let title = title.trim_start_matches('[');
    let (before, number) =
        title.split_at(title.find(|c: char| c.is_ascii_digit()).filter(|at| *at <= LONGEST_WORD)?);
    let word = before.trim_end_matches(|c| is_dash(c) || " #_".contains(c));
    let rest = number.trim_start_matches(|c: char| c.is_ascii_digit());
    let digits = &number[..number.len() - rest.len()];
    let is_words = word.split(' ').count() <= 2 && word.chars().all(|c| c.is_alphabetic() || c == ' ');
    // "3.1" and "2-factor" go on.
    let mut after = rest.chars();
    let goes_on = match after.next() {
        Some('.' | '-') => after.next().is_some_and(char::is_alphanumeric),
        next => next.is_some_and(|c| !is_separator(c)),
    };
    let is_set_off = rest.trim_start().chars().next().is_none_or(is_separator);
    let is_joined = !word.is_empty() && !before.ends_with(' ') && !word.contains(char::is_lowercase);
    (is_words
        && !goes_on
        && !starts_with_date(number)
        && (is_set_off || is_joined || digits.starts_with('0')))
    .then(|| Opening { word, digits, is_set_off, rest: rest.trim_start_matches(is_separator) })
}

/// `ADR-12` from `ADR 12: Tiles` or `12. Tiles`.
pub fn number_in(title: &str) -> Option<String> {
    let opening = title[..title.len() - without_id(title, None).len()].trim_start_matches('[');
    numbered_id(opening.trim_end_matches(|c: char| !c.is_alphanumeric())).filter(|_| !starts_with_date(title))
}

/// `Tiles` from `ADR-12: Tiles`, `12. Tiles` or `0012 — Tiles`. Any word may stand before the record's `own` digits.
pub fn without_id<'a>(title: &'a str, own: Option<&str>) -> &'a str {
    if let Some(opening) =
        opening(title).filter(|opening| opening.has_digits(own) && !opening.rest.is_empty())
    {
        return opening.rest;
    }
    let opening = title.trim_start_matches('[');
    let id = sequenced_id(opening)
        .or_else(|| prefixed_id(opening))
        .or_else(|| {
            short_id(opening.split([':', ' ']).next()?)
                .filter(|id| !id.contains(char::is_lowercase) && opening[id.len()..].starts_with(':'))
                .map(str::to_owned)
        })
        .map(|id| Key::of(&id));
    let ends = opening.char_indices().take(40).filter(|(_, c)| is_separator(*c)).map(|(at, _)| at);
    let is_id = |&end: &usize| match &id {
        Some(id) => Key::of(&opening[..end]) == *id,
        // "12 factors" keeps its number.
        None => {
            is_number(&opening[..end])
                && (opening.starts_with('0')
                    || !opening[end..].trim_start().starts_with(char::is_alphanumeric))
        }
    };
    let rest = ends.into_iter().find(is_id).map(|end| opening[end..].trim_start_matches(is_separator));
    rest.filter(|rest| !rest.is_empty()).unwrap_or(title)
}
