//! AsciiDoc's tree as elements. Includes are never followed, and the text of every condition is read.

use std::collections::HashMap;

use asciidoc_parser::blocks::{
    Block, FindBlocks, IsBlock, ListBlock, ListItem, ListItemMarker, ListType, SimpleBlockStyle, TableBlock,
    TableCellContent,
};
use asciidoc_parser::inlines::{InlineNode, RefVariant, StyleVariant};
use asciidoc_parser::parser::ModificationContext;
use asciidoc_parser::{HasSpan, Parser};
use pulldown_cmark::{CodeBlockKind, Event, Tag};

use super::markup::{self, Attribute, Body, Hint, TreeWriter};
use super::{Source, Span};
use crate::util::error::{Error, Result};
use crate::util::text::is_markup;

/// The parser's memory grows with the square of the attributes, and its time with the square of a paragraph.
pub fn require_within_limits(path: &str, source: &Source<'_>) -> Result<()> {
    const MOST_ATTRIBUTES: usize = 500;
    const LONGEST_PARAGRAPH: usize = 64 << 10;
    let (masked, _) = mask(source, 0);
    let (mut attributes, mut paragraph, mut listing) = (0, 0, None);
    for line in masked.lines().map(str::trim_end) {
        listing = match listing {
            Some(delimiter) => (line != delimiter).then_some(delimiter),
            None => listing_delimiter(line),
        };
        let opens_a_block = line.is_empty() || line.starts_with(['|', '*', '-', '.']);
        paragraph =
            if listing.is_some() { 0 } else { line.len() + if opens_a_block { 0 } else { paragraph } };
        let name = line.strip_prefix(':').and_then(|rest| rest.split_once(':'));
        attributes += usize::from(name.is_some_and(|(name, _)| !name.is_empty() && !name.contains(' ')));
        if attributes > MOST_ATTRIBUTES {
            let cause = format!("{path} sets more than the limit of {MOST_ATTRIBUTES} attributes");
            return Err(Error::new(cause, "move most of them to a file that it includes"));
        }
        if paragraph > LONGEST_PARAGRAPH {
            let cause = format!("a paragraph of {path} is over the limit of 64 KiB");
            return Err(Error::new(cause, "split it with blank lines, or put it between two `----` lines"));
        }
    }
    Ok(())
}

/// The line that closes the block of plain text which this line opens.
fn listing_delimiter(line: &str) -> Option<&str> {
    let is_rule = |mark: char| line.len() >= 4 && line.chars().all(|c| c == mark);
    line.starts_with("```").then_some("```").or(['-', '.', '+'].into_iter().any(is_rule).then_some(line))
}

pub fn parse(text: &str, start: usize) -> Body<'_> {
    let source = Source::new(text);
    let (masked, underlined) = mask(&source, start);
    let mut writer =
        Writer { source, body: Body::default(), parser: parser(), start, underlined, pictures_folder: "" };
    let document = writer.parser.parse(&masked);
    let header = document.header();
    let mut attributes = header.attributes().peekable();
    if let Some(title) = header.title_source().map(|title| writer.span(title)) {
        while let Some(above) =
            attributes.next_if(|attribute| writer.span(attribute.span()).start < title.start)
        {
            writer.attribute(above);
        }
        writer.heading(1, &title, &writer.source.lines_of(&title));
    }
    // The two lines below the title are meant for an author and a revision, but teams often put the status there.
    let credits = [header.author_line().map(HasSpan::span), header.revision_line().map(HasSpan::span)];
    credits.into_iter().flatten().for_each(|line| writer.paragraph_of(&writer.span(line)));
    attributes.for_each(|attribute| writer.attribute(attribute));
    writer.blocks(document.child_blocks());
    writer.body
}

/// The parser's own limit on nesting is too high for the stack of a worker thread.
fn parser() -> Parser {
    Parser::default().with_intrinsic_attribute("max-block-nesting", "12", ModificationContext::ApiOnly)
}

