//! The kinds of evidence that a record bears on a change. Each gives every record a score of its own.

use std::collections::{BTreeMap, HashMap};

use super::Library;
use super::MOST_RECORDS;
use super::change::{FileChange, Use};
use super::commits::Authorship;
use super::index::{Indexed, rarity, shared};
use super::naming::Naming;
use super::terms::Term;
use super::words::{self, WordScores};
use crate::model::{Because, NodeId};
use crate::premises::packages::Package;
use crate::util::error::Result;

/// Only so many of a file's latest commits that name a record count.
const MOST_COMMITS: usize = 30;
/// A folder with more files is most of a product, and says nothing of any one of them.
pub const LARGEST_FOLDER: usize = 200;

/// What one kind of evidence says of one record.
#[derive(Clone, Default)]
pub struct Score {
    pub value: f32,
    /// The positions of the changed files that it comes from.
    pub files: Vec<usize>,
}

/// For each record.
pub type Scores = Vec<Score>;

impl Score {
    fn add(&mut self, value: f32, file: usize) {
        self.value += value;
        self.files.extend((self.files.last() != Some(&file)).then_some(file));
    }
}

/// A change as a whole. Its terms are sorted.
pub struct Query<'a> {
    pub files: &'a [FileChange<'a>],
    pub words: Vec<(Term, f32)>,
    pub symbols: Vec<(Term, Use)>,
}

impl<'a> Query<'a> {
    pub fn of(files: &'a [FileChange<'a>]) -> Self {
        let (mut words, mut symbols) = (BTreeMap::<Term, f32>::new(), BTreeMap::<Term, Use>::new());
        for file in files {
            file.words.iter().for_each(|(term, weight)| *words.entry(*term).or_default() += weight);
            for (term, new) in &file.symbols {
                symbols
                    .entry(*term)
                    .and_modify(|known| *known = if new.weight > known.weight { *new } else { *known })
                    .or_insert(*new);
            }
        }
        let words = words.into_iter().map(|(term, count)| (term, weight_of(count))).collect();
        Self { files, words, symbols: symbols.into_iter().collect() }
    }

    /// Its position among the words.
    pub fn word(&self, term: Term) -> Option<usize> {
        self.words.binary_search_by_key(&term, |(known, _)| *known).ok()
    }

    pub fn symbol(&self, term: Term) -> Option<usize> {
        self.symbols.binary_search_by_key(&term, |(known, _)| *known).ok()
    }
}

/// A word's tenth use says less than its first.
fn weight_of(uses: f32) -> f32 {
    3.0 * uses / (uses + 2.0)
}

pub struct Evidence {
    pub kinds: [(Because, Scores); 6],
    /// For each record, its score by words for the size of the change: more code shares more words with any record.
    pub word_fits: Vec<f32>,
    /// For each word and each symbol of the query.
    pub word_rarities: Vec<f32>,
    pub symbol_rarities: Vec<f32>,
}

pub fn gather(library: &Library<'_>, query: &Query<'_>) -> Result<Evidence> {
    let by_words = words::score(&library.index, &query.words);
    let word_fits = word_fits(library, query, &by_words);
    let (by_symbols, symbol_rarities) = symbols(library, query);
    let kinds = [
        (Because::Governs, governs(library, query)),
        (Because::NamesPath, paths(library, query)?),
        (Because::NamesSymbol, by_symbols),
        (Because::Cited, citations(library, query)),
        (Because::Commit, commits(library, query)),
        (
            Because::Words,
            by_words.scores.into_iter().map(|value| Score { value, files: Vec::new() }).collect(),
        ),
    ];
    Ok(Evidence { kinds, word_fits, word_rarities: by_words.rarities, symbol_rarities })
}

/// A change may have several subjects, so the best few records are also compared with each of its files alone.
fn word_fits(library: &Library<'_>, query: &Query<'_>, by_words: &WordScores) -> Vec<f32> {
    /// From this size on, a record's score must grow in step with the change, or every large change would match.
    const LARGE: f32 = 16.0;
    let fit = |score: f32, size: f32| score / size.max(1.0).sqrt().max(size / LARGE.sqrt());
    let size = query.words.iter().zip(&by_words.rarities).map(|((_, weight), rarity)| weight * rarity).sum();
    let mut fits = Vec::from_iter(by_words.scores.iter().map(|score| fit(*score, size)));
    let mut best = Vec::from_iter(0..fits.len());
    best.sort_by(|a, b| fits[*b].total_cmp(&fits[*a]));
    best.truncate(MOST_RECORDS);
    for file in query.files {
        let weigh = |(term, uses): (&Term, &f32)| {
            Some(((*term, weight_of(*uses)), by_words.rarities[query.word(*term)?]))
        };
        let words = Vec::from_iter(file.words.iter().filter_map(weigh));
        let size = words.iter().map(|((_, weight), rarity)| weight * rarity).sum();
        for &record in &best {
            let indexed = library.index[record];
            let matches =
                words.iter().filter_map(|&(word, rarity)| Some((word, rarity, indexed.count_of(word.0)?)));
            fits[record] = fits[record].max(fit(by_words.of(indexed, matches), size));
        }
    }
    fits
}

