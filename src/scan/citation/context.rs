//! What the text around a citation makes of it: test data, or another project's record.

use std::ops::Range;

use crate::code::Code;
use crate::model::id::{is_digits, is_repo_name, prefixed_id};
use crate::settings::files;
use crate::text::{WORDS, words};
use crate::util::text::{file_name, has_word, newlines};

pub const COMMENT_MARKS: &str = "/*#!;-%'\"<>{(";
pub const QUOTES: [char; 3] = ['"', '\'', '`'];
/// How much of a line is read on either side of a place.
const REACH: usize = 400;

const GENERIC_URL_WORDS: &[&str] = &[
    "docs", "blob", "tree", "main", "master", "adrs", "decisions", "architecture", "design", "https:",
    "http:",
];
const TEST_TITLES: &[&str] =
    &["it(", "test(", "describe(", "context(", "t.Run(", "@DisplayName(", "it ", "describe "];

/// A span of text, and the line that it starts on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    pub line: u32,
    pub span: Range<usize>,
    pub line_span: Range<usize>,
}

/// Finds the lines of places given in order, in one pass over the text.
pub struct Cursor<'a> {
    text: &'a [u8],
    line: u32,
    line_span: Range<usize>,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str) -> Self {
        let text = text.as_bytes();
        Self { text, line: 1, line_span: 0..memchr::memchr(b'\n', text).unwrap_or(text.len()) }
    }

    pub fn place(&mut self, span: Range<usize>) -> Place {
        let (text, at) = (self.text, span.start);
        if at > self.line_span.end {
            self.line = self.line.saturating_add(newlines(&text[self.line_span.end..at]));
            let start = memchr::memrchr(b'\n', &text[..at]).map_or(0, |newline| newline + 1);
            self.line_span =
                start..memchr::memchr(b'\n', &text[at..]).map_or(text.len(), |length| at + length);
        }
        let clamp = |offset: usize| offset.clamp(self.line_span.start, self.line_span.end);
        Place { line: self.line, span: clamp(span.start)..clamp(span.end), line_span: self.line_span.clone() }
    }
}

/// Whether the text between two ids makes them one list: " (text) and ".
pub fn only_joins(between: &str) -> bool {
    let after_aside = between
        .trim_start()
        .strip_prefix('(')
        .and_then(|aside| aside.split_once(')'))
        .map_or(between, |(_, rest)| rest);
    matches!(after_aside.trim(), "" | "and" | "/" | "&" | "+")
}

/// The words of an address that may be the name of a project.
pub fn project_words(url: &str) -> Vec<String> {
    url.split(['/', '.'])
        .filter(|word| word.len() > 3 && !has_word(GENERIC_URL_WORDS, word))
        .map(str::to_lowercase)
        .collect()
}

