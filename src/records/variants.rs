//! One record in several files. Of translations only the original is read, and of numbered versions only the last.

use std::collections::HashMap;
use std::sync::Arc;

use rayon::prelude::*;

use super::load::text_of;
use super::{RECORDS_PER_THREAD, Record};
use crate::git::Snapshot;
use crate::model::id::Key;
use crate::text::words;
use crate::util::text::{has_word, parent, split_last};

/// The tags that name a translation's language, less any region.
const LANGUAGE_TAGS: &[&str] = &[
    "en", "ar", "cn", "cs", "da", "de", "es", "fa", "fi", "fr", "he", "hi", "id", "it", "ja", "jp", "ko",
    "kr", "nb", "nl", "pl", "pt", "ru", "sv", "th", "tr", "tw", "uk", "vi", "zh",
];

/// `ja`, `zh-CN` or `pt_BR`.
fn is_language(tag: &str) -> bool {
    let (language, region) = tag.split_once(['-', '_']).unwrap_or((tag, ""));
    has_word(LANGUAGE_TAGS, language)
        && (matches!(region.len(), 0 | 2) || has_word(&["hans", "hant"], region))
}

/// The path without its language, and that language: `adr/0001-a.ja.md` or `ja/adr/0001-a.md`.
fn without_language(path: &str) -> Option<(String, &str)> {
    let (stem, extension) = split_last(path, b'.')?;
    let suffixes = stem.rmatch_indices(['.', '_', '-']).take(2).map(|(at, _)| (&stem[..at], &stem[at + 1..]));
    if let Some((original, tag)) = suffixes.filter(|(_, tag)| is_language(tag)).last() {
        return Some((format!("{original}.{extension}"), tag));
    }
    let tag = parent(path).split('/').find(|folder| is_language(folder))?;
    let kept: Vec<&str> = path
        .split('/')
        .filter(|name| *name != tag && !has_word(&["i18n", "locales", "translations"], name))
        .collect();
    Some((kept.join("/"), tag))
}

/// The path without its version, and that version: `adr/0001-a.v2.md`.
fn without_version(path: &str) -> Option<(String, u32)> {
    let (stem, extension) = split_last(path, b'.')?;
    let (original, tag) = stem.rsplit_once(['.', '_', '-'])?;
    let number = tag.strip_prefix(['v', 'V']).or_else(|| tag.strip_prefix("rev"))?;
    Some((format!("{original}.{extension}"), number.parse().ok()?))
}

/// Of `0001-a.md`, `0001-a.v2.md` and `0001-a.v3.md`, the last is what the id means.
pub fn drop_earlier_versions(records: &mut Vec<Arc<Record>>) {
    if !records
        .par_iter()
        .with_min_len(RECORDS_PER_THREAD)
        .any(|record| without_version(&record.path).is_some())
    {
        return;
    }
    let mut newest: HashMap<(String, Key), u32> = HashMap::new();
    for (record, (path, version)) in
        records.iter().filter_map(|record| Some((record, without_version(&record.path)?)))
    {
        let known = newest.entry((path, record.key())).or_default();
        *known = version.max(*known);
    }
    records.retain(|record| {
        let (path, version) = without_version(&record.path).unwrap_or_else(|| (record.path.clone(), 0));
        newest.get(&(path, record.key())).is_none_or(|newest| *newest == version)
    });
}

fn own_number(record: &Record) -> Option<Key> {
    Some(Key::of(record.number.as_ref().unwrap_or(&record.id))).filter(|key| key.number().is_some())
}

/// Going by how many of its first words are the commonest English ones that other languages lack.
fn is_english(text: &str) -> bool {
    const SAMPLE: usize = 300;
    let sample = Vec::from_iter(words(text).take(SAMPLE));
    let is_common = |word: &&&str| has_word(&["the", "and", "with", "that", "this", "which", "are"], word);
    25 * sample.iter().filter(is_common).count() > sample.len()
}

pub fn drop_translations(records: &mut Vec<Arc<Record>>, snapshot: &dyn Snapshot) {
    if !records
        .par_iter()
        .with_min_len(RECORDS_PER_THREAD)
        .any(|record| without_language(&record.path).is_some())
    {
        return;
    }
    // The original has no language in its path, or failing that is in English, or comes first.
    let version = |record: &Record| {
        let (path, rank) = without_language(&record.path).map_or((record.path.clone(), 0), |(path, tag)| {
            (path, if tag.starts_with("en") { 1 } else { 2 })
        });
        // A folder of translations may translate the file names too, so there they are matched by number.
        let has_own_folder = parent(&path) != parent(&record.path) || rank == 0;
        let number = record.key().number().map(|number| format!("{}#{number}", parent(&path)));
        (
            rank,
            [
                Some(format!(
                    "{path}#{}",
                    record.heading.is_some().then(|| record.key()).as_ref().map_or("", Key::as_str)
                )),
                number.filter(|_| has_own_folder),
            ],
        )
    };
    let versions: Vec<_> = records.iter().map(|record| version(record)).collect();
    let mut originals: HashMap<&String, (u8, usize)> = HashMap::new();
    for (position, (rank, names)) in versions.iter().enumerate() {
        for name in names.iter().flatten() {
            let best = originals.entry(name).or_insert((*rank, position));
            *best = (*best).min((*rank, position));
        }
    }
    let numbers: Vec<Option<Key>> = records.iter().map(|record| own_number(record)).collect();
    let is_original = |position: usize| {
        let (rank, [path, number]) = &versions[position];
        // `session-id.md` is no Indonesian `session.md` if it has another number.
        let is_another = |original: usize| {
            numbers[original].as_ref().zip(numbers[position].as_ref()).is_some_and(|(a, b)| a != b)
        };
        // Nor is an English record of another title in `cs/` a Czech one.
        let is_untranslated = || {
            let record = &records[position];
            *rank == 2
                && record.heading.is_none()
                && record.title.is_ascii()
                && path.iter().chain(number).all(|name| {
                    originals[name].1 == position || records[originals[name].1].title != record.title
                })
                && text_of(snapshot, &record.path).is_some_and(|text| is_english(&text))
        };
        *rank == 0
            || (path.iter().all(|name| originals[name].1 == position || is_another(originals[name].1))
                && number.iter().all(|name| originals[name].0 == *rank))
            || is_untranslated()
    };
    let mut stays = Vec::from_iter((0..records.len()).map(is_original)).into_iter();
    records.retain(|_| stays.next() == Some(true));
}
