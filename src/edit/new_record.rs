//! Writes the next record, named and laid out as its folder's records are.

use std::collections::BTreeMap;

use super::files::FileEdits;
use super::numbering::free_numbers;
use super::read_back::Expected;
use super::record::skeleton::Skeleton;
use super::record::{self, premises, status};
use super::{fix, sphinx};
use crate::engine::LoadedRepo;
use crate::gate::rules::outdated_index;
use crate::graph::advice;
use crate::model::id::{sort_key, starts_with_date, unpadded};
use crate::model::{NodeId, Standing, Status};
use crate::records::document::{Block, Document, Format};
use crate::records::places::Places;
use crate::records::series::padded_like;
use crate::records::{Direction, Record, is_template, metadata_of, number_space, stem};
use crate::text::lexicon::in_language_of;
use crate::util::encoding::with_line_feeds;
use crate::util::error::{Error, Result};
use crate::util::text::{extension, file_name, is_within, join, line_end_of, parent};

const LONGEST_SLUG: usize = 80;
/// How many of the latest records say which sections are usual.
const MODELS: usize = 5;

pub struct NewRecord<'a> {
    pub title: &'a str,
    pub supersedes: &'a [NodeId],
    /// The records that it supersedes in part.
    pub amends: &'a [NodeId],
    pub premises: &'a [String],
    pub is_proposed: bool,
    /// For a team that takes its numbers from elsewhere, such as its issues.
    pub number: Option<u64>,
    /// As `2031-04-02`.
    pub date: &'a str,
}

pub enum Created<'a> {
    /// With the status that it will have.
    Ready(FileEdits<'a>, Box<Status>),
    /// A record of that title is there already.
    Exists(NodeId),
    Refused(String),
}

pub fn create<'a>(loaded: &'a LoadedRepo<'a>, new: &NewRecord<'_>) -> Result<Created<'a>> {
    let before = &*loaded.graph;
    if let Some(retired) = new.amends.iter().find(|old| before.standing(**old).is_retired()) {
        return Ok(Created::Refused(format!(
            "{}, so no part of it is left to amend",
            advice::summary(before, *retired)
        )));
    }
    let earlier = [new.supersedes, new.amends].concat();
    let neighbours = neighbours(loaded, &earlier);
    let has_the_title = |record: &&NodeId| {
        before.records[**record].title == new.title
            && !before.standing(**record).is_retired()
            && !earlier.contains(record)
    };
    if let Some(record) = neighbours.iter().find(has_the_title) {
        return Ok(Created::Exists(*record));
    }

    let mut edits = FileEdits::new(loaded);
    let path = write_skeleton(loaded, &mut edits, new, &neighbours)?;
    let read = |edits: &FileEdits<'_>| {
        let graph = edits.graph()?;
        let node = graph
            .decisions()
            .rfind(|record| graph.records[*record].path == path)
            .filter(|_| graph.records.len() == before.records.len() + 1);
        let unread = || {
            Error::new(
                format!("{path} would not be read as one new record"),
                "reword the title, or check `records` and `exclude` in cavdax.toml; nothing was written",
            )
        };
        Ok::<_, Error>((node.ok_or_else(unread)?, graph))
    };
    let (node, graph) = read(&edits)?;
    let record = &*graph.records[node];
    let predecessors = Vec::from_iter(new.supersedes.iter().map(|old| &*before.records[*old]));
    let amended = Vec::from_iter(new.amends.iter().map(|old| &*before.records[*old]));
    record::edit(&path, edits.text(&path)?, |document| {
        let (places, mut splices) = (Places::of(record, document), Vec::new());
        if !predecessors.is_empty() {
            splices.extend(status::add_predecessors(&places, record, &predecessors));
        }
        if !amended.is_empty() {
            splices.extend(status::add_amendment(&places, record, Direction::Supersedes, &amended));
        }
        if !new.premises.is_empty() {
            splices.extend(premises::swap(&graph, &places, record, &[], new.premises));
        }
        splices
    })?;
    if record.heading.is_none() {
        let series = Vec::from_iter(neighbours.iter().map(|other| &*before.records[*other]));
        sphinx::add_label(&mut edits, record, &series, MODELS)?;
        sphinx::add_to_toctree(loaded, &mut edits, record, &series)?;
    }
    let mut marked = predecessors;
    marked.retain(|old| !new.is_proposed && !old.standing.is_retired());
    marked.sort_by_key(|old| &old.path);
    for in_file in marked.chunk_by(|a, b| a.path == b.path) {
        record::edit(&in_file[0].path, edits.text(&in_file[0].path)?, |document| {
            in_file
                .iter()
                .flat_map(|old| status::mark_superseded(&Places::of(old, document), old, &[record]))
                .collect()
        })?;
    }
    for old in amended.iter().filter(|_| !new.is_proposed) {
        // Read again, since marking one record of a log moves those below it.
        let graph = edits.graph()?;
        let Some(old) = graph.records.iter().find(|now| now.place() == old.place()) else { continue };
        record::edit(&old.path, edits.text(&old.path)?, |document| {
            status::add_amendment(&Places::of(old, document), old, Direction::SupersededBy, &[record])
        })?;
    }

    let (node, graph) = read(&edits)?;
    if let Some(link) = graph.nodes[node].links.iter().find(|link| graph.stale(link.to).is_some()) {
        return Ok(Created::Refused(format!(
            "the record cannot rest on that: {}",
            advice::summary(&graph, link.to)
        )));
    }
    let standing = if new.is_proposed { Standing::Proposed } else { Standing::Active };
    let mut expected = Expected::as_in(loaded);
    expected.add_record(&graph, node, standing, new.supersedes, new.premises);
    new.amends.iter().filter(|_| !new.is_proposed).for_each(|old| expected.amend(*old, &graph.records[node]));
    expected.require(&graph, &edits.bytes()?)?;
    advice::require_verified(&graph, node)?;
    for index in outdated_index::find(&graph, loaded.snapshot())? {
        let text = edits.text(&index.file)?;
        *text = fix::with_index(text, &index);
    }
    Ok(Created::Ready(edits, Box::new(graph.status(node))))
}

