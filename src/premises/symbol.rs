//! `symbol:Licence in app/` holds while code at or below that path has that whole word, outside comments.

use std::collections::HashMap;

use indexmap::IndexSet;

use super::{Breakage, Evaluator, PremiseKind, folder_or_dot};
use crate::code::Code;
use crate::code::names::{NameSet, names};
use crate::git::ChangedFile;
use crate::model::{PremiseState, PremiseStatus, SourceType, Terms, is_own_file};
use crate::settings::files;
use crate::util::error::Result;
use crate::util::text::{is_within, newlines};

pub struct SymbolKind;

impl PremiseKind for SymbolKind {
    fn prefix(&self) -> &'static str {
        "symbol"
    }

    fn example(&self) -> &'static str {
        "symbol:Licence, or symbol:Licence in app, with one identifier; for any other text, use text:"
    }

    fn source_type(&self) -> SourceType {
        SourceType::file("CODE")
    }

    fn parse(&self, text: &str) -> Option<Terms> {
        let (name, folder) = match text.split_once(" in ") {
            Some((name, path)) => (name.trim(), super::path::from_root(path.trim())?),
            None => (text, String::new()),
        };
        (names(name).next() == Some((0, name))).then(|| Terms {
            subject: name.to_owned(),
            value: None,
            folder,
        })
    }

    fn display(&self, Terms { subject, folder, .. }: &Terms) -> String {
        if folder.is_empty() { subject.clone() } else { format!("{subject} in {folder}") }
    }

    fn is_changed_by(&self, terms: &Terms, file: &ChangedFile) -> bool {
        [&file.path, file.old_path()]
            .iter()
            .any(|path| is_within(path, &terms.folder) && files::is_code(path))
    }

    fn pathspecs(&self, terms: &Terms) -> Vec<String> {
        vec![format!(":(literal){}", folder_or_dot(terms))]
    }

    fn evaluate(&self, terms: &Terms, evaluator: &Evaluator<'_>) -> Result<PremiseStatus> {
        self.evaluate_all(&[terms], evaluator).remove(0)
    }

    fn evaluate_all(&self, all: &[&Terms], evaluator: &Evaluator<'_>) -> Vec<Result<PremiseStatus>> {
        let mut by_folder: HashMap<&str, IndexSet<&str>> = HashMap::new();
        for terms in all {
            by_folder.entry(&terms.folder).or_default().insert(&terms.subject);
        }
        let search = |(folder, names)| (folder, Uses::find(&Vec::from_iter(names), folder, evaluator));
        let by_folder: HashMap<&str, Uses<'_>> = by_folder.into_iter().map(search).collect();
        let evaluate = |terms: &&Terms| {
            let status = |state, source: &str, verb: &str| {
                PremiseStatus::new(state, self.source_type(), source, format!("{verb} `{}`", terms.subject))
            };
            let Uses { first, ending } = &by_folder[&*terms.folder];
            match first.get(&*terms.subject) {
                Some((file, line)) => {
                    Ok(PremiseStatus { line: Some(*line), ..status(PremiseState::Holds, file, "has") })
                }
                None => ending
                    .clone()
                    .map(|()| status(PremiseState::Broken, folder_or_dot(terms), "has no code with")),
            }
        };
        all.iter().map(evaluate).collect()
    }

    fn explain(&self, terms: &Terms, _: &PremiseStatus, breakage: &Breakage) -> String {
        format!("`{}` removed in {}", terms.subject, breakage.when())
    }

    fn breaks_with(&self, asked: &Terms, other: &Terms) -> bool {
        other.subject == asked.subject && is_within(&other.folder, &asked.folder)
    }
}

/// What one pass over a folder's code found of some names.
struct Uses<'n> {
    /// The first file and line that has each.
    first: HashMap<&'n str, (String, u32)>,
    /// An error leaves it open whether the code has the others.
    ending: Result<()>,
}

impl<'n> Uses<'n> {
    fn find(names: &[&'n str], folder: &str, Evaluator { snapshot, config, .. }: &Evaluator<'_>) -> Self {
        let (set, mut first, mut ending) = (NameSet::new(names), HashMap::new(), Ok(()));
        let walk = snapshot.find_file(folder, &mut |file| {
            if !files::is_code(file) || is_own_file(file) || config.exclude.matches(file) {
                return false;
            }
            ending = snapshot.text_unless_binary(file).map(|text| {
                let (mut counted, mut line) = (0, 1);
                for (name, at) in Code::lexed(file, &text).places_among(&set) {
                    line += newlines(&text.as_bytes()[std::mem::replace(&mut counted, at)..at]);
                    first.entry(names[name]).or_insert_with(|| (file.to_owned(), line));
                }
            });
            ending.is_err() || first.len() == names.len()
        });
        Self { first, ending: walk.and(ending) }
    }
}
