//! Documents that share a record's number without being that record.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, LazyLock};

use rayon::prelude::*;

use super::subjects::Subjects;
use super::{RECORDS_PER_THREAD, Record, is_record_folder, stem};
use crate::git::Snapshot;
use crate::model::id::{Key, prefixed_id};
use crate::text::WORDS;
use crate::util::text::{ancestors, file_name, has_word, parent, split_last};

/// The last word of a document that only accompanies the record of the same number.
pub const COMPANION_WORDS: &[&str] = &[
    "plan", "prd", "notes", "appendix", "summary", "checklist", "research", "review", "addendum", "critique",
    "findings", "amendment", "followup", "companion", "supplement", "evidence",
];
/// Folders of such documents, wherever the record is. Serena keeps an agent's notes in `.serena/memories`.
const COMPANION_FOLDERS: &[&str] = &[
    "plans", "notes", "research", "reviews", "critique", "critiques", "analysis", "reports", "memories", "qa",
];
/// Folders with a subfolder for each task, whose notes may each have an "ADR-1" of their own.
const TASK_FOLDERS: &[&str] =
    &["tasks", "specs", "changes", "plans", "issues", "tickets", "stories", "work", "features"];

/// Where a document that only accompanies a record may have that record.
#[derive(Clone, Copy)]
enum Companion {
    InItsFolder,
    /// In a record folder under the same documentation folder, as docs/adr is to docs/planning.
    InNearbyFolder,
    Anywhere,
}

fn companion(record: &Record) -> Option<Companion> {
    let stem = stem(&record.path);
    let last_word = stem.rsplit(|c: char| !c.is_alphabetic()).find(|word| !word.is_empty());
    let last_in_title = record.title.rsplit(' ').next();
    let is_named_so = last_word.into_iter().chain(last_in_title).any(|word| has_word(COMPANION_WORDS, word))
        || is_amendment(record);
    let folder = file_name(parent(&record.path));
    let is_filed_apart = (is_named_so || has_word(COMPANION_FOLDERS, folder)) && !is_record_folder(folder);
    if record.heading.is_some() || is_filed_apart || subject(record).is_some() {
        Some(Companion::Anywhere)
    } else if is_named_so {
        Some(Companion::InItsFolder)
    } else {
        (is_outside_record_folders(record) && prefixed_id(stem).is_some() && !record.is_archived)
            .then_some(Companion::InNearbyFolder)
    }
}

fn is_amendment(record: &Record) -> bool {
    let mut words = stem(&record.path).split(|c: char| !c.is_alphabetic());
    let first = words.find(|word| !word.is_empty() && !word.eq_ignore_ascii_case("adr"));
    first.is_some_and(|word| has_word(&WORDS.amendments, word))
}

/// Whether its path leaves no doubt that it is about another record.
fn is_filed_as_companion(record: &Record) -> bool {
    has_word(COMPANION_FOLDERS, file_name(parent(&record.path)))
        || is_amendment(record)
        || subject(record).is_some()
}

/// The record that a file such as `qa/review-adr-12-draft.md` is about. A project's own prefix is in capitals.
fn subject(record: &Record) -> Option<Key> {
    let id = is_outside_record_folders(record).then(|| prefixed_id(stem(&record.path)))??;
    let (kind, rest) = id.split_at(id.find("ADR-")?);
    kind.contains(char::is_lowercase).then(|| Key::of(rest))
}

fn is_outside_record_folders(record: &Record) -> bool {
    !ancestors(&record.path).any(|folder| is_record_folder(file_name(folder)))
}

