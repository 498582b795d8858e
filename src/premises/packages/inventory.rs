//! The packages of every ecosystem, by the names that a record would call them.

use std::collections::{HashMap, HashSet};

use serde::{Deserialize, Serialize};

use super::Ecosystem;
use super::manifest::{Declaration, Manifest, Role, Sources};
use crate::premises::{Evaluator, KINDS};
use crate::settings::files::is_sample;
use crate::util::error::Result;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Package {
    /// As a premise would be written: `npm:react`.
    pub premise: String,
    /// `None` if the manifest gives no version.
    pub major: Option<u64>,
    /// Whether it is the package that its manifest describes.
    pub is_own: bool,
}

#[derive(Default)]
pub struct Inventory {
    by_name: HashMap<String, Vec<Package>>,
    /// Whether some manifest did not parse, so that a package may only seem to be missing.
    pub is_partial: bool,
}

fn ecosystems() -> impl Iterator<Item = &'static Ecosystem> {
    KINDS.iter().filter_map(|kind| kind.ecosystem())
}

impl Package {
    fn new(ecosystem: &Ecosystem, found: &Declaration) -> Self {
        Self {
            premise: format!("{}:{}", ecosystem.prefix, (ecosystem.normalize)(&found.name)),
            major: ecosystem.range_of(found).and_then(|range| Some(range.lowest()?.number(0))),
            is_own: found.role == Role::Own,
        }
    }

    pub fn is_manifest(path: &str) -> bool {
        ecosystems().any(|ecosystem| (ecosystem.reads)(path)) && !is_sample(path)
    }

    /// What one manifest declared, and no longer does at that major version. `None` if either version of it does not parse.
    pub fn gone_between(path: &str, old: String, new: Option<String>) -> Option<Vec<Self>> {
        let ecosystem = ecosystems().find(|ecosystem| (ecosystem.reads)(path))?;
        let declared = |text: String| {
            let mut alone = Sources::default();
            alone.add(Manifest::new(path, text));
            let mut reading = (ecosystem.read)(&alone);
            reading.declarations.retain(Declaration::is_listed);
            reading.refusals.is_empty().then_some(reading.declarations)
        };
        let (old, new) = (declared(old)?, new.map_or(Some(Vec::new()), declared)?);
        let unchanged: HashSet<(&str, &str)> = new.iter().map(|found| (&*found.name, &*found.spec)).collect();
        let changed = old.iter().filter(|found| !unchanged.contains(&(&*found.name, &*found.spec)));
        let is_kept = |found: &Declaration, package: &Self| {
            new.iter().any(|now| now.name == found.name && Self::new(ecosystem, now) == *package)
        };
        Some(
            changed
                .map(|found| (found, Self::new(ecosystem, found)))
                .filter(|(found, package)| !is_kept(found, package))
                .map(|(_, package)| package)
                .collect(),
        )
    }

    /// Its whole name, and outside npm also the last part alone.
    pub fn names(&self) -> Vec<String> {
        let (prefix, name) = self.premise.split_once(':').unwrap_or_default();
        let short = name.rsplit_once([':', '/']).map(|(_, last)| last).filter(|_| prefix != "npm");
        [Some(name), short].into_iter().flatten().map(Self::comparable).collect()
    }

    /// Whether it is the language or the tool itself, such as `composer:php` or `go:go`.
    pub fn is_platform(&self) -> bool {
        let (prefix, name) = self.premise.split_once(':').unwrap_or_default();
        name == prefix
            || ecosystems().any(|ecosystem| (ecosystem.prefix, ecosystem.language) == (prefix, name))
    }

    /// Cargo and Python take `_` and `-` for the same.
    pub fn comparable(name: &str) -> String {
        name.to_lowercase().replace('_', "-")
    }
}

impl Inventory {
    pub fn read(evaluator: &Evaluator<'_>) -> Result<Self> {
        let mut inventory = Self::default();
        for ecosystem in ecosystems() {
            let (manifests, _) = &*ecosystem.files(evaluator)?;
            inventory.is_partial |= manifests.has_unreadable();
            let declared = manifests
                .declarations()
                .iter()
                .filter(|found| found.has_known_name() && found.role != Role::Constraint);
            for package in declared.map(|found| Package::new(ecosystem, found)) {
                package
                    .names()
                    .into_iter()
                    .for_each(|name| inventory.by_name.entry(name).or_default().push(package.clone()));
            }
        }
        Ok(inventory)
    }

    /// One for each declaration.
    pub fn named(&self, name: &str) -> &[Package] {
        self.by_name.get(&Package::comparable(name)).map_or(&[], Vec::as_slice)
    }
}
