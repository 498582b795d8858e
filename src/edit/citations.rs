//! Swaps the plain citations of a retired record for its successor, and says which need a person.

use std::ops::RangeInclusive;

use serde::Serialize;

use crate::graph::{Graph, advice};
use crate::model::NodeId;
use crate::model::id::{Key, is_digits, starts_with_digit, unpadded};
use crate::scan::citation::{Cited, Place, is_comment};
use crate::scan::{Scanner, annotations, comments};
use crate::sources::files;
use crate::sources::record::vocabulary::WORDS;
use crate::sources::record::{Record, stem};

/// A citation that was left as it is.
#[derive(Clone, Debug, Serialize)]
pub struct Leftover {
    pub file: String,
    pub line: u32,
    pub decision: String,
    pub reason: &'static str,
}

/// A citation, and its new text or the reason why it has none.
struct Swap {
    record: NodeId,
    place: Place,
    new: Result<String, &'static str>,
}

/// The file's new text, and what is left in it.
pub fn swap(
    graph: &Graph,
    scanner: &Scanner<'_>,
    records: &[NodeId],
    path: &str,
    text: &str,
) -> (String, Vec<Leftover>) {
    let comments = comments::find(path, text);
    let annotations = annotations::in_file(text);
    let is_waived = |record: NodeId, line: u32| {
        annotations
            .waivers
            .iter()
            .any(|waiver| waiver.covers(line) && graph.resolve_id(&waiver.id, path).contains(&record))
    };
    let is_marker = |place: &Place| {
        annotations.markers.iter().any(|marker| marker.place.span.contains(&place.span.start))
    };
    let mut swaps: Vec<Swap> = Vec::new();
    for citation in scanner.citations(path, text) {
        let (Cited::Local(record), place) = (citation.cited, citation.place) else { continue };
        if !records.contains(&record) || is_waived(record, place.line) {
            continue;
        }
        if !is_marker(&place)
            && place.is_history(
                text,
                &advice::successor_keys(graph, record),
                files::is_agent_instructions(path),
            )
        {
            continue;
        }
        let in_comment = comments
            .get(comments.partition_point(|comment| comment.end <= place.span.start))
            .is_some_and(|comment| comment.start <= place.span.start);
        let new = match graph.live_successors(record) {
            _ if files::is_migration(path) => Err("a database migration must not change"),
            _ if !in_comment => Err("it is not in a comment"),
            _ if names_a_part(place.after(text)) || names_a_part_before(place.before(text)) => {
                Err("it points to a part of the record")
            }
            _ if graph.resolve_id(&text[place.span.clone()], path).len() > 1 => {
                Err("several records have its number")
            }
            [successor] if graph.stale(*successor).is_some() => Err("its successor is stale too"),
            [successor] => graph
                .record(*successor)
                .and_then(|successor| respell(text, &place, &graph.records[record], successor))
                .ok_or("it is part of a range or a link, or has the old number beside it"),
            [] => Err("it has no successor"),
            _ => Err("it has several successors"),
        };
        swaps.push(Swap { record, place, new });
    }

    // Half a paragraph about the old record and half about the new would mislead.
    let held: Vec<RangeInclusive<u32>> =
        swaps.iter().filter(|swap| swap.new.is_err()).map(|swap| paragraph(text, &swap.place)).collect();
    let (mut edited, mut left) = (text.to_owned(), Vec::new());
    for Swap { record, place, new } in swaps.into_iter().rev() {
        match new.and_then(|new| {
            if held.iter().any(|lines| lines.contains(&place.line)) {
                Err("its paragraph has another that needs a person")
            } else {
                Ok(new)
            }
        }) {
            Ok(new) => edited.replace_range(place.span, &new),
            Err(reason) => left.push(Leftover {
                file: path.to_owned(),
                line: place.line,
                decision: graph.id(record).to_owned(),
                reason,
            }),
        }
    }
    left.reverse();
    left.dedup_by(|a, b| (a.line, &a.decision) == (b.line, &b.decision));
    (edited, left)
}