fn none(library: &Library<'_>) -> Scores {
    vec![Score::default(); library.index.len()]
}

fn governs(library: &Library<'_>, query: &Query<'_>) -> Scores {
    let mut scores = none(library);
    for (position, file) in query.files.iter().enumerate() {
        library.graph.scopes_of(file.path).iter().for_each(|scope| scores[scope.record].add(1.0, position));
    }
    scores
}

fn paths(library: &Library<'_>, query: &Query<'_>) -> Result<Scores> {
    let mut naming = Naming::new(library.graph, library.files, library.index.iter().copied());
    let mut scores = none(library);
    for (position, file) in query.files.iter().enumerate() {
        naming
            .scores(file.path, file.old_path)?
            .into_iter()
            .for_each(|(record, value)| scores[record].add(value, position));
    }
    Ok(scores)
}

fn symbols(library: &Library<'_>, query: &Query<'_>) -> (Scores, Vec<f32>) {
    let found: Vec<Vec<(usize, u8)>> =
        library.index.iter().map(|record| shared(&query.symbols, &record.symbols).collect()).collect();
    let mut counts = vec![0; query.symbols.len()];
    found.iter().flatten().for_each(|(symbol, _)| counts[*symbol] += 1);
    let rarity_of = |(count, (_, used)): (usize, &(Term, Use))| {
        // A name of one word is often just a variable, so it counts for less.
        rarity(library.index.len(), count.max(1)).powi(2) * if used.is_compound { 1.0 } else { 0.3 }
    };
    let rarities = Vec::from_iter(counts.into_iter().zip(&query.symbols).map(rarity_of));
    let usual = library.index.iter().map(|record| record.symbols.len() as f32).sum::<f32>()
        / library.index.len() as f32;
    let score = |(found, record): (&Vec<(usize, u8)>, &&Indexed)| {
        // A record that names everything shares something with any change.
        let breadth = (0.3 + 0.7 * record.symbols.len() as f32 / usual.max(1.0)).powf(0.8);
        let value = |&(symbol, firmness): &(usize, u8)| {
            rarities[symbol] * query.symbols[symbol].1.weight * f32::from(firmness) / 10.0
        };
        Score { value: found.iter().map(value).sum::<f32>() / breadth, files: Vec::new() }
    };
    (found.iter().zip(&library.index).map(score).collect(), rarities)
}

fn citations(library: &Library<'_>, query: &Query<'_>) -> Scores {
    /// So many lines from the change, a citation counts half.
    const HALF_DISTANCE: f32 = 40.0;
    let mut scores = none(library);
    for (position, file) in query.files.iter().enumerate() {
        let mut nearest: BTreeMap<NodeId, u32> = BTreeMap::new();
        for (record, distance) in file
            .cited
            .iter()
            .filter_map(|(node, distance)| Some((library.graph.record_of(*node)?, *distance)))
        {
            nearest.entry(record).and_modify(|known| *known = distance.min(*known)).or_insert(distance);
        }
        nearest.into_iter().for_each(|(record, distance)| {
            scores[record].add(1.0 / (1.0 + distance as f32 / HALF_DISTANCE), position)
        });
    }
    scores
}

/// A commit counts for less the more files it has, the more records it names, and the more commits came after it.
fn commits(library: &Library<'_>, query: &Query<'_>) -> Scores {
    let authorship = Authorship::new(library.graph, library.scanner);
    // A manifest is edited under every decision that needs a package, and its next edit is about another package.
    let files = query.files.iter().enumerate().filter(|(_, file)| !Package::is_manifest(file.path));
    let positions: HashMap<&str, usize> = files.map(|(position, file)| (file.old_path, position)).collect();
    let (mut scores, mut later) = (none(library), vec![0; query.files.len()]);
    for commit in library.commits {
        let touched = commit.files.iter().filter_map(|file| positions.get(file.as_str()).copied());
        let touched = Vec::from_iter(touched.filter(|file| later[*file] < MOST_COMMITS));
        if touched.is_empty() {
            continue;
        }
        let mut records = authorship.named_by(commit);
        records.extend(authorship.added_by(commit).filter(|added| !records.contains(added)));
        for file in touched.into_iter().filter(|_| !records.is_empty()) {
            let value = (commit.files.len() as f32).powf(-0.25)
                / (records.len() as f32).sqrt()
                / (1.0 + later[file] as f32 / 2.0);
            records.iter().for_each(|record| scores[*record].add(value, file));
            later[file] += 1;
        }
    }
    scores
}
