//! Finds every manifest of one ecosystem in a snapshot, and answers for what they declare.

use std::collections::{BTreeMap, HashMap};

use indexmap::IndexSet;

use super::manifest::{Declaration, Manifest, Members, Place, Reading, Refusal, Role, Sources};
use super::{Ecosystem, Package};
use crate::code::{Code, Kind};
use crate::git::Snapshot;
use crate::model::Terms;
use crate::settings::files::{is_fixture, is_sample};
use crate::settings::patterns::Patterns;
use crate::util::encoding::decode_lines;
use crate::util::error::{Error, Result};
use crate::util::text::{ancestors, is_whole_word, is_within, join, parent};

const MANIFEST_LIMIT: usize = 16 << 20;

pub struct Manifests {
    sources: Sources,
    declarations: Vec<Declaration>,
    by_name: HashMap<String, Vec<usize>>,
    /// For each unit, the units that take it in, such as the Terraform modules that call it.
    users: HashMap<String, Vec<String>>,
    refusals: BTreeMap<String, Refusal>,
}

impl Manifests {
    pub fn read(ecosystem: &Ecosystem, snapshot: &dyn Snapshot, exclude: &Patterns) -> Result<Self> {
        let sources = find(ecosystem, snapshot, exclude)?;
        let Reading { declarations, links, refusals } = (ecosystem.read)(&sources);
        let (mut by_name, mut users) = (HashMap::<_, Vec<_>>::new(), HashMap::<_, Vec<_>>::new());
        for (position, found) in declarations.iter().enumerate().filter(|(_, found)| found.has_known_name()) {
            for name in std::iter::once(&found.name).chain(&found.alias) {
                by_name.entry((ecosystem.normalize)(name)).or_default().push(position);
            }
        }
        links.into_iter().for_each(|(user, used)| users.entry(used).or_default().push(user));
        Ok(Self { sources, declarations, by_name, users, refusals })
    }

    pub fn has_unreadable(&self) -> bool {
        !self.refusals.is_empty()
    }

    pub fn has_lock(&self, path: &str) -> bool {
        self.sources.locks.contains(path)
    }

    pub fn declarations(&self) -> &[Declaration] {
        &self.declarations
    }

    /// All that is said of a normalized name, in any folder.
    pub fn naming(&self, name: &str) -> impl Iterator<Item = &Declaration> {
        self.by_name.get(name).into_iter().flatten().map(|position| &self.declarations[*position])
    }

    /// The declarations of a normalized name that count, by the manifests at or below `folder`.
    pub fn declaring(&self, name: &str, folder: &str) -> Vec<&Declaration> {
        let in_folder = || self.naming(name).filter(|found| is_within(&found.manifest, folder));
        let first = in_folder().map(|found| found.role).min().filter(|role| *role != Role::Constraint);
        in_folder().filter(|found| Some(found.role) == first).collect()
    }

    /// The units from which a build takes in this declaration: its own, and all that lead to that one.
    pub fn builds_of<'a>(&'a self, found: &'a Declaration) -> IndexSet<&'a str> {
        let mut builds = IndexSet::from_iter(found.unit.as_deref());
        let mut next = 0;
        while let Some(unit) = builds.get_index(next) {
            builds.extend(self.users.get(*unit).into_iter().flatten().map(String::as_str));
            next += 1;
        }
        builds
    }

    /// A line that may declare the package in a way that could not be read.
    pub fn may_declare(&self, ecosystem: &Ecosystem, terms: &Terms) -> Option<Place> {
        let name = (ecosystem.normalize)(&terms.subject);
        let may_be_it = |found: &&Declaration| {
            let Some((start, _)) = found.name.split_once('$') else { return false };
            let end = found.name.rsplit_once(['}', ')']).map_or("", |(_, end)| end);
            let has_both_ends = |name: &str| {
                name.to_lowercase().starts_with(&start.to_lowercase())
                    && name.to_lowercase().ends_with(&end.to_lowercase())
            };
            is_within(&found.manifest, &terms.folder)
                && (has_both_ends(&name) || has_both_ends(&terms.subject))
        };
        let in_script = |script: &Manifest| {
            let code = Code::lexed(&script.path, &script.text);
            let at =
                mentions(&script.text, &name).into_iter().find(|at| code.kind_at(*at) != Kind::Comment)?;
            Some(script.place(script.line_at(at)))
        };
        let is_script =
            |file: &&Manifest| (ecosystem.is_script)(&file.path) && is_within(&file.path, &terms.folder);
        let unknown = self.declarations.iter().find(may_be_it).map(|found| found.place.clone());
        unknown.or_else(|| self.sources.iter().filter(is_script).find_map(in_script))
    }

