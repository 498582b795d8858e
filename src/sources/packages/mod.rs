//! Package premises. An ecosystem is one file here and one line in [`ECOSYSTEMS`].

mod cargo;
mod npm;

use std::collections::HashMap;

use super::files::is_sample;
use super::patterns::Patterns;
use super::premise::Package;
use super::support::{SourceType, State, Support};
use crate::encoding::decode_lines;
use crate::error::{Error, Result};
use crate::git::Snapshot;
use crate::text::{file_name, is_within};

pub static ECOSYSTEMS: [Ecosystem; 2] = [npm::ECOSYSTEM, cargo::ECOSYSTEM];
const MANIFEST_LIMIT: usize = 16 << 20;

pub struct Ecosystem {
    pub prefix: &'static str,
    pub example: &'static str,
    pub is_range: fn(&str) -> bool,
    pub source_type: SourceType,
    /// The manifest first, then the files that it takes versions from.
    file_names: &'static [&'static str],
    read: fn(&[Manifest]) -> Vec<Parsed>,
    /// The lowest version that a manifest's spec admits; `None` if it names no version.
    lowest: fn(&str) -> Option<String>,
    satisfies: fn(version: &str, range: &str) -> bool,
}

struct Manifest {
    path: String,
    text: String,
}

/// The declarations of one manifest, or the line and reason that stop it from being read.
type Parsed = Result<Vec<Declaration>, (u32, String)>;

#[derive(Clone, Debug)]
pub struct Declaration {
    pub name: String,
    /// The key in the manifest, where an alias makes it differ from the name.
    alias: Option<String>,
    pub spec: String,
    /// Where the version is written: the manifest, or the workspace file that it defers to.
    pub file: String,
    pub line: u32,
}

pub fn is_manifest(name: &str) -> bool {
    ECOSYSTEMS.iter().any(|ecosystem| ecosystem.file_names.contains(&name))
}

pub fn ecosystem(prefix: &str) -> Option<&'static Ecosystem> {
    ECOSYSTEMS.iter().find(|ecosystem| ecosystem.prefix == prefix)
}

impl Ecosystem {
    pub fn file_names(&self) -> &'static [&'static str] {
        self.file_names
    }
}

/// Every manifest of one ecosystem in a snapshot.
pub struct Manifests {
    ecosystem: &'static Ecosystem,
    /// By package name: the manifest that declares it, and how.
    declared: HashMap<String, Vec<(String, Declaration)>>,
    unreadable: Vec<(Manifest, Error)>,
}

impl Manifests {
    pub fn read(ecosystem: &'static Ecosystem, snapshot: &dyn Snapshot, exclude: &Patterns) -> Result<Self> {
        let mut manifests = Vec::new();
        for path in snapshot.paths() {
            if ecosystem.file_names.contains(&file_name(path))
                && !is_sample(path)
                && !exclude.matches(path)
                && let Some(bytes) = snapshot.read(path, MANIFEST_LIMIT)?
            {
                manifests.push(Manifest { path: path.to_owned(), text: decode_lines(bytes) });
            }
        }
        let mut read = Self { ecosystem, declared: HashMap::new(), unreadable: Vec::new() };
        for (parsed, manifest) in (ecosystem.read)(&manifests).into_iter().zip(manifests) {
            match parsed {
                Ok(declarations) => declarations
                    .into_iter()
                    .for_each(|declaration| read.declare(&manifest.path, &declaration)),
                Err((line, reason)) => {
                    let cause = format!("{}:{line}: {reason}", manifest.path);
                    let fix =
                        "a premise needs this manifest: mend it, or list it under `exclude` in cavdax.toml";
                    read.unreadable.push((manifest, Error::new(cause, fix)));
                }
            }
        }
        Ok(read)
    }

    fn declare(&mut self, manifest: &str, declaration: &Declaration) {
        for name in std::iter::once(&declaration.name).chain(&declaration.alias) {
            self.declared.entry(name.clone()).or_default().push((manifest.to_owned(), declaration.clone()));
        }
    }

    /// Each declaration once, with the manifest that makes it.
    pub fn declarations(&self) -> impl Iterator<Item = (&str, &Declaration)> {
        self.declared.iter().flat_map(|(name, all)| {
            all.iter()
                .filter(move |(_, found)| found.name == *name)
                .map(|(manifest, found)| (manifest.as_str(), found))
        })
    }

