//! Finds the comments and docstrings of a source file, which are all that `fix` may edit.
//!
//! When in doubt it takes text for code, and a person then makes the edit.

use std::ops::Range;

use crate::util::text::{extension, file_name};

struct Syntax {
    line: &'static [&'static str],
    block: Option<(&'static str, &'static str)>,
    /// Each opens and closes a string. The longest come first.
    quotes: &'static [&'static str],
}

const SLASHES: Syntax =
    Syntax { line: &["//"], block: Some(("/*", "*/")), quotes: &["\"\"\"", "\"", "`", "'"] };
const HASH: Syntax = Syntax { line: &["#"], block: None, quotes: &["\"\"\"", "'''", "\"", "'"] };

fn syntax(path: &str) -> Option<Syntax> {
    let name = file_name(path);
    Some(match extension(name) {
        "rs" | "go" | "c" | "h" | "cc" | "cpp" | "hpp" | "cs" | "java" | "kt" | "kts" | "scala" | "swift"
        | "dart" | "php" | "js" | "jsx" | "mjs" | "cjs" | "ts" | "tsx" | "mts" | "cts" | "jsonc"
        | "proto" | "gradle" | "groovy" | "scss" | "less" | "prisma" | "zig" => SLASHES,
        "css" => Syntax { line: &[], ..SLASHES },
        "tf" | "hcl" => Syntax { line: &["#", "//"], ..SLASHES },
        "py" | "pyi" | "rb" | "sh" | "bash" | "zsh" | "yml" | "yaml" | "toml" | "ex" | "exs" | "pl" | "r"
        | "nix" | "ps1" | "cfg" | "conf" | "properties" | "mk" | "graphql" | "env" | "example"
        | "gitignore" => HASH,
        "sql" | "lua" | "hs" | "elm" => Syntax { line: &["--"], ..SLASHES },
        "html" | "xml" | "vue" | "svelte" | "csproj" => {
            Syntax { line: &[], block: Some(("<!--", "-->")), quotes: &[] }
        }
        _ if ["Dockerfile", "Makefile", "CODEOWNERS", "justfile"]
            .iter()
            .any(|known| name.starts_with(known)) =>
        {
            HASH
        }
        _ => return None,
    })
}

/// In order. None for a language that is not known.
pub fn find(path: &str, text: &str) -> Vec<Range<usize>> {
    let Some(syntax) = syntax(path) else { return Vec::new() };

    let (mut comments, mut at) = (Vec::new(), 0);
    while let Some(first) = text[at..].chars().next() {
        let (before, rest) = text.split_at(at);
        let line_length = || rest.find('\n').unwrap_or(rest.len());
        // `$#`, `a#b` and `https://` open no comment.
        let opens_line = |mark: &&str| {
            rest.starts_with(mark)
                && (before.is_empty()
                    || before.ends_with(char::is_whitespace)
                    || (*mark == "//" && before.ends_with([';', ')', ',', '{', '}'])))
        };
        let (length, is_comment) = if syntax.line.iter().any(opens_line) {
            (line_length(), true)
        } else if let Some((open, close)) = syntax.block.filter(|(open, _)| rest.starts_with(open)) {
            rest[open.len()..]
                .find(close)
                .map_or((open.len(), false), |inside| (open.len() + inside + close.len(), true))
        } else if let Some(quote) = syntax.quotes.iter().find(|quote| rest.starts_with(**quote)) {
            let may_wrap = quote.len() == 3
                || *quote == "`"
                || (*quote == "\"" && matches!(extension(path), "rs" | "rb" | "php"));
            let length = string_length(
                if may_wrap { rest } else { &rest[..line_length()] },
                quote,
                extension(path) == "rs",
            );
            (length, quote.len() == 3 && length > 3 && is_docstring(path, before))
        } else {
            (first.len_utf8(), false)
        };
        comments.extend(is_comment.then_some(at..at + length));
        at += length;
    }
    comments
}

/// With both its quotes; only the opening one if it is never closed, or starts a lifetime.
fn string_length(text: &str, quote: &str, has_lifetimes: bool) -> usize {
    let mut is_escaped = false;
    let closes = |&(at, c): &(usize, char)| {
        let was_escaped = is_escaped;
        is_escaped = c == '\\' && !was_escaped;
        !was_escaped && text[quote.len() + at..].starts_with(quote)
    };
    let inside = text[quote.len()..].char_indices().find(closes).map(|(at, _)| at);
    inside
        .filter(|inside| !(has_lifetimes && quote == "'" && *inside > 4))
        .map_or(quote.len(), |inside| inside + 2 * quote.len())
}

/// A Python string that is a statement of its own, at the top of a file or of a block.
fn is_docstring(path: &str, before: &str) -> bool {
    let (above, own_line) = before.rsplit_once('\n').unwrap_or(("", before));
    let previous = above.lines().rev().map(str::trim).find(|line| !line.is_empty() && !line.starts_with('#'));
    extension(path).starts_with("py")
        && own_line.trim().trim_end_matches('r').is_empty()
        && previous.is_none_or(|line| line.ends_with(':'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn strings_and_code_are_no_comments() {
        for (path, text, comments) in [
            ("a.js", "f('//a', `\n// b`); // c\n/* d */", "// c|/* d */"),
            ("a.rs", "fn f<'a>(x: &'a str) {} // it's\n#[x]\nlet s = \"\n// y\";", "// it's"),
            ("a.py", "def f():\n    \"\"\"Doc.\"\"\"\n    s = \"\"\"# x\"\"\"  # y", "\"\"\"Doc.\"\"\"|# y"),
            ("a.yml", "a: it's#1 # b", "# b"),
            ("a.unknown", "// a", ""),
        ] {
            assert_eq!(
                find(path, text).into_iter().map(|range| &text[range]).collect::<Vec<_>>().join("|"),
                comments
            );
        }
    }
}
