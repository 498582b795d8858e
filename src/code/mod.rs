//! Tells the comments and strings of a source file from its code.

mod directives;
pub mod imports;
mod interpolation;
mod languages;
mod lexer;
pub mod names;
pub mod tree;

use std::cell::OnceCell;
use std::ops::Range;

pub use directives::is_directive;
use lexer::Syntax;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Code,
    /// A docstring is one too.
    Comment,
    /// Any text that the program holds: also a regular expression, a heredoc, JSX text or a property's value.
    String,
}

/// A comment, a string, or one word or sign of code.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Token {
    pub kind: Kind,
    pub span: Range<usize>,
    /// The same as `span`, unless code is interpolated: a string then comes in pieces, and this is all of it.
    pub whole: Range<usize>,
    /// `whole` without its quotes or comment marks.
    pub inside: Range<usize>,
}

impl Token {
    fn new(kind: Kind, span: Range<usize>, inside: Range<usize>) -> Self {
        Self { kind, whole: span.clone(), span, inside }
    }

    fn bare(kind: Kind, span: Range<usize>) -> Self {
        Self::new(kind, span.clone(), span)
    }

    /// Whether it is a string with a closing quote, as a heredoc and JSX text are not.
    pub fn is_quoted(&self) -> bool {
        self.kind == Kind::String && self.inside.end < self.whole.end
    }
}

/// The comments and strings of a text, in order.
#[derive(Default)]
struct Reading {
    tokens: Vec<Token>,
    /// The code inside those strings. A syntax tree has none, since it cuts a string into pieces.
    interpolated: Vec<Range<usize>>,
    is_doubtful: bool,
}

impl Reading {
    fn around(&self, offset: usize) -> Option<&Token> {
        let next = self.tokens.get(self.tokens.partition_point(|token| token.span.end <= offset));
        next.filter(|token| token.span.start <= offset)
    }
}

/// A source file. It is not read until a question needs that.
pub struct Code<'a> {
    pub path: &'a str,
    pub text: &'a str,
    is_parsed: bool,
    syntax: OnceCell<Syntax>,
    by_lexer: OnceCell<Reading>,
    by_tree: OnceCell<Reading>,
    passages: OnceCell<Vec<Range<usize>>>,
}

impl<'a> Code<'a> {
    /// Read by its syntax tree if its language has a grammar, and else by the lexer.
    pub fn parsed(path: &'a str, text: &'a str) -> Self {
        Self {
            path,
            text,
            is_parsed: true,
            syntax: OnceCell::new(),
            by_lexer: OnceCell::new(),
            by_tree: OnceCell::new(),
            passages: OnceCell::new(),
        }
    }

    /// Read by the lexer alone, which is many times faster but takes JSX text for code.
    pub fn lexed(path: &'a str, text: &'a str) -> Self {
        Self { is_parsed: false, ..Self::parsed(path, text) }
    }

    fn syntax(&self) -> &Syntax {
        self.syntax.get_or_init(|| languages::of(self.path, self.text))
    }

    fn by_lexer(&self) -> &Reading {
        self.by_lexer.get_or_init(|| lexer::read(self.syntax(), self.text))
    }

    fn reading(&self) -> &Reading {
        if !self.is_parsed || tree::grammar(self.path).is_none() {
            return self.by_lexer();
        }
        self.by_tree.get_or_init(|| {
            let guess = || Reading { is_doubtful: true, ..lexer::read(self.syntax(), self.text) };
            tree::read(self.path, self.text).unwrap_or_else(guess)
        })
    }

    /// Whether the kinds are a guess: the language is unknown, the syntax is broken, or a string never ends.
    pub fn is_doubtful(&self) -> bool {
        self.reading().is_doubtful
    }

    /// In order. Whatever lies between them is code.
    pub fn comments_and_strings(&self) -> &[Token] {
        &self.reading().tokens
    }

    /// The comment or string that holds this byte.
    pub fn around(&self, offset: usize) -> Option<&Token> {
        self.reading().around(offset)
    }

    pub fn kind_at(&self, offset: usize) -> Kind {
        self.around(offset).map_or(Kind::Code, |token| token.kind)
    }

    /// Whether this byte is code, also if a string holds that code.
    pub fn is_run_at(&self, offset: usize) -> bool {
        let inner = &self.reading().interpolated;
        let next = inner.get(inner.partition_point(|code| code.end <= offset));
        self.around(offset).is_none() || next.is_some_and(|code| code.start <= offset)
    }

    /// Whether the line that starts here is a comment from its first character on.
    /// A long string may hold a script, and that script's comments count too.
    pub fn is_comment_line(&self, start: usize) -> bool {
        let line = self.text[start..].trim_start_matches([' ', '\t']);
        if self.syntax().opens_line_comment(line) {
            return true;
        }
        // JSX puts its comments in braces.
        let first = self.text.len() - line.len() + usize::from(line.starts_with("{/*"));
        // The lexer may take JSX text for a comment, but it misses none. So plain code is not parsed.
        if !self.by_lexer().is_doubtful && self.by_lexer().around(first).is_none() {
            return false;
        }
        self.around(first).is_some_and(|token| {
            token.kind == Kind::Comment
                || (token.inside.start <= start && languages::UNKNOWN.opens_line_comment(line))
        })
    }

    /// What reads as one text around this byte: a string, or a comment with those on the lines next to it.
    pub fn passage(&self, offset: usize) -> Option<Range<usize>> {
        let passages = self.passages.get_or_init(|| {
            let starts_line = |at: usize| starts_line(&self.text[..at]);
            let goes_on = |above: &Token, below: &Token| {
                let between = &self.text[above.span.end..below.span.start];
                [above.kind, below.kind] == [Kind::Comment; 2]
                    && between.trim_matches([' ', '\t', '\r']) == "\n"
                    && starts_line(above.span.start)
            };
            let runs = self.comments_and_strings().chunk_by(goes_on);
            runs.map(|run| run[0].span.start..run[run.len() - 1].span.end).collect()
        });
        let found = passages.get(passages.partition_point(|passage| passage.end <= offset));
        found.filter(|passage| passage.start <= offset).cloned()
    }

    /// Everything but the white space between tokens, in order.
    pub fn tokens(&self) -> impl Iterator<Item = Token> {
        let (mut others, mut at) = (self.comments_and_strings().iter().peekable(), 0);
        std::iter::from_fn(move || {
            let end = others.peek().map_or(self.text.len(), |next| next.span.start);
            let code = self.text[at..end].trim_start();
            let token = match code.chars().next() {
                Some(first) => {
                    let start = end - code.len();
                    Token::bare(Kind::Code, start..start + token_length(code, first))
                }
                None => others.next()?.clone(),
            };
            at = token.span.end;
            Some(token)
        })
    }
}

/// Whether what follows this text is the first thing on its line.
fn starts_line(before: &str) -> bool {
    before.trim_end_matches([' ', '\t']).chars().next_back().is_none_or(|last| last == '\n')
}

fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '$'
}

fn token_length(code: &str, first: char) -> usize {
    match first {
        _ if is_in_word(first) => code.find(|c| !is_in_word(c)).unwrap_or(code.len()),
        // `=-` is two signs, but `++`, `->` and `==` are one.
        _ if "+-*/%&|^<>=!?:.".contains(first) => 1 + usize::from(code[1..].starts_with([first, '=', '>'])),
        _ => first.len_utf8(),
    }
}

#[cfg(test)]
mod tests;
