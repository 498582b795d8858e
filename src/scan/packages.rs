//! The packages that one manifest takes from elsewhere, and where it names them.

use std::collections::HashMap;
use std::ops::Range;

use crate::code::{Code, Kind};
use crate::premises::packages::Package;
use crate::util::text::{is_whole_word, range_in};

/// Empty for a file that is no manifest, and `None` for one that does not parse.
pub fn declared_in(path: &str, text: &str) -> Option<Vec<Package>> {
    if text.is_empty() || !Package::is_manifest(path) {
        return Some(Vec::new());
    }
    let mut packages = Package::gone_between(path, text.to_owned(), None)?;
    packages.retain(|package| !package.is_own);
    Some(packages)
}

/// Where a manifest names its packages.
pub struct Places {
    /// In lower case, and with `-` for `_`. Only ASCII changes, so that offsets stay.
    text: String,
    /// The offsets of each word outside comments.
    words: HashMap<String, Vec<usize>>,
}

fn is_in_name(c: char) -> bool {
    c.is_alphanumeric() || c == '-'
}

fn words(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let words = text.split(|c| !is_in_name(c)).filter(|word| !word.is_empty());
    words.map(|word| (range_in(text, word).start, word))
}

impl Places {
    pub fn of(code: &Code<'_>) -> Self {
        let text = code.text.to_ascii_lowercase().replace('_', "-");
        let mut places: HashMap<String, Vec<usize>> = HashMap::new();
        for (at, word) in words(&text).filter(|(at, _)| code.kind_at(*at) != Kind::Comment) {
            places.entry(word.to_owned()).or_default().push(at);
        }
        Self { text, words: places }
    }

    /// The first place that has its name, or else the last part of that.
    pub fn find(&self, package: &Package) -> Range<usize> {
        package.names().iter().find_map(|name| self.first(name)).unwrap_or_default()
    }

    fn first(&self, name: &str) -> Option<Range<usize>> {
        let places =
            words(name).map(|(within, word)| (within, self.words.get(word).map_or(&[][..], Vec::as_slice)));
        let (within, rarest) = places.min_by_key(|(_, places)| places.len())?;
        let starts = rarest.iter().filter_map(|at| at.checked_sub(within));
        starts.map(|start| start..start + name.len()).find(|span| {
            self.text.get(span.clone()) == Some(name) && is_whole_word(&self.text, span.clone(), is_in_name)
        })
    }
}
