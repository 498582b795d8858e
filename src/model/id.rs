//! Record ids: how they are found in a name, compared and ordered.

use std::collections::HashSet;
use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};

use crate::util::text::{is_markup, strip_prefix_ignore_case};

/// An id with case, separators and padding taken out: `ADR-7` and `adr 0007` have the same key.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Key(String);

impl Key {
    pub fn of(id: &str) -> Self {
        let mut key = String::with_capacity(id.len());
        for run in runs(id) {
            if !key.is_empty() {
                key.push('-');
            }
            if starts_with_digit(run) {
                key.push_str(unpadded(run));
            } else {
                key.extend(run.chars().flat_map(char::to_lowercase));
            }
        }
        Self(key)
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The number of a plain `ADR-12` or `DEC-12`.
    pub fn number(&self) -> Option<&str> {
        let number = self.0.strip_prefix("adr-").or_else(|| self.0.strip_prefix("dec-"))?;
        is_digits(number).then_some(number)
    }
}

/// Some ids, to be found in a text however many they are.
#[derive(Default)]
pub struct KeySet {
    keys: HashSet<String>,
    numbers: HashSet<String>,
    /// The length of the longest key.
    longest: usize,
}

impl FromIterator<Key> for KeySet {
    fn from_iter<I: IntoIterator<Item = Key>>(keys: I) -> Self {
        let mut set = Self::default();
        for key in keys {
            set.numbers.extend(key.number().map(str::to_owned));
            set.longest = set.longest.max(key.0.len());
            set.keys.insert(key.0);
        }
        set
    }
}

impl KeySet {
    /// Whether the digits are the [`Key::number`] of one.
    pub fn has_number(&self, digits: &str) -> bool {
        self.numbers.contains(unpadded(digits))
    }

    /// Whether the text has one of them, in any spelling.
    pub fn is_named_in(&self, text: &str) -> bool {
        let text = Key::of(text).0 + "-";
        let mut starts = [0].into_iter().chain(text.match_indices('-').map(|(at, _)| at + 1));
        starts.any(|start| {
            let ends = text[start..].match_indices('-').map(|(length, _)| length);
            ends.take_while(|length| *length <= self.longest)
                .any(|length| self.keys.contains(&text[start..][..length]))
        })
    }
}

/// Runs of letters and runs of digits.
fn runs(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        text = text.trim_start_matches(|c: char| !c.is_alphanumeric());
        let digits = text.chars().next()?.is_ascii_digit();
        let end = text.find(|c: char| !c.is_alphanumeric() || c.is_ascii_digit() != digits);
        let (run, rest) = text.split_at(end.unwrap_or(text.len()));
        text = rest;
        Some(run)
    })
}

pub fn unpadded(digits: &str) -> &str {
    let trimmed = digits.trim_start_matches('0');
    if trimmed.is_empty() { "0" } else { trimmed }
}

/// Sorts as text the way ids sort for people: `ADR-9` before `ADR-10`.
pub fn sort_key(id: &str) -> String {
    let key = Key::of(id);
    let parts = key
        .0
        .split('-')
        .map(|part| if is_digits(part) { format!("{:02}{part}", part.len()) } else { part.to_owned() });
    parts.collect::<Vec<_>>().join("-")
}

pub fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

pub fn starts_with_digit(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_digit())
}

/// A hyphen, or what a word processor makes of one.
pub fn is_dash(c: char) -> bool {
    matches!(c, '-' | '\u{2010}'..='\u{2015}' | '\u{2212}')
}

/// `12` or `12a`.
pub fn is_number(text: &str) -> bool {
    is_digits(text.strip_suffix(|c: char| c.is_ascii_alphabetic()).unwrap_or(text))
}

/// `20310402…` or `2031-04-02…`.
pub fn starts_with_date(text: &str) -> bool {
    let lengths: Vec<usize> = text.splitn(4, |c: char| !c.is_ascii_digit()).take(3).map(str::len).collect();
    (text.starts_with("19") || text.starts_with("20")) && matches!(lengths[..], [8 | 12 | 14, ..] | [4, 2, 2])
}

pub fn is_directive(id: &str) -> bool {
    runs(id).next().is_some_and(|first| first.eq_ignore_ascii_case("dec"))
}

pub fn is_fact(id: &str) -> bool {
    id.strip_prefix(['F', 'f']).is_some_and(|rest| rest.len() > 1 && rest.starts_with(is_dash))
}

/// The id that a name starts with, if it says `ADR` or `DEC`: `adr-012-tiles` gives `ADR-012`, and
/// `ACME-ADR-Maps-3-tiles` gives `ACME-ADR-Maps-3`.
pub fn prefixed_id(name: &str) -> Option<String> {
    const MOST_QUALIFIERS: usize = 2;
    let parts: Vec<&str> = name
        .split(|c| is_dash(c) || "_ .#:：)]|".contains(c))
        .filter(|part| !part.is_empty())
        .take(8)
        .collect();
    let (at, prefix, attached) =
        parts.iter().take(MOST_QUALIFIERS + 1).enumerate().find_map(|(at, part)| {
            let (prefix, attached) = part.split_at_checked(3)?;
            let is_prefix =
                prefix.eq_ignore_ascii_case("adr") || (at == 0 && prefix.eq_ignore_ascii_case("dec"));
            (is_prefix && (attached.is_empty() || is_number(attached))).then_some((at, prefix, attached))
        })?;
    let (qualifiers, rest) = (&parts[..at], &parts[at + 1..]);
    let areas = if attached.is_empty() { rest.iter().take(3).position(|part| is_number(part))? } else { 0 };
    let is_upper_case = |part: &&str| !part.contains(char::is_lowercase);
    // Words between `ADR` and the number belong to the id only if capitals show it: `use-adr-tools-2` has no id.
    let area_is_meant = prefix == "ADR"
        && if at > 0 {
            qualifiers.iter().all(is_upper_case)
        } else {
            rest[..areas].iter().all(is_upper_case)
        };
    let number = if attached.is_empty() { rest[areas] } else { attached };
    let is_date = name.find(number).is_some_and(|start| starts_with_date(&name[start..]));
    if is_date || (areas > 0 && !area_is_meant) || qualifiers.iter().any(|part| starts_with_digit(part)) {
        return None;
    }
    let prefix = prefix.to_ascii_uppercase();
    Some([qualifiers, &[&prefix], &rest[..areas], &[number]].concat().join("-"))
}

