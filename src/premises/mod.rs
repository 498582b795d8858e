//! What `depends_on` may name. A new kind of premise is one file here and one line in [`KINDS`].

mod commit;
mod evaluator;
mod issue;
mod owner;
pub mod packages;
mod path;
mod symbol;
mod text;

pub use evaluator::{Breakage, Evaluator};
pub use issue::{IssueState, IssueStates};

use crate::git::ChangedFile;
use crate::model::id::ForeignId;
use crate::model::{Condition, Premise, PremiseStatus, Reference, SourceType, Terms};
use crate::util::error::Result;
use crate::util::text::{is_within, join, strip_prefix_ignore_case};

pub static KINDS: &[&dyn PremiseKind] = &[
    &packages::npm::ECOSYSTEM,
    &packages::cargo::ECOSYSTEM,
    &packages::pypi::ECOSYSTEM,
    &packages::go::ECOSYSTEM,
    &packages::maven::ECOSYSTEM,
    &packages::docker::ECOSYSTEM,
    &packages::terraform::ECOSYSTEM,
    &packages::composer::ECOSYSTEM,
    &packages::nuget::ECOSYSTEM,
    &packages::gem::ECOSYSTEM,
    &path::PathKind,
    &text::TextKind,
    &symbol::SymbolKind,
    &issue::IssueKind,
    &owner::OwnerKind,
    &commit::CommitKind,
];

/// One kind of premise, such as `npm:` or `owner:`.
pub trait PremiseKind: Sync {
    fn prefix(&self) -> &'static str;

    /// How it is written, for a user who wrote it wrongly.
    fn example(&self) -> &'static str;

    fn source_type(&self) -> SourceType;

    /// Reads what follows the prefix and its colon.
    fn parse(&self, text: &str) -> Option<Terms>;

    /// The reverse of `parse`.
    fn display(&self, terms: &Terms) -> String;

    /// If so, a value of `depends_on` that starts with this prefix is never split into several.
    fn may_contain_commas(&self) -> bool {
        false
    }

    /// Whether this kind reads the file, whatever the premise. Snapshots keep such files in their index.
    fn reads(&self, _path: &str) -> bool {
        false
    }

    /// Whether changing this file may change the answer, for a file that `reads` does not name.
    fn is_changed_by(&self, _terms: &Terms, _file: &ChangedFile) -> bool {
        false
    }

    /// The file or folder that the premise is tied to; empty for the whole repository.
    fn path<'t>(&self, terms: &'t Terms) -> &'t str {
        &terms.folder
    }

    /// Git pathspecs for the files that decide the premise, to search history with.
    fn pathspecs(&self, _terms: &Terms) -> Vec<String> {
        Vec::new()
    }

    fn evaluate(&self, terms: &Terms, evaluator: &Evaluator<'_>) -> Result<PremiseStatus>;

    /// For a kind whose premises can share one search.
    fn evaluate_all(&self, all: &[&Terms], evaluator: &Evaluator<'_>) -> Vec<Result<PremiseStatus>> {
        all.iter().map(|terms| self.evaluate(terms, evaluator)).collect()
    }

    /// How it broke, for a premise that no file decides.
    fn breakage(&self, _terms: &Terms, _evaluator: &Evaluator<'_>) -> Option<Breakage> {
        None
    }

    /// Says how the premise stopped holding.
    fn explain(&self, terms: &Terms, status: &PremiseStatus, breakage: &Breakage) -> String {
        let (subject, when) = (&terms.subject, breakage.when());
        match (&breakage.was, &breakage.became) {
            (Some(was), Some(now)) if was != now => format!("{subject} {was} to {now} in {when}"),
            (Some(was), None) => format!("{subject} {was} removed in {when}"),
            _ => format!("{} since {when}", status.finding),
        }
    }

    /// Whether `other` stops holding when `asked` does.
    fn breaks_with(&self, asked: &Terms, other: &Terms) -> bool;

    /// For the kinds whose premises are on packages.
    fn ecosystem(&self) -> Option<&packages::Ecosystem> {
        None
    }

    /// What the repository declares of this kind, whether or not a record rests on it.
    fn declared(&self, _evaluator: &Evaluator<'_>) -> Result<Vec<DeclaredFact>> {
        Ok(Vec::new())
    }
}

/// A dependency in a manifest, or a rule in CODEOWNERS.
pub struct DeclaredFact {
    pub file: String,
    /// What follows the prefix.
    pub subject: String,
    pub claim: String,
    /// The manifest or section that tells it from others of the same subject.
    pub place: String,
}

impl Condition {
    pub fn kind(&self) -> &'static dyn PremiseKind {
        KINDS[self.kind]
    }

    pub fn text(&self) -> String {
        format!("{}:{}", self.kind().prefix(), self.kind().display(&self.terms))
    }

    pub fn breaks(&self, other: &Self) -> bool {
        self.kind == other.kind && self.kind().breaks_with(&self.terms, &other.terms)
    }
}

fn folder_or_dot(terms: &Terms) -> &str {
    if terms.folder.is_empty() { "." } else { &terms.folder }
}

/// Whether one path is the other or lies below it.
fn overlap(a: &str, b: &str) -> bool {
    let (a, b) = (join("", a), join("", b));
    is_within(&a, &b) || is_within(&b, &a)
}

impl Premise {
    pub fn parse(text: &str) -> Self {
        let text = text.trim();
        Self::parse_prefixed(text).unwrap_or_else(|| match ForeignId::parse(text) {
            Some(foreign) => Self::Foreign(foreign),
            None if has_scheme(text) => {
let prefixes: Vec<String> = KINDS.iter().map(|kind| format!("{}:", kind.prefix())).collect();
Self::Malformed(format!("that kind is unknown: a premise is an id (ADR-4, DEC-7, F-Auth-v1, owner/name#ADR-4), or starts with {}", prefixes.join(" ")))
},
            None => Self::Record(Reference::written(text)),
        })
    }

    /// `None` unless the text starts with one of our prefixes.
    pub fn parse_prefixed(text: &str) -> Option<Self> {
        KINDS.iter().enumerate().find_map(|(position, kind)| {
            let rest = strip_prefix_ignore_case(text, kind.prefix())?.strip_prefix(':')?.trim();
            Some(match kind.parse(rest) {
                Some(terms) => Self::Condition(Condition { kind: position, terms }),
                None => Self::Malformed(format!("write it as {}", kind.example())),
            })
        })
    }

    /// As `depends_on` would name it.
    pub fn text(&self) -> String {
        match self {
            Self::Record(reference) => reference.text().to_owned(),
            Self::Foreign(foreign) => foreign.to_string(),
            Self::Condition(condition) => condition.text(),
            Self::Malformed(_) => String::new(),
        }
    }

    /// `owner/name#12`, for an `issue:` premise.
    pub fn issue(&self) -> Option<&str> {
        self.condition()
            .filter(|condition| condition.kind().source_type() == SourceType::ISSUE)
            .map(|condition| condition.terms.subject.as_str())
    }

    pub fn condition(&self) -> Option<&Condition> {
        if let Self::Condition(condition) = self { Some(condition) } else { None }
    }
}

/// `pip:flask`, but not `ADR-4: Title` or a URL.
fn has_scheme(text: &str) -> bool {
    text.split_once(':')
        .is_some_and(|(scheme, rest)| scheme.chars().all(char::is_alphabetic) && !rest.starts_with("//"))
}

#[cfg(test)]
pub mod tests;
