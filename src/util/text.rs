//! Small helpers for text and repository paths.

use std::borrow::Borrow;

/// The 1-based line that holds byte `offset`.
pub fn line_at(text: &str, offset: usize) -> u32 {
    1 + newlines(&text.as_bytes()[..offset.min(text.len())])
}

pub fn newlines(bytes: &[u8]) -> u32 {
    u32::try_from(memchr::memchr_iter(b'\n', bytes).count()).unwrap_or(u32::MAX - 1)
}

/// The line end to use for lines that are added to the text.
pub fn line_end_of(text: &str) -> &'static str {
    match text.find('\r') {
        Some(_) if text.contains("\r\n") => "\r\n",
        Some(_) if !text.contains('\n') => "\r",
        _ => "\n",
    }
}

/// Lines with their 1-based numbers.
pub fn numbered(text: &str) -> impl Iterator<Item = (u32, &str)> {
    (1..).zip(text.lines())
}

/// "1 file", "2 files".
pub fn count(n: usize, noun: &str) -> String {
    format!("{n} {noun}{}", if n == 1 { "" } else { "s" })
}

/// Up to `limit` items, and how many more there are.
pub fn list<T: Borrow<str>>(items: &[T], limit: usize) -> String {
    match items.split_at_checked(limit) {
        Some((shown, rest)) if !rest.is_empty() => format!("{} and {} more", shown.join(", "), rest.len()),
        _ => items.join(", "),
    }
}

/// `src/pay.js:3`, or the file alone.
pub fn place(file: &str, line: Option<u32>) -> String {
    line.map_or_else(|| file.to_owned(), |line| format!("{file}:{line}"))
}

/// At most `limit` characters, with an ellipsis where it was cut.
pub fn clip(text: &str, limit: usize) -> String {
    match text.char_indices().nth(limit) {
        Some((cut, _)) => format!("{}…", &text[..cut]),
        None => text.to_owned(),
    }
}

/// Where `part` lies in `text`. It must be a slice of that very text.
pub fn range_in(text: &str, part: &str) -> std::ops::Range<usize> {
    let start = part.as_ptr().addr() - text.as_ptr().addr();
    start..start + part.len()
}

/// Whether the span is no part of a longer word.
pub fn is_whole_word(text: &str, span: std::ops::Range<usize>, is_in_word: impl Fn(char) -> bool) -> bool {
    !text[..span.start].ends_with(&is_in_word) && !text[span.end..].starts_with(&is_in_word)
}

pub fn strip_prefix_ignore_case<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    let (start, rest) = text.split_at_checked(prefix.len())?;
    start.eq_ignore_ascii_case(prefix).then_some(rest)
}

/// One argument of a command that the user is told to run.
pub fn shell_word(word: &str) -> String {
    let plain = |c: char| c.is_ascii_alphanumeric() || "-_./:@=+,".contains(c);
    if !word.is_empty() && word.chars().all(plain) {
        word.to_owned()
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}

/// `str::rsplit_once` for one ASCII byte, which on short paths is several times faster.
pub fn split_last(text: &str, separator: u8) -> Option<(&str, &str)> {
    text.bytes().rposition(|byte| byte == separator).map(|at| (&text[..at], &text[at + 1..]))
}

pub fn file_name(path: &str) -> &str {
    split_last(path, b'/').map_or(path, |(_, name)| name)
}

/// The folder of a path; empty at the root.
pub fn parent(path: &str) -> &str {
    split_last(path, b'/').map_or("", |(folder, _)| folder)
}

/// The folders above a path, nearest first and the root last.
pub fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(parent(path)), |folder| (!folder.is_empty()).then(|| parent(folder)))
}

/// The path itself, and then the folders above it.
pub fn with_ancestors(path: &str) -> impl Iterator<Item = &str> {
    std::iter::once(path).chain(ancestors(path))
}

pub fn extension(path: &str) -> &str {
    split_last(file_name(path), b'.').map_or("", |(_, extension)| extension)
}

/// Whether `path` is `folder` or lies below it.
pub fn is_within(path: &str, folder: &str) -> bool {
    folder.is_empty()
        || path.strip_prefix(folder).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// `relative` as seen from `folder`, with `.` and `..` resolved. A leading `/` starts at the root.
pub fn join(folder: &str, relative: &str) -> String {
    let start = if relative.starts_with('/') { "" } else { folder };
    let mut parts = Vec::new();
    for part in start.split('/').chain(relative.split('/')) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()),
            name => parts.push(name),
        }
    }
    parts.join("/")
}

pub fn has_word(words: &[&str], word: &str) -> bool {
    words.iter().any(|known| known.eq_ignore_ascii_case(word))
}

const MARKUP_EXTENSIONS: &[&str] = &["md", "markdown", "mdx", "adoc", "asciidoc", "rst"];

pub fn is_markup(path: &str) -> bool {
    has_word(MARKUP_EXTENSIONS, extension(path))
}

/// The way from the file `from` to the file `to`, as a link writes it.
pub fn link_target(from: &str, to: &str) -> String {
    const UNSAFE: &percent_encoding::AsciiSet = &percent_encoding::CONTROLS
        .add(b' ')
        .add(b'(')
        .add(b')')
        .add(b'<')
        .add(b'>')
        .add(b'[')
        .add(b']')
        .add(b'#')
        .add(b'?')
        .add(b'%')
        .add(b'`')
        .add(b'|')
        .add(b'\\');
    let (steps, shared) =
        ancestors(from).enumerate().find(|(_, folder)| is_within(to, folder)).unwrap_or_default();
    "../".repeat(steps)
        + &percent_encoding::utf8_percent_encode(to[shared.len()..].trim_start_matches('/'), UNSAFE)
            .to_string()
}

/// Text for a Markdown file that people also read as it is.
pub fn escape_markdown(text: &str) -> String {
    text.chars().flat_map(|c| "\\`*_[]<>|".contains(c).then_some('\\').into_iter().chain([c])).collect()
}