/// The records of the series that the new one joins, in order. That is the series of what it supersedes or amends;
/// or else one below the current folder, a series of ADRs, and the largest, in that order.
fn neighbours(loaded: &LoadedRepo<'_>, earlier: &[NodeId]) -> Vec<NodeId> {
    let graph = &*loaded.graph;
    let mut folders: BTreeMap<(&str, Option<&str>), Vec<NodeId>> = BTreeMap::new();
    for (node, record) in graph.decisions().zip(&graph.records).filter(|(_, record)| !record.is_directive()) {
        if !record.is_archived {
            folders
                .entry((record.series().home, record.is_in_other_series.then(|| record.series().prefix)))
                .or_default()
                .push(node);
        }
    }
    let here = &loaded.engine().repo.prefix;
    let fit = |((folder, other_prefix), records): &((&str, Option<&str>), Vec<NodeId>)| {
        let has_predecessor = earlier.iter().any(|old| records.contains(old));
        (has_predecessor, is_within(folder, here), other_prefix.is_none(), records.len())
    };
    let mut records = folders.into_iter().max_by_key(fit).map(|(_, records)| records).unwrap_or_default();
    records.sort_by_cached_key(|record| {
        (
            graph.records[*record].digits().is_some() || starts_with_date(graph.id(*record)),
            sort_key(graph.id(*record)),
        )
    });
    records
}

