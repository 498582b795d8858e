//! Swaps the plain citations of a retired record for its successor, and says which need a person.

use std::collections::HashSet;
use std::ops::Range;

use super::Leftover;
use super::subject::Subjects;
use super::wording::{names_a_part, names_a_part_before, respell, tells_of_the_past};
use crate::code::{Code, Kind, is_directive};
use crate::engine::LoadedRepo;
use crate::graph::{Graph, advice};
use crate::model::NodeId;
use crate::scan::citation::{Cited, Place};
use crate::scan::{Scanner, annotations};
use crate::settings::files;
use crate::util::error;
use crate::util::text::is_markup;

/// Why a citation is left to a person.
type Reason = &'static str;

/// So that a command line stays short.
const PATHS_PER_COMMAND: usize = 100;
/// How much of a paragraph is read on either side of a citation.
const REACH: usize = 600;

pub struct Swapper<'a> {
    graph: &'a Graph,
    scanner: Scanner<'a>,
    subjects: Subjects,
    /// The files that .gitattributes calls generated.
    generated: HashSet<String>,
}

struct Citation {
    /// Several, where records share a number.
    records: Vec<NodeId>,
    place: Place,
}

/// A citation of a retired record, and the successor with its spelling.
struct Swap<'a> {
    record: NodeId,
    place: &'a Place,
    new: Result<(NodeId, String), Reason>,
}

impl<'a> Swapper<'a> {
    /// For citations in these files.
    pub fn new(loaded: &'a LoadedRepo<'_>, paths: &[&str]) -> error::Result<Self> {
        let mut generated = HashSet::new();
        let paths = Vec::from_iter(paths.iter().copied().collect::<HashSet<_>>());
        for batch in paths.chunks(PATHS_PER_COMMAND) {
            let answer = loaded
                .engine()
                .repo
                .git
                .run(&[&["check-attr", "-z", "linguist-generated", "--"], batch].concat())?;
            let values = batch.iter().zip(answer.split(|byte| *byte == 0).skip(2).step_by(3));
            generated.extend(
                values
                    .filter(|(_, value)| matches!(*value, b"set" | b"true"))
                    .map(|(path, _)| (*path).to_owned()),
            );
        }
        let subjects = Subjects::new(if paths.is_empty() { Vec::new() } else { loaded.index()? });
        let scanner = Scanner::for_nodes(&loaded.graph, loaded.config(), |_| true)
            .in_repository(&loaded.engine().repo, loaded.snapshot());
        Ok(Self { graph: &loaded.graph, scanner, subjects, generated })
    }

