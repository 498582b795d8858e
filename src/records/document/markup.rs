//! The three formats, each read by its own parser into the same elements: those of CommonMark.

use pulldown_cmark::{
    BlockQuoteKind, CodeBlockKind, CowStr, Event, HeadingLevel, LinkType, Options, Parser, Tag,
};

use super::{Source, Span, asciidoc, rst};
use crate::util::text::{extension, has_word};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Markdown,
    AsciiDoc,
    ReStructuredText,
}

impl Format {
    pub fn of(path: &str) -> Self {
        match extension(path) {
            name if has_word(&["adoc", "asciidoc"], name) => Self::AsciiDoc,
            name if has_word(&["rst"], name) => Self::ReStructuredText,
            _ => Self::Markdown,
        }
    }
}

pub type Element<'a> = (Event<'a>, Span);

/// `:name: value`, in AsciiDoc or reStructuredText.
pub struct Attribute {
    pub name: Span,
    pub value: Span,
}

/// What a reader is shown, and CommonMark has no element for.
pub enum Hint {
    /// A name that links can lead to.
    Anchor(String),
    /// The heading of an admonition.
    Label(String),
    /// How a list counts, if not in digits: `a`, `A`, `i` or `I`.
    Letters(char),
    /// How many columns and rows a table's cell spans.
    Covers { columns: usize, rows: usize },
}

#[derive(Default)]
pub struct Body<'a> {
    pub elements: Vec<Element<'a>>,
    pub hints: Vec<(usize, Hint)>,
    pub attributes: Vec<Attribute>,
    depth: usize,
}

/// What is nested more deeply is kept as plain text, so that no input can exhaust the stack.
pub const DEEPEST: usize = 24;

/// Parses the text from the offset `start` on.
pub fn parse(format: Format, text: &str, start: usize) -> Body<'_> {
    match format {
        Format::Markdown => markdown(text, start),
        Format::AsciiDoc => asciidoc::parse(text, start),
        Format::ReStructuredText => rst::parse(text, start),
    }
}

fn markdown(text: &str, start: usize) -> Body<'_> {
    let options = Options::ENABLE_TABLES
        | Options::ENABLE_STRIKETHROUGH
        | Options::ENABLE_TASKLISTS
        | Options::ENABLE_FOOTNOTES
        | Options::ENABLE_GFM;
    let events = Parser::new_ext(&text[start..], options).into_offset_iter();
    let elements = events.map(|(event, span)| (event, start + span.start..start + span.end)).collect();
    Body { elements, ..Body::default() }
}

/// An element that has been started, and must be ended.
#[must_use]
pub struct Open(Element<'static>);

/// For the formats whose parsers give a tree.
impl<'a> Body<'a> {
    pub fn open(&mut self, tag: Tag<'a>, span: &Span) -> Open {
        let end = Open((Event::End(tag.to_end()), span.clone()));
        self.elements.push((Event::Start(tag), span.clone()));
        end
    }

    pub fn close(&mut self, Open(end): Open) {
        self.elements.push(end);
    }

    /// Gives a hint to the element that is added next.
    pub fn hint(&mut self, hint: Hint) {
        self.hints.push((self.elements.len(), hint));
    }

    /// `written` is the source of a numbered list, which may count `(a)`, `(b)`.
    pub fn hint_numbering(&mut self, written: &str) {
        if let [first @ (b'a' | b'A' | b'i' | b'I'), b'.' | b')', ..] =
            written.trim_start_matches([' ', '(']).as_bytes()
        {
            self.hint(Hint::Letters(char::from(*first)));
        }
    }

    pub fn words(&mut self, words: &str, span: Span) {
        self.elements.push((Event::Text(owned(words)), span));
    }

    /// Lines of running text that start at the offset `start`, each without its indent.
    pub fn lines(&mut self, lines: &str, start: usize) {
        let mut offset = start;
        for (index, line) in lines.split('\n').enumerate() {
            let (words, end) = (if index > 0 { line.trim_start() } else { line }, offset + line.len());
            let is_broken = matches!(self.elements.last(), Some((Event::HardBreak, _)));
            self.elements.extend((index > 0 && !is_broken).then(|| (Event::SoftBreak, offset - 1..offset)));
            if !words.is_empty() {
                self.words(words, end - words.len()..end);
            }
            offset = end + 1;
        }
    }

    pub fn code_span(&mut self, code: &str, span: Span) {
        self.elements
            .push((Event::Code(owned(&code.split_whitespace().collect::<Vec<_>>().join(" "))), span));
    }

    pub fn example(&mut self, language: &str, code: &str, span: &Span) {
        let block = self.open(Tag::CodeBlock(CodeBlockKind::Fenced(owned(language))), span);
        self.words(code, span.clone());
        self.close(block);
    }

    pub fn picture(&mut self, target: &str, description: &str, span: &Span) {
        let (title, id) = ("".into(), "".into());
        let picture =
            self.open(Tag::Image { link_type: LinkType::Inline, dest_url: owned(target), title, id }, span);
        self.words(description, span.clone());
        self.close(picture);
    }
}

/// What walks such a tree, and fills a body.
pub trait TreeWriter<'a> {
    fn source(&self) -> &Source<'a>;
    fn body(&mut self) -> &mut Body<'a>;

    fn within(&mut self, tag: Tag<'a>, span: &Span, write: impl FnOnce(&mut Self)) {
        let open = self.body().open(tag, span);
        self.nested(span, write);
        self.body().close(open);
    }

    /// Writes one level deeper, or keeps `span` as plain text if that is too deep.
    fn nested(&mut self, span: &Span, write: impl FnOnce(&mut Self)) {
        self.body().depth += 1;
        if self.body().depth < DEEPEST {
            write(self)
        } else {
            let written = self.source().get(span);
            self.body().lines(written, span.start)
        }
        self.body().depth -= 1;
    }
}

fn owned(text: &str) -> CowStr<'static> {
    text.to_owned().into()
}

pub fn link(target: &str) -> Tag<'static> {
    Tag::Link { link_type: LinkType::Inline, dest_url: owned(target), title: "".into(), id: "".into() }
}

pub fn heading(rank: usize) -> Tag<'static> {
    let level = HeadingLevel::try_from(rank).unwrap_or(HeadingLevel::H6);
    Tag::Heading { level, id: None, classes: Vec::new(), attrs: Vec::new() }
}

/// `None` for a name that is no admonition's.
pub fn admonition(name: &str) -> Option<Tag<'static>> {
    Some(Tag::BlockQuote(Some(match name.to_lowercase().as_str() {
        "note" | "admonition" | "seealso" => BlockQuoteKind::Note,
        "tip" | "hint" => BlockQuoteKind::Tip,
        "important" | "attention" => BlockQuoteKind::Important,
        "warning" => BlockQuoteKind::Warning,
        "caution" | "danger" | "error" => BlockQuoteKind::Caution,
        _ => return None,
    })))
}
