//! The names in the options that a record weighed and did not choose.

use std::collections::HashSet;

use super::{Name, Ruling, Verb};
use crate::records::document::InlineKind;
use crate::records::mentions::passages::{Passage, Section};
use crate::text::{WORDS, words};

/// The most words in a product's name.
const MOST_WORDS: usize = 3;

pub fn turned_down(passages: &[Passage]) -> Vec<Ruling> {
    let options = with_a_verdict(passages).chain(not_chosen(passages));
    options.flat_map(names_in).collect()
}

/// "Keep it in `a`. Rejected: …": the sentence before the verdict, which may be the heading.
fn with_a_verdict(passages: &[Passage]) -> impl Iterator<Item = &Passage> {
    let is_judged = |pair: &&[Passage]| {
        pair[1].section == Section::Options
            && WORDS.verdicts.open(pair[1].opening())
            && !pair[1].is_heading
            && (pair[0].is_heading || pair[0].shares_a_block_with(&pair[1]))
    };
    passages.windows(2).filter(is_judged).map(|pair| &pair[0])
}

/// MADR lists the options, and then repeats the chosen one.
fn not_chosen(passages: &[Passage]) -> Vec<&Passage> {
    let words_of =
        |passage: &Passage| HashSet::<String>::from_iter(words(&passage.text).map(str::to_lowercase));
    let is_listed = |passage: &&Passage| {
        passage.section == Section::Options && passage.is_item && WORDS.option_lists.open(&passage.lead_in)
    };
    if !passages.iter().any(|passage| is_listed(&passage)) {
        return Vec::new();
    }
    let mut choices =
        passages.iter().enumerate().filter(|(_, passage)| WORDS.chosen_labels.open(passage.opening()));
    let Some((position, choice)) = choices.next().filter(|_| choices.next().is_none()) else {
        return Vec::new();
    };
    let (said, options) = (words_of(choice), Vec::from_iter(passages[..position].iter().filter(is_listed)));
    let is_chosen = |option: &&Passage| {
        let own = words_of(option);
        4 * own.intersection(&said).count() >= 3 * own.len()
    };
    // A choice by number, or in other words, leaves it open which were not chosen.
    let (chosen, others): (Vec<&Passage>, Vec<&Passage>) = options.into_iter().partition(is_chosen);
    if chosen.is_empty() { Vec::new() } else { others }
}

fn names_in(option: &Passage) -> Vec<Ruling> {
    let text = &option.text;
    let spans = text.code_and_links().filter(|inline| inline.kind == InlineKind::Code);
    let in_code =
        spans.filter_map(|code| Some((code.range.start, Name::in_code(text[code.range.clone()].trim())?)));
    // "Use Checker Framework" is all name.
    let mut written = Vec::from_iter(text.trim().trim_end_matches(['.', ':']).split_whitespace());
    written.drain(..usize::from(WORDS.choosing.open(option.words())).min(written.len()));
    let is_name = (1..=MOST_WORDS).contains(&written.len())
        && written
            .iter()
            .all(|word| word.starts_with(char::is_uppercase) && word.chars().all(char::is_alphanumeric));
    let product = is_name.then(|| (0, Name::in_prose(&written.join(" "))));
    in_code.chain(product).map(|(at, name)| Ruling::new(name, Verb::TurnsDown, option, at)).collect()
}
