//! Tells a mention of a retired record as history from a citation that relies on it.

use std::ops::Range;

use super::context::Place;
use super::past;
use crate::code::{Code, Kind};
use crate::model::Standing;
use crate::model::id::{KeySet, starts_with_digit};
use crate::text::lexicon::{is_unmistakable, standing_named};
use crate::text::{WORDS, first_sentence, is_ideographic, last_sentence, words};
use crate::util::text::has_word;

/// How far a sentence is followed over line ends, in each direction.
const MOST_LINES: usize = 8;
const LONGEST_LINE: usize = 400;

impl Place {
    /// Whether its line, a comment line beside it or its own sentence names a successor or says that the record was retired.
    /// In prose, every line counts as a comment.
    pub fn is_history(&self, code: &Code<'_>, successors: &KeySet, is_prose: bool) -> bool {
        let text = code.text;
        let (own_before, own_after) = (self.before(text), self.after(text));
        let is_remark =
            |(start, line): &Line<'_>| !line.trim().is_empty() && (is_prose || code.is_comment_line(*start));
        let own_is_remark = is_prose || code.is_comment_line(self.line_span.start);
        let wraps = |line: &Line<'_>| {
            let reads_on = || is_words(line.1) && is_words(&[own_before, own_after].concat());
            // A comment after code does not go on in the next line's code.
            let is_alike = || is_remark(line) || code.kind_at(self.span.start) != Kind::Comment;
            words(line.1).next().is_some()
                && if own_is_remark { is_remark(line) } else { reads_on() && is_alike() }
        };

        let reach = MOST_LINES * LONGEST_LINE;
        let above = lines(
            text,
            text.ceil_char_boundary(self.line_span.start.saturating_sub(reach))..self.line_span.start,
        );
        let below = lines(
            text,
            (self.line_span.end + 1).min(text.len())..text.floor_char_boundary(self.line_span.end + reach),
        );
        let earlier = above.iter().rev().take(MOST_LINES).take_while(|line| wraps(line)).count();
        let later = below.iter().take(MOST_LINES).take_while(|line| wraps(line));
        let before: Vec<&str> =
            above[above.len() - earlier..].iter().map(|line| line.1).chain([own_before]).collect();
        let after: Vec<&str> = [own_after].into_iter().chain(later.map(|line| line.1)).collect();
        let (before, after) = (before.join(" "), after.join(" "));
        let (before, after) = (last_sentence(&before), first_sentence(&after));

        let beside = [above.last(), below.first()]
            .into_iter()
            .flatten()
            .filter(|line| is_remark(line))
            .map(|line| line.1);
        let about_it = [before, own_before].map(without_its_deed_before);
        let about_it = about_it.into_iter().chain([after, own_after].map(without_its_deed_after));
        is_introduced(without_its_deed_before(before))
            || past::looks_back(before, after)
            || own_after.starts_with("-era")
            || is_listed_with_successor(own_before, own_after, successors)
            || [before, after, own_before, own_after]
                .into_iter()
                .chain(beside.clone())
                .any(|text| names_successor(text, successors))
            || about_it.chain(beside).any(says_retired)
    }
}

/// Where a line starts, and its text.
type Line<'a> = (usize, &'a str);

fn lines(text: &str, range: Range<usize>) -> Vec<Line<'_>> {
    let mut next = range.start;
    text[range]
        .split_inclusive('\n')
        .map(|line| {
            next += line.len();
            (next - line.len(), line.trim_end_matches(['\n', '\r']))
        })
        .collect()
}

/// Whether a line that is no comment reads as part of a paragraph, in a long string.
fn is_words(line: &str) -> bool {
    let line = line.trim().trim_end_matches([',', '+', '\\']);
    !line.ends_with([';', '{', '}', '(', '['])
        && !line.contains(" = ")
        && !line.split(' ').next().is_some_and(|first| first.ends_with("\":"))
}

fn is_linking(word: &str) -> bool {
    WORDS.linking.has(word) || WORDS.fillers.has(word)
}

fn means_retired(word: &str) -> bool {
    let word = word.to_lowercase();
    matches!(standing_named(&word), Some(Standing::Superseded | Standing::Deprecated))
        && !WORDS.everyday_standings.has(&word)
        || WORDS.retired_loosely.has(&word)
}

const CLAUSE_ENDS: [char; 7] = ['.', ',', ';', ':', '(', ')', '—'];

