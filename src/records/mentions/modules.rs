//! The dotted names that a record rests on. Only the files can tell which of them are Python modules.

use super::spans::{Span, Stance};
use super::symbols::DATA_EXTENSIONS;
use super::{Gone, Mention, strongest};
use crate::model::id::starts_with_digit;
use crate::settings::files;
use crate::util::text::{extension, has_word};

/// `gone` is what the record gets rid of.
pub fn read(spans: &[Span<'_>], gone: &Gone) -> Vec<Mention<String>> {
    let module = |span: &Span<'_>| {
        let Stance::Rests(strength) = span.stance else { return None };
        let name = dotted(&span.text).filter(|_| !span.is_link)?;
        let penalty = u8::from(files::is_test(name)) + u8::from(span.opens_an_item());
        let is_gone = gone.covers(name) || gone.covers(&format!("{}.py", name.replace('.', "/")));
        (!is_gone).then(|| span.mention(name.to_owned(), strength.saturating_sub(penalty)))
    };
    strongest(spans.iter().filter_map(module).collect(), String::clone)
}

/// `shop.pay.charge` from `shop.pay.charge(order)`, and `shop.cli` from `shop.cli:main` or Sphinx's `~shop.cli`.
fn dotted(text: &str) -> Option<&str> {
    let name = text.trim_start_matches('~').split(['(', ':']).next()?;
    let is_identifier = |part: &str| {
        !part.is_empty() && !starts_with_digit(part) && part.chars().all(|c| c.is_alphanumeric() || c == '_')
    };
    let is_a_file = extension(name) == "py" || has_word(DATA_EXTENSIONS, extension(name));
    (name.contains('.') && name.split('.').all(is_identifier) && !is_a_file).then_some(name)
}
