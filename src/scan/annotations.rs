//! What people write to the gate: `Grounded-in:` markers and `cavdax:allow` waivers.

use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, MatchKind};

use super::citation::{Cursor, Fences, Place, QUOTES};
use crate::code::{Code, Kind};
use crate::history::commits::{id_list, labelled};
use crate::model::id::{ForeignId, is_fact};
use crate::settings::waiver::{WAIVER, Waiver, waivers, without_closer};
use crate::util::text::strip_prefix_ignore_case;

const MARKER: &str = "grounded-in";

#[derive(Clone, Debug)]
pub struct Marker {
    pub ids: Vec<String>,
    pub place: Place,
}

#[derive(Default)]
pub struct Annotations {
    pub markers: Vec<Marker>,
    pub waivers: Vec<Waiver>,
    spans: Vec<Range<usize>>,
}

impl Annotations {
    /// Whether the place is inside a marker or a waiver, whose ids are no citations.
    pub fn covers(&self, place: &Place) -> bool {
        let after = self.spans.partition_point(|span| span.start <= place.span.start);
        after > 0 && self.spans[after - 1].end >= place.span.end
    }

    pub fn is_in_marker(&self, place: &Place) -> bool {
        let after = self.markers.partition_point(|marker| marker.place.span.start <= place.span.start);
        after > 0 && self.markers[after - 1].place.span.contains(&place.span.start)
    }

    /// The waivers that reach a line: those on it, and on the line above.
    pub fn waivers_over(&self, line: u32) -> impl Iterator<Item = &Waiver> {
        let later = &self.waivers[self.waivers.partition_point(|waiver| waiver.line + 1 < line)..];
        later.iter().take_while(move |waiver| waiver.line <= line).filter(move |waiver| waiver.covers(line))
    }
}

pub fn in_file(code: &Code<'_>) -> Annotations {
    static KEYWORDS: LazyLock<Option<AhoCorasick>> = LazyLock::new(|| {
        let spellings = [
            "Grounded-in", "Grounded-In", "grounded-in", "GROUNDED-IN", WAIVER, "CAVDAX:ALLOW",
            "Cavdax:allow",
        ];
        AhoCorasick::builder().match_kind(MatchKind::LeftmostFirst).build(spellings).ok()
    });
    let mut found = Annotations::default();
    let mut cursor = None;
    let (text, fences) = (code.text, Fences::of(code));
    for keyword in KEYWORDS.iter().flat_map(|keywords| keywords.find_iter(text)) {
        let place = cursor.get_or_insert_with(|| Cursor::new(text)).place(keyword.range());
        let (before, after) = (place.before(text), without_closer(place.after(text)));
        if is_quoted(code, &place) || fences.contain(place.span.start) {
            continue;
        }
        let span = place.span.start..place.span.end + after.len();
        if keyword.len() == WAIVER.len() {
            found.spans.push(span);
            found.waivers.extend(waivers(after, place.line));
        } else if let Some(value) = after.trim_start().strip_prefix(':').filter(|_| opens_comment(before)) {
            let ids = ids(value);
            if !ids.is_empty() {
                found.spans.push(span.clone());
                found.markers.push(Marker { ids, place: Place { span, ..place } });
            }
        }
    }
    found
}

/// Whether the place is in a string that opens on its line, or is an example in a comment.
fn is_quoted(code: &Code<'_>, place: &Place) -> bool {
    let (before, at) = (place.before(code.text), place.span.start);
    if !before.contains(QUOTES) {
        return false;
    }
    let start = at - before.len();
    match code.around(at) {
        Some(comment) if comment.kind == Kind::Comment => {
            let said = &code.text[comment.inside.start.clamp(start, at)..at];
            ['"', '`'].iter().any(|quote| said.matches(*quote).count() % 2 == 1)
        }
        Some(string) if string.is_quoted() && string.whole.start >= start => true,
        // A heredoc, a long string or a YAML value may hold a script, with comments and strings of its own.
        _ => {
            let line = Code::lexed("", &code.text[start..place.span.end]);
            line.around(before.len()).is_some_and(|token| {
                token.kind == Kind::String || before[token.span.start..].matches('`').count() % 2 == 1
            })
        }
    }
}

fn opens_comment(before: &str) -> bool {
    let code = before.trim_end_matches(|c: char| c.is_whitespace() || "/*#!;-%<{".contains(c));
    !before[code.len()..].trim().is_empty() || ["", "(", "'", "\"\"\"", "'''", "REM"].contains(&code.trim())
}

