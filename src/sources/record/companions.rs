//! Documents that share a record's number without being that record.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::vocabulary::{AMENDMENT_WORDS, COMPANION_FOLDERS, COMPANION_WORDS, TASK_FOLDERS};
use super::{Record, is_record_folder, number_space, stem};
use crate::model::id::{Key, prefixed_id};
use crate::util::text::{ancestors, file_name, has_word, parent};

/// Where a document that only accompanies a record may have that record.
#[derive(Clone, Copy)]
enum Companion {
    InItsFolder,
    /// In a record folder under the same documentation folder, as docs/adr is to docs/planning.
    InNearbyFolder,
    Anywhere,
}

fn companion(record: &Record) -> Option<Companion> {
    let last_word = stem(&record.path).rsplit(|c: char| !c.is_alphabetic()).find(|word| !word.is_empty());
    let first_word = stem(&record.path)
        .split(|c: char| !c.is_alphabetic())
        .find(|word| !word.is_empty() && !word.eq_ignore_ascii_case("adr"));
    let last_in_title = record.title.rsplit(' ').next();
    let is_named_so = last_word.into_iter().chain(last_in_title).any(|word| has_word(COMPANION_WORDS, word))
        || first_word.is_some_and(|word| has_word(AMENDMENT_WORDS, word));
    let folder = file_name(parent(&record.path));
    let is_filed_apart = (is_named_so || has_word(COMPANION_FOLDERS, folder)) && !is_record_folder(folder);
    if record.heading.is_some() || is_filed_apart || subject(record).is_some() {
        Some(Companion::Anywhere)
    } else if is_named_so {
        Some(Companion::InItsFolder)
    } else {
        (is_outside_record_folders(record) && prefixed_id(stem(&record.path)).is_some())
            .then_some(Companion::InNearbyFolder)
    }
}

/// The record that a file such as `qa/review-adr-12-draft.md` is about. A project's own prefix is in capitals.
fn subject(record: &Record) -> Option<Key> {
    let id = prefixed_id(stem(&record.path))?;
    let (kind, rest) = id.split_at(id.find("ADR-")?);
    (kind.contains(char::is_lowercase) && is_outside_record_folders(record)).then(|| Key::of(rest))
}

fn is_outside_record_folders(record: &Record) -> bool {
    !ancestors(&record.path).any(|folder| is_record_folder(file_name(folder)))
}

/// A plan, or an index entry, that shares a record's number must not change its standing.
pub fn drop_companions(records: &mut Vec<Arc<Record>>) {
    let kinds: Vec<Option<Companion>> = records.iter().map(|record| companion(record)).collect();
    let stems: HashSet<&str> = records
        .iter()
        .filter(|record| record.heading.is_none())
        .filter_map(|record| Some(record.path.rsplit_once('.')?.0))
        .collect();
    // `0012-tiles-rollout.md` beside `0012-tiles.md`. `ADR-012.md` has no title, so nothing extends it.
    let has_title =
        |name: &str| name.trim_start_matches(|c: char| !c.is_ascii_digit()).contains(char::is_alphabetic);
    let extends_a_name = |record: &Record| {
        let own = record.path.rsplit_once('.').map_or("", |(stem, _)| stem);
        let name_start = own.len() - file_name(own).len();
        record.key().number().is_some()
            && own[name_start..]
                .rmatch_indices(['-', '_', '.'])
                .any(|(at, _)| has_title(&own[name_start..][..at]) && stems.contains(&own[..name_start + at]))
    };
    let kinds: Vec<Option<Companion>> = (records.iter().zip(kinds))
        .map(|(record, kind)| kind.or_else(|| extends_a_name(record).then_some(Companion::InItsFolder)))
        .collect();
    if kinds.iter().all(Option::is_none) {
        return;
    }
    let all = std::mem::take(records);
    let taken: HashSet<(&str, Key)> = (all.iter().zip(&kinds))
        .filter(|(_, kind)| matches!(kind, None | Some(Companion::InNearbyFolder)))
        .map(|(record, _)| (number_space(&record.path), record.key()))
        .collect();
    let anywhere: HashSet<&Key> = taken.iter().map(|(_, key)| key).collect();
    let in_record_folders: HashSet<(&str, &Key)> =
        (taken.iter().filter(|(folder, _)| is_record_folder(file_name(folder))))
            .map(|(folder, key)| (parent(folder), key))
            .collect();
    let stays = |(record, kind): &(&Arc<Record>, Option<Companion>)| match kind {
        None => true,
        Some(Companion::InItsFolder) => !taken.contains(&(number_space(&record.path), record.key())),
        Some(Companion::InNearbyFolder) => !ancestors(&record.path)
            .skip(1)
            .any(|folder| !folder.is_empty() && in_record_folders.contains(&(folder, &record.key()))),
        Some(Companion::Anywhere) => !anywhere.contains(&subject(record).unwrap_or_else(|| record.key())),
    };
    records.extend(all.iter().zip(kinds).filter(stays).map(|(record, _)| Arc::clone(record)));
}

/// Drops logs such as `tasks/login/adr.md`, where each task numbers its decisions from 1 again.
pub fn drop_task_notes(records: &mut Vec<Arc<Record>>) {
    let tasks_folder = |record: &Record| {
        let folder = parent(parent(&record.path));
        let is_for_tasks = |name: &str| {
            has_word(TASK_FOLDERS, name.trim_start_matches('.')) || has_word(&["doc", "docs"], name)
        };
        (record.heading.is_some() && folder.split('/').any(is_for_tasks)).then(|| folder.to_owned())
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
