//! Other repositories' records, read from the local checkouts that `[repos]` names. Nothing is ever cloned.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use super::{Engine, LoadedRepo, Options};
use crate::git::{Git, Oid};
use crate::graph::Graph;
use crate::graph::published::{Lookup, Published, PublishedRecord, PublishedStaleness, WhyUnavailable};
use crate::model::id::ForeignId;
use crate::model::{Checkout, Hop, NodeId, Staleness, ViolationPath};
use crate::settings::config::Config;
use crate::util::error::{Error, Result};

/// Where each repository is checked out, and which of them are being read further up.
#[derive(Clone, Default)]
pub struct Checkouts {
    folders: BTreeMap<String, PathBuf>,
    reading: Vec<String>,
}

impl Checkouts {
    /// Repositories may rest on each other, so a cycle is followed round once and then cut.
    fn has_gone_round(&self, name: &str) -> bool {
        self.reading.iter().filter(|other| *other == name).count() > 1
    }
}

impl Engine {
    /// The folders under `[repos]`. If this is itself another repository's checkout, also the folders that that
    /// one knows.
    fn checkout_folders(&self, config: &Config) -> BTreeMap<String, PathBuf> {
        let own = config.repos.iter().map(|(name, folder)| (name.clone(), self.root().join(folder)));
        own.chain(self.options.checkouts.folders.clone()).collect()
    }

    /// Opens a checkout, and gives the commit whose records count. `None` unless the folder is the root of a
    /// repository with a commit; a submodule that was never initialised is not.
    pub fn open_checkout(&self, config: &Config, name: &str) -> Result<Option<(Engine, Oid)>> {
        let mut folders = self.checkout_folders(config);
        let Some(folder) = folders
            .get(name)
            .and_then(|folder| folder.canonicalize().ok())
            .filter(|folder| folder.join(".git").exists())
        else {
            return Ok(None);
        };
        if self.options.checkouts.has_gone_round(name) {
            return Ok(None);
        }
        let mut reading = self.options.checkouts.reading.clone();
        reading.push(name.to_owned());
        if let Some(own_name) = self.name(config)? {
            folders.entry(own_name.clone()).or_insert_with(|| self.root().to_owned());
            reading.extend((!reading.contains(&own_name)).then_some(own_name));
        }
        let options = Options {
            git: Git::of_other_repository(&folder),
            checkouts: Checkouts { folders, reading },
            ..self.options.clone()
        };
        let Ok(engine) = Engine::open(&options) else { return Ok(None) };
        if !engine.root().canonicalize().is_ok_and(|root| root == folder) {
            return Ok(None);
        }
        Ok(engine.settled_commit()?.map(|commit| (engine, commit)))
    }

    /// The default branch, since an idea on some other branch binds nobody. A detached HEAD or a submodule is pinned
    /// to its commit on purpose.
    fn settled_commit(&self) -> Result<Option<Oid>> {
        let repo = &self.repo;
        if repo.current_branch()?.is_none() || repo.is_submodule()? {
            return Ok(repo.head);
        }
        Ok(repo.default_branch()?.map(|branch| branch.tip).or(repo.head))
    }

    /// The records of other repositories, published or checked out, that would go stale with these nodes.
    pub fn dependents_elsewhere(
        &self,
        config: &Config,
        graph: &Graph,
        causes: &[NodeId],
    ) -> Result<Vec<String>> {
        let Some(repo) = (self.options.server.is_some() || !config.repos.is_empty())
            .then(|| self.name(config))
            .transpose()?
            .flatten()
        else {
            return Ok(Vec::new());
        };
        let ids: Vec<ForeignId> = graph
            .stale_with(causes)
            .iter()
            .map(|node| ForeignId::written_in(&repo, graph.id(*node)))
            .collect();
        let mut found = self
            .options
            .server
            .as_ref()
            .map_or(Ok(Vec::new()), |server| server.dependents(config.graph(), &repo, &ids))?;
        for name in config.repos.keys() {
            let Some((engine, head)) = self.open_checkout(config, name)? else { continue };
            let other = engine.at(head)?.graph;
            let affected =
                other.stale_with(&ids.iter().filter_map(|id| other.foreign(id)).collect::<Vec<_>>());
            let live = affected
                .into_iter()
                .filter(|node| other.decisions().contains(node) && !other.standing(*node).is_retired());
            let named: Vec<String> = live
                .map(|record| format!("{name}#{}", other.id(record)))
                .filter(|id| !found.contains(id))
                .collect();
            found.extend(named);
        }
        Ok(found)
    }