/// `§3`, `'s Decision 2`, `D4`, `Deviation 1` or a quotation, none of which the successor need have.
fn names_a_part(after: &str) -> bool {
    let rest =
        after.trim_start_matches("'s").trim_start_matches("’s").trim_start_matches([' ', ',', '(', '/', '-']);
    let word = rest.split(|c: char| !c.is_alphanumeric()).next().unwrap_or_default().to_lowercase();
    let label = word.trim_end_matches(|c: char| c.is_ascii_digit());
    let is_label = (1..=2).contains(&label.len()) && label.len() < word.len();
    // "Upgrade 2" and "upgrade 2", but not "for 30 days".
    let is_numbered_heading = (rest.starts_with(char::is_uppercase) || label.len() > 5)
        && label != "adr"
        && rest.split(' ').nth(1).is_some_and(starts_with_digit);
    let is_quotation = ["'s \"", "’s “", "'s “", "’s \""].iter().any(|opening| after.starts_with(opening));
    is_numbered_heading
        || is_quotation
        || rest.starts_with('§')
        || after.starts_with('#')
        || is_label
        || WORDS.parts.contains(&label)
        || (after.starts_with('.') && starts_with_digit(&after[1..]))
}

/// "Section 3 of ".
fn names_a_part_before(before: &str) -> bool {
    before.strip_suffix(" of ").is_some_and(|rest| {
        rest.rsplit(' ')
            .take(2)
            .any(|word| word.contains('§') || WORDS.parts.contains(&word.to_lowercase().as_str()))
    })
}

/// The successor, spelt as the citation spells its predecessor.
fn respell(text: &str, place: &Place, old: &Record, new: &Record) -> Option<String> {
    let written = &text[place.span.clone()];
    let (before, after) = (place.before(text), place.after(text));
    if before.ends_with('–') || after.starts_with('–') || after.starts_with("](") {
        return None;
    }
    if written.contains(stem(&old.path)) && Key::of(stem(&old.path)) != old.key()
        || written.contains(&old.path)
    {
        let swapped = written.replace(&old.path, &new.path).replace(stem(&old.path), stem(&new.path));
        // The label of a link, or a number beside the path, would still be the old one.
        let number = old.key().number().map(str::to_owned).unwrap_or_default();
        let mut numbers =
            [before, after].into_iter().flat_map(|side| side.split(|c: char| !c.is_ascii_digit()));
        return (!numbers.any(|digits| !digits.is_empty() && unpadded(digits) == number)).then_some(swapped);
    }
    let short = |record: &Record| record.number.clone().unwrap_or_else(|| record.id.clone());
    let (old_id, new_id) = (short(old), short(new));
    let ((old_prefix, _), (new_prefix, number)) = (old_id.rsplit_once('-')?, new_id.rsplit_once('-')?);
    let start = written.find(|c: char| c.is_ascii_digit())?;
    let digits = written[start..].split(|c: char| !c.is_ascii_digit()).next()?;
    if old_prefix != new_prefix || !is_digits(number) {
        return (start > 0).then_some(new_id);
    }
    let width = if digits.starts_with('0') { digits.len() } else { 0 };
    Some(format!("{}{:0>width$}{}", &written[..start], unpadded(number), &written[start + digits.len()..]))
}

/// The run of lines with words around a place, as far as they are all comments or all in one docstring.
fn paragraph(text: &str, place: &Place) -> RangeInclusive<u32> {
    let is_whole_line = is_comment(&text[place.line_span.clone()]);
    let in_docstring = !is_whole_line && text[..place.span.start].matches("\"\"\"").count() % 2 == 1;
    let belongs = |line: &&str| {
        line.contains(char::is_alphanumeric) && ((is_whole_line && is_comment(line)) || in_docstring)
    };
    let above = text[..place.line_span.start].lines().rev().take_while(belongs).count();
    let below = text[place.line_span.end..].lines().skip(1).take_while(belongs).count();
    place.line - above as u32..=place.line + below as u32
}