    /// A manifest that does not parse, and that could change the answer for this premise.
    pub fn unreadable_for(
        &self,
        ecosystem: &Ecosystem,
        terms: &Terms,
        is_undeclared: bool,
    ) -> Option<(&str, Error)> {
        let is_needed = |file: &Manifest| {
            let is_usual = file.name() == ecosystem.manifest;
            let may_lend_versions = !is_usual || is_within(&terms.folder, file.folder());
            let in_scope = is_within(&file.path, &terms.folder);
            let names_it = || !mentions(&file.text, &(ecosystem.normalize)(&terms.subject)).is_empty();
            (in_scope && is_undeclared && is_usual) || ((in_scope || may_lend_versions) && names_it())
        };
        let (path, Refusal { line, reason }) =
            self.refusals.iter().find(|(path, _)| self.sources.get(path).is_some_and(is_needed))?;
        let fix = "a premise needs this manifest: fix it, or list it under `exclude` in cavdax.toml";
        Some((path, Error::new(format!("{path}:{line}: {reason}"), fix)))
    }
}

fn find(ecosystem: &Ecosystem, snapshot: &dyn Snapshot, exclude: &Patterns) -> Result<Sources> {
    let (mut sources, mut samples) = (Sources::default(), Vec::new());
    let load = |sources: &mut Sources, path: &str| {
        let mut pending = vec![path.to_owned()];
        while let Some(path) = pending.pop() {
            if sources.get(&path).is_none()
                && !exclude.matches(&path)
                && let Some(bytes) = snapshot.read(&path, MANIFEST_LIMIT)?
            {
                let manifest = Manifest::new(&path, decode_lines(bytes));
                pending.extend(
                    (ecosystem.includes)(&manifest).into_iter().filter(|path| ecosystem.may_include(path)),
                );
                sources.add(manifest);
            }
        }
        Ok::<_, Error>(())
    };
    for path in snapshot.indexed_paths() {
        if ecosystem.is_lock(path) {
            sources.locks.extend((!exclude.matches(path)).then(|| path.to_owned()));
        } else if (ecosystem.reads)(path) {
            if is_sample(path) { samples.push(path) } else { load(&mut sources, path)? }
        }
    }
    // A workspace's member is real even if its own folder is called `tests` or the like.
    let mut workspaces: HashMap<&str, Vec<Members>> = HashMap::new();
    for path in samples
        .into_iter()
        .filter(|path| !is_fixture(path) && !is_sample(parent(path)) && !path.contains("{{"))
    {
        let is_member = ancestors(path).skip(1).any(|folder| {
            let roots = ecosystem.workspace_files.iter().filter_map(|name| sources.get(&join(folder, name)));
            let listed =
                workspaces.entry(folder).or_insert_with(|| roots.filter_map(ecosystem.members).collect());
            listed.iter().any(|members| members.has(parent(path)))
        });
        if is_member {
            load(&mut sources, path)?;
        }
    }
    Ok(sources)
}

/// The offsets at which the last part of a name stands, and is not part of a longer word.
fn mentions(text: &str, name: &str) -> Vec<usize> {
    let comparable = |text: &str| text.to_ascii_lowercase().replace('_', "-");
    let (text, name) =
        (comparable(text), Package::comparable(name.rsplit([':', '/']).next().unwrap_or(name)));
    let is_name = |c: char| c.is_alphanumeric() || c == '-';
    let offsets = text.match_indices(&name).map(|(at, _)| at);
    offsets.filter(|&at| is_whole_word(&text, at..at + name.len(), is_name)).collect()
}
