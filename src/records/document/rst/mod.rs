//! reStructuredText's tree as elements. Includes are never followed.

mod directives;
mod tables;

use std::collections::HashMap;
use std::sync::LazyLock;

use pulldown_cmark::{Event, Tag};
use regex::Regex;
use tree_sitter::{Node, Parser};

use super::markup::{self, Attribute, Body, DEEPEST, Hint, TreeWriter};
use super::{Source, Span};
use crate::util::text::range_in;

pub fn parse(text: &str, start: usize) -> Body<'_> {
    let mut writer = Writer {
        source: Source::new(text),
        body: Body::default(),
        parser: Parser::new(),
        adornments: Vec::new(),
        targets: HashMap::new(),
        substitutions: HashMap::new(),
        unnamed_footnotes: (0, 0),
    };
    if writer.parser.set_language(&tree_sitter_rst::LANGUAGE.into()).is_ok() {
        writer.parse(&Excerpt { text: text[start..].to_owned(), lines: vec![(0, start)] });
    }
    // A link may name a target that is defined further down.
    for (event, _) in &mut writer.body.elements {
        if let Event::Start(Tag::Link { dest_url, .. }) = event
            && let Some(target) = dest_url.strip_prefix('#').and_then(|name| writer.targets.get(name))
        {
            *dest_url = target.clone().into();
        } else if let Event::Text(written) = event
            && let Some(words) = writer.substitutions.get(&**written)
        {
            *written = words.clone().into();
        }
    }
    writer.body
}

/// Lines of the source, joined into a text of their own. The grammar leaves directives and cells unparsed.
struct Excerpt {
    text: String,
    /// The offset of each line in the excerpt, and in the source.
    lines: Vec<(usize, usize)>,
}

impl Excerpt {
    /// Without the indent that the lines share.
    fn of(source: &Source<'_>, lines: &[Span]) -> Self {
        let indent =
            |line: &Span| source.get(line).len() - source.get(line).trim_start_matches([' ', '\t']).len();
        let shared = lines.iter().filter(|line| indent(line) < line.len()).map(indent).min().unwrap_or(0);
        let mut excerpt = Self { text: String::new(), lines: Vec::new() };
        for line in lines {
            let start = line.start + shared.min(indent(line));
            excerpt.lines.push((excerpt.text.len(), start));
            excerpt.text.extend([source.get(&(start..line.end)).trim_end(), "\n"]);
        }
        excerpt
    }

    fn offset(&self, at: usize) -> usize {
        let line = self.lines[..self.lines.partition_point(|(start, _)| *start <= at)].last();
        line.map_or(at, |(start, in_source)| in_source + at - start)
    }

    fn span(&self, range: Span) -> Span {
        self.offset(range.start)..self.offset(range.end)
    }

    fn get(&self, range: Span) -> &str {
        self.text.get(range).unwrap_or_default()
    }
}

struct Writer<'a> {
    source: Source<'a>,
    body: Body<'a>,
    parser: Parser,
    /// A heading's rank is the order in which its kind of adornment first appeared.
    adornments: Vec<(char, bool)>,
    /// By their names, in lower case.
    targets: HashMap<String, String>,
    /// The words that each `|name|` stands for.
    substitutions: HashMap<String, String>,
    /// How many `[#]` have been referred to, and defined. They pair up in order.
    unnamed_footnotes: (usize, usize),
}

fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.named_children(&mut node.walk()).collect()
}

fn child<'t>(node: Node<'t>, kind: &str) -> Option<Node<'t>> {
    children(node).into_iter().find(|child| child.kind() == kind)
}

