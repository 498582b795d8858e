//! Finds and reads every record in a snapshot.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{xxh3_128, xxh3_128_with_seed};

use super::companions::{drop_companions, drop_task_notes};
use super::discover::{
    ADR_DIR, Candidate, LOG4BRAINS, candidate, is_record_folder, last_resort, may_hold_records, number_space,
};
use super::variants::{drop_earlier_versions, drop_translations};
use super::{Problem, RECORDS_PER_THREAD, Record, archives, beside, kep, members, read};
use crate::git::{Memo, Snapshot};
use crate::model::RECORDS_FILE;
use crate::model::id::own_prefix;
use crate::settings::files::is_sample;
use crate::settings::patterns::Patterns;
use crate::settings::vendored::{ATTRIBUTES, Vendored};
use crate::util::encoding::decode_lines;
use crate::util::error::{Error, Result};
use crate::util::text::{ancestors, file_name, join, parent};

const RECORD_LIMIT: usize = 4 << 20;

/// The records in one file.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ParsedFile(pub Vec<Arc<Record>>);

/// Where to look.
pub struct SearchArea<'a> {
    /// If there are any, nowhere else is searched.
    pub folders: &'a [String],
    pub exclude: &'a Patterns,
}

#[derive(Default, Serialize, Deserialize)]
pub struct FoundRecords {
    pub records: Vec<Arc<Record>>,
    /// The problems that are in no record: of files that should be records, and of cavdax-records.toml.
    pub skipped: Vec<(String, Problem)>,
    /// Files that could not be read. The graph may lack what they say.
    #[serde(skip)]
    pub unreadable: Vec<Error>,
    /// The other documents in record folders: indexes, templates, translations and notes.
    pub documents: Vec<String>,
    pub vendored: Vendored,
}

pub fn find(snapshot: &dyn Snapshot, location: &SearchArea<'_>, memo: &Memo<ParsedFile>) -> FoundRecords {
    let configured = !location.folders.is_empty();
    let mut paths = snapshot.indexed_paths();
    paths.retain(|path| may_hold_records(path) && !location.exclude.matches(path));
    let folders =
        if configured { location.folders.to_vec() } else { folders_named_by_tools(snapshot, &paths) };
    // Skip test data, but not `adr/tests/`, whose records are about tests, nor a folder that the user names.
    let is_made_up = |path: &str| {
        let folder = ancestors(path).filter(|folder| is_record_folder(file_name(folder))).last();
        !configured && is_sample(folder.unwrap_or(path))
    };

    let readings_of = |candidate: &(dyn Fn(&str) -> Option<Candidate> + Sync)| -> Vec<_> {
        (paths.par_iter().with_min_len(RECORDS_PER_THREAD))
            .filter_map(|path| Some((*path, candidate(path).filter(|_| !is_made_up(path))?)))
            .map(|(path, candidate)| (path, candidate, read_file(snapshot, path, candidate, memo)))
            .collect()
    };
    let usual = |path: &str| candidate(path, &folders, configured);
    let mut readings = readings_of(&usual);
    if !configured && readings.iter().all(|(_, candidate, _)| *candidate != Candidate::Record) {
        let further = readings_of(&|path| last_resort(path).filter(|_| usual(path).is_none()));
        readings.extend(further.into_iter().filter(|(.., reading)| reading.is_ok()));
        readings.sort_by_key(|(path, ..)| *path);
    }
    let is_record = |path: &str| {
        let reading = readings.binary_search_by_key(&path, |(path, ..)| path).map(|at| &readings[at].2);
        reading.is_ok_and(|reading| !reading.as_ref().is_ok_and(|file| file.0.is_empty()))
    };
    let others = paths.iter().copied().filter(|path| !configured && usual(path) != Some(Candidate::Record));
    let mut new = series_among(others.filter(|path| !is_made_up(path)), snapshot, memo);
    new.retain(|path| !is_record(path));
    if !new.is_empty() {
        readings.extend(readings_of(&|path| new.contains(path).then_some(Candidate::Record)));
        readings.sort_by_key(|(path, ..)| *path);
    }

    let mut found = FoundRecords { vendored: vendored(snapshot, &paths), ..FoundRecords::default() };
    for (path, candidate, reading) in readings {
        match reading {
            Ok(reading)
                if reading.0.is_empty() && candidate == Candidate::Record && snapshot.is_link(path) =>
            {
                let help = "move the record here, or list its real folder under `records` in cavdax.toml";
                found.skipped.push((
                    path.to_owned(),
                    Problem::new(1, format!("{path} is a symbolic link, and is not read"), help),
                ));
            }
            Ok(reading) => found.records.extend(reading.0),
            Err(error) => found.unreadable.push(error),
        }
    }
    drop_translations(&mut found.records, snapshot);
    drop_earlier_versions(&mut found.records);
    members::name(&mut found.records, |path| new.contains(path));
    archives::freeze(&mut found.records);
    if !configured {
        drop_task_notes(&mut found.records);
    }
    drop_companions(&mut found.records, snapshot);
    drop_unshared_prefixes(&mut found.records);
    match beside::apply(snapshot, &mut found.records) {
        Ok(problems) => {
            found.skipped.extend(problems.into_iter().map(|problem| (RECORDS_FILE.to_owned(), problem)))
        }
        Err(error) => found.unreadable.push(error),
    }
    found.documents = documents_beside(&found.records, &paths);
    found
}

