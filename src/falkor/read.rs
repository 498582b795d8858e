//! Everything that only reads, and so works for a read-only user and on a replica.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::connection::{Connection, Server};
use super::item::{SHARDS, first_shard};
use super::lag::{Lag, Lags};
use super::schema::Overview;
use super::view::{NodeVerdict, ServerVerdict, StoredNode};
use crate::engine::{Offer, Remote};
use crate::graph::advice;
use crate::graph::published::{Lookup, Published, PublishedRecord, WhyUnavailable};
use crate::model::id::{ForeignId, is_directive, sort_key};
use crate::model::{
    Action, Premise, PremiseState, PremiseStatus, Reference, Reliance, SourceType, Status, Unchecked, Verdict,
};
use crate::records::{Fact, Record};
use crate::settings::config::Inherit;
use crate::util::error::{Error, Result};

pub(super) const BY_NAME: &str = include_str!("cypher/by_name.cypher");
const BY_SHARD: &str = include_str!("cypher/by_shard.cypher");
pub(super) const GATE: &str = include_str!("cypher/gate.cypher");
/// Keeps each query well inside a server's time limit.
pub const NODES_PER_QUERY: usize = 3000;
const ATTEMPTS: usize = 20;

/// One consistent look at the graph.
pub struct Reader<'c> {
    connection: &'c mut Connection,
    pub overview: &'c Overview,
    /// An ingest finished between two queries.
    torn: bool,
}

impl Server {
    pub(super) fn reading<T>(&self, graph: &str, read: impl Fn(&mut Reader<'_>) -> Result<T>) -> Result<T> {
        let (mut connection, mut overview) = self.open(graph)?;
        for _ in 0..ATTEMPTS {
            let mut reader = Reader { connection: &mut connection, overview: &overview, torn: false };
            let answer = read(&mut reader);
            if !reader.torn {
                return answer;
            }
            overview = Overview::read(&mut connection)?;
        }
        Err(Error::new(
            "the FalkorDB graph changed during every attempt to read it",
            "try again when fewer ingests are running",
        ))
    }

    /// The published verdicts of `ids`, or of all the repository's records, and how they may be out of date.
    pub fn statuses(&self, graph: &str, repo: &str, ids: &[String]) -> Result<(Vec<Status>, Vec<Unchecked>)> {
        let qualified = |answer: &NodeVerdict, lags: &Lags| Status {
            unchecked: lags.under(answer).map(|lag| lag.repo.clone()).into_iter().collect(),
            ..status(answer, repo)
        };
        let warnings = |lags: &Lags| lags.all.iter().map(Lag::warning).collect();
        self.reading(graph, |reader| {
            if ids.is_empty() {
                reader.require(repo)?;
                let mut answers = reader.all("Decision", repo)?;
                answers.retain(|answer| answer.node.standing.is_some());
                answers.sort_by_cached_key(|answer| {
                    (answer.node.file.clone(), answer.node.line, sort_key(&answer.node.id))
                });
                let lags = reader.lags(&answers, [repo], None)?;
                return Ok((
                    answers.iter().map(|answer| qualified(answer, &lags)).collect(),
                    warnings(&lags),
                ));
            }
            let named = |id: &String| {
                ForeignId::parse(id).unwrap_or_else(|| ForeignId {
                    repo: repo.to_owned(),
                    id: Reference::named(id).text().to_owned(),
                })
            };
            let named: Vec<ForeignId> = ids.iter().map(named).collect();
            let answers = reader.named(&named)?;
            let lags = reader.lags(answers.values(), named.iter().map(|id| id.repo.as_str()), None)?;
            let asked = |(id, text): (&ForeignId, &String)| {
                reader.require(&id.repo)?;
                let answer = answers.get(&id.name());
                if let Some(lag) = lags.hiding(&id.repo, answer) {
                    let Unchecked { message, help, .. } = lag.warning();
                    return Err(Error::new(format!("cannot check {text}: {message}"), help));
                }
                let Some(answer) = answer else {
                    return Ok(Status::unknown(text, "correct the id, or publish that record".to_owned()));
                };
                if let ServerVerdict::Unverified(silent) = answer.verdict(None) {
                    reader.require(&silent)?;
                }
                Ok(qualified(answer, &lags))
            };
            Ok((named.iter().zip(ids).map(asked).collect::<Result<_>>()?, warnings(&lags)))
        })
    }
}

pub fn status(answer: &NodeVerdict, repo: &str) -> Status {
    let node = &answer.node;
    let status = Status {
        record: node.file.clone(),
        line: node.line,
        title: Some(node.title.clone()),
        standing: node.standing,
        superseded_by: node.extra.superseded_by.clone(),
        amended_by: node.extra.amended_by.clone(),
        reviewed: node.extra.reviewed.clone(),
        evidence: node.extra.evidence(),
        verdict: Verdict::Approved,
        help: None,
        ..Status::unknown(&node.id_from(Some(repo)), String::new())
    };
    match answer.verdict(Some(repo)) {
        ServerVerdict::Holds => status,
        ServerVerdict::Unverified(silent) => Status {
            help: Some(format!("not checked in full: it rests on {silent}, which is not published")),
            ..status
        },
        ServerVerdict::Stale(staleness) => {
            let cause = staleness.cause(Some(repo));
            let violation_path = if staleness.distance == 0 && cause.id == status.id {
                Default::default()
            } else {
                staleness.violation_path
            };
            Status {
                verdict: staleness.verdict,
                path: violation_path.hops,
                path_length: violation_path.length,
                cause_evidence: cause.evidence,
                cause: Some(cause.id),
                reason: Some(cause.reason),
                successors: cause.successors,
                ..status
            }
        }
    }
}

impl Reader<'_> {
    fn require(&self, repo: &str) -> Result<()> {
        let (cause, fix) = advice::unavailable(repo, WhyUnavailable::NotPublished);
        if self.overview.repos().contains_key(repo) { Ok(()) } else { Err(Error::new(cause, fix)) }
    }