/// The grammar keeps fewer than a hundred indents, and past those it loops until memory runs out.
fn is_too_deep(text: &str) -> bool {
    let mut open: Vec<usize> = Vec::new();
    text.lines().filter(|line| !line.trim().is_empty()).any(|line| {
        let words = line.trim_start();
        let indent = line[..line.len() - words.len()].chars().map(|c| if c == '\t' { 8 } else { 1 }).sum();
        open.truncate(open.partition_point(|outer| *outer < indent));
        open.push(indent);
        // Each bullet or number that opens the line may open a list too.
        let is_marker = |word: &&str| word.len() <= 4 && !word.ends_with(char::is_alphanumeric);
        open.len() + words.split_whitespace().take_while(is_marker).count() > 2 * DEEPEST
    })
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
    fn parse(&mut self, excerpt: &Excerpt) {
        if is_too_deep(&excerpt.text) {
            let span = excerpt.span(0..excerpt.text.trim_end().len());
            let open = self.body.open(Tag::Paragraph, &span);
            self.body.lines(self.source.get(&span), span.start);
            return self.body.close(open);
        }
        let Some(tree) = self.parser.parse(&excerpt.text, None) else { return };
        let root = tree.root_node();
        if root.is_error() { self.block(excerpt, root) } else { self.blocks(excerpt, root) }
    }

    fn blocks(&mut self, excerpt: &Excerpt, parent: Node<'_>) {
        children(parent).into_iter().for_each(|node| self.block(excerpt, node));
    }

    fn block(&mut self, excerpt: &Excerpt, node: Node<'_>) {
        let (span, written) = (excerpt.span(node.byte_range()), excerpt.get(node.byte_range()));
        match node.kind() {
            "section" => self.heading(excerpt, node, &span),
            "paragraph" | "enumerated_list" if let Some((title, whole)) = self.loose_title(&span) => {
                let tag = markup::heading(self.rank_of(&whole));
                self.within(tag, &whole, |this| this.body.lines(this.source.get(&title), title.start))
            }
            "paragraph" | "line_block"
                if let Some(table) = tables::read(&self.source, &self.lines(&span)) =>
            {
                self.table(&table, &span)
            }
            "paragraph" | "line" | "attribution" => self.paragraph(excerpt, node),
            "literal_block" | "doctest_block" => self.example("", &span),
            "bullet_list" | "definition_list" | "field_list" => {
                self.within(Tag::List(None), &span, |this| this.blocks(excerpt, node))
            }
            "enumerated_list" => {
                let first = written.split(['.', ')']).next().and_then(|number| number.parse().ok());
                self.body.hint_numbering(written);
                self.within(Tag::List(first.or(Some(1))), &span, |this| this.blocks(excerpt, node))
            }
            "list_item" | "field" => self.within(Tag::Item, &span, |this| this.item(excerpt, node)),
            "block_quote" => self.within(Tag::BlockQuote(None), &span, |this| this.blocks(excerpt, node)),
            "directive" => self.directive(excerpt, node, &span),
            "target" => {
                let part = |kind| child(node, kind).map(|part| excerpt.get(part.byte_range()));
                match (part("name").map(target_name), part("link")) {
                    (Some(name), Some(link)) => drop(self.targets.insert(name, link.to_owned())),
                    (Some(name), None) => self.body.hint(Hint::Anchor(name)),
                    (None, _) => {}
                }
            }
            "footnote" | "citation" => {
                let label = child(node, "label").map_or("", |label| excerpt.get(label.byte_range()));
                let name = footnote_name(label, &mut self.unnamed_footnotes.1);
                self.within(Tag::FootnoteDefinition(name.into()), &span, |this| this.blocks(excerpt, node))
            }
            "substitution_definition" => {
                let name = child(node, "substitution").map(|name| excerpt.get(name.byte_range()).to_owned());
                let words = written.split_once("replace::").map(|(_, words)| words.trim().to_owned());
                self.substitutions.extend(name.zip(words));
            }
            // Just below a line, it is that line's rule.
            "transition" if !self.source.text[..span.start].ends_with("\n\n") => {}
            "transition" => self.body.elements.push((Event::Rule, span)),
            "comment" | "label" => {}
            "ERROR" => self.within(Tag::Paragraph, &span, |this| this.words(excerpt, node.byte_range())),
            _ => self.nested(&span, |this| this.blocks(excerpt, node)),
        }
    }

    /// The whole lines that a span touches.
    fn lines(&self, span: &Span) -> Vec<Span> {
        let whole = self.source.get(&self.source.lines_of(span));
        whole.split('\n').map(|line| self.source.span_of(line)).collect()
    }

    fn heading(&mut self, excerpt: &Excerpt, section: Node<'_>, span: &Span) {
        let Some(title) = child(section, "title") else { return };
        let rank = self.rank_of(span);
        self.within(markup::heading(rank), span, |this| this.inlines(excerpt, title));
    }

    /// `heading` is a title with its rules.
    fn rank_of(&mut self, heading: &Span) -> usize {
        let written = self.source.get(heading).trim();
        let adornment = (written.chars().last().unwrap_or('='), written.lines().next().is_some_and(is_rule));
        if !self.adornments.contains(&adornment) {
            self.adornments.push(adornment);
        }
        self.adornments.iter().take_while(|known| **known != adornment).count() + 1
    }

    /// A title that the grammar misses, since it is wrapped or its rule is too short: its words, and all of it.
    fn loose_title(&self, span: &Span) -> Option<(Span, Span)> {
        let below = self.source.line(self.source.line_at(span.end) + 1);
        let is_rule = |line: &Span| is_rule(self.source.get(line));
        match &self.lines(span)[..] {
            [above, first, .., last, below] if is_rule(above) && is_rule(below) => {
                Some((first.start..last.end, span.clone()))
            }
            [only] if is_rule(&below) => Some((only.clone(), only.start..below.end)),
            _ => None,
        }
    }

    fn paragraph(&mut self, excerpt: &Excerpt, node: Node<'_>) {
        self.within(Tag::Paragraph, &excerpt.span(node.byte_range()), |this| this.inlines(excerpt, node));
        self.literal_block_of(excerpt, node);
    }

    fn literal_block_of(&mut self, excerpt: &Excerpt, paragraph: Node<'_>) {
        child(paragraph, "literal_block").into_iter().for_each(|block| self.block(excerpt, block));
    }

    fn example(&mut self, language: &str, span: &Span) {
        let code = Excerpt::of(&self.source, &self.lines(span));
        self.body.example(language, &code.text, &self.source.lines_of(span));
    }

    /// A field is shown as "name: value", and so read like any other.
    fn item(&mut self, excerpt: &Excerpt, item: Node<'_>) {
        let parts = children(item);
        let Some(name) = parts.first().filter(|first| first.kind() == "field_name") else {
            for part in parts {
                match part.kind() {
                    "term" | "classifier" => self.paragraph(excerpt, part),
                    _ => self.blocks(excerpt, part),
                }
            }
            return;
        };
        let name_span = excerpt.span(name.byte_range());
        let value =
            parts.get(1).map_or(name_span.end + 1..name_span.end + 1, |body| excerpt.span(body.byte_range()));
        self.inlines(excerpt, *name);
        self.body.words(": ", name_span.end..name_span.end + 1);
        if self.source.lines_of(&name_span).start + 1 == name_span.start {
            self.body.attributes.push(Attribute { name: name_span, value });
        }
        let mut blocks = parts.get(1).map(|body| children(*body)).unwrap_or_default().into_iter().peekable();
        if let Some(first) = blocks.next_if(|first| first.kind() == "paragraph") {
            self.inlines(excerpt, first);
            self.literal_block_of(excerpt, first);
        }
        blocks.for_each(|block| self.block(excerpt, block));
    }

    fn table(&mut self, table: &tables::Table, span: &Span) {
        self.within(Tag::Table(Vec::new()), span, |this| {
            for (index, row) in table.rows.iter().enumerate() {
                let tag = if index == 0 && table.has_header { Tag::TableHead } else { Tag::TableRow };
                this.within(tag, &row.span, |this| {
                    for cell in &row.cells {
                        this.within(Tag::TableCell, &row.span, |this| {
                            this.parse(&Excerpt::of(&this.source, cell))
                        });
                    }
                });
            }
        });
    }

    /// A line at a time, since an excerpt's lines need not be neighbours in the source.
    fn words(&mut self, excerpt: &Excerpt, range: Span) {
        let mut start = range.start;
        for (index, line) in excerpt.get(range).split('\n').enumerate() {
            let (words, end) = (if index > 0 { line.trim_start() } else { line }, start + line.len());
            self.body
                .elements
                .extend((index > 0).then(|| (Event::SoftBreak, excerpt.span(start - 1..start))));
            self.body.words(words, excerpt.span(end - words.len()..end));
            start = end + 1;
        }
    }

    /// Markup does not nest in this format, but people write code in bold all the same.
    fn words_and_code(&mut self, excerpt: &Excerpt, range: Span) {
        static CODE: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"``[^`]+``|:[\w:-]+:`[^`]+`").expect("valid"));
        let mut done = range.start;
        for code in CODE.find_iter(excerpt.get(range.clone())) {
            let start = range.start + code.start();
            self.words(excerpt, done..start);
            done = start + code.len();
            self.body.code_span(between_backticks(code.as_str()), excerpt.span(start..done));
        }
        self.words(excerpt, done..range.end);
    }

    fn inlines(&mut self, excerpt: &Excerpt, parent: Node<'_>) {
        let mut done = parent.start_byte();
        for node in children(parent) {
            if node.kind() == "literal_block" {
                // "Like this::" is shown with one colon.
                let before = excerpt.get(done..node.start_byte()).trim_end();
                return self.words(excerpt, done..done + before.strip_suffix(':').unwrap_or(before).len());
            }
            self.words(excerpt, done..node.start_byte());
            self.inline(excerpt, node);
            done = node.end_byte();
        }
        self.words(excerpt, done..parent.end_byte());
    }

    fn inline(&mut self, excerpt: &Excerpt, node: Node<'_>) {
        let (range, span) = (node.byte_range(), excerpt.span(node.byte_range()));
        let written = excerpt.get(range.clone());
        let place = |part: &str| range_in(&excerpt.text, part);
        let quoted = between_backticks(written);
        let role = child(node, "role").map(|role| excerpt.get(role.byte_range()).trim_matches(':'));
        match (node.kind(), role) {
            ("strong" | "emphasis", _) => {
                let tag = if node.kind() == "strong" { Tag::Strong } else { Tag::Emphasis };
                self.within(tag, &span, |this| this.words_and_code(excerpt, place(written.trim_matches('*'))))
            }
            ("reference", _) | ("interpreted_text", Some("ref" | "doc")) => {
                let inner = if written.contains('`') { quoted } else { written.trim_end_matches('_') };
                let (label, target) = match inner.strip_suffix('>').and_then(|inner| inner.rsplit_once('<')) {
                    Some((label, target)) => (label.trim(), target.split_whitespace().collect()),
                    None if role.is_some() => (inner, inner.to_owned()),
                    None => (inner, format!("#{}", target_name(inner))),
                };
                let target = match role {
                    Some("doc") => format!("{target}.rst"),
                    Some(_) => format!("#{}", target_name(&target)),
                    None => target,
                };
                self.within(markup::link(&target), &span, |this| this.words(excerpt, place(label)));
            }
            ("standalone_hyperlink", _) => {
                self.within(markup::link(written), &span, |this| this.words(excerpt, range))
            }
            ("footnote_reference" | "citation_reference", _) => {
                let name = footnote_name(written, &mut self.unnamed_footnotes.0);
                self.body.elements.push((Event::FootnoteReference(name.into()), span))
            }
            ("inline_target", _) => {
                self.body.hint(Hint::Anchor(target_name(written)));
                self.words(excerpt, place(written.trim_matches(['_', '`'])))
            }
            ("literal", _) => self.body.code_span(written.trim_matches('`'), span),
            ("interpreted_text", _) => self.body.code_span(quoted, span),
            _ => self.words(excerpt, range),
        }
    }
}

/// Without the role before or after it.
fn between_backticks(written: &str) -> &str {
    written.split('`').skip(1).find(|part| !part.is_empty()).unwrap_or(written)
}

fn is_rule(line: &str) -> bool {
    let line = line.trim_end();
    line.len() > 3
        && line.starts_with(|c: char| c.is_ascii_punctuation())
        && line.bytes().all(|mark| mark == line.as_bytes()[0])
}

/// `1` from `[1]_`. One that has no name takes the next number.
fn footnote_name(written: &str, unnamed: &mut usize) -> String {
    let name = written.trim_matches(['[', ']', '_', '#', '*']);
    *unnamed += usize::from(name.is_empty());
    if name.is_empty() { format!("*{unnamed}") } else { name.to_owned() }
}

/// Names match in any case and however they are wrapped.
fn target_name(written: &str) -> String {
    written.trim_matches(['_', ':', '`']).split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase()
}
