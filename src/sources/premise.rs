//! What `depends_on` may name.

use serde::{Deserialize, Serialize};

use super::id::ForeignId;
use super::packages;
use super::record::Reference;
use crate::text::{join, strip_prefix_ignore_case};

const FORMS: &str = "a premise is an id (ADR-4, DEC-7, F-Auth-v1, owner/name#ADR-4), npm:NAME@RANGE, \
                     cargo:NAME@RANGE, owner:PATH=@TEAM or commit:HASH";
const SHORTEST_HASH: usize = 7;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Premise {
    Record(Reference),
    Foreign(ForeignId),
    Package(Package),
    Owner {
        path: String,
        owner: String,
    },
    Commit(String),
    /// Holds the right form, to show.
    Malformed(String),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Package {
    pub ecosystem: String,
    pub name: String,
    pub range: Option<String>,
    /// Empty for the whole repository.
    pub folder: String,
}

impl Premise {
    pub fn parse(text: &str) -> Self {
        let text = text.trim();
        Self::parse_prefixed(text).unwrap_or_else(|| match ForeignId::parse(text) {
            Some(foreign) => Self::Foreign(foreign),
            None if has_scheme(text) => Self::Malformed(FORMS.to_owned()),
            None => Self::Record(Reference::written(text)),
        })
    }

    /// `None` unless the text starts with one of our prefixes.
    pub fn parse_prefixed(text: &str) -> Option<Self> {
        let after = |prefix: &str| strip_prefix_ignore_case(text, prefix)?.strip_prefix(':').map(str::trim);
        let malformed = |form: &str| Self::Malformed(format!("write it as {form}"));
        if let Some(rest) = after("owner") {
            return Some(owner(rest).unwrap_or_else(|| malformed("owner:src/payments/=@acme/payments")));
        }
        if let Some(hash) = after("commit") {
            let is_hash = (SHORTEST_HASH..=64).contains(&hash.len())
                && hash.bytes().all(|byte| byte.is_ascii_hexdigit());
            return Some(if is_hash {
                Self::Commit(hash.to_ascii_lowercase())
            } else {
                malformed("commit:9f8a2b1, with at least 7 hex digits")
            });
        }
        packages::ECOSYSTEMS.iter().find_map(|ecosystem| {
            let package = package(ecosystem, after(ecosystem.prefix)?);
            Some(package.map_or_else(|| malformed(ecosystem.example), Self::Package))
        })
    }
}

/// `pip:flask`, but not `ADR-4: Title` or a URL.
fn has_scheme(text: &str) -> bool {
    text.split_once(':')
        .is_some_and(|(scheme, rest)| scheme.chars().all(char::is_alphabetic) && !rest.starts_with("//"))
}

fn owner(text: &str) -> Option<Premise> {
    let (path, owner) = text.rsplit_once('=')?;
    let (path, owner) = (path.trim(), owner.trim());
    let is_owner = owner.len() > 1 && owner.contains('@') && !owner.contains(char::is_whitespace);
    (is_owner && !path.is_empty()).then(|| Premise::Owner { path: path.to_owned(), owner: owner.to_owned() })
}

fn package(ecosystem: &packages::Ecosystem, text: &str) -> Option<Package> {
    let (spec, folder) = text.rsplit_once(" in ").unwrap_or((text, ""));
    // The `@` of a scope comes first.
    let (name, range) = match spec.rfind('@').filter(|at| *at > 0) {
        Some(at) => (spec[..at].trim(), Some(spec[at + 1..].trim())),
        None => (spec.trim(), None),
    };
    let is_name = !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "@/-_.~".contains(c));
    (is_name && range.is_none_or(|range| !range.is_empty() && (ecosystem.is_range)(range))).then(|| Package {
        ecosystem: ecosystem.prefix.to_owned(),
        name: name.to_owned(),
        range: range.map(str::to_owned),
        folder: join("", folder.trim()),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_package_premise_has_a_scope_a_range_and_a_folder() {
        let Premise::Package(package) = Premise::parse("npm:@acme/ui@>=2 <4 in ./services/api/") else {
            panic!()
        };
        assert_eq!(
            (&*package.name, package.range.as_deref(), &*package.folder),
            ("@acme/ui", Some(">=2 <4"), "services/api")
        );
    }

    #[test]
    fn a_malformed_premise_shows_its_form() {
        for (text, form) in [
            ("npm:express@four", "npm:express@4"),
            ("npm:", "npm:express@4"),
            ("cargo:log@1 || 2", "cargo:git2@0.21"),
            ("owner:src/", "owner:src/payments/=@acme/payments"),
            ("commit:abc", "commit:9f8a2b1"),
            ("pip:flask", "npm:NAME@RANGE"),
        ] {
            assert!(
                matches!(Premise::parse(text), Premise::Malformed(help) if help.contains(form)),
                "{text}"
            );
        }
    }
}
