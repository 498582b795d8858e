//! What one source file defines, imports and calls, in terms that all the languages share.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};

use tree_sitter::Node;

use super::languages::Language;
use super::types::{Types, Variables};

/// A function, a type, or a method as `Type.method`. What is nested in a function is part of it.
#[derive(Debug)]
pub struct Definition {
    pub name: String,
    pub line: u32,
    /// Its parameters and variables, which hide other names.
    pub locals: HashSet<String>,
    /// What it calls its own type: `self`, `this`, or a Go receiver.
    pub receiver: Option<String>,
}

#[derive(Debug)]
pub struct Import {
    /// The name that it binds; `None` for all of the module's names.
    pub local: Option<String>,
    /// As the language writes a module's address.
    pub source: String,
    /// The names to follow inside that module.
    pub items: Vec<String>,
    /// Whether other files can get it from this one.
    pub passed_on: bool,
}

#[derive(Debug)]
pub struct Call {
    /// `a.b.c()` is three names. A first name that is empty stands for any expression.
    pub path: Vec<String>,
    /// `path` with a variable or receiver replaced by its type; `None` if that type is not known.
    pub meaning: Option<Vec<String>>,
    pub line: u32,
    /// The definition that makes it; `None` at the top of the file.
    pub caller: Option<usize>,
}

#[derive(Debug, Default)]
pub struct Module {
    pub definitions: Vec<Definition>,
    defined_names: HashSet<String>,
    /// For each line, the innermost definition that it sits in or directly above.
    definitions_by_line: Vec<Option<usize>>,
    pub imports: Vec<Import>,
    imports_by_local: HashMap<Option<String>, Vec<usize>>,
    pub calls: Vec<Call>,
    /// Only `why` asks for this.
    calls_by_caller: OnceCell<HashMap<Option<String>, Vec<usize>>>,
    /// Exported names that stand for other names here.
    pub aliases: HashMap<String, Vec<String>>,
    pub types: Types,
}

/// Where in the file a node lies.
#[derive(Clone, Copy, Default)]
pub struct Within {
    pub function: Option<usize>,
    /// The type whose body it is.
    pub owner: Option<usize>,
    /// In Rust: how many inline modules deep.
    pub depth: usize,
}

pub struct Reader<'a> {
    text: &'a str,
    pub(super) variables: Variables,
    pub module: Module,
}

impl Module {
    /// A file with syntax errors gives what can be read.
    pub fn parse(language: &Language, path: &str, text: &str) -> Self {
        let Some(tree) = crate::code::tree::parse(path, text) else { return Self::default() };
        let mut reader = Reader { text, variables: Variables::new(), module: Self::default() };
        let mut pending = vec![(tree.root_node(), Within::default())];
        while let Some((node, within)) = pending.pop() {
            let inner = (language.visit)(&mut reader, node, within);
            pending.extend(children(node).into_iter().rev().map(|child| (child, inner)));
        }
        reader.module
    }

    /// The innermost definition that a line sits in or directly above.
    pub fn definition_at(&self, line: u32) -> Option<usize> {
        *self.definitions_by_line.get(line as usize)?
    }

    /// The imports that bind a name, or with `None`, those that bring in all of a module's names.
    pub fn imports_as(&self, local: Option<&str>) -> impl Iterator<Item = &Import> + use<'_> {
        let positions = self.imports_by_local.get(&local.map(str::to_owned));
        positions.into_iter().flatten().map(|position| &self.imports[*position])
    }

    pub fn caller_of(&self, call: &Call) -> Option<String> {
        call.caller.map(|caller| self.definitions[caller].name.clone())
    }

    /// The calls of the definitions with this name, or with `None`, those at the top of the file.
    pub fn calls_by(&self, caller: &Option<String>) -> Vec<&Call> {
        let index = || {
            let mut positions: HashMap<_, Vec<usize>> = HashMap::new();
            for (position, call) in self.calls.iter().enumerate() {
                positions.entry(self.caller_of(call)).or_default().push(position);
            }
            positions
        };
        let positions = self.calls_by_caller.get_or_init(index).get(caller);
        positions.into_iter().flatten().map(|position| &self.calls[*position]).collect()
    }

    pub fn defines(&self, name: &str) -> bool {
        self.defined_names.contains(name)
    }
}

pub fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.named_children(&mut node.walk()).collect()
}

fn line(row: usize) -> u32 {
    u32::try_from(row + 1).unwrap_or(u32::MAX)
}

