//! Finds the code that a string holds, as `"at #{Time.now}"` does.

use std::ops::Range;

use super::is_in_word;

/// Stands for a sign that a bare name follows, as in `"$HOME"`.
pub const VARIABLE: &str = "$";

/// The stretches of code in a string's text, without the strings in that code. Each of `holes` opens some.
pub fn code_in(text: &str, holes: &[&str]) -> Vec<Range<usize>> {
    let (mut found, mut at) = (Vec::new(), 0);
    while let Some(ahead) = text.as_bytes().get(at..).filter(|ahead| !ahead.is_empty()) {
        at = match holes.iter().find(|hole| ahead.starts_with(hole.as_bytes())) {
            Some(&VARIABLE) => {
                let name = &text[at + 1..];
                let end = at + 1 + name.find(|c| !is_in_word(c)).unwrap_or(name.len());
                found.push(at + 1..end);
                end
            }
            Some(hole) => read_hole(text.as_bytes(), at + hole.len(), hole, &mut found),
            None => at + 1 + usize::from(ahead[0] == b'\\'),
        };
    }
    found
}

/// Returns where the hole ends. One that is not closed runs to the end of the text.
fn read_hole(text: &[u8], start: usize, opener: &str, found: &mut Vec<Range<usize>>) -> usize {
    let (open, close) = match opener {
        "<%" => ("<%", "%>"),
        _ if opener.ends_with('(') => ("(", ")"),
        _ => ("{", "}"),
    };
    let (mut code_start, mut depth, mut quote) = (start, 0, None);
    for (at, &byte) in text.iter().enumerate().skip(start) {
        match quote {
            Some(mark) if byte == mark => (code_start, quote) = (at + 1, None),
            Some(_) => {}
            None if byte == b'"' || byte == b'\'' => {
                found.push(code_start..at);
                quote = Some(byte);
            }
            None if text[at..].starts_with(open.as_bytes()) => depth += 1,
            None if text[at..].starts_with(close.as_bytes()) && depth > 0 => depth -= 1,
            None if text[at..].starts_with(close.as_bytes()) => {
                found.push(code_start..at);
                return at + close.len();
            }
            None => {}
        }
    }
    found.extend(quote.is_none().then_some(code_start..text.len()));
    text.len()
}
