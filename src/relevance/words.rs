//! Ranks records by the rare words that they share with a query: BM25.

use super::index::{Indexed, rarity, shared};
use super::terms::Term;

/// How soon more occurrences of a word stop counting, and how much a record's length counts against it.
const SATURATION: f32 = 1.6;
const LENGTH_PENALTY: f32 = 0.75;
const TITLE_BONUS: f32 = 0.7;

pub struct WordScores {
    /// For each record.
    pub scores: Vec<f32>,
    /// For each term of the query.
    pub rarities: Vec<f32>,
    usual_length: f32,
}

/// `query` is sorted, and gives each term its weight.
pub fn score(index: &[&Indexed], query: &[(Term, f32)]) -> WordScores {
    rank(index, query, index.iter().map(|record| shared(query, &record.words).collect()).collect())
}

/// The same for a person's few words, which also match a record's names as a whole.
pub fn score_with_names(index: &[&Indexed], query: &[(Term, f32)]) -> WordScores {
    /// The index does not count how often a record has a name.
    const USES_OF_A_NAME: u16 = 2;
    let matches = |record: &&Indexed| {
        let count = |term| record.count_of(term).or(record.has_symbol(term).then_some(USES_OF_A_NAME));
        query.iter().enumerate().filter_map(|(at, (term, _))| Some((at, count(*term)?))).collect()
    };
    rank(index, query, index.iter().map(matches).collect())
}

/// `found` has each record's matches: a position in the query, and how often the record has that term.
fn rank(index: &[&Indexed], query: &[(Term, f32)], found: Vec<Vec<(usize, u16)>>) -> WordScores {
    let mut counts = vec![0; query.len()];
    found.iter().flatten().for_each(|(term, _)| counts[*term] += 1);
    let rarities = Vec::from_iter(counts.into_iter().map(|count| rarity(index.len(), count.max(1))));
    let usual_length =
        index.iter().map(|record| record.length as f32).sum::<f32>() / index.len().max(1) as f32;
    let mut result = WordScores { scores: Vec::new(), rarities, usual_length };
    let score = |(record, found): (&&Indexed, Vec<(usize, u16)>)| {
        let matched = found.into_iter().map(|(at, count)| (query[at], result.rarities[at], count));
        result.of(record, matched)
    };
    result.scores = index.iter().zip(found).map(score).collect();
    result
}

impl WordScores {
    /// One record's score. Each match is a term with its weight, its rarity, and how often the record has it.
    pub fn of(&self, record: &Indexed, matches: impl Iterator<Item = ((Term, f32), f32, u16)>) -> f32 {
        let length = record.length as f32 / self.usual_length.max(1.0);
        let damping = SATURATION * (1.0 - LENGTH_PENALTY + LENGTH_PENALTY * length);
        // A diff is a long query, and with BM25 alone the longest record would answer every one.
        let by_length = length.max(0.25).powf(-0.3);
        let value = |((term, weight), rarity, count): ((Term, f32), f32, u16)| {
            let in_text = weight * f32::from(count) / (f32::from(count) + damping) * by_length;
            rarity * (in_text + if record.title.contains(&term) { TITLE_BONUS } else { 0.0 })
        };
        matches.map(value).sum()
    }
}
