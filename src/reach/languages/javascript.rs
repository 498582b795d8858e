//! JavaScript and TypeScript, as ES modules or CommonJS.

use tree_sitter::Node;

use super::{Language, after_each, no_siblings, node_modules};
use crate::reach::module::{Reader, Within, children};
use crate::util::text::file_name;

const FUNCTIONS: [&str; 3] = ["arrow_function", "function_expression", "generator_function"];
const DEFAULT: &str = "default";

pub static LANGUAGE: Language = Language {
    visit,
    locate: node_modules::locate,
    submodule: |_, _, _| None,
    siblings: no_siblings,
    imported_words,
    known_as: node_modules::known_as,
    shares_imports: false,
};

/// The last part of an import's source, without its extension.
pub fn last_word(source: &str) -> &str {
    file_name(source.trim_end_matches('/')).split('.').next().unwrap_or_default()
}

fn imported_words(text: &str) -> Vec<&str> {
    let sources = ["from", "require(", "import("].into_iter().flat_map(|keyword| after_each(text, keyword));
    sources
        .filter_map(|rest| rest.trim_start().strip_prefix(['"', '\''])?.split(['"', '\'', '\n']).next())
        .map(last_word)
        .collect()
}

fn unquoted<'a>(reader: &Reader<'a>, string: Node<'_>) -> &'a str {
    reader.text(string).trim_matches(['"', '\'', '`'])
}

/// The source of `require("x")` or `await import("x")`.
fn required<'a>(reader: &Reader<'a>, mut node: Node<'_>) -> Option<&'a str> {
    while ["await_expression", "as_expression", "parenthesized_expression"].contains(&node.kind()) {
        node = node.named_child(0)?;
    }
    let source =
        node.child_by_field_name("arguments")?.named_child(0).filter(|source| source.kind() == "string")?;
    ["require", "import"].contains(&reader.field(node, "function")?).then(|| unquoted(reader, source))
}

fn name_of<'a>(reader: &Reader<'a>, node: Node<'_>) -> &'a str {
    reader.field(node, "name").or_else(|| reader.field(node, "property")).unwrap_or(DEFAULT)
}

fn visit(reader: &mut Reader<'_>, node: Node<'_>, within: Within) -> Within {
    let field = |name| node.child_by_field_name(name);
    let holds_function = |name| field(name).is_some_and(|value| FUNCTIONS.contains(&value.kind()));
    note_types(reader, node, within);
    match node.kind() {
        "function_declaration" | "generator_function_declaration" => {
            return reader.function(name_of(reader, node), node, within, None);
        }
        "method_definition" if within.function.is_none() => {
            return reader.function(name_of(reader, node), node, within, Some("this"));
        }
        "public_field_definition" | "field_definition" if holds_function("value") => {
            return reader.function(name_of(reader, node), node, within, Some("this"));
        }
        "pair" if within.function.is_none() && holds_function("value") => {
            return reader.function(
                reader.field(node, "key").unwrap_or_default(),
                node,
                within,
                Some("this"),
            );
        }
        "class_declaration" | "abstract_class_declaration" | "class" if within.function.is_none() => {
            return Within {
                owner: Some(reader.define(name_of(reader, node), node, within.owner)),
                ..within
            };
        }
        "variable_declarator" => return declare(reader, node, within),
        "assignment_expression" if within.function.is_none() => return assign(reader, node, within),
        "export_statement" => return export(reader, node, within),
        "import_statement" => import(reader, node),
        "formal_parameters" => reader.bind(Some(node), within),
        "arrow_function" => reader.bind(field("parameter"), within),
        "for_in_statement" => reader.bind(field("left"), within),
        "call_expression" => reader.call_of(field("function"), within),
        "new_expression" => reader.call_of(field("constructor"), within),
        "jsx_opening_element" | "jsx_self_closing_element"
            if !name_of(reader, node).starts_with(char::is_lowercase) =>
        {
            reader.call_of(field("name"), within)
        }
        _ => {}
    }
    within
}

fn note_types(reader: &mut Reader<'_>, node: Node<'_>, within: Within) {
    let field = |name| node.child_by_field_name(name);
    match node.kind() {
        "variable_declarator" | "public_field_definition" | "field_definition" => {
            // An annotation is often an interface, where `new` names the class.
            let written = reader
                .field(node, "type")
                .filter(|_| field("value").is_none_or(|value| value.kind() != "new_expression"));
            reader.typed(field("name").or(field("property")), written, field("value"), within);
        }
        "required_parameter" | "optional_parameter" => {
            let written = reader.field(node, "type");
            reader.typed(field("pattern"), written, None, within);
            let is_modifier =
                |child: Node<'_>| ["accessibility_modifier", "readonly"].contains(&child.kind());
            if node.children(&mut node.walk()).any(is_modifier) {
                reader.typed_field(reader.field(node, "pattern").unwrap_or_default(), written, within);
            }
        }
        "assignment_expression" => reader.typed(field("left"), None, field("right"), within),
        "class_heritage" if within.function.is_none() => {
            reader.inherits(within.owner, reader.text(node).strip_prefix("extends").unwrap_or_default());
        }
        _ => {}
    }
}

