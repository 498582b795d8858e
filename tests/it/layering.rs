//! The modules form layers, as docs/architecture.md says.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

/// The top-level modules that the code below `folder` names. Tests may use anything.
fn imports(folder: &Path) -> BTreeSet<String> {
    let mut found = BTreeSet::new();
    for path in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            found.extend(imports(&path));
        } else if path.extension().is_some_and(|extension| extension == "rs") && !path.ends_with("tests.rs") {
            let text = std::fs::read_to_string(&path).unwrap();
            for rest in text.split("mod tests {").next().unwrap().split("crate::").skip(1) {
                let names = rest
                    .strip_prefix('{')
                    .map_or(rest.split([':', ';', ')']).next(), |group| group.split('}').next());
                found.extend(names.unwrap().split(',').map(|name| name.trim().to_owned()));
            }
        }
    }
    found
}

#[test]
fn no_modules_import_each_other() {
    let folders = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/src"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let mut modules: BTreeMap<String, BTreeSet<String>> = folders
        .filter(|path| path.is_dir())
        .map(|path| (path.file_name().unwrap().to_string_lossy().into_owned(), imports(&path)))
        .collect();
    assert!(modules["gate"].contains("graph"));
    // Takes away each module that imports none of those left. Only a cycle, and what imports it, remains.
    while let Some(lowest) = modules
        .keys()
        .find(|name| modules[*name].iter().all(|other| other == *name || !modules.contains_key(other)))
    {
        modules.remove(&lowest.clone());
    }
    assert_eq!(modules, BTreeMap::new());
}