    /// Answers for each of `ids` whose repository has a checkout. If a server answered too, what is stale on either side is stale.
    pub(super) fn look_up_in_checkouts(
        &self,
        config: &Config,
        ids: &[ForeignId],
        published: &mut Published,
    ) -> Result<()> {
        for ids in ids.chunk_by(|a, b| a.repo == b.repo) {
            let name = &ids[0].repo;
            if self.options.checkouts.has_gone_round(name) && !self.options.offline {
                let cut = || Lookup::Unavailable(WhyUnavailable::GoesRound, name.clone());
                ids.iter().for_each(|id| _ = published.foreign.entry(id.clone()).or_insert_with(cut));
            }
            let Some((engine, head)) = self.open_checkout(config, name)? else { continue };
            let other = engine.at(head).map_err(|error| {
                Error::new(format!("in the checkout of {name}: {}", error.cause), error.fix)
            })?;
            for id in ids {
                let here = lookup(&other, id, published.repo.as_deref())?;
                let is_better = match published.foreign.get(id) {
                    Some(there @ Lookup::Found(_)) => {
                        there.staleness().is_none() && here.staleness().is_some()
                    }
                    _ => true,
                };
                if is_better {
                    published.foreign.insert(id.clone(), here);
                }
            }
            published.checkouts.push(Checkout { repo: name.clone(), commit: head.to_string() });
        }
        Ok(())
    }
}

/// With ids as the repository `viewer` would write them.
fn lookup(other: &LoadedRepo<'_>, id: &ForeignId, viewer: Option<&str>) -> Result<Lookup> {
    let graph = &other.graph;
    let Some(node) = graph.representative(&graph.resolve_id(&id.id, "")) else { return Ok(Lookup::Missing) };
    if let Some(unavailable) = graph
        .unverified(node)
        .filter(|_| graph.stale(node).is_none())
        .and_then(|unknown| graph.lookup(unknown))
    {
        return Ok(unavailable.clone());
    }
    other.find_breakages(&[node])?;
    let seen_from_here = |hop: &Arc<Hop>| {
        let named = ForeignId::written_in(&id.repo, &hop.id);
        let repo =
            Some(hop.repo.clone().unwrap_or_else(|| named.repo.clone())).filter(|repo| viewer != Some(repo));
        Arc::new(Hop {
            id: if repo.is_some() { named.to_string() } else { named.id },
            repo,
            ..Hop::clone(hop)
        })
    };
    let staleness =
        graph.stale(node).zip(graph.staleness(node)).map(|(stale, Staleness { path, cause, .. })| {
            let named = ForeignId::written_in(&id.repo, &cause.id);
            PublishedStaleness {
                verdict: stale.verdict,
                distance: stale.distance,
                repo: named.repo,
                cause: named.id,
                successors: cause
                    .successors
                    .iter()
                    .map(|next| ForeignId::written_in(&id.repo, next).id)
                    .collect(),
                reason: cause.reason,
                evidence: cause.evidence,
                violation_path: ViolationPath {
                    hops: path.hops.iter().map(seen_from_here).collect(),
                    length: path.length,
                },
            }
        });
    let title = graph.status(node).title.unwrap_or_default();
    Ok(Lookup::Found(Box::new(PublishedRecord {
        title,
        standing: graph.standing(node),
        staleness,
        leads_back_to: None,
    })))
}
