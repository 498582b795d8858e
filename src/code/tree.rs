//! The grammars, and the comments and strings of a syntax tree.

use std::ops::{ControlFlow, Range};

use tree_sitter::{Language, Node, ParseOptions, ParseState, Parser, Tree};

use super::{Kind, Reading, Token};
use crate::util::text::extension;

/// A tree takes dozens of times the memory of its text.
const LARGEST_FILE: usize = 4 << 20;
/// The parser reports every hundred steps. Code takes about one step a byte, and nonsense can take far more.
const BYTES_PER_REPORT: usize = 10;
const FREE_REPORTS: usize = 100;

pub fn grammar(path: &str) -> Option<Language> {
    let grammar = match extension(path) {
        "js" | "jsx" | "mjs" | "cjs" => tree_sitter_javascript::LANGUAGE,
        "ts" | "mts" | "cts" => tree_sitter_typescript::LANGUAGE_TYPESCRIPT,
        "tsx" => tree_sitter_typescript::LANGUAGE_TSX,
        "py" | "pyi" => tree_sitter_python::LANGUAGE,
        "rs" => tree_sitter_rust::LANGUAGE,
        "go" => tree_sitter_go::LANGUAGE,
        _ => return None,
    };
    Some(grammar.into())
}

/// The tree may have errors in it. `None` without a grammar, or if the text takes too many steps for its size.
pub fn parse(path: &str, text: &str) -> Option<Tree> {
    let mut parser = Parser::new();
    parser.set_language(&grammar(path)?).ok()?;
    let mut reports = 0..FREE_REPORTS + text.len() / BYTES_PER_REPORT;
    let mut go_on =
        |_: &ParseState| reports.next().map_or(ControlFlow::Break(()), |_| ControlFlow::Continue(()));
    parser.parse_with_options(
        &mut |offset, _| text.as_bytes().get(offset..).unwrap_or_default(),
        None,
        Some(ParseOptions::new().progress_callback(&mut go_on)),
    )
}

/// `None` unless the whole text parses.
pub(super) fn read(path: &str, text: &str) -> Option<Reading> {
    let tree = (text.len() <= LARGEST_FILE).then(|| parse(path, text))??;
    if tree.root_node().has_error() {
        return None;
    }
    let (mut tokens, mut cursor) = (Vec::new(), tree.walk());
    // Each node, with whether a string there would be a docstring.
    let mut pending = vec![(tree.root_node(), false)];
    while let Some((node, is_docstring)) = pending.pop() {
        let span = node.byte_range();
        match node.kind() {
            "comment" | "line_comment" | "block_comment" | "html_comment" | "hash_bang_line" | "shebang" => {
                tokens.push(comment(text, span));
            }
            "jsx_text" => tokens.push(Token::bare(Kind::String, span)),
            "regex_pattern" => tokens.push(Token::new(Kind::String, span.start - 1..span.end + 1, span)),
            "string"
            | "template_string"
            | "template_literal_type"
            | "string_literal"
            | "raw_string_literal"
            | "char_literal"
            | "interpreted_string_literal"
            | "rune_literal" => {
                let is_code = |child: &Node<'_>| {
                    matches!(child.kind(), "interpolation" | "template_substitution" | "template_type")
                };
                let holes: Vec<Node<'_>> = node.named_children(&mut cursor).filter(is_code).collect();
                let kind = if is_docstring && holes.is_empty() { Kind::Comment } else { Kind::String };
                let string = Token::new(kind, span.clone(), between_quotes(text, &span));
                let starts = [span.start].into_iter().chain(holes.iter().map(Node::end_byte));
                let ends = holes.iter().map(Node::start_byte).chain([span.end]);
                let pieces =
                    starts.zip(ends).map(|(start, end)| Token { span: start..end, ..string.clone() });
                tokens.extend(pieces.filter(|piece| !piece.span.is_empty()));
                pending.extend(holes.into_iter().map(|hole| (hole, false)));
            }
            kind => {
                let is_lone_statement = kind == "expression_statement"
                    && node.named_child_count() == 1
                    && extension(path).starts_with("py");
                pending.extend(node.named_children(&mut cursor).map(|child| (child, is_lone_statement)));
            }
        }
    }
    tokens.sort_unstable_by_key(|token| token.span.start);
    Some(Reading { tokens, ..Reading::default() })
}

fn comment(text: &str, span: Range<usize>) -> Token {
    // Some grammars count the line end as part of a comment.
    let written = text[span.clone()].trim_end_matches(['\n', '\r']);
    let end = span.start + written.len();
    let opener = if written.starts_with('/') { 2 } else { 1 };
    let closer = if written.starts_with("/*") { 2 } else { 0 };
    Token::new(Kind::Comment, span.start..end, span.start + opener..end - closer)
}

/// Leaves out a prefix such as `rb`, the quotes, and the `#` signs around a raw string.
fn between_quotes(text: &str, span: &Range<usize>) -> Range<usize> {
    let written = &text[span.clone()];
    let prefix = written.find(['"', '\'', '`']).unwrap_or(0);
    let hashes = written[..prefix].matches('#').count();
    let is_triple = hashes == 0 && ["\"\"\"", "'''"].iter().any(|three| written[prefix..].starts_with(three));
    let quotes = if is_triple { 3 } else { 1 };
    span.start + prefix + quotes..span.end - quotes - hashes
}
