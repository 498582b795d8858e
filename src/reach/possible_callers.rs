//! Narrows the search for callers to the files that could hold one.

use std::collections::{BTreeMap, BTreeSet};

use super::importers::Importers;
use super::languages;
use super::workspace::Workspace;

/// Files, each with the names that it may call something by.
pub type Names = BTreeMap<String, BTreeSet<String>>;

/// The files that may call the frontier.
pub fn by_imports(workspace: &Workspace<'_>, importers: &Importers<'_>, frontier: Names) -> Names {
    let mut possible_callers = frontier.clone();
    let mut pending = Vec::from_iter(frontier);
    let mut offered: BTreeSet<(String, String)> = BTreeSet::new();
    while let Some((provider, mut names)) = pending.pop() {
        let module = workspace.module(&provider);
        let exported = module
            .aliases
            .iter()
            .filter(|(_, local)| local.last().is_some_and(|local| names.contains(local)));
        names.extend(exported.map(|(alias, _)| alias.clone()).collect::<Vec<_>>());
        names.retain(|name| offered.insert((provider.clone(), name.clone())));
        for file in importers.of(workspace, &provider).into_iter().filter(|_| !names.is_empty()) {
            // Only a default import, or a file that passes everything on, need not spell a name.
            let text = workspace.text(file);
            if !names.iter().any(|name| name == "default" || text.contains(name.as_str()))
                && !languages::may_pass_on_all(file, &text)
            {
                continue;
            }
            let module = workspace.module(file);
            let (mut known, mut passed) = (names.clone(), BTreeSet::new());
            let aliased = BTreeSet::from_iter(module.aliases.values().map(|local| local.first()));
            for import in &module.imports {
                let is_named = names.contains(import.items.last().map_or("default", String::as_str));
                known.extend(import.local.clone().filter(|_| is_named));
                let is_aliased = aliased.contains(&import.local.as_ref());
                if is_named && (import.passed_on || is_aliased) {
                    passed.extend(import.local.clone());
                }
                if (import.passed_on || is_aliased)
                    && (import.local.is_none()
                        || languages::is_whole_module(workspace, file, import, &provider))
                {
                    passed.extend(names.iter().cloned());
                }
            }
            possible_callers.entry(file.to_owned()).or_default().extend(known);
            pending.extend((!passed.is_empty()).then(|| (file.to_owned(), passed)));
        }
    }
    possible_callers
}

/// Adds the files that may get hold of a type without importing it: from a field, a return value or a subclass.
pub fn add_holders(
    workspace: &Workspace<'_>,
    importers: &Importers<'_>,
    (home, owner): (&str, &str),
    methods: &[&str],
    possible_callers: &mut Names,
) {
    let (mut pending, mut seen) = (vec![home], BTreeSet::from([home]));
    while let Some(provider) = pending.pop() {
        for file in importers.of(workspace, provider).into_iter().filter(|file| seen.insert(*file)) {
            let text = workspace.text(file);
            for method in methods.iter().filter(|method| text.contains(&format!(".{method}("))) {
                possible_callers.entry(file.to_owned()).or_default().insert((*method).to_owned());
            }
            pending.extend((text.contains(owner) || languages::may_pass_on_all(file, &text)).then_some(file));
        }
    }
}
