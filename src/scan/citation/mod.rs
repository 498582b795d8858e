//! Finds the places where code cites a record.

mod context;
mod fences;
mod history;
mod inline_tests;
mod numbers;
mod past;
mod series;

use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, MatchKind};
pub use context::{Cursor, Place, QUOTES};
pub use fences::Fences;
pub use inline_tests::InlineTests;

use crate::code::{Code, Kind};
use crate::model::Reference;
use crate::model::id::{
    ForeignId, Key, is_dash, numbered_id, prefixed_id, sequence_at, starts_with_date, starts_with_digit,
};
use crate::records;
use crate::records::outline::Part;
use crate::settings::files;
use crate::util::text::{extension, is_markup};

/// How far a name or path is followed on either side of a prefix.
const LONGEST_WORD: usize = 300;

/// In `TODO-ADR-12`, these are no project.
const REMARKS: &[&str] = &["todo", "fixme", "note", "see", "per", "pre", "post"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Cited<T> {
    Local(T),
    Foreign(ForeignId),
    /// An id or a path like those of the repository's records, which none of them has; or a part that a record lacks.
    Unknown(String),
}

#[derive(Clone, Debug)]
pub struct Citation<T> {
    pub cited: Cited<T>,
    pub place: Place,
    /// The prefix ends the line above, so adding either line makes the citation.
    pub wrapped: bool,
}

pub struct Finder<'a, T> {
    pub resolve: &'a dyn Fn(&Reference) -> Option<T>,
    pub could_be_own: &'a dyn Fn(&Reference) -> bool,
    pub lacks: &'a dyn Fn(&T, &Part<'_>) -> bool,
    /// Whether a name such as `acme/billing` is neither a path here nor this repository's own.
    pub is_other_repository: &'a dyn Fn(&str) -> bool,
    /// Whether a word in lower case, such as `billing-api`, is the name of another project.
    pub is_other_project: &'a dyn Fn(&str) -> bool,
    /// Whether some ids are a ticket and a sequence.
    pub has_sequences: bool,
    /// The first words of ids that say neither ADR nor DEC, such as `ARCH`.
    pub other_prefixes: &'a [String],
}

/// Offsets that may be in a citation. Nothing else in the text is looked at.
fn candidate_offsets(text: &str, other_prefixes: &[String]) -> Vec<usize> {
    static KEYWORDS: LazyLock<Option<AhoCorasick>> = LazyLock::new(|| {
        AhoCorasick::builder()
            .match_kind(MatchKind::LeftmostFirst)
            .build(["ADR", "adr", "Adr", "DEC", "dec-", "decisions/"])
            .ok()
    });
    let bytes = text.as_bytes();
    let starts_word = |at: usize| at == 0 || !bytes[at - 1].is_ascii_alphanumeric();
    let mut candidate_offsets: Vec<usize> =
        KEYWORDS.iter().flat_map(|keywords| keywords.find_iter(bytes)).map(|found| found.start()).collect();
    candidate_offsets.extend(other_prefixes.iter().flat_map(|prefix| series::offsets(text, prefix)));
    // A stem, such as `0012-tile-cache`, has no prefix but its shape.
    for at in memchr::memchr2_iter(b'-', b'_', bytes) {
        if bytes.get(at + 1).is_some_and(u8::is_ascii_alphabetic) {
            let digits = bytes[..at].iter().rev().take(16).take_while(|byte| byte.is_ascii_digit()).count();
            candidate_offsets.extend((digits > 1).then_some(at - digits));
        }
    }
    candidate_offsets.retain(|at| starts_word(*at));
    candidate_offsets.sort_unstable();
    candidate_offsets
}

/// The run of `belongs` characters around `at`, not reaching below `floor`.
fn around(text: &str, floor: usize, at: usize, belongs: impl Fn(char) -> bool) -> Range<usize> {
    let left = text[floor..at].chars().rev().take(LONGEST_WORD).take_while(|c| belongs(*c));
    let right = text[at..].chars().take(LONGEST_WORD).take_while(|c| belongs(*c));
    at - left.map(char::len_utf8).sum::<usize>()..at + right.map(char::len_utf8).sum::<usize>()
}

