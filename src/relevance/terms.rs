//! The terms by which a record and a piece of code are compared: the stems of words, and whole identifiers.

use std::collections::{BTreeSet, HashMap};

use foldhash::fast::RandomState;
use rust_stemmers::{Algorithm, Stemmer};
use xxhash_rust::xxh3::xxh3_64;

use crate::text::{WORDS, is_ideographic, words};

/// A hash of a stem or of an identifier.
pub type Term = u32;

/// In bytes. A longer run is data, such as a hash or an encoded picture.
const LONGEST_NAME: usize = 64;

/// What all code and all citations have, and so says nothing of any one decision.
const KEYWORDS: &[&str] = &[
    "adr", "args", "assert", "async", "await", "bool", "boolean", "break", "case", "catch", "class", "const",
    "continue", "dec", "def", "default", "dict", "elif", "else", "enum", "err", "error", "except", "export",
    "extends", "false", "final", "finally", "float", "fn", "from", "func", "function", "impl", "implements",
    "import", "int", "interface", "kwargs", "len", "let", "list", "map", "match", "mod", "mut", "new", "nil",
    "none", "null", "object", "option", "package", "private", "protected", "pub", "public", "raise",
    "require", "result", "return", "self", "some", "static", "str", "string", "struct", "super", "switch",
    "throw", "throws", "trait", "true", "try", "type", "undefined", "usize", "val", "var", "vec", "void",
    "while", "yield",
];

fn hash(text: &str) -> Term {
    xxh3_64(text.as_bytes()) as Term
}

fn is_common(lower_case: &str) -> bool {
    KEYWORDS.binary_search(&lower_case).is_ok() || WORDS.function_words.has(lower_case)
}

/// Turns words into terms, and remembers them: stemming is the slowest step.
pub struct Stems {
    stemmer: Stemmer,
    known: HashMap<String, Option<Term>, RandomState>,
}

impl Default for Stems {
    fn default() -> Self {
        // Code is in English, whatever language its records are in.
        Self { stemmer: Stemmer::create(Algorithm::English), known: HashMap::default() }
    }
}

impl Stems {
    /// Calls `each` for every word of the text, and for every word inside an identifier.
    pub fn each(&mut self, text: &str, mut each: impl FnMut(Term)) {
        for part in words(text).flat_map(parts) {
            if !part.starts_with(is_ideographic) {
                self.term(part).into_iter().for_each(&mut each);
                continue;
            }
            // Scripts such as Chinese have no spaces between words, so each pair of characters is a term.
            let starts = Vec::from_iter(part.char_indices().map(|(at, _)| at).chain([part.len()]));
            starts
                .windows(3.min(starts.len()))
                .for_each(|pair| each(hash(&part[pair[0]..pair[pair.len() - 1]])));
        }
    }

    /// The terms that a search compares: also each name as a whole, since `sqlite` has no parts and `SQLite` has two.
    pub fn with_names(&mut self, text: &str) -> BTreeSet<Term> {
        self.of(text).into_iter().chain(symbols(text).map(|symbol| symbol.term)).collect()
    }

    pub fn of(&mut self, text: &str) -> Vec<Term> {
        let mut terms = Vec::new();
        self.each(text, |term| terms.push(term));
        terms
    }

    fn term(&mut self, word: &str) -> Option<Term> {
        if word.len() < 2 || word.len() > LONGEST_NAME || word.starts_with(char::is_numeric) {
            return None;
        }
        if let Some(known) = self.known.get(word) {
            return *known;
        }
        let lower_case = word.to_lowercase();
        let term = (!is_common(&lower_case)).then(|| hash(&self.stemmer.stem(&lower_case)));
        *self.known.entry(word.to_owned()).or_insert(term)
    }
}

/// `parseHTTPHeader` as `parse`, `HTTP` and `Header`. A change of script ends a part too.
fn parts(mut word: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let mut chars = word.char_indices().peekable();
        let (_, mut previous) = chars.next()?;
        let mut end = word.len();
        while let Some((at, c)) = chars.next() {
            // The last capital of `HTTPHeader` opens the next part, but `URLs` is one word.
            let opens_word =
                chars.peek().is_some_and(|(next_at, next)| next.is_lowercase() && &word[*next_at..] != "s");
            let is_hump = c.is_uppercase() && (previous.is_lowercase() || opens_word);
            if is_hump || is_ideographic(c) != is_ideographic(previous) {
                end = at;
                break;
            }
            previous = c;
        }
        let part;
        (part, word) = word.split_at(end);
        Some(part)
    })
}

/// An identifier, a package or a key.
#[derive(Clone, Copy)]
pub struct Symbol {
    pub term: Term,
    /// Whether it is made of several words, as nothing in ordinary prose is.
    pub is_compound: bool,
}

/// The symbols in a piece of code. `max-age`, `max_age` and `maxAge` are the same one.
pub fn symbols(code: &str) -> impl Iterator<Item = Symbol> {
    names(code).filter_map(symbol)
}

/// Those in a sentence that only code would have: `max_age` and `maxAge`, but not "well-known".
pub fn symbols_in_prose(text: &str) -> impl Iterator<Item = Symbol> {
    let is_joined = |name: &&str| name.bytes().skip(1).any(|byte| byte == b'_' || byte.is_ascii_uppercase());
    let joined = names(text).filter(is_joined).filter(|name| !name.contains('-'));
    joined.filter_map(symbol).filter(|symbol| symbol.is_compound)
}

fn names(text: &str) -> impl Iterator<Item = &str> {
    let runs = text.split(|c: char| !(c.is_ascii_alphanumeric() || c == '_' || c == '-'));
    runs.map(|run| run.trim_matches(['_', '-']))
}

fn symbol(name: &str) -> Option<Symbol> {
    if !(3..=LONGEST_NAME).contains(&name.len()) || name.starts_with(|c: char| c.is_ascii_digit()) {
        return None;
    }
    let letters =
        String::from_iter(name.chars().filter(char::is_ascii_alphanumeric).map(|c| c.to_ascii_lowercase()));
    let is_compound = words(name).flat_map(parts).nth(1).is_some();
    (is_compound || !is_common(&letters)).then(|| Symbol { term: hash(&letters), is_compound })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_keywords_are_sorted() {
        assert!(KEYWORDS.is_sorted());
    }

    #[test]
    fn code_and_prose_share_their_terms() {
        let mut stems = Stems::default();
        assert_eq!(
            stems.of("def parseHTTPHeaders(retry_limit)"),
            stems.of("Parsing the HTTP header: retries, limits")
        );
        // A Korean particle is joined to the English name before it.
        assert_eq!(stems.of("Redis를")[0], stems.of("redis")[0]);
        assert!(stems.of("地図を描画する").contains(&stems.of("描画")[0]));
        let term = |code| symbols(code).next().unwrap().term;
        assert_eq!([term("--max-age"), term("MAX_AGE")], [term("maxAge"); 2]);
    }
}
