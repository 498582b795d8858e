//! Resolves ids, stems and paths to nodes.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::{Arc, OnceLock};

use super::Graph;
use super::nearest::Namesakes;
use crate::model::id::{
    Key, bare_number, is_digits, is_fact, numbered_id, prefixed_id, sequenced_id, short_id,
    starts_with_digit, unpadded,
};
use crate::model::{NodeId, Reference, ReferenceForm};
use crate::records::projects::Projects;
use crate::records::series::{is_proposal_prefix, prefix_at};
use crate::records::{Record, stem};
use crate::text::WORDS;
use crate::util::text::{file_name, is_markup, join, parent};

#[derive(Default)]
pub struct Names {
    ids: HashMap<Key, Namesakes>,
    /// Premises, missing targets and other repositories' records, by their text.
    outside: HashMap<String, NodeId>,
    /// Most changes cite nothing but ids, and never build these.
    files: OnceLock<Files>,
    documents: OnceLock<Documents>,
    spellings: OnceLock<Spellings>,
}

pub struct Spellings {
    pub record_paths: HashSet<String, foldhash::fast::RandomState>,
    /// The first words of ids that say neither ADR nor DEC.
    pub other_prefixes: Vec<String>,
    pub projects: Projects,
    /// Whether some ids are a ticket and a sequence, as `ADR-412-01` is.
    pub has_sequences: bool,
}

/// The files beside the records.
struct Documents {
    paths: HashSet<String>,
    stems: HashSet<String>,
    ids: HashSet<Key>,
}

#[derive(Default)]
struct Files {
    paths: HashMap<String, Namesakes>,
    stems: HashMap<Key, Namesakes>,
    /// For each file of a series with its own prefix, its first record. That tells what a bare number there means.
    speakers: HashMap<String, NodeId>,
    /// What else a record answers to: its plain number, and its number after its folder's path or word.
    numbers: HashMap<Key, Namesakes>,
    /// The folders that hold records, and the prefixes of the plain numbered ids.
    folders: HashSet<String>,
    prefixes: HashSet<String>,
}

impl Files {
    fn of(graph: &Graph) -> Self {
        let mut files = Self::default();
        for (node, record) in graph.decisions().zip(&graph.records) {
            files.folders.insert(parent(&record.path).to_owned());
            files.prefixes.extend(prefix_of(record.short_id()));
            if record.own_prefix().is_some() {
                files.speakers.entry(record.path.clone()).or_insert(node);
            }
            if record.heading.is_none() {
                files.paths.entry(record.path.clone()).or_default().nodes.push(node);
                files.stems.entry(Key::of(stem(&record.path))).or_default().nodes.push(node);
                for key in BTreeSet::from_iter(other_names(record).iter().map(|name| Key::of(name))) {
                    files.numbers.entry(key).or_default().nodes.push(node);
                }
            }
        }
        files
    }
}

fn other_names(record: &Record) -> Vec<String> {
    let mut names = Vec::new();
    if record.key().number().is_none()
        && !record.is_in_other_series
        && let Some(id) = numbered_id(stem(&record.path)).or_else(|| record.number.clone())
    {
        names.push(id[id.find("ADR-").unwrap_or(0)..].to_owned());
    }
    if let Some((prefix, digits)) = record.own_prefix().zip(record.digits()) {
        let home = record.series().home;
        let word = prefix_at(home).filter(|word| !word.eq_ignore_ascii_case(prefix));
        names.extend(word.into_iter().chain([home.to_owned()]).map(|opening| format!("{opening}-{digits}")));
    }
    names
}

/// "RFC 7231" is the IETF's, so an RFC of three digits or more counts only if it is padded, or spelt as here.
fn may_be_local(graph: &Graph, name: &str, namesakes: &Namesakes) -> bool {
    let digits = name.trim_start_matches(|c: char| !c.is_ascii_digit());
    let is_spelt_so =
        |node: &NodeId| graph.record(*node).is_some_and(|record| record.digits() == Some(digits));
    Key::of(name).as_str().strip_prefix("rfc-").is_none_or(|number| !is_digits(number) || number.len() < 3)
        || digits.starts_with('0')
        || namesakes.nodes.iter().any(is_spelt_so)
}