impl<'a> Reader<'a> {
    pub fn text(&self, node: Node<'_>) -> &'a str {
        self.text.get(node.byte_range()).unwrap_or_default()
    }

    pub fn field(&self, node: Node<'_>, name: &str) -> Option<&'a str> {
        node.child_by_field_name(name).map(|child| self.text(child))
    }

    /// Adds a definition that spans `node`, as a member of `owner` if there is one.
    pub fn define(&mut self, name: &str, node: Node<'_>, owner: Option<usize>) -> usize {
        let name = owner.map_or_else(
            || name.to_owned(),
            |owner| format!("{}.{name}", self.module.definitions[owner].name),
        );
        let above = self
            .text
            .get(..node.start_byte().saturating_sub(node.start_position().column))
            .unwrap_or_default();
        let is_preface = |line: &&str| {
            ["//", "/*", "*", "#", "@"].iter().any(|mark| line.trim_start().starts_with(mark))
                && !line.starts_with("//!")
        };
        let preface = above.rsplit('\n').skip(1).take_while(is_preface).count();
        let row = node.start_position().row;
        let (first, last) = (row.saturating_sub(preface) + 1, node.end_position().row + 1);
        let by_line = &mut self.module.definitions_by_line;
        by_line.resize(by_line.len().max(last + 1), None);
        by_line[first..=last].fill(Some(self.module.definitions.len()));
        self.module.defined_names.insert(name.clone());
        self.module.definitions.push(Definition {
            name,
            line: line(row),
            locals: HashSet::new(),
            receiver: None,
        });
        self.module.definitions.len() - 1
    }

    /// A function: a definition at the top or in a type, and only a local name inside another function.
    pub fn function(&mut self, name: &str, node: Node<'_>, within: Within, receiver: Option<&str>) -> Within {
        if let Some(outer) = within.function {
            self.module.definitions[outer].locals.insert(name.to_owned());
            return within;
        }
        let index = self.define(name, node, within.owner);
        self.module.definitions[index].receiver = receiver.map(str::to_owned);
        let inside = Within { function: Some(index), ..within };
        self.returns(self.field(node, "return_type").or(self.field(node, "result")), inside);
        inside
    }

    /// Makes every name in a pattern or a parameter list local to the function.
    pub fn bind(&mut self, pattern: Option<Node<'_>>, within: Within) {
        let (Some(function), mut pending) = (within.function, Vec::from_iter(pattern)) else { return };
        while let Some(node) = pending.pop() {
            if ["identifier", "shorthand_property_identifier_pattern"].contains(&node.kind()) {
                let name = self.text(node).to_owned();
                self.module.definitions[function].locals.insert(name);
            }
            let not_bound = ["type", "right", "object"].map(|name| node.child_by_field_name(name));
            let default = node.child_by_field_name("value").filter(|_| node.kind() != "pair_pattern");
            pending.extend(children(node).into_iter().filter(|child| {
                !not_bound.contains(&Some(*child))
                    && default != Some(*child)
                    && node.kind() != "subscript"
                    && child.kind() != "decorator"
            }));
        }
    }

    /// The names of `a.b.c` or `a::b::c`.
    pub fn path(&self, node: Node<'_>) -> Vec<String> {
        self.names(node, false)
    }

    /// In a value, and before a dot, a call stands for what it returns.
    pub(super) fn names(&self, node: Node<'_>, is_value: bool) -> Vec<String> {
        let (mut names, mut rest) = (Vec::new(), Some(node));
        while let Some(node) = rest.take() {
            let either = |fields: &[&str]| fields.iter().find_map(|name| node.child_by_field_name(name));
            match node.kind() {
                "member_expression"
                | "attribute"
                | "selector_expression"
                | "field_expression"
                | "scoped_identifier" => {
                    names.extend(
                        either(&["property", "attribute", "field", "name"])
                            .map(|name| self.text(name).to_owned()),
                    );
                    rest = either(&["object", "operand", "value", "path"]);
                }
                "generic_function"
                | "generic_type"
                | "non_null_expression"
                | "await_expression"
                | "await"
                | "try_expression"
                | "parenthesized_expression" => rest = node.named_child(0),
                "call" | "call_expression" | "new_expression" if is_value || !names.is_empty() => {
                    rest = either(&["function", "constructor"]);
                }
                _ if node.named_child_count() == 0 => names.push(self.text(node).to_owned()),
                _ => names.push(String::new()),
            }
        }
        names.reverse();
        names
    }

    pub fn call(&mut self, path: Vec<String>, node: Node<'_>, within: Within) {
        if path.last().is_some_and(|name| !name.is_empty()) {
            self.module.calls.push(Call {
                meaning: self.meaning(&path, within),
                path,
                line: line(node.start_position().row),
                caller: within.function.or(within.owner),
            });
        }
    }

    pub fn call_of(&mut self, callee: Option<Node<'_>>, within: Within) {
        callee.into_iter().for_each(|callee| self.call(self.path(callee), callee, within));
    }

    pub fn import(&mut self, local: Option<&str>, source: &str, items: &[&str], passed_on: bool) {
        let items = items.iter().map(|item| (*item).to_owned()).collect();
        let local = local.map(str::to_owned);
        self.module.imports_by_local.entry(local.clone()).or_default().push(self.module.imports.len());
        self.module.imports.push(Import { local, source: source.to_owned(), items, passed_on });
    }
}
