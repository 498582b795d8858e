//! Reads one file into its records: front matter first, then what the text adds.

use std::collections::{BTreeSet, HashMap};

use super::discover::{Candidate, folder_standing, is_record_folder, number_space, stem};
use super::document::{Block, Document, split_items};
use super::outline::Outline;
use super::projects::Repositories;
use super::series::{is_proposal_prefix, names_work, prefix_at};
use super::statements::Statements;
use super::titles::{self, number_in, without_id};
use super::{Dependency, Located, Problem, Record, dependencies, kep, keys, log, members, mismatches, prose};
use crate::model::Standing;
use crate::model::id::{bare_number, numbered_id, own_prefix, prefixed_id, short_id, unpadded};
use crate::settings::waiver;
use crate::util::error::Result;
use crate::util::text::{clip, numbered};

const LONGEST_TITLE: usize = 200;
/// Gives a scope to Markdown that has no front matter, and shows on no page.
pub const SCOPE_COMMENT: &str = "<!-- cavdax:governs ";
const LONGEST_QUOTE: usize = 160;

pub fn records(path: &str, text: &str, candidate: Candidate) -> Result<Vec<Record>> {
    with_metadata(path, text, None, candidate)
}

/// `metadata` is the text of the file beside it that has its status, if there is one.
pub fn with_metadata(
    path: &str,
    text: &str,
    metadata: Option<&str>,
    candidate: Candidate,
) -> Result<Vec<Record>> {
    let document = Document::parse(path, text)?;
    if let Some(mut logged) = as_log(path, &document, candidate) {
        read_lines(&mut logged, &document);
        return Ok(logged);
    }

    let stem = stem(path);
    let mut record = Record {
        id: numbered_id(stem).unwrap_or_else(|| stem.to_owned()),
        path: path.to_owned(),
        line: 1,
        ..Record::default()
    };
    if memchr::memchr_iter(0, text.as_bytes()).count() > text.len() / 4 {
        let message =
            format!("{path} is not text that can be read, and may be UTF-16 with no byte order mark");
        record.problems.push(Problem::new(1, message, "save it as UTF-8"));
    }
    keys::take_id(&document, &mut record);
    record.number = id_in_series(&record, &document);
    let mut declared = keys::apply(&document, &mut record);
    let mut beside = None;
    if let Some(metadata) = metadata {
        let (statements, quote) = kep::read(metadata, declared.statements.prefix.clone(), record.line)?;
        declared.statements.add(statements);
        beside = Some(Located::new(quote, record.line));
    }
    let signs =
        complete(&mut record, &document, &document.blocks, declared.statements, declared.dependencies);
    if let Some(standing) = folder_standing(path) {
        if record.standing == Standing::Proposed && standing.is_retired() {
            record.supersedes.clear();
        }
        record.standing =
            if record.status_line.is_none() { standing } else { record.standing.or_retired(standing) };
    }
    if record.title.is_empty() {
        record.title = without_id(stem, None).replace(['-', '_'], " ");
    }
    let counts = match candidate {
        Candidate::Record => true,
        Candidate::IfItSaysSo => signs >= 2,
        // A word that we do not know is still a status, in a file that is named as a record.
        _ => signs > 0 || declared.any || (record.status_line.is_some() && prefixed_id(stem).is_some()),
    };
    let mut records = Vec::from_iter(counts.then_some(record));
    read_lines(&mut records, &document);
    if let Some((record, quote)) = records.first_mut().zip(beside) {
        record.quotes.insert(0, quote);
    }
    Ok(records)
}

/// The entries of a log. `None` if the file is no log, and so holds one record at most.
fn as_log(path: &str, document: &Document<'_>, candidate: Candidate) -> Option<Vec<Record>> {
    let is_log = matches!(candidate, Candidate::Log | Candidate::ConfiguredLog);
    if candidate == Candidate::Record
        || numbered_id(stem(path)).is_some()
        || !(is_log || document.keys.is_empty())
    {
        return None;
    }
    match log::records(path, document) {
        logged if is_log && logged.is_empty() => {
            Some(log::with_own_prefix(path, document, candidate == Candidate::ConfiguredLog))
        }
        logged => {
            (is_log || (logged.len() > 1 && !log::has_own_decision(&logged, document))).then_some(logged)
        }
    }
}

/// `RFC-0007` for `0007-tiles.md`, if its title, a key or its folder has that prefix. `members::name` may overrule it.
fn id_in_series(record: &Record, document: &Document<'_>) -> Option<String> {
    let number = bare_number(stem(&record.path)).filter(|_| members::has_plain_number(record))?;
    let is_own = |digits: &str| unpadded(digits) == unpadded(number);
    let heading =
        document.blocks.iter().find(|block| block.rank().is_some()).map(|block| block.text.trim().to_owned());
    let in_title =
        document.key(&["title"]).map(|key| key.value.text()).into_iter().chain(heading).find_map(|title| {
            let word = titles::opening(&title).filter(|opening| is_own(opening.digits))?.word;
            (!word.contains(char::is_lowercase) && !names_work(word)).then(|| word.to_owned())
        });
    let in_key = || {
        let key =
            document.keys.iter().find(|key| is_proposal_prefix(&key.key) && is_own(&key.value.text()))?;
        Some(key.key.to_uppercase())
    };
    let of_folder =
        || prefix_at(number_space(&record.path)).filter(|_| !record.path.split('/').any(is_record_folder));
    let id = |prefix: String| Some(format!("{prefix}-{number}")).filter(|id| own_prefix(id).is_some());
    in_title.and_then(id).or_else(|| in_key().or_else(of_folder).and_then(id))
}

