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

/// Keys are ours; only strings carry the repository's text, and the official client escapes those.
fn encode(value: &Value, text: &mut String) {
    match value {
        Value::String(string) => {
            let quoted = falkordb::to_cypher_param(string)
                .or_else(|_| falkordb::to_cypher_param(&string.replace('\0', "\u{FFFD}")));
            *text += quoted.as_deref().unwrap_or("null");
        }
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
