//! Finds identifiers in code, and tells a definition from a use, in any language.

use std::ops::Range;

use aho_corasick::{AhoCorasick, MatchKind};

use super::{Code, Kind, is_in_word};
use crate::util::text::{is_whole_word, range_in};

/// Before a name, these define it wherever they stand.
const DEFINING: &[&str] = &[
    "class", "def", "define", "defmodule", "defp", "enum", "fn", "fun", "func", "function", "interface",
    "macro_rules!", "message", "module", "object", "protocol", "record", "struct", "table", "trait", "type",
    "typealias", "typedef", "union",
];
/// These define a variable, which matters only outside a function.
const BINDING: &[&str] = &["const", "let", "static", "val", "var"];
/// A line that opens so declares a member.
const MODIFIERS: &[&str] = &[
    "async", "export", "func", "internal", "override", "private", "protected", "pub", "public", "readonly",
    "static",
];

/// Each word that could be an identifier, with its offset.
pub fn names(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let words = text.split(|c: char| !is_in_name(c));
    let named = words.filter(|word| word.starts_with(|c: char| !c.is_numeric()));
    named.map(move |word| (range_in(text, word).start, word))
}

/// A shell's `$HOME` and PHP's `$total` are the names without their sign.
fn is_in_name(c: char) -> bool {
    is_in_word(c) && c != '$'
}

/// Whether it is made of several words, as nothing in ordinary prose is.
pub fn is_compound(name: &str) -> bool {
    let has_hump = name.chars().skip(1).any(char::is_uppercase) && name.contains(char::is_lowercase);
    name.is_ascii() && (name.trim_matches('_').contains('_') || has_hump)
}

/// The offsets at which the text has that whole word.
pub fn occurrences<'t>(text: &'t str, name: &'t str) -> impl Iterator<Item = usize> {
    memchr::memmem::find_iter(text.as_bytes(), name).filter(|at| is_whole(text, *at..at + name.len()))
}

/// The same for many names in one pass, each with its position in `names`. One may be a part of another.
pub fn occurrences_of_each(text: &str, names: &[&str]) -> Vec<(usize, Range<usize>)> {
    let searcher = (!names.is_empty()).then(|| AhoCorasick::new(names).ok()).flatten();
    let found = searcher.iter().flat_map(|searcher| searcher.find_overlapping_iter(text));
    found
        .filter(|found| is_whole(text, found.range()))
        .map(|found| (found.pattern().as_usize(), found.range()))
        .collect()
}

fn is_whole(text: &str, word: Range<usize>) -> bool {
    is_whole_word(text, word, is_in_name)
}

/// Many names, which are sought in one pass.
pub struct NameSet(Option<AhoCorasick>);

impl NameSet {
    pub fn new(names: &[&str]) -> Self {
        Self(AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(names).ok())
    }
}

impl Code<'_> {
    /// The positions in the set of the names that it has as whole words, outside comments. They may repeat.
    pub fn used_among<'s>(&'s self, set: &'s NameSet) -> impl Iterator<Item = usize> {
        self.places_among(set).map(|(name, _)| name)
    }

    /// The same, each with its offset.
    pub fn places_among<'s>(&'s self, set: &'s NameSet) -> impl Iterator<Item = (usize, usize)> {
        let found = set.0.iter().flat_map(|names| names.find_iter(self.text));
        let used = found.filter(|found| {
            is_whole(self.text, found.range()) && self.kind_at(found.start()) != Kind::Comment
        });
        used.map(|found| (found.pattern().as_usize(), found.start()))
    }

    /// Whether the name at this offset is being defined, or is a key: a string of its own, or an environment variable.
    pub fn defines(&self, at: usize, name: &str) -> bool {
        /// In bytes. What lies further off is no part of the declaration.
        const NEARBY: usize = 200;
        let (text, end) = (self.text, at + name.len());
        if let Some(token) = self.around(at) {
            let is_key = token.inside == (at..end) || !name.contains(char::is_lowercase);
            return token.kind == Kind::String && is_key && is_compound(name);
        }
        let before = text[text.floor_char_boundary(at.saturating_sub(NEARBY))..at].rsplit('\n').next();
        let (before, after) = (before.unwrap_or_default(), &text[end..]);
        let is_outermost = !before.starts_with([' ', '\t']);
        let is_assigned = after.starts_with(" = ") || (after.starts_with(':') && !after.starts_with("::"));
        let is_constant = !name.contains(char::is_lowercase);
        let Some(previous) = before.split_whitespace().next_back() else {
            return is_compound(name) && (is_assigned || (is_outermost && after.starts_with(['=', '('])));
        };
        let opening = names(before).next().map_or("", |(_, word)| word);
        let is_member = MODIFIERS.contains(&opening)
            && before.ends_with(' ')
            && !before.contains('=')
            && before.matches('(').count() == before.matches(')').count()
            && (is_assigned || after.starts_with(['(', ';']));
        (before.ends_with(' ') && !before.contains("import ") && DEFINING.contains(&previous))
            || (BINDING.contains(&previous) && (is_outermost || is_constant))
            || is_member
            || (is_constant
                && before.ends_with(['$', '{', '.'])
                && before.contains(['$', '.'])
                && is_compound(name))
    }
}

#[test]
fn a_definition_is_told_from_a_use() {
    for (path, text, name, is_defined) in [
        ("a.py", "class Licence:\n", "Licence", true),
        ("a.py", "from vendor import Licence\n", "Licence", false),
        ("a.py", "# class Licence\nclass LicencePool:\n", "Licence", false),
        ("a.py", "limit = os.environ[\"OVEN_LIMIT\"]\n", "OVEN_LIMIT", true),
        ("a.py", "bake(\n    max_heat=3,\n)\n", "max_heat", false),
        ("a.ts", "export const heatOf = () => 1;\n", "heatOf", true),
        ("a.ts", "import type OvenDoor from 'oven';\n", "OvenDoor", false),
        ("a.rs", "fn bake() {\n    let max_heat = 3;\n}\n", "max_heat", false),
        ("a.go", "func (o *Oven) PreHeat() {}\n", "PreHeat", true),
        ("A.java", "  public List<Loaf> bakeAll(Tray tray) {\n", "bakeAll", true),
        ("A.java", "  public List<Loaf> bakeAll(BakingTray tray) {\n", "BakingTray", false),
        ("a.yml", "oven:\n  max_heat: 3\n", "max_heat", true),
    ] {
        let code = Code::lexed(path, text);
        assert_eq!(occurrences(text, name).any(|at| code.defines(at, name)), is_defined, "{text}");
    }
}
