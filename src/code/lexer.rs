//! Finds comments and strings by a table of the ways in which a language writes them.

use std::collections::VecDeque;
use std::ops::Range;

use super::{Code, Kind, Reading, Token, interpolation, is_in_word, starts_line};

/// How many times over the text may be searched for ends that are not there. It keeps the work linear.
const MOST_PASSES: usize = 16;

#[derive(Clone, Copy)]
pub struct Syntax {
    /// Of the rules that fit at one place, the first counts.
    pub rules: &'static [Rule],
    pub is_guess: bool,
}

/// One way to write a comment or a string.
#[derive(Clone, Copy)]
pub struct Rule {
    pub kind: Kind,
    pub at: At,
    pub open: &'static str,
    pub end: End,
    /// What opens code inside it.
    pub holes: &'static [&'static str],
}

/// Where an opener counts.
#[derive(Clone, Copy)]
pub enum At {
    Anywhere,
    /// Not straight after a letter or a digit.
    WordStart,
    AfterSpace,
    LineStart,
    FileStart,
    /// Where a value may start, so that `/` is no division.
    Value,
    /// At the top of a file, or first on the line below a `:`.
    BlockStart,
    After(&'static str),
    /// After the `=` of an HTML attribute that takes code, such as `onclick` or `:title`.
    Binding,
}

#[derive(Clone, Copy)]
pub enum End {
    Line,
    /// The first line end with no backslash before it.
    LogicalLine,
    Quote(Quote),
    /// The closer that matches the opener.
    Nested(&'static str),
    /// A tag of these characters follows the opener, and the closer repeats it: `R"tag(` and `)tag"`.
    Tagged {
        tag: fn(char) -> bool,
        then: &'static str,
        close: [&'static str; 2],
    },
    /// The sign after the opener and a letter or two, or that bracket's partner: `%w[` and `]`.
    Delimited,
    /// After one character or escape. Any other `'` is code.
    Character,
    /// The next `/` outside a class, on the same line.
    Regex,
    /// The lines below, down to the one that repeats the word after the opener. Only a shell allows a space before it.
    Heredoc {
        may_be_spaced: bool,
    },
    /// The lines below that are indented further.
    Indented,
    /// Just before this text, or else the end of the file.
    Before(&'static str),
    /// Just before this text. What follows the opening tag is read as a file of that name.
    Embedded(&'static str, &'static str),
}

#[derive(Clone, Copy)]
pub struct Quote {
    pub close: &'static str,
    /// If it is the closing quote itself, that quote is escaped by doubling.
    pub escape: Option<u8>,
    pub wraps: bool,
    /// What opens interpolated code, which may have quotes of its own. Each ends in a bracket.
    pub holes: &'static [&'static str],
}

impl Syntax {
    pub fn opens_line_comment(&self, line: &str) -> bool {
        let rule = self.rules.iter().find(|rule| !rule.open.is_empty() && line.starts_with(rule.open));
        rule.is_some_and(|rule| {
            rule.kind == Kind::Comment && matches!(rule.end, End::Line | End::LogicalLine)
        })
    }
}

pub(super) fn read(syntax: &Syntax, text: &str) -> Reading {
    let mut lexer = Lexer {
        text,
        at: 0,
        code_end: 0,
        below: VecDeque::new(),
        budget: MOST_PASSES * text.len(),
        reading: Reading { is_doubtful: syntax.is_guess, ..Reading::default() },
    };
    let mut may_open = [false; 256];
    syntax
        .rules
        .iter()
        .filter_map(|rule| rule.open.bytes().next())
        .for_each(|b| may_open[usize::from(b)] = true);

    while let Some(&byte) = text.as_bytes().get(lexer.at) {
        if let Some(body) = lexer.below.pop_front_if(|body| body.span.start <= lexer.at) {
            lexer.take_body(body);
        } else if (lexer.at == 0 || may_open[usize::from(byte)])
            && syntax.rules.iter().any(|rule| lexer.take(rule))
        {
            continue;
        } else {
            // Outside a string too, a backslash takes the meaning from a quote or a `#`.
            let escapes = byte == b'\\' && text[lexer.at + 1..].starts_with(['"', '\'', '#', '\\']);
            lexer.at += 1 + usize::from(escapes);
            lexer.code_end = if byte.is_ascii_whitespace() { lexer.code_end } else { lexer.at };
        }
    }
    lexer.reading.is_doubtful |= lexer.budget == 0 && !text.is_empty();
    // A heredoc's body is read before the rest of its opening line.
    lexer.reading.interpolated.sort_by_key(|code| code.start);
    lexer.reading
}

struct Lexer<'a> {
    text: &'a str,
    at: usize,
    /// The end of the last thing that was neither space nor a comment.
    code_end: usize,
    /// The heredocs and the like that this line has opened.
    below: VecDeque<Token>,
    /// How many more bytes may be searched ahead of `at`.
    budget: usize,
    reading: Reading,
}

impl Lexer<'_> {
    /// Returns whether the rule fits here, and then moves past what it opens.
    fn take(&mut self, rule: &Rule) -> bool {
        let (text, start) = (self.text, self.at);
        if !text.as_bytes()[start..].starts_with(rule.open.as_bytes()) || !self.is_at(rule.at) {
            return false;
        }
        let from = start + rule.open.len();
        let rest = &text[from..];
        let until = |close: &str| rest.find(close).unwrap_or(rest.len());
        // Three lengths: the rest of the opener after `rule.open`, the inside, and the closer.
        let lengths = match rule.end {
            End::Line => Some((0, rest[..until("\n")].trim_end_matches('\r').len(), 0)),
            End::LogicalLine => Some((0, logical_line_length(rest), 0)),
            End::Before(close) => Some((0, until(close), 0)).filter(|_| rule.open.len() + until(close) > 0),
            End::Quote(quote) => Some(match quoted_length(rest, &quote) {
                Ok(inside) => (0, inside, quote.close.len()),
                Err(inside) if !quote.wraps => (0, inside, 0),
                Err(_) => self.unclosed(rest),
            }),
            End::Nested(close) => Some(
                nested_length(rest, rule.open, close, None)
                    .map_or_else(|| self.unclosed(rest), |inside| (0, inside, close.len())),
            ),
            End::Tagged { tag, then, close: [before, after] } => {
                let tag = &rest[..rest.chars().take(64).take_while(|c| tag(*c)).map(char::len_utf8).sum()];
                rest[tag.len()..].strip_prefix(then).map(|body| {
                    let close = [before, tag, after].concat();
                    body.find(&close).map_or_else(
                        || self.unclosed(rest),
                        |inside| (tag.len() + then.len(), inside, close.len()),
                    )
                })
            }
            End::Delimited => delimiters(rest).map(|(opener, close)| {
                nested_length(&rest[opener..], &rest[opener - 1..opener], close, Some(b'\\'))
                    .map_or_else(|| self.unclosed(rest), |inside| (opener, inside, 1))
            }),
            End::Character => character_length(rest).map(|inside| (0, inside, 1)),
            End::Regex => {
                self.line_ahead(from).and_then(|end| regex_length(&text[from..end])).map(|n| (0, n, 1))
            }
            End::Heredoc { may_be_spaced } => return self.open_heredoc(from, may_be_spaced, rule).is_some(),
            End::Indented => return self.open_indented(from).is_some(),
            End::Embedded(close, name) => return self.embed(from + until(close), name),
        };
        let Some((opener, inside, closer)) = lengths else { return false };
        let inside = from + opener..from + opener + inside;
        self.find_code_in(inside.clone(), rule);
        self.push(Token::new(rule.kind, start - self.prefix_length(rule)..inside.end + closer, inside));
        true
    }

