//! The values of a query. The repository's text reaches the server only through here.

use std::borrow::Borrow;
use std::fmt::Write;

use serde_json::Value;

pub struct Parameters(String);

impl Parameters {
    pub fn with(mut self, name: &str, value: &Value) -> Self {
        let _ = write!(self.0, "{name}=");
        encode(value, &mut self.0);
        self.0.push(' ');
        self
    }

    /// What goes before the query.
    pub fn into_preamble(self) -> String {
        self.0
    }
}

/// One for each field of an object.
impl<V: Borrow<Value>> From<V> for Parameters {
    fn from(object: V) -> Self {
        let fields = object.borrow().as_object().into_iter().flatten();
        fields.fold(Self("CYPHER ".to_owned()), |parameters, (name, value)| parameters.with(name, value))
    }
}

/// Keys are ours; only strings carry the repository's text.
fn encode(value: &Value, text: &mut String) {
    match value {
        Value::String(string) => quote(string, text),
        Value::Array(items) => {
            text.push('[');
            for (index, item) in items.iter().enumerate() {
                text.push_str(if index > 0 { "," } else { "" });
                encode(item, text);
            }
            text.push(']');
        }
        Value::Object(fields) => {
            text.push('{');
            for (index, (name, field)) in fields.iter().enumerate() {
                let _ = write!(text, "{}{name}:", if index > 0 { "," } else { "" });
                encode(field, text);
            }
            text.push('}');
        }
        scalar => drop(write!(text, "{scalar}")),
    }
}

/// Appends a Cypher string literal.
fn quote(string: &str, text: &mut String) {
    text.push('\'');
    for c in string.chars() {
        match c {
            '\\' | '\'' => text.extend(['\\', c]),
            '\n' => text.push_str("\\n"),
            '\r' => text.push_str("\\r"),
            '\t' => text.push_str("\\t"),
            '\u{8}' => text.push_str("\\b"),
            '\u{C}' => text.push_str("\\f"),
            // The server would take it for the end of the query.
            '\0' => text.push('\u{FFFD}'),
            c => text.push(c),
        }
    }
    text.push('\'');
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_cannot_leave_its_string() {
        let parameters = Parameters::from(serde_json::json!({"title": "a\\' }) DELETE\n\0"}));
        assert_eq!(parameters.into_preamble(), "CYPHER title='a\\\\\\' }) DELETE\\n\u{FFFD}' ");
    }
}