/// The ids in `ADR-2 (retries), ADR-1 for the cache, DEC-5`. Those inside a remark are not among them.
fn ids(value: &str) -> Vec<String> {
    let mut depth = 0_usize;
    let outside_brackets = |c: &char| {
        depth += usize::from(*c == '(');
        let is_outside = depth == 0;
        depth = depth.saturating_sub(usize::from(*c == ')'));
        is_outside
    };
    let value: String = value.chars().filter(outside_brackets).collect();
    let mut found = leading_ids(&value);
    let Some(first) = found.first().cloned() else { return found };
    // Words such as `UTF-8` or `3 times` may follow a comma too, so a later id has to look more like one.
    let is_surely_id = |id: &String| {
        let prefix = id.split('-').next();
        is_fact(id)
            || ForeignId::parse(id).is_some()
            || (id.contains('-') && [Some("ADR"), Some("DEC"), first.split('-').next()].contains(&prefix))
    };
    for id in value.split(',').skip(1).flat_map(leading_ids).filter(is_surely_id) {
        if !found.contains(&id) {
            found.push(id);
        }
    }
    found
}

fn leading_ids(value: &str) -> Vec<String> {
    let is_id = |word: &String| {
        let is_word =
            word.chars().all(|c| c.is_alphanumeric() || crate::model::id::is_dash(c) || "_.".contains(c))
                && word.starts_with(char::is_alphanumeric);
        (is_word && (word.contains(|c: char| c.is_ascii_digit() || c == '-') || is_fact(word)))
            || ForeignId::parse(word).is_some()
    };
    id_list(value)
        .into_iter()
        .map(|word| word.trim_end_matches([':', ')']).to_owned())
        .take_while(is_id)
        .collect()
}

/// The ids of a message's `Grounded-in:` lines, and its waivers.
pub fn in_message(message: &str) -> (Vec<String>, Vec<Waiver>) {
    let (mut grounds, mut allowed) = (Vec::new(), Vec::new());
    let mut in_comment = false;
    for (number, line) in crate::util::text::numbered(message) {
        // A pull request template explains both in comments.
        let hidden = in_comment || line.trim_start().starts_with("<!--");
        in_comment = hidden && !line.contains("-->");
        if !hidden {
            grounds.extend(labelled(line, MARKER).map(ids).unwrap_or_default());
            let opening = line.trim_start_matches([' ', '\t', '*', '-', '`']).trim_end_matches(['`', ' ']);
            allowed.extend(
                strip_prefix_ignore_case(opening, WAIVER)
                    .map(|rest| waivers(rest, number))
                    .unwrap_or_default(),
            );
        }
    }
    (grounds, allowed)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_marker_is_a_comment() {
        for (line, ids) in [
            ("// Grounded-in: DEC-102", &["DEC-102"][..]),
            ("/* grounded-in: DEC-1, ADR 7 (see the notes) */", &["DEC-1", "ADR-7"]),
            ("x = 1  # Grounded-in: acme/platform#ADR-12", &["acme/platform#ADR-12"]),
            ("<!-- Grounded-in: F-a -->", &["F-a"]),
            (
                "// Grounded-in: ADR-2 (not ADR-9, ADR-8), ADR-1 for names, UTF-8, DEC-5",
                &["ADR-2", "ADR-1", "DEC-5"],
            ),
            ("// Grounded-in: ADR-2, which replaced ADR-1", &["ADR-2"]),
            ("write(\"// Grounded-in: DEC-1\")", &[]),
            ("write('// Grounded-in: DEC-1')", &[]),
            ("write('Grounded-in: DEC-1')", &[]),
            ("/// Reads `Grounded-in: DEC-1` comments", &[]),
            ("// Grounded-in: reality", &[]),
        ] {
            assert_eq!(
                in_file(&Code::parsed("a", line))
                    .markers
                    .into_iter()
                    .flat_map(|marker| marker.ids)
                    .collect::<Vec<_>>(),
                ids,
                "{line}"
            );
        }
    }

    #[test]
    fn a_waiver_has_ids_and_a_reason() {
        for (line, expected) in [
            ("// cavdax:allow ADR-1 old kiosks", &[("ADR-1", "old kiosks")][..]),
            ("// Follows ADR-1 cavdax:allow ADR-1 old kiosks", &[("ADR-1", "old kiosks")]),
            ("pay(); /* cavdax:allow ADR 1, DEC-2 -- outage */", &[("ADR-1", "outage"), ("DEC-2", "outage")]),
            ("<!-- cavdax:allow ADR-1 -->", &[("ADR-1", "")]),
            ("# cavdax:allow ADR-1 <reason>", &[("ADR-1", "")]),
            ("/// Write `cavdax:allow ADR-1 why`", &[]),
        ] {
            let found = in_file(&Code::parsed("a", line)).waivers;
            assert_eq!(
                found.iter().map(|waiver| (&*waiver.id, &*waiver.reason)).collect::<Vec<_>>(),
                expected,
                "{line}"
            );
        }
    }

    #[test]
    fn a_template_comment_in_a_message_says_nothing() {
        let (grounds, waivers) = in_message(
            "Fix\n\n<!--\nGrounded-in: DEC-1\ncavdax:allow DEC-1 why\n-->\n    Grounded-in: DEC-2\r\n",
        );
        assert_eq!((grounds, waivers), (vec!["DEC-2".to_owned()], vec![]));
    }
}