    fn find_code_in(&mut self, string: Range<usize>, rule: &Rule) {
        if !rule.holes.is_empty() {
            let found = interpolation::code_in(&self.text[string.clone()], rule.holes);
            self.reading.interpolated.extend(found.iter().map(|code| moved(code, string.start)));
        }
    }

    fn is_at(&self, at: At) -> bool {
        let (before, code) = (&self.text[..self.at], &self.text[..self.code_end]);
        match at {
            At::Anywhere => true,
            At::WordStart => !before.ends_with(is_in_word),
            At::AfterSpace => before.is_empty() || before.ends_with(char::is_whitespace),
            At::LineStart => starts_line(before),
            At::FileStart => before.is_empty(),
            At::Value => {
                const KEYWORDS: &[&str] =
                    &["return", "case", "when", "if", "unless", "and", "or", "in", "split"];
                let is_last =
                    |word: &&str| code.strip_suffix(word).is_some_and(|rest| !rest.ends_with(is_in_word));
                starts_line(before)
                    || code.ends_with(['(', '[', '{', ',', ';', ':', '=', '!', '&', '|', '?', '~', '+'])
                    || (code.ends_with(['-', '>']) && before.ends_with(' '))
                    || KEYWORDS.iter().any(is_last)
            }
            At::BlockStart => starts_line(before) && (code.is_empty() || code.ends_with(':')),
            At::After(sign) => before.ends_with(sign),
            At::Binding => before.strip_suffix('=').is_some_and(|tag| {
                const SIGNS: &[&str] = &[":", "@", "v-", "x-on", "x-bind", "(", "[", "*"];
                let name = tag.rsplit(|c: char| c.is_whitespace() || c == '"').next().unwrap_or_default();
                // No event's name is as short as that of `once`.
                let is_event = name.strip_prefix("on").is_some_and(|event| event.len() > 2);
                is_event || SIGNS.iter().any(|sign| name.starts_with(sign))
            }),
        }
    }