/// Returns the path of its file.
fn write_skeleton(
    loaded: &LoadedRepo<'_>,
    edits: &mut FileEdits<'_>,
    new: &NewRecord<'_>,
    neighbours: &[NodeId],
) -> Result<String> {
    let graph = &*loaded.graph;
    let folder = loaded.config().folder_for_new_records();
    let first = Record {
        id: "ADR-0000".to_owned(),
        path: join(folder, "0000-first.md"),
        line: 1,
        ..Record::default()
    };
    let latest = neighbours.last().map_or(&first, |record| &graph.records[*record]);
    let next = match (new.number, latest.digits()) {
        (None, Some(digits)) => {
            free_numbers(&loaded.engine().repo, latest, digits.parse().unwrap_or(0))?.next()
        }
        (given, _) => given,
    };
    let number = latest.digits().zip(next).map(|(digits, next)| padded_like(digits, next));
    let has_it = |record: &&NodeId| {
        graph.records[**record].digits().and_then(|digits| digits.parse().ok()) == new.number
    };
    match neighbours.iter().filter(|_| new.number.is_some()).find(has_it) {
        _ if new.number.is_some() && number.is_none() => {
            return Err(Error::new("the records here have no numbers", "leave out --number"));
        }
        Some(record) => {
            return Err(Error::new(
                format!("{} has that number", graph.id(*record)),
                "give another, or leave out --number",
            ));
        }
        None => {}
    }
    let path =
        if latest.heading.is_some() { latest.path.clone() } else { file_for(latest, number.as_deref(), new) };
    let latest_ones =
        Vec::from_iter(neighbours.iter().rev().take(MODELS).map(|record| &*graph.records[*record]));
    let template = template(loaded, edits, latest)?;
    let (text, newline) = lay_out(edits, &latest_ones, template, new, number.as_deref(), &path)?;
    if latest.heading.is_none() && loaded.engine().root().join(&path).symlink_metadata().is_ok() {
        return Err(Error::new(format!("{path} already exists"), "choose another title"));
    }
    if let (Some(model), Some(metadata), Some(next)) = (metadata_of(&latest.path), metadata_of(&path), next)
        && loaded.snapshot().exists(&model)?
    {
        let (title, status) = (
            serde_json::Value::from(new.title),
            if new.is_proposed { "provisional" } else { "implementable" },
        );
        *edits.text(&metadata)? =
            format!("title: {title}\nkep-number: {next}\nstatus: {status}\ncreation-date: {}\n", new.date);
    }
    let file = edits.text(&path)?;
    let newline = if file.is_empty() { newline } else { line_end_of(file) };
    let gap = if file.is_empty() {
        0
    } else {
        2_usize.saturating_sub(file[file.trim_end().len()..].matches('\n').count())
    };
    file.extend([newline.repeat(gap), text.replace('\n', newline)]);
    Ok(path)
}

/// The text of the new record, from the template or else the latest records, and the line end that those have.
fn lay_out(
    edits: &mut FileEdits<'_>,
    latest: &[&Record],
    template: Option<String>,
    new: &NewRecord<'_>,
    number: Option<&str>,
    path: &str,
) -> Result<(String, &'static str)> {
    let saved =
        latest.iter().map(|record| edits.text(&record.path).cloned()).collect::<Result<Vec<String>>>()?;
    let newline = template.as_ref().or(saved.first()).map_or("\n", |text| line_end_of(text));
    let texts = Vec::from_iter(saved.iter().map(|text| with_line_feeds(text)));
    let documents = latest
        .iter()
        .zip(&texts)
        .map(|(record, text)| Document::parse(&record.path, text))
        .collect::<Result<Vec<_>>>()?;
    let models = Vec::from_iter(
        latest.iter().zip(&documents).map(|(record, document)| (*record, Places::of(record, document))),
    );

    let is_most = |count: usize| 2 * count > models.len();
    let is_usual = |heading: &Block| {
        let has_it = |places: &Places<'_>| {
            places.blocks.iter().any(|block| block.kind == heading.kind && *block.text == *heading.text)
        };
        is_most(models.iter().filter(|(_, places)| has_it(places)).count())
    };
    // The latest record may be the odd one out, with no number in its title.
    let has_number = |(record, places): &&(&Record, Places<'_>)| {
        places.title.zip(record.digits()).is_some_and(|(title, digits)| title.text.contains(unpadded(digits)))
    };
    let numbered =
        models.iter().find(has_number).filter(|_| is_most(models.iter().filter(has_number).count()));
    let model = numbered.or(models.first());
    let like = Record {
        path: path.to_owned(),
        ..model.map_or_else(Record::default, |(record, _)| (*record).clone())
    };
    let status = &status_word(models.iter().map(|(_, places)| places), new.is_proposed);
    let skeleton = Skeleton { like: &like, title: new.title, id: stem(path), number, status, date: new.date };
    let text = match (template, model) {
        (Some(template), _) => skeleton.filling(&with_line_feeds(&template)),
        (None, Some((_, places))) if places.title.is_some() => skeleton.emptying(places, &is_usual),
        (None, _) => skeleton.filling(default_template(Format::of(path))),
    };
    Ok((text?, newline))
}

