//! The rules of the records in force, indexed so that no file is tried against each.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use foldhash::fast::RandomState;
use regex::{Regex, RegexBuilder};

use super::inheritance::SharedRule;
use crate::code::imports::{self, Import, Style};
use crate::model::{Ban, BanKind, NodeId, Premise};
use crate::premises::packages::Package;
use crate::settings::files;
use crate::settings::patterns::{PatternIndex, Patterns};
use crate::text::WordIndex;
use crate::util::error::{Error, Result};
use crate::util::literals::{self, LiteralIndex};
use crate::util::text::file_name;

/// A compiled pattern can take half a megabyte, so any more than these are compiled again for each file.
const MOST_KEPT: usize = 200;

pub struct Forbidden {
    pub ban: Ban,
    pub owner: Owner,
    /// The file and line that declare it.
    pub file: String,
    pub line: u32,
    /// Its `in`, or else its record's scope. With none, it applies everywhere.
    places: Arc<Patterns>,
    except: Patterns,
    /// Of a rule on a path.
    paths: Patterns,
    compiled: OnceLock<Regex>,
}

pub enum Owner {
    /// A directive may have its rules from a predecessor.
    Record {
        record: NodeId,
        written_in: NodeId,
    },
    Inherited(Arc<SharedRule>),
}

/// A rule is known by its position here.
#[derive(Default)]
pub struct ForbiddenSet {
    all: Vec<Forbidden>,
    /// The regular expressions of each record that has a scope, and last those that apply everywhere.
    texts: HashMap<Option<NodeId>, Texts, RandomState>,
    symbols: WordIndex,
    modules: HashMap<Style, HashMap<String, Vec<usize>, RandomState>>,
    packages: WordIndex,
    on_imports: ByPlace,
    on_paths: ByPlace,
    in_fixtures: OnceLock<ByPlace>,
    kept: AtomicUsize,
}

#[derive(Default)]
struct Texts {
    positions: Vec<usize>,
    index: OnceLock<LiteralIndex>,
}

/// Some of the rules, found by a file's path.
#[derive(Default)]
struct ByPlace {
    everywhere: Vec<usize>,
    placed: Vec<usize>,
    index: PatternIndex,
}

impl ByPlace {
    fn new<'a>(rules: impl Iterator<Item = (usize, &'a Patterns)>) -> Self {
        let (everywhere, placed): (Vec<_>, Vec<_>) = rules.partition(|(_, patterns)| patterns.is_empty());
        let positions = |rules: &[(usize, &Patterns)]| rules.iter().map(|(position, _)| *position).collect();
        let index = PatternIndex::new(placed.iter().map(|(_, patterns)| *patterns));
        Self { everywhere: positions(&everywhere), placed: positions(&placed), index }
    }

    fn candidates(&self, path: &str) -> impl Iterator<Item = usize> {
        let placed = if self.placed.is_empty() { Vec::new() } else { self.index.candidates(path) };
        placed.into_iter().map(|at| self.placed[at]).chain(self.everywhere.iter().copied())
    }
}

impl Forbidden {
    /// `governs` is its record's scope.
    pub fn new(ban: Ban, governs: &Arc<Patterns>, owner: Owner, file: String, line: u32) -> Self {
        let patterns = |written: &[String]| Patterns::new(written.iter().map(String::as_str));
        Self {
            places: if ban.within.is_empty() { Arc::clone(governs) } else { Arc::new(patterns(&ban.within)) },
            except: patterns(&ban.except),
            paths: Patterns::new((ban.kind == BanKind::Path).then_some(ban.name.as_str())),
            compiled: OnceLock::new(),
            ban,
            owner,
            file,
            line,
        }
    }

    pub fn applies_to(&self, path: &str) -> bool {
        (self.places.is_empty() || self.places.matches(path))
            && (self.paths.is_empty() || self.paths.matches(path))
            && !self.except.matches(path)
    }

    /// A vendor or fixture folder is passed over, unless the rule's own patterns name such a folder.
    pub fn names_a_fixture(&self) -> bool {
        self.places.names_a_fixture() || self.paths.names_a_fixture()
    }
}

impl ForbiddenSet {
    pub fn new(all: Vec<Forbidden>) -> Self {
        let of_kind = |kind| all.iter().enumerate().filter(move |(_, rule)| rule.ban.kind == kind);
        let names = |kind| of_kind(kind).map(|(position, rule)| (position, rule.ban.name.as_str()));
        // A registry may have several ways to write the start of a name.
        let ends = names(BanKind::Package).map(|(position, name)| {
            (position, name.rsplit([':', '/']).find(|part| part.len() > 3).unwrap_or(name))
        });
        let mut set = Self {
            symbols: WordIndex::new(names(BanKind::Symbol)),
            packages: WordIndex::new(ends),
            on_imports: ByPlace::new(
                of_kind(BanKind::Import).map(|(position, rule)| (position, &*rule.places)),
            ),
            on_paths: ByPlace::new(of_kind(BanKind::Path).map(|(position, rule)| (position, &rule.paths))),
            ..Self::default()
        };
        for (position, rule) in of_kind(BanKind::Text) {
            let scope = match rule.owner {
                Owner::Record { record, .. } if !rule.places.is_empty() => Some(record),
                _ => None,
            };
            set.texts.entry(scope).or_default().positions.push(position);
        }
        for (position, module) in names(BanKind::Import) {
            for (style, spelling) in imports::spellings(module) {
                set.modules.entry(style).or_default().entry(spelling).or_default().push(position);
            }
        }
        Self { all, ..set }
    }

