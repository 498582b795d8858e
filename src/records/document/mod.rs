//! A record's file, parsed once. Each part knows its bytes in the source, so an editor never searches for it.

mod asciidoc;
mod attributes;
mod blocks;
mod front_matter;
mod loose_yaml;
mod markup;
mod rst;
mod sections;
mod source;
mod text;
mod toml;
mod value;
mod yaml;

use pulldown_cmark::{CodeBlockKind, Event, Tag};

pub use self::blocks::{Block, BlockKind};
pub use self::front_matter::FrontMatter;
pub use self::loose_yaml::split_items;
pub use self::markup::{Element, Format, Hint};
pub use self::sections::Topic;
pub use self::source::{Source, Span};
pub use self::text::{Inline, InlineKind, Text};
pub use self::value::{Entry, Value, ValueKind, key_name};
use crate::util::error::Result;

pub struct Document<'a> {
    pub source: Source<'a>,
    pub format: Format,
    pub front_matter: Option<FrontMatter>,
    /// The keys of the front matter, or else the attributes that stand in for it.
    pub keys: Vec<Entry>,
    /// All of the body as it is shown, with its code, tables and pictures.
    pub elements: Vec<Element<'a>>,
    /// Each with the position of the element that it comes before.
    pub hints: Vec<(usize, Hint)>,
    /// What the body says: its headings, paragraphs and rows.
    pub blocks: Vec<Block>,
}

impl<'a> Document<'a> {
    /// `text` has `\n` for line ends.
    pub fn parse(path: &str, text: &'a str) -> Result<Self> {
        let (source, format) = (Source::new(text), Format::of(path));
        if format == Format::AsciiDoc {
            asciidoc::require_within_limits(path, &source)?;
        }
        let front_matter = FrontMatter::find(text);
        let body = markup::parse(format, text, front_matter.as_ref().map_or(0, |front| front.span.end));
        let keys = match &front_matter {
            Some(front) => front.read(path, &source)?,
            None => attributes::read(&source, &body.attributes),
        };
        let blocks = blocks::of(&body.elements, &source);
        Ok(Self { source, format, front_matter, keys, elements: body.elements, hints: body.hints, blocks })
    }

    /// A file of keys alone.
    pub fn from_toml(text: &'a str) -> Result<Self, ::toml::de::Error> {
        let source = Source::new(text);
        let front = FrontMatter { span: 0..text.len(), keys: 0..text.len(), is_toml: true, is_closed: true };
        let (keys, format) = (toml::read(text, &source)?, Format::Markdown);
        Ok(Self {
            source,
            format,
            front_matter: Some(front),
            keys,
            elements: Vec::new(),
            blocks: Vec::new(),
            hints: Default::default(),
        })
    }

    /// The first key with one of these names, which are as [`key_name`] gives them.
    pub fn key(&self, names: &[&str]) -> Option<&Entry> {
        self.keys.iter().find(|entry| names.contains(&entry.key.as_str()))
    }

    pub fn fences(&self) -> Fences {
        Fences::among(&self.elements)
    }
}

/// The fenced examples of a text. What they hold is shown, and not meant.
#[derive(Default)]
pub struct Fences(Vec<Span>);

impl Fences {
    pub fn of(format: Format, text: &str) -> Self {
        Self::among(&markup::parse(format, text, 0).elements)
    }

    fn among(elements: &[Element<'_>]) -> Self {
        let is_fence =
            |event: &Event<'_>| matches!(event, Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))));
        Self(elements.iter().filter(|(event, _)| is_fence(event)).map(|(_, span)| span.clone()).collect())
    }

    pub fn contain(&self, offset: usize) -> bool {
        let next = self.0.get(self.0.partition_point(|fence| fence.end <= offset));
        next.is_some_and(|fence| fence.start <= offset)
    }
}

#[cfg(test)]
mod tests;
