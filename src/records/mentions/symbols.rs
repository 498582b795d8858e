//! The identifiers and keys that a record rests on, from its code spans and its title.

use std::collections::HashSet;

use super::passages::{Passage, Section};
use super::spans::{Span, Stance, looks_back};
use super::{Mention, STRONG, strongest};
use crate::code::names::{is_compound, names};
use crate::text::WORDS;
use crate::util::text::{extension, has_word};

/// A span with more is a command or a statement.
const MOST_NAMES: usize = 4;
/// `featureFlags.json` is a file, and no field of `featureFlags`.
pub const DATA_EXTENSIONS: &[&str] = &["json", "yaml", "yml", "toml", "xml", "ini", "csv"];

/// `title` is the record's, in words.
pub fn read(passages: &[Passage], spans: &[Span<'_>], title: &[String]) -> Vec<Mention<String>> {
    let (mut symbols, mut gone) = (Vec::new(), HashSet::new());
    for span in spans.iter().filter(|span| !span.is_link) {
        let named = in_code(&span.text);
        match span.stance {
            // To delete `Oven::preheat` is not to delete `Oven`.
            Stance::Gone => gone.extend(named.last().copied()),
            Stance::Rests(strength @ STRONG..) => {
                symbols.extend(named.into_iter().map(|name| span.mention(name.to_owned(), strength)))
            }
            Stance::Rests(_) | Stance::Aside => {}
        }
    }
    let heading = passages.iter().find(|passage| passage.section == Section::Title);
    if let Some(heading) = heading.filter(|heading| !looks_back(heading) && !WORDS.moves.among(title)) {
        let named = names(&heading.text).filter(|(_, name)| is_compound(name));
        symbols.extend(named.map(|(at, name)| Mention::new(name.to_owned(), heading, at, STRONG)));
    }
    symbols.retain(|symbol| !gone.contains(symbol.named.as_str()));
    strongest(symbols, String::clone)
}

/// `Oven` and `pre_heat` from `Oven::pre_heat(rack)`. A lone word counts if it is written as a type or a call.
fn in_code(text: &str) -> Vec<&str> {
    let head = text.split(['(', '<', '{', '[', '=', '"', '\'']).next().unwrap_or_default();
    let is_a_file = has_word(DATA_EXTENSIONS, extension(head));
    if is_a_file || head.contains(['/', '*', '-']) || names(head).count() > MOST_NAMES {
        return Vec::new();
    }
    let is_symbol = |(at, name): &(usize, &str)| {
        let is_type = name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase);
        name.len() > 3 && (is_compound(name) || is_type || text[at + name.len()..].starts_with('('))
    };
    names(head).filter(is_symbol).map(|(_, name)| name).collect()
}
