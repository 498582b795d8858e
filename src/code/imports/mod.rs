//! What a source file imports, by every name that a rule could give it.
//!
//! Statements are read from the file's tokens, so a syntax error elsewhere hides none.

mod go;
pub mod javascript;
pub mod project;
mod python;
mod rust;
mod statements;
mod words;

use std::ops::Range;

pub use self::project::Project;
use self::words::Words;
use super::Code;
use crate::util::text::{extension, has_word};

/// Programming languages whose imports are not read. Data, styles and shell scripts import no modules.
const UNREAD: &[&str] = &[
    "astro", "c", "cc", "clj", "cljc", "cljs", "cpp", "cxx", "dart", "elm", "erl", "ex", "exs", "fs", "h",
    "hh", "hpp", "hs", "ipynb", "jl", "lua", "m", "ml", "mm", "nim", "pl", "pm", "r", "rb", "scala", "sol",
    "vb", "zig",
];

/// How a language sets the parts of a module's name apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Style {
    /// `a.b`, `a::b` or `a\b`.
    Words,
    /// `a/b`, where a dot is part of a name.
    Path,
}

#[derive(Debug)]
pub struct Import {
    style: Style,
    /// With `/` between their parts. The first is the one that the language itself would give.
    names: Vec<String>,
    /// How many parts at the end of the name are new here. After `use a::b`, the path `b::c` adds only `c`.
    new_parts: usize,
    /// What is written of it on its last line.
    pub span: Range<usize>,
    /// Where each written part starts. In a group, they may be on several lines.
    pub offsets: Vec<usize>,
}

type Reader = fn(&mut Words<'_>, path: &str, &Project<'_>) -> Vec<Import>;

fn reader(path: &str) -> Option<Reader> {
    Some(match extension(path) {
        "py" | "pyi" => python::read,
        "go" => go::read,
        "rs" => rust::read,
        "java" | "kt" | "kts" | "groovy" => statements::java,
        "swift" => statements::swift,
        "cs" => statements::c_sharp,
        "php" => statements::php,
        "vue" | "svelte" => javascript::read,
        other if javascript::EXTENSIONS.contains(&other) => javascript::read,
        _ => return None,
    })
}

pub fn is_read(path: &str) -> bool {
    reader(path).is_some()
}

/// Whether the file is in a language that has imports, but whose imports are not read.
pub fn is_unread(path: &str) -> bool {
    has_word(UNREAD, extension(path))
}

/// In the order of their spans.
pub fn of(code: &Code<'_>, project: &Project<'_>) -> Vec<Import> {
    let mut imports =
        reader(code.path).map_or(Vec::new(), |read| read(&mut Words::of(code), code.path, project));
    imports.sort_by_key(|import| import.span.start);
    imports
}

/// What a rule's name is to be compared with in [`Import::modules`].
pub fn spellings(module: &str) -> Vec<(Style, String)> {
    let path = module.trim_start_matches("./").trim_start_matches("node:").trim_matches('/');
    let file = javascript::without_extension(path).filter(|_| path.contains('/'));
    let words = path.strip_suffix(".py").or(path.strip_suffix(".rs")).filter(|_| path.contains('/'));
    let paths = [path].into_iter().chain(file).map(|path| (Style::Path, path.to_owned()));
    paths.chain([(Style::Words, as_words(words.unwrap_or(path)))]).collect()
}

/// A crate or a distribution may be called `a-b`, and is imported as `a_b`.
fn as_words(name: &str) -> String {
    let parts = name.split(['.', ':', '\\', '/']).filter(|part| !part.is_empty());
    Vec::from_iter(parts).join("/").replace('-', "_")
}

impl Import {
    /// `written` are slices of the text, in order.
    fn new(words: &Words<'_>, written: &[&str], style: Style, mut names: Vec<String>) -> Self {
        if style == Style::Words {
            names.iter_mut().for_each(|name| *name = as_words(name));
        }
        let spans = Vec::from_iter(written.iter().map(|part| words.span_of(part)));
        let last = spans.last().cloned().unwrap_or_default();
        let is_near = |span: &&Range<usize>| words.are_side_by_side(span.start..last.start);
        let start = spans.iter().find(is_near).map_or(last.start, |span| span.start);
        let offsets = spans.iter().map(|span| span.start).collect();
        Self { style, names, new_parts: usize::MAX, span: start..last.end, offsets }
    }

    /// One whose only name is the one that is written.
    fn plain(words: &Words<'_>, written: &[&str]) -> Self {
        Self::new(words, written, Style::Words, vec![written.join("/")])
    }

    /// Whether a closer reading of the file shows that it stands in a string or in JSX text.
    pub fn is_in_text(&self, code: &Code<'_>) -> bool {
        let is_quoted = self.style == Style::Path || code.text[..self.span.start].ends_with(['"', '\'']);
        code.around(self.span.start).is_some_and(|token| !is_quoted || token.inside != self.span)
    }

    /// The module's main name, which is the same however the import spells it.
    pub fn name(&self) -> &str {
        self.names.first().map_or("", String::as_str)
    }

    /// Each name of the module, and of the modules that it lies below.
    pub fn modules(&self) -> impl Iterator<Item = (Style, &str)> {
        self.names.iter().flat_map(|name| {
            let ends = [name.len()].into_iter().chain(name.rmatch_indices('/').map(|(at, _)| at));
            ends.take(self.new_parts).map(|end| (self.style, &name[..end]))
        })
    }

    /// Whether it is of that module, or of one below it.
    pub fn is_of(&self, spellings: &[(Style, String)]) -> bool {
        self.modules().any(|module| spellings.iter().any(|(style, name)| module == (*style, name.as_str())))
    }
}

#[cfg(test)]
mod tests;
