//! Finds a name that a record wrote in one file: as a symbol, an import, a package or the file's own path.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::ops::Range;

use crate::code::imports::{self, Import, Project};
use crate::code::names::occurrences;
use crate::code::{Code, Kind};
use crate::model::BanKind;
use crate::premises::packages::Package;
use crate::records::mentions::rulings::{Form, Name};
use crate::scan::citation::InlineTests;
use crate::scan::packages;
use crate::text::{WORDS, words};
use crate::util::text::extension;

/// So many lines on either side may say that a name is there only as a thing of the past.
const NEARBY_LINES: usize = 3;
/// In bytes.
const LONGEST_CONTEXT: usize = 600;
const MOST_MENTIONS: usize = 20;

#[derive(Clone, Debug)]
pub struct Trace {
    pub kind: BanKind,
    /// As a rule would name it.
    pub name: String,
    /// `None` for a path.
    pub span: Option<Range<usize>>,
}

/// Each part is read when a name first needs it.
pub struct SourceFile<'a> {
    code: Code<'a>,
    project: &'a Project<'a>,
    imports: OnceCell<Vec<Import>>,
    packages: OnceCell<Packages>,
    places: OnceCell<packages::Places>,
}

/// A manifest's packages, and the position of the first for the key of each name.
#[derive(Default)]
struct Packages {
    all: Vec<Package>,
    by_name: HashMap<u64, usize>,
    /// A product often gives its name to a Maven group or an npm scope.
    by_maker: HashMap<u64, usize>,
}

impl Packages {
    fn of(code: &Code<'_>) -> Self {
        let mut found =
            Self { all: packages::declared_in(code.path, code.text).unwrap_or_default(), ..Self::default() };
        for (position, package) in found.all.iter().enumerate().rev() {
            let entry = |name: &str| (Name::in_prose(name).key(), position);
            let (_, whole) = package.premise.split_once(':').unwrap_or_default();
            let group = whole
                .split([':', '/'])
                .next()
                .filter(|_| whole.starts_with('@') || package.premise.starts_with("maven:"));
            found.by_maker.extend(group.and_then(|group| group.rsplit(['.', '@']).next()).map(entry));
            found.by_name.extend(package.names().iter().map(|name| entry(name)));
        }
        found
    }
}

/// Whether the file is, or lies below, the place that a record wrote: a path from the root, or a part of one.
pub fn is_at(path: &str, place: &str) -> bool {
    let place = place.trim_start_matches("./").trim_end_matches(['*', '/']);
    let is_whole = |(at, _): (usize, &str)| {
        let after = &path[at + place.len()..];
        (at == 0 || path[..at].ends_with('/'))
            && (after.is_empty()
                || after.starts_with('/')
                || after.strip_prefix('.') == Some(extension(path)))
    };
    !place.is_empty() && path.match_indices(place).any(is_whole)
}

impl<'a> SourceFile<'a> {
    pub fn new(code: Code<'a>, project: &'a Project<'a>) -> Self {
        Self { code, project, imports: OnceCell::new(), packages: OnceCell::new(), places: OnceCell::new() }
    }

    pub fn find(&self, name: &Name) -> Option<Trace> {
        self.package(name)
            .or_else(|| self.import(name))
            .or_else(|| self.symbol(name))
            .or_else(|| self.path(name))
    }

    fn package(&self, name: &Name) -> Option<Trace> {
        let Packages { all, by_name, by_maker } = self.packages.get_or_init(|| Packages::of(&self.code));
        let by_maker = by_maker.get(&name.key()).filter(|_| name.form == Form::Product);
        let package = &all[*by_name.get(&name.key()).into_iter().chain(by_maker).min()?];
        Some(Trace {
            kind: BanKind::Package,
            name: package.premise.clone(),
            span: Some(self.places.get_or_init(|| packages::Places::of(&self.code)).find(package)),
        })
    }

    fn import(&self, name: &Name) -> Option<Trace> {
        let written = (name.form != Form::Product).then(|| name.text.clone())?;
        let spellings = imports::spellings(&written);
        let imports = self.imports.get_or_init(|| imports::of(&self.code, self.project));
        // A lone word is a package, and not the folder at the top of the repository that a relative path leads through.
        let is_meant = |import: &&Import| {
            written.contains(['.', '/', ':']) || !self.code.text[import.span.clone()].starts_with('.')
        };
        let import = imports.iter().filter(|import| import.is_of(&spellings)).find(is_meant)?;
        Some(Trace { kind: BanKind::Import, name: written, span: Some(import.span.clone()) })
    }

    fn symbol(&self, Name { text, form }: &Name) -> Option<Trace> {
        let counts = |at: &usize| match (form, self.code.around(*at)) {
            (Form::Identifier | Form::Call, _) if self.code.is_run_at(*at) => true,
            (Form::Identifier, Some(token)) => token.kind == Kind::String,
            (Form::Word, Some(token)) => {
                token.kind == Kind::String
                    && token.inside == (*at..at + text.len())
                    && text.contains(['-', '/'])
            }
            _ => false,
        };
        let at = occurrences(self.code.text, text).find(counts)?;
        Some(Trace { kind: BanKind::Symbol, name: text.clone(), span: Some(at..at + text.len()) })
    }

    fn path(&self, Name { text, form }: &Name) -> Option<Trace> {
        let is_it = *form != Form::Product && text.contains(['/', '.']) && is_at(self.code.path, text);
        is_it.then(|| Trace { kind: BanKind::Path, name: text.clone(), span: None })
    }

    /// Whether it is in one of the tests that a Rust file has among its code.
    pub fn tests(&self, trace: &Trace) -> bool {
        trace.span.as_ref().is_some_and(|span| InlineTests::of(&self.code).contain(span.start))
    }

    /// Whether the lines around it say that it is gone or old, as a shim or a test of its absence does.
    pub fn disowns(&self, trace: &Trace) -> bool {
        // A package is installed whatever the comment beside it says.
        trace.kind != BanKind::Package
            && trace.span.as_ref().is_some_and(|span| self.looks_back_at(span.start))
    }

    /// The same for any mention of it, in a comment too.
    pub fn disowns_anywhere(&self, trace: &Trace) -> bool {
        let mut mentions = occurrences(self.code.text, &trace.name).take(MOST_MENTIONS);
        self.disowns(trace) || mentions.any(|at| self.looks_back_at(at))
    }

    fn looks_back_at(&self, at: usize) -> bool {
        let text = self.code.text;
        let before = &text[text.ceil_char_boundary(at.saturating_sub(LONGEST_CONTEXT))..at];
        let above = before.rsplit('\n').take(NEARBY_LINES + 1);
        let below = text[at..text.floor_char_boundary(at + LONGEST_CONTEXT)].split('\n').take(NEARBY_LINES);
        // A message may repeat the record's own sentence.
        let is_denied = before.split_whitespace().next_back().is_some_and(|word| WORDS.refusals.has(word));
        (is_denied && self.code.kind_at(at) == Kind::String)
            || above
                .chain(below)
                .any(|line| WORDS.bygone.among(&Vec::from_iter(words(line).map(str::to_lowercase))))
    }
}
