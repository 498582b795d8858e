//! A commit's graph as the nodes and edges that are published. It says what is declared, never what is stale.

use std::collections::HashMap;

use serde_json::{Map, Value};
use xxhash_rust::xxh3::{Xxh3, xxh3_64, xxh3_128};

use super::view::Extra;
use crate::error::Result;
use crate::git::{Commit, short};
use crate::graph::{Graph, HopKind as Label, Judged, Kind, NodeId};
use crate::project::Current;
use crate::sources::codeowners::Codeowners;
use crate::sources::id::{ForeignId, sort_key};
use crate::sources::packages::{ECOSYSTEMS, Manifests, redacted};
use crate::sources::premise::Premise;
use crate::sources::record::{Record, Standing};
use crate::sources::support::{SourceType, State};

/// A repository's nodes are compared in this many parts, so that a small change reads few of them.
pub const SHARDS: usize = 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Relation {
    /// A declared link, which counts towards the distance of a cause.
    DependsOn,
    /// The same edge, where nobody declared it.
    Implies,
    ExtractedFrom,
    Supersedes,
    Replaces,
}

/// Flags that only a few nodes have.
#[derive(Clone, Copy, Debug, Default, Hash)]
pub struct Flags {
    directive: bool,
    /// A fact that was superseded on its own, or a premise that does not hold.
    retired: bool,
    ungrounded: bool,
    /// Stands for a name: for all the records that have it, or for none.
    placeholder: bool,
}

pub struct Item<'g> {
    pub label: Label,
    pub uid: u128,
    pub id: String,
    title: String,
    pub record: Option<&'g Record>,
    file: String,
    line: u32,
    standing: Standing,
    source_type: Option<SourceType>,
    flags: Flags,
    extra: String,
    /// The record of another repository that a placeholder stands for.
    pub target: Option<&'g ForeignId>,
    pub edges: Vec<(Relation, usize)>,
    /// When it fell, where a commit says so.
    pub fell_at: Option<i64>,
    /// The files whose history says when it fell.
    pub fell_with: Vec<&'g str>,
}

pub struct Projection<'g> {
    pub repo: String,
    pub items: Vec<Item<'g>>,
    by_uid: HashMap<u128, usize>,
}

pub fn first_shard(repo: &str) -> i64 {
    // The index keeps numbers as doubles, which are exact below 2^53.
    (xxh3_64(repo.as_bytes()) >> 22).cast_signed() * SHARDS as i64
}

impl<'g> Projection<'g> {
    pub fn of(current: &'g Current<'_>, repo: String) -> Result<Self> {
        let graph = &*current.graph;
        current.explain(&Vec::from_iter(graph.records.len()..graph.nodes.len()))?;
        let mut projection = Self { repo, items: Vec::new(), by_uid: HashMap::new() };
        let ungrounded = graph.ungrounded();
        let own: Vec<usize> =
            (0..graph.nodes.len()).map(|node| projection.node(graph, node, ungrounded[node])).collect();
        let sources: Vec<Option<usize>> =
            graph.decisions().map(|record| projection.source_of(graph, record, own[record])).collect();
        for node in 0..graph.nodes.len() {
            projection.connect(graph, node, &own, &sources);
        }
        projection.declarations(current)?;
        for claim in current.commits().claims() {
            projection.commit(claim.commit);
        }
        Ok(projection)
    }

    /// The item of that label, id and `key`, which is added if it is new.
    fn item(&mut self, label: Label, id: &str, key: &str) -> (usize, &mut Item<'g>) {
        let uid = xxh3_128(format!("{label:?}\0{id}\0{key}").as_bytes());
        let index = *self.by_uid.entry(uid).or_insert(self.items.len());
        if index == self.items.len() {
            self.items.push(Item {
                label,
                uid,
                id: id.to_owned(),
                title: String::new(),
                record: None,
                file: String::new(),
                line: 0,
                standing: Standing::Active,
                source_type: None,
                flags: Flags::default(),
                extra: String::new(),
                target: None,
                edges: Vec::new(),
                fell_at: None,
                fell_with: Vec::new(),
            });
        }
        (index, &mut self.items[index])
    }

    fn of_record(
        &mut self,
        graph: &'g Graph,
        label: Label,
        id: &str,
        node: NodeId,
        record: NodeId,
    ) -> (usize, &mut Item<'g>) {
        let (data, fallen) = (&*graph.records[record], &graph.nodes[node]);
        let (index, item) = self.item(label, id, &data.place());
        (item.record, item.file, item.title) = (Some(data), data.path.clone(), data.title.clone());
        (item.line, item.standing) = (data.line, graph.standing(record));
        if fallen.standing.is_retired() {
            item.fell_at = fallen.retired_by.as_ref().map(|commit| commit.time);
            let successors = fallen.successors.iter().filter_map(|next| graph.record(*next));
            item.fell_with = successors.chain([data]).map(|record| record.path.as_str()).collect();
        }
        (index, item)
    }

