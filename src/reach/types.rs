//! The types that a file spells out, by which a method call finds its definition. Nothing is inferred beyond them.

use std::collections::HashMap;

use tree_sitter::Node;

use super::module::{Reader, Within};

/// Types that are looked through: a method call on one is taken for a call on what it holds.
const WRAPPERS: [&str; 10] =
    ["Annotated", "Arc", "Box", "ClassVar", "Final", "Option", "Optional", "Promise", "Rc", "Result"];

/// Each type is a path from the top of the file. One that ends at a function means what that returns.
#[derive(Debug, Default)]
pub struct Types {
    /// Of `variable` and `Type.field`, and what `function` and `Type.method` return.
    members: HashMap<String, Vec<String>>,
    bases: HashMap<String, Vec<Vec<String>>>,
}

/// By function and name: the type that each variable has so far, and whether an annotation gave it.
pub type Variables = HashMap<(Option<usize>, String), (Vec<String>, bool)>;

impl Types {
    fn bases(&self, owner: &str) -> &[Vec<String>] {
        self.bases.get(owner).map_or(&[], Vec::as_slice)
    }

    /// Other paths for the same thing: each start of `path` replaced by its type, or by one of its base types.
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
    /// The path with a variable or receiver at its start replaced by its type; `None` if that type is not known.
    pub(super) fn meaning(&self, path: &[String], within: Within) -> Option<Vec<String>> {
        let (first, rest) = path.split_first()?;
        let function = within.function.map(|function| &self.module.definitions[function]);
        let owner = function.and_then(|function| function.name.rsplit_once('.')).map(|(owner, _)| owner);
        let variable = || Some(self.variables.get(&(within.function, first.clone()))?.0.clone());
        let start = match (function, owner) {
            (Some(function), Some(owner)) if function.receiver.as_ref() == Some(first) || first == "Self" => {
                owner.split('.').map(str::to_owned).collect()
            }
            (_, Some(owner))
                if first == "super"
                    && let [base, ..] = self.module.types.bases(owner) =>
            {
                base.clone()
            }
            (Some(function), _) if function.locals.contains(first) => variable()?,
            // Outside a named function, as in a test's callbacks, a variable has the type that it was last given.
            (None, _)
                if !rest.is_empty()
                    && !self.is_imported(first)
                    && let Some(kind) = variable() =>
            {
                kind
            }
            _ => vec![first.clone()],
        };
        Some([&start, rest].concat())
    }

    fn is_imported(&self, name: &str) -> bool {
        self.module.imports_as(Some(name)).next().is_some()
    }

    /// From an annotation, else from the value.
    fn type_of(&self, written: Option<&str>, value: Option<Node<'_>>, within: Within) -> Option<Vec<String>> {
        let path = written.map(named_in).or_else(|| Some(self.names(value?, true)))?;
        self.meaning(&path, within).filter(|path| !path[0].is_empty())
    }

    /// Notes the type of a variable, or of a field that is set as `self.name`.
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
        if let [name] = &path[..]
            && (within.function.is_some() || within.owner.is_none())
        {
            let known = self.variables.entry((within.function, name.clone())).or_default();
            if written.is_some() || !known.1 {
                *known = (kind.clone(), written.is_some());
            }
        }
        let receiver = |function: usize| self.module.definitions[function].receiver.as_ref();
        match (within.function, &path[..]) {
            (Some(function), [first, name]) if receiver(function) == Some(first) => {
                self.member(name, kind, within)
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

    /// The first type that is given is kept, since that is usually the constructor's.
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