    /// The file's new text, and what is left in it.
    pub fn swap(&self, retired: &HashSet<NodeId>, path: &str, text: &str) -> (String, Vec<Leftover>) {
        let code = Code::parsed(path, text);
        let citations = self.citations(&code);
        let mut swaps = self.swaps(&code, &citations, retired);
        let mut edited = spliced(text, &swaps);
        if edited != text
            && let Err(reason) = self.read_back(&code, &citations, &swaps, &Code::parsed(path, &edited))
        {
            edited = text.to_owned();
            swaps.iter_mut().filter(|swap| swap.new.is_ok()).for_each(|swap| swap.new = Err(reason));
        }
        let leftover = |swap: Swap<'_>| {
            let decision = self.graph.id(swap.record).to_owned();
            Some(Leftover { file: path.to_owned(), line: swap.place.line, decision, reason: swap.new.err()? })
        };
        let mut left: Vec<Leftover> = swaps.into_iter().filter_map(leftover).collect();
        left.dedup_by(|a, b| (a.line, &a.decision) == (b.line, &b.decision));
        (edited, left)
    }

    fn citations(&self, code: &Code<'_>) -> Vec<Citation> {
        let own = self.scanner.candidates(code).into_iter().filter_map(|citation| match citation.cited {
            Cited::Local(records) => Some(Citation { records, place: citation.place }),
            Cited::Foreign(_) | Cited::Unknown(_) => None,
        });
        own.collect()
    }

    fn is_history(&self, code: &Code<'_>, record: NodeId, place: &Place) -> bool {
        place.is_history(
            code,
            advice::successor_keys(self.graph, record),
            files::is_agent_instructions(code.path),
        )
    }

    /// One for each citation of `retired` that the gate holds against the file.
    fn swaps<'c>(
        &self,
        code: &Code<'_>,
        citations: &'c [Citation],
        retired: &HashSet<NodeId>,
    ) -> Vec<Swap<'c>> {
        let (graph, annotations) = (self.graph, annotations::in_file(code));
        let file_reason = self.reason_to_leave(code);
        let mut swaps = Vec::new();
        for Citation { records, place } in citations {
            let Some(record) = graph.representative(records).filter(|record| retired.contains(record)) else {
                continue;
            };
            let is_marker = annotations.is_in_marker(place);
            let is_waived = annotations
                .waivers_over(place.line)
                .any(|waiver| graph.resolve_id(&waiver.id, code.path).contains(&record));
            if is_waived
                || (!is_marker && (annotations.covers(place) || self.is_history(code, record, place)))
            {
                continue;
            }
            // Whether a citation on this line or the next has the same successor. A swap would then name that
            // twice on a line, or make the other citation read as history.
            let has_neighbour_with = |successor: NodeId| {
                let near = &citations[citations.partition_point(|other| other.place.line + 1 < place.line)..];
                near.iter().take_while(|other| other.place.line <= place.line + 1).any(|other| {
                    graph.representative(&other.records).is_some_and(|neighbour| {
                        neighbour != record
                            && (other.place.line == place.line || !retired.contains(&neighbour))
                            && graph.all_successors(neighbour).contains(&successor)
                    })
                })
            };
            let successor = match *graph.live_successors(record) {
                _ if records.len() > 1
                    && graph.resolve_id(&code.text[place.span.clone()], code.path).len() != 1 =>
                {
                    Err("several records have its number")
                }
                [successor] if !graph.decisions().contains(&successor) => {
                    Err("its successor is not in this repository")
                }
                [successor] if graph.stale(successor).is_some() => Err("its successor is stale too"),
                [successor] if has_neighbour_with(successor) => {
                    Err("a record beside it has the same successor")
                }
                [successor] => Ok(successor),
                [] => Err("it has no successor"),
                _ => Err("it has several successors"),
            };
            let new = file_reason
                .map_or(successor, Err)
                .and_then(|next| Ok((next, self.reworded(code, place, record, next)?)));
            swaps.push(Swap { record, place, new });
        }

        // Half a paragraph about the old record and half about the new would mislead.
        let same_paragraph = |a: &Swap<'_>, b: &Swap<'_>| {
            a.place.line == b.place.line || paragraph(code, a.place).contains(&b.place.span.start)
        };
        for together in
            swaps.chunk_by_mut(same_paragraph).filter(|swaps| swaps.iter().any(|swap| swap.new.is_err()))
        {
            for swap in together.iter_mut().filter(|swap| swap.new.is_ok()) {
                swap.new = Err("its paragraph has another that needs a person");
            }
        }
        swaps
    }

    fn reason_to_leave(&self, code: &Code<'_>) -> Option<Reason> {
        if files::is_migration(code.path, code.text) {
            Some("a database migration must not change")
        } else if is_markup(code.path) {
            Some("it is not in a comment")
        } else if self.generated.contains(code.path) || files::may_be_generated(code) {
            Some("the file is generated, so change what it is made from")
        } else {
            code.is_doubtful().then_some("cavdax cannot tell this file's comments from its code")
        }
    }

    /// The citation's new text.
    fn reworded(
        &self,
        code: &Code<'_>,
        place: &Place,
        record: NodeId,
        successor: NodeId,
    ) -> Result<String, Reason> {
        let (text, span) = (code.text, &place.span);
        let paragraph = paragraph(code, place);
        let (before, after) =
            (unwrapped(&text[paragraph.start..span.start]), unwrapped(&text[span.end..paragraph.end]));
        if code.kind_at(span.start) != Kind::Comment {
            Err("it is not in a comment")
        } else if is_directive(code, span.start) {
            Err("a tool reads this comment")
        } else if names_a_part(&after) || names_a_part_before(&before) || text[span.clone()].contains("md#") {
            Err("it points to a part of the record")
        } else if tells_of_the_past(&before, &after) {
            Err("it tells what the old record did")
        } else if !self.subjects.carries_over(&before, &after, record, successor) {
            Err("its successor never mentions what the comment is about")
        } else {
            let new = self
                .graph
                .record(successor)
                .and_then(|new| respell(text, place, &self.graph.records[record], new));
            new.ok_or("it is part of a range or a link, or has the old number beside it")
        }
    }

    /// The edited file must have the same code and strings, and cite what it did but for the swaps.
    fn read_back(
        &self,
        old: &Code<'_>,
        citations: &[Citation],
        swaps: &[Swap<'_>],
        new: &Code<'_>,
    ) -> Result<(), Reason> {
        if new.is_doubtful() || !program(old).eq(program(new)) {
            return Err("a swap in this file would change its code");
        }
        let (read, mut swaps) = (self.citations(new), swaps.iter().peekable());
        if read.len() != citations.len() {
            return Err("a swap in this file would add or lose a citation");
        }
        for (was, is) in citations.iter().zip(&read) {
            let is_this = |swap: &&Swap<'_>| *swap.place == was.place && was.records.contains(&swap.record);
            match swaps.next_if(is_this) {
                Some(Swap { new: Ok((successor, _)), .. }) if is.records != [*successor] => {
                    return Err("from this file, the successor's number would mean another record");
                }
                Some(Swap { new: Err(_), record, .. })
                    if self.is_history(new, *record, &is.place)
                        && !self.is_history(old, *record, &was.place) =>
                {
                    return Err("a swap in this file would make a citation that stays read as history");
                }
                None if is.records != was.records => {
                    return Err("a swap in this file would change another citation");
                }
                _ => {}
            }
        }
        Ok(())
    }
}

