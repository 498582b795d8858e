//! The work tree's source files, parsed when first needed, and the resolution of a call through its imports.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, HashMap, HashSet};
use std::rc::Rc;

use super::languages::{self, Packages};
use super::module::{Call, Import, Module};
use crate::engine::LoadedRepo;
use crate::git::ChangedFile;
use crate::settings::files::is_fixture;

/// Beyond this a file is data or a bundle.
const LARGEST_FILE: usize = 2 << 20;
/// How many imports a name is followed through.
const LONGEST_DETOUR: usize = 24;

/// A definition, or with no name the top level of its file.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Symbol {
    pub file: String,
    pub name: Option<String>,
}

pub enum Resolved {
    Here(Symbol),
    /// A local variable, or something of another project.
    Elsewhere,
    Unknown,
}

pub struct Workspace<'a> {
    pub loaded: &'a LoadedRepo<'a>,
    files: BTreeMap<&'a str, &'a ChangedFile>,
    modules: RefCell<HashMap<String, Rc<Module>>>,
    packages: OnceCell<Packages>,
}

impl<'a> Workspace<'a> {
    pub fn new(loaded: &'a LoadedRepo<'a>) -> Self {
        let files = loaded.files.iter().filter(|file| !loaded.config().exclude.matches(&file.path));
        Self {
            loaded,
            files: files.map(|file| (file.path.as_str(), file)).collect(),
            modules: RefCell::default(),
            packages: OnceCell::new(),
        }
    }

    pub fn file(&self, path: &str) -> Option<&'a ChangedFile> {
        self.files.get(path).copied()
    }

    pub fn files(&self) -> impl Iterator<Item = &'a ChangedFile> {
        self.files.values().copied()
    }

    /// The first of `paths` that exists.
    pub fn first(&self, paths: impl IntoIterator<Item = String>) -> Option<String> {
        paths.into_iter().find(|path| self.files.contains_key(path.as_str()))
    }

    /// The files below a folder, at any depth.
    pub fn below(&self, folder: &str) -> impl Iterator<Item = &'a str> {
        let prefix = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        let from = self
            .files
            .range::<str, _>((std::ops::Bound::Included(prefix.as_str()), std::ops::Bound::Unbounded));
        from.map(|(path, _)| *path).take_while(move |path| path.starts_with(&prefix))
    }

    /// Empty for a file that cannot be read.
    pub fn text(&self, path: &str) -> String {
        self.file(path)
            .and_then(|file| self.loaded.engine().repo.text(file.new.as_ref()).ok())
            .unwrap_or_default()
    }

    pub fn packages(&self) -> &Packages {
        self.packages.get_or_init(|| {
            Packages::read(
                self,
                self.files
                    .keys()
                    .copied()
                    .filter(|path| Packages::is_described_by(path) && !is_fixture(path)),
            )
        })
    }

    pub fn module(&self, path: &str) -> Rc<Module> {
        let parse = || {
            let text = self.text(path);
            languages::of(path)
                .filter(|_| text.len() <= LARGEST_FILE)
                .map(|language| Module::parse(language, path, &text))
                .unwrap_or_default()
        };
        Rc::clone(self.modules.borrow_mut().entry(path.to_owned()).or_insert_with(|| Rc::new(parse())))
    }

    pub fn parsed(&self) -> usize {
        self.modules.borrow().len()
    }

    pub fn resolve(&self, file: &str, call: &Call) -> Resolved {
        let module = self.module(file);
        let is_local = |caller: usize| module.definitions[caller].locals.contains(&call.path[0]);
        if call.path.len() == 1 && call.caller.is_some_and(is_local) {
            return Resolved::Elsewhere;
        }
        let Some(path) = &call.meaning else { return Resolved::Unknown };
        let is_outside = |import: &Import| self.locate(file, &import.source).is_none();
        match self.lookup(file, path, true, &mut HashSet::new()) {
            Some(symbol) => Resolved::Here(symbol),
            None if module.imports_as(Some(&path[0])).any(is_outside) => Resolved::Elsewhere,
            None => Resolved::Unknown,
        }
    }

    pub fn locate(&self, from: &str, source: &str) -> Option<String> {
        (languages::of(from)?.locate)(self, from, source)
    }

    /// What `path` means in `file`, seen from `inside` it or from an importer.
    fn lookup(
        &self,
        file: &str,
        path: &[String],
        inside: bool,
        seen: &mut HashSet<(String, Vec<String>, bool)>,
    ) -> Option<Symbol> {
        let language = languages::of(file)?;
        if path.len() > LONGEST_DETOUR
            || !seen.insert((file.to_owned(), path.to_vec(), inside))
            || seen.len() > LONGEST_DETOUR.pow(2)
        {
            return None;
        }
        let module = self.module(file);
        // A CommonJS module may be the function itself.
        let (first, rest) =
            path.split_first().map_or(("default", path), |(first, rest)| (first.as_str(), rest));
        if let Some(alias) = module.aliases.get(first).filter(|_| !inside) {
            return self.lookup(file, &[alias, rest].concat(), true, seen);
        }
        let name = path.join(".");
        let defines = |other: &&str| self.module(other).defines(&name);
        let may_define = |other: &&str| {
            *other != file && self.text(other).contains(path.last().map_or("", String::as_str))
        };
        if let Some(home) = [file]
            .into_iter()
            .find(defines)
            .or_else(|| (language.siblings)(self, file).into_iter().filter(may_define).find(defines))
        {
            return Some(Symbol { file: home.to_owned(), name: Some(name) });
        }
        let may_know = |other: &&str| *other != file && !rest.is_empty() && self.text(other).contains(first);
        for home in [file].into_iter().chain((language.siblings)(self, file).into_iter().filter(may_know)) {
            let paths = self.module(home).types.restated(path);
            if let Some(symbol) = paths.iter().find_map(|path| self.lookup(home, path, true, seen)) {
                return Some(symbol);
            }
        }
        let visible = |local| {
            module.imports_as(local).filter(|import| inside || import.passed_on || language.shares_imports)
        };
        let named = visible(Some(first)).map(|import| (import, rest));
        let mut through =
            |source: &str, path: &[String]| self.lookup(&self.locate(file, source)?, path, false, seen);
        let imported = named.chain(visible(None).map(|import| (import, path)));
        let mut routes =
            imported.map(|(import, rest)| (import.source.clone(), [&import.items, rest].concat()));
        routes.find_map(|(source, path)| through(&source, &path)).or_else(|| {
            let source = (language.submodule)(file, first, inside).filter(|_| !rest.is_empty())?;
            through(&source, rest)
        })
    }
}