/// The body as the parser is to see it, byte for byte, and the rank of each underlined heading by its offset.
/// The parser would drop a directive's line and so move all offsets, and it does not know underlined headings.
fn mask(source: &Source<'_>, start: usize) -> (String, HashMap<usize, usize>) {
    const DIRECTIVES: [&str; 5] = ["include::", "ifdef::", "ifndef::", "ifeval::", "endif::"];
    let (mut masked, mut underlined) = (String::new(), HashMap::new());
    let (mut above, mut is_first_line, mut is_in_listing) = ("", true, false);
    for line in source.text[start..].split_inclusive('\n') {
        let rule = line.trim_end();
        let rank = "=-~".chars().position(|mark| rule.len() > 2 && rule.chars().all(|c| c == mark));
        let is_title =
            is_first_line && above.starts_with(char::is_alphanumeric) && above.chars().count() == rule.len();
        if let Some(rank) = rank.filter(|_| is_title && !is_in_listing) {
            underlined.insert(source.span_of(above).start, rank + 1);
            masked.push_str(&"\n".repeat(line.len()));
        } else if DIRECTIVES.iter().any(|name| line.trim_start_matches('\\').starts_with(name)) {
            masked.extend(["//", &line[2..]]);
        } else {
            is_in_listing ^= rank == Some(1) && rule.len() > 3;
            masked.push_str(line);
        }
        (is_first_line, above) = (above.is_empty(), rule);
    }
    (masked, underlined)
}

struct Writer<'a> {
    source: Source<'a>,
    body: Body<'a>,
    parser: Parser,
    /// Where in the source the text starts that the parser was given.
    start: usize,
    underlined: HashMap<usize, usize>,
    pictures_folder: &'a str,
}

impl<'a> TreeWriter<'a> for Writer<'a> {
    fn source(&self) -> &Source<'a> {
        &self.source
    }

    fn body(&mut self) -> &mut Body<'a> {
        &mut self.body
    }
}

impl<'a> Writer<'a> {
    fn span(&self, span: asciidoc_parser::Span<'_>) -> Span {
        let offset = |at: usize| self.source.text.floor_char_boundary(self.start + at);
        offset(span.byte_offset())..offset(span.byte_offset() + span.data().len())
    }

