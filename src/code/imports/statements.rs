//! Java, Kotlin, Groovy, Swift, C# and PHP, whose statements give a module's full name.

use super::{Import, Project, Words};

/// Kotlin's and Groovy's are the same.
pub fn java(words: &mut Words<'_>, _: &str, _: &Project<'_>) -> Vec<Import> {
    dotted_imports(words, &["static"], |words, word| words.starts_line(word) || words.before(1) == ";")
}

pub fn swift(words: &mut Words<'_>, _: &str, _: &Project<'_>) -> Vec<Import> {
    const KINDS: &[&str] = &["class", "enum", "func", "let", "protocol", "struct", "typealias", "var"];
    dotted_imports(words, KINDS, |words, _| words.before(1) != ".")
}

/// Each `import a.b`. One of `kinds` may say what is imported, as in `import struct Maps.Tile`.
fn dotted_imports(
    words: &mut Words<'_>,
    kinds: &[&str],
    opens_statement: fn(&Words<'_>, &str) -> bool,
) -> Vec<Import> {
    let mut imports = Vec::new();
    while let Some(word) = words.advance() {
        if word == "import" && opens_statement(words, word) {
            kinds.iter().any(|kind| words.eat(kind));
            let path = words.path(".");
            imports.extend((!path.is_empty()).then(|| Import::plain(words, &path)));
        }
    }
    imports
}

pub fn c_sharp(words: &mut Words<'_>, _: &str, _: &Project<'_>) -> Vec<Import> {
    let mut imports = Vec::new();
    while let Some(word) = words.advance() {
        if word != "using" {
            continue;
        }
        words.eat("static");
        let mut path = words.path(".");
        if words.eat("=") {
            path = words.path(".");
        }
        if words.eat("::") {
            path = words.path(".");
        }
        // `using var file = …` disposes of something, and imports nothing.
        if !path.is_empty() && (words.peek() == ";" || (words.peek() == "<" && path.len() > 1)) {
            imports.push(Import::plain(words, &path));
        }
    }
    imports
}

pub fn php(words: &mut Words<'_>, _: &str, _: &Project<'_>) -> Vec<Import> {
    // Inside a class, `use` takes a trait. The braces of a namespace do not count.
    let (mut imports, mut depth) = (Vec::new(), 0_usize);
    while let Some(word) = words.advance() {
        match word {
            "namespace" if depth == 0 => {
                words.path("\\");
                words.eat("{");
            }
            "{" => depth += 1,
            "}" => depth = depth.saturating_sub(1),
            "use" if depth == 0 || words.peek() == "\\" => {
                let _ = words.eat("function") || words.eat("const");
                let leaves = words.tree("\\");
                imports.extend(leaves.iter().map(|(path, _)| Import::plain(words, path)));
            }
            _ => {}
        }
    }
    imports
}
