//! Whether a record has taken notice of a drift, in words that were added with it or after it.

use std::collections::HashSet;
use std::ops::RangeInclusive;

use crate::code::names::occurrences;
use crate::graph::Graph;
use crate::model::{Drift, NodeId};
use crate::records::document::{Block, Document};
use crate::records::mentions;
use crate::records::mentions::passages::{self, Passage, all_words};
use crate::records::path_index::ends_with_path;
use crate::text::WORDS;
use crate::util::error::Result;
use crate::util::text::{ancestors, file_name};

/// What a record's file has gained since some earlier version.
#[derive(Default)]
pub struct Additions {
    old_text: String,
    /// The lines of the new sentences, in order.
    lines: Vec<RangeInclusive<u32>>,
    /// In order.
    remarks: Vec<Remark>,
}

/// The new sentences of one paragraph, if they remark on the record.
struct Remark {
    sentences: Vec<Passage>,
    line: u32,
    text: String,
    /// Whether it says that something went or moved.
    tells_of_a_change: bool,
}

/// What a note may name to be about a drift.
pub struct Subject<'a> {
    pub drift: &'a Drift,
    /// The path that went, or the file that defined the symbol.
    pub place: Option<&'a str>,
    /// Whether a record called for the removal. A note that names such a record is about the drift.
    pub ordered_by: &'a dyn Fn(NodeId) -> bool,
}

impl Additions {
    pub fn since(path: &str, old_text: String, new_text: &str) -> Result<Self> {
        if old_text == new_text {
            return Ok(Self::default());
        }
        let (old, new) = (Document::parse(path, &old_text)?.blocks, Document::parse(path, new_text)?.blocks);
        let had: HashSet<String> =
            passages::of(&differing(&old, &new)).iter().map(Passage::spelling).collect();
        let mut added = passages::of(&differing(&new, &old));
        added.retain(|passage| !had.contains(&passage.spelling()));
        let lines =
            added.iter().map(|new| new.line_at(0)..=new.line_at(new.text.len().saturating_sub(1))).collect();
        // "`a.sh` ran the release. It is retired now." is one remark.
        let remarks = added.chunk_by(Passage::shares_a_block_with).filter_map(Remark::of).collect();
        Ok(Self { old_text, lines, remarks })
    }

    /// Whether the sentence on that line is new, and the first to have the name.
    pub fn introduce(&self, line: u32, name: &str) -> bool {
        let sentence = self.lines.get(self.lines.partition_point(|lines| *lines.end() < line));
        sentence.is_some_and(|lines| lines.contains(&line)) && !self.old_text.contains(name)
    }

    pub fn acknowledge(&self, graph: &Graph, node: NodeId, subject: &Subject<'_>) -> bool {
        let record = &graph.records[node];
        let next = graph.records.get(node.position() + 1).filter(|next| next.path == record.path);
        let later = &self.remarks[self.remarks.partition_point(|remark| remark.line < record.line)..];
        let mut own = later.iter().take_while(|remark| next.is_none_or(|next| remark.line < next.line));
        own.any(|remark| {
            let mut named =
                remark.sentences.iter().flat_map(|sentence| mentions::records_named_in(sentence, record));
            remark.is_about(subject)
                || named.any(|reference| graph.only_record(&reference, node).is_some_and(subject.ordered_by))
        })
    }
}

/// The blocks that `others` lack, with all the headings. Most of a record is as it was, and need not be split up.
fn differing(blocks: &[Block], others: &[Block]) -> Vec<Block> {
    let shared = HashSet::<&str>::from_iter(others.iter().map(|block| &*block.text));
    blocks.iter().filter(|block| block.rank().is_some() || !shared.contains(&*block.text)).cloned().collect()
}

impl Remark {
    fn of(sentences: &[Passage]) -> Option<Self> {
        let said = Vec::from_iter(sentences.iter().flat_map(|sentence| all_words(&sentence.text)));
        let tells_of_a_change =
            [&WORDS.removals, &WORDS.moves, &WORDS.hindsight].iter().any(|cues| cues.among(&said));
        let is_a_note = sentences.iter().any(|sentence| sentence.is_later_note || sentence.is_dated());
        (tells_of_a_change || is_a_note).then(|| Self {
            sentences: sentences.to_vec(),
            line: sentences[0].line_at(0),
            text: sentences.iter().flat_map(|sentence| [&*sentence.text, " "]).collect(),
            tells_of_a_change,
        })
    }

    fn is_about(&self, Subject { drift, place, .. }: &Subject<'_>) -> bool {
        let has = |name: &str| occurrences(&self.text, name).next().is_some();
        let is_package = !drift.cause.starts_with("path:") && !drift.cause.starts_with("symbol:");
        let lower_case = self.text.to_lowercase();
        let names_it = |name: &str| match file_name(name) {
            name if is_package => occurrences(&lower_case, &name.to_lowercase()).next().is_some(),
            name => has(name),
        };
        // A folder that is still there may be named for any reason.
        let folders = place.iter().flat_map(|path| ancestors(path));
        let mut folders =
            folders.filter(|folder| self.tells_of_a_change || folder.len() >= drift.whole.len());
        let files = [*place, drift.moved_to.as_deref()].into_iter().flatten();
        let mut modules = files.filter_map(|path| path.strip_suffix(".py"));
        names_it(drift.name())
            || modules.any(|module| self.names_folder(module, drift))
            || drift.moved_to.as_deref().is_some_and(names_it)
            || place.is_some_and(|path| self.tells_of_a_change && has(file_name(path)))
            || folders.any(|folder| self.names_folder(folder, drift))
    }

    /// Whether the remark names the folder as a path or a package, and not as the start of a longer one. A folder
    /// that went as a whole may be named by a plain word.
    fn names_folder(&self, folder: &str, drift: &Drift) -> bool {
        let written = self.text.split(|c: char| !c.is_alphanumeric() && !"/._-".contains(c));
        written.map(|path| path.trim_end_matches('.')).any(|written| {
            let path = written.trim_start_matches("./").trim_end_matches('/');
            let is_meant = written.contains(['/', '.', '-', '_']) || folder == drift.whole;
            is_meant
                && !path.is_empty()
                && [path.to_owned(), path.replace('.', "/"), path.to_lowercase()]
                    .iter()
                    .any(|path| ends_with_path(folder, path))
        })
    }
}
