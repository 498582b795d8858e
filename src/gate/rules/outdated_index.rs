//! The list of records that a page keeps between `<!-- cavdax:index -->` and `<!-- /cavdax:index -->`.

use std::collections::{HashMap, HashSet};

use pulldown_cmark::{Event, Parser};

use crate::gate::context::Context;
use crate::git::Snapshot;
use crate::graph::Graph;
use crate::model::id::sort_key;
use crate::model::{Finding, Grouping, NodeId, Rule, RuleKind, Severity, Standing};
use crate::records::document::Format;
use crate::records::number_space;
use crate::util::encoding::decode_lines;
use crate::util::error::Result;
use crate::util::text::{ancestors, escape_markdown, is_markup, link_target, parent};

pub static RULE: Rule = Rule {
    name: "outdated-index",
    summary: "A list of the records differs from them",
    severity: Severity::Note,
    grouping: Grouping::Together,
    kind: RuleKind::Advisory,
};

const OPENING: &str = "<!-- cavdax:index -->";
const CLOSING: &str = "<!-- /cavdax:index -->";
const PAGE_LIMIT: usize = 4 << 20;

pub(in crate::gate) fn check(context: &Context<'_>) -> Result<Vec<Finding>> {
    let change = context.change;
    let touches_a_page = || change.changed.iter().any(|file| is_markup(&file.path));
    if change.is_same_graph && !context.is_whole_tree() && !touches_a_page() {
        return Ok(Vec::new());
    }
    let mut outdated = find(change.local_after, change.files)?;
    if !outdated.is_empty() && !context.is_whole_tree() {
        // A list that was as far behind already is not this change's doing.
        let earlier = find(change.before, change.files_before)?;
        let earlier: HashSet<_> = earlier.iter().map(|old| (&old.file, &old.expected)).collect();
        outdated.retain(|index| !earlier.contains(&(&index.file, &index.expected)));
    }
    let finding = |index: &OutdatedIndex| Finding {
        decision: Some(index.file.clone()),
        ..Finding::new(
            &RULE,
            format!("the list of records in {} is out of date", index.file),
            "write it afresh: cavdax fix",
        )
        .at(&index.file, Some(index.line))
    };
    Ok(outdated.iter().map(finding).collect())
}

/// Looks in the Markdown files beside the records and in the folders above them.
pub fn find(graph: &Graph, snapshot: &dyn Snapshot) -> Result<Vec<OutdatedIndex>> {
    let mut below: HashMap<&str, Vec<NodeId>> = HashMap::new();
    for (node, record) in graph.decisions().zip(&graph.records) {
        ancestors(&record.path).for_each(|folder| below.entry(folder).or_default().push(node));
    }
    let records: HashSet<&str> = graph.records.iter().map(|record| record.path.as_str()).collect();
    let may_list = |path: &&str| {
        is_markup(path)
            && Format::of(path) == Format::Markdown
            && below.contains_key(parent(path))
            && !records.contains(path)
    };
    let mut found = Vec::new();
    for path in snapshot.indexed_paths().into_iter().filter(may_list) {
        // A page that is too large to be an index is no reason to stop the check.
        let text = snapshot.read(path, PAGE_LIMIT).ok().flatten().map(decode_lines).unwrap_or_default();
        found.extend(compare(graph, &below[parent(path)], path, &text));
    }
    Ok(found)
}

/// A page whose list differs from the records.
pub struct OutdatedIndex {
    pub file: String,
    /// The line of the opening marker, and how many lines stand between the two.
    pub line: u32,
    pub length: u32,
    /// The lines that should.
    pub expected: Vec<String>,
}

/// `None` for a page with no list, or with the right one.
fn compare(graph: &Graph, records: &[NodeId], path: &str, text: &str) -> Option<OutdatedIndex> {
    let (opening, closing) = markers(text)?;
    let line = 1 + text[..opening].matches('\n').count() as u32;
    let between = text[opening..closing].rsplit_once('\n')?.0;
    let listed: Vec<&str> = between.split('\n').skip(1).map(str::trim).collect();
    let expected = index_lines(graph, records, path);
    // A formatter may wrap the lines, or change the bullets and what is escaped.
    let words = |text: String| {
        text.split_whitespace()
            .map(|word| if word == "*" { "-".to_owned() } else { word.replace('\\', "") })
            .collect::<Vec<_>>()
    };
    (words(listed.join(" ")) != words(expected.join(" "))).then(|| OutdatedIndex {
        file: path.to_owned(),
        line,
        length: listed.len() as u32,
        expected,
    })
}

/// The records at or below the page's folder.
fn index_lines(graph: &Graph, records: &[NodeId], page: &str) -> Vec<String> {
    let mut records =
        Vec::from_iter(records.iter().copied().filter(|record| graph.records[*record].fingerprint != 0));
    records.sort_by_cached_key(|record| {
        (number_space(&graph.records[*record].path), sort_key(graph.id(*record)))
    });
    let item = |node: NodeId| {
        let record = &graph.records[node];
        let standing = match (graph.standing(node), &graph.nodes[node].successors[..]) {
            (Standing::Active, _) => String::new(),
            (Standing::Superseded, successors @ [_, ..]) => {
                format!(" (superseded by {})", graph.ids(successors).join(", "))
            }
            (standing, _) => format!(" ({})", standing.name()),
        };
        format!(
            "- [{}]({}): {}{standing}",
            escape_markdown(&record.id),
            link_target(page, &record.path),
            escape_markdown(&record.title)
        )
    };
    [String::new()].into_iter().chain(records.into_iter().map(item)).chain([String::new()]).collect()
}

/// Where the first closing marker starts, and the last opening one above it. A marker in a code block is an example.
fn markers(text: &str) -> Option<(usize, usize)> {
    if !text.contains(OPENING) {
        return None;
    }
    let mut opening = None;
    for (event, span) in Parser::new(text).into_offset_iter() {
        match (event, opening) {
            (Event::Html(html), _) if html.trim() == OPENING => opening = Some(span.start),
            (Event::Html(html), Some(opening)) if html.trim() == CLOSING => {
                return Some((opening, span.start));
            }
            _ => {}
        }
    }
    None
}
