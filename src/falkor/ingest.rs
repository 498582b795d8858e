//! Publishes one commit: load what is new unseen, apply the rest in one query, cascade, then show it all at once.

use std::collections::{BTreeSet, HashMap};

use indicatif::{ProgressBar, ProgressStyle};
use rayon::prelude::*;
use serde::Serialize;
use serde_json::{Value, json};

use super::cascade;
use super::connection::Server;
use super::delta::{Delta, Digested};
use super::lease::{Lease, Phase};
use super::projection::{Item, Projection, Relation};
use super::schema::{self, Overview};
use crate::error::{Error, Result};
use crate::git::{Oid, short};
use crate::graph::HopKind as Label;
use crate::project::Project;
use crate::sources::id::sort_key;
use crate::sources::record::number_space;

const BATCH: usize = 10_000;
const ATTEMPTS: usize = 3;
/// More folders than this are slower to name than to leave out.
const MOST_FOLDERS: usize = 100;

#[derive(Debug, Default, Serialize)]
pub struct Ingested {
    pub repo: String,
    pub commit: String,
    pub graph: String,
    pub added: usize,
    pub changed: usize,
    pub removed: usize,
    /// Records that are not retired. Those of other repositories are `owner/name#ID`.
    pub stale: Vec<String>,
    pub recovered: Vec<String>,
}

struct Ingest<'a> {
    project: &'a Project,
    head: Oid,
    force: bool,
    digested: Digested<'a>,
    /// When each record was first and last changed since the published commit.
    times: HashMap<String, (i64, i64)>,
    head_time: i64,
    progress: ProgressBar,
}

impl Server {
    pub fn ingest(&self, project: &Project, force: bool) -> Result<Ingested> {
        let repo = &project.repo;
        if repo.shallow {
            let cause = "this clone is shallow, and older commits may supersede or revert something";
            return Err(Error::new(cause, "run `git fetch --unshallow`, or check out with `fetch-depth: 0`"));
        }
        let head = repo.head.ok_or_else(|| Error::new("there is no commit to publish", "commit first"))?;
        let current = project.at(head)?;
        let name = project.required_name(current.config())?;
        let (mut connection, overview) = self.open(current.config().graph())?;
        connection.be_patient()?;

        let published = overview.repos().remove(name.as_str()).map(|published| published.commit);
        let since = published.map(|commit| repo.find_commit(&commit)).transpose()?.flatten();
        let folders: BTreeSet<&str> =
            current.graph.records.iter().map(|record| number_space(&record.path)).collect();
        let folders = if folders.len() > MOST_FOLDERS || folders.contains("") {
            Vec::new()
        } else {
            Vec::from_iter(folders)
        };
        let ingest = Ingest {
            times: repo.file_times(
                &since.map_or_else(|| head.to_string(), |since| format!("{since}..{head}")),
                &folders,
            )?,
            head_time: repo
                .commits(&["--max-count=1", &head.to_string()])?
                .first()
                .map_or(0, |commit| commit.time),
            digested: Digested::new(Projection::of(&current, name)?),
            progress: ProgressBar::new_spinner().with_style(
                ProgressStyle::with_template("{spinner} {msg} {human_pos}")
                    .unwrap_or_else(|_| ProgressStyle::default_spinner()),
            ),
            project,
            head,
            force,
        };
        schema::prepare(&mut connection, &overview)?;

        let mut attempt = 1;
        loop {
            let mut lease = Lease::acquire(&mut connection, &|| ingest.step("waiting for another ingest"))?;
            let result = ingest.run(&mut lease);
            ingest.progress.finish_and_clear();
            if !lease.lost {
                // If this fails, the next ingest takes the lease over.
                let _ = lease.release();
            }
            if !lease.lost || result.is_ok() || attempt == ATTEMPTS {
                return result;
            }
            attempt += 1;
        }
    }
}

