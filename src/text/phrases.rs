//! One list of the lexicon, and the ways to find it in a text.

use std::ops::Deref;
use std::sync::OnceLock;

use super::is_ideographic;
use super::lexicon::{LANGUAGES, Language};

/// The phrases of every language, sorted. A word that ends in `*` stands for every word that starts so.
pub struct Phrases {
    list: fn(&Language) -> &'static str,
    /// Made when first asked for, since a hook needs few of the lists.
    sorted: OnceLock<Sorted>,
}

struct Sorted {
    phrases: Vec<&'static str>,
    /// The `opening` of each, which is much quicker to search.
    openings: Vec<u16>,
}

/// The first two bytes of the first word, in lower case.
fn opening(text: &str) -> u16 {
    let byte = |at: usize| text.as_bytes().get(at).copied().filter(|byte| *byte != b' ').unwrap_or(0);
    u16::from_be_bytes([byte(0), byte(1)].map(|byte| byte.to_ascii_lowercase()))
}

/// Whether the words start with the phrase.
fn starts(words: &[impl AsRef<str>], phrase: &str) -> bool {
    let mut words = words.iter().map(|word| word.as_ref().as_bytes());
    phrase.as_bytes().split(|byte| *byte == b' ').all(|part| {
        words
            .next()
            .is_some_and(|word| part.strip_suffix(b"*").map_or(word == part, |stem| word.starts_with(stem)))
    })
}

impl Phrases {
    pub(super) const fn of(list: fn(&Language) -> &'static str) -> Self {
        Self { list, sorted: OnceLock::new() }
    }

    /// Whether the text, in any case, is one of the phrases.
    pub fn has(&self, text: &str) -> bool {
        match text.is_ascii() {
            true => self.opening_with(opening(text)).any(|phrase| phrase.eq_ignore_ascii_case(text)),
            false => self.binary_search(&text.to_lowercase().as_str()).is_ok(),
        }
    }

    /// Whether one of the phrases is among `words`, which are in lower case.
    pub fn among(&self, words: &[impl AsRef<str>]) -> bool {
        (0..words.len()).any(|at| self.open(&words[at..]))
    }

    /// Whether `words`, which are in lower case, start with one of the phrases.
    pub fn open(&self, words: &[impl AsRef<str>]) -> bool {
        let Some(first) = words.first().map(AsRef::as_ref) else { return false };
        // In a script without spaces, such as Chinese, a phrase may be anywhere inside a word.
        if first.starts_with(is_ideographic) {
            return self.iter().any(|phrase| !phrase.is_ascii() && first.contains(phrase));
        }
        self.opening_with(opening(first)).any(|phrase| starts(words, phrase))
    }

    fn opening_with(&self, opening: u16) -> impl Iterator<Item = &'static str> {
        let Sorted { phrases, openings } = self.sorted();
        let later = openings.partition_point(|other| *other < opening)..openings.len();
        later.take_while(move |at| openings[*at] == opening).map(|at| phrases[at])
    }

    fn sorted(&self) -> &Sorted {
        self.sorted.get_or_init(|| {
            let phrases = LANGUAGES.iter().flat_map(|language| (self.list)(language).split_terminator('|'));
            let mut phrases = Vec::from_iter(phrases);
            phrases.sort_unstable();
            Sorted { openings: phrases.iter().map(|phrase| opening(phrase)).collect(), phrases }
        })
    }
}

impl Deref for Phrases {
    type Target = [&'static str];

    fn deref(&self) -> &Self::Target {
        &self.sorted().phrases
    }
}

#[test]
fn a_phrase_is_found_whatever_its_length() {
    let phrases = Phrases::of(|_| "a|a few|an|remov*|über|no longer");
    assert!(["A", "a FEW", "An", "Über"].iter().all(|text| phrases.has(text)));
    assert!(!["", "a f", "and", "removed"].iter().any(|text| phrases.has(text)));
    assert!(
        [["a", "b"], ["removed", "it"], ["no", "longer"], ["über", "x"]]
            .iter()
            .all(|words| phrases.open(words))
    );
    assert!(![["and", "a"], ["remo", "v"], ["no", "more"]].iter().any(|words| phrases.open(words)));
}
