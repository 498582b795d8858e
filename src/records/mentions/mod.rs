//! What a record rests on, going by its own words: the paths, packages, symbols and records that it names.
//!
//! Most of what a record names is background, a rejected option, or something that it gets rid of.
//! Each mention is weighed by its section and its sentence, and only those that are left are kept.

mod gone;
mod modules;
mod packages;
pub mod passages;
mod paths;
mod prose;
mod records;
pub mod rulings;
mod spans;
mod symbols;

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use self::gone::Gone;
use self::passages::Passage;
pub use self::paths::as_path;
pub use self::prose::Prose;
pub use self::records::named_in as records_named_in;
use super::path_index::ends_with_path;
use crate::model::Reference;

/// The strength from which a named path or record counts as drift once it is gone.
pub const LIKELY: u8 = 2;
/// The strength from which a mention is suggested as a premise.
pub const STRONG: u8 = 3;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Mention<T> {
    pub named: T,
    pub line: u32,
    pub sentence: String,
    /// How sure it is that the record rests on it, from 1 up.
    pub strength: u8,
    /// Whether the record says so outright, which is enough for a link that blocks.
    pub is_firm: bool,
}

/// A word that may be the name of a package. Only the manifests can tell.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PackageName {
    /// In lower case.
    pub name: String,
    /// The major version that the record gives.
    pub major: Option<u64>,
}

/// Each list has the strongest first.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Mentions {
    /// From the root, or the end of a path.
    pub paths: Vec<Mention<String>>,
    /// Dotted names, which may be Python modules or lie in one.
    pub modules: Vec<Mention<String>>,
    pub packages: Vec<Mention<PackageName>>,
    /// Identifiers and keys.
    pub symbols: Vec<Mention<String>>,
    pub records: Vec<Mention<Reference>>,
    /// Every record that it names at all.
    pub named_records: Vec<Reference>,
    gone: Gone,
    /// The folders in which a path that it names by its end cannot lie.
    ruled_out: Gone,
}

impl Mentions {
    pub fn is_empty(&self) -> bool {
        self.paths.is_empty()
            && self.modules.is_empty()
            && self.packages.is_empty()
            && self.symbols.is_empty()
            && self.records.is_empty()
    }

    /// The line and the sentence that rest on a path, a symbol or a package.
    pub fn sentence_about(&self, name: &str) -> Option<(u32, &str)> {
        let named =
            self.paths.iter().chain(&self.symbols).find(|mention| ends_with_path(name, &mention.named));
        let package =
            || self.packages.iter().find(|mention| ends_with_path(&name.to_lowercase(), &mention.named.name));
        let named = named.map(|mention| (mention.line, mention.sentence.as_str()));
        named.or_else(|| package().map(|mention| (mention.line, mention.sentence.as_str())))
    }

    pub fn does_away_with(&self, name: &str) -> bool {
        self.gone.covers(name)
    }
}

pub fn read(prose: &Prose<'_>) -> Mentions {
    let (Prose { record, passages, title, .. }, spans) = (prose, prose.spans());
    let (paths, gone) = paths::read(record, spans);
    let packages = packages::read(prose, &gone);
    let symbols = symbols::read(passages, spans, title);
    let (records, named_records) = records::read(record, passages);
    Mentions {
        paths,
        modules: modules::read(spans, &gone),
        packages,
        symbols,
        records,
        named_records,
        gone,
        ruled_out: paths::ruled_out(record, spans),
    }
}

impl<T> Mention<T> {
    fn new(named: T, passage: &Passage, offset: usize, strength: u8) -> Self {
        Self {
            named,
            line: passage.line_at(offset),
            sentence: passage.quote(offset),
            strength,
            is_firm: false,
        }
    }
}

/// Keeps the best mention of each thing, and puts the strongest first.
fn strongest<T>(mut mentions: Vec<Mention<T>>, name: impl Fn(&T) -> String) -> Vec<Mention<T>> {
    mentions.sort_by_key(|mention| (!mention.is_firm, std::cmp::Reverse(mention.strength), mention.line));
    let mut seen = HashSet::new();
    mentions.retain(|mention| mention.strength > 0 && seen.insert(name(&mention.named)));
    mentions
}

#[cfg(test)]
mod tests;