impl Names {
    pub fn reserve(&mut self, ids: usize) {
        self.ids.reserve(ids);
    }

    pub fn add(&mut self, id: &str, node: NodeId) {
        self.ids.entry(Key::of(id)).or_default().nodes.push(node);
    }

    pub fn shared_ids(&self) -> impl Iterator<Item = &[NodeId]> {
        self.ids.values().map(|named| named.nodes.as_slice()).filter(|nodes| nodes.len() > 1)
    }

    pub fn outside(&self, text: &str) -> Option<NodeId> {
        self.outside.get(text).copied()
    }

    pub fn add_outside(&mut self, text: String, node: NodeId) {
        self.outside.insert(text, node);
    }

    /// `speaker` is the record that holds the reference, if one does.
    pub fn resolve(
        &self,
        graph: &Graph,
        reference: &Reference,
        from: &str,
        speaker: Option<NodeId>,
    ) -> Vec<NodeId> {
        let files = || self.files.get_or_init(|| Files::of(graph));
        let by_target = |target: &String| {
            let by_path =
                [parent(from), ""].iter().find_map(|folder| files().paths.get(&join(folder, target)));
            // A link that ends in a bare id may be to any project's record, unless it has this record's whole path.
            let says_enough = |Namesakes { nodes, .. }: &&Namesakes| {
                let is_bare = numbered_id(stem(target))
                    .is_some_and(|id| Key::of(&id).as_str().ends_with(Key::of(stem(target)).as_str()));
                !(is_bare || short_id(target) == Some(target))
                    || nodes.iter().any(|node| target.ends_with(&graph.records[*node].path))
            };
            let by_folder = || {
                let is_number = target.contains('/') && is_digits(file_name(target));
                is_number.then(|| files().numbers.get(&Key::of(target)))?
            };
            by_path
                .or_else(|| files().stems.get(&Key::of(stem(target))).filter(says_enough))
                .or_else(by_folder)
        };
        let by_id = |name: &str| {
            let key = Key::of(name);
            let found =
                self.ids.get(&key).or_else(|| files().stems.get(&key)).or_else(|| files().numbers.get(&key));
            found.filter(|found| may_be_local(graph, name, found))
        };
        let by_opening = |name: &str| {
            let implied_by = is_fact(name).then(|| Key::of(&name[1..]));
            self.ids.get(&implied_by.or_else(|| numbered_id(name).map(|id| Key::of(&id)))?)
        };
        let by_name = |name: &String| {
            // In a record, a number with no prefix is one of its own series.
            let is_number = reference.form == ReferenceForm::Number;
            let number = if is_number { name.strip_prefix("ADR-") } else { bare_number(name) };
            let own = number.and_then(|number| {
                let record = &graph.records[speaker.or_else(|| files().speakers.get(from).copied())?];
                Some((format!("{}-{number}", record.own_prefix()?), record.is_in_other_series))
            });
            let anywhere = || by_id(name).or_else(|| by_opening(name));
            let Some((id, is_apart)) = own else { return anywhere() };
            let by_stem = if is_number { None } else { files().stems.get(&Key::of(name)) };
            let in_series = || self.ids.get(&Key::of(&id)).or_else(|| by_id(&id));
            by_stem.or_else(in_series).or_else(|| anywhere().filter(|_| !is_apart))
        };
        let found = reference
            .target
            .as_ref()
            .and_then(by_target)
            .or_else(|| reference.name.as_ref().and_then(by_name));
        found.map(|named| named.nearest(graph, from, speaker)).unwrap_or_default()
    }

    pub fn spellings(&self, records: &[Arc<Record>]) -> &Spellings {
        self.spellings.get_or_init(|| Spellings {
            record_paths: records.iter().map(|record| record.path.clone()).collect(),
            other_prefixes: other_prefixes(records),
            projects: Projects::of(records),
            has_sequences: records.iter().any(|record| {
                record.id.matches('-').nth(1).is_some()
                    && sequenced_id(&record.id).as_ref() == Some(&record.id)
            }),
        })
    }