    pub fn judge(&self, premise: &Package) -> Support {
        let Ecosystem { source_type, lowest, satisfies, file_names, .. } = *self.ecosystem;
        let in_scope = self.declared.get(&premise.name).into_iter().flatten();
        let declarations: Vec<&Declaration> = in_scope
            .filter(|(manifest, _)| is_within(manifest, &premise.folder))
            .map(|(_, found)| found)
            .collect();
        let needed = |(manifest, _): &&(Manifest, Error)| {
            let may_lend_versions = file_name(&manifest.path) != file_names[0]
                || is_within(&premise.folder, crate::text::parent(&manifest.path));
            let in_scope = is_within(&manifest.path, &premise.folder);
            (in_scope && declarations.is_empty())
                || ((in_scope || may_lend_versions) && manifest.text.contains(&premise.name))
        };
        if let Some((manifest, error)) = self.unreadable.iter().find(needed) {
            return Support::new(
                State::Unreadable(error.clone()),
                source_type,
                &manifest.path,
                "cannot be read".to_owned(),
            );
        }

        let state_of = |found: &Declaration| match (&premise.range, lowest(&found.spec)) {
            (None, _) => State::Holds,
            (Some(_), None) => State::Unchecked,
            (Some(range), Some(version)) if satisfies(&version, range) => State::Holds,
            _ => State::Broken,
        };
        let states: Vec<(State, &Declaration)> =
            declarations.iter().map(|found| (state_of(found), *found)).collect();
        let worst = [State::Broken, State::Unchecked, State::Holds]
            .iter()
            .find_map(|wanted| states.iter().find(|(state, _)| state == wanted));
        let Some((state, found)) = worst else {
            let manifest = crate::text::join(&premise.folder, file_names[0]);
            return Support::new(
                State::Broken,
                source_type,
                &manifest,
                format!("does not declare {}", premise.name),
            );
        };
        let spec = redacted(&found.spec);
        Support {
            line: Some(found.line),
            replacement: (*state == State::Broken).then(|| self.replacement(premise, &declarations)),
            value: Some(spec.clone()),
            ..Support::new(
                state.clone(),
                source_type,
                &found.file,
                format!("declares {} {spec}", premise.name),
            )
        }
    }

    /// The premise for the major version in use, or for any version where manifests disagree.
    fn replacement(&self, premise: &Package, declarations: &[&Declaration]) -> String {
        let mut majors: Vec<String> = declarations
            .iter()
            .filter_map(|found| (self.ecosystem.lowest)(&found.spec))
            .map(|version| major(&version))
            .collect();
        majors.dedup();
        let range = if let [major] = &majors[..] { format!("@{major}") } else { String::new() };
        let folder =
            if premise.folder.is_empty() { String::new() } else { format!(" in {}", premise.folder) };
        format!("{}:{}{range}{folder}", premise.ecosystem, premise.name)
    }
}

/// Whether `other` stops holding when the package is raised out of `asked`'s range, or dropped if it has none.
pub fn falls_with(asked: &Package, other: &Package) -> bool {
    let same_package = (&asked.ecosystem, &asked.name) == (&other.ecosystem, &other.name);
    let Some(Ecosystem { lowest, satisfies, .. }) = ecosystem(&asked.ecosystem).filter(|_| same_package)
    else {
        return false;
    };
    let (Some(left), Some(range)) = (&asked.range, &other.range) else { return asked.range.is_none() };
    let admits_lowest = |of: &str, range: &str| lowest(of).is_some_and(|version| satisfies(&version, range));
    let raised =
        lowest(left).and_then(|version| lowest(&format!(">{}", major(&version).trim_start_matches('^'))));
    (admits_lowest(left, range) || admits_lowest(range, left))
        && !raised.is_some_and(|version| satisfies(&version, range) && !satisfies(&version, left))
}

/// The part of a version that a breaking change raises. No plain range admits a prerelease.
fn major(version: &str) -> String {
    if version.contains('-') {
        return format!("^{version}");
    }
    version.split('.').take(if version.starts_with("0.") { 2 } else { 1 }).collect::<Vec<_>>().join(".")
}

/// A spec may be a URL with a password or token in it.
pub fn redacted(spec: &str) -> String {
    let Some((scheme, rest)) = spec.split_once("://") else { return spec.to_owned() };
    let rest = rest.split('?').next().unwrap_or(rest);
    format!("{scheme}://{}", rest.rsplit_once('@').map_or(rest, |(_, place)| place))
}

/// The line of the first `key` at or after `section`, for a manifest whose parser keeps no places.
fn line_of_key(text: &str, section: &str, key: &str) -> u32 {
    let start = text.find(section).unwrap_or(0);
    let is_name = |c: char| c.is_alphanumeric() || "-_/@".contains(c);
    let whole = text[start..]
        .match_indices(key)
        .map(|(at, _)| start + at)
        .find(|&at| !text[..at].ends_with(is_name) && !text[at + key.len()..].starts_with(is_name));
    crate::text::line_at(text, whole.unwrap_or(start))
}

#[cfg(test)]
mod tests;