    fn node(&mut self, graph: &'g Graph, node: NodeId, ungrounded: bool) -> usize {
        let id = graph.id(node);
        let (index, item) = match &graph.nodes[node].kind {
            Kind::Decision => {
                let (index, item) = self.of_record(graph, Label::Decision, id, node, node);
                item.flags =
                    Flags { directive: graph.records[node].is_directive(), ungrounded, ..Flags::default() };
                (index, item)
            }
            Kind::Fact { record, claim, line } => {
                let (index, item) = self.of_record(graph, Label::Fact, id, node, *record);
                (item.title, item.line, item.flags.retired) =
                    (claim.clone(), *line, graph.standing(node).is_retired());
                (index, item)
            }
            Kind::Premise(judged) => {
                let (index, item) = self.item(Label::Fact, id, "premise");
                (item.title, item.flags.retired) = (id.to_owned(), judged.support.state == State::Broken);
                item.fell_at =
                    judged.breakage.get().and_then(|breakage| Some(breakage.commit.as_ref()?.time));
                (index, item)
            }
            kind => {
                let members: Vec<String> = graph.nodes[node]
                    .links
                    .iter()
                    .filter_map(|link| graph.record(link.to))
                    .map(Record::place)
                    .collect();
                let (index, item) = self.item(Label::Decision, id, &format!("placeholder {members:?}"));
                item.flags.placeholder = true;
                item.target = if let Kind::Foreign(foreign) = kind { Some(&foreign.0) } else { None };
                (index, item)
            }
        };
        item.extra = Extra::of(graph, node).encode();
        index
    }

    /// An ADR's Source, and the fact that it implies.
    fn source_of(&mut self, graph: &'g Graph, record: NodeId, decision: usize) -> Option<usize> {
        let data = graph.records.get(record).filter(|data| !data.is_directive())?;
        let extra = Extra::of_fall(graph, record).encode();
        let (source, item) = self.of_record(graph, Label::Source, &data.id, record, record);
        (item.source_type, item.line, item.extra) =
            (Some(SourceType::Adr), data.status_line.unwrap_or(data.line), extra);
        let (fact, item) = self.of_record(graph, Label::Fact, &format!("F-{}", data.id), record, record);
        item.edges.push((Relation::ExtractedFrom, source));
        self.items[decision].edges.push((Relation::Implies, fact));
        Some(source)
    }

    fn connect(&mut self, graph: &'g Graph, node: NodeId, own: &[usize], sources: &[Option<usize>]) {
        let data = &graph.nodes[node];
        let links =
            |node: NodeId, relation| graph.nodes[node].links.iter().map(move |link| (relation, own[link.to]));
        let edges: Vec<(Relation, usize)> = match &data.kind {
            Kind::Decision => links(node, Relation::DependsOn).collect(),
            Kind::Fact { record, .. } => match sources[*record] {
                Some(source) => {
                    links(*record, Relation::DependsOn).chain([(Relation::ExtractedFrom, source)]).collect()
                }
                None => vec![(Relation::Implies, own[*record])],
            },
            Kind::Premise(judged) => vec![(Relation::ExtractedFrom, self.evidence(judged))],
            _ => links(node, Relation::Implies).collect(),
        };
        self.items[own[node]].edges.extend(edges);

        let commit = data.retired_by.as_ref().map(|commit| self.commit(commit));
        if graph.decisions().contains(&node) && data.standing == Standing::Superseded {
            let successors = || data.successors.iter().filter(|next| graph.decisions().contains(next));
            successors().for_each(|next| self.items[own[*next]].edges.push((Relation::Replaces, own[node])));
            for newer in successors().filter_map(|next| sources[*next]).chain(commit) {
                self.items[newer].edges.extend(sources[node].map(|older| (Relation::Supersedes, older)));
            }
        }
    }

    fn source(&mut self, source_type: SourceType, id: &str, version: &str) -> (usize, &mut Item<'g>) {
        let (index, item) = self.item(Label::Source, id, version);
        item.source_type = Some(source_type);
        if source_type != SourceType::Commit {
            (item.file, item.title) = (id.to_owned(), [id, version].join(" ").trim_end().to_owned());
        }
        (index, item)
    }

    fn commit(&mut self, commit: &Commit) -> usize {
        let (index, item) = self.source(SourceType::Commit, &commit.id, "");
        commit.subject().clone_into(&mut item.title);
        index
    }

