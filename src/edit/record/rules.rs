//! Edits the entries of `forbids`.

use super::{keys, lists};
use crate::edit::splice::Splice;
use crate::model::Ban;
use crate::records::Record;
use crate::records::document::{Document, Entry, Value, ValueKind};
use crate::settings::patterns;

/// For a record with front matter.
pub fn add(document: &Document<'_>, record: &Record, new: &[&Ban]) -> Splice {
    let written = |ban: &Ban| ban.written(keys::is_toml(document));
    let (entry, new) = (document.key(&["forbids"]), Vec::from_iter(new.iter().copied().map(written)));
    if let Some(ValueKind::List(items)) = entry.map(|entry| &entry.value.kind)
        && let Some(last) = items.last()
    {
        return lists::add_after(&document.source, &last.span, &new);
    }
    let own = record.forbids.iter().filter(|ban| !ban.is_beside).map(|ban| written(&ban.value));
    let list = format!("[{}]", Vec::from_iter(own.chain(new)).join(", "));
    entry.map_or_else(|| keys::add(document, "forbids", &list), |entry| keys::set(document, entry, &list))
}

/// Changes a pattern under the `in` or `except` of each rule that has it, and leaves its quotes.
pub fn rename(document: &Document<'_>, forbids: &Entry, old: &str, new: &str) -> Vec<Splice> {
    let source = &document.source;
    let rules = forbids.value.items().iter();
    let scopes = rules
        .flat_map(|rule| [rule.field(&["in"]), rule.field(&["except"])])
        .flatten()
        .flat_map(Value::items);
    let written = scopes.flat_map(|scope| patterns::split(source.get(&scope.span).trim_matches(['"', '\''])));
    written
        .filter(|pattern| *pattern == old)
        .map(|pattern| Splice::replace(source.span_of(pattern), new))
        .collect()
}
