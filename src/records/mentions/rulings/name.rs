//! A name as a record writes it. Whether it is a symbol, a module, a package or a path often shows only in the code.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::code::names::{is_compound, names};
use crate::util::text::ancestors;

/// A shorter word in capitals is an acronym.
const SHORTEST_CONSTANT: usize = 10;
const SHORTEST: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Form {
    /// `TokenAuth` or `max_heat`, which means the same wherever it stands: in a query, or as a key.
    Identifier,
    /// `eval()` or `os.system`, which means that only in code.
    Call,
    /// `axum`, `left-pad` or `src/old/`: a package, a module, a path, or all of a string.
    Word,
    /// In prose, which can only be a package.
    Product,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Name {
    pub text: String,
    pub form: Form,
}

impl Name {
    /// The one name that a code span stands for, if it is no command, pattern or assignment.
    pub fn in_code(span: &str) -> Option<Self> {
        let (head, arguments) = span.split_at(span.find('(').unwrap_or(span.len()));
        let mut words = head.split_whitespace();
        let name = words.next_back()?;
        // `pub max_heat` and `class Oven` declare the name that follows.
        let is_declared = words.all(|word| word.chars().all(|c| c.is_ascii_lowercase()));
        let is_lone = name.len() == head.trim().len();
        let name = ["self.", "this.", "./"].iter().fold(name, |name, start| name.trim_start_matches(start));
        let name = name.trim_end_matches("/**").trim_end_matches('/');
        let is_plain = name.len() >= SHORTEST
            && name.starts_with(|c: char| c.is_ascii_alphabetic() || "_@.".contains(c))
            && name.ends_with(|c: char| c.is_ascii_alphanumeric())
            && name.replace("::", "").chars().all(|c| c.is_ascii_alphanumeric() || "_-./@".contains(c));
        let is_constant = name.len() >= SHORTEST_CONSTANT && name.chars().all(|c| c.is_ascii_uppercase());
        let form = match name {
            _ if name.contains(['-', '/', '@']) || name.starts_with('.') => Form::Word,
            _ if name.contains(['.', ':']) => Form::Call,
            _ if is_compound(name) || is_constant => Form::Identifier,
            _ if arguments == "()" => Form::Call,
            _ => Form::Word,
        };
        let is_one_name = if is_lone {
            form != Form::Word || arguments.is_empty()
        } else {
            is_declared && form == Form::Identifier
        };
        (is_plain && is_one_name).then(|| Self { text: name.to_owned(), form })
    }

    pub fn in_prose(words: &str) -> Self {
        Self { text: words.to_owned(), form: Form::Product }
    }

    /// The same for `Left Pad`, `left-pad` and `left_pad`.
    pub fn key(&self) -> u64 {
        key_of(&self.text)
    }

    /// Its own key, and that of `pre_heat` in `Oven::pre_heat`.
    pub fn keys(&self) -> impl Iterator<Item = u64> {
        let last = self.text.rsplit(['.', ':']).next().filter(|last| is_compound(last));
        [self.key()].into_iter().chain(last.map(key_of))
    }

    /// Its words with nothing between them, as a package may have them.
    pub fn joined(&self) -> String {
        joined(&self.text)
    }
}

fn joined(name: &str) -> String {
    name.chars().filter(|c| !"-_ ".contains(*c)).flat_map(char::to_lowercase).collect()
}

fn key_of(name: &str) -> u64 {
    xxh3_64(joined(name).as_bytes())
}

/// The keys of all the names in some code: whole, in their parts, and the folders above them.
pub(super) fn keys_in(code: &str) -> impl Iterator<Item = u64> {
    let wholes = code.split(|c: char| !c.is_alphanumeric() && !"_-./@:".contains(c));
    let wholes =
        wholes.map(|whole| whole.trim_end_matches(['/', ':', '.'])).filter(|whole| whole.len() < 200);
    let wholes = wholes
        .flat_map(|whole| [whole].into_iter().chain(ancestors(whole)).chain(whole.split(['/', '@', ':'])));
    wholes.chain(names(code).map(|(_, name)| name)).filter(|name| name.len() >= SHORTEST).map(key_of)
}
