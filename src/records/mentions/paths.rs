//! The paths that a record rests on, from its code spans and links.

use super::gone::Gone;
use super::spans::{Span, Stance, last};
use super::{Mention, Mentions, strongest};
use crate::model::id::starts_with_digit;
use crate::records::path_index::PathIndex;
use crate::records::{Record, is_record_folder};
use crate::settings::files;
use crate::text::{WORDS, words};
use crate::util::text::{extension, has_word, is_markup, join, parent};

/// Folders of documents that are a product's own source, such as the prompts of a tool for agents.
const SOURCE_DOCUMENT_FOLDERS: &[&str] = &["skills", "commands", "agents", "prompts", "workflows"];
/// In the name of a folder that shows what a user's project looks like.
const SHOWCASE_WORDS: &[&str] = &["demo", "demos", "example", "examples", "sample", "samples", "playground"];

/// Those that it rests on, and all that it orders or reports to be gone.
pub fn read(record: &Record, spans: &[Span<'_>]) -> (Vec<Mention<String>>, Gone) {
    let (mut paths, mut destinations, mut gone) = (Vec::new(), Vec::new(), Vec::new());
    for span in spans.iter().filter(|span| span.stance != Stance::Aside) {
        match (span.stance, as_path(&span.text, span.is_link, &record.path)) {
            (Stance::Gone, path) => gone.push(path.unwrap_or_else(|| span.text.clone())),
            (Stance::Rests(strength), Some(path)) if !is_closed_folder(&path, span) => {
                let penalty = penalty(&path, span);
                let mention = span.mention(path, strength.saturating_sub(penalty));
                let mention = Mention { is_firm: penalty == 0 && span.is_mandated(), ..mention };
                if span.is_destination() { &mut destinations } else { &mut paths }.push(mention);
            }
            _ => {}
        }
    }
    // That `a.rs` moves says nothing against the `new/a.rs` that it moves to.
    let whole = Gone::new(gone.iter().filter(|gone| gone.contains('/')));
    let gone = Gone::new(gone.iter());
    paths.retain(|path| !gone.covers(&path.named));
    paths.extend(destinations.into_iter().filter(|path| !whole.covers(&path.named)));
    (strongest(paths, String::clone), gone)
}

/// The folders that it closes, passes over or does away with.
pub fn ruled_out(record: &Record, spans: &[Span<'_>]) -> Gone {
    let folders = Vec::from_iter(spans.iter().filter_map(|span| {
        let path =
            as_path(&span.text, span.is_link, &record.path).filter(|path| extension(path).is_empty())?;
        let is_passed_over = WORDS.setting_aside.among(last(span.before, 2));
        (span.stance == Stance::Gone || is_passed_over || is_closed_folder(&path, span)).then_some(path)
    }));
    Gone::new(folders.iter())
}

/// "Do not add tests to `old/`", unlike "Never bypass `auth/`".
fn is_closed_folder(path: &str, span: &Span<'_>) -> bool {
    let (clause, preposition) = (last(span.before, 5), last(span.before, 1));
    extension(path).is_empty()
        && (WORDS.destinations.among(preposition) || preposition == ["in"])
        && WORDS.negations.among(clause)
        && !WORDS.qualifying.among(clause)
}

/// `src/a.py` from `./src/a.py:12` or `src/a.py::main`, and `src` from `src/**`.
pub fn as_path(text: &str, is_link: bool, record: &str) -> Option<String> {
    if text.contains("://") || text.starts_with(['~', '$', '@', '-']) {
        return None;
    }
    let path = text.split([':', '#', ' ']).next()?.trim_end_matches("**").trim_end_matches('*');
    let has_extension = (1..=10).contains(&extension(path).len())
        && extension(path).starts_with(|c: char| c.is_ascii_lowercase());
    let is_plain =
        path.chars().all(|c| c.is_alphanumeric() || "/._-+@[]()".contains(c)) && !path.contains("...");
    if !is_plain
        || !(path.contains('/') || has_extension || matches!(path, "Makefile" | "Dockerfile" | "Jenkinsfile"))
    {
        return None;
    }
    let is_relative = is_link || path.starts_with("../");
    // `/health` is a route, and `/etc/hosts` is no file of this repository.
    let path = if is_relative {
        join(parent(record), path)
    } else {
        join("", Some(path).filter(|path| !path.starts_with('/'))?)
    };
    let is_source = files::is_agent_instructions(&path)
        || parent(&path).split('/').any(|folder| has_word(SOURCE_DOCUMENT_FOLDERS, folder));
    let is_document = (is_markup(&path) && !is_source)
        || path.split('/').any(|name| has_word(&["doc", "docs"], name) || is_record_folder(name));
    (!path.is_empty() && !is_document).then_some(path)
}

/// One point off for each sign that the path is not what was decided: a line number, no folder, a test, a list entry.
fn penalty(path: &str, span: &Span<'_>) -> u8 {
    let has_line = span.text.split_once(':').is_some_and(|(_, rest)| starts_with_digit(rest));
    [has_line, !span.text.contains('/'), files::is_test(path), span.opens_an_item()]
        .map(u8::from)
        .iter()
        .sum()
}

impl Mentions {
    /// The one path that a mention means. The copy in a fixture or a demo is not the user's file that a record
    /// speaks of, nor is a namesake in a folder that the record rules out.
    pub fn path_in<'a>(&self, mention: &Mention<String>, index: &PathIndex<'a>) -> Option<&'a str> {
        let path = index.only(&mention.named)?;
        let unnamed = &path[..path.len() - mention.named.len()];
        let is_a_copy =
            files::is_sample(unnamed) || words(unnamed).any(|word| has_word(SHOWCASE_WORDS, word));
        let is_ruled_out = unnamed.strip_suffix('/').is_some_and(|folder| self.ruled_out.covers(folder));
        (!is_a_copy && !is_ruled_out).then_some(path)
    }
}