    fn documents(&self, graph: &Graph) -> &Documents {
        self.documents.get_or_init(|| Documents {
            paths: graph.documents.iter().cloned().collect(),
            stems: graph.documents.iter().map(|path| stem(path).to_owned()).collect(),
            ids: graph.documents.iter().filter_map(|path| Some(Key::of(&numbered_id(stem(path))?))).collect(),
        })
    }

    pub fn is_beside_records(&self, graph: &Graph, path: &str) -> bool {
        self.documents(graph).paths.contains(path)
    }

    pub fn has_companion(&self, graph: &Graph, node: NodeId) -> bool {
        let id = graph.record(node).and_then(|record| numbered_id(stem(&record.path)));
        id.is_some_and(|id| self.documents(graph).ids.contains(&Key::of(&id)))
    }

    pub fn could_be_own(&self, graph: &Graph, reference: &Reference) -> bool {
        let files = self.files.get_or_init(|| Files::of(graph));
        match (&reference.target, &reference.name) {
            (Some(path), _) => {
                let path = join("", path);
                let is_document = self.documents(graph).stems.contains(stem(&path));
                let is_only_a_number = file_name(&path).starts_with('0') && is_digits(file_name(&path));
                let has_its_number = || {
                    let id = numbered_id(stem(&path));
                    id.is_some_and(|id| self.documents(graph).ids.contains(&Key::of(&id)))
                };
                files.folders.contains(parent(&path))
                    && (is_markup(&path) || (is_only_a_number && !has_its_number()))
                    && numbered_id(stem(&path)).is_some()
                    && !is_document
            }
            (None, Some(id)) => {
                // `ADR-0000` and `ADR-9999` stand for any record.
                let number = id.rsplit('-').next().unwrap_or_default();
                let is_placeholder = number.bytes().all(|digit| digit == b'0')
                    || (number.len() > 2 && number.bytes().all(|digit| digit == b'9'));
                let is_document = self.documents(graph).ids.contains(&Key::of(id));
                // Other projects have a `KEP-753` too, `D-1` may be arithmetic, and "design 20" a verb and its object.
                let is_distinct = |prefix: &str| {
                    !(is_proposal_prefix(prefix) || prefix.len() == 1 || WORDS.series_folders.has(prefix))
                        || (number.starts_with('0') && unpadded(number).len() < 3)
                };
                prefix_of(id).is_some_and(|prefix| is_distinct(&prefix) && files.prefixes.contains(&prefix))
                    && !is_placeholder
                    && !is_document
            }
            (None, None) => false,
        }
    }
}

/// `adr` from `ADR-0012` or `ADR-412-01`.
fn prefix_of(id: &str) -> Option<String> {
    id.split_once('-')
        .filter(|(_, number)| number.split('-').all(is_digits))
        .map(|(prefix, _)| prefix.to_lowercase())
}

fn other_prefixes(records: &[Arc<Record>]) -> Vec<String> {
    let is_plain = |record: &Record| {
        let id = record.short_id();
        id.starts_with("ADR-")
            || id.starts_with("DEC-")
            || starts_with_digit(id)
            || prefixed_id(&record.id).is_some() && record.number.is_none()
    };
    let others = records.iter().filter(|record| !is_plain(record) && record.own_prefix().is_some());
    let mut spellings = BTreeSet::new();
    for series in BTreeSet::from_iter(others.map(|record| record.series())) {
        for prefix in prefix_at(series.home).into_iter().chain([series.prefix.to_owned()]) {
            let lower = prefix.to_lowercase();
            if WORDS.series_folders.has(&prefix) {
                spellings.insert(format!("{}{}", prefix[..1].to_uppercase(), &lower[1..]));
            }
            spellings
                .extend((WORDS.series_folders.has(&prefix) || is_proposal_prefix(&prefix)).then_some(lower));
            spellings.extend([prefix.to_uppercase(), prefix]);
        }
    }
    spellings.into_iter().collect()
}
