//! One record's sentences, split once for all that read them.

use std::cell::OnceCell;

use super::passages::{self, Passage, all_words};
use super::spans::{self, Span};
use crate::records::Record;
use crate::records::document::{Document, Text};

pub struct Prose<'a> {
    pub record: &'a Record,
    /// The record's whole file.
    pub document: &'a Document<'a>,
    pub passages: &'a [Passage],
    /// The record's title, in words.
    pub(super) title: Vec<String>,
    spans: OnceCell<Vec<Span<'a>>>,
}

impl<'a> Prose<'a> {
    pub fn read<T>(record: &Record, document: &Document<'_>, read: impl FnOnce(&Prose<'_>) -> T) -> T {
        let passages = &passages::of(record.blocks(document));
        let title = all_words(&Text::from(record.title.as_str()));
        read(&Prose { record, document, passages, title, spans: OnceCell::new() })
    }

    pub(super) fn spans(&self) -> &[Span<'a>] {
        self.spans.get_or_init(|| spans::of(self.passages, &self.title))
    }
}
