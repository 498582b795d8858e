//! The repairs that have only one right answer.

mod citations;
mod findings;
mod index;
mod moves;
pub mod renumber;
mod statuses;
mod subject;
mod wording;

use std::collections::{BTreeMap, BTreeSet};

pub use findings::{attach, may_be_repaired};
pub use index::with_index;
use serde::Serialize;

use self::citations::Swapper;
use super::beside::Tables;
use super::files::FileEdits;
use super::read_back::Expected;
use super::splice::{Saved, Splice};
use crate::engine::LoadedRepo;
use crate::model::{LineEdit, NodeId, RECORDS_FILE};
use crate::records::beside;
use crate::records::document::Document;
use crate::records::places::Places;
use crate::util::encoding::with_line_feeds;
use crate::util::error::Result;

/// One edit, and what it does.
#[derive(Serialize)]
pub struct Repair {
    pub description: String,
    #[serde(flatten)]
    pub edit: LineEdit,
    /// The line of the finding that it answers.
    #[serde(skip)]
    about: u32,
}

/// A citation or an index that was left as it is.
#[derive(Clone, Debug, Serialize)]
pub struct Leftover {
    pub file: String,
    pub line: u32,
    pub decision: String,
    pub reason: &'static str,
}

/// Each repair is made against the files as they are now.
fn repairs<'a>(loaded: &'a LoadedRepo<'a>) -> Result<Repairs<'a>> {
    let mut repairs = Repairs {
        loaded,
        originals: FileEdits::new(loaded),
        expected: Expected::as_in(loaded),
        splices: BTreeMap::new(),
        found: Vec::new(),
        left: Vec::new(),
    };
    statuses::repair(&mut repairs, loaded)?;
    moves::repair(&mut repairs, loaded)?;
    index::repair(&mut repairs, loaded)?;
    Ok(repairs)
}

/// A repair, before its edit is worked out.
struct Planned {
    about: u32,
    description: String,
    splices: Vec<Splice>,
}

struct Repairs<'a> {
    loaded: &'a LoadedRepo<'a>,
    originals: FileEdits<'a>,
    expected: Expected<'a>,
    /// By their files.
    splices: BTreeMap<String, Vec<Splice>>,
    found: Vec<Repair>,
    left: Vec<Leftover>,
}

impl<'a> Repairs<'a> {
    /// Repairs that answer the same line become one.
    fn add(&mut self, file: &str, planned: Vec<Planned>) -> Result<()> {
        let saved = Saved::new(self.originals.text(file)?);
        for on_line in planned.chunk_by(|a, b| a.about == b.about) {
            let splices = Vec::from_iter(on_line.iter().flat_map(|repair| repair.splices.clone()));
            let Some((first, old, new)) = saved.lines_with(&splices) else { continue };
            self.found.extend(difference(file, old, &new).map(|edit| Repair {
                description: Vec::from_iter(on_line.iter().map(|repair| &*repair.description)).join("; "),
                edit: LineEdit { line: first + edit.line - 1, ..edit },
                about: on_line[0].about,
            }));
            self.splices.entry(file.to_owned()).or_default().extend(splices);
        }
        Ok(())
    }

    /// Plans a repair for each of the records' faults, and parses each file once.
    fn add_to_records<T>(
        &mut self,
        faults: Vec<(NodeId, T)>,
        plan: impl Fn(NodeId, &T, &Places<'_>, &mut Expected<'a>) -> Option<Planned>,
    ) -> Result<()> {
        let records = &self.loaded.graph.records;
        for in_file in faults.chunk_by(|a, b| records[a.0].path == records[b.0].path) {
            let path = &records[in_file[0].0].path;
            let text = with_line_feeds(self.originals.text(path)?);
            let document = Document::parse(path, &text)?;
            let planned = in_file.iter().filter_map(|(node, fault)| {
                plan(*node, fault, &Places::of(&records[*node], &document), &mut self.expected)
            });
            let planned = planned.collect();
            self.add(path, planned)?;
        }
        Ok(())
    }

    /// The same for faults in cavdax-records.toml.
    fn add_beside<T>(
        &mut self,
        faults: Vec<(NodeId, T)>,
        plan: impl Fn(NodeId, &T, &Tables<'_>, &mut Expected<'a>) -> Option<Planned>,
    ) -> Result<()> {
        if faults.is_empty() {
            return Ok(());
        }
        let text = with_line_feeds(self.originals.text(RECORDS_FILE)?);
        let document = beside::parse(&text)?;
        let tables = Tables::of(&document);
        let planned =
            faults.iter().filter_map(|(node, fault)| plan(*node, fault, &tables, &mut self.expected));
        let planned = planned.collect();
        self.add(RECORDS_FILE, planned)
    }
}

/// The lines from the first that differs to the last; `None` if none does.
fn difference(file: &str, old: &str, new: &str) -> Option<LineEdit> {
    let (old, new): (Vec<&str>, Vec<&str>) =
        (old.split_inclusive('\n').collect(), new.split_inclusive('\n').collect());
    let start = old.iter().zip(&new).take_while(|(a, b)| a == b).count();
    let end = old[start..].iter().rev().zip(new[start..].iter().rev()).take_while(|(a, b)| a == b).count();
    (old != new).then(|| LineEdit {
        file: file.to_owned(),
        line: start as u32 + 1,
        removed: (old.len() - start - end) as u32,
        text: new[start..new.len() - end].concat(),
    })
}

/// All the edits, the repairs that they make, and what is left for a person.
pub struct Plan<'a> {
    pub edits: FileEdits<'a>,
    pub repairs: Vec<Repair>,
    pub left: Vec<Leftover>,
}

pub fn plan<'a>(loaded: &'a LoadedRepo<'a>, records: &[NodeId]) -> Result<Plan<'a>> {
    let Repairs { originals: mut edits, expected, splices, found: mut repairs, mut left, .. } =
        repairs(loaded)?;
    for (file, splices) in splices {
        let text = edits.text(&file)?;
        *text = Saved::new(text).with(&splices);
    }
    expected.require(&edits.graph()?, &edits.bytes()?)?;
    repairs.sort_by(|a, b| (&a.edit.file, a.edit.line).cmp(&(&b.edit.file, b.edit.line)));

    let citing: BTreeSet<String> = if records.is_empty() {
        BTreeSet::new()
    } else {
        loaded.sites(&loaded.files, records)?.into_iter().map(|(_, site)| site.file).collect()
    };
    let swapper = Swapper::new(loaded, &Vec::from_iter(citing.iter().map(String::as_str)))?;
    let retired = records.iter().copied().collect();
    for file in citing {
        let text = edits.text(&file)?;
        let (swapped, leftovers) = swapper.swap(&retired, &file, text);
        repairs.extend(difference(&file, text, &swapped).map(|edit| Repair {
            description: "cite the successor".to_owned(),
            about: edit.line,
            edit,
        }));
        *text = swapped;
        left.extend(leftovers);
    }
    Ok(Plan { edits, repairs, left })
}
