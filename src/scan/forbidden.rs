//! Finds the lines of one file that break a rule on text, a symbol or an import.

use regex::Regex;
use xxhash_rust::xxh3::xxh3_64;

use super::citation::{Cursor, Place};
use crate::code::Code;
use crate::code::imports::{self, Import, Project};
use crate::code::names::occurrences_of_each;
use crate::git::Lines;
use crate::graph::ForbiddenSet;
use crate::model::NodeId;
use crate::settings::files;
use crate::util::error::Result;

/// The rules that a file may break, by their positions. Finding them takes no syntax tree.
#[derive(Default)]
pub struct Suspects {
    texts: Vec<usize>,
    symbols: Vec<usize>,
    imports: Vec<(Import, Vec<usize>)>,
}

pub struct Breach {
    pub rule: usize,
    pub place: Place,
    /// For an import, a hash of its module, which stays the same however the line is laid out.
    pub identity: Option<u64>,
}

impl Suspects {
    /// `governing` are the records whose scope has the file.
    pub fn find(
        rules: &ForbiddenSet,
        code: &Code<'_>,
        governing: impl Iterator<Item = NodeId>,
        project: Option<&Project<'_>>,
    ) -> Self {
        let Code { path, text, .. } = *code;
        if rules.is_empty() {
            return Self::default();
        }
        // An agent's instructions may well name what it must not write.
        let symbols = rules.symbols_in(path, text).filter(|_| !files::is_agent_prose(path)).collect();
        let has_rule = || imports::is_read(path) && rules.on_imports_of(path).next().is_some();
        let read = |project| {
            let lexed = Code::lexed(path, text);
            imports::of(if lexed.is_doubtful() { code } else { &lexed }, project)
        };
        let imports = project.filter(|_| has_rule()).map(read).into_iter().flatten().filter_map(|import| {
            let broken = rules.against_import(path, &import);
            (!broken.is_empty()).then_some((import, broken))
        });
        Self { texts: rules.texts_in(governing, text), symbols, imports: imports.collect() }
    }

    pub fn is_empty(&self) -> bool {
        self.texts.is_empty() && self.symbols.is_empty() && self.imports.is_empty()
    }

    /// The breaches in `lines`, with the imports last. The file is parsed only if one of those lines has a
    /// forbidden name.
    pub fn breaches(&self, rules: &ForbiddenSet, code: &Code<'_>, lines: &Lines) -> Result<Vec<Breach>> {
        let (text, mut found) = (code.text, Vec::new());
        if lines.first().is_none() {
            return Ok(found);
        }
        for &rule in &self.texts {
            let places = matches(&*rules.regex(rule)?, text, lines);
            found.extend(places.into_iter().map(|place| Breach { rule, place, identity: None }));
        }
        let names = Vec::from_iter(self.symbols.iter().map(|rule| rules.get(*rule).ban.name.as_str()));
        let (mut cursor, mut last_lines) = (Cursor::new(text), vec![0; names.len()]);
        for (symbol, span) in occurrences_of_each(text, &names) {
            let place = cursor.place(span);
            if lines.contains(place.line)
                && code.is_run_at(place.span.start)
                && std::mem::replace(&mut last_lines[symbol], place.line) != place.line
            {
                found.push(Breach { rule: self.symbols[symbol], place, identity: None });
            }
        }
        let ends = Vec::from_iter(
            memchr::memchr_iter(b'\n', text.as_bytes()).take_while(|_| !self.imports.is_empty()),
        );
        let is_changed = |at: &usize| {
            u32::try_from(1 + ends.partition_point(|end| end < at)).is_ok_and(|line| lines.contains(line))
        };
        let mut cursor = Cursor::new(text);
        for (import, broken) in &self.imports {
            // The lexer takes JSX text for code.
            if import.offsets.iter().any(is_changed) && !import.is_in_text(code) {
                let (place, identity) =
                    (cursor.place(import.span.clone()), Some(xxh3_64(import.name().as_bytes())));
                found.extend(broken.iter().map(|&rule| Breach { rule, place: place.clone(), identity }));
            }
        }
        Ok(found)
    }
}

/// The first match on each line.
fn matches(regex: &Regex, text: &str, lines: &Lines) -> Vec<Place> {
    let (mut cursor, mut from, mut places) = (Cursor::new(text), 0, Vec::new());
    // One search finds the next likely line; the match must then hold within that line alone.
    while let Some(found) = (from < text.len()).then(|| regex.find_at(text, from)).flatten() {
        let line = cursor.place(found.range());
        from = line.line_span.end + 1;
        let offset = line.line_span.start;
        if let Some(found) = regex.find(&text[line.line_span.clone()]).filter(|_| lines.contains(line.line)) {
            places.push(Place { span: offset + found.start()..offset + found.end(), ..line });
        }
    }
    places
}