fn default_template(format: Format) -> &'static str {
    match format {
        Format::Markdown => {
            "# NUMBER. TITLE\n\nDate: DATE\n\n## Status\n\nSTATUS\n\n## Context\n\n## Decision\n\n## Consequences\n"
        }
        Format::AsciiDoc => {
            "= NUMBER. TITLE\n\nDate: DATE\n\n== Status\n\nSTATUS\n\n== Context\n\n== Decision\n\n== Consequences\n"
        }
        Format::ReStructuredText => {
            "NUMBER. TITLE\n=============\n\nDate: DATE\n\nStatus\n------\n\nSTATUS\n\nContext\n-------\n\nDecision\n--------\n\nConsequences\n------------\n"
        }
    }
}

/// "Accepted" or "Proposed", in the language of the other records' statuses.
fn status_word<'a>(mut models: impl Iterator<Item = &'a Places<'a>>, is_proposed: bool) -> String {
    let written = models.find_map(|places| {
        let in_text = || Some(places.statuses.first()?.text.to_string());
        in_language_of(&places.status_key().map(|key| key.value.text()).or_else(in_text)?, is_proposed)
    });
    let mut letters = written.unwrap_or(if is_proposed { "proposed" } else { "accepted" }).chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// The folder's own template, if it is one that can be filled in.
fn template(loaded: &LoadedRepo<'_>, edits: &mut FileEdits<'_>, latest: &Record) -> Result<Option<String>> {
    let folder = number_space(&latest.path);
    let is_it = |path: &&str| {
        let is_here = parent(path) == folder || parent(path) == join(folder, "templates");
        is_here && extension(path) == extension(&latest.path) && is_template(stem(path))
    };
    let found = loaded
        .snapshot()
        .indexed_paths()
        .into_iter()
        .filter(is_it)
        .min_by_key(|path| path.len())
        .filter(|_| latest.heading.is_none());
    Ok(found
        .map(|path| edits.text(path).cloned())
        .transpose()?
        .filter(|text| !text.contains("{{") && !text.contains("{%")))
}

/// The latest record's path, with the next number or today's date, and the new title.
fn file_for(latest: &Record, number: Option<&str>, new: &NewRecord<'_>) -> String {
    let old = stem(&latest.path);
    let opening = match (number, latest.digits()) {
        (Some(next), Some(digits)) => {
            old.split_once(digits).map_or_else(|| next.to_owned(), |(prefix, _)| format!("{prefix}{next}"))
        }
        _ if starts_with_date(old) => {
            if old.as_bytes().get(4) == Some(&b'-') {
                new.date.to_owned()
            } else {
                new.date.replace('-', "")
            }
        }
        _ => String::new(),
    };
    let separator = if old.matches('_').count() > old.matches('-').count() { "_" } else { "-" };
    let title = new.title.to_lowercase().replace(['\'', '’'], "");
    // `ADR-007.md` has no words in its name.
    let has_words = number.is_none() || !old.ends_with(latest.digits().unwrap_or_default());
    let words = title.split(|c: char| !c.is_alphanumeric()).filter(|word| has_words && !word.is_empty());
    let name = Some(opening.as_str())
        .filter(|opening| !opening.is_empty())
        .into_iter()
        .chain(words)
        .collect::<Vec<_>>()
        .join(separator);
    let name = name[..name.floor_char_boundary(LONGEST_SLUG)].trim_end_matches(separator);
    let folder = number_space(&latest.path);
    let has_own_folder = file_name(parent(&latest.path)) == old;
    join(
        folder,
        &if has_own_folder {
            format!("{name}/{}", file_name(&latest.path))
        } else {
            format!("{name}.{}", extension(&latest.path))
        },
    )
}
