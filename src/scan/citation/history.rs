//! Tells a mention of a record's fall from a sentence that only uses the same words.

use super::context::words;
use crate::model::id::{Key, is_digits, starts_with_digit, unpadded};
use crate::util::text::has_word;

const ACTIVE_VERBS: &[&str] = &["supersedes", "superseding", "supercedes", "superceding"];
const SUPERSEDED: &[&str] = &["superseded", "superceded"];
const RETIRED: &[&str] = &["replaced", "retired", "reverted", "deprecated", "obsolete", "obsoleted"];
/// Said just before the citation: "replacing ADR-1".
const INTRODUCING: &[&str] = &["replaces", "replacing", "obsoleting", "formerly"];
const PAST_AUXILIARIES: &[&str] = &["was", "were", "been", "now", "since", "later"];
/// What may stand between a citation and a word that is about it.
const LINKING_WORDS: &[&str] = &[
    "is", "was", "has", "been", "now", "since", "later", "which", "that", "this", "it", "the", "old",
    "decision", "record", "adr", "long", "and", "but",
];
/// After anything else, the word describes a thing: "deprecated endpoints".
const FOLLOWING_WORDS: &[&str] = &[
    "by", "in", "with", "since", "on", "as", "at", "and", "but", "now", "last", "long", "adr", "dec",
    "decision", "record",
];
const NEGATIONS: &[&str] = &["not", "never", "t", "nothing"];

/// `before` and `after` are the text on either side of a citation, a line break parting its own line from the next.
pub fn is_historical_mention(before: &str, after: &str, successors: &[Key]) -> bool {
    let own_line = before.rsplit('\n').next().unwrap_or(before);
    let introduction = words(own_line).rev().find(|word| !has_word(LINKING_WORDS, word));
    let is_introduced = introduction
        .is_some_and(|word| [INTRODUCING, RETIRED, SUPERSEDED].iter().any(|list| has_word(list, word)));
    let tells = |side: &str| {
        names_any(side, successors) || side.split(['.', ',', ';', ':', '(', ')', '\n', '—']).any(says_retired)
    };
    is_introduced || tells(before) || tells(after)
}

fn says_retired(clause: &str) -> bool {
    let said: Vec<&str> = words(clause).collect();
    (0..said.len()).any(|at| {
        let (word, earlier) = (said[at], &said[..at]);
        let is_denied = earlier.iter().rev().take(3).any(|word| has_word(NEGATIONS, word));
        let is_predicate =
            said.get(at + 1).is_none_or(|next| has_word(FOLLOWING_WORDS, next) || starts_with_digit(next));
        let is_in_past = earlier.last().is_some_and(|auxiliary| has_word(PAST_AUXILIARIES, auxiliary));
        // `@deprecated` is about the code below it.
        let is_about_it =
            is_in_past || (earlier.iter().all(|word| has_word(LINKING_WORDS, word)) && !clause.contains('@'));
        let fell = (has_word(SUPERSEDED, word) && (is_predicate || is_in_past))
            || (has_word(RETIRED, word) && is_about_it && (is_predicate || is_in_past));
        !is_denied && (fell || has_word(ACTIVE_VERBS, word))
    })
}

fn names_any(text: &str, successors: &[Key]) -> bool {
    let key = format!("-{}-", Key::of(text).as_str());
    successors.iter().any(|successor| {
        let is_its_number =
            |word: &str| is_digits(word) && word.len() > 2 && Some(unpadded(word)) == successor.number();
        key.contains(&format!("-{}-", successor.as_str())) || words(text).any(is_its_number)
    })
}