    /// The `f` of `f"…"` and the `b` of `b'…'` belong to the string.
    fn prefix_length(&self, rule: &Rule) -> usize {
        let floor = self.reading.tokens.last().map_or(0, |last| last.span.end);
        let before = &self.text[floor..self.at];
        let rest = before.trim_end_matches(['b', 'f', 'r', 'u']);
        let is_prefix = rule.kind == Kind::String
            && rule.open.starts_with(['"', '\'', 'r'])
            && !rest.ends_with(is_in_word);
        if is_prefix { before.len() - rest.len() } else { 0 }
    }

    fn push(&mut self, token: Token) {
        self.at = token.span.end;
        self.code_end = if token.kind == Kind::Comment { self.code_end } else { self.at };
        if token.kind != Kind::Code && !token.span.is_empty() {
            self.reading.tokens.push(token);
        }
    }

    fn unclosed(&mut self, rest: &str) -> (usize, usize, usize) {
        self.reading.is_doubtful = true;
        (0, rest.len(), 0)
    }

    /// The end of the line that holds `from`, while the budget lasts.
    fn line_ahead(&mut self, from: usize) -> Option<usize> {
        let rest = self.text.get(from..).filter(|_| self.budget > 0)?;
        let length = rest.find('\n').unwrap_or(rest.len());
        self.budget = self.budget.saturating_sub(length + 1);
        Some(from + length)
    }

    fn open_heredoc(&mut self, from: usize, may_be_spaced: bool, rule: &Rule) -> Option<()> {
        let text = self.text;
        let quoted = text[from..].trim_start_matches(|c| c == '-' || c == '~' || (may_be_spaced && c == ' '));
        let rest = quoted.strip_prefix(['\'', '"', '\\']).unwrap_or(quoted);
        let (word, after) = rest.split_at(rest.find(|c| !is_in_word(c) && c != '-').unwrap_or(rest.len()));
        if !word.starts_with(|c: char| c.is_alphabetic() || c == '_') {
            return None;
        }
        let is_last = |line: &str| {
            line.trim()
                .strip_prefix(word)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with([';', ',', ')']))
        };
        // If no line below ends it, `<<` was the shift operator and no heredoc.
        let start = self.line_ahead(self.below.back().map_or(from, |body| body.span.end))? + 1;
        let mut line = start..self.line_ahead(start)?;
        while !is_last(&text[line.clone()]) {
            line = line.end + 1..self.line_ahead(line.end + 1)?;
        }
        let end = line.end - text[line].trim_start().len() + word.len();
        self.below.push_back(Token::bare(Kind::String, start..end));
        // In a shell, any quotes around the word make the body plain text.
        let is_shell = may_be_spaced && rule.open == "<<";
        if !(quoted.starts_with(['\'', '\\']) || (is_shell && quoted.starts_with('"'))) {
            self.find_code_in(start..end, rule);
        }
        self.at = text.len() - after.len()
            + usize::from(rest.len() < quoted.len() && after.starts_with(['\'', '"']));
        Some(())
    }

    fn open_indented(&mut self, from: usize) -> Option<()> {
        let text = self.text;
        let rest = text[from..].trim_start_matches(|c: char| c.is_ascii_digit() || c == '+' || c == '-');
        if !rest.trim_start_matches([' ', '\t']).starts_with(['\r', '\n', '#']) {
            return None;
        }
        let start = self.line_ahead(from)? + 1;
        let indent = |line: &str| line.len() - line.trim_start_matches(' ').len();
        let own = indent(text[..self.at].rsplit('\n').next()?);
        let lines = || text.get(start..).unwrap_or_default().split_inclusive('\n');
        let first = indent(lines().find(|line| !line.trim().is_empty())?);
        let belongs = |line: &&str| first > own && (line.trim().is_empty() || indent(line) >= first);
        let length: usize = lines().take_while(belongs).map(str::len).sum();
        self.below.push_back(Token::bare(Kind::String, start..start + length));
        self.at = from;
        Some(())
    }