fn spliced(text: &str, swaps: &[Swap<'_>]) -> String {
    let (mut edited, mut copied) = (String::new(), 0);
    for swap in swaps {
        if let (Ok((_, new)), Some(between)) = (&swap.new, text.get(copied..swap.place.span.start)) {
            edited.extend([between, new]);
            copied = swap.place.span.end;
        }
    }
    edited + &text[copied..]
}

/// Every token, less the words of the comments.
fn program<'c>(code: &'c Code<'_>) -> impl Iterator<Item = (Kind, &'c str)> {
    code.tokens()
        .map(|token| (token.kind, if token.kind == Kind::Comment { "" } else { &code.text[token.span] }))
}

/// The comment around a place, up to a line with no words. Outside a comment, only the place itself.
fn paragraph(code: &Code<'_>, place: &Place) -> Range<usize> {
    let (text, span) = (code.text, &place.span);
    let Some(comment) = code.passage(span.start).filter(|_| code.kind_at(span.start) == Kind::Comment) else {
        return span.clone();
    };
    let start = comment.start.max(text.ceil_char_boundary(span.start.saturating_sub(REACH)));
    let end = comment.end.min(text.floor_char_boundary(span.end + REACH)).max(span.end);
    let belongs = |(at, line): &(usize, &str)| *at == 0 || line.contains(char::is_alphanumeric);
    let length = |(at, line): (usize, &str)| line.len() + usize::from(at > 0);
    let above: usize = text[start..span.start].rsplit('\n').enumerate().take_while(belongs).map(length).sum();
    let below: usize = text[span.end..end].split('\n').enumerate().take_while(belongs).map(length).sum();
    span.start - above..span.end + below
}

/// Lines of a comment as one, without the marks that open them.
fn unwrapped(lines: &str) -> String {
    let mut lines = lines.split('\n');
    let first = lines.next().unwrap_or_default().to_owned();
    let is_mark = |c: char| c.is_whitespace() || "/*#!;-%".contains(c);
    lines.fold(first, |said, line| format!("{} {}", said.trim_end(), line.trim_start_matches(is_mark)))
}
