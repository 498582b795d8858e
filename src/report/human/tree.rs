//! A violation path, drawn as a tree.

use std::sync::Arc;

use crate::model::{Hop, HopKind, KEPT_HOPS};
use crate::report::terminal::{BAD, FAINT, STRONG, paint, safe};
use crate::util::text::clip;

/// Deeper hops are not indented further.
const DEEPEST: usize = 8;
const LONGEST_TITLE: usize = 60;

/// `reason` says what happened to the last hop. An ADR is shown once, not with its implied fact and source.
pub fn tree(hops: &[Arc<Hop>], length: usize, reason: Option<&str>) -> String {
    let implied = hops.len().checked_sub(2).filter(|at| hops[*at].is_implied(hops.last()));
    let shown = &hops[..implied.unwrap_or(hops.len())];
    let mut text = String::new();
    for (depth, hop) in shown.iter().enumerate() {
        let indent = "   ".repeat(depth.saturating_sub(1).min(DEEPEST));
        if depth == KEPT_HOPS && length > hops.len() {
            text += &format!("  {indent}{}\n", paint(FAINT, format!("⋮ {} more", length - hops.len())));
        }
        let link = match (depth, hop.kind) {
            (0, _) => String::new(),
            (_, HopKind::Source) => format!("{indent}└─ from "),
            _ => format!("{indent}└─ depends on "),
        };
        let place =
            hop.file.as_ref().filter(|file| **file != hop.id).map(|file| super::place(file, hop.line));
        let is_file = hop.file.as_ref() == Some(&hop.id);
        let id = paint(STRONG, if is_file { super::place(&hop.id, hop.line) } else { hop.id.clone() });
        let is_premise = hop.kind == HopKind::Fact
            && shown.get(depth + 1).is_some_and(|source| source.file == hop.file && source.line == hop.line);
        let columns = [
            Some(id),
            Some(safe(&clip(&hop.title, LONGEST_TITLE))).filter(|title| !title.is_empty()),
            place.filter(|_| !is_premise).map(|place| paint(FAINT, place)),
            reason.filter(|_| depth + 1 == shown.len()).map(|reason| paint(BAD, reason)),
        ];
        text += &format!("  {link}{}\n", columns.into_iter().flatten().collect::<Vec<_>>().join("  "));
    }
    text
}
