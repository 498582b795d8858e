//! The part of a line that a finding shows.

use super::citation::Place;
use crate::model::Excerpt;

/// How many bytes of a long line are kept on either side of what is pointed at.
const EXCERPT_MARGIN: usize = 70;

impl Excerpt {
    pub fn of(text: &str, place: &Place) -> Box<Self> {
        let Place { span, line_span, .. } = place;
        let span = span.start..text.floor_char_boundary(span.end.min(span.start + 2 * EXCERPT_MARGIN));
        let start = text.ceil_char_boundary(span.start.saturating_sub(EXCERPT_MARGIN).max(line_span.start));
        let end = text.floor_char_boundary((span.end + EXCERPT_MARGIN).min(line_span.end));
        let cut = |is_cut: bool| if is_cut { "…" } else { "" };
        let before = format!("{}{}", cut(start > line_span.start), &text[start..span.start]);
        let pointed = text[span.clone()].trim_end_matches('\r');
        Box::new(Self {
            span: before.len()..before.len() + pointed.len(),
            text: format!("{before}{pointed}{}{}", text[span.end..end].trim_end(), cut(end < line_span.end)),
            column: (span.start - line_span.start < 4096)
                .then(|| text[line_span.start..span.start].chars().count() + 1),
        })
    }
}
