//! Tells a formatter's work from a change to the code.
//!
//! When in doubt the answer is "changed", so only languages whose white space and quotes are understood count.

use crate::util::text::extension;

#[derive(Clone, Copy, PartialEq)]
enum Syntax {
    /// JavaScript and its kin: either quote makes a string, and a `;` may be left out.
    Script,
    Python,
    /// C and its kin: quotes and semicolons mean something.
    Braces,
}

#[derive(PartialEq)]
enum Token<'a> {
    Text(&'a str),
    /// What stands between the quotes.
    Quoted(&'a str),
    /// A Python statement starts, inside this many blocks.
    Statement(usize),
}

/// Whether the two differ only in layout, the style of quotes, and a trailing `,` or `;`.
pub fn is_reformatted(path: &str, old: &str, new: &str) -> bool {
    let syntax = match extension(path) {
        "js" | "jsx" | "mjs" | "cjs" | "ts" | "tsx" | "mts" | "cts" => Syntax::Script,
        "py" | "pyi" => Syntax::Python,
        "rs" | "go" | "java" | "kt" | "cs" | "c" | "h" | "cc" | "cpp" | "hpp" | "json" => Syntax::Braces,
        _ => return false,
    };
    !old.is_empty() && old.len().max(new.len()) <= LARGEST_FILE && tokens(old, syntax) == tokens(new, syntax)
}

/// No formatter is run on more, and the tokens take memory.
const LARGEST_FILE: usize = 4 << 20;
const OPERATOR_SIGNS: &str = "+-*/%&|^<>=!?:.";

fn tokens(text: &str, syntax: Syntax) -> Vec<Token<'_>> {
    let (mut tokens, mut rest) = (Vec::new(), text);
    // For each open bracket, whether a comma would now make it a tuple of one.
    let (mut brackets, mut indents) = (Vec::new(), vec![0]);
    loop {
        let code = rest.trim_start();
        let space = &rest[..rest.len() - code.len()];
        let Some(first) = code.chars().next() else { return tokens };
        if let Some((_, indent)) = space.rsplit_once('\n') {
            if syntax == Syntax::Python && brackets.is_empty() {
                indents.retain(|outer| *outer < indent.len());
                indents.push(indent.len());
                tokens.push(Token::Statement(indents.len()));
            } else if syntax == Syntax::Script && tokens.last() == Some(&Token::Text("return")) {
                tokens.push(Token::Text(";"));
            }
        }
        let (token, after) = code.split_at(token_length(code, first, syntax));
        let next = after.trim_start();
        let ends_line = next.is_empty() || after[..after.len() - next.len()].contains('\n');
        match first {
            '(' | '[' | '{' => {
                brackets.push(syntax == Syntax::Python && first == '(' && starts_a_value(tokens.last()))
            }
            ')' | ']' | '}' => _ = brackets.pop(),
            _ => {}
        }
        let is_optional = match token {
            // `(a,)` is a tuple, so a comma before `)` counts unless the list was broken over lines.
            "," if brackets.last_mut().is_some_and(std::mem::take) => false,
            "," => next.starts_with([']', '}']) || (next.starts_with(')') && ends_line),
            ";" => {
                syntax == Syntax::Script
                    && ends_line
                    && !next.starts_with(['(', '[', '`'])
                    && tokens.last() != Some(&Token::Text("return"))
            }
            _ => false,
        };
        let quoted = token
            .strip_prefix(['"', '\''])
            .and_then(|inner| inner.strip_suffix(first))
            .filter(|_| syntax != Syntax::Braces);
        if !is_optional {
            tokens.push(quoted.map_or(Token::Text(token.trim_end()), Token::Quoted));
        }
        rest = after;
    }
}

/// Whether a bracket after this token opens a value, and not the arguments of a call.
fn starts_a_value(before: Option<&Token<'_>>) -> bool {
    matches!(before, Some(Token::Text("=" | "==" | "," | ":" | "(" | "[" | "in" | "return" | "yield")))
}

fn token_length(code: &str, first: char, syntax: Syntax) -> usize {
    let until = |ends: &dyn Fn(char) -> bool| code.find(ends).unwrap_or(code.len());
    let is_word = |c: char| c.is_alphanumeric() || c == '_' || c == '$';
    let is_comment =
        if syntax == Syntax::Python { first == '#' } else { code.starts_with("//") || first == '#' };
    match first {
        _ if is_comment => until(&|c| c == '\n'),
        '"' | '\'' | '`' => string_length(code, first, syntax).unwrap_or(1),
        _ if is_word(first) => until(&|c| !is_word(c)),
        // `=-` may be respaced, but `++`, `->` and `==` are one sign.
        _ if OPERATOR_SIGNS.contains(first) => 1 + usize::from(code[1..].starts_with([first, '=', '>'])),
        _ => first.len_utf8(),
    }
}

/// With both its quotes. `None` for a quote that opens no string, such as a lifetime's.
fn string_length(code: &str, quote: char, syntax: Syntax) -> Option<usize> {
    let quotes = if code.starts_with("\"\"\"") || code.starts_with("'''") { &code[..3] } else { &code[..1] };
    let spans_lines = quotes.len() == 3 || quote == '`' || (quote == '"' && syntax == Syntax::Braces);
    let mut letters = code.char_indices().skip(quotes.len());
    while let Some((at, c)) = letters.next() {
        match c {
            '\\' => drop(letters.next()),
            '\n' if !spans_lines => return None,
            _ if code[at..].starts_with(quotes) => return Some(at + quotes.len()),
            _ => {}
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_a_formatter_changes_is_passed_over() {
        for (path, old, new, is_same) in [
            ("a.js", "pay('x',[1,2])", "pay(\n  \"x\",\n  [1, 2,],\n);\n", true),
            ("a.py", "if a:\n  b('é')\nc()", "if a:\n    b(\"é\")\n\nc()\n", true),
            ("a.rs", "fn a(){b(1)}", "fn a() {\n    b(1)\n}\n", true),
            ("a.py", "if a:\n  b()\nc()", "if a:\n  b()\n  c()", false),
            ("a.py", "a = (1)", "a = (1,)", false),
            ("a.py", "a = (\n  'root',\n)", "a = (\n  'root'\n)", false),
            ("a.py", "a = (1, f(2))", "a = (\n  1,\n  f(\n    2,\n  ),\n)", true),
            ("a.js", "pay('a b')", "pay('ab')", false),
            ("a.js", "// off pay()", "// off\npay()", false),
            ("a.js", "return a", "return\na", false),
            ("a.js", "a + +b", "a++b", false),
            ("a.rs", "{ a }", "{ a;\n}", false),
            ("a.c", "f('a')", "f(\"a\")", false),
            ("a.yml", "a:\n b: 1", "a:\nb: 1", false),
        ] {
            assert_eq!(is_reformatted(path, old, new), is_same, "{new}");
        }
    }
}
