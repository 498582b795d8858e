//! Java, Kotlin, Groovy, Swift, C# and PHP, whose statements give a module's full name.

use super::{Import, Project, Words};

/// Kotlin's and Groovy's are the same.
pub fn java(words: &mut Words<'_>, _: &str, _: &Project<'_>) -> Vec<Import> {
    let mut imports = Vec::new();
    while let Some(word) = words.advance() {
        if word == "import" && (words.starts_line(word) || words.before(1) == ";") {
            words.eat("static");
            let path = words.path(".");
            imports.extend((!path.is_empty()).then(|| Import::plain(words, &path)));
        }
    }
    imports
}

pub fn swift(words: &mut Words<'_>, _: &str, _: &Project<'_>) -> Vec<Import> {
    // One of these may say what kind of thing is imported: `import struct Maps.Tile`.
    const KINDS: &[&str] = &["class", "enum", "func", "let", "protocol", "struct", "typealias", "var"];
    let mut imports = Vec::new();
    while let Some(word) = words.advance() {
        if word == "import" && words.before(1) != "." {
            KINDS.iter().any(|kind| words.eat(kind));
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