/// The members of each series that the files make up.
fn series_among<'a>(
    paths: impl Iterator<Item = &'a str>,
    snapshot: &dyn Snapshot,
    memo: &Memo<ParsedFile>,
) -> HashSet<&'a str> {
    let read = |paths: &[&str], candidate: Candidate| {
        let files = paths.par_iter().with_min_len(RECORDS_PER_THREAD);
        files.filter_map(|path| read_file(snapshot, path, candidate, memo).ok()?.0.pop()).collect()
    };
    members::groups(paths)
        .into_iter()
        .filter(|group| group.is_a_series(read))
        .flat_map(|group| group.paths)
        .collect()
}

pub(super) fn text_of(snapshot: &dyn Snapshot, path: &str) -> Option<String> {
    snapshot.read(path, RECORD_LIMIT).ok().flatten().map(decode_lines)
}

fn vendored(snapshot: &dyn Snapshot, paths: &[&str]) -> Vendored {
    let files = paths.iter().filter(|path| file_name(path) == ATTRIBUTES);
    Vendored::read(files.filter_map(|path| Some((*path, text_of(snapshot, path)?))))
}

/// The files in the records' folders that hold no record. Both lists are in the order of their paths.
fn documents_beside(records: &[Arc<Record>], paths: &[&str]) -> Vec<String> {
    let mut taken = records.iter().map(|record| record.path.as_str()).peekable();
    let (mut folders, mut others) = (Vec::new(), Vec::new());
    for &path in paths {
        if std::iter::from_fn(|| taken.next_if_eq(&path)).count() == 0 {
            others.push(path);
        } else if folders.last() != Some(&parent(path)) {
            folders.push(parent(path));
        }
    }
    let folders: HashSet<&str> = folders.into_iter().collect();
    others.into_iter().filter(|path| folders.contains(parent(path))).map(str::to_owned).collect()
}

fn read_file(
    snapshot: &dyn Snapshot,
    path: &str,
    candidate: Candidate,
    memo: &Memo<ParsedFile>,
) -> Result<ParsedFile> {
    let metadata = kep::metadata_of(path).and_then(|path| text_of(snapshot, &path));
    let reading = xxh3_128_with_seed(path.as_bytes(), candidate as u64 + 1)
        ^ metadata.as_ref().map_or(0, |text| xxh3_128(text.as_bytes()).rotate_left(1));
    let key = |contents: u128| contents ^ reading;
    let parse = |bytes: Option<Vec<u8>>| {
        let records = bytes.map_or(Ok(Vec::new()), |bytes| {
            read::with_metadata(path, &decode_lines(bytes), metadata.as_deref(), candidate)
        })?;
        Ok(ParsedFile(records.into_iter().map(Arc::new).collect()))
    };
    if let Some(fingerprint) = snapshot.fingerprint(path) {
        return memo.get_or(key(fingerprint), || parse(snapshot.read(path, RECORD_LIMIT)?));
    }
    match snapshot.read(path, RECORD_LIMIT)? {
        Some(bytes) => memo.get_or(key(xxh3_128(&bytes)), || parse(Some(bytes))),
        None => Ok(ParsedFile::default()),
    }
}

/// The folders that adr-tools and log4brains are set to use.
fn folders_named_by_tools(snapshot: &dyn Snapshot, paths: &[&str]) -> Vec<String> {
    let mut folders = BTreeSet::new();
    for path in
        paths.iter().filter(|path| matches!(file_name(path), ADR_DIR | LOG4BRAINS) && !is_sample(path))
    {
        let text = text_of(snapshot, path).unwrap_or_default();
        let named = text.lines().filter_map(|line| match file_name(path) {
            ADR_DIR => Some(line),
            _ => line.split_once("adrFolder:").map(|(_, folder)| folder),
        });
        folders.extend(named.map(|folder| join(parent(path), folder.trim().trim_matches(['"', '\'']))));
    }
    folders.into_iter().filter(|folder| !folder.is_empty()).collect()
}

/// `http-2-support.md` has no id, unless the folder's other files are named `http-…` too.
fn drop_unshared_prefixes(records: &mut [Arc<Record>]) {
    let prefix = |record: &Record| {
        let prefix =
            own_prefix(record.number.as_ref()?).filter(|prefix| prefix.contains(char::is_lowercase))?;
        Some((number_space(&record.path).to_owned(), prefix.to_owned()))
    };
    let mut counts: HashMap<(String, String), usize> = HashMap::new();
    records
        .iter()
        .filter_map(|record| prefix(record))
        .for_each(|prefix| *counts.entry(prefix).or_default() += 1);
    for record in
        records.iter_mut().filter(|record| prefix(record).is_some_and(|prefix| counts[&prefix] == 1))
    {
        Arc::make_mut(record).number = None;
    }
}