/// A plan, or an index entry, that shares a record's number must not change its standing. One with a status and a
/// subject of its own is a second record, whatever its name ends in.
pub fn drop_companions(records: &mut Vec<Arc<Record>>, snapshot: &dyn Snapshot) {
    let stems: LazyLock<HashSet<&str>, _> = LazyLock::new(|| {
        let whole_files = records.iter().filter(|record| record.heading.is_none());
        whole_files.filter_map(|record| Some(split_last(&record.path, b'.')?.0)).collect()
    });
    // `0012-tiles-rollout.md` beside `0012-tiles.md`. `ADR-012.md` has no title, so nothing extends it.
    let has_title =
        |name: &str| name.trim_start_matches(|c: char| !c.is_ascii_digit()).contains(char::is_alphabetic);
    let extends_a_name = |record: &Record| {
        let own = split_last(&record.path, b'.').map_or("", |(stem, _)| stem);
        let name_start = own.len() - file_name(own).len();
        own[name_start..]
            .rmatch_indices(['-', '_', '.'])
            .any(|(at, _)| has_title(&own[name_start..][..at]) && stems.contains(&own[..name_start + at]))
            && record.digits().is_some()
    };
    let kinds: Vec<Option<Companion>> = (records.par_iter().with_min_len(RECORDS_PER_THREAD))
        .map(|record| companion(record).or_else(|| extends_a_name(record).then_some(Companion::InItsFolder)))
        .collect();
    if kinds.iter().all(Option::is_none) {
        return;
    }
    let all = &**records;
    let taken: HashSet<(&str, Key)> = (all.iter().zip(&kinds))
        .filter(|(_, kind)| matches!(kind, None | Some(Companion::InNearbyFolder)))
        .map(|(record, _)| (record.series().home, record.key()))
        .collect();
    let archives: HashSet<&str> =
        all.iter().filter(|record| record.is_archived).map(|record| record.series().home).collect();
    // An index may have a heading `DR-0001` for `DR-0001-tiles.md`.
    let short_ids = Vec::from_iter(
        all.iter()
            .zip(&kinds)
            .filter(|(_, kind)| kind.is_none())
            .filter_map(|(record, _)| Some(Key::of(record.number.as_ref()?))),
    );
    let live = taken.iter().filter(|(folder, _)| !archives.contains(folder));
    let anywhere: HashSet<&Key> =
        live.map(|(_, key)| key).chain(short_ids.iter().filter(|key| key.number().is_none())).collect();
    let in_record_folders: HashSet<(&str, &Key)> =
        (taken.iter().filter(|(folder, _)| is_record_folder(file_name(folder))))
            .map(|(folder, key)| (parent(folder), key))
            .collect();
    let has_own_number = |(record, kind): (&Arc<Record>, &Option<Companion>)| match kind {
        None => true,
        Some(Companion::InItsFolder) => !taken.contains(&(record.series().home, record.key())),
        Some(Companion::InNearbyFolder) => !ancestors(&record.path)
            .skip(1)
            .any(|folder| !folder.is_empty() && in_record_folders.contains(&(folder, &record.key()))),
        Some(Companion::Anywhere) => !anywhere.contains(&subject(record).unwrap_or_else(|| record.key())),
    };
    let mut stays = Vec::from_iter(all.iter().zip(&kinds).map(has_own_number));
    let doubtful = Vec::from_iter((0..all.len()).filter(|at| !stays[*at]));
    if doubtful.is_empty() {
        return;
    }
    let sure =
        Vec::from_iter(all.iter().zip(&stays).filter(|(_, stays)| **stays).map(|(record, _)| &**record));
    let subjects = Subjects::of(sure.iter().copied());
    // Where each record has a number of its own, a plan with a taken one is a companion unless it decides something.
    let mut seen = HashSet::new();
    let repeated = sure.iter().filter(|record| !seen.insert((record.series().home, record.key())));
    let sharing_numbers = HashSet::<&str>::from_iter(repeated.map(|record| record.series().home));
    for file in doubtful.chunk_by(|a, b| all[*a].path == all[*b].path) {
        let (record, kind) = (&*all[file[0]], kinds[file[0]]);
        let is_own = match record.heading {
            // An index may word a title anew, so a log is judged as a whole.
            Some(_) => 2 * file.iter().filter(|at| subjects.is_own_entry(&all[**at])).count() > file.len(),
            None if is_filed_as_companion(record) || extends_a_name(record) => false,
            None => {
                let must_decide = match kind {
                    Some(Companion::InItsFolder) => !sharing_numbers.contains(record.series().home),
                    other => matches!(other, Some(Companion::InNearbyFolder)),
                };
                subjects.is_own_file(record, must_decide, snapshot)
            }
        };
        file.iter().for_each(|at| stays[*at] = is_own);
    }
    drop(stems);
    let mut stays = stays.into_iter();
    records.retain(|_| stays.next() == Some(true));
}

/// Drops logs such as `tasks/login/adr.md`, where each task numbers its decisions from 1 again. A log such as
/// `docs/billing/decisions.md` that states statuses is that of a part of the product, and stays.
pub fn drop_task_notes(records: &mut Vec<Arc<Record>>) {
    let entries = records.iter().filter(|record| record.heading.is_some() && record.states_a_status());
    let with_statuses: HashSet<String> = entries.map(|record| record.path.clone()).collect();
    let tasks_folder = |record: &Record| {
        let folder = record.heading.as_ref().map(|_| parent(parent(&record.path)))?;
        let is_for_tasks = |name: &str| {
            has_word(TASK_FOLDERS, name.trim_start_matches('.'))
                || (has_word(&["doc", "docs"], name) && !with_statuses.contains(&record.path))
        };
        folder.split('/').any(is_for_tasks).then(|| folder.to_owned())
    };
    let mut first_files: HashMap<(String, Key), &str> = HashMap::new();
    let mut repeating: HashSet<String> = HashSet::new();
    for (record, folder) in records.iter().filter_map(|record| Some((record, tasks_folder(record)?))) {
        if *first_files.entry((folder.clone(), record.key())).or_insert(&record.path) != record.path {
            repeating.insert(folder);
        }
    }
    records.retain(|record| !tasks_folder(record).is_some_and(|folder| repeating.contains(&folder)));
}
