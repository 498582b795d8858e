//! The types that a file spells out, by which a method call finds its definition. Nothing is inferred beyond them.

use std::collections::HashMap;

use tree_sitter::Node;

use super::module::{Reader, Within};

/// Their methods, once unwrapped or awaited, are those of what they hold.
const WRAPPERS: [&str; 7] = ["Arc", "Box", "Option", "Optional", "Promise", "Rc", "Result"];

/// Each type is a path from the top of the file. One that ends at a function means what that returns.
#[derive(Debug, Default)]
pub struct Types {
    locals: HashMap<(usize, String), Vec<String>>,
    /// Of `variable` and `Type.field`, and what `function` and `Type.method` return.
    members: HashMap<String, Vec<String>>,
    bases: HashMap<String, Vec<Vec<String>>>,
}

impl Types {
    pub fn local(&self, function: usize, name: &str) -> Option<&[String]> {
        self.locals.get(&(function, name.to_owned())).map(Vec::as_slice)
    }

    pub fn bases(&self, owner: &str) -> &[Vec<String>] {
        self.bases.get(owner).map_or(&[], Vec::as_slice)
    }

    /// The other paths that may mean the same, through the type or the bases of each start of it.
    pub fn restated(&self, path: &[String]) -> Vec<Vec<String>> {
        let mut paths = Vec::new();
        for (start, rest) in (1..path.len()).rev().map(|length| path.split_at(length)) {
            let name = start.join(".");
            paths.extend(
                self.members
                    .get(&name)
                    .into_iter()
                    .chain(self.bases(&name))
                    .map(|kind| [kind, rest].concat()),
            );
        }
        paths
    }
}

/// The type that a text starts with, as in `&mut a::B<C>`, `: a.B | None` or `Arc<B>`.
fn named_in(written: &str) -> Vec<String> {
    let words = written.split(|c: char| !c.is_alphanumeric() && !"_.:".contains(c));
    let parts =
        |word: &str| word.split(['.', ':']).filter(|part| !part.is_empty()).map(str::to_owned).collect();
    let is_type = |path: &Vec<String>| {
        path.last().is_some_and(|name| name != "mut" && !WRAPPERS.contains(&name.as_str()))
    };
    // `[]B` and `[B]` are lists of them.
    let is_list =
        written.trim_start_matches([':', ' ', '&', '*']).starts_with('[') || written.ends_with("[]");
    words.map(parts).find(is_type).filter(|_| !is_list).unwrap_or_default()
}

impl Reader<'_> {
    /// From an annotation, else from the value.
    fn type_of(&self, written: Option<&str>, value: Option<Node<'_>>, within: Within) -> Option<Vec<String>> {
        let path = written.map(named_in).or_else(|| Some(self.names(value?, true)))?;
        self.module
            .outside(within.function, &path)
            .filter(|path| path.first().is_some_and(|name| !name.is_empty()))
    }

    /// Notes the type of a variable, or of a field that is set as `self.name`. The first one stands.
    pub fn typed(
        &mut self,
        target: Option<Node<'_>>,
        written: Option<&str>,
        value: Option<Node<'_>>,
        within: Within,
    ) {
        let Some((path, kind)) =
            target.map(|target| self.path(target)).zip(self.type_of(written, value, within))
        else {
            return;
        };
        match (within.function, &path[..]) {
            (Some(function), [name]) => {
                self.module.types.locals.entry((function, name.clone())).or_insert(kind);
            }
            (Some(function), [first, name])
                if self.module.definitions[function].receiver.as_ref() == Some(first) =>
            {
                self.member(name, kind, within);
            }
            (None, [name]) => self.member(name, kind, within),
            _ => {}
        }
    }

    /// A constructor's parameter that is a field too.
    pub fn typed_field(&mut self, name: &str, written: Option<&str>, within: Within) {
        if let Some(kind) = self.type_of(written, None, within) {
            self.member(name, kind, within);
        }
    }

    fn member(&mut self, name: &str, kind: Vec<String>, within: Within) {
        let owner = within.owner.map(|owner| self.module.definitions[owner].name.as_str());
        let name = owner.map_or_else(|| name.to_owned(), |owner| format!("{owner}.{name}"));
        self.module.types.members.entry(name).or_insert(kind);
    }

    pub(super) fn returns(&mut self, written: Option<&str>, inside: Within) {
        if let Some((function, kind)) = inside.function.zip(self.type_of(written, None, inside)) {
            self.module.types.members.insert(self.module.definitions[function].name.clone(), kind);
        }
    }

    pub fn inherits(&mut self, owner: Option<usize>, base: &str) {
        if let Some(owner) = owner {
            let bases =
                self.module.types.bases.entry(self.module.definitions[owner].name.clone()).or_default();
            bases.extend(Some(named_in(base)).filter(|path| !path.is_empty()));
        }
    }
}
