//! Finds the code that a string holds, as `"at #{Time.now}"` does.

use std::ops::Range;

use super::is_in_word;

/// Stands for a sign that a name follows, as in `"$HOME"` or `"${HOME:-/}"`.
pub const VARIABLE: &str = "$";
/// For a string that is all code, such as the value of `onclick`.
pub const WHOLE: &str = "";
/// Besides a backslash, these keep a hole from opening.
const ESCAPES: [&str; 3] = ["$$", "`$", "{{"];

/// What the text at one place lies directly in.
#[derive(Clone, Copy)]
enum Within {
    /// A string, with its closing quote. The outermost runs to the end of the text.
    String(Option<u8>),
    /// Code, with the bracket that nests in it and its closer.
    Code(&'static str, &'static str),
}

/// The stretches of code in a string's text, without the strings in that code. Each of `holes` opens some, which runs
/// to the end of the text if it is not closed.
pub fn code_in(text: &str, holes: &[&str]) -> Vec<Range<usize>> {
    let (mut open, holes) = match holes {
        [WHOLE] => (vec![Within::Code("{", "}")], &[][..]),
        _ => (vec![Within::String(None)], holes),
    };
    let (mut found, mut at) = (Vec::<Range<usize>>::new(), 0);
    while let Some((ahead @ [byte, ..], &within)) = text.as_bytes().get(at..).zip(open.last()) {
        let is_next = |sign: &str| ahead.starts_with(sign.as_bytes());
        at += match within {
            Within::String(quote) if quote == Some(*byte) => {
                open.pop();
                1
            }
            Within::String(Some(b'\'')) => 1,
            Within::String(_) if ESCAPES.iter().any(|sign| is_next(sign) && !holes.contains(sign)) => 2,
            Within::String(_) => match holes.iter().find(|hole| is_next(hole)) {
                Some(&VARIABLE) => {
                    let name = text[at + 1..].trim_start_matches('{');
                    let start = text.len() - name.len();
                    let end = start + name.find(|c| !is_in_word(c) || c == '$').unwrap_or(name.len());
                    found.push(start..end);
                    end - at
                }
                Some(hole) => {
                    open.push(code_after(hole));
                    hole.len()
                }
                None => 1 + usize::from(*byte == b'\\'),
            },
            Within::Code(opener, closer) => {
                match byte {
                    b'"' | b'\'' => open.push(Within::String(Some(*byte))),
                    _ if is_next(opener) => open.push(within),
                    _ if is_next(closer) => _ = open.pop(),
                    _ => match found.last_mut().filter(|code| code.end == at) {
                        Some(code) => code.end += 1,
                        None => found.push(at..at + 1),
                    },
                }
                1
            }
        };
    }
    found
}

fn code_after(hole: &str) -> Within {
    match hole {
        "<%" => Within::Code("<%", "%>"),
        _ if hole.ends_with('(') => Within::Code("(", ")"),
        _ => Within::Code("{", "}"),
    }
}