fn in_name(c: char) -> bool {
    (c.is_alphanumeric() && c < '\u{2E80}') || matches!(c, '-' | '_' | '\u{2010}' | '\u{2011}')
}

struct Search<'a, T> {
    finder: &'a Finder<'a, T>,
    text: &'a str,
    cursor: Cursor<'a>,
    /// Each citation, with its id if it was a bare id and not a path or a file's name.
    found: Vec<(Citation<T>, Option<Key>)>,
    /// Lines on which a path or URL says which record a number means.
    pinned: Vec<(u32, Key)>,
    /// The words in addresses of other projects' records.
    other_projects: Vec<String>,
}

impl<T> Finder<'_, T> {
    /// The citations that `is_wanted` picks. Only those need their context read, which may take parsing the file.
    pub fn find(&self, code: &Code<'_>, is_wanted: impl Fn(&Cited<T>) -> bool) -> Vec<Citation<T>> {
        let text = code.text;
        let mut search = Search {
            finder: self,
            text,
            cursor: Cursor::new(text),
            found: Vec::new(),
            pinned: Vec::new(),
            other_projects: Vec::new(),
        };
        let mut read = 0;
        for at in candidate_offsets(text, self.other_prefixes) {
            if at >= read {
                read = text.ceil_char_boundary(search.read(read, at).max(at));
            }
        }
        search.finish(code, is_wanted)
    }
}

