//! `.. name:: argument`, with its options and its content.

use pulldown_cmark::Tag;
use tree_sitter::Node;

use super::super::markup::{self, Hint, TreeWriter};
use super::{Excerpt, Span, Writer, child, tables, target_name};

/// Their content is shown as it is written.
const EXAMPLES: &[&str] =
    &["code", "code-block", "sourcecode", "parsed-literal", "math", "raw", "uml", "mermaid", "graphviz"];
/// They show nothing of their own.
const HIDDEN: &[&str] = &[
    "include", "literalinclude", "contents", "toctree", "index", "meta", "highlight", "role", "default-role",
    "sectnum",
];

impl Writer<'_> {
    pub(super) fn directive(&mut self, excerpt: &Excerpt, node: Node<'_>, span: &Span) {
        let name = child(node, "type").map_or("", |name| excerpt.get(name.byte_range())).to_lowercase();
        let part = |kind| Some(excerpt.span(child(child(node, "body")?, kind)?.byte_range()));
        let (arguments, content) = (part("arguments"), part("content"));
        let argument = arguments.as_ref().map_or("", |span| self.source.get(span));
        let lines = content.as_ref().map(|content| self.lines(content)).unwrap_or_default();
        let options = part("options").map_or("", |options| self.source.get(&options));
        let option = |name: &str| {
            let value = |line| str::trim_start(line).strip_prefix(':')?.strip_prefix(name)?.strip_prefix(':');
            options.lines().find_map(value).map(str::trim)
        };
        option("name").into_iter().for_each(|name| self.body.hint(Hint::Anchor(target_name(name))));
        match name.as_str() {
            name if HIDDEN.contains(&name) => {}
            name if EXAMPLES.contains(&name) => {
                self.caption(option("caption"));
                let language = if name.contains("code") { argument } else { name };
                content.iter().for_each(|content| self.example(language, content))
            }
            "image" | "figure" => {
                let description = option("alt").unwrap_or_default();
                self.within(Tag::Paragraph, span, |this| this.body.picture(argument, description, span));
                self.nested(span, |this| this.parse(&Excerpt::of(&this.source, &lines)));
            }
            "list-table" | "csv-table" => {
                self.caption(Some(argument));
                let header = option("header").map(|header| self.source.span_of(header));
                let has_header = header.is_some() || option("header-rows").is_some_and(|rows| rows != "0");
                let rows = match name.as_str() {
                    "list-table" => tables::listed(&self.source, &lines),
                    _ => tables::comma_separated(
                        &self.source,
                        &Vec::from_iter(header.into_iter().chain(lines)),
                    ),
                };
                self.table(&tables::Table { rows, has_header }, span)
            }
            name => {
                // The text of an admonition may start on the directive's own line.
                let goes_on = arguments
                    .as_ref()
                    .zip(lines.first())
                    .is_some_and(|(first, next)| first.end + 1 == next.start);
                let mut whole = Excerpt::of(&self.source, arguments.as_slice());
                whole.text.push_str(if goes_on { "" } else { "\n" });
                let rest = Excerpt::of(&self.source, &lines);
                whole
                    .lines
                    .extend(rest.lines.iter().map(|(at, in_source)| (whole.text.len() + at, *in_source)));
                whole.text.push_str(&rest.text);
                self.body.hint(Hint::Label(name.to_owned()));
                self.within(markup::admonition(name).unwrap_or(Tag::BlockQuote(None)), span, |this| {
                    this.parse(&whole)
                });
            }
        }
    }

    /// `written` is a part of the source.
    fn caption(&mut self, written: Option<&str>) {
        if let Some(span) =
            written.filter(|written| !written.is_empty()).map(|written| self.source.span_of(written))
        {
            self.nested(&span, |this| this.parse(&Excerpt::of(&this.source, std::slice::from_ref(&span))));
        }
    }
}