/// Cuts off a clause such as "v1 was deprecated by": there the record retired something else, and is not retired
/// itself.
fn without_its_deed_before(before: &str) -> &str {
    let clause = before.rsplit(CLAUSE_ENDS).next().unwrap_or_default();
    let mut said = words(clause).rev();
    let is_agent =
        said.next().is_some_and(|word| WORDS.agents.has(word) || has_word(&["in", "per", "under"], word));
    if is_agent && said.next().is_some_and(means_retired) {
        &before[..before.len() - clause.len()]
    } else {
        before
    }
}

/// Without "deprecated the v1 endpoint" or "supersedes ADR-2", for the same reason.
fn without_its_deed_after(after: &str) -> &str {
    let clause = after.split(CLAUSE_ENDS).next().unwrap_or_default();
    let mut said = words(clause).skip_while(|word| has_word(&["has", "had", "also", "later", "then"], word));
    let is_deed = said.next().is_some_and(|verb| means_retired(verb) || WORDS.supersedes.has(verb))
        && said.next().is_some_and(|next| WORDS.determiners.has(next) || has_word(&["adr", "dec"], next));
    if is_deed { &after[clause.len()..] } else { after }
}

fn is_introduced(before: &str) -> bool {
    let clause = before.rsplit([';', ',']).next().unwrap_or_default();
    let mut said = words(clause).rev().skip_while(|word| is_linking(word));
    let introduces = said
        .next()
        .is_some_and(|word| WORDS.dating.has(word) || WORDS.supersedes.has(word) || means_retired(word));
    introduces && !said.next().is_some_and(|word| WORDS.negations.has(word))
}

fn says_retired(text: &str) -> bool {
    text.split(CLAUSE_ENDS).any(|clause| {
        let said: Vec<&str> = words(clause).collect();
        (0..said.len()).any(|at| {
            is_retirement(&said, at) && !(clause.contains('@') && said[at].eq_ignore_ascii_case("deprecated"))
        })
    })
}

/// Whether the word at `at` says of the cited record, and not of something else, that it was retired.
fn is_retirement(said: &[&str], at: usize) -> bool {
    let (word, earlier, later) = (said[at], &said[..at], &said[at + 1..]);
    if word.starts_with(is_ideographic) {
        let holds =
            |phrases: &[&str]| phrases.iter().any(|phrase| !phrase.is_ascii() && word.contains(phrase));
        return (holds(&WORDS.superseded) || holds(&WORDS.supersedes) || holds(&WORDS.deprecated))
            && !holds(&WORDS.negations);
    }
    if earlier.iter().rev().take(3).any(|word| WORDS.negations.has(word)) {
        return false;
    }
    if WORDS.supersedes.has(word) && is_unmistakable(&word.to_lowercase()) {
        // "Which the new design supersedes", but not "the newest write supersedes earlier ones".
        return later.first().is_none_or(|next| has_word(&["it", "this", "that", "adr", "dec"], next));
    }
    let is_predicate = later.first().is_none_or(|next| {
        is_linking(next)
            || WORDS.connectors.has(next)
            || WORDS.after_predicate.has(next)
            || next.eq_ignore_ascii_case("dec")
            || starts_with_digit(next)
    });
    let is_in_past = earlier.last().is_some_and(|auxiliary| WORDS.past_auxiliaries.has(auxiliary));
    let by_a_record = later.iter().take(3).any(|next| has_word(&["adr", "dec"], next));
    let has_it_as_object =
        later.first() == Some(&"it") && earlier.last().is_some_and(|word| ["that", "which"].contains(word));
    means_retired(word)
        && (is_in_past
            || has_it_as_object
            || (is_predicate && (by_a_record || earlier.iter().all(|word| is_linking(word)))))
}

/// Whether the text names a successor: by its whole id, or by its number with leading zeros.
fn names_successor(text: &str, successors: &KeySet) -> bool {
    let is_its_number = |word: &str| word.len() > 2 && word.starts_with('0') && successors.has_number(word);
    successors.is_named_in(text) || words(text).any(is_its_number)
}

/// Whether a successor's number is in the same list, as in `ADR-199/200`.
fn is_listed_with_successor(before: &str, after: &str, successors: &KeySet) -> bool {
    let joins = |c: char| " /,&+→".contains(c);
    let listed = |run: &str| words(run).any(|word| successors.has_number(word));
    let in_list = |c: char| joins(c) || c.is_ascii_digit();
    let after = after.trim_start_matches(" and");
    listed(&after[..after.len() - after.trim_start_matches(in_list).len()])
        || (before.ends_with('/') && listed(&before[before.trim_end_matches(in_list).len()..]))
}