impl Ingest<'_> {
    fn step(&self, message: &'static str) {
        // A CI log shows no spinner, so a long load writes each step as a line.
        if self.progress.is_hidden()
            && self.progress.message() != message
            && self.progress.elapsed().as_secs() >= 2
        {
            crate::report::terminal::eprint(&format!("{message}…"));
        }
        self.progress.set_message(message);
        self.progress.set_position(0);
    }

    fn run(&self, lease: &mut Lease<'_>) -> Result<Ingested> {
        let repo = &self.digested.projection.repo;
        match lease.found {
            Phase::Idle => {}
            Phase::Loading => drop(lease.write::<Value>(include_str!("cypher/roll_back.cypher"), json!({}))?),
            Phase::Applied => {
                let touched = lease.write(include_str!("cypher/touched.cypher"), json!({}))?;
                self.finish(lease, touched)?;
            }
        }
        if let Some(published) = Overview::read(lease.connection)?.repos().get(repo.as_str())
            && !self.force
            && !self.project.repo.descends_from(self.head, &published.commit)?
        {
            let cause = format!(
                "{:.7} does not descend from {}, which is what {repo} has published",
                self.head,
                short(&published.commit)
            );
            return Err(Error::new(
                cause,
                "pull the default branch first; or, if history was rewritten on purpose: --force",
            ));
        }

        let mut delta = self.digested.compare(lease)?;
        self.load(lease, &mut delta)?;
        let touched = self.apply(lease, &mut delta)?;
        let mut ingested = Ingested {
            repo: repo.clone(),
            commit: self.head.to_string(),
            graph: lease.connection.graph.clone(),
            added: delta.added.len(),
            changed: delta.changed.len(),
            removed: delta.removed.len(),
            ..Ingested::default()
        };
        let mut turned = self.finish(lease, touched)?;
        turned.sort_by_cached_key(|(owner, id, _)| (owner != repo, owner.clone(), sort_key(id)));
        for (owner, id, is_stale) in turned {
            let list = if is_stale { &mut ingested.stale } else { &mut ingested.recovered };
            list.push(if owner == *repo { id } else { format!("{owner}#{id}") });
        }
        Ok(ingested)
    }

    /// When a record first came, and when it fell.
    fn times(&self, item: &Item<'_>) -> (Option<i64>, Option<i64>) {
        let created = item
            .record
            .filter(|_| item.label == Label::Decision)
            .map(|record| self.times.get(&record.path).map_or(self.head_time, |times| times.0));
        // A successor that is new tells the time better than a later edit of the old record does.
        let fell = || match item.fell_with.split_last() {
            Some((own, successors)) => successors
                .iter()
                .filter_map(|path| Some(self.times.get(*path)?.0))
                .min()
                .or_else(|| Some(self.times.get(*own)?.1)),
            None => None,
        };
        (created, item.may_fall().then(|| item.fell_at.or_else(fell).unwrap_or(self.head_time)))
    }

    fn load(&self, lease: &mut Lease<'_>, delta: &mut Delta) -> Result<()> {
        let projection = &self.digested.projection;
        self.step("loading nodes");
        for (label, status) in [
            (Label::Source, json!({"status": "ACTIVE"})),
            (Label::Fact, json!({"is_stale": false})),
            (Label::Decision, json!({"status": "VALID", "verdict": "APPROVED", "cause": ""})),
        ] {
            let added: Vec<usize> =
                delta.added.iter().copied().filter(|index| projection.items[*index].label == label).collect();
            let query = include_str!("cypher/add_nodes.cypher").replace("LABEL", &format!("{label:?}"));
            for batch in added.chunks(BATCH) {
                let row = |index: &usize| {
                    let item = &projection.items[*index];
                    let (mut properties, (created, fell)) =
                        (projection.properties(item, false), self.times(item));
                    properties.extend(
                        [("created_at", created), ("fell_at", fell)]
                            .into_iter()
                            .filter_map(|(name, time)| Some((name.to_owned(), time?.into()))),
                    );
                    Value::Object(properties)
                };
                let mut parameters = json!({"repo": projection.repo, "initial": status});
                parameters["rows"] = Value::Array(batch.par_iter().map(row).collect());
                delta.nodes.extend(batch.iter().copied().zip(lease.write::<Vec<i64>>(&query, parameters)?));
                self.progress.inc(batch.len() as u64);
            }
        }
        self.step("loading edges");
        for (kind, edges) in self.edges(delta, &delta.added) {
            let query = include_str!("cypher/add_edges.cypher").replace("TYPE", kind);
            for batch in edges.chunks(BATCH) {
                lease.write::<Value>(&query, json!({"edges": batch}))?;
                self.progress.inc(batch.len() as u64);
            }
        }
        Ok(())
    }

    /// The edges that leave `items`, by type: from, to, and how many declared links each is.
    fn edges(&self, delta: &Delta, items: &[usize]) -> [(&'static str, Vec<[i64; 3]>); 4] {
        let mut edges =
            ["DEPENDS_ON", "EXTRACTED_FROM", "SUPERSEDES", "REPLACES"].map(|kind| (kind, Vec::new()));
        for from in items {
            for (relation, to) in &self.digested.projection.items[*from].edges {
                let kind = match relation {
                    Relation::DependsOn | Relation::Implies => 0,
                    Relation::ExtractedFrom => 1,
                    Relation::Supersedes => 2,
                    Relation::Replaces => 3,
                };
                let ends = delta.nodes.get(from).zip(delta.nodes.get(to));
                edges[kind]
                    .1
                    .extend(ends.map(|(from, to)| [*from, *to, i64::from(*relation == Relation::DependsOn)]));
            }
        }
        edges
    }

    /// Returns the nodes that the cascade must start from.
    fn apply(&self, lease: &mut Lease<'_>, delta: &mut Delta) -> Result<Vec<i64>> {
        let projection = &self.digested.projection;
        let mut relinks = self.digested.inbound(lease, delta)?;
        relinks.extend(self.digested.outbound(lease, delta)?);
        let is_new: BTreeSet<usize> = delta.added.iter().copied().collect();
        let needs_judging = |index: &&usize| {
            let item = &projection.items[**index];
            item.may_fall() || item.edges.iter().any(|(_, to)| !is_new.contains(to))
        };
        let nodes = |items: &mut dyn Iterator<Item = &usize>| {
            items.filter_map(|index| delta.nodes.get(index).copied()).collect::<Vec<i64>>()
        };
        let rewired = [
            nodes(&mut delta.changed.iter()),
            delta.removed.clone(),
            relinks.iter().map(|relink| relink.placeholder).collect(),
        ]
        .concat();
        let touched: BTreeSet<i64> =
            rewired.iter().copied().chain(nodes(&mut delta.added.iter().filter(needs_judging))).collect();
        let changed = |index: &usize| {
            json!([
                delta.nodes.get(index),
                projection.properties(&projection.items[*index], true),
                self.times(&projection.items[*index]).1
            ])
        };

        let [(_, mut depends_on), (_, extracted_from), (_, supersedes), (_, replaces)] =
            self.edges(delta, &delta.changed);
        depends_on.extend(
            relinks
                .iter()
                .flat_map(|relink| relink.targets.iter().map(|target| [relink.placeholder, *target, 0])),
        );
        let parameters = json!({
            "repo": projection.repo,
            "commit": self.head.to_string(),
            "digests": self.digested.shards,
            "size": projection.items.len(),
            "nodes": touched,
            "rewired": BTreeSet::from_iter(rewired),
            "changed": delta.changed.iter().map(changed).collect::<Value>(),
            "removed": delta.removed,
            "relinked": relinks.iter().map(|relink| json!([relink.placeholder, relink.unpublished])).collect::<Value>(),
            "depends_on": depends_on,
            "extracted_from": extracted_from,
            "supersedes": supersedes,
            "replaces": replaces,
        });
        let query = include_str!("cypher/apply.cypher").replace("TOUCH", include_str!("cypher/touch.cypher"));
        lease.write::<Value>(&query, parameters)?;
        Ok(Vec::from_iter(touched))
    }

    /// Returns the records that turned: the repository, the id, and whether it is now stale.
    fn finish(&self, lease: &mut Lease<'_>, touched: Vec<i64>) -> Result<Vec<(String, String, bool)>> {
        self.step("cascading");
        let touched = cascade::run(lease, touched, &|fallen| self.progress.inc(fallen as u64))?;
        lease.write(include_str!("cypher/show.cypher"), json!({"schema": schema::VERSION, "nodes": touched}))
    }
}