impl<T> Search<'_, T> {
    /// Reads what stands at a prefix, and returns where it ends.
    fn read(&mut self, floor: usize, at: usize) -> usize {
        let text = self.text;
        let name = around(text, floor, at, in_name);
        let word = around(text, floor, at, |c| in_name(c) || "./:#%+~".contains(c));
        let whole = text[word.clone()].trim_start_matches(['#', ':', '/']).trim_end_matches(['.', ':']);

        if let Some(foreign) = ForeignId::parse(whole).filter(|foreign| {
            text[..name.start].ends_with('#')
                && (prefixed_id(&foreign.id).is_some() || starts_with_date(&foreign.id))
        }) {
            self.push(Cited::Foreign(foreign), word.clone(), None, false);
            return word.end;
        }
        let path = whole.split('#').next().unwrap_or(whole);
        let in_path = path.contains("://")
            || is_markup(path)
            || path.split('/').rev().skip(1).any(records::is_record_folder)
            || series::is_folder_and_number(path);
        if in_path && self.path(path, word.clone()) {
            return word.end;
        }
        // `adr064-gate.py` is a file that is named after a record.
        let is_other_file = extension(path).len() > 1
            && extension(path).bytes().all(|byte| byte.is_ascii_lowercase())
            && !is_markup(path)
            && !in_path;
        if is_other_file && !starts_with_digit(&text[at..]) {
            return word.end;
        }
        if starts_with_digit(&text[at..]) {
            self.stem(name.clone());
            return at + 1;
        }
        self.named(at, name)
    }

    /// Reads a path or a URL. Returns `false` if it should still be searched for an id.
    fn path(&mut self, path: &str, span: Range<usize>) -> bool {
        let is_url = path.contains("://");
        let stem = records::stem(path).trim_end_matches(['-', '_']);
        let id = numbered_id(stem);
        // A file's number counts only if its name is just the id. With a slug that no record has, it is another
        // project's or made up.
        let is_only_id = id.as_ref().is_some_and(|id| Key::of(id).as_str().ends_with(Key::of(stem).as_str()));
        let among_records = prefixed_id(stem).is_some() || path.split('/').any(records::is_record_folder);
        // A quoted "docs/adr/0001.md" is that very file, or else an example of a path.
        let is_quoted_file =
            is_markup(path) && starts_with_digit(stem) && self.text[..span.start].ends_with('"');
        let reference = Reference {
            name: id.clone().filter(|_| is_only_id && among_records && !is_url && !is_quoted_file),
            target: Some(path.to_owned()),
            ..Reference::default()
        };
        let resolved = (self.finder.resolve)(&reference);
        let in_series = series::id_in_path(path).filter(|_| !among_records && (is_url || resolved.is_some()));
        if let Some(id) = in_series.or(id.filter(|_| resolved.is_some() || (is_url && among_records))) {
            let line = self.cursor.place(span.clone()).line;
            self.pinned.push((line, Key::of(&id)));
        }
        match resolved {
            Some(record) => self.push(Cited::Local(record), span, None, false),
            None if is_url && among_records => self.other_projects.extend(context::project_words(path)),
            None if !is_url && (self.finder.could_be_own)(&reference) => {
                self.push(Cited::Unknown(path.to_owned()), span, None, false)
            }
            None => return is_url || is_markup(path),
        }
        true
    }

    fn stem(&mut self, name: Range<usize>) -> bool {
        let reference =
            Reference { target: Some(self.text[name.clone()].to_owned()), ..Reference::default() };
        let resolved = (self.finder.resolve)(&reference);
        resolved.map(|record| self.push(Cited::Local(record), name, None, false)).is_some()
    }

    fn named(&mut self, at: usize, name: Range<usize>) -> usize {
        let text = self.text;
        let prefix = &text[name.start..at];
        let whole = &text[name.clone()];
        let list = numbers::after_prefix(text, at);
        let has_slug = list.first().is_some_and(|first| first.span.end < name.end);
        // A word such as "design" names a record only with a number.
        let may_be_stem =
            whole.contains(|c: char| c.is_ascii_digit()) || series::says_adr_or_dec(&text[at..]);
        if (has_slug || list.is_empty()) && whole.len() > 4 && may_be_stem && self.stem(name.clone()) {
            return name.end;
        }
        // `ACME-ADR-12` is an id of its own; `per-ADR-12` is prose.
        let has_project = prefix.ends_with(is_dash)
            && prefix.len() > 2
            && !prefix.contains(char::is_lowercase)
            && !crate::util::text::has_word(REMARKS, prefix.trim_end_matches(is_dash));
        if !has_project
            && list.is_empty()
            && let Some((id, length)) = series::id_at(&text[at..], self.finder.other_prefixes)
        {
            self.id(&id, at..at + length, false);
            return at + length;
        }
        if has_project || list.is_empty() {
            // In `@adr use-postgres`, only the tag tells the stem from other words.
            let tagged = text[name.end..].strip_prefix(' ').filter(|_| text[..at].ends_with('@'));
            let id = match tagged {
                Some(rest) => Some(
                    crate::util::text::file_name(&rest[around(rest, 0, 0, |c| in_name(c) || c == '/')])
                        .to_owned(),
                )
                .filter(|stem| !starts_with_digit(stem) || crate::model::id::is_number(stem)),
                None => prefixed_id(whole).filter(|id| Key::of(id).number().is_none()),
            };
            if let Some(id) = id.filter(|id| !id.is_empty()) {
                self.id(&id, name.clone(), false);
            }
            return if has_project { name.end } else { at + 1 };
        }
        let end = list.last().map_or(at, |last| last.span.end);
        for number in list {
            let sequence = sequence_at(&text[number.span.end..]).filter(|_| self.finder.has_sequences);
            let sequence = sequence.unwrap_or_default();
            self.id(
                &(number.id + sequence),
                number.span.start..number.span.end + sequence.len(),
                number.wrapped,
            );
        }
        end
    }

    fn id(&mut self, id: &str, span: Range<usize>, wrapped: bool) {
        let reference = Reference::named(id);
        let unknown = || (self.finder.could_be_own)(&reference).then(|| Cited::Unknown(id.to_owned()));
        if let Some(cited) = (self.finder.resolve)(&reference).map(Cited::Local).or_else(unknown) {
            self.push(cited, span, Some(Key::of(id)), wrapped);
        }
    }

    fn push(&mut self, cited: Cited<T>, span: Range<usize>, id: Option<Key>, wrapped: bool) {
        let place = self.cursor.place(span);
        self.found.push((Citation { cited, place, wrapped }, id));
    }

    fn finish(mut self, code: &Code<'_>, is_wanted: impl Fn(&Cited<T>) -> bool) -> Vec<Citation<T>> {
        self.pinned.sort();
        self.other_projects.sort();
        let Self { text, pinned, other_projects, found, finder, .. } = self;
        let is_other_project = |name: &str| {
            other_projects.binary_search_by_key(&name, String::as_str).is_ok()
                || (finder.is_other_project)(name)
        };
        // In "upstream ADR-2 and ADR-3", both are the other project's.
        let mut last_qualified: Option<Place> = None;
        let fences = Fences::of(code);
        let tests = InlineTests::of(code);
        let mut kept: Vec<Citation<T>> = Vec::with_capacity(found.len());
        for (citation, id) in found {
            let line = citation.place.line;
            // Outside a comment, `D-1` is arithmetic.
            let is_arithmetic = || {
                id.is_some() && citation.place.span.len() < "D-001".len() && {
                    let (written, start) = (&text[citation.place.span.clone()], citation.place.span.start);
                    written.get(1..2) == Some("-")
                        && !is_markup(code.path)
                        && code.kind_at(start) != Kind::Comment
                }
            };
            let is_said_better = id.as_ref().is_some_and(|id| {
                let is_pinned =
                    (line - 1..=line + 1).any(|near| pinned.binary_search(&(near, id.clone())).is_ok());
                let place = &citation.place;
                let is_listed_after = |earlier: &Place| {
                    earlier.line == line
                        && text.get(earlier.span.end..place.span.start).is_some_and(context::only_joins)
                };
                let is_qualified = place.is_qualified(code, is_other_project)
                    || place.repository_before(text).is_some_and(finder.is_other_repository)
                    || last_qualified.as_ref().is_some_and(is_listed_after);
                last_qualified = is_qualified.then(|| place.clone());
                is_pinned || is_qualified
            });
            let missing = match &citation.cited {
                Cited::Local(record) if !is_said_better => {
                    missing_part(text, &citation.place, record, finder)
                }
                _ => None,
            };
            let is_kept = !is_said_better && is_wanted(&citation.cited);
            let start = citation.place.span.start;
            if (is_kept || missing.is_some())
                && !fences.contain(start)
                && !citation.place.is_data(code, files::is_test(code.path) || tests.contain(start))
                && !is_arithmetic()
            {
                kept.extend(is_kept.then_some(citation).into_iter().chain(missing));
            }
        }
        kept
    }
}

/// The citation once more, with its part, if the record lacks that.
fn missing_part<T>(text: &str, place: &Place, record: &T, finder: &Finder<'_, T>) -> Option<Citation<T>> {
    let written = text[place.span.clone()].trim_start_matches(['#', ':', '/']).trim_end_matches(['.', ':']);
    let (part, cited) = match written.split_once('#').filter(|(path, _)| is_markup(path)) {
        // An address may be of an earlier version, and `#L12` is a line.
        Some((path, anchor))
            if path.contains("://") || anchor.strip_prefix('L').is_some_and(starts_with_digit) =>
        {
            return None;
        }
        Some((_, anchor)) => (Part::Anchor(anchor), written.to_owned()),
        None => Part::opening(place.after(text)).map(|(part, name)| (part, format!("{written} {name}")))?,
    };
    (finder.lacks)(record, &part).then(|| Citation {
        cited: Cited::Unknown(cited),
        place: place.clone(),
        wrapped: false,
    })
}

#[cfg(test)]
mod tests;