    pub fn get(&self, position: usize) -> &Forbidden {
        &self.all[position]
    }

    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = &Forbidden> {
        self.all.iter()
    }

    fn applying(
        &self,
        path: &str,
        positions: impl IntoIterator<Item = usize>,
    ) -> impl Iterator<Item = usize> {
        positions.into_iter().filter(move |position| self.all[*position].applies_to(path))
    }

    /// The regular expressions that could match somewhere in the text of a file that these records govern.
    pub fn texts_in(&self, governing: impl Iterator<Item = NodeId>, text: &str) -> Vec<usize> {
        let ways = |position: &usize| {
            std::iter::repeat(*position).zip(literals::of_regex(&self.all[*position].ban.name))
        };
        let candidates = |texts: &Texts| {
            texts
                .index
                .get_or_init(|| LiteralIndex::new(texts.positions.iter().flat_map(ways)))
                .candidates(text)
        };
        governing
            .map(Some)
            .chain([None])
            .filter_map(|scope| self.texts.get(&scope))
            .flat_map(candidates)
            .collect()
    }

    /// The symbols that a file could have.
    pub fn symbols_in(&self, path: &str, text: &str) -> impl Iterator<Item = usize> {
        self.applying(path, self.symbols.candidates(text))
    }

    /// The rules on imports that apply to the file.
    pub fn on_imports_of(&self, path: &str) -> impl Iterator<Item = usize> {
        self.applying(path, self.on_imports.candidates(path))
    }

    pub fn against_import(&self, path: &str, import: &Import) -> Vec<usize> {
        let named = import.modules().filter_map(|(style, module)| self.modules.get(&style)?.get(module));
        let mut positions = Vec::from_iter(self.applying(path, named.flatten().copied()));
        positions.sort_unstable();
        positions.dedup();
        positions
    }

    /// The rules on packages that a manifest with this text could break.
    pub fn packages_in(&self, path: &str, text: &str) -> impl Iterator<Item = usize> {
        self.applying(path, self.packages.candidates(text))
    }

    pub fn has_packages(&self) -> bool {
        !self.packages.is_empty()
    }

    pub fn against_package(&self, path: &str, package: &Package) -> Vec<usize> {
        let declared = Premise::parse(&package.premise);
        let is_it = |position: &usize| {
            let named = Premise::parse(&self.all[*position].ban.name);
            named
                .condition()
                .zip(declared.condition())
                .is_some_and(|(named, declared)| declared.breaks(named))
        };
        self.packages_in(path, &package.premise).filter(is_it).collect()
    }

    /// The rules against a file at this path.
    pub fn against_path(&self, path: &str) -> impl Iterator<Item = usize> {
        let reaches = |position: &usize| self.all[*position].names_a_fixture() || !files::is_fixture(path);
        self.applying(path, self.on_paths.candidates(path)).filter(reaches)
    }

    /// Whether a rule applies to code that the gate would pass over for its folder.
    pub fn reaches_fixture(&self, path: &str) -> bool {
        let index = || {
            let rules = self.all.iter().map(|rule| &*rule.places).enumerate();
            ByPlace::new(rules.filter(|(_, places)| places.names_a_fixture()))
        };
        files::is_fixture(path)
            && files::is_read(file_name(path))
            && self.applying(path, self.in_fixtures.get_or_init(index).candidates(path)).next().is_some()
    }

    pub fn regex(&self, position: usize) -> Result<Cow<'_, Regex>> {
        let Forbidden { ban: Ban { name: pattern, .. }, file, line, compiled, .. } = self.get(position);
        if let Some(regex) = compiled.get() {
            return Ok(Cow::Borrowed(regex));
        }
        let regex = RegexBuilder::new(pattern).multi_line(true).crlf(true).build().map_err(|error| {
            Error::new(
                format!("{file}:{line}: `{pattern}` cannot be used: {error}"),
                "write a simpler regular expression",
            )
        })?;
        Ok(match self.kept.fetch_add(1, Ordering::Relaxed) < MOST_KEPT {
            true => Cow::Borrowed(compiled.get_or_init(|| regex)),
            false => Cow::Owned(regex),
        })
    }
}
