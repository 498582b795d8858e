//! Makes sure that a graph is ours, and of a schema that we know, before anything else is done to it.

use std::collections::HashMap;

use serde::Deserialize;
use serde_json::json;

use super::connection::{Connection, Server};
use crate::util::error::{Error, Result};

pub const VERSION: i64 = 1;
const INDEXES: &str = include_str!("cypher/indexes.cypher");

#[derive(Debug, Default, Deserialize)]
pub struct Overview {
    schema: Option<i64>,
    has_nodes: bool,
    /// Counts the finished ingests. Two reads with the same one saw the same graph.
    pub generation: Option<i64>,
    /// Each repository's name, commit, number of nodes, origin and schema.
    repos: Vec<(String, String, usize, Option<String>, i64)>,
}

pub struct Repository {
    pub commit: String,
    pub nodes: usize,
    /// The `owner/name` of the remote that it was published from.
    pub origin: Option<String>,
}

impl Overview {
    pub fn read(connection: &mut Connection) -> Result<Self> {
        let overview: Option<Self> = connection.read(include_str!("cypher/overview.cypher"), &json!({}))?;
        let (overview, graph) = (overview.unwrap_or_default(), &connection.graph);
        match overview.repos.iter().map(|(.., schema)| *schema).chain(overview.schema).max() {
            _ if overview.schema.is_none() && overview.has_nodes => Err(Error::new(
                format!("the FalkorDB graph `{graph}` was not written by cavdax, and was left as it is"),
                "set another `graph` in cavdax.toml",
            )),
            Some(schema) if schema > VERSION => Err(Error::new(
                format!(
                    "the FalkorDB graph `{graph}` has schema {schema}, and this cavdax knows schema {VERSION}"
                ),
                "upgrade cavdax",
            )),
            _ => Ok(overview),
        }
    }

    pub fn repos(&self) -> HashMap<&str, Repository> {
        self.repos
            .iter()
            .map(|(name, commit, nodes, origin, _)| {
                (name.as_str(), Repository { commit: commit.clone(), nodes: *nodes, origin: origin.clone() })
            })
            .collect()
    }
}

impl Server {
    pub fn published_commit(&self, graph: &str, repo: &str) -> Result<Option<String>> {
        Ok(self.open(graph)?.1.repos().remove(repo).map(|published| published.commit))
    }

    pub(super) fn open(&self, graph: &str) -> Result<(Connection, Overview)> {
        self.connect(graph, Overview::read)
    }
}

/// Claims an empty graph. Harmless on one that is ours already.
pub fn prepare(connection: &mut Connection, overview: &Overview) -> Result<()> {
    if overview.repos.is_empty() {
        connection.write(include_str!("cypher/claim.cypher"), json!({"schema": VERSION}))?;
        INDEXES.lines().try_for_each(|index| connection.write(index, json!({})).map(drop))?;
    }
    Ok(())
}