    fn take_body(&mut self, body: Token) {
        if body.span.start == self.at {
            self.push(body);
        } else {
            // A string that started on the heredoc's opening line ran on into its body.
            self.reading.is_doubtful = true;
        }
    }

    fn embed(&mut self, end: usize, name: &str) -> bool {
        let start = self.text[self.at..end].find('>').map_or(end, |tag| self.at + tag + 1);
        let inner = Code::lexed(name, &self.text[start..end]);
        for token in inner.comments_and_strings() {
            self.push(Token::new(token.kind, moved(&token.span, start), moved(&token.inside, start)));
        }
        self.reading.interpolated.extend(inner.reading().interpolated.iter().map(|code| moved(code, start)));
        self.reading.is_doubtful |= inner.is_doubtful();
        self.at = end;
        true
    }
}

fn moved(span: &Range<usize>, by: usize) -> Range<usize> {
    by + span.start..by + span.end
}

/// The length of a string's inside, or how far it runs if it is never closed.
fn quoted_length(rest: &str, quote: &Quote) -> Result<usize, usize> {
    let (bytes, close) = (rest.as_bytes(), quote.close.as_bytes());
    // The bracket of the interpolation that is open, and how deep it is.
    let (mut at, mut bracket, mut depth) = (0, b'{', 0);
    while let Some(&byte) = bytes.get(at) {
        let ahead = &bytes[at..];
        let is_escape = Some(byte) == quote.escape && (byte != close[0] || ahead.get(1) == Some(&byte));
        at += match quote.holes.iter().find(|hole| depth == 0 && ahead.starts_with(hole.as_bytes())) {
            _ if byte == b'\n' && !quote.wraps => return Err(at),
            Some(hole) => {
                (bracket, depth) = (ahead[hole.len() - 1], 1);
                hole.len()
            }
            None if is_escape => 2 + usize::from(ahead[1..].starts_with(b"\r\n")),
            None if depth == 0 && ahead.starts_with(close) => return Ok(at),
            None => {
                let closer = if bracket == b'(' { b')' } else { b'}' };
                depth += if depth > 0 { i64::from(byte == bracket) - i64::from(byte == closer) } else { 0 };
                1
            }
        };
    }
    Err(rest.len())
}

fn nested_length(rest: &str, open: &str, close: &str, escape: Option<u8>) -> Option<usize> {
    let (mut at, mut depth) = (0, 0);
    loop {
        let ahead = rest.as_bytes().get(at..).filter(|ahead| !ahead.is_empty())?;
        (at, depth) = match ahead.starts_with(close.as_bytes()) {
            true if depth == 0 => return Some(at),
            true => (at + close.len(), depth - 1),
            false if ahead.starts_with(open.as_bytes()) => (at + open.len(), depth + 1),
            false => (at + 1 + usize::from(Some(ahead[0]) == escape), depth),
        };
    }
}

/// The length of `w[` in `%w[a b]`, and the closer.
fn delimiters(rest: &str) -> Option<(usize, &'static str)> {
    let letters = usize::from(rest.starts_with(|c: char| c.is_ascii_alphabetic()));
    let pair = ["()", "[]", "{}", "<>", "//", "||", "!!"]
        .into_iter()
        .find(|pair| rest[letters..].starts_with(&pair[..1]))?;
    Some((letters + 1, &pair[1..]))
}

fn character_length(rest: &str) -> Option<usize> {
    const LONGEST_ESCAPE: usize = r"\u{10FFFF}".len();
    match rest.chars().next()? {
        '\\' => (2..=LONGEST_ESCAPE).find(|at| rest.as_bytes().get(*at) == Some(&b'\'')),
        only => rest[only.len_utf8()..].starts_with('\'').then_some(only.len_utf8()),
    }
}

fn regex_length(line: &str) -> Option<usize> {
    let (mut bytes, mut in_class) = (line.bytes().enumerate(), false);
    while let Some((at, byte)) = bytes.next() {
        match byte {
            b'\\' => drop(bytes.next()),
            b'[' | b']' => in_class = byte == b'[',
            b'/' if !in_class => return Some(at),
            _ => {}
        }
    }
    None
}

fn logical_line_length(rest: &str) -> usize {
    let mut ends = rest.match_indices('\n').map(|(at, _)| rest[..at].trim_end_matches('\r'));
    ends.find(|line| (line.len() - line.trim_end_matches('\\').len()) % 2 == 0).unwrap_or(rest).len()
}