impl Place {
    pub fn before<'t>(&self, text: &'t str) -> &'t str {
        &text[text.ceil_char_boundary(self.span.start.saturating_sub(REACH).max(self.line_span.start))
            ..self.span.start]
    }

    pub fn after<'t>(&self, text: &'t str) -> &'t str {
        &text[self.span.end..text.floor_char_boundary((self.span.end + REACH).min(self.line_span.end))]
    }

    /// Whether the word before gives the record to another project.
    pub(super) fn is_qualified(&self, code: &Code<'_>, is_other_project: impl Fn(&str) -> bool) -> bool {
        let qualifies = |before: &str| {
            let word = last_word(before.trim_end());
            let owner = word.strip_suffix("'s").or_else(|| word.strip_suffix("’s"));
            WORDS.other_owners.has(word)
                || owner.is_some_and(|name| {
                    name.starts_with(char::is_uppercase) && !has_word(&["it", "that", "here", "there"], name)
                })
                || is_other_project(&owner.unwrap_or(word).trim_matches('`').to_lowercase())
        };
        let own_line = self.before(code.text);
        if words(own_line).next().is_some() {
            return qualifies(own_line);
        }
        let end = self.line_span.start.saturating_sub(1);
        let above = line_before(code.text, end);
        qualifies(above) && code.is_comment_line(end - above.len())
    }

    /// The repository's name just before the id, as in "acme/billing ADR-1". It needs backticks, a link or a
    /// hyphen, since "read/write" has the same shape.
    pub(super) fn repository_before<'t>(&self, text: &'t str) -> Option<&'t str> {
        let word = last_word(self.before(text).strip_suffix(' ')?);
        let word = word.strip_suffix("'s").unwrap_or(word);
        let marked = word.strip_prefix('`').and_then(|rest| rest.strip_suffix('`'));
        let name = marked.unwrap_or(word);
        let name = name.split_once("github.com/").map_or(name, |(_, name)| name);
        let is_name = is_repo_name(name) && name.matches('/').count() == 1 && !name.contains('.');
        (is_name && (name.len() < word.len() || name.contains('-')) && prefixed_id(file_name(name)).is_none())
            .then_some(name)
    }

    /// Whether the id sits in a string that is a program's input, not a remark to its reader.
    pub(super) fn is_data(&self, code: &Code<'_>, is_test: bool) -> bool {
        let text = code.text;
        let is_path = text[self.span.clone()].contains('/');
        // A record's path on a line of its own, in a test, is one of a list of inputs.
        let is_alone = self.before(text).trim().is_empty() && self.after(text).trim().is_empty();
        if files::is_report(code.path) || (is_test && is_path && is_alone) {
            return true;
        }
        // Outside a test, only a string that opens on this line can be data. Most files are thus never parsed.
        let may_be_data = is_test || self.before(text).contains(QUOTES);
        let Some(string) = may_be_data
            .then(|| code.around(self.span.start))
            .flatten()
            .filter(|string| string.is_quoted() && (is_test || string.whole.start >= self.line_span.start))
        else {
            return false;
        };

        let inside_before = near(text, string.inside.start, self.span.start);
        let inside_after = near(text, self.span.end, string.inside.end);
        let before = line_before(text, string.whole.start);
        let after = near(text, string.whole.end, text.len()).lines().next().unwrap_or_default().trim();
        // A string that backslashes wrap is a long message.
        let mut line_ends = [inside_before, inside_after]
            .into_iter()
            .flat_map(|inside| inside.rsplit('\n').skip(1))
            .peekable();
        let is_wrapped = line_ends.peek().is_some() && line_ends.all(|line| line.trim_end().ends_with('\\'));
        let is_document = (inside_before.is_empty() && inside_after.starts_with(':'))
            || inside_before.starts_with(['#', '-', '|'])
            || ["\\n", "\n"].iter().any(|newline| inside_before.contains(newline))
            || ["\\n#", "\n#"].iter().any(|heading| inside_after.contains(heading));
        let other_words =
            words(inside_before).chain(words(inside_after)).filter(|word| !is_digits(word)).count();
        let quote = &text[string.inside.end..string.whole.end];
        let in_list = || {
            after.strip_prefix(',').is_some_and(|next| next.trim_start().starts_with(&format!("{quote}ADR")))
                || (before.trim_end().ends_with(&format!("{quote},")) && before.contains("ADR"))
        };
        // A script that lists the records' files works on them, and does not follow them.
        let is_listed_file = is_path
            && !inside_before.contains(' ')
            && !inside_after.contains(' ')
            && before.trim().is_empty()
            && after == ",";
        let is_title = TEST_TITLES.iter().any(|opener| before.trim_start().starts_with(opener));
        // A formatter moves a long string below its `=`.
        let above = line_before(text, (string.whole.start - before.len()).saturating_sub(1)).trim_end();
        let code_before =
            if before.trim().is_empty() && above.ends_with('=') { above } else { before.trim_end() };
        let is_input = !is_wrapped && (is_document || other_words < 2 || !is_message(code_before, after));
        !is_title
            && ((is_test && is_input)
                || inside_before.starts_with("# ")
                || (other_words == 0 && in_list())
                || is_listed_file)
    }
}

/// The word that `text` ends with, less any bracket or quote that opens it.
fn last_word(text: &str) -> &str {
    let word = text.rsplit(|c: char| c.is_whitespace() || "([\"".contains(c)).next().unwrap_or_default();
    word.trim_start_matches('\'')
}

/// The text from `start` on, up to `end` or as far as is read.
fn near(text: &str, start: usize, end: usize) -> &str {
    &text[start..text.floor_char_boundary(end.clamp(start, start + REACH))]
}

/// The part of its line that comes before `end`, as far as that is read.
fn line_before(text: &str, end: usize) -> &str {
    let end = text.floor_char_boundary(end);
    text[text.ceil_char_boundary(end.saturating_sub(REACH))..end].rsplit('\n').next().unwrap_or_default()
}

/// Whether a string in a test is a failure's message, going by the code on either side. Any other string there is
/// an input or an expected value.
fn is_message(before: &str, after: &str) -> bool {
    const EXPLAINING: &[&str] = &[
        "error", "errorf", "fatal", "fatalf", "fail", "panic", "skip", "reason", "message", "msg", "expect",
        "as", "because",
    ];
    let is_compared = ["in ", "not in ", "==", "!="].iter().any(|operator| after.starts_with(operator));
    let is_explaining =
        words(before).next_back().is_some_and(|word| has_word(EXPLAINING, word) || word.ends_with("Error"));
    !is_compared && (before.is_empty() || before.ends_with([',', '+']) || is_explaining)
}