/// The numbered id in a file's or folder's name. A date is never a number.
pub fn numbered_id(stem: &str) -> Option<String> {
    bare_number(stem).map(|number| format!("ADR-{number}")).or_else(|| prefixed_id(stem))
}

/// `0012` from `0012-tiles`: a number with no prefix. A date is none.
pub fn bare_number(stem: &str) -> Option<&str> {
    let first = stem.split(|c| is_dash(c) || "_ .".contains(c)).next()?;
    (is_number(first) && !starts_with_date(stem)).then_some(first)
}

/// `ADR-412-01` from `ADR-412-01-tiles`: a ticket, and a sequence within it.
pub fn sequenced_id(name: &str) -> Option<String> {
    let id = prefixed_id(name)?;
    let rest = strip_prefix_ignore_case(name, &id)?;
    sequence_at(rest).map(|sequence| format!("{id}{sequence}"))
}

/// `-01`, if the text opens with two digits that end an id.
pub fn sequence_at(text: &str) -> Option<&str> {
    let (sequence, rest) = text.split_at_checked(3)?;
    (sequence.strip_prefix('-').is_some_and(is_digits) && !rest.starts_with(char::is_alphanumeric))
        .then_some(sequence)
}

/// `DR-0001` from `DR-0001-tiles`: a few letters other than ADR and DEC, and a number.
pub fn short_id(name: &str) -> Option<&str> {
    let (prefix, rest) = name.split_once(['-', '_'])?;
    let number = rest.split(['-', '_', ' ', '.']).next()?;
    // A prefix in capitals may be longer, or a single letter. A lone `F` is kept for facts.
    let lengths = if prefix.contains(char::is_lowercase) || prefix == "F" { 2..=8 } else { 1..=12 };
    let is_prefix = lengths.contains(&prefix.len()) && prefix.bytes().all(|byte| byte.is_ascii_alphabetic());
    (is_prefix && is_number(number) && !starts_with_date(rest) && prefixed_id(name).is_none())
        .then(|| &name[..prefix.len() + 1 + number.len()])
}

/// `DR` from `DR-0001-tiles`.
pub fn own_prefix(name: &str) -> Option<&str> {
    short_id(name)?.split(['-', '_']).next()
}

/// A record or fact of another repository: `acme/platform#ADR-12`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ForeignId {
    /// In lower case, as forges compare names.
    pub repo: String,
    pub id: String,
}

impl ForeignId {
    pub fn parse(text: &str) -> Option<Self> {
        let (repo, id) = text.split_once('#')?;
        // `acme/platform#12` is an issue, and `docs/a.md#top` a link.
        let is_id =
            id.starts_with(char::is_alphanumeric) && !is_digits(id) && !id.contains(char::is_whitespace);
        (is_repo_name(repo) && is_id && !is_markup(repo))
            .then(|| Self { repo: repo.to_lowercase(), id: id.to_owned() })
    }

    /// What an id means in `repo`: its own record, unless the id names another repository's.
    pub fn written_in(repo: &str, id: &str) -> Self {
        Self::parse(id).unwrap_or_else(|| Self { repo: repo.to_owned(), id: id.to_owned() })
    }

    /// A key that is the same for every spelling of the id.
    pub fn name(&self) -> String {
        format!("{}#{}", self.repo, Key::of(&self.id).0)
    }
}

pub fn is_repo_name(name: &str) -> bool {
    let is_part = |part: &str| {
        part.contains(char::is_alphanumeric)
            && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
    };
    name.contains('/') && name.split('/').all(is_part)
}

impl Display for ForeignId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}#{}", self.repo, self.id)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_id_share_a_key() {
        for spelling in ["adr 0007", "ADR007", "ADR #7", "Adr_07", "ADR\u{2011}7"] {
            assert_eq!(Key::of(spelling), Key::of("ADR-7"), "{spelling}");
        }
        assert_ne!(Key::of("ADR-12a"), Key::of("ADR-12"));
        assert!(sort_key("ADR-9") < sort_key("adr-0010"));
    }

    #[test]
    fn ids_in_file_names() {
        for (stem, id) in [
            ("0012-tile-cache", Some("ADR-0012")),
            ("012_split Tile Cache", Some("ADR-012")),
            ("0012a-options", Some("ADR-0012a")),
            ("adr-012-c++-core", Some("ADR-012")),
            ("adr012-tiles", Some("ADR-012")),
            ("DEC-102", Some("DEC-102")),
            ("ACME-ADR-Maps-0003-tile-cache", Some("ACME-ADR-Maps-0003")),
            ("ADR-SEC-4-keys", Some("ADR-SEC-4")),
            ("2031-tiles", Some("ADR-2031")),
            ("20310402-pr77-tile-cache", None),
            ("2031-04-02-tile-cache", None),
            ("adr-2031-04-02-tile-cache", None),
            ("adr-draft-tile-cache", None),
            ("use-adr-tools-2", None),
        ] {
            assert_eq!(numbered_id(stem).as_deref(), id, "{stem}");
        }
    }
}