/// Reads one entry of a log.
pub(super) fn complete_entry(record: &mut Record, document: &Document<'_>, blocks: &[Block]) {
    let statements = Statements::new(record.own_prefix().map(str::to_owned));
    complete(record, document, blocks, statements, false);
}

/// Adds what the text says. Returns how many signs of being a record it shows.
fn complete(
    record: &mut Record,
    document: &Document<'_>,
    blocks: &[Block],
    mut statements: Statements,
    has_dependency_key: bool,
) -> usize {
    let prose = prose::read(blocks, statements.prefix.clone());
    let title = prose.title.map_or("", |title| title.text.trim());
    if !has_number(record) {
        let titles = [&record.title, title];
        record.number =
            short_id(&record.id).map(str::to_owned).or_else(|| titles.into_iter().find_map(number_in));
    }
    if record.title.is_empty() {
        record.title = without_id(title, record.digits()).to_owned();
    }
    record.title = clip(&record.title.split_whitespace().collect::<Vec<_>>().join(" "), LONGEST_TITLE);
    for field in prose.dependencies.iter().filter(|_| !has_dependency_key) {
        let premises = dependencies::references(&field.text, statements.prefix.as_deref());
        record.depends_on.extend(premises.into_iter().map(|(premise, _)| Dependency {
            text: premise.text(),
            premise,
            line: field.line,
            in_prose: true,
            is_beside: false,
        }));
    }
    statements.add(prose.status);
    let has_standing = statements.has_standing();
    statements.settle(record);
    record.outline = Outline::of(document, blocks);
    if record.heading.is_none() {
        record.problems.extend(mismatches::in_title(record, document, prose.title));
    }
    record.problems.extend(mismatches::in_links(record, blocks));
    let signs = [has_standing, prose.states_a_decision, prefixed_id(title).is_some()];
    signs.into_iter().filter(|sign| *sign).count()
}

fn has_number(record: &Record) -> bool {
    numbered_id(&record.id).or_else(|| numbered_id(stem(&record.path))).is_some()
}

/// Adds what is read from the plain lines: comments to the gate, and the lines that a report may quote.
fn read_lines(records: &mut [Record], document: &Document<'_>) {
    let (source, text) = (&document.source, document.source.text);
    let fingerprint = xxhash_rust::xxh3::xxh3_128(text.as_bytes());
    for (line, patterns) in scope_comments(document) {
        let above = records.partition_point(|record| record.line <= line);
        if let Some(record) = records[..above].last_mut() {
            patterns.into_iter().for_each(|pattern| keys::add_scope(record, pattern, line));
        }
    }
    for record in records.iter_mut() {
        record.fingerprint = fingerprint;
        let status = record.status_line.filter(|_| record.standing.is_retired());
        let numbers = record
            .supersedes
            .iter()
            .map(|link| link.line)
            .chain(record.doubts.iter().map(|doubt| doubt.line))
            .chain(status);
        let doubts: HashMap<u32, _> = record.doubts.iter().rev().map(|doubt| (doubt.line, doubt)).collect();
        let quote = |line: u32| {
            let text = source.get(&source.line(line)).trim();
            // In a long line, the sentence that matters may be the last.
            let doubt = doubts.get(&line);
            let named = doubt
                .and_then(|doubt| text.find(doubt.successor.as_ref().or(doubt.retired.as_ref())?.text()));
            let value = match named.filter(|at| *at > LONGEST_QUOTE * 3 / 4) {
                Some(at) => format!(
                    "…{}",
                    clip(&text[text.floor_char_boundary(at - LONGEST_QUOTE / 2)..], LONGEST_QUOTE)
                ),
                None => clip(text, LONGEST_QUOTE),
            };
            Located::new(value, line)
        };
        record.quotes = numbers.collect::<BTreeSet<u32>>().into_iter().map(quote).collect();
    }
    if let Some(first) = records.first_mut() {
        first.waivers = waiver::in_record(text);
        first.repositories = Repositories::read(document);
    }
}

/// The line of each comment that gives a scope, and its patterns as slices of the source.
fn scope_comments<'a>(document: &Document<'a>) -> Vec<(u32, Vec<&'a str>)> {
    let source = &document.source;
    if !source.text.contains(SCOPE_COMMENT) {
        return Vec::new();
    }
    let fences = document.fences();
    let comment = |(line, words): (u32, &'a str)| {
        let listed = commented_scope(words)?;
        (!fences.contain(source.span_of(listed).start)).then(|| (line, split_items(listed)))
    };
    numbered(source.text).filter_map(comment).collect()
}

/// What a line lists, if it is such a comment.
pub fn commented_scope(line: &str) -> Option<&str> {
    line.trim().strip_prefix(SCOPE_COMMENT)?.strip_suffix("-->")
}