    /// Every read answers with the generation that it saw, and a list.
    pub fn query<T: DeserializeOwned>(&mut self, query: &str, parameters: &Value) -> Result<Vec<T>> {
        let answer: Option<(Option<i64>, Vec<T>)> = self.connection.read(query, parameters)?;
        let (generation, items) = answer.unwrap_or_default();
        self.torn |= generation != self.overview.generation;
        Ok(items)
    }

    pub fn all(&mut self, label: &str, repo: &str) -> Result<Vec<NodeVerdict>> {
        self.paged(GATE, label, repo)
    }

    /// Runs `body` with `n` bound to each node of one label in a repository.
    pub fn paged<T: DeserializeOwned>(&mut self, body: &str, label: &str, repo: &str) -> Result<Vec<T>> {
        let Some(published) = self.overview.repos().remove(repo) else { return Ok(Vec::new()) };
        let step = (SHARDS * NODES_PER_QUERY / published.nodes.max(1)).clamp(1, SHARDS);
        let query = [BY_SHARD, body].concat().replace("LABEL", label);
        let mut answers = Vec::new();
        for low in (0..SHARDS).step_by(step) {
            let shard = |offset: usize| first_shard(repo) + offset.min(SHARDS) as i64;
            answers.extend(
                self.query(&query, &json!({"repo": repo, "low": shard(low), "high": shard(low + step)}))?,
            );
        }
        Ok(answers)
    }

    /// The verdicts by name. Of records that share a name, one that holds is taken, or else the one whose cause is
    /// furthest off.
    fn named(&mut self, ids: &[ForeignId]) -> Result<HashMap<String, NodeVerdict>> {
        let mut found: HashMap<String, NodeVerdict> = HashMap::new();
        for label in ["Decision", "Fact"] {
            let names: BTreeSet<String> =
                ids.iter().map(ForeignId::name).filter(|name| !found.contains_key(name)).collect();
            for names in Vec::from_iter(names).chunks(NODES_PER_QUERY) {
                let mut answers: Vec<NodeVerdict> =
                    self.query(&[BY_NAME, GATE].concat().replace("LABEL", label), &json!({"names": names}))?;
                answers.sort_by_key(|answer| (answer.staleness.is_none(), answer.staleness.clone()));
                found.extend(answers.into_iter().map(|answer| {
                    (ForeignId { repo: answer.node.repo.clone(), id: answer.node.id.clone() }.name(), answer)
                }));
            }
        }
        Ok(found)
    }

    fn own(&mut self, repo: &str, published: &mut Published) -> Result<()> {
        let decisions =
            self.all("Decision", repo)?.into_iter().filter(|answer| answer.node.standing.is_some());
        let mut records: HashMap<String, Record> =
            decisions.map(|answer| answer.node.to_record()).map(|record| (record.place(), record)).collect();
        for StoredNode { id, title, extra, line, file, .. } in
            self.all("Fact", repo)?.into_iter().map(|answer| answer.node)
        {
            let place =
                Record { path: file.unwrap_or_default(), heading: extra.heading, ..Record::default() }
                    .place();
            if let Some(source) = extra.source {
                let state = match extra.unchecked {
                    _ if extra.reason.is_some() => PremiseState::Broken,
                    Some((why, help)) => PremiseState::Unchecked { why, help },
                    None => PremiseState::Holds,
                };
                published.premises.insert(
                    id.clone(),
                    PremiseStatus::new(
                        state,
                        Premise::parse(&id)
                            .condition()
                            .map_or(SourceType::ADR, |condition| condition.kind().source_type()),
                        &source,
                        extra.reason.unwrap_or_default(),
                    ),
                );
            } else if let Some(record) =
                records.get_mut(&place).filter(|record| id.strip_prefix("F-") != Some(&record.id))
            {
                published.retired_facts.extend(extra.reason.map(|_| (id.clone(), extra.superseded_by)));
                record.facts.push(Fact { id, claim: title, line: line.unwrap_or(1) });
            }
        }
        published.records = records.into_values().map(Arc::new).collect();
        published.records.sort_by_key(|record| (record.path.clone(), record.line));
        Ok(())
    }
}