    /// The Source that a premise was read from. If a commit broke it, a newer Source supersedes that one.
    fn evidence(&mut self, judged: &Judged) -> usize {
        let support = &judged.support;
        let Some(commit) = judged.breakage.get().and_then(|breakage| breakage.commit.as_ref()) else {
            return self.source(support.source_type, &support.source, "").0;
        };
        let (older, item) =
            self.source(support.source_type, &support.source, &format!("before {}", short(&commit.id)));
        item.fell_at = Some(commit.time);
        let mut newer = vec![self.commit(commit)];
        if !matches!(judged.premise, Premise::Commit(_)) {
            newer.push(self.source(support.source_type, &support.source, "").0);
        }
        for newer in newer {
            let edges = &mut self.items[newer].edges;
            edges.extend(Some((Relation::Supersedes, older)).filter(|edge| !edges.contains(edge)));
        }
        older
    }

    /// Every dependency and CODEOWNERS rule, whether or not a record rests on it.
    fn declarations(&mut self, current: &Current<'_>) -> Result<()> {
        let mut declare = |source_type, file: &str, id: String, claim: String, key: &str| {
            let source = self.source(source_type, file, "").0;
            let (_, item) = self.item(Label::Fact, &id, key);
            (item.title, item.file, item.edges) =
                (claim, file.to_owned(), vec![(Relation::ExtractedFrom, source)]);
        };
        for ecosystem in &ECOSYSTEMS {
            let manifests = Manifests::read(ecosystem, current.snapshot(), &current.config().exclude)?;
            for (manifest, found) in manifests.declarations() {
                let claim = format!("{} {}", found.name, redacted(&found.spec));
                declare(
                    ecosystem.source_type,
                    manifest,
                    format!("{}:{}", ecosystem.prefix, found.name),
                    claim,
                    &format!("in {manifest}"),
                );
            }
        }
        let codeowners = Codeowners::read(current.snapshot())?;
        for (file, rule) in
            codeowners.path.iter().flat_map(|file| codeowners.rules.iter().map(move |rule| (file, rule)))
        {
            let claim = format!("{} {}", rule.pattern, rule.owners.join(" "));
            declare(
                SourceType::Codeowners,
                file,
                format!("owner:{}", rule.pattern),
                claim,
                &format!("in {}", rule.section),
            );
        }
        Ok(())
    }

    /// Changes whenever what is published of the item does. Times are left out, since they never change alone.
    pub fn digest(&self, item: &Item<'_>) -> i64 {
        use std::hash::Hash;
        let mut hasher = Xxh3::new();
        (item.uid, &item.title, &item.file, item.line, item.standing.name(), item.flags, &item.extra)
            .hash(&mut hasher);
        item.edges.iter().for_each(|(relation, to)| (relation, self.items[*to].uid).hash(&mut hasher));
        (hasher.digest() >> 2).cast_signed()
    }

    /// The name by which other repositories know a record or a fact.
    pub fn name(&self, item: &Item<'_>) -> Option<String> {
        (item.record.is_some() && item.label != Label::Source)
            .then(|| ForeignId { repo: self.repo.clone(), id: item.id.clone() }.name())
    }

    /// For an `update`, what it may have lost is blank, since taking properties off a node is not safe.
    pub fn properties(&self, item: &Item<'_>, update: bool) -> Map<String, Value> {
        let flag = |is_set: bool| Value::from((is_set || update).then_some(is_set));
        let (id, repo) = item.target.map_or((&item.id, &self.repo), |target| (&target.id, &target.repo));
        let properties = [
            ("id", item.id.as_str().into()),
            (if item.label == Label::Fact { "claim" } else { "title" }, item.title.as_str().into()),
            ("type", item.source_type.map(SourceType::name).into()),
            ("key", item.record.map(Record::place).into()),
            ("record", item.file.as_str().into()),
            ("line", item.line.into()),
            ("standing", item.record.map(|_| item.standing.name()).into()),
            ("name", self.name(item).into()),
            ("target", item.target.map(ForeignId::name).into()),
            ("target_repo", item.target.map(|target| target.repo.as_str()).into()),
            ("directive", flag(item.flags.directive)),
            ("retired", flag(item.flags.retired)),
            ("ungrounded", flag(item.flags.ungrounded)),
            ("placeholder", flag(item.flags.placeholder)),
            ("sorts_as", item.may_fall().then(|| format!("{} {repo}", sort_key(id))).into()),
            ("extra", Some(item.extra.as_str()).filter(|extra| update || !extra.is_empty()).into()),
            ("uid", format!("{:032x}", item.uid).into()),
            ("shard", (first_shard(&self.repo) + item.shard() as i64).into()),
            ("digest", self.digest(item).into()),
        ];
        properties
            .into_iter()
            .filter(|(_, value): &(_, Value)| !value.is_null())
            .map(|(name, value)| (name.to_owned(), value))
            .collect()
    }
}

impl Item<'_> {
    pub fn shard(&self) -> usize {
        (self.uid % SHARDS as u128) as usize
    }

    /// Whether the cascade must look at it even if nothing that it rests on is stale.
    pub fn may_fall(&self) -> bool {
        self.standing.is_retired()
            || self.flags.retired
            || self.flags.ungrounded
            || self.flags.placeholder
            || self.fell_at.is_some()
    }
}