    fn blocks<'b>(&mut self, blocks: impl IntoIterator<Item = &'b Block<'b>>) {
        blocks.into_iter().for_each(|block| self.block(block));
    }

    fn block<'b>(&mut self, block: &'b Block<'b>) {
        let span = self.span(block.span());
        block.id().into_iter().for_each(|id| self.body.hint(Hint::Anchor(id.to_owned())));
        if let Some(title) = block.title_source().map(|title| self.span(title)) {
            self.within(Tag::Paragraph, &title, |this| {
                this.within(Tag::Strong, &title, |this| this.markup(&title))
            });
        }
        match block {
            _ if block.declared_style() == Some("comment") || &*block.raw_context() == "comment" => {}
            Block::Section(section) => {
                let title = self.span(section.section_title_source());
                self.heading(section.level() + 1, &title, &self.source.lines_of(&title));
                self.blocks(section.child_blocks());
            }
            Block::Simple(simple) => {
                let words = self.span(simple.content().original());
                match (simple.style(), self.underlined.get(&words.start).copied()) {
                    (_, Some(rank)) => {
                        let underline = self.source.line(self.source.line_at(words.start) + 1);
                        self.heading(rank, &words, &(words.start..underline.end))
                    }
                    (SimpleBlockStyle::Paragraph, _) => self.paragraph(simple.content().inlines(), &words),
                    (SimpleBlockStyle::Literal, _) if block.declared_style().is_none() => {
                        let lines = self.source.lines_of(&words);
                        let tag = Tag::CodeBlock(CodeBlockKind::Indented);
                        self.within(tag, &lines, |this| {
                            this.body.words(this.source.get(&lines), lines.clone())
                        });
                    }
                    _ => self.body.example(language(block), self.source.get(&words), &span),
                }
            }
            Block::RawDelimited(raw) => self.body.example(
                language(block),
                self.source.get(&self.span(raw.content().original())),
                &span,
            ),
            Block::List(list) => self.list(list, &span),
            Block::Table(table) => self.table(table, &span),
            Block::Media(media) => self.within(Tag::Paragraph, &span, |this| {
                let description = media.macro_attrlist().named_or_positional_attribute("alt", 1);
                this.picture(media.resolved_target(), description.map_or("", |alt| alt.value()), &span)
            }),
            Block::Admonition(note) => self.quotation(markup::admonition(note.name()), block, &span),
            Block::Quote(quote) => {
                let credit =
                    Vec::from_iter(quote.attribution().into_iter().chain(quote.citetitle())).join(", ");
                if !credit.is_empty() {
                    self.body.hint(Hint::Label(credit));
                }
                self.quotation(None, block, &span)
            }
            Block::DocumentAttribute(attribute) => self.attribute(attribute),
            Block::Break(_) => self.body.elements.push((Event::Rule, span)),
            _ => self.blocks(block.child_blocks()),
        }
    }

    /// A picture's path starts from the folder that `:imagesdir:` names.
    fn picture(&mut self, target: &str, description: &str, span: &Span) {
        let is_relative =
            !self.pictures_folder.is_empty() && !target.starts_with('/') && !target.contains(':');
        let folder = if is_relative { format!("{}/", self.pictures_folder) } else { String::new() };
        self.body.picture(&(folder + target), description, span);
    }

    fn heading(&mut self, rank: usize, title: &Span, whole: &Span) {
        self.within(markup::heading(rank), whole, |this| this.markup(title));
    }

    fn paragraph(&mut self, inlines: &[InlineNode<'_>], span: &Span) {
        self.within(Tag::Paragraph, span, |this| this.inlines(inlines));
    }

    fn paragraph_of(&mut self, span: &Span) {
        self.within(Tag::Paragraph, span, |this| this.markup(span));
    }

    fn quotation<'b>(&mut self, admonition: Option<Tag<'a>>, block: &'b Block<'b>, span: &Span) {
        self.within(admonition.unwrap_or(Tag::BlockQuote(None)), span, |this| {
            block.inlines().into_iter().for_each(|inlines| this.paragraph(inlines, span));
            this.blocks(block.child_blocks());
        });
    }

    /// Shown as an item of a list, "name: value", and so read like any other field.
    fn attribute<'b>(&mut self, attribute: &'b asciidoc_parser::document::Attribute<'b>) {
        let (span, name) = (self.span(attribute.span()), self.span(*attribute.name()));
        let value = attribute.raw_value().map_or(name.end + 1..name.end + 1, |value| self.span(value));
        if self.source.get(&name) == "imagesdir" {
            self.pictures_folder = self.source.get(&value).trim_end_matches('/');
        }
        self.body.attributes.push(Attribute { name: name.clone(), value: value.clone() });
        self.within(Tag::List(None), &span, |this| {
            this.within(Tag::Item, &span, |this| {
                this.body.words(this.source.get(&name), name.clone());
                this.body.words(": ", name.end..value.start);
                this.markup(&value);
            })
        });
    }

    fn list<'b>(&mut self, list: &'b ListBlock<'b>, span: &Span) {
        let is_numbered = matches!(list.type_(), ListType::Ordered | ListType::Callout);
        let first = is_numbered.then(|| list.start().and_then(|start| start.try_into().ok()).unwrap_or(1));
        if is_numbered {
            self.body.hint_numbering(self.source.get(span));
        }
        self.within(Tag::List(first), span, |this| {
            for block in list.child_blocks() {
                let Block::ListItem(item) = block else { continue };
                this.within(Tag::Item, &this.span(block.span()), |this| this.item(item));
            }
        });
    }

    fn item<'b>(&mut self, item: &'b ListItem<'b>) {
        let span = self.span(item.span());
        self.body.elements.extend(item.checkbox().map(|is_ticked| (Event::TaskListMarker(is_ticked), span)));
        if let ListItemMarker::DefinedTerm { term, marker, .. } = item.list_item_marker() {
            self.inlines(term.inlines());
            self.body.words(": ", self.span(marker));
        }
        let mut blocks = item.child_blocks().peekable();
        let is_text =
            |block: &&Block<'_>| matches!(block, Block::Simple(_)) && !item.has_empty_principal_text();
        self.inlines(blocks.next_if(is_text).and_then(IsBlock::inlines).unwrap_or_default());
        self.blocks(blocks);
    }

    fn table<'b>(&mut self, table: &'b TableBlock<'b>, span: &Span) {
        let header = table.header_row().map(|row| (Tag::TableHead, row));
        let others = table.body_rows().iter().chain(table.footer_row()).map(|row| (Tag::TableRow, row));
        self.within(Tag::Table(Vec::new()), span, |this| {
            for (tag, row) in header.into_iter().chain(others) {
                let cells: Vec<Span> = row.cells().iter().map(|cell| this.span(cell.span())).collect();
                let Some((first, last)) = cells.first().zip(cells.last()) else { continue };
                this.within(tag, &this.source.lines_of(&(first.start..last.end)), |this| {
                    for (cell, span) in row.cells().iter().zip(&cells) {
                        if cell.colspan() > 1 || cell.rowspan() > 1 {
                            this.body.hint(Hint::Covers { columns: cell.colspan(), rows: cell.rowspan() });
                        }
                        this.within(Tag::TableCell, span, |this| match cell.content() {
                            TableCellContent::Simple(content) => this.inlines(content.inlines()),
                            TableCellContent::AsciiDoc(inner) => this.blocks(inner.blocks()),
                        });
                    }
                });
            }
        });
    }

    /// A title or a value, which the tree has only as its source.
    fn markup(&mut self, span: &Span) {
        let written = self.source.get(span);
        let parsed = written.contains(['[', '<', '`', '*', '_', '+']).then(|| self.parser.parse(written));
        match Vec::from_iter(parsed.iter().flat_map(|document| document.child_blocks()))[..] {
            [Block::Simple(simple)] if simple.content().original().data() == written => {
                let start = std::mem::replace(&mut self.start, span.start);
                self.inlines(simple.content().inlines());
                self.start = start;
            }
            _ => self.body.lines(written, span.start),
        }
    }

    fn enclosed(&mut self, [opening, closing]: [&str; 2], nodes: &[InlineNode<'_>], span: &Span) {
        self.body.words(opening, span.start..span.start);
        self.inlines(nodes);
        self.body.words(closing, span.end..span.end);
    }

    fn inlines(&mut self, nodes: &[InlineNode<'_>]) {
        for node in nodes {
            let span = self.span(node.span());
            let written = self.source.get(&span);
            match node {
                InlineNode::Text { value, .. } | InlineNode::Raw { value, .. } if **value != *written => {
                    self.body.words(value, span)
                }
                InlineNode::Styled(styled) => match styled.variant {
                    StyleVariant::Code => self.body.code_span(inside_code_marks(written), span),
                    _ if styled.roles.iter().any(|role| &**role == "line-through") => {
                        self.within(Tag::Strikethrough, &span, |this| this.inlines(&styled.children))
                    }
                    StyleVariant::DoubleQuote => self.enclosed(["“", "”"], &styled.children, &span),
                    StyleVariant::SingleQuote => self.enclosed(["‘", "’"], &styled.children, &span),
                    style => {
                        let tag = match style {
                            StyleVariant::Strong => Tag::Strong,
                            StyleVariant::Superscript => Tag::Superscript,
                            StyleVariant::Subscript => Tag::Subscript,
                            _ => Tag::Emphasis,
                        };
                        self.within(tag, &span, |this| this.inlines(&styled.children))
                    }
                },
                InlineNode::Ref(link) => {
                    let target = link.target.trim_end_matches('#');
                    let is_anchor =
                        link.variant == RefVariant::Xref && !link.target.contains('#') && !is_markup(target);
                    let tag = markup::link(&[if is_anchor { "#" } else { "" }, target].concat());
                    self.within(tag, &span, |this| match link.children.is_empty() {
                        true => this.body.words(target, span.clone()),
                        false => this.inlines(&link.children),
                    });
                }
                InlineNode::Image(image) => {
                    self.picture(&image.target, image.alt.as_deref().unwrap_or_default(), &span)
                }
                // It stays where it is written, since the elements are in the order of the source.
                InlineNode::Footnote(note) if !note.children.is_empty() => {
                    self.enclosed([" (", ")"], &note.children, &span)
                }
                InlineNode::LineBreak { .. } => self.body.elements.push((Event::HardBreak, span)),
                InlineNode::Anchor(anchor) => self.body.hint(Hint::Anchor(anchor.id.to_string())),
                _ => self.body.lines(written, span.start),
            }
        }
    }
}

/// `[source,java]` names it second, and `[mermaid,name]` first.
fn language<'b>(block: &'b Block<'b>) -> &'b str {
    let named = block.attrlist().and_then(|list| list.nth_attribute(2)).map(|attribute| attribute.value());
    block.declared_style().filter(|style| *style != "source").or(named).unwrap_or_default()
}

/// The source is taken, since the parser reads the stars of `src/**/*.js` as emphasis.
fn inside_code_marks(written: &str) -> &str {
    let code = written.split_once('`').map_or(written, |(_, rest)| rest).trim_matches('`');
    code.strip_prefix('+').and_then(|rest| rest.strip_suffix('+')).unwrap_or(code)
}
