//! Drift from a file, a folder or a Python module that was deleted or moved.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;

use super::search::{DriftSearch, Found};
use crate::departures::{Fate, GoneFile};
use crate::records::mentions::{Mention, Mentions};
use crate::records::path_index::PathIndex;
use crate::settings::patterns::Patterns;
use crate::util::error::{Error, Result};
use crate::util::text::{ancestors, parent, with_ancestors};

/// What has gone. Many records may name one folder, so each question about one is asked once.
pub struct GonePaths<'a> {
    search: &'a DriftSearch<'a>,
    gone: PathIndex<'a>,
    /// The last departure of each file, and of a file from each folder.
    last: HashMap<&'a str, &'a GoneFile>,
    ignored: Patterns,
    files: &'a OnceCell<Vec<String>>,
    present: OnceCell<PathIndex<'a>>,
    existing: RefCell<HashMap<String, bool>>,
    fates: RefCell<HashMap<&'a str, Fate>>,
}

impl<'a> GonePaths<'a> {
    /// `files` is filled with all that there are now, if some mention needs them.
    pub fn new(search: &'a DriftSearch<'a>, files: &'a OnceCell<Vec<String>>) -> Result<Self> {
        let gone = &search.departures.files;
        let places = gone.iter().flat_map(|file| with_ancestors(&file.path).map(move |path| (path, file)));
        let ignored = search.evaluator.snapshot.text_or_empty(".gitignore")?;
        Ok(Self {
            search,
            gone: PathIndex::new(gone.iter().map(|file| file.path.as_str())),
            last: places.collect(),
            ignored: Patterns::new(ignored.lines().filter(|line| !line.starts_with('#'))),
            files,
            present: OnceCell::new(),
            existing: RefCell::default(),
            fates: RefCell::default(),
        })
    }

    fn exists(&self, path: &str) -> Result<bool> {
        if let Some(known) = self.existing.borrow().get(path) {
            return Ok(*known);
        }
        let exists = self.search.evaluator.snapshot.exists(path)?;
        self.existing.borrow_mut().insert(path.to_owned(), exists);
        Ok(exists)
    }

    fn fate(&self, path: &'a str) -> Result<Fate> {
        if let Some(known) = self.fates.borrow().get(path) {
            return Ok(known.clone());
        }
        let fate = self.search.departures.fate(path, self.search.evaluator.snapshot)?;
        self.fates.borrow_mut().insert(path, fate.clone());
        Ok(fate)
    }

    fn present(&self) -> Result<&PathIndex<'a>> {
        if self.files.get().is_none() {
            let _ = self.files.set(self.search.evaluator.snapshot.all_paths()?);
        }
        Ok(self
            .present
            .get_or_init(|| PathIndex::new(self.files.get().into_iter().flatten().map(String::as_str))))
    }

    /// The highest folder above the path that went with it, or else the path.
    pub fn whole(&self, path: &str, step: usize) -> Result<String> {
        let mut whole = path;
        for folder in ancestors(path) {
            if folder.is_empty()
                || self.last.get(folder).is_none_or(|last| last.step != step)
                || self.exists(folder)?
            {
                break;
            }
            whole = folder;
        }
        Ok(whole.to_owned())
    }

    /// For a dotted name, the drift of the module that it is or lies in.
    pub fn module_drift(
        &self,
        all: &Mentions,
        mention: &Mention<String>,
        since: usize,
    ) -> Result<Option<Found>> {
        let slashed = mention.named.replace('.', "/");
        let was_a_module = |name: &str| {
            let file = format!("{name}.py");
            let package =
                || self.gone.only(&format!("{name}/__init__.py")).map(|path| (name.to_owned(), parent(path)));
            self.gone.only(&file).map(|path| (file, path)).or_else(package)
        };
        let mut names = with_ancestors(&slashed).filter(|name| name.contains('/'));
        let Some((name, (named, path))) = names.find_map(|name| Some((name, was_a_module(name)?))) else {
            return Ok(None);
        };
        // A module keeps its name when it becomes a package, is compiled, or moves with its whole source root.
        let present = self.present()?;
        let mut forms = ["", ".py", ".pyi", ".pyx"].into_iter().map(|ending| [name, ending].concat());
        if forms.any(|form| present.matching(&form).next().is_some())
            || !self.is_source_root(&path[..path.len() - named.len()], name)?
        {
            return Ok(None);
        }
        self.drift(all, &Mention { named, ..mention.clone() }, since)
    }

    /// Whether Python imports `module` from the folder, which is empty or ends in a slash. `request.user` is no
    /// name for `shop/request/user.py`.
    fn is_source_root(&self, folder: &str, module: &str) -> Result<bool> {
        let is_package = |folder: &str| {
            let marker = format!("{folder}__init__.py");
            Ok::<_, Error>(self.last.contains_key(&*marker) || self.exists(&marker)?)
        };
        let top = module.split('/').next().unwrap_or_default();
        Ok(matches!(folder, "" | "src/") || (is_package(&format!("{folder}{top}/"))? && !is_package(folder)?))
    }

    /// Only what went in the step `since`, or later, counts.
    pub fn drift(&self, all: &Mentions, mention: &Mention<String>, since: usize) -> Result<Option<Found>> {
        let named = mention.named.as_str();
        let Some(path) = all.path_in(mention, &self.gone) else { return Ok(None) };
        let file = self.last[path];
        // `state/` alone is as likely to be a folder of anything else.
        if path != named && !named.contains(['/', '.']) {
            return Ok(None);
        }
        // A file that is now ignored or excluded is probably still there, only no longer committed.
        let is_out_of_sight =
            || self.ignored.matches(&file.path) || self.search.evaluator.config.exclude.matches(&file.path);
        if file.step < since || self.exists(path)? || is_out_of_sight() {
            return Ok(None);
        }
        // The end of a path, or a name alone, may still lead to a file.
        if (path != named || !named.contains('/')) && self.present()?.matching(named).next().is_some() {
            return Ok(None);
        }

        let fate = self.fate(path)?;
        let (what, step) = match (&fate.place, fate.deleted) {
            (Some(place), None) => (format!("was moved to {place}"), file.step),
            (Some(place), Some(step)) => (format!("was moved to {place}, and then deleted"), step),
            (None, _) => ("was deleted".to_owned(), file.step),
        };
        let mut found = self.search.found(mention, format!("path:{path}"), &what, step);
        found.drift.whole = match (&fate.place, fate.deleted) {
            (Some(place), Some(step)) => self.whole(place, step)?,
            _ => self.whole(path, file.step)?,
        };
        found.drift.moved_to = fate.place.filter(|_| fate.deleted.is_none());
        Ok(Some(Found { place: Some(path.to_owned()), ..found }))
    }
}
