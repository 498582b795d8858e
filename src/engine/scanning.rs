//! Feeds files to the scanner, on every core.

use rayon::prelude::*;

use super::loader::{Loader, RepoState};
use crate::git::{ChangedFile, Repo};
use crate::graph::Graph;
use crate::model::{NodeId, Site, Via};
use crate::scan::{FileVersions, HitKind, Scan, Scanner, Target};
use crate::sources::codeowners::Codeowners;
use crate::sources::files::is_lfs_pointer;
use crate::util::error::Result;

/// Fewer files than this are not worth waking another thread for.
const FILES_PER_TASK: usize = 16;

pub fn scan(repo: &Repo, files: &[ChangedFile], scanner: &Scanner<'_>) -> Result<Vec<Scan>> {
    let scan_one = |file: &ChangedFile| {
        if file.old == file.new || !scanner.needs(&file.path) {
            return Ok(None);
        }
        let (old, new) = (repo.text(file.old.as_ref())?, repo.text(file.new.as_ref())?);
        let others =
            file.in_other_parents.iter().map(|other| repo.text(Some(other))).collect::<Result<Vec<_>>>()?;
        (old != new && !is_lfs_pointer(&new))
            .then(|| {
                scanner.scan(&FileVersions {
                    path: &file.path,
                    old_path: file.old_path(),
                    old: &old,
                    new: &new,
                    in_other_parents: &others,
                })
            })
            .transpose()
    };
    files.par_iter().with_min_len(FILES_PER_TASK).filter_map(|file| scan_one(file).transpose()).collect()
}

/// The places in `files` that are grounded in any of `nodes`.
pub fn sites(
    loader: &Loader<'_>,
    state: &RepoState<'_>,
    graph: &Graph,
    files: &[ChangedFile],
    nodes: &[NodeId],
) -> Result<Vec<(NodeId, Site)>> {
    let mut wanted = vec![false; graph.nodes.len()];
    nodes.iter().for_each(|node| wanted[*node] = true);
    let scans =
        scan(&loader.engine.repo, files, &Scanner::for_nodes(graph, &loader.config, |node| wanted[node]))?;
    let codeowners = Codeowners::read(&state.files)?;
    let mut sites = Vec::new();
    for scan in scans.iter().filter(|scan| !scan.gained.is_empty()) {
        let owners = codeowners.owners(&scan.path);
        for hit in &scan.gained {
            if let (Target::Node(node), HitKind::Via(via), false) = (&hit.target, hit.kind, hit.is_history) {
                let line = (via != Via::Governs).then_some(hit.line);
                sites.push((
                    *node,
                    Site {
                        file: scan.path.clone(),
                        line,
                        decision: graph.id(*node).to_owned(),
                        via,
                        owners: owners.clone(),
                    },
                ));
            }
        }
    }
    Ok(sites)
}

impl super::LoadedRepo<'_> {
    pub fn sites(&self, files: &[ChangedFile], nodes: &[NodeId]) -> Result<Vec<(NodeId, Site)>> {
        sites(&self.loader, &self.state, &self.graph, files, nodes)
    }
}
