//! Whether a successor speaks of what a comment is about.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use crate::model::NodeId;
use crate::relevance::Indexed;
use crate::relevance::terms::{Stems, Term};
use crate::text::{WORDS, first_sentence, last_sentence, words};
use crate::util::text::has_word;

/// A comment's subject is this many of its words: the rarest that the old record has too.
const SUBJECT_WORDS: usize = 3;

pub struct Subjects {
    /// The search index of each record.
    records: Vec<Arc<Indexed>>,
    /// How many records have each word that was asked about.
    counts: RefCell<HashMap<Term, usize>>,
}

impl Subjects {
    pub fn new(records: Vec<Arc<Indexed>>) -> Self {
        Self { records, counts: RefCell::default() }
    }

    fn records_with(&self, term: Term) -> usize {
        let count = || self.records.iter().filter(|record| record.has_word(term)).count();
        *self.counts.borrow_mut().entry(term).or_insert_with(count)
    }

    /// `before` and `after` are the comment on either side of a citation. One that says next to nothing has no subject.
    pub fn carries_over(&self, before: &str, after: &str, old: NodeId, successor: NodeId) -> bool {
        let sentence = [last_sentence(before), first_sentence(after)].join(" ");
        let is_telling =
            |word: &&str| !has_word(&["adr", "dec"], word) && !WORDS.citing.open(&[word.to_lowercase()]);
        let said = Vec::from_iter(words(&sentence).filter(is_telling)).join(" ");
        let mut subject = Vec::from_iter(BTreeSet::from_iter(Stems::default().of(&said)));
        if subject.iter().any(|term| self.records[old].has_word(*term)) {
            subject.retain(|term| self.records[old].has_word(*term));
            subject.sort_by_cached_key(|term| self.records_with(*term));
            subject.truncate(SUBJECT_WORDS);
        } else if subject.len() < 2 {
            return true;
        }
        subject.iter().any(|term| self.records[successor].has_word(*term))
    }
}