impl Remote for Server {
    fn fetch(&self, graph: &str, repo: Option<&str>, own: bool, foreign: &[ForeignId]) -> Result<Published> {
        self.reading(graph, |reader| {
            let repos = reader.overview.repos();
            let mut published =
                Published { why_unavailable: WhyUnavailable::NotPublished, ..Published::default() };
            let skipped = |why: String, fix: &str| {
                (format!("the server's records were not checked: {why}"), fix.to_owned())
            };
            let behind = |lag: &Lag| {
                let Unchecked { message, help, .. } = lag.warning();
                (message, help)
            };
            let mut warnings = Vec::new();
            match repo.filter(|_| own) {
                Some(repo) if repos.contains_key(repo) => {
                    reader.own(repo, &mut published)?;
                    warnings.extend(Lag::of(reader.overview, repo).as_ref().map(behind));
                }
                Some(repo) => warnings.push(skipped(
                    format!("{repo} is not published"),
                    "run `cavdax ingest` on the default branch",
                )),
                None if own => warnings.push(skipped(
                    "this repository has no name".to_owned(),
                    "set `repo = \"owner/name\"` in cavdax.toml",
                )),
                None => {}
            }
            let answers = reader.named(foreign)?;
            let lags = reader.lags(answers.values(), foreign.iter().map(|id| id.repo.as_str()), repo)?;
            warnings.extend(lags.all.iter().map(behind));
            published.skipped_server = warnings
                .into_iter()
                .reduce(|all, next| (format!("{}; {}", all.0, next.0), format!("{}; {}", all.1, next.1)));
            let directives = answers.values().filter(|answer| is_directive(&answer.node.id));
            let directives = Vec::from_iter(directives.map(|answer| answer.number));
            let leading_back = reader.leading_back(&directives, repo.unwrap_or_default())?;
            for id in foreign.iter().filter(|id| repos.contains_key(id.repo.as_str())) {
                if let Some(lag) = lags.hiding(&id.repo, answers.get(&id.name())) {
                    let lookup = Lookup::Unavailable(WhyUnavailable::IngestFailed, lag.repo.clone());
                    published.foreign.insert(id.clone(), lookup);
                    continue;
                }
                let lookup = answers.get(&id.name()).map_or(Lookup::Missing, |answer| {
                    let found = |staleness| {
                        Lookup::Found(Box::new(PublishedRecord {
                            title: answer.node.title.clone(),
                            standing: answer.node.standing.unwrap_or_default(),
                            staleness,
                            leads_back_to: leading_back.get(&answer.number).cloned(),
                        }))
                    };
                    match answer.verdict(repo) {
                        ServerVerdict::Holds => found(None),
                        ServerVerdict::Stale(staleness) => found(Some(staleness)),
                        ServerVerdict::Unverified(silent) => {
                            Lookup::Unavailable(WhyUnavailable::NotPublished, silent)
                        }
                    }
                });
                published.foreign.insert(id.clone(), lookup);
            }
            Ok(published)
        })
    }

    fn dependents(&self, graph: &str, repo: &str, ids: &[ForeignId]) -> Result<Vec<String>> {
        self.reading(graph, |reader| {
            let names: Vec<String> = ids.iter().map(ForeignId::name).collect();
            let mut frontier: Vec<i64> =
                reader.query(include_str!("cypher/placeholders.cypher"), &json!({"names": names}))?;
            let mut seen: HashSet<i64> = frontier.iter().copied().collect();
            let mut found = Vec::new();
            while !frontier.is_empty() {
                let batch = frontier.split_off(frontier.len().saturating_sub(NODES_PER_QUERY));
                let rows: Vec<(i64, String, String, bool)> =
                    reader.query(include_str!("cypher/dependents.cypher"), &json!({"nodes": batch}))?;
                for (node, owner, id, is_live_record) in
                    rows.into_iter().filter(|(node, ..)| seen.insert(*node))
                {
                    frontier.push(node);
                    found.extend((is_live_record && owner != repo).then_some((owner, id)));
                }
            }
            found.sort_by_cached_key(|(owner, id)| (owner.clone(), sort_key(id)));
            Ok(found.into_iter().map(|(owner, id)| format!("{owner}#{id}")).collect())
        })
    }

    fn offer(&self, graph: &str, entry: &Inherit) -> Result<Option<Offer>> {
        self.reading(graph, |reader| reader.offer(entry))
    }

    fn reliances(&self, graph: &str, repo: &str) -> Result<Vec<(String, Reliance)>> {
        self.reading(graph, |reader| reader.reliances(repo))
    }

    fn record_action(&self, graph: &str, repo: &str, action: &Action) -> Result<()> {
        self.publish_action(graph, repo, action)
    }

    fn records(&self, graph: &str) -> Result<Vec<Status>> {
        self.reading(graph, |reader| {
            let mut statuses = Vec::new();
            for repo in reader.overview.repos().into_keys().collect::<BTreeSet<_>>() {
                let answers = reader.all("Decision", repo)?;
                statuses.extend(
                    answers
                        .iter()
                        .filter(|answer| answer.node.standing.is_some())
                        .map(|answer| status(answer, "")),
                );
            }
            statuses.sort_by_cached_key(|status| sort_key(&status.id));
            Ok(statuses)
        })
    }
}