fn declare(reader: &mut Reader<'_>, node: Node<'_>, within: Within) -> Within {
    let Some(pattern) = node.child_by_field_name("name") else { return within };
    let (name, value) = (reader.text(pattern), node.child_by_field_name("value"));
    let member = value.filter(|value| value.kind() == "member_expression");
    let object = member.and_then(|member| member.child_by_field_name("object")).or(value);
    // `const { a } = lib` takes from a module as surely as `require` does.
    let imported = |object| {
        let whole =
            reader.module.imports_as(Some(reader.text(object))).find(|import| import.items.is_empty());
        required(reader, object).map(str::to_owned).or_else(|| Some(whole?.source.clone()))
    };
    if let Some(source) = object.and_then(imported) {
        let items = Vec::from_iter(member.and_then(|member| reader.field(member, "property")));
        if pattern.kind() != "object_pattern" {
            reader.import(Some(name), &source, &items, false);
        }
        for part in children(pattern) {
            let (key, local) = reader
                .field(part, "key")
                .zip(reader.field(part, "value"))
                .unwrap_or((reader.text(part), reader.text(part)));
            reader.import(Some(local), &source, &[&items[..], &[key]].concat(), false);
        }
        return within;
    }
    // A wrapped function, as in `const Page = memo(() => …)`, is called like any other.
    let wraps_function = |value: Node<'_>| {
        value.child_by_field_name("arguments").is_some_and(|arguments| {
            children(arguments).iter().any(|argument| FUNCTIONS.contains(&argument.kind()))
        })
    };
    match value.filter(|_| pattern.kind() == "identifier" && within.function.is_none()) {
        Some(value) if FUNCTIONS.contains(&value.kind()) || wraps_function(value) => {
            reader.function(name, node, within, None)
        }
        Some(_) => Within { owner: Some(reader.define(name, node, within.owner)), ..within },
        None => {
            reader.bind(Some(pattern), within);
            within
        }
    }
}

/// `module.exports = …` and `exports.name = …`.
fn assign(reader: &mut Reader<'_>, node: Node<'_>, within: Within) -> Within {
    let (Some(target), Some(value)) = (reader.field(node, "left"), node.child_by_field_name("right")) else {
        return within;
    };
    match target.strip_prefix("module.").unwrap_or(target).strip_prefix("exports") {
        Some("") => export_value(reader, DEFAULT, value, within),
        Some(member) if member.starts_with('.') => export_value(reader, &member[1..], value, within),
        _ => within,
    }
}

fn export_value(reader: &mut Reader<'_>, name: &str, value: Node<'_>, within: Within) -> Within {
    match value.kind() {
        kind if FUNCTIONS.contains(&kind) => {
            let own_name = reader.field(value, "name").unwrap_or(name);
            reader.module.aliases.insert(name.to_owned(), vec![own_name.to_owned()]);
            return reader.function(own_name, value, within, None);
        }
        "object" if name == DEFAULT => {
            // Imported as a default, the object is the module.
            reader.module.aliases.insert(DEFAULT.to_owned(), Vec::new());
            for part in children(value) {
                let (key, local) = (
                    reader.field(part, "key").unwrap_or(reader.text(part)),
                    part.child_by_field_name("value").unwrap_or(part),
                );
                if ["identifier", "shorthand_property_identifier", "member_expression"]
                    .contains(&local.kind())
                {
                    reader.module.aliases.insert(key.to_owned(), reader.path(local));
                }
            }
        }
        _ => match required(reader, value) {
            Some(source) => reader.import(Some(name).filter(|name| *name != DEFAULT), source, &[], true),
            None => drop(reader.module.aliases.insert(
                name.to_owned(),
                reader.field(value, "name").map_or_else(|| reader.path(value), |own| vec![own.to_owned()]),
            )),
        },
    }
    within
}

fn export(reader: &mut Reader<'_>, node: Node<'_>, within: Within) -> Within {
    let source = node.child_by_field_name("source").map(|source| unquoted(reader, source));
    let keyword = node
        .children(&mut node.walk())
        .map(|child| child.kind())
        .find(|kind| [DEFAULT, "=", "*"].contains(kind));
    let last = children(node).pop();
    match (keyword, source, last) {
        (Some("*"), Some(source), _) => reader.import(None, source, &[], true),
        (Some(_), None, Some(value)) => return export_value(reader, DEFAULT, value, within),
        _ => {}
    }
    for part in children(node) {
        if let (Some(source), "namespace_export") = (source, part.kind()) {
            reader.import(part.named_child(0).map(|name| reader.text(name)), source, &[], true);
        }
        for specifier in children(part).into_iter().filter(|specifier| specifier.kind() == "export_specifier")
        {
            let name = reader.field(specifier, "name").unwrap_or_default();
            let alias = reader.field(specifier, "alias").unwrap_or(name);
            match source {
                Some(source) => reader.import(Some(alias), source, &[name], true),
                None => drop(reader.module.aliases.insert(alias.to_owned(), vec![name.to_owned()])),
            }
        }
    }
    within
}

fn import(reader: &mut Reader<'_>, node: Node<'_>) {
    let Some(clause) = node.named_child(0) else { return };
    let Some(source) = node
        .child_by_field_name("source")
        .or(clause.child_by_field_name("source"))
        .map(|source| unquoted(reader, source))
    else {
        return;
    };
    for part in children(clause) {
        match part.kind() {
            "identifier" if clause.kind() == "import_require_clause" => {
                reader.import(Some(reader.text(part)), source, &[], false)
            }
            "identifier" => reader.import(Some(reader.text(part)), source, &[DEFAULT], false),
            "namespace_import" => {
                reader.import(part.named_child(0).map(|name| reader.text(name)), source, &[], false)
            }
            "named_imports" => {
                for (specifier, name) in children(part)
                    .into_iter()
                    .filter_map(|specifier| Some((specifier, reader.field(specifier, "name")?)))
                    .collect::<Vec<_>>()
                {
                    reader.import(reader.field(specifier, "alias").or(Some(name)), source, &[name], false);
                }
            }
            _ => {}
        }
    }
}
